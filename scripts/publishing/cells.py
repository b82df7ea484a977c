"""Reading a published table, and laying it out for a page."""

from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[2]


def published(name: str) -> pd.DataFrame:
    """A table in figures/."""
    return pd.read_csv(ROOT / "figures" / f"{name}.csv")


def shares(table: pd.DataFrame) -> list[str]:
    """Each row's share and interval, in per cent."""
    return [f"{r.share:.0%} ({100 * r.low:.0f} to {100 * r.high:.0f})" for r in table.itertuples()]


def grid(table: pd.DataFrame, rows: list[str], columns: str, cells: list[str]) -> pd.DataFrame:
    """Cells by row and column, each in the order in which it first comes."""
    wide = table.assign(cell=cells).pivot_table("cell", rows, columns, "first", sort=False)
    return wide.fillna("").reset_index()
