"""`grandma fetch`."""

from grandma_lib.core import downloads
from grandma_lib.core.errors import choose
from grandma_lib.core.hub import BERT_BASE, MINILM, SENTIMENT, encoder_folder
from grandma_lib.data.named import CORPORA

_ENCODERS = {"minilm": MINILM, "bert": BERT_BASE, "sentiment": SENTIMENT}
_CLASS = ["minilm", "sentiment"]
_PROFILES = {"smoke": _CLASS, "class": _CLASS, "paper": [*_CLASS, "bert", "glove"]}


def fetch(names: list[str]) -> None:
    """Download these things, or all that a profile needs. The default corpus comes installed."""
    known = [*_PROFILES, *_ENCODERS, *downloads.DOWNLOADS, *CORPORA]
    asked = [choose("download", name, known) for name in names or ["class"]]
    for name in dict.fromkeys(part for one in asked for part in _PROFILES.get(one, [one])):
        if name in _ENCODERS:
            encoder_folder(_ENCODERS[name])
        elif name in CORPORA:
            for download in CORPORA[name].downloads:
                downloads.fetch(download)
        else:
            downloads.fetch(downloads.DOWNLOADS[name])
        print(f"{name} is ready.")
