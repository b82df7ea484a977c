"""The parser `base`, and the roles that it gives."""

import pytest

import grandma_lib as gl
from grandma_lib.trees.diff import phrases
from grandma_lib.trees.treebank import without_roles
from tests.support import ROOT, grandma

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


def test_a_diff_names_a_change_of_role():
    tree = "(S (NP-SBJ (PRP We)) (VP (VBD met) (PP-{} (IN at) (NP (NN dawn)))))"
    a, b = (gl.read_tree(tree.format(role)) for role in ("TMP", "LOC"))
    assert gl.diff(a, b).summary == "at dawn: adverbial of time -> adverbial of place"


def test_the_explorer_switches_parsers_shows_roles_and_finds_them():
    explorer = gl.explore("Dogs bark, Anna.", [TEXT])
    explorer.switches.click(2)
    assert explorer.shown.a == gl.parse("Dogs bark, Anna.", parser="base")
    explorer.roles.value = True
    assert "NP-SBJ" in explorer.picture.value
    explorer.parser.value = "masc"
    assert explorer.shown.b == gl.parse("Dogs bark Anna.") and explorer.roles.disabled
    explorer.browser.query.value = "NP-SBJ"
    explorer.browser.buttons["Search (tgrep)"].click()
    assert "Choose the parser base" in explorer.browser.results.value
    explorer.parser.value = "base"
    explorer.browser.buttons["Search (tgrep)"].click()
    explorer.browser.results.click("hit 0")
    assert explorer.shown == gl.parse(TEXT, roles=True) and "differs" in explorer.picture.value


@pytest.mark.slow
def test_the_command_gives_roles():
    assert "(NP-SBJ (NNS Dogs))" in grandma("parse", "--roles", input="Dogs bark.\n").stdout


def test_base_is_one_small_file():
    assert (ROOT / "grandma_lib/parsing/base.safetensors").stat().st_size < 15_000_000
