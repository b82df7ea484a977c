"""Which copy of a hub model is used, online and offline, against a local mock of the hub."""

import hashlib
import json
import shutil
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants, hf_api

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.core import hub
from tests.support import ROOT, grandma, python

NAME = "our/model"
FIRST, SECOND = "1" * 40, "2" * 40
FILES = {"config.json": b"{}", "vocab.txt": b"a", "model.safetensors": b"weights"}


@cache
def digest(data):
    return hashlib.sha1(data).hexdigest()


class MockHub(BaseHTTPRequestHandler):
    """The hub's routes for any one repository, whose `main` is the commit published last."""

    def do_GET(self):
        commits = self.server.commits
        name = hub.MINILM if hub.MINILM in self.path else NAME
        before, _, path = self.path.partition("?")[0].partition(name)
        _, route, revision, file = [*path.split("/", 3), "", "", ""][:4]
        commit = revision if revision in commits else list(commits)[-1]
        files = commits[commit]
        if route == "tree":
            listed = [
                {"type": "file", "path": name, "size": len(data), "oid": digest(data)}
                for name, data in files.items()
            ]
            body = json.dumps(listed).encode()
        elif before.startswith("/api/"):
            body = json.dumps({"id": name, "sha": commit}).encode()
        else:
            body = files.get(file)
        self.send_response(404 if body is None else 200)
        self.send_header("X-Repo-Commit", commit)
        if body is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("ETag", digest(body or b""))
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def commits(empty_cache, tmp_path, monkeypatch):
    """The files of each commit on the mock hub. Both caches start empty."""
    with ThreadingHTTPServer(("127.0.0.1", 0), MockHub) as server:
        server.commits = {}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        yield server.commits
        server.shutdown()


@pytest.fixture
def offline(monkeypatch):
    return lambda is_offline=True: monkeypatch.setattr(constants, "HF_HUB_OFFLINE", is_offline)


@pytest.fixture(scope="module")
def minilm_folder(own_cache):
    """The real MiniLM, found before the mock hub takes over."""
    return hub.encoder_folder(hub.MINILM)


def files_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def publish_cls_encoder(commits, folder):
    """A tiny sentence encoder that pools by its first token."""
    import torch
    import transformers
    from sentence_transformers import SentenceTransformer

    words = "[PAD] [UNK] [CLS] [SEP] [MASK] go on , !".split()
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(words), initializer_range=0.6, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer({word: i for i, word in enumerate(words)}).save_pretrained(folder)
    SentenceTransformer(str(folder)).save(str(folder), create_model_card=False)
    pooling = {"word_embedding_dimension": 8, "pooling_mode": "cls"}
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    commits[FIRST] = files_in(folder)
    return SentenceTransformer(str(folder))


def test_a_cache_filled_by_transformers_gives_the_encoders_own_vectors(commits, offline, tmp_path):
    import transformers

    encoder = publish_cls_encoder(commits, tmp_path / "model")
    transformers.AutoModel.from_pretrained(NAME)
    transformers.AutoTokenizer.from_pretrained(NAME)
    pair = ["go, on!", "go on"]
    expected = 1 - float(encoder.similarity(*encoder.encode(pair)))
    assert not np.isclose(expected, 0)

    offline()
    assert hub.encoder_folder(NAME).name == FIRST  # enough for a model that needs no pooling
    with pytest.raises(gl.GrandmaError, match=f"grandma fetch {NAME}"):
        gl.probe(*pair, NAME)
    for is_offline in (False, True):
        offline(is_offline)
        assert gl.probe(*pair, NAME)["text"][0] == pytest.approx(expected, abs=1e-5)


def test_a_fetched_model_with_no_pooling_files_is_known_to_have_none(commits, offline):
    commits[FIRST] = FILES
    hub.keep_in_cache(NAME)
    offline()
    assert hub.sentence_encoder_folder(NAME) == hub.encoder_folder(NAME)


