"""A stored thing is used only if it is certainly the same, and lets out no private text."""

import errno
import json
import os
import shutil
import stat
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch

import grandma_lib as gl
from grandma_lib.core import devices, hub
from tests.support import corpus_of

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def pretend_hub(empty_cache, monkeypatch):
    """The commit of each revision of `our/model`, and the revisions that were downloaded."""
    commits = {"main": OLD, "v1": OLD, "v2": NEW}
    downloads = []

    def download(name, _):
        revision = name.partition("@")[2] or "main"
        folder = empty_cache / "hub/models--our--model/snapshots" / commits.get(revision, revision)
        folder.mkdir(parents=True, exist_ok=True)
        shards = {"a": "model-1.safetensors", "b": "model-2.safetensors"}
        for file in ("config.json", "vocab.txt", *shards.values()):
            (folder / file).touch()
        (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
        downloads.append(revision)
        return folder

    def about(_, revision, **options):
        return SimpleNamespace(sha=commits[revision])

    monkeypatch.setattr(hub, "_download", download)
    monkeypatch.setattr(huggingface_hub, "model_info", about)
    return commits, downloads


def test_a_plain_name_means_the_hubs_present_commit(pretend_hub):
    commits, downloads = pretend_hub
    assert hub.pinned("our/model@v1") == hub.pinned("our/model") == f"our/model@{OLD}"
    commits["main"] = NEW
    assert hub.pinned("our/model") == hub.pinned("our/model@v2") == f"our/model@{NEW}"
    assert downloads == ["v1", "main"]


def test_a_model_that_lacks_a_shard_is_downloaded_again(pretend_hub):
    shard = hub.encoder_folder("our/model") / "model-2.safetensors"
    shard.unlink()
    assert hub.encoder_folder("our/model") == shard.parent and shard.exists()


def test_a_saved_model_is_refused_with_another_encoder_under_the_same_name(reviews, tmp_path):
    folder = shutil.copytree(hub.encoder_folder(hub.MINILM), tmp_path / "encoder")
    gl.train(reviews, "bert", profile="smoke", encoder=folder).save(tmp_path / "model")
    assert gl.load_model(tmp_path / "model").classes == reviews.classes
    with (folder / "model.safetensors").open("r+b") as weights:
        weights.seek(-4, os.SEEK_END)
        weights.write(bytes(4))
    with pytest.raises(gl.GrandmaError, match="its answers would change"):
        gl.load_model(tmp_path / "model")


def test_a_saved_model_holds_no_word_of_its_texts_and_no_path(tmp_path):
    texts = [
        f"Mail al@example.com, card 4111111111111111, {word} {i}"
        for i in range(30)
        for word in "xy"
    ]
    (tmp_path / "vectors.txt").write_text("x 1 2\ny 2 1\n")
    corpus = corpus_of(texts, list("ab") * 30)
    model = gl.train(corpus, "bigru", profile="smoke", vectors=tmp_path / "vectors.txt")
    model.save(tmp_path / "sent/model")
    saved = (tmp_path / "sent/model").read_bytes()
    assert not [
        word for word in ("example.com", "41111111", tmp_path.name) if word.encode() in saved
    ]
    assert gl.load_model(tmp_path / "sent/model").predict(texts).equals(model.predict(texts))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_its_owner_can_read_the_cache_even_one_that_was_open(empty_cache):
    (empty_cache / "trees").mkdir(0o755, parents=True)
    (empty_cache / "runs").mkdir(0o755)
    gl.parse_all(["A private text."])
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [empty_cache, *empty_cache.iterdir()]}
    assert modes == {0o700}


def test_a_cache_that_fills_during_parsing_costs_no_score(empty_cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    corpus = corpus_of([f"Go, {word} {i}!" for i in range(10) for word in "xy"], list("ab") * 10)
    monkeypatch.setattr("grandma_lib.core.cache.require_writable", lambda: None)
    monkeypatch.setattr(os, "replace", full)
    with pytest.warns(gl.GrandmaWarning, match="could not keep"):
        runs = gl.sweep(corpus, "bigru+tree", "kept", 1, "smoke", workers=1)
    assert runs["accuracy"].notna().all()


def test_training_works_with_torchs_newer_switch_for_tf32(reviews, monkeypatch):
    monkeypatch.setattr(torch.backends, "fp32_precision", "tf32")
    assert gl.train(reviews, "bigru", profile="smoke", seed=32).run["accuracy"] > 0
    assert torch.backends.fp32_precision == "tf32"


def test_a_mac_keeps_its_weights_by_row_and_shares_the_cpus_runs(reviews, monkeypatch):
    def key():
        return gl.sweep(reviews, "bigru", "kept", 1, "smoke", workers=1)["run"][0]

    class Staying(torch.nn.Linear):
        def to(self, device):
            return self

    on_linux = key()
    assert not devices.for_inference(Staying(3, 4)).weight.is_contiguous()
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert devices.for_inference(Staying(3, 4)).weight.is_contiguous() and key() == on_linux
