"""Spread jobs over this machine's cores or a Dask cluster, and hand back each as it ends."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from typing import Any

import loky

from grandma_lib.core.cache import cache_folder
from grandma_lib.core.errors import GrandmaError
from grandma_lib.study.runs import Job, Result, execute

Outcome = tuple[Job, Result | Exception]
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
_WORKER_BYTES = 1 << 30

warnings.filterwarnings("ignore", "A worker stopped while", module="loky")  # idle; loky replaces it


def default_workers() -> int:
    """One for each core that this process may use, as far as the memory goes."""
    import psutil

    return max(1, min(loky.cpu_count(), psutil.virtual_memory().available // _WORKER_BYTES))


def run_jobs(jobs: Sequence[Job], workers: int, scheduler: str | None) -> Iterator[Outcome]:
    """Each job with its result, or with the exception that ended it."""
    if scheduler:
        with _cluster(scheduler) as client:
            executor = client.get_executor(pure=False)
            slots = max(1, sum(client.nthreads().values()))
            yield from _pooled(jobs, lambda: executor, 2 * slots)
    elif workers == 1 or len(jobs) == 1:
        for job in jobs:
            try:
                yield job, execute(job)
            except Exception as error:  # reported in the job's row; the other runs go on
                yield job, error
    else:
        # loky spawns its workers, and unlike multiprocessing needs no `__main__` guard in scripts.
        environment = _ONE_THREAD | {"GRANDMA_CACHE": str(cache_folder().resolve())}

        def pool(**options: bool) -> Any:
            return loky.get_reusable_executor(workers, timeout=60, env=environment, **options)

        try:
            yield from _pooled(jobs, pool, workers)
        except BaseException:  # an interruption: do not leave the cores busy
            pool().shutdown(kill_workers=True)
            raise


def _pooled(jobs: Sequence[Job], pool: Any, slots: int) -> Iterator[Outcome]:
    waiting, deaths = list(reversed(jobs)), Counter[str]()
    running: dict[Future[Result], Job] = {}
    while waiting or running:
        # A worker's death takes the whole pool's runs with it. Each is tried once more, alone.
        while waiting and len(running) < slots:
            if running and any(deaths[job.key] for job in [waiting[-1], *running.values()]):
                break
            job = waiting.pop()
            running[pool().submit(execute, job)] = job
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            job, error = running.pop(future), future.exception()
            if isinstance(error, loky.BrokenProcessPool) and not deaths[job.key]:
                deaths[job.key] += 1
                waiting.append(job)
            else:
                yield job, error if isinstance(error, Exception) else future.result()


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise GrandmaError("A scheduler needs Dask. Run: pip install distributed") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise GrandmaError(f"No Dask scheduler answers at {address!r}. Check it.") from None
    with closing(client), warnings.catch_warnings():
        if any(threads > 1 for threads in client.nthreads().values()):
            raise GrandmaError(
                f"Workers at {address!r} have several threads, which would share one random "
                "generator. Start them with --nthreads 1 and a --nworkers for each core."
            )
        # Inputs travel inside each task, so that a worker's death loses nothing.
        warnings.filterwarnings("ignore", "Sending large graph")
        yield client
