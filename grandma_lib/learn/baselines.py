"""The models that have no neural network. Each reads a text as its token ids, joined by spaces.

scikit-learn takes a second to import, so it loads only for a baseline that needs it.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from grandma_lib.learn.logistic import fit_logistic


def majority() -> Any:
    """Always predicts the most common class."""
    from sklearn.dummy import DummyClassifier

    return DummyClassifier()


class Tfidf:
    """Logistic regression over the TF-IDF weights of tokens and of pairs of tokens."""

    C = 10.0  # the inverse of the strength of regularisation

    def __init__(self) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression

        self.vectorizer = TfidfVectorizer(
            token_pattern=r"\d+", ngram_range=(1, 2), sublinear_tf=True
        )
        self.regression = LogisticRegression(solver="lbfgs", max_iter=1000)

    def fit(self, texts: Sequence[str], labels: np.ndarray) -> "Tfidf":
        """Learn the vocabulary and the weights."""
        # Weighting every row by C is the same as passing C, which scikit-learn 1.10 deprecates in
        # favour of an argument that earlier versions lack.
        row_weights = np.full(len(labels), self.C)
        self.regression.fit(self.vectorizer.fit_transform(texts), labels, row_weights)
        return self

    def predict_proba(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's probability of each class."""
        return self.regression.predict_proba(self.vectorizer.transform(texts))


class BagOfWords:
    """Logistic regression over the counts of tokens, with C = 1."""

    def fit(self, texts: Sequence[str], labels: np.ndarray) -> "BagOfWords":
        """Learn a weight for each class and each token that occurs in these texts."""
        counts = _counts(texts)
        self.columns = np.unique(counts.indices)
        self.weights = fit_logistic(counts[:, self.columns], labels)
        return self

    def predict_proba(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's probability of each class. A token that training never saw is ignored."""
        counts = _counts(texts)
        counts.resize(len(texts), self.columns[-1] + 1)
        return softmax(counts[:, self.columns] @ self.weights, axis=1)


def _counts(texts: Sequence[str]) -> csr_array:
    """A row for each text. Column 0 is always 1, and column i + 1 counts the token i."""
    columns = np.fromstring("-1 " + " -1 ".join(texts), dtype=np.int32, sep=" ") + 1
    rows = np.cumsum(columns == 0, dtype=np.int32) - 1
    return csr_array((np.ones(len(columns)), (rows, columns)))


BASELINES: dict[str, Callable[[], Any]] = {
    "majority": majority,
    "tfidf": Tfidf,
    "bag_of_words": BagOfWords,
}
