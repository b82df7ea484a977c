"""Notebook 04's computed sentences agree with its tables."""

import re

import pandas as pd
import pytest

from grandma_lib.stats.verdicts import Verdict


@pytest.mark.slow
def test_04_judges_every_arm_and_claims_nothing_of_models_that_learned_nothing(
    run_notebook, tmp_path
):
    given = {"models": "bigru_attn", "conditions": "kept,stripped,no_exclamation", "workers": 1}
    variables, said = run_notebook("04_ablation", margin=0.2, out=str(tmp_path), **given)
    results = variables["results"]
    assert results["adding"].tolist() == ["marks", "marks", "kept, against no_exclamation"]
    assert set(results["verdict"]) == {"no verdict (learned too little)"}
    answer = said[said.rindex("Of 3 comparisons") : said.rindex("condition mine")]
    assert re.findall(r"\d+", answer.splitlines()[0]) == ["3", "0", "0", "3"]
    assert answer.count(Verdict.LEARNED_LITTLE.reason) == 1
    promised = float(re.search(r"up to ([\d.]+) points", said)[1])
    assert promised == pytest.approx(100 * (1 - results["model_score"][0]), abs=0.06)
    for table in tmp_path.glob("tables/*.csv"):
        assert ("MELD" in table.read_text("utf-8")) <= ("published" in table.name), table.name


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
    assert "hold ! or ?" not in said
    assert "too small to matter" in said.rpartition("condition mine")[2]  # one point would not do

    variables, said = run_notebook(
        "06_study", 'nb.show("06_forest', corpus=given["corpus"], **shared
    )
    pd.testing.assert_frame_equal(variables["yours"][columns], first)
