"""A positive control: a mark that is known to be worth something."""

from dataclasses import replace

import numpy as np

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.corpus import Corpus
from grandma_lib.text.marks import kind_of

# Marks that reviews do not use, so that they carry nothing but what is planted: one for each class.
_UNUSED = [c for c in "¶†‡※⁂" + "".join(map(chr, range(0x2E00, 0x3040))) if kind_of(c) == "other"]


def plant(corpus: Corpus, worth: float, accuracy: float, seed: int = 0) -> Corpus:
    """A copy in which a mark gives away the class of some texts: a positive control.

    A model that scores `accuracy` errs on `1 - accuracy` of the marked texts, so marking a share
    `worth / (1 - accuracy)` lets it gain `worth`. The mark opens the text.

    Args:
        corpus: The corpus to copy.
        worth: The gain in accuracy that the mark should allow, such as 0.05.
        accuracy: The model's accuracy without it.
        seed: Chooses the texts.

    Returns:
        The copy.
    """
    if not 0 < worth <= 1 - accuracy:
        raise GrandmaError(
            f"A mark worth {worth:.3f} cannot be planted where accuracy is {accuracy:.3f}. "
            "Use more splits or rows, so that a smaller effect can be detected."
        )
    frame = corpus.frame.copy()
    most_common = set(frame["label"].value_counts().index[: len(_UNUSED)])
    marks = dict(zip([c for c in corpus.classes if c in most_common], _UNUSED, strict=False))
    markable = frame["label"].isin(most_common).to_numpy()  # all, unless the marks run out
    share = worth / (1 - accuracy)
    chosen = markable & (np.random.default_rng(seed).random(len(frame)) < share / markable.mean())
    frame.loc[chosen, "text"] = [
        f"{marks[label]} {text}" for text, label in frame.loc[chosen, ["text", "label"]].to_numpy()
    ]
    note = f"A mark that names the class was planted in {share:.0%} of the texts."
    rows = corpus.source_rows
    return replace(
        corpus,
        name=f"{corpus.name}, planted",
        frame=frame,
        notes=[*corpus.notes, note],
        sources=None if rows is None else rows.assign(text=list(frame["text"])),
    )
