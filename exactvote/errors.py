"""The exceptions and warnings that exactvote raises."""

import warnings
from collections.abc import Iterable


class ExactVoteError(Exception):
    """Base class of all errors. The message is one line with the cause and the location.

    Examples
    --------
    >>> issubclass(InputError, ExactVoteError), issubclass(CertificateError, ExactVoteError)
    (True, True)
    """


class InputError(ExactVoteError, ValueError):
    """An argument or a file is invalid.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.Profile.threshold(3, 5)
    Traceback (most recent call last):
    exactvote.errors.InputError: ...
    """


class LimitError(InputError):
    """The input exceeds a documented size limit.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.Profile.majority(10**9)
    Traceback (most recent call last):
    exactvote.errors.LimitError: ...
    """


class InfeasibleError(InputError):
    """No table satisfies the constraints.

    Parameters
    ----------
    message : str
        The violated inequality.
    rows, columns : tuple of int
        For row and column sums, the indices on the cut that gives the inequality. For pairs,
        ``rows`` are the voters in it. Both are stored as attributes.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.gale_ryser([2, 0], [2, 0])
    Traceback (most recent call last):
    exactvote.errors.InfeasibleError: ...
    """

    def __init__(
        self, message: str, rows: tuple[int, ...] = (), columns: tuple[int, ...] = ()
    ) -> None:
        super().__init__(message)
        self.rows = rows
        self.columns = columns


class CertificateError(ExactVoteError, ValueError):
    """A certificate is malformed or does not prove its claim.

    Examples
    --------
    >>> import exactvote as ev
    >>> ev.verify({"format": 1})
    Traceback (most recent call last):
    exactvote.errors.CertificateError: ...
    """


def emit_warnings(messages: Iterable[str]) -> None:
    """Issue ``messages`` as warnings, attributed to the caller of the calling public function."""
    for message in messages:
        warnings.warn(message, stacklevel=3)
