"""The notebooks as the repository stores them: their outputs, and the shape of a lesson."""

import re

import nbformat
import pytest
from nbformat.v4 import new_notebook

from tests.notebooks.support import NOTEBOOKS, code_cells, reset_cell, tags_of
from tests.support import python

LESSONS = [name for name in NOTEBOOKS if name not in ("00_ask", "08_style")]

# Stored notebooks keep no notes to standard error, such as that of a first download.
SKIP_NOTES = """def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr",)
"""


@pytest.mark.slow
def test_the_stored_outputs_are_up_to_date(tmp_path):
    """Training rounds differently on each machine, so the cells that rest on it are left out."""
    cells = []
    for name in NOTEBOOKS:
        checked = [cell for cell in code_cells(name) if "trains" not in tags_of(cell)]
        for cell in checked:
            assert cell.execution_count, f"{name} has a cell that was never run"
            cell.source = f"# From {name}\n{cell.source}"  # nbval quotes a cell that fails
        cells += [reset_cell(), *checked]
    for number, cell in enumerate(cells):
        cell.id = str(number)
    nbformat.write(new_notebook(cells=cells), tmp_path / "stored.ipynb")
    (tmp_path / "conftest.py").write_text(SKIP_NOTES)

    options = ["--nbval", "--nbval-current-env", "-q", "-p", "no:cacheprovider"]
    done = python("-m", "pytest", *options, "stored.ipynb", cwd=tmp_path)
    assert done.returncode == 0 and f"{len(cells)} passed" in done.stdout, done.stdout[-8000:]


@pytest.mark.parametrize("name", LESSONS)
def test_a_stored_notebook_is_a_whole_executed_lesson(name):
    cells = NOTEBOOKS[name].cells
    code = code_cells(name)
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    kinds = {kind for cell in code for output in cell.outputs for kind in output["data"]}
    texts = [output["data"].get("text/plain") for cell in code for output in cell.outputs]
    assert "%|" not in str(texts)  # a progress bar
    assert "image/png" in kinds and "profile = class" in str(code[1].outputs)
    prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert all(part in prose for part in ("You will learn", "Predict", "## The answer"))
    assert cells[0].source.splitlines()[0].endswith("?") and "punctuation" in prose
    tags = [tag for cell in cells for tag in tags_of(cell)]
    assert (tags.count("exercise"), tags.count("solution"), tags.count("open")) == (2, 2, 1)
    assert "library agree on" in str([cell.outputs for cell in code])
    assert all("slide_type" in cell.metadata.slideshow for cell in cells)
    assert prose.count("## Going further") == 1
    assert prose.index("## The answer") < prose.index("## Going further")
    assert all(cell.metadata.jupyter.source_hidden for cell in code[:2])


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_imports_only_what_is_documented(name):
    code = "\n".join(cell.source for cell in code_cells(name))
    imported = set(re.findall(r"(?m)^ *(?:from|import) .*grandma_lib.*", code))
    assert imported == {"import grandma_lib as gl"}
    assert "docs/" not in "".join(cell.source for cell in NOTEBOOKS[name].cells)
    assert not re.search(r"\._(?!_)", code)


def test_only_the_notebooks_that_share_trained_models_share_a_queue():
    queues = {name: notebook.metadata.grandma.queue for name, notebook in NOTEBOOKS.items()}
    sharing = [name for name in queues if list(queues.values()).count(queues[name]) > 1]
    assert sharing == ["03_training", "05_grandma"]
