"""The stored notebooks, and helpers for the tests that run them."""

import copy

import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell

from tests.support import ROOT

NOTEBOOKS = {path.stem: nbformat.read(path, 4) for path in sorted(ROOT.glob("notebooks/*.ipynb"))}


def tags_of(cell):
    return set(cell.metadata.get("tags", []))


def code_cells(name, **parameters):
    """A copy of a notebook's code cells, with these values typed into its cell of parameters."""
    cells = [copy.deepcopy(cell) for cell in NOTEBOOKS[name].cells if cell.cell_type == "code"]
    for parameter, value in parameters.items():
        assert f"\n{parameter} = " in cells[0].source
        cells[0].source += f"\n{parameter} = {value!r}"
    return cells


def reset_cell():
    """It clears every variable. Notebooks can then share a kernel, and load torch only once."""
    return new_code_cell("%reset -f")


def write_corpus(path, texts, labels, **columns):
    pd.DataFrame({"text": texts, "label": labels, **columns}).to_csv(path, index=False)
    return str(path)
