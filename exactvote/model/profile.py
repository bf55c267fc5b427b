"""Profiles: voting rules as the probability of a correct decision given k correct votes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from math import comb, factorial
from operator import le, mul
from typing import overload

from flint import fmpq, fmpz

from ..errors import InputError, LimitError
from ..rational import (
    Number,
    ScaledVector,
    format_abbreviated,
    format_value,
    validate_integer,
    validate_probabilities,
)

MAX_VOTERS = 1_000_000
MAX_PLURALITY_VOTERS = 500
MAX_RIVALS = 10**12
MAX_GAME_PLAYERS = 300

RULE_SYNTAX = "majority[:TIES], threshold:K, linear, plurality:RIVALS[:TIES], game or 0,0,1/2,1,1"

_MAJORITY_TIE_SCORES = frozendict(split=1, lose=0, win=2)  # numerators over 2
_PLURALITY_TIE_POLICIES = ("split", "half", "lose", "win")
# For each named constructor of Profile, the valid numbers of arguments after n.
_ARITIES = frozendict(majority=(0, 1), threshold=(1,), linear=(0,), plurality=(1, 2), game=(0,))


class Profile(Sequence[Fraction]):
    """A voting rule: ``profile[k]`` is the probability of a correct decision given k correct votes.

    Parameters
    ----------
    values : iterable of numbers
        The n + 1 probabilities for k = 0, ..., n. They need not be monotone.

    Raises
    ------
    InputError
        If ``values`` has fewer than two entries, or one outside [0, 1]. The named constructors
        raise it if ``n`` is not a positive integer, or an argument exceeds its range or limit.

    Examples
    --------
    >>> Profile([0, 0, "1/2", 1, 1]) == Profile.majority(4)
    True
    """

    def __init__(self, values: Iterable[Number]) -> None:
        self.scaled = validate_probabilities(values, "profile", "profile[{}]", 0)
        if self.n < 1:
            raise InputError(f"profile must have at least 2 values (k=0, k=1), got {self.n + 1}")
        _validate_size(self.n)

    @classmethod
    def from_scaled(cls, numerators: Sequence[int], denominator: int) -> Profile:
        """Return the profile ``numerators`` / ``denominator``, without validation."""
        profile = cls.__new__(cls)
        profile.scaled = ScaledVector.from_numerators(numerators, denominator)
        return profile

    @classmethod
    def majority(cls, n: int, ties: str = "split") -> Profile:
        """Build the profile of majority voting.

        Parameters
        ----------
        n : int
            The number of voters.
        ties : {"split", "lose", "win"}, default "split"
            Whether a tie scores 1/2, 0 or 1.

        Returns
        -------
        Profile
            1 if more than half of the voters are correct, and 0 if fewer than half are.

        Examples
        --------
        >>> Profile.majority(4, ties="lose")
        Profile([0, 0, 0, 1, 1])
        """
        n = _validate_size(n)
        _validate_ties(ties, tuple(_MAJORITY_TIE_SCORES))
        half = (n + 1) // 2
        tie = [] if n % 2 else [_MAJORITY_TIE_SCORES[ties]]
        return cls.from_scaled([0] * half + tie + [2] * half, 2)

    @classmethod
    def threshold(cls, n: int, k: int) -> Profile:
        """Build the profile of the rule that requires at least ``k`` correct votes.

        Parameters
        ----------
        n, k : int
            The number of voters, and the threshold, from 0 to ``n``.

        Returns
        -------
        Profile
            0 below ``k``, and 1 from ``k`` to ``n``.

        Examples
        --------
        >>> Profile.threshold(3, 1)
        Profile([0, 1, 1, 1])
        """
        n = _validate_size(n)
        k = validate_integer(k, "k")
        if k > n:
            raise InputError(f"k must be at most n={n}, got k={format_value(k)}")
        return cls.from_scaled([0] * k + [1] * (n + 1 - k), 1)

    @classmethod
    def linear(cls, n: int) -> Profile:
        """Build the profile of the rule that follows one uniformly random voter.

        Parameters
        ----------
        n : int
            The number of voters.

        Returns
        -------
        Profile
            k/n for each k.

        Examples
        --------
        >>> Profile.linear(3)
        Profile([0, 1/3, 2/3, 1])
        """
        n = _validate_size(n)
        return cls.from_scaled(list(range(n + 1)), n)

    @classmethod
    def plurality(cls, n: int, rivals: int, ties: str = "split") -> Profile:
        """Build the profile of plurality voting with uniformly random incorrect votes.

        Parameters
        ----------
        n, rivals : int
            The number of voters, and the number of incorrect labels.
        ties : {"split", "half", "lose", "win"}, default "split"
            Whether a tie among t labels scores 1/t, 1/2, 0 or 1.

        Returns
        -------
        Profile
            For each k, the probability that the correct label wins.

        Examples
        --------
        >>> Profile.plurality(3, rivals=2)
        Profile([0, 1/6, 1, 1])
        """
        n = _validate_size(n, MAX_PLURALITY_VOTERS)
        rivals = validate_integer(rivals, "rivals", minimum=1)
        if rivals > MAX_RIVALS:
            raise LimitError(f"rivals must be at most {MAX_RIVALS:,}, got {format_value(rivals)}")
        _validate_ties(ties, _PLURALITY_TIE_POLICIES)
        return cls(_compute_plurality_values(n, rivals, ties))

    @classmethod
    def game(cls, n: int) -> Profile:
        """Build the profile of the game in the conference paper.

        Each of k truthful players adds 1/n, and each liar a number drawn uniformly from
        [-1/n, -1/((n - k) n)].

        Parameters
        ----------
        n : int
            The number of players.

        Returns
        -------
        Profile
            For each k, the probability that the sum is positive.

        Examples
        --------
        >>> Profile.game(5)[2]
        Fraction(1, 2)
        """
        n = _validate_size(n, MAX_GAME_PLAYERS)
        return cls(_compute_game_value(n, k) for k in range(n + 1))

    @property
    def n(self) -> int:
        """The number of voters."""
        return len(self.scaled.numerators) - 1

    @property
    def is_monotone(self) -> bool:
        """Whether the profile is non-decreasing in k."""
        numerators = self.scaled.numerators
        return all(map(le, numerators, numerators[1:], strict=False))

    def compute_expectation(self, distribution: ScaledVector) -> fmpq:
        """Return the ensemble's accuracy when k has the given ``distribution``."""
        total = sum(map(mul, distribution.numerators, self.scaled.numerators, strict=False))
        return fmpq(total, distribution.denominator * self.scaled.denominator)

    @cached_property
    def _fractions(self) -> tuple[Fraction, ...]:
        return self.scaled.to_fractions()

    @overload
    def __getitem__(self, k: int) -> Fraction: ...
    @overload
    def __getitem__(self, k: slice) -> tuple[Fraction, ...]: ...
    def __getitem__(self, k: int | slice) -> Fraction | tuple[Fraction, ...]:
        return self._fractions[k]

    def __iter__(self) -> Iterator[Fraction]:
        return iter(self._fractions)

    def __len__(self) -> int:
        return self.n + 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Profile) and self.scaled == other.scaled

    def __hash__(self) -> int:
        return hash((*self.scaled.numerators, self.scaled.denominator))

    def __repr__(self) -> str:
        numerators, denominator = self.scaled
        entries = [*numerators[:6], None, *numerators[-6:]] if self.n > 15 else numerators
        texts = ("..." if p is None else format_abbreviated(fmpq(p, denominator)) for p in entries)
        return f"Profile([{', '.join(texts)}])"


