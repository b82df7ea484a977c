"""Real JupyterLab, in headless Chromium."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from conftest import ROOT
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
expect.set_options(timeout=30_000)


@contextlib.contextmanager
def jupyterlab(folder, browser):
    """A page, and the address of a server on `folder`."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    for name in ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"):
        environment[name] = str(folder / ".jupyter")
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += [
        "--port=0",
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
    ]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    server = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
    try:
        while not (found := list(folder.glob(".jupyter/jpserver-*-open.html"))):
            assert server.poll() is None, "JupyterLab did not start"
            time.sleep(0.2)
        about = json.loads(Path(str(found[0]).replace("-open.html", ".json")).read_text())
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(executable_path=browser, args=QUIET)
            page = chromium.new_page(viewport={"width": 1400, "height": 1100})
            yield page, f"{about['url']}lab/tree/{{}}?token={about['token']}&reset"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def run_until(tmp_path_factory):
    """Open a notebook at the smoke profile, and run it as far as the cell that holds some code."""
    names = [os.environ.get("GRANDMA_BROWSER"), "chromium", "chromium-browser", "google-chrome"]
    if not (browser := next(filter(None, map(shutil.which, filter(None, names))), None)):
        stop = pytest.fail if os.environ.get("GRANDMA_REQUIRE_BROWSER") else pytest.skip
        stop("No Chromium on PATH. Install it, or name it in GRANDMA_BROWSER.")
    folder = tmp_path_factory.mktemp("lab")
    with jupyterlab(folder, browser) as (page, address):

        def run_until(name, code, parameters=""):
            notebook = nbformat.read(ROOT / "notebooks" / name, 4)
            last = next(i for i, cell in enumerate(notebook.cells) if code in cell.source)
            del notebook.cells[last + 1 :]
            notebook.cells[1].source = notebook.cells[1].source.replace('"class"', '"smoke"')
            notebook.cells[1].source += f"\n{parameters}"
            nbformat.write(notebook, folder / name)
            page.goto(address.format(name))
            expect(page.get_by_text("| Idle")).to_be_visible(timeout=90_000)
            page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0)")
            page.locator(".jp-Cell").last.scroll_into_view_if_needed()
            return page

        yield run_until


def test_switching_a_comma_off_changes_the_tree(run_until):
    page = run_until("02_trees.ipynb", "gl.explore(")
    page.get_by_placeholder("Type or paste a text").fill("We must call, Anna.")
    view = page.locator(".grandma-view").first
    expect(view.locator("svg").last).to_contain_text("Anna")
    expect(view.locator("svg").last).to_contain_text("NP-VOC")
    page.locator(".grandma-on", has_text=",").click()
    expect(view).to_contain_text("Anna: vocative -> object of call")
    expect(view.locator("svg").last).not_to_contain_text("NP-VOC")
    expect(view.locator("rect.differs").first).to_be_visible()

    page.get_by_placeholder("Type or paste a text").fill("It is <i>x</i> & $5 or $6.")
    page.get_by_role("button", name="Traversal").click()
    expect(view).to_contain_text("<i>")
    expect(view.locator("i, mjx-container")).to_have_count(0)


def test_the_playground_changes_everything_together(run_until):
    page = run_until("05_grandma.ipynb", "Playground(*")
    view = page.locator(".grandma-view")
    page.get_by_label("a", exact=True).fill("We must call, Anna.")
    expect(view.locator("svg").first).to_contain_text("Anna")
    expect(view).to_contain_text("The phrases are the same")
    table, attention = view.locator("table").inner_text(), view.locator("span[title]").count()
    page.locator(".grandma-on", has_text=",").click()
    expect(view).to_contain_text("Anna: vocative -> object of call")
    assert view.locator("table").inner_text() != table
    assert view.locator("span[title]").count() == attention - 1


def test_switching_a_mark_off_asks_the_model_again(run_until):
    own = 'model = lambda texts: [["calm", "loud"]["!" in text] for text in texts]'
    page = run_until(
        "07_audit.ipynb", "gl.switch_marks(", f'{own}\nlabels = "calm=negative,loud=positive"'
    )
    page.get_by_placeholder("Type a text").fill("Go <i>home</i>, Al!")
    view = page.locator(".grandma-answer")
    expect(view).to_contain_text("The model says loud")
    page.get_by_role("button", name="Al!").click()
    expect(view).to_contain_text("flips from loud to calm")
    expect(view).to_contain_text("Go <i>home</i>, Al")
