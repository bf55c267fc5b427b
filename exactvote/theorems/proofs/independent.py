"""Proofs about independent voters: profiles, binomial tails, an added voter, and Lemma 3.1."""

from functools import partial

from .. import notation
from ..catalog import papers
from ..catalog.papers import accuracies, d, free_q, loss, outcome_mass, sensitivity, v
from ..language import abbreviation, at_least, between, each, exactly, implies, onwards, total
from ..notation import correct_count, ell, i, j, k, m, mass, n, outcome_count, p, q, t, w, x, y
from ..prover import tactics
from ..prover.script import Proof, lemma, proves
from ..prover.tactics import Fact, nonnegative, positive, termwise, unfold, whole_step
from ..terms import ForAll, Formula, Term, TermLike, equal
from .binomial import coefficients, mass_sign, mean, one_more, outside, pascal, skew
from .helpers import COMBINE_STEPS, get_conjuncts
from .powers import factorwise
from .sums import first_term, from_one, regroup, reverse, split

b = mass(n, k, p)
linear_accuracy = total(k, 0, n, k / n * b)


@proves(papers.LINEAR_PROFILE)
def linear_profile(proof: Proof, linear: Fact) -> None:
    """Under the linear profile, $q$ is the expected proportion of correct votes."""
    substituted = proof.step(
        "Substitute the profile into the definition of $q$.",
        equal(q, total(k, 0, n, k * b) / n),
        linear,
        termwise(each(k, 0, n, equal(w(k) * b, k / n * b))),
    )
    proof.conclude("The sum is the binomial mean, $np$.", substituted, mean(n))


@proves(papers.ABOVE_LINEAR)
def above_linear(proof: Proof, above: Fact) -> None:
    """Compare the profile with the linear one, term by term."""
    terms = proof.step(
        "Multiply the hypothesis by a probability.",
        each(k, 0, n, w(k) * b >= k / n * b),
        above,
        mass_sign(),
        nonnegative(w(k) - k / n, b),
    )
    summed = proof.step("Sum over $k$.", q >= linear_accuracy, termwise(terms))
    proof.conclude(
        "The right-hand side is the accuracy of the linear profile.",
        summed,
        linear_profile(w=lambda k: k / n),
    )


@proves(papers.PAIRED_PROFILE)
def paired_profile(proof: Proof, pairs: Fact, upper_half: Fact) -> None:
    """Subtract the linear profile, whose accuracy is $p$, and pair each count $k$ with $n - k$. The
    excess at the larger count compensates for any deficit at the smaller, and the larger count is
    at least as probable."""
    excess = notation.add_description(
        "$d_k$ is the excess over the linear profile.", abbreviation("d", "d_{#1}", w(k) - k / n, k)
    )
    complement = mass(n, n - k, p)
    pair = excess(k) * b + excess(n - k) * complement
    pair_excess = proof.step(
        "The linear profile sums to 1 at $k$ and $n - k$, so the two excesses have a non-negative "
        "sum.",
        each(k, 0, n, implies(2 * k <= n, excess(k) + excess(n - k) >= 0)),
        pairs,
    )
    surplus = proof.step(
        "The excess at the larger count is non-negative.",
        each(k, 0, n, implies(2 * k <= n, excess(n - k) >= 0)),
        upper_half,
    )
    regrouped = (excess(k) + excess(n - k)) * b + excess(n - k) * (complement - b)
    lower = proof.step(
        r"For $k \le n/2$, both products have non-negative factors.",
        each(k, 0, n, implies(2 * k <= n, regrouped >= 0)),
        pair_excess,
        surplus,
        mass_sign(),
        skew(),
        nonnegative(excess(k) + excess(n - k), b),
        nonnegative(excess(n - k), complement - b),
    )
    all_pairs = proof.step(
        "Expanded, the expression is symmetric in $k$ and $n - k$, so the bound holds for all $k$.",
        each(k, 0, n, pair >= 0),
        lower,
        lower(n - k),
    )
    summed = proof.step(
        "Sum over $k$. The second terms are the first terms in reverse order, so divide by 2.",
        total(k, 0, n, excess(k) * b) >= 0,
        termwise(all_pairs),
        reverse(f=lambda k: excess(k) * mass(n, k, p)),
    )
    proof.conclude(
        "This sum is $q$ minus the accuracy of the linear profile, which is $p$.",
        summed,
        linear_profile(w=lambda k: k / n),
    )


