"""An audit's findings as one figure."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from grandma_lib.audit.changes import CONTROL, UNCHANGED, describe
from grandma_lib.audit.flips import ranked
from grandma_lib.audit.result import AuditResult
from grandma_lib.audit.summary import headline
from grandma_lib.show.theme import INK, STRIPPED, dots, short, themed, titled

_OTHERS_DRAWN = 6
_ENOUGH_TEXTS = 20  # for a change's interval to set the figure's scale
_COLOURS = {"stripped": STRIPPED, CONTROL: "0.55", UNCHANGED: "0.55"}


@themed
def draw(result: AuditResult) -> Figure:
    """The flip rates of stripping, the leading changes and the controls, and their accuracies."""
    rated = ranked(result.table)
    leading = ["stripped", *result.other_changes()["change"][:_OTHERS_DRAWN]]
    rows = pd.concat(
        rated[rated["change"].isin(names)] for names in (leading, [CONTROL, UNCHANGED])
    )
    rows = rows.assign(y=np.arange(len(rows)))
    title = headline(result).removesuffix(".")
    if rows.empty:
        return titled(title, 0.3)
    has_accuracy = result.accuracy is not None
    figure = titled(title, 1.8 + 0.45 * len(rows))
    panels = figure.subplots(1, 2 if has_accuracy else 1, sharey=True, squeeze=False)[0]

    for colour, part in rows.groupby(rows["change"].map(lambda name: _COLOURS.get(name, INK))):
        rates = part.assign(low=part["flip_low"], high=part["flip_high"])
        dots(panels[0], rates, "flip_rate", color=colour)
        if has_accuracy:
            points = part.assign(**100 * part[["difference", "low", "high"]])
            dots(panels[1], points, "difference", color=colour)

    largest = rows["flip_high"].where(rows["changed"] >= _ENOUGH_TEXTS, rows["flip_low"]).max()
    limit = min(1.0, 1.1 * largest) if largest > 0.01 else 1.0
    beyond = rows["y"][rows["flip_rate"] > limit]
    panels[0].plot([limit] * len(beyond), beyond, ">", color=INK)
    names = [
        f"{short(describe(row.change), 26)}\n{row.flips:,} of {row.changed:,}"
        for row in rows.itertuples()
    ]
    panels[0].set_yticks(rows["y"], names, linespacing=1)
    panels[0].set(
        xlim=(-0.04 * limit, 1.04 * limit),
        ylim=(len(rows) - 0.5, -0.5),
        xlabel="Flip rate among\nthe altered texts",
    )
    panels[0].xaxis.set_major_locator(MaxNLocator(3 if has_accuracy else 5, steps=[1, 2, 5, 10]))
    panels[0].xaxis.set_major_formatter(PercentFormatter(1, decimals=0 if limit > 0.05 else 1))
    if has_accuracy:
        panels[1].axvline(0, color="0.4", linewidth=0.9)
        panels[1].set_xlabel(f"Change in {rows['score'].iloc[0].replace('_', ' ')}\n(points)")
    figure.supxlabel(
        f"Model: {short(result.name.rpartition('/')[2], 50)}\n"
        f"{len(rows)} of {len(rated)} changes, with 95% confidence intervals"
    )
    return figure
