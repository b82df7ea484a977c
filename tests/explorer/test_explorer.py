"""The explorer's state and views, without a browser."""

import asyncio
import base64
import io
import re

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.parsing import dependencies

REVIEW = "The film starts well, I admit. Then it drags for a whole hour. We must call, Anna."


def test_switches_change_the_tree():
    explorer = gl.explore("Let's eat grandma!")
    assert explorer.shown == gl.parse("Let's eat grandma!")
    assert explorer.picture.value.count("<svg") == 1
    explorer.switches.click(2)
    assert explorer.shown.summary == "grandma: object of eat -> vocative"
    assert "<title>NP-VOC: vocative" in explorer.picture.value
    explorer.switches.click(3)
    explorer.switches.click(4)
    assert explorer.shown.b.tokens() == ["Let", "'s", "eat", "grandma"]


@pytest.mark.parametrize("text", ["A <b> & c.", "", "...", '"x" onclick="y'])
def test_every_view_and_export_keeps_text_as_text(text):
    explorer = gl.explore(text)
    explorer.switches.click(-1)
    for view in explorer.view.options:
        explorer.view.value = view
        html = re.sub(r"<p[^>]*><b>", "", explorer.picture.value + explorer.switches.sentence.value)
        assert "<b>" not in html and " & " not in html and ">&<" not in html
        if "<" in text and (view != "Dependencies" or dependencies.model_version()):
            assert "&lt;b&gt;" in explorer.picture.value
            explorer.export.click()
            assert 'download="tree.pdf"' in explorer.links.value


def test_the_pages_of_a_long_text_follow_its_switches():
    explorer = gl.explore(REVIEW)
    assert explorer.shown.tokens()[-2:] == ["admit", "."]
    explorer.switches.click(9)  # a word of another sentence only turns the page
    assert explorer.shown.tokens()[0] == "Then"
    explorer.switches.click(15)  # its stop
    assert explorer.shown.a.tokens()[-2:] == ["Anna", "."] and "of 2" in explorer.turner.value
    explorer.switches.tools.click("restart off")
    pages = explorer.passage.pages()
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
    monkeypatch.setattr("grandma_lib.explorer.passage.MAX_TOKENS", 3)
    explorer = gl.explore("Too many words here.")
    assert "5 tokens are too many" in explorer.picture.value and explorer.export.disabled


def test_a_forced_phrase_outlives_retyping():
    explorer = gl.explore("The dog saw the cat.")
    explorer.view.value = "Force a bracket"
    view = explorer.views["Force a bracket"]
    view.last.value, view.first.value = 2, 1
    assert re.search(r"forced: [1-9][\d.]* log-odds worse", explorer.picture.value)
    explorer.text.value = "Then the dog saw the cat."
    assert (view.first.label, view.last.label) == ("3  dog", "4  saw")


def test_a_corpus_can_be_stepped_through_and_asked(tmp_path):
    (tmp_path / "texts.txt").write_text("The dog barks.\nLet's eat, grandma!\n")
    explorer = gl.explore("My own, text.")
    browser = explorer.browser

    def press(button, query=""):
        browser.query.value = query
        browser.buttons[button].click()
        return browser.status.value + browser.results.value

    assert "No corpus is open" in press("Next") and "No corpus is open" in press("Concordance")
    browser.path.value = f'"{tmp_path / "texts.txt"}"'
    assert "2 texts" in press("Open") and explorer.text.value == "The dog barks."
    press("Next")
    assert explorer.text.value == "Let's eat, grandma!"
    assert "not a tgrep pattern" in press("Search (tgrep)", "(")
    assert "NP-VOC" in press("Concordance", ",")
    assert "vocative -&gt; object of eat" in press("Most changed")
    browser.results.click("hit 0")
    assert explorer.shown.summary == "grandma: vocative -> object of eat"
    browser.path.value = "absent.csv"
    assert "No corpus at" in press("Open") and len(browser.shelf.items) == 2
    explorer.turner.click("back")
    assert explorer.text.value == "My own, text."


def test_switches_stay_with_their_words_as_the_text_is_typed():
    explorer = gl.explore("Well, we ate, Anna.", parser="masc")
    explorer.switches.click(4)
    explorer.switches.click(2)
    explorer.text.value = "Oh! Well, we ate, Anna. "
    assert explorer.shown.b.tokens() == "Oh ! Well , we , ate Anna .".split()
    explorer.text.value = "Quite another, longer text."
    assert explorer.shown.tokens() == "Quite another , longer text .".split()


def ask(explorer, button, query=""):
    explorer.browser.query.value = query
    explorer.browser.buttons[button].click()
    return explorer.browser.results.value


