"""The worked proof of an extremal table: no table does better, and this one attains the value.

Optimality is shown by a supporting line of the profile, by enumerating the column sums, or by
cutting planes. The first two return None if they do not prove the result's value.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate, islice
from math import prod
from operator import add, mul, pow

from ...certificates.tables import TableClaim, check_cuts, compute_feasible_sums
from ...extremal.tables.cutting_planes import Derivation, solve_by_cuts
from ...extremal.tables.equal_rows import Line, TableObjective
from ...extremal.tables.optimization import ExtremalTable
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
from .formulas import SCOPE, build_equation, build_grid, build_sequence, format_linear

_MAX_PARTITIONS = 100
_MAX_PARTITION_LENGTH = 60
_MAX_LOSS_DIGITS = 2_000  # the losses of a product are high powers

_SEARCH_SCOPE = "this instance, with one step by exact search"
_SEARCH_STEP = Step(
    "An exact search over all such column sums finds none better. It is too long to list."
)


def explain_table(result: ExtremalTable) -> Document:
    """Return the worked proof that the table in ``result`` is optimal."""
    operator = r"\sum" if result.objective == "sum" else r"\prod"
    adjective, relation = ("best", r"\le") if result.goal == "max" else ("worst", r"\ge")
    statement: list[Block] = [
        parse_prose(
            f"A table of zeros and ones has ${result.t}$ columns, and $r_i$ ones in row $i$:"
        ),
        build_sequence("r", 1, result.row_sums),
        parse_prose("A column with $k$ ones scores $w_k$:"),
        build_sequence("w", 0, result.profile),
        parse_prose("If column $j$ has $u_j$ ones, then"),
        Display(rf"V = {operator}_j w_{{u_j}} {relation} {_format_optimum(result)},"),
        "and some table attains this bound.",
    ]
    total = sum(result.row_sums)
    opening = parse_prose(f"The row sums total ${total}$, so the column sums $u_j$ do too.")
    optimality_steps = _explain_optimality(result)
    steps = [Step(opening), *(optimality_steps or [_SEARCH_STEP]), *_explain_witness(result)]
    sections = [Section("Statement", statement), Section("Proof", steps)]
    scope = SCOPE if optimality_steps else _SEARCH_SCOPE
    return Document(f"The {adjective} table with these row sums", scope, sections)


def _format_optimum(result: ExtremalTable) -> str:
    if result.objective == "sum" or not result.value:
        return format_number(result.value)
    return " ".join(  # as powers, because the product can have thousands of digits
        rf"\left({format_number(result.profile[k])}\right)^{{{count}}}"
        for k, count in result.counts.items()
    )


def _explain_witness(result: ExtremalTable) -> Iterator[Step]:
    witness = formulas.describe_witness(result.table, 1, "count")
    yield Step("This table has the given row sums.", witness)
    counts = result.counts.items()
    if result.objective == "sum":
        terms = formulas.format_products((count, result.profile[k]) for k, count in counts)
    else:
        terms = [f"w_{{{k}}}^{{{count}}}" for k, count in counts]
    value = build_equation("V", terms, [_format_optimum(result)])
    yield Step("Its columns attain the bound.", [value])


def _explain_optimality(result: ExtremalTable) -> list[Step] | None:
    """Return the shortest argument that applies to ``result``."""
    if result.proof:
        return list(_explain_cuts(result, result.proof))
    steps = _explain_line(result) or _explain_enumeration(result)
    if steps or result.objective == "product":
        return steps
    objective = TableObjective(result.profile, result.goal, result.objective)
    _, derivation = solve_by_cuts(objective, result.row_sums, result.t)
    return list(_explain_cuts(result, derivation))


def _explain_cuts(result: ExtremalTable, derivation: Derivation) -> Iterator[Step]:
    """Express every variable in x_2, ..., x_n, so that substitution checks each identity."""
    profile = list(map(to_fmpq, result.profile))
    row_sums = list(result.row_sums)
    value = to_fmpq(result.value)
    claim = TableClaim(profile, row_sums, result.t, result.goal, result.objective, value)
    forms = check_cuts(claim, [cut._asdict() for cut in derivation.cuts], derivation.shortfall)
    symbols = {name: f"{name[0]}_{{{name[1:]}}}" for name in forms}
    used_names = set(derivation.shortfall).union(*(cut.weights for cut in derivation.cuts))
    free_symbols = [symbols[f"x{k}"] for k in range(2, result.profile.n + 1)]

    def format_form(name: str) -> list[str]:
        return format_linear(zip(map(to_fraction, forms[name]), ["", *free_symbols], strict=True))

    def format_combination(weights: Mapping[str, Fraction], constant: Fraction) -> list[str]:
        return format_linear([(constant, ""), *((weights[v], symbols[v]) for v in weights)])

    reason = "Let $x_k$ columns have $k$ ones. Counting the columns and the ones gives"
    yield Step(
        parse_prose(reason), [build_equation(symbols[v], format_form(v)) for v in ("x0", "x1")]
    )
    slacks = [
        build_equation(rf"s_{{{j}}} = \sum_k \min(k, {j})\, x_k - {total}", format_form(f"s{j}"))
        for j, total in enumerate(accumulate(sorted(row_sums, reverse=True)), 1)
        if f"s{j}" in used_names
    ]
    if slacks:
        reason = r"A column with $k$ ones has at most $\min(k, j)$ in the $j$ rows of largest sum."
        yield Step(parse_prose(f"{reason} So these slacks are nonnegative."), slacks)
    for index, (weights, rhs) in enumerate(derivation.cuts, 1):
        name = f"c{index}"
        cut = build_equation(symbols[name], format_combination(weights, -rhs), format_form(name))
        reason = f"By the first form ${symbols[name]} > -1$, and by the second it is an integer."
        yield Step(parse_prose(f"{reason} So it is nonnegative."), [cut])
    sign = -1 if result.goal == "max" else 1
    gap = {name: sign * weight for name, weight in derivation.shortfall.items()}
    identity = build_equation(r"V = \sum_k w_k x_k", format_combination(gap, result.value))
    reason = (
        "Substitution gives this identity. Every variable in it is nonnegative, so $V$ is "
        f"at {'most' if result.goal == 'max' else 'least'} ${format_number(result.value)}$."
    )
    yield Step(parse_prose(reason), [identity])


def _explain_enumeration(result: ExtremalTable) -> list[Step] | None:
    """List all column sums with the required total, if there are few."""
    if result.t > _MAX_PARTITION_LENGTH:
        return None
    all_partitions = _generate_partitions(sum(result.row_sums), result.t, result.profile.n)
    partitions = list(islice(all_partitions, _MAX_PARTITIONS + 1))
    if len(partitions) > _MAX_PARTITIONS:
        return None
    combine = sum if result.objective == "sum" else prod
    rows = [(", ".join(map(str, u)), combine(result.profile[k] for k in u)) for u in partitions]
    reason = "Up to permutation, these are all such column sums. None gives a better value."
    return [Step(reason, [build_grid(["$u_j$", "$V$"], rows)])]


def _generate_partitions(total: int, length: int, max_part: int) -> Iterator[tuple[int, ...]]:
    if not length:
        yield ()
        return
    for first in range(min(max_part, total), -(-total // length) - 1, -1):
        for rest in _generate_partitions(total - first, length - 1, first):
            yield first, *rest


def _explain_line(result: ExtremalTable) -> list[Step] | None:
    """Compare each score with the line through two vertices of the profile's hull."""
    profile = result.profile
    is_product = result.objective == "product"
    if is_product and result.goal == "min" and not result.value:
        return [Step("A product of probabilities is nonnegative.")]
    sums = list(range(profile.n + 1))
    steps = []
    if is_product and not all(profile):
        sums = [k for k in sums if profile[k]]
        steps.append(_explain_zero_scores(result))
    if result.line is None:
        if result.value:
            return [*steps, Step("No other column sums have this total.")]
        return [*steps, Step("The remaining column sums cannot have this total.")]
    if is_product and profile.scaled.denominator.bit_length() * profile.n * 0.3 > _MAX_LOSS_DIGITS:
        return None
    proof = (_ProductLineProof if is_product else _SumLineProof)(result, result.line, sums)
    loss_steps = proof.explain_min_loss()
    return None if loss_steps is None else [*steps, *proof.define_losses(), *loss_steps]


