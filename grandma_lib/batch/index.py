"""The pages that say what made an output folder, and that lead to all its other pages."""

import json
from collections.abc import Iterable
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from grandma_lib.batch.notebooks import read_notebook
from grandma_lib.batch.pages import write_page
from grandma_lib.batch.record import RECORD_FILE, Entry, Record, read_record
from grandma_lib.core.files import set_aside
from grandma_lib.show.page import is_our_page, write_document

INDEX = "index.html"
_SUMS_SHOWN = 20


def write_pages(folder: Path, record: Record, up: bool) -> list[str]:
    """Write a page for each executed notebook, and return their names. A run gets an index too."""
    entries = {
        name: one for name, one in record.notebooks.items() if (folder / f"{name}.ipynb").exists()
    }
    for name, entry in entries.items():
        footer = f"<h2>What made this page</h2>{_made_by(entry)}"
        write_page(
            read_notebook(folder / f"{name}.ipynb"), folder / f"{name}.html", list(entries), footer
        )
    if not record.batch:
        back = f'<p><a href="../{INDEX}">All the runs of this batch</a></p>' if up else ""
        records = (
            f"<details><summary>{escape(name)}</summary>{_made_by(entry)}</details>"
            for name, entry in entries.items()
        )
        body = f"{back}<p>{_links(folder, '.', entries)}</p><h2>What made these pages</h2>"
        write_document(folder / INDEX, "A run of the notebooks", body + "".join(records))
    return list(entries)


def write_batch_index(out: Path) -> None:
    """The results of a batch's finished runs side by side, and a line for each run."""
    from grandma_lib.batch.comparison import side_by_side  # takes seconds to import

    record = read_record(out)
    batch = record.batch
    assert batch
    lines = []
    for member in batch.members:
        entries = read_record(out / member.folder).notebooks
        seconds = sum(entry.seconds for entry in entries.values())
        outcome = f"{_links(out, member.folder, entries)} ({seconds:,.0f} s)"
        if member.failure:
            outcome = f"<b>Failed.</b> {escape(member.failure)}"
        lines.append(f"<tr><td>{escape(str(member.value))}</td><td>{outcome}</td></tr>")
    finished = [member for member in batch.members if not member.failure]
    body = (
        f"<p>{len(finished)} of {len(batch.members)} runs finished.</p>"
        f"<table><tr><th>{escape(batch.each)}</th><th>Pages</th></tr>{''.join(lines)}</table>"
        f"<p>{_links(out, '.', record.notebooks)}</p>{side_by_side(out, batch)}"
        "<h2>What made this page</h2><p>Every run had these parameters: "
        f"{_spelt(batch.parameters)}. Each run's own pages give the rest. "
        "<code>grandma repeat FOLDER</code> runs them again.</p>"
    )
    if (out / INDEX).exists() and not is_our_page(out / INDEX):
        set_aside(out, [INDEX], f"{INDEX} was written or edited by you")
    write_document(out / INDEX, f"A run for each {batch.each}", body)


def _links(out: Path, folder: str, entries: Iterable[str]) -> str:
    pages = {name: f"{name}.html" for name in entries}
    pages |= {} if folder == "." else {"record": INDEX}
    return " · ".join(
        f'<a href="{quote(f"{folder}/{page}")}">{escape(name)}</a>'
        for name, page in pages.items()
        if (out / folder / page).is_file()
    )


def _spelt(values: dict[str, Any]) -> str:
    pairs = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items())
    return escape(", ".join(pairs)) or "the defaults"


def _made_by(entry: Entry) -> str:
    sums = {f"SHA-256 of {escape(file)}": escape(digest) for file, digest in entry.sums.items()}
    further = len(sums) - _SUMS_SHOWN
    facts = {
        "Parameters": _spelt(entry.parameters),
        **dict(islice(sums.items(), _SUMS_SHOWN)),
        "Further files": f"{further:,}, whose sums are in {RECORD_FILE}" if further > 0 else "",
        "Columns": _spelt(entry.columns) if entry.columns else "",
        "Versions": escape(", ".join(map(" ".join, entry.versions.items()))),
        "Time": entry.finished and escape(f"{entry.seconds:,.0f} s, ending {entry.finished}"),
        "To repeat it": "<code>grandma repeat FOLDER</code>, where FOLDER holds this page",
    }
    items = "".join(f"<li><b>{name}:</b> {fact}</li>" for name, fact in facts.items() if fact)
    return f'<ul style="overflow-wrap:anywhere">{items}</ul>'
