"""The corpora that load by name. A local server stands in for their addresses."""

import hashlib
import io
import tarfile
import zipfile
from dataclasses import replace

import pytest

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.core.downloads import Download
from grandma_lib.data.named import CORPORA
from tests.data.support import ROWS, delimited
from tests.support import meld_like


@pytest.fixture
def offer(server, empty_cache, monkeypatch):
    """Serve these files, or an archive of them, in place of a named corpus's downloads."""
    address, folder = server

    def offer(name, contents):
        paths = [folder / download.url.rsplit("/", 1)[1] for download in CORPORA[name].downloads]
        if paths[0].name in contents:
            for path in paths:
                path.write_text(contents[path.name], "utf-8")
        elif paths[0].suffix == ".zip":
            with zipfile.ZipFile(paths[0], "w") as archive:
                for inner, text in contents.items():
                    archive.writestr(inner, text)
        else:
            with tarfile.open(paths[0], "w:gz") as archive:
                for inner, text in contents.items():
                    info = tarfile.TarInfo(inner)
                    info.size = len(text)
                    archive.addfile(info, io.BytesIO(text.encode()))
        downloads = tuple(
            Download(f"{address}/{path.name}", hashlib.sha256(path.read_bytes()).hexdigest())
            for path in paths
        )
        monkeypatch.setitem(CORPORA, name, replace(CORPORA[name], downloads=downloads))
        return paths[0]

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


def test_a_missing_corpus_lists_the_names():
    with pytest.raises(gl.GrandmaError, match="'imbd'.*imdb"):
        gl.load_corpus("imbd")


def test_only_a_name_brings_its_credit(load):
    assert "Pang and Lee" in gl.load_corpus(rows=50)._repr_html_()
    assert "Zhang" not in load(delimited(), "yelp.csv")._repr_html_()


def test_a_folder_with_a_built_in_name_is_refused_with_both_spellings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rt_sentences").mkdir()
    (tmp_path / "rt_sentences/a.csv").write_text(delimited(), "utf-8")
    with pytest.raises(gl.GrandmaError, match="'./rt_sentences'.*'builtin:rt_sentences'"):
        gl.load_corpus("rt_sentences")
    assert len(gl.load_corpus("./rt_sentences")) == len(ROWS)
    assert len(gl.load_corpus("builtin:rt_sentences", rows=50)) == 50
