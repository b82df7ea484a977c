import random
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import grandma_lib as gl
from grandma_lib.audit.changes import changes_to
from grandma_lib.audit.models import adapter_for
from grandma_lib.core.hub import MINILM, SENTIMENT, encoder_folder
from grandma_lib.text.stripping import find_marks
from grandma_lib.text.tokens import tokenize

TEXTS = [f"Well, table {i // 2} was {'great!' if i % 2 else 'great.'}" for i in range(200)]
CORPUS = gl.Corpus("mine", pd.DataFrame({"text": TEXTS, "label": ["negative", "positive"] * 100}))
PARTS = "Let's eat U.S. No. 1 etc. The dogs' well-made -5 $.99 :) <b> a.co.uk mr 😀 café".split()
PARTS += [*",.!?;:\"'()—…", "...", " . . . ", " ", " ", "  ", "\n\n", "\t", " ", " "]
typed = st.lists(st.sampled_from(PARTS)).map("".join)


def bang(texts):
    return ["POSITIVE" if "!" in text else "NEGATIVE" for text in texts]


def shares(texts):
    return [[0.1, 0.9] if "!" in text else [0.8, 0.2] for text in texts]


@given(typed)
def test_the_marks_found_in_place_are_the_tokenizers(text):
    tokens = [token.text for token in tokenize(text) if gl.is_mark(token.text)]
    assert [mark.text for mark in find_marks(text)] == tokens


@given(typed)
def test_a_change_touches_only_marks(text):
    def rest(text):
        return re.sub(r"""[,.!?;:"'()—…“”‘’ -]""", "", text)

    for change, changed in changes_to(text).items():
        if change not in ("transcript", "one_word_deleted"):
            assert rest(changed) == rest(text)


def test_each_change():
    changed = changes_to('He said,"It\'s fine"  - Al.<br />OK?! ')
    assert changed.pop("one_word_deleted") != changed["stripped"]
    assert re.fullmatch(r".*Al[!?]<br />OK\?! ", changed.pop("mark_swapped"))
    assert changed.pop("mark_doubled").endswith("OK?!! ")
    assert changed == {
        "stripped": "He said It's fine  Al <br />OK ",
        "no_comma": 'He said"It\'s fine"  - Al.<br />OK?! ',
        "no_quote": "He said,It's fine  - Al.<br />OK?! ",
        "no_dash": 'He said,"It\'s fine"  Al.<br />OK?! ',
        "no_stop": 'He said,"It\'s fine"  - Al <br />OK?! ',
        "no_question": 'He said,"It\'s fine"  - Al.<br />OK! ',
        "no_exclamation": 'He said,"It\'s fine"  - Al.<br />OK? ',
        "no_last_mark": 'He said,"It\'s fine"  - Al.<br />OK ',
        "transcript": "he said it's fine  al <br />ok ",
        "curly_quotes": "He said,“It's fine”  - Al.<br />OK?! ",
        "curly_apostrophes": 'He said,"It’s fine"  - Al.<br />OK?! ',
        "spaced_marks": 'He said ,"It\'s fine"  - Al .<br />OK ?! ',
    }
    assert changes_to("Go home\n")["last_mark_added"] == "Go home.\n"
    assert changes_to("Good! :D 👍")["no_last_mark"] == "Good :D 👍"
    escaped = "R&amp;B&mdash;no \x96 don&#39;t -LRB-caf\\u00e9-RRB-\u200b"
    assert changes_to(escaped)["stripped"] == "R&amp;B no don&#39;t caf\\u00e9 \u200b"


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


def test_the_interval_of_a_change_holds_the_truth():
    held = []
    for seed in range(100):
        generator = random.Random(seed)
        labels = ["positive" if generator.random() < 0.6 else "negative" for _ in range(40)]
        frame = pd.DataFrame({"text": TEXTS[1:80:2], "label": labels})
        [stripped, *_] = gl.audit(bang, gl.Corpus("mine", frame)).table.itertuples()
        held.append(stripped.low <= -0.2 <= stripped.high)
    assert np.mean(held) >= 0.93


def test_texts_need_no_labels_and_each_is_scored_once():
    asked = []
    report = gl.audit(lambda texts: asked.extend(texts) or shares(texts), TEXTS * 2)
    assert "accuracy" not in report.table and report.table["changed"][0] == 400
    assert 0 < len(asked) - len(set(asked)) <= 16  # a few are asked twice, as a check
    assert report.flips["swing"].tolist() == pytest.approx([0.7] * len(report.flips))
    assert "200 of 400" in repr(report)
    assert gl.audit(bang, pd.DataFrame({"text": TEXTS})).table["flips"][0] == 100
    assert "has a mark" in repr(gl.audit(bang, ["no marks here"]))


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


