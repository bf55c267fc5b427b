"""The worked proofs of bounds, of a break-even correlation, and of infeasible constraints.

Each verifies the result's certificate first, so no invalid proof is printed.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from ...certificates.bounds import MIN, build_no_gain_constraint, maximize_dual
from ...certificates.schema import MeanConstraint, Range
from ...certificates.verify import verify
from ...extremal.dependence.bounds import Bounds
from ...extremal.dependence.constraints import Constraints, build_moment_profile
from ...extremal.dependence.correlation import BreakEven
from ...extremal.dependence.infeasibility import ImpossibleFiguresError
from ...extremal.dependence.result import Bound
from ...model.profile import Profile
from ...model.table import Table
from ...rational import to_fmpq, to_fraction
from ...theorems.printing.document import (
    Block,
    Display,
    Document,
    Section,
    Step,
    format_number,
    parse_prose,
)
from . import formulas
from .formulas import SCOPE, build_dot_product, build_equation, build_grid, build_sequence

_INDICATORS = "Let $a_i$ be 1 if voter $i$ is correct on a case, and 0 otherwise."
_CONTRADICTION = Step("This value is positive, which is a contradiction, so no such table exists.")


class _Target(NamedTuple):
    """The function that a dual bounds: from below if ``sign`` is MIN, and otherwise from above."""

    symbol: str
    values: Sequence[Fraction]
    mean_symbol: str
    sign: int = MIN


def explain_bounds(result: Bounds) -> Document:
    """Return the worked proof of the minimum and the maximum in ``result``."""
    verify(result.certificate())
    constraints = result.constraints
    statement = [
        *_describe_constraints(constraints),
        *_describe_profile(constraints, result.min.profile, result.max.profile),
        parse_prose("Under any dependence between voters, the ensemble's accuracy $q$ satisfies"),
        Display(rf"{format_number(result.min.value)} \le q \le {format_number(result.max.value)},"),
        "and both bounds are attained.",
    ]
    idea = parse_prose(
        f"{_INDICATORS} The mean of $w_{_get_index_symbol(constraints)}$ over the cases is $q$. "
        "For each bound we give a function $L$ that bounds this score on every vote pattern, "
        "and whose mean is bounded by the constraints alone. "
        "Then we give a table that attains the bound."
    )
    sections = [
        Section("Statement", statement),
        Section("Idea", [idea]),
        Section("Proof of the minimum", _explain_bound(constraints, result.min)),
        Section("Proof of the maximum", _explain_bound(constraints, result.max)),
    ]
    return Document("The minimum and maximum accuracy of this ensemble", SCOPE, sections)


def _explain_bound(constraints: Constraints, bound: Bound) -> list[Block]:
    symbol = f"w_{_get_index_symbol(constraints)}"
    terms = formulas.format_products(zip(bound.law, bound.profile, strict=True))
    reason = f"Weight each ${symbol}$ by its proportion of cases: the table attains the bound."
    return [
        *_explain_dual(constraints, bound.dual, _Target(symbol, bound.profile, "q", bound.sign)),
        _explain_witness(constraints, bound.witness),
        Step(parse_prose(reason), [build_equation("q", terms, [format_number(bound.value)])]),
    ]


def explain_infeasibility(error: ImpossibleFiguresError) -> Document:
    """Return the worked proof that no table satisfies the constraints in ``error``."""
    verify(error.certificate())
    statement = [*_describe_constraints(error.constraints), "No table satisfies these constraints."]
    idea = parse_prose(
        f"{_INDICATORS} We give a function $L$ that is at most 0 on every vote pattern, although "
        "the constraints imply that its mean is positive."
    )
    steps = _explain_refutation(error.constraints, error.dual)
    sections = [Section("Statement", statement), Section("Idea", [idea]), Section("Proof", steps)]
    return Document("These constraints are infeasible", SCOPE, sections)


def explain_break_even(result: BreakEven) -> Document:
    """Return the worked proof of the break-even correlation in ``result``."""
    verify(result.certificate())
    constraints = result.constraints
    witness = result.witness
    no_gain = build_no_gain_constraint(constraints.canonical, list(map(to_fmpq, result.profile)))
    statement = list(_describe_constraints(constraints))
    statement += _describe_profile(constraints, result.profile, result.profile)
    idea = f"{_INDICATORS} Take any table on which the ensemble is no better than its best voter. "
    if result.correlation is None or witness is None:
        statement.append("Under any dependence between voters, the ensemble beats every voter.")
        idea += "We give a function $L$ that is at most 0 on every case, but has a positive mean."
        steps = _explain_refutation(constraints, result.dual, no_gain)
    else:
        rho = format_number(result.correlation)
        moment = build_moment_profile(constraints.n, 2)
        claim = parse_prose(
            rf"On every table with $\rho < {rho}$ the ensemble's accuracy $q$ is above that of "
            rf"its best voter, and on some table with $\rho = {rho}$ it is not."
        )
        statement += [_define_moments(constraints.n), *_define_correlation(constraints), claim]
        idea += "We give a function $L$ that is at most $m_2$, and whose mean bounds $M_2$."
        means = [_build_mean("M_2", witness, moment), _build_mean("q", witness, result.profile)]
        reason = parse_prose("It attains the bound on $M_2$, with $q$ at most the best accuracy.")
        steps = [
            *_explain_dual(constraints, result.dual, _Target("m_2", moment, "M_2"), no_gain),
            Step("In terms of the correlation, this is", [Display(rf"\rho \ge {rho}.")]),
            _explain_witness(constraints, witness),
            Step(reason, means),
        ]
    sections = [
        Section("Statement", statement),
        Section("Idea", [parse_prose(idea)]),
        Section("Proof", steps),
    ]
    return Document("The break-even correlation of this ensemble", SCOPE, sections)


def _get_index_symbol(constraints: Constraints) -> str:
    return "s" if constraints.weights else "k"


def _describe_constraints(constraints: Constraints) -> Iterator[Block]:
    opening = "Voter $i$, numbered from 1, is correct with probability $p_i$"
    if constraints.has_ranges:
        ranges = zip(range(1, constraints.n + 1), *constraints.accuracy_bounds, strict=True)
        yield parse_prose(opening + ", which lies in a range:")
        yield build_grid(["$i$", "from", "to"], ranges)
    else:
        yield parse_prose(opening + ":")
        yield build_sequence("p", 1, constraints.accuracy_bounds[0])
    if constraints.weights:
        yield parse_prose("Its weight is $v_i$, and $s$ is the total weight of the correct voters:")
        yield build_sequence("v", 1, constraints.weights)
    if constraints.pairs:
        pairs = ((i + 1, j + 1, _format_interval(p)) for (i, j), p in constraints.pairs.items())
        yield "These pairs of voters are both correct with a given probability:"
        yield build_grid(["$i$", "$j$", "both correct"], pairs)
    if constraints.moments:
        moments = ((r, _format_interval(moment)) for r, moment in constraints.moments.items())
        yield _define_moments(constraints.n)
        yield build_grid(["$r$", "$M_r$"], moments)
    if constraints.correlation:
        correlation = _format_interval(constraints.correlation)
        yield parse_prose(
            rf"Here $M_2$ is derived from the correlation $\rho$, which is {correlation}."
        )
        yield from _define_correlation(constraints)


def _format_interval(interval: Range) -> str:
    return " to ".join(f"${format_number(to_fraction(end))}$" for end in dict.fromkeys(interval))


def _define_moments(n: int) -> Block:
    return parse_prose(
        "On a case with $k$ correct voters, $r$ distinct random voters are all correct with "
        rf"probability $m_r = \binom{{k}}{{r}} / \binom{{{n}}}{{r}}$. Its mean over the "
        "cases is the moment $M_r$."
    )


def _define_correlation(constraints: Constraints) -> Iterator[Block]:
    intercept, slope = map(to_fraction, constraints.correlation_scale)
    yield parse_prose(
        r"A correlation $\rho$ means that $k$ has the variance $(1 + (n - 1)\rho) "
        r"\sum p_i (1 - p_i)$. For these accuracies, this is equivalent to"
    )
    yield build_equation("M_2", formulas.format_linear([(intercept, ""), (slope, r"\rho")]))


def _describe_profile(constraints: Constraints, low: Profile, high: Profile) -> list[Block]:
    voters = "voters of total weight $s$" if constraints.weights else "$k$ voters"
    symbol = f"w_{_get_index_symbol(constraints)}"
    opening = f"When {voters} are correct, the ensemble is correct with probability ${symbol}$"
    low_values = build_sequence("w", 0, low)
    if low == high:
        return [parse_prose(opening + ":"), low_values]
    return [
        parse_prose(opening + ", at least"),
        low_values,
        "and at most",
        build_sequence("w", 0, high),
    ]


def _explain_refutation(
    constraints: Constraints, dual: Sequence[Fraction], no_gain: MeanConstraint | None = None
) -> list[Step]:
    zero = _Target("0", [Fraction(0)] * (constraints.canonical.total_weight + 1), "0")
    return [*_explain_dual(constraints, dual, zero, no_gain), _CONTRADICTION]


def _explain_dual(
    constraints: Constraints,
    dual: Sequence[Fraction],
    target: _Target,
    no_gain: MeanConstraint | None = None,
) -> Iterator[Step]:
    """Bound the mean of ``target``. With ``no_gain``, the last of ``dual`` multiplies w_k."""
    exact_constraints = constraints.canonical
    means = exact_constraints.mean_constraints
    intervals = list(exact_constraints.ranges)
    symbols = ["", *(f"a_{{{i + 1}}}" for i in range(constraints.n))]
    clauses = ["Each $a_i$ has mean $p_i$"]
    if constraints.pairs:
        symbols += [f"a_{{{i + 1}}} a_{{{j + 1}}}" for i, j in constraints.pairs]
        clauses.append("each product has the probability of its pair as its mean")
    if constraints.moments:
        symbols += [f"m_{{{r}}}" for r in constraints.moments]
        clauses.append("each $m_r$ has mean $M_r$")
    if no_gain:
        means = [*means, no_gain]
        intervals.append(no_gain.interval)
        symbols.append("w_k")
        clauses.append("$w_k$ has a mean between 0 and the best accuracy")
    linear_terms = formulas.format_linear(zip(dual, symbols, strict=True))
    yield Step("Define this function of a case.", [build_equation("L", linear_terms)])

    sign = target.sign
    signed_dual = [sign * to_fmpq(y) for y in dual]
    maxima: dict[int, fmpq] = {}
    for weight_class, maximum in sorted(maximize_dual(signed_dual, exact_constraints, means)):
        weight = weight_class // exact_constraints.stride
        maxima[weight] = max(maximum, maxima.get(weight, maximum))
    extreme, relation = ("largest", r"\le") if sign == MIN else ("smallest", r"\ge")
    header = [f"${_get_index_symbol(constraints)}$", f"{extreme} $L$", f"${target.symbol}$"]
    rows = ((k, to_fraction(sign * maximum), target.values[k]) for k, maximum in maxima.items())
    reason = _describe_search(constraints, extreme)
    reason += f". The table shows that $L {relation} {target.symbol}$ on every case."
    yield Step(parse_prose(reason), [build_grid(header, rows)])

    terms = [
        (y, to_fraction(high if sign * y < 0 else low))
        for y, (low, high) in zip(dual, intervals, strict=True)
    ]
    verb, relation = ("minimizes", r"\ge") if sign == MIN else ("maximizes", r"\le")
    reason = f"Average over the cases. {', and '.join(clauses)}."
    left = rf"{target.mean_symbol} {relation} \operatorname{{E}} L"
    if any(low != high for low, high in intervals):
        reason += f" For each range, use the endpoint that {verb} the sum."
        left += rf" {relation} B, \quad B"
    yield Step(parse_prose(f"{reason} By step 2,"), [build_dot_product(left, terms)])


def _describe_search(constraints: Constraints, extreme: str) -> str:
    if constraints.weights:
        return "Enumerate the sets of voters of total weight $s$; only the listed weights occur"
    if constraints.pairs:
        return "Enumerate the sets of $k$ voters"
    return f"For $k$ correct voters, $L$ is {extreme} when they have the $k$ {extreme} multipliers"


def _explain_witness(constraints: Constraints, table: Table) -> Step:
    column_mass = Fraction(1, table.shape[1])
    blocks = formulas.describe_witness(table, column_mass, "proportion", constraints.weights)
    for order in constraints.moments:
        score = constraints.canonical.build_moment_score(order)
        values = [to_fraction(score(k)) for k in range(constraints.n + 1)]
        blocks.append(_build_mean(f"M_{{{order}}}", table, values))
    return Step("This table satisfies the constraints.", blocks)


def _build_mean(symbol: str, table: Table, values: Sequence[Fraction]) -> Display:
    """Equate ``symbol`` with the mean of ``values[k]`` over the column sums k of ``table``."""
    t = table.shape[1]
    terms = [(Fraction(count, t), values[k]) for k, count in table.column_counts.items()]
    return build_dot_product(symbol, terms)
