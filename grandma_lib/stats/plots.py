"""Comparisons as figures: the forest plot, and the study's one figure."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grandma_lib.core.errors import GrandmaError
from grandma_lib.show.theme import INK, KEPT, STRIPPED, dots, letters, scale, short, themed, titled
from grandma_lib.stats.contrasts import MAIN_MODEL, MARKS, PRUNED, THESIS, TREE
from grandma_lib.stats.words import meaning, score_name, signed

_SHORT = {THESIS: "marks × tree", PRUNED: "marks vs pruned"}
_COUNTS = "bag_of_words"
_COLOURS = {"helps": KEPT, "hurts": STRIPPED}


@themed
def forest(contrasts: pd.DataFrame, margin: float = 0.01, title: str | None = None) -> Figure:
    """Draw a line for each comparison: its difference, its 95% and 90% intervals, its verdict.

    Args:
        contrasts: A table from `contrasts`.
        margin: The margin that it was judged by, which is drawn as a grey band.
        title: By default, how many of the comparisons find an effect.

    Returns:
        The figure. A group of lines is one model on one corpus.
    """
    if contrasts.empty:
        raise GrandmaError("There is no comparison to draw. Give a table from `contrasts`.")
    groups = contrasts["corpus"].map(lambda name: short(name, 32)) + ": " + contrasts["model"]
    rows = _in_points(contrasts).assign(heading=groups)
    rows = rows.iloc[np.argsort(pd.factorize(groups)[0], kind="stable")]
    opens = (rows["heading"] != rows["heading"].shift()).to_numpy()
    rows["y"] = np.arange(len(rows)) + 1.2 * opens.cumsum()
    found = contrasts["verdict"].isin(list(_COLOURS)).sum()
    title = title or f"{found} of these {len(rows)} comparisons find an effect"

    figure = titled(title, 1.5 + 0.25 * rows["y"].max())
    axes = figure.subplots()
    _band(axes, margin)
    dots(axes, rows.assign(low=rows["low_90"], high=rows["high_90"]), "difference", linewidth=3.2)
    dots(axes, rows, "difference", linewidth=1.2)
    for row in rows[opens].itertuples():
        scores = f" ({row.model_score:.0%}; majority {row.majority:.0%})" * pd.notna(row.majority)
        place: Any = {"xy": (0.01, row.y - 1), "xycoords": (figure.transFigure, axes.transData)}
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        heading = axes.annotate(
            _fitted(row.heading, scores), **place, weight="bold", va="center", bbox=box
        )
        heading.set_in_layout(False)
    names = rows["adding"].replace(_SHORT).str.replace("kept, against", "kept vs")
    axes.set_yticks(rows["y"], names.map(lambda name: short(name, 26)))
    axes.set(ylim=(rows["y"].max() + 0.6, -0.4), xlabel=f"Points of {score_name(rows)} gained")
    verdicts = axes.secondary_yaxis("right")
    verdicts.set_yticks(rows["y"], rows["verdict"].str.replace(r" \(.*", "", regex=True))
    for side, spine in ((axes, "left"), (verdicts, "right")):
        side.tick_params("y", length=0)
        side.spines[spine].set_visible(False)
    axes.plot([], [], color=INK, linewidth=1.2 * scale(), label="95% interval")
    axes.plot([], [], color=INK, linewidth=3.2 * scale(), label="90% interval")
    figure.legend(loc="outside lower center", ncols=3 if letters() > 50 else 2, handlelength=1.2)
    return figure


def _fitted(heading: str, scores: str) -> str:
    """A heading with its scores, in one line of the figure."""
    room = round(1.1 * letters())
    if len(heading + scores) > room:
        scores = scores.replace("; majority", " vs")
    return short(heading, room - len(scores)) + scores


@themed
def answer_figure(
    contrasts: pd.DataFrame,
    margin: float = 0.01,
    title: str | None = None,
    headings: Mapping[str, str] | None = None,
) -> Figure:
    """Draw what marks add and what the tree adds, with a row for each corpus.

    Args:
        contrasts: A table from `contrasts`, on one corpus or many.
        margin: The margin that it was judged by, which is drawn as a grey band.
        title: By default, on how many of the corpora each clearly helps.
        headings: For many corpora, the heading under which each one stands, in a narrow row.

    Returns:
        The figure. It follows `bigru_attn`, or else the first model, beside `bag_of_words`.
    """
    rows = _in_points(contrasts[contrasts["low"].notna()])
    marks = rows[rows["adding"] == MARKS]
    if marks.empty:
        raise GrandmaError(
            "There is nothing to draw. Sweep kept and stripped, on two splits or more."
        )
    others = [model for model in marks["model"] if model != _COUNTS]
    model = MAIN_MODEL if MAIN_MODEL in others else [*others, _COUNTS][0]
    main = marks[marks["model"] == model]
    counts = marks[(marks["model"] == _COUNTS) & (model != _COUNTS)]
    joined = rows["model"].str.startswith(f"{model.partition('+')[0]}+") & (rows["adding"] == TREE)
    tree = rows[joined & rows["model"].isin(rows["model"][joined][:1])]
    gains = pd.concat([main, counts]).drop_duplicates("corpus")
    corpora = list(gains.sort_values("difference", ascending=False)["corpus"])
    labels, places = _under(headings, corpora) if headings else _alone(corpora)

    height = 1.7 + (0.22 if headings else 0.48) * len(labels)
    figure = titled(title or _headline(gains, tree), height)
    plots: Any = figure.subfigures()  # else the panels' shared label would lie on the legend
    parts = {"Punctuation adds": main}
    if len(tree):
        parts["The tree adds" if len(tree) == len(corpora) else "The tree, where tried"] = tree
    panels = plots.subplots(1, len(parts), sharex=True, sharey=True, squeeze=False)[0]
    left = panels[0]
    for axes, (heading, part) in zip(panels, parts.items(), strict=True):
        _band(axes, margin, labelled=axes is left)
        _gains(axes, part.assign(y=[places[corpus] for corpus in part["corpus"]]))
        axes.set_title(heading)
        axes.tick_params("y", length=0)
        for place in set(range(1, len(labels))) - set(places.values()):
            axes.axhline(place, color="0.75", linewidth=0.6)
    hollow = {"color": "0.5", "marker": "D", "markersize": 4 * scale(), "markerfacecolor": "white"}
    below = counts.assign(y=[places[corpus] + 0.3 for corpus in counts["corpus"]])
    dots(left, below, "difference", linewidth=1, **hollow)
    left.set_yticks(range(len(labels)), labels)
    for place, label in enumerate(left.get_yticklabels()):
        label.set_fontweight("normal" if place in places.values() else "bold")
    low, high = left.get_xlim()
    left.set(ylim=(len(labels) - 0.4, -0.6), xlim=(low, high + 20 / letters() * (high - low)))
    if len(main):
        left.plot([], [], "o-", color=INK, label=short(model, 24))
        left.plot([], [], "s-", color=KEPT, label=f"{short(model, 12)}, a clear gain")
    if len(counts):
        left.plot([], [], linewidth=1, label="a model that only counts", **hollow)
    figure.legend(loc="outside lower center", ncols=2)
    plots.supxlabel(f"Points of {score_name(rows)}, with 95% interval")
    return figure


def _alone(corpora: list[str]) -> tuple[list[str], dict[str, int]]:
    """The label of each row, and the row of each corpus."""
    return list(map(_in_two_lines, corpora)), {corpus: row for row, corpus in enumerate(corpora)}


def _under(headings: Mapping[str, str], corpora: list[str]) -> tuple[list[str], dict[str, int]]:
    """`_alone`, with a row for each heading. The headings keep the order that they were given."""
    if missing := [corpus for corpus in corpora if corpus not in headings]:
        raise GrandmaError(f"headings has none for {missing[0]!r}. Give one for every corpus.")
    labels: list[str] = []
    places = {}
    for heading in dict.fromkeys(headings[corpus] for corpus in headings if corpus in corpora):
        labels.append(short(heading, 22))
        for corpus in corpora:
            if headings[corpus] == heading:
                places[corpus] = len(labels)
                labels.append(short(corpus, 24))
    return labels, places


def _in_two_lines(name: str) -> str:
    parts = short(name, 34).replace(" (", "\n(").split("\n")
    return "\n".join(textwrap.fill(part, 18) for part in parts)


def _in_points(contrasts: pd.DataFrame) -> pd.DataFrame:
    shares = contrasts[["difference", "low", "high", "low_90", "high_90"]]
    return contrasts.assign(**100 * shares.astype(float))


def _band(axes: Axes, margin: float, labelled: bool = True) -> None:
    label = f"too small to matter (±{100 * margin:g})" if labelled else None
    axes.axvspan(-100 * margin, 100 * margin, color="0.89", label=label, zorder=0)
    axes.axvline(0, color="0.4", linewidth=0.9, zorder=1)
    axes.grid(axis="y", visible=False)


def _gains(axes: Axes, rows: pd.DataFrame) -> None:
    """Dots, each with its number. An effect has a colour and, for print in grey, a square."""
    for colour, part in rows.groupby(rows["verdict"].map(_COLOURS).fillna(INK)):
        dots(
            axes,
            part,
            "difference",
            color=colour,
            linewidth=2.2,
            marker="o" if colour == INK else "s",
        )
        for row in part.itertuples():
            style = {"textcoords": "offset points", "va": "center", "color": colour}
            axes.annotate(signed(row.difference / 100), (row.high, row.y), (3, 0), **style)


def _headline(marks: pd.DataFrame, tree: pd.DataFrame) -> str:
    def helped(rows: pd.DataFrame) -> str:
        return f"{sum(meaning(row) == 'helps' for row in rows.itertuples())} of {len(rows)}"

    headline = f"Punctuation clearly helps on {helped(marks)} sets of texts"
    return f"{headline}, and the tree on {helped(tree)}" if len(tree) else headline
