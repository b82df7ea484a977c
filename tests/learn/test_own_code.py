"""A user's own models and conditions."""

import importlib
import sys

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.learn import models
from grandma_lib.study.jobs import make_jobs
from grandma_lib.study.planning import Study
from tests.support import dask_cluster

pytestmark = pytest.mark.usefixtures("forget_additions")

CODE = """
from torch import nn

POWER = 1

def pooled(words, lengths):
    return words.sum(1) / lengths[:, None] ** POWER

class Mean(nn.Module):
    def __init__(self, width, settings):
        super().__init__()
        self.size = width

    def forward(self, words, lengths):
        return pooled(words, lengths)
"""
SMALL = {"splits": 2, "profile": "smoke"}


def as_in_a_cell(code):
    namespace = {"__name__": "__main__"}
    exec(code, namespace)
    return namespace["Mean"]


def key(corpus, model="bigru", condition="kept"):
    return Study(corpus, "smoke", {}).plans(model, condition, [0], "cpu")[0].run


def test_own_code_trains_joins_the_tree_and_is_saved(reviews, tmp_path):
    gl.add_model("mean", as_in_a_cell(CODE))
    gl.add_condition("shout", lambda tokens: [*tokens, "!"])
    model = gl.train(reviews, "mean+tree", "shout", profile="smoke")
    [reading] = model.read(["Go home"])
    assert reading.tokens == ["Go", "home", "!"] and set(reading.vectors) == {
        "text",
        "tree",
        "fused",
    }
    model.save(tmp_path / "model")
    assert gl.load_model(tmp_path / "model").predict("Go").equals(model.predict("Go"))
    gl.add_condition("shout", lambda tokens: [*tokens, "?"])
    assert model.read(["Go"])[0].tokens == ["Go", "!"]
    with pytest.raises(gl.GrandmaError, match="Your condition is not as it was"):
        gl.load_model(tmp_path / "model")
    del models._ENTRIES["mean"]
    with pytest.raises(gl.GrandmaError, match="add_model"):
        gl.load_model(tmp_path / "model")


@pytest.mark.slow
def test_code_from_a_module_reaches_a_cluster_that_lacks_it(
    reviews, tmp_path, empty_cache, monkeypatch
):
    (tmp_path / "my_encoders.py").write_text(CODE)
    monkeypatch.syspath_prepend(tmp_path)
    gl.add_model("mean", importlib.import_module("my_encoders").Mean, version=1)
    gl.add_condition("no_the", lambda tokens: [t for t in tokens if t != "the"])
    with dask_cluster(tmp_path / "worker") as cluster:
        there = gl.sweep(reviews, "mean", "no_the", scheduler=cluster.scheduler_address, **SMALL)
    monkeypatch.setenv("GRANDMA_CACHE", str(tmp_path / "here"))
    here = gl.sweep(reviews, "mean", "no_the", workers=1, **SMALL)
    assert there["accuracy"].tolist() == here["accuracy"].tolist()
    assert there["run"].tolist() == here["run"].tolist()
    del sys.modules["my_encoders"]


def test_runs_of_a_users_model_are_reused_only_under_its_version(reviews):
    def keys(version):
        gl.add_model("mean", as_in_a_cell(CODE), version=version)
        return {key(reviews, "mean"), key(reviews, "mean")}

    assert keys("1") == keys(1) != keys("2") and len(keys("1")) == 1
    assert len(keys(None)) == 2


def test_a_model_that_reads_a_file_is_trained_afresh_after_an_edit(reviews, tmp_path):
    file = tmp_path / "power.txt"
    gl.add_model(
        "mean", as_in_a_cell(CODE.replace("** POWER", f"** int(open({str(file)!r}).read())"))
    )
    losses = []
    for power in "110":
        file.write_text(power)
        runs = gl.sweep(reviews, "mean", "kept", 1, "smoke", workers=1)
        losses.append(gl.histories(runs)["training_loss"][0])
    assert losses[0] == losses[1] != losses[2]


