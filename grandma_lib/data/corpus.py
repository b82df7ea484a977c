"""A labelled corpus, and a sample of it."""

import html
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.core.cache import key_of
from grandma_lib.core.errors import GrandmaError, counted, whole_number
from grandma_lib.text.languages import ENGLISH

UNLABELLED = ""  # the label of a row that has none. Only an audit keeps such rows.
_SMALLEST_SAMPLE = 4  # of each class


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Labelled texts, as `load_corpus` gives them.

    Attributes:
        name: What tables and figures call it.
        frame: The columns `text` and `label`, and perhaps `group` and `split`.
        notes: Repairs and warnings. Rows that were left out are counted in `left_out` instead.
        credit: Who made it, for a corpus that was loaded by name.
        columns: The file's name for each column that was read.
        sources: Each row's `text`, its position in its file, and any `tree`. See `source_rows`.
        marked_column: If the texts have lost their marks, another column that still has them.
        language: The code of the texts' language.
        left_out: How many of the file's rows were left out, for each reason, such as "no label".
        unlabelled: Likewise for the rows that an audit keeps without their label.
    """

    name: str
    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    credit: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    sources: pd.DataFrame | None = None
    marked_column: str | None = None
    language: str = ENGLISH
    left_out: dict[str, int] = field(default_factory=dict)
    unlabelled: dict[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        counts = self.frame["label"].value_counts()
        classes = ", ".join(f"{label} ({counts[label]:,})" for label in self.classes)
        return f"{self.name}: {len(self):,} texts; {classes}"

    def _repr_html_(self) -> str:
        lines = filter(None, [self.credit, self.overview, *self.notes])
        notes = "".join(f"<li>{html.escape(line)}</li>" for line in lines)
        title = html.escape(repr(self))
        return f'<div class="tex2jax_ignore mathjax_ignore"><b>{title}</b><ul>{notes}</ul></div>'

    @property
    def classes(self) -> list[str]:
        """The labels, in order; 2 comes before 10."""
        labels = sorted(set(self.frame["label"].unique()) - {UNLABELLED})
        are_numbers = all(re.fullmatch(r"-?\d+", label) for label in labels)
        return sorted(labels, key=int) if are_numbers else labels

    @property
    def overview(self) -> str:
        """Which columns were read and which rows were left out. Every answer starts with this."""
        columns = [f"{role} {name!r}" for role, name in self.columns.items()]
        if columns and "group" not in self.columns:
            columns.append("no group")
        sentences = [f"Columns: {', '.join(columns)}."] if columns else []
        sentences += describe_rows("Left out", self.left_out) or ["No rows were left out."]
        sentences += describe_rows("Accuracy leaves out", self.unlabelled)
        return " ".join(sentences)

    @property
    def data_hash(self) -> str:
        """A digest of the rows, whatever file they came from."""
        return key_of(self.frame.to_dict("list"))

    @property
    def source_rows(self) -> pd.DataFrame | None:
        """Each row's `source_row` in its file, from 0, and its `source_file` if there are several.

        None if the corpus was built by hand, or its frame has been changed since it was loaded.
        """
        sources = self._sources
        return None if sources is None else sources.filter(["source_row", "source_file"])

    @property
    def trees(self) -> list[str] | None:
        """Each row's own tree, in brackets. None if there are none, or the frame has changed."""
        sources = self._sources
        return list(sources["tree"]) if sources is not None and "tree" in sources else None

    @property
    def _sources(self) -> pd.DataFrame | None:
        if self.sources is None or list(self.sources["text"]) != list(self.frame["text"]):
            return None
        return self.sources.reset_index(drop=True)

    def sample(self, rows: int, seed: int = 0) -> "Corpus":
        """A sample in which each class keeps its share, and its rows their order.

        Args:
            rows: How many rows to keep.
            seed: The same seed gives the same sample.
        """
        notes = list(self.notes)
        positions = stratified_sample(pd.Categorical(self.frame["label"]), rows, seed, notes)
        return self._subset(positions, notes=notes)

    def splittable(self) -> "Corpus":
        """The corpus without any class of one row, which cannot be both trained and tested on."""
        is_shared = self.frame["label"].duplicated(keep=False)
        left_out = self.left_out | {"a label that no other row has": int((~is_shared).sum())}
        return self._subset(np.flatnonzero(is_shared), left_out=left_out)

    def _subset(self, positions: np.ndarray, **changes: Any) -> "Corpus":
        if len(positions) == len(self):
            return self
        frame = self.frame.iloc[positions].reset_index(drop=True)
        whole = self._sources
        sources = None if whole is None else whole.iloc[positions]
        return replace(self, frame=frame, sources=sources, **changes)


def describe_rows(verb: str, counts: dict[str, int]) -> list[str]:
    """A sentence for each reason, as in "Left out 2 rows with no label."."""
    return [f"{verb} {counted(n, 'row')} with {reason}." for reason, n in counts.items() if n]


def stratified_sample(labels: pd.Categorical, rows: int, seed: int, notes: list[str]) -> np.ndarray:
    """The sorted positions of `rows` labels: a few of each class, and the rest in proportion."""
    if whole_number("rows", rows) >= len(labels):
        return np.arange(len(labels))
    counts = np.bincount(labels.codes)
    sizes = np.minimum(counts, _SMALLEST_SAMPLE)
    if rows < sizes.sum():
        classes = np.count_nonzero(counts)
        raise GrandmaError(f"rows is {rows}; {classes} classes need at least {sizes.sum()}.")
    # Rounding the running total, and not each share, makes the sizes add up exactly.
    running_total = (counts - sizes).cumsum() * (rows - sizes.sum()) / (len(labels) - sizes.sum())
    sizes += np.diff(running_total.round().astype(int), prepend=0)
    order = np.random.RandomState(whole_number("seed", seed, 0) % 2**32).permutation(len(labels))
    shuffled = labels.codes[order]
    chosen = [order[shuffled == code][:size].copy() for code, size in enumerate(sizes)]
    notes.append(
        f"Using a stratified sample of {rows:,} of the {len(labels):,} rows (seed {seed})."
    )
    return np.sort(np.concatenate(chosen))
