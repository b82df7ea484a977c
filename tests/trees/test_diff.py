"""The differences between two trees."""

import pytest

import grandma_lib as gl
from tests.trees.support import CALLED, EATEN, RISKY


def test_diff_names_the_change_and_boxes_the_phrases():
    diff = gl.diff(EATEN, CALLED)
    assert diff.summary == "grandma: object of eat -> vocative"
    boxed = [
        [tree.spans()[i].node.label for i in sorted(places)]
        for tree, places in zip((EATEN, CALLED), diff.boxed, strict=True)
    ]
    assert boxed == [["VP", "NP"], ["VP", "NP-VOC"]]
    with pytest.raises(gl.GrandmaError, match="differ in their words"):
        gl.diff(EATEN, RISKY)


def test_a_diff_names_a_change_of_role():
    tree = "(S (NP-SBJ (PRP We)) (VP (VBD met) (PP-{} (IN at) (NP (NN dawn)))))"
    a, b = (gl.read_tree(tree.format(role)) for role in ("TMP", "LOC"))
    assert gl.diff(a, b).summary == "at dawn: adverbial of time -> adverbial of place"


def test_words_are_aligned():
    a, b = (
        {t.text: (t.x, t.y) for t in d.texts if t.style == "word"}
        for d in gl.diff(EATEN, CALLED).picture().drawings
    )
    assert a == {word: b[word] for word in ("eat", "grandma")}
