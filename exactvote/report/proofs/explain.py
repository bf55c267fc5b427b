"""Select the worked proof for a result, importing only the modules that it needs."""

from ...errors import InputError, LimitError
from ...rational import format_value
from ...theorems.printing.document import Document
lazy from ...data.audit.result import Audit, ContradictionError
lazy from ...extremal.dependence.bounds import Bounds
lazy from ...extremal.dependence.correlation import BreakEven
lazy from ...extremal.dependence.infeasibility import ImpossibleFiguresError
lazy from ...extremal.tables.optimization import ExtremalTable
lazy from .audit import explain_audit, explain_contradiction
lazy from .bounds import explain_bounds, explain_break_even, explain_infeasibility
lazy from .tables import explain_table

MAX_EXPLAINED_VOTERS = 1_000

type Explainable = (
    Bounds | BreakEven | ImpossibleFiguresError | ExtremalTable | Audit | ContradictionError
)


def explain(result: Explainable) -> Document:
    """Generate a worked proof of a result, which a reader can check by hand.

    Parameters
    ----------
    result : Bounds, BreakEven, ExtremalTable, Audit, ImpossibleFiguresError or ContradictionError
        The result of ``bounds``, ``break_even``, ``extremal_table`` or ``audit``, or the error
        that ``bounds`` or ``audit`` raised for infeasible constraints.

    Returns
    -------
    Document
        The proof, which renders as Markdown or LaTeX.

    Raises
    ------
    InputError
        If ``result`` has another type, or (as LimitError) too many voters or vote patterns.

    Examples
    --------
    >>> from exactvote import Profile, bounds
    >>> explain(bounds(Profile.majority(3), [0.7, 0.7, 0.7])).scope
    'this instance'
    """
    if isinstance(result, Bounds):
        _validate_size(result.min.profile.n)
        return explain_bounds(result)
    if isinstance(result, BreakEven):
        _validate_size(result.profile.n)
        return explain_break_even(result)
    if isinstance(result, ImpossibleFiguresError):
        _validate_size(result.constraints.canonical.total_weight)
        return explain_infeasibility(result)
    if isinstance(result, ExtremalTable):
        _validate_size(result.profile.n)
        return explain_table(result)
    # The audit types come last because their module imports numpy.
    if isinstance(result, Audit):
        return explain_audit(result)
    if isinstance(result, ContradictionError):
        return explain_contradiction(result)
    raise InputError(
        "result must be the result of bounds, break_even, extremal_table or audit, "
        f"got {format_value(result)}"
    )


def _validate_size(n: int) -> None:
    if n > MAX_EXPLAINED_VOTERS:
        raise LimitError(
            f"a worked proof is limited to {MAX_EXPLAINED_VOTERS:,} voters (or that total weight), "
            f"got {n:,}; use a certificate instead"
        )
