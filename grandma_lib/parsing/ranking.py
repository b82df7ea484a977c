"""A chart's rival trees from the best down, each grammatical and each with a new meaning.

A tree's meaning is which word depends on which, and as what kind of phrase. The search is A*: it
builds phrases from the bottom up, as a chart parser does, and its agenda is ordered by the best
score of any whole tree that could contain each item. Of two items with the same words and the
same meaning, only the better is kept.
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

_MAX_COST = 40.0  # in log-odds; no part of a costlier tree is built
_MAX_STEPS = 60_000  # items tried for one sentence, which bounds time and memory
_MAX_LABELS = 20  # tried over any one span
_SPARE_ITEMS = 8  # for items that differ only in where a mark is attached
# Phrases that mean different things under the same head. Any other takes the kind of its own head.
_KINDS = {"NP": "noun", "NP-VOC": "vocative", "ADJP": "adjective", "VP": "verb"}
_VERBAL = ("VP", "verb", "aux", "modal")  # heads of the phrases that the grammar lacks

Dependency = tuple[int, int, str]  # a word's position, its head's position, and its kind of phrase


class _Node(NamedTuple):
    """A tagged word, or a phrase with its `children` under the chart's label number `label`."""

    category: str
    head: int  # the position of its head word
    kind: str
    meaning: frozenset[Dependency]
    start: int
    end: int
    tag: str = ""
    label: int = 0
    children: tuple["_Node", ...] = ()


class _Run(NamedTuple):
    """A sequence of adjacent nodes, which may become the children of a phrase."""

    nodes: tuple[_Node, ...]
    score: float


