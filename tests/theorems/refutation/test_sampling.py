import pytest
from oracles.theorems import evaluate_formula, to_interpretation

from exactvote.theorems.catalog.registry import TRUE_RESULTS
from exactvote.theorems.language import both
from exactvote.theorems.refutation.sampling import sample_instances


@pytest.mark.parametrize("name", ["thm-3.1", "thm-4.3", "gale-ryser", "lp-duality"])
def test_sampled_instances_satisfy_hypotheses(name):
    for part in TRUE_RESULTS[name].parts:
        interpretations = list(map(to_interpretation, sample_instances(part, 3, attempts=15)))
        assert interpretations
        for interpretation in interpretations:
            assert evaluate_formula(both(*part.hypotheses), interpretation)
