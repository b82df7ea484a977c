"""What the notebooks' own cells say, on other data and with other parameters."""

import nbformat
import pytest

import grandma_lib as gl
from tests.support import ROOT, corpus_of

pytestmark = pytest.mark.usefixtures("forget_additions")


def code_cells(name):
    cells = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells
    return [cell for cell in cells if cell.cell_type == "code"]


@pytest.mark.slow
def test_06_shows_flipped_texts_only_from_the_corpus_that_was_run(run_notebook, run_cell, tmp_path):
    texts = [f"Dish {i // 2} was there{'!.'[i % 2]} {i}" for i in range(120)]
    corpus = corpus_of(texts, ["a", "b"] * 60)
    runs = gl.sweep(corpus, "bigru_attn", profile="smoke", lr=0.02, epochs=8, workers=1)
    gl.save_runs(runs, tmp_path / "my_runs.csv")
    run_notebook("06_study", until="nb.runs()", runs=str(tmp_path), examples=corpus)
    [examples] = [cell.source for cell in code_cells("06_study") if "if examples is" in cell.source]
    assert "was there" in run_cell(examples) and run_cell.error is None
    run_cell.variables["examples"] = corpus.sample(40)
    assert "exactly the rows" in run_cell(examples)
    assert isinstance(run_cell.error, gl.GrandmaError)


@pytest.mark.slow
def test_03s_open_exercise_compares_its_tree_encoder_with_the_papers(run_notebook, run_cell):
    run_notebook("03_training", "trained = gl.train(", rows=60)
    cells = code_cells("03_training")
    [exercise] = [cell.source for cell in cells if "open" in cell.metadata.get("tags", [])]
    assert "(95% interval" in run_cell(exercise.replace("ready = False", "ready = True"))
