import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulation import World, coverage

import grandma_lib as gl
from grandma_lib.stats.intervals import holm, share_interval
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.stats.words import verdict
from grandma_lib.study.splits import make_splits
from tests.support import ROOT, published_runs

NOISE = np.array([1, -1, 2, -2, 0, 1, -1, 0, 1, -1]) / 1000


def test_the_correction_widens_the_plain_interval():
    result, plain = (
        gl.compare(NOISE + 0.8, [0.798] * 10, 45, 50),
        stats.ttest_1samp(NOISE + 0.002, 0),
    )
    factor = np.sqrt(1 + 10 * 50 / 45)
    assert result.difference == pytest.approx(0.002)
    assert result.high - result.low == pytest.approx(np.ptp(plain.confidence_interval()) * factor)
    assert result.p_value == pytest.approx(2 * stats.t.sf(plain.statistic / factor, 9))
    assert result.detectable / NOISE.std(ddof=1) == pytest.approx(3.46, abs=0.01)


@pytest.mark.parametrize(
    ("d", "verdict"),
    [
        (NOISE + 0.02, "helps"),
        (NOISE - 0.02, "hurts"),
        (NOISE, "equivalent"),
        (NOISE * 10, "inconclusive"),
    ],
)
def test_verdicts(d, verdict):
    assert gl.compare(0.8 + d, [0.8] * 10, n_train=45, n_test=50).verdict == verdict


def test_identical_scores():
    assert gl.compare([0.3, 0.7], [0.1 + 0.2, 0.7], 45, 50).p_value == 1


@pytest.mark.parametrize("b", [[0.5, 0.6], [0.4, 0.5]])
def test_equal_differences_cannot_be_judged(b):
    result = gl.compare([0.5, 0.6], b, 45, 50)
    assert result.verdict == "inconclusive" and np.isnan(result.low) and "unknown" in repr(result)


@pytest.mark.parametrize(
    ("a", "b"), [([1], [1]), ([1, 2], [1, 2, 3]), ([1, np.nan], [1, 2]), ("ab", "cd")]
)
def test_bad_scores(a, b):
    with pytest.raises(gl.GrandmaError):
        gl.compare(a, b, 45, 50)


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_wilson_is_scipys():
    assert share_interval(0.15, 20) == pytest.approx(
        tuple(stats.binomtest(3, 20).proportion_ci(method="wilson"))
    )


def false_alarms(world, trials):
    generator = np.random.default_rng(0)
    found = coverage((world.experiment(generator).estimates() for _ in range(trials)), 0)
    return 1 - found.set_index("interval")["coverage"]


def test_only_the_plain_test_raises_false_alarms():
    alarms = false_alarms(World(), 300)
    assert max(alarms["corrected"], alarms["per-row"]) <= 0.05 < 0.2 < alarms["naive"]


def test_two_noisy_splits_raise_no_more_false_alarms_than_promised():
    assert false_alarms(World(4000, 2, luck=0.15), 300)["per-row"] <= 0.05


def runs_with(means, splits=10):
    template = gl.load_runs(ROOT / "tests/stored/format_1_runs.csv").iloc[0].to_dict()
    return pd.DataFrame(
        template
        | {"model": m, "condition": c, "split": s, "run": f"{m}{c}{s}"}
        | {"accuracy": mean + np.roll(NOISE, i)[s]}
        for i, ((m, c), mean) in enumerate(means.items())
        for s in range(splits)
    )


MEANS = {
    ("bigru", "kept"): 0.70,
    ("bigru", "stripped"): 0.70,
    ("bigru+tree", "kept"): 0.80,
    ("bigru+tree", "stripped"): 0.75,
    ("bigru+tree", "flat"): 0.78,
}


def test_contrasts_pair_by_split_whatever_the_order():
    runs = runs_with(MEANS)
    table = gl.contrasts(runs)
    assert list(table["difference"]) == pytest.approx([0, 0.05, 0.10, 0.05])
    assert list(table["verdict"]) == ["equivalent", "helps", "helps", "helps"]
    assert sorted(gl.contrasts(runs.sample(frac=1, random_state=0))["low"]) == pytest.approx(
        sorted(table["low"])
    )
    assert list(gl.contrasts(runs, controls=True)["difference"]) == pytest.approx([0.02])


