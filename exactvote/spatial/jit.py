"""Compilation, caching and threading of the kernels, and their arithmetic primitives.

Every function that numba compiles also runs in the interpreter. Small jobs are interpreted, so
they never wait for numba, which is imported only when the first kernel is needed.
"""

import hashlib
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, cast

import numpy as np
lazy import numba
lazy from numba import extending
lazy from numba.core import event

COMPILE_THRESHOLD = 150_000  # units of interpreted work per process; a unit takes about 10 us

_VOTES_PER_TASK = 1 << 15
_COMPILE_NOTICE = "exactvote: compiling point kernel %s; the first use takes several seconds"

_pending_registrations: list[tuple[Callable[..., Any], dict[str, bool]]] = []
_dispatcher_lock = Lock()
_interpreted_work = 0.0


class Kernel[Function: Callable[..., Any]]:
    """An entry point from Python. Compiled, it releases the GIL and is cached on disk."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self.interpreted = np.errstate(all="ignore")(function)
        self._dispatcher: Any = None
        self._use_compiled = False

    def select_variant(self, work: float) -> Function:
        """Return the interpreted function while the process's total ``work`` is small.

        After that, return compiled code. The threshold is 8 times lower if that code is cached.
        """
        global _interpreted_work
        if not self._use_compiled:
            total_work = _interpreted_work + work
            if total_work > COMPILE_THRESHOLD / 8 and not self._dispatcher:
                with _dispatcher_lock:
                    self._dispatcher = self._dispatcher or _create_dispatcher(self._function)
                    self._use_compiled = _is_cached(self._dispatcher)
            if total_work <= COMPILE_THRESHOLD and not self._use_compiled:
                _interpreted_work = total_work
                return self.interpreted
            self._use_compiled = True
        return self._dispatcher  # type: ignore[no-any-return]


def register_jitable[Function: Callable[..., Any]](function: Function) -> Function:
    """Make ``function`` callable from kernels, without reference counting, and return it unchanged.

    It must allocate no array, and may return views only to other registered functions.
    """
    # ``_nrt`` is private to numba, but disabling it halves the time for 9 votes in the plane.
    _pending_registrations.append((function, {"_nrt": False}))
    return function


def register_inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Register ``function`` as ``register_jitable`` does, and inline it into its callers."""
    _pending_registrations.append((function, {"_nrt": False, "forceinline": True}))
    return function


def register_allocating[Function: Callable[..., Any]](function: Function) -> Function:
    """Register a ``function`` that allocates arrays. It may return them only to a kernel."""
    _pending_registrations.append((function, {"_nrt": True}))
    return function


def run_in_parallel(task: Callable[[slice], None], case_count: int, votes_per_case: int) -> None:
    """Call ``task`` on slices that partition ``case_count`` cases of ``votes_per_case`` votes.

    The pool lasts one call: numba's own threads survive neither a fork nor concurrent callers.
    """
    step = _VOTES_PER_TASK // (votes_per_case + 1) + 1
    if case_count <= step:
        task(slice(0, case_count))
        return
    chunks = [slice(start, min(start + step, case_count)) for start in range(0, case_count, step)]
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        list(pool.map(task, chunks))


def count_bits(mask: int) -> int:
    """Return the number of set bits in ``mask``. Compiled, this is one instruction."""
    return int(mask).bit_count()


@register_inline
def find_lowest_bit(mask: int) -> int:
    """Return the index of the lowest set bit of ``mask``; 63 if there is none."""
    return count_bits(~mask & (mask - 1) & 0x7FFF_FFFF_FFFF_FFFF)


@register_inline
def select_min(x: float, y: float) -> float:
    """Return ``min(x, y)`` in one instruction; ``y`` if either is NaN."""
    return x if x < y else y


@register_inline
def select_max(x: float, y: float) -> float:
    """Return ``max(x, y)`` in one instruction; ``y`` if either is NaN."""
    return x if x > y else y


def _create_dispatcher[Function: Callable[..., Any]](function: Function) -> Function:
    _extend_numba()
    while _pending_registrations:
        callee, options = _pending_registrations.pop()
        extending.register_jitable(error_model="numpy", **options)(callee)
    # numba invalidates its cache when the kernel's own file changes, but not its callees' files.
    function.__qualname__ += f"_{_compute_source_hash()}"
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:  # no cache directory is writable
        return cast(Function, numba.njit(nogil=True, error_model="numpy")(function))


def _is_cached(dispatcher: Any) -> bool:
    directory = dispatcher.stats.cache_path
    pattern = f"*.{dispatcher.py_func.__qualname__}-*.nbi"
    return bool(directory) and any(Path(directory).glob(pattern))


@cache
def _compute_source_hash() -> str:
    """Hash every file that defines a function that kernels call."""
    package = Path(__file__).parent
    sources = [*sorted(package.rglob("*.py")), package.parent / "model" / "weights.py"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


@cache
def _extend_numba() -> None:
    """Implement ``count_bits`` for numba, and log a notice whenever it compiles a kernel."""

    def generate_popcount(context: Any, mask: Any) -> Any:
        return mask(mask), lambda context, builder, signature, values: builder.ctpop(values[0])

    popcount: Any = extending.intrinsic(generate_popcount)
    register_overload = extending.overload(count_bits, {"forceinline": True}, strict=False)
    register_overload(lambda _: lambda mask: popcount(mask))

    class CompileListener(event.Listener):
        def on_start(self, compile_event: Any) -> None:
            function = compile_event.data["dispatcher"].py_func
            if function.__qualname__.endswith(_compute_source_hash()):
                logger = logging.getLogger("exactvote")
                logger.warning(_COMPILE_NOTICE, function.__name__.strip("_"))

        def on_end(self, compile_event: Any) -> None:
            pass

    event.register("numba:compile", CompileListener())
