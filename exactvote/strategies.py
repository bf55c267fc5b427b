"""Hypothesis strategies for profiles, accuracies, joint distributions and (0,1)-tables.

A size is an integer or a strategy for one, by default from 1 to 8; an invalid size raises
InputError. Every value is exact, and shrinks towards few voters and simple fractions.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from math import comb

from hypothesis import strategies as st

from .errors import InputError
from .model.joint import Joint
from .model.profile import Profile
from .model.table import Table, merge_runs
from .rational import validate_integer

__all__ = ["accuracies", "joints", "probabilities", "profiles", "tables"]

type Size = int | st.SearchStrategy[int]

_DEFAULT_SIZE = st.integers(1, 8)
_DEFAULT_DENOMINATOR = 100


def probabilities(max_denominator: int = _DEFAULT_DENOMINATOR) -> st.SearchStrategy[Fraction]:
    """Generate probabilities: rationals in [0, 1].

    Parameters
    ----------
    max_denominator : int, default 100
        The maximum denominator. Small denominators, and therefore ties, are frequent.

    Returns
    -------
    SearchStrategy[Fraction]

    Examples
    --------
    >>> from hypothesis import find
    >>> find(probabilities(), lambda p: 0 < p < 1)
    Fraction(1, 2)
    """
    return _build_fractions(validate_integer(max_denominator, "max_denominator", minimum=1))


def accuracies(
    n: Size = _DEFAULT_SIZE, *, max_denominator: int = _DEFAULT_DENOMINATOR
) -> st.SearchStrategy[list[Fraction]]:
    """Generate lists with one accuracy per voter.

    Parameters
    ----------
    n : int or strategy
        The number of voters.
    max_denominator : int, default 100
        The maximum denominator of an accuracy.

    Returns
    -------
    SearchStrategy[list[Fraction]]

    Examples
    --------
    >>> from hypothesis import find
    >>> find(accuracies(2), lambda pair: pair[0] < pair[1])
    [Fraction(0, 1), Fraction(1, 1)]
    """
    entries = probabilities(max_denominator)
    return _build_sizes(n, "n").flatmap(lambda k: st.lists(entries, min_size=k, max_size=k))


def profiles(
    n: Size = _DEFAULT_SIZE, *, monotone: bool = False, max_denominator: int = _DEFAULT_DENOMINATOR
) -> st.SearchStrategy[Profile]:
    """Generate profiles: arbitrary, monotone, majority or linear.

    Parameters
    ----------
    n : int or strategy
        The number of voters.
    monotone : bool, default False
        Draw only non-decreasing profiles.
    max_denominator : int, default 100
        The maximum denominator in a profile other than majority and linear.

    Returns
    -------
    SearchStrategy[Profile]

    Examples
    --------
    >>> from hypothesis import find
    >>> find(profiles(1, monotone=True), lambda profile: profile[0] < profile[1])
    Profile([0, 1])
    >>> find(profiles(monotone=False), lambda profile: not profile.is_monotone)
    Profile([1, 0])
    """
    entries = probabilities(max_denominator)

    @cache
    def build_profiles(voter_count: int) -> st.SearchStrategy[Profile]:
        values = st.lists(entries, min_size=voter_count + 1, max_size=voter_count + 1)
        increasing = values.map(sorted).map(Profile)
        named = st.sampled_from([Profile.majority(voter_count), Profile.linear(voter_count)])
        return increasing | named if monotone else values.map(Profile) | increasing | named

    return _build_sizes(n, "n").flatmap(build_profiles)


def joints(n: Size = _DEFAULT_SIZE, *, max_patterns: int = 12) -> st.SearchStrategy[Joint]:
    """Generate joint distributions of the voters' correctness.

    Parameters
    ----------
    n : int or strategy
        The number of voters.
    max_patterns : int, default 12
        The maximum number of patterns with positive probability.

    Returns
    -------
    SearchStrategy[Joint]

    Examples
    --------
    >>> from hypothesis import find
    >>> find(joints(2), lambda joint: joint.pairs[0, 1] > 0)
    Joint({(1, 1): 1})
    """
    max_patterns = validate_integer(max_patterns, "max_patterns", minimum=1)

    def build_joints(voter_count: int) -> st.SearchStrategy[Joint]:
        masks = st.integers(0, 2**voter_count - 1)
        mappings = st.dictionaries(masks, st.integers(1, 20), min_size=1, max_size=max_patterns)
        return mappings.map(lambda weights: Joint.from_masks(voter_count, weights))

    return _build_sizes(n, "n").flatmap(build_joints)


def tables(
    n: Size = _DEFAULT_SIZE, t: Size = _DEFAULT_SIZE, *, ones: Size | None = None
) -> st.SearchStrategy[Table]:
    """Generate (0,1)-tables.

    Parameters
    ----------
    n, t : int or strategy
        The number of voters (rows), and the number of cases (columns).
    ones : int or strategy, optional
        The sum of every row. Only tables with at least ``ones`` columns are drawn.

    Returns
    -------
    SearchStrategy[Table]

    Examples
    --------
    >>> from hypothesis import find
    >>> find(tables(2, 3, ones=2), lambda table: 0 not in table.column_counts).row_sums
    (2, 2)
    """
    if isinstance(ones, int) and isinstance(t, int) and ones > t:
        raise InputError(f"ones must be at most t={t:,}, got ones={ones:,}")
    row_sums = st.none() if ones is None else _build_sizes(ones, "ones", minimum=0)
    shapes = st.tuples(_build_sizes(n, "n"), _build_sizes(t, "t"), row_sums)
    feasible_shapes = shapes.filter(lambda shape: (shape[2] or 0) <= shape[1])
    return feasible_shapes.flatmap(lambda shape: _draw_table(*shape))


def _build_sizes(size: Size, argument_name: str, minimum: int = 1) -> st.SearchStrategy[int]:
    if isinstance(size, st.SearchStrategy):
        return size.map(lambda value: validate_integer(value, argument_name, minimum))
    return st.just(validate_integer(size, argument_name, minimum))


@cache
def _build_fractions(max_denominator: int) -> st.SearchStrategy[Fraction]:
    simple = [Fraction(a, b) for b in range(1, min(max_denominator, 6) + 1) for a in range(b + 1)]
    pairs = st.tuples(st.integers(1, max_denominator), st.integers(0, max_denominator))
    arbitrary = pairs.map(lambda pair: Fraction(pair[1] % (pair[0] + 1), pair[0]))
    return st.sampled_from(list(dict.fromkeys(simple))) | arbitrary


@st.composite
def _draw_table(draw: st.DrawFn, n: int, t: int, ones: int | None) -> Table:
    rows = []
    for _ in range(n):
        row_sum = draw(st.integers(0, t)) if ones is None else ones
        columns = _decode_combination(draw(st.integers(0, comb(t, row_sum) - 1)), t, row_sum)
        rows.append(merge_runs((column, column + 1) for column in columns))
    return Table(rows, t)


def _decode_combination(rank: int, t: int, size: int) -> Iterator[int]:
    """Yield the ``size``-subset of ``t`` columns at ``rank``, so that a row takes one draw."""
    subset_count = comb(t, size)
    for column in range(t):
        count_with_column = subset_count * size // (t - column)
        if rank < count_with_column:
            yield column
            subset_count = count_with_column
            size -= 1
        else:
            subset_count -= count_with_column
            rank -= count_with_column
