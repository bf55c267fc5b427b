"""A reference evaluator of expressions, random terms, and a parser of the printed LaTeX."""

import re
from fractions import Fraction
from functools import cache
from math import prod
from operator import add, mul, sub
from random import Random

from hypothesis import strategies as st

from exactvote.theorems import language, terms
from exactvote.theorems.terms import (
    Abbreviation,
    And,
    Call,
    Comparison,
    Constant,
    Fold,
    ForAll,
    Implies,
    Operation,
    Recursion,
    Variable,
    to_term,
)

SAMPLED_INTEGERS = range(-3, 7)


class Interpretation(dict):
    """An interpretation of every symbol: the given bindings, and seeded random values otherwise."""

    def __init__(self, seed, bindings=(), definitions=None):
        super().__init__(bindings)
        self.seed = seed
        self.definitions = {} if definitions is None else definitions

    def __missing__(self, symbol):
        def draw_value(*arguments):
            random = Random(f"{self.seed} {symbol.name} {list(map(str, arguments))}")
            return Fraction(random.randint(-1, 3), 1 if symbol.integer else random.randint(1, 3))

        self[symbol] = draw_value() if isinstance(symbol, Variable) else cache(draw_value)
        return self[symbol]

    def copy_with(self, changes):
        """Return a copy with the bindings in ``changes``."""
        return Interpretation(self.seed, {**self, **changes}, self.definitions)


def to_interpretation(instance):
    """Return the interpretation of ``instance``; its families are 0 outside their ranges."""

    def make_lookup(family, values):
        def get_entry(*subscripts):
            entry = values
            for (first, _), subscript in zip(family.ranges, subscripts, strict=True):
                index = int(subscript) - int(first.value)
                if not 0 <= index < len(entry):
                    return 0
                entry = entry[index]
            return entry

        return get_entry

    bindings = {
        symbol: values if isinstance(symbol, Variable) else make_lookup(symbol, values)
        for symbol, values in instance.values.items()
    }
    return Interpretation(0, bindings)


def evaluate_term(node, model):
    """Return the value of the term ``node`` in ``model``."""
    if isinstance(node, Constant):
        return node.value
    if isinstance(node, Variable):
        return model[node]
    if isinstance(node, Operation):
        a = evaluate_term(node.left, model)
        b = evaluate_term(node.right, model)
        if node.operator == "/":
            return a / Fraction(b) if b else a * 7  # 1/0 is unspecified, so any value is valid
        return {"+": add, "-": sub, "*": mul}[node.operator](a, b)
    if isinstance(node, Fold):
        indices = range(
            int(evaluate_term(node.low, model)), int(evaluate_term(node.high, model)) + 1
        )
        values = [
            evaluate_term(node.body, model.copy_with({node.index: index})) for index in indices
        ]
        return sum(values) if node.operator == "+" else prod(values)
    function = _resolve_function(node.function, model)
    return function(*(evaluate_term(argument, model) for argument in node.arguments))


def _resolve_function(function, model):
    if function is terms.power:
        return lambda m, x: Fraction(x) ** int(m) if x or m >= 0 else Fraction(7) ** -int(m)
    if function is language.choose:
        return lambda n, k: prod(Fraction(n - i, i + 1) for i in range(int(k))) if k >= 0 else 0
    if function is language.at_least:
        return lambda a, b: int(a >= b)
    if function is language.binary_max:
        return max
    if function is terms.absolute:
        return abs
    if not isinstance(function, Abbreviation | Recursion):
        return model[function]

    @cache
    def evaluate_call(*arguments):
        inner = model.copy_with(dict(zip(function.parameters, arguments, strict=True)))
        if isinstance(function, Abbreviation):
            return evaluate_term(function.body, inner)
        if arguments[0] <= 0:
            return evaluate_term(function.base, inner)
        inner[function.previous] = lambda *rest: evaluate_call(arguments[0] - 1, *rest)
        return evaluate_term(function.step, inner)

    free_values = (model[symbol] for symbol in function.symbols)
    return model.definitions.setdefault((function, *free_values), evaluate_call)


