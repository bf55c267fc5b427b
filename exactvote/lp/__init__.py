"""Linear programming in exact rationals. Every result includes a certificate.

``linprog`` is the public interface, ``simplex`` solves a problem from any starting basis, and
``tableau`` does the pivoting. The package is independent of voting.
"""

from .linprog import Solution, solve

__all__ = ["Solution", "solve"]
