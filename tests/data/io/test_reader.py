"""Decoding files, joining several of them, and reporting errors.

In the inputs, " / " is a newline.
"""

from pathlib import Path

import pytest
from oracles.ensemble import extract_answers

from exactvote.data.votes import read_votes
from exactvote.errors import InputError

from .samples import (
    EXPECTED_LABELS,
    LONG_TEXT,
    PANEL_VOTES,
    PANEL_WITH_REFERENCE,
    WIDE_TEXT,
    format_long_table,
)

pytestmark = pytest.mark.filterwarnings("error")

FILE_VARIANTS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", " , "),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "decomposed accent": lambda text: text.replace("ë", "e\u0308", 1),
    "NUL": lambda text: text.replace("cat", "cat\0", 1),
    "letter case": lambda text: text.replace("case", "CASE").replace("truth", "Truth"),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n  \n"),
    "title": lambda text: "Results, second run\nExported by,me\n\n" + text,
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "empty first column": lambda text: "".join(
        "," + line for line in text.splitlines(keepends=True)
    ),
    "concatenated": lambda text: text + text,
    "N/A": lambda text: text.replace(",\n", ",n/A\n"),
}


@pytest.mark.parametrize("text", [LONG_TEXT, WIDE_TEXT], ids=["long", "wide"])
@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_file_variants_give_equal_votes(read_text, text, variant):
    assert extract_answers(read_text(FILE_VARIANTS[variant](text))) == EXPECTED_LABELS


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "café"),
        ("cp1250", "kůň"),
        ("cp1251", "кот"),
        ("cp1251", "да"),
        ("cp932", "猫"),
        ("cp932", "犬"),
        ("cp932", "ねこ"),
        ("gbk", "是的"),
    ],
)
@pytest.mark.parametrize("padding_rows", [0, 3_000])
def test_code_page_requires_encoding_option(files, encoding, word, padding_rows):
    rows = "".join(f"{case},a,plain\n" for case in range(padding_rows))
    content = f"case,voter,label\n{rows}k,a,{word}\n{rows}".encode(encoding)
    message = files.read_error(content)
    assert message.startswith(f"votes.csv, line {padding_rows + 2}: not valid utf-8 text")
    assert files.extract_hints(message) == ["--encoding cp1252", "--encoding cp1251"]
    votes = files.read_votes(content, f"--encoding {encoding}")
    assert word in votes.labels and f"encoding {encoding}" in votes.reading


def test_byte_order_mark_is_stripped_when_encoding_is_declared(files):
    content = '"case","truth","a"\n"1","x","x"\n'.encode("utf-8-sig")
    assert files.read_votes(content, "--encoding utf-8").voters == ("a",)


@pytest.mark.parametrize("name", ["Zoë", "café", "Ñu", "Müller"])
def test_hint_resolves_cp1252_file(files, name):
    content = f"case,truth,{name},b,c\n1,café,café,x,café\n2,x,x,x,café\n".encode("cp1252")
    assert files.read_with_hints(content).voters == (name, "b", "c")


@pytest.mark.parametrize("text", [LONG_TEXT, WIDE_TEXT], ids=["long", "wide"])
def test_encoding_option_gives_equal_votes(read_text, text):
    assert extract_answers(read_text(text.encode("cp1252"), encoding="cp1252")) == EXPECTED_LABELS


def test_hint_resolves_utf16_without_byte_order_mark(files):
    assert files.read_with_hints("truth,a\nx,x\n".encode("utf-16-le")).voters == ("a",)


@pytest.mark.parametrize(
    "text",
    [
        f"```csv\n{WIDE_TEXT}```\n",
        f"```\n{LONG_TEXT}",
        f"Results:\n\n```csv\n{WIDE_TEXT}```\r\n",
        '```json\n{"truth": 1, "a": 1}\n```',
    ],
)
def test_code_fence_is_rejected(files, text):
    assert "votes.csv has a Markdown code fence" in files.read_error(text)


def test_code_fence_in_quoted_cell_is_text(files):
    assert files.read_votes('truth,a,notes / x,x,"``` / code / ```"').voters == ("a",)


def test_reading_summarizes_how_file_was_read(files, capsys):
    text = "id,gold,Zoë,b,notes / 1,cat,CAT,NA,hm / 2,dog,dog,,".replace(" / ", "\n")
    votes = files.read_votes(text.encode("cp1252"), "--encoding cp1252")
    assert votes.reading == (
        "read votes.csv as a wide table (case 'id'; voters 'Zoë', 'b'): 2 labels from 2 voters on "
        "2 cases; reference 'gold'; ignored columns: 'notes'; missing votes: 1 empty, 1 'NA'; "
        "encoding cp1252; spellings merged: 'CAT' as 'cat'"
    )
    assert capsys.readouterr().err == f"exactvote: {votes.reading}\n"


