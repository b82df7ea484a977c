"""Views of a parsed text, and of the library's own code. Each is a pure function."""

import inspect
import re
import textwrap
from html import escape
from typing import Any

from IPython.display import SVG, Markdown

from grandma_lib.data.tokens import Sentences
from grandma_lib.parsing import dependencies
from grandma_lib.show.page import Shown, say
from grandma_lib.trees.diff import Diff
from grandma_lib.trees.svg import picture, render
from grandma_lib.trees.tree import Tree


def scrolling(*pictures: str) -> str:
    """Pictures at full size: side by side if they fit, else one above the other."""
    inside = "".join(f'<div style="flex:none">{one}</div>' for one in pictures)
    return f'<div style="display:flex;flex-wrap:wrap;gap:0 24px;overflow-x:auto">{inside}</div>'


def side_by_side(diff: Diff) -> str:
    """A diff in the page's own colours, with labels that explain themselves on hover."""
    pictures = scrolling(*(render(drawing, themed=True) for drawing in diff.panels()))
    return f'<p class="grandma-summary"><b>{escape(diff.summary)}</b></p>{pictures}'


def numbered(tree: Tree) -> SVG:
    """A tree whose nodes carry their places in the traversal."""
    return SVG(picture(tree, numbered=True))


def traversal(tree: Tree, linked: bool = False) -> Shown:
    """The numbered symbols. If `linked`, with the tree: pointing at either lights up both."""
    symbols = tree.traversal()
    spans = (
        f'<span data-symbol="{i}" style="white-space:nowrap;margin-right:8px"><sub>{i + 1}</sub>'
        f"<code>{escape(symbol)}</code></span>"
        for i, symbol in enumerate(symbols)
    )
    html = f'<p style="line-height:2">{" ".join(spans)}</p>'
    if linked:
        ties = (f'[data-symbol="{i}"]' for i in range(len(symbols)))
        lit = ",".join(f".grandma-tied:has({tie}:hover) {tie}" for tie in ties)
        style = f"<style>{lit}{{outline:2px solid #d55e00;font-weight:bold}}</style>"
        drawn = scrolling(picture(tree, themed=True, numbered=True))
        html = f'<div class="grandma-tied">{style}{html}{drawn}</div>'
    return Shown(html, " ".join(symbols))


def arcs(text: Sentences, themed: bool = False) -> Any:
    """spaCy's dependencies, marks included, as an SVG or `themed` HTML; or how to install them."""
    from spacy import displacy

    if not dependencies.model_version():
        return say("No dependency view.", dependencies.MISSING)
    colours = {"color": "currentColor", "bg": "none"} if themed else {"color": "#111", "bg": "#fff"}
    options = {"collapse_punct": False, "distance": 100, "word_spacing": 25, **colours}
    [doc] = dependencies.dependency_docs([text])
    svg = displacy.render(doc, jupyter=False, options=options)
    svg = re.sub(r'(id="|arrow-)[0-9a-f]{32}', r"\1arcs", svg)  # displaCy's ids are random
    return Shown(scrolling(svg), "dependencies") if themed else SVG(svg)


def source(function: Any) -> Markdown:
    """The code that really runs, so that an equation beside it cannot drift away."""
    code = textwrap.dedent(inspect.getsource(function))
    return Markdown(f"```python\n# {function.__qualname__}\n{code}```")
