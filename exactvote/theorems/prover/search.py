"""Search for a contradiction among clauses, and pass its Farkas weights to the kernel. Not trusted.

Terms are polynomials in atoms. Equations rewrite the other facts, and the simplex method treats
each remaining monomial as a free variable. If it finds a feasible point instead of a
contradiction, that point selects the next clause, and the search branches on the clause's
conditions. A branch whose proof does not use its assumption also closes its sibling, so an
unnecessary split is cheap.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from flint import fmpq

from ...lp.tableau import ZERO, Tableau
from .. import kernel, terms
from ..kernel import Monomial, Polynomial, Theorem, get_canonical_id, sum_products, to_polynomial
from ..language import integers
from ..terms import And, Call, Comparison, Fold, Formula, Implies, Operation, Relation, Term

type _WeightedRows = list[tuple[Polynomial, _Row]]

_LIMIT_VARIABLES = tuple(integers("low high"))
_ONE: Polynomial = {(): 1}


@dataclass(frozen=True, eq=False)
class Atom:
    """A variable, a call, a sum, a product or a reciprocal."""

    term: Term

    @cached_property
    def id(self) -> int:
        """The kernel's id of this atom."""
        ((atom_id,),) = to_polynomial(self.term)
        return atom_id

    @property
    def arguments(self) -> tuple[Term, ...]:
        """A call's arguments, or the limits of a sum or product."""
        if isinstance(self.term, Fold):
            return self.term.low, self.term.high
        return self.term.arguments if isinstance(self.term, Call) else ()

    @property
    def parameters(self) -> tuple[terms.Variable, ...]:
        """One variable of the appropriate sort for each argument."""
        return self.term.function.parameters if isinstance(self.term, Call) else _LIMIT_VARIABLES

    def replace_arguments(self, arguments: Sequence[Term]) -> Term:
        """Return the same call, sum or product with different ``arguments``."""
        if isinstance(self.term, Fold):
            return replace(self.term, low=arguments[0], high=arguments[1])
        assert isinstance(self.term, Call)
        return self.term.function(*arguments)

    @cached_property
    def head_id(self) -> int:
        """An id that is equal for atoms that differ only in their arguments."""
        return Atom(self.replace_arguments(self.parameters)).id


def is_bracket(atom: Atom) -> bool:
    """Return whether ``atom`` is an Iverson bracket, whose value is 0 or 1."""
    return isinstance(atom.term, Call) and atom.term.function is terms.nonpositive


@lru_cache(maxsize=50_000)
def find_atoms(expression: Term) -> dict[int, Atom]:
    """Return the atoms of the polynomial ``expression`` by id, in order of occurrence."""
    return {atom.id: atom for atom in _iter_atoms(expression)}


def _iter_atoms(expression: Term) -> Iterator[Atom]:
    match expression:
        case Operation(left, "/", right):
            yield from find_atoms(left).values()
            if to_polynomial(right).keys() != {()}:
                yield Atom(1 / right)
        case Operation(left, _, right):
            yield from (find_atoms(left) | find_atoms(right)).values()
        case Call(terms.Abbreviation()):
            yield from find_atoms(expression.expansion).values()
        case Call() | Fold() | terms.Variable():
            yield Atom(expression)


class UnprovedGoalError(kernel.InvalidInferenceError):
    """The available facts do not prove ``goal``. ``stage`` locates the failure in an induction."""

    def __init__(self, goal: Formula, stage: str = "") -> None:
        super().__init__("the step does not follow from the hypotheses and hints")
        self.goal = goal
        self.stage = stage


class Clause(NamedTuple):
    """A comparison that holds under ``conditions``, which are hypotheses of ``theorem``."""

    conditions: tuple[Comparison, ...]
    theorem: Theorem


def assume_premise(premise: Formula, conditions: list[Comparison]) -> Theorem | None:
    """Prove ``premise`` by assuming inequalities, which are appended to ``conditions``.

    Return None if the premise is not a comparison or a conjunction of comparisons.
    """
    match premise:
        case Comparison(left, "=", right):
            return apply_implication(kernel.antisymmetry(left, right), conditions)
        case Comparison():
            conditions.append(premise)
            return kernel.assume(premise)
        case And(conjuncts):
            parts = [assume_premise(conjunct, conditions) for conjunct in conjuncts]
            return kernel.conjoin(*filter(None, parts)) if all(parts) else None
    return None


