"""Searches, concordances and the most changed trees."""

import pytest

import grandma_lib as gl
from tests.trees.support import CALLED, EATEN


def test_search_and_concordance():
    found = gl.search([CALLED, EATEN], "NP > VP")
    assert found[["text", "before", "match"]].to_numpy().tolist() == [[1, "eat", "grandma"]]
    assert gl.search([CALLED], 'VP . ","')["match"].tolist() == ["eat"]
    assert gl.search([CALLED], "grandma")["label"].tolist() == ["NN"]
    with pytest.raises(gl.GrandmaError, match="not a tgrep pattern"):
        gl.search([CALLED], "NP < (")
    [row] = gl.concordance([CALLED, EATEN], "comma").to_numpy().tolist()
    assert row == [0, "eat", ",", "grandma", "VP", "NP-VOC", "S", "vocative"]
    assert gl.most_changed([CALLED, CALLED], [CALLED.pruned(), EATEN])["text"].tolist() == [1, 0]


NAMED = gl.read_tree(
    "(S (NP-SBJ (NP (NNP Ann)) (, ,) (NP (DT a) (NN cook)) (, ,)) (VP (VBZ likes) "
    "(NP (NN tea) (, ,) (NN jam) (CC and) (NN pie))))"
)


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("NP=n < NNP", ["Ann"]),
        ("/^NP/=n < (NNP > =n)", ["Ann"]),
        ('NN=a . ("," . (NN $ =a))', ["tea"]),
        ("@apposition", ["Ann , a cook ,"]),
        ("@list", ["tea , jam and pie"]),
        ("@vocative", ["grandma"]),
    ],
)
def test_named_nodes_and_ready_patterns(pattern, found):
    assert gl.search([NAMED, CALLED], pattern)["match"].tolist() == found


def test_a_long_bad_pattern_is_shortened():
    with pytest.raises(gl.GrandmaError, match="not a tgrep pattern") as caught:
        gl.search([CALLED], "NP < (" + "x" * 4000)
    assert len(str(caught.value)) < 400


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [("vocative", "@vocative"), ("VOC", "@vocative"), ("SBJ", "/SBJ/"), ("np < NN", "/NP/")],
)
def test_a_pattern_that_cannot_match_gets_a_hint(pattern, hint):
    with pytest.warns(gl.GrandmaWarning, match=hint):
        assert gl.search([NAMED, CALLED], pattern).empty


@pytest.mark.parametrize("trees", [["a text"], "a text", [EATEN, None]])
def test_searching_what_is_no_tree_names_that_cause(trees):
    for ask in (lambda: gl.search(trees, "NP"), lambda: gl.concordance(trees, ",")):
        with pytest.raises(gl.GrandmaError, match="takes a list of trees"):
            ask()


def test_most_changed_needs_both_trees_of_each_text():
    with pytest.raises(gl.GrandmaError, match="1 trees with marks and 0 without"):
        gl.most_changed([gl.read_tree("(S (NN a))")], [])
