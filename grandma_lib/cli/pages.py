"""Executed notebooks as linked HTML pages that need no kernel and no network."""

import copy
import html
import io
import re
from base64 import b64encode
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbconvert import HTMLExporter

from grandma_lib.core.cache import key_of, replacing

_WIDGET = "application/vnd.jupyter.widget-view+json"
_STYLE = """<style>
main, nav {max-width: 1080px; margin: auto} nav {padding: 12px; font: 15px sans-serif}
nav a {margin-right: 16px} .jp-InputPrompt, .jp-OutputPrompt {display: none !important}
.jp-RenderedMarkdown p, .jp-RenderedMarkdown li {max-width: 52em}
details {margin-bottom: 1.2em}
.jp-RenderedMarkdown pre, .jp-RenderedMarkdown pre span {font-family: monospace !important}
</style>"""


def digest_of(notebook: Any) -> str:
    """Changes when someone edits a cell."""
    return key_of([cell.source for cell in notebook.cells])


def without_widgets(notebook: Any) -> Any:
    """A copy in which each widget, dead without its kernel, is just its one-line description."""
    notebook = copy.deepcopy(notebook)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(_WIDGET, None)
    return notebook


def write_page(notebook: Any, path: Path, neighbours: list[str]) -> None:
    """One page, with links to the others of its run."""
    notebook = without_widgets(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\$\$(.+?)\$\$", _formula, cell.source, flags=re.DOTALL)
            for name in neighbours:
                cell.source = cell.source.replace(f"]({name}.ipynb", f"]({name}.html")
    page, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": path.stem}})
    head, body = page.split("</head>", 1)
    head = re.sub(r"<script\b.*?</script>", "", head, flags=re.DOTALL)  # all of them load from CDNs
    links = "".join(f'<a href="{quote(n)}.html">{html.escape(n)}</a>' for n in neighbours)
    body = body.replace("<main>", f"<nav>{links}</nav><main>", 1)
    with replacing(path) as scratch:
        scratch.write_bytes(f"{head}{_STYLE}</head>{body}".encode())


def _formula(found: re.Match[str]) -> str:
    """A displayed formula as a picture, since MathJax would need the network."""
    from matplotlib import mathtext
    from matplotlib.font_manager import FontProperties

    formula = " ".join(found[1].split())
    picture = io.BytesIO()
    font = FontProperties(size=14, math_fontfamily="cm")
    try:
        mathtext.math_to_image(f"${formula}$", picture, font, format="svg")
    except ValueError:  # more LaTeX than matplotlib knows: the page shows its source
        return f"`{formula}`"
    source = f"data:image/svg+xml;base64,{b64encode(picture.getvalue()).decode()}"
    return f'<p style="text-align:center"><img alt="{html.escape(formula)}" src="{source}"></p>'
