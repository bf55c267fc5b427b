"""Assemble complete Coq files: theorems with their proofs, or statements alone."""

from collections.abc import Iterable, Sequence

from ..prover.script import ScriptedTheorem
from ..statement import NamedResult
from .encoding import Encoder
from .inferences import ProofTranslator
from .statements import StatementPrinter
from .syntax import PRELUDE, format_comment, read_source, to_identifier


def to_file_name(name: str) -> str:
    """Return a file name that coqc accepts for the result called ``name``.

    >>> to_file_name("thm-3.1")
    'thm_3_1.v'
    """
    return f"{to_identifier(name)}.v"


def build_proof_file(name: str, parts: Sequence[ScriptedTheorem]) -> str:
    """Return a self-contained file, titled ``name``, that ends in the theorems of ``parts``."""
    encoder = Encoder()
    translator = ProofTranslator(encoder, [part.theorem for part in parts])
    printer = StatementPrinter(encoder, [part.statement for part in parts])
    lemmas = []
    theorems = {}
    for part in parts:
        lemma = encoder.generate_name("part")
        printed = printer.print_statement(part.statement)
        label = printer.allocate_name(part.statement.name)
        proof = translator.prove_formula(part.theorem, part.statement.formula)
        script = printer.convert_proof(proof, printed)
        lemmas.append(f"Lemma {lemma} :\n{printed.text}.\n{script} Qed.")
        theorem = f"Theorem {label} :\n{printed.text}.\nProof. exact Generated.{lemma}. Qed."
        theorems[label] = f"{format_comment(part.statement.name)}\n{theorem}"
    header = (
        f"{name}, exported by exactvote. The statement is at the end and uses the definitions "
        f"below. To check it, save this file as {to_file_name(name)} and run coqc on it."
    )
    # The user's names are defined after all that they could shadow, and again by the statement.
    generated = [*encoder.sentences, *printer.definitions, *printer.equivalence_lemmas, *lemmas]
    blocks = [
        format_comment(header),
        PRELUDE,
        read_source("kernel.v"),
        read_source("equivalence.v"),
        "\n".join(["Module Generated.", "Import Kernel.", *generated, "End Generated."]),
        format_comment("The statement"),
        *printer.definitions,
        *theorems.values(),
        _format_axiom_query(list(theorems), printer),
    ]
    return "\n\n".join(blocks)


def _format_axiom_query(labels: Sequence[str], printer: StatementPrinter) -> str:
    """Have coqc list the axioms used, once for all theorems since each query is slow."""
    if len(labels) == 1:
        return f"Print Assumptions {labels[0]}."
    name = printer.allocate_name("theorems")
    return f"Definition {name} := ({', '.join(labels)}).\nPrint Assumptions {name}."


def build_statement_files(results: Iterable[NamedResult]) -> dict[str, str]:
    """Return by file name the statements of each of ``results``, and the prelude that they use."""
    files = {"prelude.v": PRELUDE}
    for result in results:
        printer = StatementPrinter(Encoder(), result.parts)
        header = (
            f"{result.name}: {result.title}. "
            f"`exactvote prove {result.name} --coq` prints this statement with its proof."
        )
        blocks = [format_comment(header), "Require Import prelude.", *printer.definitions]
        for part in result.parts:
            label = printer.allocate_name(part.name)
            blocks.append(f"Definition {label} : Prop :=\n{printer.print_statement(part).text}.")
        files[to_file_name(result.name)] = "\n\n".join(blocks)
    return files
