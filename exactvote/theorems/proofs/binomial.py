"""Lemmas on the binomial distribution."""

from fractions import Fraction

from ..kernel import Theorem
from ..language import between, both, choose, each, family, implies, onwards, total
from ..notation import ell, k, m, mass, n, p, tail
from ..prover.script import Proof, lemma
from ..prover.tactics import nonnegative, positive, termwise
from ..terms import ForAll, Term, equal, to_term
from .powers import add_exponents, larger_base, power_sign
from .sums import first_term, shift

f = family("f", (0, n))


@lemma(
    "binomial coefficients",
    shows=onwards(
        m,
        0,
        ForAll(
            k,
            both(
                choose(m, k) >= 0,
                implies(k < 0, equal(choose(m, k), 0)),
                equal(choose(m, k), choose(m, m - k)),
            ),
        ),
    ),
)
def coefficients(proof: Proof) -> None:
    proof.conclude_by_induction("By induction on $m$, from Pascal's rule.", also_at=[k - 1])


@lemma(
    "the support of the binomial distribution",
    n >= 0,
    shows=both(implies(k < 0, equal(mass(n, k, p), 0)), implies(k > n, equal(mass(n, k, p), 0))),
)
def outside(proof: Proof) -> None:
    proof.conclude(
        "The binomial coefficient is then zero.", coefficients(n, k), coefficients(n, n - k)
    )


@lemma(
    "the sign of the binomial mass", between(0, k, n), between(0, p, 1), shows=mass(n, k, p) >= 0
)
def mass_sign(proof: Proof) -> None:
    proof.conclude(
        "All three factors are non-negative.",
        coefficients(n, k),
        power_sign(k, x=p),
        power_sign(n - k, x=1 - p),
        nonnegative(choose(n, k), p**k, (1 - p) ** (n - k)),
    )


@lemma(
    "conditioning on the last voter",
    n >= 0,
    shows=equal(mass(n + 1, k, p), p * mass(n, k - 1, p) + (1 - p) * mass(n, k, p)),
)
def pascal(proof: Proof) -> None:
    proof.conclude(
        "This is Pascal's rule for the coefficients.",
        coefficients(n, k - 1),
        coefficients(n, k),
        coefficients(n, n - k),
    )


@lemma(
    "the recurrence for a binomial expectation",
    between(0, ell, n + 1),
    n >= 0,
    shows=equal(
        total(k, ell, n + 1, f(k) * mass(n + 1, k, p)),
        p * total(k, ell - 1, n, f(k + 1) * mass(n, k, p))
        + (1 - p) * total(k, ell, n, f(k) * mass(n, k, p)),
    ),
)
def one_more(proof: Proof) -> None:
    mixture = p * mass(n, k - 1, p) + (1 - p) * mass(n, k, p)
    proof.conclude(
        "Condition each term on the last voter, multiply by $f_k$ and sum over $k$. Shift the "
        "index of the first sum; the last term of the second is zero.",
        pascal(),
        termwise(each(k, ell, n + 1, equal(f(k) * mass(n + 1, k, p), f(k) * mixture))),
        shift(n + 1, f=lambda k: f(k) * mass(n, k - 1, p)),
        outside(k=n + 1),
    )


@lemma(
    "the mean of the binomial distribution",
    shows=onwards(
        m,
        0,
        equal(total(k, 0, m, mass(m, k, p)), 1),
        equal(total(k, 0, m, k * mass(m, k, p)), m * p),
    ),
)
def mean(proof: Proof) -> None:
    proof.conclude_by_induction(
        "By induction on $m$. An additional voter preserves the total probability, and increases "
        "the mean by $p$ times that total.",
        one_more(n=m, l=0, f=lambda k: 1),
        one_more(n=m, l=0, f=lambda k: k),
        first_term(m, l=-1, f=lambda k: mass(m, k, p)),
        first_term(m, l=-1, f=lambda k: k * mass(m, k, p)),
        outside(n=m, k=-1),
    )


@lemma(
    "the variance of the binomial distribution",
    n >= 0,
    shows=equal(total(k, 0, n, (n * p - k) ** 2 * mass(n, k, p)), n * p * (1 - p)),
)
def variance(proof: Proof) -> None:
    def expand_square(root: Term, last: Term) -> list[Theorem]:
        probability = mass(last, k, p)
        return termwise(each(k, 0, last, equal(root**2 * probability, root * root * probability)))

    second_moment = proof.induct(
        "By induction on $m$: an additional voter replaces $k^2$ by $(k + 1)^2$ with probability "
        "$p$.",
        onwards(m, 0, equal(total(k, 0, m, k**2 * mass(m, k, p)), m * p * (m * p + 1 - p))),
        expand_square(k, m),
        expand_square(k, m + 1),
        one_more(n=m, l=0, f=lambda k: k * k),
        first_term(m, l=-1, f=lambda k: (k + 1) * (k + 1) * mass(m, k, p)),
        mean(m),
    )
    proof.conclude(
        "Expand the square, and substitute the mean.",
        expand_square(k, n),
        expand_square(n * p - k, n),
        second_moment(n),
        mean(n),
    )


@lemma(
    "the binomial mass is positive",
    between(0, k, n),
    both(to_term(0) < p, p < 1),
    shows=mass(n, k, p) > 0,
)
def mass_positive(proof: Proof) -> None:
    coefficient = proof.induct(
        "By induction on $m$, from Pascal's rule.",
        onwards(m, 0, each(ell, 0, m, choose(m, ell) > 0)),
        coefficients(m, ell),
        coefficients(m, ell - 1),
        also_at=[ell - 1],
    )
    proof.conclude(
        "The other two factors are powers of positive numbers.",
        coefficient(n, k),
        power_sign(k, x=p),
        power_sign(n - k, x=1 - p),
        positive(choose(n, k), p**k, (1 - p) ** (n - k)),
    )


@lemma(
    "the recurrence for a binomial tail",
    between(1, ell, n + 1),
    shows=equal(tail(n + 1, ell, p), tail(n, ell, p) + p * mass(n, ell - 1, p)),
)
def longer_tail(proof: Proof) -> None:
    proof.conclude(
        "The last trial adds to the tail only if it succeeds after exactly $l - 1$ successes.",
        one_more(f=lambda _: 1),
        first_term(n, l=ell - 1, f=lambda k: mass(n, k, p)),
    )


@lemma(
    "the larger of two complementary counts is at least as probable",
    between(Fraction(1, 2), p, 1),
    between(0, 2 * k, n),
    shows=mass(n, k, p) <= mass(n, n - k, p),
)
def skew(proof: Proof) -> None:
    gap = p ** (n - 2 * k) - (1 - p) ** (n - 2 * k)
    factored = proof.step(
        "The two binomial coefficients are equal. Extract the common factor.",
        equal(mass(n, n - k, p) - mass(n, k, p), choose(n, k) * p**k * (1 - p) ** k * gap),
        coefficients(n, k),
        add_exponents(n - 2 * k, l=k, x=p),
        add_exponents(n - 2 * k, l=k, x=1 - p),
    )
    proof.conclude(
        r"Every factor is non-negative, since $p \ge 1 - p$.",
        factored,
        coefficients(n, k),
        power_sign(k, x=p),
        power_sign(k, x=1 - p),
        larger_base(n - 2 * k, x=1 - p, y=p),
        nonnegative(choose(n, k), p**k, (1 - p) ** k, gap),
    )
