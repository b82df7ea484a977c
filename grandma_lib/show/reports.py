"""A report as one page and its tables. Only files that we wrote, and nobody changed, give way."""

from html import escape
from pathlib import Path

import pandas as pd

from grandma_lib.core.cache import sha256_of
from grandma_lib.core.files import require_closed, set_aside
from grandma_lib.core.spreadsheets import write_csv
from grandma_lib.show.page import is_our_page, write_document


def write_report(page: Path, title: str, body: str, tables: dict[str, pd.DataFrame | None]) -> Path:
    """Write a page, whose body is HTML, and beside it each table that is not None."""
    folder = page.parent
    present = [name for name in (page.name, *tables) if (folder / name).exists()]
    require_closed(folder, present)
    if foreign := [name for name in present if not _is_ours(page, name)]:
        set_aside(folder, foreign, f"{foreign[0]} was written or edited by you")
    sums = ""
    for name, frame in tables.items():
        if frame is None:
            (folder / name).unlink(missing_ok=True)
        else:
            write_csv(frame, folder / name)
            sums += f"<li>{escape(name)}: {sha256_of(folder / name)}</li>"
    write_document(
        page, title, f"{body}<h2>The full tables, with their SHA-256</h2><ul>{sums}</ul>"
    )
    return page


def withdraw_report(page: Path, tables: list[str], reason: str) -> None:
    """After a failure, set an earlier report aside, lest it pass for the result."""
    if ours := [name for name in (page.name, *tables) if _is_ours(page, name)]:
        set_aside(page.parent, ours, reason)


def _is_ours(page: Path, name: str) -> bool:
    """The page vouches for itself, and for each table by its sum."""
    file = page.with_name(name)
    if not (file.is_file() and page.is_file() and is_our_page(page)):
        return False
    return file == page or sha256_of(file).encode() in page.read_bytes()
