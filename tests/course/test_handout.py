"""The student edition of the notebooks, and its installation."""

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

from grandma_lib.cli import main
from tests.course.support import NOTEBOOKS
from tests.support import ROOT


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "my handout"
    assert main(["init", str(folder), "--student"]) == 0
    return folder


def test_the_student_edition_has_every_question_and_no_answer(handout):
    for name, whole in NOTEBOOKS.items():
        cells = nbformat.read(handout / f"{name}.ipynb", 4).cells
        assert len(cells) == len(whole.cells) - 2
        assert not any(cell.get("outputs") or "Solution" in cell.source for cell in cells)


def test_the_student_edition_is_never_written_beside_solutions(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    assert main(["init", str(tmp_path), "--student"]) == 1
    assert "with its solutions" in capsys.readouterr().err


def test_the_handout_installs_the_tested_versions_and_cites_nothing_that_it_lacks(handout):
    [wheel] = handout.glob("*.whl")
    readme = (handout / "README.md").read_text("utf-8")
    assert f"%pip install -c constraints.txt {wheel.name}" in readme
    installs = [line for line in readme.splitlines() if re.search("pip install (?!uv$)", line)]
    assert len(installs) == 5 and all("-c constraints.txt" in line for line in installs)
    assert re.search(r"(?m)^pandas==\d", (handout / "constraints.txt").read_text("utf-8"))
    with zipfile.ZipFile(wheel) as packed:
        assert "grandma_lib/figures/study/meld_runs.csv" in packed.namelist()
        assert "grandma_lib/figures/study/second/xed_runs.csv" in packed.namelist()
    for path in [*handout.glob("*.ipynb"), handout / "README.md"]:
        assert "docs/" not in path.read_text("utf-8")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it follows the README's steps for Linux")
def test_a_student_can_install_the_handout(handout):
    """pip and the dependencies come from this environment; `check_install.py` installs them."""
    readme = (handout / "README.md").read_text("utf-8")
    steps = re.search(r"### Linux.*?```sh\n(.*?)```", readme, re.S)[1].splitlines()
    assert "--torch-backend cpu" in steps[2] and steps[-1].endswith("jupyter lab")
    pip_options = ["PIP_NO_DEPS", "PIP_IGNORE_INSTALLED", "PIP_NO_INDEX"]
    environment = os.environ | dict.fromkeys(pip_options, "1") | {"PIP_COMPILE": "0"}

    def typed(line):
        options = {"cwd": handout, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run(shlex.split(line), **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    typed(steps[0].replace("python3", shlex.quote(sys.executable)) + " --without-pip")
    [packages] = handout.glob(".venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(os.path.dirname(os.path.dirname(pd.__file__)))
    shutil.copytree(
        f"{sys.prefix}/share/jupyter/labextensions", handout / ".venv/share/jupyter/labextensions"
    )
    typed(steps[3])
    assert "Everything works" in typed(steps[4])
    installed = list(packages.glob("grandma_lib/notebooks/*.ipynb"))
    assert len(installed) == len(list(ROOT.glob("notebooks/*.ipynb")))
    assert not any("Solution" in path.read_text("utf-8") for path in installed)
    where = typed(".venv/bin/python -c 'import grandma_lib; print(grandma_lib.__file__)'")
    assert str(packages) in where
