"""One notebook through papermill, with its pitfalls closed."""

import logging
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import nbformat
import papermill
import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from grandma_lib.batch.notebooks import as_report, digest_of, read_notebook
from grandma_lib.batch.record import OUT_VARIABLE
from grandma_lib.core.cache import atomic_write
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.progress import is_interactive

T = TypeVar("T")
_LAUNCHER = Path(__file__).with_name("launcher.py")


class OwnKernel(AsyncKernelManager):
    """This very Python, whichever kernel a notebook names, on sockets that cannot clash."""

    def __init__(self, **options: Any) -> None:
        if os.name == "posix":
            self._sockets = tempfile.TemporaryDirectory(dir="/tmp")  # their paths must be short
            options |= {"transport": "ipc", "ip": f"{self._sockets.name}/kernel"}
        super().__init__(**options)

    @property
    def kernel_spec(self) -> KernelSpec:
        command = [sys.executable, str(_LAUNCHER), "-f", "{connection_file}"]
        command.append("--log-level=CRITICAL")  # else it may log the signal that shuts it down
        command.append("--IPKernelApp.capture_fd_output=False")  # lets `tell` bypass the notebook
        return KernelSpec(argv=command, language="python", display_name="Python 3")

    async def _async_interrupt_kernel(self) -> None:
        """Not before a shutdown, when it would only make starting workers print tracebacks."""
        if not self.shutting_down:
            await super()._async_interrupt_kernel()


def execute(source: Path, parameters: dict[str, Any], target: Path) -> tuple[str, str] | None:
    """Run a notebook in a fresh kernel. Its tables and figures go beside `target`.

    Returns:
        The name and the message of its first error, if it had one.
    """
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    os.environ[OUT_VARIABLE] = str(target.parent.resolve())
    with atomic_write(target) as scratch:
        template = str(scratch).replace("{", "{{").replace("}", "}}")  # papermill formats paths
        run = partial(
            papermill.execute_notebook,
            as_report(read_notebook(source), parameters),
            template,
            parameters,
            kernel_name="python3",
            language="python",
            kernel_manager_class=OwnKernel,
            progress_bar=is_interactive(),
            request_save_on_cell_execute=False,
            stderr_file=sys.stderr,
        )
        try:
            stoppable(run)
        except papermill.PapermillExecutionError:
            pass  # found below, together with the errors that papermill misses
        except RuntimeError as error:
            raise GrandmaError(
                f"{source.stem}: {error}. Is memory short? Try fewer rows."
            ) from None
        finally:
            del os.environ[OUT_VARIABLE]
        notebook = read_notebook(scratch)
        notebook.metadata.papermill.update(input_path=source.name, output_path=target.name)
        notebook.metadata.setdefault("grandma", {})["cells"] = digest_of(notebook)
        nbformat.write(notebook, scratch)
    return _first_error(notebook)


def stoppable(work: Callable[[], T]) -> T:
    """Do some work with a kernel, so that Ctrl-C or SIGTERM ends every process that it started.

    In the main thread nbclient would catch those signals, and report them as a kernel's death.
    """
    others = psutil.Process().children(recursive=True)
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(0.2)
    except BaseException:
        for process in set(psutil.Process().children(recursive=True)) - set(others):
            with suppress(psutil.Error):
                process.kill()
        raise
    return outcome.result()


def _first_error(notebook: Any) -> tuple[str, str] | None:
    widgets = notebook.metadata.get("widgets", {})
    models = widgets.get("application/vnd.jupyter.widget-state+json", {}).get("state", {})
    for holder in [*notebook.cells, *(model["state"] for model in models.values())]:
        for output in holder.get("outputs", []):
            if output.get("output_type") == "error":
                return output["ename"], output["evalue"]
    return None
