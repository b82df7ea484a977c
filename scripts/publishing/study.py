"""The study's tables, computed from its published runs."""

from functools import cache

import pandas as pd
from study_plans.blocks import FIRST_PLAN, SECOND_PLAN

import grandma_lib as gl
from grandma_lib.stats.contrasts import MAIN_MODEL, MARKS, THESIS, TREE
from grandma_lib.stats.words import signed
from publishing.cells import grid, published

QUESTIONS = {MARKS: "Marks add", TREE: "The tree adds", THESIS: "The tree adds more with marks"}


@cache
def runs() -> pd.DataFrame:
    """The study's runs, without the fine-tuned single split, in the order of its plans."""
    table = gl.load_runs()
    names = dict.fromkeys(block.name for block in (FIRST_PLAN | SECOND_PLAN).values())
    return pd.concat(table[table["corpus"] == name] for name in names)


@cache
def contrasts(controls: bool = False) -> pd.DataFrame:
    """The study's comparisons, in their families."""
    return gl.in_families(runs(), controls=controls)


def gains(table: pd.DataFrame) -> list[str]:
    """Each row's difference and interval, in points."""
    return [
        f"{signed(r.difference)} ({signed(r.low)} to {signed(r.high)})" for r in table.itertuples()
    ]


def judged(table: pd.DataFrame) -> list[str]:
    """`gains`, with each verdict."""
    small = table["within_margin"] & table["verdict"].isin(["helps", "hurts"])
    verdicts = table["verdict"].mask(small, table["verdict"] + ", within the margin")
    return [f"{gain}, {verdict}" for gain, verdict in zip(gains(table), verdicts, strict=True)]


def primary() -> pd.DataFrame:
    corpora = published("corpora")
    table = corpora.merge(contrasts().query("family.str.startswith('primary')"), on="corpus")
    table["corpus"] += table["new"].map({True: " ★", False: ""})
    return grid(table, ["corpus"], "adding", judged(table)).rename(columns=QUESTIONS)


def dominated() -> pd.DataFrame:
    corpora = contrasts().query("score == 'balanced_accuracy'")["corpus"]
    arms = runs()[runs()["corpus"].isin(corpora) & (runs()["model"] == MAIN_MODEL)]
    table = pd.concat(gl.contrasts(arms, score=x) for x in ("balanced_accuracy", "accuracy"))
    cells = {
        "score": table["score"].str.replace("_", " "),
        "with marks": table["model_score"].map("{:.1%}".format),
        "always the commonest class": table["majority"].map("{:.1%}".format),
        "marks add": gains(table),
    }
    return table[["corpus"]].assign(**cells)


def papers_corpora() -> pd.Series:
    """The paper's own corpora, and those that stand in for the ones that we lack."""
    return published("corpora").query("task == 'Good or bad review?' and not new")["corpus"]


def paper() -> pd.DataFrame:
    reviews = runs()[runs()["corpus"].isin(papers_corpora())]
    table = gl.results_table(reviews.query("condition != 'pruned'"))
    return table[table["condition"] != ""]


def is_in_range(predictions: pd.DataFrame) -> pd.Series:
    """Whether each estimate lies in the range that was predicted for it, in points."""
    return (100 * predictions["difference"]).between(predictions["least"], predictions["most"])


def predicted() -> pd.DataFrame:
    """Each prediction beside its comparison, and whether it `held`."""
    table = published("predicted").merge(contrasts(), "left", ["corpus", "model", "adding"])
    in_range = is_in_range(table)
    as_named = table["predicted"].isna() | (table["predicted"] == table["verdict"])
    return table.assign(in_range=in_range, held=in_range & as_named)


def predictions() -> pd.DataFrame:
    table = predicted()
    ranges = [f"{row.least:g} to {row.most:g}" for row in table.itertuples()]
    cells = {
        "range": [one.replace("-inf to", "below").replace("-", "−") for one in ranges],
        "verdict": table["predicted"].fillna(""),
        "why": table["why"].fillna(""),
        "found": judged(table),
        "held": table["held"].map({True: "yes", False: "no"}),
    }
    return table[["corpus", "model", "adding"]].assign(**cells)


def listed(which: str) -> pd.DataFrame:
    """The comparisons that a query picks, each in a row."""
    table = contrasts().query(which)
    return table[["corpus", "model", "adding"]].assign(points=judged(table))


def accuracies() -> pd.DataFrame:
    others = runs()[~runs()["corpus"].isin(papers_corpora())].query("condition == 'kept'")
    table = others.groupby(["corpus", "model"], sort=False)["accuracy"].agg(["mean", "std"])
    table = table.reset_index()
    cells = [f"{100 * row.mean:.1f} ({100 * row.std:.1f})" for row in table.itertuples()]
    return grid(table, ["corpus"], "model", cells)[["corpus", *sorted(set(table["model"]))]]


def controls() -> pd.DataFrame:
    table = contrasts(controls=True).query("family == 'controls'")
    against = table["adding"].str.removeprefix("kept, against ")
    return table[["corpus", "model"]].assign(against=against, **{"kept gains": judged(table)})


def kinds() -> pd.DataFrame:
    table = contrasts(controls=True).query("family != 'controls'")
    table = table.assign(kind=table["adding"].str.removeprefix("kept, against no_"))
    return grid(table, ["corpus"], "kind", judged(table))


def fine_tuned() -> pd.DataFrame:
    table = gl.load_runs().query("corpus == 'SST, fine-tuned'")
    return table[["model", "condition"]].assign(accuracy=table["accuracy"].map("{:.1%}".format))
