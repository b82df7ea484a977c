"""The models that have no neural network. Each reads a text as its tokens' numbers.

scikit-learn takes seconds to import, so it loads only when a baseline is trained.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


class LinearModel:
    """Logistic regression over a vectorizer's features. A larger `C` means less regularisation."""

    def __init__(self, vectorizer: Any, C: float) -> None:
        from sklearn.linear_model import LogisticRegression

        self.vectorizer = vectorizer
        self.C = C
        self.regression = LogisticRegression(solver="lbfgs", max_iter=1000)

    def fit(self, texts: Sequence[str], labels: np.ndarray) -> "LinearModel":
        """Learn the vocabulary and the weights."""
        # Weighting every row by C is the same as passing C, which scikit-learn 1.10 deprecates in
        # favour of an argument that earlier versions lack.
        row_weights = np.full(len(labels), self.C)
        self.regression.fit(self.vectorizer.fit_transform(texts), labels, row_weights)
        return self

    def predict_proba(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's probability of each class."""
        return self.regression.predict_proba(self.vectorizer.transform(texts))


def majority() -> Any:
    """Always the commonest class."""
    from sklearn.dummy import DummyClassifier

    return DummyClassifier()


def tfidf() -> Any:
    """A linear model over the TF-IDF weights of tokens and of pairs of tokens."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(token_pattern=r"\d+", ngram_range=(1, 2), sublinear_tf=True)
    return LinearModel(vectorizer, C=10.0)


def bag_of_words() -> Any:
    """A linear model over the counts of tokens."""
    from sklearn.feature_extraction.text import CountVectorizer

    return LinearModel(CountVectorizer(token_pattern=r"\d+"), C=1.0)


BASELINES: dict[str, Callable[[], Any]] = {
    "majority": majority,
    "tfidf": tfidf,
    "bag_of_words": bag_of_words,
}
