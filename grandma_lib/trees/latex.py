"""Trees as LaTeX, which needs `\\usepackage{forest}`."""

import re
import warnings
from collections.abc import Sequence

from grandma_lib.core.errors import GrandmaWarning
from grandma_lib.show.fonts import latex_text
from grandma_lib.trees.layout import DisplayNode

# Without this, branches to a low mark cross its neighbours' labels.
_BRANCHES = "for tree={parent anchor=south, child anchor=north, text height=1.6ex}"
_BOX = "draw=orange, fill=orange!15, rounded corners=2pt"
_ROOF = r"edge path={\noexpand\path[draw] (.north west)--(!u.south)--(.north east)--cycle;}"


def warn_of_codes(latex: str) -> None:
    """Tell the user which characters may be printed as their codes."""
    if missing := dict.fromkeys(re.findall(r"\\iffontchar\\font\d+ (.)", latex)):
        warnings.warn(
            f"LaTeX will print a code in place of {' '.join(missing)}, unless it is XeLaTeX or "
            "LuaLaTeX with a font that has them. SVG keeps every character.",
            GrandmaWarning,
            stacklevel=2,
        )


def heading(text: str) -> str:
    """Each line of a text in bold."""
    lines = map(latex_text, text.splitlines())
    return "".join(f"\\par\\noindent\\textbf{{{line}}}\\par\n" for line in lines)


def fit_to_line(latex: str) -> str:
    """A picture, shrunk to the line if it is wider."""
    width = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
    return f"\\noindent\\resizebox{{{width}}}{{!}}{{%\n{latex}}}\\par\n"


def forests(roots: Sequence[DisplayNode], titles: Sequence[str], numbered: bool) -> str:
    """Each tree under its title."""
    return "".join(
        heading(title)
        + fit_to_line(
            f"\\begin{{forest}}\n{_BRANCHES}\n{_forest_brackets(root, numbered)}\n\\end{{forest}}"
        )
        for root, title in zip(roots, titles, strict=True)
    )


def _forest_brackets(node: DisplayNode, numbered: bool, indent: str = "") -> str:
    number = f"$_{{{node.note}}}$" if numbered else ""
    # Braces hide commas and brackets from forest.
    label = f"{indent}[{{{latex_text(node.label)}{number}}}" + (f", {_BOX}" if node.boxed else "")
    if node.words is not None:
        roof = f", {_ROOF}" if node.phrase else ""
        return f"{label} [{{{latex_text(node.words)}}}, tier=word{roof}]]"
    inside = (_forest_brackets(child, numbered, indent + "  ") for child in node.children)
    return "\n".join([label, *inside]) + "]"
