"""Have the kernel verify a theorem and return its worked proof, or diagnose a failed step."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, LimitError
from ..formatting import format_count
from ..options import format_parameter
from ..rational import Number, format_value, validate_integer
from . import proofs  # noqa: F401  (fills SCRIPTS)
from .catalog import papers
from .catalog.registry import FALSE_RESULTS, find_result
from .coq.export import build_proof_file
from .kernel import InvalidInferenceError, to_polynomial
from .language import match_range
from .loader import strip_library_frames
from .printing.document import Document, Section
from .printing.latex import latex
from .prover.script import SCRIPTS, FailedStep, Proof, Script, ScriptedTheorem, get_source_theorem
from .prover.search import find_atoms
from .prover.tactics import Fact, is_quantified
from .refutation.evaluation import Instance, UndefinedValueError, format_nested
from .refutation.sampling import ValueSources, find_readable_instance
from .refutation.search import strip_quantifiers
from .refute import DEFAULT_INSTANCES, Counterexample, search_statement
from .rendering import ALL_N, find_citations, render_result, render_user_theorem
from .statement import NamedResult, Statement
from .terms import Call, Comparison, Fold, power

MAX_EXAMPLE_VOTERS = 12
_RECURSION_MESSAGE = "recursion limit exceeded: a lemma uses itself, or a long step must be split"


@dataclass(frozen=True, repr=False)
class WorkedProof(Document):
    """The document of theorems that the kernel has verified.

    Attributes
    ----------
    name, subject : str
        The name and the title of the result; for a user's statement, both are its name.
    theorems : sequence
        One for each statement. Each can be used as a lemma in a later script.

    Examples
    --------
    >>> prove("conference-prop-1").name
    'prop-3.1'
    """

    name: str
    subject: str
    theorems: Sequence[ScriptedTheorem]

    def coq(self) -> str:
        """Export the theorems and their proofs to Coq.

        Returns
        -------
        str
            One file that ``coqc`` accepts with only its standard library.

        Examples
        --------
        >>> "Theorem prop_3_1" in prove("prop-3.1").coq()
        True
        """
        return build_proof_file(self.name, self.theorems)

    def to_dict(self) -> dict[str, Any]:
        """Convert the proof to JSON-compatible data.

        Returns
        -------
        dict
            The object that ``exactvote prove --json`` prints.

        Examples
        --------
        >>> list(prove("prop-3.1").to_dict())
        ['name', 'title', 'scope', 'markdown', 'latex']
        """
        texts = {"markdown": self.markdown(), "latex": self.latex()}
        return {"name": self.name, "title": self.subject, "scope": self.scope, **texts}


def prove(
    name: str | Statement | ScriptedTheorem,
    script: Script | None = None,
    *,
    n: Number | None = None,
) -> WorkedProof:
    """Verify a theorem, and return its worked proof.

    The kernel replays every inference, those of the lemmas included, against the statement.

    Parameters
    ----------
    name : str, Statement, or a function under ``@proves`` or ``@lemma``
        A result that ``exactvote prove`` lists, such as ``"thm-3.1"``, or a user-defined theorem.
    script : function, optional
        For a ``Statement``: it takes a ``Proof``, then a fact for each hypothesis that has a
        quantifier, and makes the steps. By default, a single step is tried.
    n : int, optional
        Only for ``"lemma-3.1"``: the number of voters in its worked example (3 by default).

    Returns
    -------
    WorkedProof
        With ``markdown()``, ``latex()``, ``coq()`` and ``scope``, which is ``"all n"``.

    Raises
    ------
    InputError
        If no result is called ``name``, or ``script`` or ``n`` does not apply to it.
    CertificateError
        If the claim is one of those that are false as printed, or a step of ``script`` fails.
        The latter is a ``FailedStep``, which says whether the step is false or needs a hint.

    Examples
    --------
    >>> prove("prop-3.1").scope
    'all n'
    >>> from exactvote.theorems.proving import Statement, square, x, y
    >>> def script(proof):
    ...     proof.conclude("The difference is a square.", square(x - y))
    >>> prove(Statement("two means", [], x**2 + y**2 >= 2 * x * y), script)
    <Document: two means (all n)>
    """
    if not isinstance(name, Statement | ScriptedTheorem):
        if script is not None:
            raise InputError(
                f"script must be None for a built-in result, got {format_value(script)}; "
                "to set the number of voters in the example of lemma-3.1, pass n="
            )
        return _prove_result(find_true_result(name), n)
    if n is not None:
        raise InputError(f"n must be None for a user-defined theorem, got {format_value(n)}")
    if isinstance(name, ScriptedTheorem) and script is not None:
        raise InputError(f"script must be None for a decorated script, got {format_value(script)}")
    try:
        theorem = name if isinstance(name, ScriptedTheorem) else _build_theorem(name, script)
        return prove_user_theorems(theorem.statement.name, [theorem])
    except RecursionError:
        raise LimitError(_RECURSION_MESSAGE) from None
    except Exception as error:
        strip_library_frames(error)
        raise


def find_true_result(name: str) -> NamedResult:
    """Return the result called ``name``; raise CertificateError if it is false as printed."""
    result = find_result(name)
    if result.name in FALSE_RESULTS:
        message = f"{result.name} is false as printed; use refute to find a counterexample"
        raise InvalidInferenceError(message)
    return result


def prove_user_theorems(title: str, theorems: Sequence[ScriptedTheorem]) -> WorkedProof:
    """Verify ``theorems``, and show cited ones as lemmas. ``title`` heads a document of several."""
    try:
        with _pause_garbage_collection():
            for theorem in theorems:
                theorem.verify_proof()
    except FailedStep as failure:
        _add_diagnosis(failure)
        raise
    except RecursionError as error:
        raise LimitError(_RECURSION_MESSAGE).with_traceback(error.__traceback__) from None
    cited = {
        get_source_theorem(source)
        for theorem in theorems
        for line in theorem.proof.lines
        for source in find_citations(theorem.proof, line)
    }
    roots = [theorem for theorem in theorems if theorem not in cited]
    documents = [render_user_theorem(root, _choose_example(root.statement)) for root in roots]
    if len(documents) == 1:
        title = documents[0].title
        sections = documents[0].sections
    else:
        sections = [part for doc in documents for part in (Section(doc.title, []), *doc.sections)]
    return WorkedProof(title, ALL_N, sections, title, title, roots)


def _prove_result(result: NamedResult, n: Number | None) -> WorkedProof:
    examples = {} if n is None else {papers.ANY_ACCURACIES: _build_sized_example(result, n)}
    scripts = [SCRIPTS[part] for part in result.parts]
    with _pause_garbage_collection():
        for theorem in scripts:
            theorem.verify_proof()
        document = render_result(result, examples)
    return WorkedProof(document.title, ALL_N, document.sections, result.name, result.title, scripts)


def _build_theorem(statement: Statement, script: Any) -> ScriptedTheorem:
    if isinstance(script, ScriptedTheorem):
        is_match = script.statement is statement
        return script if is_match else ScriptedTheorem(statement, script.script)
    return ScriptedTheorem(statement, _prove_in_one_step if script is None else script)


def _prove_in_one_step(proof: Proof, *hypotheses: Fact) -> None:
    quantifier = match_range(proof.statement.conclusion)
    try:
        proof.conclude("This follows directly.", *hypotheses)
    except FailedStep:
        if not quantifier:
            raise
        proof.conclude_by_induction(f"By induction on ${quantifier.variable.name}$.", *hypotheses)


def _choose_example(statement: Statement) -> dict[str, Any]:
    """Return the example of ``statement``, or sample one if its hypotheses can be evaluated."""
    if statement.example:
        if not Instance.from_statement(statement).satisfies_all(statement.hypotheses):
            raise InputError(f"the example of {statement.name} does not satisfy its hypotheses")
        return dict(statement.example)
    with suppress(InputError):
        if instance := find_readable_instance(statement):
            return {symbol.name: value for symbol, value in instance.values.items()}
    return {}


def _build_sized_example(result: NamedResult, n: Number) -> dict[str, object]:
    option = format_parameter("n")
    if papers.ANY_ACCURACIES not in result.parts:
        raise InputError(f"{option} applies only to lemma-3.1; {result.name} is proved for all n")
    voter_count = validate_integer(n, option, minimum=1)
    if voter_count > MAX_EXAMPLE_VOTERS:
        raise LimitError(
            f"{option} must be at most {MAX_EXAMPLE_VOTERS}, got {format_value(voter_count)}; "
            "it sets only the size of the example, and lemma-3.1 is proved for all n"
        )
    return papers.build_independent_example(voter_count)


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """A proof is a large, long-lived graph; scanning it for cycles costs a fifth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _add_diagnosis(failure: FailedStep) -> None:
    """State in the message of ``failure`` whether the step is false or probably needs a hint."""
    try:
        diagnosis = _test_failed_step(failure)
    except UndefinedValueError as error:
        diagnosis = f"does not follow: {error}"
    except InputError as error:
        diagnosis = f"does not follow, and could not be tested ({error}). {_suggest_hints(failure)}"
    failure.args = (f"{failure.location} {diagnosis}",)


