"""An immutable constituency tree, and the control conditions that destroy its structure."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, cast

from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.text.marks import is_mark
from grandma_lib.trees.pictures import Displayed, Picture, picture_of_trees

if TYPE_CHECKING:
    import nltk

ROOT = "ROOT"
SILENT = "-NONE-"  # the tag of a trace: a treebank's placeholder for an unspoken word


class Span(NamedTuple):
    """A node and the tokens `start:end` that it covers."""

    node: Tree
    start: int
    end: int
    parent: Tree | None

    @property
    def is_phrase(self) -> bool:
        """Whether the node is neither the root nor a leaf, and covers something."""
        return self.parent is not None and bool(self.node.children) and self.start < self.end


@dataclass(frozen=True, slots=True, repr=False)
class Tree(Displayed):
    """A phrase (a label over children) or a leaf (a part-of-speech tag over one word)."""

    label: str
    children: tuple[Tree, ...] = ()
    word: str | None = None
    confidence: float | None = field(default=None, compare=False)

    def __str__(self) -> str:
        if self.word is not None:
            space = " " if self.word.endswith("\\") else ""  # NLTK reads `\)` as one character
            return f"({_escape(self.label)} {_escape(self.word)}{space})"
        return f"({' '.join([_escape(self.label), *map(str, self.children)])})"

    __repr__ = __str__

    def picture(self, numbered: bool = False) -> Picture:
        """The tree's drawing. `numbered` shows each node's position in the traversal."""
        return picture_of_trees([self], numbered=numbered)

    def leaves(self) -> list[Tree]:
        """The tagged tokens, left to right."""
        if self.word is not None:
            return [self]
        return [leaf for child in self.children for leaf in child.leaves()]

    def tokens(self) -> list[str]:
        """The words and marks, left to right."""
        return [leaf.word or "" for leaf in self.leaves()]

    def spans(self) -> list[Span]:
        """Every node, leaves included, in pre-order."""
        spans: list[Span] = []

        def visit(node: Tree, start: int, parent: Tree | None) -> int:
            position = len(spans)
            spans.append(Span(node, start, start + 1, parent))
            if node.word is None:  # a phrase's end is known only after its children
                end = start
                for child in node.children:
                    end = visit(child, end, node)
                spans[position] = Span(node, start, end, parent)
            return spans[position].end

        visit(self, 0, None)
        return spans

    def traversal(self, closing: bool = False, spell: Callable[[str], str] = str) -> list[str]:
        """What the tree encoder reads: labels, tags and words in pre-order.

        A label is written `<NP>`, so that the tag IN is never the word "in". Pre-order alone
        does not say where a phrase ends; `closing` adds `</>` there.
        """
        if self.word is not None:
            return [f"<{self.label}>", spell(self.word)]
        inside = [symbol for child in self.children for symbol in child.traversal(closing, spell)]
        return [f"<{self.label}>", *inside, *(["</>"] if closing else [])]

    def parents(self, closing: bool = False) -> list[int]:
        """For each symbol of the `traversal`, the position of its parent; -1 for the first.

        A word's parent is its tag, and that of `</>` is the phrase that it closes.
        """
        parents: list[int] = []

        def visit(node: Tree, parent: int) -> None:
            position = len(parents)
            parents.append(parent)
            for child in node.children:
                visit(child, position)
            if closing or node.word is not None:
                parents.append(position)

        visit(self, -1)
        return parents

    def without(self, drop: Callable[[Tree], bool]) -> Tree:
        """Remove the nodes that `drop` picks, and the phrases that this leaves empty."""
        if not self.children:
            return self
        kept = [child.without(drop) for child in self.children if not drop(child)]
        children = tuple(child for child in kept if child.children or child.word is not None)
        return Tree(self.label, children, confidence=self.confidence)

    def pruned(self) -> Tree:
        """The same structure with its marks removed."""
        return self.without(lambda node: node.word is not None and is_mark(node.word))

    def to_nltk(self) -> nltk.Tree:
        """The same tree as an `nltk.Tree`."""
        import nltk  # a second to import, and few callers need it

        inside = [self.word] if self.word is not None else [c.to_nltk() for c in self.children]
        return nltk.Tree(self.label, inside)

    @classmethod
    def from_nltk(cls, tree: nltk.Tree) -> Tree:
        """Convert an `nltk.Tree`. A word with no tag of its own gets Penn's unknown tag, XX."""
        if len(tree) == 1 and isinstance(tree[0], str):
            return cls(tree.label(), word=tree[0])
        children = (
            cls("XX", word=child) if isinstance(child, str) else cls.from_nltk(child)
            for child in tree
        )
        return cls(tree.label() or ROOT, tuple(children))


def require_trees(trees: Iterable[Tree], caller: str) -> list[Tree]:
    """Return `trees` as a list, or raise an error if any of them is not a tree."""
    listed = list(trees) if isinstance(trees, Iterable) and not isinstance(trees, str) else [trees]
    for item in listed:
        if not isinstance(item, Tree):
            raise GrandmaError(
                f"{caller} takes a list of trees, and got {shortened(item)}. "
                "Parse texts with parse_all, or read a treebank with read_mrg."
            )
    return cast(list[Tree], listed)


def _escape(text: str) -> str:
    return text.replace("(", "-LRB-").replace(")", "-RRB-")


def flatten(tree: Tree) -> Tree:
    """Every tagged token directly under the root."""
    return Tree(ROOT, tuple(tree.leaves()))


def shuffle(tree: Tree) -> Tree:
    """The same phrase labels around random runs of tokens. The text itself is the seed."""
    generator = random.Random(" ".join(tree.tokens()))
    labels = [span.node.label for span in tree.spans() if span.is_phrase]
    generator.shuffle(labels)
    nodes = tree.leaves()
    for label in labels:
        width = min(generator.randint(1, 3), len(nodes))
        start = generator.randint(0, len(nodes) - width)
        nodes[start : start + width] = [Tree(label, tuple(nodes[start : start + width]))]
    return Tree(ROOT, tuple(nodes))


RESHAPES = {"prune": Tree.pruned, "flatten": flatten, "shuffle": shuffle}
