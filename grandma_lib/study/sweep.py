"""Train every model under every condition on the same splits, and remember each finished run."""

import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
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
from grandma_lib.learn.saving import build_model, unpack_model
from grandma_lib.study.cluster import connected
from grandma_lib.study.execution import Result, stored
from grandma_lib.study.planning import Study
from grandma_lib.study.records import Plan, row_of
from grandma_lib.study.tables import COLUMNS
from grandma_lib.study.workers import run_jobs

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
        corpus: A corpus, or what `load_corpus` takes.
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
    for plan, outcome in _run(study, arms, range(study.settings.splits), False, workers, scheduler):
        if isinstance(outcome, Result):
            rows.append(row_of(plan, outcome.record))
        else:
            error = f"{type(outcome).__name__}: {outcome}"
            rows.append(row_of(plan) | {"error": error})
            warnings.warn(f"{plan} failed. {error}", GrandmaWarning, stacklevel=2)
    return pd.DataFrame(rows).reindex(columns=COLUMNS)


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
    for plan, outcome in _run(study, arms, [whole_number("split", split, 0)], True, None, None):
        if isinstance(outcome, Exception):
            raise GrandmaError(f"Training {plan.model} failed: {outcome}") from outcome
        about, weights = unpack_model(outcome.model or b"", plan.model)
        about["settings"] |= absolute_resources(study.settings_of(model_named(plan.model)))
        trained = build_model(about, weights, plan.model)
        trained = replace(trained, condition=plan.condition, run=row_of(plan, outcome.record))
        classifiers.append(Classifier(**vars(trained)))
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


def _run(
    study: Study,
    arms: list[tuple[str, str]],
    splits: Sequence[int],
    keep_models: bool,
    workers: int | None,
    scheduler: str | None,
) -> list[tuple[Plan, Result | Exception]]:
    """Each run's plan and outcome."""
    workers = None if workers is None else whole_number("workers", workers)
    done: dict[str, Result | Exception] = {}

    def look_up(device: str) -> tuple[list[Plan], list[Plan]]:
        plans = [plan for arm in arms for plan in study.plans(*arm, splits, device)]
        missing: dict[str, Plan] = {}
        for plan in sorted(plans, key=lambda plan: plan.split):
            if result := stored(plan.run, keep_models):
                done[plan.run] = result
            else:
                missing.setdefault(plan.run, plan)
        return plans, list(missing.values())

    plans, missing = look_up(training_device())
    with ExitStack() as stack:
        cluster = None
        if missing:
            cache.require_writable()
        if missing and scheduler:
            cluster = stack.enter_context(connected(scheduler))
            plans, missing = look_up(cluster.device)
        if missing:
            done |= run_jobs(study.jobs(missing, keep_models), workers, cluster)
    if lost := [r.not_cached for r in done.values() if isinstance(r, Result) and r.not_cached]:
        message = f"{len(lost)} runs are returned, but the cache could not keep them. {lost[0]}"
        warnings.warn(message, GrandmaWarning, stacklevel=3)
    return [(plan, done[plan.run]) for plan in plans]
