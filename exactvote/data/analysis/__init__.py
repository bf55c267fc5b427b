"""The evaluation of saved votes: accuracy, bounds, comparisons and the selection of voters."""
