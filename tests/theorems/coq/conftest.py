import re
import shutil
import subprocess

import pytest

REAL_NUMBER_AXIOMS = {"sig_forall_dec", "sig_not_dec", "functional_extensionality_dep"}


@pytest.fixture
def run_coqc(tmp_path):
    """Return a function that compiles Coq source in ``tmp_path`` and returns the process."""
    if not shutil.which("coqc"):
        pytest.skip("needs coqc")

    def compile_source(source):
        (tmp_path / "checked.v").write_text(source, encoding="utf-8")
        command = ["coqc", "-noglob", "checked.v"]
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 60}
        return subprocess.run(command, cwd=tmp_path, **options)

    return compile_source


@pytest.fixture
def assert_coq_accepts(run_coqc):
    """Return a function that asserts that ``run_coqc`` succeeds with only the real axioms."""

    def assert_accepted(source):
        process = run_coqc(source)
        assert (process.returncode, process.stderr) == (0, "")
        axioms = set(re.findall(r"(?m)^(?:\w+\.)*(\w+)(?: :|$)", process.stdout))
        assert {"sig_forall_dec"} <= axioms <= REAL_NUMBER_AXIOMS

    return assert_accepted
