"""Grouped k-fold cross-validation, and progress reporting for the searches that use it."""

from collections.abc import Callable, Mapping

import numpy as np

from ..arrays import BoolArray, IntArray
from ..rules.rule import Rule
from ..votes import Votes

type FoldSet = frozenset[int]
type Learner = Callable[[FoldSet], Mapping[str, Rule]]
"""Learns named rules from the cases in a set of training folds."""
type ProgressCallback = Callable[[float], None]
"""Receives the completed proportion of a job."""


def get_group_indices(votes: Votes) -> IntArray:
    """Number the groups of ``votes`` by first occurrence; without groups, each case is one."""
    if votes.groups is None:
        return np.arange(len(votes.cases))
    _, first_cases, group = np.unique(votes.groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_cases))[group]


class Folds:
    """A random partition of the groups into at most ``fold_count`` folds of similar size.

    The partition depends on the order of the cases, so put them in a canonical order first.
    """

    def __init__(self, votes: Votes, fold_count: int, seed: int) -> None:
        group = get_group_indices(votes)
        permutation = np.random.default_rng(seed).permutation(group.max() + 1)
        self.votes = votes
        self.fold_of_case: IntArray = permutation[group] % fold_count
        self.all = frozenset(range(self.fold_of_case.max() + 1))
        self._cache: dict[FoldSet, Votes] = {self.all: votes}

    def mark_cases(self, folds: FoldSet) -> BoolArray:
        """Return whether each case is in one of ``folds``."""
        return np.isin(self.fold_of_case, list(folds))

    def select_votes(self, folds: FoldSet) -> Votes:
        """Return the votes on the cases in ``folds``."""
        votes = self._cache.get(folds) or self.votes.take(cases=self.mark_cases(folds))
        if len(folds) == 1:
            self._cache[folds] = votes
        return votes

    def score_held_out(self, learn: Learner, folds: FoldSet) -> dict[str, IntArray]:
        """Score each of ``folds`` with the rules that ``learn`` derives from the others.

        Return the tie counts on these folds' cases, for each rule that every round produced.
        """
        rounds = {fold: learn(folds - {fold}) for fold in sorted(folds)}
        names = [name for name in rounds[min(folds)] if all(name in r for r in rounds.values())]
        tie_counts = {name: np.zeros(len(self.fold_of_case), np.int64) for name in names}
        for fold, rules in rounds.items():
            held_out = self.select_votes(frozenset([fold]))
            is_held_out = self.fold_of_case == fold
            for name in names:
                tie_counts[name][is_held_out] = rules[name].score_votes(held_out)
        return {name: counts[self.mark_cases(folds)] for name, counts in tie_counts.items()}


class ProgressTracker:
    """Accumulates the completed proportion of a job and reports it to ``callback``."""

    def __init__(self, callback: ProgressCallback | None) -> None:
        self._callback = callback
        self._completed = 0.0

    def add_work(self, proportion: float) -> None:
        """Record that a further ``proportion`` of the job is complete."""
        self._completed += proportion
        if self._callback:
            self._callback(min(self._completed, 1.0))
