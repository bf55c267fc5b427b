"""Bounds on the error of floating-point coordinates, and integer lattices, in any dimension.

Measure in diameters, and let u = 2^-53. A coordinate or a diameter differs from its float by at
most 3u times its magnitude: u for its decimal, and 2u if a spacing has scaled it (underflow adds
under 10^-23, given the limits on lengths). An offset t from a vote a takes a subtraction, the
diameter, its inverse and a product: 6u more. So if a's coordinates are at most M, each coordinate
of t is off by at most 6.01uM + 9.1u|t|. For |t| <= 1.1 that is below the *coordinate error*
e = (6.1M + 12)u, and t as a vector is off by h <= 1.42e in the plane, or 1.74e in space.

If |t| <= 1, its computed square is at most (1 + h)^2 (1 + 4u) <= (1 + 2e)^2, the *neighbor limit*.
Votes within it are *neighbors* of a; no other vote shares a disc with a. Among neighbors, a
polynomial has the true sign if it exceeds the *error bound*: 64e if e < 2^-10, else infinite.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from .. import jit

SHORT_DECIMAL_LIMIT = 1e15
"""A decimal whose digits form an integer below this is the shortest decimal of its float."""

_MAX_LATTICE_STEPS = 2.0**18


class DiameterScale(NamedTuple):
    """The diameter of one case, and whether its inputs are the shortest decimals of the floats."""

    diameter: float
    inverse: float
    has_shortest_votes: bool
    has_shortest_diameter: bool


@jit.register_inline
def bound_coordinate_error(magnitude: float, diameter: float) -> float:
    """Return the coordinate error times ``diameter``, for coordinates up to ``magnitude``."""
    return 2.0**-53 * (6.1 * magnitude + 12 * diameter)


@jit.register_inline
def compute_thresholds(magnitude: float, scale: DiameterScale) -> tuple[float, float]:
    """Return the neighbor limit and error bound at ``scale`` around a vote of ``magnitude``."""
    error = bound_coordinate_error(magnitude, scale.diameter) * scale.inverse
    return (1 + 2 * error) * (1 + 2 * error), 64 * error if error < 2.0**-10 else inf


@jit.register_inline
def choose_lattice_factor(scale: DiameterScale) -> float:
    """Return the largest power of ten that keeps ``scale.diameter`` within 2^18 steps, or 1."""
    factor = 1.0
    while 10 * factor * scale.diameter <= _MAX_LATTICE_STEPS and factor < 1e22:  # 1e23 is inexact
        factor *= 10
    return factor


@jit.register_inline
def to_lattice_diameter(scale: DiameterScale, factor: float) -> tuple[bool, float]:
    """Return whether the lattice of ``factor`` is exact at ``scale``, and the diameter in steps."""
    is_exact, steps = to_lattice(scale.diameter, factor)
    is_shortest = scale.has_shortest_votes & scale.has_shortest_diameter
    return is_exact & is_shortest & (steps <= _MAX_LATTICE_STEPS), steps


@jit.register_inline
def to_lattice(value: float, factor: float) -> tuple[bool, float]:
    """Return whether ``value``'s shortest decimal times ``factor`` is an integer, and its value."""
    steps = np.rint(value * factor)
    return (steps / factor == value) & (abs(steps) < SHORT_DECIMAL_LIMIT), steps
