"""Changing the explorer's parser, and showing roles."""

import grandma_lib as gl
from tests.explorer.support import ask

TEXT = "Yesterday the old dog slept in the garden, Anna."


def test_the_explorer_switches_parsers_shows_roles_and_finds_them():
    explorer = gl.explore("Dogs bark, Anna.", [TEXT])
    explorer.switches.click(2)
    assert explorer.shown.a == gl.parse("Dogs bark, Anna.", parser="base")
    explorer.roles.value = True
    assert "NP-SBJ" in explorer.picture.value
    explorer.parser.value = "masc"
    assert explorer.shown.b == gl.parse("Dogs bark Anna.") and explorer.roles.disabled
    assert "Choose the parser base" in ask(explorer, "Search (tgrep)", "NP-SBJ")
    explorer.parser.value = "base"
    explorer.roles.value = False
    ask(explorer, "Search (tgrep)", "NP-SBJ")
    explorer.browser.results.click("hit 0")
    assert explorer.roles.value
    assert explorer.shown == gl.parse(TEXT, roles=True) and "differs" in explorer.picture.value


def test_roles_come_back_with_the_parser_that_has_them():
    explorer = gl.explore("Dogs bark.")
    explorer.roles.value = True
    explorer.parser.value = "masc"
    assert "NP-SBJ" not in explorer.picture.value
    explorer.parser.value = "base"
    assert explorer.roles.value and "NP-SBJ" in explorer.picture.value
