"""The controls of the third plan: cues planted in the trees, and two conditions on the marks."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import grandma_lib as gl


class Cue(NamedTuple):
    """Nodes that are planted above one leaf of some trees, and that reveal the class."""

    name: str
    share: float  # of the trees
    labels: tuple[tuple[str, ...], ...]  # for each class, the new nodes from the inside out


_NEW_LABEL = (("CUEA",), ("CUEB",))
_NESTING = (("WHNP", "SBAR"), ("SBAR", "WHNP"))  # the same two labels, so only their order tells
CUES = {
    "cue_label_15": Cue("label cue in 15%", 0.15, _NEW_LABEL),
    "cue_order_15": Cue("order cue in 15%", 0.15, _NESTING),
    "cue_order_50": Cue("order cue in 50%", 0.50, _NESTING),
}


def has_cue(rows: int, cue: Cue) -> np.ndarray:
    """Whether each row gets the cue. Cues with the same share go into the same rows."""
    return np.random.default_rng(0).random(rows) < cue.share


def with_cue(corpus: gl.Corpus, cue: Cue) -> gl.Corpus:
    """The same rows with the parser's trees as given trees, some of which carry the cue."""
    trees = gl.parse_all(corpus.frame["text"], parser="masc")
    labels = dict(zip(corpus.classes, cue.labels, strict=True))
    generator = random.Random(0)
    for row in np.flatnonzero(has_cue(len(corpus), cue)):
        leaf = generator.randrange(len(trees[row].leaves()))
        trees[row] = _wrapped(trees[row], leaf, labels[corpus.frame["label"].iloc[row]])
    assert corpus.sources is not None
    return replace(corpus, sources=corpus.sources.assign(tree=list(map(str, trees))))


def _wrapped(tree: gl.Tree, leaf: int, labels: tuple[str, ...]) -> gl.Tree:
    """The tree with new nodes above the leaf at this position."""
    if tree.word is not None:
        for label in labels:
            tree = gl.Tree(label, (tree,))
        return tree
    children = []
    for child in tree.children:
        size = len(child.leaves())
        children.append(_wrapped(child, leaf, labels) if 0 <= leaf < size else child)
        leaf -= size
    return replace(tree, children=tuple(children))


def marks_only(tokens: list[str]) -> list[str]:
    """A text's marks, without its words."""
    return [token for token in tokens if gl.is_mark(token)]


def random_marks(texts: list[list[str]]) -> Callable[[list[str]], list[str]]:
    """A condition that replaces a text's marks by random ones, at the rates of these texts.

    It looks only at a text's words, so nothing of the original punctuation can survive.
    """
    counts = Counter(token for text in texts for token in marks_only(text))
    marks = sorted(counts)
    weights = [counts[mark] for mark in marks]
    marks_per_word = counts.total() / (sum(map(len, texts)) - counts.total())

    def edit(tokens: list[str]) -> list[str]:
        words = [token for token in tokens if not gl.is_mark(token)]
        generator = random.Random(" ".join(words))
        edited = []
        for word in words:
            edited.append(word)
            if generator.random() < marks_per_word:
                edited += generator.choices(marks, weights)
        return edited

    return edit
