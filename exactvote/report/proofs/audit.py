"""The worked proofs of an audit, and of accuracies that the votes contradict.

They are generated from the certificate as the checker parsed it, so no invalid proof is printed.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from ...certificates.audit import AuditClaim, AuditInstance, ContradictionClaim, Outcome
from ...certificates.bounds import MAX, MIN
from ...certificates.verify import check_certificate
from ...data.audit.result import Audit, ContradictionError
from ...errors import LimitError
from ...rational import to_fmpq, to_fraction
from ...theorems.printing.document import (
    Block,
    Display,
    Document,
    Grid,
    Math,
    Prose,
    Section,
    Step,
    format_number,
    parse_prose,
)
from .formulas import SCOPE, build_dot_product, build_equation, build_grid, format_linear

MAX_EXPLAINED_PATTERNS = 2_000

_IDEA = parse_prose(
    "Let $a_i$ be 1 if voter $i$ is correct on a case, and 0 otherwise. Let $g$ be the ensemble's "
    "score: $1/t$ if the true label is among its $t$ tied predictions, and 0 otherwise. "
    "We subtract a linear function $L$ of the $a_i$. The accuracies bound the mean of $L$, and "
    "the remainder is bounded on each vote pattern by enumerating its possible true labels."
)


def explain_audit(result: Audit) -> Document:
    """Return the worked proof of the bounds and the leads in ``result``."""
    certificate = _build_certificate(result)
    claim = check_certificate(certificate)
    assert isinstance(claim, AuditClaim)
    instance = claim.instance
    low, high = claim.result
    statement = [
        *_describe_instance(instance, result.problem.rule.name),
        parse_prose("For any true labels, the ensemble's accuracy $q$ satisfies"),
        Display(rf"{format_number(low)} \le q \le {format_number(high)},"),
        "and both bounds are attained if a case may be split fractionally between true labels.",
    ]
    sections = [Section("Statement", statement), Section("Idea", [_IDEA])]
    for name, sign in ("min", MIN), ("max", MAX):
        steps = list(_explain_dual(instance, certificate[name]["dual"], sign, "g", "q"))
        steps.append(_explain_witness(instance, certificate[name]["witness"]))
        sections.append(Section(f"Proof of the {name}imum", steps))
    for verb, sign, bound in ("beats", MIN, low), ("trails", MAX, high):
        for lead in certificate[verb]:
            heading = f"The ensemble {verb} {instance.voters[lead['voter']]}"
            sections.append(Section(heading, _explain_lead(instance, lead, sign, bound)))
    return Document("The accuracy of this ensemble on unlabelled cases", SCOPE, sections)


def explain_contradiction(error: ContradictionError) -> Document:
    """Return the worked proof that the votes in ``error`` contradict its accuracies."""
    certificate = _build_certificate(error)
    claim = check_certificate(certificate)
    assert isinstance(claim, ContradictionClaim)
    statement = _describe_instance(claim.instance, error.problem.rule.name)
    statement.append("No true labels give the voters these accuracies.")
    steps = list(_explain_dual(claim.instance, certificate["dual"], MIN, "", "0"))
    steps.append(Step(parse_prose("But $B$ is positive, so the votes contradict the accuracies.")))
    sections = [Section("Statement", statement), Section("Idea", [_IDEA]), Section("Proof", steps)]
    return Document("These votes contradict these accuracies", SCOPE, sections)


def _build_certificate(result: Audit | ContradictionError) -> dict[str, Any]:
    pattern_count = len(result.problem.patterns.counts)
    if pattern_count > MAX_EXPLAINED_PATTERNS:
        raise LimitError(
            f"a worked proof is limited to {MAX_EXPLAINED_PATTERNS:,} vote patterns, "
            f"got {pattern_count:,}; use a certificate instead"
        )
    return result.certificate()


def _describe_instance(instance: AuditInstance, rule_name: str) -> list[Block]:
    voter_rows: list[list[Prose]] = [
        [
            str(i + 1),
            instance.voters[i],
            *(Math(format_number(to_fraction(end))) for end in interval),
        ]
        for i, interval in enumerate(instance.accuracies)
    ]
    outcome_rows: list[list[Prose]] = []
    for index, (case_count, outcomes) in enumerate(instance.patterns, 1):
        for label, outcome in outcomes.items():
            label_name = _format_label(instance, label)
            voters = ", ".join(str(voter + 1) for voter in outcome.correct_voters) or "none"
            score = Math(format_number(_compute_score(outcome)))
            outcome_rows.append([str(index), str(case_count), label_name, voters, score])
    classes = "" if instance.class_count is None else f" There are {instance.class_count} classes."
    numbering = "" if instance.labels else " A case's labels are numbered by first appearance."
    return [
        parse_prose(
            f"On {instance.case_count} cases, voter $i$ has an accuracy $p_i$ within its range:"
        ),
        Grid([Math("i"), "voter", "from", "to"], voter_rows),
        f"The rule is {rule_name}.{classes}{numbering} Cases with the same votes form a "
        "pattern. These are all the possible true labels of each, with the ensemble's score:",
        Grid(["pattern", "cases", "true label", "correct voters", Math("g")], outcome_rows),
    ]


def _format_label(instance: AuditInstance, label: int | None) -> str:
    if label is None:
        return "any other"
    return instance.labels[label] if instance.labels else f"label {label + 1}"


def _compute_score(outcome: Outcome) -> Fraction:
    return Fraction(1, outcome.tie_count) if outcome.tie_count else Fraction()


def _explain_dual(
    instance: AuditInstance, dual: Sequence[str], sign: int, score: str, mean: str, rival: int = -1
) -> Iterator[Step]:
    """Bound the ``mean`` of ``score``, which is g, g minus the a of ``rival``, or empty for 0."""
    multipliers = [to_fraction(to_fmpq(y)) for y in dual]
    extreme, relation = ("minimum", r"\ge") if sign == MIN else ("maximum", r"\le")
    select_extreme = min if sign == MIN else max

    def compute_reduced_cost(outcome: Outcome) -> Fraction:
        cost = _compute_score(outcome) if score else Fraction()
        voters = outcome.correct_voters
        return cost - (rival in voters) - sum(multipliers[i] for i in voters)

    linear_terms = format_linear((y, f"a_{{{i}}}") for i, y in enumerate(multipliers, 1))
    yield Step("Define this function of a case.", [build_equation("L", linear_terms)])

    total_count = instance.case_count
    rows = []
    for index, (case_count, outcomes) in enumerate(instance.patterns, 1):
        reduced_cost = select_extreme(map(compute_reduced_cost, outcomes.values()))
        rows.append((index, Fraction(case_count, total_count), reduced_cost))
    quantity = f"{extreme} ${score} - L$" if score else f"{extreme} $- L$"
    reason = f"For each pattern, find the {quantity} over its possible true labels."
    yield Step(parse_prose(reason), [build_grid(["pattern", "proportion", quantity], rows)])

    terms = [
        (y, to_fraction(high if sign * y < 0 else low))
        for y, (low, high) in zip(multipliers, instance.accuracies, strict=True)
    ]
    terms += [(reduced_cost, proportion) for _, proportion, reduced_cost in rows]
    reason = (
        "Average over the cases. Each $a_i$ has mean $p_i$; use the endpoints that give the "
        f"{extreme} mean of $L$, and add the values of step 2, weighted by their proportions."
    )
    yield Step(parse_prose(reason), [build_dot_product(rf"{mean} {relation} B, \quad B", terms)])


def _explain_witness(instance: AuditInstance, witness: list[Any]) -> Step:
    total_count = instance.case_count
    rows: list[list[Prose]] = []
    accuracies = [Fraction()] * len(instance.voters)
    terms = []
    for index, label, text in witness:
        outcome = instance.patterns[index].outcomes[label]
        case_count = to_fraction(to_fmpq(text))
        rows.append(
            [str(index + 1), _format_label(instance, label), Math(format_number(case_count))]
        )
        terms.append((_compute_score(outcome), case_count / total_count))
        for voter in outcome.correct_voters:
            accuracies[voter] += case_count / total_count
    blocks: list[Block] = [
        Grid(["pattern", "true label", "cases"], rows),
        build_grid(["$i$", "$p_i$"], enumerate(accuracies, 1)),
        build_dot_product("q", terms),
    ]
    return Step(
        "These true labels keep every accuracy within its range and attain the bound.", blocks
    )


def _explain_lead(
    instance: AuditInstance, lead: dict[str, Any], sign: int, bound: Fraction
) -> list[Block]:
    voter = lead["voter"]
    gap = f"q - p_{{{voter + 1}}}"
    if lead["dual"]:
        score = f"g - a_{{{voter + 1}}}"
        return list(_explain_dual(instance, lead["dual"], sign, score, gap, voter))
    low, high = map(to_fraction, instance.accuracies[voter])
    relation, endpoint = (r"\ge", high) if sign == MIN else (r"\le", low)
    difference = f"{format_number(bound)} - {format_number(endpoint)}"
    latex = f"{gap} {relation} {difference} = {format_number(bound - endpoint)}"
    return [
        parse_prose("The bound on $q$ lies outside this voter's accuracy range:"),
        Display(latex),
    ]
