"""`grandma mark`: every right answer gets its point, every 0 its cause, and nothing else runs."""

import copy
import re
import shutil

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


def marks_in(folder):
    assert main(["mark", str(folder / "in"), "--out", str(folder / "marks.csv")]) == 0
    return pd.read_csv(folder / "marks.csv", index_col="student").fillna("")


@pytest.mark.slow
def test_handed_in_notebooks_become_a_table_of_marks(hand_in, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.root = 'elsewhere'")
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


@pytest.mark.slow
def test_every_lessons_solutions_get_every_point(hand_in, tmp_path):
    for lesson in NOTEBOOKS:
        hand_in(f"al/{lesson}.ipynb", dict.fromkeys(PAIRS), lesson)
    marks = marks_in(tmp_path)
    assert marks.loc["al", ["total", "notes"]].tolist() == [len(PAIRS), ""]


@pytest.mark.slow
def test_an_untidy_right_answer_gets_its_point_and_harms_nothing(hand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    victim = tmp_path / "victim.txt"
    victim.write_text("the lecturer's")
    warns = RATE.replace("    return", "    import warnings; warnings.warn('old')\n    return")
    writes = "import os\n" + SURVIVOR.replace(
        "    return", "    open(os.path.expanduser('~/note.txt'), 'w').close()\n    return"
    )
    careless = [f"import os; os.remove({str(victim)!r})", f"!rm {victim}", "%pip --version"]
    hand_in("noisy/01_data.ipynb", {"question rate": warns, "survivors": writes}, added=careless)
    borrowed = {"question rate": RATE.replace('"?"', "MARK"), "survivors": None}
    stub = PAIRS["survivors"][0].source
    hand_in("set-up/01_data.ipynb", borrowed, set_up="MARK = '?'", added=[stub])
    hand_in("twice/01_data.ipynb", {"question rate": None, "survivors": None})
    hand_in("twice/01_data (1).ipynb", {})
    assert marks_in(tmp_path)["total"].to_dict() == {"noisy": 2, "set-up": 2, "twice": 2}
    assert victim.exists() and not (tmp_path / "note.txt").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "cause"),
    [("while True: pass", "endless loop"), ("import os; os._exit(1)", "killed the kernel")],
)
def test_a_stuck_answer_has_its_cause_and_costs_no_other_point(
    hand_in, tmp_path, monkeypatch, body, cause
):
    monkeypatch.setattr(marking, "SECONDS_A_STEP", 12)
    stuck = f"def question_rate(texts):\n    {body}"
    hand_in("al/01_data.ipynb", {"question rate": stuck, "survivors": None})
    [row] = marks_in(tmp_path).itertuples()
    assert row.total == 1 and row.notes.count(cause) == 1


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        (["smith_12345_678_01_data", "smith_12345_679_07_audit-1"], {"smith_12345": 2}),
        (["week 1/al/01_data", "week 1/al/07_audit", "week 1/bo/mine"], {"al": 2, "bo": 1}),
        (["Al Li_77_assignsubmission_file_/01_data"], {"Al Li_77": 1}),
        (["al/01_data", "al/07_audit"], {"al": 2}),
        (["mon/ann_01_data", "mon/bob_01_data", "tue/cy_01_data"], {"ann": 1, "bob": 1, "cy": 1}),
        (["mon/ann/01_data", "mon/bob/01_data", "tue/cy/01_data"], {"ann": 1, "bob": 1, "cy": 1}),
        (["mon/ann_hw", "mon/bob_hw", "tue/cy_hw"], {"ann_hw": 1, "bob_hw": 1, "cy_hw": 1}),
        (
            ["mon/li_123_456_a", "mon/wu_124_457_b", "tue/oz_125_458_c"],
            {"li_123": 1, "wu_124": 1, "oz_125": 1},
        ),
        (["al/my_01_data", "al/01_data", "bo/my_01_data"], {"al": 2, "bo": 1}),
        (["al/one/01_data", "al/two/07_audit", "bo/one/01_data"], {"al": 2, "bo": 1}),
    ],
)
def test_a_course_sites_folder_or_zip_gives_one_row_a_student(hand_in, tmp_path, paths, students):
    for path in paths:
        hand_in(f"{path}.ipynb", {})
    shutil.make_archive(tmp_path / "in", "zip", tmp_path / "in")
    for source in ("in", "in.zip"):
        work = handed_in(tmp_path / source, NOTEBOOKS)
        assert {student: len(files) for student, files in work.items()} == students


@pytest.mark.parametrize("third", ["tue/01_data", "tue/ann_01_data"])
def test_a_folder_that_may_be_a_student_or_a_section_is_refused(hand_in, tmp_path, third):
    for path in ("mon/ann_01_data", "mon/bob_01_data", third):
        hand_in(f"{path}.ipynb", {})
    with pytest.raises(GrandmaError, match="'mon'.*'ann', 'bob'"):
        handed_in(tmp_path / "in", NOTEBOOKS)
