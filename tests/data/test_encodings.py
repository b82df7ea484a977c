"""Detecting a file's encoding, and naming it."""

import pytest

import grandma_lib as gl
from tests.data.support import delimited

SAVED = {
    "cp1250": "To może być najlepszy film, jaki widziałem. Aktorzy grają świetnie, a muzyka też",
    "gbk": "这部电影非常好看，演员的表演也很精彩。你会用筷子吗？我们明天一起去吃饭吧",
    "mac-roman": "I don’t think the café was “bad” – it’s only that the crème brûlée wasn’t warm",
    "cp1252": "I don’t think that the café was “bad” – it’s only that the crème brûlée wasn’t warm",
}


@pytest.mark.parametrize("encoding", SAVED)
def test_a_legacy_encoding_is_read_correctly(tmp_path, encoding):
    rows = [(f"{SAVED[encoding]} {i}", "ab"[i % 2]) for i in range(12)]
    (tmp_path / "a.csv").write_bytes(delimited(rows).encode(encoding))
    assert list(gl.load_corpus(tmp_path / "a.csv").frame["text"]) == [text for text, _ in rows]


def test_the_encoding_is_named_and_can_be_given(load):
    rows = [("I don’t like “café” – no", "bad"), ("Plain and good", "good")] * 2
    assert load(delimited(rows)).notes[0] == "Read as utf-8."
    assert load(delimited(rows).encode("cp1252")).notes[0].startswith("Read as windows-1252.")
    for encoding in ("mac-roman", "utf-16-le"):
        corpus = load(delimited(rows).encode(encoding), encoding=encoding)
        assert (corpus.frame["text"][0], corpus.notes[0]) == (rows[0][0], f"Read as {encoding}.")
    misread = load(delimited(rows).encode("mac-roman"), encoding="latin-1")
    assert "Signs of wrong decoding" in " ".join(misread.notes)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late_or_across_a_block(load, monkeypatch, encoding):
    content = delimited([("plain", "a"), ("plain", "b")] * 20 + [("café’s", "a")]).encode(encoding)
    for block in (content.index(b"caf") + 4, 64):
        monkeypatch.setattr("grandma_lib.core.decoding._BLOCK", block)
        assert load(content).frame["text"].iloc[-1] == "café’s"


def test_a_byte_that_does_not_fit_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr("grandma_lib.core.decoding._BLOCK", 200)
    rows = [("It’s “good” — yes", "good"), ("café … no", "bad")] * 9
    (tmp_path / "a.csv").write_bytes(
        delimited(rows).encode() + delimited(rows, ()).encode("cp1252")
    )
    with pytest.raises(gl.GrandmaError, match="not valid utf-8, near"):
        gl.load_corpus(tmp_path / "a.csv")
