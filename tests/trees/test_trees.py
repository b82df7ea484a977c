from xml.etree import ElementTree

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grandma_lib as gl
from grandma_lib.show.fonts import latex_text
from grandma_lib.trees.export import as_bytes
from grandma_lib.trees.tree import flatten, shuffle

tokens = st.sampled_from(
    ["dog", "(", ")", ":)", "f(x)", ",", "<b>", "&", "é", ":\\", "8\xa01/2", "["]
)
leaves = st.builds(gl.Tree, st.sampled_from(["NN", ",", "-LRB-"]), word=tokens)


def phrase(children):
    inside = st.lists(children, min_size=1, max_size=3).map(tuple)
    return st.builds(gl.Tree, st.sampled_from(["S", "NP", "NP-VOC"]), inside)


trees = phrase(st.recursive(leaves, phrase, max_leaves=12)).map(lambda t: gl.Tree("ROOT", (t,)))
CALLED = gl.read_tree("(ROOT (S (VP (VB eat)) (, ,) (NP-VOC (NN grandma))))")
EATEN = gl.read_tree("(ROOT (S (VP (VB eat) (NP (NN grandma)))))")
RISKY = gl.read_tree("(S (NN <b>) (CC &) (NN $5_or$) (, ,) (NN ]))")


@given(trees)
def test_round_trips(tree):
    assert gl.read_tree(str(tree)) == tree
    assert gl.Tree.from_nltk(tree.to_nltk()) == tree


@given(trees)
def test_reshaping_keeps_the_words(tree):
    assert tree.pruned().tokens() == [token for token in tree.tokens() if not gl.is_mark(token)]
    assert gl.diff(tree, tree.pruned()).change == 0
    assert flatten(tree).children == tuple(tree.leaves())
    assert shuffle(tree).leaves() == tree.leaves()
    assert sorted(shuffle(tree).traversal()) == sorted(tree.traversal())


def test_a_backslash_as_a_leaf_goes_to_nltk_and_back():
    ours = gl.read_tree("(S (UH Meh) (SYM :\\))")
    assert nltk.Tree.fromstring(str(ours)).leaves() == ours.tokens() == ["Meh", ":\\"]
    theirs = "(S (UH Meh) (SYM \\)))"
    assert gl.read_tree(theirs).tokens() == nltk.Tree.fromstring(theirs).leaves()


def test_a_long_bad_pattern_is_shortened():
    with pytest.raises(gl.GrandmaError, match="not a tgrep pattern") as caught:
        gl.search([CALLED], "NP < (" + "x" * 4000)
    assert len(str(caught.value)) < 400


def test_traversal():
    assert EATEN.traversal() == "<ROOT> <S> <VP> <VB> eat <NP> <NN> grandma".split()
    assert EATEN.traversal(closing=True)[-4:] == ["</>"] * 4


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


def test_mrg_files(tmp_path):
    (tmp_path / "a.mrg").write_bytes(
        b"*x* c *x*\r\n( (S (NP-SBJ (NN a))\r\n (VP (VB b))) )\n( (X (X c)))"
    )
    assert [tree.tokens() for tree in gl.read_mrg(tmp_path / "a.mrg")] == [["a", "b"], ["c"]]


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


def test_words_are_aligned():
    a, b = (
        {t.text: (t.x, t.y) for t in d.texts if t.style == "word"}
        for d in gl.diff(EATEN, CALLED).picture().drawings
    )
    assert a == {word: b[word] for word in ("eat", "grandma")}


def test_exports_keep_text_as_text(tmp_path):
    for ending in ("svg", "png", "tex", "mrg"):
        gl.export(RISKY, tmp_path / f"tree.{ending}")
    texts = [node.text for node in ElementTree.parse(tmp_path / "tree.svg").iter()]
    assert set(RISKY.tokens()) <= set(texts)
    assert (tmp_path / "tree.png").read_bytes().startswith(b"\x89PNG")
    latex = (tmp_path / "tree.tex").read_text()
    assert all(x in latex for x in (r"\textless{}b", r"{\&}", r"\$5\_or\$", "{,}", "{]}"))
    assert gl.read_mrg(tmp_path / "tree.mrg") == [RISKY]
    with pytest.raises(gl.GrandmaError, match="'.doc'"):
        as_bytes(RISKY, ".doc")


def test_latex_turns_no_marks_into_others():
    assert latex_text("well-made, no?") == "well-made, no?"
    assert latex_text("a---b") == r"a-\kern0pt{}-\kern0pt{}-b"
    assert latex_text('"Oh!`') == r"\texttt{\char34}Oh!\textasciigrave{}"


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
