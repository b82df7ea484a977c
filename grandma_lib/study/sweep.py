"""Train every model under every condition on the same splits, and remember each finished run."""

import json
import time
import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from grandma_lib.core.cache import key_of
from grandma_lib.core.errors import GrandmaError, GrandmaWarning, choose, whole_number
from grandma_lib.core.marks import kind_of
from grandma_lib.core.profiles import MAX_WORDS, Settings, as_names, settings_for
from grandma_lib.core.progress import progress, tell
from grandma_lib.data.conditions import Condition, condition_named
from grandma_lib.data.corpus import Corpus, Source, load_corpus
from grandma_lib.data.tokens import Token, tokenize
from grandma_lib.learn.inputs import BASELINES, MODELS, Inputs, prepare, resources, split_name
from grandma_lib.study.results import COLUMNS
from grandma_lib.study.runs import RESULT_FORMAT, Job, Result, store, stored
from grandma_lib.study.splits import Split, make_splits
from grandma_lib.study.workers import default_workers, run_jobs

if TYPE_CHECKING:
    from grandma_lib.learn.classifier import Classifier

_RECIPE = 1  # part of every run's key: raise it when the same settings would compute otherwise
_NOT_COMPUTED_WITH = ("profile", "rows", "splits", "margin", "parser", "vectors", "encoder")
Run = tuple[str, str, int]  # model, condition, split


class Study:
    """A corpus and its settings. Nothing is tokenised or parsed unless a run is missing."""

    def __init__(self, corpus: Corpus | Source, profile: str, changes: dict[str, Any]) -> None:
        self.settings: Settings = settings_for(profile, **changes)
        self.corpus = corpus if isinstance(corpus, Corpus) else load_corpus(corpus)
        if changes.get("rows") is not None and self.settings.rows:
            self.corpus = self.corpus.sample(self.settings.rows, self.settings.seed)
        self.data_hash, self.classes = self.corpus.data_hash, self.corpus.classes
        self._inputs: dict[str, Inputs] = {}

    @cached_property
    def tokens(self) -> list[list[Token]]:
        return [tokenize(text, MAX_WORDS) for text in self.corpus.frame["text"]]

    def describe(self, model: str, condition: str, split: int) -> dict[str, Any]:
        """The columns of a run's row that are known beforehand. `run` is its key in the cache."""
        used = {k: v for k, v in asdict(self.settings).items() if k not in _NOT_COMPUTED_WITH}
        used["finetune"] &= split_name(model)[0] == "bert"
        outside = resources(model, self.settings)
        identities = {kind: name.split("@")[-1] for kind, name in outside.items()}
        seen = [asdict(condition) for condition in _as_seen_by(model, condition)]
        return {
            "corpus": self.corpus.name, "model": model, "condition": condition, "split": split,
            "profile": self.settings.profile, "seed": self.settings.seed,
            "finetune": used["finetune"], "data_hash": self.data_hash, **outside,
            "settings": json.dumps(used), "format": RESULT_FORMAT,
            "run": key_of(_RECIPE, self.data_hash, model, seen, split, used, identities),
        }  # fmt: skip

    def run(
        self, runs: Sequence[Run], keep: bool, workers: int | None, scheduler: str | None
    ) -> list[tuple[dict[str, Any], Result | Exception]]:
        """Each run's description and outcome. Split 0 keeps its small models for `train`."""
        workers = default_workers() if workers is None else whole_number("workers", workers)
        rows = [self.describe(*run) for run in runs]
        done: dict[str, Result | Exception] = {}
        missing: dict[str, dict[str, Any]] = {}
        for row in rows:
            if result := stored(row["run"], keep):
                done[row["run"]] = result
            else:
                missing.setdefault(row["run"], row)
        if missing:
            jobs = self._jobs(list(missing.values()), keep)
            if any(job.about["finetune"] for job in jobs):
                workers = 1  # such a run uses every core, and gigabytes
            done |= _with_progress(jobs, workers, scheduler)
        return [(row, done[row["run"]]) for row in rows]

    def _jobs(self, rows: list[dict[str, Any]], keep: bool) -> list[Job]:
        count = max(row["split"] for row in rows) + 1
        splits: list[Split] = make_splits(self.corpus, count, self.settings.seed)
        labels = pd.Index(self.classes).get_indexer(self.corpus.frame["label"])
        tones = ("exclamation", "question")
        toned = np.array([any(kind_of(t.text) in tones for t in text) for text in self.tokens])
        jobs = []
        for row in rows:
            seen = _as_seen_by(row["model"], row["condition"])
            if (arm := f"{row['model']} {seen}") not in self._inputs:
                self._inputs[arm] = prepare(self.tokens, row["model"], seen, self.settings)
            small = row["split"] == 0 and not row["finetune"] and row["model"] not in BASELINES
            jobs.append(Job(
                row["run"], row, self.settings, self._inputs[arm], self.classes, labels, toned,
                splits[row["split"]], keep or small,
            ))  # fmt: skip
        return jobs


