import random
import sys
from fractions import Fraction
from math import sumprod

import highspy
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import sympy
from hypothesis import given
from hypothesis import strategies as st
from oracles.lp import assert_proved

from exactvote import InputError, LimitError, lp
from exactvote.lp import highs, linprog, problem, simplex, tableau
from exactvote.lp.problem import Basis

small_numbers = st.one_of(st.integers(-2, 2), st.fractions(-5, 5, max_denominator=10**9))
optional_bounds = st.one_of(st.none(), st.integers(-3, 3))
intervals = st.tuples(optional_bounds, optional_bounds).map(
    lambda pair: pair if None in pair else tuple(sorted(pair))
)


@st.composite
def draw_problem(draw):
    def draw_vector(length, entries=small_numbers):
        return draw(st.lists(entries, min_size=length, max_size=length))

    n = draw(st.integers(1, 6))
    inequality_count = draw(st.integers(0, 5))
    equality_count = draw(st.integers(0, 2))
    return {
        "c": draw_vector(n),
        "A_ub": [draw_vector(n) for _ in range(inequality_count)],
        "b_ub": draw_vector(inequality_count),
        "A_eq": [draw_vector(n) for _ in range(equality_count)],
        "b_eq": draw_vector(equality_count),
        "bounds": draw_vector(n, intervals),
    }


def generate_problem(seed):
    """Return a larger and more degenerate problem than ``draw_problem``, usually feasible."""
    rng = random.Random(seed)
    n = rng.randint(15, 30)
    density = rng.choice([0.15, 0.9])
    inequality_count = 14 + seed % 14
    point = [rng.randint(0, 2) for _ in range(n)]
    rows = [[rng.randint(-3, 3) * (rng.random() < density) for _ in point] for _ in range(28)]
    rhs = [sumprod(row, point) - (rng.random() < 0.1) for row in rows]
    return {
        "c": [rng.randint(-3, 3) for _ in point],
        "A_ub": rows[:inequality_count],
        "b_ub": rhs[:inequality_count],
        "A_eq": rows[inequality_count:],
        "b_eq": rhs[inequality_count:],
        "bounds": [rng.choice([(0, None), (0, 2), (None, None), (None, 3)]) for _ in point],
    }


@given(draw_problem())
def test_solve_certifies_result_without_warm_start(arguments):
    assert_proved(lp.solve(**arguments, propose=False), **arguments)


@pytest.mark.parametrize("propose", [False, True])
def test_solve_certifies_all_three_statuses_on_larger_problems(propose):
    statuses = set()
    for arguments in map(generate_problem, range(60)):
        solution = lp.solve(**arguments, propose=propose)
        assert_proved(solution, **arguments)
        statuses.add(solution.status)
    assert statuses == {"optimal", "infeasible", "unbounded"}


def test_solve_needs_no_highs_when_propose_is_false(monkeypatch):
    monkeypatch.delattr(highs, "find_warm_start")
    monkeypatch.setitem(sys.modules, "highspy", None)
    arguments = generate_problem(1)
    assert_proved(lp.solve(**arguments, propose=False), **arguments)


@given(draw_problem(), st.sets(st.integers(0, 12)), st.sets(st.integers(0, 12)), st.booleans())
def test_solve_certifies_result_from_arbitrary_warm_start(
    arguments, basic, at_upper, is_infeasible
):
    def build_arbitrary_basis(problem):
        variables = sorted(basic & set(range(len(problem.bounds))))[-len(problem.rows) :]
        return Basis(
            set(variables), at_upper, variables[0] if variables and is_infeasible else None
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linprog, "_MIN_WARM_START_SIZE", 0)
        patch.setattr(highs, "find_warm_start", build_arbitrary_basis)
        assert_proved(lp.solve(**arguments), **arguments)


def test_solve_skips_pivoting_when_warm_start_is_optimal(monkeypatch):
    monkeypatch.delattr(simplex, "_build_tableau")
    solution = lp.solve([1] * 30, A_ub=-np.eye(30) - 1, b_ub=[-31] * 30)
    assert solution.value == 30


