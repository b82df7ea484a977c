"""The index of an output folder, and the account on each page of what made it."""

import json
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from grandma_lib.batch.record import RECORD_FILE, FolderRecord, NotebookRun, read_record
from grandma_lib.show.ownership import set_aside_edited
from grandma_lib.show.page import write_document

INDEX = "index.html"
_SUMS_SHOWN = 20


def write_run_index(folder: Path, record: FolderRecord, is_batch_member: bool) -> None:
    """Write the index of a single run: a link to each page, and what made it."""
    body = f'<p><a href="../{INDEX}">All the runs of this batch</a></p>' if is_batch_member else ""
    body += f"<p>{_links(folder, '.', record.notebooks)}</p><h2>What made these pages</h2>"
    for name, run in record.notebooks.items():
        if (folder / f"{name}.html").exists():
            body += f"<details><summary>{escape(name)}</summary>{provenance(run)}</details>"
    write_document(folder / INDEX, "A run of the notebooks", body)


def write_batch_index(out: Path) -> None:
    """Write the index of a batch: a line for each run, and their results side by side."""
    from grandma_lib.batch.comparison import side_by_side  # takes seconds to import

    record = read_record(out)
    batch = record.batch
    assert batch
    rows = ""
    for member in batch.members:
        if member.failure:
            outcome = f"<b>Failed.</b> {escape(member.failure)}"
        else:
            runs = read_record(out / member.folder).notebooks
            seconds = sum(run.seconds for run in runs.values())
            outcome = f"{_links(out, member.folder, runs)} ({seconds:,.0f} s)"
        rows += f"<tr><td>{escape(str(member.value))}</td><td>{outcome}</td></tr>"
    finished = [member for member in batch.members if not member.failure]
    body = (
        f"<p>{len(finished)} of {len(batch.members)} runs finished.</p>"
        f"<table><tr><th>{escape(batch.each)}</th><th>Pages</th></tr>{rows}</table>"
        f"<p>{_links(out, '.', record.notebooks)}</p>{side_by_side(out, batch)}"
        "<h2>What made this page</h2><p>Every run had these parameters: "
        f"{_assignments(batch.parameters)}. Each run's own pages give the rest. "
        "<code>grandma repeat FOLDER</code> runs them again.</p>"
    )
    set_aside_edited(out, [INDEX], {})
    write_document(out / INDEX, f"A run for each {batch.each}", body)


def _links(out: Path, folder: str, notebooks: Iterable[str]) -> str:
    """Links from `out` to the pages of these notebooks in `folder`, as far as they exist."""
    pages = {name: f"{name}.html" for name in notebooks}
    if folder != ".":
        pages["record"] = INDEX
    return " · ".join(
        f'<a href="{quote(f"{folder}/{page}")}">{escape(name)}</a>'
        for name, page in pages.items()
        if (out / folder / page).is_file()
    )


def _assignments(values: dict[str, Any]) -> str:
    pairs = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items())
    return escape(", ".join(pairs)) or "the defaults"


def provenance(run: NotebookRun) -> str:
    """A run's record as an HTML list."""
    facts = {"Parameters": _assignments(run.parameters)}
    for file in list(run.sums)[:_SUMS_SHOWN]:
        facts[f"SHA-256 of {escape(file)}"] = escape(run.sums[file])
    if len(run.sums) > _SUMS_SHOWN:
        facts["Further files"] = f"{len(run.sums) - _SUMS_SHOWN:,}, whose sums are in {RECORD_FILE}"
    if run.columns:
        facts["Columns"] = _assignments(run.columns)
    if run.versions:
        facts["Versions"] = escape(", ".join(map(" ".join, run.versions.items())))
    if run.finished:
        facts["Time"] = escape(f"{run.seconds:,.0f} s, ending {run.finished}")
    facts["To repeat it"] = "<code>grandma repeat FOLDER</code>, where FOLDER holds this page"
    items = "".join(f"<li><b>{name}:</b> {fact}</li>" for name, fact in facts.items())
    return f'<ul style="overflow-wrap:anywhere">{items}</ul>'
