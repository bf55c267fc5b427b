import pytest

from exactvote.spatial import jit


@pytest.fixture(autouse=True)
def _use_compiled_kernels(monkeypatch):
    """Use compiled code even for small jobs, whichever tests ran before."""
    monkeypatch.setattr(jit, "COMPILE_THRESHOLD", -1)


@pytest.fixture(params=["compiled", "interpreted"])
def select_kernel_variant(request, monkeypatch):
    """Run a test once per ``request.param``: compiled, and interpreted through ``monkeypatch``."""
    if request.param == "interpreted":
        monkeypatch.setattr(jit.Kernel, "select_variant", lambda kernel, work: kernel.interpreted)
