"""spaCy's dependency parse of our own tokens. Only SEDT-LSTM and one view need it."""

import json
from collections.abc import Sequence
from functools import cache
from importlib import metadata
from typing import Any

from grandma_lib.core.cache import cached_each
from grandma_lib.core.errors import GrandmaError
from grandma_lib.show.page import Shown, say
from grandma_lib.text.tokens import Sentences, sentences, tokenize
from grandma_lib.trees.arcs import Dependent, picture_of_arcs
from grandma_lib.trees.pictures import Picture

MODEL = "en_core_web_sm"
MISSING = (
    f"SEDT-LSTM and the dependency view need spaCy's {MODEL}, which is not installed. "
    f"Run: python -m spacy download {MODEL}"
)


def model_version() -> str | None:
    """The version of spaCy's English model, or None if it is not installed."""
    try:
        return metadata.version(MODEL)
    except metadata.PackageNotFoundError:
        return None


@cache
def _pipeline() -> Any:
    import spacy

    return spacy.load(MODEL, exclude=["ner", "lemmatizer"])


def dependency_docs(texts: Sequence[Sentences]) -> list[Any]:
    """A parsed spaCy `Doc` for each text. It keeps our sentence breaks, and may add its own."""
    from spacy.tokens import Doc

    if model_version() is None:
        raise GrandmaError(MISSING)
    docs = []
    for text in texts:
        starts = [None if i else True for sentence in text for i in range(len(sentence))]
        words = [token for sentence in text for token in sentence]
        docs.append(Doc(_pipeline().vocab, words, sent_starts=list(starts)))
    return list(_pipeline().pipe(docs, batch_size=64))


def dependents(text: Sentences) -> list[Dependent]:
    """Each token of one text, with its head and its relation to it."""
    from spacy.glossary import GLOSSARY

    [doc] = dependency_docs([text])
    return [
        Dependent(t.text, t.tag_, t.head.i, t.dep_, GLOSSARY.get(t.dep_, ""), t.pos_) for t in doc
    ]


def heads(texts: Sequence[Sentences]) -> list[list[int]]:
    """For each token of each text, the position of its head. A root is its own head."""

    def compute(missing: list[Sentences]) -> list[bytes]:
        return [json.dumps([t.head.i for t in doc]).encode() for doc in dependency_docs(missing)]

    return [json.loads(row) for row in cached_each("dependencies", model_version(), texts, compute)]


def arcs(text: str) -> Picture | Shown:
    """Draw spaCy's dependency parse of a text.

    Args:
        text: One or more sentences.

    Returns:
        A picture with an arrow from each word's head to the word. If spaCy's model is missing, a
        message that says how to install it.
    """
    if not model_version():
        return say("No dependency view.", MISSING)
    return picture_of_arcs(dependents(sentences(tokenize(text))))
