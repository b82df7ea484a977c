"""Write trees, tables and figures to files."""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

from grandma_lib.core.cache import atomic_write
from grandma_lib.core.errors import GrandmaError, choose, shortened
from grandma_lib.show.page import table_file
from grandma_lib.trees.pictures import Picture, concatenate


def export(item: Any, path: str | Path) -> None:
    """Write trees, a table or a figure to a file.

    Args:
        item: A tree; what `diff`, `force`, `readings`, `odds`, `search` or `concordance` gave; or
            a list of these. Or a DataFrame, or a matplotlib figure.
        path: The file, whose ending chooses the format. Trees take .svg, .png, .pdf, .tex or .mrg,
            and hits and odds also .csv. A table takes .csv or .tex, and a figure .pdf, .svg or
            .png.
    """
    data = as_bytes(item, Path(path).suffix.lower())
    with atomic_write(Path(path).expanduser()) as scratch:
        scratch.write_bytes(data)


def as_bytes(item: Any, ending: str) -> bytes:
    """The contents of the file that `export` would write."""
    if isinstance(item, pd.DataFrame) and (ending == ".csv" or not _has_picture(item)):
        is_numbered = item.index.names == [None] and pd.api.types.is_integer_dtype(item.index)
        table = item if is_numbered else item.reset_index()
        return table_file(table, choose("table's file ending", ending, [".csv", ".tex"]))
    figures = sys.modules.get("matplotlib.figure")  # if it is not loaded, this is no figure
    if figures and isinstance(item, figures.Figure):
        from grandma_lib.show.theme import file_of  # loads matplotlib

        return file_of(item, choose("figure's file ending", ending, [".pdf", ".svg", ".png"]))
    return _picture(item).file(ending)


def _has_picture(item: Any) -> bool:
    return callable(getattr(item, "picture", None))


def _picture(item: Any) -> Picture:
    if _has_picture(item):
        return item.picture()
    if isinstance(item, list | tuple):
        return concatenate([_picture(part) for part in item])
    raise GrandmaError(
        f"{shortened(item)} cannot be exported. Give a tree, a list of trees, a DataFrame or a "
        "figure."
    )
