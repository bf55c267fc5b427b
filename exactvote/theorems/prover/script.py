"""Proof scripts: sequences of steps, each with a reason, that the kernel checks as they run."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from ...errors import InputError
from ...formatting import escape_control_characters, format_count
from ...rational import format_value
from .. import kernel
from ..kernel import InvalidInferenceError, Theorem
from ..printing.latex import latex
from ..statement import Statement
from ..terms import And, Formula, Symbol, Term, TermLike, Unknown, require_formulas, to_term
from . import tactics
from .search import UnprovedGoalError, apply_cut
from .tactics import Fact, Hint

type Script = Callable[..., None]
"""A function of a ``Proof``, followed by a ``Fact`` for each quantified hypothesis."""
type _Binding = TermLike | Callable[..., TermLike]

SCRIPTS: dict[Statement, ScriptedTheorem] = {}
"""The library's theorems, by statement."""
_source_theorems: dict[Theorem, ScriptedTheorem] = {}
_collected: ContextVar[list[ScriptedTheorem] | None] = ContextVar("collected", default=None)


@dataclass(frozen=True, eq=False)
class ProofLine(Fact):
    """A step of a proof. The kernel checks everything but ``reason``."""

    reason: str


class FailedStep(InvalidInferenceError):
    """The error raised when a step of a script cannot be derived.

    Attributes
    ----------
    statement : Statement
    step : int
        The step number, from 1.
    claim : Formula
    counterexample : Counterexample or None
        Values at which the claim is false, if ``prove`` found any.

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> Proof(Statement("sign", [], x > 0)).conclude("By inspection.")
    Traceback (most recent call last):
    exactvote.theorems.prover.script.FailedStep: sign, step 1...
    """

    def __init__(
        self, statement: Statement, step: int, claim: Formula, cause: UnprovedGoalError
    ) -> None:
        self.statement = statement
        self.step = step
        self.claim = claim
        self.goal = cause.goal
        self.stage = cause.stage
        self.location = f"{escape_control_characters(statement.name)}, step {step}"
        self.counterexample: Any = None
        super().__init__(f"{self.location}: {cause}")


