"""Batch reruns: output folders, their records, and many corpora under one command."""

import os
import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.batch.record import read_record
from grandma_lib.cli import main
from grandma_lib.core.cache import sha256_of
from tests.batch.support import run, tables, write_reviews
from tests.support import ROOT, dead_links, grandma, python, until


@pytest.mark.slow
def test_three_corpora_one_bad_and_a_kill(folder):
    write_reviews(folder / "2023/reviews.csv", loud=True)
    write_reviews(folder / "2024/reviews.csv", loud=False)
    (folder / "bad.csv").write_text("text,label\nonly one class,a\n")
    (folder / "s.yaml").write_text("profile: smoke\nmodels: [bigru_attn]\nrows: 100\nworkers: 1\n")
    arguments = ["run", "04_ablation", "-f", "s.yaml", "--each", "corpus"]
    arguments += ["2023/reviews.csv", "bad.csv", "2024/reviews.csv"]
    out = folder / "out"
    command = [sys.executable, "-m", "grandma_lib.cli", *arguments]
    first = subprocess.Popen(command, start_new_session=True)
    try:
        until(lambda: list(out.glob("2024-reviews/.unfinished/tables/04_runs.csv")))
    finally:
        first.kill()
        first.wait()
    assert not list(out.glob("2024-reviews/[!.]*"))
    assert set(gl.load_runs(out)["corpus"]) == {"reviews"}
    assert "It has not finished" in (out / "index.html").read_text("utf-8")
    finished = (out / "2023-reviews/04_ablation.html").stat().st_mtime_ns

    again = grandma(*arguments)
    assert again.returncode == 1
    assert again.stderr.splitlines()[-1].startswith("  corpus = bad.csv: 04_ablation: ")
    assert (out / "2023-reviews/04_ablation.html").stat().st_mtime_ns == finished
    runs = gl.load_runs(out)
    assert runs["corpus"].value_counts().to_dict() == {"2023-reviews": 8, "2024-reviews": 8}
    index = (out / "index.html").read_text("utf-8")
    assert "2 of 3 runs finished" in index and index.count("Failed.") == 1 and "<img" in index
    assert index.count("href=") == 4 and dead_links(out) == []

    page = (out / "2024-reviews/04_ablation.html").read_text("utf-8")
    assert sha256_of(folder / "2024/reviews.csv") in page and "Verdict" in page and "torch " in page
    executed = nbformat.read(out / "2024-reviews/04_ablation.ipynb", 4)
    assert executed.metadata.papermill.input_path == "04_ablation.ipynb"
    said = pd.read_csv(out / "2024-reviews/tables/04_predictions.csv")
    joined = said.join(pd.read_csv("2024/reviews.csv"), on="source_row")
    assert (joined["label"] == joined["Verdict"]).all()

    assert grandma("run", "06_study", "-p", "runs", "out").returncode == 0
    study = (out / "06_study.html").read_text("utf-8")
    assert "2023-reviews" in study and "2024-reviews" in study
    assert "06_study.html" in (out / "index.html").read_text("utf-8")


@pytest.mark.slow
def test_other_settings_set_a_run_aside_with_a_word(folder, capsys):
    out = folder / "out"
    assert run("a.ipynb", "-p", "corpus", "x") == run("b.ipynb", "-p", "corpus", "x") == 0
    assert run("a.ipynb", "-p", "corpus", "x") == 0
    assert tables(out) == {"a.csv": "x 1", "b.csv": "x 1"} and not (out / "_earlier").exists()
    assert run("a.ipynb", "-p", "corpus", "y") == 0
    assert "because corpus was 'x'" in capsys.readouterr().err
    assert tables(out) == {"a.csv": "y 1"} and not (out / "b.html").exists()
    assert tables(out / "_earlier/1") == {"a.csv": "x 1", "b.csv": "x 1"}


@pytest.mark.slow
def test_a_failed_run_shows_nothing_and_resumes(folder, capsys, monkeypatch):
    as_if_ours = {name: folder / f"{name}.ipynb" for name in "ab"}  # a user's own are always redone
    monkeypatch.setattr("grandma_lib.batch.record.packaged", lambda: as_if_ours)
    out = folder / "out"
    assert run("a.ipynb", "b.ipynb", "-p", "corpus", "x") == 0
    (folder / "break b").touch()
    assert run("a.ipynb", "b.ipynb", "-p", "corpus", "y") == 1
    assert tables(out) == {"a.csv": "x 1", "b.csv": "x 1"}
    assert str(out.relative_to(folder) / "_failed" / "b.ipynb") in capsys.readouterr().err
    (folder / "break b").unlink()
    assert run("a.ipynb", "b.ipynb", "-p", "corpus", "y") == 0
    assert tables(out) == {"a.csv": "y 1", "b.csv": "y 1"} and not (out / "_failed").exists()
    assert (folder / "log").read_text().splitlines()[2:] == ["a y", "b y", "b y"]


