"""A corpus in numbers."""

import pandas as pd

from grandma_lib.core.marks import KINDS, is_mark, kind_of
from grandma_lib.core.profiles import MAX_WORDS
from grandma_lib.core.progress import progress
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.tokens import sentences, tokenize


def measure(corpus: Corpus) -> pd.DataFrame:
    """For each text: its label, its words and sentences, and its marks of each kind."""
    rows = []
    with progress(len(corpus), "counting") as bar:
        for text in corpus.frame["text"]:
            tokens = tokenize(text)
            kinds = [kind_of(token.text) for token in tokens]
            words = sum(not is_mark(token.text) for token in tokens)
            rows.append([words, len(sentences(tokens)), *map(kinds.count, KINDS)])
            bar.update()
    table = pd.DataFrame(rows, columns=["words", "sentences", *KINDS])
    return table.assign(label=pd.Categorical(corpus.frame["label"], corpus.classes))


def overview(measures: pd.DataFrame) -> pd.DataFrame:
    """The corpus table: a row for each class, and one for all."""
    parts = [*measures.groupby("label", observed=True), ("(all)", measures)]
    return pd.DataFrame(
        {
            "class": label,
            "texts": len(part),
            "words a text": part["words"].mean(),
            "sentences a text": part["sentences"].mean(),
            "marks a text": part[list(KINDS)].sum(axis=1).mean(),
            f"share cut at {MAX_WORDS} words": (part["words"] > MAX_WORDS).mean(),
        }
        for label, part in parts
    )
