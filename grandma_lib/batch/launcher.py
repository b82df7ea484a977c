"""The script that starts one notebook's kernel: `ipykernel_launcher`, made to end quickly.

It is run by its path, and never imported.
"""

import sys

if not sys.flags.safe_path:
    del sys.path[0]  # this folder's modules must not hide the user's

import gc
import logging
from contextlib import suppress
from typing import Any

import psutil
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp


class BatchKernel(IPythonKernel):
    """A kernel that does not wait for the resource trackers of a sweep's workers.

    Before it exits, ipykernel waits for its children to end. A tracker ends only after the kernel
    does, so every notebook with a sweep would stall for seconds and then be killed.
    """

    def _process_children(self) -> list[psutil.Process]:
        return [child for child in super()._process_children() if not _is_tracker(child)]

    def do_shutdown(self, restart: bool) -> Any:
        """On a busy machine, asyncio would warn that the last cell's task is still pending."""
        logging.getLogger("asyncio").setLevel(logging.CRITICAL)
        return super().do_shutdown(restart)


def _is_tracker(process: psutil.Process) -> bool:
    with suppress(psutil.Error):  # it has just ended
        return "resource_tracker import main" in " ".join(process.cmdline())
    return False


if __name__ == "__main__":
    # While torch loads, collecting garbage at the usual rate wastes time.
    gc.set_threshold(20_000)
    IPKernelApp.launch_instance(kernel_class=BatchKernel)
