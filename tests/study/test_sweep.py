import errno
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.core import cache
from grandma_lib.core.devices import best_device
from grandma_lib.core.settings import RECORDED_IF_CHANGED
from grandma_lib.learn import trainer
from grandma_lib.show.page import write_table
from grandma_lib.study import execution, workers
from grandma_lib.study import sweep as sweep_module
from grandma_lib.study.jobs import make_jobs
from grandma_lib.study.planning import Study
from grandma_lib.study.records import OwnCode
from tests.support import corpus_of, dask_cluster, until

SMALL = {"models": ["bigru_attn"], "splits": 4, "profile": "smoke"}
# A sweep that hangs in its fourth run, until it is killed.
HANGING_SWEEP = """
import itertools, time, grandma_lib as gl
from grandma_lib.study import execution
train, runs = execution._train_and_test, itertools.count(1)
execution._train_and_test = lambda job: time.sleep(600) if next(runs) == 4 else train(job)
gl.sweep(gl.load_corpus(rows=80), "bag_of_words", splits=4, workers=1)
"""


def outcome(runs):
    return runs["accuracy"].tolist(), gl.histories(runs).to_dict(), gl.predictions(runs).to_dict()


def entries(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("runs/*/[!.]*")}


@pytest.fixture(scope="module")
def expected(reviews):
    return outcome(gl.sweep(reviews, workers=1, **SMALL))


@pytest.mark.slow
def test_the_seed_decides_the_result_and_the_workers_do_not(reviews, expected, empty_cache):
    assert outcome(gl.sweep(reviews, workers=2, **SMALL)) == expected
    assert outcome(gl.sweep(reviews, workers=1, seed=1, **SMALL)) != expected


def test_a_row_says_where_it_came_from(reviews, tmp_path):
    conditions = ["kept", "stripped", "pruned", "transcript"]
    runs = gl.sweep(reviews, ["bigru", "bigru+tree"], conditions, 1, "smoke", workers=1)
    assert runs["run"].nunique() == 7  # without a tree, pruned is stripped
    row = runs.iloc[-1]
    assert (row.data_hash, row.parser[:5], row.seed) == (reviews.data_hash, "masc@", 0)
    assert "torch=" in row.versions and '"epochs": 2' in row.settings
    kept, transcript = (gl.predictions(runs[i : i + 1]) for i in (4, 7))
    assert (kept["label"] == kept["predicted"]).mean() == runs["accuracy"][4]
    assert list(kept["label"]) == list(reviews.frame["label"][kept["row"]])
    assert list(kept["confidence"]) != list(transcript["confidence"])
    assert gl.histories(runs[4:5])["training_loss"].equals(gl.histories(runs[7:])["training_loss"])
    assert gl.train(reviews, "bigru+tree", profile="smoke").run["run"] == runs["run"][4]
    write_table(runs, tmp_path / "my_runs.csv")
    assert gl.load_runs(tmp_path)["accuracy"].tolist() == pytest.approx(runs["accuracy"].tolist())


def test_the_cache_goes_by_content(reviews, tmp_path):
    def key(name, content):
        (tmp_path / name).write_text(content)
        return gl.sweep(reviews, "bigru", "kept", 1, "smoke", vectors=tmp_path / name)["run"][0]

    assert key("a.txt", "the 1 2\n") == key("b.txt", "the 1 2\n") != key("a.txt", "the 1 2.5\n")


@pytest.mark.slow
def test_a_killed_sweep_resumes_and_a_damaged_run_is_redone(reviews, empty_cache):
    process = subprocess.Popen([sys.executable, "-c", HANGING_SWEEP])
    until(lambda: len(entries(empty_cache)) == 3)
    process.kill()
    process.wait()
    finished = entries(empty_cache)
    damaged, _ = finished.popitem()
    damaged.write_bytes(b"half")
    runs = gl.sweep(reviews, "bag_of_words", splits=4, workers=1)
    assert runs["accuracy"].count() == 8
    assert finished.items() <= entries(empty_cache).items()
    assert cache.read("runs", damaged.name)


def test_two_sweeps_share_a_cache_and_repeat_nothing(reviews, empty_cache, monkeypatch):
    """Both find the cache empty before either trains, so only the locks can keep them apart."""
    train = execution._train_and_test
    make = sweep_module.make_jobs
    both_have_planned = threading.Barrier(2)
    trained = []

    def slowly(job):
        trained.append(job.plan.run)
        time.sleep(0.05)
        return train(job)

    def together(*arguments):
        jobs = make(*arguments)
        both_have_planned.wait(120)
        return jobs

    monkeypatch.setattr(execution, "_train_and_test", slowly)
    monkeypatch.setattr(sweep_module, "make_jobs", together)
    with ThreadPoolExecutor(2) as pool:
        sweeps = [pool.submit(gl.sweep, reviews, "majority", splits=4, workers=1) for _ in "ab"]
    assert [sweep.result()["accuracy"].count() for sweep in sweeps] == [8, 8]
    assert len(trained) == len(set(trained)) == 8


