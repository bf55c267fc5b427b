import numpy as np

from exactvote import Votes
from exactvote.data.analysis.cross_validation import Folds


def test_folds_never_split_groups():
    votes = Votes.from_labels([[1]] * 60, groups=np.arange(60) // 6)
    folds_by_group = Folds(votes, 5, seed=0).fold_of_case.reshape(10, 6)
    assert (folds_by_group == folds_by_group[:, :1]).all()
    assert np.bincount(folds_by_group[:, 0]).tolist() == [2] * 5
    assert (Folds(votes, 5, seed=1).fold_of_case != folds_by_group.ravel()).any()
