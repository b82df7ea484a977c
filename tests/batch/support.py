"""Helpers for the tests of `grandma run`."""

from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from grandma_lib.cli import main

# It writes a table, and then fails if it is told to. Each run leaves a line in `log`.
WRITER = """
import os, pathlib
out = pathlib.Path(os.environ["GRANDMA_OUT"], "tables")
out.mkdir(exist_ok=True)
(out / f"{NAME}.csv").write_text(f"{corpus} {epochs}")
with open("log", "a") as log:
    print(NAME, corpus, file=log)
assert not os.path.exists(f"break {NAME}")
if os.path.exists(f"interrupt {corpus}"):
    raise KeyboardInterrupt
"""


def write_notebook(name, code, parameters="corpus = None\nepochs = 1", **metadata):
    cells = [
        new_code_cell(parameters, metadata={"tags": ["parameters"]}),
        new_code_cell(code, metadata={"tags": ["answer"]}),
    ]
    nbformat.write(new_notebook(cells=cells, metadata={"grandma": metadata}), f"{name}.ipynb")


def run(*arguments):
    return main(["run", *arguments])


def log():
    return Path("log").read_text().splitlines()


def tables(out):
    return {path.name: path.read_text() for path in Path(out).glob("tables/*")}


def contents(out):
    """Every file of an output folder, apart from the hidden ones and the failed notebook."""
    files = [path for path in Path(out).rglob("*") if path.is_file()]
    ignored = {".lock", ".unfinished", "_failed"}
    return {path: path.read_bytes() for path in files if ignored.isdisjoint(path.parts)}
