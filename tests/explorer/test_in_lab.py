"""The explorer in real JupyterLab, in a pane about 1,000 pixels wide."""

import re
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

import grandma_lib as gl
from tests.lab import command, jupyterlab, open_notebook

pytestmark = pytest.mark.slow

BANK = """( (S (NP-SBJ (PRP I)) (VP (VBD slept)) (. .)) )
( (ODD (WEIRD (NNS Dogs) (VBP chase)) (NP (-NONE- *T*)) (NNS cats) (. .)) )
"""
LONG = "The soup was cold, and the bread was as hard as a stone. " * 12 + "We must call, Anna."


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab") / "notebooks"
    folder.mkdir()
    (folder / "bank.mrg").write_text(BANK)
    (folder / "dogs.txt").write_text("".join(f"The dog ate {i} nuts at noon.\n" for i in range(18)))
    lines = (f"The dog ate {i} nuts at noon.\n\n" for i in range(5000))
    (folder / "long.txt").write_text("".join(lines))
    rows = "".join(f"We loved day {i} here,They hated night {i} there\n" for i in range(9))
    (folder.parent / "my.csv").write_text(f"pros,cons\n{rows}")
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [new_code_cell("import grandma_lib as gl\ngl.explore(parser='masc')")]
    with jupyterlab(folder) as (page, address):
        notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
        open_notebook(page, address, notebook, folder / "a.ipynb")
        yield page


class User:
    """What a user does to a fresh explorer."""

    def __init__(self, page):
        self.page = page
        command(page, "notebook:run-all-cells")
        self.view = page.locator(".grandma-view")
        self.hits = page.locator(".grandma-results")
        self.text = page.get_by_placeholder("Type or paste a text")
        expect(self.view).to_contain_text("grandma")

    def press(self, name):
        self.page.locator(".jp-OutputArea").get_by_role("button", name=name).first.click()

    def type(self, text):
        self.text.fill(text)
        expect(self.page.locator(".grandma-sentence")).to_contain_text(text.split()[-1][:-1])

    def open(self, path, enter=False):
        if not (field := self.page.get_by_placeholder("a corpus's name")).is_visible():
            self.press("Corpus")
        field.fill(path)
        self.submit("Open", enter)

    def search(self, pattern, enter=False):
        self.page.get_by_placeholder("a tgrep pattern").fill(pattern)
        self.submit("Search", enter)

    def submit(self, button, enter):
        if enter:
            self.page.keyboard.press("Enter")
        else:
            self.press(button)

    def saved(self, name):
        self.press("Export")
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=name, exact=True).click()
        self.press("Export")
        expect(self.page.get_by_text("Save this view")).to_have_count(0)
        return Path(download.value.path())


@pytest.fixture
def user(lab):
    return User(lab)


def test_switches_change_the_tree_and_each_view_is_exported(user):
    user.type("We must call, Anna.")
    expect(user.view).to_contain_text("NP-VOC")
    user.page.locator(".grandma-on", has_text=",").click()
    expect(user.view).to_contain_text("Anna: vocative -> object of call")
    expect(user.view.locator("svg").last).not_to_contain_text("NP-VOC")
    expect(user.view.locator("rect.differs").first).to_be_visible()
    assert ["," in tree.tokens() for tree in gl.read_mrg(user.saved("Penn brackets"))] == [1, 0]
    assert user.saved("PDF").read_bytes().startswith(b"%PDF")
    user.press("Odds")
    expect(user.view).to_contain_text("NP-VOC: Anna")
    user.page.locator(".grandma-off").click()
    user.press("Readings")
    expect(user.view).to_contain_text("2. cost")
    for rival in user.view.locator("svg").all()[1:]:
        expect(rival.locator("rect.differs").first).to_be_attached()

    # Text stays text, even if it looks like HTML or mathematics.
    user.type("It is <i>x</i> ⭐ & $5 or $6.")
    user.press("Traversal")
    expect(user.view.locator("code", has_text="<i>")).to_be_visible()
    expect(user.page.locator(".grandma-clickable").locator("i, mjx-container")).to_have_count(0)
    assert user.saved("Text").read_text("utf-8").startswith("<ROOT> <S>")
    user.press("Export")
    expect(user.page.get_by_text("LaTeX will print a code in place of ⭐")).to_be_visible()


