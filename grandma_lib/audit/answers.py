"""A model's answers as tables, whichever form it returned them in."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

NO_ANSWER = "(none)"


class Answers(NamedTuple):
    """Tables with a row for each text, indexed by it, and a column for each label.

    A column whose name is an int is only a position in a row of probabilities.
    """

    chosen: pd.DataFrame  # whether the model gives that label
    shares: pd.DataFrame | None  # probabilities or a score, from a model that gives any

    def in_words(self, names: Mapping[Any, str] | None = None) -> pd.Series:
        """Each text's answer as a string. `names` renames labels, and sets their order."""
        names = dict(names or {})
        for label in self.chosen:
            names.setdefault(label, str(label))
        chosen = self.chosen.reindex(columns=list(names), fill_value=False).to_numpy(bool)
        labels = np.array(list(names.values()), dtype=object)
        rows, places = np.unique(chosen, axis=0, return_inverse=True)
        words = [", ".join(dict.fromkeys(labels[row])) or NO_ANSWER for row in rows]
        return pd.Series(np.array(words, dtype=object)[places], self.chosen.index, dtype=object)


def concatenate(parts: Sequence[Answers]) -> Answers:
    """Several batches as one. A label that a batch lacks was not chosen there."""
    labels = list(dict.fromkeys(label for part in parts for label in part.chosen))
    chosen = pd.concat(part.chosen.reindex(columns=labels, fill_value=False) for part in parts)
    tables = [part.shares for part in parts if part.shares is not None]
    if len(tables) < len(parts):
        return Answers(chosen, None)
    return Answers(chosen, pd.concat(tables).fillna(0.0))


def most_probable(shares: pd.DataFrame) -> Answers:
    """The label with the largest probability is the answer."""
    best = np.arange(shares.shape[1]) == shares.to_numpy().argmax(1)[:, None]
    return Answers(pd.DataFrame(best, shares.index, shares.columns), shares)


def labelled_scores(answer: Any) -> list[Mapping[str, Any]]:
    """The dicts of a `label` and a `score` in an answer, which is how transformers gives them."""
    entries = [answer] if isinstance(answer, Mapping) and "label" in answer else answer
    if isinstance(entries, list) and entries and isinstance(entries[0], Mapping):
        return entries
    return []


def as_row(answer: Any) -> Any:
    """An answer as a row of a table. If two outputs have one label, the higher score counts."""
    entries = sorted(labelled_scores(answer), key=lambda entry: entry["score"])
    return {entry["label"]: entry["score"] for entry in entries} or answer
