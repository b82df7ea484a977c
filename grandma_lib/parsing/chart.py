"""A sentence's span scores, and the search for the best tree among them (CKY)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from grandma_lib.core.errors import GrandmaError, choose
from grandma_lib.trees.glossary import ROLES
from grandma_lib.trees.tree import ROOT, Tree

CHAIN = "::"  # benepar writes S over VP over the same words as one label, S::VP
NO_PHRASE = "none"
_DECISIVE = 1000.0  # log-odds that outweigh anything that the parser finds


def phrase_labels(labels: Sequence[str]) -> list[str]:
    """Every label that a phrase can have, given those of a chart's columns."""
    return sorted({name for chain in labels[1:] for name in chain.split(CHAIN)})


def label_chains(tree: Tree) -> dict[tuple[int, int], list[str]]:
    """The labels of the phrases over each span of tokens, from the top down."""
    chains: dict[tuple[int, int], list[str]] = {}
    for span in tree.spans():
        if span.is_phrase:
            chains.setdefault((span.start, span.end), []).append(span.node.label)
    return chains


@dataclass(frozen=True)
class Bracket:
    """The tokens `start:end` must form a phrase, with this `label` if one is given.

    The label NO_PHRASE says that they must not form one.
    """

    start: int
    end: int
    label: str | None = None


@dataclass(frozen=True)
class Chart:
    """For every span, the log-odds of each label against label 0, "no phrase here"."""

    leaves: list[Tree]
    scores: np.ndarray  # [spans, labels], spans in the order of np.triu_indices
    labels: Sequence[str]
    roles: dict[str, np.ndarray] = field(default_factory=dict)  # as "NP-SBJ": each span's log-odds
    tags: dict[str, np.ndarray] = field(default_factory=dict)  # each token's score for that tag

    def tags_of(self, position: int) -> list[tuple[str, float]]:
        """A token's tags, best first, each with its log-odds against the best."""
        scores = {tag: float(column[position]) for tag, column in self.tags.items()}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        return [(tag, scores[tag] - scores[ranked[0]]) for tag in ranked]

    @cached_property
    def rows(self) -> np.ndarray:
        """Each span's row of `scores`, by its start and its end."""
        n = len(self.leaves)
        first, last = np.triu_indices(n)
        rows = np.zeros((n, n + 1), dtype=int)
        rows[first, last + 1] = np.arange(len(first))
        return rows

    def best(self, one_sentence: bool = True, force: Bracket | None = None) -> tuple[Tree, float]:
        """The highest-scoring tree and its score. Several sentences may share the root."""
        n = len(self.leaves)
        row = self.rows
        chosen = self.scores.argmax(1)
        if one_sentence:
            chosen[row[0, n]] = self.scores[row[0, n], 1:].argmax() + 1
        if force:
            allowed = self._allowed_labels(force)
            forced = row[force.start, force.end]
            chosen[forced] = allowed[self.scores[forced, allowed].argmax()]
        gain = self.scores[np.arange(len(chosen)), chosen].astype(float)
        if force and force.label != NO_PHRASE:  # with no bracket across its edges, it must appear
            first, last = np.triu_indices(n)
            inside = (first >= force.start) & (last < force.end)
            around = (first <= force.start) & (last >= force.end - 1)
            apart = (last < force.start) | (first >= force.end)
            gain[~(inside | around | apart)] = -np.inf
        totals, split = self.inside(gain)

        def build(start: int, end: int) -> tuple[Tree, ...]:
            nodes: tuple[Tree, ...] = (self.leaves[start],)
            if end - start > 1:
                middle = start + split[start, end - start]
                nodes = build(start, middle) + build(middle, end)
            return self.add_label(nodes, start, end, chosen[row[start, end]])

        return Tree(ROOT, build(0, n)), float(totals[0, n])

    def favouring(self, tree: Tree) -> "Chart":
        """A chart whose best tree is this one, and whose other trees keep all they can of it."""
        wanted = {self.rows[span]: CHAIN.join(chain) for span, chain in label_chains(tree).items()}
        labels = [*self.labels, *sorted(set(wanted.values()) - set(self.labels))]
        scores = np.full((len(self.scores), len(labels)), -np.inf)
        scores[:, : len(self.labels)] = self.scores
        scores[self.scores.argmax(1) > 0, 1:] -= _DECISIVE  # so that no deleted phrase returns
        for row, label in wanted.items():
            scores[row, labels.index(label)] = _DECISIVE
        return replace(self, leaves=tree.leaves(), scores=scores, labels=labels, roles={})

    def inside(self, gain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """CKY's tables, by start and width: each span's best score, and its left part's width."""
        n = len(self.leaves)
        # The best score of each span is kept twice, by start and by end, so that all the ways
        # of splitting all the spans of one width are one addition of two slices.
        by_start = np.zeros((n + 1, n + 1))
        by_end = np.zeros((n + 1, n + 1))
        split = np.zeros((n, n + 1), dtype=int)
        for width in range(1, n + 1):
            count = n - width + 1
            total = gain[self.rows.diagonal(width)]
            if width > 1:
                ways = by_start[:count, 1:width] + by_end[width:, width - 1 : 0 : -1]
                split[:count, width] = ways.argmax(1) + 1
                total += ways.max(1)
            by_start[:count, width] = by_end[width:, width] = total
        return by_start, split

    def outside(self, gain: np.ndarray) -> np.ndarray:
        """Outside scores, by start and end: the most that the rest of a tree adds to a span."""
        n = len(self.leaves)
        inside = self.inside(gain)[0]
        outside = np.full((n, n + 1), -np.inf)
        outside[0, n] = 0
        for width in range(n, 1, -1):
            starts = np.arange(n - width + 1)[:, None]
            ends = starts + width
            middles = starts + np.arange(1, width)
            above = outside[starts, ends] + gain[self.rows[starts, ends]]
            as_left = above + inside[middles, ends - middles]
            as_right = above + inside[starts, middles - starts]
            outside[starts, middles] = np.maximum(outside[starts, middles], as_left)
            outside[middles, ends] = np.maximum(outside[middles, ends], as_right)
        return outside

    def add_label(
        self, nodes: tuple[Tree, ...], start: int, end: int, label: int
    ) -> tuple[Tree, ...]:
        """Put a span's nodes under a label, with the parser's confidence. Label 0 adds nothing."""
        if label:
            scores = self.scores[self.rows[start, end]]
            odds = np.exp(scores - scores.max())
            for name in reversed(self.labels[label].split(CHAIN)):
                tagged = self._with_roles(name, self.rows[start, end])
                nodes = (Tree(tagged, nodes, confidence=float(odds[label] / odds.sum())),)
        return nodes

    def _with_roles(self, label: str, row: int) -> str:
        likely = (role.rpartition("-") for role, odds in self.roles.items() if odds[row] > 0)
        tags = {tag for phrase, _, tag in likely if phrase == label}
        return "-".join([label, *(tag for tag in ROLES if tag in tags)])

    def _allowed_labels(self, force: Bracket) -> np.ndarray:
        if not 0 <= force.start < force.end <= len(self.leaves):
            raise GrandmaError(
                f"Tokens {force.start}:{force.end} are not a span of this sentence; "
                f"choose a start before the end, within 0:{len(self.leaves)}."
            )
        if force.label == NO_PHRASE:
            return np.array([0])
        if force.label is not None:
            choose("label", force.label, phrase_labels(self.labels))
        fits = [force.label in (None, *chain.split(CHAIN)) for chain in self.labels]
        return np.flatnonzero(fits[1:]) + 1
