"""The named results, each with its source, description and statements, and lookup by name."""

from difflib import get_close_matches

from ...errors import InputError
from ...rational import format_value
from ..statement import NamedResult
from . import classical, duality, papers
from .errata import ERRATA

_TABLE_PREAMBLE = (
    "Let each of $n$ voters be correct on $r$ of $t$ cases, as recorded in the table $T$, and let "
    "a decision be correct with probability $w_k$ given $k$ correct votes. "
)
_JOINT_PREAMBLE = (
    "Let $n$ voters have an arbitrary joint distribution: outcome $j$ has probability $c_j$, and "
    "column $j$ of the table $T$ indicates the voters that are correct in it. "
)

_PAPER_RESULTS = [
    NamedResult(
        "lemma-3.1",
        "The accuracy of independent voters",
        "Lemma 3.1 and equations (3) and (4) of the journal paper; Lemmas 1 and 2 of the "
        "conference paper",
        "Let $n$ independent voters have accuracies $p_i$, and let a decision be correct with "
        "probability $w_k$ given $k$ correct votes. The ensemble's accuracy, a sum over all $2^n$ "
        "outcomes, is the expectation of $w$ under the distribution $d$ of the number of correct "
        "voters. For equal accuracies, $d$ is binomial.",
        [papers.ANY_ACCURACIES, papers.EQUAL_ACCURACIES],
    ),
    NamedResult(
        "prop-3.1",
        "A linear profile has the accuracy of one voter",
        "Proposition 3.1 of the journal paper; Proposition 1 of the conference paper",
        "Let $n$ independent voters each have accuracy $p$. If the probability of a correct "
        "decision is the proportion of correct votes, the ensemble's accuracy $q$ is $p$.",
        [papers.LINEAR_PROFILE],
    ),
    NamedResult(
        "cor-3.1",
        "A profile above the linear one is no less accurate than one voter",
        "Corollary 3.1 of the journal paper; Corollary 1 of the conference paper",
        "Let $n$ independent voters each have accuracy $p$. If the probability of a correct "
        "decision is at least the proportion of correct votes, the ensemble's accuracy $q$ is at "
        "least $p$.",
        [papers.ABOVE_LINEAR],
    ),
    NamedResult(
        "thm-3.1",
        "When the ensemble is no less accurate than one voter",
        "Theorem 3.1 of the journal paper; Theorem 1 of the conference paper",
        "Let $n$ independent voters each have an accuracy $p$ of at least $1/2$. Suppose that the "
        r"profile satisfies $w_k + w_{n-k} \ge 1$ for all $k$, and $w_k \ge k/n$ for $k \ge n/2$; "
        "for smaller $k$ it may be below $k/n$. Then the ensemble's accuracy $q$ is at least $p$.",
        [papers.PAIRED_PROFILE],
    ),
    NamedResult(
        "cor-3.2",
        "A majority is no less accurate than one voter",
        "Corollary 3.2 of the journal paper; Corollary 2 of the conference paper",
        "Let an odd number $n$ of independent voters each have an accuracy $p$ of at least $1/2$. "
        "The accuracy $q$ of their majority is at least $p$.",
        [papers.MAJORITY],
    ),
    NamedResult(
        "lemma-3.2",
        "A binomial tail increases with the success probability",
        "Lemma 3.2 of the journal paper, after Gilat; Lemma 3 of the conference paper",
        "For $l$ from 1 to $t$, the probability of at least $l$ successes in $t$ independent "
        "trials is a strictly increasing function of the success probability.",
        [papers.INCREASING_TAIL],
    ),
    NamedResult(
        "thm-3.2",
        "Higher accuracy gives stochastic dominance over repeated runs",
        "Theorem 3.2 of the journal paper; Theorem 2 of the conference paper",
        "Run an ensemble of accuracy $q$ and a single voter of accuracy $p$, each $t$ times "
        "independently. For $l$ from 1 to $t$, the ensemble is at least as likely as the voter to "
        r"be correct $l$ or more times if and only if $q \ge p$.",
        [papers.REPEATED_RUNS],
    ),
    NamedResult(
        "prop-4.1",
        "Under a linear profile all tables have the same accuracy",
        "Proposition 4.1 of the journal paper; Proposition 2 of the conference paper",
        _TABLE_PREAMBLE
        + "Under the linear profile, $w_k = k/n$, the expected number of correct decisions is $r$.",
        [papers.LINEAR_TABLE],
    ),
    NamedResult(
        "thm-4.1",
        "The pattern of success",
        "Theorem 4.1 of the journal paper",
        _TABLE_PREAMBLE
        + "Suppose that $w_0 = 0$, and among the counts from 1 to $n$ let $k_1$ maximise "
        "$w_k / k$. The expected number of correct decisions is at most that ratio times the "
        "number $nr$ of correct votes. If $t k_1 = nr$, the cyclic table $C$ attains the bound.",
        [papers.SUCCESS_BOUND, papers.SUCCESS_ATTAINED],
    ),
    NamedResult(
        "thm-4.2",
        "The pattern of failure",
        "Theorem 4.2 of the journal paper",
        _TABLE_PREAMBLE
        + "Suppose that $w_0 = 0$, and among the counts from 1 to $n$ let $k_2$ minimise "
        "$w_k / k$. The expected number of correct decisions is at least that ratio times the "
        "number $nr$ of correct votes. If $t k_2 = nr$, the cyclic table $C$ attains the bound.",
        [papers.FAILURE_BOUND, papers.FAILURE_ATTAINED],
    ),
    NamedResult(
        "thm-4.3",
        "Balanced columns maximise the probability that all decisions are correct",
        "Theorem 4.3 of the journal paper; Theorem 4 of the conference paper",
        _TABLE_PREAMBLE
        + r"Suppose that $nr \ge t$, and divide $nr$ by $t$ with quotient $a$ and remainder $s$. "
        "Under the linear profile, $w_k = k/n$, the probability that all $t$ decisions are correct "
        "is maximal if and only if every column has $a$ or $a + 1$ ones. The cyclic table $C$ is "
        "such a table.",
        [papers.BALANCED_BOUND, papers.BALANCED_ATTAINED],
    ),
    NamedResult(
        "thm-4.4",
        "A bound on the probability that all decisions are correct",
        "Theorem 4.4 of the journal paper, with its logarithms and its root cleared",
        _TABLE_PREAMBLE
        + "Let $w_0 = 0$ and every other $w_k$ be positive, and among the counts from 1 to $n$ let "
        "$k_0$ maximise the $k$-th root of $w_k$. The probability that all $t$ decisions are "
        "correct is at most that root to the power $nr$. If $t k_0 = nr$, the cyclic table $C$ "
        "attains the bound.",
        [papers.PRODUCT_BOUND, papers.PRODUCT_ATTAINED],
    ),
    NamedResult(
        "prop-5.1",
        "The break-even accuracy of an independent new voter",
        "Proposition 5.1 of the journal paper, which omits independence and a positive denominator",
        "Let $d_k$ be the probability that $k$ of $n$ voters are correct. Add a voter of accuracy "
        "$p$, independent of them, and let the profile change from $w$ to $v$. If the accuracy is "
        "higher when the new vote is correct than when it is incorrect, $D > 0$, then the accuracy "
        r"does not decrease if and only if $p \ge N/D$. If $v_k \le w_k \le v_{k+1}$ for all $k$, "
        "either this threshold lies in $[0, 1]$, or $D = 0$ and the accuracy is unchanged.",
        [papers.BREAK_EVEN, papers.THRESHOLD_RANGE],
    ),
    NamedResult(
        "gale-ryser",
        "The feasible margins of a (0,1)-table",
        "Gale and Ryser's theorem; Theorem 6 of the conference paper",
        "Take $n$ row sums $r_i$ from 0 to $t$, and $t$ non-increasing column sums $s_j$. A table "
        "of zeros and ones with these margins exists if and only if the totals are equal and no "
        r"prefix sum of $s$ exceeds that of the conjugate $r^{\ast}$. The greedy table $G$ is then "
        "such a table.",
        [papers.NECESSITY, papers.SUFFICIENCY],
    ),
    NamedResult(
        "equal-rows",
        "Equal row sums admit any column sums",
        "Lemma 4 of the conference paper, which omits the upper bound on the column sums",
        "Take $r$ from 0 to $t$, and any $t$ column sums $s_j$ from 0 to $n$, in any order, that "
        "sum to $nr$. There is a table of zeros and ones with these column sums whose $n$ rows "
        "have $r$ ones each: the cyclic table $C$. Such column sums also satisfy the Gale-Ryser "
        "condition, which is the paper's argument.",
        [papers.EQUAL_ROWS_TABLE, papers.EQUAL_ROWS],
    ),
    NamedResult(
        "lp-duality",
        "Weak duality for given means",
        "Weak duality for the linear program (10), (11) of the journal paper",
        "Let outcome $j$ have probability $c_j$ and score $f_j$, and let $n$ features $A_{i,j}$ "
        "have known means $p_i$. A feature may indicate that a voter, or a pair of voters, is "
        "correct. Multipliers $y_0$ and $y_i$ define the dual function, an affine function of the "
        "features. If it is at most the score at every outcome, or at least the score at every "
        "outcome, its mean bounds the expected score. So a certificate whose witness attains this "
        "dual value proves that the value is optimal.",
        [papers.LOWER_DUAL, papers.UPPER_DUAL],
    ),
    NamedResult(
        "lp-reduction",
        "Reduction to the distribution of the number of correct voters",
        "The linear program (10), (11) of the journal paper, in n + 1 variables",
        _JOINT_PREAMBLE
        + "Let voter $i$ have accuracy $p_i$. The distribution $d$ of the number of correct voters "
        "gives the same accuracy as the joint distribution, and satisfies $n$ constraints: the "
        "first $m$ accuracies sum to at most the mean of that number truncated at $m$, with "
        "equality at $m = n$.\n"
        "Conversely, scale a rational distribution and non-increasing accuracies by a common "
        "denominator $t$, so that case $j$ has $s_j$ correct voters, from 0 to $n$, and voter $i$ "
        "is correct on $r_i$ cases. If they satisfy the constraints, the greedy table $G$ has "
        "these margins. So the minimum and maximum accuracy can be computed over the distributions "
        "$d$, in $n + 1$ variables.",
        [papers.PROJECTION, papers.LIFTING],
    ),
]