BEALE = {
    "c": ["-4/5", 21, "-1/2", 7],
    "A_ub": [["1/4", -8, -1, 9], ["1/2", -12, "-1/2", 3]],
    "b_ub": [0, 0],
    "bounds": [(0, 5), (0, None), (0, 2), (0, None)],
}
ADVERSARIAL_PROBLEMS = {
    "infeasible equations": (
        {"c": [0, 1], "A_eq": [[1, 1], [1, 2]], "b_eq": [3, 0], "bounds": (0, 5)},
        None,
        None,
    ),
    "cycling": (BEALE, Fraction(-13, 5), (2, 0, 2, 0)),
    "small scale": ({"c": [1, 1], "A_eq": [[1e-10, 2e-10]], "b_eq": [3e-10]}, 1.5, (0, 1.5)),
    "infeasible within tolerance": (
        {
            "c": [0, 0],
            "A_eq": np.eye(2),
            "b_eq": [0.5, 0.5],
            "A_ub": [[1, 1]],
            "b_ub": [0.999999999],
        },
        None,
        None,
    ),
    "nearly singular": (
        {"c": [1, 1], "A_eq": [[30001, 30000], [30002, 30001]], "b_eq": [60001, 60003]},
        2,
        (1, 1),
    ),
    "float overflow": ({"c": [1], "A_eq": [["1e400"]], "b_eq": ["2e400"]}, 2, (2,)),
    "too large for HiGHS": ({"c": [-1], "A_ub": [[1e30]], "b_ub": [3e30]}, -3, (3,)),
    "crossed bounds": ({"c": [1], "bounds": (2, 1)}, None, None),
    "no variables": ({"c": []}, 0, ()),
}


@pytest.mark.parametrize("threshold", [0, 10**9], ids=["warm", "cold"])
@pytest.mark.parametrize(
    ("arguments", "value", "x"), ADVERSARIAL_PROBLEMS.values(), ids=ADVERSARIAL_PROBLEMS
)
def test_solve_is_exact_on_adversarial_problems(arguments, value, x, threshold, monkeypatch):
    monkeypatch.setattr(linprog, "_MIN_WARM_START_SIZE", threshold)
    solution = lp.solve(**arguments)
    assert solution.status == ("infeasible" if value is None else "optimal")
    assert (solution.value, solution.x) == (value, x)


def test_solve_breaks_cycle_with_blands_rule(monkeypatch):
    """Beale's problem cycles when ties go to the smallest index, unless the guard intervenes."""
    bland_states = []

    class RecordingGuard(tableau._CycleGuard):
        def record_pivot(self, *args, **kwargs):
            super().record_pivot(*args, **kwargs)
            bland_states.append(self.use_bland)

    select = tableau._select_min_ratio

    def select_smallest_index(ratios, nonzeros, use_bland):
        return select(ratios, nonzeros, use_bland=True)

    monkeypatch.setattr(tableau, "_CycleGuard", RecordingGuard)
    monkeypatch.setattr(tableau, "_select_min_ratio", select_smallest_index)
    solution = lp.solve(
        ["-3/4", 150, "-1/50", 6],
        A_ub=[["1/4", -60, "-1/25", 9], ["1/2", -90, "-1/50", 3], [0, 0, 1, 0]],
        b_ub=[0, 0, 1],
    )
    assert solution.value == Fraction(-1, 20)
    assert any(bland_states)


@pytest.mark.parametrize(
    "matrix",
    [
        [{0: -0.1, 1: -0.2}],
        np.array([[-0.1, -0.2]], np.float32),
        scipy.sparse.csr_array(np.array([[-0.1, -0.2]], np.float32)),
    ],
)
def test_solve_gives_equal_value_for_all_matrix_types(matrix):
    assert lp.solve([1, 1], matrix, [-0.3], bounds=(0, np.inf)).value == Fraction(3, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"A_ub": [[1]], "b_ub": [1]}, r"A_ub\[0\] must have len\(c\)=2 entries, got 1"),
        ({"A_eq": [[1, 1]]}, r"A_eq must have len\(b_eq\)=0 rows, got 1"),
        ({"A_eq": [[1, "nan"]], "b_eq": [1]}, r"A_eq\[0\]\[1\] must be a number .* got 'nan'"),
        ({"A_eq": [[1, None]], "b_eq": [1]}, r"A_eq\[0\]\[1\] must be a number, got None"),
        ({"A_eq": [{2: 1}], "b_eq": [1]}, r"key of A_eq\[0\] must be in range\(2\), got 2"),
        ({"A_eq": [{-1: 1}], "b_eq": [1]}, r"key of A_eq\[0\] must be in range\(2\), got -1"),
        ({"A_eq": [[1, [1]]], "b_eq": [1]}, r"A_eq\[0\]\[1\] must be a number, got \[1\]"),
        (
            {"A_eq": np.ma.array([[1, 1]], mask=[[0, 1]]), "b_eq": 1},
            r"A_eq\[0\]\[1\] must be a number, got None",
        ),
        (
            {"A_eq": np.ma.array([[1, 1]], "f", mask=[[0, 1]]), "b_eq": 1},
            r"\[1\] must be a number, got masked",
        ),
        (
            {"A_eq": [[1, 1]], "b_eq": np.ma.array(1, mask=True)},
            r"b_eq\[0\] must be a number, got None",
        ),
        (
            {"A_eq": pd.DataFrame([[1, None]], dtype="Int64"), "b_eq": 1},
            r"\[1\] must be a number, got <NA>",
        ),
        (
            {"A_eq": scipy.sparse.eye(3), "b_eq": [1] * 3},
            r"A_eq must have len\(c\)=2 columns, got shape \(3, 3\)",
        ),
        ({"bounds": [(0, 1), (-np.inf, "x")]}, r"bounds\[1\] must be a number .* got 'x'"),
        ({"bounds": [(0, 1), (0, pd.NA)]}, r"bounds\[1\] must be a number, got <NA>"),
        ({"time_limit": 0}, "time_limit must be above 0 seconds, got 0"),
        ({"time_limit": "x"}, "time_limit must be a number .* got 'x'"),
        ({"bounds": [(0, 1)] * 3}, r"bounds must have 1 or len\(c\)=2 pairs, got 3"),
        ({"bounds": [(0, 1, 2)]}, r"bounds\[0\] must be \(low, high\), got \(0, 1, 2\)"),
    ],
)
def test_solve_names_argument_when_input_is_invalid(arguments, message):
    with pytest.raises(InputError, match=message):
        lp.solve([1, 1], **arguments)