@pytest.mark.slow
def test_a_hub_classifier_by_name_agrees_with_its_pipeline_and_cuts_a_long_text():
    from transformers import pipeline

    texts = ["A warm, wise film!", "Dull. Why bother?", "It is good. " * 300]
    theirs = pipeline("text-classification", str(encoder_folder(SENTIMENT)))
    scores = adapter_for(SENTIMENT).answers(texts[:2]).shares
    for text, said in zip(texts, theirs(texts[:2]), strict=False):
        assert scores.at[text, said["label"]] == pytest.approx(said["score"], abs=1e-4)
    assert " 1 long text" in gl.audit(theirs, texts).notes[0]
    with pytest.raises(gl.GrandmaError, match="gives 'vector'"):
        gl.audit(MINILM, texts, answers="class")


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


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda texts: 1 / 0, "failed on 200 texts.*ZeroDivisionError"),
        (lambda texts: bang(texts)[1:], "199 answers for 200 texts"),
        (lambda texts: "positive", "1 answer for 200"),
        (lambda texts: None, "failed on"),
        (lambda texts: [[np.nan, 1]] * len(texts), "NaN"),
        (lambda texts: [None if "!" in text else "a" for text in texts], "no answer for.*!"),
        (lambda texts: [0.3] * len(texts), "one number for each text"),
        (lambda texts: [[-2, 5]] * len(texts), "softmax"),
        (lambda texts: [[]] * len(texts), "Return labels"),
        (3, "give a function"),
    ],
)
def test_a_faulty_model_is_named(model, message):
    with pytest.raises(gl.GrandmaError, match=message):
        gl.audit(model, TEXTS)


@pytest.mark.parametrize("culprit", [TEXTS[0], TEXTS[137], "Well table 70 was great"])
def test_the_text_that_a_model_fails_on_is_named(culprit):
    def model(texts):
        return [1 / (text != culprit) for text in texts]

    with pytest.raises(gl.GrandmaError, match="ZeroDivisionError") as refusal:
        gl.audit(model, TEXTS)
    assert re.findall("'(Well.*?)'", str(refusal.value)) == [culprit]


def test_no_text_is_blamed_when_only_large_batches_fail():
    def model(texts):
        if len(texts) > 32:
            raise MemoryError
        return bang(texts)

    with pytest.raises(gl.GrandmaError, match="MemoryError.*smaller batches") as refusal:
        gl.audit(model, TEXTS)
    assert "Well" not in str(refusal.value)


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


def test_the_flips_of_a_noisy_model_stand_beside_its_noise():
    generator = random.Random(0)
    report = gl.audit(lambda texts: generator.choices("ab", [9, 1], k=len(texts)), TEXTS)
    rates = report.table.set_index("change")["flip_rate"]
    assert 0.1 < rates["unchanged"] < 0.3
    assert f"{report.row('unchanged').flips} of 200" in repr(report).splitlines()[0]
    assert "unchanged" not in set(gl.audit(bang, TEXTS).table["change"])


def test_blame_and_the_switches():
    text = "You <i>did</i>, this?!"
    blamed = gl.blame(shares, text)
    assert blamed.table["mark"].tolist() == [",", "?", "!"]
    assert blamed.table["effect"].tolist() == pytest.approx([0, 0, 0.7])
    assert "<i>" not in blamed._repr_html_() and gl.blame(bang, "none").table.empty
    widget = gl.switch_marks(bang, text)
    widget.switches.click(len(widget.switches.board.items) - 1)
    assert "flips from POSITIVE to NEGATIVE" in widget.answer.value
    assert "<i>" not in widget.answer.value
    widget = gl.switch_marks(lambda x: pd.DataFrame(shares(x), columns=["calm", "loud"]), text)
    for _ in range(2):
        widget.switches.click(len(widget.switches.board.items) - 1)
        assert re.findall("calm|loud", widget.answer.value.partition("<table")[2]) == [
            "calm",
            "loud",
        ]
    widget.text.value = " "
    assert "The model" not in widget.answer.value
    assert "? (+0.00)" in repr(blamed) and "(+0.70)</sub>" in blamed._repr_html_()
    with pytest.raises(gl.GrandmaError, match="over 1,000 marks"):
        gl.blame(bang, "a, " * 8000)