@proves(papers.MAJORITY)
def majority(proof: Proof, rule: Fact) -> None:
    """An odd number of votes cannot tie, so exactly one of $k$ and $n - k$ is a majority."""
    minority = proof.step(
        r"Since $n$ is odd, $k \le n/2$ implies $k \le m$.",
        each(k, 0, n, implies(2 * k <= n, equal(w(k), 0))),
        rule,
        whole_step(k > m),
    )
    complement = proof.step(
        "Then $n - k > m$.",
        each(k, 0, n, implies(2 * k <= n, equal(w(n - k), 1))),
        rule(n - k),
        whole_step(k > m),
    )
    proportion = proof.step(
        "A proportion is at most 1.", each(k, 0, n, (n - k) / n <= 1), positive(n, (n - k) / n - 1)
    )
    proof.conclude(
        "Hence the profile satisfies both conditions of the general theorem.",
        minority,
        complement,
        proportion,
        paired_profile(),
    )


@proves(papers.INCREASING_TAIL)
def increasing_tail(proof: Proof) -> None:
    """The proof uses no derivative. Condition on the last trial: the difference between the tails
    at $y$ and $x$ is a mixture of two differences for one trial fewer, plus a non-negative term."""
    difference = notation.add_description(
        "$D(m, k)$ is the difference between the probabilities of at least $k$ successes in $m$ "
        "trials.",
        abbreviation("D", "D(#1, #2)", notation.tail(m, k, y) - notation.tail(m, k, x), m, k),
    )
    mixture = y * difference(m, k - 1) + (1 - y) * difference(m, k) + (y - x) * mass(m, k - 1, x)
    recurrence = proof.step(
        "Condition on the last trial in both tails, and subtract.",
        onwards(m, 0, each(k, 1, m + 1, equal(difference(m + 1, k), mixture))),
        [one_more(n=m, l=k, p=accuracy, f=lambda _: 1) for accuracy in (x, y)],
        first_term(m, l=k - 1, f=lambda k: mass(m, k, x)),
    )
    full_tails = proof.step(
        "At $k = 0$ both tails are 1.",
        onwards(m, 0, equal(difference(m, 0), 0)),
        mean(m, p=x),
        mean(m, p=y),
    )
    empty_tails = proof.step(
        "At $k = m + 1$ both are empty sums.", onwards(m, 0, equal(difference(m, m + 1), 0))
    )
    zero_mass = proof.induct(
        "Since $x < 1$, the probability of no success is positive.",
        onwards(m, 0, mass(m, 0, x) > 0),
        coefficients(m, -1),
        positive(1 - x, mass(m, 0, x)),
    )
    increasing = proof.induct(
        "By induction on $m$. Every term of the recurrence is non-negative. The last term is "
        "positive if $k = 1$, and the first term is positive otherwise.",
        onwards(m, 0, each(k, 1, m, difference(m, k) > 0)),
        recurrence(m, k),
        full_tails(m),
        empty_tails(m),
        zero_mass(m),
        mass_sign(n=m, k=k - 1, p=x),
        nonnegative(y - x, mass(m, k - 1, x)),
        positive(y - x, mass(m, k - 1, x)),
        nonnegative(1 - y, difference(m, k)),
        positive(y, difference(m, k - 1)),
        also_at=[k - 1],
    )
    proof.conclude("Take $m = t$ and $k = l$.", increasing(t, ell))


@proves(papers.REPEATED_RUNS)
def repeated_runs(proof: Proof) -> None:
    """A strictly increasing function preserves and reflects the order of its arguments."""
    p_tail = notation.tail(t, ell, p)
    q_tail = notation.tail(t, ell, free_q)
    larger = proof.step(
        "A larger success probability gives a larger tail.",
        implies(free_q > p, q_tail > p_tail),
        increasing_tail(x=p, y=free_q),
    )
    smaller = proof.step(
        "Likewise with $p$ and $q$ exchanged.",
        implies(free_q < p, q_tail < p_tail),
        increasing_tail(x=free_q, y=p),
    )
    proof.conclude(
        "In the remaining case $p = q$, so the two tails are equal.",
        larger,
        smaller,
        tactics.replacing(x, notation.tail(t, ell, x), p, free_q),
    )


