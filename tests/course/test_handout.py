"""A whole class: the handout, its installation, the bundle, three students, and their marks."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.course import doctor
from tests.course.support import CHECK, NOTEBOOKS, PAIRS, code_of, tagged
from tests.support import ROOT, python


def answered(notebook, path, answer):
    notebook = nbformat.read(notebook, 4)
    for cell in filter(lambda cell: tagged(cell, "exercise"), notebook.cells):
        name, function = re.search(CHECK, cell.source).groups()
        cell.source = f"{answer(code_of(PAIRS[name][1]), function)}\ngl.check({name!r}, {function})"
    path.parent.mkdir(exist_ok=True)
    nbformat.write(notebook, path)


STUDENTS = {
    "right_101": lambda solution, _: solution,
    "wrong_102": lambda _, function: f"def {function}(*given):\n    return 0.4",
    "untidy_103": lambda solution, _: f"!ls\nprint(no_such_name)\n%time pass\n{solution}",
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it follows the README's steps for Linux")
def test_the_whole_course(tmp_path):
    """The packages come from this environment; `check_install.py` installs them anew."""
    handout = tmp_path / "my handout"
    assert main(["init", str(handout), "--student"]) == 0
    readme = (handout / "README.md").read_text("utf-8")
    steps = re.search(r"### Linux.*?```sh\n(.*?)```", readme, re.S)[1].splitlines()
    assert "--torch-backend cpu" in steps[2] and steps[-1].endswith("jupyter lab")
    environment = os.environ | {
        "PIP_NO_DEPS": "1",
        "PIP_IGNORE_INSTALLED": "1",
        "PIP_NO_INDEX": "1",
    }

    def typed(line):
        options = {"cwd": handout, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run(shlex.split(line), **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    typed(steps[0].replace("python3", shlex.quote(sys.executable)))
    [packages] = handout.glob(".venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(os.path.dirname(os.path.dirname(pd.__file__)))
    shutil.copytree(
        f"{sys.prefix}/share/jupyter/labextensions", handout / ".venv/share/jupyter/labextensions"
    )
    typed(steps[3])
    assert "Everything works" in typed(steps[4])
    installed = list(packages.glob("grandma_lib/notebooks/*.ipynb"))
    assert len(installed) == len(list(ROOT.glob("notebooks/*.ipynb"))) and not any(
        "Solution" in path.read_text("utf-8") for path in installed
    )
    where = typed(".venv/bin/python -c 'import grandma_lib; print(grandma_lib.__file__)'")
    assert str(packages) in where

    for student, answer in STUDENTS.items():
        for number, lesson in enumerate(["01_data", "04_ablation", "07_audit"], 500):
            handed = tmp_path / f"in/{student}_{number}_{lesson}.ipynb"
            answered(handout / f"{lesson}.ipynb", handed, answer)
    typed(".venv/bin/python -m papermill ../in/right_101_500_01_data.ipynb done.ipynb")
    assert (handout / "done.ipynb").read_text("utf-8").count('"Right."') == 2
    shutil.make_archive(tmp_path / "in", "zip", tmp_path / "in")
    assert main(["mark", str(tmp_path / "in.zip"), "--out", str(tmp_path / "marks.csv")]) == 0
    marks = pd.read_csv(tmp_path / "marks.csv", index_col="student")
    assert marks["total"].to_dict() == {"right_101": 6, "untidy_103": 6, "wrong_102": 0}


def test_the_handout_installs_the_tested_versions_and_cites_nothing_that_it_lacks(tmp_path):
    assert main(["init", str(tmp_path), "--student"]) == 0
    [wheel] = tmp_path.glob("*.whl")
    readme = (tmp_path / "README.md").read_text("utf-8")
    assert f"%pip install -c constraints.txt {wheel.name}" in readme
    installs = [line for line in readme.splitlines() if re.search("pip install (?!uv$)", line)]
    assert len(installs) == 5 and all("-c constraints.txt" in line for line in installs)
    assert re.search(r"(?m)^pandas==\d", (tmp_path / "constraints.txt").read_text("utf-8"))
    with zipfile.ZipFile(wheel) as packed:
        assert "grandma_lib/figures/study/meld_runs.csv" in packed.namelist()
        assert "grandma_lib/figures/study/second/xed_runs.csv" in packed.namelist()
    for path in [*tmp_path.glob("*.ipynb"), tmp_path / "README.md"]:
        assert "docs/" not in path.read_text("utf-8")


def test_the_doctor_names_what_fails_and_what_to_do(empty_cache, monkeypatch, capsys):
    monkeypatch.setattr(doctor, "_PACKAGES", ["no_such_package"])
    assert main(["doctor"]) == 1
    assert re.search("no_such_package.*README", capsys.readouterr().err)
    monkeypatch.setattr(doctor, "_PACKAGES", [])
    empty_cache.write_text("a file")
    assert main(["doctor"]) == 1 and "GRANDMA_CACHE" in capsys.readouterr().err


def test_the_lessons_fit_ninety_minutes_and_the_slides_stop_at_the_answer():
    words = slides = 0
    for notebook in NOTEBOOKS.values():
        is_homework = False
        for cell in notebook.cells:
            is_homework = is_homework or cell.source.startswith("## Going further")
            kind = cell.metadata.slideshow.slide_type
            assert kind == "skip" or not is_homework
            slides += kind in ("slide", "subslide")
            words += len(cell.source.split()) * (cell.cell_type == "markdown" and not is_homework)
    assert words < 60 * 90 and slides < 75  # a third of the class, at 180 words a minute


def test_a_widget_shows_its_picture_and_the_reason_where_it_cannot_run():
    for widget, seen in [
        (gl.explore("Go home, Al!"), "<svg"),
        (gl.switch_marks(lambda texts: ["calm"] * len(texts)), "The model says calm"),
    ]:
        shown = widget._repr_mimebundle_()
        assert seen in shown["text/html"] and "cannot show widgets" in shown["text/html"]
        assert "application/vnd.jupyter.widget-view+json" in shown


@pytest.mark.slow
def test_the_student_site_has_the_results_and_no_solution(tmp_path):
    assert python(ROOT / "scripts/publishing/build_site.py", tmp_path, "--student").returncode == 0
    for name in NOTEBOOKS:
        page = (tmp_path / f"{name}.html").read_text("utf-8")
        assert "Solution" not in page and "Not tried yet" in page
