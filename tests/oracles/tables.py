"""Brute-force reference implementations for (0,1)-tables."""

from collections import Counter
from functools import cache
from itertools import combinations, product
from math import prod

from exactvote import lp
from oracles.lp import assert_proved


def expand_cells(table):
    """Return ``table`` as lists of 0 and 1, computed from its runs."""
    n, t = table.shape
    return [
        [sum(start <= j < stop for start, stop in table.runs(i)) for j in range(t)]
        for i in range(n)
    ]


def compute_margins(table):
    """Return the row sums of ``table``, and its groups of columns as (sum, width)."""
    n, t = table.shape
    changes = Counter({0: 0, t: 0})
    row_sums = []
    for i in range(n):
        runs = table.runs(i)
        endpoints = [endpoint for run in runs for endpoint in run]
        assert endpoints == sorted(set(endpoints))
        assert all(0 <= endpoint <= t for endpoint in endpoints)
        row_sums.append(sum(stop - start for start, stop in runs))
        for start, stop in runs:
            changes[start] += 1
            changes[stop] -= 1
    groups = []
    column_sum = previous = 0
    for endpoint in sorted(changes):
        groups.append((column_sum, endpoint - previous))
        column_sum += changes[endpoint]
        previous = endpoint
    return row_sums, merge_groups(groups)


def merge_groups(groups):
    """Drop the empty column ``groups``, and merge adjacent groups with equal sums."""
    result = []
    for column_sum, width in groups:
        if result and result[-1][0] == column_sum:
            result[-1] = column_sum, result[-1][1] + width
        elif width:
            result.append((column_sum, width))
    return result


@cache
def enumerate_column_sums(row_sums, t):
    """Return the column sums of every table with ``row_sums`` and ``t`` columns."""
    tables = product(*(combinations(range(t), row_sum) for row_sum in row_sums))
    return {tuple(sum(j in row for row in table) for j in range(t)) for table in tables}


def evaluate_columns(profile, column_sums, objective):
    """Return the ``objective``, the sum or the product, of ``profile`` over ``column_sums``."""
    return {"sum": sum, "product": prod}[objective](profile[k] for k in column_sums)


def solve_by_enumeration(profile, row_sums, t, goal, objective):
    """Return the ``goal`` of ``objective`` under ``profile``, for ``row_sums`` and ``t`` cases."""
    candidates = enumerate_column_sums(tuple(row_sums), t)
    scores = (evaluate_columns(profile, column_sums, objective) for column_sums in candidates)
    return {"max": max, "min": min}[goal](scores)


def solve_by_dynamic_program(profile, row_sums, t, goal, objective):
    """Return the ``goal`` of ``objective`` under ``profile``, for ``row_sums`` and ``t`` cases.

    It chooses descending column sums one at a time, subject to the Gale-Ryser inequalities.
    """
    select_best = {"max": max, "min": min}[goal]
    n = len(row_sums)
    states = {(0, n): 0 if objective == "sum" else 1}
    for j in range(1, t + 1):
        capacity = sum(min(row_sum, j) for row_sum in row_sums)
        next_states = {}
        for (total, last_sum), value in states.items():
            for k in range(min(last_sum, capacity - total) + 1):
                if total + k * (t - j + 1) >= sum(row_sums):
                    candidate = value + profile[k] if objective == "sum" else value * profile[k]
                    state = total + k, k
                    next_states[state] = select_best(candidate, next_states.get(state, candidate))
        states = next_states
    return select_best(states.values())


def solve_extension_lp(extended, joint, newcomer):
    """Return the (min, max) accuracy under ``extended`` when ``newcomer`` is added to ``joint``.

    This is the journal's (16) to (18), with a variable for each of the 2^(n+1) patterns.
    """
    patterns = list(product((0, 1), repeat=joint.n + 1))
    probabilities = dict(joint.items())
    prefixes = list(product((0, 1), repeat=joint.n))
    rows = [[int(pattern[:-1] == prefix) for pattern in patterns] for prefix in prefixes]
    rows.append([pattern[-1] for pattern in patterns])
    rhs = [*(probabilities.get(prefix, 0) for prefix in prefixes), newcomer]
    values = []
    for sign in (1, -1):
        costs = [sign * extended[sum(pattern)] for pattern in patterns]
        solution = lp.solve(costs, A_eq=rows, b_eq=rhs)
        assert_proved(solution, costs, A_eq=rows, b_eq=rhs)
        values.append(sign * solution.value)
    return tuple(values)
