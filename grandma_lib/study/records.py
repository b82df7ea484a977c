"""A run as records: its plan, which is known beforehand, what came of it, and its scores."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple, TypedDict

import numpy as np


class ScoredRows(NamedTuple):
    """For each test row: its class, the predicted class, and whether its text holds ! or ?."""

    label: np.ndarray
    predicted: np.ndarray
    has_tone: np.ndarray

    @property
    def correct(self) -> np.ndarray:
        """Whether each prediction is correct."""
        return self.label == self.predicted


class Metric(NamedTuple):
    """How to compute a score.

    A score that is a mean over rows has `strata`, a function that sorts the rows' labels into
    groups that count equally. Only such a score can have the per-row interval.
    """

    compute: Callable[[ScoredRows], float | None]
    strata: Callable[[np.ndarray], np.ndarray] | None = None


def _per_class(scored: ScoredRows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each class that occurs or is predicted: its rows, its predictions, and the hits."""
    classes, codes = np.unique([scored.label, scored.predicted], return_inverse=True)
    label, predicted = codes.reshape(2, -1)
    rows, predictions, hits = (
        np.bincount(part, minlength=len(classes))
        for part in (label, predicted, label[scored.correct])
    )
    return rows, predictions, hits


# scikit-learn has these three, but importing it takes longer than all the scoring of `ask`.
def _accuracy(scored: ScoredRows) -> float:
    return float(scored.correct.mean())


def _macro_f1(scored: ScoredRows) -> float:
    rows, predictions, hits = _per_class(scored)
    return float(np.mean(2 * hits / (rows + predictions)))


def _balanced_accuracy(scored: ScoredRows) -> float:
    rows, _, hits = _per_class(scored)
    return float(np.mean(hits[rows > 0] / rows[rows > 0]))


def _tone_accuracy(scored: ScoredRows) -> float | None:
    return float(scored.correct[scored.has_tone].mean()) if scored.has_tone.any() else None


# A table that was stored before a score was added lacks its column, and opens as it is.
SCORES = {
    "accuracy": Metric(_accuracy, strata=np.zeros_like),
    "macro_f1": Metric(_macro_f1),
    "tone_accuracy": Metric(_tone_accuracy),
    "balanced_accuracy": Metric(_balanced_accuracy, strata=np.copy),
}


RESULT_FORMAT = 3
WHOLE = "whole texts"  # what a run has `read`, unless some were cut short
RUN = ["corpus", "model", "condition", "split"]  # the columns that say which run a row is


class OwnCode(NamedTuple):
    """Which code of the user's a run called. A table holds both fields in its column `code`."""

    model: str | None = None  # the version of their model
    condition: str | None = None  # a digest of what their condition did

    def to_cell(self) -> str | None:
        """As in "version 2; condition 0123456789ab"."""
        condition = self.condition and f"condition {self.condition}"
        return "; ".join(filter(None, [self.model, condition])) or None

    @classmethod
    def from_cell(cls, cell: object) -> "OwnCode":
        """The inverse of `to_cell`."""
        if not isinstance(cell, str):
            return cls()
        model, _, condition = f"; {cell}".partition("; condition ")
        return cls(model.removeprefix("; ") or None, condition or None)


@dataclass(frozen=True)
class Plan:
    """Which run this is, and all that it depends on. Each field is a column in a table."""

    corpus: str
    model: str
    condition: str
    split: int
    profile: str
    seed: int
    finetune: bool
    data_hash: str
    settings: str  # as JSON
    device: str
    run: str  # its key in the cache
    parser: str | None = None
    vectors: str | None = None
    encoder: str | None = None
    code: str | None = None  # see `OwnCode`
    group: str | None = None  # the column whose values a split keeps together
    given_split: bool = False
    sources: str | None = None  # a digest of where the corpus's rows stand in the user's file
    format: int = RESULT_FORMAT

    def __str__(self) -> str:
        return f"{self.model} ({self.condition}, split {self.split})"


@dataclass(frozen=True)
class RunFacts:
    """What is known about a finished run, besides its scores. Each field is a column too."""

    n_train: int
    n_test: int
    n_tone: int
    seconds: float
    best_epoch: int | None
    weights: int | None
    versions: str
    read: str | None = None  # how much of the texts, in words
    inputs: str | None = None  # a digest of all that the model was given


class Predictions(TypedDict):
    """For each test row: its index in the corpus, and its classes as indices into their list."""

    row: np.ndarray
    label: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray
    group: np.ndarray  # shared by rows that a split keeps together


class RunRecord(NamedTuple):
    """What the cache keeps of a finished run."""

    facts: RunFacts
    history: list[dict[str, float]]
    classes: list[str]
    predictions: Predictions
    has_tone: np.ndarray

    def to_bytes(self) -> bytes:
        """As JSON. Format 1 lacks `has_tone` and `group`, and has the scores among the facts."""
        stored = self._asdict()
        facts = asdict(stored.pop("facts"))
        whole = {"format": RESULT_FORMAT, "scores": facts, **stored}
        return json.dumps(whole, default=np.ndarray.tolist).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "RunRecord":
        """The record in an entry of the cache, of any format so far."""
        stored = json.loads(data)
        facts = RunFacts(
            **{field.name: stored["scores"].get(field.name) for field in fields(RunFacts)}
        )
        predictions: Any = {name: compact(cells) for name, cells in stored["predictions"].items()}
        has_tone = np.array(stored.get("has_tone", []), dtype=bool)
        return cls(facts, stored["history"], stored["classes"], predictions, has_tone)


def compact(numbers: Any) -> np.ndarray:
    """A column of predictions. A sweep holds millions of them, so whole numbers are kept small."""
    array = np.asarray(numbers)
    return array.astype(np.int32) if array.dtype.kind == "i" else array


def row_of(plan: Plan, record: RunRecord | None = None) -> dict[str, Any]:
    """A run as a row of the table of runs. Without its record, it has no scores."""
    row = {name: value for name, value in asdict(plan).items() if value is not None}
    if record is None:
        return row
    predictions = record.predictions
    scored = ScoredRows(predictions["label"], predictions["predicted"], record.has_tone)
    scores = {name: score.compute(scored) for name, score in SCORES.items()}
    return row | asdict(record.facts) | scores | class_shares(scored.label)


def class_shares(labels: np.ndarray) -> dict[str, float]:
    """The `majority`, which is the share of the most common class, and the number of classes."""
    counts = np.unique(labels, return_counts=True)[1]
    return {"majority": float(counts.max() / counts.sum()), "n_classes": len(counts)}