def test_edits_and_forced_spans_are_kept_and_an_error_stops_export(user):
    user.press("Brackets")
    box = user.page.locator(".grandma-code textarea")
    box.fill("(MINE (X a)")
    expect(user.view).to_contain_text("never closed")
    expect(user.page.get_by_role("button", name="Export")).to_be_disabled()
    box.fill("(MINE (X a))")
    expect(user.view).to_contain_text("changes the words")
    expect(box).to_have_value("(MINE (X a))")
    user.press("Discard what I typed")
    expect(box).to_have_value(re.compile("NP-VOC"))
    box.fill(box.input_value().replace("NP-VOC", "MINE"))
    expect(user.view).to_contain_text("MINE")
    user.press("Force a bracket")
    user.page.get_by_label("to", exact=True).select_option(index=3)
    expect(user.view).to_contain_text("The phrases are the same")  # the whole sentence is one
    user.page.get_by_label("From", exact=True).select_option(index=2)
    expect(user.view).to_contain_text("as you corrected it")
    expect(user.page.get_by_role("button", name="Accept the forced tree")).to_be_visible()
    user.page.locator(".grandma-on", has_text=",").click()
    expect(user.view).to_contain_text("forced: 0.0")  # without the comma, she is eaten anyway
    expect(user.page.get_by_label("From", exact=True).locator(":checked")).to_contain_text("eat")
    user.page.locator(".grandma-off").click()
    user.press("Trees")
    expect(user.view).to_contain_text("MINE")


def test_a_table_offers_its_columns_and_a_long_search_can_be_stopped(user):
    user.open("my.csv")  # which is in the folder above
    user.page.get_by_label("Text column").select_option("cons")
    expect(user.text).to_have_value("They hated night 0 there")

    user.open("long.txt")
    user.search("NP")
    expect(user.page.get_by_text(re.compile("5,000 paragraphs: [1-9]"))).to_be_visible()
    user.press("Stop")
    expect(user.hits).to_contain_text("Stopped")
    expect(user.page.get_by_role("button", name="Stop", exact=True)).to_be_hidden()


def test_a_long_text_is_paged_and_follows_the_switches_and_a_phrase_folds(user):
    user.type(LONG)
    for number in range(2, 13):  # the switches must scroll to stay in sight
        user.press("Next ›")
        expect(user.page.get_by_text(f"Sentence {number} of 13")).to_be_visible()
        for end in (0, -1):
            expect(user.page.locator(".grandma-focus").nth(end)).to_be_in_viewport(ratio=0.9)
    user.page.locator(".grandma-on", has_text=",").last.click()
    expect(user.view).to_contain_text("Anna: vocative -> object of call")
    expect(user.page.get_by_text("Sentence 13 of 13")).to_be_visible()
    user.press("‹ Previous")
    expect(user.view.locator("svg")).to_have_count(1)
    expect(user.view).to_contain_text("stone")
    assert user.view.locator("svg").bounding_box()["width"] <= user.view.bounding_box()["width"]
    user.view.locator("text[data-click='fold NP 0 2']").click(position={"x": 8, "y": 8})
    expect(user.view.locator("text", has_text="The soup")).to_be_visible()
    assert "{The soup}" in user.saved("LaTeX").read_text("utf-8")


def test_a_corpus_and_a_treebank_are_searched_and_their_hits_are_shown(user):
    user.open("dogs.txt", enter=True)
    expect(user.text).to_have_value("The dog ate 0 nuts at noon.")
    user.search("VOC", enter=True)
    expect(user.hits).to_contain_text(
        "0 found for VOC · No label or word here is 'VOC'. Try the ready"
    )
    user.search("PP=p < IN")
    expect(user.hits).to_contain_text("18 found for PP=p < IN")
    for _ in range(2):  # the first hit, and then the same again
        user.type("Something else.")
        user.hits.locator("tr[data-click]").first.click()
        expect(user.text).to_have_value("The dog ate 0 nuts at noon.")
        expect(user.view.locator("rect.differs + text")).to_contain_text("PP")
    for number in (2, 3):
        user.hits.get_by_role("button", name="Next").click()
        expect(user.hits).to_contain_text(f"Page {number} of 3")
    user.hits.locator("tr[data-click]").last.click()
    expect(user.text).to_have_value("The dog ate 17 nuts at noon.")
    user.press("Back to what you typed")
    expect(user.text).to_have_value("Something else.")
    user.open("bank.mrg")
    expect(user.hits).to_have_text("")

    # A treebank opens with its own trees.
    expect(user.view).to_contain_text("NP-SBJ")
    user.search("WEIRD")
    user.hits.locator("tr[data-click]").click()
    expect(user.view.locator("rect.differs + text")).to_contain_text("WEIRD")
    user.press("Worst first")
    expect(user.hits).to_contain_text("on 2 trees")
    user.hits.locator("tr[data-click]").first.click()
    expect(user.view.locator("svg").first).to_contain_text("WEIRD")
    expect(user.view.locator("svg").nth(1)).to_contain_text("the parser: F1 0")
