"""Tables with one row per vote, including the exports of labelling services.

In the inputs, " / " is a newline.
"""

import pytest
from oracles.ensemble import extract_answers

from .samples import PANEL_VOTES, PANEL_WITH_REFERENCE, format_long_table

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("HITId,WorkerId,Input.gold,Answer.label", "{case},{voter},{truth},{label}"),
        (
            '"HITId","Title","AssignmentId","WorkerId","AssignmentStatus","Input.text",'
            '"Input.gold","Answer.comment","Answer.animal.label","Approve","Reject"',
            '"{case}","Pets","A{n}","{voter}","Approved","a, b","{truth}","hm{n}","{label}"',
        ),
        (
            "_unit_id,_id,_tainted,_trust,_worker_id,which_pet,headline,which_pet_gold,headline_gold",
            "{case},{n},false,0.{n},{voter},{label},h{case},{truth},",
        ),
        (
            "INPUT:image\tOUTPUT:pet\tGOLDEN:pet\tHINT:text\tASSIGNMENT:worker_id\tASSIGNMENT:status",
            "{case}\t{label}\t{truth}\t\t{voter}\tAPPROVED\n\t\t\t\t\t",
        ),
        (
            "annotation_id,annotator,created_at,gold,headline,id,lead_time,pet",
            "{n},{voter},2024-01-{n},{truth},h{case},{case},{n}.5,{label}",
        ),
        (
            "!amt_annotation_ids,!amt_worker_ids,orig_id,label,gold",
            "{n},{voter},{case},{label},{truth}",
        ),
        ("image_id,rater,gender,gold,comment", "{case},{voter},{label},{truth},hm"),
        ("sample_index,model,class_id,gold", "{case},{voter},{label},{truth}"),
        ("Item,Annotator,Rating,Ground Truth", "{case},{voter},{label},{truth}"),
        ("question_id,model,prediction,y_true,confidence", "{case},{voter},{label},{truth},0.{n}"),
        ("id,image,rater,pet,gold_label", "{n},{case},{voter},{label},{truth}"),
        ("id,task,worker,label,truth", "{case},pets,{voter},{label},{truth}"),
        (",tweet_id,user_id,headline,category,gold", "{n},{case},{voter},h{case},{label},{truth}"),
    ],
)
def test_long_table_is_read_without_options(files, header, row):
    assert extract_answers(files.read_votes(format_long_table(header, row))) == PANEL_WITH_REFERENCE


@pytest.mark.parametrize(
    ("header", "row", "choices"),
    [
        ("HITId,WorkerId,Answer.pet,Answer.mood", "{case},{voter},{label},glad", [0]),
        ("photo,who,said", "{case},{voter},{label}", [0]),
        ("row_key,who,tweet_id,response", "{n},{voter},{case},{label}", [0]),
        ("case,who,label", "{case},{voter},{label}", [0]),
        ("photo,worker,label", "{case},{voter},{label}", [0]),
        ("id,headline,annotator,label", "{n},{case},{voter},{label}", [0]),
        ("case,judge,model,verdict", "{case},{voter},big,{label}", [0]),
        ("case,model,answer,output", "{case},{voter},{truth},{label}", [0]),
        ("case,voter,label,x,y", "{case},{voter},{label},0,0", [1]),
    ],
)
def test_hint_resolves_ambiguous_long_table(files, header, row, choices):
    votes = files.read_with_hints(format_long_table(header, row), choices=choices)
    assert extract_answers(votes) == PANEL_VOTES


@pytest.mark.parametrize(
    ("columns", "cell"),
    [
        ("Answer.taskAnswers", lambda pet: f'"[{{""pet"":{{""label"":""{pet}""}}}}]"'),
        ("Answer.taskAnswers", lambda pet: f'"[{{""pet"":{{""owl"":false,""{pet}"":true}}}}]"'),
        ("Answer.cat.on,Answer.dog.on", lambda pet: f"{pet == 'cat'},{pet == 'dog'}"),
    ],
)
def test_mturk_form_is_unpacked_to_labels(files, columns, cell):
    rows = [f"{case},{voter},{cell(pet)}" for (case, voter), pet in PANEL_VOTES.items()]
    votes = files.read_votes("\n".join([f"HITId,WorkerId,{columns}", *rows]))
    assert extract_answers(votes) == PANEL_VOTES


def test_crowdflower_reference_is_dropped_when_it_has_several_answers(files):
    votes = files.read_votes('_unit_id,_worker_id,pet,pet_gold / 1,a,cat,"cat / owl" / 2,a,dog,dog')
    assert (
        votes.has_reference.tolist() == [False, True]
        and "several accepted answers" in votes.reading
    )


def test_long_table_accepts_numeric_ids_and_labels(files):
    votes = files.read_votes("item,annotator,rating / 1,1,3 / 1,2,3 / 1,3,1")
    assert extract_answers(votes) == {("1", "1"): "3", ("1", "2"): "3", ("1", "3"): "1"}


def test_headerless_long_table_joins_reference_file(files):
    rows = [f"{case}\t{voter}\t{case * voter % 3}" for case in range(6) for voter in range(3)]
    tables = {"answers.tsv": "\n".join(rows)}
    votes = files.read_with_hints(tables, choices=[0, 0])
    assert (len(votes.cases), votes.voters) == (6, ("0", "1", "2"))
    tables["truth.tsv"] = "".join(f"{case}\t0\n" for case in range(6))
    flags = "--no-header --case-column 1 --voter-column 2 --label-column 3"
    assert files.read_votes(tables, flags).has_reference.all()


def test_export_excludes_rejected_rows(files):
    text = "HITId,WorkerId,AssignmentStatus,Answer.pet / 1,a,Approved,cat / 1,spam,Rejected,dog"
    votes = files.read_votes(text)
    assert votes.voters == ("a",) and "1 row excluded" in votes.reading
    assert files.read_votes(text, "--ignore AssignmentStatus").voters == ("a", "spam")


def test_hints_resolve_case_with_several_model_pairs(files):
    content = "question_id,model_b,judge,winner / 8,p,e1,A / 8,p,e2,A / 8,q,e3,B"
    assert files.read_with_hints(content).cases == ("8/p", "8/q")
    assert files.read_with_hints(content, choices=[1]).cases == ("8",)
