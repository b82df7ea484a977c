"""An output folder loses nothing, and never mixes the results of different runs."""

import errno
import os
from pathlib import Path

import nbformat
import pytest

from grandma_lib.batch import staging
from grandma_lib.batch.record import read_record
from grandma_lib.cli import main
from tests.batch.support import WRITER, contents, log, run, tables, write_notebook
from tests.support import dead_links

pytestmark = pytest.mark.usefixtures("without_kernels")
OUT = Path("out")


def test_a_run_that_agrees_is_added_and_one_that_differs_sets_the_others_aside(capsys):
    for name in "aba":
        assert run(f"{name}.ipynb", "-p", "corpus", "x") == 0
    assert tables(OUT) == {"a.csv": "x 1", "b.csv": "x 1"} and not (OUT / "_earlier").exists()
    assert set(read_record(OUT).notebooks["a"].files) == {"a.ipynb", "a.html", "tables/a.csv"}
    assert 'href="a.html"' in (OUT / "b.html").read_text("utf-8") and dead_links(OUT) == []

    assert run("a.ipynb", "-p", "corpus", "y") == 0
    assert "because corpus was 'x'" in capsys.readouterr().err
    assert tables(OUT) == {"a.csv": "y 1"} and not (OUT / "b.html").exists()
    assert tables(OUT / "_earlier/1") == {"a.csv": "x 1", "b.csv": "x 1"}


def test_editing_the_parameters_cell_makes_another_run(capsys):
    for corpus in "xy":
        write_notebook("a", f"NAME = 'a'{WRITER}", f'corpus = "{corpus}"  # mine\nepochs = 1')
        assert run("a.ipynb") == 0
    assert "because corpus was 'x'" in capsys.readouterr().err
    assert tables(OUT / "_earlier/1") == {"a.csv": "x 1"}


def test_a_report_sees_the_results_in_the_folder_and_leaves_with_them():
    code = "import glob, os\nassert glob.glob(os.environ['GRANDMA_OUT'] + '/tables/a.csv')"
    write_notebook("report", code, "epochs = 5", reads_runs=True)
    assert run("a.ipynb", "-p", "epochs", "2") == run("report.ipynb") == 0
    assert set(read_record(OUT).notebooks["report"].files) == {"report.ipynb", "report.html"}
    assert run("a.ipynb", "-p", "epochs", "3") == 0
    assert set(read_record(OUT / "_earlier/1").notebooks) == {"a", "report"}


def test_a_failed_run_shows_nothing_and_resumes(capsys, as_if_packaged):
    assert run("a.ipynb", "b.ipynb", "-p", "corpus", "x") == 0
    Path("break b").touch()
    assert run("a.ipynb", "b.ipynb", "-p", "corpus", "y") == 1
    assert tables(OUT) == {"a.csv": "x 1", "b.csv": "x 1"}
    assert str(OUT / "_failed" / "b.ipynb") in capsys.readouterr().err
    os.remove("break b")
    assert run("a.ipynb", "b.ipynb", "-p", "corpus", "y") == 0
    assert tables(OUT) == {"a.csv": "y 1", "b.csv": "y 1"} and not (OUT / "_failed").exists()
    assert log()[2:] == ["a y", "b y", "b y"] and dead_links(OUT) == []


@pytest.mark.parametrize(("first", "second"), [("--each", "-p"), ("-p", "--each")])
def test_nothing_moves_until_the_new_run_has_succeeded(first, second):
    assert run("a.ipynb", first, "corpus", "x") == 0
    (OUT / "_failed").mkdir()
    (OUT / "_failed/keep.txt").write_text("mine")
    before = contents(OUT)
    Path("break a").touch()
    assert run("a.ipynb", second, "corpus", "y") == 1 and contents(OUT) == before
    os.remove("break a")
    assert run("a.ipynb", second, "corpus", "y") == 0
    assert [path.read_text() for path in OUT.glob("_earlier/**/a.csv")] == ["x 1"]
    assert (OUT / "_failed/keep.txt").read_text() == "mine"


def test_an_edited_table_is_set_aside_and_a_full_disk_leaves_the_folder_whole(monkeypatch):
    assert run("a.ipynb") == 0
    (OUT / "tables/a.csv").write_text("my own column")
    before = contents(OUT)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(staging, "write_page", full)
        assert main(["repeat", "out"]) == 1 and contents(OUT) == before
    assert main(["repeat", "out"]) == 0
    assert tables(OUT) == {"a.csv": "None 1"}
    assert tables(OUT / "_earlier/1") == {"a.csv": "my own column"}


def test_an_executed_notebook_may_be_saved_again_but_an_edited_one_is_never_replaced(capsys):
    assert run("a.ipynb") == 0
    notebook = nbformat.read(OUT / "a.ipynb", 4)
    notebook.metadata.kernelspec = {"name": "mine", "display_name": "Mine"}
    nbformat.write(notebook, OUT / "a.ipynb")
    assert run("a.ipynb") == 0 and not (OUT / "_earlier").exists()
    notebook.cells[1].source += "# my note"
    nbformat.write(notebook, OUT / "a.ipynb")
    assert run("a.ipynb") == 1 and "would be overwritten" in capsys.readouterr().err


def test_a_changed_file_makes_another_run_and_cannot_be_repeated(folder, capsys):
    Path("x.csv").write_text("one")
    Path("s.yaml").write_text("corpus: x.csv\nepochs: 2\n", "utf-16")
    assert run("a.ipynb", "-f", "s.yaml", "-p", "epochs", "3") == 0
    os.chdir(OUT)
    assert main(["repeat", ".", "--out", "../again"]) == 0
    os.chdir(folder)
    assert tables("again") == tables(OUT) == {"a.csv": "x.csv 3"}
    Path("x.csv").write_text("two")
    assert main(["repeat", "out"]) == 1
    assert "x.csv has changed since" in capsys.readouterr().err
    assert run("a.ipynb", "-f", "s.yaml", "-p", "epochs", "3") == 0
    assert "because x.csv has changed" in capsys.readouterr().err


def test_one_file_is_one_corpus_however_its_path_is_written():
    Path("2023").mkdir()
    Path("2023/a.csv").touch()
    for spelling in ("2023/a.csv", "2023/../2023/a.csv"):
        assert run("a.ipynb", "-p", "corpus", spelling) == 0
    assert not (OUT / "_earlier").exists()


def test_a_failed_ask_leaves_no_old_page(monkeypatch):
    write_notebook("00_ask", "open(corpus).close()")
    monkeypatch.setattr("grandma_lib.batch.run.locate", lambda name: Path(f"{name}.ipynb"))
    assert main(["ask", "a.ipynb"]) == 0
    assert main(["ask", "missing.csv"]) == 1
    assert not list(OUT.glob("*.html")) and (OUT / "_earlier/1/00_ask.html").exists()
