"""Reading treebanks, and the command that scores them."""

import gzip
import shutil

import pytest

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.trees.treebank import as_parsed, is_treebank
from tests.trees.support import GOLD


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
def test_traces_and_codes_are_neither_parsed_nor_scored(gold, said):
    assert str(as_parsed(gl.read_tree(gold))) == said
    assert gl.score_trees([gl.read_tree(gold)], [gl.read_tree(said)]).f1 == 1


def test_mrg_files(tmp_path):
    (tmp_path / "a.mrg").write_bytes(
        b"*x* c *x*\r\n( (S (NP-SBJ (NN a))\r\n (VP (VB b))) )\n( (X (X c)))"
    )
    assert [tree.tokens() for tree in gl.read_mrg(tmp_path / "a.mrg")] == [["a", "b"], ["c"]]
