"""Notebook 04's computed sentences agree with its tables."""

import copy
import re

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.batch.notebooks import as_report
from grandma_lib.stats.verdicts import Verdict
from tests.notebooks.support import NOTEBOOKS, write_corpus

pytestmark = pytest.mark.slow


def test_it_judges_every_arm_and_claims_nothing_of_models_that_learned_nothing(run_notebook):
    given = {"models": "bigru_attn", "conditions": "kept,stripped,no_exclamation", "workers": 1}
    variables, shown = run_notebook("04_ablation", "by_condition = ", margin=0.2, **given)
    results = variables["results"]
    assert results["adding"].tolist() == ["marks", "marks", "kept, against no_exclamation"]
    assert set(results["verdict"]) == {"no verdict (learned too little)"}
    answer = shown[shown.rindex("Of 3 comparisons") : shown.rindex("On the first split")]
    assert re.findall(r"\d+", answer.splitlines()[0]) == ["3", "0", "0", "3"]
    assert answer.count(Verdict.LEARNED_LITTLE.reason) == 1
    promised = float(re.search(r"up to ([\d.]+) points", shown)[1])
    assert promised == pytest.approx(100 * (1 - results["model_score"][0]), abs=0.06)


def test_the_network_finds_the_comma_on_the_addressee_task(run_notebook):
    given = {"profile": "class", "splits": 3, "workers": 1}
    variables, _ = run_notebook("04_ablation", "task_runs = ", **given)
    [row] = gl.contrasts(variables["task_runs"]).itertuples()
    assert row.verdict == "helps" and row.low > 0.3


def test_a_report_on_cleaned_texts_says_so_and_holds_nothing_of_the_lesson(run_notebook, tmp_path):
    texts = [f"it is {word} {i}{' ”' * (i < 8)}" for i in range(100) for word in ("good", "bad")]
    corpus = write_corpus(tmp_path / "mine.csv", texts, ["up", "down"] * 100)
    given = {"corpus": corpus, "models": "bigru", "workers": 1, "out": str(tmp_path / "out")}
    _, shown = run_notebook("04_ablation", report=True, **given)
    assert "removed already" in shown
    report = as_report(copy.deepcopy(NOTEBOOKS["04_ablation"]), given)
    page = " ".join([shown, *(cell.source for cell in report.cells)])
    assert not re.search("SST|addressee|Exercises|Predict:", page)
    assert list(tmp_path.glob("out/figures/*")) and not list(tmp_path.glob("out/*/*published*"))


def test_04_and_06_give_one_verdict_in_the_score_and_margin_asked_for(run_notebook, tmp_path):
    texts = [f"It is {word} {i}." for i in range(150) for word in ("good", "bad")]
    given = {
        "corpus": write_corpus(tmp_path / "mine.csv", texts, ["up", "down"] * 150),
        "out": str(tmp_path / "out"),
        "score": "balanced_accuracy",
        "margin": 0.05,
    }
    variables, shown = run_notebook(
        "04_ablation", report=True, models="bigru_attn", workers=1, **given
    )
    columns = ["model", "verdict", "p_holm", "score"]
    in_04 = variables["results"][columns]
    assert in_04.iloc[0].tolist()[:2] == ["bag_of_words", "equivalent"]
    assert "contain ! or ?" not in shown

    variables, _ = run_notebook("06_study", report=True, **given)
    pd.testing.assert_frame_equal(variables["yours"][columns], in_04)
