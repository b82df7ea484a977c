"""An audit's report as HTML. A notebook displays the same report that is saved to a file."""

import re
from datetime import datetime
from difflib import SequenceMatcher
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from grandma_lib import __version__
from grandma_lib.audit.changes import CONTROL, UNCHANGED, describe
from grandma_lib.audit.figure import draw
from grandma_lib.audit.flips import ranked
from grandma_lib.audit.result import AuditResult
from grandma_lib.audit.summary import summarise
from grandma_lib.core.errors import counted, shortened
from grandma_lib.show.page import Shown, table
from grandma_lib.show.reports import withdraw_report, write_report
from grandma_lib.show.theme import as_image
from grandma_lib.stats.words import in_points, meaning

_PAGE = "audit.html"
_TABLES = ("audit_changes.csv", "audit_flips.csv", "audit_classes.csv")
_TEXTS_SHOWN = 25
_CHARACTERS_SHOWN = 5000
_WORD_OR_CHARACTER = re.compile(r"\w+|.", re.DOTALL)
_ADVICE = """If the model will see text that is punctuated differently, such as transcripts or chat
messages, expect flip rates like these. If they are too high, start with the change at the top of
the figure. Either apply that change to every text, both in training and in use, or train the model
on texts of both kinds. Then audit it again."""


def report_html(result: AuditResult) -> str:
    """The summary and the figure, followed by each section that has something to show."""
    examples = _examples(result)
    sections = {
        "What to do": f"<p>{_ADVICE}</p>" if examples else "",
        "Each change": _changes(result),
        "Each class": _classes(result),
        "The clearest flips": examples,
        "How this was measured": _method(result),
    }
    parts = [summarise(result).html, as_image(draw(result))]
    parts += [f"<h2>{heading}</h2>{body}" for heading, body in sections.items() if body]
    return Shown("".join(parts), "")._repr_html_()


def write_audit(result: AuditResult, folder: Path) -> Path:
    """Write the report as a page that stands alone, and its tables beside it."""
    title = f"Does {result.name} depend on punctuation?"
    tables = dict(zip(_TABLES, (result.table, result.flips, result.by_class), strict=True))
    return write_report(folder / _PAGE, title, report_html(result), tables)


def withdraw_audit(folder: Path) -> None:
    """Set the folder's report aside, because a later audit has failed."""
    withdraw_report(folder / _PAGE, list(_TABLES), "this audit failed")


def _changes(result: AuditResult) -> str:
    rows = []
    for row in ranked(result.table).itertuples():
        rate = f"{row.flip_rate:.1%} ({row.flip_low:.1%} to {row.flip_high:.1%})"
        cells = {
            "Change": describe(row.change),
            "Altered texts that flip": f"{row.flips:,} of {row.changed:,}: {rate}",
        }
        if result.accuracy is not None:
            effect = f"{meaning(row)}: {in_points(row.difference, row.low, row.high)}"
            cells[f"Effect on {row.score.replace('_', ' ')}"] = effect
        rows.append(cells | result.kind.describe_change(row))
    return table(pd.DataFrame(rows)).html if rows else ""


def _classes(result: AuditResult) -> str:
    if result.by_class is None or result.unmeasured:
        return ""
    rows = [
        {
            "Class": row.label,
            "Recall on the original texts": f"{row.recall:.1%} of {row.texts:,}",
            "Change without punctuation": in_points(row.difference, row.low, row.high),
        }
        for row in result.by_class.query("change == 'stripped'").itertuples()
    ]
    return table(pd.DataFrame(rows)).html


def _examples(result: AuditResult) -> str:
    """Each text appears once, with its clearest flip. The controls are left out."""
    flips = result.flips[~result.flips["change"].isin([CONTROL, UNCHANGED])].drop_duplicates("text")
    if flips.empty:
        return ""
    shown = flips.head(_TEXTS_SHOWN)
    which = f" Here are the {len(shown)} clearest." if len(shown) < len(flips) else ""
    return (
        f"<p>Apart from the controls, the changes flipped {counted(len(flips), 'text')}.{which} "
        "<del>This</del> marks what was removed, and <ins>this</ins> what was added.</p>"
        f"<ol>{''.join(map(_flip, shown.itertuples()))}</ol>"
    )


def _flip(row: Any) -> str:
    place = f"row {getattr(row, 'source_row', row.row)}"
    answers = (
        f"<b>{escape(shortened(row.before, 200))}</b> became "
        f"<b>{escape(shortened(row.after, 200))}</b>"
    )
    return (
        f"<li>{_highlight_edits(row.text, row.changed_text)}<br>{answers} "
        f"({escape(describe(row.change))}; {place})</li>"
    )


def _method(result: AuditResult) -> str:
    method = (
        f"The model {result.model} was tested on {counted(result.texts, 'text')} from "
        f"{result.corpus} on {datetime.now().astimezone():%Y-%m-%d}, by grandma {__version__}. "
        "Each text was then changed in several ways, and given to the model again. A text flips "
        f"if {result.kind.flips_when}. Each flip rate counts only the texts that the "
        "change altered. The ranges in brackets are 95% confidence intervals."
    )
    if result.accuracy is not None:
        method += " A point is a percentage point, and recall is the accuracy within one class."
    return f"<p>{escape(method)}</p>"


def _highlight_edits(text: str, changed: str) -> str:
    """A text as HTML, with what a change removed and added. Long unchanged stretches are cut."""
    old = _WORD_OR_CHARACTER.findall(text[:_CHARACTERS_SHOWN])
    new = _WORD_OR_CHARACTER.findall(changed[:_CHARACTERS_SHOWN])
    html = ""
    for step, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        before = "".join(old[i:j])
        after = "".join(new[k:m])
        if step == "equal":
            html += escape(before if len(before) < 200 else f"{before[:80]} … {before[-80:]}")
        if step in ("delete", "replace"):
            html += f"<del>{escape(before)}</del>"
        if step in ("insert", "replace"):
            html += f"<ins>{escape(after)}</ins>"
    return html
