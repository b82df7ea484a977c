"""Train every model under every condition on the same splits, and cache each finished run."""

import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import product
from typing import Any

import pandas as pd

from grandma_lib.core import cache
from grandma_lib.core.devices import training_device
from grandma_lib.core.errors import GrandmaError, GrandmaWarning, choose, whole_number
from grandma_lib.core.settings import parse_names
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import Source
from grandma_lib.learn.classifier import Classifier, absolute_resources
from grandma_lib.learn.models import MODELS, model_named, neural_models
from grandma_lib.learn.reopening import build_classifier
from grandma_lib.learn.saving import unpack_model
from grandma_lib.study.cluster import connected
from grandma_lib.study.execution import Result, read_result
from grandma_lib.study.jobs import make_jobs
from grandma_lib.study.planning import Study
from grandma_lib.study.records import Plan, row_of
from grandma_lib.study.tables import COLUMNS
from grandma_lib.study.workers import Outcomes, run_jobs

Names = Sequence[str] | str


def sweep(
    corpus: Corpus | Source,
    models: Names = ("bigru_attn", "bigru_attn+tree"),
    conditions: Names = ("kept", "stripped"),
    splits: int | None = None,
    profile: str = "class",
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Train and test each model under each condition. Finished runs come from the cache.

    Args:
        corpus: A corpus, or what `load_corpus` takes. For a file, it prints what it read.
        models: Names from `MODELS`, the baselines, or your own from `add_model`.
        conditions: Names from `CONDITIONS`, or your own from `add_condition`.
        splits: How many random splits; or, if the corpus has its own split, how many seeds.
        profile: "smoke", "class" or "paper": the settings to start from.
        workers: How many processes. By default, one for each core, or for each GPU.
        scheduler: The address of a Dask scheduler to run on instead.
        **settings: Changes to the profile, such as `epochs=4`.

    Returns:
        A row for each model, condition and split. A run that fails gives a warning, and a row
        with its `error` and no scores.
    """
    study = Study(corpus, profile, settings | {"splits": splits})
    arms = list(product(parse_names("models", models), parse_names("conditions", conditions)))
    if {"kept", "stripped"} <= {condition for _, condition in arms}:
        study.require_marks()
    rows = []
    every_split = range(study.settings.splits)
    for plan, outcome in _run(study, arms, every_split, workers=workers, scheduler=scheduler):
        if isinstance(outcome, Result):
            rows.append(row_of(plan, outcome.record))
        else:
            error = f"{type(outcome).__name__}: {outcome}"
            rows.append(row_of(plan) | {"error": error})
            warnings.warn(f"{plan} failed. {error}", GrandmaWarning, stacklevel=2)
    return pd.DataFrame(rows).reindex(columns=COLUMNS)


def _run(
    study: Study,
    arms: list[tuple[str, str]],
    splits: Sequence[int],
    *,
    keep_models: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[tuple[Plan, Result | Exception]]:
    """Plan each run, look it up in the cache, and train those that are missing."""

    def plans_for(device: str) -> list[Plan]:
        return [plan for arm in arms for plan in study.plans(*arm, splits, device)]

    workers = None if workers is None else whole_number("workers", workers)
    plans = plans_for(training_device())
    outcomes, missing = _look_up(plans, keep_models)
    if missing:
        cache.require_writable()
        with connected(scheduler) if scheduler else nullcontext() as cluster:
            if cluster:  # its workers may train on another kind of device, which changes the keys
                plans = plans_for(cluster.device)
                outcomes, missing = _look_up(plans, keep_models)
            if missing:
                outcomes |= run_jobs(make_jobs(study, missing, keep_models), workers, cluster)

    results = [outcome for outcome in outcomes.values() if isinstance(outcome, Result)]
    if errors := [result.cache_error for result in results if result.cache_error]:
        message = f"{len(errors)} runs are returned, but the cache could not keep them. {errors[0]}"
        warnings.warn(message, GrandmaWarning, stacklevel=3)
    return [(plan, outcomes[plan.run]) for plan in plans]


def _look_up(plans: list[Plan], keep_models: bool) -> tuple[Outcomes, list[Plan]]:
    """The cached results, and the distinct plans that have none."""
    cached: Outcomes = {}
    missing: dict[str, Plan] = {}
    for plan in plans:
        if result := read_result(plan.run, keep_models):
            cached[plan.run] = result
        else:
            missing.setdefault(plan.run, plan)
    return cached, list(missing.values())


def train_each(
    corpus: Corpus | Source,
    models: Names = tuple(MODELS),
    conditions: Names = ("kept",),
    split: int = 0,
    profile: str = "class",
    **settings: Any,
) -> list[Classifier]:
    """`train` for several models and conditions at once, on every core.

    Args:
        corpus: A corpus, or what `load_corpus` takes.
        models: Names from `MODELS`, or your own from `add_model`.
        conditions: Names from `CONDITIONS`, or your own from `add_condition`.
        split: Which split to train on, counted from 0.
        profile: "smoke", "class" or "paper": the settings to start from.
        **settings: Changes to the profile.

    Returns:
        A classifier for each model under each condition.
    """
    study = Study(corpus, profile, settings)
    names = [choose("model", name, neural_models()) for name in parse_names("models", models)]
    arms = list(product(names, parse_names("conditions", conditions)))
    classifiers = []
    splits = [whole_number("split", split, least=0)]
    for plan, outcome in _run(study, arms, splits, keep_models=True):
        if isinstance(outcome, Exception):
            raise GrandmaError(f"Training {plan.model} failed: {outcome}") from outcome
        description, weights = unpack_model(outcome.model or b"", plan.model)
        description["settings"] |= absolute_resources(study.settings_of(model_named(plan.model)))
        description |= {"condition": plan.condition, "run": row_of(plan, outcome.record)}
        classifiers.append(build_classifier(description, weights, plan.model))
    return classifiers


def train(
    corpus: Corpus | Source,
    model: str = "bigru_attn+tree",
    condition: str = "kept",
    split: int = 0,
    profile: str = "class",
    **settings: Any,
) -> Classifier:
    """Train one model: the same one that `sweep` scores on this split.

    Args:
        corpus: A corpus, or what `load_corpus` takes.
        model: A name from `MODELS`, or your own from `add_model`.
        condition: A name from `CONDITIONS`, or your own from `add_condition`.
        split: Which split to train on, counted from 0.
        profile: "smoke", "class" or "paper": the settings to start from.
        **settings: Changes to the profile.

    Returns:
        A classifier, which can label new texts and be saved.
    """
    return train_each(corpus, [model], [condition], split, profile, **settings)[0]