class _ExtraRule(NamedTuple):
    """A rule for a phrase of the best tree that the grammar lacks, so that a rival may keep it."""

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
    """An iterable of the rivals of the `best` tree, each with how far its score falls below it.

    The first `n` trees need only about `n` items of each shape, so no more are built.
    A parser that does not use Penn's tags is held to no grammar, and a phrase's head is its start.
    """

    def __init__(self, chart: Chart, best: Tree, n: int) -> None:
        self._beam = n + _SPARE_ITEMS
        self._is_english = "VBZ" in chart.tags
        self._shape_counts: Counter[tuple[int, int, tuple[str, ...]]] = Counter()
        self._chart = chart
        self._size = len(chart.leaves)
        self._one_sentence = len(best.children) == 1
        gain = chart.scores.max(1).astype(float)
        if self._one_sentence:
            whole = chart.rows[0, self._size]
            gain[whole] = chart.scores[whole, 1:].max()
        self._best_score = chart.inside(gain)[0][0, self._size]
        # The most that the rest of a tree can add to a node, and to a run that may get a label.
        outside = chart.outside(gain)
        self._node_outside = outside.tolist()
        self._run_outside = (outside + gain[chart.rows]).tolist()
        self._extra_rules: dict[int, dict[tuple[str, int], _ExtraRule]] = defaultdict(dict)
        tops = self._analyse_best(without_roles(best).children, 0)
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
        for position in range(self._size):
            for leaf, score in self._leaves(position):
                bound = score + self._run_outside[position][position + 1]
                self._push(bound, self._add_word, leaf, score)
        for _ in range(_MAX_STEPS):
            if not self._agenda:
                return
            _, _, step, arguments = heapq.heappop(self._agenda)
            step(*arguments)
            if self._finished:
                tops, score = self._finished.pop()
                if tree := self._if_new(tops):
                    yield tree, max(0.0, float(self._best_score - score))

    def _if_new(self, tops: tuple[_Node, ...]) -> Tree | None:
        """The tree of these sentences, unless an earlier one had its meaning or its phrases."""
        meaning = _meaning_of(tops)
        if meaning in self._meanings:
            return None
        self._meanings.add(meaning)
        tree = Tree(ROOT, self._trees(tops))
        bracketing = phrases(without_roles(tree))
        if bracketing in self._bracketings:
            return None
        self._bracketings.append(bracketing)
        return tree

    def _push(self, bound: float, step: Callable[..., None], *arguments: Any) -> None:
        """Put a step on the agenda. The `bound` is the best score of any tree that takes it."""
        if bound >= self._best_score - _MAX_COST:
            heapq.heappush(self._agenda, (-bound, next(self._order), step, arguments))

    def _add_word(self, leaf: _Node, score: float) -> None:
        """A tagged word can stand as it is, or be a phrase by itself."""
        self._push(score + self._node_outside[leaf.start][leaf.end], self._add_node, leaf, score)
        self._push_label(_Run((leaf,), score), 0)

    def _add_node(self, node: _Node, score: float) -> None:
        """A finished node continues each run that ends before it, and starts a run of its own."""
        identity = (node.start, node.end, node.category, node.head, node.kind, node.meaning)
        alone = _Run((node,), score)
        if identity in self._seen or not self._fits_in_beam(alone):
            return
        self._seen.add(identity)
        self._nodes_from[node.start][node.end].append(alone)
        for runs in self._runs_to[node.start].values():
            self._push_pair(alone, runs, 0, len(runs))
        self._add_run(alone)

    def _add_run(self, run: _Run) -> None:
        """A run can take a label, absorb the next node, or be the whole text."""
        start = run.nodes[0].start
        end = run.nodes[-1].end
        if len(run.nodes) > 1:
            self._push_label(run, 0)
        if end - start == self._size and (len(run.nodes) == 1 or not self._one_sentence):
            if all(node.children and node.category in self._sentences for node in run.nodes):
                self._finished.append(run)
        self._runs_to[end][start].append(run)
        for nodes in self._nodes_from[end].values():
            self._push_pair(run, nodes, 0, len(nodes))

    def _push_pair(self, run: _Run, neighbours: list[_Run], rank: int, total: int) -> None:
        """Neighbours are listed best first, so the next is pushed only when this one is taken."""
        if rank < total:
            left, right = _in_order(run, neighbours[rank])
            outside = self._run_outside[left.nodes[0].start][right.nodes[-1].end]
            bound = left.score + right.score + outside
            self._push(bound, self._add_pair, run, neighbours, rank, total)

    def _add_pair(self, run: _Run, neighbours: list[_Run], rank: int, total: int) -> None:
        self._push_pair(run, neighbours, rank + 1, total)
        left, right = _in_order(run, neighbours[rank])
        joined = _Run(left.nodes + right.nodes, left.score + right.score)
        if self._can_grow(joined) and self._fits_in_beam(joined):
            self._add_run(joined)

    def _can_grow(self, run: _Run) -> bool:
        """Whether a run can be the start of a phrase, or of a text of several sentences."""
        categories = tuple(node.category for node in run.nodes)
        start = run.nodes[0].start
        if start == 0 and not self._one_sentence and self._sentences.issuperset(categories):
            return True
        if not self._is_english:
            return True
        extra_rules = self._extra_rules[start].values()
        return can_begin(categories) or any(rule.allows(categories) for rule in extra_rules)

    def _fits_in_beam(self, run: _Run) -> bool:
        """Count an item, and say whether it is among the best few of its shape."""
        shape = (run.nodes[0].start, run.nodes[-1].end, tuple(node.category for node in run.nodes))
        self._shape_counts[shape] += 1
        return self._shape_counts[shape] <= self._beam

    def _push_label(self, run: _Run, rank: int) -> None:
        """Push the run's best label, from this rank on, that the grammar allows."""
        start = run.nodes[0].start
        end = run.nodes[-1].end
        labels = self._labels_of(start, end)
        for position in range(rank, len(labels)):
            gain, label = labels[position]
            bound = run.score + gain + self._node_outside[start][end]
            if bound < self._best_score - _MAX_COST:
                return
            if phrase := self._phrase(label, run.nodes):
                self._push(bound, self._add_label, run, position, phrase, run.score + gain)
                return

    def _add_label(self, run: _Run, rank: int, phrase: _Node, score: float) -> None:
        self._push_label(run, rank + 1)
        self._add_node(phrase, score)

    def _labels_of(self, start: int, end: int) -> list[tuple[float, int]]:
        """A span's likeliest labels with their scores, best first."""
        if (start, end) not in self._labels:
            scores = self._chart.scores[self._chart.rows[start, end]]
            ranked = np.argsort(-scores[1:], kind="stable")[:_MAX_LABELS] + 1
            self._labels[start, end] = [(float(scores[label]), int(label)) for label in ranked]
        return self._labels[start, end]

    def _leaves(self, position: int) -> list[tuple[_Node, float]]:
        """A word under the likeliest tag of each of its word classes. A mark keeps its tag."""
        leaf = self._chart.leaves[position]
        by_class: dict[str, tuple[_Node, float]] = {}
        for tag, score in possible_tags(leaf.word or "", self._chart.tags_of(position)):
            for category in word_classes(tag, leaf.word or ""):
                by_class.setdefault(category, (_leaf(category, tag, position), score))
        return list(by_class.values())

    def _phrase(self, label: int, children: tuple[_Node, ...]) -> _Node | None:
        """The phrase that these children make under a label, or under a chain such as S::VP."""
        nodes = children
        for name in reversed(self._chart.labels[label].split(CHAIN)):
            analysis = self._analysis(name, nodes)
            if analysis is None:
                return None
            nodes = (_make_phrase(analysis, nodes),)
        return nodes[0]._replace(label=label, children=children)

    def _analysis(self, label: str, children: tuple[_Node, ...]) -> Analysis | None:
        categories = tuple(child.category for child in children)
        if not self._is_english:
            first_word = next((i for i, name in enumerate(categories) if name != MARK), 0)
            return Analysis(label, first_word)
        if analysis := analyse(label, categories):
            return analysis
        extra_rule = self._extra_rules[children[0].start].get((label, children[-1].end))
        return extra_rule.analysis(label, categories) if extra_rule else None

    def _analyse_best(self, trees: tuple[Tree, ...], start: int) -> tuple[_Node, ...]:
        """The best tree's nodes. Any phrase that the grammar lacks gets an extra rule."""
        nodes = []
        for tree in trees:
            if tree.word is not None:
                node = _leaf(word_classes(tree.label, tree.word)[0], tree.label, start)
            else:
                children = self._analyse_best(tree.children, start)
                categories = tuple(child.category for child in children)
                if not analyse(tree.label, categories):
                    self._extra_rules[start][tree.label, children[-1].end] = _ExtraRule(categories)
                analysis = self._analysis(tree.label, children)
                assert analysis
                node = _make_phrase(analysis, children)
            nodes.append(node)
            start = node.end
        return tuple(nodes)

    def _trees(self, nodes: tuple[_Node, ...]) -> tuple[Tree, ...]:
        trees: list[Tree] = []
        for node in nodes:
            if node.children:
                inside = self._trees(node.children)
                trees += self._chart.add_label(inside, node.start, node.end, node.label)
            else:
                trees.append(Tree(node.tag, word=self._chart.leaves[node.start].word))
        return tuple(trees)


def _leaf(category: str, tag: str, position: int) -> _Node:
    return _Node(category, position, "", frozenset(), position, position + 1, tag)


def _make_phrase(analysis: Analysis, children: tuple[_Node, ...]) -> _Node:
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
