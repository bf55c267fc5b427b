"""The joint distribution of the voters' correctness."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations

from flint import fmpq

from ..errors import InputError, LimitError
from ..formatting import format_count
from ..rational import (
    Number,
    ScaledVector,
    format_abbreviated,
    format_value,
    to_fraction,
    to_integer_ratio,
    to_list,
    validate_probability,
)

MAX_PAIR_VOTERS = 3_000


class Joint:
    """A probability distribution over patterns of correct (1) and incorrect (0) voters.

    Parameters
    ----------
    table : mapping from tuple of 0 and 1 to number
        The probability of each pattern. An omitted pattern has probability 0.

    Raises
    ------
    InputError
        If the patterns differ in length, or the probabilities do not sum to 1.

    Examples
    --------
    >>> joint = Joint({(1, 1): "1/2", (1, 0): "1/4", (0, 0): "1/4"})
    >>> joint.accuracies, joint.pairs
    ((Fraction(3, 4), Fraction(1, 2)), {(0, 1): Fraction(1, 2)})
    """

    n: int
    weights: dict[int, int]
    """For each pattern, as a bit mask in which voter i is bit i, its probability's numerator."""
    total_weight: int
    """The common denominator of the probabilities."""

    def __init__(self, table: Mapping[tuple[int, ...], Number]) -> None:
        if not isinstance(table, Mapping):
            raise InputError(f"table must map patterns to probabilities, got {format_value(table)}")
        n, masks = _parse_patterns(table, "pattern")
        ratios = [
            to_integer_ratio(validate_probability(p, f"table[{format_value(pattern)}]"))
            for pattern, p in table.items()
        ]
        numerators, denominator = ScaledVector.from_ratios(ratios)
        if sum(numerators) != denominator:
            mass = format_abbreviated(fmpq(sum(numerators), denominator))
            raise InputError(f"the probabilities in table must sum to 1, got {mass}")
        self._set_weights(n, dict(zip(masks, numerators, strict=True)))

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[int]]) -> Joint:
        """Build the empirical distribution of observed patterns.

        Parameters
        ----------
        rows : array of shape (cases, voters)
            1 for a correct vote and 0 for an incorrect one. Other values raise InputError.

        Returns
        -------
        Joint
            The relative frequency of each row.

        Examples
        --------
        >>> Joint.from_rows([(1, 0), (1, 1), (1, 1)])
        Joint({(1, 0): 1/3, (1, 1): 2/3})
        """
        n, masks = _parse_patterns(to_list(rows, "rows"), "row")
        return cls.from_masks(n, Counter(masks))

    @classmethod
    def from_masks(cls, n: int, weights: Mapping[int, int]) -> Joint:
        """Return the distribution for ``n`` voters with integer ``weights``, keyed by bit mask."""
        joint = cls.__new__(cls)
        joint._set_weights(n, weights)
        return joint

    def _set_weights(self, n: int, weights: Mapping[int, int]) -> None:
        masks = sorted(mask for mask, weight in weights.items() if weight)
        reduced = ScaledVector.from_numerators([weights[m] for m in masks], sum(weights.values()))
        self.n = n
        self.weights = dict(zip(masks, reduced.numerators, strict=True))
        self.total_weight = reduced.denominator

    def items(self) -> list[tuple[tuple[int, ...], Fraction]]:
        """List the support of the distribution.

        Returns
        -------
        list of (tuple of int, Fraction)
            Each pattern of positive probability, with that probability.

        Examples
        --------
        >>> Joint.from_rows([(1, 0), (1, 1)]).items()
        [((1, 0), Fraction(1, 2)), ((1, 1), Fraction(1, 2))]
        """
        patterns = (tuple(map(int, f"{mask:0{self.n}b}"[::-1])) for mask in self.weights)
        masses = (to_fraction(fmpq(weight, self.total_weight)) for weight in self.weights.values())
        return list(zip(patterns, masses, strict=True))

    @cached_property
    def accuracies(self) -> tuple[Fraction, ...]:
        """Each voter's probability of being correct."""
        # Bit-sliced addition for all voters at once: planes[b] holds bit b of each voter's sum.
        planes = [0] * self.total_weight.bit_length()
        for mask, weight in self.weights.items():
            for bit in iterate_set_bits(weight):
                carry = mask
                while carry:
                    planes[bit], carry = planes[bit] ^ carry, planes[bit] & carry
                    bit += 1
        return ScaledVector(_transpose_bits(planes[::-1], self.n), self.total_weight).to_fractions()

    @cached_property
    def pairs(self) -> dict[tuple[int, int], Fraction]:
        """For each i < j, the probability that voters i and j are both correct."""
        if self.n > MAX_PAIR_VOTERS:
            raise LimitError(f"pairs requires at most {MAX_PAIR_VOTERS:,} voters, got {self.n:,}")
        # With one bit per pattern, a pair costs one AND for each distinct weight.
        masks_by_weight: dict[int, list[int]] = {}
        for mask, weight in self.weights.items():
            masks_by_weight.setdefault(weight, []).append(mask)
        numerators = dict.fromkeys(combinations(range(self.n), 2), 0)
        for weight, masks in masks_by_weight.items():
            bitsets = _transpose_bits(masks, self.n)
            for i, j in combinations([voter for voter in range(self.n) if bitsets[voter]], 2):
                numerators[i, j] += weight * (bitsets[i] & bitsets[j]).bit_count()
        probabilities = ScaledVector(list(numerators.values()), self.total_weight).to_fractions()
        return dict(zip(numerators, probabilities, strict=True))

    @cached_property
    def scaled_distribution(self) -> ScaledVector:
        """``law`` as integers over a common denominator."""
        masses = [0] * (self.n + 1)
        for mask, weight in self.weights.items():
            masses[mask.bit_count()] += weight
        return ScaledVector.from_numerators(masses, self.total_weight)

    @property
    def law(self) -> tuple[Fraction, ...]:
        """For each k from 0 to n, the probability that exactly k voters are correct."""
        return self.scaled_distribution.to_fractions()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Joint) and (self.n, self.weights) == (other.n, other.weights)

    def __hash__(self) -> int:
        return hash((self.n, *self.weights.items()))

    def __repr__(self) -> str:
        if self.n * len(self.weights) > 100:
            patterns = format_count(len(self.weights), "pattern")
            return f"<Joint: {format_count(self.n, 'voter')}, {patterns}>"
        entries = (f"{pattern}: {format_abbreviated(p)}" for pattern, p in self.items())
        return f"Joint({{{', '.join(entries)}}})"