def test_a_failed_run_is_reported_and_the_rest_go_on(reviews, empty_cache, monkeypatch):
    fit = trainer.fit
    monkeypatch.setattr(
        trainer, "fit", lambda model, *rest: 1 / 0 if model.name == "bigru" else fit(model, *rest)
    )
    with pytest.warns(gl.GrandmaWarning, match=r"bigru \(kept, split 0\) failed. ZeroDivision"):
        runs = gl.sweep(reviews, ["bigru", "bigru_attn"], "kept", 1, "smoke", workers=1)
    assert runs["accuracy"].isna().tolist() == runs["error"].notna().tolist() == [True, False]
    assert len(entries(empty_cache)) == 1


def test_the_class_profile_does_not_keep_an_epoch_from_before_it_has_learned():
    """The validation labels are reversed, so the less a network has learned, the better it does."""
    parts = ["train"] * 540 + ["dev"] * 60 + ["test"] * 40
    texts = [f"{('good', 'bad')[i % 2]} dish {i}" for i in range(len(parts))]
    labels = ["ab"[(i + (part == "dev")) % 2] for i, part in enumerate(parts)]
    frame = pd.DataFrame({"text": texts, "label": labels, "split": parts})
    corpus = gl.load_corpus(frame, split="given")

    def best_epoch(**settings):
        return gl.sweep(corpus, "bigru", "kept", 1, workers=1, **settings)["best_epoch"].item()

    assert (best_epoch(warmup_steps=0), best_epoch()) == (1, 3)  # an epoch has 17 steps


def test_a_cache_that_cannot_be_written_gives_one_error_before_training(reviews, empty_cache):
    empty_cache.write_text("a file")
    with pytest.raises(gl.GrandmaError, match="cannot be written.*GRANDMA_CACHE"):
        gl.sweep(reviews, workers=1, **SMALL)


