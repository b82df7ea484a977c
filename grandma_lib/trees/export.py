"""Trees as files: SVG, PNG, LaTeX `forest` and Penn brackets."""

import io
import re
from pathlib import Path

from grandma_lib.core.cache import replacing
from grandma_lib.core.errors import choose
from grandma_lib.trees.diff import Diff
from grandma_lib.trees.drawing import ACCENT, SIZES, Drawing, beside, panels
from grandma_lib.trees.svg import render
from grandma_lib.trees.tree import Tree

FORMATS = (".svg", ".png", ".tex", ".mrg")
_LATEX = {ord(c): f"\\{c}" for c in "&%$#_{}"} | str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)
_LIGATURE = re.compile(r"(?<=([-,'<>]))(?=\1)")  # where TeX would join two marks into another
# Without this, branches to a low mark cross its neighbours' labels.
_BRANCHES = "for tree={parent anchor=south, child anchor=north, text height=1.6ex}"


def latex_text(text: str) -> str:
    """Text that LaTeX will print as it is."""
    return r"\kern0pt{}".join(part.translate(_LATEX) for part in _LIGATURE.split(text)[::2])


def export(item: Tree | Diff, path: str | Path) -> None:
    """Write a tree to a file.

    Args:
        item: A tree, or a diff of two.
        path: The file. Its ending chooses the format: .svg, .png, .tex or .mrg.
    """
    data = as_bytes(item, Path(path).suffix.lower())
    with replacing(Path(path).expanduser()) as scratch:
        scratch.write_bytes(data)


def as_bytes(item: Tree | Diff, ending: str) -> bytes:
    """The contents of such a file."""
    choose("file ending", ending, FORMATS)
    if isinstance(item, Diff):
        trees = [item.a, item.b]
        drawing = beside(item.panels(), item.summary)
    else:
        trees = [item]
        drawing = panels([item])[0]
    if ending == ".png":
        return _png(drawing)
    if ending == ".svg":
        return render(drawing).encode()
    if ending == ".tex":
        bodies = (f"{_BRANCHES}\n{_forest(tree)}" for tree in trees)
        return "".join(f"\\begin{{forest}}\n{body}\n\\end{{forest}}\n" for body in bodies).encode()
    return "".join(f"{tree}\n" for tree in trees).encode()


def _forest(node: Tree, indent: str = "") -> str:
    label = f"{indent}[{{{latex_text(node.label)}}}"  # braces hide commas and brackets from forest
    if node.word is not None:
        return f"{label} [{{{latex_text(node.word)}}}, tier=word]]"
    return "\n".join([label, *(_forest(child, indent + "  ") for child in node.children)]) + "]"


def _png(drawing: Drawing) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(drawing.width / 72, drawing.height / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, drawing.width), ylim=(drawing.height, 0))
    axes.set_axis_off()
    for x1, y1, x2, y2, dotted in drawing.lines:
        axes.plot([x1, x2], [y1, y2], ":" if dotted else "-", color="0.45", linewidth=0.9)
    box = {"boxstyle": "round,pad=0.2", "facecolor": f"{ACCENT}2e", "edgecolor": ACCENT}
    for x, y, text, style, *_ in drawing.texts:
        axes.text(
            x,
            y,
            text,
            size=SIZES[style] * 0.95,
            parse_math=False,
            va="center_baseline",
            ha="left" if style == "title" else "center",
            weight="bold" if style in ("title", "boxed") else "normal",
            color="0.35" if style in ("tag", "small") else "0.07",
            bbox=box if style == "boxed" else None,
        )
    file = io.BytesIO()
    dpi = min(144, 72 * 16_000 / max(drawing.width, drawing.height))  # a whole review still fits
    figure.savefig(file, format="png", dpi=dpi, facecolor="white")
    return file.getvalue()
