"""How a corpus uses punctuation, which decides what `ask` tries and how to read its result."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from grandma_lib.data.corpus import Corpus
from grandma_lib.text.marks import ENDINGS, KINDS
from grandma_lib.text.stripping import find_marks

_SAMPLE = 5000  # texts in which the marks are counted
_LEAST_OF_A_CLASS = 200  # texts in that sample, if the class has as many
_RARE = 0.02  # a kind of mark is tried if some class has it in this share of its texts
# Cleaning often leaves curly quotes, dashes and hyphens behind, but hardly ever these kinds.
_SENTENCE_MARKS = frozenset(["comma", *ENDINGS])
UNPUNCTUATED = 0.2  # with sentence marks in fewer of the texts, the punctuation counts as gone
_GIVEAWAY_GAP = 0.7  # between a mark's share of the texts in some classes and in the others
_ENOUGH_TEXTS = 10  # on each side of that gap


class Habit(NamedTuple):
    """Having a kind of mark anywhere in a text, or at its end. With no `kind`, any mark counts."""

    kind: str | None
    at_end: bool


class Giveaway(NamedTuple):
    """A habit that nearly separates some classes from all the others."""

    habit: Habit
    classes: list[str]
    share: float  # of the texts in those classes that have the habit
    share_of_others: float


@dataclass(frozen=True)
class Usage:
    """What a sample of each class's texts shows."""

    common_kinds: list[str]  # those that are common enough, in some class, to change many answers
    punctuated: float  # the share of the texts with a comma or a mark that can end a sentence
    giveaway: Giveaway | None


def usage_of(corpus: Corpus) -> Usage:
    """Count the marks in a sample of each class."""
    shuffled = corpus.frame.sample(frac=1, random_state=0)
    sample = shuffled.groupby("label").head(max(_LEAST_OF_A_CLASS, _SAMPLE // len(corpus.classes)))
    sizes = corpus.frame["label"].value_counts()
    habits = [_habits(text, corpus.language) for text in sample["text"]]

    def by_class(wanted: set[Habit]) -> pd.Series:
        """The share of each class's texts that have any of these habits."""
        has_any = pd.Series([not wanted.isdisjoint(present) for present in habits])
        return has_any.groupby(sample["label"].to_numpy()).mean()

    candidates = [Habit(kind, at_end) for at_end in (False, True) for kind in [*KINDS, None]]
    shares = {habit: by_class({habit}) for habit in candidates}
    giveaways = filter(None, (_giveaway(habit, shares[habit], sizes) for habit in candidates))
    punctuated = by_class({Habit(kind, False) for kind in _SENTENCE_MARKS})
    return Usage(
        common_kinds=[kind for kind in KINDS if shares[Habit(kind, False)].max() >= _RARE],
        punctuated=_pool(punctuated, sizes),
        giveaway=max(giveaways, key=_gap, default=None),
    )


def _habits(text: str, language: str) -> set[Habit]:
    habits = set()
    for mark in find_marks(text, language):
        at_end = mark.end >= len(text.rstrip())
        for kind in (mark.kind, None):
            habits |= {Habit(kind, False), Habit(kind, at_end)}
    return habits


def _giveaway(habit: Habit, shares: pd.Series, sizes: pd.Series) -> Giveaway | None:
    """Set the classes in which most texts have the habit against the classes in which few do."""
    sides = [shares[shares > 0.5], shares[shares <= 0.5]]
    if min(sizes[side.index].sum() for side in sides) < _ENOUGH_TEXTS:
        return None
    named, others = sorted(sides, key=lambda side: (len(side), sizes[side.index].sum()))
    giveaway = Giveaway(habit, list(named.index), _pool(named, sizes), _pool(others, sizes))
    return giveaway if _gap(giveaway) >= _GIVEAWAY_GAP else None


def _gap(giveaway: Giveaway) -> float:
    return abs(giveaway.share - giveaway.share_of_others)


def _pool(shares: pd.Series, sizes: pd.Series) -> float:
    """Some classes' shares as one share of all their texts."""
    weights = sizes[shares.index]
    return float((shares * weights).sum() / weights.sum())
