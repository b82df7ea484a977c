"""From a column of labels as they were typed to classes, with a note of each choice."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError, counted
from grandma_lib.data.columns import MAX_CLASSES, cell_text
from grandma_lib.data.parts import part_named_by

LabelMap = Mapping[Any, Any] | str | None
_NO_LABEL = {"", *r"na n/a #n/a nan null \n <na> [] #div/0! #value! #ref! #name? #num!".split()}
_BETWEEN_LABELS = re.compile(r"[,;|+]|(?<=\d) +(?=\d)")
_RARE = 0.05  # of the rows


def canonical(label: object) -> str:
    """One spelling for a label: `Positive ` is `positive`, and `1.0` is `1`."""
    text = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    text = text.replace("−", "-").removeprefix("__label__")
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d{1,2}|\.\d+)?(e[-+]\d\d?)?", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return text


def as_pairs(typed: str) -> dict[str, str] | None:
    """Pairs such as "1=bad,5=good" as a dict; None if that is not what was typed."""
    if not re.fullmatch(r"[^=,]+=[^=,]+(,[^=,]+=[^=,]+)*", typed):
        return None
    return dict(pair.split("=") for pair in typed.split(","))


def classes_of(
    cells: pd.Series, origins: pd.Categorical, mapping: LabelMap, notes: list[str]
) -> pd.Categorical:
    """Each row's class, or NaN for a row to leave out."""
    codes, distinct = pd.factorize(cells.map(_as_text) if cells.dtype == object else cells)
    typed = pd.Categorical.from_codes(codes, range(len(distinct)))
    spellings = [_as_text(cell) for cell in distinct]
    names = {i: canonical(s) for i, s in enumerate(spellings) if canonical(s) not in _NO_LABEL}
    plain = set(names.values())
    names |= {i: name[:-1] for i, name in names.items() if name[-1] == "." and name[:-1] in plain}
    if len(set(names.values())) < len(names):
        notes.append("Labels that differ only in case, spacing, decimals or a stop are one class.")
    if unlabelled := len(typed) - typed.isin(list(names)).sum():
        notes.append(f"Left out {unlabelled:,} rows with no label.")

    several = _lists_of_labels({i: spellings[i] for i in names}, set(names.values()))
    if isinstance(mapping, Mapping):
        several = [i for i in several if names[i] not in map(canonical, mapping)]
    if several:
        notes.append(
            f"Left out {typed.isin(several).sum():,} rows that have several labels, such as "
            f"{spellings[several[0]]!r}, and kept the single-label rows. To keep such a row, give "
            "its labels a class of their own in a `mapping` dict."
        )
    labels = _renamed(typed, {i: name for i, name in names.items() if i not in several})
    if mapping is None:
        return _settle_minus_one(labels, origins, notes)
    present = list(labels.categories)
    classes = _mapped(mapping, present)
    if dropped := [label for label in present if label not in classes]:
        count = labels.isin(dropped).sum()
        notes.append(f"Left out {count:,} rows with labels outside the mapping: {dropped[:9]}.")
    return _renamed(labels, classes)


def _as_text(cell: object) -> str:
    if isinstance(cell, list | tuple | np.ndarray):
        return ",".join(map(cell_text, cell))
    return cell_text(cell)


def _renamed(labels: pd.Categorical, names: Mapping[Any, str]) -> pd.Categorical:
    """Rename and merge categories, and drop those that `names` lacks."""
    new = pd.Categorical([*map(names.get, labels.categories), None])  # the last is for code -1
    return pd.Categorical.from_codes(new.codes[labels.codes], new.categories)


def _lists_of_labels(spellings: dict[int, str], labels: set[str]) -> list[int]:
    """The spellings such as `2,3` or `joy|fear` that list several labels."""
    lists = {}
    for i, spelling in spellings.items():
        parts = [canonical(part.strip(" []'\"")) for part in _BETWEEN_LABELS.split(spelling)]
        if len(parts) > 1 and all(parts):
            lists[i] = parts
    halves = all(re.fullmatch(r"-?\d+,(0+|50?|[27]5)", spellings[i].strip()) for i in lists)
    alone = labels | {label.strip("[]'\"") for label in labels}
    known = sum(set(parts) <= alone for parts in lists.values())
    return [] if halves or known < 0.8 * len(lists) else list(lists)


