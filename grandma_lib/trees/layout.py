"""Where each node of a tree is drawn."""

import textwrap
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, count
from typing import NamedTuple, Protocol

from grandma_lib.text.marks import is_mark
from grandma_lib.trees.drawing import MARGIN, Drawing, Line, Text, width_of
from grandma_lib.trees.glossary import explain, role_in

_LEVEL = 40
_TITLE_LINE = 20
# A token's column: the number of words up to it, and its index among the marks that follow the
# last of those words, or -1 for a word. A word thus keeps its column when the marks change.
Slot = tuple[int, int]


class Drawable(Protocol):
    """The parts of `Tree` that we draw. Importing it here would be circular."""

    @property
    def label(self) -> str: ...
    @property
    def children(self) -> Sequence["Drawable"]: ...
    @property
    def word(self) -> str | None: ...
    @property
    def confidence(self) -> float | None: ...
    def tokens(self) -> list[str]: ...


class DisplayNode(NamedTuple):
    """A node as it is shown. A leaf, and a folded phrase, have `words` and no children."""

    label: str
    children: list["DisplayNode"]
    words: str | None
    slots: list[Slot]  # the columns that it covers
    boxed: bool
    note: str  # the small figure under the label
    hint: str
    symbol: int
    phrase: str  # "" for a leaf

    def walk(self) -> Iterator["DisplayNode"]:
        """This node and all below it."""
        yield self
        for child in self.children:
            yield from child.walk()


def display_tree(
    tree: Drawable, boxed: Collection[int], folded: Collection[str], numbered: bool
) -> DisplayNode:
    """`boxed` holds pre-order positions, and `folded` the `phrase` keys of an earlier drawing."""
    tokens = tree.tokens()
    slots = _slots(tokens)
    words_before = [0, *accumulate(not is_mark(token) for token in tokens)]
    positions = count()

    def visit(node: Drawable, start: int) -> DisplayNode:
        position = next(positions)
        end = start if node.word is None else start + 1
        children = []
        for child in node.children:
            children.append(visit(child, end))
            end += len(children[-1].slots)
        hint = f"{node.label}: {explain(node.label)}"
        if role := role_in(node.label):
            hint += f", as {role}"
        note = "" if node.confidence is None else f"{node.confidence:.0%}"
        if note:
            hint += f"; confidence {note}"
        phrase = f"{node.label} {words_before[start]} {words_before[end]}" if children else ""
        symbol = position + start  # the traversal has a symbol for each earlier node and token
        shown = DisplayNode(
            label=node.label,
            children=children,
            words=node.word,
            slots=slots[start:end],
            boxed=position in boxed,
            note=str(symbol + 1) if numbered else note,
            hint=hint,
            symbol=symbol,
            phrase=phrase,
        )
        if phrase not in folded:
            return shown
        under = tokens[start:end]
        words = " ".join(under if len(under) < 5 else [*under[:2], "…", under[-1]])
        hides_a_box = any(inner.boxed for inner in shown.walk())
        return shown._replace(children=[], words=words, boxed=hides_a_box)

    return visit(tree, 0)


def panels(roots: Sequence[DisplayNode], titles: Sequence[str]) -> list[Drawing]:
    """A drawing for each tree. The same word has the same column and baseline in all of them."""
    widths = {slot: 0.0 for root in roots for slot in root.slots}
    nodes = [node for root in roots for node in root.walk() if node.slots]
    for node in sorted(nodes, key=lambda node: len(node.slots)):
        if len(node.slots) == 1 or node.words is not None:
            label = width_of(node.label, "phrase" if node.phrase or node.boxed else "tag")
            needed = max(label, width_of(node.words or "", "word"), 16) + 12
            widths[node.slots[0]] += max(0, needed - sum(map(widths.__getitem__, node.slots)))
    columns = {}
    edge = float(MARGIN)
    for slot in sorted(widths):
        columns[slot] = (edge, edge + widths[slot])
        edge += widths[slot]
    line_length = max(40, int(edge / width_of("n", "note")))
    headings = [_heading(title, line_length) for title in titles]
    top = MARGIN + 6 + _TITLE_LINE * max(map(len, headings))
    baseline = top + _LEVEL * max(map(_depth, roots)) - 4
    drawings = []
    for root, heading in zip(roots, headings, strict=True):
        drawing = Drawing(max(edge, 60) + MARGIN, baseline + 16)
        for i, (line, style) in enumerate(heading):
            drawing.texts.append(Text(MARGIN, 14 + _TITLE_LINE * i, line, style))
            drawing.width = max(drawing.width, width_of(line, style) + 2 * MARGIN)
        _draw_node(drawing, root, top, columns, baseline)
        drawings.append(drawing)
    return drawings


def _heading(title: str, line_length: int) -> list[tuple[str, str]]:
    """A title's lines and their styles. What follows a line break is in plain type."""
    bold, _, rest = title.partition("\n")
    lines = [(line, "title") for line in textwrap.wrap(bold, line_length)]
    return lines + [(line, "note") for line in textwrap.wrap(rest, line_length)]


def _slots(tokens: list[str]) -> list[Slot]:
    slots = []
    words = 0
    marks = 0
    for token in tokens:
        if is_mark(token):
            marks += 1
        else:
            words += 1
            marks = -1
        slots.append((words, marks))
    return slots


def _depth(node: DisplayNode) -> int:
    return 1 + max(map(_depth, node.children), default=0)


def _draw_node(
    drawing: Drawing,
    node: DisplayNode,
    y: float,
    columns: dict[Slot, tuple[float, float]],
    base: float,
) -> float:
    """Add a node and all below it to the drawing, and return the x of its label."""
    below = y + (20 if node.note else 9)
    if node.words is None:
        child_xs = [
            _draw_node(drawing, child, y + _LEVEL, columns, base) for child in node.children
        ]
        x = (child_xs[0] + child_xs[-1]) / 2 if child_xs else 3.0 * MARGIN
        drawing.lines += [Line(x, below, child_x, y + _LEVEL - 10) for child_x in child_xs]
    else:
        x = (columns[node.slots[0]][0] + columns[node.slots[-1]][1]) / 2
        floor = base - 11
        if node.phrase:  # folded: a triangle stands for all that is inside
            left = x - width_of(node.words, "word") / 2
            right = 2 * x - left
            drawing.lines += [Line(x, below, end, floor) for end in (left, right)]
            drawing.lines.append(Line(left, floor, right, floor))
        else:
            drawing.lines.append(Line(x, below, x, floor, dotted=True))
        symbol = None if node.phrase else node.symbol + 1
        drawing.texts.append(Text(x, base, node.words, "word", symbol=symbol))
    style = "tag" if node.slots and not node.phrase else "phrase"
    if node.boxed:
        style = "boxed"
    drawing.texts.append(Text(x, y, node.label, style, node.hint, node.symbol, node.phrase))
    if node.note:
        drawing.texts.append(Text(x, y + 15, node.note, "small", node.hint))
    return x
