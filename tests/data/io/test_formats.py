"""Gzip, workbooks and Parquet, and what all file formats have in common."""

import gzip
import io
import json
import sys
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest
from oracles.ensemble import extract_answers

from exactvote.data.io import excel, frames, reader
from exactvote.errors import InputError

from .samples import EXPECTED_VOTES

pytestmark = pytest.mark.filterwarnings("error")

WIDE_FRAME = pd.DataFrame({"case": ["p", "q"], "truth": [1, 2], "a": [1, 2], "b": [2, None]})
LONG_FRAME = WIDE_FRAME.melt("case", var_name="voter", value_name="label")
POINT_FRAME = pd.DataFrame({"case": "p", "voter": ["a", "b"], "x": [0.1, None], "y": [-2, None]})


def write_to_bytes(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def build_workbook(**sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return write_to_bytes(workbook.save)


def build_zip_archive(name):
    def write_archive(file):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(name, "truth,a\nx,x\n")

    return write_to_bytes(write_archive)


WRITERS = {
    "gzip": lambda frame: gzip.compress(frame.to_csv(index=False).encode()),
    "gzipped lines": lambda f: gzip.compress(f.to_json(orient="records", lines=True).encode()),
    "xlsx": lambda frame: write_to_bytes(lambda file: frame.to_excel(file, index=False)),
    "xlsx, indented": lambda frame: write_to_bytes(
        lambda f: frame.to_excel(f, startrow=2, startcol=1, index=False)
    ),
    "parquet": lambda frame: frame.to_parquet(row_group_size=1),
    "parquet, polars": lambda frame: write_to_bytes(pl.from_pandas(frame).write_parquet),
    "parquet with lists": lambda frame: frame.assign(notes=[[]] * len(frame)).to_parquet(),
    "lists": lambda frame: json.dumps(frame.to_dict("list")),
    **{
        orient: lambda frame, orient=orient: frame.to_json(orient=orient, indent=1)
        for orient in ("records", "columns", "index", "split", "table")
    },
}


@pytest.mark.parametrize("writer", WRITERS)
def test_all_formats_give_equal_votes(files, writer):
    for frame, expected in (
        (WIDE_FRAME, EXPECTED_VOTES),
        (LONG_FRAME, EXPECTED_VOTES),
        (POINT_FRAME, {("p", "a"): (0.1, -2)}),
    ):
        votes = files.read_votes({"votes": WRITERS[writer](frame)})
        actual = {
            key: cell.removesuffix(".0") if isinstance(cell, str) else cell
            for key, cell in extract_answers(votes).items()
        }
        assert actual == expected


def test_workbook_sheet_is_selected_among_several(files):
    content = build_workbook(
        votes=[["Run 2"], [], ["truth", "a"], [True, True]], other=[["x", 1], ["y", 2]]
    )
    assert files.read_with_hints(content).labels == ("", "True")
    content_with_note = build_workbook(about=[["Read me"]], votes=[["truth", "a"], [1, 1]])
    assert "sheet 'votes'" in files.read_votes(content_with_note).reading
    assert "no sheet 'third'" in files.read_error(content, "--sheet third")


def test_workbook_error_uses_sheet_row_numbers(files):
    content = build_workbook(votes=[[], [], [None, "case", "a_x", "a_y"], [None, 1, 2, "far"]])
    assert "row 4, column 'a_y'" in files.read_error(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"truth,a\nx,x\n")[:-9], "not a valid gzip file"),
        (build_zip_archive("votes.csv"), "workbook"),
        (WRITERS["xlsx"](WIDE_FRAME)[:-99], "workbook"),
        (WIDE_FRAME.to_parquet()[:-99], "not a valid Parquet file"),
        ('{"truth": 1, "a": 1}\n{"truth": 1, "a": \n', "line 3: not valid JSON"),
        ('{"truth": 1, "a": 1}\n{"truth": 1, "a": 1, "a": 2}', "line 2.* 'a' occurs twice"),
        ('{"truth": 1, "a": 1}\n\n7', "line 3 must be a JSON object, got '7'"),
        ('{"truth": [1, 2], "a": [1]}', "'a' has 1"),
        ('{"p": {"a": 1}, "q": {"a": 2}}', "voter or a case.*--voters"),
        ('{"truth": 1, "%s": [1]}' % ("k" * 2_000), "field name that exceeds the limit"),
        ("[" * 200_000, "nested too deeply"),
    ],
    ids=range(11),
)
def test_malformed_file_error_names_cause(files, content, message):
    with pytest.raises(InputError, match=message):
        files.read_votes(content)


@pytest.mark.parametrize(
    ("module", "writer"), [(reader, "gzip"), (excel, "xlsx"), (frames, "parquet, polars")]
)
def test_size_limit_applies_to_decompressed_size(files, monkeypatch, module, writer):
    content = WRITERS[writer](pd.DataFrame({"truth": ["owl"] * 3_000, "a": "owl"}))
    monkeypatch.setattr(module, "MAX_TEXT_BYTES", len(content) + 1)
    assert f"exceeds the limit of {len(content) + 1:,} bytes uncompressed" in files.read_error(
        content
    )


def test_parquet_float32_is_read_as_shortest_decimal(files):
    frame = pl.DataFrame({"case": 1, "voter": "a", "x": 0.7, "y": 0.1, "at": [[0.7, 0.1]]})
    frame = frame.cast({"x": pl.Float32, "at": pl.List(pl.Float32)})
    for table, flags in (frame.drop("at"), ""), (frame, ""), (frame, "--point-columns at.0,at.1"):
        votes = files.read_votes(write_to_bytes(table.write_parquet), flags)
        assert extract_answers(votes) == {("1", "a"): (0.7, 0.1)}


def test_parquet_error_names_extra_when_pyarrow_is_missing(files, monkeypatch):
    content = WIDE_FRAME.to_parquet()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "extra 'parquet': pip install pyarrow" in files.read_error(content)
