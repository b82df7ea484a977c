"""The linear baselines, checked against the objective that they are meant to minimise."""

import numpy as np
import pytest
from scipy.special import softmax

from grandma_lib.learn.baselines import BASELINES


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "C"), [("bag_of_words", 1), ("tfidf", 10)])
def test_a_baseline_has_the_stated_regularisation_and_raises_no_warning(name, C):
    generator = np.random.default_rng(0)
    labels = generator.integers(3, size=90)
    texts = [" ".join(map(str, generator.integers(12, size=6) + label)) for label in labels]
    model = BASELINES[name]().fit(texts, labels)

    features = model.vectorizer.transform(texts)
    weights = model.regression.coef_.T
    probabilities = softmax(features @ weights + model.regression.intercept_, axis=1)
    assert model.predict_proba(texts) == pytest.approx(probabilities)
    gradient_of_loss = features.T @ (probabilities - np.eye(3)[labels])
    assert weights == pytest.approx(-C * gradient_of_loss, abs=0.1)
