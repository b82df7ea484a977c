"""The figures, in one theme: colours safe for colour-blind readers, each with its own shape."""

import io
import textwrap
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

KEPT = "#0072b2"
STRIPPED = "#d55e00"
INK = "#333333"
_CONDITIONS = {"kept": (KEPT, "o"), "stripped": (STRIPPED, "s"), "pruned": ("#009e73", "D")}
_OTHERS = ["#333333", "#cc79a7", "#e69f00", "#56b4e9", "#999999", "#882255"]
_THEME: Any = {
    "text.parse_math": False,  # "$5 or $6" is text
    "font.size": 10,
    "figure.titlesize": 12,
    "figure.titleweight": "bold",
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "axes.grid": True,
    "grid.color": "0.92",
    "axes.axisbelow": True,
    "figure.constrained_layout.use": True,
}


def themed(function: Any) -> Any:
    """Draw in our theme, without changing the user's."""
    return mpl.rc_context(_THEME)(function)


@themed
def png(figure: Figure) -> bytes:
    """A figure as it is shown and kept."""
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=130, facecolor="white", metadata={"Software": None})
    return file.getvalue()


def short(label: object, width: int = 48) -> str:
    """A label that fits."""
    return str(label) if len(str(label)) <= width else f"{str(label)[: width - 1]}…"