def _as_seen_by(model: str, name: str) -> list[Condition]:
    """What training, then testing, see. Conditions that a model cannot tell apart share runs."""
    condition = condition_named(name)
    seen = replace(condition, meaning="", tested_as=None)
    if not split_name(model)[1]:
        seen = replace(seen, tree_drops=(), reshape=None)
    return [seen, *(_as_seen_by(model, condition.tested_as) if condition.tested_as else [])]


def _cost(job: Job) -> float:
    """Roughly how long a job takes, in no unit: the symbols that its network reads."""
    if job.about["model"] in BASELINES:
        return len(job.labels)
    weights = {"text": 1.0, "heads": 0.5, "tree": 0.5, "subwords": 100.0}
    read = sum(weights[k] * sum(map(len, rows)) for k, rows in job.inputs.sequences.items())
    return read + 2 * len(job.labels)


def _with_progress(
    jobs: list[Job], workers: int, scheduler: str | None
) -> dict[str, Result | Exception]:
    costs = {job.key: _cost(job) for job in jobs}
    done: dict[str, Result | Exception] = {}
    total, spent, started, told = sum(costs.values()), 0.0, time.monotonic(), 0.0
    style = "{desc}: {percentage:.0f}%|{bar}| {elapsed} gone, {remaining} to go"
    with progress(total, f"{len(jobs)} runs", bar_format=style, smoothing=0) as bar:
        for job, outcome in run_jobs(jobs, workers, scheduler):
            if scheduler and isinstance(outcome, Result):
                store(job.key, outcome)
            done[job.key], spent = outcome, spent + costs[job.key]
            bar.update(costs[job.key])
            elapsed = time.monotonic() - started
            if bar.disable and elapsed > 30 + 2 * told and workers <= len(done) < len(jobs):
                told, minutes = elapsed, elapsed * (total - spent) / spent / 60
                tell(f"{len(done)} of {len(jobs)} runs done; about {minutes:.1f} minutes to go.")
    return done


def sweep(
    corpus: Corpus | Source,
    models: Sequence[str] | str = ("bigru_attn", "bigru_attn+tree"),
    conditions: Sequence[str] | str = ("kept", "stripped"),
    splits: int | None = None,
    profile: str = "class",
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """A row for each model, condition and split. `settings` change the profile's.

    Finished runs come from the cache. A run that fails gives a warning, and a row with its
    `error` and no scores. `scheduler` is a Dask scheduler's address.
    """
    study = Study(corpus, profile, settings | {"splits": splits})
    arms = [(m, c) for m in as_names("models", models) for c in as_names("conditions", conditions)]
    runs = [(*arm, split) for split in range(study.settings.splits) for arm in arms]
    rows = []
    for row, outcome in study.run(runs, False, workers, scheduler):
        if isinstance(outcome, Result):
            rows.append(row | json.loads(outcome.record)["scores"])
        else:
            rows.append(row | {"error": f"{type(outcome).__name__}: {outcome}"})
            failure = "{model} ({condition}, split {split}) failed. {error}".format(**rows[-1])
            warnings.warn(failure, GrandmaWarning, stacklevel=2)
    rows.sort(key=lambda row: arms.index((row["model"], row["condition"])))
    return pd.DataFrame(rows).reindex(columns=COLUMNS)


def train_each(
    corpus: Corpus | Source,
    models: Sequence[str] | str = tuple(MODELS),
    conditions: Sequence[str] | str = ("kept",),
    split: int = 0,
    profile: str = "class",
    **settings: Any,
) -> list["Classifier"]:
    """`train` for several models and conditions at once, on every core."""
    from grandma_lib.learn.classifier import from_bytes

    study, split = Study(corpus, profile, settings), whole_number("split", split, 0)
    names = [choose("model", model, MODELS) for model in as_names("models", models)]
    runs = [(model, c, split) for model in names for c in as_names("conditions", conditions)]
    trained = []
    for row, outcome in study.run(runs, True, None, None):
        if isinstance(outcome, Exception):
            raise GrandmaError(f"Training {row['model']} failed: {outcome}") from outcome
        model = from_bytes(outcome.model or b"", row["model"], **study.settings.places())
        trained.append(replace(model, condition=row["condition"], run=model.run | row))
    return trained


def train(
    corpus: Corpus | Source,
    model: str = "bigru_attn+tree",
    condition: str = "kept",
    split: int = 0,
    profile: str = "class",
    **settings: Any,
) -> "Classifier":
    """One trained model: the same one that `sweep` scores on this split."""
    return train_each(corpus, [model], [condition], split, profile, **settings)[0]
