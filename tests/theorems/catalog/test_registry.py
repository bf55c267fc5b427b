"""A result's description omits no hypothesis: each one matches a phrase in it."""

import re
from dataclasses import replace

import pytest

from exactvote.theorems.catalog import classical, duality, papers
from exactvote.theorems.catalog.registry import TRUE_RESULTS
from exactvote.theorems.kernel import get_canonical_id
from exactvote.theorems.language import between, both, each
from exactvote.theorems.notation import (
    T,
    ell,
    has_equal_rows,
    is_binary,
    is_linear,
    j,
    m,
    n,
    p,
    r,
    t,
    w,
    x,
    y,
)
from exactvote.theorems.terms import And, equal


def match_hypotheses(part, *phrases):
    """Pair the last hypotheses of the statement ``part`` with ``phrases``."""
    return zip(part.hypotheses[-len(phrases) :], phrases, strict=True)


# Each regular expression, with @ for a dollar sign, describes every conjunct of its formula.
PHRASES = [
    (n >= 1, r"@n@ (\w+ )?(voters|rows?|features)|of @n@ be"),
    (t >= 1, r"@t@ ([\w-]+ )*(cases|column sums)|the table @T@"),
    (between(0, r, t), r"@r@ of @t@ cases|@r@ from 0 to @t@"),
    (between(0, p, 1), r"accuracy @p@"),
    (between(0, papers.free_q, 1), r"accuracy @q@"),
    (p >= papers.HALF, r"@p@ of at least @1/2@"),
    (classical.is_competent, "@1/2 < p < 1@"),
    (is_linear, r"is the proportion of correct votes|linear profile, @w_k = k/n@"),
    *match_hypotheses(papers.ABOVE_LINEAR, "is at least the proportion of correct votes"),
    *match_hypotheses(
        papers.PAIRED_PROFILE,
        r"@w_k \+ w_\{n-k\} \\ge 1@ for all",
        r"@w_k \\ge k/n@ for @k \\ge n/2@",
    ),
    (classical.is_odd, r"odd number|@n = 2m \+ 1@"),
    *match_hypotheses(papers.MAJORITY, "their majority"),
    (between(1, ell, t), r"@l@ from 1 to @t@"),
    (both(x >= 0, x < y, y <= 1), "strictly increasing function of the success probability"),
    (is_binary(T), r"the table @T@|table of zeros and ones"),
    (has_equal_rows(T), r"each of @n@ voters be correct on @r@"),
    (equal(w(0), 0), r"@w_0 = 0@"),
    *match_hypotheses(
        papers.SUCCESS_BOUND, r"from 1 to @n@ let @k_1@", r"@k_1@ maximise @w_k / k@"
    ),
    *match_hypotheses(
        papers.FAILURE_BOUND, r"from 1 to @n@ let @k_2@", r"@k_2@ minimise @w_k / k@"
    ),
    *match_hypotheses(
        papers.PRODUCT_BOUND, "@w_k@ be positive", "from 1 to @n@ let @k_0@", "@k_0@ maximise"
    ),
    *((equal(t * k, n * r), f"@t {k.name} = nr@") for k in (papers.k_0, papers.k_1, papers.k_2)),
    (papers.a >= 1, r"@nr \\ge t@"),
    (
        both(equal(n * r, papers.a * t + papers.s), papers.s >= 0, papers.s < t),
        "quotient @a@ and remainder @s@",
    ),
    (papers.sensitivity > 0, "@D > 0@"),
    *match_hypotheses(
        papers.THRESHOLD_RANGE, "@d_k@ be the probability", r"@v_k \\le w_k \\le v_\{k\+1\}@"
    ),
    *match_hypotheses(
        papers.NECESSITY, "table .* with these margins", "table .* with these margins"
    ),
    *match_hypotheses(
        papers.SUFFICIENCY,
        "@r_i@ from 0 to @t@",
        "non-increasing column",
        "no prefix sum",
        "totals are equal",
    ),
    *match_hypotheses(papers.EQUAL_ROWS, r"@s_j@ (correct voters, )?from 0 to @n@", "sum to @nr@"),
    (both(*papers.is_distribution), "probability @c_j@|proportion @c_j@ of all cases"),
    (papers.has_means(papers.A), "known means @p_i@"),
    (papers.has_means(T), "accuracy @p_i@"),
    *match_hypotheses(papers.LOWER_DUAL, "at most the score at every outcome"),
    *match_hypotheses(papers.UPPER_DUAL, "at least the score at every outcome"),
    *match_hypotheses(
        papers.LIFTING,
        "non-increasing accuracies",
        "satisfy the constraints",
        "satisfy the constraints",
    ),
    (m < ell, "larger odd jury|@m@ from 0 to @l - 1@"),
    (m >= 0, "@m@ from 0|moments @M_1@ to @M_m@"),
    (m >= 1, "three or more|at least two|@m@ patterns|the first @m@ of @n@"),
    (between(1, ell, n), "@l@ from 1 to @n@"),
    (between(ell, m, n), "@m@ from @l@ to @n@|from @l@ to @m@, within 0 to @n@"),
    (classical.MAJORITY_LIMITS.hypotheses[-2], "the same accuracy @p@"),
    *match_hypotheses(classical.SUCCESS_PATTERN, r"each is 0 or @m \+ 1@"),
    *match_hypotheses(classical.FAILURE_PATTERN, "each is @m@ or @n@"),
    *match_hypotheses(classical.TANDEM, "non-negative weights @v_i@", "a positive total"),
    *match_hypotheses(classical.BEST_VOTER, "@m@ from 0 to @t@", "none on more than @m@"),
    *((duality.has_ranges(table), "ranges from @a_i@ to @b_i@") for table in (T, papers.A)),
    *match_hypotheses(
        duality.MOMENT_DUAL,
        "@m@ at most @n@",
        "from @L_r@ to @U_r@",
        "non-increasing multiplier",
        "at most @w_k@",
    ),
    *match_hypotheses(
        duality.WEIGHT_DUAL,
        "non-negative integer weights @v_i@",
        "at most @W@",
        "at most @w_s@",
    ),
    (each(j, 1, t, between(1, papers.columns(j), m)), "the pattern @s_j@"),
    *match_hypotheses(duality.AUDIT_DUAL, "@z_k@ be at most the score minus the multipliers"),
    *match_hypotheses(
        duality.CUT_DUAL,
        "the first @m@ of @n@",
        "non-negative integers @x_j@",
        "satisfy the first @m@",
        r"non-negative multipliers @U_\{i,l\}@",
        "raise the coefficients",
        "round the right-hand side up",
        "non-negative multipliers @y_i@",
        "at most the score @f_j@",
    ),
    *match_hypotheses(
        duality.LINE_DUAL,
        "two counts @a < b@",
        "within 0 to @n@",
        "lie from @l@ to @m@",
        "on or above the line",
    ),
]