@dataclass(frozen=True, init=False)
class ProfileRange:
    """A profile of which only pointwise bounds are known.

    Parameters
    ----------
    low, high : Profile or iterable of numbers
        The lower and upper bounds, stored as ``Profile`` attributes.

    Raises
    ------
    InputError
        If ``low`` and ``high`` differ in length, or ``low[k] > high[k]`` for some k.

    Examples
    --------
    >>> ProfileRange([0, 0, 1], [0, "1/2", 1]).high
    Profile([0, 1/2, 1])
    """

    low: Profile
    high: Profile

    def __init__(self, low: Iterable[Number], high: Iterable[Number]) -> None:
        low = to_profile(low)
        high = to_profile(high)
        if low.n != high.n:
            raise InputError(f"low and high must have equal length, got {len(low)} and {len(high)}")
        if low is not high:
            for k in range(len(low)):
                if low[k] > high[k]:
                    values = f"{format_value(low[k])} > {format_value(high[k])}"
                    raise InputError(f"low[{k}] must be at most high[{k}], got {values}")
        object.__setattr__(self, "low", low)
        object.__setattr__(self, "high", high)

    @property
    def n(self) -> int:
        """The number of voters."""
        return self.low.n


def to_profile(profile: Iterable[Number] | ProfileRange) -> Profile:
    """Convert ``profile``, which may be a list or a range with equal bounds, to a Profile."""
    if isinstance(profile, ProfileRange):
        if profile.low != profile.high:
            raise InputError("profile must be a single profile, got a range; use its .low or .high")
        return profile.low
    return profile if isinstance(profile, Profile) else Profile(profile)


def to_profile_range(profile: Iterable[Number] | ProfileRange) -> ProfileRange:
    """Convert ``profile`` to a ProfileRange; a single profile is both of its bounds."""
    if isinstance(profile, ProfileRange):
        return profile
    profile = to_profile(profile)
    return ProfileRange(profile, profile)


