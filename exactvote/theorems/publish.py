"""Build the contents of ``proofs/``: worked proofs, Coq statements, an index and the errata."""

from .catalog.registry import ALIASES, FALSE_RESULTS, TRUE_RESULTS
from .coq.export import build_statement_files, to_file_name
from .kernel import InvalidInferenceError
from .printing.document import Document, Section, parse_prose
from .printing.example import render_example
from .prove import prove
from .refutation.evaluation import Instance
from .refute import build_counterexample
from .rendering import ProofRenderer
from .statement import NamedResult

_INDEX_HEADER = """# Worked proofs

`exactvote prove --write proofs` checks every result and writes these files. The proof kernel has
checked every step of each for all n. Each Coq file contains only the statement;
`exactvote prove NAME --coq` prints it with its proof. [errata.md](errata.md) lists the claims
that are false as printed, each with a counterexample.

| Result | Title | Aliases | Other formats |
| --- | --- | --- | --- |
"""


def build_proof_files() -> dict[str, str]:
    """Verify every result, and return the text of each file by file name."""
    texts = build_statement_files(TRUE_RESULTS.values())
    index = _INDEX_HEADER
    for name, result in TRUE_RESULTS.items():
        proof = prove(name)
        texts |= {f"{name}.md": proof.markdown(), f"{name}.tex": proof.latex()}
        aliases = ", ".join(alias for alias, target in ALIASES.items() if target == name)
        links = f"[LaTeX]({name}.tex), [Coq]({to_file_name(name)})"
        index += f"| [{name}]({name}.md) | {result.title} | {aliases} | {links} |\n"
    sections = list(map(_render_erratum, FALSE_RESULTS.values()))
    errata = Document("Claims that are false as printed", "one counterexample per claim", sections)
    texts |= {"README.md": index.rstrip(), "errata.md": errata.markdown()}
    return {name: text + "\n" for name, text in texts.items()}


def _render_erratum(result: NamedResult) -> Section:
    (claim,) = result.parts
    counterexample = build_counterexample(claim, Instance.from_statement(claim))
    if counterexample is None:
        raise InvalidInferenceError(f"the example of {result.name} does not refute it")
    blocks = [
        parse_prose(f"{result.source}. {result.description}"),
        *ProofRenderer().render_statement(claim),
        *render_example(claim, claim.example),
        f"So the conclusion requires {counterexample.failure}.",
        parse_prose(result.correction),
    ]
    return Section(f"{result.name}: {result.title}", blocks)