@pytest.fixture
def novels(tmp_path, monkeypatch):
    """Two long files, which a question goes through in several steps."""
    monkeypatch.setattr("grandma_lib.explorer.shelf._PART_CHARACTERS", 1500)
    (tmp_path / "novels").mkdir()
    filler = "The old dog slept by the fire\nall through the long night.\n\n" * 40
    (tmp_path / "novels/ann.txt").write_text(f"{filler}We came; they left.\n")
    (tmp_path / "novels/bob.txt").write_text(f"It rained; we ran.\n\n{filler}")
    return tmp_path / "novels"


def test_long_files_open_as_paragraphs_and_hits_are_saved_with_their_sources(novels):
    explorer = gl.explore(corpus=novels, parser="masc")
    assert "82 paragraphs" in explorer.browser.status.value
    assert "bob.txt" in ask(explorer, "Concordance", ";")
    explorer.browser.results.click("hit 1")
    assert explorer.text.value == "It rained; we ran." and "differs" in explorer.picture.value
    assert "bob.txt, paragraph 0" in explorer.browser.status.value
    explorer.browser.results.click("save")
    [data] = re.findall(r'base64,([^"]*)', explorer.browser.results.value)
    saved = pd.read_csv(io.BytesIO(base64.b64decode(data)))
    expected = [[40, "ann.txt", 40, "We came"], [41, "bob.txt", 0, "It rained"]]
    assert saved[["text", "source", "paragraph", "before"]].to_numpy().tolist() == expected
    ask(explorer, "Most changed")
    sources = explorer.hits.sort_values("text")["source"]
    assert list(sources) == ["ann.txt"] * 41 + ["bob.txt"] * 41


def test_hits_can_be_narrowed_to_one_construction():
    explorer = gl.explore(corpus=["Let's eat, grandma!", "I came, but she left."], parser="masc")
    explorer.browser.ready.click("marks comma")
    assert len(explorer.hits) == 2
    explorer.browser.results.click("only joined clauses")
    explorer.browser.results.click("hit 0")
    assert len(explorer.hits) == 1 and explorer.text.value == "I came, but she left."


def test_long_work_reports_its_progress_and_stops(novels, monkeypatch):
    monkeypatch.setattr("grandma_lib.explorer.jobs._QUICK", 1e-3)
    explorer = gl.explore(corpus=novels, parser="masc")
    progress = explorer.browser.progress

    async def stop_midway():
        ask(explorer, "Search (tgrep)", "NP")
        bar = progress.children[1]
        assert progress.layout.display is None and 0 < bar.value < bar.max == 82
        reached = bar.value
        explorer.browser.buttons["Stop"].click()
        await asyncio.sleep(0.2)
        assert bar.value == reached

    asyncio.run(stop_midway())
    assert progress.layout.display == "none" and "Stopped" in explorer.browser.results.value


def test_an_interrupt_ends_the_work_and_says_so(monkeypatch):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    explorer = gl.explore(corpus=[gl.read_tree("(S (NN a))")], parser="masc")
    monkeypatch.setattr("grandma_lib.parsing.parser.Parser.through_cache", interrupted)
    assert "Stopped" in ask(explorer, "Worst first")
    assert explorer.browser.progress.layout.display == "none"


def test_a_treebank_is_scored_in_parts_as_it_is_whole(monkeypatch):
    monkeypatch.setattr("grandma_lib.explorer.shelf._PART_CHARACTERS", 1)
    gold = [gl.parse("Dogs bark."), gl.read_tree("(ROOT (X (NN Cats) (VB purr)))"), gl.parse("Go!")]
    explorer = gl.explore(corpus=gold, parser="masc")
    whole = gl.score_trees(gold, [gl.parse(tree.tokens()) for tree in gold])
    assert str(whole) in ask(explorer, "Worst first")
    assert explorer.hits[["text", "F1"]].to_numpy().tolist() == [[1, 0], [0, 100], [2, 100]]


def test_roles_come_back_with_the_parser_that_has_them():
    explorer = gl.explore("Dogs bark.")
    explorer.roles.value = True
    explorer.parser.value = "masc"
    assert "NP-SBJ" not in explorer.picture.value
    explorer.parser.value = "base"
    assert explorer.roles.value and "NP-SBJ" in explorer.picture.value


def test_a_treebank_without_roles_gets_no_advice_to_parse_it():
    explorer = gl.explore(corpus=[gl.read_tree("(S (NP (NN a)))")], parser="masc")
    answer = ask(explorer, "Search (tgrep)", "NP-SBJ")
    assert "0 found" in answer and "role" in answer and "pars" not in answer.lower()
