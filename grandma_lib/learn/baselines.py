"""Classifiers with no neural network, for scale. Each reads a text as its tokens' numbers."""

from collections.abc import Callable
from typing import Any

from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline


def tfidf() -> Any:
    """A linear model over the TF-IDF weights of tokens and of pairs of tokens."""
    features = TfidfVectorizer(token_pattern=r"\d+", ngram_range=(1, 2), sublinear_tf=True)
    return make_pipeline(features, LogisticRegression(C=10, max_iter=1000))


def bag_of_words() -> Any:
    """A linear model over the counts of tokens."""
    return make_pipeline(CountVectorizer(token_pattern=r"\d+"), LogisticRegression(max_iter=1000))


BASELINES: dict[str, Callable[[], Any]] = {
    "majority": DummyClassifier,
    "tfidf": tfidf,
    "bag_of_words": bag_of_words,
}
