"""A saved model predicts as it did, or is refused. It holds no private text."""

import os
import shutil

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.core import hub
from tests.support import corpus_of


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


def test_a_model_learns_and_survives_saving(tmp_path):
    rows = [(f"{word}, film {i}!", word) for i in range(60) for word in ("good", "bad", "odd")]
    corpus = gl.load_corpus(pd.DataFrame(rows, columns=["text", "label"]))
    model = gl.train(corpus, profile="smoke", epochs=25, patience=25, lr=0.02)
    assert model.run["accuracy"] > 0.9
    new = ["bad, unseen film", "good, unseen film"]
    assert list(model.predict(new)["label"]) == ["bad", "good"]
    model.save(tmp_path / "a model")
    assert gl.load_model(tmp_path / "a model").predict(new).equals(model.predict(new))
    (tmp_path / "a model").write_bytes((tmp_path / "a model").read_bytes()[:-9])
    with pytest.raises(gl.GrandmaError, match="not a whole saved model"):
        gl.load_model(tmp_path / "a model")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-4096] + bytes(4096),
        lambda data: data[:-2] + b"\xff\xff",
        lambda data: data.replace(b"negative", b"negativo", 1),
        lambda data: data.replace(b"sha256", b"sha255"),
    ],
)
def test_a_damaged_saved_model_is_refused(reviews, tmp_path, damage):
    gl.train(reviews, "bigru", profile="smoke").save(tmp_path / "model")
    (tmp_path / "model").write_bytes(damage((tmp_path / "model").read_bytes()))
    with pytest.raises(gl.GrandmaError, match="checksum"):
        gl.load_model(tmp_path / "model")
