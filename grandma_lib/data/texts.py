"""A column of texts: which rows have one, their repair, and what the user should know of them."""

import operator
import re

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError, counted
from grandma_lib.data.columns import cell_text, mean_words, sample_cells
from grandma_lib.text.languages import ENGLISH, is_plainly_foreign
from grandma_lib.text.repair import (
    repair,
    tidy,
    undo_escapes,
    undo_misreading,
    writes_breaks_as_escapes,
)
from grandma_lib.text.stripping import find_marks

MAX_CHARACTERS = 1_000_000
MAX_LOADED = 500_000_000  # characters in all the texts of a corpus
_LEFT_AFTER_CLEANING = 0.2  # the share of cleaned texts that may keep a mark, such as a curly quote
# A byte that fitted no character, or Mac Roman's marks read as Windows-1252, or the reverse.
_GARBLED = re.compile("\ufffd|[a-z][ÕÓŽÈÖ]| [Ðñó] |nít\\b|[Ii]tís\\b")


def rows_with_text(column: pd.Series) -> np.ndarray:
    """The positions of the cells that hold anything to read. At least one must."""
    filled = np.zeros(len(column), dtype=bool)
    for row, text in enumerate(map(cell_text, column.array)):
        if len(text) > MAX_CHARACTERS:
            raise GrandmaError(
                f"Text {row + 1} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. "
                "Shorten it, look for an unclosed quote or, for a book, give unit='paragraph'."
            )
        filled[row] = text[:1].isalnum() or bool(repair(text))  # the first test saves time
    if not filled.any():
        raise GrandmaError(f"The column {column.name!r} holds no text. Fill it, or name another.")
    return np.flatnonzero(filled)


def is_row_of_totals(table: pd.DataFrame, text: int, row: int) -> bool:
    """Whether a row says "Total", as under a spreadsheet, and shares no value with another row."""
    if not re.fullmatch(r"(?i)\W*(grand )?(totals?|sum)\W*", cell_text(table.iloc[row, text])):
        return False
    cells = table.astype(str)
    shared = cells.eq(cells.iloc[row]).sum() > 1
    return table.shape[1] > 1 and not (shared & (cells.iloc[row] != "")).any()


def find_marked_column(
    table: pd.DataFrame, positions: dict[str, int], texts: pd.Series, is_named: bool
) -> str | None:
    """Another column of texts, if it has marks and the chosen texts seem to have lost theirs."""
    others = [table.iloc[:, i] for i in range(table.shape[1]) if i not in positions.values()]
    if not others or _share_with_marks(texts) > (0 if is_named else _LEFT_AFTER_CLEANING):
        return None
    for other in others:
        if mean_words(other) > mean_words(texts) / 2 and _share_with_marks(other) > 0.5:
            return str(other.name)
    return None


def _share_with_marks(column: pd.Series) -> float:
    return float(np.mean([bool(find_marks(str(cell)[:2000])) for cell in sample_cells(column)]))


def repair_column(column: pd.Series, notes: list[str]) -> list[str]:
    """The texts as their writers saw them, with a note of each kind of repair."""
    if sum(len(cell_text(cell)) for cell in column.array) > MAX_LOADED:
        raise GrandmaError(f"The texts pass the limit of {MAX_LOADED:,} characters. Set `rows`.")
    cells = list(map(cell_text, column.tolist()))
    every_break = writes_breaks_as_escapes(cells)
    decoded = list(map(undo_misreading, cells))
    unescaped = [undo_escapes(text, every_break) for text in decoded]
    if escaped := sum(map(operator.ne, decoded, unescaped)):
        notes.append(
            f"Turned escapes such as <br />, &amp; and \\n into text in {counted(escaped, 'row')}."
        )
    if misread := sum(map(operator.ne, cells, decoded)):
        notes.append(
            f"Repaired {counted(misread, 'text')} that had been wrongly decoded, as Ã© for é or a "
            "control character for a dash."
        )
    return list(map(tidy, unescaped))


def cautions(frame: pd.DataFrame, language: str) -> list[str]:
    """Warnings about repeated texts, tiny classes, a wrong encoding and a wrong language."""
    notes = []
    texts = frame["text"].tolist()
    hashes = pd.Series([hash(text.lower()) for text in texts], frame.index)
    if "split" in frame:
        tested = hashes[frame["split"] == "test"]
        if copies := tested.isin(hashes[frame["split"] == "train"]).sum():
            notes.append(f"{copies:,} test texts also occur in train. The given split leaves them.")
    elif copies := hashes.duplicated().sum():
        notes.append(
            f"{copies:,} texts repeat an earlier one. No random split separates the copies."
        )
    class_sizes = frame["label"].value_counts()
    for label, count in class_sizes.items():
        if label and count < max(10, class_sizes.mean() / 20):
            harm = "it is too small to split" if count < 2 else "its scores will be noisy"
            notes.append(
                f"The class {label!r} is tiny ({counted(count, 'row')}), so {harm}. "
                "`mapping` can merge it or leave it out."
            )
    if garbled := sum(not text.isascii() and bool(_GARBLED.search(text)) for text in texts):
        notes.append(
            f"Signs of wrong decoding, such as \ufffd or donÕt, remain in "
            f"{counted(garbled, 'text')}. If the file is not UTF-8, name its `encoding`."
        )
    if language == ENGLISH and is_plainly_foreign(texts):
        notes.append(
            "The texts seem not to be English. Give `language`, for its own rules and vectors."
        )
    return notes