def test_reading_and_warnings_omit_directories(files, tmp_path):
    paths = []
    for run in "one", "two":
        (tmp_path / run).mkdir()
        paths.append(tmp_path / run / "votes.csv")
        paths[-1].write_text("id,label\n1,x\n2\n")
    with pytest.warns(UserWarning, match="^votes.csv, row 3 is shorter"):
        assert read_votes(paths).voters == tuple(str(Path(run, "votes")) for run in ("one", "two"))
        assert read_votes({"a": paths[0]}).reading.startswith("read votes.csv as")


def test_files_per_voter_are_joined_by_case(tmp_path):
    files = {
        "truth.csv": "id,gold\n2,dog\n1,cat\n",
        "Zoë.csv": "case;label\n1;cat\n2;dog\n",
        "b.csv": "case,prediction\n1,dog\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    assert extract_answers(read_votes([tmp_path / name for name in files])) == EXPECTED_LABELS
    assert read_votes({"other": tmp_path / "b.csv"}).voters == ("other",)
    for text, message in ("label\ndog\n", "joined by case"), ("case,x,y\n1,0,0\n", "mix labels"):
        (tmp_path / "b.csv").write_text(text)
        with pytest.raises(InputError, match=message):
            read_votes([tmp_path / name for name in files])


@pytest.mark.parametrize(
    ("voter", "reference"),
    [
        ("RowId,Class / 1,{} / 2,{}", "RowId,Class / 2,dog / 1,cat"),
        ("photo,pet / 1,{} / 2,{}", "picture,truth / 2,dog / 1,cat"),
        ("case,label,confidence / 1,{},0.9 / 2,{},0.6", "case,label / 1,cat / 2,dog"),
        ("id,target / 1,{} / 2,{}", "Id,Expected,Usage / 1,cat,Public / 2,dog,Private"),
        ("id,text,pet / 1,Miaow,{} / 2,Woof,{}", "id,text,label / 1,Miaow,cat / 2,Woof,dog"),
    ],
)
@pytest.mark.parametrize("name", ["truth.csv", "solution.csv"])
def test_files_per_voter_join_reference_file(files, voter, reference, name):
    tables = {"a.csv": voter.format("cat", "dog"), "b.csv": voter.format("dog", "dog")}
    assert extract_answers(files.read_votes(tables | {name: reference})) == PANEL_WITH_REFERENCE


@pytest.mark.parametrize("names", [("a.csv", "truth.csv"), ("truth.csv", "a.csv")])
@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ("1;1.234 / 2;987", "--numbers", "decimals or thousands"),
        ("1;0,9 / 2;0,2", "", "class probabilities"),
    ],
)
def test_number_checks_are_independent_of_file_order(files, names, rows, flags, message):
    tables = {"a.csv": f"case;label / {rows}", "truth.csv": "case,label / 1,1 / 2,0"}
    assert message in files.read_error({name: tables[name] for name in names}, flags)


def test_point_files_per_voter_are_joined(files):
    rows = "FileName,Fovea_X,Fovea_Y / p.jpg,{},2"
    votes = files.read_votes({"a.csv": rows.format(1), "truth.csv": rows.format(3)})
    assert extract_answers(votes) == {("p.jpg", "a"): (1, 2), ("p.jpg", "truth"): (3, 2)}


def test_long_file_joins_reference_file(files):
    answers = format_long_table("question,worker,answer", "{case},{voter},{label}")
    tables = {"answer.csv": answers, "key.csv": "question,truth / 1,cat / 2,dog"}
    assert extract_answers(files.read_votes(tables)) == PANEL_WITH_REFERENCE


def test_hints_resolve_files_that_repeat_reference(files):
    rows = "id,answer,prediction / 1,cat,{} / 2,dog,dog"
    tables = {"a.csv": rows.format("cat"), "b.csv": rows.format("dog")}
    flags = " ".join(files.extract_hints(files.read_error(tables)))
    assert extract_answers(files.read_votes(tables, flags)) == PANEL_WITH_REFERENCE


def test_hint_resolves_files_with_same_model_name(files):
    rows = "id,model,prediction / 1,big,{} / 2,big,dog"
    tables = {"a.csv": rows.format("cat"), "b.csv": rows.format("dog")}
    assert extract_answers(files.read_with_hints(tables)) == PANEL_VOTES


def test_case_pattern_joins_files_with_different_id_formats(files):
    tables = {
        "a.csv": "id,label / img/1.jpg,cat / img/2.jpg,dog",
        "b.csv": "id,label / 1,dog / 2,dog",
    }
    assert "--case-pattern" in files.read_error(tables)
    assert extract_answers(files.read_votes(tables, r"--case-pattern '\d+'")) == PANEL_VOTES
    assert "img does not match the case id '1'" in files.read_error(tables, "--case-pattern img")
    assert "not a valid regular expression" in files.read_error(tables, "--case-pattern '('")


