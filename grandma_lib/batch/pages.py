"""Executed notebooks as linked HTML pages that need no kernel and no network."""

import copy
import html
import io
import re
from base64 import b64encode
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbconvert import HTMLExporter

from grandma_lib.batch.notebooks import metadata_of, tags_of
from grandma_lib.core.cache import atomic_write

_WIDGET = "application/vnd.jupyter.widget-view+json"
_LINK = re.compile(r"(Next: )?\[([^]]*)\]\(([\w.-]+)\.ipynb\)")
_FOLDED = {"parameters": "The parameters", "injected-parameters": "The values given for this run"}
_STYLE = Path(__file__).with_name("pages.css").read_text("utf-8")


def without_widgets(notebook: Any) -> Any:
    """A copy with a line of text in place of each widget, which cannot work without its kernel."""
    notebook = copy.deepcopy(notebook)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(_WIDGET, None)
    return notebook


def write_page(notebook: Any, path: Path, neighbours: list[str], footer: str = "") -> None:
    """Write one page, with links to the index and to its neighbours. The footer is HTML."""
    notebook = without_widgets(notebook)
    if metadata_of(notebook).get("is_report"):
        _put_answer_first(notebook)
    for cell in notebook.cells:
        _adapt_cell(cell, neighbours)
    resources = {"metadata": {"name": _title(notebook, path)}}
    page, _ = _exporter().from_notebook_node(notebook, resources)

    head, body = page.split("</head>", 1)
    head = re.sub(r"<script\b.*?</script>", "", head, flags=re.DOTALL)  # all of them load from CDNs
    names = ["index", *neighbours]
    links = "".join(f'<a href="{quote(name)}.html">{html.escape(name)}</a>' for name in names)
    body = body.replace("<main>", f"<nav>{links}</nav><main>", 1)
    before, _, after = body.rpartition("</main>")
    body = f"{before}</main><footer>{footer}</footer>{after}"
    with atomic_write(path) as scratch:
        scratch.write_text(f"{head}<style>{_STYLE}</style></head>{body}", "utf-8", errors="replace")


def _adapt_cell(cell: Any, neighbours: list[str]) -> None:
    """Change a cell, in place, into what a reader of the page should see."""
    summaries = [_FOLDED[tag] for tag in tags_of(cell) if tag in _FOLDED]
    is_collapsed = cell.metadata.get("jupyter", {}).get("source_hidden", False)
    if cell.cell_type == "markdown":
        cell.source = re.sub(r"\$\$(.+?)\$\$", _formula, cell.source, flags=re.DOTALL)
        cell.source = _LINK.sub(partial(_page_link, neighbours), cell.source)
    elif summaries:
        _fold(cell, summaries[0])
    elif is_collapsed:
        cell.metadata["transient"] = {"remove_source": True}
    for output in cell.get("outputs", []):
        _picture_as_html(output.get("data", {}), output.get("metadata", {}))


def _put_answer_first(notebook: Any) -> None:
    """Move the answer's output up to just below the title."""
    title, *rest = notebook.cells
    answers = [cell for cell in rest if "answer" in tags_of(cell)]
    for cell in answers:
        cell.metadata["transient"] = {"remove_source": True}
    notebook.cells = [title, *answers, *(cell for cell in rest if cell not in answers)]


@cache
def _exporter() -> HTMLExporter:
    return HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)


def _page_link(neighbours: list[str], link: re.Match[str]) -> str:
    """A link to a notebook leads to its page. If it has none here, only its words stay."""
    lead, words, name = link.groups("")
    if name in neighbours:
        return f"{lead}[{words}]({name}.html)"
    return "" if lead else words


def _title(notebook: Any, path: Path) -> str:
    first = next((cell.source for cell in notebook.cells if cell.cell_type == "markdown"), "")
    heading = re.match("# (.+)", first)
    return heading[1] if heading else path.stem


def _fold(cell: Any, summary: str) -> None:
    """A reader of the page has no use for the parameters, so they open on a click."""
    code = html.escape(cell.source).replace("\n", "&#10;").replace("$", "&#36;")
    cell.source = f"<details><summary>{summary}</summary><pre>{code}</pre></details>"
    cell.cell_type = "markdown"
    for key in ("outputs", "execution_count"):
        cell.pop(key, None)


def _picture_as_html(data: dict[str, Any], metadata: dict[str, Any]) -> None:
    """Give a picture its alt text. A narrow page shrinks a figure, but scrolls a large tree."""
    about = metadata.get("image/png", {})
    if "image/svg+xml" in data and "text/html" not in data:
        drawing = b64encode(data["image/svg+xml"].encode()).decode()
        alt = html.escape(data.get("text/plain", "")[:300])
        source = f"data:image/svg+xml;base64,{drawing}"
        size = f'style="--width:{int(about.get("width", 0))}px"'
        data["text/html"] = f'<img class="grandma-tree" {size} alt="{alt}" src="{source}">'
    elif "alt" in about:
        source = f"data:image/png;base64,{data['image/png']}"
        alt = html.escape(about["alt"])
        data["text/html"] = f'<img alt="{alt}" width="{int(about["width"])}" src="{source}">'


def _formula(match: re.Match[str]) -> str:
    """A displayed formula as a picture, since MathJax would need the network."""
    from matplotlib import mathtext
    from matplotlib.font_manager import FontProperties

    formula = " ".join(match[1].split())
    picture = io.BytesIO()
    font = FontProperties(size=14, math_fontfamily="cm")
    try:
        mathtext.math_to_image(f"${formula}$", picture, font, format="svg")
    except ValueError:  # more LaTeX than matplotlib knows: the page shows its source
        return f"`{formula}`"
    source = f"data:image/svg+xml;base64,{b64encode(picture.getvalue()).decode()}"
    return f'<p style="text-align:center"><img alt="{html.escape(formula)}" src="{source}"></p>'
