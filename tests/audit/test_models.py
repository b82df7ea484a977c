"""For any model, an audit's flips are those of a plain loop over the model, or it refuses."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import grandma_lib as gl
from tests.audit.support import CORPUS, TEXTS, WORDS, audited, bang, looped, shares, some_texts

NAMINGS = [
    ("negative", "positive"),
    ("harmless", "harmful"),
    ("LABEL_0", "LABEL_1"),
    (0, 1),
    (1, 0),
    (False, True),
    ("neg", "pos"),
    ("10", "2"),
]
TRAINING = some_texts(0, 120)
LOUD = np.array([text.count("!") + text.count("good") > 1 for text in TRAINING], dtype=int)
ASKS = np.array(["?" in text for text in TRAINING], dtype=int)
ESTIMATORS = {
    "logistic": LogisticRegression,
    "no probabilities": LinearSVC,
    "bayes": MultinomialNB,
    "own threshold": lambda: FixedThresholdClassifier(LogisticRegression(), threshold=0.2),
    "svc": lambda: SVC(probability=True, C=0.3, random_state=0),
}


def fitted(estimator, targets):
    counts = CountVectorizer(token_pattern=r"\w+|\S")
    return make_pipeline(counts, estimator).fit(TRAINING, targets)


def loudness(text):
    return min(0.99, 0.2 + 0.2 * text.count("!") + 0.17 * text.count(","))


def one_class(kind, names):
    """A model that gives one of two labels, and its own answer to a text."""
    if kind in ESTIMATORS:
        model = fitted(ESTIMATORS[kind](), np.array(names)[LOUD])
        return model, lambda text: model.predict([text])[0]

    def answer(text):
        return names[loudness(text) > 0.5]

    def row(text):
        return dict(zip(names, [1 - loudness(text), loudness(text)], strict=True))

    forms = {
        "labels": lambda x: list(map(answer, x)),
        "array": lambda x: np.array([list(row(text).values()) for text in x]),
        "frame": lambda x: pd.DataFrame(map(row, x)),
        "top dict": lambda x: [{"label": answer(text), "score": 0.9} for text in x],
        "all dicts": lambda x: [[{"label": k, "score": v} for k, v in row(t).items()] for t in x],
        "with confidence": lambda x: [(answer(text), loudness(text)) for text in x],
    }
    return forms[kind], answer


FORMS = ["labels", "array", "frame", "top dict", "all dicts", "with confidence"]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@settings(max_examples=60)
@given(
    st.sampled_from([*ESTIMATORS, *FORMS]),
    st.sampled_from(NAMINGS),
    st.sampled_from([None, *NAMINGS, ("harm", "safe")]),
    st.integers(1, 5),
)
def test_flips_and_accuracy_are_a_plain_loops_or_the_audit_refuses(kind, names, classes, seed):
    model, answer = one_class(kind, names)
    texts = some_texts(seed, 16)
    truth = [str(classes[i % 2]).lower() for i in range(len(texts))] if classes else None
    corpus = gl.Corpus("mine", pd.DataFrame({"text": texts, "label": truth})) if classes else texts
    try:
        report = gl.audit(model, corpus)
    except gl.GrandmaError:
        alike = classes and set(map(str, classes)) == set(map(str, names))
        is_unnamed = kind == "array" or (kind in ("frame", "all dicts") and names[0] in (0, 1))
        assert kind == "with confidence" or (classes and (is_unnamed or not alike))
        return
    assert kind != "with confidence" and audited(report) == looped(answer, texts)
    if classes:

        def meaning(label):
            return (
                str(label)
                .lower()
                .removeprefix("label_")
                .removesuffix("ative")
                .removesuffix("itive")
            )

        correct = [
            meaning(answer(x)) == meaning(label) for x, label in zip(texts, truth, strict=True)
        ]
        assert report.accuracy == pytest.approx(np.mean(correct))


def test_several_labels_and_scores_from_estimators_and_functions():
    texts = some_texts(1)
    both = np.column_stack([LOUD, ASKS])
    several = fitted(OneVsRestClassifier(LogisticRegression()), both)
    rating = fitted(Ridge(), 1.0 + 3 * LOUD)

    def toxic(texts):
        return [{"toxic": loudness(text), "threat": 0.9} for text in texts]

    for model, options, answer in [
        (several, {}, lambda x: tuple(several.predict([x])[0])),
        (several, {"threshold": 0.8}, lambda x: tuple(several.predict_proba([x])[0] > 0.8)),
        (rating, {"threshold": 2.5}, lambda x: rating.predict([x])[0] > 2.5),
        (toxic, {"answers": "classes"}, lambda x: loudness(x) > 0.5),
        (lambda x: list(map(loudness, x)), {"answers": "score"}, lambda x: loudness(x) > 0.5),
    ]:
        report = gl.audit(model, texts, **options)
        assert audited(report) == looped(answer, texts) != set()
    shifts = [0.2 - loudness(text) for text in texts if gl.strip(text) != text]
    assert report.table["mean_shift"][0] == pytest.approx(np.mean(shifts))
    with pytest.raises(gl.GrandmaError, match="do not sum to 1.*answers='classes'"):
        gl.audit(toxic, texts)


class SetFitLike:
    """Predicts by "!", which its embeddings do not show."""

    def __init__(self, labels):
        self.labels = labels

    def encode(self, texts):
        return [[text.count(word) for word in WORDS] for text in texts]

    def predict(self, texts):
        predictions = [self.labels["!" in text] for text in texts]
        return predictions if isinstance(self.labels[0], str) else torch.tensor(predictions)


class SetFitWithProbabilities(SetFitLike):
    def predict_proba(self, texts):
        return torch.tensor([[0.1, 0.9] if "!" in text else [0.9, 0.1] for text in texts])


@pytest.mark.parametrize("kind", [SetFitLike, SetFitWithProbabilities])
@pytest.mark.parametrize("labels", [("calm", "loud"), (0, 1)])
def test_a_classifier_that_can_also_encode_is_audited_on_its_predictions(kind, labels):
    texts = some_texts(6)
    truth = [str(labels["!" in text]) for text in texts]
    report = gl.audit(kind(labels), gl.Corpus("x", pd.DataFrame({"text": texts, "label": truth})))
    assert audited(report) == {text for text in texts if "!" in text} and report.accuracy == 1
    assert gl.audit(kind(labels), texts, answers="vector").row("stripped").flips == 0


def test_every_kind_of_model(tmp_path):
    counts = CountVectorizer(token_pattern=r"\w+|\S")
    models = [
        make_pipeline(counts, last).fit(TEXTS, CORPUS.frame["label"])
        for last in (LogisticRegression(), LinearSVC())
    ]
    ours = gl.train(CORPUS, "bigru", profile="smoke", lr=0.02, epochs=8)
    ours.save(tmp_path / "ours")
    models += [ours, tmp_path / "ours"]
    models.append(lambda x: [{"label": label[:3], "score": 1} for label in bang(x)])
    models.append(lambda x: pd.DataFrame(shares(x), columns=["negative", "positive"]))
    for model in models:
        report = gl.audit(model, CORPUS)
        assert report.accuracy == 1 and report.table["flips"][0] == 100
