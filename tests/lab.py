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
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LAB_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
expect.set_options(timeout=30_000)


def chromium_path():
    for name in (
        os.environ.get("GRANDMA_BROWSER"),
        "chromium",
        "chromium-browser",
        "google-chrome",
    ):
        if name and shutil.which(name):
            return shutil.which(name)
    stop = pytest.fail if os.environ.get("GRANDMA_REQUIRE_BROWSER") else pytest.skip
    return stop("No Chromium on PATH. Install it, or name it in GRANDMA_BROWSER.")


@contextlib.contextmanager
def chromium():
    path = chromium_path()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@contextlib.contextmanager
def jupyterlab(folder):
    """A page, and the address of a server on `folder`, with a gap for a notebook's name."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    for name in ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"):
        environment[name] = str(folder / ".jupyter")
    command = [sys.executable, "-m", "jupyterlab", *LAB_OPTIONS]
    with chromium() as browser:
        server = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        try:
            while not list(folder.glob(".jupyter/jpserver-*-open.html")):  # it is written last
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.2)
            [server_file] = folder.glob(".jupyter/jpserver-*.json")
            about = json.loads(server_file.read_text())
            page = browser.new_page(viewport={"width": 1060, "height": 1100})
            yield page, f"{about['url']}lab/tree/{{}}?token={about['token']}&reset"
        finally:
            server.terminate()
            server.wait()


def open_notebook(page, address, notebook, path):
    nbformat.write(notebook, path)
    page.goto(address.format(path.name))
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=90_000)
    command(page, "application:toggle-left-area")


def command(page, name, **arguments):
    page.evaluate("([n, a]) => jupyterapp.commands.execute(n, a).then(() => 0)", [name, arguments])