def _derive_change(proof: Proof) -> Fact:
    return proof.step(
        "Subtract term by term.", equal(papers.q_new - papers.q_old, p * sensitivity - loss)
    )


@proves(papers.BREAK_EVEN)
def break_even(proof: Proof) -> None:
    """The new voter is correct with probability $p$ independently of the others, so the change in
    accuracy is affine in $p$."""
    difference = p - loss / sensitivity
    proof.conclude(
        "Divide by $D$, which is positive.",
        _derive_change(proof),
        nonnegative(sensitivity, difference),
        positive(sensitivity, -difference),
    )


@proves(papers.THRESHOLD_RANGE)
def threshold_range(proof: Proof, masses: Fact, interlaced: Fact) -> None:
    """Compare the two sums term by term."""
    loss_term = d(k) * (w(k) - v(k))
    sensitivity_term = d(k) * (v(k + 1) - v(k))
    terms = proof.step(
        "Multiply the hypothesis by a probability.",
        each(k, 0, n, between(0, loss_term, sensitivity_term)),
        masses,
        interlaced,
        nonnegative(d(k), w(k) - v(k)),
        nonnegative(d(k), v(k + 1) - w(k)),
    )
    summed = proof.step(
        "Sum over $k$.",
        between(0, loss, sensitivity),
        terms,
        termwise(each(k, 0, n, loss_term >= 0)),
        termwise(each(k, 0, n, loss_term <= sensitivity_term)),
    )
    degenerate = proof.step(
        "If $D = 0$, then $N = 0$, so the change in accuracy is zero.",
        get_conjuncts(proof)[1],
        summed,
        _derive_change(proof),
    )
    proof.conclude(COMBINE_STEPS, summed, degenerate)


# Lemma 3.1: the sum over all outcomes, grouped by the number of correct voters


def _build_summand(outcome: Term, voter_count: TermLike = m + 1) -> Term:
    return outcome_mass(voter_count, outcome) * exactly(correct_count(voter_count, outcome), k)


group_mass = notation.add_description(
    "$P(m, k)$ is the total probability of the outcomes with exactly $k$ correct voters.",
    abbreviation("P", "P(#1, #2)", total(j, 1, outcome_count(m), _build_summand(j, m)), m, k),
)


def _derive_half_sum(proof: Proof, vote: int) -> Fact:
    """Add the steps for the half of the outcomes in which the last voter has this ``vote``."""
    index = outcome_count(m) + j if vote else j
    ordinal = "second" if vote else "first"
    vote_name = "correct" if vote else "incorrect"
    factor = accuracies(m + 1) if vote else 1 - accuracies(m + 1)

    def wrap_claim(claim: Formula) -> Formula:
        return onwards(m, 0, each(j, 1, outcome_count(m), claim))

    votes = notation.is_correct(m + 1, i, index), notation.is_correct(m, i, j)
    equal_votes = each(i, 1, m, equal(*votes))
    previous_votes = proof.step(
        f"In the {ordinal} half of the outcomes, the first $m$ votes repeat those of $m$ voters.",
        wrap_claim(equal_votes),
        unfold(notation.is_correct(m + 1, i, index)),
    )
    last_vote = unfold(notation.is_correct(m + 1, m + 1, index))
    new_count = correct_count(m, j) + 1 if vote else correct_count(m, j)
    counts = proof.step(
        f"In that half, voter $m + 1$ is {vote_name}.",
        wrap_claim(equal(correct_count(m + 1, index), new_count)),
        previous_votes,
        termwise(equal_votes),
        last_vote,
    )
    factors = (notation.compute_vote_probability(entry, accuracies(i)) for entry in votes)
    masses = proof.step(
        "That vote contributes one further factor.",
        wrap_claim(equal(outcome_mass(m + 1, index), factor * outcome_mass(m, j))),
        previous_votes,
        factorwise(each(i, 1, m, equal(*factors))),
        last_vote,
    )
    previous_count = k - 1 if vote else k
    summand = _build_summand(index)
    previous_summand = factor * outcome_mass(m, j) * exactly(correct_count(m, j), previous_count)
    half_sum = total(j, 1, outcome_count(m), summand)
    return proof.step(
        f"Sum over the {ordinal} half.",
        onwards(m, 0, ForAll(k, equal(half_sum, factor * group_mass(m, previous_count)))),
        counts,
        masses,
        termwise(each(j, 1, outcome_count(m), equal(summand, previous_summand))),
    )