def _explain_zero_scores(result: ExtremalTable) -> Step:
    if result.goal == "max":
        return Step(parse_prose("A column with $w_k = 0$ makes $V = 0$, so exclude such sums."))
    sums = compute_feasible_sums(result.profile.n, result.t, sum(result.row_sums))
    reason = f"Hence each $u_j$ is between ${sums[0]}$ and ${sums[-1]}$, where no $w_k$ is 0."
    return Step(parse_prose(reason))


class _LineProof(ABC):
    """A column's loss is its gap to the supporting line, and a table's loss combines those."""

    identity: Fraction
    operator_symbol: str
    combine: Callable[[Fraction, Fraction], Fraction]
    repeat: Callable[[Fraction, int], Fraction]

    def __init__(self, result: ExtremalTable, line: Line, sums: Sequence[int]) -> None:
        self.result = result
        self.line = line
        self.total = sum(result.row_sums)
        self.sign = 1 if result.goal == "max" else -1
        self.losses = {k: self.compute_loss(k) for k in sums}

    @abstractmethod
    def compute_loss(self, k: int) -> Fraction:
        """Return the loss of a column with ``k`` ones."""

    @abstractmethod
    def define_losses(self) -> Iterator[Step]:
        """Yield the steps that define the losses and express the objective in them."""

    def explain_min_loss(self) -> list[Step] | None:
        """Show that no table has a smaller loss than the result."""
        counts = self.result.counts
        if not counts.keys() <= self.losses.keys():  # a column scores 0, so the loss is infinite
            return self._explain_residues(None)
        losses = (self.repeat(self.losses[k], count) for k, count in counts.items())
        loss = reduce(self.combine, losses)
        if loss == self.identity:
            return []
        resolution = Fraction(1, self.result.profile.scaled.denominator)
        if self.result.objective == "sum" and loss < resolution:
            reason = f"Every $w_k$, and hence $V$, is a multiple of ${format_number(resolution)}$."
            return [Step(parse_prose(f"{reason} Rounding to such a multiple gives the bound."))]
        return self._explain_residues(loss)

    def _explain_residues(self, table_loss: Fraction | None) -> list[Step] | None:
        """Bound the loss through the total modulo the line's span, if that gives ``table_loss``."""
        low, high = self.line
        modulus = high - low
        distances = {}
        frontier = {0: self.identity}
        while frontier:  # Dijkstra's algorithm on the residues
            residue = min(frontier, key=frontier.__getitem__)
            distances[residue] = frontier.pop(residue)
            for k, loss in self.losses.items():
                neighbor = (residue + k - low) % modulus
                if neighbor not in distances:
                    distance = self.combine(distances[residue], loss)
                    frontier[neighbor] = min(distance, frontier.get(neighbor, distance))
        target = (self.total - low * self.result.t) % modulus
        if distances.get(target) != table_loss:
            return None
        rows = ((s, distances.get(s, r"$\infty$")) for s in range(modulus))
        induction = (
            f"Take the columns in order, and let $s$ be the partial sum of $u_j - {low}$ "
            f"modulo ${modulus}$. By induction their loss is at least $c(s)$, since "
            rf"$c(s + k - {low}) \le c(s) {self.operator_symbol} e_k$ for every $s$ and $k$."
        )
        claim = "some column scores 0" if table_loss is None else rf"$E \ge c({target})$"
        return [
            Step(parse_prose(induction), [build_grid(["$s$", "$c(s)$"], rows)]),
            Step(parse_prose(f"In total $s = {target}$, so {claim}. This gives the bound.")),
        ]


