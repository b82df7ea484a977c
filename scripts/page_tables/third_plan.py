"""The third plan's comparisons, beside what was predicted for them."""

from functools import cache

import pandas as pd
from study_plans.comparisons import KEYS, differences, stored_runs

from grandma_lib.stats.intervals import holm
from grandma_lib.stats.verdicts import Verdict
from page_tables.cells import ROOT, published
from page_tables.study import judged


@cache
def results() -> pd.DataFrame:
    """Each planned comparison, with its verdict if it has been run. Each part is a Holm family."""
    found = differences(stored_runs(ROOT / "figures"))
    table = published("third_plan_predicted").merge(found, "left", KEYS)
    table["p_holm"] = (
        table["p_value"].fillna(1.0).groupby(table["part"]).transform(lambda p: holm(list(p)))
    )
    table["within_margin"] = table["within_margin"].eq(True)
    table["verdict"] = [
        "not run" if pd.isna(row.difference) else Verdict.of(*row).value
        for row in table[["difference", "p_holm", "within_margin"]].itertuples(index=False)
    ]
    table["held"] = (100 * table["difference"]).between(table["least"], table["most"])
    return table


def predictions() -> pd.DataFrame:
    table = results()
    finished = table.dropna(subset="difference")
    ranges = [f"{row.least:g} to {row.most:g}".replace("-", "−") for row in table.itertuples()]
    cells = table[KEYS].assign(
        range=ranges,
        found=pd.Series(judged(finished), finished.index, dtype=str),
        held=finished["held"].map({True: "yes", False: "no"}).astype(str),
    )
    return cells.fillna({"found": "not run yet", "held": ""})
