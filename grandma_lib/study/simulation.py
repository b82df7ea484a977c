"""How often does a test cry "effect" where there is none?"""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from grandma_lib.study.splits import TRAIN, VALIDATION
from grandma_lib.study.statistics import ALPHA, compare, wilson


def false_alarms(trials: int = 1000, splits: int = 10, seed: int = 0) -> pd.DataFrame:
    """Two nearest-centroid classifiers, equally good by construction, compared on many corpora."""
    generator = np.random.default_rng(seed)
    rows = 400
    features = 5
    n_train = round(rows * TRAIN)
    n_test = round(rows * (1 - TRAIN - VALIDATION))
    signs = np.resize([-1, 1], rows)
    alarms = []
    for _ in range(trials):
        views = generator.normal(size=(2, rows, features)) + 0.3 * signs[:, None]
        scores = np.zeros((2, splits))
        for split in range(splits):
            order = generator.permutation(rows)
            train = order[:n_train]
            test = order[-n_test:]
            direction = (views[:, train] * signs[train, None]).mean(1, keepdims=True)
            scores[:, split] = (np.sign((views[:, test] * direction).sum(2)) == signs[test]).mean(1)
        d = scores[0] - scores[1]
        naive = 2 * stdtr(splits - 1, -abs(d.mean()) / (d.std(ddof=1) / np.sqrt(splits)))
        alarms.append([naive < ALPHA, compare(d, 0 * d, n_train, n_test).p_value < ALPHA])
    table = pd.DataFrame({"test": ["plain paired t-test", "compare"], "share": np.mean(alarms, 0)})
    table["low"], table["high"] = wilson(table["share"], trials)
    return table
