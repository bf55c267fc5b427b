"""Options, argument parsing and output that several commands share."""

import json
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Protocol

from flint import fmpq

from ..errors import InputError
from ..files import Output, format_csv, read_bytes
from ..model.confidence import Count
from ..model.profile import RULE_SYNTAX, Profile, parse_rule
from ..model.table import Table
from ..rational import format_value, to_fmpq, to_fraction, to_text
lazy from ..report.proofs.explain import explain

VALUE_SYNTAX = "0.81, 81% or 81/100 exactly; a range 0.7..0.9 or 0.8+-0.1; a count 81of100"

type ValueOrRange = str | tuple[str, str] | tuple[Fraction, Fraction]
"""A number or a range. The library validates its bounds."""

_OPERATOR = re.compile(r"(\.\.+|\+/?-|±|of)", re.IGNORECASE)
_SPACED_OPERATOR = re.compile(rf"\s?{_OPERATOR.pattern}\s?", re.IGNORECASE)
_UNSUPPORTED_RANGE = re.compile(r"[\[(]|[\d.%]+[-\u2013:~][\d.]")


def print_result(args: Namespace, text: object, data: Any) -> None:
    """Print ``data`` as JSON if ``args.json`` is set, and ``text`` otherwise."""
    print(format_json(data) if args.json else text)


def format_json(data: Any) -> str:
    """Serialize ``data`` as JSON, with each rational as a string."""
    return json.dumps(data, default=to_text)


def add_exact_option(parser: ArgumentParser) -> None:
    """Add ``--exact`` to ``parser``."""
    parser.add_argument("--exact", action="store_true", help="print every fraction, however long")


def add_rule_option(parser: ArgumentParser, default: str | None = "majority") -> None:
    """Add ``--rule``, with the given ``default``, to ``parser``."""
    default_note = f" (default: {default})" if default else ""
    parser.add_argument("--rule", default=default, help=f"{RULE_SYNTAX}, or @FILE{default_note}")


def read_profile(text: str, n: int) -> Profile:
    """Parse ``text``, the value of ``--rule``, as a profile for ``n`` voters."""
    return parse_rule(read_argument(text), n)


def expand_file_arguments(tokens: Iterable[str]) -> list[str]:
    """Replace each ``@FILE`` in ``tokens`` by the whitespace-separated tokens in that file."""
    return [*(read_argument(token).split() if token[:1] == "@" else [token]) for token in tokens]


def list_file_arguments(tokens: Iterable[str]) -> list[str]:
    """Return the path of each ``@FILE`` in ``tokens``, so that no output replaces it."""
    return [token[1:] for token in tokens if token.startswith("@")]


def read_argument(token: str) -> str:
    """Return ``token``, or the content of the file if it has the form ``@FILE``."""
    if not token.startswith("@"):
        return token
    try:
        return read_bytes(token[1:]).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{token[1:]} is not UTF-8 text") from None


def add_explain_option(parser: ArgumentParser) -> None:
    """Add ``--explain`` and ``--latex`` to ``parser``."""
    parser.add_argument("--explain", action="store_true", help="print a worked proof in Markdown")
    parser.add_argument("--latex", action="store_true", help="print that proof in LaTeX")


def render_explanation(args: Namespace, result: Any) -> str | None:
    """Render the worked proof of ``result``, or return None if ``args`` requests none."""
    if not (args.explain or args.latex):
        return None
    proof = explain(result)
    return proof.latex() if args.latex else proof.markdown()


def add_evidence_options(parser: ArgumentParser) -> None:
    """Add ``--certificate`` and ``--witness`` to ``parser``."""
    parser.add_argument(
        "--certificate", metavar="FILE", help="write the certificate of the bounds as JSON"
    )
    parser.add_argument(
        "--witness", metavar="FILE", help="write tables that attain the bounds as CSV"
    )


class CertifiedResult(Protocol):
    """A result with a certificate, and with witness tables that attain its bounds."""

    @property
    def witnesses(self) -> Mapping[str, Table]: ...

    def certificate(self) -> dict[str, Any]: ...


def build_evidence_outputs(
    args: Namespace, result: CertifiedResult, voters: Sequence[str]
) -> list[Output]:
    """Build the files of ``result`` that ``args`` requests; ``voters`` names the witness rows."""
    outputs: list[Output] = []
    if args.certificate:
        outputs.append((args.certificate, json.dumps(result.certificate()) + "\n"))
    if args.witness:
        rows = [
            (name, voter, to_text(start), to_text(stop), to_text(table.shape[1]))
            for name, table in result.witnesses.items()
            for row, voter in enumerate(voters)
            for start, stop in table.runs(row)
        ]
        header = ("bound", "voter", "start", "stop", "cases")
        outputs.append((args.witness, format_csv([header, *rows])))
    return outputs


def join_value_tokens(tokens: Iterable[str]) -> list[str]:
    """Join the ``tokens`` that form one value, such as ``81 of 100`` or ``0.7 .. 0.8``.

    >>> join_value_tokens(["81", "of", "100", "0.7 .. 0.8", "3 / 4"])
    ['81of100', '0.7..0.8', '3 / 4']
    """
    lines = "".join(f"{token}\n" for token in tokens)
    return _SPACED_OPERATOR.sub(r"\1", lines).splitlines()


def parse_value_or_count(token: str, argument_name: str, minimum: int = 0) -> ValueOrRange | Count:
    """Parse ``token``, called ``argument_name`` in errors, as a number, a range or a count.

    A range such as ``0.99+-0.05`` is clipped to [``minimum``, 1].

    >>> [parse_value_or_count(token, "it") for token in ("81/100", "70%..80%", "81of100")]
    ['81/100', ('70%', '80%'), Count(right='81', asked='100')]
    """
    if not (_OPERATOR.search(token) or _UNSUPPORTED_RANGE.match(token)):
        return token
    parts = [part.strip() for part in _OPERATOR.split(token)]
    if len(parts) != 3 or not all(parts) or parts[1].startswith("..."):
        raise InputError(
            f"{argument_name} has invalid syntax, got {format_value(token)}; write {VALUE_SYNTAX}"
        )
    left, operator, right = parts
    if operator.lower() == "of":
        if not (left.isdecimal() and right.isdecimal()):
            raise InputError(
                f"{argument_name} must be a count of two integers, as in 81of100, "
                f"got {format_value(token)}"
            )
        return Count(left, right)
    first, second = (to_fmpq(part, f"a part of {argument_name}") for part in (left, right))
    if first and second and left.endswith("%") != right.endswith("%"):
        raise InputError(
            f"{argument_name} must have % after both numbers or after neither, "
            f"got {format_value(token)}"
        )
    if operator == "..":
        return left, right
    if not (minimum <= first <= 1 and 0 <= second <= 1):
        raise InputError(
            f"{argument_name} must have a center from {minimum} to 1 and a margin from 0 to 1, "
            f"got {format_value(token)}"
        )
    low = max(first - second, fmpq(minimum))
    high = min(first + second, fmpq(1))
    return to_fraction(low), to_fraction(high)


def parse_value(token: str, argument_name: str, minimum: int = 0) -> ValueOrRange:
    """Like ``parse_value_or_count(token, argument_name, minimum)``, but reject a count."""
    value = parse_value_or_count(token, argument_name, minimum)
    if isinstance(value, Count):
        raise InputError(
            f"{argument_name} must be a number or a range, got the count {format_value(token)}"
        )
    return value
