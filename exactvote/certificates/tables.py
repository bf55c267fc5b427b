"""Check an extremal table: its witness scores the value, and no table with its rows does better.

Optimality is proved by cutting planes, or by a supporting line of the profile.
docs/table-methods.md has the two lemmas that the proof by a line relies on.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import accumulate, chain, pairwise
from operator import add, mul
from typing import Any, NamedTuple

from flint import fmpq, fmpz

from ..errors import LimitError
from ..rational import MAX_TOTAL_DIGITS, ScaledVector, to_fraction, to_text
from . import schema
from .bounds import Runs, count_columns_by_sum
from .schema import parse_fields, parse_integer, parse_list, parse_rational, require_valid

MAX_COLUMNS = 10**30
MAX_PRODUCT_DIGITS = 20_000_000
MAX_SEARCHED_ROWS = 1_000
MAX_SEARCH_DIGITS = 2_000_000_000  # n squared, times the digits of the products that are compared
MAX_UNEQUAL_ROWS = 200

type AffineForm = list[fmpq]
"""A constant, then a coefficient for each of x2, ..., xn, where xk columns have k ones."""


class TableClaim(NamedTuple):
    """A table problem and its optimal value; the field names are keys of the certificate."""

    profile: list[fmpq]
    row_sums: list[int]
    cases: int
    goal: str
    objective: str
    value: fmpq

    @property
    def result(self) -> Fraction:
        return to_fraction(self.value)


def check_table(body: dict[str, Any]) -> TableClaim:
    """Check the witness and the optimality proof in the ``body`` of a table certificate."""
    profile, row_sums, t, goal, objective, value, witness, counts, proof = parse_fields(
        body, "the certificate", *TableClaim._fields, "witness", "counts", "proof"
    )
    t = parse_integer(t, "cases", 1, MAX_COLUMNS)
    entries = parse_list(row_sums, "row_sums")
    row_sums = [parse_integer(entry, f"row_sums[{i}]", 0, t) for i, entry in enumerate(entries)]
    schema.require_true(bool(row_sums), "row_sums must not be empty")
    profile = schema.parse_probabilities(profile, "profile", len(row_sums) + 1)
    require_valid(goal in ("max", "min"), "goal must be max or min", goal)
    require_valid(objective in ("sum", "product"), "objective must be sum or product", objective)

    actual_counts = count_columns_by_sum(_parse_rows(witness, row_sums, t), [1] * len(row_sums), t)
    json_counts = {str(k): count for k, count in actual_counts.items()}
    require_valid(counts == json_counts, "counts must match the witness's column sums", counts)
    score = score_columns(profile, actual_counts, objective == "product")
    if value != to_text(score):  # a product can exceed the length limit of the number parser
        schema.require_equal(score, parse_rational(value, "value"), "the witness's score")
    claim = TableClaim(profile, row_sums, t, goal, objective, score)
    if isinstance(proof, Mapping) and "line" in proof:
        _check_line(claim, *parse_fields(proof, "proof", "line"))
    else:
        check_cuts(claim, *parse_fields(proof, "proof", "cuts", "shortfall"))
    return claim


def _parse_rows(witness: Any, row_sums: list[int], t: int) -> list[Runs]:
    rows = []
    for i, row in enumerate(parse_list(witness, "witness", len(row_sums))):
        location = f"witness[{i}]"
        runs = (parse_list(run, f"a run in {location}", 2) for run in parse_list(row, location))
        subject = f"each endpoint in {location}"
        endpoints = [parse_integer(x, subject, 0, t) for x in chain.from_iterable(runs)]
        is_ascending = all(a < b for a, b in pairwise(endpoints))
        require_valid(is_ascending, f"{subject} must exceed the previous one", row)
        row_sum = sum(endpoints[1::2]) - sum(endpoints[::2])
        require_valid(row_sum == row_sums[i], f"{location} must have {row_sums[i]} ones", row_sum)
        rows.append(list(zip(endpoints[::2], endpoints[1::2], strict=True)))
    return rows


def score_columns(
    profile: Sequence[fmpq] | Mapping[int, fmpq], counts: Mapping[int, int], is_product: bool
) -> fmpq:
    """Sum, or multiply if ``is_product``, ``profile[k]`` over ``counts[k]`` columns for each k."""
    terms = [(profile[k], count) for k, count in counts.items() if count]
    if not is_product:
        return sum((score * count for score, count in terms), fmpq(0))
    if not all(score for score, _ in terms):
        return fmpq(0)
    terms = [(score, count) for score, count in terms if score != 1]
    bit_count = sum(count * int(score.q.bit_length()) for score, count in terms)
    if bit_count * 3 // 10 > MAX_PRODUCT_DIGITS:
        raise LimitError(
            f"the exact product would have over {MAX_PRODUCT_DIGITS:,} digits; use fewer cases or "
            "the sum objective, for which bounds also gives the optimum over any number of cases"
        )
    factors = sorted((score**count for score, count in terms), key=fmpq.height_bits)
    return reduce(mul, factors, fmpq(1))


def check_cuts(claim: TableClaim, cuts: Any, gap_weights: Any) -> dict[str, AffineForm]:
    """Check that every table differs from the value of ``claim`` by a sum of nonnegative terms.

    The terms are ``gap_weights`` times integer variables, whose forms are returned: the column
    counts x, the slacks s of the Gale-Ryser inequalities, and the slacks c of ``cuts``.
    """
    n = len(claim.row_sums)
    total = sum(claim.row_sums)
    require_valid(claim.objective == "sum", "proof.cuts requires objective sum", claim.objective)
    require_valid(n <= MAX_UNEQUAL_ROWS, f"proof.cuts is limited to {MAX_UNEQUAL_ROWS} rows", n)
    free_sums = range(2, n + 1)
    base_forms = {
        "x0": [claim.cases - total, *(k - 1 for k in free_sums)],
        "x1": [total, *(-k for k in free_sums)],
        **{f"x{j}": [0, *(int(k == j) for k in free_sums)] for j in free_sums},
    }
    for j, prefix_sum in enumerate(accumulate(sorted(claim.row_sums, reverse=True)[:-1]), 1):
        base_forms[f"s{j}"] = [total - prefix_sum, *(min(k, j) - k for k in free_sums)]
    forms = {name: list(map(fmpq, form)) for name, form in base_forms.items()}

    def combine_forms(weights: Any, constant: fmpq, location: str) -> AffineForm:
        require_valid(isinstance(weights, Mapping), f"{location} must have named weights", weights)
        form = [constant, *(fmpq(0) for _ in free_sums)]
        for name, value in weights.items():
            require_valid(name in forms, f"{location} must use variables defined before it", name)
            weight = parse_rational(value, f"the weight of {name} in {location}")
            require_valid(weight >= 0, f"the weight of {name} in {location} must be >= 0", weight)
            form = [a + weight * b for a, b in zip(form, forms[name], strict=True)]
        return form

    for index, cut in enumerate(parse_list(cuts, "proof.cuts"), 1):
        location = f"cut c{index}"
        weights, rhs = parse_fields(cut, location, "weights", "least")
        rhs = parse_rational(rhs, f'"least" of {location}')
        require_valid(0 < rhs < 1, f'"least" of {location} must be strictly between 0 and 1', rhs)
        form = forms[f"c{index}"] = combine_forms(weights, -rhs, location)
        require_valid(all(a.q == 1 for a in form), f"{location} must have integer terms", form)
    profile_weights = {f"x{k}": score for k, score in enumerate(claim.profile)}
    excess = combine_forms(profile_weights, -claim.value, "profile")
    sign = -1 if claim.goal == "max" else 1
    gap = [sign * a for a in combine_forms(gap_weights, fmpq(0), "proof.shortfall")]
    schema.require_true(excess == gap, "proof.shortfall must equal each table's optimality gap")
    return forms


def _check_line(claim: TableClaim, line: Any) -> None:
    """Check that no column sums with the same total do better, whatever the row sums are."""
    n = len(claim.row_sums)
    t = claim.cases
    total = sum(claim.row_sums)
    feasible_sums = compute_feasible_sums(n, t, total)
    if line is None:
        _check_degenerate_product(claim, feasible_sums)
        return
    endpoints = parse_list(line, "proof.line", 2)
    low, high = (parse_integer(endpoint, "an entry of proof.line", 0, n) for endpoint in endpoints)
    spans_mean = low < high and low * t <= total <= high * t
    require_valid(spans_mean, "proof.line must ascend and enclose the mean column sum", line)
    is_product = claim.objective == "product"
    span = high - low
    w = claim.profile
    ratios = [(int(score.p), int(score.q)) for score in w]
    scores, denominator = ScaledVector.from_ratios(ratios, MAX_TOTAL_DIGITS)
    validate_search_size(is_product, n, denominator, column_count=1)
    sign = 1 if claim.goal == "max" else -1
    if is_product:
        require_valid(bool(w[low] and w[high]), "proof.line must join nonzero profile values", line)
    gap: fmpq | int
    for k in feasible_sums:
        if is_product:
            gap = w[low] ** (high - k) * w[high] ** (k - low) - w[k] ** span
        else:
            gap = scores[low] * (high - k) + scores[high] * (k - low) - scores[k] * span
        schema.require_true(sign * gap >= 0, f"the profile crosses proof.line at k={k}")

    if not is_product:
        relaxed_value = (w[low] * (high * t - total) + w[high] * (total - low * t)) / span
        if sign * (relaxed_value - claim.value) * denominator < 1:
            return  # every table scores a multiple of 1 / denominator
    # Some optimal table differs in at most 2n columns from the base table, whose columns have the
    # sums low and high, except for one that takes the remainder.
    high_count, remainder = divmod(total - low * t, span)
    fixed_counts = {low: t - high_count, high: high_count}
    optimum = fmpq(1 if is_product else 0)
    if remainder:
        fixed_counts = {low: max(0, t - high_count - 1 - 2 * n), high: max(0, high_count - 2 * n)}
        free_count = t - sum(fixed_counts.values())
        free_total = total - low * fixed_counts[low] - high * fixed_counts[high]
        requirement = f"the search for proof.line is limited to {MAX_SEARCHED_ROWS:,} rows"
        require_valid(n <= MAX_SEARCHED_ROWS, requirement, n)
        validate_search_size(is_product, n, denominator, free_count)
        scale = denominator**free_count if is_product else denominator
        optimum = fmpq(_search_columns(claim, scores, free_count, free_total), scale)
    if not is_product:
        optimum += score_columns(w, fixed_counts, is_product)
    elif optimum:  # the other factor can be too long to compute
        optimum *= score_columns(w, fixed_counts, is_product)
    schema.require_equal(optimum, claim.value, "the optimum over column sums with this total")


def compute_feasible_sums(n: int, t: int, total: int) -> range:
    """Return the sums that a column can have in an ``n`` by ``t`` table with ``total`` ones."""
    return range(max(0, total - n * (t - 1)), min(n, total) + 1)


def _check_degenerate_product(claim: TableClaim, feasible_sums: range) -> None:
    """Check that the zeros of the profile determine the product, so that no line is needed."""
    mean = fmpq(sum(claim.row_sums), claim.cases)
    support = [k for k in feasible_sums if claim.profile[k]]
    if claim.value:
        is_determined = len(support if claim.goal == "max" else feasible_sums) == 1
    else:
        is_determined = claim.goal == "min" or not (support and support[0] <= mean <= support[-1])
    message = "proof.line can be null only if the zeros of the profile determine a product"
    schema.require_true(claim.objective == "product" and is_determined, message)


def _search_columns(claim: TableClaim, scores: Sequence[int], column_count: int, total: int) -> Any:
    """Return the optimal integer score of ``column_count`` columns whose sums add up to ``total``.

    Any columns split recursively into halves whose totals differ by at most n, with the total of
    each part within n of its proportion of ``total``.
    """
    n = len(scores) - 1
    select_best = max if claim.goal == "max" else min
    combine, integer_type = (mul, fmpz) if claim.objective == "product" else (add, int)

    @cache
    def compute_optima(count: int) -> dict[int, Any]:
        if count == 1:
            return dict(enumerate(map(integer_type, scores)))
        larger = compute_optima(count - count // 2)
        smaller = compute_optima(count // 2)
        center = total * count // column_count
        return {
            subtotal: select_best(
                combine(larger[part], smaller[subtotal - part])
                for part in range((subtotal + 1) // 2, (subtotal + n) // 2 + 1)
                if part in larger and subtotal - part in smaller
            )
            for subtotal in range(max(0, center - n), min(n * count, center + n) + 1)
        }

    return compute_optima(column_count)[total]


def validate_search_size(is_product: bool, n: int, denominator: int, column_count: int) -> None:
    """Raise LimitError if comparing products of ``column_count`` scores would take too long.

    The scores for ``n`` rows have the common ``denominator``. Only ``is_product`` has a limit.
    """
    digit_count = denominator.bit_length() * column_count * 3 // 10
    if is_product and n * n * digit_count > MAX_SEARCH_DIGITS:
        raise LimitError(
            f"comparing the products for {n:,} rows exceeds the limit of {MAX_SEARCH_DIGITS:,} "
            "digits; round the profile, or use the sum objective or bounds"
        )
