"""Any table, under any options, gives consistent votes or a one-line error message."""

import random

import numpy as np
import pandas as pd
import pytest

from exactvote.data.votes import read_votes
from exactvote.errors import InputError

NAME_LIST = """case id task index image_id voter model label answer truth gold target group fold
    text notes a b c x y z w h a_x a_y a_z truth_x truth_y 1 HITId WorkerId Answer.q
    AssignmentStatus _unit_id _worker_id a_gold"""
NAMES = [*NAME_LIST.split(), ""]
CELLS = ["", "", "1", "1", "2", "3", "0.5", "a", "A", "NA", "truth", "Rejected", "v/1"]
COLUMN_OPTIONS = (
    "case_column voter_column label_column point_columns group_column truth ignore keep"
)
OTHER_OPTIONS = [
    ("header", False),
    ("numbers", True),
    ("right_wrong", True),
    ("missing", ["1"]),
    ("case_pattern", r"\w"),
    ("case_column", "#"),
    ("voters", ["a"]),
]


def check_random_table(seed, directory):
    """Check the table that ``seed`` generates in ``directory``; return whether it was read."""
    rng = random.Random(seed)
    tables = {}
    for file_voter in rng.sample(["a", "b", "truth"], rng.choice([1, 1, 2])):
        names = rng.sample(NAMES, rng.randint(0, 3)) + rng.choice(
            [["case", "voter"], ["id", "a", "b"], ["case", "x", "y"], ["id", "label"], ["truth"]]
        )
        cell_pools = [rng.sample(CELLS, rng.randint(1, 4)) for _ in names]
        rows = [[rng.choice(pool) for pool in cell_pools] for _ in range(rng.randint(0, 4))]
        frame = pd.DataFrame(rows, columns=names)
        frame.to_csv(directory / f"{file_voter}.csv", index=False)
        tables[file_voter] = rng.choice([frame, directory / f"{file_voter}.csv"])
    options = dict(rng.sample(OTHER_OPTIONS, rng.choice([0, 0, 1])))
    options |= {
        option: rng.choice(names)
        for option in rng.sample(COLUMN_OPTIONS.split(), rng.randint(0, 2))
    }
    try:
        votes = read_votes(tables if len(tables) > 1 else tables[file_voter], **options)
    except InputError as error:
        assert "\n" not in str(error)
        return False
    assert (np.diff(votes.case * len(votes.voters) + votes.voter) > 0).all()
    assert votes.case.min() >= 0 and votes.answer.all() and all(votes.cases) and all(votes.voters)
    assert len(votes.label_values) == len(votes.labels)
    assert votes.answer.max() < len(votes.coordinates.floats if votes.has_points else votes.labels)
    return True


@pytest.mark.filterwarnings("ignore")
def test_random_table_gives_consistent_votes_or_one_line_error(tmp_path):
    assert sum(check_random_table(seed, tmp_path) for seed in range(600)) > 20
