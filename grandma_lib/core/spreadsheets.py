"""Write CSV files that a spreadsheet shows correctly, without running any cell as a formula."""

import re
from pathlib import Path

import pandas as pd

from grandma_lib.core.cache import atomic_write

_FORMULA = r"\s*[=+\-@]"


def csv_text(frame: pd.DataFrame) -> str:
    """A table, without its index. Excel reads UTF-8 only after a byte-order mark."""
    safe = frame.map(_quote_formula).rename(columns=_quote_formula)
    text = safe.to_csv(index=False, lineterminator="\n")
    return text if text.isascii() else f"\ufeff{text}"


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table whole or not at all."""
    with atomic_write(path) as scratch:
        scratch.write_bytes(csv_text(frame).encode())


def _quote_formula(cell: object) -> object:
    """A spreadsheet would run a text such as =1+1. A leading apostrophe keeps it text."""
    risky = isinstance(cell, str) and re.match(_FORMULA, cell)
    return f"'{cell}" if risky and not re.fullmatch(r"[-+]?[\d.]+", str(cell)) else cell


def unquote_formula(cell: str) -> str:
    """Remove the apostrophe that `csv_text` puts before a formula."""
    return re.sub(f"^'(?={_FORMULA})", "", cell)
