"""Running into a folder again: no old result passes for a new one, and none is counted twice."""

import os
import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

import grandma_lib as gl
from grandma_lib.batch import run as running
from grandma_lib.batch.index import write_batch_index
from grandma_lib.batch.record import Batch, Member, Record, read_record
from grandma_lib.cli import main
from tests.support import ROOT

# It copies its corpus, which is a table of runs, into the output folder.
COPIER = """
import os, pathlib
from grandma_lib.core.progress import tell
tell(f"{5 + 5} of 60 runs done")
table = pathlib.Path(corpus).read_text()
assert table
pathlib.Path(os.environ["GRANDMA_OUT"], "my_runs.csv").write_text(table)
"""


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parameters = new_code_cell("corpus = None", metadata={"tags": ["parameters"]})
    nbformat.write(new_notebook(cells=[parameters, new_code_cell(COPIER)]), "copy.ipynb")
    runs = gl.load_runs(ROOT / "tests/stored/format_1_runs.csv")
    Path("2023").mkdir()
    for name in "ab":
        runs.assign(corpus=name).to_csv(f"2023/{name}.csv", index=False)


def each(*files):
    return main(["run", "copy.ipynb", "--each", "corpus", *files])


@pytest.mark.slow
def test_a_member_that_fails_on_a_rerun_gives_no_runs():
    assert each("2023/a.csv", "2023/b.csv") == 0
    Path("2023/a.csv").write_text("")
    assert each("2023/a.csv") == 1
    assert set(gl.load_runs("out")["corpus"]) == {"b"}
    assert not list(Path("out/a").glob("*.html")) and Path("out/a/_earlier/1/my_runs.csv").exists()


@pytest.mark.slow
def test_one_file_is_one_corpus_however_its_path_is_spelt():
    assert each("2023/a.csv", os.path.abspath("2023/a.csv")) == 0
    assert each("./2023/a.csv") == 0
    assert [member.value for member in read_record(Path("out")).batch.members] == ["2023/a.csv"]
    for spelling in ("2023/a.csv", "2023/../2023/a.csv"):
        assert main(["run", "copy.ipynb", "-p", "corpus", spelling, "--out", "once"]) == 0
    assert not Path("once/_earlier").exists()


@pytest.mark.slow
def test_progress_stays_off_the_page_and_a_failed_ask_leaves_no_old_page(monkeypatch, capfd):
    locate = running.locate
    os.rename("copy.ipynb", "00_ask.ipynb")
    monkeypatch.setattr(running, "locate", lambda name: locate(f"{name}.ipynb"))
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # which changes how a kernel handles its output
    assert main(["ask", "2023/a.csv"]) == 0
    assert "10 of 60 runs done" in capfd.readouterr().err
    assert "10 of 60" not in Path("out/00_ask.html").read_text("utf-8")

    assert main(["ask", "missing.csv"]) == 1
    assert not list(Path("out").glob("*.html")) and Path("out/_earlier/1/00_ask.html").exists()


def test_a_batch_of_audits_shows_flip_rates_and_accuracies_side_by_side():
    flips = {"change": "stripped", "changed": 80, "flips": 8, "flip_rate": 0.1}
    flips |= {"flip_low": 0.05, "flip_high": 0.19}
    accuracy = {"score": "accuracy", "model_score": 0.9, "difference": -0.07, "low": -0.12}
    accuracy |= {"high": -0.02, "verdict": "hurts", "within_margin": False}
    audits = {"scored": flips | accuracy, "unlabelled": flips, "blank": flips | {"flip_rate": None}}
    for name, row in audits.items():
        Path(f"out/{name}/tables").mkdir(parents=True)
        pd.DataFrame([row]).to_csv(f"out/{name}/tables/07_audit.csv", index=False)
    Record(batch=Batch("model", {}, [Member(name, name, "") for name in audits])).write(Path("out"))
    write_batch_index(Path("out"))
    scored, unlabelled, blank = Path("out/index.html").read_text("utf-8").split("<tr>")[-3:]
    assert all(part in scored for part in ("8 of 80: 10.0%", "90.0%", "83.0%", "−7.0", "hurts"))
    assert "8 of 80: 10.0%" in unlabelled and "nan" not in unlabelled and "%" not in blank


@pytest.mark.slow
def test_a_kernel_with_workers_exits_by_itself_and_quietly(capfd):
    cell = """import atexit, loky, pathlib
loky.get_reusable_executor(2).submit(int)
atexit.register(pathlib.Path("exited").touch)"""
    nbformat.write(new_notebook(cells=[new_code_cell(cell)]), "pool.ipynb")
    assert main(["run", "pool.ipynb"]) == 0 and Path("exited").exists()
    assert not re.search("Traceback|leaked|pending", capfd.readouterr().err)


def test_a_batch_of_quick_answers_repeats_each_headline():
    shown = new_output("display_data", {"text/plain": "The <marks> are already gone."})
    cell = new_code_cell(metadata={"tags": ["answer"]}, outputs=[shown])
    Path("out/a").mkdir(parents=True)
    nbformat.write(new_notebook(cells=[cell]), "out/a/00_ask.ipynb")
    Record(batch=Batch("corpus", {}, [Member("a.csv", "a", "")])).write(Path("out"))
    write_batch_index(Path("out"))
    assert "The &lt;marks&gt; are already gone." in Path("out/index.html").read_text("utf-8")