def parse_rule(text: str, n: int) -> Profile:
    """Return the profile for ``n`` voters that the command-line argument ``text`` specifies.

    >>> parse_rule("threshold:3", 4)
    Profile([0, 0, 0, 1, 1])
    """
    name, *arguments = (part.strip() for part in text.lower().split(":"))
    if len(arguments) in _ARITIES.get(name, ()):
        profile: Profile = getattr(Profile, name)(n, *arguments)
    elif arguments or len(values := split_numbers(text)) < 2:
        raise InputError(f"the rule must be {RULE_SYNTAX}, got {format_value(text)}")
    else:
        profile = Profile(values)
    validate_voter_count(n, profile.n)
    return profile


def split_numbers(text: str) -> list[str]:
    """Split ``text`` at commas, semicolons and whitespace, ignoring enclosing brackets."""
    return re.findall(r"[^\s,;]+", text.strip().strip("[]()"))


def validate_accuracies(accuracies: Iterable[Number], n: int) -> ScaledVector:
    """Validate and convert the ``accuracies`` for a profile of ``n`` voters."""
    scaled = validate_probabilities(accuracies, "accuracies", "accuracy {}")
    validate_voter_count(len(scaled.numerators), n)
    return scaled


def validate_voter_count(voter_count: int, n: int) -> None:
    """Raise InputError unless ``voter_count`` is positive and equals the profile's ``n``."""
    if not voter_count:
        raise InputError("accuracies must have at least 1 entry, got 0")
    if voter_count != n:
        raise InputError(
            f"profile must have {voter_count + 1} values, one for each k from 0 to "
            f"n={voter_count}, got {n + 1}"
        )


def _validate_size(n: Number, limit: int = MAX_VOTERS) -> int:
    size = validate_integer(n, "n", minimum=1)
    if size > limit:
        raise LimitError(f"n must be at most {limit:,} for this rule, got {format_value(size)}")
    return size


def _validate_ties(ties: str, choices: tuple[str, ...]) -> None:
    if ties not in choices:
        raise InputError(f"ties must be one of {', '.join(choices)}, got {format_value(ties)}")


def _compute_plurality_values(n: int, rivals: int, ties: str) -> list[fmpq]:
    """Return the profile when the n - k incorrect votes are uniform on ``rivals`` labels."""
    count: Callable[[int, int, int], fmpq] = cache(_count_assignments)

    def compute_value(k: int) -> fmpq:
        outcome_count: int = rivals ** (n - k)
        if ties == "split":
            # Give the correct label a bin too. Among the assignments of all n votes with maximum
            # load exactly k, each bin and each set of k voters wins an equal proportion.
            with_max_load = count(n, rivals + 1, k) - count(n, rivals + 1, k - 1)
            return with_max_load / ((rivals + 1) * comb(n, k) * outcome_count)
        capacities = {"lose": [k - 1], "win": [k], "half": [k - 1, k]}[ties]
        win_count = sum((count(n - k, rivals, capacity) for capacity in capacities), fmpq())
        return win_count / (len(capacities) * outcome_count)

    return [fmpq(0), *(fmpq(1) if 2 * k > n else compute_value(k) for k in range(1, n + 1))]


def _count_assignments(vote_count: int, bin_count: int, capacity: int) -> fmpq:
    """Count the assignments of distinct votes to bins that hold at most ``capacity`` each."""
    # counts[i] is the result for i votes. The next vote goes to any bin that is not full; if it
    # overflows one, the votes outside that bin form an assignment to one bin fewer.
    binomials = [fmpz(comb(i, capacity)) for i in range(vote_count)]
    counts = [fmpz(0)] * vote_count
    for removed_bins in range(min(bin_count, vote_count // (capacity + 1)), -1, -1):
        previous_counts = counts
        counts = [fmpz(1)]
        for i in range(vote_count - removed_bins * (capacity + 1)):
            overflows = binomials[i] * previous_counts[i - capacity] if i >= capacity else 0
            counts.append((bin_count - removed_bins) * (counts[-1] - overflows))
    return fmpq(counts[vote_count])


def _compute_game_value(n: int, k: int) -> fmpq:
    """Return the probability that ``k`` truthful players of ``n`` outweigh the liars."""
    liar_count = n - k
    if k == 0 or liar_count <= 1:
        return fmpq(int(k > liar_count))
    # The Irwin-Hall distribution function of order liar_count, at numerator / denominator.
    numerator = (k - 1) * liar_count
    denominator = liar_count - 1
    total = sum(
        (-1) ** j * comb(liar_count, j) * (numerator - j * denominator) ** liar_count
        for j in range(min(liar_count, numerator // denominator) + 1)
    )
    return fmpq(total, denominator**liar_count * factorial(liar_count))
