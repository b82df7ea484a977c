"""Counting flips, and what they cost in accuracy."""

import random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import grandma_lib as gl
from grandma_lib.audit.accuracy import _interval
from grandma_lib.audit.adapter import KINDS, Predictor
from grandma_lib.audit.answers import Answers
from tests.audit.support import CORPUS, TEXTS, bang, shares


def test_the_culprit_is_named_and_its_cost_is_measured():
    report = gl.audit(bang, CORPUS)
    rows = report.table.set_index("change")
    assert rows.loc["stripped", ["changed", "flips", "accuracy"]].tolist() == [200, 100, 0.5]
    assert rows.loc["no_exclamation", ["changed", "flip_rate"]].tolist() == [100, 1]
    assert rows.loc["no_comma", ["flips", "difference"]].tolist() == [0, 0]
    assert rows["low"]["stripped"] < -0.5 < rows["high"]["stripped"] < -0.4
    assert (rows["verdict"]["stripped"], rows["verdict"]["no_comma"]) == ("hurts", "inconclusive")
    assert "no_question" not in rows.index and "no_exclamation" in repr(report)
    assert gl.audit(bang, CORPUS, margin=0.02).table["verdict"][1] == "equivalent"
    first = report.flips.query("change == 'stripped'").iloc[0]
    assert (first.before, first.after, first.text) == ("positive", "negative", TEXTS[first.row])


def test_texts_need_no_labels_and_each_is_scored_once():
    asked = []
    report = gl.audit(lambda texts: asked.extend(texts) or shares(texts), TEXTS * 2)
    assert "accuracy" not in report.table and report.table["changed"][0] == 400
    assert 0 < len(asked) - len(set(asked)) <= 16  # a few are asked twice, as a check
    assert report.flips["swing"].tolist() == pytest.approx([0.7] * len(report.flips))
    assert "200 of 400" in repr(report)
    assert gl.audit(bang, pd.DataFrame({"text": TEXTS})).table["flips"][0] == 100
    assert "has a mark" in repr(gl.audit(bang, ["no marks here"]))


def test_the_flips_of_a_noisy_model_stand_beside_its_noise():
    generator = random.Random(0)
    report = gl.audit(lambda texts: generator.choices("ab", [9, 1], k=len(texts)), TEXTS)
    rates = report.table.set_index("change")["flip_rate"]
    assert 0.1 < rates["unchanged"] < 0.3
    assert f"{report.row('unchanged').flips} of 200" in repr(report).splitlines()[0]
    assert "unchanged" not in set(gl.audit(bang, TEXTS).table["change"])


def test_the_change_for_each_class_and_a_users_own_changes():
    report = gl.audit(bang, CORPUS, changes={"shout": lambda text: text.replace(".", "!")})
    by_class = report.by_class.set_index(["change", "label"])["difference"]
    assert by_class["stripped"].to_dict() == pytest.approx({"negative": 0, "positive": -1})
    assert by_class["shout"].to_dict() == pytest.approx({"negative": -1, "positive": 0})
    assert "the class 'positive'" in repr(report)
    for changes, message in [({"stripped": str.lower}, "another name"), ({"x": len}, "one text")]:
        with pytest.raises(gl.GrandmaError, match=message):
            gl.audit(bang, TEXTS, changes=changes)


def test_the_interval_of_a_change_holds_the_truth():
    """Of 40 texts, each becomes wrong with probability 0.6, and otherwise becomes correct."""
    gains = [np.where(np.arange(40) < losses, -1.0, 1.0) for losses in range(41)]
    intervals = [_interval(gain, np.full(40, 1 / 40), np.arange(40), 0) for gain in gains]
    holds = [interval.low <= -0.2 <= interval.high for interval in intervals]
    assert binom.pmf(range(41), 40, 0.6) @ holds >= 0.93

    labels = ["positive"] * 24 + ["negative"] * 16
    frame = pd.DataFrame({"text": TEXTS[1:80:2], "label": labels})
    row = gl.audit(bang, gl.Corpus("mine", frame)).row("stripped")
    assert (row.low, row.high) == pytest.approx((intervals[24].low, intervals[24].high))


def test_labels_that_first_appear_in_a_later_batch_are_not_taken_for_noise():
    def tags(texts):
        return [["loud", "any"] if "!" in text else ["loud"] for text in texts]

    texts = [*(f"Table {i}" for i in range(256)), "The one long text that has a mark!"]
    report = gl.audit(tags, texts, answers="classes")
    assert report.row("stripped").flips == 1 and report.row("unchanged") is None


def test_a_new_kind_of_answer_needs_only_its_class(request):
    request.addfinalizer(lambda: KINDS.pop("parity"))

    class Parity(Predictor):
        kind = "parity"
        gives = "a count for each text"
        flips_when = "its count goes from even to odd, or back"

        def parse(self, output, texts):
            return Answers(pd.get_dummies(pd.Series(output, texts) % 2), None)

    report = gl.audit(lambda texts: [x.count("!") for x in texts], CORPUS, answers="parity")
    assert (report.answers, report.row("stripped").flips, report.accuracy) == ("parity", 100, None)
    assert Parity.flips_when in report._repr_html_()
