"""A connection to a Dask cluster, which never waits in silence."""

import os
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from typing import Any

from grandma_lib.core.devices import training_device
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.progress import tell
from grandma_lib.core.settings import SCHEDULER_VARIABLE, without_password


class Cluster:
    """A cluster that has workers. `device` is what they train on."""

    def __init__(self, client: Any, address: str) -> None:
        self.client = client
        self.address = address
        self.wait_for_workers()
        devices = set(client.run(training_device).values())
        if len(devices) > 1:
            raise GrandmaError(
                f"Workers at {address!r} train on {' and '.join(sorted(devices))}, whose results "
                "differ. Start them all with the same GRANDMA_DEVICE."
            )
        [self.device] = devices

    def wait_for_workers(self) -> int:
        """How many workers there are, once there is one."""
        if not self.client.nthreads():
            tell(
                f"The cluster at {self.address} has no workers. Waiting for one; start it with: "
                f"dask worker {self.address} --nthreads 1"
            )
        while not (threads := self.client.nthreads()):
            time.sleep(0.5)
        if max(threads.values()) > 1:
            raise GrandmaError(
                f"Workers at {self.address!r} have several threads, which would share one random "
                "generator. Start them with --nthreads 1 and a --nworkers for each core."
            )
        return len(threads)


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """The cluster whose scheduler is at this address. No message shows a password in it."""
    from_environment = os.environ.get(SCHEDULER_VARIABLE, "")
    full_address = from_environment if without_password(from_environment) == address else address
    address = without_password(address)
    try:
        from distributed import Client
    except ImportError:
        raise GrandmaError("A scheduler needs Dask. Run: pip install distributed") from None
    try:
        client = Client(full_address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise GrandmaError(f"No Dask scheduler answers at {address!r}. Check it.") from None
    with closing(client), warnings.catch_warnings():
        # Inputs travel inside each task, so that a worker's death loses nothing.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            yield Cluster(client, address)
        except Exception as error:  # Dask has many ways to report a scheduler that has gone
            if client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise GrandmaError(
                f"The Dask scheduler at {address!r} has closed. Finished runs are kept in the "
                "cache; start it again, and repeat the sweep to do the rest."
            ) from None