class _SumLineProof(_LineProof):
    """The line through the scores; losses add."""

    identity = Fraction(0)
    operator_symbol = "+"
    combine = staticmethod(add)
    repeat = staticmethod(mul)

    def evaluate_line(self, k: Fraction | int) -> Fraction:
        w = self.result.profile
        low, high = self.line
        return (w[low] * (high - k) + w[high] * (k - low)) / (high - low)

    def compute_loss(self, k: int) -> Fraction:
        return self.sign * (self.evaluate_line(k) - self.result.profile[k])

    def define_losses(self) -> Iterator[Step]:
        w = self.result.profile
        t = self.result.t
        intercept = self.evaluate_line(0)
        line = format_linear([(intercept, ""), (self.evaluate_line(1) - intercept, "k")])
        difference, sign = (r"\ell(k) - w_k", "-") if self.sign > 0 else (r"w_k - \ell(k)", "+")
        rows = ((k, self.evaluate_line(k), w[k], loss) for k, loss in self.losses.items())
        table = build_grid(["$k$", r"$\ell(k)$", "$w_k$", "$e_k$"], rows)
        reason = f"Define this line. The loss $e_k = {difference}$ is nonnegative."
        yield Step(parse_prose(reason), [build_equation(r"\ell(k)", line), table])
        relaxed_value = format_number(t * self.evaluate_line(Fraction(self.total, t)))
        latex = rf"V = {relaxed_value} {sign} E, \qquad E = \sum_j e_{{u_j}} \ge 0."
        reason = r"Sum over the columns; the sum of $\ell(u_j)$ depends only on the total."
        yield Step(parse_prose(reason), [Display(latex)])


class _ProductLineProof(_LineProof):
    """The line through the logarithms of the scores, with both sides raised to an integer power."""

    identity = Fraction(1)
    operator_symbol = r"\cdot"
    combine = staticmethod(mul)
    repeat = staticmethod(pow)

    def compute_loss(self, k: int) -> Fraction:
        w = self.result.profile
        low, high = self.line
        return (w[low] ** (high - k) * w[high] ** (k - low) / w[k] ** (high - low)) ** self.sign

    def define_losses(self) -> Iterator[Step]:
        low, high = self.line
        t = self.result.t
        operator = r"\,/\," if self.sign > 0 else r"\cdot"

        def format_mixture(low_exponent: object, high_exponent: object) -> str:
            return rf"w_{{{low}}}^{{{low_exponent}}} \, w_{{{high}}}^{{{high_exponent}}}"

        mixture = format_mixture(f"{high} - k", f"k - {low}")
        definition = Display(rf"w_k^{{{high - low}}} = {mixture} {operator} e_k")
        reason = "Define the loss $e_k$ by this equation. It is at least 1."
        yield Step(
            parse_prose(reason), [definition, build_grid(["$k$", "$e_k$"], self.losses.items())]
        )
        mixture = format_mixture(high * t - self.total, self.total - low * t)
        latex = rf"V^{{{high - low}}} = {mixture} {operator} E, \qquad E = \prod_j e_{{u_j}} \ge 1."
        reason = "Multiply over the columns; the exponents depend only on the total."
        yield Step(reason, [Display(latex)])
