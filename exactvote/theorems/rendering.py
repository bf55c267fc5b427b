"""Render a verified proof as a document.

Each formula is printed from the statement or from a theorem of the kernel, and the citations of
a step are derived from its inferences. Only the text around them is unchecked.
"""

from collections.abc import Iterator, Mapping, Sequence
from inspect import getdoc, isfunction
from itertools import groupby
from string import ascii_uppercase

from .catalog.registry import TRUE_RESULTS
from .kernel import Theorem
from .language import STANDARD_FUNCTIONS
from .notation import DESCRIPTIONS
from .printing.document import (
    Block,
    Display,
    Document,
    Section,
    Spans,
    Step,
    parse_prose,
    parse_user_prose,
)
from .printing.example import render_example
from .printing.latex import (
    IVERSON_BRACKETS,
    collect_functions,
    iter_definitions,
    latex,
    split_lines,
)
from .prover.script import SCRIPTS, Proof, ProofLine, ScriptedTheorem, get_source_theorem
from .statement import NamedResult, Statement
from .terms import Abbreviation, And, Call, Expression, ForAll, Formula, Function, Variable

ALL_N = "all n"
_CATALOG_STATEMENTS = {part for result in TRUE_RESULTS.values() for part in result.parts}
_BUILTIN_SCRIPT_PREFIX = "exactvote.theorems.proofs."

type Example = Mapping[str, object]


def render_result(result: NamedResult, examples: Mapping[Statement, Example]) -> Document:
    """Return the document of a built-in ``result``; ``examples`` override those of its parts."""
    renderer = ProofRenderer()
    source = [f"Source: {result.source}."] if result.source else []
    sections = [Section("Summary", [*map(parse_prose, result.description.splitlines()), *source])]
    for part in result.parts:
        subtitle = part.name.partition(", ")[2]
        sections += renderer.render_part(SCRIPTS[part], subtitle, examples.get(part, part.example))
    sections += renderer.render_lemmas()
    return Document(f"{result.name}: {result.title}", ALL_N, sections)


def render_user_theorem(theorem: ScriptedTheorem, example: Example) -> Document:
    """Return the document of a user's ``theorem`` and ``example``, with all markup escaped."""
    renderer = ProofRenderer()
    sections = [*renderer.render_part(theorem, "", example), *renderer.render_lemmas()]
    return Document(theorem.statement.name, ALL_N, sections)


class ProofRenderer:
    """Renders one document, and tracks the notation and the lemmas that it has used so far."""

    def __init__(self) -> None:
        self._defined: dict[Function, None] = {}
        self._lemmas: list[ScriptedTheorem] = []
        self._defining_lemma: dict[Function, str] = {}

    def render_part(
        self, theorem: ScriptedTheorem, subtitle: str, example: Example
    ) -> Iterator[Section]:
        """Yield the statement under ``subtitle``, idea, proof and ``example`` of ``theorem``."""
        heading = f"Statement: {subtitle}" if subtitle else "Statement"
        yield Section(heading, list(self.render_statement(theorem.statement)))
        if idea := _render_idea(theorem):
            yield Section("Idea", idea)
        yield Section("Proof", list(self._render_steps(theorem)))
        if example:
            yield Section("Example", list(render_example(theorem.statement, example)))

    def render_statement(self, statement: Statement) -> Iterator[Block]:
        """Yield the symbols, the hypotheses and the conclusion of ``statement``."""
        if statement.symbols:
            yield _declare_symbols(statement)
        yield from self._render_notation(statement.formula)
        if statement.hypotheses:
            yield "Suppose that"
        for number, hypothesis in enumerate(statement.hypotheses, 1):
            yield from _render_formula(hypothesis, f"H{number}")
        yield "Then" if statement.hypotheses else "We claim that"
        yield from _render_formula(statement.conclusion)

    def render_lemmas(self) -> Iterator[Section]:
        """Yield the lemmas cited so far, and those that they cite."""
        global_notation = self._defined
        for lemma in self._lemmas:  # the list grows during the loop
            self._defined = dict(global_notation)  # a lemma's notation is local to it
            blocks = [*_render_idea(lemma), *self.render_statement(lemma.statement)]
            blocks += self._render_steps(lemma, prefix="Proof. ")
            label = self._assign_label(lemma)
            self._defining_lemma = dict.fromkeys(self._defined, label) | self._defining_lemma
            yield Section(f"{label}: {lemma.statement.name}", blocks)

    def _render_notation(self, formula: Formula) -> Iterator[Block]:
        """Yield the definitions that ``formula`` is the first to need."""
        old = set(self._defined)
        collect_functions(formula, self._defined)
        new = [function for function in self._defined if function not in old]
        if IVERSON_BRACKETS.intersection(new) and IVERSON_BRACKETS.isdisjoint(old):
            yield "A condition in square brackets equals 1 if it holds and 0 otherwise."
        reused = [f for f in new if f in self._defining_lemma and f not in STANDARD_FUNCTIONS]
        for label, group in groupby(reused, self._defining_lemma.get):
            symbols = _join_with_and([f"${latex(f(*f.parameters))}$" for f in group])
            yield parse_prose(f"Define {symbols} as in {label}.")
        for function in new:
            if function not in reused and (equations := list(iter_definitions(function, new))):
                yield parse_prose(DESCRIPTIONS.get(function, "Define"))
                yield from (Display(latex(equation)) for equation in equations)

    def _render_steps(self, theorem: ScriptedTheorem, prefix: str = "") -> Iterator[Block]:
        """Yield the numbered steps. The last one's claim is the conclusion, so it is not shown."""
        *earlier, last = theorem.proof.lines
        if not earlier:
            yield (prefix, *self._render_reason(theorem, last))
            return
        for line in earlier:
            claim = line.theorem.conclusion
            yield from self._render_notation(claim)
            yield Step(self._render_reason(theorem, line), _render_formula(claim))
        yield Step(self._render_reason(theorem, last, " This gives the conclusion."))

    def _render_reason(self, theorem: ScriptedTheorem, line: ProofLine, suffix: str = "") -> Spans:
        proof = theorem.proof
        cited = find_citations(proof, line)
        names = [f"H{i}" for i, fact in enumerate(proof.hypotheses, 1) if fact.theorem in cited]
        names += [f"step {i}" for i, step in enumerate(proof.lines, 1) if step.theorem in cited]
        names += sorted(
            self._assign_label(lemma) for lemma in map(get_source_theorem, cited) if lemma
        )
        references = f" (Uses {_join_with_and(names)}.)" if names else ""
        return *_parse_script_text(theorem, line.reason), suffix, references

    def _assign_label(self, theorem: ScriptedTheorem) -> str:
        """Return the name under which ``theorem`` is cited. A new lemma joins the appendix."""
        if theorem.statement in _CATALOG_STATEMENTS:
            name, _, subtitle = theorem.statement.name.partition(", ")
            return f"{name} ({subtitle})" if subtitle else name
        if theorem not in self._lemmas:
            self._lemmas.append(theorem)
        cycle, letter = divmod(self._lemmas.index(theorem), len(ascii_uppercase))
        return f"Lemma {ascii_uppercase[letter]}{cycle + 1 if cycle else ''}"


