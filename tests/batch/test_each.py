"""`grandma run --each`: many runs under one command, and their results side by side."""

import os
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

import grandma_lib as gl
from grandma_lib.batch.index import write_batch_index
from grandma_lib.batch.record import BatchMember, BatchRecord, FolderRecord, read_record
from grandma_lib.cli import main
from grandma_lib.core.cache import sha256_of
from tests.batch.support import log, run, tables
from tests.support import dead_links

pytestmark = pytest.mark.usefixtures("without_kernels")
OUT = Path("out")


def each(*corpora):
    return run("a.ipynb", "--each", "corpus", *corpora)


def folders():
    return [member.folder for member in read_record(OUT).members]


def index():
    return (OUT / "index.html").read_text("utf-8")


def write_reviews(path, loud):
    """`!` gives the class away if `loud`. An empty row shifts the rows in the file."""
    rows = [f"Dish {i} was there{'!' if loud and i % 2 else '.'},{'ab'[i % 2]}" for i in range(120)]
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(["Review,Verdict", *rows[:5], ",", *rows[5:]]))


@pytest.mark.slow
def test_the_ablation_on_three_corpora_of_which_one_is_bad(capsys):
    write_reviews(Path("2023/reviews.csv"), loud=True)
    write_reviews(Path("2024/reviews.csv"), loud=False)
    Path("bad.csv").write_text("text,label\nonly one class,a\n")
    Path("s.yaml").write_text("profile: smoke\nmodels: [bigru_attn]\nrows: 100\nworkers: 1\n")
    corpora = ["2023/reviews.csv", "bad.csv", "2024/reviews.csv"]
    assert run("04_ablation", "-f", "s.yaml", "--each", "corpus", *corpora) == 1
    assert capsys.readouterr().err.splitlines()[-1].startswith("  corpus = bad.csv: 04_ablation: ")
    runs = gl.load_runs(OUT)
    assert runs["corpus"].value_counts().to_dict() == {"2023-reviews": 8, "2024-reviews": 8}
    assert "2 of 3 runs finished" in index() and index().count("Failed.") == 1
    assert "<img" in index() and index().count("href=") == 4 and dead_links(OUT) == []

    page = (OUT / "2024-reviews/04_ablation.html").read_text("utf-8")
    assert sha256_of(Path("2024/reviews.csv")) in page and "Verdict" in page and "torch " in page
    predictions = pd.read_csv(OUT / "2024-reviews/tables/04_predictions.csv")
    joined = predictions.join(pd.read_csv("2024/reviews.csv"), on="source_row")
    assert (joined["label"] == joined["Verdict"]).all()

    assert run("06_study", "-p", "runs", "out") == 0
    contrasts = pd.read_csv(OUT / "tables/06_contrasts.csv")
    assert set(contrasts["corpus"]) == {"2023-reviews", "2024-reviews"}
    assert "06_study.html" in index()


def test_an_interrupted_batch_shows_only_its_finished_runs_and_resumes(as_if_packaged):
    Path("interrupt y").touch()
    assert each("x", "y") == 130
    assert tables(OUT / "x") and not list(OUT.glob("y/[!.]*"))
    assert "It has not finished" in index()
    os.remove("interrupt y")
    assert each("x", "y") == 0
    assert log() == ["a x", "a y", "a y"] and "2 of 2 runs finished" in index()


def test_a_batch_grows_repeats_and_gives_way_to_other_settings():
    assert run("a.ipynb", "--each", "epochs", "2", "0") == 1
    assert run("a.ipynb", "--each", "epochs", "3") == 0
    assert folders() == ["epochs-2", "epochs-3"] and tables(OUT / "epochs-3") == {"a.csv": "None 3"}
    assert main(["repeat", "out"]) == 0
    assert len(log()) == 4
    assert run("a.ipynb", "-p", "corpus", "y", "--each", "epochs", "3") == 0
    assert folders() == ["epochs-3"] and tables(OUT / "_earlier/1/epochs-2")


def test_a_batch_keeps_what_a_failure_or_a_refusal_does_not_concern():
    Path("books").mkdir()
    Path("books/data.txt").write_text("one")
    options = ["--each", "corpus", "books", "--out", "."]
    assert run("a.ipynb", *options) == 0
    assert os.listdir("books") == ["data.txt"] and tables("books-1")
    Path("books/data.txt").write_text("two")
    assert main(["repeat", "."]) == 1 and tables("books-1")
    Path("books/data.txt").write_text("one")
    Path("break b").touch()
    assert run("b.ipynb", *options) == 1 and list(tables("books-1")) == ["a.csv"]


def test_a_member_that_fails_on_a_rerun_loses_its_old_results():
    assert each("x", "y") == 0
    Path("break a").touch()
    assert each("x") == 1
    assert not list(OUT.glob("x/*.html")) and not tables(OUT / "x") and "x/a.html" not in index()
    assert tables(OUT / "x/_earlier/1") == {"a.csv": "x 1"} and tables(OUT / "y")


def test_each_file_gets_one_folder_however_its_path_is_written():
    assert each("2023/a.csv", os.path.abspath("2023/a.csv"), "समीक्षा.csv") == 0
    assert each("./2023/a.csv") == 0
    assert folders() == ["a", "समीक्षा"] and read_record(OUT).members[0].value == "2023/a.csv"


def test_a_batch_is_repeated_into_one_that_writes_the_same_path_differently():
    assert each("a.csv") == run("a.ipynb", "--each", "corpus", "./a.csv", "--out", "other") == 0
    assert main(["repeat", "other", "--out", "out"]) == 0
    assert folders() == ["a"] and len(log()) == 3


def write_index(each, names):
    members = [BatchMember(name, name, "") for name in names]
    FolderRecord(batch=BatchRecord(each, {}, members)).write(OUT)
    write_batch_index(OUT)


def test_a_batch_of_audits_shows_flip_rates_and_accuracies_side_by_side():
    flips = {"change": "stripped", "changed": 80, "flips": 8, "flip_rate": 0.1}
    flips |= {"flip_low": 0.05, "flip_high": 0.19}
    accuracy = {"score": "accuracy", "model_score": 0.9, "difference": -0.07, "low": -0.12}
    accuracy |= {"high": -0.02, "verdict": "hurts", "within_margin": False}
    audits = {"scored": flips | accuracy, "unlabelled": flips, "blank": flips | {"flip_rate": None}}
    for name, row in audits.items():
        (OUT / name / "tables").mkdir(parents=True)
        pd.DataFrame([row]).to_csv(OUT / name / "tables/07_audit.csv", index=False)
    write_index("model", audits)
    scored, unlabelled, blank = index().split("<tr>")[-3:]
    assert all(part in scored for part in ("8 of 80: 10.0%", "90.0%", "83.0%", "−7.0", "hurts"))
    assert "8 of 80: 10.0%" in unlabelled and "nan" not in unlabelled and "%" not in blank


def test_a_batch_of_quick_answers_repeats_each_headline():
    shown = new_output("display_data", {"text/plain": "The <marks> are already gone."})
    cell = new_code_cell(metadata={"tags": ["answer"]}, outputs=[shown])
    (OUT / "a").mkdir(parents=True)
    nbformat.write(new_notebook(cells=[cell]), OUT / "a/00_ask.ipynb")
    write_index("corpus", ["a"])
    assert "The &lt;marks&gt; are already gone." in index()
