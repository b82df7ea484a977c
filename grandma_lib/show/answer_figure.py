"""The study's one figure: what marks add and what the tree adds, with a row for each corpus."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grandma_lib.show.figures import INK, KEPT, STRIPPED, short, themed
from grandma_lib.study.contrasts import MARKS, TREE
from grandma_lib.study.questions import MAIN_MODEL

_COUNTS = "bag_of_words"
_COLOURS = {"helps": KEPT, "hurts": STRIPPED}


@themed
def answer(contrasts: pd.DataFrame, margin: float, title: str) -> Figure:
    """The main model's gains, in points, and for scale those of a bag of words."""
    rows = contrasts[contrasts["splits"] > 1]
    marks = rows[rows["adding"] == MARKS]
    neural = [model for model in marks["model"] if model != _COUNTS]
    model = MAIN_MODEL if MAIN_MODEL in neural or not neural else neural[0].removesuffix("+tree")
    main = marks[marks["model"] == model]
    counts = marks[marks["model"] == _COUNTS]
    tree = rows[(rows["adding"] == TREE) & (rows["model"] == f"{model}+tree")]
    gains = pd.concat([main, counts]).drop_duplicates("corpus").sort_values("difference")
    corpora = list(gains["corpus"][::-1])

    figure = Figure(figsize=(9, 1.9 + 0.42 * len(corpora)))
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, heading in ((left, "What punctuation adds"), (right, "What the tree adds")):
        axes.axvspan(-100 * margin, 100 * margin, color="0.88", zorder=0)
        axes.axvline(0, color="0.4", linewidth=0.9)
        axes.set_title(heading, size=11)
        axes.grid(axis="y", visible=False)
    _dots(left, main, corpora)
    _dots(right, tree, corpora)
    y = counts["corpus"].map(corpora.index) + 0.3
    left.hlines(y, 100 * counts["low"], 100 * counts["high"], "0.5", linewidth=1)
    left.plot(100 * counts["difference"], y, "D", color="0.5", mfc="white", ms=4)
    for corpus in set(corpora) - set(tree["corpus"]):
        where = (0.97, corpora.index(corpus))
        right.text(
            *where,
            "not run",
            color="0.5",
            ha="right",
            va="center",
            transform=right.get_yaxis_transform(),
        )
    left.set_yticks(range(len(corpora)), [short(corpus, 28) for corpus in corpora], size=11)
    left.set_ylim(len(corpora) - 0.4, -0.6)
    left.margins(x=0.22)

    left.plot([], [], "o-", color=INK, label=f"a neural model ({model})")
    if len(counts):
        left.plot(
            [], [], "D-", color="0.5", mfc="white", ms=4, lw=1, label="a model of word counts"
        )
    left.fill([], [], color="0.88", label=f"too small to matter (±{100 * margin:g})")
    figure.legend(loc="outside lower center", ncols=3)
    for axes in (left, right):
        axes.set_xlabel("Points of accuracy, with 95% interval")
    figure.suptitle(title)
    return figure


def _dots(axes: Axes, rows: pd.DataFrame, corpora: list[str]) -> None:
    for row in rows.itertuples():
        y = corpora.index(row.corpus)
        colour = _COLOURS.get(row.verdict, INK)
        axes.hlines(y, 100 * row.low, 100 * row.high, colour, linewidth=2.2)
        axes.plot(100 * row.difference, y, "o", color=colour)
        end = 100 * max(row.difference, row.high)
        label = f"{100 * row.difference:+.1f}"
        axes.annotate(
            label, (end, y), (5, 0), textcoords="offset points", va="center", color=colour
        )
