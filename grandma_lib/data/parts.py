"""What a data set says about how its rows may be split: its own parts, and its groups."""

import re
from collections import Counter

import pandas as pd

from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.data.columns import is_familiar, plain_name

PARTS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing"], "test"),
}
FEWEST_GROUPS = 10


def part_column(table: pd.DataFrame) -> int | None:
    """The position of a column with a name such as `split`, that starts with train, dev or test."""
    for position, (name, first_cell) in enumerate(table.head(1).items()):
        if is_familiar(name, "split") and any(plain_name(cell) in PARTS for cell in first_cell):
            return position
    return None


def part_named_by(path: str) -> str | None:
    """The part that a path such as `meld/dev_sent_emo.csv` names. The file's own name decides."""
    for name in reversed(path.lower().split("/")):
        named = {PARTS[word] for word in re.findall("[a-z]+", name) if word in PARTS}
        if len(named) == 1:
            return named.pop()
    return None


def parts_of(sections: pd.Categorical, notes: list[str]) -> list[str]:
    """Each row's part, from the name of its file or from its cell in the split column."""
    named = {section: part_named_by(str(section)) for section in sections.unique()}
    if unnamed := [section for section, part in named.items() if part is None]:
        raise GrandmaError(
            f"The part {shortened(unnamed[0])} is not named train, dev or test. Give files or "
            "folders that are, or set `split` to a column that has one of those in each row."
        )
    parts = [str(named[section]) for section in sections]
    sizes = Counter(parts)
    if lacking := [part for part in ("train", "test") if part not in sizes]:
        raise GrandmaError(
            f"The given split has no labelled {lacking[0]} rows. Give both parts, or leave "
            "`split` out to split the rows at random."
        )
    listed = ", ".join(f"{sizes[p]:,} {p}" for p in ("train", "dev", "test") if p in sizes)
    notes.append(f"Kept the data set's own split: {listed}.")
    if "dev" not in sizes:
        notes.append("It has no dev part, so a tenth of train chooses the epoch.")
    return parts


def groups_of(cells: pd.Series, files: pd.Categorical, notes: list[str]) -> pd.Series:
    """Each row's group. Ids that start again in each file get the file's name in front."""
    origins = pd.Series(files)
    ids = cells.astype(str).where(cells.notna(), "")
    files_per_id = origins.groupby(ids, observed=True).nunique().drop("", errors="ignore")
    if (files_per_id <= 1).all():
        return ids
    if all(_counts_up(file_ids) for _, file_ids in ids.groupby(origins, observed=True)):
        notes.append("Group ids start again in each file, so each file's groups are kept apart.")
        return (origins.astype(str) + ": " + ids).where(ids != "", "")
    notes.append("A group id that occurs in several files was read as one group.")
    return ids


def _counts_up(ids: pd.Series) -> bool:
    """Whether the ids count up from 0 or 1 with few gaps, and each id's rows lie together."""
    runs = ids[(ids != ids.shift()) & (ids != "")]
    numbers = pd.to_numeric(runs.str.extract(r"(\d+)(?:\.0)?\s*$")[0])
    if runs.duplicated().any() or numbers.isna().any():
        return False
    return bool(numbers.min() <= 1 and len(numbers) >= 0.8 * numbers.max())
