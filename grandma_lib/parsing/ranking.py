"""A chart's rival trees from the best down, each grammatical and each with a new meaning.

A tree's meaning is which word depends on which, and as what kind of phrase. The search is A*: it
builds phrases from the bottom up, always taking next the part that could belong to the best whole
tree. Of two parts with the same words and the same meaning, only the better is kept.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from grandma_lib.parsing.chart import CHAIN, Chart
from grandma_lib.parsing.grammar import SENTENCES, Analysis, analyse, can_begin, label_of
from grandma_lib.parsing.lexicon import MARK, possible_tags, word_classes
from grandma_lib.trees.diff import phrases
from grandma_lib.trees.tree import ROOT, Tree
from grandma_lib.trees.treebank import without_roles

HIGHEST_COST = 40.0  # in log-odds; no part of a costlier tree is built
MOST_STEPS = 60_000  # parts tried for one sentence, which bounds time and memory
_MOST_LABELS = 20  # tried over any one span
_SPARE_PARTS = 8  # for those that differ only in where a mark hangs
# Phrases that play different parts under the same head. Any other plays the part of its own head.
_KINDS = {"NP": "noun", "NP-VOC": "vocative", "ADJP": "adjective", "VP": "verb"}
_VERBAL = ("VP", "verb", "aux", "modal")  # heads of the phrases that the grammar lacks

Dependency = tuple[int, int, str]  # a word's place, its head's place, and its kind of phrase


class _Node(NamedTuple):
    """A tagged word, or a phrase with its `children` under the chart's label number `label`."""

    category: str
    head: int  # the place of its head word
    kind: str
    meaning: frozenset[Dependency]
    start: int
    end: int
    tag: str = ""
    label: int = 0
    children: tuple["_Node", ...] = ()


class _Run(NamedTuple):
    """Nodes side by side, which may become the children of a phrase."""

    nodes: tuple[_Node, ...]
    score: float


class _Exception(NamedTuple):
    """A phrase of the best tree that the grammar lacks. A rival may keep it."""

    children: tuple[str, ...]

    def allows(self, children: tuple[str, ...]) -> bool:
        """Whether these are its kinds of children, with at most one more of them."""
        return len(children) <= len(self.children) + 1 and set(children) <= {MARK, *self.children}

    def analysis(self, label: str, children: tuple[str, ...]) -> Analysis | None:
        """As `analyse`. The head is a conjunction, or else a verb, or else the first child."""
        is_joined = "and" in self.children[1:]
        first = max(self.children, key=lambda child: (child.startswith(_VERBAL), child != MARK))
        head = "and" if is_joined else first
        if head not in children or not self.allows(children):
            return None
        form = first.partition(":")[2] or "finite"
        return Analysis(f"{label}:{form}" if label in ("S", "VP") else label, children.index(head))


