"""Which version of a hub model a name means."""

import json
from types import SimpleNamespace

import huggingface_hub
import pytest

from grandma_lib.core import hub

OLD = "a" * 40
NEW = "b" * 40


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
