"""The notebooks and their widgets in real JupyterLab."""

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from tests.lab import command, jupyterlab, open_notebook
from tests.notebooks.support import NOTEBOOKS, code_cells

pytestmark = pytest.mark.slow

SLOW_CELL = """
import os, time
from grandma_lib.core.progress import progress

with progress(10_000, "wait" + "ing") as bar:
    while not os.path.exists("seen"):
        time.sleep(0.1)
        bar.update()
"fin" + "ished"
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with jupyterlab(folder) as (page, address):
        yield page, address, folder


@pytest.fixture
def open_cells(lab):
    """Open a notebook of these cells, and give the browser's page."""
    page, address, folder = lab

    def open_cells(name, cells):
        notebook = new_notebook(cells=cells, metadata=NOTEBOOKS["01_data"].metadata)
        open_notebook(page, address, notebook, folder / f"{name}.ipynb")
        return page

    return open_cells


def run_all(page):
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    page.locator(".jp-Cell").last.scroll_into_view_if_needed()


def cells_with(name, fragments, **parameters):
    """A notebook's parameters and set-up, and the cells that contain any of these fragments."""
    first, set_up, *rest = code_cells(name, profile="smoke", **parameters)
    chosen = [cell for cell in rest if any(fragment in cell.source for fragment in fragments)]
    assert len(chosen) == len(fragments)
    return [first, set_up, *chosen]


def test_the_playground_follows_what_is_typed_and_overwrites_nothing(open_cells):
    needed = ["a, b = ", "gl.train_each(", "gl.playground("]
    cells = cells_with("05_grandma", needed, rows=30, models="bigru_attn,bigru_attn+tree")
    page = open_cells("playground", cells)
    run_all(page)
    view = page.locator(".grandma-view")
    a, b = (page.get_by_label(name, exact=True) for name in "ab")
    expect(view).to_contain_text("grandma: vocative -> object of eat", timeout=180_000)
    a.fill("We must call, Anna.")
    expect(view.locator("svg").first).to_contain_text("Anna")
    table, attention = view.locator("table").inner_text(), view.locator("span[title]").count()
    page.locator(".grandma-on", has_text=",").click()
    expect(view).to_contain_text("Anna: vocative -> object of call")
    assert view.locator("table").inner_text() != table
    assert view.locator("span[title]").count() == attention - 1
    a.fill("We must call Anna.")
    expect(view).to_contain_text("The phrases are the same")

    a.fill("a man-eating chickn")
    b.press_sequentially("a man eating chicken", delay=5)
    a.fill("a man-eating chicken")
    expect(view.locator("svg").first).to_contain_text("chicken")
    expect(view).to_contain_text("The words differ")
    expect(b).to_have_value("a man eating chicken")


def test_switching_a_mark_off_asks_the_model_again(open_cells):
    cells = cells_with("07_audit", ["report = ", "makes_predictions = ", "gl.switch_marks("])
    cells[0].source += """
model = lambda texts: ["loud" if "!" in text else "calm" for text in texts]
labels = "calm=negative,loud=positive"
"""
    page = open_cells("switches", cells)
    run_all(page)
    page.get_by_placeholder("Type a text").fill("Go <i>home</i>, Al!", timeout=180_000)
    view = page.locator(".grandma-answer")
    expect(view).to_contain_text("The model says loud")
    page.locator(".grandma-on", has_text="!").click()
    expect(view).to_contain_text("flips from loud to calm")
    expect(view).to_contain_text("Go <i>home</i>, Al")


def test_a_fresh_clone_shows_its_trees_before_it_is_trusted(open_cells):
    with_trees = [cell for cell in code_cells("02_trees") if "image/svg" in str(cell.outputs)]
    page = open_cells("fresh", with_trees[:2])
    expect(page.locator(".jp-OutputArea img[src^='data:image/png']")).to_have_count(2)


def test_a_progress_bar_leaves_no_widget_behind(open_cells, lab):
    *_, folder = lab
    page = open_cells("bar", [new_code_cell(SLOW_CELL)])
    run_all(page)
    expect(page.locator(".jp-OutputArea")).to_contain_text("waiting")
    (folder / "seen").touch()
    expect(page.locator(".jp-OutputArea")).to_contain_text("finished")
    command(page, "docmanager:save")
    saved = (folder / "bar.ipynb").read_text("utf-8")
    assert "finished" in saved and "widget" not in saved and "waiting" not in saved
