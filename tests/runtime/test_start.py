"""`gl.start`: how it finds and validates a notebook's parameters, and the `nb` that it returns."""

import numpy as np
import pytest

import grandma_lib as gl

pytestmark = pytest.mark.usefixtures("run_cell")  # which also restores matplotlib's settings

START = "import grandma_lib as gl\nnb = gl.start(globals())"


def test_a_second_run_reads_new_settings_but_takes_no_result_for_a_parameter(run_cell):
    for cell in ('profile = "smoke"\nrows = 20', START, "runs = models = [1, 2]"):
        run_cell(cell)
    for cell in ('profile = "smoke"\nrows = 30\nepochs = 1', START):
        run_cell(cell)
    assert run_cell.error is None
    assert run_cell.variables["nb"].parameters == {"profile": "smoke", "rows": 30, "epochs": 1}


def test_a_new_plain_parameter_needs_only_its_line_in_the_notebook(run_cell):
    for cell in (
        "rows = 20\nsize1 = 3\nsize2 = None",
        "from os import getcwd\nkey = getcwd()",
        START,
    ):
        run_cell(cell)
    assert run_cell.variables["nb"].parameters == {"rows": 20, "size1": 3, "size2": None}


def test_a_misspelt_parameter_that_papermill_adds_is_refused(run_cell):
    run_cell("threshold = None\nout = None")
    run_cell("treshold = 0.3")
    assert "Did you mean 'threshold'" in run_cell(START)


def test_values_are_converted_by_their_kind():
    given = {"conditions": "stripped,pruned", "controls": "no", "encoders": [len]}
    expected = {"conditions": ["stripped", "pruned"], "controls": False, "encoders": [len]}
    assert gl.start(given).parameters == expected
    for name, value in {"conditions": "strpped", "score": "acuracy"}.items():
        with pytest.raises(gl.GrandmaError, match="Did you mean"):
            gl.start({name: value})


def test_a_notebooks_own_sizes_give_way_to_the_user_and_to_another_profile():
    def started(**given):
        nb = gl.start({"profile": "class", "rows": None, "splits": None} | given, rows=50, splits=1)
        return nb.settings.rows, nb.options["splits"]

    assert started() == (50, 1) and started(rows="all", splits=3) == (None, 3)
    assert started(profile="smoke") == (200, None)


def test_agree_notices_a_result_that_differs_from_the_librarys():
    agree = gl.start({}).agree
    assert "agree" in repr(agree([np.ones(2), "a"], [np.ones(2), "a"], "cases"))
    for wrong in ([np.ones(2) * 1.01, "a"], [np.ones(2), "b"], [np.ones(2)]):
        assert "agree" not in repr(agree(wrong, [np.ones(2), "a"], "cases"))
