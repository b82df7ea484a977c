"""What an earlier release stored opens whole. `tests/stored/` holds files that it wrote."""

import json
import shutil

import pytest
from conftest import ROOT, corpus_of, dead_links
from test_batch import folder, run, tables  # noqa: F401

import grandma_lib as gl
from grandma_lib.batch.record import read_record
from grandma_lib.cli import main
from grandma_lib.core.cache import entry_path

STORED = ROOT / "tests/stored"


def test_a_format_2_model_answers_as_it_did_and_still_does_once_saved_again(tmp_path):
    texts = ["They wed, and it was good!", "word " * 140 + "good!"]
    gl.load_model(STORED / "model_format_2.safetensors").save(tmp_path / "again")
    for path in (STORED / "model_format_2.safetensors", tmp_path / "again"):
        model = gl.load_model(path)
        assert list(model.predict(texts)["p(good)"]) == pytest.approx([0.534268, 0.50542], abs=1e-5)
        assert model.read(texts[0])[0].tokens[1:3] == ["we", "d"]


def test_a_format_3_model_of_the_class_profile_keeps_its_plain_relu():
    model = gl.load_model(STORED / "model_format_3.safetensors")
    said = model.predict(["It was good!", "It was bad."])["p(good)"]
    assert list(said) == pytest.approx([0.605576, 0.591330], abs=1e-5)


def test_a_run_with_the_earlier_settings_keeps_its_key():
    texts = [f"It was {word}, number {i}!" for i in range(30) for word in ("good", "bad")]
    earlier = {"negative_slope": 0, "warmup_steps": 0}
    runs = gl.sweep(corpus_of(texts, ["good", "bad"] * 30), "majority", "kept", 1, **earlier)
    assert runs["run"].item() == "46563dfd03a1f0d32e0ae9462f46f85b"


def test_a_format_2_table_opens_with_its_predictions_and_its_cached_run(empty_cache):
    runs = gl.load_runs(STORED / "format_2_runs.csv")
    said = gl.predictions(runs)
    assert len(said) == 80 and said["source_row"].notna().all()
    [row] = gl.contrasts(runs).itertuples()
    assert (row.difference, row.method, row.read) == (0, "per-row", "the first 128 words")

    first = runs[:1].drop(columns="predictions_file")
    entry = entry_path("runs", first["run"][0])
    entry.parent.mkdir()
    shutil.copy(STORED / "format_2_cached_run", entry)
    assert gl.predictions(first)["confidence"].tolist() == said["confidence"][:20].tolist()


def write_format_1_batch(out):
    entry = {
        "notebook": "a.ipynb",
        "source": "34942722f4664dc69ca0b7a602193a23",
        "takes": ["corpus", "epochs"],
        "parameters": {"corpus": "x"},
        "sums": {},
        "versions": {"grandma": "0.1.0"},
        "working_folder": str(out.parent),
        "default_corpus": None,
        "columns": {},
        "finished": "2026-01-01T10:15:33+00:00",
        "seconds": 0.7,
        "files": ["tables/a.csv"],
    }
    members = [{"value": "x", "folder": "x", "failure": ""}]
    (out / "x/tables").mkdir(parents=True)
    (out / "x/tables/a.csv").write_text("the earlier result")
    (out / "x/run.json").write_text(json.dumps({"format": 1, "notebooks": {"a": entry}}))
    batch = {"format": 1, "each": "corpus", "parameters": {}, "members": members}
    (out / "batch.json").write_text(json.dumps(batch))


@pytest.mark.slow
def test_a_format_1_batch_grows_and_is_repeated_and_loses_nothing(tmp_path):
    out = tmp_path / "out"
    write_format_1_batch(out)
    assert run("a.ipynb", "--each", "corpus", "y") == 0
    assert [member.folder for member in read_record(out).batch.members] == ["x", "y"]
    assert main(["repeat", "out"]) == 0 and dead_links(out) == []
    assert tables(out / "x") == {"a.csv": "x 1"}
    assert tables(out / "x/_earlier/1") == {"a.csv": "the earlier result"}


def test_a_format_1_folder_of_plain_papermill_takes_no_other_settings(tmp_path, run_cell):
    (tmp_path / "mine/tables").mkdir(parents=True)
    (tmp_path / "mine/tables/01_corpus.csv").write_text("the earlier result")
    record = {"format": 1, "parameters": {"rows": 50}, "sums": {}, "versions": {}, "columns": {}}
    (tmp_path / "mine/settings.json").write_text(json.dumps(record))
    with pytest.raises(gl.GrandmaError, match="from when rows was 50"):
        gl.start({"rows": 60, "out": "mine"})
