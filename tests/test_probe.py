from collections import Counter

import pytest
from conftest import needs_spacy_model

import grandma_lib as gl
from grandma_lib.data.tokens import tokenize
from grandma_lib.study.pairs import PAIRS, parser_on_pairs, words_in
from grandma_lib.study.probe import against_controls, shares
from grandma_lib.study.splits import make_splits
from grandma_lib.study.task import _PEOPLE, _VERBS, addressee_task

HEADER = "kind\ta\tb\tsame\texpect_a\n"


def test_the_pairs():
    pairs = gl.load_pairs()
    assert pairs["a"].nunique() == len(pairs) >= 200
    assert pairs["kind"].nunique() == 10
    assert (pairs["reading_a"] != pairs["reading_b"]).all() and (pairs["b"] != pairs["same"]).all()
    assert all(len(words_in(r.shorter)) == len(words_in(r.a)) - 1 for r in pairs.itertuples())
    assert "model-labelled" in PAIRS.read_text("utf-8")


def test_a_users_own_pairs(tmp_path):
    path = tmp_path / "pairs.tsv"
    rows = [f"k\tLet's eat, Al.\tLet's eat Al.\tLet's eat, Al\t{x}: Al\n" for x in ("NP-VOC", "PP")]
    path.write_text(HEADER + "".join(rows))
    assert parser_on_pairs(gl.load_pairs(path))["right"].tolist() == [True, False]
    for content, message in [
        (HEADER + "k\tGo, Al.\tGo Bo.\tGo, Al\t\n", "same words"),
        (HEADER + "k\tGo, Al.\tGo Al.\tGo, Al\tNP: Bo\n", "LABEL: words"),
        ("kind\ta\tb\nk\tGo, Al.\tGo Al.\n", "'same'"),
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
    table = against_controls(gl.load_pairs()[::20], models)
    assert (table["moved"] > 0).equals(table["condition"] == "kept")
    assert set(table["vector"]) == ({"text", "tree", "fused"} if "+" in model else {"text"})
    stripped = shares(table[table["condition"] == "stripped"], "wins", ["control"])
    assert stripped["share"].tolist() == [0.5, 0]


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
