"""What the notebooks' own cells say, on other data and with other parameters."""

import nbformat
import numpy as np
import pytest

import grandma_lib as gl
from tests.support import ROOT, corpus_of

pytestmark = pytest.mark.usefixtures("forget_additions")

START = "import grandma_lib as gl\nnb = gl.start(globals())"


def test_a_second_run_reads_new_settings_but_takes_no_result_for_a_parameter(run_cell):
    for cell in ('profile = "smoke"\nrows = 20', START, "runs = models = [1, 2]"):
        run_cell(cell)
    for cell in ('profile = "smoke"\nrows = 30\nepochs = 1', START):
        run_cell(cell)
    assert run_cell.error is None
    assert run_cell.variables["nb"].parameters == {"profile": "smoke", "rows": 30, "epochs": 1}


def test_a_notebooks_own_sizes_give_way_to_the_user_and_to_another_profile(run_cell):
    def started(**given):
        nb = gl.start({"profile": "class", "rows": None, "splits": None} | given, rows=50, splits=1)
        return nb.settings.rows, nb.options["splits"]

    assert started() == (50, 1) and started(rows="all", splits=3) == (None, 3)
    assert started(profile="smoke") == (200, None)


def test_a_notebooks_own_lines_can_be_caught_out(run_cell):
    agree = gl.start({}).agree
    assert "agree" in repr(agree([np.ones(2), "a"], [np.ones(2), "a"], "cases"))
    for wrong in ([np.ones(2) * 1.01, "a"], [np.ones(2), "b"], [np.ones(2)]):
        assert "agree" not in repr(agree(wrong, [np.ones(2), "a"], "cases"))


@pytest.mark.slow
def test_06_shows_flipped_texts_only_from_the_corpus_that_was_run(run_notebook, tmp_path):
    texts = [f"Dish {i // 2} was there{'!.'[i % 2]} {i}" for i in range(120)]
    corpus = corpus_of(texts, ["a", "b"] * 60)
    runs = gl.sweep(corpus, "bigru_attn", profile="smoke", lr=0.02, epochs=8, workers=1)
    gl.save_runs(runs, tmp_path / "my_runs.csv")
    given = {"until": "if examples is", "runs": str(tmp_path)}
    assert "was there" in run_notebook("06_study", examples=corpus, **given)[1]
    with pytest.raises(gl.GrandmaError, match="exactly the rows"):
        run_notebook("06_study", examples=corpus.sample(40), **given)


@pytest.mark.slow
def test_03s_open_exercise_compares_its_tree_encoder_with_the_papers(run_notebook, run_cell):
    run_notebook("03_training", "trained = gl.train(")
    cells = nbformat.read(ROOT / "notebooks/03_training.ipynb", 4).cells
    [exercise] = [cell.source for cell in cells if "open" in cell.metadata.get("tags", [])]
    assert "(95% interval" in run_cell(exercise.replace("ready = False", "ready = True"))