def _test_failed_step(failure: FailedStep) -> str:
    """Search for a counterexample, store it in ``failure``, and return the diagnosis."""
    claim = strip_quantifiers(Statement("the step", failure.statement.hypotheses, failure.claim))
    tested_count = 0
    # A proof assumes only its hypotheses, but prefer an example where p is a probability.
    for use_domains in (True, False):
        count = DEFAULT_INSTANCES // (2 if use_domains else 8)
        try:
            coverage, example = search_statement(claim, count, 0, ValueSources({}), use_domains)
        except UndefinedValueError:
            raise
        except InputError:
            if use_domains or tested_count:
                continue
            raise
        if example:
            failure.counterexample = example
            note = ". A proof assumes only the hypotheses, not the default domains of symbols"
            return _describe_false_step(failure, example) + ("" if use_domains else note)
        tested_count += coverage.met
    instances = format_count(tested_count, "instance")
    return f"held on {instances}, so it probably needs a hint. {_suggest_hints(failure)}"


def _describe_false_step(failure: FailedStep, example: Counterexample) -> str:
    values = ", ".join(f"{name} = {format_nested(x)}" for name, x in example.values.items())
    is_conclusion = failure.claim is failure.statement.conclusion
    scope = ", and so is the statement" if is_conclusion else ""
    context = f"the hypotheses hold for {values}, but " if values else ""
    return f"is false{scope}: {context}it requires {example.failure}"


def _suggest_hints(failure: FailedStep) -> str:
    goal = failure.goal
    if not isinstance(goal, Comparison):
        return ""
    hints = ["an earlier step or a lemma"]
    difference = goal.left - goal.right
    atoms = [atom.term for atom in find_atoms(difference).values()]
    has_power = any(isinstance(atom, Call) and atom.function is power for atom in atoms)
    if has_power or any(len(monomial) > 1 for monomial in to_polynomial(difference)):
        hints.append("the sign of a product (positive, nonnegative, square)")
    if any(isinstance(atom, Fold) for atom in atoms):
        hints.append("a termwise comparison of sums (termwise, induct)")
    if any(map(is_quantified, failure.statement.hypotheses)):
        hints.append("a quantified hypothesis as a hint")
    problem = f"The prover could not derive {latex(goal)}{failure.stage}"
    return f"{problem}; it may need {', or '.join(hints)}"
