"""The one result of an audit. Its summary, its figure and its page are all made from this."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from grandma_lib.audit.adapter import Adapter
from grandma_lib.audit.changes import CONTROL, UNCHANGED
from grandma_lib.audit.flips import ranked


@dataclass(repr=False)
class AuditResult:
    """What an audit found.

    Attributes:
        model: The model's name, with its commit if it is from the hub.
        kind: The class for its kind of answer, which words the report.
        corpus: The name of the texts.
        overview: The columns that were read, and the rows that were left out. Empty for texts
            that came from no table or file.
        texts: How many texts the model was tested on.
        table: A row for each change. `flip_rate` is the share of the `changed` texts that flip.
            With labels, `difference` is the score after the change minus the original score.
        flips: A row for each answer that flipped, the clearest first.
        notes: What to keep in mind when reading the rest.
        unmeasured: Why the effect of removing punctuation could not be measured, if that is so.
        accuracy: With labels, the accuracy on the original texts.
        majority: With labels, the score of always predicting the most common class.
        by_class: With labels, each class's `recall`, and the `difference` that each change makes.
    """

    model: str
    kind: type[Adapter]
    corpus: str
    overview: str
    texts: int
    table: pd.DataFrame
    flips: pd.DataFrame
    notes: list[str]
    unmeasured: str
    accuracy: float | None = None
    majority: float | None = None
    by_class: pd.DataFrame | None = None

    @property
    def answers(self) -> str:
        """What the model gives for a text, such as "class" or "vector"."""
        return self.kind.kind

    @property
    def name(self) -> str:
        """The model's name without its commit."""
        return self.model.partition("@")[0]

    def row(self, change: str) -> Any:
        """One change's row of the table, or None if it has no flip rate."""
        rows = ranked(self.table).itertuples()
        return next((row for row in rows if row.change == change), None)

    def other_changes(self) -> pd.DataFrame:
        """The changes that flipped an answer, apart from stripping and the controls, in order."""
        rows = ranked(self.table)
        return rows[~rows["change"].isin(["stripped", CONTROL, UNCHANGED]) & (rows["flips"] > 0)]