def apply_implication(implication: Theorem, conditions: list[Comparison]) -> Theorem:
    """Return the consequence of ``implication``, and append its premises to ``conditions``."""
    assert isinstance(implication.conclusion, Implies)
    premise = assume_premise(implication.conclusion.premise, conditions)
    assert premise
    return kernel.modus_ponens(implication, premise)


def apply_cut(theorem: Theorem, hypothesis: Theorem) -> Theorem:
    """Return ``theorem`` with the conclusion of ``hypothesis`` eliminated from its hypotheses."""
    return kernel.modus_ponens(kernel.discharge(hypothesis.conclusion, theorem), hypothesis)


def find_contradiction(goal: Formula, clauses: Sequence[Clause], atoms: Sequence[Atom]) -> Theorem:
    """Prove ``goal`` from inconsistent ``clauses``, whose atoms ``atoms`` lists in rank order."""
    branch = _Branch(goal, atoms, {atom.id: rank for rank, atom in enumerate(atoms)})
    for clause in clauses:
        if clause.conditions:
            branch.pending.append(clause)
        else:
            branch.add_fact(clause.theorem)
    return branch.prove_goal()


@lru_cache(maxsize=50_000)
def _to_standard_form(comparison: Formula) -> tuple[Polynomial, Relation]:
    assert isinstance(comparison, Comparison)
    difference, relation = kernel.normalize_comparison(comparison)
    return to_polynomial(difference), relation


@dataclass(frozen=True, eq=False)
class _Row:
    """A comparison of ``polynomial`` with 0, from a theorem or a weighted sum of other rows."""

    polynomial: Polynomial
    relation: Relation
    source: Theorem | _WeightedRows

    @cached_property
    def weights(self) -> dict[Theorem, Polynomial]:
        if isinstance(self.source, Theorem):
            return {self.source: _ONE}
        return _compute_weights(self.source)

    @cached_property
    def atoms(self) -> set[int]:
        return {atom for monomial in self.polynomial for atom in monomial}

    @cached_property
    def coefficients(self) -> dict[Monomial, fmpq]:
        return {monomial: _to_fmpq(weight) for monomial, weight in self.polynomial.items()}


def _compute_weights(rows: _WeightedRows) -> dict[Theorem, Polynomial]:
    products: dict[Theorem, list[tuple[Polynomial, Polynomial]]] = {}
    for factor, row in rows:
        for theorem, weight in row.weights.items():
            products.setdefault(theorem, []).append((factor, weight))
    weights = {fact: sum_products(pairs) for fact, pairs in products.items()}
    return {fact: weight for fact, weight in weights.items() if weight}


