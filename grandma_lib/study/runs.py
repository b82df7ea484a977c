"""One run: a model trained on one split, scored, and kept in the cache."""

import json
import time
from dataclasses import dataclass
from importlib import metadata
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock

from grandma_lib.core import cache
from grandma_lib.core.profiles import Settings
from grandma_lib.data.conditions import condition_named
from grandma_lib.learn.inputs import BASELINES, Inputs
from grandma_lib.study.splits import Split

RESULT_FORMAT = 1
_PACKAGES = ["grandma", "torch", "transformers", "spacy", "benepar", "scikit-learn", "numpy"]


class Result(NamedTuple):
    """A run's record as JSON and, if it was asked for, its saved model."""

    record: bytes
    model: bytes | None


@dataclass
class Job:
    """All that a worker needs. It holds no path to the parent's disk but a fine-tuned encoder's."""

    key: str
    about: dict[str, Any]  # the columns of its row that are known beforehand
    settings: Settings
    inputs: Inputs
    classes: list[str]
    labels: np.ndarray
    toned: np.ndarray  # whether each row holds ! or ?
    split: Split
    keep_model: bool


def stored(key: str, with_model: bool) -> Result | None:
    """A finished run, if the cache has it whole."""
    record, model = cache.read("runs", key), cache.read("models", key) if with_model else None
    return Result(record, model) if record and (model or not with_model) else None


def store(key: str, result: Result) -> None:
    """Keep a finished run."""
    if result.model:
        cache.write("models", key, result.model)
    cache.write("runs", key, result.record)


def execute(job: Job) -> Result:
    """Do a run, unless another sweep on this cache has done it or is doing it."""
    with FileLock(cache.entry_path("locks", job.key)):
        if not (result := stored(job.key, job.keep_model)):
            store(job.key, result := _train(job))
        return result


def _train(job: Job) -> Result:
    from sklearn.metrics import f1_score

    started, model, fitted = time.perf_counter(), job.about["model"], None
    train, validation, test = job.split
    labels = job.labels.copy()
    labels[test] = -1  # out of training's reach
    # Where the test rows have a condition of their own, its inputs follow the first's.
    tested = test + len(labels) * bool(condition_named(job.about["condition"]).tested_as)
    if model in BASELINES:
        from threadpoolctl import threadpool_limits

        from grandma_lib.learn.baselines import baseline_probabilities

        with threadpool_limits(1):
            shares = baseline_probabilities(model, job.inputs, labels, train, tested)
    else:
        from grandma_lib.learn import trainer
        from grandma_lib.learn.batches import Batcher

        seed = np.random.SeedSequence([job.settings.seed, job.about["split"]]).generate_state(1)
        with trainer.repeatable(int(seed[0]), all_threads=job.about["finetune"]):
            fitted = trainer.fit(model, job.inputs, labels, train, validation, job.settings)
            batcher = Batcher(job.inputs, fitted.vocabulary)
            shares = trainer.probabilities(fitted.network, batcher, tested)

    truth, predicted = job.labels[test], shares.argmax(1)
    right, toned = truth == predicted, job.toned[test]
    scores = {
        "accuracy": float(right.mean()),
        "macro_f1": float(f1_score(truth, predicted, average="macro", zero_division=0)),
        "n_train": len(train),
        "n_test": len(test),
        "seconds": round(time.perf_counter() - started, 2),
        "tone_accuracy": float(right[toned].mean()) if toned.any() else None,
        "n_tone": int(toned.sum()),
        "best_epoch": fitted.history[-1]["best_epoch"] if fitted else None,
        "weights": sum(w.numel() for w in fitted.network.parameters()) if fitted else None,
        "versions": " ".join(f"{name}={metadata.version(name)}" for name in _PACKAGES),
    }
    record = {
        "format": RESULT_FORMAT,
        "scores": scores,
        "history": fitted.history if fitted else [],
        "classes": job.classes,
        "predictions": {
            "row": test.tolist(),
            "label": truth.tolist(),
            "predicted": predicted.tolist(),
            "confidence": shares.max(1).astype(float).round(4).tolist(),
        },
    }
    saved = None
    if fitted and job.keep_model:
        from grandma_lib.learn.classifier import Classifier

        condition, run = job.about["condition"], job.about | scores
        saved = Classifier(model, condition, job.classes, job.settings, fitted, run).to_bytes()
    return Result(json.dumps(record).encode(), saved)
