"""Check a certificate of any kind, independently of the solver that produced it."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from ..errors import CertificateError, InputError
from ..rational import format_value
from .audit import check_audit, check_contradiction
from .bounds import check_bounds, check_break_even, check_format_1, check_infeasibility
from .schema import compute_checksum, require_true, require_valid
from .tables import check_table


class Claim(Protocol):
    """A problem as the checker parsed it, with the result that the certificate proves."""

    @property
    def result(self) -> Any: ...


# The kinds of format 2. A checker receives all fields except "format", "kind" and "checksum".
_CHECKERS: dict[str, Callable[[dict[str, Any]], Claim]] = {
    "audit": check_audit,
    "bounds": check_bounds,
    "break-even": check_break_even,
    "contradiction": check_contradiction,
    "impossible": check_infeasibility,
    "table": check_table,
}


def verify(certificate: Mapping[str, Any]) -> Any:
    """Check a certificate in exact arithmetic, and return the result that it proves.

    Parameters
    ----------
    certificate : mapping
        The value of a result's ``certificate()``, or the same data loaded from JSON.

    Returns
    -------
    tuple of Fraction, Fraction or None
        ``(min, max)`` for bounds or an audit, the correlation (if any) for a break-even, the
        value of an extremal table, and None for a proof that the constraints are infeasible.

    Raises
    ------
    CertificateError
        If ``certificate`` is malformed or one of its conditions fails. The message says which.

    Examples
    --------
    >>> from exactvote import Profile, bounds
    >>> verify(bounds(Profile.majority(3), [0.7, 0.7, 0.7]).certificate())
    (Fraction(11, 20), Fraction(1, 1))
    """
    return check_certificate(certificate).result


def check_certificate(certificate: Mapping[str, Any]) -> Claim:
    """Return the claim that ``certificate`` proves, or raise CertificateError."""
    if not isinstance(certificate, Mapping):
        raise CertificateError(
            'certificate must be one JSON object with the field "format", such as the dict that '
            f"a result's certificate() returns, got {format_value(certificate)}"
        )
    body = dict(certificate)
    require_true("format" in body, 'the certificate has no field "format"')
    version = body.pop("format")
    require_valid(type(version) is int and version in (1, 2), "format must be 1 or 2", version)
    try:
        if version == 1:
            return check_format_1(body)
        require_true("kind" in body, 'the certificate has no field "kind"')
        kind = body.pop("kind")
        has_checker = type(kind) is str and kind in _CHECKERS
        require_valid(has_checker, f"kind must be one of {', '.join(_CHECKERS)}", kind)
        checksum = body.pop("checksum", None)
        claim = _CHECKERS[kind](body)
    except InputError as error:
        raise CertificateError(str(error)) from None
    # Checked last, so that the error names an invalid step. The checksum is not part of the proof.
    require_true(checksum is not None, 'the certificate has no field "checksum"')
    require_true(
        checksum == compute_checksum(certificate),
        "the checksum does not match: the certificate was changed after it was written",
    )
    return claim
