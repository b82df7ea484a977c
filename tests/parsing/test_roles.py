"""The parser `base`, and the roles that it gives."""

import pytest

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.trees.diff import phrases
from grandma_lib.trees.treebank import without_roles
from tests.support import ROOT

TEXT = "Yesterday the old dog slept in the garden, Anna."


def test_roles_choose_base_and_leave_its_phrases_as_they_are():
    tree = gl.parse(TEXT, roles=True)
    assert {("NP-TMP", 0, 1), ("NP-SBJ", 1, 4), ("PP-LOC", 5, 8), ("NP-VOC", 8, 9)} <= set(
        phrases(tree)
    )
    assert without_roles(tree) == gl.parse(TEXT, parser="base") != tree
    assert gl.parse_all([TEXT], parser="base") == [without_roles(tree)]
    assert gl.search(gl.parse_all([TEXT], roles=True), "NP-SBJ")["match"].tolist() == [
        "the old dog"
    ]
    assert "NP-SBJ: noun phrase, as subject" in tree._repr_svg_()


def test_a_parser_with_no_roles_is_refused():
    with pytest.raises(gl.GrandmaError, match="'masc' gives no roles"):
        gl.parse(TEXT, parser="masc", roles=True)


@pytest.mark.parametrize("spell", [str, str.lower])
def test_base_keeps_an_appositive_whole_and_finds_no_aside_in_a_splice(spell):
    brother = gl.parse(spell("My brother, a surgeon in Leeds, hates hospitals."), parser="base")
    assert ("NP", 2, 6) in phrases(brother)
    caesar = gl.parse(spell("I came, I saw, I conquered."), parser="base")
    assert gl.concordance([caesar], ",")["construction"].tolist() == ["splice", "splice"]


def test_the_command_gives_roles(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("Dogs bark.\n")
    assert main(["parse", "--roles", str(tmp_path / "a.txt")]) == 0
    assert "(NP-SBJ (NNS Dogs))" in capsys.readouterr().out


def test_base_is_one_small_file():
    assert (ROOT / "grandma_lib/parsing/base.safetensors").stat().st_size < 15_000_000
