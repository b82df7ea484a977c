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


def command(arguments: list[str], cache: str) -> tuple[float, float]:
    """Seconds, and the peak of the summed resident gigabytes, of Python with these arguments."""
    started = time.perf_counter()
    peak = 0
    process = psutil.Popen([sys.executable, *arguments], env=os.environ | {"GRANDMA_CACHE": cache})
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):  # a child may end while it is being measured
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with contextlib.suppress(psutil.TimeoutExpired):
            process.wait(0.25)
    if process.returncode:
        sys.exit(f"{arguments} failed.")
    return time.perf_counter() - started, peak / 2**30
