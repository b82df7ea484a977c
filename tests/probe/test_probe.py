from collections import Counter

import numpy as np
import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.core.hub import MINILM
from grandma_lib.probe.designs import ITEMS
from grandma_lib.probe.pairs import PAIRS, parse_pairs, words_in
from grandma_lib.probe.task import _PEOPLE, _VERBS, addressee_task
from grandma_lib.study.splits import make_splits
from grandma_lib.text.tokens import tokenize
from tests.support import needs_spacy_model

HEADER = "kind\ta\tb\tsame\texpect_a\n"


def test_the_pairs():
    pairs = gl.load_pairs()
    assert pairs["a"].nunique() == len(pairs) >= 200
    assert pairs["kind"].nunique() == 10
    assert (pairs["reading_a"] != pairs["reading_b"]).all() and (pairs["b"] != pairs["same"]).all()
    assert "model-labelled" in PAIRS.read_text("utf-8")


def test_a_users_own_pairs(tmp_path):
    path = tmp_path / "pairs.tsv"
    rows = [f"k\tLet's eat, Al.\tLet's eat Al.\tLet's eat, Al\t{x}: Al\n" for x in ("NP-VOC", "PP")]
    path.write_text(HEADER + "".join(rows))
    assert parse_pairs(gl.load_pairs(path))["right"].tolist() == [True, False]
    for content, message in [
        (HEADER + "k\tGo, Al.\tGo Bo.\tGo, Al\t\n", "same words"),
        (HEADER + "k\tGo, Al.\tGo Al.\tGo, Al\tNP: Bo\n", "LABEL: words"),
        ("kind\ta\tsame\nk\tGo, Al.\tGo Al.\n", "'b'"),
    ]:
        path.write_text(content)
        with pytest.raises(gl.GrandmaError, match=message):
            gl.load_pairs(path)


@pytest.mark.parametrize("model", gl.MODELS)
def test_a_stripped_model_does_not_move_and_a_kept_one_does(reviews, model):
    needs_spacy_model(model)
    models = [
        gl.train(reviews, model, condition, profile="smoke") for condition in ("kept", "stripped")
    ]
    table = pd.concat(gl.probe(row.a, row.b, models) for row in gl.load_pairs()[::40].itertuples())
    for vector in ("text", "tree", "fused") if "+" in model else ("text",):
        assert (table[vector] > 0).equals(table["condition"] == "kept")
    assert table["tree"].notna().all() == ("+" in model)


def test_only_the_place_of_a_mark_solves_the_task():
    task = addressee_task()
    texts = task.frame["text"]
    for a, b in zip(texts[::2], texts[1::2], strict=True):
        assert Counter(t.text for t in tokenize(a)) == Counter(t.text for t in tokenize(b))
        assert a != b and words_in(a) == words_in(b)
    [split] = make_splits(task, 1, 0)
    assert not set(task.frame["group"][split.train]) & set(task.frame["group"][split.test])
    seen, unseen = (
        {w for text in texts[part] for w in words_in(text)} for part in (split.train, split.test)
    )
    assert not seen & unseen & {*_PEOPLE, *_VERBS}


def test_stripped_models_and_a_bag_of_words_sit_at_chance():
    task, options = addressee_task(3), {"profile": "smoke", "workers": 1}
    assert set(gl.sweep(task, "bag_of_words", "kept", **options)["accuracy"]) == {0.5}
    assert set(gl.sweep(task, "bigru+tree", "stripped", **options)["accuracy"]) == {0.5}


def test_the_items():
    items = gl.load_items()
    assert items["a"].nunique() == len(items) >= 150 and items["frame"].nunique() >= 60
    assert "model-labelled" in ITEMS.read_text("utf-8")


def scores(model, items=None):
    return gl.probe_items(model, items).set_index("design")


def test_a_model_that_knows_the_meanings_wins_both_designs():
    items, generator = gl.load_items(), np.random.default_rng(0)
    known = {}
    for row in items.itertuples():
        known[row.a] = known[row.paraphrase_a] = generator.normal(size=8)
        known[row.b] = known[row.paraphrase_b] = generator.normal(size=8)
        known[row.harmless_a] = known[row.harmless_b] = generator.normal(size=8)
    unique = items.drop_duplicates("paraphrase_a", keep=False)
    found = scores(lambda texts: [known[text] for text in texts], unique)
    assert (found["share"] == 1).all() and (found["low"].between(0.9, 0.99)).all()


def test_random_vectors_score_chance():
    found = scores(lambda texts: np.random.default_rng(0).normal(size=(len(texts), 50)))
    assert ((found["low"] < found["chance"]) & (found["chance"] < found["high"])).all()


def test_a_stripped_model_ties_the_first_design_and_scores_nothing_on_the_second(reviews):
    found = scores(gl.train(reviews, "bigru", "stripped", profile="smoke"), gl.load_items()[::6])
    assert found["share"].tolist() == [0.5, 0, 0.5]


def test_items_of_one_frame_count_as_one():
    items = gl.load_items()[::3]

    def width(items):
        found = scores(lambda texts: [[len(t), t.count("e"), t.count(",")] for t in texts], items)
        return (found["high"] - found["low"]).tolist()

    assert width(pd.concat([items] * 4, ignore_index=True)) == pytest.approx(width(items))


def test_a_hub_encoder_and_a_function_can_be_probed():
    def commas(texts):
        return [[1, text.count(",")] for text in texts]

    table = gl.probe("Let's eat, Al", "Let's eat Al", [MINILM, commas])
    assert table["model"].tolist() == ["all-MiniLM-L6-v2", "commas"]
    assert 0 < table["text"][0] < 0.2 and table["text"][1] == pytest.approx(1 - 0.5**0.5)
    with pytest.raises(gl.GrandmaError, match="one vector of numbers for each"):
        gl.probe("a", "b", lambda texts: [1, 2])


def test_an_item_must_make_the_same_edit_twice(tmp_path):
    items = gl.load_items()[:1]
    items.assign(harmless_a="Let's hurry; grandma!").to_csv(tmp_path / "items.csv", index=False)
    with pytest.raises(gl.GrandmaError, match="same edit in both"):
        gl.load_items(tmp_path / "items.csv")
