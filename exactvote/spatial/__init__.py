"""The disc vote: the maximum-weight group of points that fits in an interval, disc or ball wins.

- ``fusion``, ``scoring`` and ``simulation`` are the entry points.
- ``validation`` and ``problem`` convert their arguments to ``coordinates`` and to kernel input.
- ``kernels`` searches in floating point and detects when rounding could change the result.
- ``exact_search`` solves those cases in rational arithmetic.
- ``subsets`` finds the winning group of every subset of the voters.
"""
