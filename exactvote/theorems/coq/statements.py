"""Print statements and the definitions that they use, and transfer proofs to the printed form."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from ..notation import DESCRIPTIONS
from ..statement import Statement
from ..terms import Abbreviation, Call, Expression, Function, Recursion, Symbol, Term, Unknown
from . import printer, syntax
from .encoding import Encoder, get_parameters
from .printer import Scope, Sort, TermPrinter, format_equivalence, get_sort, sort_by_type
from .syntax import format_call, format_fun, join_tokens, wrap_formula


class PrintedStatement(NamedTuple):
    """A statement's text, its symbols' names, and the proof that it equals its encoding."""

    text: str
    scope: Scope
    proof: str


class StatementPrinter:
    """Prints ``statements``, and collects their ``definitions`` and ``equivalence_lemmas``."""

    def __init__(self, encoder: Encoder, statements: Sequence[Statement]) -> None:
        self.definitions: list[str] = []
        self.equivalence_lemmas: list[str] = []
        self._encoder = encoder
        self._used_names = {name for statement in statements for name in statement.symbols}
        functions: dict[Function, None] = {}
        for statement in statements:
            _collect_definitions(statement.formula, functions)
        names = {function: self.allocate_name(function.name) for function in functions}
        lemma_names = {function: encoder.generate_name("T") for function in functions}
        self._terms = TermPrinter(encoder, names, lemma_names)
        for function in functions:
            self._define_function(function, names[function], lemma_names[function])

    def allocate_name(self, title: str) -> str:
        """Return an unused identifier that resembles ``title``."""
        name = syntax.make_unique(syntax.to_identifier(title), self._used_names)
        self._used_names.add(name)
        return name

    def print_statement(self, statement: Statement) -> PrintedStatement:
        """Print ``statement``, quantified over its free symbols."""
        symbols = sort_by_type(statement.formula.symbols)
        scope = self._terms.extend_scope(Scope({}), symbols)
        lines, proof = self._terms.print_lines(statement, scope)
        quantifier = [f"forall {scope.declare_symbols(symbols)},"] if symbols else []
        return PrintedStatement("\n".join(map(wrap_formula, quantifier + lines)), scope, proof)

    def convert_proof(self, proof: str, printed: PrintedStatement) -> str:
        """Return a script that proves ``printed`` from a ``proof`` of the encoded statement."""
        scope = printed.scope
        binders = []
        for symbol in scope.names:
            binders.append(self._encoder.declare_symbols([symbol]))
            binders.append(self._terms.declare_equivalence(symbol, scope))
        general = format_fun(" ".join(binders), f"(Equiv.transfer {printed.proof} {proof})")
        values = (_extend_to_reals(symbol, name) for symbol, name in scope.names.items())
        term = format_fun(scope.declare_symbols(list(scope.names)), format_call(general, values))
        return f"refine {term}; Equiv.solve_extension."

    def _define_function(self, function: Function, name: str, lemma_name: str) -> None:
        free = sort_by_type(function.symbols)
        as_symbol = Unknown(function.name, "", function.parameters, function.is_integer_valued)
        scope = self._terms.extend_scope(Scope({}), [*free, *function.parameters])
        if isinstance(function, Recursion) and function.parameters[0].integer:
            binders = scope.declare_symbols(free)
            signature = join_tokens(name, binders, ":", printer.format_type(as_symbol))
            lines, proof = self._print_recursion(function, scope)
        else:
            binders = scope.declare_symbols([*free, *function.parameters])
            signature = join_tokens(name, binders, ":", get_sort(as_symbol))
            lines, proof = self._print_body(function, get_sort(as_symbol), scope)
            proof = format_fun(self._terms.declare_pairs(function.parameters, scope), proof)
        lines = [f"Definition {signature} :=", *map(wrap_formula, lines)]
        if function in DESCRIPTIONS:
            lines.insert(0, syntax.format_comment(DESCRIPTIONS[function].replace("$", "")))
        self.definitions.append("\n".join(lines) + ".")
        head = self._terms.format_function(function, scope)
        claim = format_equivalence(as_symbol, head, self._encoder.encode_function(function))
        signature = join_tokens(lemma_name, self._terms.declare_pairs(free, scope))
        self.equivalence_lemmas.append(f"Lemma {signature} : {claim}.\nexact {proof}. Qed.")

    def _print_recursion(self, function: Recursion, scope: Scope) -> tuple[list[str], str]:
        previous = function.previous
        scope = self._terms.extend_scope(scope, [previous])

        def print_branch(body: Term, *bound: Symbol) -> tuple[str, str]:
            printed = self._terms.print_coerced(body, get_sort(previous), scope)
            text = format_fun(scope.declare_symbols(bound), printed.text)
            return text, format_fun(self._terms.declare_pairs(bound, scope), printed.proof)

        base, base_proof = print_branch(function.base, *function.parameters)
        step, step_proof = print_branch(function.step, previous, *function.parameters)
        encoded_base, encoded_step = self._encoder.encode_branches(function)
        relation = format_fun("f'0 g'0", format_equivalence(previous, "f'0", "g'0"))
        arguments = relation, base, encoded_base, step, encoded_step, base_proof, step_proof
        return ["recursion", base, step], format_call("@Equiv.recursion_Rec _ _", arguments)

    def _print_body(self, function: Function, sort: Sort, scope: Scope) -> tuple[list[str], str]:
        """Return the lines and the proof of an abbreviation, or of a definition by cases."""
        bodies = [self._terms.print_coerced(body, sort, scope) for body in _get_bodies(function)]
        if not isinstance(function, Recursion):
            return [bodies[0].text], bodies[0].proof
        encoder = self._encoder
        selector, *others = function.parameters
        base, step = bodies
        coercion = "IZR" if sort == "Z" else "(fun x : R => x)"
        projection = format_fun("f'0", format_call("f'0", map(encoder.get_name, others)))
        proofs = f"{encoder.get_name(selector)}t", base.proof, step.proof
        arguments = coercion, projection, *encoder.encode_branches(function), *proofs
        text = f"if Rle_dec {scope.names[selector]} 0 then {base.text} else {step.text}"
        return [text], format_call("Equiv.if_Rec", [*arguments, "(fun _ _ => Logic.eq_refl)"])


def _collect_definitions(expression: Expression, functions: dict[Function, None]) -> None:
    """Add to ``functions`` each one that needs a definition, after its dependencies."""
    if isinstance(expression, Call) and not printer.is_builtin(expression):
        function = expression.function
        if not (isinstance(function, Unknown) or function in functions):
            for body in _get_bodies(function):
                _collect_definitions(body, functions)
            functions[function] = None
        if expression.integer and not function.is_integer_valued:  # it may be printed expanded
            _collect_definitions(expression.expansion, functions)
    for part in expression.parts:
        _collect_definitions(part, functions)


def _get_bodies(function: Function) -> Sequence[Term]:
    if isinstance(function, Recursion):
        return function.base, function.step
    return [cast(Abbreviation, function).body]


def _extend_to_reals(symbol: Symbol, name: str) -> str:
    """Return ``symbol`` as a real or a real function of reals, and holes for its proofs."""
    parameters = {f"x'0_{index}": x for index, x in enumerate(get_parameters(symbol))}
    arguments = (f"(Kernel.ceiling {x})" if parameters[x].integer else x for x in parameters)
    value = format_call(name, arguments)
    real = f"(IZR {value})" if symbol.integer else value
    return join_tokens(format_fun(" ".join(parameters), real), "_ _" if symbol.integer else "_")
