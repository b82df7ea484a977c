"""Long work in a widget, done a step at a time so that it can show progress and be stopped."""

import asyncio
import time
from collections.abc import Callable, Generator
from typing import TypeVar

T = TypeVar("T")
Steps = Generator[int, None, T]  # yields how many texts are done, and returns the result
_WORK_SECONDS = 0.5  # how long the work goes on before it pauses
_PAUSE_SECONDS = 0.05  # in a pause, the kernel handles the user's clicks


def run_in_background(steps: Steps[None], on_progress: Callable[[int], None]) -> None:
    """Run a generator on the kernel's event loop or, if there is no kernel, all at once.

    To stop the work, close the generator.
    """
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        loop = None
    deadline = time.monotonic() + _WORK_SECONDS
    try:
        for done in steps:
            on_progress(done)
            if loop and time.monotonic() > deadline:
                loop.call_later(_PAUSE_SECONDS, run_in_background, steps, on_progress)
                return
    except KeyboardInterrupt:
        steps.close()
