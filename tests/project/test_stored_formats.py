"""What an earlier release stored opens whole. `tests/stored/` holds files that it wrote."""

import shutil

import pytest

import grandma_lib as gl
from grandma_lib.core.cache import entry_path
from tests.support import ROOT, corpus_of, needs_spacy_model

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


FORMAT_1_PREDICTIONS = {"bigru_attn+tree": 0.42908, "bert": 0.54166, "sedt_lstm": 0.57866}


@pytest.mark.parametrize("name", FORMAT_1_PREDICTIONS)
def test_a_format_1_model_of_each_kind_says_what_it_said(name, recwarn):
    needs_spacy_model(name)
    model = gl.load_model(ROOT / f"tests/stored/model_format_1_{name}.safetensors")
    said = model.predict(["It isn't good, film 4!"])["p(good)"][0]
    assert said == pytest.approx(FORMAT_1_PREDICTIONS[name], abs=1e-4)
    assert not [warning for warning in recwarn if "encoder" in str(warning.message)]


def test_a_format_1_model_still_opens():
    model = gl.load_model(ROOT / "tests/stored/model_format_1.safetensors")
    said = model.predict(["good, film 4!", "good, unseen film"])
    assert list(said["p(good)"]) == pytest.approx([1, 0.4855], abs=1e-3)
