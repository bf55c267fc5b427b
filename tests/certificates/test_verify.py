import json
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.bounds import compute_break_even_correlation, solve_full_lp
from oracles.certificates import forge_certificate, iterate_nodes

from exactvote import CertificateError, InfeasibleError, Profile, bounds, break_even, verify

# A literal certificate in format 1, which every later release must still accept.
FORMAT_1 = {
    "format": 1,
    "accuracies": ["7/10", "7/10", "7/10"],
    "pairs": [],
    "min": {
        "profile": ["0", "0", "1", "1"],
        "value": "11/20",
        "dual": ["-1/2", "1/2", "1/2", "1/2"],
        "witness": [
            [["0", "7/10"]],
            [["0", "11/20"], ["7/10", "17/20"]],
            [["0", "11/20"], ["17/20", "1"]],
        ],
    },
    "max": {
        "profile": ["0", "0", "1", "1"],
        "value": "1",
        "dual": ["1", "0", "0", "0"],
        "witness": [[["0", "7/10"]], [["3/10", "1"]], [["0", "2/5"], ["7/10", "1"]]],
    },
}
WITH_PAIRS = bounds(
    Profile.majority(4), [0.7, 0.6, 0.8, 0.5], {(0, 1): 0.45, (1, 3): 0.35}
).certificate()


def convert_to_format_1(certificate):
    """Return a format 2 ``certificate`` of exact accuracies and pairs in format 1."""
    return {"format": 1} | {key: certificate[key] for key in ("accuracies", "pairs", "min", "max")}


FORMAT_1_WITH_PAIRS = convert_to_format_1(WITH_PAIRS)


def build_refutation(*arguments, **constraints):
    with pytest.raises(InfeasibleError) as error_info:
        bounds(*arguments, **constraints)
    return error_info.value.certificate()


ACCURACIES = [0.8, 0.7, 0.6]
RESULTS = {
    "ranges": bounds([0, 0.8, 0.3, 1], [(0.5, 0.8), 0.7, (0.1, 0.6)], {(0, 1): (0.4, 0.5)}),
    "correlation": bounds(Profile.majority(3), ACCURACIES, correlation=0.1),
    "weights": bounds(Profile.majority(6), ACCURACIES, weights=[3, 2, 1]),
    "weights and moments": bounds(
        Profile.majority(4), ACCURACIES, moments={3: 0.4}, weights=[2, 1, 1]
    ),
    "break-even": break_even(Profile.majority(3), ACCURACIES),
    "always wins": break_even([0.6, 0.9, 1, 1], ACCURACIES),
}
FORMAT_2 = {name: result.certificate() for name, result in RESULTS.items()} | {
    "impossible": build_refutation(Profile.majority(3), ACCURACIES, correlation=0.9),
    "impossible pair": build_refutation([0, 0, 1], [(0.2, 0.3), 0.5], {(0, 1): 0.4}),
}


def test_verify_accepts_format_1():
    assert verify(FORMAT_1) == (Fraction(11, 20), 1)


@pytest.mark.parametrize(
    ("name", "minimum", "maximum"), [("plain", "179889/200000", "1"), ("pairs", "5/8", "4/5")]
)
def test_verify_accepts_certificates_of_first_release(name, minimum, maximum, cli):
    file = Path(__file__).parent / "released" / f"{name}.json"
    assert verify(json.loads(file.read_text())) == (Fraction(minimum), Fraction(maximum))
    assert cli("verify", file, "--json").json == {"min": minimum, "max": maximum}


def solve_by_brute_force(certificate):
    """Solve the problem that ``certificate`` states by brute force, ignoring its proof."""
    if certificate["kind"] == "break-even":
        accuracies = list(map(Fraction, certificate["accuracies"]))
        return compute_break_even_correlation(certificate["profile"], accuracies)
    constraints = {
        "accuracies": certificate["accuracies"],
        "pairs": {(i, j): probability for i, j, probability in certificate["pairs"]},
        "moments": {order: endpoints for order, *endpoints in certificate["moments"]},
        "weights": certificate["weights"],
    }
    if certificate["kind"] == "impossible":
        return solve_full_lp([0] * 10, **constraints)
    low, _ = solve_full_lp(certificate["min"]["profile"], **constraints)
    _, high = solve_full_lp(certificate["max"]["profile"], **constraints)
    return low, high


