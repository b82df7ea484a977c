"""The study's corpora: how each is loaded from its data set, and the rows that it must give."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import grandma_lib as gl
from grandma_lib.data.named import CORPORA as NAMED
from study_plans.data_sets import built

SAMPLE = 20_000  # rows of IMDB and of GoEmotions


class StudyCorpus(NamedTuple):
    """A data set, the arguments of `load_corpus`, and the `data_hash` of the published runs."""

    name: str
    data_set: str
    data_hash: str
    arguments: dict[str, Any]
    files: str = ""  # a pattern, if only some files of a folder belong to it


def _table(name: str, data_set: str, data_hash: str, language: str = "en") -> StudyCorpus:
    arguments = {"text": "text", "label": "label", "language": language}
    return StudyCorpus(name, data_set, data_hash, arguments)


def _dailydialog(name: str, label: str, language: str, data_hash: str) -> StudyCorpus:
    arguments = {"text": "text", "label": label, "group": "dialogue", "language": language}
    return StudyCorpus(f"DailyDialog {name}", f"dailydialog_{language}", data_hash, arguments)


CORPORA = {
    "sst": StudyCorpus("SST", "sst", "b4cd79e681286d8b284ce2309c44ccd9", {"mapping": "polarity"}),
    "rotten_tomatoes": StudyCorpus(
        "Rotten Tomatoes",
        "rotten_tomatoes",
        "09972f106a4a2b6b46f181f67d01ea2d",
        {"text": "Review", "label": "Freshness"},
    ),
    "critics": StudyCorpus(
        "RT critics",
        "critics",
        "06afe3ea941f86f4bd811805930605b9",
        {"text": "quote", "label": "fresh", "mapping": "fresh=fresh,rotten=rotten"},
    ),
    "yelp": StudyCorpus(
        "Yelp stars",
        "yelp",
        "f24bee61a94720ede09f18bed4a9b391",
        {"text": "text", "label": "label2", "mapping": "polarity"},
        files="stars_*.csv.gz",
    ),
    "imdb": StudyCorpus("IMDB", "imdb", "73e62fd310d9e1bf5bdff6b8fada13ff", {"rows": SAMPLE}),
    "imdb_all": StudyCorpus("IMDB, all 50,000", "imdb", "9967615a69a84ea7d6b06b39cd0c637a", {}),
    "meld": StudyCorpus(
        "MELD",
        "meld",
        "5bca4a37061acbf7fbcff05537338469",
        {"text": "Utterance", "label": "Emotion", "group": "Dialogue_ID"},
    ),
    "sarcasm": StudyCorpus(
        "Sarcasm", "sarcasm", "ec5e77cc34881dbb334954322d967dd1", {"text": "text", "label": "class"}
    ),
    "goemotions": StudyCorpus(
        "GoEmotions",
        "goemotions",
        "2e70d7e7fbaaa5130e2d62f992ab7f0b",
        {"text": 0, "label": 1, "rows": SAMPLE, "mapping": NAMED["goemotions"].mapping},
    ),
    "emotions": _dailydialog("emotions", "emotion", "en", "a3066c7d343c7fa48fa86b3d593013e2"),
    "acts_en": _dailydialog("acts, English", "act", "en", "09e12710f994023ac017f1d9bf27ef1c"),
    "acts_de": _dailydialog("acts, German", "act", "de", "f0162fa493898bd47b509b932ea4afdb"),
    "acts_it": _dailydialog("acts, Italian", "act", "it", "c3d65256c4bc738ec4f3e3f5503dca32"),
    "acts_zh": _dailydialog("acts, Chinese", "act", "zh", "c6036e2dd8c5e5f97bb0943560b02484"),
    "xed": _table("XED", "xed", "b21b271bc565bf04120d59230c7feb75"),
    "irony": _table("Ironic tweets", "irony", "44701095eca8c13f7bcad2ac44660171"),
    "offensive": _table("Offensive tweets", "offensive", "7314ffa95db42bc30e11cb35f94448a6"),
    "ag_news": _table("AG News", "ag_news", "d4fe207a28015bb5c2ddf0944c75b6b0"),
    "takeaway": _table("Takeaway reviews", "takeaway", "1010753d40f65d783bce77897bafbeb3", "zh"),
}


@lru_cache(maxsize=1)  # neighbouring blocks often share a corpus
def load(key: str, data: Path) -> gl.Corpus:
    """The corpus, provided that it has exactly the rows of the published runs."""
    entry = CORPORA[key]
    path = built(entry.data_set, data)
    arguments: dict[str, Any] = {"group": "none"} | entry.arguments
    corpus = gl.load_corpus(f"{path}/{entry.files}" if entry.files else path, **arguments)
    if corpus.data_hash != entry.data_hash:
        raise gl.GrandmaError(
            f"{path} does not give the rows of {entry.name} that the study used: its data_hash is "
            f"{corpus.data_hash}, and the published one is {entry.data_hash}. Move it away, and it "
            "will be built again from the original download."
        )
    return replace(corpus, name=entry.name)