class Ranking:
    """Iterating gives rivals of the `best` tree, each with how far its score falls below it.

    The first `wanted` trees need only about that many parts of each shape, so no more are built.
    A parser that does not use Penn's tags is held to no grammar, and a phrase's head is its start.
    """

    def __init__(self, chart: Chart, best: Tree, wanted: int) -> None:
        self._wanted = wanted + _SPARE_PARTS
        self._is_english = "VBZ" in chart.tags
        self._built: Counter[tuple[int, int, tuple[str, ...]]] = Counter()
        self._chart = chart
        self._size = len(chart.leaves)
        self._one_sentence = len(best.children) == 1
        gain = chart.scores.max(1).astype(float)
        if self._one_sentence:
            whole = chart.rows[0, self._size]
            gain[whole] = chart.scores[whole, 1:].max()
        self._top = chart.inside(gain)[0][0, self._size]
        # The most that the rest of a tree can add to a node, and to a run that may get a label.
        outside = chart.outside(gain)
        self._around_node = outside.tolist()
        self._around_run = (outside + gain[chart.rows]).tolist()
        self._exceptions: dict[int, dict[tuple[str, int], _Exception]] = defaultdict(dict)
        tops = self._read(without_roles(best).children, 0)
        self._sentences = SENTENCES | {top.category for top in tops}
        self._meanings = {_meaning_of(tops)}
        self._bracketings = [phrases(without_roles(best))]
        self._agenda: list[tuple[float, int, Callable[..., None], tuple[Any, ...]]] = []
        self._order = count()
        self._seen: set[Any] = set()
        self._nodes_from: dict[int, dict[int, list[_Run]]] = defaultdict(lambda: defaultdict(list))
        self._runs_to: dict[int, dict[int, list[_Run]]] = defaultdict(lambda: defaultdict(list))
        self._labels: dict[tuple[int, int], list[tuple[float, int]]] = {}
        self._finished: list[_Run] = []

    def __iter__(self) -> Iterator[tuple[Tree, float]]:
        for place in range(self._size):
            for leaf, score in self._leaves(place):
                self._offer(score + self._around_run[place][place + 1], self._word, leaf, score)
        for _ in range(MOST_STEPS):
            if not self._agenda:
                return
            _, _, step, arguments = heapq.heappop(self._agenda)
            step(*arguments)
            if self._finished:
                tops, score = self._finished.pop()
                if tree := self._if_new(tops):
                    yield tree, max(0.0, float(self._top - score))

    def _if_new(self, tops: tuple[_Node, ...]) -> Tree | None:
        """The tree of these sentences, unless an earlier one had its meaning or its phrases."""
        if (meaning := _meaning_of(tops)) in self._meanings:
            return None
        self._meanings.add(meaning)
        tree = Tree(ROOT, self._trees(tops))
        if (bracketing := phrases(without_roles(tree))) in self._bracketings:
            return None
        self._bracketings.append(bracketing)
        return tree

    def _offer(self, promise: float, step: Callable[..., None], *arguments: Any) -> None:
        """Put a step on the agenda. Its promise is the best score of any tree that takes it."""
        if promise >= self._top - HIGHEST_COST:
            heapq.heappush(self._agenda, (-promise, next(self._order), step, arguments))

    def _word(self, leaf: _Node, score: float) -> None:
        """A tagged word can stand as it is, or be a phrase by itself."""
        self._offer(score + self._around_node[leaf.start][leaf.end], self._node, leaf, score)
        self._offer_label(_Run((leaf,), score), 0)

    def _node(self, node: _Node, score: float) -> None:
        """A finished node continues each run that ends before it, and starts a run of its own."""
        identity = (node.start, node.end, node.category, node.head, node.kind, node.meaning)
        alone = _Run((node,), score)
        if identity in self._seen or not self._is_needed(alone):
            return
        self._seen.add(identity)
        self._nodes_from[node.start][node.end].append(alone)
        for runs in self._runs_to[node.start].values():
            self._offer_pair(alone, runs, 0, len(runs))
        self._run(alone)

    def _run(self, run: _Run) -> None:
        """A run can take a label, take in the next node, or be the whole text."""
        start = run.nodes[0].start
        end = run.nodes[-1].end
        if len(run.nodes) > 1:
            self._offer_label(run, 0)
        if end - start == self._size and (len(run.nodes) == 1 or not self._one_sentence):
            if all(node.children and node.category in self._sentences for node in run.nodes):
                self._finished.append(run)
        self._runs_to[end][start].append(run)
        for nodes in self._nodes_from[end].values():
            self._offer_pair(run, nodes, 0, len(nodes))

    def _offer_pair(self, run: _Run, neighbours: list[_Run], rank: int, known: int) -> None:
        """Neighbours are listed best first, so the next is offered only once this one is taken."""
        if rank < known:
            left, right = _in_order(run, neighbours[rank])
            around = self._around_run[left.nodes[0].start][right.nodes[-1].end]
            promise = left.score + right.score + around
            self._offer(promise, self._pair, run, neighbours, rank, known)

    def _pair(self, run: _Run, neighbours: list[_Run], rank: int, known: int) -> None:
        self._offer_pair(run, neighbours, rank + 1, known)
        left, right = _in_order(run, neighbours[rank])
        joined = _Run(left.nodes + right.nodes, left.score + right.score)
        if self._can_grow(joined) and self._is_needed(joined):
            self._run(joined)

    def _can_grow(self, run: _Run) -> bool:
        """Whether a run can be the start of a phrase, or of a text of several sentences."""
        categories = tuple(node.category for node in run.nodes)
        start = run.nodes[0].start
        if start == 0 and not self._one_sentence and self._sentences.issuperset(categories):
            return True
        if not self._is_english:
            return True
        exceptions = self._exceptions[start].values()
        return can_begin(categories) or any(one.allows(categories) for one in exceptions)

    def _is_needed(self, run: _Run) -> bool:
        """Count a part, and say whether it is among the best few of its shape."""
        shape = (run.nodes[0].start, run.nodes[-1].end, tuple(node.category for node in run.nodes))
        self._built[shape] += 1
        return self._built[shape] <= self._wanted

    def _offer_label(self, run: _Run, rank: int) -> None:
        """Offer the run its best label from this rank on that the grammar allows."""
        start = run.nodes[0].start
        end = run.nodes[-1].end
        labels = self._labels_of(start, end)
        for place in range(rank, len(labels)):
            gain, label = labels[place]
            promise = run.score + gain + self._around_node[start][end]
            if promise < self._top - HIGHEST_COST:
                return
            if phrase := self._phrase(label, run.nodes):
                self._offer(promise, self._label, run, place, phrase, run.score + gain)
                return

    def _label(self, run: _Run, rank: int, phrase: _Node, score: float) -> None:
        self._offer_label(run, rank + 1)
        self._node(phrase, score)

    def _labels_of(self, start: int, end: int) -> list[tuple[float, int]]:
        """A span's likeliest labels with their scores, best first."""
        if (start, end) not in self._labels:
            scores = self._chart.scores[self._chart.rows[start, end]]
            ranked = np.argsort(-scores[1:], kind="stable")[:_MOST_LABELS] + 1
            self._labels[start, end] = [(float(scores[label]), int(label)) for label in ranked]
        return self._labels[start, end]

    def _leaves(self, place: int) -> Iterator[tuple[_Node, float]]:
        """A word under the likeliest tag of each of its word classes. A mark keeps its tag."""
        leaf = self._chart.leaves[place]
        found: dict[str, tuple[_Node, float]] = {}
        for tag, score in possible_tags(leaf.word or "", self._chart.tags_of(place)):
            for category in word_classes(tag, leaf.word or ""):
                found.setdefault(category, (_leaf(category, tag, place), score))
        return iter(found.values())

    def _phrase(self, label: int, children: tuple[_Node, ...]) -> _Node | None:
        """The phrase that these children make under a label, or under a chain such as S::VP."""
        nodes = children
        for name in reversed(self._chart.labels[label].split(CHAIN)):
            if (analysis := self._analysis(name, nodes)) is None:
                return None
            nodes = (_joined(analysis, nodes),)
        return nodes[0]._replace(label=label, children=children)

    def _analysis(self, label: str, children: tuple[_Node, ...]) -> Analysis | None:
        categories = tuple(child.category for child in children)
        if not self._is_english:
            return Analysis(label, next((i for i, one in enumerate(categories) if one != MARK), 0))
        if analysis := analyse(label, categories):
            return analysis
        exception = self._exceptions[children[0].start].get((label, children[-1].end))
        return exception.analysis(label, categories) if exception else None

    def _read(self, trees: tuple[Tree, ...], start: int) -> tuple[_Node, ...]:
        """The best tree's nodes. Its phrases that the grammar lacks are noted as exceptions."""
        nodes = []
        for tree in trees:
            if tree.word is not None:
                node = _leaf(word_classes(tree.label, tree.word)[0], tree.label, start)
            else:
                children = self._read(tree.children, start)
                categories = tuple(child.category for child in children)
                if not analyse(tree.label, categories):
                    self._exceptions[start][tree.label, children[-1].end] = _Exception(categories)
                analysis = self._analysis(tree.label, children)
                assert analysis
                node = _joined(analysis, children)
            nodes.append(node)
            start = node.end
        return tuple(nodes)

    def _trees(self, nodes: tuple[_Node, ...]) -> tuple[Tree, ...]:
        trees: list[Tree] = []
        for node in nodes:
            if node.children:
                inside = self._trees(node.children)
                trees += self._chart.labelled(inside, node.start, node.end, node.label)
            else:
                trees.append(Tree(node.tag, word=self._chart.leaves[node.start].word))
        return tuple(trees)


