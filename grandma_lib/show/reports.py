"""A report as one page with its tables beside it. The page lists the tables' checksums."""

import re
from html import escape, unescape
from pathlib import Path

import pandas as pd

from grandma_lib.core.cache import sha256_of
from grandma_lib.core.files import require_closed, set_aside
from grandma_lib.core.spreadsheets import write_csv
from grandma_lib.show.ownership import is_ours, set_aside_edited
from grandma_lib.show.page import write_document


def write_report(page: Path, title: str, body: str, tables: dict[str, pd.DataFrame | None]) -> Path:
    """Write a page, whose body is HTML, and beside it each table that is not None."""
    folder = page.parent
    names = [page.name, *tables]
    require_closed(folder, names)
    set_aside_edited(folder, names, _listed_checksums(page))
    items = ""
    for name, frame in tables.items():
        if frame is None:
            (folder / name).unlink(missing_ok=True)
        else:
            write_csv(frame, folder / name)
            items += f"<li>{escape(name)}: {sha256_of(folder / name)}</li>"
    body += f"<h2>The full tables, with their SHA-256</h2><ul>{items}</ul>"
    write_document(page, title, body)
    return page


def withdraw_report(page: Path, tables: list[str], reason: str) -> None:
    """After a failure, set the earlier report aside, so that nobody takes it for the new one."""
    folder = page.parent
    checksums = _listed_checksums(page)
    ours = [name for name in (page.name, *tables) if is_ours(folder / name, checksums.get(name))]
    if ours:
        set_aside(folder, ours, reason)


def _listed_checksums(page: Path) -> dict[str, str]:
    """The tables' checksums by their names. We do not trust those on a page that was edited."""
    if not is_ours(page):
        return {}
    items = re.findall(r"<li>([^<]+): ([0-9a-f]{64})</li>", page.read_text("utf-8"))
    return {unescape(name): checksum for name, checksum in items}