def test_scores_are_returned_when_the_cache_fills_up(reviews, expected, empty_cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(cache, "require_writable", lambda: None)
    monkeypatch.setattr(os, "replace", full)
    with pytest.warns(gl.GrandmaWarning, match="8 runs are returned.*No space") as caught:
        runs = gl.sweep(reviews, workers=1, **SMALL)
    assert (runs["accuracy"].tolist(), len(caught)) == (expected[0], 1)


def test_the_device_is_in_the_row_and_the_key(reviews):
    study = Study(reviews, "smoke", {})
    [cpu], [cuda] = (study.plans("bigru", "kept", [0], device) for device in ("cpu", "cuda"))
    assert cpu.run != cuda.run
    assert set(gl.sweep(reviews, "bigru", "kept", 1, "smoke")["device"]) == {best_device()}


def test_each_gpu_gets_one_run_at_a_time(reviews, monkeypatch):
    study = Study(reviews, "smoke", {})
    jobs = make_jobs(study, study.plans("bigru", "kept", range(9), "cuda"), False)
    busy, used = set(), set()

    def on_gpu(parcel, slot):
        assert slot not in busy
        busy.add(slot)
        used.add(slot)
        time.sleep(0.05)
        busy.remove(slot)

    monkeypatch.setattr(workers, "gpu_count", lambda: 3)
    monkeypatch.setattr(workers, "_execute_pickled", on_gpu)
    with ThreadPoolExecutor(9) as pool:
        done = list(workers._pooled(jobs, lambda: pool, lambda: workers.default_workers(jobs)))
    assert [outcome for _, outcome in done] == [None] * 9 and used == {0, 1, 2}


@pytest.mark.slow
def test_an_empty_cluster_is_announced_and_a_closed_one_is_explained(reviews, empty_cache, capfd):
    def announced():
        return "has no workers" in capfd.readouterr().err

    with ThreadPoolExecutor() as pool:
        with dask_cluster() as cluster:
            sweeping = pool.submit(gl.sweep, reviews, scheduler=cluster.scheduler_address, **SMALL)
            until(announced)
        with pytest.raises(gl.GrandmaError, match="has closed. Finished runs are kept"):
            sweeping.result(120)


@pytest.mark.slow
def test_a_scheduler_that_closes_part_way_keeps_the_finished_runs(reviews, empty_cache, tmp_path):
    with ThreadPoolExecutor() as pool:
        with dask_cluster(tmp_path / "worker") as cluster:
            options = SMALL | {"splits": 200, "scheduler": cluster.scheduler_address}
            sweeping = pool.submit(gl.sweep, reviews, **options)
            until(lambda: entries(empty_cache) or sweeping.done())
            cluster.close()
            with pytest.raises(gl.GrandmaError, match="has closed. Finished runs are kept"):
                sweeping.result(120)
    assert 0 < len(entries(empty_cache)) < 400


@pytest.mark.slow
def test_a_dask_cluster_with_its_own_caches_survives_a_death(
    reviews, expected, empty_cache, tmp_path
):
    with dask_cluster(tmp_path / "a", tmp_path / "b") as cluster, ThreadPoolExecutor() as pool:
        sweeping = pool.submit(gl.sweep, reviews, scheduler=cluster.scheduler_address, **SMALL)
        until(lambda: list(tmp_path.glob("a/locks/*/*")) or sweeping.done())
        cluster.processes[0].kill()
        assert not sweeping.done()
        assert outcome(sweeping.result(180)) == expected
    assert len(entries(tmp_path / "a")) < len(entries(empty_cache)) == 8
    assert entries(tmp_path / "b")


@pytest.mark.slow
def test_a_planted_mark_is_found_by_a_neural_model():
    planted = gl.plant(gl.load_corpus(rows=400), 0.4, 0.55)
    runs = gl.sweep(planted, "bigru_attn", splits=6, profile="smoke", epochs=6, lr=0.02, workers=1)
    [found] = gl.contrasts(runs).itertuples()
    assert found.verdict == "helps" and found.difference > 0.15


@pytest.mark.slow
def test_a_planted_mark_is_found():
    corpus, options = gl.load_corpus(rows=1000), {"splits": 10, "profile": "smoke", "workers": 1}

    def marks(corpus):
        runs = gl.sweep(corpus, "bag_of_words", **options)
        scores = (runs["accuracy"][runs["condition"] == arm] for arm in ("kept", "stripped"))
        return gl.compare(*scores, 450, 500), runs["accuracy"].mean()

    before, accuracy = marks(corpus)
    planted = gl.plant(corpus, 2 * before.detectable, accuracy)
    assert list(planted.frame["text"].map(gl.strip)) == list(corpus.frame["text"].map(gl.strip))
    assert before.verdict != "helps" == marks(planted)[0].verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["bigru_atn"]}, "Did you mean 'bigru_attn'"),
        ({"conditions": "striped"}, "Did you mean 'stripped'"),
        ({"epoch": 3}, "Did you mean 'epochs'"),
        ({"splits": 0}, "splits is 0"),
        ({"lr": "fast"}, "lr is 'fast'"),
        ({"finetune": "maybe"}, "true or false"),
        ({"vectors": "nowhere.txt"}, "nowhere.txt"),
    ],
)
def test_wrong_settings(reviews, options, message):
    with pytest.raises(gl.GrandmaError, match=message):
        gl.sweep(reviews, profile="smoke", **options)


def test_a_cache_that_fills_during_parsing_costs_no_score(empty_cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    corpus = corpus_of([f"Go, {word} {i}!" for i in range(10) for word in "xy"], list("ab") * 10)
    monkeypatch.setattr("grandma_lib.core.cache.require_writable", lambda: None)
    monkeypatch.setattr(os, "replace", full)
    with pytest.warns(gl.GrandmaWarning, match="could not keep"):
        runs = gl.sweep(corpus, "bigru+tree", "kept", 1, "smoke", workers=1)
    assert runs["accuracy"].notna().all()


def test_a_sweep_of_a_file_says_which_columns_it_read_and_what_it_left_out(tmp_path, capsys):
    rows = [f"Dish {i} was fine!,{'ab'[i % 2]}" for i in range(20)]
    (tmp_path / "a.csv").write_text("\n".join(["Review,Verdict", *rows, "No label here.,"]))
    gl.sweep(tmp_path / "a.csv", "majority", "kept", 1)
    note = capsys.readouterr().err
    assert "'Review'" in note and "1 row with no label" in note


def test_a_new_setting_changes_a_key_only_when_it_leaves_its_default(reviews):
    def plan(**changes):
        return Study(reviews, "paper", changes).plans("majority", "kept", [0], "cpu")[0]

    assert RECORDED_IF_CHANGED and not set(RECORDED_IF_CHANGED) & set(json.loads(plan().settings))
    assert plan().run == plan(warmup_steps=0).run != plan(warmup_steps=1).run


@pytest.mark.parametrize("model", [None, "version 2; b", "unversioned 0a1b"])
@pytest.mark.parametrize("condition", [None, "0123456789ab"])
def test_the_column_code_gives_back_both_its_fields(model, condition):
    code = OwnCode(model, condition)
    assert OwnCode.from_cell(code.to_cell()) == code
