"""Check the manual against the product. Its Python examples run as doctests."""

import doctest
import importlib
import pkgutil
import re
import shlex
from pathlib import Path

import pytest

import exactvote
from exactvote.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read_page(page):
    return page.read_text(encoding="utf-8")


def parse_console_examples(page):
    blocks = re.findall(r"^```console\n(.*?)^```", read_page(page), re.DOTALL | re.MULTILINE)
    return [entry.split("\n", 1) for block in blocks for entry in re.split(r"(?m)^\$ ", block)[1:]]


@pytest.mark.parametrize(
    "page", list(filter(parse_console_examples, PAGES)), ids=lambda page: page.name
)
def test_console_examples_match_output(page, cli, examples):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for line, expected in parse_console_examples(page):
        program, *arguments = shlex.split(line)
        assert program == "exactvote"
        result = cli(*arguments)
        output = result.out or result.err
        assert doctest.OutputChecker().check_output(expected, output, flags), f"{line}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", read_page(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_reference_lists_every_public_name_and_command():
    documented_names = set(
        re.findall(r"`(?:exactvote )?(\w+)", read_page(ROOT / "docs" / "reference.md"))
    )
    assert {*exactvote.__all__, *COMMANDS} <= documented_names
    assert all(getattr(exactvote, name) for name in exactvote.__all__)


def test_limits_page_lists_every_limit():
    numbers = re.findall(r"10\^\d+|\d[\d,]*", read_page(ROOT / "docs" / "limits.md"))
    documented_limits = {float(number.replace(",", "").replace("10^", "1e")) for number in numbers}
    enforced_limits = {}
    for module in pkgutil.walk_packages(exactvote.__path__, "exactvote."):
        loaded = importlib.import_module(module.name)
        for name in re.findall(r"(?m)^MAX_\w+", read_page(Path(loaded.__file__))):
            enforced_limits[f"{module.name}.{name}"] = float(getattr(loaded, name))
    assert {
        name: value for name, value in enforced_limits.items() if value not in documented_limits
    } == {}
