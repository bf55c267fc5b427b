"""The symbols of voting, in which the statements are written. Trusted.

====== ===============================================================================
``n``  the number of voters
``p``  the accuracy of a voter
``w``  the profile: ``w(k)`` is the probability of a correct decision given k correct votes
``q``  the accuracy of n independent voters of accuracy p
``T``  a table of n voters and ``t`` cases: ``T(i, j)`` is 1 if voter i is correct on case j
``r``  the number of ones in each row
``u``  ``u(j)`` is the number of ones in column j
====== ===============================================================================
"""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from . import language
from .language import abbreviation, at_least, between, both, each, exactly, recursion, total
from .terms import Abbreviation, Call, Formula, Function, Recursion, Term, TermLike, Variable, equal

type Row = Callable[[TermLike], Term]
type Cells = Callable[[TermLike, TermLike], Term]

DESCRIPTIONS: WeakKeyDictionary[Function, str] = WeakKeyDictionary()
"""The description of each function that the library defines, with LaTeX between dollar signs."""


def add_description[F: Function](description: str, function: F) -> F:
    """Return ``function``, and record the ``description`` that a worked proof prints for it."""
    DESCRIPTIONS[function] = description
    return function


n, t, r, i, j, k, m = language.integers("n t r i j k m")
(ell,) = language.integers("l")
p, x, y = language.reals("p x y")
w = language.family("w", (0, n))

# Independent voters

mass = add_description(
    "$b(n, k, p)$ is the probability that exactly $k$ of $n$ independent voters of accuracy $p$ "
    "are correct.",
    abbreviation("b", "b(#1, #2, #3)", language.choose(n, k) * p**k * (1 - p) ** (n - k), n, k, p),
)
tail = add_description(
    "$B(t, l, x)$ is the probability of at least $l$ successes in $t$ independent trials with "
    "success probability $x$.",
    abbreviation("B", "B(#1, #2, #3)", total(k, ell, t, mass(t, k, x)), t, ell, x),
)
q = add_description(
    "$q$ is the ensemble's accuracy, where the profile $w_k$ is the probability of a correct "
    "decision given $k$ correct votes.",
    abbreviation("q", "q", total(k, 0, n, w(k) * mass(n, k, p))),
)()

# All outcomes of m voters

outcome_count = add_description(
    "$t_m = 2^m$ is the number of outcomes of $m$ voters, each correct or incorrect.",
    recursion("t", "t_{#1}", (m,), 1, lambda previous: 2 * previous()),
)


def _build_vote(previous: Cells) -> Term:
    in_second_half = at_least(j, outcome_count(m - 1) + 1)
    previous_vote = previous(i, j - in_second_half * outcome_count(m - 1))
    return exactly(i, m) * in_second_half + at_least(m - 1, i) * previous_vote


is_correct = add_description(
    "$X^{(m)}_{i,j}$ is 1 if voter $i$ is correct in outcome $j$ of $m$ voters, else 0. The "
    "outcomes of $m - 1$ voters are listed twice: with voter $m$ incorrect, then correct.",
    recursion("X", "X^{(#1)}_{#2,#3}", (m, i, j), 0, _build_vote),
)
correct_count = add_description(
    "$u^{(m)}_{j}$ is the number of correct voters in that outcome.",
    abbreviation("u", "u^{(#1)}_{#2}", total(i, 1, m, is_correct(m, i, j)), m, j),
)


def compute_vote_probability(vote: Term, accuracy: Term) -> Term:
    """Return the probability of ``vote``, 1 if correct and 0 if not, at this ``accuracy``."""
    return vote * accuracy + (1 - vote) * (1 - accuracy)


def define_outcome_probability(accuracy: Term) -> Abbreviation:
    """Define the probability of an outcome; ``accuracy`` is that of voter i."""
    probability = language.product(i, 1, m, compute_vote_probability(is_correct(m, i, j), accuracy))
    return add_description(
        "$c^{(m)}_{j}$ is the probability of outcome $j$, which factorises by independence.",
        abbreviation("c", "c^{(#1)}_{#2}", probability, m, j),
    )