_CLASSICAL_RESULTS = [
    NamedResult(
        "condorcet",
        "Condorcet's jury theorem",
        "Condorcet, Essai sur l'application de l'analyse à la probabilité des décisions rendues "
        "à la pluralité des voix (1785). The explicit bound is Chebyshev's inequality",
        "Let an odd number $2m + 1$ of independent voters have the same accuracy $p$, with "
        "$1/2 < p < 1$, and let their majority decide. Every larger odd jury is strictly more "
        "accurate, so a jury of three or more is more accurate than one voter. The probability of "
        "an incorrect majority is at most a constant divided by the jury size, so the accuracy "
        "tends to 1.",
        [classical.LARGER_JURY, classical.EXCEEDS_ONE_VOTER, classical.JURY_LIMIT],
    ),
    NamedResult(
        "even-jury",
        "An even jury is as accurate as the odd jury with one voter fewer",
        "",
        "Let an even number $2m$ of independent voters, at least two, each have accuracy $p$, and "
        "let a fair coin break ties. Their majority is exactly as accurate as that of $2m - 1$ "
        "such voters.",
        [classical.EVEN_JURY],
    ),
    NamedResult(
        "kuncheva",
        "The limits of a majority of equally accurate voters",
        "Kuncheva, Whitaker, Shipp and Duin, Limits on the majority vote accuracy in classifier "
        "fusion, Pattern Analysis and Applications 6 (2003)",
        _JOINT_PREAMBLE
        + "Let $n = 2m + 1$ be odd, and let every voter have the same accuracy $p$. The accuracy "
        "of their majority lies between $(np - m)/(m + 1)$ and $np/(m + 1)$.\n"
        "For attainment, take $t$ equally likely cases, $p = r/t$ with $r$ from 0 to $t$, and "
        "column sums $s_j$ from 0 to $n$ that sum to $nr$. If each is 0 or $m + 1$, the cyclic "
        "table $C$ attains the upper limit. If each is $m$ or $n$, it attains the lower limit.",
        [classical.MAJORITY_LIMITS, classical.SUCCESS_PATTERN, classical.FAILURE_PATTERN],
    ),
    NamedResult(
        "k-out-of-n",
        "The probability that at least l of n unequal voters are correct",
        "Rüger, Das maximale Signifikanzniveau des Tests: Lehne H0 ab, wenn k unter n gegebenen "
        "Tests zur Ablehnung führen, Metrika 25 (1978), for the upper bound",
        _JOINT_PREAMBLE
        + "Let voter $i$ have accuracy $p_i$, and take a quorum $l$ from 1 to $n$. Each $m$ from 0 "
        "to $l - 1$ gives an upper bound on the probability that at least $l$ voters are correct, "
        "in terms of the accuracies after the first $m$. Each $m$ from $l$ to $n$ gives a lower "
        "bound, in terms of the first $m$. The bounds hold for any order of the voters, and are "
        "tightest with the most accurate first.",
        [classical.QUORUM_UPPER_BOUND, classical.QUORUM_LOWER_BOUND],
    ),
    NamedResult(
        "first-order",
        "A weighted vote has at most twice the error rate of a random voter",
        "The first-order bound, as given by Masegosa, Lorenzen, Igel and Seldin, Second order "
        "PAC-Bayesian bounds for the weighted majority vote (NeurIPS 2020)",
        _JOINT_PREAMBLE
        + "Give the voters non-negative weights $v_i$ with a positive total. The probability that "
        "the incorrect voters have at least half of the weight is at most twice the error rate of "
        "one voter drawn in proportion to weight. This bounds the error rate of the weighted vote, "
        "for any tie-breaking rule and any number of classes.",
        [classical.FIRST_ORDER],
    ),
    NamedResult(
        "tandem",
        "A weighted vote has at most four times the joint error rate of a random pair",
        "Masegosa, Lorenzen, Igel and Seldin, Second order PAC-Bayesian bounds for the weighted "
        "majority vote (NeurIPS 2020)",
        _JOINT_PREAMBLE
        + "Give the voters non-negative weights $v_i$ with a positive total. Draw two voters "
        "independently, with replacement and in proportion to weight. The probability that the "
        "incorrect voters have at least half of the weight is at most four times the probability "
        "that both drawn voters are incorrect.",
        [classical.TANDEM],
    ),
    NamedResult(
        "best-voter",
        "No weights guarantee more than the best voter's accuracy",
        "",
        "Let voter $i$ of $n$ be correct on $r_i$ of $t$ cases, and none on more than $m$, with "
        "$m$ from 0 to $t$. Take any non-negative weights $v_i$ with a positive total. There is a "
        "table with these accuracies, the same for all weights, in which the correct voters have "
        "at least half of the weight on at most $m$ cases. So given only the accuracies, no "
        "weighted majority is guaranteed to exceed the best voter's accuracy, even if every tie is "
        "broken correctly.",
        [classical.BEST_VOTER],
    ),
]