@pytest.mark.slow
def test_a_changed_file_is_another_run_and_cannot_be_repeated(folder, capsys):
    (folder / "x.csv").write_text("one")
    (folder / "s.yaml").write_text("corpus: x.csv\nepochs: 2\n", "utf-16")
    assert run("a.ipynb", "-f", "s.yaml", "-p", "epochs", "3") == 0
    os.chdir(folder / "out")
    assert main(["repeat", ".", "--out", "../again"]) == 0
    os.chdir(folder)
    assert tables(folder / "again") == tables(folder / "out") == {"a.csv": "x.csv 3"}
    (folder / "x.csv").write_text("two")
    assert main(["repeat", "out"]) == 1
    assert "x.csv has changed since" in capsys.readouterr().err
    assert run("a.ipynb", "-f", "s.yaml", "-p", "epochs", "3") == 0
    assert "because x.csv has changed" in capsys.readouterr().err


@pytest.mark.slow
def test_a_batch_grows_repeats_and_gives_way_to_other_settings(folder):
    out = folder / "out"

    def members():
        return [member.folder for member in read_record(out).batch.members]

    assert run("a.ipynb", "--each", "epochs", "2", "0") == 1
    assert run("a.ipynb", "--each", "epochs", "3") == 0
    assert members() == ["epochs-2", "epochs-3"] and tables(out / "epochs-3") == {"a.csv": "None 3"}
    assert main(["repeat", "out"]) == 0
    assert len((folder / "log").read_text().splitlines()) == 4
    assert run("a.ipynb", "-p", "corpus", "y", "--each", "epochs", "3") == 0
    assert members() == ["epochs-3"] and tables(out / "_earlier/1/epochs-2")


@pytest.mark.slow
def test_a_folder_with_no_record_and_the_users_own_files_are_kept(folder):
    out = folder / "out"
    assert run("a.ipynb", "-p", "corpus", "x") == 0
    (out / "run.json").unlink()
    (out / "index.html").write_text("mine")
    (out / "notes.txt").write_text("mine")
    assert run("a.ipynb", "-p", "corpus", "y") == 0
    kept = {path.name: path.read_text("utf-8") for path in out.glob("_earlier/*/**/*.*")}
    assert (kept["index.html"], kept["a.csv"]) == ("mine", "x 1") and "a.ipynb" in kept
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("epoch: 3", [], "Did you mean 'epochs'"),
        ("- a\n- b", [], "no names with values"),
        ("a: [", [], "is not YAML"),
        ("epochs: 1\nepochs: 2", [], "'epochs' is given twice"),
        ("", ["-p", "epochs", "1,000"], "one number or a list"),
        ("", ["--each", "corpus"], "a name and its values"),
        ("", ["--each", "corpos", "x"], "Did you mean 'corpus'"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(folder, capsys, text, arguments, message):
    (folder / "s.yaml").write_text(text)
    assert run("a.ipynb", "-f", "s.yaml", *arguments) == 1
    assert message in capsys.readouterr().err and not (folder / "log").exists()


@pytest.mark.slow
def test_plain_papermill_writes_to_out_and_mixes_nothing(folder):
    def papermill(file):
        notebook = ROOT / "notebooks/01_data.ipynb"
        given = ["-p", "corpus", file, "-p", "out", "mine"]
        return python("-m", "papermill", notebook, "done.ipynb", *given)

    write_reviews(folder / "x.csv", loud=True)
    shutil.copy("x.csv", "y.csv")
    assert papermill("x.csv").returncode == 0
    assert (folder / "mine/figures/01_marks.png").is_file() and "01_corpus.tex" in tables(
        folder / "mine"
    )
    [record] = read_record(folder / "mine").notebooks.values()
    assert record.sums == {"x.csv": sha256_of(folder / "x.csv")}
    assert record.columns == {"text": "Review", "label": "Verdict"}
    assert "when corpus was 'x.csv'" in papermill("y.csv").stderr
    assert "plain papermill" in grandma("repeat", "mine").stderr


@pytest.mark.slow
def test_editing_the_parameters_cell_is_another_run(folder, capsys):
    for corpus in ("x", "y"):
        notebook = nbformat.read("a.ipynb", 4)
        notebook.cells[0].source = f'corpus = "{corpus}"  # mine\nepochs = 1'
        nbformat.write(notebook, "a.ipynb")
        assert run("a.ipynb") == 0
    assert "because corpus was 'x'" in capsys.readouterr().err
    assert tables(folder / "out/_earlier/1") == {"a.csv": "x 1"}


@pytest.mark.slow
def test_a_batch_keeps_what_a_failure_or_a_refusal_does_not_concern(folder):
    (folder / "books").mkdir()
    (folder / "books/data.txt").write_text("one")
    each = ["--each", "corpus", "books", "--out", "."]
    assert run("a.ipynb", *each) == 0
    assert os.listdir("books") == ["data.txt"] and tables(folder / "books-1")
    (folder / "books/data.txt").write_text("two")
    assert main(["repeat", "."]) == 1 and tables(folder / "books-1")
    (folder / "books/data.txt").write_text("one")
    (folder / "break b").touch()
    assert run("b.ipynb", *each) == 1 and list(tables(folder / "books-1")) == ["a.csv"]
    (folder / "break a").touch()
    (folder / "books/data.txt").write_text("two")
    assert run("a.ipynb", *each) == 1 and not tables(folder / "books-1")
    assert tables(folder / "books-1/_earlier/1") == {"a.csv": "books 1"}
    assert "books-1/a.html" not in (folder / "index.html").read_text("utf-8")
