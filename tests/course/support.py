"""The lessons' exercises and their solutions."""

import re

import nbformat

from tests.support import ROOT

NOTEBOOKS = {
    path.stem: nbformat.read(path, 4) for path in sorted(ROOT.glob("notebooks/0[1-7]*.ipynb"))
}
CHECK = r'gl.check\("(.+)", (\w+)\)'


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


def code_of(solution):
    return re.search(r"```python\n(.*?)```", solution.source, re.S)[1]


PAIRS = {
    re.search(CHECK, cell.source)[1]: (cell, after)
    for notebook in NOTEBOOKS.values()
    for cell, after in zip(notebook.cells, notebook.cells[1:], strict=False)
    if tagged(cell, "exercise")
}
