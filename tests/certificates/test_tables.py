"""Corrupted table certificates. The tests of ``extremal_table`` verify the valid ones."""

import json
import random
from fractions import Fraction
from itertools import combinations_with_replacement

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.certificates import forge_certificate, iterate_nodes, update_checksum
from oracles.tables import evaluate_columns, solve_by_dynamic_program

from exactvote import CertificateError, InfeasibleError, Profile, extremal_table, gale_ryser, verify
from exactvote.certificates import tables

NONMONOTONE = ["1/20", "1/10", "1/10", "19/20", "1/5"]
PROBLEMS = {
    "cuts": (Profile.majority(7), [3, 3, 3, 3, 3, 4, 9], 10),
    "cuts, min": ([1 - p for p in Profile.majority(7)], [3, 3, 3, 3, 3, 4, 9], 10, "min"),
    "on the line": (Profile.majority(3), [2] * 3, 4),
    "rounding": (Profile.majority(3), [7] * 3, 10, "min"),
    "halving": (NONMONOTONE, [7] * 4, 23),
    "product": (NONMONOTONE, [7] * 4, 23, "max", "product"),
    "product, min": (NONMONOTONE, [7, 7, 7, 6], 11, "min", "product"),
    "zero column": (Profile.majority(3), [2] * 3, 4, "min", "product"),
    "only zeros": (Profile.majority(3), [1] * 3, 4, "max", "product"),
    "one nonzero score": ([0, 0, "1/2", 0], [2] * 3, 3, "max", "product"),
}
CERTIFICATES = {name: extremal_table(*problem).certificate() for name, problem in PROBLEMS.items()}


def is_accepted(certificate):
    """Return whether ``certificate`` verifies; if it does, assert that brute force agrees."""
    try:
        value = verify(certificate)
    except CertificateError:
        return False
    profile = list(map(Fraction, certificate["profile"]))
    arguments = map(certificate.get, ("row_sums", "cases", "goal", "objective"))
    assert value == solve_by_dynamic_program(profile, *arguments)
    assert value == Fraction(certificate["value"])
    return True


@pytest.mark.parametrize("certificate", CERTIFICATES.values(), ids=CERTIFICATES)
def test_verify_rejects_mutation_unless_proof_stays_valid(certificate):
    assert is_accepted(json.loads(json.dumps(certificate)))
    swaps = {"max": "min", "min": "max", "sum": "product", "product": "sum", "table": "bounds"}
    for path, original in iterate_nodes(certificate):
        mutations = [..., swaps.get(str(original), "x")]
        if isinstance(original, int):
            mutations += [original + 1, original - 1]
        elif isinstance(original, str) and original not in swaps and path != ("checksum",):
            mutations += [
                str(Fraction(original) + Fraction(step, 10**30)) for step in (1, -1, 10**30)
            ]
        for mutation in mutations:
            if is_accepted(forge_certificate(certificate, path, mutation)):
                # A line has slack: it stays valid if a score that no column has changes.
                assert "line" in certificate["proof"]
                assert path[0] in ("profile", "goal", "proof")


json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 30)
    | st.floats()
    | st.sampled_from([10**40, "1/0", "1/2", "-1", "1e9999", "c1", "x2", "", "min"]),
    lambda values: (
        st.lists(values, max_size=3)
        | st.dictionaries(
            st.sampled_from(["x0", "s1", "c9", "line", "weights"]), values, max_size=2
        )
    ),
    max_leaves=5,
)


@settings(max_examples=400)
@given(st.sampled_from(list(CERTIFICATES)), st.integers(0, 10**6), json_values)
def test_verify_accepts_fuzzed_certificate_only_when_valid(name, index, value):
    paths = [path for path, _ in iterate_nodes(CERTIFICATES[name])]
    is_accepted(forge_certificate(CERTIFICATES[name], paths[index % len(paths)], value))


@pytest.mark.parametrize("objective", ["sum", "product"])
@pytest.mark.parametrize("goal", ["max", "min"])
def test_verify_rejects_suboptimal_table_under_any_proof(goal, objective):
    """Each forgery has a valid table and its actual score, and is tried with every line."""
    rng = random.Random(goal + objective)
    forgery_count = 0
    for _ in range(40):
        n = rng.randint(2, 4)
        t = rng.randint(2, 5)
        profile = [Fraction(rng.choice([0, 1, 2, 3, 7, 8]), 8) for _ in range(n + 1)]
        row_sums = [rng.randint(1, t - 1) for _ in range(n if objective == "sum" else 1)]
        row_sums *= n // len(row_sums)
        optimal = extremal_table(profile, row_sums, t, goal, objective).certificate()
        lines = [None, *([low, high] for high in range(n + 1) for low in range(high + 1))]
        for column_sums in combinations_with_replacement(range(n + 1), t):
            value = str(evaluate_columns(profile, column_sums, objective))
            try:
                table = gale_ryser(row_sums, column_sums).to_dict()
            except InfeasibleError:
                continue
            if value != optimal["value"]:
                forged = {"value": value, "witness": table["runs"], "counts": table["counts"]}
                for proof in optimal["proof"], *({"line": line} for line in lines):
                    forgery_count += 1
                    with pytest.raises(CertificateError, match=r"line|shortfall|the optimum"):
                        verify(update_checksum(optimal | forged | {"proof": proof}))
    assert forgery_count > 500


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        ({"weights": {"x2": "1/2"}, "least": "1/2"}, "cut c1 must have integer terms"),
        (
            {"weights": {"x2": "1"}, "least": "1"},
            "of cut c1 must be strictly between 0 and 1, got 1",
        ),
        ({"weights": {"x2": "-1"}, "least": "1/2"}, "x2 in cut c1 must be >= 0, got -1"),
        ({"weights": {"c1": "1"}, "least": "1/2"}, "defined before it, got 'c1'"),
    ],
)
def test_verify_names_invalid_cut(cut, message):
    with pytest.raises(CertificateError, match=message):
        verify(forge_certificate(CERTIFICATES["cuts"], ("proof", "cuts", 0), cut))


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        ("MAX_UNEQUAL_ROWS", "cuts"),
        ("MAX_SEARCHED_ROWS", "halving"),
        ("MAX_SEARCH_DIGITS", "product"),
        ("MAX_PRODUCT_DIGITS", "product"),
    ],
)
def test_verify_enforces_size_limits(limit, name, monkeypatch):
    monkeypatch.setattr(tables, limit, 3)
    with pytest.raises(CertificateError, match=r"limit|over 3 digits"):
        verify(CERTIFICATES[name])


def test_verify_accepts_product_beyond_parser_length_limit():
    result = extremal_table(["1/3", "123456789/987654322"], [200_000], 200_001, "max", "product")
    certificate = result.certificate()
    assert len(certificate["value"]) > 10**6
    assert verify(certificate) == result.value


def test_verify_command_reads_certificate_of_table_command(cli, tmp_path):
    path = tmp_path / "proof.json"
    output = cli("table", 3, 3, 3, 3, 3, 4, 9, "--cases", 10, "--certificate", path, "--json").json
    assert output == extremal_table(*PROBLEMS["cuts"]).to_dict()
    assert json.loads(path.read_text()) == CERTIFICATES["cuts"]
    assert cli("verify", path, "--json").json["value"] == output["value"]
    assert "3, 3, 3, 3, 3, 4, 9" in cli("verify", path).out
    path.write_text(json.dumps(forge_certificate(CERTIFICATES["cuts"], ("value",), "8")))
    assert cli("verify", path).status == 1
