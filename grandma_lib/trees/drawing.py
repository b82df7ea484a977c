"""Lay trees out as lines and texts, in pixels. `svg` and `export` turn these into pictures."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from grandma_lib.core.marks import is_mark
from grandma_lib.trees.glossary import explain

SIZES = {"title": 14, "word": 15, "phrase": 13, "boxed": 13, "tag": 11, "small": 9}
ACCENT = "#d55e00"
_LEVEL = 40
_MARGIN = 12
_TOP = 44
_WIDEST = 1000
Slot = tuple[int, int]  # words before a token, and its place among the marks there; -1 for a word


class Drawable(Protocol):
    """What is drawn of a `Tree`, which imports this module in order to display itself."""

    @property
    def label(self) -> str: ...
    @property
    def children(self) -> Sequence["Drawable"]: ...
    @property
    def word(self) -> str | None: ...
    @property
    def confidence(self) -> float | None: ...
    def tokens(self) -> list[str]: ...
    def spans(self) -> Sequence[Any]: ...


class Text(NamedTuple):
    """Centred on x, but for a title, which starts there. `node` is a place in the traversal."""

    x: float
    y: float
    text: str
    style: str
    hint: str = ""
    node: int | None = None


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
    """A generous guess, since the reader's font is unknown."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    capitals = sum(map(str.isupper, text))
    return SIZES[style] * 0.58 * (len(text) + 0.65 * wide + 0.26 * capitals)


def panels(
    trees: Sequence[Drawable],
    titles: Sequence[str] = (),
    boxed: Sequence[set[int]] = (),
    numbered: bool = False,
) -> list[Drawing]:
    """A drawing for each tree. The same word has the same column and baseline in all of them."""
    widths: dict[Slot, float] = {}
    for tree in trees:
        slots = _slots(tree)
        for node, start, end, _ in tree.spans():
            if end - start == 1:
                label = width_of(node.label, "phrase" if node.children else "tag")
                needed = max(label, width_of(node.word or "", "word"), 16) + 12
                widths[slots[start]] = max(widths.get(slots[start], 0), needed)
    centres = {}
    edge = float(_MARGIN)
    for slot in sorted(widths):
        centres[slot] = edge + widths[slot] / 2
        edge = edge + widths[slot]
    baseline = _TOP + _LEVEL * max(map(_depth, trees)) - 10
    drawings = []
    for i, tree in enumerate(trees):
        title = titles[i] if titles else ""
        drawing = Drawing(max(edge, width_of(title, "title"), 60) + _MARGIN, baseline + 16)
        if title:
            drawing.texts.append(Text(_MARGIN, 18, title, "title"))
        columns = [centres[slot] for slot in _slots(tree)]
        _place(drawing, tree, columns, baseline, boxed[i] if boxed else set(), numbered)
        drawings.append(drawing)
    return drawings


def beside(drawings: Sequence[Drawing], caption: str = "") -> Drawing:
    """Drawings in a row or, if that would be too wide, in a column."""
    whole = Drawing(0, 0)
    in_a_row = sum(drawing.width for drawing in drawings) <= _WIDEST
    for drawing in drawings:
        dx, dy = (whole.width, 0.0) if in_a_row else (0.0, whole.height)
        whole.texts += [text._replace(x=text.x + dx, y=text.y + dy) for text in drawing.texts]
        whole.lines += [Line(a + dx, b + dy, c + dx, d + dy, e) for a, b, c, d, e in drawing.lines]
        whole.width = max(whole.width, dx + drawing.width + 20)
        whole.height = max(whole.height, dy + drawing.height + 8)
    if caption:
        whole.texts.append(Text(_MARGIN, whole.height + 8, caption, "title"))
        whole.width = max(whole.width, width_of(caption, "title") * 1.1 + 2 * _MARGIN)
        whole.height += 28
    return whole


def _slots(tree: Drawable) -> list[Slot]:
    slots = []
    words = 0
    marks = 0
    for token in tree.tokens():
        if is_mark(token):
            marks += 1
        else:
            words += 1
            marks = -1
        slots.append((words, marks))
    return slots


def _depth(node: Drawable) -> int:
    return 1 + max(map(_depth, node.children), default=0)


def _place(
    drawing: Drawing,
    tree: Drawable,
    columns: list[float],
    base: float,
    boxed: set[int],
    numbered: bool,
) -> None:
    nodes = words = 0

    def visit(node: Drawable, y: float) -> float:
        nonlocal nodes, words
        style = "tag" if node.word is not None else "boxed" if nodes in boxed else "phrase"
        symbol = nodes + words
        nodes = nodes + 1
        hint = f"{node.label}: {explain(node.label)}"
        note = ""
        if node.confidence is not None:
            hint = f"{hint}; confidence {node.confidence:.0%}"
            note = f"{node.confidence:.0%}"
        note = str(symbol + 1) if numbered else note
        below = y + (20 if note else 9)
        if node.word is not None:
            x = columns[words]
            words = words + 1
            if below < base - 12:
                drawing.lines.append(Line(x, below, x, base - 12, dotted=True))
            drawing.texts.append(Text(x, base, node.word, "word", node=symbol + 1))
        else:
            feet = [visit(child, y + _LEVEL) for child in node.children]
            x = (feet[0] + feet[-1]) / 2 if feet else 3.0 * _MARGIN
            drawing.lines += [Line(x, below, foot, y + _LEVEL - 10) for foot in feet]
        drawing.texts.append(Text(x, y, node.label, style, hint, symbol))
        if note:
            drawing.texts.append(Text(x, y + 15, note, "small", hint))
        return x

    visit(tree, _TOP)
