"""Long work in a widget, done a step at a time so that it can report and be stopped."""

import asyncio
import time
from collections.abc import Callable, Generator
from typing import Generic, TypeVar

from grandma_lib.core.errors import GrandmaError

T = TypeVar("T")
Steps = Generator[int, None, T]  # yields how many texts are done, and returns the result
_PAUSE = 0.05  # seconds between steps, in which the kernel takes the user's clicks
_QUICK = 0.5  # seconds of steps that are taken without a pause


class Job(Generic[T]):
    """Calls `advanced` after each step. In the end it calls `finished`, or `failed` with why."""

    def __init__(
        self,
        steps: Steps[T],
        advanced: Callable[[int], None],
        finished: Callable[[T], None],
        failed: Callable[[str], None],
    ) -> None:
        self._steps = steps
        self._advanced = advanced
        self._finished = finished
        self._failed = failed
        self._is_over = False

    def start(self) -> None:
        """Between a kernel's other messages; or, where there is no kernel, all at once."""
        self._advanced(0)
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            while not self._is_over:
                self._step()
        else:
            self._continue(loop)

    def stop(self) -> None:
        """Take no more steps."""
        self._fail("Stopped. What has been parsed is kept, so asking again goes on from there.")

    def _continue(self, loop: asyncio.AbstractEventLoop) -> None:
        deadline = time.monotonic() + _QUICK
        while not self._is_over and time.monotonic() < deadline:
            self._step()
        if not self._is_over:
            loop.call_later(_PAUSE, self._continue, loop)

    def _step(self) -> None:
        try:
            self._advanced(next(self._steps))
        except StopIteration as end:
            self._is_over = True
            self._finished(end.value)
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
            self._failed(reason)
