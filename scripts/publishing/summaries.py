"""Summarise the published runs in two tables under figures/.

`ask` quotes quick_answers.csv. Notebook 06 and the docs show third_plan_results.csv.
"""

import pandas as pd
from study_plans.comparisons import KEYS, differences, stored_runs

import grandma_lib as gl
from grandma_lib.stats.contrasts import MAIN_MODEL, MARKS
from grandma_lib.stats.intervals import holm
from grandma_lib.stats.verdicts import Verdict
from publishing import study
from publishing.cells import ROOT, published


def quick_answers() -> pd.DataFrame:
    """On each corpus, the points that marks add to the model of `ask`, and to the network."""
    table = published("corpora").set_index("corpus")[["language", "new"]]
    counting = study.runs().query("model == 'bag_of_words' and split < 5")
    for corpus in table.index:
        quick = gl.contrasts(counting[counting["corpus"] == corpus]).iloc[0]
        table.loc[corpus, "quick"] = 100 * quick["difference"]
        table.loc[corpus, "quick_verdict"] = quick["verdict"]
    results = study.contrasts()
    network = results[(results["model"] == MAIN_MODEL) & (results["adding"] == MARKS)]
    table["network"] = 100 * network.set_index("corpus")["difference"]
    return table.reset_index()


def third_plan_results() -> pd.DataFrame:
    """Each planned comparison that has been run, beside its prediction.

    Each part of the plan is a Holm family. A comparison that has not run counts as a p-value of 1.
    """
    runs = stored_runs(ROOT / "figures")
    planned = published("third_plan_predicted")
    found = differences(runs[runs["corpus"].isin(planned["corpus"])])
    table = planned.merge(found, "left", KEYS)
    p_values = table["p_value"].fillna(1.0).groupby(table["part"])
    table["p_holm"] = p_values.transform(lambda family: holm(list(family)))
    table = table.dropna(subset="difference").astype({"within_margin": bool})
    table["verdict"] = [
        Verdict.of(row.difference, row.p_holm, row.within_margin).value
        for row in table.itertuples()
    ]
    table["held"] = study.is_in_range(table)
    return table.reset_index(drop=True)


SUMMARIES = {"quick_answers": quick_answers, "third_plan_results": third_plan_results}


def write() -> None:
    """Write every summary."""
    for name, summary in SUMMARIES.items():
        summary().round(6).to_csv(ROOT / "figures" / f"{name}.csv", index=False)