@pytest.mark.parametrize("name", FORMAT_2)
def test_verify_rejects_mutation_unless_certificate_stays_valid(name):
    """Slack in a range or in a refutation admits some mutations, which must then be valid."""
    certificate = FORMAT_2[name]
    assert verify(certificate) == solve_by_brute_force(certificate)
    has_slack = name in ("ranges", "always wins") or "impossible" in name
    for path, node in iterate_nodes(certificate):
        if isinstance(node, str | int) and path[0] not in ("kind", "checksum"):
            steps = [1] if isinstance(node, int) else [Fraction(1, 10**40), Fraction(1, 7)]
            for value in (Fraction(node) + sign * step for step in steps for sign in (1, -1)):
                mutated = forge_certificate(certificate, path, type(node)(value))
                with suppress(CertificateError):
                    result = verify(mutated)
                    assert has_slack or not {"value", "correlation", "dual", "witness"} & set(path)
                    assert result == solve_by_brute_force(mutated)


def test_verify_rejects_min_profile_above_max_profile():
    inverted = FORMAT_1 | {"max": bounds([0, 0, 0, 0], [0.7] * 3).certificate()["max"]}
    with pytest.raises(
        CertificateError, match=r"min.profile\[2\] must be <= max.*\[2\], got 1 > 0"
    ):
        verify(inverted)


@pytest.mark.parametrize("key", ["accuracies", "value"])
def test_verify_command_rejects_duplicate_key(key, cli, tmp_path):
    text = json.dumps(FORMAT_1).replace(f'"{key}":', f'"{key}": "1", "{key}":', 1)
    (tmp_path / "c.json").write_text(text)
    result = cli("verify", tmp_path / "c.json")
    assert (result.status, result.out) == (1, "")
    assert f"'{key}' twice" in result.err


def test_verify_avoids_overflow_of_numpy_integers():
    large_value = Fraction(np.int64(2**62))
    with pytest.raises(CertificateError, match="the dual must be <= the score 0"):
        verify(forge_certificate(FORMAT_2["impossible"], ("dual",), [large_value] * 5))


@pytest.mark.parametrize("version", [1, 2])
@settings(max_examples=25)
@given(
    st.lists(st.fractions("1/10", "9/10", max_denominator=50), min_size=2, max_size=5),
    st.booleans(),
)
def test_verify_rejects_every_perturbed_value(version, accuracies, with_pair):
    """The checksum is recomputed after each change, so the proof itself must fail."""
    pairs = {(0, 1): accuracies[0] * accuracies[1]} if with_pair else None
    result = bounds(Profile.majority(len(accuracies)), accuracies, pairs)
    certificate = result.certificate()
    if version == 1:
        certificate = convert_to_format_1(certificate)
    assert certificate["format"] == version
    assert verify(certificate) == (result.min.value, result.max.value)
    for path, node in iterate_nodes(certificate):
        # A profile value that the witness does not use is part of the problem, not of the proof.
        is_unused = (
            path[1:2] == ("profile",)
            and len(path) == 3
            and not getattr(result, path[0]).law[path[2]]
        )
        if isinstance(node, str) and path[0] not in ("kind", "checksum") and not is_unused:
            for epsilon in (Fraction(1, 10**40), Fraction(-1, 10**40)):
                with pytest.raises(CertificateError) as error_info:
                    verify(forge_certificate(certificate, path, str(Fraction(node) + epsilon)))
                assert "checksum" not in str(error_info.value)


