import numpy as np
import pandas as pd
import pytest
from simulation import World, coverage

import grandma_lib as gl
from grandma_lib.stats.intervals import Cells, per_row
from grandma_lib.stats.words import verdict
from grandma_lib.study.predictions import predictions_of
from tests.support import ROOT, published_runs


@pytest.fixture(scope="module")
def runs():
    planted = gl.plant(gl.load_corpus(rows=600), 0.2, 0.6)
    return gl.sweep(planted, ["majority", "bag_of_words", "tfidf"], splits=4, workers=1)


def test_the_variance_is_the_formulas():
    generator = np.random.default_rng(0)
    table = generator.integers(-1, 2, size=(4, 30)).astype(float)
    for line in table:
        line[generator.permutation(30)[:15]] = np.nan
    run, row = np.nonzero(~np.isnan(table))
    errors = np.nan_to_num(table - np.nanmean(table)) / 60
    by_run = 4 / 3 * np.sum(errors.sum(1) ** 2)
    by_group = np.sum(errors.sum(0).reshape(10, 3).sum(1) ** 2)
    found = per_row(Cells(table[run, row], run, row // 3, 0 * row))
    assert found.mean == pytest.approx(np.nanmean(table))
    assert found.error**2 == pytest.approx(by_run + 2 * (by_group + 1 / 10**2))


def test_grouped_rows_are_covered_only_if_their_groups_are_known():
    generator = np.random.default_rng(0)
    trials = [World(1000, group_size=10).experiment(generator) for _ in range(100)]
    blind = [trial._replace(groups=np.arange(1000)) for trial in trials]
    known, unknown = (
        coverage((one.estimates() for one in ones), 0).set_index("interval")["coverage"]["per-row"]
        for ones in (trials, blind)
    )
    assert unknown < 0.93 <= known


@pytest.mark.parametrize(
    ("score", "method"),
    [("accuracy", "per-row"), ("balanced_accuracy", "per-row"), ("macro_f1", "corrected")],
)
def test_the_method_is_named_and_both_give_the_same_difference(runs, score, method):
    found = gl.contrasts(runs, score=score)
    assert found["model"].tolist() == ["bag_of_words", "tfidf"]
    assert set(found["method"]) == set(gl.summary(runs, score)["method"]) == {method}
    corrected = gl.contrasts(runs, score=score, method="corrected")
    assert found["difference"].tolist() == pytest.approx(corrected["difference"].tolist())
    scores = runs[runs["model"] == "tfidf"].groupby("condition")[score].apply(list)
    assert corrected["low"][1] == pytest.approx(gl.compare(*scores, 270, 300).low, abs=1e-3)


def test_an_older_table_falls_back_visibly_and_cannot_be_forced():
    old = gl.load_runs(ROOT / "tests/stored/format_1_runs.csv")
    assert gl.summary(old)["method"].tolist() == ["corrected"]
    with pytest.raises(gl.GrandmaError, match="needs each run's predictions"):
        gl.summary(old, method="per-row")


def test_a_model_with_one_answer_is_never_called_equivalent(runs):
    constant = runs[runs["model"] == "majority"].assign(model="stubborn")
    for method in ("per-row", "corrected"):
        assert gl.contrasts(constant, 0.05, method=method)["verdict"].tolist() == [
            "no verdict (learned too little)"
        ]


def test_a_real_difference_within_the_margin_is_called_so(runs):
    assert ": helps." in verdict(gl.contrasts(runs)).plain
    assert ": helps, but too little to matter" in verdict(gl.contrasts(runs, 0.5)).plain


def test_predictions_travel_with_their_table(runs, tmp_path, monkeypatch):
    said, found = gl.predictions(runs), gl.contrasts(runs)
    gl.save_runs(runs, tmp_path / "my_runs.csv")
    monkeypatch.setenv("GRANDMA_CACHE", str(tmp_path / "empty"))
    assert set(gl.contrasts(runs)["method"]) == {"corrected"}
    loaded = gl.load_runs(tmp_path)
    pd.testing.assert_frame_equal(gl.predictions(loaded), said)
    pd.testing.assert_frame_equal(gl.contrasts(loaded), found)
    assert set(gl.contrasts(loaded.assign(accuracy=loaded["macro_f1"] / 2))["method"]) == {
        "corrected"
    }
    file = tmp_path / "my_runs.predictions.parquet"
    file.write_bytes(file.read_bytes()[:-99])
    with pytest.raises(gl.GrandmaError, match="is damaged"):
        gl.load_runs(tmp_path)


@pytest.mark.slow
def test_the_published_runs_bring_their_predictions_in_under_twenty_megabytes(empty_cache):
    for run in published_runs().query("corpus != 'SST, fine-tuned'").to_dict("records"):
        assert len(predictions_of(run)) == run["n_test"]
    assert sum(path.stat().st_size for path in ROOT.glob("figures/study/**/*")) < 20_000_000


def test_each_family_is_adjusted_alone(runs):
    sst = published_runs().query("corpus == 'SST' and model in ['bigru_attn', 'bag_of_words']")
    table = gl.in_families(pd.concat([sst, runs]))
    assert table["family"].tolist() == ["secondary", "primary", *["rt_sentences, planted"] * 2]
    assert table["p_holm"][2:].tolist() == gl.contrasts(runs)["p_holm"].tolist()


def test_a_part_of_the_published_study_is_adjusted_for_its_whole_family():
    runs = published_runs().query("corpus == 'Sarcasm' and model == 'bigru_attn'")
    [row] = gl.in_families(runs).itertuples()
    assert row.p_holm == pytest.approx(20 * row.p_value)
    assert (row.verdict, gl.contrasts(runs)["verdict"].item()) == ("inconclusive", "helps")


def test_a_users_controls_are_a_family_of_their_own(runs):
    renamed = runs.replace({"condition": {"stripped": "no_comma"}})
    table = gl.in_families(renamed, controls=True)
    assert table["p_holm"].tolist() == gl.contrasts(renamed, controls=True)["p_holm"].tolist()
    assert set(table["family"]) == {"rt_sentences, planted"}
    assert gl.in_families(runs, controls=True).empty


def test_any_two_arms_can_be_compared(runs):
    found = gl.contrast(runs, *({"model": "tfidf", "condition": c} for c in ("kept", "stripped")))
    row = gl.contrasts(runs).iloc[1]
    assert (found.difference, found.low, found.high) == pytest.approx(
        (row.difference, row.low, row.high)
    )
    with pytest.raises(gl.GrandmaError, match="fits several arms. Add their condition"):
        gl.contrast(runs, {"model": "tfidf"}, {"model": "majority"})
