"""Notebook 04's computed sentences agree with its tables."""

import re

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.stats.verdicts import Verdict
from tests.support import grandma


@pytest.mark.slow
def test_04_judges_every_arm_and_claims_nothing_of_models_that_learned_nothing(
    run_notebook, tmp_path
):
    given = {"models": "bigru_attn", "conditions": "kept,stripped,no_exclamation", "workers": 1}
    variables, said = run_notebook("04_ablation", margin=0.2, out=str(tmp_path), **given)
    results = variables["results"]
    assert results["adding"].tolist() == ["marks", "marks", "kept, against no_exclamation"]
    assert set(results["verdict"]) == {"no verdict (learned too little)"}
    answer = said[said.rindex("Of 3 comparisons") : said.rindex("On the first split")]
    assert re.findall(r"\d+", answer.splitlines()[0]) == ["3", "0", "0", "3"]
    assert answer.count(Verdict.LEARNED_LITTLE.reason) == 1
    promised = float(re.search(r"up to ([\d.]+) points", said)[1])
    assert promised == pytest.approx(100 * (1 - results["model_score"][0]), abs=0.06)
    assert "mine" not in said  # the open exercise has not run


@pytest.mark.slow
def test_the_network_finds_the_comma_on_the_addressee_task(run_notebook):
    given = {"until": "gl.verdict(gl.contrasts(task_runs", "profile": "class", "workers": 1}
    variables, _ = run_notebook("04_ablation", **given)
    [row] = gl.contrasts(variables["task_runs"]).itertuples()
    assert row.verdict == "helps" and row.low > 0.3


@pytest.mark.slow
def test_a_run_on_cleaned_texts_is_a_report_that_opens_with_its_answer(tmp_path):
    texts = [f"it is {word} {i}{' ”' * (i < 8)}" for i in range(100) for word in ("good", "bad")]
    pd.DataFrame({"text": texts, "label": ["up", "down"] * 100}).to_csv(tmp_path / "mine.csv")
    given = ["-p", "corpus", "mine.csv", "-p", "models", "bigru", "--profile", "smoke"]
    done = grandma("run", "04_ablation", *given, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "removed already" in done.stdout
    page = (tmp_path / "out/04_ablation.html").read_text("utf-8").partition("</head>")[2]
    assert page.index("removed already") < page.index("<h2")
    assert not re.search("SST|addressee|Exercises|Predict:", page)
    assert not list(tmp_path.glob("out/*/*published*"))


@pytest.mark.slow
def test_04_and_06_give_one_verdict_in_the_score_and_margin_asked_for(run_notebook, tmp_path):
    texts = [f"It is {word} {i}." for i in range(150) for word in ("good", "bad")]
    given = {"corpus": str(tmp_path / "mine.csv")}
    pd.DataFrame({"text": texts, "label": ["up", "down"] * 150}).to_csv(
        given["corpus"], index=False
    )
    shared = {"out": str(tmp_path / "out"), "score": "balanced_accuracy", "margin": 0.05}
    variables, said = run_notebook("04_ablation", models="bigru_attn", workers=1, **given, **shared)
    columns = ["model", "verdict", "p_holm", "score"]
    first = variables["results"][columns]
    assert first.iloc[0].tolist()[:2] == ["bag_of_words", "equivalent"]
    assert "contain ! or ?" not in said

    variables, said = run_notebook(
        "06_study", 'nb.show("06_forest', corpus=given["corpus"], **shared
    )
    pd.testing.assert_frame_equal(variables["yours"][columns], first)
