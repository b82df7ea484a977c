"""How two punctuations of the same words change the odds of each phrase."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit, softmax

from grandma_lib.core.spreadsheets import csv_text
from grandma_lib.parsing.chart import CHAIN, phrase_labels
from grandma_lib.parsing.parser import Parser, get_parser, noted, sentences_of
from grandma_lib.text.marks import is_mark
from grandma_lib.text.tokens import Sentences
from grandma_lib.trees.diff import Phrase, abridged, require_same_words
from grandma_lib.trees.drawing import MARGIN, Drawing, Line, Text, width_of
from grandma_lib.trees.pictures import Displayed, Picture

NOTICED = 0.05  # the least change in a phrase's probability that counts as noticing a mark
_LISTED = 0.005  # a phrase that is less likely than this in both texts is left out
_FLOOR = 1e-4  # probabilities are kept this far from 0 and 1, so that all odds are finite
_ROWS_DRAWN = 6
_SCALE = 220  # pixels from 0 to 100%


@dataclass(frozen=True, repr=False)
class Odds(Displayed):
    """The phrases that gain and lose from one punctuation to another.

    Attributes:
        table: A row for each phrase, largest change first: its `label` and `words`, its `start`
            and `end` counted in words, its probability `before` and `after`, and its `gain` in
            natural-log odds.
        titles: The two texts.
    """

    table: pd.DataFrame
    titles: tuple[str, str]

    def __repr__(self) -> str:
        return self.summary

    @property
    def noticed(self) -> bool:
        """Whether the probability of any phrase moves by five points or more."""
        return bool(((self.table["after"] - self.table["before"]).abs() >= NOTICED).any())

    @property
    def summary(self) -> str:
        """The largest change, in words."""
        if not self.noticed:
            return f"The parser hardly notices: no phrase moves by {100 * NOTICED:.0f} points."
        top = self.table.iloc[0]
        verb = "rises" if top.after > top.before else "falls"
        phrase = f"{top.label} “{abridged(top.words.split())}”"
        return f"The largest move: {phrase} {verb} from {top.before:.0%} to {top.after:.0%}."

    def picture(self) -> Picture:
        """An arrow for each of the phrases that move most."""
        return Picture([self._drawing()], self.summary, {".csv": lambda: csv_text(self.table)})

    def _drawing(self) -> Drawing:
        rows = self.table.head(_ROWS_DRAWN)
        names = [f"{row.label}: {abridged(row.words.split())}" for row in rows.itertuples()]
        zero = MARGIN + max((width_of(name, "note") for name in names), default=0) + 16
        lines = [f"from: {self.titles[0]}", f"to: {self.titles[1]}"]
        headings = [line if len(line) < 90 else f"{line[:88]}…" for line in lines]
        width = max(zero + _SCALE + 120, *(width_of(line, "note") for line in headings))
        drawing = Drawing(width + MARGIN, 96 + 22 * len(rows))
        drawing.texts += [
            Text(MARGIN, 14 + 18 * i, line, "note") for i, line in enumerate(headings)
        ]
        bottom = drawing.height - 34
        for share in (0, 0.5, 1):
            x = zero + share * _SCALE
            drawing.lines.append(Line(x, 48, x, bottom, dotted=True))
            drawing.texts.append(Text(x, bottom + 10, f"{share:.0%}", "tag"))
        axis = "probability that the words form this phrase"
        drawing.texts.append(Text(zero + _SCALE / 2, bottom + 26, axis, "tag"))
        for i, (name, row) in enumerate(zip(names, rows.itertuples(), strict=True)):
            y = 60 + 22 * i
            tail = zero + row.before * _SCALE
            tip = zero + row.after * _SCALE
            barb = tip - 6 if row.after > row.before else tip + 6
            drawing.lines += [Line(tail, y, tip, y), Line(barb, y - 4, tip, y)]
            drawing.lines.append(Line(barb, y + 4, tip, y))
            change = f"{row.before:.0%} → {row.after:.0%}"
            drawing.texts += [
                Text(MARGIN, y, name, "note"),
                Text(zero + _SCALE + 16, y, change, "note"),
            ]
        return drawing


def odds(a: str, b: str, parser: str | Path = "masc") -> Odds:
    """See which phrases gain and lose when the marks change, even if the best tree does not.

    Args:
        a: A text.
        b: The same words, punctuated otherwise.
        parser: As for `parse`.

    Returns:
        The changes, which draw themselves. See their `table`, `summary` and `noticed`.
    """
    chosen = get_parser(parser)
    texts = [noted(chosen, sentences_of(text)) for text in (a, b)]
    return odds_of(chosen, texts[0], texts[1], (" ".join(a.split()), " ".join(b.split())))


def odds_of(
    parser: Parser, a: Sentences, b: Sentences, titles: tuple[str, str], known: bool = False
) -> Odds:
    """`odds`, for texts that are already tokens."""
    words = _words(a)
    require_same_words(words, _words(b))
    before = _probabilities(parser, a, known)
    after = _probabilities(parser, b, known)
    rows = []
    for phrase in sorted(before.keys() | after.keys()):
        label, start, end = phrase
        if max(before[phrase], after[phrase]) >= _LISTED:
            rows.append(
                (label, " ".join(words[start:end]), start, end, before[phrase], after[phrase])
            )
    table = pd.DataFrame(rows, columns=["label", "words", "start", "end", "before", "after"])
    shares = table[["before", "after"]].astype(float).clip(_FLOOR, 1 - _FLOOR)
    table = table.assign(**shares, gain=logit(shares["after"]) - logit(shares["before"]))
    order = np.argsort(-(shares["after"] - shares["before"]).abs(), kind="stable")
    return Odds(table.iloc[order].reset_index(drop=True), titles)


def _words(text: Sentences) -> list[str]:
    return [token for sentence in text for token in sentence if not is_mark(token)]


def _probabilities(parser: Parser, text: Sentences, known: bool) -> dict[Phrase, float]:
    """The parser's confidence in each phrase, summed over the ways of attaching its marks."""
    names = phrase_labels(parser.labels)
    in_chain = np.array([[name in chain.split(CHAIN) for name in names] for chain in parser.labels])
    probabilities: dict[Phrase, float] = defaultdict(float)
    offset = 0
    for chart in parser.charts_of(text, known):
        is_word = (not is_mark(leaf.word or "") for leaf in chart.leaves)
        before = list(accumulate(is_word, initial=offset))
        first, last = np.triu_indices(len(chart.leaves))
        shares = softmax(chart.scores, axis=1) @ in_chain
        for span, label in zip(*np.nonzero(shares > _FLOOR), strict=True):
            start = before[first[span]]
            end = before[last[span] + 1]
            if start < end:
                probabilities[names[label], start, end] += float(shares[span, label])
        offset = before[-1]
    return probabilities
