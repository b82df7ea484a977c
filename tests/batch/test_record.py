"""What the record holds, and which runs of our own notebooks belong together."""

import hashlib
import os
from itertools import permutations
from pathlib import Path

from grandma_lib.batch import record
from grandma_lib.batch.notebooks import packaged
from grandma_lib.batch.run import plan_notebook


def planned(name, **values):
    return plan_notebook(name, values).run


def conflict(run, earlier):
    return run.conflict_with(earlier, same_notebook=run.notebook == earlier.notebook)


def test_a_run_is_redone_if_it_calls_the_users_code_or_the_arithmetic_has_changed(
    folder, monkeypatch
):
    earlier = planned("07_audit")
    assert planned("07_audit").is_done_by(earlier, folder)
    for own in (planned("07_audit", model="my_module:predict"), planned("a.ipynb")):
        assert not own.is_done_by(own, folder)
    monkeypatch.setattr(record, "ARITHMETIC", 99)
    assert not planned("07_audit").is_done_by(earlier, folder)


def test_all_our_notebooks_belong_together_although_their_defaults_differ():
    for values in ({}, {"parser": "base"}, {"parser": "masc", "corpus": "x.csv"}):
        runs = [planned(name, **values) for name in packaged()]
        assert {conflict(run, earlier) for run, earlier in permutations(runs, 2)} == {None}


def test_a_value_conflicts_with_a_default_only_if_it_differs():
    assert not conflict(planned("02_trees", parser="base"), planned("02_trees"))
    assert not conflict(planned("04_ablation", profile="class"), planned("03_training"))
    for other in ("03_training", "04_ablation"):
        assert conflict(planned("04_ablation", parser="base"), planned(other))
    assert conflict(planned("01_data", corpus="critics_and_viewers"), planned("04_ablation"))


def test_a_report_need_not_agree_with_the_runs_that_it_reads():
    trained = planned("04_ablation", corpus="x.csv", margin=0.02)
    assert not conflict(trained, planned("06_study"))
    assert conflict(trained, planned("06_study", corpus="y.csv"))
    assert conflict(trained, planned("01_data"))


def test_a_folders_sums_are_those_of_sha256sum():
    Path("books").mkdir()
    Path("books/train.csv").write_bytes(b"one")
    sums = planned("01_data", corpus="books").sums
    assert sums == {os.path.join("books", "train.csv"): hashlib.sha256(b"one").hexdigest()}
