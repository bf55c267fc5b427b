"""Fixtures for the tests and for the examples in the docs."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from exactvote.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

EXAMPLES = Path(__file__).parent / "docs" / "examples"


@dataclass
class CommandResult:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""

    def run_command(*arguments):
        status = main([str(argument) for argument in arguments])
        return CommandResult(status, *capsys.readouterr())

    return run_command


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """Change to a temporary directory with a copy of the example files."""
    for file in [*EXAMPLES.glob("*.csv"), *EXAMPLES.glob("*.jsonl")]:
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def _use_examples_in_doctests(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("examples")
