"""The probe's items, and its three tests of embeddings."""

import numpy as np
import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.probe.designs import ITEMS
from grandma_lib.probe.task import addressee_task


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


def test_a_stripped_model_ties_the_first_design_and_scores_nothing_on_the_second():
    model = gl.train(addressee_task(1), "bigru", "stripped", profile="smoke", epochs=1)
    found = scores(model, gl.load_items()[::6])
    assert found["share"].tolist() == [0.5, 0, 0.5]


def test_items_of_one_frame_count_as_one():
    items = gl.load_items()[::3]

    def width(items):
        found = scores(lambda texts: [[len(t), t.count("e"), t.count(",")] for t in texts], items)
        return (found["high"] - found["low"]).tolist()

    assert width(pd.concat([items] * 4, ignore_index=True)) == pytest.approx(width(items))


def test_an_item_must_make_the_same_edit_twice(tmp_path):
    items = gl.load_items()[:1]
    items.assign(harmless_a="Let's hurry; grandma!").to_csv(tmp_path / "items.csv", index=False)
    with pytest.raises(gl.GrandmaError, match="same edit in both"):
        gl.load_items(tmp_path / "items.csv")
