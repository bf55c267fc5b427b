import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from exactvote import InputError
from exactvote.cli.main import main
from exactvote.files import format_csv, write_atomically
from exactvote.options import use_flag_syntax


@pytest.fixture
def existing_file(tmp_path):
    path = tmp_path / "old.txt"
    path.write_text("old")
    return path


def test_write_changes_no_file_when_one_output_fails(existing_file, tmp_path):
    with pytest.raises(InputError, match="cannot write"):
        write_atomically([(existing_file, "new"), (tmp_path / "missing" / "file", "new")])
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.txt", "old")]


def test_write_preserves_file_on_keyboard_interrupt(existing_file, tmp_path):
    def generate_chunks():
        yield "half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_atomically([(existing_file, generate_chunks())])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_write_rejects_symlink_to_input(existing_file, tmp_path):
    (tmp_path / "link").symlink_to(existing_file)
    with pytest.raises(InputError, match="is an input"):
        write_atomically([(tmp_path / "link", "new")], inputs=[existing_file])
    assert existing_file.read_text() == "old"


def test_write_rejects_duplicate_output(existing_file):
    with pytest.raises(InputError, match="two outputs"):
        write_atomically([(existing_file, "a"), (existing_file, "b")])


def test_write_preserves_file_mode(existing_file):
    existing_file.chmod(0o600)
    write_atomically([(existing_file, "new")])
    assert (existing_file.read_text(), existing_file.stat().st_mode & 0o777) == ("new", 0o600)


def test_format_csv_escapes_formulas_but_not_numbers():
    assert format_csv([["=1+1", "@x", " -x", "-1.5", 2]]) == "'=1+1,'@x,' -x,-1.5,2\r\n"


def run_shell(line):
    command = line.replace("exactvote", f"{shlex.quote(sys.executable)} -m exactvote")
    return subprocess.run(command, shell=True, capture_output=True)


posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


@posix_only
@pytest.mark.parametrize(
    "target", ["/dev/stdout >>", "- >>", "/dev/stderr 2>>", "/dev/fd/3 3>>", "log >>"]
)
def test_write_appends_to_stream(examples, target):
    Path("log").write_text("old\n")
    assert run_shell(f"exactvote bounds 0.7 --certificate {target} log").returncode == 0
    assert Path("log").read_text().startswith('old\n{"format"')
    assert not Path("-").exists()


@posix_only
def test_write_rejects_file_on_standard_input(examples):
    Path("acc").write_text("0.7")
    assert b"is an input" in run_shell("exactvote bounds @- --certificate acc < acc").stderr
    assert Path("acc").read_text() == "0.7"
    closed = run_shell("exactvote bounds @- <&-")
    assert (closed.returncode, closed.stderr.count(b"\n")) == (2, 1)


@posix_only
def test_write_removes_temporary_file_on_sigterm(existing_file, tmp_path):
    def generate_chunks():
        yield "half"
        signal.raise_signal(signal.SIGTERM)

    with use_flag_syntax(), pytest.raises(SystemExit, match="143"):
        write_atomically([(existing_file, generate_chunks())])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_stdout_is_utf_8_without_newline_translation_on_windows(examples, monkeypatch):
    Path("votes.csv").write_text("case,a,b\n1,猫,猫\n", encoding="utf-8")
    with open("out.csv", "w", encoding="cp1252", newline="\r\n") as windows:
        monkeypatch.setattr(sys, "stdout", windows)
        main(["fuse", "votes.csv"])
    assert Path("out.csv").read_bytes().endswith("ties\r\n1,猫,2,a;b,1\r\n".encode())


def test_control_characters_are_escaped_except_in_files(examples, cli):
    Path("votes.csv").write_text(
        "case,a,b\n1,x\x1b[2J,x\x1b[2J\n" + "".join(f"{n},y,y\n" for n in range(2, 99))
    )
    assert "x\\x1b[2J" in cli("fuse", "votes.csv").out
    cli("fuse", "votes.csv", "-o", "out.csv")
    assert "x\x1b[2J" in Path("out.csv").read_text()
