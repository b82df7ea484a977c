"""The linear baselines, checked against the objective that they are meant to minimise."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from grandma_lib.learn.baselines import BASELINES, TokenIds


def texts_and_labels(rows, classes, words, seed=0):
    generator = np.random.default_rng(seed)
    labels = generator.integers(classes, size=rows)
    lengths = generator.integers(1, words, size=rows)
    ids = [
        generator.zipf(1.5, size) % 300 + label for size, label in zip(lengths, labels, strict=True)
    ]
    return [text.tolist() for text in ids], labels


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("classes", "words"), [(2, 10), (5, 10), (3, 600)])
def test_bag_of_words_is_scikit_learns_logistic_regression(classes, words):
    texts, labels = texts_and_labels(200, classes, words)
    new_texts = [*texts_and_labels(50, classes, 10, seed=1)[0], [0], [9999]]
    regression = LogisticRegression(solver="newton-cg", tol=1e-7)
    oracle = make_pipeline(CountVectorizer(analyzer=list), regression).fit(texts, labels)
    model = BASELINES["bag_of_words"]()
    model.fit(TokenIds.of(texts), labels)
    for asked in (texts, new_texts, [[1]]):
        assert model.predict_proba(TokenIds.of(asked)) == pytest.approx(
            oracle.predict_proba(asked), abs=0.02
        )


@pytest.mark.filterwarnings("error")
def test_tfidf_is_regularised_with_a_c_of_ten_and_raises_no_warning():
    texts, labels = texts_and_labels(90, 3, 10)
    model = BASELINES["tfidf"]()
    model.fit(TokenIds.of(texts), labels)
    errors = model.predict_proba(TokenIds.of(texts)) - np.eye(3)[labels]
    gradient_of_loss = model.vectorizer.transform(texts).T @ errors
    assert model.regression.coef_.T == pytest.approx(-10 * gradient_of_loss, abs=0.1)


def test_majority_gives_the_training_shares():
    model = BASELINES["majority"]()
    model.fit(TokenIds.of([[1], [2], [], [1]]), np.array([1, 1, 0, 1]))
    assert model.predict_proba(TokenIds.of([[2], []])).tolist() == [[0.25, 0.75]] * 2
