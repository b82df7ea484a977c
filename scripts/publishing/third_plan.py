"""The third plan's tables."""

import pandas as pd
from study_plans.blocks import THIRD_PLAN
from study_plans.comparisons import KEYS
from study_plans.corpora import CORPORA

import grandma_lib as gl
from publishing import study
from publishing.cells import ROOT, grid, published


def predictions() -> pd.DataFrame:
    planned = published("third_plan_predicted")
    ranges = [f"{row.least:g} to {row.most:g}".replace("-", "−") for row in planned.itertuples()]
    results = published("third_plan_results")
    found = results[KEYS].assign(
        found=study.judged(results), held=results["held"].map({True: "yes", False: "no"})
    )
    table = planned[KEYS].assign(range=ranges).merge(found, "left", KEYS)
    return table.fillna({"found": "not run yet", "held": ""})


def marks_only() -> pd.DataFrame:
    rows = []
    for key, block in THIRD_PLAN.items():
        if key.startswith("marks_only"):
            corpus = CORPORA[block.corpus].name
            alone = gl.load_runs(ROOT / "figures" / block.table).groupby("model")["accuracy"].mean()
            counting = study.runs().query("corpus == @corpus and model == 'bag_of_words'")
            full = counting.groupby("condition")["accuracy"].mean()
            scores = [alone["majority"], alone["bag_of_words"], full["stripped"], full["kept"]]
            rows.append([corpus, *(f"{score:.1%}" for score in scores)])
    columns = ["corpus", "most common class", "marks only", "words only", "words and marks"]
    return pd.DataFrame(rows, columns=columns)


def cues() -> pd.DataFrame:
    table = published("third_plan_results").query("adding == 'the cue'")
    table = table.assign(cue=table["corpus"].str.removeprefix("SST, ").str.capitalize())
    names = {"bigru_attn+tree": "The paper's encoder", "bigru_attn+childsum": "Tree-LSTM"}
    return grid(table, ["cue"], "model", study.judged(table)).rename(columns=names)
