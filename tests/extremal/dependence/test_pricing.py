import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from exactvote.extremal.dependence.pricing import EnumerationPricer


@given(
    st.lists(st.integers(-3, 3), min_size=13, max_size=13),
    st.lists(st.integers(-2, 2), min_size=13, max_size=13),
    st.integers(0, 300),
)
def test_price_exact_finds_only_negative_reduced_costs(high_parts, low_parts, shift):
    numbers = [(a << shift) + b for a, b in zip(high_parts, low_parts, strict=True)]
    costs = numbers[:5]
    duals = numbers[5:]
    row_masks = [1, 2, 4, 8, 3, 10, 5, 12]

    def sum_duals(pattern):
        return sum(y for y, mask in zip(duals, row_masks, strict=True) if pattern & mask == mask)

    improving = {mask for mask in range(16) if costs[mask.bit_count()] < sum_duals(mask)}
    pricer = EnumerationPricer([1] * 4, np.arange(5), [(0, 1), (1, 3), (0, 2), (2, 3)])
    patterns = set(pricer.price_exact(np.array(costs, object), duals))
    assert patterns <= improving
    assert len(patterns) == min(len(improving), len(row_masks))
