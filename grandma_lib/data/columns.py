"""Find the text, label and group columns of a table, by the rules in the manual."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import regex

from grandma_lib.core.decoding import TextFile
from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.core.files import File
from grandma_lib.text.scanner import UNSPACED

Column = str | int | None
MAX_CLASSES = 1000
_FAMILIAR = {
    "text": "((review|comment|tweet|message|post)(text|body)?"
    "|text|sentence|utterance|quote|content|body|feedback)s?",
    "label": "labels?|class|sentiment|polarity|emotion|intent|stance|(star)?rating|stars|overall"
    "|target|fresh(ness)?|(dialog(ue)?|speech)?act",
    "group": "(author|writer|user|reviewer|critic|speaker|customer|participant|respondent"
    "|dialog(ue)?|conv(ersation)?|chat|thread)(id|name)?",
    "split": "split|part|partition|set|subset",
    "other": r".*(label|sentiment|rating)[s\d]?|category|score",  # these only show a header row
}
_WORD = regex.compile(rf"{UNSPACED}{{1,3}}|\p{{L}}\S*")  # three Chinese characters count as one
_SAMPLE = 500  # rows in which words are counted


class AmbiguousLabels(GrandmaError):
    """The labels can be read in two ways, and the user must say which is meant."""


class UnclearColumn(GrandmaError):
    """The user must say which of these `columns` holds the texts."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


