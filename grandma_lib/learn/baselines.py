"""The models that have no neural network. Each reads a text as a list of token ids.

scikit-learn takes a second to import, so it loads only for a baseline that needs it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute
from scipy.sparse import csr_array
from scipy.special import softmax

from grandma_lib.learn.logistic import fit_logistic


@dataclass
class TokenIds:
    """A list of ids for each text, in an Arrow array, which is quick to send to a worker."""

    texts: pa.ListArray

    @classmethod
    def of(cls, texts: list[list[int]]) -> "TokenIds":
        """Ids start at 1. An empty text gets the id 0, so that a model can learn from that too."""
        return cls(pa.array([text or [0] for text in texts], pa.list_(pa.int32())))

    def take(self, rows: np.ndarray) -> "TokenIds":
        """The texts in these rows."""
        return TokenIds(self.texts.take(rows))

    def replace_rows(self, mask: np.ndarray, other: "TokenIds") -> "TokenIds":
        """A copy that has the other's text wherever the mask is true."""
        return TokenIds(compute.if_else(mask, other.texts, self.texts))


class Majority:
    """Always predicts the most common class."""

    def fit(self, ids: TokenIds, labels: np.ndarray) -> None:
        """Learn each class's share of the rows."""
        self.shares = np.bincount(labels) / len(labels)

    def predict_proba(self, ids: TokenIds) -> np.ndarray:
        """The same probabilities for every text."""
        return np.tile(self.shares, (len(ids.texts), 1))


class Tfidf:
    """Logistic regression over the TF-IDF weights of tokens and of pairs of tokens."""

    C = 10.0  # the inverse of the strength of regularisation

    def __init__(self) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression

        self.vectorizer = TfidfVectorizer(analyzer=_unigrams_and_bigrams, sublinear_tf=True)
        self.regression = LogisticRegression(solver="lbfgs", max_iter=1000)

    def fit(self, ids: TokenIds, labels: np.ndarray) -> None:
        """Learn the vocabulary and the weights."""
        # Weighting every row by C is the same as passing C, which scikit-learn 1.10 deprecates in
        # favour of an argument that earlier versions lack.
        row_weights = np.full(len(labels), self.C)
        features = self.vectorizer.fit_transform(ids.texts.to_pylist())
        self.regression.fit(features, labels, row_weights)

    def predict_proba(self, ids: TokenIds) -> np.ndarray:
        """Each text's probability of each class."""
        return self.regression.predict_proba(self.vectorizer.transform(ids.texts.to_pylist()))


def _unigrams_and_bigrams(text: list[int]) -> list[tuple[int, ...]]:
    return [*((token,) for token in text), *pairwise(text)]


class BagOfWords:
    """Logistic regression over the counts of tokens, with C = 1."""

    def fit(self, ids: TokenIds, labels: np.ndarray) -> None:
        """Learn a weight for each class and each token that occurs in these texts."""
        counts = _counts(ids)
        self.columns = np.unique(counts.indices)
        self.weights = fit_logistic(counts[:, self.columns], labels)

    def predict_proba(self, ids: TokenIds) -> np.ndarray:
        """Each text's probability of each class. A token that training never saw is ignored."""
        counts = _counts(ids)
        counts.resize(len(ids.texts), self.columns[-1] + 1)
        return softmax(counts[:, self.columns] @ self.weights, axis=1)


def _counts(ids: TokenIds) -> csr_array:
    """A row for each text. Column 0 is always 1, and column i + 1 counts the token i."""
    each_text = np.arange(len(ids.texts), dtype=np.int32)
    rows = np.concatenate([each_text, each_text.repeat(ids.texts.value_lengths().to_numpy())])
    columns = np.concatenate([np.zeros_like(each_text), ids.texts.flatten().to_numpy() + 1])
    return csr_array((np.ones(len(columns)), (rows, columns)))


BASELINES: dict[str, Callable[[], Any]] = {
    "majority": Majority,
    "tfidf": Tfidf,
    "bag_of_words": BagOfWords,
}