@lemma(
    "the distribution of the number of correct voters",
    shows=onwards(m, 0, ForAll(k, equal(group_mass(m, k), papers.independent_pmf(m, k)))),
)
def count_distribution(proof: Proof) -> None:
    nonempty = proof.induct(
        "By induction on $m$, there is at least one outcome.", onwards(m, 0, outcome_count(m) >= 1)
    )
    halves = [_derive_half_sum(proof, vote) for vote in (0, 1)]
    new_accuracy = accuracies(m + 1)
    mixture = new_accuracy * group_mass(m, k - 1) + (1 - new_accuracy) * group_mass(m, k)
    recurrence = proof.step(
        "The two halves partition the outcomes.",
        onwards(m, 0, ForAll(k, equal(group_mass(m + 1, k), mixture))),
        nonempty,
        halves,
        split(outcome_count(m + 1), a=1, l=outcome_count(m), f=_build_summand),
        from_one(outcome_count(m), l=outcome_count(m), f=_build_summand),
    )
    base_limits = outcome_count(0), outcome_count(0) - 1
    proof.conclude_by_induction(
        "By induction on $m$, since $d$ has the same recurrence and the same base case.",
        recurrence,
        base=[unfold(total(j, 1, last, _build_summand(j, 0))) for last in base_limits],
        also_at=[k - 1],
    )


@proves(papers.ANY_ACCURACIES)
def any_accuracies(proof: Proof) -> None:
    """The profile depends only on the number of correct voters, so group the outcomes by that
    number. The probability of each group follows by induction on the number of voters."""
    binary = proof.induct(
        "By induction on $m$, every vote in every outcome is 0 or 1.",
        onwards(m, 0, ForAll(j, ForAll(i, between(0, notation.is_correct(m, i, j), 1)))),
        unfold(notation.is_correct(m + 1, i, j)),
        also_at=[j - at_least(j, outcome_count(m) + 1) * outcome_count(m)],
    )
    in_range = proof.step(
        "Hence an outcome has between 0 and $n$ correct voters.",
        each(j, 1, outcome_count(n), between(0, correct_count(n, j), n)),
        binary(n),
        termwise(each(i, 1, n, notation.is_correct(n, i, j) >= 0)),
        termwise(each(i, 1, n, notation.is_correct(n, i, j) <= 1)),
    )
    pmf = papers.independent_pmf
    grouped = proof.step(
        "Group the outcomes by that number.",
        equal(papers.outcome_sum, total(k, 0, n, w(k) * group_mass(n, k))),
        in_range,
        regroup(
            l=0, t=outcome_count(n), u=partial(correct_count, n), c=partial(outcome_mass, n), f=w
        ),
    )
    proof.conclude(
        "The probability of group $k$ is $d_{n,k}$.",
        grouped,
        count_distribution(n),
        termwise(each(k, 0, n, equal(w(k) * group_mass(n, k), w(k) * pmf(n, k)))),
    )


@proves(papers.EQUAL_ACCURACIES)
def equal_accuracies(proof: Proof) -> None:
    """When every accuracy is $p$, the recurrence for $d$ is Pascal's rule."""
    pmf = notation.define_count_pmf(p)
    binomial = proof.induct(
        "By induction on $m$, the distribution is binomial.",
        onwards(m, 0, ForAll(k, equal(pmf(m, k), mass(m, k, p)))),
        pascal(n=m),
        base=[outside(n=0), tactics.maybe_equal(k, 0), unfold(p**k), unfold((1 - p) ** -k)],
        also_at=[k - 1],
    )
    proof.conclude(
        "Substitute this into the formula for arbitrary accuracies.",
        any_accuracies(p=lambda _: p),
        binomial(n),
        termwise(each(k, 0, n, equal(w(k) * pmf(n, k), w(k) * mass(n, k, p)))),
    )
