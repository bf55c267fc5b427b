"""Parse the printed formulas with sympy, and check that they prove what they claim."""

import re
from fractions import Fraction
from itertools import compress, product
from math import comb, prod

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactvote import (
    ImpossibleFiguresError,
    InputError,
    LimitError,
    Profile,
    ProfileRange,
    bounds,
    break_even,
    explain,
    extremal_table,
)
from exactvote.theorems.printing.document import Display, Grid, Math, Step

EXACT_MEANS = {"1": [1], "a1": ["4/5"], "a2": ["7/10"], "a3": ["3/5"]}
FACTOR_PATTERN = re.compile(
    r"\\frac\{(?P<numerator>\d+)\}\{(?P<denominator>\d+)\}"
    r"|(?P<letter>[a-z])_\{(?P<index>\d+)\}"
    r"|(?P<integer>\d+)"
    r"|(?P<k>\bk\b|(?<=\d)k)"
)

probabilities = st.fractions(0, 1, max_denominator=7)


def parse_factor(match):
    if match["k"]:
        return sympy.Symbol("k")
    if match["letter"]:
        return sympy.Symbol(match["letter"] + match["index"])
    return sympy.Rational(match["numerator"] or match["integer"], match["denominator"] or 1)


def parse_polynomial(latex):
    """Return the sum of products that ``latex`` prints."""
    latex = re.sub(r"\\(begin|end)\{aligned\}|\\\\|&|\\quad", "", latex)
    total = 0
    for sign, term in re.findall(r"([-+]?)([^-+]+)", latex.strip()):
        total += int(sign + "1") * prod(map(parse_factor, FACTOR_PATTERN.finditer(term)))
    return total


def parse_sides(display):
    """Return each side of the equation ``display`` except the first."""
    return [parse_polynomial(side) for side in display.latex.split("=")[1:]]


def parse_grid(grid):
    return [
        [parse_polynomial(cell.latex) if isinstance(cell, Math) else sympy.oo for cell in row]
        for row in grid.rows
    ]


def find_blocks(section, block_type):
    return [
        block
        for step in section.blocks
        if isinstance(step, Step)
        for block in step.blocks
        if isinstance(block, block_type)
    ]


@settings(max_examples=25)
@given(st.data(), st.integers(2, 5), st.booleans())
def test_explain_prints_valid_proof_of_bounds(data, n, with_pair):
    profile = data.draw(st.lists(probabilities, min_size=n + 1, max_size=n + 1))
    accuracies = data.draw(st.lists(probabilities, min_size=n, max_size=n))
    pairs = {(0, 1): accuracies[0] * accuracies[1]} if with_pair else None
    result = bounds(profile, accuracies, pairs)
    symbols = sympy.symbols(f"a1:{n + 1}")
    for section, bound, select_extreme in zip(
        explain(result).sections[2:], (result.min, result.max), (max, min), strict=True
    ):
        dual, dual_value, witness_value = find_blocks(section, Display)
        extremes, witness = map(parse_grid, find_blocks(section, Grid))
        for k, extreme, score in extremes:
            patterns = (a for a in product((sympy.S.Zero, sympy.S.One), repeat=n) if sum(a) == k)
            assert extreme == select_extreme(
                sympy.S(parse_sides(dual)[0]).subs(zip(symbols, a, strict=True)) for a in patterns
            )
            assert select_extreme(extreme, score) == score == profile[k]
        values = parse_sides(dual_value) + parse_sides(witness_value)
        assert set(values) == {sympy.Rational(bound.value)}
        assert [sum(row[0] * row[1 + i] for row in witness) for i in range(n)] == accuracies
        assert sum(row[0] * profile[row[-1]] for row in witness) == bound.value


def check_dual_steps(section, means, weights, target, select_extreme=max):
    """Check steps 1 to 3 of ``section``, given the ranges of ``means``; return their bound."""
    dual_display, dual_value, *_ = find_blocks(section, Display)
    [dual] = parse_sides(Display(dual_display.latex.replace("w_k", "w_{0}")))
    scores_by_weight = {}
    for a in product((0, 1), repeat=len(weights)):
        weight = sum(compress(weights, a))
        values = {f"a{i + 1}": is_correct for i, is_correct in enumerate(a)}
        values |= {f"m{r}": sympy.Rational(comb(sum(a), r), comb(len(a), r)) for r in (2, 3)}
        values["w0"] = sympy.Rational(Profile.majority(sum(weights))[weight])
        scores_by_weight.setdefault(weight, []).append(dual.subs(values))
    rows = parse_grid(find_blocks(section, Grid)[0])
    assert rows == [
        [weight, select_extreme(scores), target(weight)]
        for weight, scores in sorted(scores_by_weight.items())
    ]
    assert all(select_extreme(extreme, limit) == limit for _, extreme, limit in rows)
    select_worst = {max: min, min: max}[select_extreme]
    value = sum(
        select_worst(y * sympy.Rational(endpoint) for endpoint in means[str(symbol)])
        for symbol, y in dual.as_coefficients_dict().items()
    )
    assert set(parse_sides(dual_value)) == {value}
    return value