def iterate_set_bits(mask: int) -> Iterator[int]:
    """Yield the indices of the set bits of ``mask``, in ascending order."""
    return (index for index, digit in enumerate(f"{mask:b}"[::-1]) if digit == "1")


def _transpose_bits(masks: Iterable[int], n: int) -> list[int]:
    """Return, for each of ``n`` voters, the integer whose digits are its bits in ``masks``."""
    digits = "".join(f"{mask:0{n}b}" for mask in masks)
    return [int(digits[n - 1 - voter :: n], 2) for voter in range(n)]


def _parse_patterns(patterns: Iterable[Sequence[int]], noun: str) -> tuple[int, list[int]]:
    """Return the length of ``patterns`` and their bit masks; errors call a pattern ``noun``."""
    to_digit = {0: "0", 1: "1"}.__getitem__
    n = 0
    masks = []
    for index, pattern in enumerate(patterns, 1):
        entries = to_list(pattern, f"{noun} {index}")
        try:
            digits = "".join(map(to_digit, entries))
        except KeyError, TypeError:
            message = f"{noun} {index} must contain only 0 and 1, got {format_value(pattern)}"
            raise InputError(message) from None
        n = n or len(digits)
        if len(digits) != n or not n:
            raise InputError(f"{noun} {index} must have length {n or '>= 1'}, got {len(digits)}")
        masks.append(int(digits[::-1], 2))
    if not masks:
        raise InputError(f"a joint distribution must have at least 1 {noun}, got 0")
    return n, masks
