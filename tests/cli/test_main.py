import subprocess
import sys
from importlib.metadata import version

import pytest

from exactvote.cli import bounds
from exactvote.cli.main import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, capsys, name):
    with pytest.raises(SystemExit, match="0"):
        cli(name, "--help")
    assert "--json" in capsys.readouterr().out


def test_main_handles_overview_version_and_unknown_command(cli):
    assert all(name in cli().out for name in COMMANDS)
    assert cli("--version").out == f"exactvote {version('exactvote')}\n"
    assert cli("bound").status == 2


def test_main_exits_silently_on_keyboard_interrupt(cli, monkeypatch):
    def raise_interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(bounds, "run_command", raise_interrupt)
    result = cli("bounds", 0.5)
    assert (result.status, result.err) == (130, "")


def test_main_exits_silently_on_closed_pipe():
    command = [sys.executable, "-m", "exactvote", "bounds", "0.5"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_bounds_loads_no_heavy_library():
    script = "import sys, exactvote.cli.main as m; m.main(['bounds', '.7']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "networkx", "numba", "sympy", "highspy"}.intersection(loaded)
