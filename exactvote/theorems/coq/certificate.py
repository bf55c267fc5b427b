"""Export a certificate of bounds as a Coq theorem about all joint tables with its constraints."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain, pairwise
from typing import Any, NamedTuple

from flint import fmpq

from ...certificates.bounds import MAX, MIN, BoundsClaim, ProvedBound
from ...certificates.schema import Range
from ...certificates.verify import check_certificate
from ...errors import InputError, LimitError
from ...rational import ScaledVector, to_integer_ratio
from .syntax import format_comment, format_numeral, read_source, wrap_formula

MAX_COQ_VOTERS = 16

_FILE_TEMPLATE = """\
{header}

{tables}

{checker}

Module Generated.
Import Checker.
Definition constraints := {constraints}.
{lower}
{upper}
Definition bounds := conj (fun T H => conj (lower T H) (upper T H)) (conj minimum maximum).
End Generated.

(* The statement *)

{profiles}

Definition has_figures (T : table) : Prop :=
  is_joint_table {n} T /\\
  {conditions}.

(* Both bounds hold for every joint table that satisfies these constraints, and are attained. *)
Theorem bounds :
  (forall T, has_figures T -> {enclosure}) /\\
  (exists T, has_figures T /\\ accuracy {low_profile} T = {low}) /\\
  (exists T, has_figures T /\\ accuracy {high_profile} T = {high}).
Proof. exact Generated.bounds. Qed.

Print Assumptions bounds."""

_BY_COMPUTATION = "ltac:(vm_compute; reflexivity)"
_COQ_NAMES = {MIN: ("lower", "minimum"), MAX: ("upper", "maximum")}
_HEADER = (
    "Bounds on the accuracy of a vote, exported by exactvote. The statement is at the end and "
    "uses the definitions below. To check it, save this file as bounds.v and run coqc on it."
)


class _EventConstraint(NamedTuple):
    """The range of the probability that one voter is correct, or that two are."""

    voters: tuple[int, ...]
    interval: Range

    def format_proposition(self) -> str:
        function = "one_right" if len(self.voters) == 1 else "both_right"
        probability = " ".join([function, "T", *map(str, self.voters)])
        low, high = map(format_numeral, self.interval)
        return f"{probability} = {low}" if low == high else f"{low} <= {probability} <= {high}"

    def format_data(self) -> str:
        event = " ".join(["One" if len(self.voters) == 1 else "Both", *map(str, self.voters)])
        low, high = map(_format_rational, self.interval)
        return f"Exactly ({event}) {low}" if low == high else f"Between ({event}) {low} {high}"


def build_certificate_file(certificate: Mapping[str, Any]) -> str:
    """Return a file in which coqc checks a ``certificate`` of bounds, in format 1 or 2.

    Raises
    ------
    CertificateError
        If ``certificate`` is invalid.
    InputError
        If it has constraints other than accuracies and pairs, or over ``MAX_COQ_VOTERS`` voters.
    """
    claim = _validate_exportable(check_certificate(certificate))
    n = claim.constraints.n
    intervals = [((i,), interval) for i, interval in enumerate(claim.constraints.accuracies)]
    constraints = [
        _EventConstraint(*item) for item in (*intervals, *claim.constraints.pairs.items())
    ]
    low = format_numeral(claim.min.value)
    high = format_numeral(claim.max.value)
    if claim.min.profile == claim.max.profile:
        low_profile = high_profile = "profile"
        enclosure = f"{low} <= accuracy profile T <= {high}"
    else:
        low_profile, high_profile = "min_profile", "max_profile"
        enclosure = f"{low} <= accuracy min_profile T /\\ accuracy max_profile T <= {high}"
    profiles = {low_profile: claim.min.profile, high_profile: claim.max.profile}
    definitions = [
        f"Definition {name} : list R := {_format_list(map(format_numeral, profile))}."
        for name, profile in profiles.items()
    ]
    return _FILE_TEMPLATE.format(
        header=format_comment(_HEADER),
        tables=read_source("tables.v"),
        checker=read_source("checker.v"),
        constraints=_format_list(constraint.format_data() for constraint in constraints),
        lower=_prove_bound(claim.min, certificate["min"], n, MIN),
        upper=_prove_bound(claim.max, certificate["max"], n, MAX),
        profiles="\n".join(wrap_formula(definition, indent="") for definition in definitions),
        n=n,
        conditions=" /\\\n  ".join(constraint.format_proposition() for constraint in constraints),
        enclosure=enclosure,
        low_profile=low_profile,
        high_profile=high_profile,
        low=low,
        high=high,
    )


def _validate_exportable(claim: object) -> BoundsClaim:
    prefix = "the certificate is valid, but the Coq export supports only"
    if not isinstance(claim, BoundsClaim):
        raise InputError(f"{prefix} bounds from accuracies and pairs, got another kind")
    if claim.constraints.weights or claim.constraints.moments:
        feature = "weights" if claim.constraints.weights else "a correlation or moments"
        raise InputError(f"{prefix} bounds from accuracies and pairs, got {feature}")
    if (n := claim.constraints.n) > MAX_COQ_VOTERS:
        raise LimitError(f"{prefix} up to {MAX_COQ_VOTERS} voters, got n={n}")
    return claim


def _prove_bound(bound: ProvedBound, record: Mapping[str, Any], n: int, sign: int) -> str:
    """Return the proofs that ``bound`` holds for every table, and that one table attains it."""
    profile = _format_list(map(_format_rational, bound.profile))
    problem = f"{n} constraints {profile} {_format_rational(bound.value)}"
    numerators, denominator = ScaledVector.from_ratios(list(map(to_integer_ratio, record["dual"])))
    y_0, *ys = (_format_integer(sign * y) for y in numerators)
    dual = f"{denominator:#x} {y_0} {_format_list(ys)}"
    counts, case_count = _count_patterns(record["witness"])
    patterns = []
    for mask, count in counts.items():
        votes = _format_list("true" if mask >> i & 1 else "false" for i in range(n))
        patterns.append(f"({_format_integer(count)}, {votes})")
    witness = f"{case_count:#x} {_format_list(patterns)}"
    side, extremum = _COQ_NAMES[sign]
    return (
        f"Definition {side} := {side}_bound_sound {problem} {dual} {_BY_COMPUTATION}.\n"
        f"Definition {extremum} := check_witness_sound {problem} {witness} {_BY_COMPUTATION}."
    )


def _count_patterns(witness: Sequence[Any]) -> tuple[Counter[int], int]:
    """Return the number of cases for each bit mask of correct voters, and their total."""
    endpoints = [
        (voter, to_integer_ratio(endpoint))
        for voter, runs in enumerate(witness)
        for endpoint in chain.from_iterable(runs)
    ]
    offsets, case_count = ScaledVector.from_ratios([ratio for _, ratio in endpoints])
    toggles = defaultdict(int, {0: 0, case_count: 0})
    for (voter, _), offset in zip(endpoints, offsets, strict=True):
        toggles[offset] ^= 1 << voter
    mask = 0
    counts = Counter[int]()
    for start, stop in pairwise(sorted(toggles)):
        mask ^= toggles[start]
        counts[mask] += stop - start
    return counts, case_count


def _format_list(items: Iterable[str]) -> str:
    return f"[{'; '.join(items)}]"


def _format_integer(value: int) -> str:
    return f"({value:#x})%Z"


def _format_rational(value: fmpq | Fraction) -> str:
    numerator, denominator = to_integer_ratio(value)
    return f"({numerator:#x} # {denominator:#x})"
