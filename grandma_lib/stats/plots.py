"""Comparisons as figures: the forest plot, and the study's one figure."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grandma_lib.core.errors import GrandmaError
from grandma_lib.show.theme import (
    INK,
    KEPT,
    STRIPPED,
    dots,
    letters,
    scale,
    short,
    short_names,
    themed,
    titled,
)
from grandma_lib.stats.contrasts import AGAINST, MAIN_MODEL, MARKS, PRUNED, THESIS, TREE
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.stats.words import matters, score_name, signed

_SHORT = {THESIS: "marks × tree", PRUNED: "marks vs pruned"}
_COUNTS = "bag_of_words"
_EFFECTS = {Verdict.HELPS: (KEPT, "a clear gain"), Verdict.HURTS: (STRIPPED, "a clear loss")}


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
    verdicts = [Verdict(one) for one in contrasts["verdict"]]
    effects = sum(verdict.is_effect for verdict in verdicts)
    title = title or f"{effects} of these {len(verdicts)} comparisons find an effect"
    return draw_forest(contrasts, margin, title, [verdict.word for verdict in verdicts])


@themed
def draw_forest(contrasts: pd.DataFrame, margin: float, title: str, words: Sequence[str]) -> Figure:
    """A forest plot, with these words to the right of its lines."""
    group = contrasts.groupby(["corpus", "model"], sort=False).ngroup().to_numpy()
    rows = _in_points(contrasts).assign(group=group, words=words)
    rows = rows.sort_values("group", kind="stable")
    opens = ~rows["group"].duplicated().to_numpy()
    rows["y"] = np.arange(len(rows)) + 1.2 * opens.cumsum()

    figure = titled(title, 1.5 + 0.25 * rows["y"].max())
    axes = figure.subplots()
    _band(axes, margin)
    dots(axes, rows.assign(low=rows["low_90"], high=rows["high_90"]), "difference", linewidth=3.2)
    dots(axes, rows, "difference", linewidth=1.2)
    for y, text in zip(rows["y"][opens], _headings(rows[opens]), strict=True):
        place: Any = {"xy": (0.01, y - 1), "xycoords": (figure.transFigure, axes.transData)}
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        heading = axes.annotate(text, **place, weight="bold", va="center", bbox=box)
        heading.set_in_layout(False)
    names = rows["adding"].replace(_SHORT).str.replace(AGAINST, "kept vs ")
    axes.set_yticks(rows["y"], short_names(names, 26))
    axes.set(ylim=(rows["y"].max() + 0.6, -0.4), xlabel=f"Points of {score_name(rows)} gained")
    verdicts = axes.secondary_yaxis("right")
    verdicts.set_yticks(rows["y"], rows["words"])
    for side, spine in ((axes, "left"), (verdicts, "right")):
        side.tick_params("y", length=0)
        side.spines[spine].set_visible(False)
    axes.plot([], [], color=INK, linewidth=1.2 * scale(), label="95% interval")
    axes.plot([], [], color=INK, linewidth=3.2 * scale(), label="90% interval")
    figure.legend(loc="outside lower center", ncols=3 if letters() > 50 else 2, handlelength=1.2)
    return figure


def _headings(groups: pd.DataFrame) -> list[str]:
    """For each group, its corpus, its model and its scores, in one line of the figure."""
    room = round(1.1 * letters())
    corpora = short_names(groups["corpus"], 32)
    names = [f"{corpus}: {model}" for corpus, model in zip(corpora, groups["model"], strict=True)]
    scores = []
    for name, row in zip(names, groups.itertuples(), strict=True):
        in_full = f" ({row.model_score:.0%}; majority {row.majority:.0%})"
        in_brief = f" ({row.model_score:.0%} vs {row.majority:.0%})"
        fitting = in_full if len(name + in_full) <= room else in_brief
        scores.append(fitting if pd.notna(row.majority) else "")
    return [
        short_names(names, room - len(score))[place] + score for place, score in enumerate(scores)
    ]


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
    main, counts, tree = _choose_rows(contrasts)
    model = main["model"].iloc[0]
    gains = pd.concat([main, counts]).drop_duplicates("corpus")
    corpora = list(gains.sort_values("difference", ascending=False)["corpus"])
    labels, places = _lay_out_rows(corpora, headings)

    height = 1.7 + (0.22 if headings else 0.48) * len(labels)
    figure = titled(title or _headline(main, tree), height)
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
    left.plot([], [], "o-", color=INK, label=short(model, 24))
    for effect, (colour, words) in _EFFECTS.items():
        if effect in {*main["effect"], *tree["effect"]}:
            left.plot([], [], "s-", color=colour, label=f"{short(model, 12)}, {words}")
    if len(counts):
        left.plot([], [], linewidth=1, label="a model that only counts", **hollow)
    figure.legend(loc="outside lower center", ncols=2)
    plots.supxlabel(f"Points of {score_name(pd.concat([gains, tree]))}, with 95% interval")
    return figure


def _lay_out_rows(
    corpora: list[str], headings: Mapping[str, str] | None
) -> tuple[list[str], dict[str, int]]:
    """The label of each row, and the row of each corpus. A heading has a row of its own."""
    if not headings:
        labels = [_in_two_lines(name) for name in short_names(corpora, 34)]
        return labels, {corpus: row for row, corpus in enumerate(corpora)}
    if missing := [corpus for corpus in corpora if corpus not in headings]:
        raise GrandmaError(f"headings has none for {missing[0]!r}. Give one for every corpus.")
    labels = []
    places = {}
    for heading in dict.fromkeys(headings[corpus] for corpus in headings if corpus in corpora):
        labels.append(short(heading, 22))
        for corpus, label in zip(corpora, short_names(corpora, 24), strict=True):
            if headings[corpus] == heading:
                places[corpus] = len(labels)
                labels.append(label)
    return labels, places


def _choose_rows(contrasts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """What marks add to the main model and to the counting baseline, and what the tree adds."""
    rows = _in_points(contrasts[contrasts["low"].notna()])
    rows["effect"] = [row.verdict if matters(row) else "" for row in rows.itertuples()]
    marks = rows[rows["adding"] == MARKS]
    if marks.empty:
        raise GrandmaError(
            "There is nothing to draw. Sweep kept and stripped, on two splits or more."
        )
    others = [model for model in marks["model"] if model != _COUNTS]
    model = MAIN_MODEL if MAIN_MODEL in others else [*others, _COUNTS][0]
    counts = marks[(marks["model"] == _COUNTS) & (model != _COUNTS)]
    with_a_tree = rows["model"].str.startswith(f"{model.partition('+')[0]}+")
    tree = rows[with_a_tree & (rows["adding"] == TREE)]
    first_tree_encoder = tree["model"].isin(tree["model"].head(1))
    return marks[marks["model"] == model], counts, tree[first_tree_encoder]


def _in_two_lines(name: str) -> str:
    parts = name.replace(" (", "\n(").split("\n")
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
    """Dots, each with its number. A clear effect has a colour and, for print in grey, a square."""
    for effect, part in rows.groupby("effect"):
        colour = _EFFECTS[effect][0] if effect else INK
        dots(axes, part, "difference", color=colour, linewidth=2.2, marker="s" if effect else "o")
        for row in part.itertuples():
            style: Any = {"textcoords": "offset points", "va": "center", "color": colour}
            axes.annotate(signed(row.difference / 100), (row.high, row.y), (3, 0), **style)


def _headline(marks: pd.DataFrame, tree: pd.DataFrame) -> str:
    def helped(rows: pd.DataFrame) -> str:
        return f"{(rows['effect'] == Verdict.HELPS).sum()} of {len(rows)}"

    headline = f"Punctuation clearly helps on {helped(marks)} sets of texts"
    return f"{headline}, and the tree on {helped(tree)}" if len(tree) else headline
