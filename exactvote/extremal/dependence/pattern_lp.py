"""Sharp bounds with pairs or weights, from the LP over all 2^n patterns. No reduction is known.

If that LP is infeasible, its Farkas certificate is simplified to a readable inequality.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, chain, combinations

import numpy as np
from flint import fmpq

from ...certificates.bounds import MAX, MIN
from ...certificates.schema import MAX_KNAPSACK_STEPS
from ...errors import LimitError
from ...model.accuracy import compute_correct_distribution
from ...model.joint import Joint, iterate_set_bits
from ...model.profile import Profile, ProfileRange
from ...model.table import Table, merge_runs
from ...rational import ScaledVector, to_fraction
from .column_generation import ColumnGeneration, Vertex
from .constraints import Constraints, scale_to_integers
from .infeasibility import Inequality, build_inequality_error, compute_violation
from .master_problem import MasterProblem, Objective
from .pricing import EnumerationPricer, KnapsackPricer
from .result import Bound
from .warm_start import sample_initial_patterns, solve_split_relaxation

MAX_WEIGHTED_VOTERS = 200

_INITIAL_PENALTY = 16
_PENALTY_GROWTH = 16


class _PatternBound(Bound):
    def __init__(
        self, profile: Profile, sign: int, joint: Joint, masses: ScaledVector, dual: list[fmpq]
    ) -> None:
        super().__init__(profile, sign, profile.compute_expectation(masses))
        self._joint = joint
        self._masses = masses
        self._dual = dual

    @cached_property
    def law(self) -> tuple[Fraction, ...]:
        return self._masses.to_fractions()

    @cached_property
    def witness(self) -> Table:
        counts = self._joint.weights
        runs: list[list[tuple[int, int]]] = [[] for _ in range(self._joint.n)]
        for pattern, stop in zip(counts, accumulate(counts.values()), strict=True):
            for voter in iterate_set_bits(pattern):
                runs[voter].append((stop - counts[pattern], stop))
        return Table.from_runs(list(map(merge_runs, runs)), self._joint.total_weight)

    @cached_property
    def dual(self) -> tuple[Fraction, ...]:
        return tuple(map(to_fraction, self._dual))


def compute_pattern_bounds(profiles: ProfileRange, constraints: Constraints) -> tuple[Bound, Bound]:
    """Return both bounds of ``profiles``, or raise if ``constraints`` are infeasible."""
    if (n := constraints.n) > MAX_WEIGHTED_VOTERS:
        raise LimitError(f"weighted bounds support at most {MAX_WEIGHTED_VOTERS} voters, got {n:,}")
    if (steps := constraints.canonical.knapsack_steps) > MAX_KNAPSACK_STEPS:
        raise LimitError(
            f"these weights{' and moments' if constraints.moments else ''} need {steps:,} steps "
            f"per iteration, above the limit of {MAX_KNAPSACK_STEPS:,}; round to smaller weights"
        )
    master = MasterProblem(constraints.canonical)
    patterns = sample_initial_patterns(constraints, 3 * len(master.artificial_columns))
    solver = ColumnGeneration(master, patterns)
    minimum = _find_bound(profiles.low, MIN, constraints, solver)
    return minimum, _find_bound(profiles.high, MAX, constraints, solver)


def _find_bound(
    profile: Profile, sign: int, constraints: Constraints, solver: ColumnGeneration
) -> Bound:
    """Increase the penalty until the artificial variables vanish, as they do if feasible."""
    master = solver.master
    relaxation = None
    if isinstance(master.pricer, KnapsackPricer) and not constraints.moments:
        relaxation = solve_split_relaxation(profile, sign, constraints, master)
    numerators, denominator = profile.scaled
    objective = Objective([sign * value for value in numerators], denominator, _INITIAL_PENALTY)
    while _has_artificial_mass(optimum := solver.solve(objective, relaxation), master):
        phase_one = solver.solve(Objective([0] * len(numerators), 1, 1))
        if _has_artificial_mass(phase_one, master):
            assert isinstance(master.pricer, EnumerationPricer)  # only pairs can be infeasible here
            farkas = scale_to_integers(master.get_multipliers(phase_one.duals))
            inequality = _simplify_inequality(constraints, master.pricer, farkas)
            raise build_inequality_error(constraints, inequality)
        objective = objective._replace(penalty=objective.penalty * _PENALTY_GROWTH)
    masses = {column: mass for column, mass in optimum.x.items() if column >= 0}
    counts = dict(zip(masses, scale_to_integers(masses.values()), strict=True))
    joint = Joint.from_masks(constraints.n, counts)
    dual = [sign * y for y in master.get_multipliers(optimum.duals)]
    distribution = compute_correct_distribution(joint, constraints.weights)
    return _PatternBound(profile, sign, joint, distribution, dual)


def _has_artificial_mass(vertex: Vertex, master: MasterProblem) -> bool:
    return any(vertex.x.get(column) for column in master.artificial_columns)


def _simplify_inequality(
    constraints: Constraints, pricer: EnumerationPricer, farkas: Sequence[int]
) -> Inequality:
    """Prefer a violated triangle inequality, then a violated rounding of ``farkas``."""
    roundings = () if constraints.moments else _generate_roundings(pricer, farkas)
    candidates = chain(_generate_triangles(constraints), roundings, [dict(enumerate(farkas))])
    violated = next(dual for dual in candidates if compute_violation(constraints, dual) > 0)
    return {row: y for row, y in violated.items() if y}


def _generate_triangles(constraints: Constraints) -> Iterator[Inequality]:
    """Yield the four triangle inequalities of each triple whose pairs are all constrained."""
    voters = [1 << i for i in range(constraints.n)]
    masks = [0, *voters, *(1 << i | 1 << j for i, j in constraints.pairs)]
    rows = {mask: row for row, mask in enumerate(masks)}
    for a, b, c in combinations(voters, 3):
        if a | b in rows and a | c in rows and b | c in rows:
            forms = [{0: -1, a: 1, b: 1, c: 1, a | b: -1, a | c: -1, b | c: -1}]
            for x, y, z in ((a, b, c), (b, c, a), (c, a, b)):
                forms.append({x | y: 1, x | z: 1, y | z: -1, x: -1})
            yield from ({rows[mask]: sign for mask, sign in form.items()} for form in forms)


def _generate_roundings(pricer: EnumerationPricer, farkas: Sequence[int]) -> Iterator[Inequality]:
    """Yield ``farkas`` rounded to small integers, with the constant that keeps it valid."""
    norm = max(map(abs, farkas[1:]))
    for size in (1, 2, 3, 4, 6, 10, 30, 100, 1000, 10**6):
        duals = [(2 * size * y + norm) // (2 * norm) for y in farkas[1:]]
        yield dict(enumerate([-int(pricer.sum_duals(np.array(duals)).max()), *duals]))
