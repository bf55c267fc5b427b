from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st
from oracles.theorems import OTHER_I, F, I, Interpretation, J, X, evaluate_term, random_terms

from exactvote.theorems.refutation.evaluation import Instance, UndefinedValueError


@given(random_terms, st.integers(0, 99))
def test_term_value_matches_oracle(expression, seed):
    interpretation = Interpretation(seed)
    values = {symbol: interpretation[symbol] for symbol in (I, J, OTHER_I, X)}
    instance = Instance(values | {F: tuple(map(interpretation[F], range(10)))})
    with suppress(UndefinedValueError):
        assert instance.evaluate_term(expression) == evaluate_term(expression, interpretation)
