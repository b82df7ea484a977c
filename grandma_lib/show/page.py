"""Sentences and tables for pages and for files. A user's text is never read as markup."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from grandma_lib.core.cache import atomic_write
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.spreadsheets import csv_text
from grandma_lib.show.fonts import latex_text
from grandma_lib.show.ownership import seal_page

_DOCUMENT = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>body {{font: 15px/1.5 sans-serif; max-width: 70em; margin: auto; padding: 1em}}
table {{border-collapse: collapse}} img {{max-width: 100%}} td, li, h1 {{overflow-wrap: anywhere}}
td, th {{padding: 3px 9px; border-bottom: 1px solid #ddd; vertical-align: top; text-align: left}}
del, ins {{padding: 0 3px; font-weight: bold; text-decoration: none}} ol li {{margin: 8px 0}}
del {{background: #f6c9a8; outline: 1px dashed #d55e00}} ins {{background: #b5dcf2}}
@media (max-width: 600px) {{table {{font-size: 12px}} td, th {{padding: 2px 3px}}}}
</style><h1>{title}</h1>{body}</html>"""


@dataclass(frozen=True, repr=False)
class Shown:
    """Something to display, as HTML and as plain text."""

    html: str
    plain: str

    def __repr__(self) -> str:
        return self.plain

    def _repr_html_(self) -> str:
        # The classes keep MathJax from reading "$5 or $6" as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{self.html}</div>'


def say(headline: str, *details: str) -> Shown:
    """Show a computed finding, set off from the fixed prose.

    Args:
        headline: A sentence, shown in bold.
        *details: Further sentences, shown as a list.
    """
    items = "".join(f"<li>{escape(detail)}</li>" for detail in details)
    style = "border-left:4px solid #0072b2;padding:2px 12px;max-width:52em"
    bullets = f"<ul>{items}</ul>" if items else ""
    html = f'<div style="{style}"><p><b>{escape(headline)}</b></p>{bullets}</div>'
    return Shown(html, "\n".join([headline, *details]))


def paragraph(text: str) -> Shown:
    """A line of ordinary text."""
    return Shown(f"<p>{escape(text)}</p>", text)


def folded(headline: str, *details: str) -> Shown:
    """A plain headline that shows its details when it is clicked."""
    items = "".join(f"<li>{escape(detail)}</li>" for detail in details)
    html = f"<details><summary>{escape(headline)}</summary><ul>{items}</ul></details>"
    return Shown(html, "\n".join([headline, *details]))


def together(*parts: Shown) -> Shown:
    """Several things to display, one below the other."""
    return Shown("".join(part.html for part in parts), "\n".join(part.plain for part in parts))


def listed(parts: Sequence[str]) -> str:
    """Join words into a list such as "a, b and c"."""
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def guarded(view: Callable[[], str]) -> str:
    """The HTML of a view or, if the user's input makes it fail, the error message."""
    try:
        html = view()
    except GrandmaError as error:
        html = say(str(error)).html
    return Shown(html, "")._repr_html_()


def aside(*sentences: str) -> str:
    """A quiet line of help in a widget."""
    return f'<p class="grandma-quiet">{escape(" ".join(filter(None, sentences)))}</p>'


def shown_as(value: object, digits: int, longest: int | None = None) -> str:
    """A value as a table shows it. A number that rounds to zero has no minus sign."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    text = f"{value:z.{digits}f}" if isinstance(value, float) else str(value)
    return text if longest is None or len(text) <= longest else f"{text[:longest]}…"


def table(frame: pd.DataFrame, digits: int = 3, longest: int = 300) -> Shown:
    """Show a table with no index, words to the left and numbers to the right.

    Args:
        frame: The table.
        digits: How many decimals to show.
        longest: How many characters of a cell to show.
    """
    shown = _as_text(frame, digits, longest)
    names = [_column_name(name) for name in frame.columns]
    rows = [names, *shown.to_numpy()]
    sides = ["right" if pd.api.types.is_numeric_dtype(kind) else "left" for kind in frame.dtypes]

    def cell(side: str, text: object) -> str:
        words = escape(str(text)).replace("\n", " ")
        no_wrap = ";white-space:nowrap" if side == "right" else ""  # 110 must never read as 11
        return f'<div style="text-align:{side}{no_wrap}">{words}</div>'

    cells = pd.DataFrame({i: shown[i].map(partial(cell, side)) for i, side in enumerate(sides)})
    cells.columns = [
        cell("left" if side == "left" else "end", name)
        for side, name in zip(sides, names, strict=True)
    ]
    html = cells.to_html(index=False, escape=False, border=0)
    return Shown(html, "\n".join(" | ".join(row) for row in rows))


def _column_name(name: object) -> str:
    """A column of several header rows, such as ("x", "mean"), is called "x mean"."""
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def _as_text(frame: pd.DataFrame, digits: int, longest: int | None = None) -> pd.DataFrame:
    """Each cell as text. The columns are numbered, because two of them may share a name."""
    rows = [
        [shown_as(value, digits, longest) for value in row] for row in frame.itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=range(frame.shape[1]), dtype=object)


def shaded(tokens: Sequence[str], weights: Any) -> Shown:
    """Show tokens, each darker and more heavily underlined the more weight it has.

    Args:
        tokens: A text's tokens.
        weights: A number for each, such as its share of a model's attention.
    """
    top = max(weights, default=1) or 1
    spans = [
        f'<span title="{weight:.2f}" style="background:rgba(230,159,0,{0.7 * weight / top:.2f});'
        f'border-bottom:{round(4 * weight / top)}px solid #d55e00">{escape(token)}</span>'
        for token, weight in zip(tokens, weights, strict=False)
    ]
    return Shown(f'<p style="line-height:2">{" ".join(spans)}</p>', " ".join(tokens))


def table_file(frame: pd.DataFrame, ending: str) -> bytes:
    """A table as .csv, or as .tex: a LaTeX tabular that needs no package."""
    if ending == ".csv":
        return csv_text(frame).encode()

    def escaped(cell: object) -> str:
        return f"{{{latex_text(str(cell))}}}"  # pandas' own escapes leave out < and [

    header = frame.rename(columns=escaped).columns  # this renames every level of a MultiIndex
    header = header.set_names([None] * header.nlevels)
    cells = _as_text(frame, 3).map(escaped).set_axis(header, axis=1)
    sides = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in frame.dtypes)
    text = cells.to_latex(index=False, column_format=sides, multicolumn_format="c")
    return re.sub(r"\\(top|mid|bottom)rule", r"\\hline", text).encode()


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write a table as CSV, or as LaTeX if the name ends in .tex."""
    with atomic_write(Path(path)) as scratch:
        scratch.write_bytes(table_file(frame, Path(path).suffix))


def write_document(path: Path, title: str, body: str) -> None:
    """Write a page that needs no other file. The body is HTML."""
    page = _DOCUMENT.format(title=escape(title), body=body).encode(errors="replace")
    with atomic_write(path) as scratch:
        scratch.write_bytes(seal_page(page))