def _to_fmpq(value: int | Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _divide_exactly(dividend: int | Fraction, divisor: int | Fraction) -> int | Fraction:
    return dividend * divisor if divisor in (1, -1) else Fraction(dividend) / divisor


def _divide_monomial(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    remaining = list(monomial)
    for atom in divisor:
        if atom not in remaining:
            return None
        remaining.remove(atom)
    return tuple(remaining)


def _satisfies_relation(value: fmpq, relation: Relation) -> bool:
    if relation == "=":
        return bool(value == 0)
    return bool(value > 0 if relation == ">" else value >= 0)


@dataclass
class _Branch:
    """The state of one branch of the search."""

    goal: Formula
    atoms: Sequence[Atom]
    rank: dict[int, int]
    pending: list[Clause] = field(default_factory=list)
    known: dict[int, Theorem] = field(default_factory=dict)
    equations: dict[Monomial, _Row] = field(default_factory=dict)  # by leading monomial
    inequalities: list[_Row] = field(default_factory=list)
    compared_pairs: set[tuple[int, int]] = field(default_factory=set)
    contradiction: _Row | None = None
    point: dict[Monomial, fmpq] = field(default_factory=dict)

    def prove_goal(self) -> Theorem:
        """Prove the goal in this branch, or raise ``UnprovedGoalError``."""
        rows = [(_ONE, self.contradiction)] if self.contradiction else self._solve_lp()
        if rows:
            weights = _compute_weights(rows)
            return kernel.farkas(self.goal, tuple(weights.values()), *weights)
        clause = self._select_clause()
        if clause is None:
            raise UnprovedGoalError(self.goal)
        return self._apply_clause(clause)

    def add_fact(self, theorem: Theorem) -> None:
        """Add the comparison that ``theorem`` concludes."""
        assert isinstance(theorem.conclusion, Comparison)
        self.known[get_canonical_id(theorem.conclusion)] = theorem
        difference, relation = kernel.normalize_comparison(theorem.conclusion)
        if relation == ">" and difference.integer:
            theorem = kernel.modus_ponens(kernel.discreteness(difference), theorem)
        self._add_row(_Row(*_to_standard_form(theorem.conclusion), theorem))

    # Branching

    def _apply_clause(self, clause: Clause) -> Theorem:
        theorem = clause.theorem
        for condition in clause.conditions:
            if get_canonical_id(condition) not in self.known:
                return self._split_on_condition(condition, clause)
        for condition in clause.conditions:
            theorem = apply_cut(theorem, self.known[get_canonical_id(condition)])
        self.pending = [other for other in self.pending if other is not clause]
        self.add_fact(theorem)
        return self.prove_goal()

    def _split_on_condition(self, condition: Comparison, clause: Clause) -> Theorem:
        opposite = kernel.negate_inequality(condition)
        if_false = self._assume_condition(opposite).prove_goal()
        if get_canonical_id(opposite) not in if_false.hypotheses:
            return if_false
        if_true = self._assume_condition(condition)._apply_clause(clause)
        if get_canonical_id(condition) not in if_true.hypotheses:
            return if_true
        return kernel.cases(condition, if_true, if_false)

    def _assume_condition(self, condition: Comparison) -> _Branch:
        branch = replace(
            self,
            pending=list(self.pending),
            known=dict(self.known),
            equations=dict(self.equations),
            inequalities=list(self.inequalities),
            compared_pairs=set(self.compared_pairs),
        )
        branch.add_fact(kernel.assume(condition))
        return branch

    def _select_clause(self) -> Clause | None:
        """Return a clause that applies at the point: a violated one, an equation or a congruence.

        An equation that the point satisfies may still rewrite a product.
        """
        equations = []
        for clause in self.pending:
            if all(map(self._is_satisfied, clause.conditions)):
                if not self._is_satisfied(clause.theorem.conclusion):
                    return clause
                if _to_standard_form(clause.theorem.conclusion)[1] == "=":
                    equations.append(clause)
        if equations:
            return equations[0]
        pairs = self._find_congruent_pairs()
        if not pairs:
            return None
        left, right = min(pairs, key=self._has_equal_values)
        self.compared_pairs.add((left.id, right.id))
        return _build_congruence(left, right)

    def _has_equal_values(self, pair: tuple[Atom, Atom]) -> bool:
        return len({self._evaluate_monomial((atom.id,)) for atom in pair}) == 1

    def _find_congruent_pairs(self) -> list[tuple[Atom, Atom]]:
        """Return the unused pairs of atoms with the same head and equal arguments at the point."""
        groups: dict[object, list[Atom]] = {}
        for atom in self.atoms:
            if atom.arguments and not is_bracket(atom):
                arguments = map(self._evaluate_polynomial, map(to_polynomial, atom.arguments))
                groups.setdefault((atom.head_id, *arguments), []).append(atom)
        return [
            (left, right)
            for group in groups.values()
            for index, left in enumerate(group)
            for right in group[:index]
            if (left.id, right.id) not in self.compared_pairs
        ]

    # Rewriting by equations

    def _add_row(self, row: _Row) -> None:
        row = self._rewrite_row(row)
        if row.polynomial.keys() <= {()}:
            constant = row.polynomial.get((), 0)
            if not _satisfies_relation(_to_fmpq(constant), row.relation):
                self.contradiction = _Row({}, "=", [({(): -1}, row)]) if constant > 0 else row
        elif row.relation != "=":
            self.inequalities.append(row)
        else:
            self._add_equation(row)

    def _add_equation(self, equation: _Row) -> None:
        leading = self._select_leading(equation.polynomial)
        stale_rows = [row for row in self.inequalities if row.atoms.issuperset(leading)]
        self.inequalities = [row for row in self.inequalities if row not in stale_rows]
        for monomial, row in list(self.equations.items()):
            if len(monomial) > 1 and row.atoms.issuperset(leading) and _divide_row(row, leading):
                stale_rows.append(self.equations.pop(monomial))
        self.equations[leading] = equation
        for row in stale_rows:
            self._add_row(row)

    def _select_leading(self, equation: Polynomial) -> Monomial:
        """Prefer an atom for which ``equation`` can be solved; rewriting terminates either way."""
        counts = Counter(atom for monomial in equation for atom in monomial)
        isolated = [monomial for monomial in equation if len(monomial) == 1 == counts[monomial[0]]]
        return max(isolated or equation, key=self._get_sort_key)

    def _get_sort_key(self, monomial: Monomial) -> list[int]:
        return [len(monomial), *sorted((self.rank[atom] for atom in monomial), reverse=True)]

    def _rewrite_row(self, row: _Row) -> _Row:
        for leading, equation in self.equations.items():
            if row.atoms.issuperset(leading) and (multiple := _divide_row(row, leading)):
                factor = {
                    monomial: _divide_exactly(-weight, equation.polynomial[leading])
                    for monomial, weight in multiple.items()
                }
                remainder = sum_products([(_ONE, row.polynomial), (factor, equation.polynomial)])
                source = [(_ONE, row), (factor, equation)]
                return self._rewrite_row(_Row(remainder, row.relation, source))
        return row

    # The linear program

    def _solve_lp(self) -> _WeightedRows:
        """Return weighted rows that sum to a contradiction, or set ``point`` and return none.

        The constant monomial is also a variable, with lower bound 1. Any solution can then be
        scaled until its strict inequalities have slack 1, so the LP needs no strict inequality.
        """
        rows = self.inequalities
        tableau = Tableau()
        monomials = dict.fromkeys(chain([()], *(row.polynomial for row in rows)))
        indices = {monomial: index for index, monomial in enumerate(monomials, len(rows))}
        for monomial, index in indices.items():
            tableau.add_variable(index, None if monomial else fmpq(1))
        for index, row in enumerate(rows):
            entries = {indices[monomial]: weight for monomial, weight in row.coefficients.items()}
            tableau.add_row(index, entries, lower=fmpq(row.relation == ">"))
        if tableau.solve() == "infeasible":
            variable = tableau.certificate_variable
            weights = tableau.rows[variable] | {variable: fmpq(-1)}
            return [
                ({(): _divide_exactly(-int(weight.p), int(weight.q))}, rows[index])
                for index, weight in sorted(weights.items())
                if index < len(rows)
            ]
        scale = tableau.value[indices[()]]
        self.point = {monomial: tableau.value[index] / scale for monomial, index in indices.items()}
        return []

    def _is_satisfied(self, comparison: Formula) -> bool:
        difference, relation = _to_standard_form(comparison)
        return _satisfies_relation(self._evaluate_polynomial(difference), relation)

    def _evaluate_polynomial(self, weights: Polynomial) -> fmpq:
        values = (_to_fmpq(value) * self._evaluate_monomial(key) for key, value in weights.items())
        return sum(values, ZERO)

    def _evaluate_monomial(self, monomial: Monomial) -> fmpq:
        """Return the value of ``monomial`` at the point; an unconstrained monomial is 0."""
        if monomial not in self.point:
            rewritten = self._rewrite_row(_Row({monomial: 1}, "=", [])).coefficients
            values = (weight * self.point.get(key, ZERO) for key, weight in rewritten.items())
            self.point[monomial] = sum(values, ZERO)
        return self.point[monomial]


def _divide_row(row: _Row, leading: Monomial) -> Polynomial:
    """Return the quotient by ``leading`` of those monomials of ``row`` that it divides."""
    quotients = ((_divide_monomial(key, leading), weight) for key, weight in row.polynomial.items())
    return {quotient: weight for quotient, weight in quotients if quotient is not None}


def _build_congruence(left: Atom, right: Atom) -> Clause:
    """Return the clause that ``left`` and ``right`` are equal if their arguments are."""
    conditions: list[Comparison] = []
    arguments = list(left.arguments)
    equations = []
    for index, (old, new) in enumerate(zip(left.arguments, right.arguments, strict=True)):
        if to_polynomial(old) != to_polynomial(new):
            arguments[index] = placeholder = replace(left.parameters[index])
            axiom = kernel.congruence(placeholder, left.replace_arguments(arguments), old, new)
            equations.append(apply_implication(axiom, conditions))
            arguments[index] = new
    theorem = equations[0] if len(equations) == 1 else _prove_transitivity(left, right, equations)
    return Clause(tuple(conditions), theorem)


def _prove_transitivity(left: Atom, right: Atom, equations: list[Theorem]) -> Theorem:
    """Prove ``left`` = ``right`` from the chain of ``equations`` left = a, a = b, ..."""
    inequalities = []
    for sign, inequality in ((1, left.term <= right.term), (-1, left.term >= right.term)):
        equation_weight: Polynomial = {(): -sign}
        weights = [_ONE] + [equation_weight] * len(equations)
        opposite = kernel.assume(kernel.negate_inequality(inequality))
        if_false = kernel.farkas(inequality, weights, opposite, *equations)
        inequalities.append(kernel.cases(inequality, kernel.assume(inequality), if_false))
    axiom = kernel.antisymmetry(left.term, right.term)
    return kernel.modus_ponens(axiom, kernel.conjoin(*inequalities))
