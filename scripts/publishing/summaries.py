"""Summarise the published runs in tables under figures/.

`ask` quotes quick_answers.csv. Notebook 06 shows the others, which would take it many seconds to
compute. The docs show third_plan_results.csv too.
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
    return table.reset_index().round(6)


def third_plan_results() -> pd.DataFrame:
    """Each planned comparison, beside its prediction. Each part of the plan is a Holm family."""
    runs = stored_runs(ROOT / "figures")
    planned = published("third_plan_predicted")
    found = differences(runs[runs["corpus"].isin(planned["corpus"])])
    table = planned.merge(found, on=KEYS)
    table["p_holm"] = table.groupby("part")["p_value"].transform(lambda family: holm(list(family)))
    table["verdict"] = [
        Verdict.of(row.difference, row.p_holm, row.within_margin).value
        for row in table.itertuples()
    ]
    table["held"] = study.is_in_range(table)
    return table.round(6)


def study_contrasts() -> pd.DataFrame:
    """Every comparison of the first two plans, with the default margin and score."""
    return _as_read_back(gl.in_families(gl.load_runs()))


def study_accuracies() -> pd.DataFrame:
    """Our version of the paper's main table, with its models and corpora in alphabetical order."""
    runs = study.runs().query("condition != 'pruned'")
    reviews = runs[runs["corpus"].isin(study.papers_corpora())]
    return _as_read_back(gl.results_table(reviews.sort_values(["model", "corpus"])))


def _as_read_back(table: pd.DataFrame) -> pd.DataFrame:
    """In a CSV file, an empty string becomes a missing value."""
    return table.mask(table == "")


SUMMARIES = {
    "quick_answers": quick_answers,
    "third_plan_results": third_plan_results,
    "study_contrasts": study_contrasts,
    "study_accuracies": study_accuracies,
}


def write() -> None:
    """Write every summary."""
    for name, summary in SUMMARIES.items():
        summary().to_csv(ROOT / "figures" / f"{name}.csv", index=False)
