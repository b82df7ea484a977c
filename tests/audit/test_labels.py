"""Matching a model's labels to a corpus's classes."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import grandma_lib as gl
from tests.audit.support import CORPUS, TEXTS, bang, shares


def test_labels_that_do_not_match_are_listed_and_can_be_mapped():
    def numbered(texts):
        return [f"LABEL_{int('!' in text)}" for text in texts]

    with pytest.raises(gl.GrandmaError, match=r"LABEL_0.*\['negative', 'positive'\].*`labels`"):
        gl.audit(numbered, CORPUS)
    for labels in ("LABEL_0=negative,LABEL_1=positive", {0: "negative", 1: "positive"}):
        assert gl.audit(numbered, CORPUS, labels=labels).accuracy == 1
    assert gl.audit(shares, CORPUS, labels=["positive", "negative"]).accuracy == 0
    starred = make_pipeline(CountVectorizer(token_pattern="!"), LogisticRegression())
    assert gl.audit(starred.fit(TEXTS, [1, 2] * 100), CORPUS, labels=CORPUS.classes).accuracy == 1
    for unnamed in (shares, lambda texts: np.array(shares(texts))):
        with pytest.raises(gl.GrandmaError, match="have no names.*`labels`"):
            gl.audit(unnamed, CORPUS)
        assert gl.audit(unnamed, CORPUS, labels=CORPUS.classes).accuracy == 1


def test_unmatched_labels_can_be_allowed_and_then_only_flips_are_counted():
    def tone(texts):
        return ["loud" if "!" in text else "calm" for text in texts]

    report = gl.audit(tone, CORPUS, allow_unmatched=True)
    assert (report.row("stripped").flips, report.accuracy, report.by_class) == (100, None, None)
    assert "['calm', 'loud']" in repr(report) and "--no-labels" not in repr(report)
    assert gl.audit(bang, CORPUS, allow_unmatched=True).accuracy == 1
    with pytest.raises(gl.GrandmaError, match="`labels`"):
        gl.audit(tone, CORPUS, labels="calm=bad,loud=good", allow_unmatched=True)


@pytest.mark.parametrize(
    "model", [bang, lambda x: pd.DataFrame(shares(x), columns=["negative", "positive"])]
)
def test_the_rows_of_a_class_that_the_model_lacks_are_counted(model):
    labels = [*CORPUS.frame["label"][:27], *["neutral"] * 33, *[""] * 5]
    report = gl.audit(model, gl.Corpus("mine", pd.DataFrame({"text": TEXTS[:65], "label": labels})))
    assert report.accuracy == 27 / 60
    assert re.search("'neutral'.* 33 of the 60 .*45.0%", repr(report))


def test_numbered_labels_match_only_where_the_classes_are_as_many():
    def three(texts):
        return pd.DataFrame(
            [[0.2, 0.5, 0.3]] * len(texts), columns=[f"LABEL_{i}" for i in range(3)]
        )

    corpus = gl.Corpus("mine", CORPUS.frame.assign(label=["0", "1"] * 100))
    with pytest.raises(gl.GrandmaError, match="`labels`"):
        gl.audit(three, corpus)
