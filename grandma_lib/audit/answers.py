"""A model's answers as tables, whichever form it returned them in."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError, shortened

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


def as_table(output: Any, texts: pd.Index, model: str) -> pd.DataFrame:
    """Labels, rows of numbers or transformers' dicts, as a table with no missing value."""
    try:
        is_table = isinstance(output, pd.DataFrame)
        table = output if is_table else pd.DataFrame(list(map(_as_row, output)))
    except (TypeError, ValueError, LookupError):
        table = pd.DataFrame()
    if table.empty:
        raise unreadable(model, output)
    missing = (table.isna() | table.isin([np.inf, -np.inf])).any(axis=1).to_numpy()
    if missing.any():
        raise GrandmaError(
            f"The model {model} gave NaN or no answer for {shortened(texts[missing][0])}. Make it "
            "answer for every text."
        )
    names = [column if isinstance(column, int) else str(column) for column in table]
    return table.set_axis(texts).set_axis(names, axis=1)


def labelled_scores(answer: Any) -> list[Mapping[str, Any]]:
    """The dicts of a `label` and a `score` in an answer, which is how transformers gives them."""
    entries = [answer] if isinstance(answer, Mapping) and "label" in answer else answer
    if isinstance(entries, list) and entries and isinstance(entries[0], Mapping):
        return entries
    return []


def _as_row(answer: Any) -> Any:
    """If two outputs have the same label, the higher score counts."""
    entries = sorted(labelled_scores(answer), key=lambda entry: entry["score"])
    return {entry["label"]: entry["score"] for entry in entries} or answer


def as_numbers(table: pd.DataFrame, model: str) -> pd.DataFrame:
    """A table of a model's output, which must hold only numbers."""
    try:
        return table.astype(float)
    except (TypeError, ValueError):
        raise unreadable(model, table.iloc[0].tolist()) from None


def require_probabilities(shares: pd.DataFrame, model: str) -> None:
    """Refuse numbers outside 0 to 1."""
    if (shares < -1e-6).any(axis=None) or (shares > 1 + 1e-6).any(axis=None):
        raise GrandmaError(
            f"The model {model} gave numbers outside 0 to 1. If they are logits, apply a softmax "
            "or a sigmoid; if they are an embedding, give answers='vector'."
        )


def unreadable(model: str, output: Any) -> GrandmaError:
    """The error for an output that could be read in two ways, or in none."""
    return GrandmaError(
        f"The model {model} gave {shortened(output)}. Return labels or rows of probabilities, and "
        "not pairs of a label and its confidence. For any other output, set `answers`."
    )
