"""For any model, an audit's flips are those of a plain loop over the model, or it refuses."""

import random
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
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
from grandma_lib.audit.models import adapter_for
from grandma_lib.core.hub import MINILM, encoder_folder

WORDS = "good bad dull fine film plot we saw it the long very".split()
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


def some_texts(seed, count=30):
    draw = random.Random(seed)
    pieces = [
        [draw.choice(WORDS) + draw.choice(["", "", ",", "!", "?"]) for _ in range(5)]
        for _ in range(count)
    ]
    return list(dict.fromkeys(map(" ".join, pieces)))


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


def looped(answer, texts):
    return {text for text in texts if answer(text) != answer(gl.strip(text))}


def audited(report):
    return set(report.flips.query("change == 'stripped'")["text"])


FORMS = ["labels", "array", "frame", "top dict", "all dicts", "with confidence"]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@settings(max_examples=120)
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

        right = [
            meaning(answer(x)) == meaning(label) for x, label in zip(texts, truth, strict=True)
        ]
        assert report.accuracy == pytest.approx(np.mean(right))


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


def test_numbered_labels_match_only_where_the_classes_are_as_many():
    def three(texts):
        return pd.DataFrame(
            [[0.2, 0.5, 0.3]] * len(texts), columns=[f"LABEL_{i}" for i in range(3)]
        )

    corpus = gl.Corpus("mine", pd.DataFrame({"text": TRAINING, "label": LOUD.astype(str)}))
    with pytest.raises(gl.GrandmaError, match="`labels`"):
        gl.audit(three, corpus)


@cache
def tokenizer(name=MINILM):
    source = encoder_folder(name) if name == MINILM else name
    return transformers.AutoTokenizer.from_pretrained(source)


def tiny_classifier(folder, family="bert", dtype=torch.float32, **head):
    """Random weights, large enough that a mark can change its answer."""
    words = tokenizer("openai-community/gpt2" if family == "gpt2" else MINILM)
    sizes = {
        "bert": {
            "hidden_size": 16,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "intermediate_size": 8,
        },
        "gpt2": {"n_embd": 16, "n_layer": 1, "n_head": 2},
        "xlnet": {"d_model": 16, "n_layer": 1, "n_head": 2, "d_inner": 8},
    }
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(words), initializer_range=0.6, **sizes[family], **head
    )
    torch.manual_seed(0)
    network = transformers.AutoModelForSequenceClassification.from_config(config)
    network.to(dtype).save_pretrained(folder)
    words.save_pretrained(folder)
    return transformers.pipeline("text-classification", str(folder), dtype=torch.float32)


HEADS = {
    "two classes": {},
    "one logit": {"num_labels": 1},
    "regression": {"num_labels": 1, "problem_type": "regression"},
    "several labels": {"num_labels": 3, "problem_type": "multi_label_classification"},
    "a name twice": {"id2label": {0: "calm", 1: "loud", 2: "calm"}},
    "bfloat16": {"dtype": torch.bfloat16},
    "xlnet": {"family": "xlnet"},
    "a decoder with no pad token": {"family": "gpt2"},
}


@pytest.mark.slow
@pytest.mark.parametrize("head", HEADS)
def test_each_kind_of_head_flips_as_its_own_pipeline_does(head, tmp_path):
    pipeline = tiny_classifier(tmp_path, **HEADS[head])
    texts = some_texts(2)
    options = {}
    if head in ("one logit", "regression", "several labels"):
        options["threshold"] = float(np.mean([one["score"] for one in pipeline(texts)]))

    def answer(text):
        said = pipeline(text, top_k=None)
        if not options:
            return said[0]["label"]
        return {one["label"] for one in said if one["score"] > options["threshold"]}

    for model in (tmp_path, pipeline):
        report = gl.audit(model, [*texts, "?!"], **options)
        assert audited(report) - {"?!"} == looped(answer, texts) != set()
    shares = adapter_for(tmp_path).answers(texts[:1]).shares
    assert shares.max(axis=None) == pytest.approx(pipeline(texts[0])[0]["score"], abs=1e-4)


@pytest.mark.slow
def test_a_pipeline_keeps_its_own_length(tmp_path):
    tiny_classifier(tmp_path)
    short = transformers.pipeline(
        "text-classification", str(tmp_path), max_length=5, truncation=True
    )
    texts = some_texts(3)
    assert audited(gl.audit(short, texts)) == looped(lambda x: short(x)[0]["label"], texts)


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


def test_an_encoder_with_no_trained_classifier_is_refused(tmp_path):
    tiny_classifier(tmp_path / "whole")
    transformers.AutoModel.from_pretrained(tmp_path / "whole").save_pretrained(tmp_path / "bare")
    tokenizer(MINILM).save_pretrained(tmp_path / "bare")
    with pytest.raises(gl.GrandmaError, match="no trained classifier"):
        gl.audit(str(tmp_path / "bare"), ["Good!", "Bad."])
