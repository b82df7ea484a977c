"""`grandma mark`: every correct answer gets its point, every 0 its cause, and nothing else runs."""

import ast
import copy
import re
import shutil
from contextlib import contextmanager

import nbformat
import pandas as pd
import pytest

from grandma_lib.cli import main
from grandma_lib.core.errors import GrandmaError
from grandma_lib.course import marking
from grandma_lib.course.submissions import handed_in
from tests.course.support import CHECK, NOTEBOOKS, PAIRS, code_of, tagged

RATE = code_of(PAIRS["question rate"][1])
SURVIVOR = code_of(PAIRS["survivors"][1])
SOLVED = {"question rate": None, "survivors": None}


@pytest.fixture
def hand_in(tmp_path):
    def hand_in(path, answers, lesson="01_data", set_up="", added=()):
        """An answer of None is the lesson's own solution."""
        notebook = copy.deepcopy(NOTEBOOKS[lesson])
        for cell in notebook.cells:
            if tagged(cell, "exercise") and (name := re.search(CHECK, cell.source)[1]) in answers:
                cell.source = answers[name] or code_of(PAIRS[name][1])
            elif "gl.start(" in cell.source:
                cell.source += f"\n{set_up}"
        notebook.cells += map(nbformat.v4.new_code_cell, added)
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, tmp_path / "in" / path)

    return hand_in


@pytest.fixture
def no_kernels(monkeypatch):
    """Run the answers in this process, for tests in which the kernel is not the point."""

    @contextmanager
    def kernel(models):
        variables = {}

        def execute(code):
            try:
                if isinstance(ast.parse(code).body[0], ast.Expr):
                    return marking.KernelReply(repr(eval(code, variables)))
                exec(code, variables)
            except Exception as error:
                return marking.KernelReply(error=f"It raised {type(error).__name__}.")
            return marking.KernelReply()

        yield execute

    monkeypatch.setattr(marking, "_kernel", kernel)


def marks_in(folder):
    assert main(["mark", str(folder / "in"), "--out", str(folder / "marks.csv")]) == 0
    return pd.read_csv(folder / "marks.csv", index_col="student").fillna("")


def test_handed_in_notebooks_become_a_table_of_marks(hand_in, tmp_path, monkeypatch, no_kernels):
    monkeypatch.chdir(tmp_path)
    hand_in("=s1/01_data.ipynb", {"question rate": None, "survivors": None})
    hand_in(
        "=s1/homework (1).ipynb",
        {"attention": None, "majority": "def majority_accuracy("},
        "03_training",
    )
    wrong = "def question_rate(texts): return 0.4"
    hand_in("s2_01_data.ipynb", {"question rate": wrong, "survivors": f"print(frame)\n{SURVIVOR}"})
    (tmp_path / "in/s3.ipynb").write_text("cut sh")
    marks = marks_in(tmp_path)
    assert list(marks)[:4] == ["question rate", "survivors", "attention", "majority"]
    assert marks.iloc[:, :5].T.to_dict("list") == {
        "'=s1": [1, 1, 1, 0, 3],
        "s2": [0, 1, 0, 0, 1],
        "s3": [0, 0, 0, 0, 0],
    }
    notes = marks["notes"]
    assert "not valid Python" in notes["'=s1"] and "not a readable" in notes["s3"]
    assert "No 03_training" in notes["s2"] and "question rate: Count the texts" in notes["s2"]
    assert main(["mark", "in"]) == 1  # it would overwrite the marks


def test_every_lessons_solutions_get_every_point(hand_in, tmp_path, no_kernels):
    for lesson in NOTEBOOKS:
        hand_in(f"al/{lesson}.ipynb", dict.fromkeys(PAIRS), lesson)
    marks = marks_in(tmp_path)
    assert marks.loc["al", ["total", "notes"]].tolist() == [len(PAIRS), ""]


def test_an_untidy_correct_answer_gets_its_point(hand_in, tmp_path, no_kernels):
    borrowed = {"question rate": RATE.replace('"?"', "MARKS[0]"), "survivors": None}
    set_ups = {
        "assigned": "MARKS = ['?']",
        "appended": "MARKS = []\nMARKS.append('?')",
        "replaced": "MARKS = ['!']\nMARKS[0] = '?'",
        "global": "def set_up():\n    global MARKS\n    MARKS = '?'\nset_up()",
        "magics": "!ls\nprint(no_such_name)\n%time MARKS = '?'",
    }
    for student, set_up in set_ups.items():
        hand_in(f"{student}/01_data.ipynb", borrowed, set_up=set_up)
    hand_in("stub again/01_data.ipynb", SOLVED, added=[PAIRS["survivors"][0].source])
    hand_in("twice/01_data.ipynb", SOLVED)
    hand_in("twice/01_data (1).ipynb", {})
    marks = marks_in(tmp_path)
    assert marks["total"].to_dict() == dict.fromkeys([*set_ups, "stub again", "twice"], 2)


