"""The models of `grandma ask` as one would fit them by hand, with scikit-learn on one core.

python scripts/benchmarks/plain_ask.py FILE CONDITION...

`ask.py` times this. FILE has the columns `text` and `label`.
"""

import re
import sys

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from grandma_lib.text.marks import KINDS

TOKEN = r"\w+(?:['’]\w+)?|[^\w\s]"


def versions(texts: pd.Series, condition: str) -> tuple[pd.Series, pd.Series]:
    """The texts to train on and the texts to test on."""
    if condition.startswith("no_"):
        marks = re.escape(KINDS[condition.removeprefix("no_")] or "*/_")
        without = texts.str.replace(f"[{marks}]", " ", regex=True)
        return without, without
    stripped = texts.str.replace(r"[^\w\s'’]", " ", regex=True)
    mixed = texts.where(np.random.default_rng(0).random(len(texts)) < 0.5, stripped)
    return {
        "kept": (texts, texts),
        "stripped": (stripped, stripped),
        "transcript": (texts, stripped),
        "mixed": (mixed, texts),
        "mixed_transcript": (mixed, stripped),
    }[condition]


if __name__ == "__main__":
    threadpool_limits(1)
    frame = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
    labels = frame["label"]
    splitter = StratifiedShuffleSplit(5, train_size=0.45, test_size=0.5, random_state=0)
    for condition in sys.argv[2:]:
        training, testing = versions(frame["text"], condition)
        scores = []
        for train, test in splitter.split(labels, labels):
            vectorizer = CountVectorizer(token_pattern=TOKEN)
            model = make_pipeline(vectorizer, LogisticRegression(max_iter=1000))
            model.fit(training[train], labels[train])
            scores.append(model.score(testing[test], labels[test]))
        print(f"{condition}: {np.mean(scores):.1%}")
