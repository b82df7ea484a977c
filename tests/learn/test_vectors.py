"""Files of word vectors."""

import hashlib
import zipfile

import numpy as np
import pytest

import grandma_lib as gl
from grandma_lib.core import files
from grandma_lib.core.downloads import DOWNLOADS, Download
from grandma_lib.learn.vectors import read_vectors, vector_table


def test_vector_files(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_bytes("3 2\r\nThe 5 6 \r\nthe 1 2\r\n1\xa0b 3 4\r\n".encode())
    assert {k: v.tolist() for k, v in read_vectors(path).items()} == {
        "the": [1, 2],
        "1\xa0b": [3, 4],
    }
    assert read_vectors(path)["the"].dtype == np.float32
    for bad in (
        "a 1 2\nb 1",
        "a 1 2\nb 1.5 2 3",
        "a 1 2\n1 2",
        "3 2\na 1 2\n",
        "<html><body>Not found",
        "a nan 1",
        "",
    ):
        path.write_text(bad)
        with pytest.raises(gl.GrandmaError, match="vectors.txt"):
            read_vectors(path)


@pytest.mark.parametrize("row", ["  7 8", " 7 8", ". . . 7 8", "at a@b.com 7 8", "route 66 7 8"])
def test_a_vector_whose_word_is_or_holds_a_space_spoils_no_other(tmp_path, row):
    (tmp_path / "vectors.txt").write_text(f"the 1 2\n{row}\nend 3 4\n")
    vectors = read_vectors(tmp_path / "vectors.txt")
    assert (vectors["the"].tolist(), vectors["end"].tolist()) == ([1, 2], [3, 4])


def test_only_the_member_that_is_read_counts_towards_the_size_limit(
    server, empty_cache, monkeypatch
):
    address, folder = server
    with zipfile.ZipFile(folder / "glove.6B.zip", "w") as archive:
        for size in (50, 200, 300):
            archive.writestr(f"glove.6B.{size}d.txt", "in 9\n" * 150)
        archive.writestr("glove.6B.100d.txt", "in 1 2\n<in> 3 4\n")
    checksum = hashlib.sha256((folder / "glove.6B.zip").read_bytes()).hexdigest()
    monkeypatch.setitem(DOWNLOADS, "glove", Download(f"{address}/glove.6B.zip", checksum))
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    table, pretrained = vector_table("glove", ["", "in", "<in>", "unknown"], {"<in>"})
    assert table[:2].tolist() == [[0, 0], [1, 2]]
    assert pretrained.tolist() == [False, True, False, False]
    assert table[2:].all()