class Proof:
    """A proof in progress. Every step may use the quantifier-free hypotheses without a hint.

    Parameters
    ----------
    statement : Statement

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> proof = Proof(Statement("sign", [x > 1], x > 0))
    """

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.hypotheses = [Fact(kernel.assume(formula)) for formula in statement.hypotheses]
        self.lines: list[ProofLine] = []
        self._default_facts = [fact for fact in self.hypotheses if not fact.is_quantified]

    def step(self, reason: str, claim: Formula, *hints: Hint) -> ProofLine:
        """Derive a claim from hints, and append it as a step.

        Parameters
        ----------
        reason : str
            The justification that the worked proof prints.
        claim : Formula
        *hints : steps, hypotheses, lemmas, tactics, or lists of them

        Returns
        -------
        Fact

        Raises
        ------
        FailedStep
            If the claim cannot be derived.

        Examples
        --------
        >>> from exactvote.theorems.proving import *
        >>> fact = Proof(Statement("sign", [x > 1], x > 0)).step("Double it.", 2 * x > 2)
        """
        prove = partial(tactics.derive_goal, claim, self._default_facts, hints)
        return self._add_line(reason, claim, prove)

    def induct(
        self,
        reason: str,
        claim: Formula,
        *hints: Hint,
        base: Hint = (),
        also_at: Sequence[TermLike] = (),
    ) -> ProofLine:
        """Derive a claim built by ``each`` or ``onwards`` by induction, and append it as a step.

        Parameters
        ----------
        reason, claim
            As for ``step``.
        *hints, base : hints
            For the inductive step, and for the base case.
        also_at : sequence of terms
            Further values for an inner quantifier of the induction hypothesis.

        Returns
        -------
        Fact

        Raises
        ------
        FailedStep
            If the claim cannot be derived.

        Examples
        --------
        >>> from exactvote.theorems.proving import *
        >>> fact = Proof(Statement("s", [], 2**n > 0)).induct("Double.", onwards(m, 0, 2**m > 0))
        """
        induct = partial(tactics.derive_by_induction, claim, self._default_facts, hints)
        prove = partial(induct, base=[self._default_facts, base], also_at=also_at)
        return self._add_line(reason, claim, prove)

    def conclude(self, reason: str, *hints: Hint) -> None:
        """Derive the statement's conclusion, as ``step`` does. This is the last step of a script.

        Parameters
        ----------
        reason, *hints
            As for ``step``.

        Raises
        ------
        FailedStep
            If the conclusion cannot be derived.

        Examples
        --------
        >>> from exactvote.theorems.proving import *
        >>> Proof(Statement("sign", [x > 1], x > 0)).conclude("By transitivity.")
        """
        self.step(reason, self.statement.conclusion, *hints)

    def conclude_by_induction(self, reason: str, *hints: Hint, **options: Any) -> None:
        """Derive the statement's conclusion as the last step, as ``induct`` does.

        Parameters
        ----------
        reason, *hints, **options
            As for ``induct``.

        Raises
        ------
        FailedStep
            If the conclusion cannot be derived.

        Examples
        --------
        >>> from exactvote.theorems.proving import *
        >>> Proof(Statement("s", [], onwards(m, 0, 2**m > 0))).conclude_by_induction("Double.")
        """
        self.induct(reason, self.statement.conclusion, *hints, **options)

    def _add_line(self, reason: str, claim: Formula, prove: Callable[[], Theorem]) -> ProofLine:
        if not isinstance(reason, str):
            raise InputError(f"reason must be a string, got {format_value(reason)}")
        require_formulas(claim)
        step_number = len(self.lines) + 1
        try:
            theorem = prove()
            if theorem.hypotheses.keys() - map(kernel.get_canonical_id, self.statement.hypotheses):
                raise InvalidInferenceError("a hint has a hypothesis that the statement lacks")
        except UnprovedGoalError as error:
            raise FailedStep(self.statement, step_number, claim, error) from None
        except InvalidInferenceError as error:
            raise InvalidInferenceError(
                f"{self.statement.name}, step {step_number}: {error}"
            ) from None
        # A separate inference, whose conclusion is the claim exactly as written.
        self.lines.append(ProofLine(apply_cut(kernel.assume(claim), theorem), reason))
        return self.lines[-1]

    def build_theorem(self) -> Theorem:
        """Return the last step with the statement's hypotheses discharged."""
        steps = [line.theorem for line in self.lines]
        formulas = self.statement.hypotheses
        theorem = steps[-1]
        if len(steps) > 1:  # the replay must cover every printed step, even an unused one
            theorem = kernel.conjunct(kernel.conjoin(*steps), len(steps) - 1)
        if len(formulas) > 1:
            conjunction = kernel.assume(And(tuple(formulas)))
            for index in range(len(formulas)):
                theorem = apply_cut(theorem, kernel.conjunct(conjunction, index))
            formulas = [conjunction.conclusion]
        return kernel.discharge(formulas[0], theorem) if formulas else theorem