def test_explain_prints_valid_proof_with_ranges_moments_and_weights():
    means = EXACT_MEANS | {"a1": ["7/10", "4/5"], "m2": ["1/2", "11/20"], "m3": ["2/5"]}
    moments = {2: means["m2"], 3: "2/5"}
    weights = [2, 1, 1]
    profile = Profile.majority(4)
    result = bounds(profile, [means["a1"], 0.7, 0.6], moments=moments, weights=weights)
    lower, upper = explain(result).sections[2:]
    assert check_dual_steps(lower, means, weights, profile.__getitem__) == result.min.value
    assert check_dual_steps(upper, means, weights, profile.__getitem__, min) == result.max.value
    assert set(parse_sides(find_blocks(lower, Display)[3])) == {sympy.Rational(2, 5)}


def test_explain_prints_valid_proof_of_infeasibility():
    with pytest.raises(ImpossibleFiguresError) as error_info:
        bounds(Profile.majority(3), [0.8, 0.7, 0.6], moments={2: 0.7})
    proof = explain(error_info.value).sections[2]
    assert check_dual_steps(proof, EXACT_MEANS | {"m2": ["7/10"]}, [1] * 3, lambda k: 0) > 0


def test_explain_prints_valid_proof_of_break_even():
    result = break_even(Profile.majority(3), [0.8, 0.7, 0.6])
    proof = explain(result).sections[2]
    means = EXACT_MEANS | {"w0": [0, "4/5"]}
    min_moment = check_dual_steps(proof, means, [1] * 3, lambda k: Fraction(comb(k, 2), 3))
    *_, witness_moment, witness_accuracy = find_blocks(proof, Display)
    assert set(parse_sides(witness_moment)) == {min_moment}
    assert max(parse_sides(witness_accuracy)) <= sympy.Rational(4, 5)
    assert "beats every voter" in explain(break_even([0.9, 1, 1], [0.5, 0.5])).markdown()


@st.composite
def draw_extremal_table(draw, objective):
    n = draw(st.integers(1, 6))
    t = draw(st.sampled_from([1, 2, 3, 5, 8, 31, 1001]))
    row_sums = draw(st.lists(st.integers(0, t), min_size=n, max_size=n))
    if objective == "product" or draw(st.booleans()):
        row_sums = row_sums[:1] * n
    profile = draw(st.lists(probabilities, min_size=n + 1, max_size=n + 1))
    return extremal_table(profile, row_sums, t, draw(st.sampled_from(["min", "max"])), objective)


@settings(max_examples=300)
@given(st.sampled_from(["sum", "product"]).flatmap(draw_extremal_table))
def test_explain_prints_valid_proof_of_table(result):
    proof = explain(result).sections[1]
    grids = {grid.header[-1][0].latex: grid for grid in find_blocks(proof, Grid)}
    n = result.profile.n
    is_sum = result.objective == "sum"
    columns = parse_grid(grids["k"])
    assert tuple(sum(row[0] * row[1 + i] for row in columns) for i in range(n)) == result.row_sums
    if "e_k" in grids:
        losses = {row[0]: row[-1] for row in parse_grid(grids["e_k"])}
        assert min(losses.values()) == (0 if is_sum else 1)
    if "c(s)" in grids:
        distances = [row[1] for row in parse_grid(grids["c(s)"])]
        low = int(re.search(r"u_j - (\d+)", explain(result).markdown())[1])
        for (s, distance), (k, loss) in product(enumerate(distances), losses.items()):
            upper_bound = distance + loss if is_sum else distance * loss
            assert distances[(s + k - low) % len(distances)] <= upper_bound
    if "V" in grids:
        values = [row[1] for row in parse_grid(grids["V"])]
        assert (max if result.goal == "max" else min)(values) == result.value


def test_explain_prints_valid_cuts():
    result = extremal_table([0.75, 0.1, 0.1, 0.8, 0.05], [862, 388, 596, 301], 1001)
    forms = {}
    cut_count = 0
    *definitions, identity, _ = find_blocks(explain(result).sections[1], Display)
    for display in definitions:
        symbol = sympy.Symbol("".join(re.search(r"([xsc])_\{(\d+)\}", display.latex).groups()))
        forms[symbol] = parse_sides(display)[-1]
        if symbol.name[0] == "c":
            cut_count += 1
            assert parse_sides(display)[0].subs(forms).expand() == forms[symbol]
            coefficients = forms[symbol].as_coefficients_dict().values()
            assert all(coefficient.is_integer for coefficient in coefficients)
    score = sum(w * sympy.Symbol(f"x{k}") for k, w in enumerate(result.profile))
    assert cut_count
    assert (parse_sides(identity)[-1] - score).subs(forms).expand() == 0


def test_explain_lists_witness_runs_when_voters_are_many():
    profiles = ProfileRange(Profile.majority(40, "lose"), Profile.majority(40, "win"))
    result = bounds(profiles, [Fraction(40 + i, 100) for i in range(40)])
    runs = parse_grid(find_blocks(explain(result).sections[2], Grid)[1])
    lengths = [
        sum(stop - start for voter, start, stop in runs if voter == i + 1) for i in range(40)
    ]
    assert tuple(lengths) == result.accuracies


def test_bounds_command_prints_proof_as_markdown_or_latex(cli):
    assert r"\frac{11}{20} \le q \le 1" in cli("bounds", 0.7, 0.7, 0.7, "--explain").out
    assert cli("bounds", 0.7, "--latex").out.startswith(r"\documentclass")


def test_explain_rejects_unsupported_or_oversized_result():
    with pytest.raises(InputError, match=r"result must be the result of .* got 'thm-3.1'"):
        explain("thm-3.1")
    with pytest.raises(LimitError, match="certificate"):
        explain(bounds(Profile.majority(2_000), [0.7] * 2_000))
