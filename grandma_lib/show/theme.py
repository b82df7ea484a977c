"""The look of every figure: narrow and in large type, so that it reads on a phone or a projector.

The user's own matplotlib settings take priority over ours, so a journal's style is followed.
Colours are safe for colour-blind readers.
"""

import base64
import io
import math
import os
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.offsetbox import DrawingArea, HPacker, TextArea

from grandma_lib.show.fonts import choose_fonts, legible

KEPT = "#0072b2"
STRIPPED = "#d55e00"
INK = "#333333"
_WIDTH = 6.4  # inches
_FONT_SIZE = 11  # points: the smallest that is still about nine pixels high on a phone
_SMALLEST_FONT = 7  # points: the smallest that is legible in print
_LETTERS = 56  # how many fit across that width at that size
_COLOURS = [KEPT, STRIPPED, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK, "#999999", "#882255"]
# These write their ticks as formulas, as in a power of ten.
_NUMBER_FORMATTERS = (
    ticker.ScalarFormatter,
    ticker.LogFormatter,
    ticker.LogitFormatter,
    ticker.EngFormatter,
)
_THEME: Any = {
    "font.size": _FONT_SIZE,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "legend.frameon": False,
    "figure.figsize": [_WIDTH, 3.6],
    "figure.titleweight": "bold",
    "figure.labelsize": "medium",
    "figure.constrained_layout.use": True,
    "axes.prop_cycle": mpl.rcsetup.cycler(color=_COLOURS),
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
}


def style() -> Any:
    """Those of our settings that the user has left alone. A narrow figure gets smaller type."""
    now: Any = mpl.rcParams
    default: Any = mpl.rcParamsDefault
    ours = {name: value for name, value in _THEME.items() if now[name] in (default[name], value)}
    if "font.size" in ours:
        relative_width = min(1, now["figure.figsize"][0] / _WIDTH)
        ours["font.size"] = max(_SMALLEST_FONT, _FONT_SIZE * relative_width)
    return ours | {"text.parse_math": False}  # "$5 or $6" is text


@contextmanager
def _in_style() -> Iterator[None]:
    with mpl.rc_context(style()):
        yield


themed: Any = _in_style()  # a decorator: draw in our style, without changing the user's


def scale() -> float:
    """The current font size relative to ours. Heights and markers are scaled by it."""
    return mpl.rcParams["font.size"] / _FONT_SIZE


def letters() -> int:
    """About how many letters fit across a figure."""
    return round(_LETTERS * mpl.rcParams["figure.figsize"][0] / _WIDTH / scale())


def titled(title: str, height: float) -> Figure:
    """An empty figure, with `height` inches below its title at our font size."""
    figure = Figure(figsize=(mpl.rcParams["figure.figsize"][0], height * scale()))
    add_title(figure, title)
    return figure


def add_title(figure: Figure, title: str) -> None:
    """Make room above a figure for a title, in lines of even length."""
    title = legible(title)
    longest = round(0.9 * letters())  # its type is larger, and bold
    even = len(title) // math.ceil(len(title) / longest or 1) + 8  # no word is left alone
    lines = textwrap.wrap(title, min(even, longest), break_on_hyphens=False)
    figure.set_figheight(figure.get_figheight() + 0.23 * scale() * len(lines))
    figure.suptitle("\n".join(lines))


def dots(axes: Axes, rows: pd.DataFrame, value: str, linewidth: float = 1.6, **style: Any) -> None:
    """For each row, a dot at its `value` and its height `y`, and a line from `low` to `high`."""
    marker: Any = {"color": INK, "marker": "o", "markersize": 6.5 * scale()} | style
    low, high, middle, y = (rows[name].to_numpy(float) for name in ("low", "high", value, "y"))
    axes.plot([low, high], [y, y], color=marker["color"], linewidth=linewidth * scale())
    axes.plot(middle, y, linestyle="", markeredgewidth=0.75, **marker)


def _legend_entries(figure: Figure) -> list[tuple[Artist, str]]:
    """Each symbol with its label. seaborn packs several legends into one, whose `texts` then
    lists only the first, so we read the boxes that are drawn."""
    entries = []
    for legend in [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]:
        for box in legend.findobj(HPacker):
            match box.get_children():
                case [DrawingArea() as symbol, TextArea() as label]:
                    entries.append((symbol.get_children()[0], label.get_text()))
    return entries


