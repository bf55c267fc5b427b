"""The lemma library. Print a lemma to see its statement, and call it to use it as a hint."""
# ruff: noqa: I001

from ..errors import InputError
from ..rational import Number, format_value, validate_integer
from .proofs.binomial import (
    coefficients, longer_tail, mass_positive, mass_sign, mean, one_more, outside, pascal, skew,
    variance,
)  # fmt: skip
from .proofs.means import linear_mean, ordered_means
from .proofs.powers import (
    add_exponents, constant_factor, constant_product, equal_factors, larger_base, larger_exponent,
    one_base, one_exponent, power_of_power, power_of_product, power_sign, smaller_factors,
    strictly_smaller,
)  # fmt: skip
from .proofs.sums import (
    count, descends, first_term, from_one, part_of_sum, pick, regroup, reverse, shift, split, swap,
)  # fmt: skip
from .prove import find_true_result
from .prover.script import SCRIPTS, ScriptedTheorem

__all__ = [
    "add_exponents", "coefficients", "constant_factor", "constant_product", "count", "descends",
    "equal_factors", "first_term", "from_one", "larger_base", "larger_exponent", "linear_mean",
    "longer_tail", "mass_positive", "mass_sign", "mean", "one_base", "one_exponent", "one_more",
    "ordered_means", "outside", "part_of_sum", "pascal", "pick", "power_of_power",
    "power_of_product", "power_sign", "regroup", "result", "reverse", "shift", "skew",
    "smaller_factors", "split", "strictly_smaller", "swap", "variance",
]  # fmt: skip


def result(name: str, part: Number = 1) -> ScriptedTheorem:
    """Return a part of a result that ``exactvote prove`` lists, for use as a lemma.

    Parameters
    ----------
    name : str
    part : int
        The part number, from 1.

    Returns
    -------
    ScriptedTheorem

    Raises
    ------
    InputError
        If there is no such result or part.
    CertificateError
        If the result is false as printed.

    Examples
    --------
    >>> result("thm-4.1", part=2)
    <Theorem: thm-4.1, attainment>
    """
    parts = find_true_result(name).parts
    part_number = validate_integer(part, "part", minimum=1)
    if part_number > len(parts):
        raise InputError(f"part must be at most {len(parts)} for {name}, got {format_value(part)}")
    return SCRIPTS[parts[part_number - 1]]