def define_count_pmf(accuracy: Term) -> Recursion:
    """Define the distribution of the number of correct voters; voter i has this ``accuracy``."""

    def build_step(previous: Row) -> Term:
        return accuracy * previous(k - 1) + (1 - accuracy) * previous(k)

    return add_description(
        "$d_{i,k}$ is defined by recursion on $i$, and will be shown to be the probability that "
        "exactly $k$ of the first $i$ voters are correct.",
        recursion("d", "d_{#1,#2}", (i, k), exactly(k, 0), build_step, integer=False),
    )


# Tables

T = language.family("T", (1, n), (1, t), integer=True)
u = add_description(
    "$T_{i,j}$ is 1 if voter $i$ is correct, so the column sum $u_j$ counts the correct votes.",
    abbreviation("u", "u_{#1}", total(i, 1, n, T(i, j)), j),
)
expected_correct = total(j, 1, t, w(u(j)))
"""The expected number of correct decisions on the table's t cases."""
all_correct = language.product(j, 1, t, w(u(j)))
"""The probability that all t decisions are correct."""


def is_binary(table: Cells) -> Formula:
    """Return the formula that every entry of the n by t integer ``table`` is 0 or 1."""
    return each(i, 1, n, each(j, 1, t, between(0, table(i, j), 1)))


def has_equal_rows(table: Cells) -> Formula:
    """Return the formula that every row of ``table`` sums to r."""
    return each(i, 1, n, equal(total(j, 1, t, table(i, j)), r))


def is_descending(values: Row, length: Term) -> Formula:
    """Return the formula that ``values`` is non-increasing from index 1 to ``length``."""
    return each(j, 1, length - 1, values(j) >= values(j + 1))


is_linear = each(k, 0, n, equal(w(k), k / n))
is_table = both(n >= 1, t >= 1), is_binary(T), has_equal_rows(T)
"""The hypotheses that T is a table with r ones in each row."""


class Direction(NamedTuple):
    """The names and indices for filling a table by lines, which are rows or columns."""

    line_name: str
    cross_name: str
    line_index: Variable
    cross_index: Variable
    subscripts: str
    """LaTeX subscripts for a function of (line, position) that print the row first."""

    def add_description[F: Function](self, text: str, function: F) -> F:
        """Describe ``function`` by ``text``, with <line>, <cross>, <i> and <j> filled in."""
        names = self.line_name, self.cross_name, self.line_index.name, self.cross_index.name
        for placeholder, name in zip(("<line>", "<cross>", "<i>", "<j>"), names, strict=True):
            text = text.replace(placeholder, name)
        return add_description(text, function)


BY_ROWS = Direction("row", "column", i, j, "_{#1,#2}")
BY_COLUMNS = Direction("column", "row", j, i, "_{#2,#1}")

# The cyclic table: the ones of each row start after those of the previous row, and wrap around.


class CyclicTable(NamedTuple):
    """A cyclic table and its auxiliary functions. ``cell`` takes the line index first."""

    stop: Recursion
    wraps: Abbreviation
    cell: Abbreviation


def define_cyclic_table(line_sums: Row, width: Term, direction: Direction = BY_ROWS) -> CyclicTable:
    """Define the cyclic table with ``line_sums``, in lines of ``width`` along ``direction``."""
    line = direction.line_index
    position = direction.cross_index

    def build_step(previous: Callable[[], Term]) -> Term:
        return previous() + line_sums(line) - width * at_least(previous() + line_sums(line), width)

    stop = direction.add_description(
        "Assign the ones cyclically, <line> by <line>: each <line> starts after the <cross> where "
        "the previous one ended, and wraps from the last <cross> to the first. $z_<i>$ is the "
        "<cross> where <line> $<i>$ ends, or 0 if that is the last <cross>.",
        recursion("z", "z_{#1}", (line,), 0, build_step),
    )
    wraps = direction.add_description(
        "$e_<i>$ is 1 if <line> $<i>$ reaches the last <cross>, and 0 otherwise.",
        abbreviation("e", "e_{#1}", at_least(stop(line - 1) + line_sums(line), width), line),
    )
    entry = at_least(stop(line), position) - at_least(stop(line - 1), position) + wraps(line)
    cell = direction.add_description(
        "$C$ is the resulting cyclic table: <line> $<i>$ has its ones after position $z_{<i>-1}$ "
        "and up to $z_<i>$, in cyclic order.",
        abbreviation("C", "C" + direction.subscripts, entry, line, position),
    )
    return CyclicTable(stop, wraps, cell)


