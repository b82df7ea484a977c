"""Time a call, or a whole command with the memory of all its processes."""

import contextlib
import os
import sys
import time
from collections.abc import Callable

import psutil


def seconds(call: Callable[[], object]) -> float:
    """How long one call takes."""
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def _bytes_used(process: psutil.Process) -> int:
    """Its proportional set size (PSS), which divides shared libraries among their users.

    Only Linux reports that. Elsewhere we count all of the resident memory.
    """
    return process.memory_full_info().pss if psutil.LINUX else process.memory_info().rss


def command(
    arguments: list[str], cache: str, python: str = sys.executable, cwd: str | None = None
) -> tuple[float, float]:
    """Run Python. Returns the seconds, and the peak gigabytes of all its processes together."""
    started = time.perf_counter()
    peak = 0
    process = psutil.Popen([python, *arguments], env=os.environ | {"GRANDMA_CACHE": cache}, cwd=cwd)
    while process.poll() is None:
        before = time.process_time()
        with contextlib.suppress(psutil.Error):  # a child may end while it is being measured
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(map(_bytes_used, family)))
        with contextlib.suppress(psutil.TimeoutExpired):
            # Reading the PSS takes time from the command, so spend only 3% of a core on it.
            process.wait(max(0.05, 30 * (time.process_time() - before)))
    if process.returncode:
        sys.exit(f"{arguments} failed.")
    return time.perf_counter() - started, peak / 2**30
