"""A drawing is a list of lines and texts, in pixels. It can be written as SVG, PNG or PDF."""

import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

from grandma_lib.core.errors import GrandmaError
from grandma_lib.show.fonts import choose_fonts, legible

SIZES = {"title": 14, "note": 13, "word": 15, "phrase": 13, "boxed": 13, "tag": 11, "small": 9}
_LEFT_ALIGNED = ("title", "note")  # other styles are centred
ACCENT = "#d55e00"
MARGIN = 12
_MAX_ROW_WIDTH = 1000


class Text(NamedTuple):
    """`symbol` is a position in the traversal, and `phrase` is the key by which a phrase folds."""

    x: float
    y: float
    text: str
    style: str
    hint: str = ""
    symbol: int | None = None
    phrase: str = ""


class Line(NamedTuple):
    """A branch or, if dotted, the drop from a tag to its word."""

    x1: float
    y1: float
    x2: float
    y2: float
    dotted: bool = False


@dataclass
class Drawing:
    """A picture's size and parts."""

    width: float
    height: float
    texts: list[Text] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)


def width_of(text: str, style: str) -> float:
    """A generous estimate of a text's width, since the reader's font is unknown."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    capitals = sum(map(str.isupper, text))
    bold = 1.1 if style == "title" else 1
    return bold * SIZES[style] * 0.58 * (len(text) + 0.65 * wide + 0.26 * capitals)


def arrange(drawings: Sequence[Drawing], caption: str = "") -> Drawing:
    """Combine drawings into one, with as many to a row as will fit."""
    whole = Drawing(0, 0)
    dx = 0.0
    dy = 0.0
    for drawing in drawings:
        if dx + drawing.width > _MAX_ROW_WIDTH:
            dx = 0
            dy = whole.height
        whole.texts += [text._replace(x=text.x + dx, y=text.y + dy) for text in drawing.texts]
        for x1, y1, x2, y2, dotted in drawing.lines:
            whole.lines.append(Line(x1 + dx, y1 + dy, x2 + dx, y2 + dy, dotted))
        whole.width = max(whole.width, dx + drawing.width)
        whole.height = max(whole.height, dy + drawing.height + 8)
        dx += drawing.width + 20
    if caption:
        whole.texts.append(Text(MARGIN, whole.height + 8, caption, "title"))
        whole.width = max(whole.width, width_of(caption, "title") + 2 * MARGIN)
        whole.height += 28
    return whole


_STYLES = {
    "title": 'font-weight="bold" text-anchor="start"',
    "note": 'text-anchor="start"',
    "boxed": 'font-weight="bold"',
    "tag": 'opacity=".75"',
    "small": 'opacity=".7"',
}


def to_svg(drawing: Drawing, live: bool = False) -> str:
    """Draw in black on white. A `live` drawing takes the page's colours, and can be clicked."""
    size = f'width="{drawing.width:.0f}" height="{drawing.height:.0f}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
        f'viewBox="0 0 {drawing.width:.0f} {drawing.height:.0f}" font-family="sans-serif" '
        'text-anchor="middle" fill="currentColor"',
        ">" if live else f' color="#111"><rect {size} fill="#fff"/>',
    ]
    for dotted, stroke in ((False, 'opacity=".65"'), (True, 'opacity=".4" stroke-dasharray="1 3"')):
        lines = (line[:4] for line in drawing.lines if line.dotted == dotted)
        path = "".join("M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*line) for line in lines)
        parts.append(f'<path d="{path}" stroke="currentColor" {stroke}/>')
    for x, y, text, style, hint, symbol, phrase in drawing.texts:
        if style == "boxed":
            width = width_of(text, style) + 8
            parts.append(
                f'<rect class="differs" x="{x - width / 2:.0f}" y="{y - 10:.0f}" rx="3" '
                f'height="19" width="{width:.0f}" fill="{ACCENT}" fill-opacity=".18" '
                f'stroke="{ACCENT}"/>'
            )
        data = f' data-symbol="{symbol}"' if live and symbol is not None else ""
        if live and phrase:
            data += f' data-click="fold {escape(phrase)}"'
        parts.append(
            f'<text x="{x:.0f}" y="{y + SIZES[style] * 0.35:.0f}" font-size="{SIZES[style]}" '
            f"{_STYLES.get(style, '')}{data}>{escape(text)}"
            + (f"<title>{escape(hint)}</title></text>" if hint else "</text>")
        )
    return "".join([*parts, "</svg>"])


_MAX_PIXELS = 16_000  # along one side
_MIN_DPI = 36  # below this nobody could read the words


def to_image(drawing: Drawing, file_format: str) -> bytes:
    """The contents of a "png" or a "pdf" file."""
    from matplotlib import rc_context
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    dpi = min(144, 72 * _MAX_PIXELS / max(drawing.width, drawing.height))
    if file_format == "png" and dpi < _MIN_DPI:
        raise GrandmaError(
            "This is too large for one PNG. Export fewer trees, or use .svg or .pdf."
        )
    inches = (drawing.width / 72, drawing.height / 72)
    figure = Figure(inches, layout="none")  # type: ignore[arg-type]  # the stubs omit "none"
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, drawing.width), ylim=(drawing.height, 0))
    axes.set_axis_off()
    ends = [[line[:2], line[2:4]] for line in drawing.lines]
    dashes = [":" if line.dotted else "-" for line in drawing.lines] or ["-"]
    axes.add_collection(LineCollection(ends, linestyles=dashes, colors="0.45", linewidths=0.9))
    box = {"boxstyle": "round,pad=0.2", "facecolor": f"{ACCENT}2e", "edgecolor": ACCENT}
    for x, y, text, style, *_ in drawing.texts:
        axes.text(
            x,
            y,
            legible(text, "\N{REPLACEMENT CHARACTER}"),
            size=SIZES[style] * 0.95,
            parse_math=False,
            va="center_baseline",
            ha="left" if style in _LEFT_ALIGNED else "center",
            weight="bold" if style in ("title", "boxed") else "normal",
            color="0.35" if style in ("tag", "small") else "0.07",
            bbox=box if style == "boxed" else None,
        )
    choose_fonts(figure)
    file = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):  # so that the words can be searched and copied
        figure.savefig(file, format=file_format, dpi=dpi, facecolor="white")
    return file.getvalue()
