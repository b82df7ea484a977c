"""A lecturer makes a bundle, and a student with no network runs every notebook from it.

The student runs each notebook, edits a parameter, and runs it again in the same kernel. Loading
the libraries takes longer than a small run does, so all the notebooks share one kernel.
"""

import io
import os
import re
import subprocess
from contextlib import redirect_stdout
from unittest import mock

import matplotlib
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.core import cache
from tests.notebooks.support import NOTEBOOKS, code_cells, reset_cell, tags_of
from tests.support import dead_links, grandma

pytestmark = pytest.mark.slow

OUT = "résultats {v1}"
# A notebook that trains is run by the lecturer too, so that the bundle holds its runs.
TRAINING = [name for name in NOTEBOOKS if any("trains" in tags_of(c) for c in code_cells(name))]


def first_parameters(name, folder):
    parameters = {"profile": "smoke"}
    if name != "06_study":
        parameters["rows"] = 40 if name in TRAINING else 12
    if name == "05_grandma":
        parameters["items"] = str(folder / "items.csv")
    return parameters


def edits(name):
    if name == "06_study":
        return {"margin": 0.02, "score": "macro_f1"}
    return {"rows": 30 if name in TRAINING else 8}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    gl.load_items().head(6).to_csv(folder / "items.csv", index=False)
    return folder


def train_in_this_process(folder):
    for name in TRAINING:
        variables = {"display": print}
        for cell in code_cells(name, **first_parameters(name, folder)):
            if not tags_of(cell) & {"exercise", "open"}:
                exec(cell.source, variables)


@pytest.fixture(scope="module")
def bundle(folder):
    """The work of `grandma bundle`, except that its notebooks are smaller and need no kernels."""
    cache.write("trees", cache.key_of("private"), b"The lecturer's own private text.")
    run_command = subprocess.run

    def run_notebooks_here(command, **options):
        if command[-3:] != ["run", "--profile", "smoke"]:
            return run_command(command, **options)
        with mock.patch.dict(os.environ, options["env"], clear=True), matplotlib.rc_context():
            train_in_this_process(folder)
        return subprocess.CompletedProcess(command, 0)

    printed = io.StringIO()
    with mock.patch("subprocess.run", run_notebooks_here), redirect_stdout(printed):
        assert main(["bundle", str(folder), "--profile", "smoke"]) == 0
    assert re.search(r"Wrote .*: [\d,]+ MB", printed.getvalue())
    return folder / "grandma-bundle"


def run_edit_and_rerun(name, folder):
    """The cells of both runs. Each run has an empty cache, which shows what it had to compute."""
    parameters = first_parameters(name, folder)
    first = code_cells(name, **parameters)
    second = code_cells(name, **parameters | edits(name))
    for run, cells in {"first": first, "second": second}.items():
        cells[0].metadata.tags.remove("parameters")
        for cell in cells:
            cell.metadata["part_of"] = f"{name}, {run} run"
    return [
        reset_cell(),
        new_code_cell("%env GRANDMA_CACHE=first_cache"),
        *first,
        new_code_cell(f"edits = {edits(name)}\nexpected_parameters = nb.parameters | edits"),
        new_code_cell("%env GRANDMA_CACHE=second_cache"),
        *second,
        new_code_cell(
            "assert nb.parameters == expected_parameters, nb.parameters\n"
            "assert all(getattr(nb.settings, k, v) == v for k, v in edits.items()), nb.settings"
        ),
    ]


@pytest.fixture(scope="module")
def student(folder, bundle):
    """The student's finished `grandma run`."""
    cells = [cell for name in NOTEBOOKS for cell in run_edit_and_rerun(name, folder)]
    for number, cell in enumerate(cells):
        cell.id = str(number)
    nbformat.write(new_notebook(cells=cells), folder / "course.ipynb")
    offline = {"GRANDMA_CACHE": "first_cache", "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": "no hub"}
    environment = os.environ | offline | {"GRANDMA_DEVICE": "cpu"}
    done = grandma("run", "course.ipynb", "--out", OUT, cwd=folder, env=environment)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def executed_cells(folder, student):
    return nbformat.read(folder / OUT / "course.ipynb", 4).cells


def test_anyone_may_read_the_bundle_and_it_holds_none_of_the_lecturers_other_work(bundle):
    files = list(bundle.rglob("*"))
    assert all(path.stat().st_mode & 0o004 and not path.is_symlink() for path in files)
    trees = [path for path in files if "trees" in path.parts and path.is_file()]
    assert trees and not any(b"lecturer" in path.read_bytes() for path in trees)
    assert not list(bundle.parent.glob(".*unfinished"))


@pytest.mark.usefixtures("student")
def test_the_student_trains_nothing_until_a_parameter_is_edited(folder):
    assert not list(folder.glob("first_cache/runs/*/*"))
    assert list(folder.glob("second_cache/runs/*/*"))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_runs_again_in_the_same_kernel_after_a_parameter_is_edited(name, executed_cells):
    def outputs_of(run):
        part = f"{name}, {run} run"
        return [cell.outputs for cell in executed_cells if cell.metadata.get("part_of") == part]

    def shown(outputs):
        return [output.get("data") for of_cell in outputs for output in of_cell]

    first, second = outputs_of("first"), outputs_of("second")
    assert "Settings: profile = smoke" in str(first[1])
    assert shown(first[2:]) != shown(second[2:])
    assert "library differ on" not in str(shown(first + second))
    streams = [output.get("text", "") for of_cell in first + second for output in of_cell]
    assert not [text for text in streams if "Warning" in text]


def test_the_run_prints_little_and_leaves_a_page_with_its_tables_and_figures(folder, student):
    out = folder / OUT
    assert len(student.stderr.splitlines()) < 30 and "punctuation" in student.stdout
    assert "Warning" not in student.stderr
    assert "<script" not in (out / "course.html").read_text("utf-8").partition("</head>")[0]
    assert dead_links(out) == []
    assert len(gl.load_runs(out / "tables/04_runs.csv")) == 12
    assert {"04_forest.png", "05_grandma.png"} <= {path.name for path in out.glob("figures/*")}