ROWS = [[1, 2], [0, 1]]
MATRICES = {
    "polars": pl.DataFrame({"x": [1, 0], "y": [2, 1]}),
    "pandas": pd.DataFrame(ROWS),
    "np.matrix": np.array(ROWS).view(np.matrix),
    "sympy": sympy.Matrix(ROWS),
    "sparse with duplicate entries": scipy.sparse.coo_matrix(
        ([1, 1, 1, 1], ([0, 0, 0, 1], [0, 1, 1, 1]))
    ),
    "numpy's integers in fractions": [[Fraction(np.int64(a)) for a in row] for row in ROWS],
}


@pytest.mark.parametrize("matrix", MATRICES.values(), ids=MATRICES)
def test_solve_preserves_matrix_orientation(matrix):
    assert lp.solve([-1, -1], matrix, [4, 1]).value == -4


@pytest.mark.parametrize(
    "b_ub",
    [0.7, "7/10", np.float32(0.7), np.array(0.7), np.array([[0.7]]), [[0.7]], pd.Series([0.7])],
)
def test_solve_accepts_scalar_or_column_as_vector(b_ub):
    assert lp.solve(sympy.Matrix([-1, -1]), [[1, 2]], b_ub).to_dict() == {
        "status": "optimal",
        "value": "-7/10",
        "x": ["7/10", "0"],
        "duals": ["-1"],
        "farkas": None,
        "ray": None,
    }


def test_solve_distinguishes_equal_numbers_of_different_types():
    rhs = [1e23, int(1e23), np.float32(0.1), float(np.float32(0.1))]
    x = lp.solve([0] * 4, A_eq=np.eye(4), b_eq=rhs).x
    assert x == tuple(Fraction(str(value)) for value in rhs)
    assert len(set(x)) == 4


def test_solve_prints_nothing_and_preserves_highs_threads_of_caller(capfd, monkeypatch):
    def run_external_highs():
        solver = highspy.Highs()
        solver.silent()
        solver.setOptionValue("threads", 4)
        solver.addVar(0, 1)
        return solver.run()

    for _ in range(2):
        capfd.readouterr()
        with monkeypatch.context() as patch:
            patch.delattr(simplex, "_build_tableau")  # so the warm start must have succeeded
            assert lp.solve([1] * 30, A_ub=-np.eye(30) - 1, b_ub=[-31] * 30).value == 30
        assert capfd.readouterr() == ("", "")
        assert run_external_highs() == highspy.HighsStatus.kOk


@pytest.mark.parametrize("propose", [False, True])
def test_solve_raises_when_time_limit_expires(propose, monkeypatch):
    arguments = generate_problem(1)
    assert_proved(lp.solve(**arguments, propose=propose, time_limit=3600), **arguments)
    monkeypatch.setattr(problem, "monotonic", lambda: float("inf"))
    with pytest.raises(LimitError, match="time_limit expired"):
        lp.solve(**arguments, propose=propose, time_limit=3600)


@pytest.mark.parametrize(
    ("max_sum", "expected"), [(200, ("optimal", 200)), (199, ("infeasible", None))]
)
def test_solve_skips_pivoting_when_problem_is_presolved(max_sum, expected, monkeypatch):
    monkeypatch.delattr(simplex, "_build_tableau")
    rows = [{j: -2, (j + 1) % 200: -1} for j in range(200)] + [dict.fromkeys(range(200), 1)]
    solution = lp.solve([1] * 200, rows, [-3] * 200 + [max_sum])
    assert (solution.status, solution.value) == expected