@pytest.mark.slow
def test_answers_run_in_a_kernel_where_they_harm_nothing(hand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    victim = tmp_path / "victim.txt"
    victim.write_text("the lecturer's")
    untidy = "import os, warnings\n" + SURVIVOR.replace(
        "    return",
        "    warnings.warn('old')\n    open(os.path.expanduser('~/note.txt'), 'w').close()\n"
        "    return",
    )
    fatal = "def question_rate(texts):\n    import os; os._exit(1)"
    careless = [f"import os; os.remove({str(victim)!r})", f"!rm {victim}", "%pip --version"]
    hand_in("al/01_data.ipynb", {"question rate": fatal, "survivors": untidy}, added=careless)
    hand_in("al/05_grandma.ipynb", {"win rate": "win_rate = 1 / 0", "own pair": None}, "05_grandma")
    row = marks_in(tmp_path).loc["al"]
    assert row[["question rate", "survivors", "win rate", "own pair"]].tolist() == [0, 1, 0, 1]
    assert row["notes"].count("killed the kernel") == 1 and "ZeroDivisionError" in row["notes"]
    assert victim.exists() and not (tmp_path / "note.txt").exists()


@pytest.mark.slow
def test_an_endless_loop_is_stopped(monkeypatch):
    monkeypatch.setattr(marking, "SECONDS_A_STEP", 1)
    with marking._kernel("") as execute:
        reply = execute("while True: pass")
    assert reply.is_stuck and "endless loop" in reply.error


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        (["smith_12345_678_01_data", "smith_12345_679_07_audit-1"], {"smith_12345": 2}),
        (["week 1/al/01_data", "week 1/al/07_audit", "week 1/bo/mine"], {"al": 2, "bo": 1}),
        (["Al Li_77_assignsubmission_file_/01_data"], {"Al Li_77": 1}),
        (["al/01_data", "al/07_audit"], {"al": 2}),
        (["mon/ann_01_data", "mon/bob_01_data", "tue/cy_01_data"], {"ann": 1, "bob": 1, "cy": 1}),
        (["al/my_01_data", "bo/my_01_data"], {"al": 1, "bo": 1}),
        (["all/ann_01_data", "all/ann_07_audit (1)", "all/bo"], {"ann": 2, "bo": 1}),
        (
            ["mon/li_123_456_a", "mon/wu_124_457_b", "tue/oz_125_458_c"],
            {"li_123": 1, "wu_124": 1, "oz_125": 1},
        ),
        (["al/my_01_data", "al/01_data", "bo/my_01_data"], {"al": 2, "bo": 1}),
        (["al/one/01_data", "al/two/07_audit", "bo/one/01_data"], {"al": 2, "bo": 1}),
    ],
)
def test_a_course_sites_folder_or_zip_gives_one_row_a_student(tmp_path, paths, students):
    for path in paths:
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / f"{path}.ipynb").write_text("{}")
    shutil.make_archive(tmp_path / "in", "zip", tmp_path / "in")
    for source in ("in", "in.zip"):
        work = handed_in(tmp_path / source, NOTEBOOKS)
        assert {student: len(files) for student, files in work.items()} == students


def test_a_students_own_zip_is_their_folder(hand_in, tmp_path):
    hand_in("handout/01_data.ipynb", {})
    for student in ("al", "bo"):
        shutil.make_archive(tmp_path / "zips" / student, "zip", tmp_path / "in")
    assert list(handed_in(tmp_path / "zips", NOTEBOOKS)) == ["al", "bo"]


@pytest.mark.parametrize(
    "paths",
    [
        ["mon/ann_01_data", "mon/bob_01_data", "tue/01_data"],
        ["mon/ann_01_data", "mon/bob_01_data", "tue/ann_01_data"],
        ["mon/ann/01_data", "mon/bob/01_data", "tue/cy/01_data"],
        ["mon/ann_hw", "mon/bob_hw", "tue/cy_hw"],
        ["mon/ann", "mon/bob", "tue/cy"],
    ],
)
def test_a_folder_that_holds_one_lesson_under_two_names_is_refused(hand_in, tmp_path, paths):
    for path in paths:
        hand_in(f"{path}.ipynb", {})
    with pytest.raises(GrandmaError, match="'mon'.*'ann.*'bob"):
        marking.mark(tmp_path / "in", tmp_path / "marks.csv")
