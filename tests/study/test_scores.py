"""The scores of a run, checked against scikit-learn's."""

import numpy as np
import pytest
from sklearn import metrics

from grandma_lib.study import records


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("names", [np.arange(5), np.array(list("abcde"), dtype=object)])
def test_the_scores_are_scikit_learns(names):
    generator = np.random.default_rng(0)
    label = generator.choice(names[:4], 200)  # one class never occurs, and one is never predicted
    predicted = generator.choice(names[1:], 200)
    expected = {
        "accuracy": metrics.accuracy_score(label, predicted),
        "macro_f1": metrics.f1_score(label, predicted, average="macro"),
        "balanced_accuracy": metrics.balanced_accuracy_score(label, predicted),
    }
    tested = records.ScoredRows(label, predicted, np.zeros(200, bool))
    assert {name: records.SCORES[name].compute(tested) for name in expected} == expected