def test_holm_decides_the_verdicts_of_a_table():
    table = gl.contrasts(runs_with(MEANS | {("bigru", "kept"): 0.706}))
    row = table.iloc[0]
    assert (row.p_value < 0.05) and row.verdict == "helps"
    weak = gl.contrasts(runs_with(dict.fromkeys(MEANS, 0.7) | {("bigru", "stripped"): 0.694}))
    assert weak["p_value"][0] < 0.05 < weak["p_holm"][0]
    assert weak["verdict"][0] != "helps"


def test_runs_with_other_vectors_are_never_paired():
    runs = runs_with(MEANS)
    with pytest.raises(gl.GrandmaError, match="differ in their vectors"):
        gl.contrasts(runs.assign(vectors=runs["condition"]))


def test_a_verdict_names_each_corpus_and_judges_no_single_split():
    few, once = gl.contrasts(runs_with(MEANS)), gl.contrasts(runs_with(MEANS, 1))
    many = pd.concat([few.assign(corpus="A"), once.assign(corpus="B")], ignore_index=True)
    lines = verdict(many).plain.split("\n")
    assert "bigru on A, punctuation adds +0.0 points" in lines[0] and "too small" in lines[0]
    assert [line.endswith(": helps.") for line in lines[:4]] == [False, True, True, True]
    assert all(" on B," in line and "no verdict" in line for line in lines[4:8])
    assert Verdict.ONE_SPLIT.reason in lines[8]


def test_a_verdict_shows_the_interval_that_it_rests_on():
    runs = published_runs().query("corpus == 'SST' and model == 'bigru_attn'")
    [row] = gl.contrasts(runs).itertuples()
    said = repr(verdict(gl.contrasts(runs, (row.high + row.high_90) / 2)))
    assert "too small to matter" in said and "Its 90% interval" in said
    assert "inconclusive" in repr(verdict(gl.contrasts(runs, 0.99 * row.high_90)))
    swapped = runs.replace({"condition": {"kept": "stripped", "stripped": "kept"}})
    assert gl.contrasts(swapped)["high"][0] == pytest.approx(-row.low)


def test_one_split_gives_no_verdict_and_other_data_is_never_paired():
    assert set(gl.contrasts(runs_with(MEANS, 1))["verdict"]) == {"no verdict (one split)"}
    runs = runs_with(MEANS)
    assert gl.contrasts(runs.assign(data_hash=runs["condition"]))["adding"].tolist() == ["the tree"]


def test_splits_are_stratified_and_keep_copies_and_groups_together():
    texts = [f"text number {i}" for i in range(900)] + [f"TEXT, number {i}!" for i in range(100)]
    groups = [f"author {i // 4}" if i >= 500 else "" for i in range(1000)]
    frame = pd.DataFrame({"text": texts, "label": list("aaabc") * 200, "who": groups})
    splits = make_splits(gl.load_corpus(frame, group="who"), 3, 0)
    for split in splits:
        assert sorted(np.concatenate(split)) == list(range(1000))
        assert list(map(len, split)) == pytest.approx([450, 50, 500], abs=20)
        assert (frame["label"][split.test] == "a").mean() == pytest.approx(0.6, abs=0.03)
        side = pd.concat(pd.Series(i, rows) for i, rows in enumerate(split)).sort_index()
        assert list(side[:100]) == list(side[900:])
        assert side[500:].groupby(frame["who"]).nunique().max() == 1
    assert set(splits[0].test) != set(splits[1].test)


def test_a_class_of_copies_cannot_be_split():
    frame = pd.DataFrame({"text": [*"abcdef", "same", "Same!"], "label": [*"xxxxxx", "y", "y"]})
    with pytest.raises(gl.GrandmaError, match="'y' is too small to split: 2 rows"):
        make_splits(gl.load_corpus(frame), 1, 0)