def plain_name(name: object) -> str:
    """A heading in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def is_familiar(name: object, *roles: str) -> bool:
    """Whether this is a usual name for a column in one of these roles, such as "text"."""
    return any(re.fullmatch(_FAMILIAR[role], plain_name(name)) for role in roles)


def need_columns(table: pd.DataFrame, columns: Sequence[str], name: str, remedy: str) -> None:
    """Refuse a table that lacks one of these columns."""
    if lacking := [column for column in columns if column not in table]:
        raise GrandmaError(f"{name} lacks the column {lacking[0]!r}. {remedy}")


def find_column(table: pd.DataFrame, role: str, wanted: Column, taken: Collection[int] = ()) -> int:
    """The position of a column that the user named, in any letter case, or numbered from 0.

    If they named none, the rules find the text or the label among the columns not yet `taken`.
    """
    if not len(table):
        raise GrandmaError("No row was found: the table is empty. Give a file with texts in it.")
    if wanted is None:
        return _text_column(table, taken) if role == "text" else _label_column(table, taken)
    names = list(map(str, table.columns))
    matches = [i for i, name in enumerate(names) if name == str(wanted)]
    if not matches and plain_name(wanted):  # a name such as `%` must match exactly
        matches = [i for i, name in enumerate(names) if plain_name(name) == plain_name(wanted)]
    if not matches and str(wanted).isdecimal() and int(wanted) < len(names):
        matches = [int(wanted)]
    if len(matches) != 1:
        cause = "several columns have that name" if matches else "there is no such column"
        raise GrandmaError(f"{role} is {wanted!r}, but {cause}. The columns are {names}.")
    return matches[0]


def _text_column(table: pd.DataFrame, taken: Collection[int]) -> int:
    """The column called `text`, or else the one that clearly has the most words."""
    names = {i: name for i, name in enumerate(table.columns) if i not in taken}
    names = {i: name for i, name in names.items() if not is_familiar(name, "label")}
    candidates = [i for i in names if plain_name(names[i]) in ("text", "texts")]
    if not candidates:
        words = {i: mean_words(table.iloc[:, i]) for i in names}
        most = max(words.values(), default=0)
        if not most:
            raise GrandmaError(f"No texts were found: {_examples(table)}. Name the `text` column.")
        if familiar := [i for i in names if is_familiar(names[i], "text")]:
            wordiest = [i for i in names if words[i] == most]
            candidates = [i for i in wordiest if i in familiar] or wordiest + familiar
        else:
            candidates = [i for i in names if 2 * words[i] > most]
    if len(candidates) > 1:
        columns = [str(names[i]) for i in candidates]
        raise UnclearColumn(_which_column(table, "text", candidates), columns)
    return candidates[0]


def _label_column(table: pd.DataFrame, taken: Collection[int]) -> int:
    """The column called `label`, or else the only familiar column of classes, or the only one."""
    counts = {i: _value_counts(table.iloc[:, i]) for i in range(table.shape[1]) if i not in taken}
    names = {i: table.columns[i] for i in counts if len(counts[i])}
    called_label = [i for i in names if plain_name(names[i]) in ("label", "labels")]
    familiar = [i for i in names if is_familiar(names[i], "label")]
    classes = [i for i in names if not why_no_classes(counts[i])]
    familiar_classes = [i for i in classes if i in familiar]
    candidates = called_label or familiar_classes or classes
    if not candidates and len(familiar or names) == 1:
        candidates = familiar or list(names)  # `mapping` may yet make classes of its values
    if not candidates:
        raise GrandmaError(
            f"No label column was found: {_examples(table)}. Save the data "
            "as a table with a column of texts and a column of labels. Or, if each text file or "
            "subfolder is a class of its own, such as an author, give unit='paragraph'."
        )
    if len(candidates) > 1:
        raise AmbiguousLabels(_which_column(table, "label", candidates))
    return candidates[0]


def find_group_column(table: pd.DataFrame, taken: Collection[int], rows: np.ndarray) -> int | None:
    """A column of authors or conversations that repeat, with none in over a tenth of the rows."""
    group_counts = {}
    for i, name in enumerate(table.columns):
        if i not in taken and is_familiar(name, "group"):
            counts = _value_counts(cells_at(table.iloc[:, i], rows))
            if len(counts) and 1 < counts.max() <= len(rows) / 10:
                group_counts[i] = len(counts)
    return min(group_counts, key=group_counts.__getitem__, default=None)


def why_no_classes(counts: pd.Series) -> str:
    """Why labels with these numbers of rows are not classes; empty if they are."""
    if counts.empty:
        return "No row has both a text and a label."
    if len(counts) == 1:
        return f"The only class is {shortened(counts.index[0])}, and at least two are needed."
    if (counts == 1).sum() > counts.sum() / 2:
        return f"Most rows have a label of their own, such as {shortened(counts.idxmin())}."
    if len(counts) > MAX_CLASSES:
        return f"There are {len(counts):,} different labels; the limit is {MAX_CLASSES:,}."
    return ""


def _value_counts(column: pd.Series) -> pd.Series:
    """How many rows have each value, whatever its case and spacing. Empty cells do not count."""
    counts = column.dropna().astype(str).str.strip().str.lower().value_counts(sort=False)
    return counts[counts.index != ""]


def _which_column(table: pd.DataFrame, role: str, candidates: list[int]) -> str:
    names = [repr(str(table.columns[i])) for i in candidates]
    return (
        f"The {role} column could be {' or '.join(names)}: {_examples(table, candidates)}. "
        f"Name one with `{role}`, as in {role}={names[0]}."
    )


def _examples(table: pd.DataFrame, positions: Sequence[int] = ()) -> str:
    described = []
    for i in (positions or range(table.shape[1]))[:10]:
        values = list(dict.fromkeys(map(str, sample_cells(table.iloc[:, i]))))
        shown = " and ".join(shortened(value, 60) for value in values[:2])
        described.append(f"{str(table.columns[i])!r} " + (f"has {shown}" if shown else "is empty"))
    return "; ".join(described)


def mean_words(column: pd.Series) -> float:
    """The number of words per row. Numbers, dates and lists are not words."""
    texts = [str(cell)[:5000] for cell in sample_cells(column) if isinstance(cell, str | bytes)]
    return sum(len(_WORD.findall(text)) for text in texts) / min(len(column), _SAMPLE)


def sample_cells(column: pd.Series) -> list[object]:
    """The filled cells among a few hundred that are spread evenly over a column."""
    positions = np.linspace(0, len(column) - 1, min(len(column), _SAMPLE)).round().astype(int)
    return [cell for cell in cells_at(column, positions).dropna() if str(cell).strip()]


def cell_text(cell: object) -> str:
    """A cell of any type as text. Only a missing value is empty; "None" is a word."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return TextFile(File.holding(cell, "a cell")).read()
    if not pd.api.types.is_scalar(cell):
        raise GrandmaError(f"A cell holds {str(cell)[:40]}, not one value. Choose another column.")
    return "" if pd.isna(cell) else str(cell)


def cells_at(column: pd.Series, positions: np.ndarray) -> pd.Series:
    """These cells, in the column's order. Unlike `iloc`, a mask does not first copy them all."""
    return column[np.isin(np.arange(len(column)), positions)]
