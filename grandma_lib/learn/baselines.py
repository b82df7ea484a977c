"""Classifiers with no neural network, for scale."""

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from grandma_lib.learn.inputs import Inputs


def baseline_probabilities(
    model: str, inputs: Inputs, labels: np.ndarray, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Fit the majority class, TF-IDF of tokens and pairs, or token counts; predict `test`."""
    texts = np.array([" ".join(map(str, row)) for row in inputs.sequences["text"]], dtype=object)
    if model == "majority":
        classifier = DummyClassifier()
    elif model == "tfidf":
        features = TfidfVectorizer(token_pattern=r"\d+", ngram_range=(1, 2), sublinear_tf=True)
        classifier = make_pipeline(features, LogisticRegression(C=10, max_iter=1000))
    else:
        counts = CountVectorizer(token_pattern=r"\d+")
        classifier = make_pipeline(counts, LogisticRegression(max_iter=1000))
    return classifier.fit(texts[train], labels[train]).predict_proba(texts[test])