def find_citations(proof: Proof, line: ProofLine) -> list[Theorem]:
    """Return the hypotheses and steps of ``proof``, and the lemmas, that ``line`` uses directly."""
    citable = {fact.theorem for fact in (*proof.hypotheses, *proof.lines)}
    visited: set[Theorem] = set()
    cited = []
    stack = list(line.theorem.premises)
    while stack:
        if (theorem := stack.pop()) not in visited:
            visited.add(theorem)
            if theorem in citable or get_source_theorem(theorem):
                cited.append(theorem)
            else:
                stack += theorem.premises
    return cited


def _parse_script_text(theorem: ScriptedTheorem, text: str) -> Spans:
    """Only a built-in script may have arbitrary LaTeX between dollar signs."""
    module = getattr(theorem.script, "__module__", None) or ""
    is_builtin = module.startswith(_BUILTIN_SCRIPT_PREFIX)
    return parse_prose(text) if is_builtin else parse_user_prose(text)


def _render_idea(theorem: ScriptedTheorem) -> list[Block]:
    """A script's docstring, if it has one, gives the idea of its proof."""
    text = " ".join((getdoc(theorem.script) or "").split()) if isfunction(theorem.script) else ""
    return [_parse_script_text(theorem, text)] if text else []


def _render_formula(formula: Formula, label: str = "") -> list[Display]:
    """A quantifier would need parentheses beside another conjunct, so it gets a separate line."""
    if isinstance(formula, And) and any(isinstance(part, ForAll) for part in formula.conjuncts):
        return [display for part in formula.conjuncts for display in _render_formula(part, label)]
    return [Display(latex(line), label) for line in split_lines(formula)]


def _join_with_and(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _declare_symbols(statement: Statement) -> Spans:
    """Return the sentence that says which symbols are integers and which are real."""
    declarations = []
    for is_integer, sort_name in ((True, "integers"), (False, "real numbers")):
        names = [
            latex(symbol) if isinstance(symbol, Variable) else _format_family(symbol, statement)
            for _, symbol in sorted(statement.symbols.items())
            if symbol.integer == is_integer
        ]
        if len(names) == 1 and "_" not in names[0]:
            sort_name = "an integer" if is_integer else "a real number"
        if names:
            declarations.append(f"{_join_with_and([f'${name}$' for name in names])} be {sort_name}")
    return parse_prose(f"Let {', and '.join(declarations)}.")


def _format_family(family: Function, statement: Statement) -> str:
    """Print ``family`` as it first occurs with distinct variables as subscripts, or with i, j."""
    arity = len(family.parameters)
    for call in _iter_calls(statement.formula, set()):
        variables = {argument for argument in call.arguments if isinstance(argument, Variable)}
        if call.function is family and len(variables) == arity:
            return latex(call)
    return latex(family(*(Variable(name, True) for name in "ijklmn"[:arity].ljust(arity, "i"))))


def _iter_calls(expression: Expression, visited: set[Function]) -> Iterator[Call]:
    """Yield the calls in ``expression`` and in the abbreviations that it uses."""
    if isinstance(expression, Call):
        yield expression
        if isinstance(function := expression.function, Abbreviation) and function not in visited:
            visited.add(function)
            yield from _iter_calls(function.body, visited)
    for part in expression.parts:
        yield from _iter_calls(part, visited)
