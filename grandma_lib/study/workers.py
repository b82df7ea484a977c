"""Spread jobs over this machine's cores or GPUs, or over a Dask cluster, and show the progress."""

import gc
import os
import pickle
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import suppress
from functools import partial
from typing import Any

import cloudpickle
import loky
import psutil

from grandma_lib.core.cache import cache_folder, cache_folders
from grandma_lib.core.devices import best_device, gpu_count, use_gpu
from grandma_lib.core.errors import GrandmaError, whole_number
from grandma_lib.core.files import users_modules
from grandma_lib.core.progress import progress, tell
from grandma_lib.study.cluster import Cluster
from grandma_lib.study.execution import Job, Result, execute, write_result

Outcomes = dict[str, Result | Exception]  # by each run's key
FinishedJob = tuple[Job, Result | Exception]
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
_WORKER_BYTES = 1 << 30
_COST_OF_A_SYMBOL = {"text": 1.0, "heads": 0.5, "tree": 0.5, "subwords": 100.0}
_POLL_SECONDS = 5  # between checks on a cluster that sends no result

# loky replaces a worker that has been idle, or that has grown by importing torch. No job is lost.
warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while", module="loky")


def default_workers(jobs: Sequence[Job]) -> int:
    """One for each GPU; else one for each core that we may use, as far as the memory goes."""
    if gpu_count() and any(job.model for job in jobs):
        return gpu_count()
    return max(1, min(loky.cpu_count(), psutil.virtual_memory().available // _WORKER_BYTES))


def run_jobs(jobs: Sequence[Job], workers: int | None, cluster: Cluster | None) -> Outcomes:
    """Each job's result, or the exception that ended it."""
    workers = workers or default_workers(jobs)
    if any(job.plan.finetune for job in jobs):
        workers = min(workers, gpu_count() or 1)  # such a run uses every core, and gigabytes
    # Split by split, so that an interrupted sweep leaves arms that can be compared. Within a split
    # the longest go first, so that no worker is left with a long job at the end.
    jobs = sorted(jobs, key=lambda job: (job.plan.split, -_cost(job)))
    finished = _on_cluster(jobs, cluster) if cluster else _on_this_machine(jobs, workers)
    done: Outcomes = {}
    total = sum(map(_cost, jobs))
    spent = 0.0
    started = time.monotonic()
    last_note = 0.0
    style = "{desc}: {percentage:.0f}%|{bar}| {elapsed} gone, {remaining} to go"
    with progress(total, f"{len(jobs)} runs", bar_format=style, smoothing=0) as bar:
        for job, outcome in finished:
            done[job.plan.run] = outcome
            spent += _cost(job)
            bar.update(_cost(job))
            elapsed = time.monotonic() - started
            note_is_due = elapsed > 30 + 2 * last_note  # ever more rarely, to keep a log short
            if bar.disable and note_is_due and workers <= len(done) < len(jobs):
                last_note = elapsed
                minutes = elapsed * (total - spent) / spent / 60
                tell(f"{len(done)} of {len(jobs)} runs done; about {minutes:.1f} minutes to go.")
    return done


def _cost(job: Job) -> float:
    """Roughly how long a job takes, in no unit: the symbols that its network reads."""
    if not job.model:
        return len(job.targets.labels)
    sequences = job.train_inputs.sequences
    symbols = sum(_COST_OF_A_SYMBOL[name] * sum(map(len, sequences[name])) for name in sequences)
    return symbols + 2 * len(job.targets.labels)


def _on_this_machine(jobs: Sequence[Job], workers: int) -> Iterator[FinishedJob]:
    if workers == 1 or len(jobs) == 1:
        for job in jobs:
            try:
                yield job, execute(job)
            except Exception as error:  # reported in the job's row; the other runs go on
                yield job, error
        return
    # An idle worker may hold an old copy of a user's module, so their models get new workers.
    has_own_code = any(job.model and job.model.own_versions for job in jobs)
    pool = partial(_pool, workers, {"GRANDMA_SWEEP": uuid.uuid4().hex} if has_own_code else {})
    try:
        yield from _pooled(jobs, pool, lambda: workers)
    except BaseException:  # an interruption: do not leave the cores busy
        pool().shutdown(kill_workers=True)
        raise


def _pool(workers: int, variables: dict[str, str]) -> Any:
    """This machine's worker processes. They are reused while the arguments stay the same."""
    environment = _ONE_THREAD | {
        "GRANDMA_CACHE": str(cache_folder().resolve()),
        "GRANDMA_SHARED_CACHE": "".join(str(shared.resolve()) for shared in cache_folders()[1:]),
        "GRANDMA_DEVICE": best_device(),
    }
    # loky spawns its workers, and unlike multiprocessing needs no `__main__` guard in scripts.
    return loky.get_reusable_executor(
        workers,
        timeout=60,
        env=environment | variables,
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )


def start_workers(workers: int | None) -> None:
    """Start the processes for a sweep of baselines, so that they load while it is prepared."""
    workers = default_workers([]) if workers is None else whole_number("workers", workers)
    if workers > 1:
        _pool(workers, {}).submit(int)  # the first task, however small, starts them all


def _on_cluster(jobs: Sequence[Job], cluster: Cluster) -> Iterator[FinishedJob]:
    executor = cluster.client.get_executor(pure=False)
    for job, outcome in _pooled(jobs, lambda: executor, lambda: 2 * cluster.wait_for_workers()):
        if isinstance(outcome, Result):  # the workers' caches may be on other machines
            outcome = write_result(job.plan.run, outcome)
        yield job, outcome


def _pooled(
    jobs: Sequence[Job], pool: Callable[[], Any], slots: Callable[[], int]
) -> Iterator[FinishedJob]:
    """Each running job holds one of the numbered slots, which tells it its GPU."""
    waiting = list(reversed(jobs))
    retried: set[str] = set()
    running: dict[Future[Result], tuple[Job, int]] = {}
    while waiting or running:
        for slot in sorted(set(range(slots())) - {slot for _, slot in running.values()}):
            # A worker's death takes the whole pool's runs with it. Each is tried once more, alone.
            together = [*waiting[-1:], *(job for job, _ in running.values())]
            if not waiting or (running and any(job.plan.run in retried for job in together)):
                break
            job = waiting.pop()
            running[pool().submit(_execute_pickled, _pickled(job), slot)] = job, slot
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            job, _ = running.pop(future)
            error = future.exception()
            if isinstance(error, CancelledError):
                raise error
            if isinstance(error, loky.BrokenProcessPool) and job.plan.run not in retried:
                retried.add(job.plan.run)
                waiting.append(job)
            else:
                yield job, error if isinstance(error, Exception) else future.result()


def _start_worker(parent: int) -> None:
    """Prepare a new worker. It will end when its parent does, however that dies."""
    gc.set_threshold(20_000)  # while torch loads, collecting garbage at the usual rate wastes time

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.3)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _pickled(job: Job) -> bytes:
    """A job with the user's own modules inside it, so that a worker needs no copy of them."""
    modules = users_modules() if job.model and job.model.own_versions else []
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(job)
    except (TypeError, pickle.PicklingError) as error:
        raise GrandmaError(
            f"Your code cannot be sent to a worker ({error}). Let it refer to no open file, "
            "widget or connection, or give workers=1."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _execute_pickled(pickled: bytes, slot: int) -> Result:
    job = pickle.loads(pickled)
    if job.model:
        use_gpu(slot)
    return execute(job)
