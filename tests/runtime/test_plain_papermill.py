"""The parameter `out`, with which a notebook writes its results and keeps its own record."""

import json
from pathlib import Path

import pandas as pd
import papermill
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import grandma_lib as gl
from grandma_lib.batch.kernel import OwnKernel
from grandma_lib.batch.notebooks import packaged, parameters_of, read_notebook
from grandma_lib.batch.record import read_record
from grandma_lib.cli import main
from grandma_lib.core.cache import sha256_of

TABLE = pd.DataFrame({"value": [1]})


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch, run_cell):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_papermill_writes_tables_figures_and_a_record(capsys):
    rows = [f"Dish {i} was there.,{'ab'[i % 2]}" for i in range(40)]
    Path("x.csv").write_text("\n".join(["Review,Verdict", *rows]))
    parameters = "corpus = None\ncolour = 'red'\nout = None"
    code = """import grandma_lib as gl
from matplotlib.figure import Figure
nb = gl.start(globals())
nb.show("rows", nb.corpus().frame)
nb.show("empty", Figure())"""
    cells = [new_code_cell(parameters, metadata={"tags": ["parameters"]}), new_code_cell(code)]
    given = {"corpus": "x.csv", "out": "mine"}
    options = {"kernel_name": "python3", "language": "python", "kernel_manager_class": OwnKernel}
    papermill.execute_notebook(new_notebook(cells=cells), "done.ipynb", given, **options)

    [run] = read_record(Path("mine")).notebooks.values()
    assert set(run.files) == {"tables/rows.csv", "tables/rows.tex", "figures/empty.png"}
    assert run.parameters == given | {"colour": "red"}
    assert run.sums == {"x.csv": sha256_of(Path("x.csv"))}
    assert run.columns == {"text": "Review", "label": "Verdict"}
    with pytest.raises(gl.GrandmaError, match="when corpus was 'x.csv'"):
        gl.start(run.parameters | {"corpus": "y.csv"})
    assert main(["repeat", "mine"]) == 1 and "plain papermill" in capsys.readouterr().err


def test_all_our_notebooks_can_share_one_folder():
    for name, path in packaged().items():
        gl.start(parameters_of(read_notebook(path)) | {"out": "mine"}).keep(name, TABLE)
    assert len(read_record(Path("mine")).files) == len(packaged())


def test_an_edited_table_is_set_aside():
    for _ in range(2):
        gl.start({"out": "mine"}).keep("a", TABLE)
    assert not Path("mine/_earlier").exists()
    Path("mine/tables/a.csv").write_text("my own column")
    gl.start({"out": "mine"}).keep("a", TABLE)
    assert Path("mine/_earlier/1/tables/a.csv").read_text() == "my own column"


def test_a_folder_of_format_1_takes_no_other_settings():
    Path("mine/tables").mkdir(parents=True)
    Path("mine/tables/01_corpus.csv").write_text("the earlier result")
    record = {"format": 1, "parameters": {"rows": 50}, "sums": {}, "versions": {}, "columns": {}}
    Path("mine/settings.json").write_text(json.dumps(record))
    with pytest.raises(gl.GrandmaError, match="from when rows was 50"):
        gl.start({"rows": 60, "out": "mine"})