_DUALITY_RESULTS = [
    NamedResult(
        "range-duality",
        "Weak duality for ranges and moments",
        "",
        "Let outcome $j$ have probability $c_j$ and score $f_j$, and let the means of $n$ features "
        "$A_{i,j}$ lie in ranges from $a_i$ to $b_i$. Multipliers $y_0$ and $y_i$ define the dual "
        "function, an affine function of the features. If it is at most the score at every "
        "outcome, the minimum of its mean over the ranges is a lower bound on the expected score.\n"
        "For voters, column $j$ of the table $T$ indicates the correct voters. The means are then "
        "the accuracies, and the moments $M_1$ to $M_m$, with $m$ at most $n$, in ranges from "
        "$L_r$ to $U_r$; an unknown moment has the multiplier $z_r = 0$. Order the voters by "
        "non-increasing multiplier. It then suffices that the maximum of the dual function given "
        "$k$ correct voters is at most $w_k$.\n"
        "For an upper bound, negate the scores and the multipliers. With zero scores, a positive "
        "bound shows that the ranges are infeasible.",
        [duality.RANGE_DUAL, duality.MOMENT_DUAL],
    ),
    NamedResult(
        "weight-duality",
        "Weak duality for a weighted vote",
        "",
        _JOINT_PREAMBLE
        + "Let their accuracies lie in ranges from $a_i$ to $b_i$. Give them non-negative integer "
        "weights $v_i$ that sum to at most $W$, and let $w_s$ be the score when the correct voters "
        "have weight $s$. If $y_0$ plus the knapsack value $K_{n,s}$ is at most $w_s$ for every "
        "$s$, the multipliers $y_i$ give a lower bound on the expected score, with each accuracy "
        "at the end of its range that minimises the bound.\n"
        "This holds for every number $P$, which represents infinity: for large $P$, the condition "
        "holds at every weight that no set of voters has. For an upper bound, negate the scores "
        "and the multipliers.",
        [duality.WEIGHT_DUAL],
    ),
    NamedResult(
        "audit-duality",
        "Weak duality for unlabelled votes",
        "",
        "The votes of $n$ voters form $m$ patterns, and the true labels are unknown. Outcome $j$ "
        "is one possible label for the pattern $s_j$: column $j$ of $T$ indicates the voters that "
        "are then correct, the rule then scores $f_j$, and an unknown proportion $c_j$ of all "
        "cases has that pattern and that label.\n"
        "Let the accuracies lie in ranges from $a_i$ to $b_i$. Take any multipliers $y_i$, and let "
        "$z_k$ be at most the score minus the multipliers of the correct voters, at every outcome "
        "of pattern $k$. The rule's accuracy is at least the mean of $z$ over the observed "
        "patterns, plus the sum over the voters of the smaller of $y_i a_i$ and $y_i b_i$. For an "
        "upper bound, negate the scores and the multipliers.",
        [duality.AUDIT_DUAL],
    ),
    NamedResult(
        "table-duality",
        "Cutting planes and supporting lines bound the score of a table",
        "The cuts are those of Chvátal, Edmonds polytopes and a hierarchy of combinatorial "
        "problems, Discrete Mathematics 4 (1973)",
        "Let non-negative integers $x_j$ satisfy the first $m$ of $n$ inequalities with integer "
        "coefficients. For a table they count the columns of each sum, and the given inequalities "
        "are those of lp-reduction, with an equation written as two. Let each later inequality be "
        "a cut: combine the earlier ones with non-negative multipliers $U_{i,l}$, raise the "
        "coefficients to integers, and round the right-hand side up. Then any non-negative "
        "multipliers $y_i$ whose combined coefficient of each $x_j$ is at most the score $f_j$ "
        "give a lower bound on the total score.\n"
        "A supporting line requires only the number of ones: let $t$ column sums $s_j$ lie from "
        "$l$ to $m$, within 0 to $n$, and let the profile there lie on or above the line through "
        "its values at two counts $a < b$. Then the total score is at least the total under that "
        "line.\n"
        "For an upper bound, negate the scores. The certificates for products, and those that "
        "round the line's value or continue with a search over the column sums, depend on further "
        "arguments that are not proved here.",
        [duality.CUT_DUAL, duality.LINE_DUAL],
    ),
]

