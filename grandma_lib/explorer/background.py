"""Long work in a widget, done a step at a time so that it can show progress and be stopped."""

import asyncio
import time
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from grandma_lib.core.errors import GrandmaError

T = TypeVar("T")
Steps = Generator[int, None, T]  # yields how many texts are done, and returns the result
_WORK_SECONDS = 0.5  # how long the task runs before it pauses
_PAUSE_SECONDS = 0.05  # in a pause, the kernel handles the user's clicks


class BackgroundTask:
    """Runs a generator on the kernel's event loop or, if there is no kernel, all at once."""

    def __init__(
        self,
        steps: Steps[Any],
        on_progress: Callable[[int], None],
        on_result: Callable[[Any], None],
        on_failure: Callable[[str], None],
    ) -> None:
        self._steps = steps
        self._on_progress = on_progress
        self._on_result = on_result
        self._on_failure = on_failure
        self._is_over = False

    def start(self) -> None:
        """Take the first steps, and schedule the rest."""
        self._on_progress(0)
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            while not self._is_over:
                self._step()
        else:
            self._continue(loop)

    def stop(self) -> None:
        """Take no more steps."""
        self._fail(
            "Stopped. The trees parsed so far are cached, so the next search will be quicker."
        )

    def _continue(self, loop: asyncio.AbstractEventLoop) -> None:
        deadline = time.monotonic() + _WORK_SECONDS
        while not self._is_over and time.monotonic() < deadline:
            self._step()
        if not self._is_over:
            loop.call_later(_PAUSE_SECONDS, self._continue, loop)

    def _step(self) -> None:
        try:
            self._on_progress(next(self._steps))
        except StopIteration as end:
            self._is_over = True
            self._on_result(end.value)
        except KeyboardInterrupt:
            self.stop()
        except GrandmaError as error:
            self._fail(str(error))
        except Exception as error:  # the page must not go on saying that it is working
            self._fail(f"The work failed with {type(error).__name__}: {error}")
            raise

    def _fail(self, reason: str) -> None:
        if not self._is_over:
            self._is_over = True
            self._on_failure(reason)
