"""The lessons in class, as pages, and in a front end that has no widgets."""

import runpy
import shutil
import sys

import pytest

import grandma_lib as gl
from tests.course.support import NOTEBOOKS
from tests.support import ROOT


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
def test_the_student_site_has_the_results_and_no_solution(tmp_path, monkeypatch):
    """The study's page is needed for the index. Every other page is built in the same way."""
    shutil.copytree(ROOT / "notebooks", tmp_path / "in", ignore=shutil.ignore_patterns("0[!6]*"))
    monkeypatch.setattr("grandma_lib.core.files.bundled", lambda name: tmp_path / "in")
    monkeypatch.setattr(sys, "argv", ["build_site.py", str(tmp_path), "--student"])
    runpy.run_path(ROOT / "scripts/publishing/build_site.py", run_name="__main__")
    page = (tmp_path / "06_study.html").read_text("utf-8")
    assert "Solution" not in page and "Not tried yet" in page
