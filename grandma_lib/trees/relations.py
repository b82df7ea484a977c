"""A tree's nodes, words included, and the relations that a pattern can ask about."""

import re
from collections.abc import Callable, Iterable

from grandma_lib.trees.tree import Tree


class Nodes:
    """A tree's nodes, numbered in pre-order from 0. A word is a separate node, below its tag."""

    def __init__(self, tree: Tree) -> None:
        self.names: list[str] = []
        self.children: list[list[int]] = []
        self.above: list[list[int]] = []  # the parent, or nothing for the root
        self.rank: list[int] = []  # among its sisters, from 0
        self.last: list[int] = []  # its last descendant, or itself
        self.positions: list[int] = []  # in `Tree.spans`, where a word has the position of its tag
        self.twins: set[int] = set()  # the words that equal their own tags, as a comma does
        self._add(tree, [])

    def _add(self, tree: Tree, above: list[int]) -> None:
        position = self.positions[-1] + 1 if above else 0
        node = self._add_node(tree.label, above, position)
        if tree.word is not None:
            word = self._add_node(tree.word, [node], position)
            if tree.word == tree.label:
                self.twins.add(word)
        for child in tree.children:
            self._add(child, [node])
        self.last[node] = len(self.names) - 1

    def _add_node(self, name: str, above: list[int], position: int) -> int:
        node = len(self.names)
        sisters = self.children[above[0]] if above else []
        self.names.append(name)
        self.children.append([])
        self.above.append(above)
        self.rank.append(len(sisters))
        self.last.append(node)
        self.positions.append(position)
        sisters.append(node)
        return node

    def sisters(self, node: int) -> list[int]:
        """The children of its parent, with the node itself."""
        return self.children[self.above[node][0]] if node else [node]

    def before(self, node: int) -> list[int]:
        """The nodes that end before this one starts."""
        return [other for other in range(node) if self.last[other] < node]

    def just_after(self, node: int) -> list[int]:
        """The nodes that start where this one ends."""
        first = self.last[node] + 1
        return [first, *self.repeated("<1", first)] if first < len(self.names) else []

    def just_before(self, node: int) -> list[int]:
        """The nodes that end where this one starts."""
        highest = [node, *self.repeated(">1", node)][-1]
        left = _RELATIONS["$,"](self, highest)
        return [other for sister in left for other in (sister, *self.repeated("<-1", sister))]

    def repeated(self, step: str, node: int) -> list[int]:
        """The nodes reached by following a relation again and again. It must never branch."""
        chain = []
        follow = relation(step)
        while following := list(follow(self, node)):
            node = following[0]
            chain.append(node)
        return chain


Relation = Callable[[Nodes, int], Iterable[int]]  # from A, to each B for which `A op B` holds

_RELATIONS: dict[str, Relation] = {
    "<": lambda t, a: t.children[a],
    ">": lambda t, a: t.above[a],
    "<:": lambda t, a: t.children[a] if len(t.children[a]) == 1 else [],
    ">:": lambda t, a: t.above[a] if len(t.sisters(a)) == 1 else [],
    "<<": lambda t, a: range(a + 1, t.last[a] + 1),
    ">>": lambda t, a: t.repeated(">", a),
    "<<,": lambda t, a: t.repeated("<1", a),
    ">>,": lambda t, a: t.repeated(">1", a),
    "<<'": lambda t, a: t.repeated("<-1", a),
    ">>'": lambda t, a: t.repeated(">-1", a),
    "<<:": lambda t, a: t.repeated("<:", a),
    ">>:": lambda t, a: t.repeated(">:", a),
    ".": Nodes.just_after,
    ",": Nodes.just_before,
    "..": lambda t, a: range(t.last[a] + 1, len(t.names)),
    ",,": Nodes.before,
    "$": lambda t, a: t.sisters(a)[: t.rank[a]] + t.sisters(a)[t.rank[a] + 1 :],
    "$.": lambda t, a: t.sisters(a)[t.rank[a] + 1 : t.rank[a] + 2],
    "$,": lambda t, a: t.sisters(a)[t.rank[a] - 1 : t.rank[a]] if t.rank[a] else [],
    "$..": lambda t, a: t.sisters(a)[t.rank[a] + 1 :],
    "$,,": lambda t, a: t.sisters(a)[: t.rank[a]],
}
_SYNONYMS = {"<,": "<1", "<'": "<-1", "<-": "<-1", ">,": ">1", ">'": ">-1", ">-": ">-1"}
_SYNONYMS |= {"<<1": "<<,"}


def relation(operator: str) -> Relation:
    """The relation for one of tgrep's operators. Raises `KeyError` if there is none."""
    operator = _SYNONYMS.get(operator, operator).replace("%", "$")
    numbered = re.fullmatch(r"([<>])(-?[1-9]\d*)", operator)
    if not numbered:
        return _RELATIONS[operator]
    number = int(numbered[2])
    index = number - 1 if number > 0 else number  # tgrep counts children from 1

    def nth(nodes: list[int]) -> list[int]:
        return [nodes[index]] if -len(nodes) <= index < len(nodes) else []

    if numbered[1] == "<":
        return lambda t, a: nth(t.children[a])
    return lambda t, a: t.above[a] if nth(t.sisters(a)) == [a] else []
