"""Find the nodes of one tree that match a pattern."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from grandma_lib.core.errors import GrandmaError
from grandma_lib.trees.patterns import Pattern
from grandma_lib.trees.relations import Nodes, relation
from grandma_lib.trees.tree import Tree


def matching_positions(tree: Tree, pattern: Pattern) -> list[int]:
    """The positions in `Tree.spans` of the nodes that match. A word has the position of its tag."""
    nodes = Nodes(tree)
    everything = set(range(len(nodes.names))) - nodes.twins
    matches = _Matcher(tree, nodes).matches(pattern, everything) & everything
    return sorted({nodes.positions[node] for node in matches})


class _Candidate(NamedTuple):
    """A node that may match, with the names that the pattern has bound to nodes so far."""

    node: int
    bindings: tuple[tuple[str, int], ...] = ()

    def lookup(self, name: str) -> int:
        for bound_name, node in reversed(self.bindings):
            if bound_name == name:
                return node
        raise GrandmaError(f"={name} is used where no node has that name. Give it before any |.")


class _Matcher:
    """A word that equals its tag can be reached only from that tag, so it never counts twice."""

    def __init__(self, tree: Tree, nodes: Nodes) -> None:
        self._tree = tree
        self._nodes = nodes
        self._chosen: dict[Pattern, set[int]] = {}
        self._tested: dict[Pattern, set[int]] = defaultdict(set)
        self._matches: dict[Pattern, set[int]] = defaultdict(set)

    def matches(self, pattern: Pattern, nodes: Iterable[int]) -> set[int]:
        """Test those of these nodes that are new, and return all the pattern's matches so far."""
        if untested := set(nodes) - self._tested[pattern]:
            self._tested[pattern] |= untested
            kept = self._filter(pattern, list(map(_Candidate, untested)))
            self._matches[pattern].update(c.node for c in kept)
        return self._matches[pattern]

    def _filter(self, pattern: Pattern, candidates: list[_Candidate]) -> list[_Candidate]:
        """The candidates that match, each once for every way of binding the pattern's names."""
        if not candidates:
            return []
        value = pattern.value
        names = self._nodes.names
        match pattern.kind:
            case "label":
                return [c for c in candidates if value(names[c.node])]
            case "path":
                return [c for c in candidates if self._path_to(c.node) == value]
            case "all":
                for part in pattern.parts:
                    candidates = self._filter(part, candidates)
            case "any":
                kept = (c for part in pattern.parts for c in self._filter(part, candidates))
                return list(dict.fromkeys(kept))
            case "not":
                return [c for c in candidates if not self._filter(pattern.parts[0], [c])]
            case "bind":
                return [_Candidate(c.node, (*c.bindings, (value, c.node))) for c in candidates]
            case "same":
                return [c for c in candidates if c.lookup(value) == c.node]
            case "alike":
                return [c for c in candidates if names[c.lookup(value)] == names[c.node]]
            case "chosen":
                chosen = self._chosen_by(pattern)
                return [c for c in candidates if c.node in chosen]
            case "at":
                ways = (self._through(c, pattern, [c.lookup(value)]) for c in candidates)
                return list(chain.from_iterable(ways))
            case "relation":
                return self._related(pattern, candidates)
        return candidates

    def _chosen_by(self, pattern: Pattern) -> set[int]:
        """The nodes at the positions that a pattern's function picks."""
        if pattern not in self._chosen:
            # A word shares its tag's position, and bisection finds the tag.
            picked = pattern.value(self._tree)
            self._chosen[pattern] = {bisect_left(self._nodes.positions, at) for at in picked}
        return self._chosen[pattern]

    def _related(self, pattern: Pattern, candidates: list[_Candidate]) -> list[_Candidate]:
        follow = relation(pattern.value)
        twins = self._nodes.twins
        target = pattern.parts[0]
        kept = []
        for candidate in candidates:
            reached = follow(self._nodes, candidate.node)
            reaches_own_word = candidate.node + 1 in twins and pattern.value.startswith("<")
            if twins and not reaches_own_word:
                reached = set(reached) - twins
            if target.has_names:
                kept += self._through(candidate, pattern, reached)
            elif not self.matches(target, reached).isdisjoint(reached):
                kept.append(candidate)
        return kept

    def _through(
        self, candidate: _Candidate, pattern: Pattern, others: Iterable[int]
    ) -> list[_Candidate]:
        """A candidate, once for each way in which one of the others matches the pattern's part."""
        targets = [_Candidate(node, candidate.bindings) for node in others]
        ways = self._filter(pattern.parts[0], targets)
        return list(dict.fromkeys(_Candidate(candidate.node, way.bindings) for way in ways))

    def _path_to(self, node: int) -> list[int]:
        upward = [node, *self._nodes.repeated(">", node)][:-1]
        return [self._nodes.rank[step] for step in reversed(upward)]
