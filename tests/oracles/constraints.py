"""Bounds from ranges and moments: the LP over all 2^n patterns, and a certificate checker.

K is the number of correct voters. ``ranges`` holds a (low, high) accuracy for each voter. Each
entry of ``rows`` is (values, low, high), and constrains the expectation of ``values[K]``.
"""

from fractions import Fraction
from itertools import accumulate, product
from math import comb

from exactvote import lp
from oracles.lp import assert_proved


def compute_moment_values(n, order):
    """Return the values by K whose expectation is the moment of ``order`` for ``n`` voters."""
    return [Fraction(comb(k, order), comb(n, order)) for k in range(n + 1)]


def minimize_expectation(costs, ranges, rows):
    """Minimise the mean of ``costs[K]`` under ``ranges`` and ``rows``; None if infeasible."""
    patterns = list(product((0, 1), repeat=len(ranges)))
    constraints = [([a[i] for a in patterns], low, high) for i, (low, high) in enumerate(ranges)]
    constraints += [([values[sum(a)] for a in patterns], low, high) for values, low, high in rows]
    arguments = {
        "A_ub": [[sign * entry for entry in row] for row, _, _ in constraints for sign in (-1, 1)],
        "b_ub": [rhs for _, low, high in constraints for rhs in (-low, high)],
        "A_eq": [[1] * len(patterns)],
        "b_eq": [1],
    }
    objective = [costs[sum(pattern)] for pattern in patterns]
    solution = lp.solve(objective, **arguments, propose=False)
    assert_proved(solution, objective, **arguments)
    return solution.value if solution.status == "optimal" else None


def verify_dual_bound(costs, ranges, rows, dual):
    """Return the lower bound on ``costs[K]`` that ``dual`` proves under ``ranges`` and ``rows``."""
    n = len(ranges)
    max_voter_sums = accumulate(sorted(dual[1 : n + 1], reverse=True), initial=dual[0])
    for k, voter_sum in enumerate(max_voter_sums):
        row_sum = sum(z * values[k] for z, (values, _, _) in zip(dual[n + 1 :], rows, strict=True))
        assert voter_sum + row_sum <= costs[k]
    intervals = [(1, 1), *ranges, *((low, high) for _, low, high in rows)]
    return sum(min(y * low, y * high) for y, (low, high) in zip(dual, intervals, strict=True))


def assert_sharp(bound, ranges, rows):
    """Assert that ``bound`` is proved by its dual, and attained under ``ranges`` and ``rows``."""
    dual = [bound.sign * y for y in bound.dual]
    costs = [bound.sign * value for value in bound.profile]
    assert verify_dual_bound(costs, ranges, rows, dual) == bound.sign * bound.value
    joint = bound.witness.to_joint()
    assert joint.law == bound.law
    for accuracy, (low, high) in zip(joint.accuracies, ranges, strict=True):
        assert low <= accuracy <= high
    for values, low, high in [*rows, (bound.profile, bound.value, bound.value)]:
        assert low <= sum(d * value for d, value in zip(bound.law, values, strict=True)) <= high
