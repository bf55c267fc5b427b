"""The journal article's linear program, with a variable for each of the 2^n patterns.

A *score* is a function of a pattern, and a *mean constraint* is a score with the range of its mean.
"""

from fractions import Fraction
from functools import partial
from itertools import combinations, product
from math import comb

from exactvote import lp
from oracles.lp import assert_proved


def to_endpoints(value):
    """Return ``value``, a number or a range, as two fractions."""
    return tuple(map(Fraction, value if isinstance(value, tuple | list) else (value, value)))


def compute_correlation_score(pattern, accuracies):
    """Return the score of ``pattern`` whose mean is the correlation, given ``accuracies``."""
    independent_variance = sum(p * (1 - p) for p in accuracies)
    squared_deviation = (sum(pattern) - sum(accuracies)) ** 2
    return (squared_deviation / independent_variance - 1) / (len(accuracies) - 1)


def _compute_moment_score(pattern, order):
    return Fraction(sum(map(all, combinations(pattern, order))), comb(len(pattern), order))


def build_mean_constraints(accuracies, pairs=None, correlation=None, moments=None):
    """Return ``accuracies``, ``pairs``, ``moments`` and ``correlation`` as mean constraints."""
    means = [(lambda a, i=i: a[i], p) for i, p in enumerate(accuracies)]
    means += [(lambda a, i=i, j=j: a[i] * a[j], p) for (i, j), p in (pairs or {}).items()]
    means += [(partial(_compute_moment_score, order=r), m) for r, m in (moments or {}).items()]
    if correlation is not None:
        means.append((partial(compute_correlation_score, accuracies=accuracies), correlation))
    return means


def build_vote_score(profile, weights=None):
    """Return the score whose mean is the accuracy of ``profile`` with ``weights``."""
    return lambda a: Fraction(profile[sum(w for w, x in zip(weights or a, a, strict=True) if x)])


def compute_score_range(n, score, means):
    """Return the (min, max) mean of ``score`` for ``n`` voters; None if ``means`` are infeasible.

    The solver's certificates are verified.
    """
    patterns = list(product((0, 1), repeat=n))
    arguments = {"A_eq": [[1] * len(patterns)], "b_eq": [1], "A_ub": [], "b_ub": []}
    for constrained_score, mean in means:
        row = list(map(constrained_score, patterns))
        low, high = to_endpoints(mean)
        if low == high:
            arguments["A_eq"].append(row)
            arguments["b_eq"].append(low)
        else:
            arguments["A_ub"] += [row, [-entry for entry in row]]
            arguments["b_ub"] += [high, -low]
    arguments = {name: value for name, value in arguments.items() if value}
    values = []
    for sign in (1, -1):
        costs = [sign * score(pattern) for pattern in patterns]
        solution = lp.solve(costs, **arguments)
        assert_proved(solution, costs, **arguments)
        if solution.status == "infeasible":
            return None
        values.append(sign * solution.value)
    return tuple(values)


def solve_full_lp(profile, accuracies, pairs=None, *, weights=None, **constraints):
    """Return the (min, max) of ``bounds(profile, accuracies, pairs, weights, **constraints)``."""
    means = build_mean_constraints(accuracies, pairs, **constraints)
    return compute_score_range(len(accuracies), build_vote_score(profile, weights), means)


def compute_break_even_correlation(profile, accuracies):
    """Return the minimum correlation at which ``profile`` can score at most ``max(accuracies)``."""
    no_improvement = (build_vote_score(profile), (0, max(accuracies)))
    means = [*build_mean_constraints(accuracies), no_improvement]
    score = partial(compute_correlation_score, accuracies=accuracies)
    correlations = compute_score_range(len(accuracies), score, means)
    return None if correlations is None else correlations[0]
