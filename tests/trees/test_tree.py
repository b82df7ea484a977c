"""The tree, and its brackets."""

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grandma_lib as gl
from grandma_lib.trees.brackets import locate_trees
from grandma_lib.trees.tree import flatten, shuffle
from tests.trees.support import EATEN

tokens = st.sampled_from(
    ["dog", "(", ")", ":)", "f(x)", ",", "<b>", "&", "é", ":\\", "8\xa01/2", "["]
)
leaves = st.builds(gl.Tree, st.sampled_from(["NN", ",", "-LRB-"]), word=tokens)


def phrase(children):
    inside = st.lists(children, min_size=1, max_size=3).map(tuple)
    return st.builds(gl.Tree, st.sampled_from(["S", "NP", "NP-VOC"]), inside)


trees = phrase(st.recursive(leaves, phrase, max_leaves=12)).map(lambda t: gl.Tree("ROOT", (t,)))


@given(trees)
def test_conversions_and_reshaping_lose_nothing(tree):
    assert gl.read_tree(str(tree)) == tree
    assert gl.Tree.from_nltk(tree.to_nltk()) == tree
    assert tree.pruned().tokens() == [token for token in tree.tokens() if not gl.is_mark(token)]
    assert gl.diff(tree, tree.pruned()).change == 0
    assert flatten(tree).children == tuple(tree.leaves())
    assert shuffle(tree).leaves() == tree.leaves()
    assert sorted(shuffle(tree).traversal()) == sorted(tree.traversal())


def test_traversal():
    assert EATEN.traversal() == "<ROOT> <S> <VP> <VB> eat <NP> <NN> grandma".split()
    assert EATEN.traversal(closing=True)[-4:] == ["</>"] * 4


def test_a_backslash_as_a_leaf_goes_to_nltk_and_back():
    ours = gl.read_tree("(S (UH Meh) (SYM :\\))")
    assert nltk.Tree.fromstring(str(ours)).leaves() == ours.tokens() == ["Meh", ":\\"]
    theirs = "(S (UH Meh) (SYM \\)))"
    assert gl.read_tree(theirs).tokens() == nltk.Tree.fromstring(theirs).leaves()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S\n (NP (NN a))", r"Line 1, column 1: '\(S' is never closed"),
        ("(S (NN a)))", "column 11: this '.' closes nothing"),
        ("(S (NN a) b)", "'b' has no tag"),
        ("(S (NP))", "is empty"),
        ("(S " * 300, "more than 250 levels"),
        ("", "Found 0 trees"),
    ],
)
def test_bad_brackets_say_where(text, message):
    with pytest.raises(gl.GrandmaError, match=message):
        gl.read_tree(text)


def test_each_tree_is_located_even_if_its_words_are_escaped_brackets():
    text = "(A \\)) # a remark\n(B (C \\())"
    assert [text[start:end] for _, start, end in locate_trees(text)] == ["(A \\))", "(B (C \\())"]
