"""A corpus in the explorer: stepping through it, and running queries on it."""

import asyncio
import base64
import io
import re

import pandas as pd
import pytest

import grandma_lib as gl
from tests.explorer.support import ask, explore


def test_a_corpus_can_be_stepped_through_and_asked(tmp_path):
    (tmp_path / "texts.txt").write_text("The dog barks.\nLet's eat, grandma!\n")
    explorer = explore("My own, text.")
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
    assert "No corpus at" in press("Open") and len(browser.corpus.items) == 2
    explorer.pager.click("back")
    assert explorer.text.value == "My own, text."


@pytest.fixture
def novels(tmp_path, monkeypatch):
    """Two long files, which a question goes through in several steps."""
    monkeypatch.setattr("grandma_lib.explorer.open_corpus._CHUNK_CHARACTERS", 1500)
    (tmp_path / "novels").mkdir()
    filler = "The old dog slept by the fire\nall through the long night.\n\n" * 40
    (tmp_path / "novels/ann.txt").write_text(f"{filler}We came; they left.\n")
    (tmp_path / "novels/bob.txt").write_text(f"It rained; we ran.\n\n{filler}")
    return tmp_path / "novels"


def test_long_files_open_as_paragraphs_and_hits_are_saved_with_their_sources(novels):
    explorer = explore(corpus=novels)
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
    explorer = explore(corpus=["Let's eat, grandma!", "I came, but she left."])
    explorer.browser.ready.click("query comma")
    assert len(explorer.hits) == 2
    explorer.browser.results.click("only joined clauses")
    explorer.browser.results.click("hit 0")
    assert len(explorer.hits) == 1 and explorer.text.value == "I came, but she left."


def test_long_work_reports_its_progress_and_stops(novels, monkeypatch):
    monkeypatch.setattr("grandma_lib.explorer.background._WORK_SECONDS", 1e-3)
    explorer = explore(corpus=novels)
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

    explorer = explore(corpus=[gl.read_tree("(S (NN a))")])
    monkeypatch.setattr("grandma_lib.parsing.parser.Parser.through_cache", interrupted)
    assert "Stopped" in ask(explorer, "Worst first")
    assert explorer.browser.progress.layout.display == "none"


def test_an_unexpected_error_ends_the_work_and_is_shown(monkeypatch):
    explorer = explore(corpus=["Dogs bark."])
    monkeypatch.setattr("grandma_lib.parsing.parser.Parser.through_cache", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in ask(explorer, "Search (tgrep)", "NP")
    assert explorer.browser.progress.layout.display == "none"


def test_a_treebank_is_scored_in_parts_as_it_is_whole(monkeypatch):
    monkeypatch.setattr("grandma_lib.explorer.open_corpus._CHUNK_CHARACTERS", 1)
    gold = [gl.parse("Dogs bark."), gl.read_tree("(ROOT (X (NN Cats) (VB purr)))"), gl.parse("Go!")]
    explorer = explore(corpus=gold)
    whole = gl.score_trees(gold, [gl.parse(tree.tokens()) for tree in gold])
    assert str(whole) in ask(explorer, "Worst first")
    assert explorer.hits[["text", "F1"]].to_numpy().tolist() == [[1, 0], [0, 100], [2, 100]]


def test_a_treebank_without_roles_gets_no_advice_to_parse_it():
    explorer = explore(corpus=[gl.read_tree("(S (NP (NN a)))")])
    answer = ask(explorer, "Search (tgrep)", "NP-SBJ")
    assert "0 found" in answer and "role" in answer and "pars" not in answer.lower()
