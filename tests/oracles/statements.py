"""Random statements over the whole language, each true because it repeats its hypothesis.

The conclusion is the hypothesis rearranged, with the same normal form. So the Coq export has to
print both, and to prove that each sum, call and reciprocal equals its rearranged copy.
"""

import operator
from dataclasses import replace
from fractions import Fraction
from random import Random

from exactvote.theorems import kernel, proving, terms
from exactvote.theorems.prover.script import ProofLine, ScriptedTheorem

# Coq's keywords, its built-in names, those of the prelude, and duplicates
_RESERVED_NAMES = (
    "x x k f fun in mod Type Z R S O I IZR conj eq_refl choose previous fold Tie Sum Rec whole"
)
NAMES = _RESERVED_NAMES.split()
RELATIONS = operator.lt, operator.le, operator.ge, operator.gt, proving.equal, proving.unequal


class StatementGenerator:
    """A seeded source of random symbols, terms and formulas."""

    def __init__(self, seed):
        self.random = Random(seed)
        names = iter(self.random.sample(sorted(set(NAMES)), 7))
        self.free_variables = [
            terms.Variable(next(names), is_integer) for is_integer in (True, True, False, False)
        ]
        self.functions = [
            proving.family(next(names), (1, 3)),
            proving.family(next(names), (1, 3), (1, 3), integer=True),
            terms.Unknown(next(names), "", (terms.Variable("x"),), integer=True),
        ]
        for _ in range(3):
            self.functions.append(self.draw_definition())

    def draw_variable(self, is_integer=None):
        """Return a variable to bind; its sort is random if ``is_integer`` is None."""
        is_integer = self.random.random() < 0.5 if is_integer is None else is_integer
        if self.random.random() < 0.3:  # shadow a variable that is free elsewhere
            candidates = [free for free in self.free_variables if free.integer == is_integer]
            return self.random.choice(candidates)
        return terms.Variable(self.random.choice(NAMES), is_integer)

    def draw_definition(self):
        """Return an abbreviation or a recursion."""
        name = self.random.choice(NAMES)
        is_integer = self.random.random() < 0.5
        bound = tuple(dict.fromkeys(self.draw_variable() for _ in range(self.random.randint(0, 2))))
        scope = [*self.free_variables, *bound]
        if not bound or self.random.random() < 0.4:
            return proving.abbreviation(name, "", self.draw_term(2, scope, is_integer), *bound)
        previous = terms.Unknown("previous", "", bound[1:], is_integer)
        base = self.draw_term(1, scope, is_integer)
        step = self.draw_term(1, scope, is_integer)
        if bound[0].integer:
            step = step + self.draw_call(previous, 0, scope)
        return terms.Recursion(name, "", bound, base, previous, step)

    def draw_call(self, function, depth, scope):
        """Return a call of ``function`` on terms of at most ``depth`` over ``scope``."""
        return function(
            *(self.draw_term(depth, scope, parameter.integer) for parameter in function.parameters)
        )

    def draw_term(self, depth, scope, is_integer=False):
        """Return a term of at most ``depth`` over ``scope``, an integer one if ``is_integer``."""
        choice = self.random.choice
        if depth == 0:
            numbers = [0, 1, 2, -3]
            if not is_integer:
                numbers += [Fraction(1, 2), Fraction(-2, 3)]
            variables = [symbol for symbol in scope if symbol.integer or not is_integer]
            return choice([terms.to_term(choice(numbers)), choice(variables), choice(variables)])

        def draw_subterm(is_integer=is_integer, scope=scope):
            return self.draw_term(self.random.randrange(depth), scope, is_integer)

        def draw_fold():
            index = self.draw_variable(True)
            limits = draw_subterm(True), draw_subterm(True)
            return choice([proving.total, proving.product])(
                index, *limits, draw_subterm(scope=[*scope, index])
            )

        def draw_call():
            candidates = [
                symbol for symbol in self.functions if symbol.is_integer_valued or not is_integer
            ]
            return self.draw_call(choice(candidates), depth - 1, scope)

        builders = [
            lambda: choice([operator.add, operator.sub, operator.mul])(
                draw_subterm(), draw_subterm()
            ),
            lambda: choice([operator.neg, abs])(draw_subterm()),
            lambda: choice([proving.minimum, proving.maximum])(draw_subterm(), draw_subterm()),
            lambda: choice([proving.choose, proving.exactly])(
                draw_subterm(True), draw_subterm(True)
            ),
            lambda: choice([operator.floordiv, operator.mod])(draw_subterm(True), choice([1, 3])),
            lambda: proving.at_least(draw_subterm(False), draw_subterm(False)),
            *[draw_fold, draw_call, draw_call],
        ]
        real_builders = [
            lambda: draw_subterm() / draw_subterm(),
            lambda: draw_subterm() ** draw_subterm(True),
        ]
        return choice(builders if is_integer else builders + real_builders)()

    def draw_formula(self, depth, scope):
        """Return a formula of at most ``depth`` over the variables in ``scope``."""
        choice = self.random.choice
        is_integer = self.random.random() < 0.5
        a, b, c = (self.draw_term(choice([0, 2]), scope, is_integer) for _ in range(3))
        if depth == 0:
            return choice(
                [choice(RELATIONS)(a, b), choice(RELATIONS)(a, b), proving.between(a, b, c)]
            )

        def draw_subformula(scope=scope):
            return self.draw_formula(self.random.randrange(depth), scope)

        bound = self.draw_variable()
        return choice(
            [
                lambda: choice([proving.both, proving.either, proving.implies, proving.iff])(
                    draw_subformula(), draw_subformula()
                ),
                lambda: choice([proving.both, proving.either])(
                    *(draw_subformula() for _ in range(choice([0, 3])))
                ),
                lambda: proving.negated(draw_subformula()),
                lambda: terms.ForAll(bound, draw_subformula([*scope, bound])),
            ]
        )()

    def shuffle_operands(self, node):
        """Return an expression that is written differently from ``node``, with its normal form."""
        shuffle = self.shuffle_operands
        cancelling_variable = self.free_variables[0]
        match node:
            case terms.Operation(left, "+" | "*" as sign, right):
                return terms.Operation(shuffle(right), sign, shuffle(left))
            case terms.Operation(left, sign, right) | terms.Comparison(left, sign, right):
                return type(node)(shuffle(left), sign, shuffle(right))
            case terms.Fold(sign, index, low, high, body):
                return terms.Fold(sign, index, shuffle(low), shuffle(high), shuffle(body))
            case terms.Call(function, arguments):
                if isinstance(function, terms.Recursion) and function in self.functions:
                    function = replace(function, base=function.base + 0)
                return function(*map(shuffle, arguments))
            case terms.And(parts):
                return terms.And(tuple(map(shuffle, parts)))
            case terms.Implies(premise, consequence):
                return terms.Implies(shuffle(premise), shuffle(consequence))
            case terms.ForAll(variable, body):
                return terms.ForAll(variable, shuffle(body))
        return self.random.choice(
            [node, node, 1 * node, node + cancelling_variable - cancelling_variable]
        )


def generate_tautology(seed):
    """Return the theorem for ``seed``, with unused steps that need integer sorts and unfoldings."""
    generator = StatementGenerator(seed)
    hypothesis = generator.draw_formula(2, generator.free_variables)
    steps = [kernel.discreteness(generator.draw_term(2, generator.free_variables, is_integer=True))]
    for function in generator.functions:
        if isinstance(function, terms.Recursion):
            steps.append(kernel.unfold(generator.draw_call(function, 1, generator.free_variables)))
    steps.append(kernel.assume(hypothesis))
    statement = proving.Statement(
        generator.random.choice(NAMES), [hypothesis], generator.shuffle_operands(hypothesis)
    )
    return ScriptedTheorem(
        statement, lambda proof, *_: proof.lines.extend(ProofLine(step, "") for step in steps)
    )
