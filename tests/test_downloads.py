import hashlib
import io
import tarfile
import zipfile

import numpy as np
import pytest
from conftest import grandma

import grandma_lib as gl
from grandma_lib.cli.main import main
from grandma_lib.core.downloads import DOWNLOADS, Download, fetch
from grandma_lib.data import corpus
from grandma_lib.learn.vectors import read_vectors, vector_table


@pytest.fixture
def offer(server, empty_cache, monkeypatch):
    """Serve an archive of these files in the place of a named download."""

    def offer(name, contents):
        path = server[1] / DOWNLOADS[name].url.rsplit("/", 1)[1]
        if path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                for inner, text in contents.items():
                    archive.writestr(inner, text)
        else:
            with tarfile.open(path, "w:gz") as archive:
                for inner, text in contents.items():
                    info = tarfile.TarInfo(inner)
                    info.size = len(text)
                    archive.addfile(info, io.BytesIO(text.encode()))
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        monkeypatch.setitem(DOWNLOADS, name, Download(f"{server[0]}/{path.name}", digest))
        return path

    return offer


SST = {
    f"trees/{part}.txt": "".join(f"({n} (2 {part}) (2 w{n}))\n" for n in range(5))
    for part in ("train", "dev", "test")
}


def test_sst_loses_its_neutral_rows_and_is_fetched_once(offer):
    served = offer("sst", SST)
    assert main(["fetch", "sst"]) == 0
    served.unlink()
    assert repr(gl.load_corpus("sst")) == "sst: 12 texts; negative (6), positive (6)"


def test_imdb(offer):
    names = [
        f"aclImdb/{a}/{b}/{i}_7.txt"
        for a in ("train", "test")
        for b in ("pos", "neg", "unsup")
        for i in (0, 1)
    ]
    offer(
        "imdb",
        dict.fromkeys([*names, "aclImdb/imdb.vocab", "aclImdb/train/urls_pos.txt"], "A film."),
    )
    assert repr(gl.load_corpus("imdb")) == "imdb: 8 texts; neg (4), pos (4)"


def test_yelp_is_sampled(offer, monkeypatch):
    rows = "".join(f'"{i % 2 + 1}","It was \\""fine\\"", {i}"\n' for i in range(20))
    offer("yelp", {"yelp/train.csv": rows, "yelp/test.csv": rows, "yelp/readme.txt": "About, it"})
    monkeypatch.setattr(corpus, "YELP_ROWS", 10)
    yelp = gl.load_corpus("yelp")
    assert repr(yelp) == "yelp: 10 texts; negative (5), positive (5)"
    assert yelp.frame["text"][0].startswith('It was "fine",')


def test_glove_by_name(offer):
    offer("glove", {"glove.6B.50d.txt": "in 9\n", "glove.6B.100d.txt": "in 1 2\n<in> 3 4\n"})
    table, pretrained = vector_table("glove", ["", "in", "<in>", "unknown"], {"<in>"})
    assert table[:2].tolist() == [[0, 0], [1, 2]]
    assert pretrained.tolist() == [False, True, False, False]
    assert table[2:].all()


@pytest.mark.parametrize(
    "damage", [lambda data: data[:100], lambda data: b"<html>Oops</html>", None]
)
def test_a_bad_download_leaves_nothing(offer, empty_cache, damage):
    served = offer("sst", SST)
    served.write_bytes(damage(served.read_bytes())) if damage else served.unlink()
    with pytest.raises(gl.GrandmaError, match=served.name):
        gl.load_corpus("sst")
    assert not [path for path in empty_cache.rglob("*") if path.is_file()]


def test_a_damaged_stored_download_is_replaced(offer):
    served = offer("sst", SST)
    fetch("sst").write_bytes(b"half")
    assert fetch("sst").read_bytes() == served.read_bytes()


def test_an_unreachable_hub_gives_one_message(server, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server[0])
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    done = grandma("fetch")
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "MiniLM" in line and "grandma fetch" in line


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
        "3 2\na 1 2\n",
        "<html><body>Not found",
        "a nan 1",
        "",
    ):
        path.write_text(bad)
        with pytest.raises(gl.GrandmaError, match="vectors.txt"):
            read_vectors(path)