@pytest.mark.parametrize(
    ("certificate", "path", "value", "message"),
    [
        (FORMAT_1, ("format",), ..., 'no field "format"'),
        (FORMAT_1, ("format",), 3, "format must be 1 or 2, got 3"),
        (FORMAT_1, ("accuracies",), [], "accuracies must not be empty"),
        (FORMAT_1, ("accuracies", 1), "3/2", r"accuracies\[1\] must be between 0 and 1, got '3/2'"),
        (FORMAT_1, ("accuracies", 1), "3/5", "accuracy of voter 1 must be 3/5, got 7/10"),
        (FORMAT_1, ("min",), {}, 'min has no field "value"'),
        (FORMAT_1, ("min", "value"), "1/2", "min: the witness's score must be 1/2, got 11/20"),
        (FORMAT_1, ("min", "dual"), ["0"], "min.dual must have length 4, got 1"),
        (FORMAT_1, ("min", "dual", 0), "-1", "min: the dual objective must be 11/20, got 1/20"),
        (FORMAT_1, ("min", "dual"), ["11/20", "0", "0", "0"], "min: .* on every set of 0 voters"),
        (FORMAT_1, ("min", "dual"), ["-1/2", "0", "1/2", "1"], "min: .* on every set of 1 voters"),
        (FORMAT_1, ("max", "dual"), ["1", "1", "-1", "0"], "max: .* on every set of 2 voters"),
        (FORMAT_1, ("min", "witness", 0), [["0", "2/5"], ["1/5", "1/2"]], "must be disjoint"),
        (FORMAT_1, ("min", "witness", 0), [["1/2", "6/5"]], "must be disjoint"),
        (FORMAT_1, ("min", "witness", 0), [["0", "4/5"], ["1", "9/10"]], "must be disjoint"),
        (FORMAT_1, ("min", "witness", 0), "0", "must be a list, got '0'"),
        *(
            (certificate, *case)
            for certificate in (FORMAT_1_WITH_PAIRS, WITH_PAIRS)
            for case in [
                (("pairs", 0, 2), "2/5", r"pair \(0, 1\) must be 2/5, got 9/20"),
                (("pairs", 1), [0, 1, "9/20"], r"ascending order, got \(0, 1\)"),
                (("pairs", 1, 1), 4, r"i < j < 4, .* got \(1, 4\)"),
            ]
        ),
        (FORMAT_1_WITH_PAIRS, ("pairs", 0, 2), ["0", "1"], "format 1 does not allow ranges"),
        (FORMAT_1, ("weights",), [5, 1, 1], "unknown field 'weights'"),
        (FORMAT_1, ("accuracies", 0), ["0", "7/10"], "format 1 does not allow ranges"),
        (FORMAT_1, ("max", "value"), True, "max.value must be a number, got True"),
        (FORMAT_1, ("format",), 2, 'no field "kind"'),
        (FORMAT_2["ranges"], ("kind",), ["bounds"], r"kind must be one of .* got \['bounds'\]"),
        (
            FORMAT_2["ranges"],
            ("accuracies", 0),
            ["4/5", "1/2"],
            r"accuracies\[0\] must have low <= high",
        ),
        (
            FORMAT_2["correlation"],
            ("moments", 0),
            [2, "0", "1/10"],
            "moment 2 must be between 0 and 1/10, got",
        ),
        (FORMAT_2["correlation"], ("moments", 0, 0), 4, "between 2 and 3, got 4"),
        (FORMAT_2["weights"], ("weights", 2), 0, r"weights\[2\] must be an integer >= 1, got 0"),
        (FORMAT_2["weights"], ("min", "dual", 0), "9", "on every set of weight 0"),
        (FORMAT_2["impossible"], ("moments", 0), [2, "0", "1"], "dual objective must be positive"),
        (FORMAT_2["break-even"], ("correlation",), None, "witness must be null if correlation is"),
        (FORMAT_2["always wins"], ("dual",), ["0"] * 5, "break-even: .* must be positive, got 0"),
    ],
)
def test_verify_names_each_failure(certificate, path, value, message):
    with pytest.raises(CertificateError, match=message):
        verify(forge_certificate(certificate, path, value))


@pytest.mark.parametrize("version", [1, 2])
def test_verify_rejects_dual_when_only_pair_terms_are_infeasible(version):
    certificate = bounds([0, 0, 0], [0.5, 0.5], {(0, 1): 0.25}).certificate()
    if version == 1:
        certificate = convert_to_format_1(certificate)
    with pytest.raises(CertificateError, match="on every set of 2 voters"):
        verify(forge_certificate(certificate, ("min", "dual"), ["-1", "0", "0", "4"]))


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("01/-e.", max_size=5),
    lambda values: (
        st.lists(values, max_size=4) | st.dictionaries(st.text(max_size=2), values, max_size=2)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("certificate", [FORMAT_1_WITH_PAIRS, WITH_PAIRS], ids=["1", "2"])
@settings(max_examples=500)
@given(st.data(), json_values)
def test_verify_returns_same_bounds_or_raises_when_fuzzed(certificate, data, value):
    expected = verify(certificate)
    path = data.draw(st.sampled_from([path for path, _ in iterate_nodes(certificate)]))
    with suppress(CertificateError):
        assert verify(forge_certificate(certificate, path, value)) == expected


@settings(max_examples=300)
@given(st.data(), st.sampled_from(list(FORMAT_2.values())), json_values)
def test_verify_returns_valid_result_or_raises_when_format_2_is_fuzzed(data, certificate, value):
    path = data.draw(st.sampled_from([path for path, _ in iterate_nodes(certificate)]))
    with suppress(CertificateError):
        mutated = forge_certificate(certificate, path, value)
        result = verify(mutated)
        assert result == solve_by_brute_force(json.loads(json.dumps(mutated), parse_float=str))


def test_verify_imports_no_solver():
    script = "import sys, exactvote; exactvote.verify; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    package_modules = {name for name in modules if name.startswith("exactvote.")}
    assert {name for name in package_modules if not name.startswith("exactvote.certificates")} == {
        f"exactvote.{name}" for name in ("errors", "rational")
    }


def test_verify_ignores_notes_in_format_1():
    annotated = FORMAT_1 | {
        "note": "for the appendix",
        "min": FORMAT_1["min"] | {"source": "table 2"},
    }
    assert verify(annotated) == verify(FORMAT_1)


@pytest.mark.parametrize("value", [[], json.dumps(FORMAT_1), bounds([0, 1], [0.5])])
def test_verify_rejects_non_mapping(value):
    with pytest.raises(CertificateError, match="one JSON object"):
        verify(value)
