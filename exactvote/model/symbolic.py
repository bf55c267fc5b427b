"""The accuracy of independent voters as a polynomial in sympy symbols."""

from collections import Counter
from collections.abc import Iterable
from math import prod
from typing import Any

import sympy

from ..errors import LimitError
from ..rational import Number, format_value, to_integer_ratio, validate_probability
from .profile import ProfileRange, to_profile
from .weights import validate_profile_weights

MAX_TERMS = 10_000
MAX_SYMBOLIC_VOTERS = 500


def build_accuracy_polynomial(
    profile: Iterable[Number] | ProfileRange,
    accuracies: list[Number],
    weights: Iterable[Number] | None,
) -> Any:
    """Return the expanded expectation of ``profile`` for ``accuracies`` and ``weights``."""
    entries = to_profile(profile) if isinstance(profile, ProfileRange) else profile
    values = [_to_expression(entry, f"profile[{k}]") for k, entry in enumerate(entries)]
    voters = [_to_expression(p, f"accuracy {i}") for i, p in enumerate(accuracies, 1)]
    n = len(values) - 1
    integer_weights = validate_profile_weights(weights, len(voters), n) or [1] * n
    term_count = prod(count + 1 for p, count in Counter(voters).items() if p.free_symbols)
    if term_count > MAX_TERMS or n > MAX_SYMBOLIC_VOTERS:
        raise LimitError(
            f"symbolic accuracies must have at most {MAX_SYMBOLIC_VOTERS} voters (or total weight) "
            f"and {MAX_TERMS:,} terms, got {n:,} and {format_value(term_count)}; use one symbol "
            "for equal accuracies, or replace some symbols with numbers"
        )
    ring, elements = sympy.sring([*values, *voters], field=True)
    masses = [ring.one]
    for p, weight in zip(elements[len(values) :], integer_weights, strict=True):
        padding = [ring.zero] * weight
        pairs = zip(masses + padding, padding + masses, strict=True)
        masses = [mass + p * (shifted - mass) for mass, shifted in pairs]
    terms = (mass * value for mass, value in zip(masses, elements, strict=False))
    return sum(terms, ring.zero).as_expr()


def _to_expression(value: Number, argument_name: str) -> Any:
    """Convert ``value`` to a sympy expression in which every float is an exact rational."""
    if not getattr(value, "free_symbols", None):
        return sympy.Rational(*to_integer_ratio(validate_probability(value, argument_name)))
    rationals = {x: sympy.Rational(*to_integer_ratio(float(x))) for x in value.atoms(sympy.Float)}
    return value.xreplace(rationals)
