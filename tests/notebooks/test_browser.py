"""The notebooks and their widgets in real JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.lab import command, jupyterlab, open_notebook
from tests.support import ROOT, python

pytestmark = pytest.mark.slow

# The links, code and pictures that pass the screen's edge, and that no box lets one scroll to.
CUT_OFF = """[...document.querySelectorAll("nav a, pre span, img, td")].filter((element) => {
  for (let box = element.parentElement; box.tagName != "BODY"; box = box.parentElement) {
    const scrolls = getComputedStyle(box).overflowX == "auto";
    if (scrolls && box.scrollWidth > box.clientWidth) return false;
  }
  return element.getBoundingClientRect().right > 391;
}).map((element) => element.outerHTML.slice(0, 60))"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with jupyterlab(folder) as (page, address):
        yield page, address, folder


@pytest.fixture
def run_until(lab):
    """Open a notebook at the smoke profile, and run it as far as the cell that holds some code."""
    page, address, folder = lab

    def run_until(name, code, parameters=""):
        notebook = nbformat.read(ROOT / "notebooks" / name, 4)
        last = next(i for i, cell in enumerate(notebook.cells) if code in cell.source)
        del notebook.cells[last + 1 :]
        [first] = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
        first.source = first.source.replace('"class"', '"smoke"') + f"\n{parameters}"
        open_notebook(page, address, notebook, folder / name)
        command(page, "notebook:run-all-cells")
        page.locator(".jp-Cell").last.scroll_into_view_if_needed()
        return page

    return run_until


def test_the_playground_follows_what_is_typed_and_overwrites_nothing(run_until):
    page = run_until("05_grandma.ipynb", "gl.playground(")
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


def test_a_fresh_clone_shows_its_trees_before_it_is_trusted(lab):
    page, address, folder = lab
    notebook = nbformat.read(ROOT / "notebooks/02_trees.ipynb", 4)
    notebook.cells = [cell for cell in notebook.cells if "image/svg" in str(cell.get("outputs"))]
    del notebook.cells[2:]
    open_notebook(page, address, notebook, folder / "fresh.ipynb")
    expect(page.locator(".jp-OutputArea img[src^='data:image/png']")).to_have_count(2)


def test_a_progress_bar_leaves_no_widget_behind(lab):
    page, address, folder = lab
    slow = (
        "import time\nfrom grandma_lib.core.progress import progress\n"
        "with progress(40, 'wait' + 'ing') as bar:\n"
        "    for _ in range(40):\n        time.sleep(0.1)\n        bar.update()\n'fin' + 'ished'"
    )
    notebook = nbformat.read(ROOT / "notebooks/01_data.ipynb", 4)
    notebook.cells = [nbformat.v4.new_code_cell(slow)]
    open_notebook(page, address, notebook, folder / "bar.ipynb")
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".jp-OutputArea")).to_contain_text("waiting")
    expect(page.locator(".jp-OutputArea")).to_contain_text("finished")
    command(page, "docmanager:save")
    saved = (folder / "bar.ipynb").read_text("utf-8")
    assert "finished" in saved and "widget" not in saved and "waiting" not in saved


def test_the_site_fits_a_phone(lab, tmp_path):
    assert python(ROOT / "scripts/publishing/build_site.py", tmp_path).returncode == 0
    phone = lab[0].context.browser.new_page(viewport={"width": 390, "height": 800})
    for path in tmp_path.glob("*.html"):
        phone.goto(path.as_uri())
        assert phone.evaluate("document.documentElement.scrollWidth") <= 390, path.name
        assert phone.evaluate(CUT_OFF) == [], path.name
    phone.close()


def test_switching_a_mark_off_asks_the_model_again(run_until):
    own = 'model = lambda texts: [["calm", "loud"]["!" in text] for text in texts]'
    page = run_until(
        "07_audit.ipynb", "gl.switch_marks(", f'{own}\nlabels = "calm=negative,loud=positive"'
    )
    page.get_by_placeholder("Type a text").fill("Go <i>home</i>, Al!")
    view = page.locator(".grandma-answer")
    expect(view).to_contain_text("The model says loud")
    page.locator(".grandma-on", has_text="!").click()
    expect(view).to_contain_text("flips from loud to calm")
    expect(view).to_contain_text("Go <i>home</i>, Al")
