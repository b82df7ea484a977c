"""A dependency parse as a picture: an arrow from each word's head to the word."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from grandma_lib.show.fonts import latex_text
from grandma_lib.trees.drawing import MARGIN, Drawing, Line, Text, width_of
from grandma_lib.trees.latex import fit_to_line
from grandma_lib.trees.pictures import Picture

_LEVEL = 26


class Dependent(NamedTuple):
    """A token and the position of its head. A sentence's root is its own head."""

    word: str
    tag: str
    head: int
    relation: str
    meaning: str = ""
    universal_tag: str = "X"


def picture_of_arcs(tokens: Sequence[Dependent]) -> Picture:
    """Draw a dependency parse. Its LaTeX needs `\\usepackage{tikz-dependency}`."""
    texts = {".tex": lambda: _latex(tokens), ".conllu": lambda: _conllu(tokens)}
    return Picture([_drawing(tokens)], texts=texts)


def _levels(tokens: Sequence[Dependent]) -> dict[int, int]:
    """How high each token's arrow runs: above all the shorter ones that it passes."""
    over_gap = [0] * len(tokens)
    levels = {}
    for i in sorted(range(len(tokens)), key=lambda i: abs(tokens[i].head - i)):
        left, right = sorted((i, tokens[i].head))
        levels[i] = 1 + max(over_gap[left:right], default=-1)
        over_gap[left:right] = [levels[i]] * (right - left)
    return levels


def _drawing(tokens: Sequence[Dependent]) -> Drawing:
    widths = [
        max(width_of(token.word, "word"), width_of(token.relation, "tag") + 12, 30) + 14
        for token in tokens
    ]
    edges = list(accumulate(widths, initial=float(MARGIN)))
    centres = [edge + width / 2 for edge, width in zip(edges, widths, strict=False)]
    levels = _levels(tokens)
    floor = 24 + _LEVEL * max(levels.values(), default=0)
    drawing = Drawing(edges[-1] + MARGIN, floor + 44)
    for i, token in enumerate(tokens):
        x = centres[i]
        drawing.texts.append(Text(x, floor + 12, token.word, "word"))
        drawing.texts.append(Text(x, floor + 30, token.tag, "tag"))
        if token.head == i:
            drawing.texts.append(Text(x, floor + 40, "root", "small"))
            continue
        start = centres[token.head] + (7 if i > token.head else -7)
        top = floor - _LEVEL * levels[i]
        drawing.lines += [Line(start, floor, start, top), Line(start, top, x, top)]
        drawing.lines.append(Line(x, top, x, floor))
        drawing.lines += [Line(x + side, floor - 7, x, floor) for side in (-3, 3)]
        drawing.texts.append(Text((start + x) / 2, top - 8, token.relation, "tag", token.meaning))
    return drawing


def _latex(tokens: Sequence[Dependent]) -> str:
    words = r" \& ".join(latex_text(t.word).replace(r"\&", r"\char38{}") for t in tokens)
    arrows = "".join(
        f"\\deproot{{{i + 1}}}{{root}}\n"
        if token.head == i
        else f"\\depedge{{{token.head + 1}}}{{{i + 1}}}{{{latex_text(token.relation)}}}\n"
        for i, token in enumerate(tokens)
    )
    text = f"\\begin{{deptext}}\n{words} \\\\\n\\end{{deptext}}\n"
    return fit_to_line(f"\\begin{{dependency}}\n{text}{arrows}\\end{{dependency}}")


def _conllu(tokens: Sequence[Dependent]) -> str:
    """A CoNLL-U sentence has one root, so we end one at any gap that no arrow crosses."""
    crossed = {gap for i, t in enumerate(tokens) for gap in range(min(i, t.head), max(i, t.head))}
    cuts = [0, *(i + 1 for i in range(len(tokens)) if i not in crossed)]
    lines = []
    for number, (start, end) in enumerate(pairwise(cuts), 1):
        sentence = tokens[start:end]
        lines += [f"# sent_id = {number}", f"# text = {' '.join(t.word for t in sentence)}"]
        for position, token in enumerate(sentence, 1):
            head = token.head - start + 1
            arrow = "0\troot" if head == position else f"{head}\t{token.relation}"
            tags = f"{token.universal_tag}\t{token.tag}"
            lines.append(f"{position}\t{token.word}\t_\t{tags}\t_\t{arrow}\t_\t_")
        lines.append("")
    return "".join(f"{line}\n" for line in lines)