cyclic = define_cyclic_table(lambda _: r, t).cell
cyclic_column = add_description(
    "$c_j$ is its $j$-th column sum.", abbreviation("c", "c_{#1}", total(i, 1, n, cyclic(i, j)), j)
)

# The greedy table: the ones of each row go to the columns with the largest remaining demand.


def find_threshold(demands: Row, row_sum: Term) -> Term:
    """Return the smallest of the non-increasing ``demands`` that a row with ``row_sum`` serves."""
    return demands(language.maximum(row_sum, 1))


def count_demands(demands: Row, threshold: Term, width: Term) -> Term:
    """Return how many of the first ``width`` ``demands`` are at least ``threshold``."""
    return total(k, 1, width, at_least(demands(k), threshold))


def build_greedy_entry(block_start: Term, block_end: Term, row_sum: Term, column: TermLike) -> Term:
    """Return the entry at ``column`` of a greedy row with ``row_sum`` ones.

    The ones fill the columns up to ``block_start``, and the remainder ends at ``block_end``.
    """
    gap = at_least(block_end + block_start - row_sum, column)
    return at_least(block_start, column) + at_least(block_end, column) - gap


class GreedyTable(NamedTuple):
    """A greedy table and the demand left after each line. Both take the line index first."""

    demand: Recursion
    cell: Abbreviation


def define_greedy_table(
    line_sums: Row, initial_demands: Row, width: Term, direction: Direction = BY_ROWS
) -> GreedyTable:
    """Define the greedy table with ``line_sums`` for non-increasing ``initial_demands``.

    It is filled in lines of length ``width`` along ``direction``.
    """
    line = direction.line_index
    position = direction.cross_index

    def build_step(demands: Row) -> Term:
        threshold = find_threshold(demands, line_sums(line))
        start = count_demands(demands, threshold + 1, width)
        end = count_demands(demands, threshold, width)
        return demands(position) - build_greedy_entry(start, end, line_sums(line), position)

    def get_previous_demand(index: TermLike) -> Call:
        return demands(line - 1, index)

    def define_per_line(name: str, text: str, body: Term) -> Abbreviation:
        return direction.add_description(text, abbreviation(name, name + "_{#1}", body, line))

    base = initial_demands(position)
    demands = direction.add_description(
        "The greedy table $G$ is filled <line> by <line>. $N_{i,j}$ is the demand of <cross> "
        "$<j>$: the number of ones that it still requires after the first $<i>$ <line>s.",
        recursion("N", "N" + direction.subscripts, (line, position), base, build_step),
    )
    threshold = define_per_line(
        "v",
        "Each <line> assigns its ones to the <cross>s of largest demand. $v_<i>$ is the minimum "
        "demand that <line> $<i>$ serves, or the maximum demand if it has no ones.",
        find_threshold(get_previous_demand, line_sums(line)),
    )
    block_start = define_per_line(
        "a",
        "$a_<i>$ counts the <cross>s with demand above $v_<i>$. Each of them receives a one.",
        count_demands(get_previous_demand, threshold(line) + 1, width),
    )
    block_end = define_per_line(
        "b",
        "$b_<i>$ counts those with demand at least $v_<i>$, so <cross>s $a_<i> + 1$ to $b_<i>$ "
        "are tied at that demand.",
        count_demands(get_previous_demand, threshold(line), width),
    )
    entry = build_greedy_entry(block_start(line), block_end(line), line_sums(line), position)
    cell = direction.add_description(
        "$G_{i,j}$ is 1 in the first $a_<i>$ <cross>s. The remaining ones of <line> $<i>$ go to "
        "the last of the tied <cross>s, which keeps the demands non-increasing.",
        abbreviation("G", "G" + direction.subscripts, entry, line, position),
    )
    return GreedyTable(demands, cell)