def test_files_without_ids_are_joined_by_row_only_on_request(files):
    tables = {"a.csv": "label / cat / dog", "b.csv": "label /  / dog"}
    votes = files.read_with_hints(tables)
    assert extract_answers(votes) == {key: v for key, v in PANEL_VOTES.items() if key != ("1", "b")}
    assert "equal row counts, got 2 in a.csv and 1" in files.read_error(
        tables | {"b.csv": "label / dog"}, "--case-column '#'"
    )


@pytest.mark.parametrize("name", ["gold_labels", "key", "test_labels", "dog_truth"])
def test_reference_file_is_not_voter(files, name):
    content = {"crowd.csv": "item,worker,label / 1,a,x / 1,b,y", f"{name}.csv": "item,label / 1,x"}
    votes = files.read_with_hints(content, choices=[] if name == "gold_labels" else [0])
    assert (votes.voters, votes.has_reference.all()) == (("a", "b"), True)


def test_files_are_voters_when_all_are_named_labels(files):
    content = dict.fromkeys(["a_labels.csv", "b_labels.csv"], "id,label / 1,x")
    assert files.read_votes(content).voters == ("a_labels", "b_labels")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (b"PK\x03\x04" + bytes(range(32)) * 9, "neither text nor a valid workbook"),
        ("case,voter,label\n", "no rows of votes"),
        ("case,voter\n1,a\n", "no column 'label'"),
        ("voter,label\na,x\n", "no column 'case'"),
        ("case,label\n1,x\n", "no column 'voter'"),
        ("case,voter,label,x,y\n1,a,b,0,0\n", "both a label and coordinates"),
        ("case,voter,x,y\nk,a,0,0\nk,a,1,0\nk,a,2,0\n", "voter 'a' has two .* case 'k'"),
        ("case,voter,x,y\nk,a,1,0\nk,a,1.00000000000000000001,0\n", "two different"),
        ("case,voter,label,truth\nk,a,x,x\nk,b,x,y\n", "the reference has two"),
        ("case,group,voter,label\nk,g,a,x\nk,h,b,x\n", "case 'k' has two groups"),
        ("case,voter,label\n1,a,x\n,a,x\n", "row 3 has no value in the column 'case'"),
        ("case,voter,label\n1,a,x\n2,a,x\n3,a,x,y\n", "row 4 has 4 cells"),
        ('case,voter,label\n1,a,"x\n2,a,y\n', "line 3: invalid quoting"),
        ("truth,a,\nx,x,x\n", "column 3, which has no name"),
        ("truth,a,A\nx,x,y\n", "2 columns named"),
        ("truth,a,memo\nx,x,fine\ny,x,odd\n", "'memo' .* probably not a voter"),
        ("truth,a,seq\n" + "".join(f"1,1,{n}\n" for n in range(20)), "'seq' .* not a voter"),
        ("truth,a\nx,x\nNA,x\n", "row 3 has the ambiguous reference 'NA'.*missing="),
        ("case,a_x,a_y\n1,2,2\nTotal,2,2\n", "row of totals"),
        ("case,voter,x,y\n1,a,,2\n", "row 2 has an incomplete point"),
        ("case,voter,x,y\n1,a,0,inf\n", "row 2, column 'y' must be a finite number.*got 'inf'"),
        ("case,voter,x,y\n1,a,0,1e999\n", "must be a finite number.*got '1e999'"),
        ("case,voter,x,y\n1,a,1_0,0\n", "must be a finite number.*got '1_0'"),
        ("case;voter;x;y\n1;a;1,234;5\n", "decimals or thousands"),
        ("case;voter;x;y\n1;a;1.234;5\n", "decimals or thousands"),
        ("case;voter;x;y\n1;a;1.234;5,5\n", "one decimal separator"),
    ],
)
def test_invalid_table_error_names_cause(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"voters": ["c"]}, "no voter 'c'"),
        ({"voters": "b"}, "must be a list"),
        ({"group_prefix": "/"}, "group_prefix= must occur in every case id, got '/'"),
        ({"right_wrong": True}, "right_wrong=True requires votes without a reference"),
        ({"encoding": "ascii"}, "line 1: not valid ascii text"),
        ({"encoding": "klingon"}, "encoding= must name a text encoding, got 'klingon'"),
        ({"separator": "::"}, "separator= must be one character.*got '::'"),
        ({"votres": []}, "unknown option 'votres'"),
    ],
)
def test_invalid_option_error_names_cause(read_text, options, message):
    with pytest.raises(InputError, match=message):
        read_text(WIDE_TEXT, **options)
