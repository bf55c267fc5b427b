"""Search for an instance that violates a conclusion, and shrink it.

At each of an increasing series of sizes, instances are sampled at random. The one with the minimum
slack in the conclusion is then perturbed for as long as that reduces the slack (hill climbing).
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count, filterfalse
from math import inf
from typing import NamedTuple

from flint import fmpq

from ...errors import LimitError
from ..language import match_range
from ..statement import Statement
from ..terms import And, ForAll, Formula, Implies, Symbol, Variable, substitute_symbols
from .distributions import measure_complexity, round_to_grid, sample_perturbation, shrink_value
from .evaluation import Check, Instance, UndefinedValueError, list_symbols
from .linear_constraints import Rational
from .sampling import MIN_MARGIN, Order, Sample, Sampler, Targets, is_size

# A unit of cost is about one operation on short numbers.
_FIRST_INSTANCE_BUDGET = 30_000_000  # large, since without an instance nothing is tested
_MEAN_INSTANCE_BUDGET = 3_000
_MIN_INSTANCE_BUDGET = 600_000
_MIN_SHRINK_BUDGET = 1_500_000
_FILL_VALUES = 0, 1, 10**12, -(10**12)
_VIOLATED = -inf  # the slack of a false comparison


class _Trial(NamedTuple):
    slack: float
    sample: Sample


class CounterexampleSearch:
    """One search of one statement, and the record of its coverage."""

    def __init__(self, statement: Statement, sampler: Sampler) -> None:
        self.visited: set[tuple[Rational, ...]] = set()
        self.ranges: dict[Symbol, tuple[Rational, Rational]] = {}
        self.limit_error: LimitError | None = None
        self._statement = statement
        self._sampler = sampler
        self._counter = sampler.cost_counter
        self._size = 1
        self._duplicate_count = 0  # consecutive instances that were already visited
        self._instance_budget = _MIN_INSTANCE_BUDGET

    def find_counterexample(self, max_instances: int) -> Instance | None:
        """Return a shrunk counterexample, or None if ``max_instances`` instances contain none."""
        budget = max(max_instances, 100) * _MEAN_INSTANCE_BUDGET
        self._instance_budget = max(_MIN_INSTANCE_BUDGET, budget // 20)
        sizes = list(_iter_sizes(max(4, max_instances // 20)))
        best = None
        for stage, size in enumerate(sizes):
            self._size = size
            stages_left = len(sizes) - stage + len(sizes) // 4  # with a reserve for a last climb
            quota = -((len(self.visited) - max_instances) // stages_left)  # rounded up
            # Costly instances exhaust the budget at the small sizes.
            phase_budget = (budget - self._counter.total) / min(stages_left, 8) / 2
            start = self._sample_best(quota - quota // 2, phase_budget)
            best = _select_best(best, self._climb_from(start, quota // 2, phase_budget))
            if best and best.slack == _VIOLATED:
                break
        else:
            quota = max_instances - len(self.visited)
            best = self._climb_from(best, quota, budget - self._counter.total)
        if not best or best.slack != _VIOLATED:
            return None
        return self._shrink_sample(best.sample, max(budget // 4, _MIN_SHRINK_BUDGET)).instance

    def record_instance(self, instance: Instance) -> None:
        """Add ``instance``, which satisfies the hypotheses, to ``visited`` and ``ranges``."""
        values = tuple([instance.scope[symbol] for symbol in self._sampler.symbols])
        self._duplicate_count = self._duplicate_count + 1 if values in self.visited else 0
        self.visited.add(values)
        for symbol, value in zip(self._sampler.symbols, values, strict=True):
            if entries := [*_flatten_value(value), *self.ranges.get(symbol, ())]:
                self.ranges[symbol] = min(entries), max(entries)

    def _iter_attempts(self, quota: int, budget: float) -> Iterator[None]:
        """Yield until ``quota`` new instances are visited, or ``budget`` or the attempts end."""
        max_visited = len(self.visited) + quota
        max_cost = self._counter.total + budget
        self._duplicate_count = 0
        for _ in range(5 * quota):
            is_exhausted = self._duplicate_count > 10 + 3 * len(self.visited)
            if is_exhausted or len(self.visited) >= max_visited or self._counter.total > max_cost:
                return
            yield

    def _run_trial(self, draw: Callable[[], Sample | None]) -> _Trial | None:
        budget = self._instance_budget if self.visited else _FIRST_INSTANCE_BUDGET
        self._counter.limit = self._counter.total + budget
        try:
            if not (sample := draw()):
                return None
            checks = check_conclusion(self._statement, sample.instance)
            slack = min(map(_compute_slack, checks), default=inf)
        except LimitError as error:
            self.limit_error = error
            return None
        except RecursionError:
            self.limit_error = LimitError("a recursive definition exceeds Python's recursion limit")
            return None
        finally:
            self._counter.limit = inf
        self.record_instance(sample.instance)
        return _Trial(slack, sample)

    def _sample_best(self, quota: int, budget: float) -> _Trial | None:
        draw = partial(self._sampler.draw_sample, self._size)
        best = None
        for _ in self._iter_attempts(quota, budget):
            best = _select_best(best, self._run_trial(draw))
            if best and best.slack == _VIOLATED:
                break
        return best

    def _climb_from(
        self, best: _Trial | None, quota: int, budget: float, vary_sizes: bool = True
    ) -> _Trial | None:
        """Reduce the slack of ``best`` by hill climbing; scalar integers need ``vary_sizes``."""
        if best is None or best.slack == inf:
            return _select_best(best, self._sample_best(quota, budget)) if vary_sizes else best
        symbols = [symbol for symbol in self._sampler.symbols if vary_sizes or not is_size(symbol)]
        move = None
        for _ in self._iter_attempts(quota if symbols else 0, budget):
            if best.slack == _VIOLATED:
                break
            move = move or self._choose_move(best.sample, symbols)
            targets = move(best.sample.targets)
            draw = partial(self._sampler.draw_near, targets, best.sample.order, self._size)
            trial = self._run_trial(draw)
            if not trial or trial.slack >= best.slack:  # only an improving move is repeated
                move = None
            best = _select_best(trial, best) or best  # accepting a tie crosses plateaus
        return best

    def _choose_move(self, sample: Sample, symbols: list[Symbol]) -> Callable[[Targets], Targets]:
        """Return a change to one symbol: to one entry, to all, or a transfer between two."""
        random = self._sampler.random
        weights = [min(len(sample.targets[symbol]), 4) + 0.1 for symbol in symbols]
        (symbol,) = random.choices(symbols, weights)
        indices = list(sample.targets[symbol])
        if symbol in self._sampler.sources or not indices or random.random() < 0.05:
            return lambda targets: {**targets, symbol: {}}  # resample it
        factor, offset = sample_perturbation(symbol.integer, random)
        i = random.choice(indices)
        j = random.choice(indices)
        signs = random.choice([{i: 1}, {i: 1}, {j: -1, i: 1}, dict.fromkeys(indices, 1)])

        def apply_move(targets: Targets) -> Targets:
            entries = dict(targets[symbol])
            for index, sign in signs.items():
                if index in entries:
                    entries[index] = round_to_grid(entries[index] * factor + sign * offset)
            return {**targets, symbol: entries}

        return apply_move

    def _shrink_sample(self, sample: Sample, budget: int) -> Sample:
        max_cost = self._counter.total + budget
        while True:
            for candidate in self._iter_shrinks(sample):
                if self._counter.total > max_cost:
                    return sample
                if candidate and self._rank_sample(candidate) < self._rank_sample(sample):
                    sample = candidate
                    break
            else:
                return sample

    def _iter_shrinks(self, sample: Sample) -> Iterator[Sample | None]:
        """Yield for each simpler target the counterexample that it leads to, or None."""
        _, order, targets = sample
        sampler = self._sampler
        symbols = [symbol for symbol in order if symbol not in sampler.sources]
        for symbol in filter(is_size, symbols):
            size = targets[symbol][()]
            new_sizes = list(shrink_value(size))
            if size > 2:
                new_sizes.append(size - 2)  # keeps the parity
            is_order_fixed = sampler.sources.has_callback
            new_order = order if is_order_fixed else sampler.build_order([symbol, *order])
            for new_size in dict.fromkeys(new_sizes):
                new_targets: Targets = {**targets, symbol: {(): new_size}}
                yield self._try_targets(new_targets, new_order, None, climb_steps=40)
        for grid in (2, 10, 100, 1_000):
            rounded = {
                symbol: {index: round_to_grid(x, grid) for index, x in targets[symbol].items()}
                for symbol in symbols
            }
            yield self._try_targets({**targets, **rounded}, order, fmpq(1, grid))
        for symbol in filterfalse(is_size, symbols):
            entries = targets[symbol]
            for index in sorted(entries, key=lambda index: -measure_complexity(entries[index])):
                for value in shrink_value(entries[index]):
                    new_targets = {**targets, symbol: {**entries, index: value}}
                    yield self._try_targets(new_targets, order, MIN_MARGIN)

    def _try_targets(
        self, targets: Targets, order: Order, margin: fmpq | None, climb_steps: int = 0
    ) -> Sample | None:
        """Return a counterexample near ``targets``, or None."""
        try:
            trial = self._run_trial(partial(self._sampler.draw_near, targets, order, 1, margin))
            budget = climb_steps * _MEAN_INSTANCE_BUDGET
            trial = self._climb_from(trial, climb_steps, budget, vary_sizes=False)
        except UndefinedValueError:
            return None
        return trial.sample if trial and trial.slack == _VIOLATED else None

    def _rank_sample(self, sample: Sample) -> tuple[int, int]:
        """Return the complexity of the scalar integers of ``sample``, and that of the rest."""
        size_complexity = other_complexity = 0
        for symbol in self._sampler.symbols:
            entries = _flatten_value(sample.instance.scope[symbol])
            complexity = sum(map(measure_complexity, entries))
            if is_size(symbol):
                size_complexity += complexity
            else:
                other_complexity += complexity
        return size_complexity, other_complexity


def check_conclusion(statement: Statement, instance: Instance) -> list[Check]:
    """Evaluate the conclusion of ``statement`` at ``instance``, up to its first false check."""
    checks = []
    try:
        for check in instance.iter_checks(statement.conclusion):
            checks.append(check)
            if not check.is_true:
                break
    except UndefinedValueError as error:
        # The kernel leaves 1/0 unspecified, so a conclusion may hold for every value of it.
        completions = map(instance.fill_undefined, _FILL_VALUES)
        if not all(filled.evaluate_formula(statement.conclusion) for filled in completions):
            context = f"the conclusion of {statement.name} is undefined at {instance}"
            raise UndefinedValueError(f"{context}: {error}; add a hypothesis") from None
    return checks


def _compute_slack(check: Check) -> float:
    """Return the relative distance from failing. Equality gives no direction, so it is infinite."""
    if not check.is_true:
        return _VIOLATED
    left, right = check.left, check.right
    if left == right:
        return inf
    scale = abs(left) + abs(right)
    if not left or not right or (left > 0) != (right > 0):  # or the ratio would always be 1
        scale += 1
    return float(fmpq(abs(left - right)) / scale)


def _flatten_value(value: Rational) -> list[Rational]:
    if not isinstance(value, tuple):
        return [value]
    if value and isinstance(value[0], tuple):
        return [entry for row in value for entry in _flatten_value(row)]
    return list(value)


def _select_best(first: _Trial | None, second: _Trial | None) -> _Trial | None:
    return second if first is None or (second and second.slack < first.slack) else first


def _iter_sizes(max_size: int) -> Iterator[int]:
    size = 1
    while size < max_size:
        yield size
        size = max(size + 1, size * 3 // 2)
    yield max_size


def strip_quantifiers(statement: Statement) -> Statement:
    """Turn the unbounded quantifiers in the conclusion of ``statement`` into free variables.

    The search can then assign them. The range of the outermost one becomes a hypothesis.
    """
    used_names = {symbol.name for symbol in list_symbols(statement)}
    hypotheses = list(statement.hypotheses)
    conclusion = _strip_unbounded(statement.conclusion, used_names)
    if match_range(statement.conclusion) and isinstance(conclusion, Implies):
        hypotheses.append(conclusion.premise)
        conclusion = conclusion.consequence
    return replace(statement, hypotheses=hypotheses, conclusion=conclusion)


def _strip_unbounded(formula: Formula, used_names: set[str]) -> Formula:
    match formula:
        case And(conjuncts):
            return And(tuple(_strip_unbounded(conjunct, used_names) for conjunct in conjuncts))
        case Implies(premise, consequence):
            return Implies(premise, _strip_unbounded(consequence, used_names))
        case ForAll(variable, body):
            if (quantifier := match_range(formula)) and quantifier.last is not None:
                return ForAll(variable, _strip_unbounded(body, used_names))
            stem = variable.name.partition("_")[0]
            names = (f"{stem}_{suffix}" if suffix else variable.name for suffix in count())
            name = next(name for name in names if name not in used_names)
            used_names.add(name)
            free_body = substitute_symbols(body, {variable: Variable(name, variable.integer)})
            return _strip_unbounded(free_body, used_names)
    return formula
