"""Rival readings: the best few trees of a text that differ in meaning."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from grandma_lib.core.errors import GrandmaError, whole_number
from grandma_lib.parsing.chart import Chart
from grandma_lib.parsing.parser import Parser, best_tree, get_parser, noted, sentences_of
from grandma_lib.parsing.ranking import Ranking
from grandma_lib.text.tokens import Sentences
from grandma_lib.trees.diff import Diff
from grandma_lib.trees.pictures import Displayed, Picture, picture_of_trees
from grandma_lib.trees.tree import ROOT, Tree

MAX_READINGS = 1000


@dataclass(frozen=True, repr=False)
class Reading(Displayed):
    """A tree, and its `cost`: how far its score falls below the best, in natural-log odds."""

    tree: Tree
    cost: float

    def __repr__(self) -> str:
        return f"cost {self.cost:.1f}: {self.tree}"

    def picture(self) -> Picture:
        """The tree under its cost."""
        return picture_of_trees([self.tree], [f"cost {self.cost:.1f}"])


class Readings(list[Reading], Displayed):
    """A list of readings, best first."""

    def picture(self, folded: Collection[str] = (), corrected: Tree | None = None) -> Picture:
        """Draw each rival with its new phrases boxed. A user's `corrected` tree comes first."""
        best = self[0].tree
        trees = [reading.tree for reading in self]
        titles = ["1. the best"]
        boxed: list[set[int]] = [set()]
        for rank, rival in enumerate(self[1:], 2):
            change = Diff(best, rival.tree)
            titles.append(f"{rank}. cost {rival.cost:.1f}\n{change.summary}")
            boxed.append(change.boxed[1] or change.widened)
        if corrected:
            trees.insert(0, corrected)
            titles.insert(0, "as you corrected it")
            boxed.insert(0, Diff(best, corrected).boxed[1])
        return picture_of_trees(trees, titles, boxed, folded=folded)


def readings(text: str, n: int = 5, parser: str | Path = "masc") -> Readings:
    """Find the best few trees of a text that differ in meaning.

    Two trees are one reading if each word depends on the same head in both, and as the same kind
    of phrase. Rivals that break the rules of English grammar are left out.

    Args:
        text: One or more sentences.
        n: How many readings to give. A short or plain text may have fewer.
        parser: As for `parse`.

    Returns:
        A list, best first, of readings with a `tree` and a `cost`. The first is the tree of
        `parse`, at cost 0. At a cost of 2.3 the parser finds a reading ten times less likely.
    """
    n = whole_number("n", n)
    if n > MAX_READINGS:
        raise GrandmaError(f"n is {n:,}; ask for at most {MAX_READINGS:,} readings.")
    chosen = get_parser(parser)
    return readings_of(chosen, noted(chosen, sentences_of(text)), n)


def readings_of(parser: Parser, text: Sentences, n: int, known: bool = False) -> Readings:
    """A reading of several sentences is a reading of each, at the sum of their costs."""
    whole = [Reading(Tree(ROOT), 0.0)]
    for chart in parser.charts_of(text, known):
        pairs = product(whole, chart_readings(chart, n, known))
        cheapest = sorted(pairs, key=lambda pair: pair[0].cost + pair[1].cost)[:n]
        whole = [
            Reading(Tree(ROOT, a.tree.children + b.tree.children), a.cost + b.cost)
            for a, b in cheapest
        ]
    return Readings(whole)


def chart_readings(chart: Chart, n: int, known: bool = False) -> list[Reading]:
    """The best `n` readings of one chart."""
    best, _ = best_tree(chart, known)
    rivals = islice(Ranking(chart, best, n), n - 1)
    return [Reading(best, 0.0), *(Reading(tree, cost) for tree, cost in rivals)]