@themed
def drawn(plot: Any) -> Figure:
    """The figure of anything that seaborn returns. Its legend goes below it, to keep it narrow."""
    from matplotlib import pyplot

    if hasattr(plot, "theme"):  # a Plot of seaborn.objects
        figure = Figure()
        plot.theme(dict(mpl.rcParams)).on(figure).plot()
        panels: list[Any] = figure.axes
        first_column = [axes for axes in panels if axes.get_subplotspec().is_first_col()]
        rows = sum(len(axes.get_yticklabels()) for axes in first_column)
        entries = len(_legend_entries(figure))
        figure.set_figheight(min(14, max(2.2, 1.1 + rows * min(0.8, 0.22 + 0.08 * entries))))
    else:
        figure = plot.figure
        pyplot.close(figure)  # else the notebook would show it again
    figure.set_figwidth(mpl.rcParams["figure.figsize"][0])
    figure.set_layout_engine("constrained")
    keys = _legend_entries(figure)
    figure.legends.clear()
    for axes in figure.axes:
        axes.legend_ = None
    if keys:
        handles = [handle for handle, _ in keys]
        labels = short_names([label for _, label in keys], 26)
        columns = max(1, letters() // (max(map(len, labels)) + 6))
        figure.legend(handles, labels, loc="outside lower center", ncols=columns)
        figure.set_figheight(figure.get_figheight() + 0.25 * math.ceil(len(labels) / columns))
    for axes in figure.axes:
        names = [label.get_text() for label in axes.get_yticklabels()]
        if not _shows_numbers(axes.yaxis) and names != short_names(names):
            axes.set_yticks(axes.get_yticks(), short_names(names))
        axes.get_xticklabels()  # created now, in our style, they stay plain text
    return figure


def short(label: object, width: int = 36) -> str:
    """A label that fits, and that the fonts can draw. A long label loses its middle."""
    text = str(label)
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[len(text) - (width - 1) // 2 :]}"
    return legible(text)


def short_names(names: Iterable[object], width: int = 36) -> list[str]:
    """`short` of each name, except that different names never get the same label."""
    texts = list(map(str, names))
    labels = {text: short(text, width) for text in texts}
    for group in _sharing_a_label(labels):  # show the place where they first differ
        start = max(0, len(os.path.commonprefix(group)) - width // 4)
        for text in group:
            labels[text] = short(f"…{text[start:]}" if start else text, width)
    still_alike = [text for group in _sharing_a_label(labels) for text in group]
    for number, text in enumerate(still_alike, 1):
        labels[text] = f"{short(text, width - 4)} ({number})"
    return [labels[text] for text in texts]


def _sharing_a_label(labels: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for text, label in labels.items():
        groups[label].append(text)
    return [group for group in groups.values() if len(group) > 1]


def file_of(figure: Any, ending: str, dpi: int = 300) -> bytes:
    """A figure as .png, .pdf or .svg. A PDF embeds TrueType fonts, as publishers require."""
    file = io.BytesIO()
    metadata = {"Software": None} if ending == ".png" else None
    users_choice = {"text.parse_math": mpl.rcParams["text.parse_math"]}
    with mpl.rc_context(style() | users_choice | {"pdf.fonttype": 42}):
        _prepare_ticks(figure)
        choose_fonts(figure)
        mpl.rcParams["text.parse_math"] = True  # for ticks of numbers that the layout adds
        figure.savefig(file, format=ending.removeprefix("."), dpi=dpi, metadata=metadata)
    return file.getvalue()


def _prepare_ticks(figure: Figure) -> None:
    """Create every tick label. Those of numbers are formulas, even if other text is not."""
    for axis in figure.findobj(Axis):
        for tick in [*axis.get_major_ticks(), *axis.get_minor_ticks()]:
            if _shows_numbers(axis):
                tick.label1.set_parse_math(True)
                tick.label2.set_parse_math(True)
        axis.get_offset_text().set_parse_math(True)


def _shows_numbers(axis: Axis) -> bool:
    return isinstance(axis.get_major_formatter(), _NUMBER_FORMATTERS)


def png(figure: Figure) -> bytes:
    """A figure as it is shown on a page."""
    return file_of(figure, ".png", dpi=150)


def as_image(figure: Figure) -> str:
    """A figure as HTML that needs no other file."""
    source = f"data:image/png;base64,{base64.b64encode(png(figure)).decode()}"
    alt = escape(" ".join(figure.get_suptitle().split()))
    return f'<img alt="{alt}" width="680" src="{source}">'
