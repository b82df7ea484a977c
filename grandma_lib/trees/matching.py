"""Find the nodes of one tree that fit a pattern."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from grandma_lib.core.errors import GrandmaError
from grandma_lib.trees.patterns import Pattern
from grandma_lib.trees.relations import Nodes, relation
from grandma_lib.trees.tree import Tree


class _Try(NamedTuple):
    """A node that may fit, with the nodes that have been given names on the way to it."""

    node: int
    names: tuple[tuple[str, int], ...] = ()

    def named(self, name: str) -> int:
        for given, node in reversed(self.names):
            if given == name:
                return node
        raise GrandmaError(f"={name} is used where no node has that name. Give it before any |.")


class Matcher:
    """A word that is spelt like its tag is reached only from that tag, so it never counts twice."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._nodes = Nodes(tree)
        self._chosen: dict[Pattern, set[int]] = {}
        self._tested: dict[Pattern, set[int]] = defaultdict(set)
        self._fitting: dict[Pattern, set[int]] = defaultdict(set)

    def nodes(self, pattern: Pattern, among: set[int] | None = None) -> set[int]:
        """The nodes that fit, by their numbers in `Nodes`."""
        if among is None:
            among = set(range(len(self._nodes.names))) - self._nodes.twins
        return self._that_fit(pattern, among) & among

    def places(self, nodes: set[int]) -> list[int]:
        """Where some nodes are in `Tree.spans`. A word has the place of its tag."""
        return sorted({self._nodes.places[node] for node in nodes})

    def _that_fit(self, pattern: Pattern, nodes: Iterable[int]) -> set[int]:
        """Those of these nodes that fit, and perhaps others that do. No node is tested twice."""
        if new := set(nodes) - self._tested[pattern]:
            self._tested[pattern] |= new
            self._fitting[pattern] |= {one.node for one in self._kept(pattern, [*map(_Try, new)])}
        return self._fitting[pattern]

    def _kept(self, pattern: Pattern, tries: list[_Try]) -> list[_Try]:
        """The tries that fit, each with every way in which its names can be given."""
        if not tries:
            return []
        value = pattern.value
        match pattern.kind:
            case "label":
                return [one for one in tries if value(self._nodes.names[one.node])]
            case "place":
                return [one for one in tries if self._path_to(one.node) == value]
            case "all":
                for part in pattern.parts:
                    tries = self._kept(part, tries)
            case "any":
                found = (one for part in pattern.parts for one in self._kept(part, tries))
                return list(dict.fromkeys(found))
            case "not":
                return [one for one in tries if not self._kept(pattern.parts[0], [one])]
            case "bind":
                return [_Try(node, (*given, (value, node))) for node, given in tries]
            case "same":
                return [one for one in tries if one.named(value) == one.node]
            case "alike":
                names = self._nodes.names
                return [one for one in tries if names[one.named(value)] == names[one.node]]
            case "chosen":
                chosen = self._chosen_by(pattern)
                return [one for one in tries if one.node in chosen]
            case "at":
                return [w for one in tries for w in self._via(one, pattern, [one.named(value)])]
            case "relation":
                return self._related(pattern, tries)
        return tries

    def _chosen_by(self, pattern: Pattern) -> set[int]:
        """The nodes at the places that a pattern's function picks. A tag stands for its word."""
        if pattern not in self._chosen:
            places = self._nodes.places  # in order, so the first node at a place is the tag
            self._chosen[pattern] = {bisect_left(places, at) for at in pattern.value(self._tree)}
        return self._chosen[pattern]

    def _related(self, pattern: Pattern, tries: list[_Try]) -> list[_Try]:
        others = relation(pattern.value)
        twins = self._nodes.twins
        target = pattern.parts[0]
        kept = []
        for one in tries:
            reached = others(self._nodes, one.node)
            if twins and not (one.node + 1 in twins and pattern.value.startswith("<")):
                reached = set(reached) - twins
            if target.has_names:
                kept += self._via(one, pattern, reached)
            elif not self._that_fit(target, reached).isdisjoint(reached):
                kept.append(one)
        return kept

    def _via(self, one: _Try, pattern: Pattern, others: Iterable[int]) -> list[_Try]:
        """A try, once for each way in which one of these other nodes fits the pattern's part."""
        ways = self._kept(pattern.parts[0], [_Try(node, one.names) for node in others])
        return list(dict.fromkeys(_Try(one.node, way.names) for way in ways))

    def _path_to(self, node: int) -> list[int]:
        upward = [node, *self._nodes.repeated(">", node)][:-1]
        return [self._nodes.rank[step] for step in reversed(upward)]