def _settle_minus_one(
    labels: pd.Categorical, origins: pd.Categorical, notes: list[str]
) -> pd.Categorical:
    """Beside 0 and 1, -1 means "negative" in some data sets and "unlabelled" in others."""
    if "-1" not in labels.categories:
        return labels
    is_minus_one = labels == "-1"
    shares = pd.Series(is_minus_one).groupby(origins, observed=True).mean()
    hidden = [
        name for name, share in shares.items() if share == 1 and part_named_by(name) == "test"
    ]
    if hidden and shares.min() < 1:
        notes.append(
            "The label -1 fills a test file or part, so there it was read as “unlabelled”."
        )
        labels = labels.copy()
        labels[origins.isin(hidden)] = None
        labels = labels.remove_unused_categories()
    if not {"-1", "0", "1"} <= set(labels.categories) or "-2" in labels.categories:
        return labels
    count = (labels == "-1").sum()
    if count >= _RARE * labels.notna().sum():
        notes.append("The label -1 is common, so it was read as a class. `mapping` can drop it.")
        return labels
    notes.append(
        f"The label -1 is rare, so it was read as “unlabelled”: left out {counted(count, 'row')}. "
        "If it is a class, give a `mapping`."
    )
    return labels.remove_categories("-1")


def _mapped(mapping: LabelMap, present: list[str]) -> dict[str, str]:
    """A mapping's keys are labels, or the numbers in labels such as "4 stars"."""
    found = {label: re.findall(r"-?\d+(?:\.\d+)?", label) for label in present}
    points = {label: canonical(number[0]) for label, number in found.items() if len(number) == 1}
    if mapping == "polarity":
        scale = set(points.values())
        lowest = [low for low in (0, 1) if scale <= {str(low + i) for i in range(5)}]
        if len(lowest) != 1 or len(points) < len(present):
            raise GrandmaError(
                f"mapping='polarity' needs labels that plainly run 0-4 or 1-5, not {present[:9]}. "
                "Spell the mapping out, as '1=negative,2=negative,4=positive,5=positive'."
            )
        low = lowest[0]
        mapping = {low: "negative", low + 1: "negative", low + 3: "positive", low + 4: "positive"}
    elif isinstance(mapping, str):
        mapping = as_pairs(mapping) or mapping
    if not isinstance(mapping, Mapping):
        raise GrandmaError(
            f"mapping is {mapping!r}; give 'polarity', a dict, or pairs such as '1=bad,5=good'."
        )
    wanted = {canonical(key): canonical(new) for key, new in mapping.items() if new is not None}
    keys = {label: label if label in wanted else points.get(label, "") for label in present}
    classes = {label: wanted[key] for label, key in keys.items() if key in wanted}
    if not classes:
        raise GrandmaError(f"The mapping names none of the labels, which are {present[:9]}.")
    return classes


def check_classes(labels: pd.Categorical) -> None:
    """Refuse labels that are no classes."""
    counts = pd.Series(labels).value_counts()
    counts = counts[counts > 0]
    if counts.empty:
        raise GrandmaError("No row has both a text and a label. Check `text` and `label`.")
    if len(counts) > MAX_CLASSES:
        raise GrandmaError(
            f"There are {len(counts):,} different labels; the limit is {MAX_CLASSES}. Name the "
            "right column with `label`, or merge labels with `mapping`."
        )
    if len(counts) == 1:
        only = f"{counts.index[0][:60]!r} ({counted(counts.iloc[0], 'row')})"
        raise GrandmaError(f"The only class is {only}. Give rows of at least two classes.")
    if (counts == 1).sum() > counts.sum() / 2:
        raise GrandmaError(
            f"Most rows have a label of their own, such as {counts.index[-1][:60]!r}, so the "
            "labels are no classes. Name the right column with `label`, or add rows."
        )
