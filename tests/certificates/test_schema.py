"""The checksum rejects every edit of a format 2 certificate, even one that leaves it valid."""

import json
from contextlib import suppress
from fractions import Fraction

import pytest
from oracles.audit import build_votes
from oracles.certificates import forge_certificate, iterate_nodes, replace_node

import exactvote as ev

MAJORITY = ev.Profile.majority(3)
VOTES = build_votes(["aaa"] * 5 + ["aab", "aba"] * 2 + ["abb"])
SOLVERS = {
    "bounds": lambda: ev.bounds(MAJORITY, [(0.6, 0.7), 0.8, (0.7, 0.9)], moments={2: (0.4, 0.6)}),
    "impossible": lambda: ev.bounds(MAJORITY, [0.6, 0.7, 0.8], correlation=0.9),
    "break-even": lambda: ev.break_even(MAJORITY, [0.7] * 3),
    "table": lambda: ev.extremal_table(MAJORITY, [2, 2, 2], 4),
    "audit": lambda: ev.audit(VOTES, {"u": (0.7, 0.9), "v": (0.5, 0.6), "w": (0.6, 0.8)}),
    "contradiction": lambda: ev.audit(VOTES, dict.fromkeys("uvw", 0.9)),
}


def build_certificate(kind):
    try:
        return SOLVERS[kind]().certificate()
    except ev.InfeasibleError as error:
        return error.certificate()


def generate_mutations(value):
    yield ...
    if isinstance(value, int):
        yield from (value + 1, value - 1)
    elif isinstance(value, str):
        yield value + "x"
        with suppress(ValueError):
            yield from (str(Fraction(value) + Fraction(step, 10**9)) for step in (1, -1))


@pytest.mark.parametrize("kind", SOLVERS)
def test_verify_rejects_every_edit(kind):
    certificate = build_certificate(kind)
    assert certificate["kind"] == kind
    ev.verify(json.loads(json.dumps(certificate, indent=2, sort_keys=True)))
    for path, value in iterate_nodes(certificate):
        for mutation in generate_mutations(value):
            with pytest.raises(ev.CertificateError):
                ev.verify(replace_node(certificate, path, mutation))


def test_checksum_detects_renamed_voter():
    certificate = build_certificate("audit")
    with pytest.raises(ev.CertificateError, match="changed after it was written"):
        ev.verify(replace_node(certificate, ("voters", 0), "me"))
    assert ev.verify(forge_certificate(certificate, ("voters", 0), "me")) == ev.verify(certificate)


def test_checksum_rejects_integer_too_long_for_json():
    certificate = replace_node(build_certificate("contradiction"), ("rule", "quorum"), 10**5000)
    with pytest.raises(ev.CertificateError, match="integer too long"):
        ev.verify(certificate)
