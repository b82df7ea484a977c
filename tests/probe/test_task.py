"""The addressee task, which only the position of a comma can solve."""

from collections import Counter

import grandma_lib as gl
from grandma_lib.probe.pairs import words_in
from grandma_lib.probe.task import _PEOPLE, _VERBS, addressee_task
from grandma_lib.study.splits import make_splits
from grandma_lib.text.tokens import tokenize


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
    task, options = addressee_task(1), {"profile": "smoke", "workers": 1, "epochs": 1}
    assert set(gl.sweep(task, "bag_of_words", "kept", **options)["accuracy"]) == {0.5}
    assert set(gl.sweep(task, "bigru+tree", "stripped", **options)["accuracy"]) == {0.5}
