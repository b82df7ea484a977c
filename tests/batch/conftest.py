"""A working folder with two tiny notebooks."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

# It writes a table, and then fails if it is told to. Each run leaves a line in `log`.
WRITER = """
import os, pathlib
out = pathlib.Path(os.environ["GRANDMA_OUT"], "tables")
out.mkdir(exist_ok=True)
(out / f"{NAME}.csv").write_text(f"{corpus} {epochs}")
print(NAME, corpus, file=open("log", "a"), flush=True)
assert not os.path.exists(f"break {NAME}")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        parameters = new_code_cell("corpus = None\nepochs = 1", metadata={"tags": ["parameters"]})
        cells = [parameters, new_code_cell(f"NAME = {name!r}{WRITER}")]
        nbformat.write(new_notebook(cells=cells), f"{name}.ipynb")
    return tmp_path