def _combine_conjuncts(truth_values):
    result = True
    for truth_value in truth_values:
        if truth_value is False:
            return False
        result = result and truth_value
    return result


def evaluate_formula(formula, model):
    """Return the truth of ``formula`` in ``model``, or None if the sampled range is too small."""
    if isinstance(formula, Comparison):
        a = evaluate_term(formula.left, model)
        b = evaluate_term(formula.right, model)
        return {"<": a < b, "<=": a <= b, "=": a == b, ">=": a >= b, ">": a > b}[formula.relation]
    if isinstance(formula, And):
        return _combine_conjuncts(
            evaluate_formula(conjunct, model) for conjunct in formula.conjuncts
        )
    if isinstance(formula, Implies):
        premise = evaluate_formula(formula.premise, model)
        consequence = premise is False or evaluate_formula(formula.consequence, model)
        return consequence if premise or consequence else None
    limits = language.match_range(formula)
    is_bounded = limits is not None and limits.last is not None
    domain = SAMPLED_INTEGERS
    if is_bounded:
        domain = range(
            int(evaluate_term(limits.first, model)), int(evaluate_term(limits.last, model)) + 1
        )
    result = _combine_conjuncts(
        evaluate_formula(formula.body, model.copy_with({formula.variable: index}))
        for index in domain
    )
    return result if is_bounded or result is False else None


def evaluate_theorem(theorem, model):
    """Return the truth of ``theorem`` in ``model``, or "vacuous" unless its hypotheses are true."""
    if _combine_conjuncts(
        evaluate_formula(hypothesis, model) for hypothesis in theorem.hypotheses.values()
    ):
        return evaluate_formula(theorem.conclusion, model)
    return "vacuous"


# Random terms, with shadowing binders and definitions that have free variables

I, J = language.integers("i j")  # noqa: E741
OTHER_I = Variable("i", integer=True)
(X,) = language.reals("x")
F = language.family("f", (0, 9))
OPEN_ABBREVIATION = language.abbreviation("h", "h_{#1}", F(I) + J * X, I)
OPEN_RECURSION = language.recursion(
    "g", "g(#1, #2)", (I, J), F(J), lambda last: last(J + I) + language.total(I, 0, 1, X * I), False
)
_indices = st.sampled_from([I, J, OTHER_I])
_small_terms = _indices | st.integers(-2, 3).map(to_term)
integer_terms = st.one_of(
    _small_terms,
    st.builds(Operation, _small_terms, st.sampled_from("+-"), _small_terms),
    st.builds(language.minimum, _small_terms, _small_terms),
)


def _build_compound_terms(inner):
    return st.one_of(
        st.builds(Operation, inner, st.sampled_from("+-*/"), inner),
        st.builds(lambda operand: -operand, inner),
        st.builds(Fold, st.sampled_from("+*"), _indices, integer_terms, integer_terms, inner),
        st.builds(terms.power, _small_terms, inner),
        st.builds(language.maximum, inner, inner),
        st.builds(abs, inner),
    )


_leaves = st.one_of(
    integer_terms,
    st.just(X),
    st.fractions(-2, 2, max_denominator=3).map(to_term),
    st.builds(F, integer_terms),
    st.builds(OPEN_ABBREVIATION, integer_terms),
    st.builds(OPEN_RECURSION, _small_terms, integer_terms),
    st.builds(language.choose, _small_terms, _small_terms),
)
random_terms = st.recursive(_leaves, _build_compound_terms, max_leaves=6)


# Parsing LaTeX by the standard conventions of mathematical notation


def _split_tokens(text):
    tokens = re.findall(r"\\text\{[^}]*\}|\\[a-zA-Z]+|\\ |#\d|\d+|\S", text)
    return [token for token in tokens if token not in (r"\left", r"\right", r"\quad", "\\ ")]


def _collect_functions(node):
    functions = (
        {node.function} if isinstance(node, Call) and node.function is not terms.power else set()
    )
    return functions.union(*map(_collect_functions, node.parts))


