"""What the notebooks' own cells say, on other data and with other parameters."""

import warnings

import nbformat
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, corpus_of
from test_own_code import forget_additions  # noqa: F401

import grandma_lib as gl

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


def saved(path, texts, labels, **columns):
    pd.DataFrame({"text": texts, "label": labels, **columns}).to_csv(path, index=False)
    return {"corpus": str(path), "rows": "all"}


def test_01_finds_a_real_clue_and_draws_any_class(run_notebook, tmp_path):
    texts = [f"text {i}{'!' * (i % 10 == 0)}{',' * (i % 6 < 2)}" for i in range(400)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        given = saved(tmp_path / "a.csv", texts, ["好", "$5 or $6 \\frac{"] * 200)
        variables, said = run_notebook("01_data", **given)
    assert variables["clues"] == ["exclamation"] and "20.0% of the texts of the class 好" in said
    assert not [one for one in caught if "missing from font" in str(one.message)]


@pytest.mark.slow
def test_01_rarely_takes_luck_for_a_clue(run_notebook, tmp_path):
    generator = np.random.default_rng(0)
    held = generator.random((200, 8)) < np.geomspace(0.9, 0.005, 8)
    texts = [f"text {i} {' '.join(np.array(list(',.!?;:(—'))[row])}" for i, row in enumerate(held)]
    labels = ["a"] * 97 + ["b"] * 97 + ["small"] * 6
    variables, _ = run_notebook("01_data", **saved(tmp_path / "a.csv", texts, labels))
    trials = [variables["differences"](generator.permutation(labels)).max() for _ in range(400)]
    assert np.mean(trials > np.quantile(variables["luck"], 0.95)) < 0.08


def test_01_says_that_texts_with_no_marks_lose_nothing(run_notebook, tmp_path):
    texts = [f"plain text {i}" for i in range(40)]
    _, said = run_notebook("01_data", **saved(tmp_path / "a.csv", texts, ["a", "b"] * 20))
    assert "removes 0.0 marks" in said and "no kind of mark" in said


@pytest.mark.slow
def test_04_judges_every_arm_and_claims_nothing_of_models_that_learned_nothing(
    run_notebook, tmp_path
):
    given = {"models": "bigru_attn", "conditions": "kept,stripped,no_exclamation", "workers": 1}
    variables, said = run_notebook("04_ablation", margin=0.2, out=str(tmp_path), **given)
    results = variables["results"]
    assert results["adding"].tolist() == ["marks", "marks", "kept, against no_exclamation"]
    assert set(results["verdict"]) == {"no verdict (learned too little)"}
    answer = said[said.rindex("For bag_of_words on rt_sentences, punctuation") :]
    assert "learned little or nothing" in answer and "too small to matter" not in answer
    for table in tmp_path.glob("tables/*.csv"):
        assert ("MELD" in table.read_text("utf-8")) <= ("published" in table.name), table.name


@pytest.mark.slow
def test_04_and_06_give_one_verdict_in_the_score_and_margin_asked_for(run_notebook, tmp_path):
    texts = [f"It is {word} {i}." for i in range(150) for word in ("good", "bad")]
    given = saved(tmp_path / "mine.csv", texts, ["up", "down"] * 150)
    shared = {"out": str(tmp_path / "out"), "score": "balanced_accuracy", "margin": 0.05}
    variables, said = run_notebook("04_ablation", models="bigru_attn", workers=1, **given, **shared)
    columns = ["model", "verdict", "p_holm", "score"]
    first = variables["results"][columns]
    assert first.iloc[0].tolist()[:2] == ["bag_of_words", "equivalent"]
    assert "kept, against mine, gains +0.0 points (−" in said and "hold ! or ?" not in said
    assert "too small to matter" in said.rpartition("against mine")[2]  # one point would not do

    variables, said = run_notebook(
        "06_study", 'nb.show("06_forest', corpus=given["corpus"], **shared
    )
    pd.testing.assert_frame_equal(variables["yours"][columns], first)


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
    run_notebook("03_training", "library = gl.train(")
    cells = nbformat.read(ROOT / "notebooks/03_training.ipynb", 4).cells
    [exercise] = [cell.source for cell in cells if "open" in cell.metadata.get("tags", [])]
    assert "(95% interval" in run_cell(exercise.replace("ready = False", "ready = True"))
