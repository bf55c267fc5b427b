"""The claims that are false as printed. The example of each statement is a counterexample."""

from typing import Any

from .. import notation
from ..language import abbreviation, between, both, each, family, minimum, reals, total
from ..notation import T, expected_correct, i, is_table, j, k, m, mass, n, p, r, t, w, x, y
from ..statement import NamedResult, Statement
from ..terms import Formula, Term, Unknown, equal
from . import papers
from .papers import EQUAL_ROWS, HALF, a, d, free_q, is_interlaced, k_0, loss, sensitivity, v


def _build_erratum(
    name: str, title: str, source: str, description: str, correction: str, **statement: Any
) -> NamedResult:
    """Return the result whose only part is ``Statement(name, **statement)``."""
    return NamedResult(name, title, source, description, [Statement(name, **statement)], correction)


def _is_monotone(profile: Unknown, last: Term) -> Formula:
    """Return the formula that ``profile`` is non-decreasing in [0, 1], as both papers assume."""
    return both(profile(0) >= 0, each(k, 1, last, profile(k - 1) <= profile(k)), profile(last) <= 1)


def _is_balanced(table: notation.Cells) -> Formula:
    return each(j, 1, t, between(a, total(i, 1, n, table(i, j)), a + 1))


_common_hypotheses = *is_table, _is_monotone(w, n), equal(w(0), 0), between(1, k_0, n)
_ONE_CASE_EXAMPLE = {"n": 2, "t": 1, "r": 1, "T": [[1], [1]], "k_0": 1}

U = family("U", (1, n), (1, t), integer=True)
conditional_accuracy = family("e", (0, n))
(z,) = reals("z")
_new_voter_accuracy = abbreviation("p", "p", total(k, 0, n, d(k) * conditional_accuracy(k)))()