class ParseError(Exception):
    """The tokens do not match the grammar."""


RELATIONS = {"<": "<", r"\le": "<=", "=": "=", r"\ge": ">=", ">": ">"}
FOR_ALL = r"\text{for all }"
AND = r"\text{ and }"
OR = r"\text{ or }"
_FACTOR_TERMINATORS = {*"+-,)]}", *RELATIONS, FOR_ALL, AND, OR, r"\Bigr", r"\implies", r"\iff", ""}
_FACTOR_TERMINATORS |= {r"\ne", r"\rvert"}


class LatexParser:
    """A recursive-descent parser of ``text``, which may use the symbols of ``original``."""

    def __init__(self, text, original):
        self.tokens = [*_split_tokens(text), ""]
        self.position = 0
        self.functions = _collect_functions(original)
        variables = (symbol for symbol in original.symbols if isinstance(symbol, Variable))
        self.scope = {language.format_symbol_name(symbol.name): symbol for symbol in variables}
        hidden_variables = (
            symbol
            for function in self.functions
            for symbol in function.symbols
            if isinstance(symbol, Variable)
        )
        self.hidden = {
            language.format_symbol_name(symbol.name): symbol for symbol in hidden_variables
        }

    def parse_all(self, parse):
        """Return the result of the method ``parse``, which must consume all the tokens."""
        node = parse()
        self.require_tokens("")
        return node

    def skip_tokens(self, *expected):
        """Consume the ``expected`` tokens if they are next, and return whether they were."""
        if self.tokens[self.position : self.position + len(expected)] == list(expected):
            self.position += len(expected)
            return True
        return False

    def require_tokens(self, *expected):
        """Consume the ``expected`` tokens, or raise ``ParseError``."""
        if not self.skip_tokens(*expected):
            raise ParseError(f"{expected} expected at {self.tokens[self.position :]}")

    def parse_group(self):
        self.require_tokens("{")
        node = self.parse_sum()
        self.require_tokens("}")
        return node

    def read_name(self, start):
        """Return the variable name at token ``start``, and the position after it."""
        end = start + (5 if self.tokens[start + 1] == "_" else 1)
        while self.tokens[end] == "'":
            end += 1
        return "".join(self.tokens[start:end]), end

    def declare_variable(self, name):
        """Bring a bound variable called ``name`` into scope, and return it."""
        self.scope = {**self.scope, name: self.hidden.get(name, Variable("v", integer=True))}
        return self.scope[name]

    def parse_sum(self):
        node = -self.parse_product() if self.skip_tokens("-") else self.parse_product()
        while (sign := self.tokens[self.position]) in ("+", "-"):
            self.position += 1
            node = Operation(node, sign, self.parse_product())
        return node

    def parse_product(self):
        node = self.parse_factor()
        while self.tokens[self.position] not in _FACTOR_TERMINATORS:
            previous_token = self.tokens[self.position - 1]
            next_token = self.tokens[self.position]
            is_ambiguous = next_token.isdigit() or (
                previous_token.isdigit() and next_token == r"\frac"
            )
            if not self.skip_tokens(r"\cdot") and is_ambiguous:
                raise ParseError("digits run together")
            node *= self.parse_factor()
        return node

    def parse_factor(self):
        for sign, operator in ((r"\sum", "+"), (r"\prod", "*")):
            if self.skip_tokens(sign, "_", "{"):
                name, self.position = self.read_name(self.position)
                self.require_tokens("=")
                low = self.parse_sum()
                self.require_tokens("}", "^")
                high = self.parse_group()
                outer_scope = self.scope
                node = Fold(operator, self.declare_variable(name), low, high, self.parse_product())
                self.scope = outer_scope
                return node
        if self.skip_tokens(r"\frac"):
            return self.parse_group() / self.parse_group()
        node = self.parse_atom()
        return node ** self.parse_group() if self.skip_tokens("^") else node

    def parse_atom(self):
        if self.skip_tokens("("):
            node = self.parse_sum()
            self.require_tokens(")")
            return node
        if self.tokens[self.position].isdigit():
            self.position += 1
            return to_term(int(self.tokens[self.position - 1]))
        notations = [
            *self.scope.items(),
            *((function.notation, function) for function in self.functions),
        ]
        candidates = list(filter(None, (self.try_notation(*pair) for pair in notations)))
        if not candidates:
            raise ParseError(f"no symbol at {self.tokens[self.position :]}")
        self.position, node = max(candidates, key=lambda candidate: candidate[0])
        return node

    def try_notation(self, notation, symbol):
        """Return the end position and the term if ``notation`` of ``symbol`` is next, or None."""
        start = self.position
        arguments = {}
        try:
            for token in _split_tokens(notation):
                if token[0] == "#":
                    arguments[token] = self.parse_sum()
                else:
                    self.require_tokens(token)
            if isinstance(symbol, Variable):
                return self.position, symbol
            return self.position, symbol(*map(arguments.get, sorted(arguments)))
        except ParseError:
            return None
        finally:
            self.position = start

    def parse_formula(self):
        start = end = self.position
        outer_scope = self.scope
        depth = 0
        while self.tokens[end] and (depth or self.tokens[end] not in (FOR_ALL, r"\Bigr")):
            depth += {r"\Bigl": 1, r"\Bigr": -1}.get(self.tokens[end], 0)
            end += 1
        self.position = end
        quantifiers = []
        while self.skip_tokens("," if quantifiers else FOR_ALL):
            quantifiers.append(self.parse_quantifier())
        resume_position = self.position
        self.position = start
        node = self.parse_implication()
        assert self.position == end
        for variable, condition in reversed(quantifiers):
            node = ForAll(variable, node if condition is None else Implies(condition, node))
        self.position = resume_position
        self.scope = outer_scope
        return node

    def parse_quantifier(self):
        name, end = self.read_name(self.position)
        if self.tokens[end] == r"\in":
            self.position = end
            self.require_tokens(r"\in", r"\mathbb", "{", "Z", "}")
            return self.declare_variable(name), None
        if self.tokens[end] != r"\ge":
            name, _ = self.read_name(self.tokens.index(r"\le", self.position) + 1)
        return self.declare_variable(name), self.parse_chain()

    def parse_implication(self):
        node = self.parse_conjunction()
        disjuncts = [node]
        while self.skip_tokens(OR):
            disjuncts.append(self.parse_conjunction())
        if len(disjuncts) > 1:
            return language.either(*disjuncts)
        if self.skip_tokens(r"\iff"):
            return language.iff(node, self.parse_conjunction())
        return Implies(node, self.parse_conjunction()) if self.skip_tokens(r"\implies") else node

    def parse_conjunction(self):
        conjuncts = [self.parse_chain()]
        while self.skip_tokens(AND):
            conjuncts.append(self.parse_chain())
        return language.both(*conjuncts)

    def parse_chain(self):
        if self.skip_tokens(r"\text{not }"):
            return language.negated(self.parse_chain())
        if self.skip_tokens(r"\Bigl", "("):
            node = self.parse_formula()
            self.require_tokens(r"\Bigr", ")")
            return node
        comparisons = []
        left = self.parse_sum()
        if self.skip_tokens(r"\ne"):
            return language.unequal(left, self.parse_sum())
        while relation := RELATIONS.get(self.tokens[self.position]):
            self.position += 1
            right = self.parse_sum()
            comparisons.append(Comparison(left, relation, right))
            left = right
        return language.both(*comparisons)


def split_conjuncts(formula):
    """Return the conjuncts of ``formula``, with its quantifiers and premises distributed."""
    if isinstance(formula, And):
        return [part for conjunct in formula.conjuncts for part in split_conjuncts(conjunct)]
    if isinstance(formula, ForAll):
        return [ForAll(formula.variable, part) for part in split_conjuncts(formula.body)]
    if isinstance(formula, Implies):
        premise = And(tuple(split_conjuncts(formula.premise)))
        return [Implies(premise, part) for part in split_conjuncts(formula.consequence)]
    return [formula]
