import gzip
import shutil

import pytest

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.trees.treebank import as_parsed, is_treebank

GOLD = (
    "( (S (NP-SBJ-1 (NNS Dogs)) (VP (VBP run) (PRT (RP up)) (S (NP (-NONE- *-1))) (, ,) "
    "(PP-LOC=2 (IN at) (NP (NP (NN night))))) (. .)) )"
)


def counts(gold, predicted):
    score = gl.score_trees([gl.read_tree(gold)], [gl.read_tree(predicted)])
    return score.by_tree.loc[0, ["gold", "predicted", "matched"]].tolist()


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        (GOLD, [7, 7, 7]),
        # Another root, no trace, no function tags, ADVP for PRT, and marks that hang elsewhere.
        (
            "(TOP (S (NP (X Dogs)) (VP (X run) (ADVP (X up) (X ,)) "
            "(PP (X at) (NP (NP (X night) (X .)))))))",
            [7, 7, 7],
        ),
        # A doubled phrase must be found twice, and one over a mark alone is no phrase.
        (
            "(S (NP (X Dogs)) (VP (X run) (PRT (X up)) (X (, ,)) (PP (X at) (NP (X night)))))",
            [7, 6, 6],
        ),
        ("(S (NP (X Dogs) (X run)) (X up) (ADVP (X at) (NP (X night))))", [7, 4, 2]),
    ],
)
def test_evalbs_conventions(predicted, expected):
    assert counts(GOLD, predicted) == expected


def test_brackets_count_as_words():
    gold = "(S (NP (NN a)) (PRN (-LRB- -LRB-) (NN b) (-RRB- -RRB-)))"
    assert counts(gold, "(S (NP (NN a)) (X -LRB-) (PRN (NN b)) (X -RRB-))") == [3, 3, 2]


def test_scores_are_sums_over_trees_and_by_label():
    gold = [gl.read_tree(GOLD), gl.read_tree("(S (NP (X a)) (VP (X b)))")]
    score = gl.score_trees(gold, [gold[0], gl.read_tree("(NP (X a) (X b))")])
    assert (score.precision, score.recall, score.f1) == pytest.approx((7 / 8, 7 / 10, 14 / 18))
    nouns = score.by_label.iloc[0]
    assert (nouns.label, nouns.gold, nouns.predicted, nouns.matched) == ("NP", 4, 4, 3)
    assert score.by_tree["f1"].tolist() == [1, 0]


def test_trees_that_do_not_pair_up_are_refused():
    tree = gl.read_tree(GOLD)
    for predicted, message in [
        ([], "1 gold trees and 0 predicted"),
        ([gl.read_tree("(S (X Cats) (X run))")], "Tree 1 .* 'cats run'"),
        (["Dogs run"], "list of trees"),
    ]:
        with pytest.raises(gl.GrandmaError, match=message):
            gl.score_trees([tree], predicted)


@pytest.fixture
def treebank(tmp_path):
    (tmp_path / "bank/inner").mkdir(parents=True)
    (tmp_path / "bank/b.mrg").write_text("( (S (NP (PRP I)) (VP (VBD slept)) (. .)) )\n")
    (tmp_path / "bank/inner/c.MRG.gz").write_bytes(gzip.compress(b"( (NP (NN Tea)) )"))
    (tmp_path / "bank/a.mrg").write_text(GOLD, "utf-16")
    (tmp_path / "bank/README.txt").write_text("Not (a tree")
    return tmp_path / "bank"


def test_a_folder_or_an_archive_is_read_in_order(treebank):
    for source in (treebank, shutil.make_archive(treebank, "gztar", treebank)):
        assert is_treebank(source)
        assert [tree.tokens()[0] for tree in gl.read_mrg(source)] == ["Dogs", "I", "Tea"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(TOP (S (NN a)))", True),
        ("\ufeff\r\n( (S (NN a)))", True),
        ("(3 (2 a) (3 b))", False),
        ("(Sigh) a film", False),
        ("(A) (B) texts", False),
    ],
)
def test_a_treebank_is_known_by_its_contents(tmp_path, text, expected):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    assert is_treebank(tmp_path / "a.txt") == expected


def test_a_malformed_tree_is_an_error_or_is_left_out_with_its_line(tmp_path):
    (tmp_path / "a.mrg").write_text(f"{GOLD}\n( (S (NN a) b) )\n{GOLD}\n")
    with pytest.raises(gl.GrandmaError, match="a.mrg: Line 2"):
        gl.read_mrg(tmp_path / "a.mrg")
    with pytest.warns(gl.GrandmaWarning, match="1 malformed tree.*Line 2"):
        assert len(gl.read_mrg(tmp_path / "a.mrg", skip_malformed=True)) == 2


