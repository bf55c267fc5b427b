"""Random numbers biased towards edge cases, and their perturbation and shrinking."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from flint import fmpq

from ...rational import to_fmpq, to_fraction
from .linear_constraints import Interval, Point, Rational, clamp_value

_SIMPLE_FRACTIONS = [fmpq(a, b) for b in range(1, 7) for a in range(b + 1)]
_STEP_DENOMINATORS = 1, 2, 4, 10, 10, 20, 20, 50, 100, 100, 300, 1_000, 10_000, 10**6


class SamplingOptions(NamedTuple):
    """The parameters of the distribution of one instance."""

    size: int  # the maximum distance of an integer from its feasible value nearest to 0
    margin: fmpq  # by which strict inequalities hold
    prefers_bounds: bool  # whether most reals equal a bound, as where an inequality is tight


def sample_entries(
    intervals: Sequence[Interval], is_integer: bool, options: SamplingOptions, random: Random
) -> Point:
    """Draw from ``random`` a number for each of ``intervals``; an integer if ``is_integer``.

    They are independent, sorted, two-valued, normalized, or at the bounds, as ``options`` prefers.
    """

    def sample_entry(interval: Interval) -> Rational:
        if is_integer:
            return _sample_integer(interval, options.size, random)
        return _sample_real(interval, random)

    if options.prefers_bounds and not is_integer and random.random() < 0.8:
        return [_sample_bound(interval, random) for interval in intervals]
    mode = random.randrange(10) if len(intervals) > 1 else None
    if mode in (0, 1):  # one value, or two
        common = sample_entry(intervals[0])
        rare = sample_entry(intervals[-1])
        rare_probability = mode * random.choice([1 / len(intervals), 0.5])
        return [rare if random.random() < rare_probability else common for _ in intervals]
    if mode == 2:  # at the bounds
        entries = []
        for interval in intervals:
            bound = random.choice(interval)
            entries.append(sample_entry(interval) if bound is None else bound)
        return entries
    entries = list(map(sample_entry, intervals))
    if mode == 3 and not is_integer and (total := sum(entries)):
        return [entry / total for entry in entries]
    return sorted(entries, reverse=mode == 4) if mode in (4, 5, 6) else entries


def _sample_integer(interval: Interval, size: int, random: Random) -> int:
    """Stay within ``size`` of the value in ``interval`` nearest to 0; most often above it."""
    if random.random() < 0.5:  # so that the integers of one instance differ in magnitude
        size = round(size ** random.random())
    start = clamp_value(0, interval)
    end = clamp_value(start + size, interval)
    if end == start or random.random() < 0.15:
        lower_end = clamp_value(start - size, interval)
        end = lower_end if lower_end < start else end
    if random.random() < 0.3:
        start = end - int((end - start) / 3)
    return random.randint(min(start, end), max(start, end))


def _sample_bound(interval: Interval, random: Random) -> Rational:
    bounds = [bound for bound in interval if bound is not None]
    return random.choice(bounds or [fmpq(numerator, 2) for numerator in range(-2, 3)])


def _sample_proportion(random: Random) -> fmpq:
    selector = random.random()
    if selector < 0.4:
        return random.choice(_SIMPLE_FRACTIONS)
    if selector < 0.9:
        return fmpq(random.randint(1, 99), 100)
    epsilon = fmpq(random.randint(1, 9), 10 ** random.randint(2, 4))
    return random.choice([epsilon, 1 - epsilon])


def _sample_real(interval: Interval, random: Random) -> Rational:
    low, high = interval
    if low is not None and high is not None:
        return low + (high - low) * _sample_proportion(random)
    magnitude = _sample_proportion(random) * random.choice([1, 1, 1, 1, 2, 3, 10, 100, 10_000])
    if low is not None:
        return low + magnitude
    if high is not None:
        return high - magnitude
    return magnitude if random.random() < 0.7 else -magnitude


def sample_perturbation(is_integer: bool, random: Random) -> tuple[Rational, Rational]:
    """Draw a factor and an offset from ``random``; both are integers if ``is_integer``."""
    if is_integer:
        return 1, random.choice([-2, -1, -1, 1, 1, 2, 2, 4])
    if random.random() < 0.1:
        return random.choice([fmpq(1, 2), 2, fmpq(1, 10), 10]), 0
    return 1, fmpq(random.choice([-2, -1, 1, 2]), random.choice(_STEP_DENOMINATORS))


def round_to_grid(value: Rational, grid: int = 10**12) -> Rational:
    """Round ``value`` to a multiple of 1 / ``grid`` if its denominator exceeds ``grid``."""
    return value if value.denominator <= grid else fmpq((value * grid).round(), grid)


def shrink_value(value: Rational) -> Iterator[Rational]:
    """Yield numbers of lower complexity than ``value``, the simplest first."""
    fraction = to_fraction(fmpq(value))
    limits = (limit for limit in (1, 2, 3, 4, 5, 10, 20, 100, 1_000) if limit < value.denominator)
    approximations = (to_fmpq(fraction.limit_denominator(limit)) for limit in limits)
    integer = int(fraction)
    sign = (integer > 0) - (integer < 0)
    candidates = [0, 1, -1, *approximations, integer // 10, integer // 2, integer - sign]
    complexity = measure_complexity(value)
    return (x for x in dict.fromkeys(candidates) if measure_complexity(x) < complexity)


def measure_complexity(value: Rational) -> int:
    """Return the key that shrinking minimizes; a negative ``value`` ranks after its opposite."""
    numerator = int(value.numerator)
    return 2 * (abs(numerator) + int(value.denominator)) + (numerator < 0)
