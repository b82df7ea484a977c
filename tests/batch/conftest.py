"""A working folder with two tiny notebooks, and a way to run notebooks without a kernel."""

import os
from unittest import mock

import matplotlib
import nbformat
import papermill
import pytest
from nbformat.v4 import new_output

from tests.batch.support import WRITER, write_notebook


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        write_notebook(name, f"NAME = {name!r}{WRITER}")
    return tmp_path


@pytest.fixture
def as_if_packaged(folder, monkeypatch):
    """A user's own notebooks are always run again. Let those in this folder count as ours."""

    def packaged():
        return {path.stem: path for path in folder.glob("*.ipynb")}

    monkeypatch.setattr("grandma_lib.batch.record.packaged", packaged)


@pytest.fixture
def without_kernels(monkeypatch):
    """Run each notebook's cells in this process. `test_kernels.py` uses real kernels."""

    def execute_notebook(notebook, path, parameters, config, **_):
        variables = {"display": print}
        with mock.patch.dict(os.environ, config.OwnKernel.variables), matplotlib.rc_context():
            for cell in [cell for cell in notebook.cells if cell.cell_type == "code"]:
                cell.outputs = []
                try:
                    exec(cell.source, variables)
                except Exception as error:
                    name = type(error).__name__
                    cell.outputs = [new_output("error", ename=name, evalue=str(error))]
                    break
                if "parameters" in cell.metadata.get("tags", []):
                    variables.update(parameters)
        notebook.metadata.papermill = {"parameters": parameters, "duration": 0.0}
        nbformat.write(notebook, path)

    monkeypatch.setattr(papermill, "execute_notebook", execute_notebook)