@pytest.mark.parametrize(
    "layout",
    [
        "# sent_id = 1 (a) :)\n{0}\n\n  # text = b\n{1}\n",
        "{0} # first :(\r\n%% next\r\n{1}\r\n",
        "<DOC>\n<DATE>1996 (May)</DATE>\n<S ID=1>\n{0}\n</S>\n<S ID=2>\n{1}\n</S>\n</DOC>\n",
        "<S ID=1>{0}</S>\n<S ID=2> {1} </S>\n",
        "*x* Copyright (C) 1995 *x*\n/~*\nDogs run (1.1)\n*~/\n{0}\n;; next\n{1}",
    ],
)
def test_comments_and_markup_between_trees_are_skipped(tmp_path, layout):
    trees = [GOLD, "( (NP (#\n  #) (SYM\n<b>) (NN #tea)))"]
    (tmp_path / "a.txt").write_bytes(layout.format(*trees).encode())
    expected = [gl.read_tree(GOLD), gl.read_tree("( (NP (# #) (SYM <b>) (NN #tea)))")]
    assert is_treebank(tmp_path / "a.txt")
    assert gl.read_mrg(tmp_path / "a.txt") == expected


def test_the_score_command(treebank, capsys):
    (treebank / "mine.txt").write_text("(ROOT (S (NP (PRP I) (VBD slept)) (. .)))")
    assert main(["score", str(treebank / "b.mrg"), str(treebank / "mine.txt")]) == 0
    assert "Precision 50.00, recall 33.33, F1 40.00, on 1 tree." in capsys.readouterr().out
    for flags in ([], ["--strip"]):
        assert main(["score", str(treebank / "b.mrg"), *flags]) == 0
        assert "F1 100.00" in capsys.readouterr().out
    assert main(["score", str(treebank), str(treebank / "mine.txt")]) == 1
    assert "3 gold trees and 1 predicted" in capsys.readouterr().err


def test_a_tree_with_other_words_is_left_out_and_named():
    words = "a long run of words that are all just the same up to here and then it is".split()
    tree = gl.read_tree(f"(S (NP {' '.join(f'(NN {word})' for word in words)} (NN odd)))")
    other = gl.read_tree(str(tree).replace("odd", "even"))
    with pytest.warns(gl.GrandmaWarning, match="Tree 2 .* 'odd' from word 19 in gold, but 'even'"):
        score = gl.score_trees([tree] * 3, [tree, other, tree])
    assert repr(score).endswith("F1 100.00, on 2 trees, with 1 left out")
    assert score.by_tree["gold"].tolist() == [2, 0, 2]
    with pytest.raises(gl.GrandmaError, match="differ in 2 of 3 trees"):
        gl.score_trees([tree] * 3, [other, other, tree])


@pytest.mark.parametrize(
    ("gold", "said"),
    [
        ("( (S (CODE <a>) (VP (VBD left))))", "(ROOT (S (VP (VBD left))))"),
        ("( (IP-MAT (NP-SBJ *con*) (VBD left)) (ID TALE-1700,1.2))", "(ROOT (IP (VBD left)))"),
        ("( (IP-MAT (C 0) (NP *T*-1) (NUM 0)))", "(ROOT (IP (NUM 0)))"),
        ("( (IP-HLN (QP (CD 0) (M 度)) (PU *)))", "(ROOT (IP (QP (CD 0) (M 度)) (PU *)))"),
        ("( (CP-Q (NR *ST) (NT 0) (NP (-NONE- *pro*))))", "(ROOT (CP (NR *ST) (NT 0)))"),
        ("( (CP-QUE (WNP-1 0) (VBD left)))", "(ROOT (CP (VBD left)))"),
        ("( (NP##h=1## (NC chien)))", "(ROOT (NP (NC chien)))"),
        ("( (S (NFP *) (CD 0)))", "(ROOT (S (NFP *) (CD 0)))"),
    ],
)
def test_what_was_not_said_is_neither_parsed_nor_scored(gold, said):
    assert str(as_parsed(gl.read_tree(gold))) == said
    assert gl.score_trees([gl.read_tree(gold)], [gl.read_tree(said)]).f1 == 1


def test_most_changed_needs_both_trees_of_each_text():
    with pytest.raises(gl.GrandmaError, match="1 trees with marks and 0 without"):
        gl.most_changed([gl.read_tree("(S (NN a))")], [])