def _grid(figure: Figure, count: int, across: int, **shared: Any) -> list[Axes]:
    grid = figure.subplots(-(-count // across), across, squeeze=False, **shared).ravel()
    for spare in grid[count:]:
        spare.set_axis_off()
    return list(grid[:count])


@themed
def intervals(
    data: pd.DataFrame,
    value: str,
    rows: str,
    title: str,
    axis: str,
    hue: str | None = None,
    panel: str | None = None,
    line: float | Mapping[str, float] | None = None,
    percent: bool = False,
) -> Figure:
    """A dot for each `value` with its interval (`low`, `high`): by row, colour and panel.

    `line` is where a dashed line stands: in all panels, or in each by its name.
    """
    names = list(data[rows].unique())
    hues = list(data[hue].unique()) if hue else [None]
    parts = list(data.groupby(panel, sort=False)) if panel else [("", data)]
    across = min(len(parts), 5 if len(parts) > 8 else 4)
    down = -(-len(parts) // across)
    height = down * (0.5 + len(names) * min(1.5, 0.18 + 0.11 * len(hues))) + 1.0
    figure = Figure(figsize=(8.5 if across < 3 else 10, height))
    grid = _grid(figure, len(parts), across, sharex=True, sharey=True)
    spare = zip(cycle(_OTHERS), cycle("o^vPX*<>ph"))
    looks = {one: _CONDITIONS.get(str(one)) or next(spare) for one in hues}
    handles = {}
    for axes, (heading, part) in zip(grid, parts, strict=True):
        for number, (one, (colour, marker)) in enumerate(looks.items()):
            dots = part[part[hue] == one] if hue else part
            shift = 0.7 * ((number + 0.5) / len(hues) - 0.5)
            y = np.array(list(map(names.index, dots[rows]))) + shift
            if "low" in dots:
                axes.hlines(y, dots["low"], dots["high"], colour, linewidth=1.4)
            [handles[one]] = axes.plot(dots[value], y, marker, color=colour, markersize=5)
        if line is not None:
            place = line[heading] if isinstance(line, Mapping) else line
            axes.axvline(place, color="0.4", linewidth=0.9, linestyle="--")
        axes.set_title(textwrap.fill(short(heading), 13 if across > 4 else 30))
        axes.set_yticks(range(len(names)), map(short, names))
        axes.set_ylim(len(names) - 0.5, -0.5)
        if percent:
            axes.xaxis.set_major_formatter(PercentFormatter(1, None))
    if hue:
        labels = [short(one, 30) for one in handles]
        columns = -(-len(hues) // 25)
        figure.legend(
            handles.values(), labels, title=hue, loc="outside right center", ncols=columns
        )
    figure.suptitle(title)
    figure.supxlabel(axis, size=10)
    return figure


@themed
def forest(contrasts: pd.DataFrame, margin: float, title: str) -> Figure:
    """Each comparison's difference in points, its interval, and its verdict."""
    opens = (contrasts["corpus"] != contrasts["corpus"].shift()).to_numpy()
    opens = opens & (opens.sum() > 1)  # of several corpora, each gets a heading
    y = np.arange(len(contrasts)) + opens.cumsum()
    figure = Figure(figsize=(9, 1.4 + 0.27 * (y[-1] + 1)))
    axes = figure.subplots()
    points = contrasts[["difference", "low", "high"]] * 100
    band = f"too small to matter: ±{100 * margin:g}"
    axes.axvspan(-100 * margin, 100 * margin, color="0.9", label=band, zorder=0)
    axes.axvline(0, color="0.4", linewidth=0.9)
    # A few very wide intervals would squash the rest, so they end in arrows. No estimate is cut.
    limit = 1.2 * max(2 * points.abs().max(axis=1).median(), points["difference"].abs().max())
    ends = points[["low", "high"]].clip(-limit, limit)
    axes.hlines(y, ends["low"], ends["high"], INK, linewidth=1.6)
    for end, arrow in (("low", "<"), ("high", ">")):
        if (cut := (points[end].abs() > limit).to_numpy()).any():
            axes.plot(ends[end][cut], y[cut], arrow, color=INK, label=f"{end} end is off the plot")
    once = (contrasts["splits"] < 2).to_numpy()  # a bare dot would look like an exact estimate
    axes.plot(points["difference"][~once], y[~once], "o", color=INK)
    if once.any():
        label = "one split: no interval"
        axes.plot(points["difference"][once], y[once], "o", color=INK, mfc="white", label=label)
    axes.set_yticks(y, contrasts["model"] + " · " + contrasts["adding"])
    axes.set_yticks(y[opens] - 1, map(short, contrasts["corpus"][opens]), minor=True, weight="bold")
    axes.tick_params("y", which="both", length=0)
    axes.set_ylim(y[-1] + 0.5, -0.5)
    methods = " or ".join(filter(None, dict.fromkeys(contrasts.get("method", ["corrected"]))))
    axes.set_xlabel(f"Gain in accuracy, in points, with its {methods} 95% interval")
    verdicts = axes.secondary_yaxis("right")
    fewer = contrasts["splits"].between(2, contrasts["splits"].max() - 1)
    splits = (" (" + contrasts["splits"].astype(str) + " splits)").where(fewer, "")
    verdicts.set_yticks(y, contrasts["verdict"] + splits)
    verdicts.tick_params(length=0)
    verdicts.spines["right"].set_visible(False)
    figure.legend(loc="outside lower right", ncols=4)
    figure.suptitle(title)
    return figure


@themed
def lengths(measures: pd.DataFrame, cut: int) -> Figure:
    """How long the texts are, and where they are cut."""
    import seaborn as sns

    figure = Figure(figsize=(8.5, 2.8))
    axes = figure.subplots()
    top = max(cut + 10, measures["words"].quantile(0.99))
    words = measures["words"].clip(upper=top)
    sns.histplot(words, binwidth=max(2, round(top / 70)), binrange=(0, top), color="0.55", ax=axes)
    axes.axvline(cut, color=INK, linestyle="--", label=f"the cut, at {cut} words")
    axes.set(xlabel="Words in a text (the last bar holds all longer ones)", ylabel="Texts")
    axes.legend(loc="upper right", frameon=True, framealpha=1)
    figure.suptitle("How long is a text?")
    return figure


@themed
def learning_curves(histories: pd.DataFrame) -> Figure:
    """Training and validation loss for each model: a line for each split."""
    models = list(histories.groupby("model", sort=False))
    across = min(4, len(models))
    figure = Figure(figsize=(9.5, 0.9 + 2.0 * -(-len(models) // across)))
    grid = _grid(figure, len(models), across, sharey=True)
    for axes, (model, runs) in zip(grid, models, strict=True):
        for _, run in runs.groupby(["condition", "split"]):
            best = run[run["epoch"] == run["best_epoch"].iloc[-1]]
            lines = axes.plot("epoch", "training_loss", "--", data=run, color="0.55", linewidth=1)
            lines += axes.plot("epoch", "validation_loss", data=run, color="#882255", linewidth=1)
            lines += axes.plot("epoch", "validation_loss", "o", data=best, color="#882255", ms=4)
        axes.set(title=model, xlim=(0.7, histories["epoch"].max() + 0.3))
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    figure.legend(lines, ["training", "validation", "epoch kept"], loc="outside right center")
    figure.suptitle("Learning curves, a line for each split")
    figure.supxlabel("Epoch", size=10)
    figure.supylabel("Cross-entropy", size=10)
    return figure


@themed
def architecture(settings: Any) -> Figure:
    """The paper's model, at these settings' sizes."""
    text = 2 * settings.text_size
    tree = 2 * settings.tree_size
    fused = settings.fusion_size
    boxes = [
        (0, 1, "Let 's eat , grandma !"),
        (1, 1, "word vectors"),
        (2, 1, f"BiGRU and attention: {text} numbers"),
        (0, 0, "parser: ROOT S VP VB Let …"),
        (1, 0, "label and word vectors"),
        (2, 0, f"BiGRU, last states: {tree} numbers"),
        (3, 0.5, f"fusion: {fused} numbers"),
        (4, 0.5, f"classifier: {fused}, {settings.hidden_size}, a score a class"),
    ]
    figure = Figure(figsize=(9.5, 2.9))
    axes = figure.subplots(subplot_kw={"xlim": (-0.5, 4.5), "ylim": (-0.65, 1.65)})
    axes.set_axis_off()
    fills = {1: "#fbf0d9", 0: "#d9f0e9", 0.5: "#eeeeee"}
    drawn = [
        axes.text(
            x,
            y,
            textwrap.fill(words, 14),
            ha="center",
            va="center",
            bbox={"boxstyle": "round,pad=0.5", "facecolor": fills[y], "edgecolor": "0.4"},
        )
        for x, y, words in boxes
    ]
    for a, b in [(0, 1), (1, 2), (0, 3), (3, 4), (4, 5), (2, 6), (5, 6), (6, 7)]:
        ends = {"patchA": drawn[a].get_bbox_patch(), "patchB": drawn[b].get_bbox_patch()}
        axes.annotate("", boxes[b][:2], boxes[a][:2], arrowprops={"arrowstyle": "-|>", **ends})
    axes.text(1, 1.5, "text encoder", ha="center", style="italic")
    axes.text(1, -0.6, "tree encoder", ha="center", style="italic")
    figure.suptitle("Two readings of one text, joined")
    return figure


@themed
def growth(curves: pd.DataFrame) -> Figure:
    """Accuracy against training rows: a panel for each text encoder, with and without the tree."""
    kept = curves[(curves["condition"] == "kept") & (curves["model"] != "bag_of_words")]
    parts = [*kept.groupby(kept["model"].str.removesuffix("+tree"), sort=False)]
    parts.append(("controls", curves.drop(kept.index)))
    figure = Figure(figsize=(10, 3.4))
    grid = figure.subplots(1, len(parts), sharey=True)
    handles = {}
    for axes, (title, part) in zip(grid, parts, strict=True):
        for (model, condition), line in part.groupby(["model", "condition"]):
            name = "with the tree" if "+" in model else "text alone"
            name = condition if condition != "kept" else model if title == "controls" else name
            colour, style = {
                "text alone": (INK, "o--"),
                "with the tree": ("#cc79a7", "^-"),
                "stripped": (STRIPPED, "s-"),
                "bag_of_words": ("0.5", "x:"),
            }[name]
            size = 12 if name == "bag_of_words" else 6  # it lies under the stripped line
            [handles[name]] = axes.plot(
                "training_rows", "accuracy", style, data=line, color=colour, markersize=size
            )
            axes.fill_between("training_rows", "low", "high", data=line, color=colour, alpha=0.12)
        sizes = sorted(part["training_rows"].unique())
        axes.set(title=title, xscale="log", ylim=(0.3, 1.02), xticks=sizes, xticklabels=sizes)
        axes.minorticks_off()
        axes.margins(x=0.12)
    figure.legend(handles.values(), handles, loc="outside right center")
    figure.suptitle("Addressed or object? Held-out frames and words, with corrected 95% intervals")
    figure.supxlabel("Training sentences", size=10)
    figure.supylabel("Accuracy", size=10)
    return figure
