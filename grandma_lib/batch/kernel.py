"""Run one notebook through papermill, in a fresh kernel that can be stopped."""

import logging
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import nbformat
import papermill
import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from papermill.iorw import local_file_io_cwd
from tqdm import tqdm
from traitlets import Dict
from traitlets.config import Config

from grandma_lib.batch.notebooks import OUT_VARIABLE, as_report, read_notebook
from grandma_lib.core.cache import atomic_write
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.progress import is_interactive
from grandma_lib.show.ownership import seal_notebook

T = TypeVar("T")
POLL_SECONDS = 0.2  # on Windows, a wait with no time limit would not notice Ctrl-C
_LAUNCHER = Path(__file__).with_name("launcher.py")


class OwnKernel(AsyncKernelManager):
    """A kernel in this Python, whichever one a notebook names, on sockets that cannot clash."""

    variables = Dict(help="Environment variables for this kernel alone.").tag(config=True)

    def __init__(self, **options: Any) -> None:
        if os.name == "posix":
            self._sockets = tempfile.TemporaryDirectory(dir="/tmp")  # their paths must be short
            options |= {"transport": "ipc", "ip": f"{self._sockets.name}/kernel"}
        super().__init__(**options)

    @property
    def kernel_spec(self) -> KernelSpec:
        command = [sys.executable, str(_LAUNCHER), "-f", "{connection_file}"]
        command.append("--log-level=CRITICAL")  # or it may log the signal that shuts it down
        command.append("--IPKernelApp.capture_fd_output=False")  # lets `tell` bypass the notebook
        # Jupyter treats each value as a template.
        env = {name: value.replace("$", "$$") for name, value in self.variables.items()}
        return KernelSpec(argv=command, env=env, language="python", display_name="Python 3")

    async def _async_interrupt_kernel(self) -> None:
        """Skip the interrupt before a shutdown. It makes starting workers print tracebacks."""
        if not self.shutting_down:
            await super()._async_interrupt_kernel()


def execute(notebook: Any, parameters: dict[str, Any], target: Path, shares_cores: bool) -> Any:
    """Run a notebook, and save it as `target`. Its tables and figures go into the same folder.

    Returns:
        The executed notebook. `first_error` tells whether it failed.
    """
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    variables = {OUT_VARIABLE: str(target.parent.resolve())}
    if shares_cores:
        # By default, OpenMP's idle threads spin, and would take the cores from the other kernel.
        variables["OMP_WAIT_POLICY"] = "PASSIVE"
    with atomic_write(target) as scratch:
        try:
            papermill.execute_notebook(
                as_report(notebook, parameters),
                str(scratch).replace("{", "{{").replace("}", "}}"),  # papermill formats paths
                parameters,
                kernel_name="python3",
                language="python",
                kernel_manager_class=OwnKernel,
                config=Config(OwnKernel={"variables": variables}),
                progress_bar=is_interactive() and {"desc": target.stem, "leave": False},
                request_save_on_cell_execute=False,
                stderr_file=sys.stderr,
            )
        except papermill.PapermillExecutionError:
            pass  # `first_error` finds it, as well as the errors in widgets, which papermill misses
        except RuntimeError as error:
            raise GrandmaError(
                f"{target.stem}: {error}. Is memory short? Try fewer rows."
            ) from None
        executed = read_notebook(scratch)
        executed.metadata.papermill.update(input_path=target.name, output_path=target.name)
        seal_notebook(executed)
        nbformat.write(executed, scratch)
    return executed


def first_error(notebook: Any) -> dict[str, Any] | None:
    """The first output of an executed notebook that is an error, in a cell or in a widget."""
    widgets = notebook.metadata.get("widgets", {})
    models = widgets.get("application/vnd.jupyter.widget-state+json", {}).get("state", {})
    for holder in [*notebook.cells, *(model["state"] for model in models.values())]:
        for output in holder.get("outputs", []):
            if output.get("output_type") == "error":
                return output
    return None


@contextmanager
def kernel_threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that run kernels. An exception in the block ends every process that they started.

    In the main thread, nbclient would catch Ctrl-C and SIGTERM, and report that the kernel died.
    """
    tqdm.get_lock()  # this may start multiprocessing's resource tracker, which has to survive
    unrelated = set(psutil.Process().children(recursive=True))
    # papermill keeps the working folder in a global, which overlapping runs would restore wrongly.
    with local_file_io_cwd(), ThreadPoolExecutor(count) as threads:
        try:
            yield threads
        except BaseException:
            # A thread may be about to start its kernel, so we keep looking until all have ended.
            closing = threading.Thread(target=threads.shutdown)
            closing.start()
            while closing.is_alive():
                for process in set(psutil.Process().children(recursive=True)) - unrelated:
                    with suppress(psutil.Error):
                        process.kill()
                closing.join(POLL_SECONDS)
            raise


def stoppable(work: Callable[[], T]) -> T:
    """Do some work with one kernel, in such a way that Ctrl-C or SIGTERM leaves no process."""
    with kernel_threads(1) as threads:
        future = threads.submit(work)
        while not future.done():
            wait([future], POLL_SECONDS)
    return future.result()
