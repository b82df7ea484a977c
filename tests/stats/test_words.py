"""Sentences and figures about comparisons agree with the table that they were made from."""

import re

import matplotlib as mpl
import pandas as pd
import pytest
from matplotlib.figure import Figure

import grandma_lib as gl
from grandma_lib.show import theme
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.trees.export import as_bytes
from tests.support import ROOT


def runs_scoring(kept, stripped, model="bigru_attn", corpus="films"):
    """Runs with these accuracies on two balanced classes, and no predictions."""
    template = gl.load_runs(ROOT / "tests/stored/format_1_runs.csv").iloc[0].to_dict()
    template |= {"model": model, "corpus": corpus, "majority": 0.5, "n_classes": 2}
    return pd.DataFrame(
        template
        | {"condition": condition, "split": split, "accuracy": accuracy}
        | {"run": f"{corpus} {model} {condition} {split}"}
        for condition, scores in {"kept": kept, "stripped": stripped}.items()
        for split, accuracy in enumerate(scores)
    )


def runs_gaining(gain, score=0.8, **names):
    noise = [0.001, -0.001, 0.0005, -0.0005, 0]
    return runs_scoring([score + gain + one for one in noise], [score] * 5, **names)


def test_intervals_hold_only_possible_values():
    runs = runs_scoring([0.9, 0.5], [0.6, 0.7])
    [row] = gl.contrasts(runs).itertuples()
    assert row.difference == pytest.approx(0.05)
    assert (row.low, row.high, row.low_90, row.high_90) == (-1, 1, -1, 1)
    assert gl.results_table(runs)["films"][0] == "70.0 (0.0 to 100.0)"
    assert gl.compare([0.9, 0.5], [0.6, 0.7], 45, 50).high == 1
    assert gl.compare([90, 50], [60, 70], 45, 50).high > 100  # these scores are not shares


def test_a_contrast_names_its_arms_in_the_order_of_the_difference():
    found = gl.contrast(runs_gaining(0.05), {"condition": "stripped"}, {"condition": "kept"})
    assert found.difference == pytest.approx(-0.05) and found.verdict == "hurts"
    assert re.findall("kept|stripped", str(found)) == ["stripped", "kept", "stripped"]


def test_a_withheld_verdict_is_explained_once_and_only_a_network_is_told_to_train_longer():
    def explained(model):
        corpora = [runs_gaining(0, 0.5, model=model, corpus=name) for name in "abc"]
        table = gl.contrasts(pd.concat(corpora))
        assert set(table["verdict"]) == {"no verdict (learned too little)"}
        return gl.verdict(table).plain

    baseline = explained("bag_of_words")
    assert baseline.count(Verdict.LEARNED_LITTLE.reason) == 1
    assert "learned too little" not in baseline and "epochs" not in baseline
    assert "epochs" in explained("bigru_attn")


def test_the_answer_figure_counts_the_gains_that_it_marks():
    gains = {"large": 0.05, "within the margin": 0.01, "none": 0, "loss": -0.05}
    runs = [runs_gaining(gain, corpus=name) for name, gain in gains.items()]
    runs.append(runs_gaining(0.05, model="bag_of_words", corpus="baseline only"))
    table = gl.contrasts(pd.concat(runs), margin=0.02)
    assert (table["verdict"] == "helps").sum() == 3
    figure = gl.answer_figure(table, margin=0.02)
    squares = [line for line in figure.axes[0].lines if line.get_marker() == "s"]
    marked = [x for line in squares if line.get_color() == theme.KEPT for x in line.get_xdata()]
    assert marked == [pytest.approx(5)]
    assert re.findall(r"\d+", figure.get_suptitle()) == ["1", "4"]


def test_long_names_that_differ_in_the_middle_stay_apart():
    years = {2021: 0.7, 2022: 0.8, 2023: 0.9}
    name = "customer reviews of restaurants in {} from the northern region only".format
    runs = [runs_gaining(0, score, corpus=name(year)) for year, score in years.items()]
    table = gl.contrasts(pd.concat(runs))
    headings = [text.get_text() for text in gl.forest(table).axes[0].texts]
    rows = [text.get_text() for text in gl.answer_figure(table).axes[0].get_yticklabels()]
    for heading, (year, score) in zip(headings, years.items(), strict=True):
        assert str(year) in heading and f"{score:.0%}" in heading
        assert sum(str(year) in row for row in rows) == 1


def test_names_that_differ_in_several_places_get_distinct_labels():
    names = [f"{'x' * 30}{a}{'y' * 30}{b}{'z' * 30}" for a in "12" for b in "12"]
    labels = theme.short_names(names, 20)
    assert len(set(labels)) == 4 and max(map(len, labels)) <= 20


@pytest.mark.parametrize("parse_math", [True, False])  # a notebook of ours turns it off
def test_exported_ticks_are_numbers_and_names_stay_text(parse_math):
    settings = {"axes.formatter.use_mathtext": True, "text.parse_math": parse_math}
    with mpl.rc_context(settings | {"svg.fonttype": "none"}):
        figure = Figure()
        axes = figure.subplots()
        axes.plot([-2, 2], [0.01, 100])
        axes.set_yscale("log")
        axes.set_title("$5 or $6", parse_math=False)
        drawing = as_bytes(figure, ".svg").decode()
    shown = re.sub(r"<!--.*?-->|<[^>]*>|\s", "", drawing, flags=re.DOTALL)
    assert "mathdefault" not in shown and "10−2" in shown and "−2.0" in shown and "$5or$6" in shown


def test_a_table_with_two_header_rows_keeps_both():
    frame = pd.DataFrame({"group": ["a", "a"], "x_1": [1.0, 3.0]})
    summary = frame.groupby("group").agg(["mean", "max"])
    rows = [line for line in as_bytes(summary, ".tex").decode().splitlines() if "&" in line]
    assert rows == [
        r"{group} & \multicolumn{2}{c}{{x\_1}} \\",
        r"{} & {mean} & {max} \\",
        r"{a} & {2.000} & {3.000} \\",
    ]
    assert as_bytes(summary, ".csv") == b"group,x_1,x_1\n,mean,max\na,2.0,3.0\n"
    assert gl.table(summary).plain.splitlines()[0] == "x_1 mean | x_1 max"