@dataclass(frozen=True, eq=False, repr=False)
class ScriptedTheorem:
    """A statement with its script, which runs when the theorem is first needed."""

    statement: Statement
    script: Script

    def __post_init__(self) -> None:
        if type(self.statement) is not Statement:
            raise InputError(f"statement must be a Statement, got {format_value(self.statement)}")
        if not callable(self.script):
            raise InputError(f"script must be callable, got {format_value(self.script)}")
        collected = _collected.get()
        if collected is not None:
            collected.append(self)

    @cached_property
    def proof(self) -> Proof:
        """The steps that the script makes."""
        proof = Proof(self.statement)
        quantified = [fact for fact in proof.hypotheses if fact.is_quantified]
        try:
            inspect.signature(self.script).bind(proof, *quantified)
        except TypeError:
            facts = f"{format_count(len(quantified), 'fact')}, one for each quantified hypothesis"
            raise InputError(f"{self._label} must take the proof and then {facts}") from None
        self.script(proof, *quantified)
        expected_id = kernel.get_canonical_id(self.statement.conclusion)
        lines = proof.lines
        if not lines or kernel.get_canonical_id(lines[-1].theorem.conclusion) != expected_id:
            raise InvalidInferenceError(f"{self._label} must end with proof.conclude(...)")
        return proof

    @property
    def _label(self) -> str:
        code = getattr(self.script, "__code__", None)
        location = f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
        return f"{location}the script of {escape_control_characters(self.statement.name)}"

    @cached_property
    def theorem(self) -> Theorem:
        """The kernel theorem of the statement's formula."""
        theorem = self.proof.build_theorem()
        if not self.statement.hypotheses:  # keep the theorem distinct from its last step
            theorem = kernel.specialise(theorem, {})
        _source_theorems[theorem] = self
        return theorem

    def verify_proof(self) -> int:
        """Replay the proof and its lemmas in the kernel, and return the inference count."""
        return kernel.verify_proof(self.theorem, self.statement.formula)

    def __call__(self, *values: TermLike, **bindings: _Binding) -> Theorem:
        """Instantiate the quantifiers at ``values``, and the free symbols at ``bindings``."""
        symbols = self.statement.symbols
        if unknown := sorted(bindings.keys() - symbols):
            available = ", ".join(sorted(symbols)) or "none"
            raise InputError(
                f"{self.statement.name}: a keyword must be one of its symbols ({available}), "
                f"got {format_value(unknown[0])}"
            )
        mapping = {symbols[name]: _to_value(symbols[name], bindings[name]) for name in bindings}
        return tactics.instantiate_all(kernel.specialise(self.theorem, mapping), *values)

    def __repr__(self) -> str:
        return f"<Theorem: {escape_control_characters(self.statement.name)}>"

    def __str__(self) -> str:
        statement = self.statement
        symbols = ", ".join(sorted(statement.symbols)) or "no free symbol"
        lines = [f"{escape_control_characters(statement.name)}, in {symbols}:"]
        lines += [f"  if {latex(hypothesis)}" for hypothesis in statement.hypotheses]
        return "\n".join([*lines, f"  then {latex(statement.conclusion)}"])


@contextmanager
def collect_theorems() -> Iterator[list[ScriptedTheorem]]:
    """Yield a list that receives every scripted theorem created inside the context."""
    theorems: list[ScriptedTheorem] = []
    token = _collected.set(theorems)
    try:
        yield theorems
    finally:
        _collected.reset(token)


def _to_value(symbol: Symbol, value: Any) -> Term:
    return to_term(value(*symbol.parameters) if isinstance(symbol, Unknown) else value)


def get_source_theorem(theorem: Theorem) -> ScriptedTheorem | None:
    """Return the scripted theorem whose final kernel theorem is ``theorem``, or None."""
    return _source_theorems.get(theorem)


def proves(statement: Statement) -> Callable[[Script], ScriptedTheorem]:
    """Return a decorator that turns a script into the theorem of a statement.

    Parameters
    ----------
    statement : Statement

    Returns
    -------
    callable

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> decorator = proves(Statement("sign", [x > 1], x > 0))
    """

    def register_script(script: Script) -> ScriptedTheorem:
        theorem = ScriptedTheorem(statement, script)
        if str(script.__module__).startswith("exactvote."):
            SCRIPTS[statement] = theorem
        return theorem

    return register_script


def lemma(name: str, *hypotheses: Formula, shows: Formula) -> Callable[[Script], ScriptedTheorem]:
    """Return the ``proves`` decorator for a statement that is given inline.

    Parameters
    ----------
    name : str
    *hypotheses, shows : Formula
        The hypotheses and the conclusion.

    Returns
    -------
    callable

    Examples
    --------
    >>> from exactvote.theorems.proving import *
    >>> decorator = lemma("sign", x > 1, shows=x > 0)
    """
    return proves(Statement(name, hypotheses, shows))
