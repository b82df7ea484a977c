"""The scores of a run. Each is one entry, computed from the predictions that the cache keeps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Answers(NamedTuple):
    """For each test row: its class, the predicted class, and whether its text holds ! or ?."""

    label: np.ndarray
    predicted: np.ndarray
    has_tone: np.ndarray

    @property
    def right(self) -> np.ndarray:
        """Whether each prediction is right."""
        return self.label == self.predicted


class Score(NamedTuple):
    """A score that is a mean over rows has `strata`: from classes to sets that count equally."""

    compute: Callable[[Answers], float | None]
    strata: Callable[[np.ndarray], np.ndarray] | None = None


def _accuracy(answers: Answers) -> float:
    return float(answers.right.mean())


def _balanced_accuracy(answers: Answers) -> float:
    classes = np.unique(answers.label)
    return float(np.mean([answers.right[answers.label == one].mean() for one in classes]))


def _macro_f1(answers: Answers) -> float:
    from sklearn.metrics import f1_score

    return float(f1_score(answers.label, answers.predicted, average="macro", zero_division=0))


def _tone_accuracy(answers: Answers) -> float | None:
    return float(answers.right[answers.has_tone].mean()) if answers.has_tone.any() else None


# A table that was stored before a score was added lacks its column, and opens as it is.
SCORES = {
    "accuracy": Score(_accuracy, strata=np.zeros_like),
    "macro_f1": Score(_macro_f1),
    "tone_accuracy": Score(_tone_accuracy),
    "balanced_accuracy": Score(_balanced_accuracy, strata=np.copy),
}
