"""Download each data set from its makers, and convert it to the file that the study loads.

The addresses and checksums are in downloads.csv, or in the library if it knows the corpus by name.
"""

import gzip
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from grandma_lib.core.downloads import Download, fetch
from grandma_lib.data.named import CORPORA

Convert = Callable[[list[Path], Path], None]  # from the downloaded files to a new file or folder

_ACTS = dict(enumerate("inform question directive commissive".split(), 1))
_DAILY_EMOTIONS = dict(enumerate("none anger disgust fear happiness sadness surprise".split()))
_XED_EMOTIONS = dict(
    enumerate("anger anticipation disgust fear joy sadness surprise trust".split(), 1)
)
_TOPICS = dict(enumerate(["World", "Sports", "Business", "Sci/Tech"], 1))


class DataSet(NamedTuple):
    """A file or folder under the data folder, and how to make it."""

    path: str
    downloads: tuple[Download, ...]
    convert: Convert


def built(name: str, data: Path) -> Path:
    """Where this data set lies under `data`. It is downloaded and converted if it is not there."""
    data_set = DATA_SETS[name]
    target = data / data_set.path
    if not target.exists():
        originals = [fetch(one, folder=data / "originals" / name) for one in data_set.downloads]
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            unfinished = Path(scratch) / target.name
            data_set.convert(originals, unfinished)
            unfinished.rename(target)
    return target


def _copy_file(originals: list[Path], target: Path) -> None:
    shutil.copyfile(originals[0], target)


def _copy_files(originals: list[Path], target: Path) -> None:
    target.mkdir()
    for original in originals:
        shutil.copyfile(original, target / original.name)


def _compress(originals: list[Path], target: Path) -> None:
    target.write_bytes(gzip.compress(originals[0].read_bytes()))


def _sst(originals: list[Path], target: Path) -> None:
    target.mkdir()
    with zipfile.ZipFile(originals[0]) as archive:
        for name in ("train.txt", "dev.txt", "test.txt"):
            (target / name).write_bytes(archive.read(f"trees/{name}"))


def _yelp(originals: list[Path], target: Path) -> None:
    target.mkdir()
    for original in originals:
        _compress([original], target / f"stars_{original.name}.gz")


def _lines(files: Iterable[Path]) -> list[str]:
    """Only a line feed ends a line. Tweets contain other characters that Python would split at."""
    texts = [file.read_bytes().decode("utf-8").removesuffix("\n") for file in files]
    return [line for text in texts for line in text.split("\n")]


def _dailydialog(originals: list[Path], target: Path) -> None:
    """Each line is a dialogue, with its text, topic, acts and emotions separated by tabs."""
    rows = []
    for dialogue, line in enumerate(_lines(originals)):
        text, _, acts, emotions = line.split("\t")
        utterances = text.strip().removesuffix("__eou__").split("__eou__")
        for utterance, act, emotion in zip(utterances, acts.split(), emotions.split(), strict=True):
            labels = _ACTS[int(act)], _DAILY_EMOTIONS[int(emotion)]
            rows.append((dialogue, utterance.strip(), *labels))
    pd.DataFrame(rows, columns=["dialogue", "text", "act", "emotion"]).to_csv(target, index=False)


def _write(texts: Iterable[str], labels: Iterable[str], target: Path) -> None:
    pd.DataFrame({"text": list(texts), "label": list(labels)}).to_csv(target, index=False)


def _xed(originals: list[Path], target: Path) -> None:
    """Keep the lines that have exactly one emotion."""
    table = pd.DataFrame([line.split("\t") for line in _lines(originals)])
    single = table[~table[1].str.contains(",")]
    _write(single[0], single[1].astype(int).map(_XED_EMOTIONS), target)


def _tweets(classes: list[str], originals: list[Path], target: Path) -> None:
    """A file of texts and a file of labels for each of TweetEval's three parts."""
    texts = [line.strip() for line in _lines(originals[0::2])]
    labels = [classes[int(line)] for line in _lines(originals[1::2])]
    _write(texts, labels, target)


def _ag_news(originals: list[Path], target: Path) -> None:
    """Keep each summary without its title. A backslash stands for a line break."""
    table = pd.read_csv(originals[0], names=["topic", "title", "summary"], na_filter=False)
    _write(table["summary"].str.replace("\\", " "), table["topic"].map(_TOPICS), target)


def _takeaway(originals: list[Path], target: Path) -> None:
    table = pd.read_csv(originals[0], na_filter=False)
    _write(table["review"], table["label"].map({0: "negative", 1: "positive"}), target)


def _listed(name: str) -> tuple[Download, ...]:
    table = pd.read_csv(Path(__file__).with_name("downloads.csv"))
    rows = table.loc[table["data_set"] == name, ["url", "sha256"]]
    return tuple(Download(url, sha256) for url, sha256 in rows.to_numpy())


DATA_SETS = {
    "sst": DataSet("sst", CORPORA["sst"].downloads, _sst),
    "imdb": DataSet("imdb/aclImdb.tar.gz", CORPORA["imdb"].downloads, _copy_file),
    "meld": DataSet("meld", CORPORA["meld"].downloads, _copy_files),
    "goemotions": DataSet("goemotions", CORPORA["goemotions"].downloads, _copy_files),
    "sarcasm": DataSet("sarcasm", CORPORA["sarcasm"].downloads, _copy_files),
    "rotten_tomatoes": DataSet(
        "rotten_tomatoes/rotten_tomatoes_reviews_sample.csv", _listed("rotten_tomatoes"), _copy_file
    ),
    "critics": DataSet("rotten_tomatoes/critics.csv.gz", _listed("critics"), _compress),
    "yelp": DataSet("yelp", _listed("yelp"), _yelp),
    **{
        name: DataSet(f"second/{name}.csv.gz", _listed(name), _dailydialog)
        for name in ("dailydialog_en", "dailydialog_de", "dailydialog_it", "dailydialog_zh")
    },
    "xed": DataSet("second/xed_en.csv.gz", _listed("xed"), _xed),
    "irony": DataSet(
        "second/tweets_irony.csv.gz", _listed("irony"), partial(_tweets, ["non_irony", "irony"])
    ),
    "offensive": DataSet(
        "second/tweets_offensive.csv.gz",
        _listed("offensive"),
        partial(_tweets, ["not-offensive", "offensive"]),
    ),
    "ag_news": DataSet("second/ag_news.csv.gz", _listed("ag_news"), _ag_news),
    "takeaway": DataSet("second/takeaway_zh.csv.gz", _listed("takeaway"), _takeaway),
}
