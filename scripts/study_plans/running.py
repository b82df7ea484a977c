"""Train a block's arms into an output folder, and skip those that are already there."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

import grandma_lib as gl
from grandma_lib.core.cache import locked
from grandma_lib.learn.baselines import BASELINES
from grandma_lib.study.planning import Study
from study_plans import controls
from study_plans.blocks import Arm, Block
from study_plans.corpora import load
from study_plans.tree_lstm import ChildSum

# The published runs used this extract of GloVe 6B, which has no public address.
GLOVE_EXTRACT = "glove/glove.6B.100d.top100k.txt.gz"
ENCODER_RATES = [2e-5, 5e-5, 1e-4]


def vectors_in(data: Path) -> Path | str:
    """The study's own extract of GloVe if the data folder has it, and otherwise all of GloVe 6B."""
    return data / GLOVE_EXTRACT if (data / GLOVE_EXTRACT).exists() else "glove"


def run_block(block: Block, data: Path, out: Path) -> None:
    """Each arm is added to the block's table as soon as it finishes."""
    corpus = replace(load(block.corpus, data), name=block.name)
    if block.cue:
        corpus = controls.with_cue(corpus, block.cue)
    settings = dict(block.settings)
    if corpus.language == "en":
        settings["vectors"] = vectors_in(data)
    if settings.get("finetune"):
        settings["encoder_lr"] = _encoder_rate(corpus, settings, out)
    study = Study(corpus, "paper", settings)
    _register_additions(block, study)

    table = out / block.table
    missing = [arm for arm in block.arms if not _is_finished(study, arm, block.splits, table)]
    for model, conditions in _sweeps(missing):
        runs = gl.sweep(corpus, model, conditions, block.splits, "paper", **settings)
        if len(errors := runs["error"].dropna()):
            raise gl.GrandmaError(f"{block.name}: a run of {model} failed. {errors.iloc[0]}")
        for condition, arm in runs.groupby("condition", sort=False):
            _store(arm, table)
            print(f"{block.name}: {model}, {condition}: {arm['accuracy'].mean():.1%}", flush=True)


def _sweeps(arms: list[Arm]) -> Iterator[tuple[str, list[str]]]:
    """A baseline's arms share a sweep, because tokenising takes longer than training them."""
    for model, own in groupby(arms, key=lambda arm: arm[0]):
        conditions = [condition for _, condition in own]
        if model in BASELINES:
            yield model, conditions
        else:
            yield from ((model, [condition]) for condition in conditions)


def _register_additions(block: Block, study: Study) -> None:
    gl.add_tree_encoder("childsum", ChildSum, version=1)
    gl.add_condition("marks_only", controls.marks_only)
    if any(condition == "random_marks" for _, condition in block.arms):
        texts = [[token.text for token in text] for text in study.tokens]
        gl.add_condition("random_marks", controls.random_marks(texts))


def _encoder_rate(corpus: gl.Corpus, settings: dict[str, Any], out: Path) -> float:
    """The encoder's learning rate that does best on the first split's validation texts, kept."""
    path = out / "study/second/encoder_rates.csv"
    if not path.exists():
        best = {}
        for rate in ENCODER_RATES:
            runs = gl.sweep(corpus, "bert", "kept", 1, "paper", encoder_lr=rate, **settings)
            best[rate] = gl.histories(runs)["validation_accuracy"].max()
        scores = pd.DataFrame(best.items(), columns=["encoder_lr", "validation_accuracy"])
        gl.export(scores, path)
    return float(pd.read_csv(path, index_col="encoder_lr")["validation_accuracy"].idxmax())


def _rows_of(runs: pd.DataFrame, corpus: str, arm: Arm) -> pd.Series:
    return (runs["corpus"] == corpus) & (runs["model"] == arm[0]) & (runs["condition"] == arm[1])


def _is_finished(study: Study, arm: Arm, splits: int, table: Path) -> bool:
    """Whether the table has every split of this arm, made from today's data and settings."""
    if not table.exists():
        return False
    stored = gl.load_runs(table)
    stored = stored[_rows_of(stored, study.corpus.name, arm)]
    if stored.empty:
        return False
    plans = study.plans(*arm, range(splits), stored["device"].iloc[0])
    return {plan.run for plan in plans} == set(stored["run"])


def _store(runs: pd.DataFrame, table: Path) -> None:
    """The table is read only now, since another process may have added an arm in the meantime."""
    corpus, model, condition = runs[["corpus", "model", "condition"]].iloc[0]
    with locked(str(table.resolve())):
        if table.exists():
            stored = gl.load_runs(table)
            runs = pd.concat([stored[~_rows_of(stored, corpus, (model, condition))], runs])
        gl.save_runs(runs, table, confidence=False)
