"""One run: a model trained on one split, tested, and kept in the cache.

A worker that trains only baselines never loads torch, which would double its memory.
"""

import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from filelock import FileLock
from threadpoolctl import ThreadpoolController

from grandma_lib.core import cache
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.settings import Settings, versions
from grandma_lib.learn.baselines import BASELINES
from grandma_lib.study.records import Facts, Plan, Predictions, RunRecord, compact, row_of
from grandma_lib.study.splits import Split

if TYPE_CHECKING:
    from grandma_lib.learn.models import Model


class Result(NamedTuple):
    """A run's record and, if it was asked for, its saved model."""

    record: RunRecord
    model: bytes | None
    not_cached: str = ""  # why the cache could not keep it


@dataclass
class Job:
    """All that a worker needs. It holds no path to the parent's disk but a fine-tuned encoder's.

    `inputs` may hold the corpus several times, under one condition after another. `split` counts
    the rows of `inputs`; `labels`, `groups` and `has_tone` count those of the corpus.
    """

    plan: Plan
    model: "Model | None"  # None for a baseline
    settings: Settings
    inputs: Any  # a network's `Inputs`; for a baseline, an Arrow array of texts
    classes: list[str]
    labels: np.ndarray
    groups: np.ndarray
    has_tone: np.ndarray
    split: Split
    keep_model: bool
    read: str  # how much of the texts
    digest: str  # of the tokens that the model gets

    @property
    def key(self) -> str:
        """The run's key in the cache."""
        return self.plan.run


def stored(key: str, with_model: bool) -> Result | None:
    """A finished run, if the cache has it whole."""
    record = cache.read("runs", key)
    model = cache.read("models", key) if with_model else None
    if not record or (with_model and not model):
        return None
    return Result(RunRecord.from_bytes(record), model)


def store(key: str, result: Result) -> Result:
    """Keep a finished run. If the cache has filled up, the result says so and is not lost."""
    try:
        if result.model:
            cache.write("models", key, result.model)
        cache.write("runs", key, result.record.to_bytes())
    except GrandmaError as error:
        return result._replace(not_cached=str(error))
    return result._replace(not_cached="")


def execute(job: Job) -> Result:
    """Do a run, unless another sweep on this cache has done it or is doing it."""
    with ExitStack() as stack:
        with suppress(OSError):  # a cache that takes no lock takes no result: `store` reports it
            stack.enter_context(FileLock(cache.entry_path("locks", job.key)))
        return stored(job.key, job.keep_model) or store(job.key, _train(job))


def _train(job: Job) -> Result:
    started = time.perf_counter()
    rows = job.split.test % len(job.labels)
    labels = job.labels.copy()
    labels[rows] = -1  # out of training's reach
    labels = np.resize(labels, len(job.inputs))
    fit = None
    if job.model:
        fit, shares = _train_network(job, labels)
    else:
        shares = _train_baseline(job, labels)
    facts = Facts(
        n_train=len(job.split.train),
        n_test=len(rows),
        n_tone=int(job.has_tone[rows].sum()),
        seconds=round(time.perf_counter() - started, 2),
        best_epoch=int(fit.history[-1]["best_epoch"]) if fit else None,
        weights=sum(weight.numel() for weight in fit.network.parameters()) if fit else None,
        versions=_versions(),
        read=job.read,
        inputs=job.digest,
    )
    predictions = Predictions(
        row=compact(rows),
        label=compact(job.labels[rows]),
        predicted=compact(shares.argmax(1)),
        confidence=shares.max(1).astype(float).round(4),
        group=compact(job.groups[rows]),
    )
    history = fit.history if fit else []
    record = RunRecord(facts, history, job.classes, predictions, job.has_tone[rows])
    if not (fit and job.keep_model):
        return Result(record, None)
    from grandma_lib.learn.saving import Trained

    row = row_of(job.plan, record)
    trained = Trained(job.plan.model, job.plan.condition, job.classes, job.settings, fit, row)
    return Result(record, trained.to_bytes())


@lru_cache
def _versions() -> str:
    """Reading the packages' metadata takes as long as a baseline's fit, so it is done once."""
    return " ".join(f"{name}={number}" for name, number in versions().items())


def _train_network(job: Job, labels: np.ndarray) -> tuple[Any, np.ndarray]:
    from grandma_lib.learn import trainer
    from grandma_lib.learn.batches import Batcher

    assert job.model
    train, validation, test = job.split
    [seed] = np.random.SeedSequence([job.settings.seed, job.plan.split]).generate_state(1)
    with trainer.repeatable(int(seed), all_threads=job.plan.finetune):
        fit = trainer.fit(job.model, job.inputs, labels, train, validation, job.settings)
        return fit, trainer.probabilities(fit.network, Batcher(job.inputs, fit.vocabulary), test)


@lru_cache
def _thread_pools(baseline: str) -> ThreadpoolController:
    """The thread pools that are loaded when this baseline first runs. Finding them is slow."""
    return ThreadpoolController()


def _train_baseline(job: Job, labels: np.ndarray) -> np.ndarray:
    train, _, test = job.split
    training = job.inputs.take(train).to_numpy(zero_copy_only=False)
    testing = job.inputs.take(test).to_numpy(zero_copy_only=False)
    classifier = BASELINES[job.plan.model]()  # first, since only loaded libraries can be limited
    with _thread_pools(job.plan.model).limit(limits=1):
        return classifier.fit(training, labels[train]).predict_proba(testing)
