import functools
import http.server
import os
import sys
import threading

import nbformat
import pytest
from hypothesis import settings

import grandma_lib as gl
from grandma_lib.batch.notebooks import as_report
from grandma_lib.learn import models
from grandma_lib.text.conditions import CONDITIONS
from tests.support import ROOT

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")


if os.environ.get("PYTEST_XDIST_WORKER"):  # each core has its own tests, so none needs two
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["GRANDMA_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRANDMA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def reviews(own_cache):
    return gl.load_corpus(rows=80)


@pytest.fixture
def server(tmp_path):
    """A local web server: its address, and the folder that it serves."""
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}", folder
        httpd.shutdown()


@pytest.fixture
def run_cell():
    """Run a cell in a fresh IPython that keeps no history, and return all that it showed."""
    import matplotlib
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output

    main = sys.modules["__main__"]
    shell = InteractiveShell.instance()

    def run_cell(cell):
        with capture_output() as captured:
            result = shell.run_cell(cell, store_history=False)
        run_cell.error = result.error_in_exec
        shown = [output.data["text/plain"] for output in captured.outputs]
        shown += [] if result.result is None else [repr(result.result)]
        return " ".join([*shown, str(result.error_in_exec or "")])

    run_cell.variables = shell.user_ns
    with matplotlib.rc_context():
        yield run_cell
    InteractiveShell.clear_instance()
    sys.modules["__main__"] = main


@pytest.fixture
def run_notebook(run_cell):
    """Run a notebook in this process, at the smoke profile. Gives its variables and its text.

    It stops after the cell that contains `until`. With `report`, it leaves out the cells that only
    teach, as `grandma run` does if the parameters name the user's own data.
    """

    def run_notebook(name, until=None, report=False, **parameters):
        run_cell("%reset -f")
        notebook = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4)
        if report:
            notebook = as_report(notebook, parameters)
        first, *rest = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        run_cell(first)
        run_cell.variables.update({"profile": "smoke"} | parameters)
        shown = []
        for cell in rest:
            shown.append(run_cell(cell))
            if run_cell.error:
                raise run_cell.error
            if until and until in cell:
                break
        return run_cell.variables, "\n".join(shown)

    return run_notebook


@pytest.fixture
def forget_additions():
    """Remove the models, tree encoders and conditions that a test adds."""
    tables = [
        (table, dict(table)) for table in (CONDITIONS, models._ENTRIES, models._TREE_ENCODERS)
    ]
    yield
    for table, before in tables:
        table.clear()
        table.update(before)


def pytest_collection_modifyitems(items):
    """The notebooks' long tests go first, so that the two workers finish at about the same time."""
    items.sort(key=lambda item: item.path.parent.name != "notebooks")
