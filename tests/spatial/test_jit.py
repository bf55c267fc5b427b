import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import exactvote

EXAMPLE_PATH = Path(__file__).parents[2] / "docs" / "examples" / "points.csv"
POINTS = np.random.default_rng(0).normal(0, 4, (20_000, 6, 2)).round()


def compute_centers():
    return exactvote.fuse(POINTS, 10).center


def test_fuse_is_thread_safe():
    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(compute_centers) for _ in range(8)]
    assert all(np.array_equal(future.result(), compute_centers()) for future in futures)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_fuse_works_in_process_forked_after_threaded_call():
    expected = compute_centers()
    worker = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not np.array_equal(compute_centers(), expected)), daemon=True
    )
    worker.start()
    worker.join(60)
    assert worker.exitcode == 0


def run_script(directory, code):
    """Run ``code`` on the copy of the package in ``directory``, with no writable home."""
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment |= {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=directory, env=environment, text=True).strip()


@pytest.fixture
def spatial_directory(tmp_path):
    """Copy the package to ``tmp_path``, and return the copy's ``spatial`` directory."""
    source = Path(exactvote.__file__).parent
    shutil.copytree(source, tmp_path / "exactvote", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "exactvote" / "spatial"


LARGE_SCRIPT = (
    "import sys, numpy as np; sys.stderr = sys.stdout;"
    "from exactvote.spatial import coordinates;"
    "print(coordinates.to_float64(np.full(10**6, 0.1, np.float32))[0])"
)
COMPILE_OUTPUT = (
    "exactvote: compiling point kernel round_float32; the first use takes several seconds\n0.1"
)


def test_kernel_compiles_when_no_cache_directory_is_writable(spatial_directory, tmp_path):
    # A file of this name blocks the cache even for root.
    (spatial_directory / "__pycache__").touch()
    assert run_script(tmp_path, LARGE_SCRIPT) == COMPILE_OUTPUT
    assert not list(tmp_path.rglob("*.nbi"))


def test_kernel_logs_compilation_and_is_cached_until_source_changes(spatial_directory, tmp_path):
    # This is enough work to load cached code, but not to compile.
    medium_script = LARGE_SCRIPT.replace("10**6", "20_000")
    medium_script += ";kernel = coordinates._round_float32"
    medium_script += ";print(kernel.select_variant(0) is kernel.interpreted)"
    outputs = [run_script(tmp_path, code) for code in (medium_script, LARGE_SCRIPT, medium_script)]
    assert outputs == ["0.1\nTrue", COMPILE_OUTPUT, "0.1\nFalse"]
    with (spatial_directory / "kernels" / "error_bounds.py").open("a") as file:
        file.write("\n")
    assert run_script(tmp_path, medium_script) == "0.1\nTrue"


def test_small_jobs_do_not_import_numba(spatial_directory, tmp_path):
    code = (
        "import sys, exactvote as ev; sys.stderr = sys.stdout;"
        "[ev.fuse([[x] * k for x in (0, 0.1 + 0.2, '1/3', 9)], 0.3) for k in (1, 2, 3)];"
        "print('numba' in sys.modules);"
        f"str(ev.analyze(ev.read_votes({str(EXAMPLE_PATH)!r}), diameter=40))"
    )
    assert run_script(tmp_path, code) == "False"
