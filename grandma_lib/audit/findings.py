"""The one result of an audit. Its summary, its figure and its page are all made from this."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from grandma_lib.audit.accuracy import Accuracy
from grandma_lib.audit.changes import CONTROL, UNCHANGED
from grandma_lib.audit.flips import ranked


@dataclass(repr=False)
class Findings:
    """What an audit found.

    Attributes:
        model: The model's name, with its commit if it is from the hub.
        answers: What it gives for a text: "class", "classes", "score" or "vector".
        corpus: The name of the texts.
        overview: The columns that were read, and the rows that were left out. Empty for texts
            that came from no table or file.
        texts: How many texts the model was tested on.
        table: A row for each change. `flip_rate` is the share of the `changed` texts that flip.
            With labels, `difference` is the score after the change minus the original score.
        flips: A row for each answer that flipped, the clearest first.
        notes: What to keep in mind when reading the rest.
        unmeasured: Why the effect of removing punctuation could not be measured, if that is so.
    """

    model: str
    answers: str
    corpus: str
    overview: str
    texts: int
    table: pd.DataFrame
    flips: pd.DataFrame
    notes: list[str]
    unmeasured: str
    _accuracy: Accuracy | None

    @property
    def accuracy(self) -> float | None:
        """The accuracy on the original texts, or None if it was not measured."""
        return self._accuracy.original if self._accuracy else None

    @property
    def majority(self) -> float | None:
        """The score of always predicting the most common class, if accuracy was measured."""
        return self._accuracy.majority if self._accuracy else None

    @property
    def by_class(self) -> pd.DataFrame | None:
        """With labels: each class's `recall`, and the `difference` that each change makes to it."""
        return self._accuracy.by_class if self._accuracy else None

    @property
    def name(self) -> str:
        """The model's name without its commit."""
        return self.model.partition("@")[0]

    def row(self, change: str) -> Any:
        """One change's row of the table, or None if it has no flip rate."""
        return next((row for row in ranked(self.table).itertuples() if row.change == change), None)

    def other_changes(self) -> pd.DataFrame:
        """The changes that flipped an answer, apart from stripping and the controls, in order."""
        rows = ranked(self.table)
        return rows[~rows["change"].isin(["stripped", CONTROL, UNCHANGED]) & (rows["flips"] > 0)]
