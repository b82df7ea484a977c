import hashlib
import io
import shutil
import tarfile
import zipfile
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler

import numpy as np
import pytest

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.core import files, hub
from grandma_lib.core.downloads import DOWNLOADS, Download, fetch
from grandma_lib.data.named import CORPORA
from grandma_lib.learn.vectors import read_vectors, vector_table
from tests.support import grandma, meld_like, python


@pytest.fixture
def offer(server, empty_cache, monkeypatch):
    """Serve these files, or an archive of them, in the place of a named download."""

    def offer(name, contents):
        downloads = CORPORA[name].downloads if name in CORPORA else [DOWNLOADS[name]]
        paths = [server[1] / download.url.rsplit("/", 1)[1] for download in downloads]
        path = paths[0]
        if path.name in contents:
            for one in paths:
                one.write_text(contents[one.name], "utf-8")
        elif path.suffix == ".zip":
            with zipfile.ZipFile(path, "w") as archive:
                for inner, text in contents.items():
                    archive.writestr(inner, text)
        else:
            with tarfile.open(path, "w:gz") as archive:
                for inner, text in contents.items():
                    info = tarfile.TarInfo(inner)
                    info.size = len(text)
                    archive.addfile(info, io.BytesIO(text.encode()))
        served = tuple(
            Download(f"{server[0]}/{one.name}", hashlib.sha256(one.read_bytes()).hexdigest())
            for one in paths
        )
        if name in CORPORA:
            monkeypatch.setitem(CORPORA, name, replace(CORPORA[name], downloads=served))
        else:
            monkeypatch.setitem(DOWNLOADS, name, served[0])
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
    monkeypatch.setitem(CORPORA, "yelp", replace(CORPORA["yelp"], rows=10))
    yelp = gl.load_corpus("yelp")
    assert repr(yelp) == "yelp: 10 texts; negative (5), positive (5)"
    assert yelp.frame["text"][0].startswith('It was "fine",')


def test_meld_by_name_has_emotions_dialogues_and_its_own_split(offer):
    offer("meld", meld_like())
    meld = gl.load_corpus("meld", split="given")
    assert (meld.name, meld.classes) == ("meld", ["joy", "neutral"]) and "Poria" in meld.credit
    assert meld.frame["split"].value_counts().to_dict() == {"train": 120, "test": 60, "dev": 24}
    assert meld.frame["group"].nunique() == len(meld) / 4
    assert gl.load_corpus("meld", label="Sentiment").classes == ["neutral", "positive"]


def test_goemotions_by_name_has_named_classes_and_single_labels(offer):
    rows = "".join(f"It is text {i}\t{x}\tid{i}\n" for i, x in enumerate(["0", "3", "0,3"] * 2))
    offer("goemotions", dict.fromkeys(["train.tsv", "dev.tsv", "test.tsv"], rows))
    assert repr(gl.load_corpus("goemotions")) == "goemotions: 12 texts; anger (6), joy (6)"


def test_sarcasm_by_name(offer):
    rows = "".join(
        f'{label},{i},"Oh, sure {i}"\n' for i, label in enumerate(["sarc", "notsarc"] * 2)
    )
    offer("sarcasm", {"GEN-sarc-notsarc.csv": f"class,id,text\n{rows}"})
    assert main(["fetch", "sarcasm"]) == 0
    assert repr(gl.load_corpus("sarcasm")) == "sarcasm: 4 texts; notsarc (2), sarc (2)"


def test_only_the_member_that_is_read_counts_towards_the_size_limit(offer, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    members = {f"glove.6B.{size}d.txt": "in 9\n" * 150 for size in (50, 200, 300)}
    offer("glove", members | {"glove.6B.100d.txt": "in 1 2\n<in> 3 4\n"})
    table, pretrained = vector_table("glove", ["", "in", "<in>", "unknown"], {"<in>"})
    assert table[:2].tolist() == [[0, 0], [1, 2]]
    assert pretrained.tolist() == [False, True, False, False]
    assert table[2:].all()


@pytest.mark.parametrize(
    "damage", [lambda data: data[:100], lambda data: b"<html>Oops</html>", None]
)
@pytest.mark.slow
def test_a_bad_download_leaves_nothing(offer, empty_cache, damage):
    served = offer("sst", SST)
    served.write_bytes(damage(served.read_bytes())) if damage else served.unlink()
    with pytest.raises(gl.GrandmaError, match=served.name):
        gl.load_corpus("sst")
    assert not [path for path in empty_cache.rglob("*") if path.is_file()]


def test_a_damaged_stored_download_is_replaced(offer):
    served = offer("sst", SST)
    fetch(*CORPORA["sst"].downloads).write_bytes(b"half")
    assert fetch(*CORPORA["sst"].downloads).read_bytes() == served.read_bytes()


@pytest.mark.slow
def test_an_unreachable_hub_gives_one_message(server, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server[0])
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    done = grandma("fetch")
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "MiniLM" in line and "grandma fetch" in line


@pytest.mark.slow
def test_the_parsers_encoder_is_pinned_and_offline_use_needs_no_main(tmp_path, monkeypatch):
    folder = hub.encoder_folder(hub.MINILM)
    assert folder.name == "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    copy = tmp_path / folder.parents[1].name
    shutil.copytree(folder, copy / "snapshots" / folder.name)
    (copy / "refs").mkdir()
    (copy / "refs/main").write_text("f" * 40)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "NP-VOC" in grandma("parse", input="Let's eat, grandma!").stdout


@pytest.mark.parametrize("row", ["  7 8", " 7 8", ". . . 7 8", "at a@b.com 7 8", "route 66 7 8"])
def test_a_vector_whose_word_is_or_holds_a_space_spoils_no_other(tmp_path, row):
    (tmp_path / "vectors.txt").write_text(f"the 1 2\n{row}\nend 3 4\n")
    vectors = read_vectors(tmp_path / "vectors.txt")
    assert (vectors["the"].tolist(), vectors["end"].tolist()) == ([1, 2], [3, 4])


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


@pytest.mark.slow
def test_a_hub_download_is_announced_in_a_line_and_leaves_no_bar(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("GRANDMA_CACHE", str(tmp_path / "ours"))
    done = python("-c", "from grandma_lib.core import hub; hub.encoder_folder(hub.MINILM)")
    assert done.returncode == 0, done.stderr
    assert f"Downloading {hub.MINILM}" in done.stderr and "%|" not in done.stderr


@pytest.mark.slow
def test_a_failed_download_gives_its_status_and_advice_that_gives_the_same_corpus(
    offer, empty_cache
):
    served = offer("sst", SST)
    copy = served.read_bytes()
    served.unlink()
    with pytest.raises(gl.GrandmaError, match="status 404.*put it into '(.*)'") as refusal:
        gl.load_corpus("sst")
    assert repr(str(empty_cache / "downloads")) in str(refusal.value)
    (empty_cache / "downloads" / served.name).write_bytes(copy)
    assert gl.load_corpus("sst").classes == ["negative", "positive"]


def test_a_download_that_meets_one_503_is_tried_again(offer, monkeypatch):
    offer("sst", SST)
    serve = SimpleHTTPRequestHandler.do_GET
    answers = [lambda handler: handler.send_error(503), serve]
    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", lambda self: answers.pop(0)(self))
    assert len(gl.load_corpus("sst")) == 12 and not answers