ERRATA = [
    _build_erratum(
        "conference-thm-3",
        "The pattern of success, without a factor n",
        "Theorem 3 of the conference paper",
        "If $k_0$ maximises $w_k / k$, divides $tr$ and is at most $r$, the expected number of "
        "correct decisions is at most $r w_{k_0} / k_0$.",
        hypotheses=[
            *_common_hypotheses,
            each(k, 1, n, w(k) / k <= w(k_0) / k_0),
            both(equal(t * r, m * k_0), k_0 <= r),
        ],
        conclusion=expected_correct <= r * w(k_0) / k_0,
        example={**_ONE_CASE_EXAMPLE, "w": [0, HALF, 1], "m": 1},
        correction="The table has $nr$ ones, not $r$. thm-4.1 gives the correct bound, and a "
        "condition under which it is attained.",
    ),
    _build_erratum(
        "conference-thm-5",
        "The product bound, with its sign reversed",
        "Theorem 5 of the conference paper, with its logarithms cleared",
        r"If $k_0$ maximises $-\log(w_k) / k$ and is at most $r$, the expected number of correct "
        "decisions is at most $r w_{k_0} / k_0$.",
        hypotheses=[
            *_common_hypotheses,
            each(k, 1, n, w(k) > 0),
            each(k, 1, n, w(k_0) ** k <= w(k) ** k_0),
            k_0 <= r,
        ],
        conclusion=expected_correct <= r * w(k_0) / k_0,
        example={**_ONE_CASE_EXAMPLE, "w": [0, "1/4", 1]},
        correction="The minus sign selects the worst index, and the conclusion bounds the sum "
        "instead of the product. thm-4.4 is the correct statement.",
    ),
    _build_erratum(
        "conference-failure-index",
        "The index of the pattern of failure",
        "Section 4.1 of the conference paper, last paragraph",
        "If $k_0$ maximises $(1 - w_k) / k$, column sums of $k_0$ minimise the expected number of "
        "correct decisions.",
        hypotheses=[
            *_common_hypotheses,
            each(k, 1, n, (1 - w(k)) / k <= (1 - w(k_0)) / k_0),
            equal(t * k_0, n * r),
        ],
        conclusion=expected_correct >= t * w(k_0),
        example={"n": 2, "t": 2, "r": 1, "T": [[1, 0], [1, 0]], "w": [0, "3/4", 1], "k_0": 1},
        correction="For a non-decreasing profile that criterion always selects 1. Minimise "
        "$w_k / k$, as in thm-4.2.",
    ),
    _build_erratum(
        "conference-fixed-tables",
        "The theorem on independent voters, applied to tables",
        "Section 4 of the conference paper, after Proposition 2",
        "Under the conditions of thm-3.1, a table whose voters each have accuracy at least $1/2$ "
        "has at least $r$ expected correct decisions.",
        hypotheses=[*is_table, _is_monotone(w, n), 2 * r >= t, *papers.is_paired],
        conclusion=expected_correct >= r,
        example={"n": 3, "t": 4, "r": 2, "w": [0, 0, 1, 1]}
        | {"T": [[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1]]},
        correction="With dependent voters, correct votes can fall on cases where they do not "
        "affect the decision. Only the linear case extends to tables, as prop-4.1.",
    ),
    _build_erratum(
        "conference-lemma-2-proof",
        "The distribution of the number of correct decisions, with n for t",
        "The proof of Lemma 2 of the conference paper",
        "The probability of $k$ correct decisions in $t$ runs is $b(n, k, q)$.",
        hypotheses=[both(n >= 1, t >= 1), between(0, free_q, 1)],
        conclusion=each(k, 0, minimum(n, t), equal(mass(t, k, free_q), mass(n, k, free_q))),
        example={"n": 1, "t": 2, "q": HALF},
        correction="It is $b(t, k, q)$, as the lemma itself states.",
    ),
    _build_erratum(
        "conference-lemma-4-uncapped",
        "Equal row sums admit unbounded column sums",
        "Lemma 4 of the conference paper",
        "If all rows have $r$ ones, any column sums with total $nr$ satisfy the Gale-Ryser "
        "condition.",
        hypotheses=[
            papers.has_valid_sizes,
            each(j, 1, t, papers.columns(j) >= 0),
            EQUAL_ROWS.hypotheses[-1],
        ],
        conclusion=EQUAL_ROWS.conclusion,
        example={"n": 1, "t": 2, "r": 2, "s": [2, 0]},
        correction="No column sum may exceed $n$. With that hypothesis the claim is equal-rows.",
    ),
    _build_erratum(
        "journal-majority-remark",
        "A majority is more accurate than each of its members",
        "Section II of the journal paper, for three voters",
        "The majority of independent voters with accuracies above $1/2$ is more accurate than each "
        "of them.",
        hypotheses=[both(accuracy > HALF, accuracy < 1) for accuracy in (x, y, z)],
        conclusion=x * y + x * z + y * z - 2 * x * y * z > z,
        example={"x": "3/5", "y": "3/5", "z": "9/10"},
        correction="The accuracies must be equal. Then the majority is no less accurate, by "
        "cor-3.2.",
    ),
    _build_erratum(
        "journal-eq-5",
        "The number of ones in a row",
        "Equation (5) of the journal paper",
        "A voter of accuracy $p$ is correct on $r = np$ of the $t$ cases.",
        hypotheses=[papers.has_valid_sizes, equal(p, r / t)],
        conclusion=equal(r, n * p),
        example={"n": 1, "t": 2, "r": 1, "p": HALF},
        correction="It is $r = tp$.",
    ),
    _build_erratum(
        "journal-thm-4.3-proof",
        "The optimal table is unique",
        "The proof of Theorem 4.3 of the journal paper",
        "Two balanced tables $T$ and $U$ differ only in the order of their columns. The first two "
        "voters would then be jointly correct on equally many cases in both.",
        hypotheses=[
            *is_table,
            notation.is_binary(U),
            notation.has_equal_rows(U),
            both(n >= 2, a >= 1),
            _is_balanced(T),
            _is_balanced(U),
        ],
        conclusion=equal(total(j, 1, t, T(1, j) * T(2, j)), total(j, 1, t, U(1, j) * U(2, j))),
        example={"n": 3, "t": 2, "r": 1, "a": 1}
        | {"T": [[1, 0], [1, 0], [0, 1]], "U": [[1, 0], [0, 1], [1, 0]]},
        correction="Only the column sums are unique, up to order. thm-4.3 itself holds.",
    ),
    _build_erratum(
        "journal-eq-15",
        "The profile with a new voter follows from the original profile",
        "Equations (13) to (15) of the journal paper",
        "By definition, the profile $v$ of $n + 1$ voters interlaces the profile $w$ of $n$.",
        hypotheses=[n >= 1, _is_monotone(w, n), _is_monotone(v, n + 1)],
        conclusion=is_interlaced,
        example={"n": 1, "w": [0, 1], "v": [HALF, HALF, 1]},
        correction="This is an assumption, which the second part of prop-5.1 states.",
    ),
    _build_erratum(
        "journal-prop-5.1-dependent",
        "The threshold for a new voter, without independence",
        "Proposition 5.1 of the journal paper, as printed",
        "A new voter whose accuracy $p$ is at least the threshold does not reduce the ensemble's "
        "accuracy. Here it is correct with probability $e_k$ given $k$ other correct votes.",
        hypotheses=[
            each(k, 0, n, d(k) >= 0, between(0, conditional_accuracy(k), 1)),
            equal(total(k, 0, n, d(k)), 1),
            _is_monotone(v, n + 1),
            is_interlaced,
            both(sensitivity > 0, _new_voter_accuracy >= loss / sensitivity),
        ],
        conclusion=total(k, 0, n, d(k) * (v(k) + conditional_accuracy(k) * (v(k + 1) - v(k))))
        >= papers.q_old,
        example={"n": 1, "d": [HALF, HALF], "e": [1, HALF], "w": [0, 1], "v": [0, "1/4", 1]},
        correction="The new voter must be independent of the others, as in prop-5.1.",
    ),
]
