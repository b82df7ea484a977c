"""One run: a model trained on one split, tested, and kept in the cache.

A worker that trains only baselines never loads torch, which would double its memory.
"""

import time
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from grandma_lib.core import cache
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.settings import Settings, versions
from grandma_lib.learn.baselines import BASELINES
from grandma_lib.study.records import Plan, Predictions, RunFacts, RunRecord, compact, row_of
from grandma_lib.study.splits import Split

if TYPE_CHECKING:
    from grandma_lib.learn.models import Model
    from grandma_lib.learn.trainer import Fit


class Targets(NamedTuple):
    """What scoring needs to know. Each array has an entry for each row of the corpus."""

    classes: list[str]
    labels: np.ndarray  # indices into `classes`
    groups: np.ndarray
    has_tone: np.ndarray  # whether the text contains ! or ?


@dataclass(kw_only=True)
class Job:
    """All that a worker needs. It holds no path to the parent's disk but a fine-tuned encoder's."""

    plan: Plan
    model: "Model | None"  # None for a baseline, because unpickling a `Model` loads torch
    settings: Settings
    split: Split
    targets: Targets
    # The whole corpus under each of the `RunConditions`: `Inputs`, or a baseline's `TokenIds`.
    # Where two of the conditions are the same, so are these objects.
    train_inputs: Any
    mixed_in_inputs: Any
    test_inputs: Any
    keep_model: bool
    extent_read: str
    inputs_digest: str

    def inputs(self) -> Any:
        """Each row of the corpus, under the condition that this run gives it."""
        rows = len(self.targets.labels)
        inputs = self.train_inputs
        if self.mixed_in_inputs is not self.train_inputs:
            coins = np.random.default_rng([self.settings.seed, self.plan.split, 1]).random(rows)
            inputs = inputs.replace_rows(coins < 0.5, self.mixed_in_inputs)
        if inputs is not self.test_inputs:
            is_test = np.isin(np.arange(rows), self.split.test)
            inputs = inputs.replace_rows(is_test, self.test_inputs)
        return inputs


class Result(NamedTuple):
    """A run's record and, if it was asked for, its saved model."""

    record: RunRecord
    model: bytes | None
    cache_error: str = ""  # why the cache could not keep it


def execute(job: Job) -> Result:
    """Do a run, unless another sweep on this cache has done it or is doing it."""
    key = job.plan.run
    with cache.locked(key):
        return read_result(key, job.keep_model) or write_result(key, _train_and_test(job))


def read_result(key: str, with_model: bool) -> Result | None:
    """A finished run, if the cache has all of it."""
    record = cache.read("runs", key)
    model = cache.read("models", key) if with_model else None
    if not record or (with_model and not model):
        return None
    return Result(RunRecord.from_bytes(record), model)


def write_result(key: str, result: Result) -> Result:
    """Keep a finished run. If the cache has filled up, the result says so and is not lost."""
    try:
        if result.model:
            cache.write("models", key, result.model)
        cache.write("runs", key, result.record.to_bytes())
    except GrandmaError as error:
        return result._replace(cache_error=str(error))
    return result._replace(cache_error="")


def _train_and_test(job: Job) -> Result:
    started = time.perf_counter()
    labels = job.targets.labels.copy()
    labels[job.split.test] = -1  # so that training cannot use them, even by mistake
    if job.model:
        fit, probabilities = _run_network(job, job.model, labels)
    else:
        fit, probabilities = None, _run_baseline(job, labels)
    record = _record(job, probabilities, fit, time.perf_counter() - started)
    if not (fit and job.keep_model):
        return Result(record, None)

    from grandma_lib.learn.saving import pack_model

    row = row_of(job.plan, record)
    saved = pack_model(fit, job.settings, job.plan.condition, record.classes, row, behaviour={})
    return Result(record, saved)


def _run_network(job: Job, model: "Model", labels: np.ndarray) -> tuple["Fit", np.ndarray]:
    from grandma_lib.learn import trainer
    from grandma_lib.learn.batches import Batcher

    inputs = job.inputs()
    train, validation, test = job.split
    [seed] = np.random.SeedSequence([job.settings.seed, job.plan.split]).generate_state(1)
    with trainer.repeatable(int(seed), all_threads=job.plan.finetune):
        fit = trainer.fit(model, inputs, labels, train, validation, job.settings)
        return fit, trainer.probabilities(fit.network, Batcher(inputs, fit.vocabulary), test)


def _run_baseline(job: Job, labels: np.ndarray) -> np.ndarray:
    texts = job.inputs()
    train, _, test = job.split
    classifier = BASELINES[job.plan.model]()  # first, since only loaded libraries can be limited
    with _thread_pools(job.plan.model).limit(limits=1):
        classifier.fit(texts.take(train), labels[train])
        return classifier.predict_proba(texts.take(test))


@lru_cache
def _thread_pools(baseline: str) -> ThreadpoolController:
    """The thread pools that are loaded when this baseline first runs. Finding them is slow."""
    return ThreadpoolController()


def _record(job: Job, probabilities: np.ndarray, fit: "Fit | None", seconds: float) -> RunRecord:
    test = job.split.test
    has_tone = job.targets.has_tone[test]
    facts = RunFacts(
        n_train=len(job.split.train),
        n_test=len(test),
        n_tone=int(has_tone.sum()),
        seconds=round(seconds, 2),
        best_epoch=int(fit.history[-1]["best_epoch"]) if fit else None,
        weights=sum(weight.numel() for weight in fit.network.parameters()) if fit else None,
        versions=_versions(),
        read=job.extent_read,
        inputs=job.inputs_digest,
    )
    predictions = Predictions(
        row=compact(test),
        label=compact(job.targets.labels[test]),
        predicted=compact(probabilities.argmax(1)),
        confidence=probabilities.max(1).astype(float).round(4),
        group=compact(job.targets.groups[test]),
    )
    history = fit.history if fit else []
    return RunRecord(facts, history, job.targets.classes, predictions, has_tone)


@lru_cache
def _versions() -> str:
    """Reading the packages' metadata takes as long as a baseline's fit, so it is done once."""
    return " ".join(f"{name}={number}" for name, number in versions().items())