def flatten_conjuncts(formula):
    if isinstance(formula, And):
        return [conjunct for part in formula.conjuncts for conjunct in flatten_conjuncts(part)]
    return [formula]


def find_undescribed(result):
    """Return the conjuncts of the hypotheses of ``result`` that its description omits."""
    described_ids = {
        get_canonical_id(conjunct)
        for formula, phrase in PHRASES
        if re.search(phrase.replace("@", r"\$"), result.description)
        for conjunct in flatten_conjuncts(formula)
    }
    stated = (
        conjunct
        for part in result.parts
        for conjunct in flatten_conjuncts(And(tuple(part.hypotheses)))
    )
    return [conjunct for conjunct in stated if get_canonical_id(conjunct) not in described_ids]


@pytest.mark.parametrize("name", TRUE_RESULTS)
def test_description_covers_every_hypothesis(name):
    assert not find_undescribed(TRUE_RESULTS[name])


@pytest.mark.parametrize(
    ("name", "phrase", "hypothesis"),
    [("thm-4.1", "$w_0 = 0$", equal(w(0), 0)), ("thm-4.3", r"$nr \ge t$", papers.a >= 1)],
)
def test_missing_phrase_is_detected(name, phrase, hypothesis):
    shortened = replace(
        TRUE_RESULTS[name], description=TRUE_RESULTS[name].description.replace(phrase, "")
    )
    assert set(map(get_canonical_id, find_undescribed(shortened))) == {get_canonical_id(hypothesis)}
