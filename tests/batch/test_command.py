"""What a user sees of `grandma run`: its messages, its kernel, its report, and their own files."""

import re
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grandma_lib.cli import main
from tests.batch.support import run


def write_mine(*cells):
    """Write `mine.ipynb`, which names a kernel that does not exist."""
    parameters = tagged("parameters", "corpus = None\nflag = True\nlr = 1")
    kernel = {"name": "absent", "display_name": "Absent", "language": "python"}
    title = new_markdown_cell("# My notebook")
    notebook = new_notebook(cells=[title, parameters, *cells], metadata={"kernelspec": kernel})
    nbformat.write(notebook, "mine.ipynb")


def tagged(tag, code):
    return new_code_cell(code, metadata={"tags": [tag]})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["04_ablation", "-p", "epoch", "3"], "Did you mean 'epochs'"),
        (["04_ablatoin"], "Did you mean '04_ablation'"),
        (["--profile", "smoek"], "Did you mean 'smoke'"),
        (["-p", "finetune", "perhaps"], "true or false"),
        pytest.param(
            ["01_data", "-p", "corpus", "absent.csv"],
            "No corpus at 'absent.csv'",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_mistake_gives_one_message(arguments, message, capfd):
    assert run(*arguments) == 1
    lines = capfd.readouterr().err.splitlines()
    [line] = [line for line in lines if not line.startswith("Running")]
    assert message in line


@pytest.mark.slow
def test_two_commands_run_side_by_side_in_their_own_python_with_converted_values():
    code = f"import sys; assert (flag, lr, sys.executable) == (False, 0.0001, {sys.executable!r})"
    write_mine(new_code_cell(code))
    arguments = ["mine.ipynb", "-p", "flag", "false", "-p", "lr", "1e-4", "--out"]
    command = [sys.executable, "-m", "grandma_lib.cli", "run", *arguments]
    both = [subprocess.Popen([*command, out]) for out in ("first", "second")]
    assert [process.wait() for process in both] == [0, 0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    ["w.interact(lambda x: 1 / 0, x=1)", "b = w.Button(); b.on_click(lambda _: 1 / 0); b.click()"],
)
def test_an_error_in_a_widget_fails_the_run(code, capfd):
    write_mine(new_code_cell(f"import ipywidgets as w\n{code}"))
    assert run("mine.ipynb") == 1
    assert "ZeroDivisionError" in capfd.readouterr().err


@pytest.mark.slow
def test_a_run_on_the_users_data_is_a_report_that_opens_with_its_answer(tmp_path, capfd):
    teaching = [tagged(tag, "'teaching'") for tag in ("lesson", "exercise", "solution", "open")]
    write_mine(new_markdown_cell("## Details"), *teaching, tagged("answer", "corpus.upper()"))
    assert run("mine.ipynb", "-p", "corpus", "reviews") == 0
    assert "REVIEWS" in capfd.readouterr().out
    page = (tmp_path / "out/mine.html").read_text("utf-8").partition("</head>")[2]
    assert re.findall("<h1|REVIEWS|>Details|teaching", page) == ["<h1", "REVIEWS", ">Details"]


def test_an_edited_copy_of_a_lesson_is_never_overwritten(tmp_path):
    assert main(["init", "course"]) == 0
    copy = tmp_path / "course/01_data.ipynb"
    original = copy.read_text("utf-8")
    edited = original.replace("## The answer", "## My answer")
    assert edited != original
    copy.write_text(edited, "utf-8")
    assert main(["init", "course"]) == 0
    assert run("01_data", "--out", "course") == 1
    assert copy.read_text("utf-8") == edited
