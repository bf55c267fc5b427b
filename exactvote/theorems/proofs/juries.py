"""Proofs of Condorcet's jury theorem, and of the result on even juries."""

from ..catalog import classical
from ..catalog.classical import jury
from ..catalog.papers import HALF
from ..language import abbreviation, each, onwards, total
from ..notation import add_description, ell, k, m, mass, p, tail
from ..prover.script import Proof, proves
from ..prover.tactics import nonnegative, positive, square, termwise
from ..terms import equal
from .binomial import coefficients, longer_tail, mass_positive, mass_sign, mean, pascal, variance
from .helpers import divided
from .sums import first_term, split


@proves(classical.EVEN_JURY)
def even_jury(proof: Proof) -> None:
    """The last voter matters only by turning a margin of one vote into a tie, which the coin then
    reverses with probability $1/2$. This is equally likely to happen to a correct majority and to
    an incorrect one."""
    odd_size = 2 * m - 1
    mass_above = mass(odd_size, m, p)
    mass_below = mass(odd_size, m - 1, p)
    symmetry = proof.step(
        "The two binomial coefficients are equal, so a tie is equally likely to arise from $m - 1$ "
        "and from $m$ correct votes.",
        equal(p * mass_below, (1 - p) * mass_above),
        coefficients(odd_size, m),
    )
    tie = proof.step(
        "A tie arises in no other way.",
        equal(mass(2 * m, m, p), 2 * (1 - p) * mass_above),
        symmetry,
        pascal(n=odd_size, k=m),
    )
    strict_majority = proof.step(
        "The even jury has a strict correct majority if the odd one does, unless the last vote "
        "ties.",
        equal(tail(2 * m, m + 1, p), tail(odd_size, m, p) - (1 - p) * mass_above),
        longer_tail(n=odd_size, l=m + 1),
        first_term(odd_size, l=m, f=lambda k: mass(odd_size, k, p)),
    )
    proof.conclude("Half of the probability of a tie equals that loss.", tie, strict_majority)


@proves(classical.LARGER_JURY)
def larger_jury(proof: Proof) -> None:
    """Add two voters, one at a time. The first leaves the accuracy unchanged if a fair coin breaks
    ties. The second breaks them instead of the coin, and is correct with probability $p > 1/2$."""
    tie = mass(2 * k + 2, k + 1, p)
    gain = proof.step(
        "The jury of $2k + 2$ with a fair coin has accuracy $M_k$. An additional voter breaks a "
        "tie correctly with probability $p$ instead of $1/2$.",
        onwards(k, 0, equal(jury(k + 1) - jury(k), (p - HALF) * tie)),
        even_jury(m=k + 1),
        longer_tail(n=2 * k + 2, l=k + 2),
    )
    increasing = proof.step(
        "A tie has positive probability, so the difference is positive.",
        onwards(k, 0, jury(k) < jury(k + 1)),
        gain,
        mass_positive(n=2 * k + 2, k=k + 1),
        positive(p - HALF, tie),
    )
    chain = proof.induct(
        "Iterate, by induction on $k$.",
        onwards(k, m + 1, jury(m) < jury(k)),
        increasing,
        base=increasing(m),
    )
    proof.conclude("Take $k = l$.", chain(ell))


@proves(classical.EXCEEDS_ONE_VOTER)
def exceeds_one_voter(proof: Proof) -> None:
    """One voter is the smallest jury."""
    single_voter = proof.step("A jury of one has the accuracy of its voter.", equal(jury(0), p))
    proof.conclude("Every larger jury is more accurate.", single_voter, larger_jury(m=0, l=m))


@proves(classical.JURY_LIMIT)
def jury_limit(proof: Proof) -> None:
    """This is Chebyshev's inequality. If the majority is incorrect, the number of correct votes is
    far below its mean, and the variance bounds the probability of that deviation."""
    size = add_description("$n$ is the size of the jury.", abbreviation("n", "n", 2 * m + 1))()
    delta = add_description(
        r"$\delta$ is the expected number of correct votes minus $n/2$.",
        abbreviation("delta", r"\delta", size * (p - HALF)),
    )()
    probability = mass(size, k, p)
    deviation = size * p - k
    failure = total(k, 0, m, probability)
    failure_formula = proof.step(
        "The majority is incorrect when at most $m$ voters are correct.",
        equal(1 - jury(m), failure),
        mean(size),
        split(size, a=0, l=m, f=lambda k: mass(size, k, p)),
    )
    sign = proof.step(
        "This is a sum of probabilities.",
        failure >= 0,
        mass_sign(n=size),
        termwise(each(k, 0, m, probability >= 0)),
    )
    delta_sign = proof.step(
        "Both factors are positive, since $p > 1/2$.", delta > 0, positive(size, p - HALF)
    )
    deviation_bound = proof.step(
        r"A count of at most $m$ lies at least $\delta$ below the mean $np$.",
        each(k, 0, m, delta**2 * probability <= deviation**2 * probability),
        delta_sign,
        mass_sign(n=size),
        nonnegative(deviation - delta, deviation + delta, probability),
    )
    variance_bound = proof.step(
        "Sum over $k$. With the non-negative terms for $k > m$, the right-hand sides sum to the "
        "variance.",
        delta**2 * failure <= size * p * (1 - p),
        termwise(deviation_bound),
        mass_sign(n=size),
        square(deviation),
        nonnegative(deviation**2, probability),
        termwise(each(k, m + 1, size, deviation**2 * probability >= 0)),
        split(size, a=0, l=m, f=lambda k: (size * p - k) ** 2 * mass(size, k, p)),
        variance(n=size),
    )
    divisor = size * (2 * p - 1) ** 2
    proof.conclude(
        r"Divide by $\delta^2 = n^2 (2p - 1)^2 / 4$.",
        failure_formula,
        sign,
        variance_bound,
        positive(size, divisor * failure - 4 * p * (1 - p)),
        positive(size, 2 * p - 1, 2 * p - 1),
        divided(failure, 4 * p * (1 - p), divisor),
    )