_PROVED_RESULTS = _PAPER_RESULTS + _CLASSICAL_RESULTS + _DUALITY_RESULTS

TRUE_RESULTS = {result.name: result for result in _PROVED_RESULTS}
FALSE_RESULTS = {result.name: result for result in ERRATA}
ALIASES = {
    "conference-lemma-1": "lemma-3.1",
    "conference-lemma-2": "lemma-3.1",
    "conference-prop-1": "prop-3.1",
    "conference-cor-1": "cor-3.1",
    "conference-thm-1": "thm-3.1",
    "conference-cor-2": "cor-3.2",
    "conference-lemma-3": "lemma-3.2",
    "conference-thm-2": "thm-3.2",
    "conference-prop-2": "prop-4.1",
    "conference-thm-4": "thm-4.3",
    "conference-thm-6": "gale-ryser",
    "conference-lemma-4": "equal-rows",
}


def find_result(name: str) -> NamedResult:
    """Return the result with this ``name`` or alias, ignoring case.

    >>> find_result("Conference-Thm-1").name
    'thm-3.1'
    """
    results = (
        TRUE_RESULTS
        | FALSE_RESULTS
        | {alias: TRUE_RESULTS[target] for alias, target in ALIASES.items()}
    )
    key = name.strip().lower() if isinstance(name, str) else ""
    if key not in results:
        closest = get_close_matches(key[:100], results, cutoff=0)
        raise InputError(
            f"name must be a known result, got {format_value(name)}; "
            f"the closest are {', '.join(closest)}"
        )
    return results[key]
