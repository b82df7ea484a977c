"""What each change does to a model's accuracy, on the texts that have labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from grandma_lib.audit.adapter import Measurement
from grandma_lib.audit.result import AuditResult
from grandma_lib.data.corpus import UNLABELLED, Corpus
from grandma_lib.stats.arms import DOMINANT, has_learned
from grandma_lib.stats.contrasts import adjusted
from grandma_lib.stats.intervals import Comparison, Estimate, judge
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.study.splits import groups_of

_COMPARISON = ["difference", "low", "high", "verdict", "low_90", "high_90", "within_margin"]
_BY_CLASS = ["change", "label", "texts", "recall", "difference", "low", "high"]


def add_accuracy(
    result: AuditResult, measurement: Measurement, corpus: Corpus, margin: float
) -> None:
    """Add each change's paired difference from the original texts, overall and in each class."""
    truth = corpus.frame["label"].to_numpy(dtype=object)
    labelled = truth != UNLABELLED
    groups = groups_of(corpus)
    correct = (measurement.predictions == truth).astype(float)
    masks = {label: truth == label for label in corpus.classes}
    weights = {
        "accuracy": labelled / labelled.sum(),
        "balanced_accuracy": sum(mask / mask.sum() for mask in masks.values()) / len(masks),
    }
    score = "accuracy"
    majority = max(mask.sum() for mask in masks.values()) / labelled.sum()
    if majority >= DOMINANT:
        score = "balanced_accuracy"
        majority = 1 / len(masks)
    original = _interval(correct, weights[score], groups, 0)
    learned = has_learned(original, majority)

    rows = []
    class_rows = []
    for change in result.table["change"]:
        trials = measurement.trials[measurement.trials["change"] == change]
        altered = trials["row"].to_numpy()
        correct_after = correct.copy()
        correct_after[altered] = trials["after"].to_numpy() == truth[altered]
        gain = correct_after - correct
        if labelled[altered].any():
            effect = _interval(gain, weights[score], groups, margin)
        else:
            effect = judge(Estimate(0, np.nan, np.nan), margin)
            effect = replace(effect, withheld=Verdict.SAME_INPUT)
        row = {name: _mean(correct_after, weights[name]) for name in weights} | vars(effect)
        row |= {"verdict": effect.verdict, "learned": learned}
        rows.append(row | {"within_margin": effect.within_margin and learned})
        for label, mask in masks.items():
            effect = _interval(gain, mask / mask.sum(), groups, margin)
            recall = correct[mask].mean()
            class_rows.append(
                (change, label, mask.sum(), recall, effect.difference, effect.low, effect.high)
            )
    by_change = adjusted(pd.DataFrame(rows))[[*weights, *_COMPARISON]]
    result.table = result.table.join(by_change.assign(score=score, model_score=original.difference))
    result.by_class = pd.DataFrame(class_rows, columns=_BY_CLASS)
    result.accuracy = _mean(correct, weights["accuracy"])
    result.majority = majority


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    return round(float(weights @ values), 12)  # so that a perfect score is 1, and no more


def _interval(
    values: np.ndarray, weights: np.ndarray, groups: np.ndarray, margin: float
) -> Comparison:
    """A weighted mean over rows, with an interval in which a group of rows counts once."""
    mean = _mean(values, weights)
    sums = np.bincount(groups, weights * (values - mean))
    # Like Bonett and Price, we add one flip each way, so that few flips give a wide interval.
    error = np.sqrt(np.sum(sums**2) + 2 * weights.max() ** 2)
    degrees_of_freedom = max(1, len(np.unique(groups[weights > 0])) - 1)
    return judge(Estimate(mean, error, degrees_of_freedom), margin).clipped()
