"""A sentence in the explorer: its switches, pages and views."""

import base64
import re

import pytest

import grandma_lib as gl
from grandma_lib.parsing import dependencies
from tests.explorer.support import explore
from tests.support import needs_spacy_model

REVIEW = "The film starts well, I admit. Then it drags for a whole hour. We must call, Anna."


def test_switches_change_the_tree():
    explorer = explore("Let's eat grandma!")
    assert explorer.shown == gl.parse("Let's eat grandma!")
    assert explorer.picture.value.count("<svg") == 1
    explorer.switches.click(2)
    assert explorer.shown.summary == "grandma: object of eat -> vocative"
    assert "<title>NP-VOC: vocative" in explorer.picture.value
    explorer.switches.click(3)
    explorer.switches.click(4)
    assert explorer.shown.b.tokens() == ["Let", "'s", "eat", "grandma"]


def test_switches_stay_with_their_words_as_the_text_is_typed():
    explorer = explore("Well, we ate, Anna.")
    explorer.switches.click(4)
    explorer.switches.click(2)
    explorer.text.value = "Oh! Well, we ate, Anna. "
    assert explorer.shown.b.tokens() == "Oh ! Well , we , ate Anna .".split()
    explorer.switches.click(-1)
    explorer.text.value = "Oh! Well, we all ate, Anna. "
    assert explorer.shown.b.tokens() == ", Oh ! Well , we , all ate Anna .".split()
    explorer.text.value = "Quite another, longer text."
    assert explorer.shown.tokens() == "Quite another , longer text .".split()


@pytest.mark.parametrize("text", ["A <b> & c.", "", "...", '"x" onclick="y'])
def test_every_view_and_export_keeps_text_as_text(text):
    explorer = explore(text)
    explorer.switches.click(-1)
    for view in explorer.view.options:
        explorer.view.value = view
        html = re.sub(r"<p[^>]*><b>", "", explorer.picture.value + explorer.switches.sentence.value)
        assert "<b>" not in html and " & " not in html and ">&<" not in html
        if "<" in text and (view != "Dependencies" or dependencies.model_version()):
            assert "&lt;b&gt;" in explorer.picture.value
            explorer.export.click()
            assert 'download="tree.pdf"' in explorer.links.value


def test_the_dependency_view_exports_its_own_picture():
    needs_spacy_model("sedt_lstm")
    explorer = explore("Go, Al!")
    explorer.view.value = "Dependencies"
    explorer.export.click()
    [data] = re.findall(r'tree.svg" href="[^,]*,([^"]*)', explorer.links.value)
    svg = base64.b64decode(data).decode()
    assert "punct" in svg and "NP-VOC" not in svg


def test_the_pages_of_a_long_text_follow_its_switches():
    explorer = gl.explore(REVIEW)
    assert explorer.shown.tokens()[-2:] == ["admit", "."]
    explorer.switches.click(9)  # a word of another sentence only turns the page
    assert explorer.shown.tokens()[0] == "Then"
    explorer.switches.click(15)  # its stop
    assert explorer.shown.a.tokens()[-2:] == ["Anna", "."] and "of 2" in explorer.pager.value
    explorer.switches.tools.click("restart off")
    pages = explorer.document.pages()
    assert (
        sum((page.edited.tree.children for page in pages), ())
        == gl.parse(REVIEW, True, "base").children
    )
    for page in pages:
        assert sum(page.typed.sentences, []) == page.typed.tree.tokens()
        assert sum(page.edited.sentences, []) == page.edited.tree.tokens()
    explorer.text.value = REVIEW.replace("whole", "full")
    assert explorer.shown.b.tokens()[-2:] == ["full", "hour"]  # its stop is still off


def test_too_long_a_text_is_refused(monkeypatch):
    monkeypatch.setattr("grandma_lib.explorer.document.MAX_TOKENS", 3)
    explorer = explore("Too many words here.")
    assert "5 tokens are too many" in explorer.picture.value and explorer.export.disabled


def test_a_forced_phrase_outlives_retyping():
    explorer = explore("The dog saw the cat.")
    explorer.view.value = "Force a bracket"
    view = explorer.views["Force a bracket"]
    view.last.value, view.first.value = 2, 1
    assert re.search(r"forced: [1-9][\d.]* log-odds worse", explorer.picture.value)
    explorer.text.value = "Then the dog saw the cat."
    assert (view.first.label, view.last.label) == ("3  dog", "4  saw")
