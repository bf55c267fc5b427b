"""Symbolic results for voters of equal accuracy p, as functions of p."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import sympy

from ..errors import InputError, LimitError
from ..model.accuracy import accuracy
from ..model.profile import Profile, ProfileRange, to_profile, to_profile_range
from ..rational import Number, format_value
from .tables.equal_rows import Goal, TableObjective, compute_hull

MAX_PIECES = 1_000
MAX_ROOT_VOTERS = 200

_P = sympy.Symbol("p")


def equal_voter_bounds(profile: Iterable[Number] | ProfileRange, p: Any = _P) -> tuple[Any, Any]:
    """Compute the minimum and maximum accuracy of n voters of accuracy p, as functions of p.

    Parameters
    ----------
    profile : Profile or ProfileRange
        The profile of the n voters. For a range, the minimum uses ``low``, the maximum ``high``.
    p : sympy.Symbol, optional
        The symbol for the common accuracy, which lies in [0, 1].

    Returns
    -------
    low, high : sympy.Expr
        The convex and the concave envelope of ``profile`` at n p; both are piecewise linear.

    Raises
    ------
    InputError
        If ``p`` is not a symbol, or (as LimitError) an envelope has over 1,000 pieces.

    Examples
    --------
    >>> low, high = equal_voter_bounds(Profile.majority(3))
    >>> low
    Piecewise((0, p <= 1/3), (3*p/2 - 1/2, True))
    >>> high
    Piecewise((3*p/2, p <= 2/3), (1, True))
    """
    if not isinstance(p, sympy.Symbol):
        raise InputError(f"p must be a sympy.Symbol, got {format_value(p)}")
    profiles = to_profile_range(profile)
    return _build_envelope(profiles.low, "min", p), _build_envelope(profiles.high, "max", p)


def _build_envelope(profile: Profile, goal: Goal, p: Any) -> Any:
    n = profile.n
    scores, denominator = profile.scaled
    objective = TableObjective(profile, goal, "sum")
    hull = compute_hull(objective, range(n + 1))
    triples = zip(hull, hull[1:], hull[2:], strict=False)
    breakpoints = [k for low, k, high in triples if objective.compute_chord_gap(low, k, high)]
    if len(breakpoints) >= MAX_PIECES:
        raise LimitError(
            f"the envelope of profile must have at most {MAX_PIECES:,} pieces, "
            f"got {len(breakpoints) + 1:,}; call bounds with a numeric p instead"
        )
    pieces = []
    for low, high in pairwise([hull[0], *breakpoints, hull[-1]]):
        slope = sympy.Rational(scores[high] - scores[low], denominator * (high - low))
        line = sympy.Rational(scores[low], denominator) - slope * low + slope * n * p
        pieces.append((line, high == n or p <= sympy.Rational(high, n)))
    return sympy.Piecewise(*pieces)


def beats_single_voter(profile: Iterable[Number], or_equal: bool = False) -> Any:
    """Find the accuracies p at which n independent voters are more accurate than one.

    Parameters
    ----------
    profile : Profile
        The profile of the n voters.
    or_equal : bool, optional
        Whether to include the p at which the accuracies are equal, as Theorem 3.1 does.

    Returns
    -------
    sympy.Set
        A subset of [0, 1] with exact endpoints: rationals, radicals or ``CRootOf``.

    Raises
    ------
    LimitError
        If ``profile`` is for more than 200 voters.

    Examples
    --------
    >>> beats_single_voter(Profile.majority(3))
    Interval.open(1/2, 1)
    >>> beats_single_voter(Profile.threshold(4, 2), or_equal=True)
    Union({0}, Interval(5/6 - sqrt(13)/6, 1))
    """
    profile = to_profile(profile)
    if profile.n > MAX_ROOT_VOTERS:
        raise LimitError(f"profile must be for at most {MAX_ROOT_VOTERS} voters, got {profile.n:,}")
    gain = sympy.Poly(accuracy(profile, [_P] * profile.n) - _P, _P)
    if gain.is_zero:
        return sympy.Interval(0, 1) if or_equal else sympy.EmptySet
    # Counting isolating intervals selects the roots in [0, 1] without a numeric comparison.
    stop_index = len(gain.intervals(sup=1))
    start_index = stop_index - len(gain.intervals(inf=0, sup=1))
    roots = dict(gain.real_roots(multiple=False)[start_index:stop_index])  # with multiplicities
    subsets = [sympy.FiniteSet(*roots)] if or_equal else []
    is_positive = bool(gain.EC() > 0)  # just above 0, the lowest-order term determines the sign
    for start, stop in pairwise(dict.fromkeys([sympy.S.Zero, *roots, sympy.S.One])):
        if is_positive:
            subsets.append(sympy.Interval(start, stop, start in roots, stop in roots))
        is_positive ^= bool(roots.get(stop, 0) % 2)
    return sympy.Union(*subsets)
