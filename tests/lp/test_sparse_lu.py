import random

from flint import fmpq, fmpq_mat
from hypothesis import given
from hypothesis import strategies as st

from exactvote.lp.sparse_lu import SparseLU, compute_dot


@given(st.integers(1, 14), st.sampled_from([0.1, 0.3, 0.9]), st.randoms(use_true_random=False))
def test_sparse_lu_solves_system_and_transpose(size, density, seed_source):
    rng = random.Random(seed_source.random())
    indices = range(size)

    def draw_entry(i, j):
        value = rng.randint(-3, 3)
        return value if i == j or rng.random() < density else 0

    matrix = [[draw_entry(i, j) for j in indices] for i in indices]
    rows = {i: {j: fmpq(a) for j, a in enumerate(matrix[i]) if a} for i in indices}
    columns = {j: {i: rows[i][j] for i in indices if j in rows[i]} for j in indices}
    rhs = {i: fmpq(rng.randint(-2, 2)) for i in indices}
    try:
        lu = SparseLU({i: dict(terms) for i, terms in rows.items()})
        x = lu.solve(rhs)
        y = lu.solve_transposed(rhs)
    except ZeroDivisionError:
        assert fmpq_mat(matrix).det() == 0
    else:
        assert all(compute_dot(rows[i], x) == rhs[i] == compute_dot(columns[i], y) for i in indices)
