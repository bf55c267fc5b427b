"""Verify the solution of a linear program from its certificate alone, with ``Fraction``."""

from fractions import Fraction


def assert_proved(solution, c, A_ub=(), b_ub=(), A_eq=(), b_eq=(), bounds=None):
    """Assert that ``solution`` is certified for ``lp.solve(c, A_ub, b_ub, A_eq, b_eq, bounds)``."""
    bounds = bounds or [(0, None)] * len(c)
    rows = [*A_ub, *A_eq]
    rhs = [*b_ub, *b_eq]
    columns = [[row[j] for row in rows] for j in range(len(c))]
    if solution.status == "infeasible":
        weights = solution.farkas
        assert all(weight >= 0 for weight in weights[: len(b_ub)])
        if not any(low is not None and high is not None and low > high for low, high in bounds):
            combined_row = [_compute_dot(weights, column) for column in columns]
            assert _minimize_over_box(combined_row, bounds) > _compute_dot(weights, rhs)
        return
    _assert_feasible(solution.x, A_ub, b_ub, A_eq, b_eq, bounds)
    if solution.status == "unbounded":
        cone = [tuple(None if bound is None else 0 for bound in pair) for pair in bounds]
        _assert_feasible(solution.ray, A_ub, [0] * len(b_ub), A_eq, [0] * len(b_eq), cone)
        assert _compute_dot(c, solution.ray) < 0
        return
    assert all(dual <= 0 for dual in solution.duals[: len(b_ub)])
    reduced_costs = [
        Fraction(cost) - _compute_dot(solution.duals, column)
        for cost, column in zip(c, columns, strict=True)
    ]
    lower_bound = _compute_dot(solution.duals, rhs) + _minimize_over_box(reduced_costs, bounds)
    assert lower_bound == solution.value == _compute_dot(c, solution.x)


def _assert_feasible(x, A_ub, b_ub, A_eq, b_eq, bounds):
    assert all(_compute_dot(row, x) <= Fraction(b) for row, b in zip(A_ub, b_ub, strict=True))
    assert all(_compute_dot(row, x) == Fraction(b) for row, b in zip(A_eq, b_eq, strict=True))
    for value, (low, high) in zip(x, bounds, strict=True):
        assert low is None or value >= low
        assert high is None or value <= high


def _compute_dot(left, right):
    return sum(Fraction(a) * Fraction(b) for a, b in zip(left, right, strict=True))


def _minimize_over_box(costs, bounds):
    """Return the minimum of ``costs`` within ``bounds``; raise TypeError if it is unbounded."""
    return sum(
        cost * Fraction(low if cost > 0 else high)
        for cost, (low, high) in zip(costs, bounds, strict=True)
        if cost
    )