def test_a_conditions_key_follows_what_it_does(reviews):
    dropped = {","}
    gl.add_condition("mine", lambda tokens: [t for t in tokens if t not in dropped])
    before = key(reviews, condition="mine")
    assert before == key(reviews, condition="mine") != key(reviews)
    dropped.add(".")
    assert key(reviews, condition="mine") != before


def test_runs_of_two_versions_are_never_pooled(reviews):
    tables = []
    for power in ("1", "0.5"):
        gl.add_model("mean", as_in_a_cell(CODE.replace("POWER = 1", f"POWER = {power}")))
        tables.append(gl.sweep(reviews, "mean", workers=1, **SMALL))
    with pytest.raises(gl.GrandmaError, match="different versions of your code"):
        gl.contrasts(pd.concat(tables))


@pytest.mark.parametrize(
    ("edit", "result"),
    [
        (lambda tokens: [t for t in tokens if t != "!"], "Wow It isn't bad, Al"),
        (lambda tokens: ["." if t == "!" else t for t in tokens], "Wow.It isn't bad, Al."),
        (lambda tokens: [*tokens, "?"], "Wow!It isn't bad, Al!?"),
        (lambda tokens: (t.lower() for t in tokens), "wow!it isn't bad, al!"),
    ],
)
def test_a_condition_may_drop_replace_or_add_and_shows_what_it_does(edit, result):
    assert gl.add_condition("mine", edit)("Wow!It isn't bad, Al!") == result


def test_a_copy_of_stripped_scores_as_stripped_does(reviews):
    gl.add_condition("bare", lambda tokens: [t for t in tokens if not gl.is_mark(t)])
    runs = gl.sweep(reviews, ["bigru+tree", "bert"], ["stripped", "bare"], 1, "smoke", workers=1)
    said = gl.predictions(runs).groupby("condition")["confidence"].apply(list)
    assert said["bare"] == said["stripped"]


def test_mixed_trains_on_both_and_its_transcript_tests_the_same_network(reviews):
    study = Study(reviews, "smoke", {})
    plans = [study.plans("bigru", name, [0], "cpu")[0] for name in ("mixed", "mixed_transcript")]
    mixed, transcript = make_jobs(study, plans, False)

    def share_with_marks(job, rows):
        symbols, texts = job.inputs().table.symbols, job.inputs().sequences["text"]
        return sum(any(gl.is_mark(symbols[i]) for i in texts[row]) for row in rows) / len(rows)

    assert 0.3 < share_with_marks(mixed, mixed.split.train) < 0.7
    assert share_with_marks(mixed, mixed.split.test) > 0.95
    assert share_with_marks(transcript, transcript.split.test) == 0
    runs = gl.sweep(reviews, "bigru", ["mixed", "mixed_transcript", "kept"], 1, "smoke", workers=1)
    losses = gl.histories(runs).groupby("condition")["training_loss"].apply(list)
    assert losses["mixed"] == losses["mixed_transcript"] != losses["kept"]


def test_mistakes_are_named(reviews):
    for call, message in [
        (lambda: gl.add_model("bigru", as_in_a_cell(CODE)), "package's own"),
        (lambda: gl.add_model("a+tree", as_in_a_cell(CODE)), "cannot be called"),
        (lambda: gl.add_model("mean", as_in_a_cell(CODE)(3, None)), "the class itself"),
        (lambda: gl.add_condition("kept", list), "package's own"),
        (lambda: gl.add_condition("mine", "comma"), "give a function"),
        (lambda: gl.add_condition("mine", " ".join)("Go on"), "one string"),
        (lambda: gl.add_condition("mine", lambda tokens: None)("Go on"), "list of strings"),
    ]:
        with pytest.raises(gl.GrandmaError, match=message):
            call()
    for old, new, message in [("self.size", "self.n", "self.size"), (".sum(1) /", "#", "shape")]:
        gl.add_model("mean", as_in_a_cell(CODE.replace(old, new)))
        with pytest.raises(gl.GrandmaError, match=message):
            gl.train(reviews, "mean", profile="smoke")
