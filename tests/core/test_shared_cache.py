import hashlib

import pytest

import grandma_lib as gl
from grandma_lib.core import downloads


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_shared_cache_is_read_and_never_written(reviews, tmp_path, monkeypatch):
    shared = tmp_path / "department"
    monkeypatch.setenv("GRANDMA_CACHE", str(shared))
    first = gl.sweep(reviews, "bag_of_words", "kept", 2, workers=1)
    (shared / "downloads").mkdir()
    (shared / "downloads/a.csv").write_bytes(b"data")
    before = stamps(shared)
    monkeypatch.setenv("GRANDMA_CACHE", str(tmp_path / "mine"))
    monkeypatch.setenv("GRANDMA_SHARED_CACHE", str(shared))
    assert gl.sweep(reviews, "bag_of_words", "kept", 3, workers=1)[:2].equals(first)
    assert len(list(tmp_path.glob("mine/runs/*/*"))) == 1
    download = downloads.Download("unused://a/a.csv", hashlib.sha256(b"data").hexdigest())
    assert downloads.fetch(download) == shared / "downloads/a.csv"
    assert stamps(shared) == before
    monkeypatch.setenv("GRANDMA_SHARED_CACHE", str(tmp_path / "misspelt"))
    with pytest.raises(gl.GrandmaError, match="GRANDMA_SHARED_CACHE"):
        gl.sweep(reviews, "bag_of_words", "kept", 2, workers=1)