def _leaf(category: str, tag: str, place: int) -> _Node:
    return _Node(category, place, "", frozenset(), place, place + 1, tag)


def _joined(analysis: Analysis, children: tuple[_Node, ...]) -> _Node:
    """A phrase, in which the head word of each other child depends on that of the head child."""
    head = children[analysis.head]
    label = label_of(analysis.category)
    # Under a verb, the kind tells an object from a vocative. Elsewhere it adds nothing.
    is_verbal = label in ("S", "VP", "SQ", "SINV") and head.category not in ("and", "CONJP")
    meaning: set[Dependency] = set()
    for child in children:
        meaning |= child.meaning
        if child is not head and child.category != MARK:
            meaning.add((child.head, head.head, child.kind if is_verbal else ""))
    kind = _KINDS.get(label, head.kind)
    start = children[0].start
    return _Node(analysis.category, head.head, kind, frozenset(meaning), start, children[-1].end)


def _meaning_of(tops: tuple[_Node, ...]) -> frozenset[Dependency]:
    heads = [(top.head, -1, top.kind) for top in tops]
    return frozenset(heads).union(*(top.meaning for top in tops))


def _in_order(a: _Run, b: _Run) -> tuple[_Run, _Run]:
    return (a, b) if a.nodes[0].start < b.nodes[0].start else (b, a)