@pytest.mark.parametrize("steps", ["fetch use", "use fetch", "share use", "fetch pin use"])
def test_offline_a_name_means_the_version_downloaded_last(
    steps, commits, offline, empty_cache, tmp_path, monkeypatch
):
    def share():
        hub.keep_in_cache(NAME)
        monkeypatch.setenv("GRANDMA_SHARED_CACHE", str(empty_cache.rename(tmp_path / "shared")))

    actions = {
        "fetch": lambda: hub.keep_in_cache(NAME),
        "use": lambda: hub.encoder_folder(NAME),
        "pin": lambda: hub.encoder_folder(f"{NAME}@{SECOND}"),
        "share": share,
    }
    first, *later = steps.split()
    commits[FIRST] = FILES
    actions[first]()
    commits[SECOND] = FILES | {"model.safetensors": b"newer"}
    for step in later:
        actions[step]()
    offline()
    assert (hub.encoder_folder(NAME) / "model.safetensors").read_bytes() == b"newer"
    assert hub.pinned(f"{NAME}@{FIRST}") == f"{NAME}@{FIRST}"


def test_the_fetched_folder_still_serves_alone_after_a_newer_version_was_used(
    commits, offline, tmp_path
):
    commits[FIRST] = FILES
    hub.keep_in_cache(NAME)
    commits[SECOND] = FILES
    hub.encoder_folder(NAME)
    shutil.rmtree(tmp_path / "hub")
    offline()
    assert hub.encoder_folder(NAME).name == FIRST


@pytest.mark.parametrize("other", ["flax_model.msgpack", "tf_model.h5", "pytorch_model.bin"])
def test_the_index_of_weights_in_another_format_is_ignored(other, commits, offline):
    index = json.dumps({"weight_map": {"a": f"shard-of-{other}.x"}}).encode()
    commits[FIRST] = FILES | {f"{other}.index.json": index, f"shard-of-{other}.x": b""}
    assert main(["fetch", NAME]) == 0
    offline()
    assert hub.encoder_folder(NAME).name == FIRST


def test_a_model_whose_files_lie_in_subfolders_works_offline(commits, offline):
    inside = {f"0_StaticEmbedding/{file}": b"" for file in ("model.safetensors", "tokenizer.json")}
    commits[FIRST] = {"modules.json": b"[]"} | inside
    huggingface_hub.snapshot_download(NAME, allow_patterns="*.json")  # as if interrupted
    assert (hub.encoder_folder(NAME) / "0_StaticEmbedding/model.safetensors").exists()
    offline()
    assert hub.encoder_folder(NAME).name == FIRST


def test_a_model_with_no_pytorch_weights_is_not_called_ready(commits, capsys):
    commits[FIRST] = {"config.json": b"{}", "vocab.txt": b"a", "flax_model.msgpack": b""}
    assert main(["fetch", NAME]) == 1
    assert "PyTorch" in capsys.readouterr().err


def test_one_fetched_folder_lets_an_offline_machine_parse_with_the_pinned_encoder(
    minilm_folder, commits, offline, empty_cache, tmp_path, monkeypatch
):
    assert minilm_folder.name == "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    commits[minilm_folder.name] = files_in(minilm_folder)
    commits[SECOND] = FILES  # `main` has moved on
    assert main(["fetch", "minilm"]) == 0
    shared = empty_cache.rename(tmp_path / "copied")
    [repository] = shared.glob("hub/models--*")
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs/main").write_text(SECOND)
    digest.cache_clear()

    offline()
    # A parser at a new path has to be loaded, whatever earlier tests have left in memory.
    parser = str(shutil.copy(ROOT / "grandma_lib/parsing/masc.safetensors", tmp_path))
    with pytest.raises(gl.GrandmaError, match="grandma fetch"):
        gl.parse("Let's eat, grandma!", parser=parser)
    monkeypatch.setenv("GRANDMA_SHARED_CACHE", str(shared))
    assert "NP-VOC" in str(gl.parse("Let's eat, grandma!", parser=parser))


@pytest.mark.slow
def test_a_download_is_announced_in_a_line_and_leaves_no_bar(commits, monkeypatch):
    commits[FIRST] = FILES
    monkeypatch.setenv("HF_ENDPOINT", constants.ENDPOINT)
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
    done = python("-c", f"from grandma_lib.core import hub; hub.encoder_folder({NAME!r})")
    assert done.returncode == 0, done.stderr
    assert f"Downloading {NAME}" in done.stderr and "%|" not in done.stderr


@pytest.mark.slow
def test_an_unreachable_hub_gives_one_message(server, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server[0])
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    done = grandma("fetch")
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "MiniLM" in line and "grandma fetch" in line
