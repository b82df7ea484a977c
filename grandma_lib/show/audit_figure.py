"""The one figure of an audit."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from grandma_lib.show.figures import INK, STRIPPED, short, themed


@themed
def draw(table: pd.DataFrame, model: str) -> Figure:
    """A row for each change: its share of flips and, with labels, its effect on accuracy."""
    labelled = "difference" in table
    figure = Figure(figsize=(9.5, 1.5 + 0.28 * len(table)))
    panels = figure.subplots(1, 2 if labelled else 1, sharey=True, squeeze=False)[0]
    y = np.arange(len(table))
    is_control = table["change"] == "one_word_deleted"
    colours = np.where(is_control, "0.55", np.where(table["change"] == "stripped", STRIPPED, INK))

    flips = panels[0]
    flips.hlines(y, table["flip_low"], table["flip_high"], colours, linewidth=1.4)
    flips.scatter(table["flip_rate"], y, 25, colours, zorder=3)
    for rate in table.loc[is_control, "flip_rate"]:
        flips.axvline(rate, color="0.55", linewidth=0.9, linestyle="--")
    names = [f"{row.change} ({row.changed:,})" for row in table.itertuples()]
    flips.set_yticks(y, names)
    flips.set_ylim(len(table) - 0.5, -0.5)
    flips.set_ylabel("Change (texts that it touches)")
    flips.set_xlabel("Touched texts whose answer flips\n(dashed: deleting one word)")
    flips.xaxis.set_major_formatter(PercentFormatter(1))
    if labelled:
        gains = panels[1]
        gains.hlines(y, 100 * table["low"], 100 * table["high"], colours, linewidth=1.4)
        gains.scatter(100 * table["difference"], y, 25, colours, zorder=3)
        gains.axvline(0, color="0.4", linewidth=0.9)
        gains.set_xlabel("Change in accuracy over all texts,\nin points")
        verdicts = gains.secondary_yaxis("right")
        verdicts.set_yticks(y, table["verdict"])
        verdicts.tick_params(length=0)
        verdicts.spines["right"].set_visible(False)
    name = short(model.rpartition("/")[2], 50)
    figure.suptitle(f"Which changes sway {name}? (95% intervals)")
    return figure
