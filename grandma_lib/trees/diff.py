"""What differs between two trees of the same words, whatever their marks."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from grandma_lib.core.errors import GrandmaError
from grandma_lib.text.marks import is_mark
from grandma_lib.trees.glossary import explain, role_in
from grandma_lib.trees.pictures import Displayed, Picture, picture_of_trees
from grandma_lib.trees.tree import ROOT, Span, Tree

Phrase = tuple[str, int, int]  # a label, and a start and an end counted in words
_LINKING = frozenset("be is are was were am been being 's 're 'm seem seems become becomes".split())


def words_of(tree: Tree) -> list[str]:
    """The tokens that are not marks."""
    return [token for token in tree.tokens() if not is_mark(token)]


def over_words(tree: Tree) -> list[Span]:
    """`Tree.spans`, counted in words, so that trees with different marks can be compared."""
    before = [0, *accumulate(not is_mark(token) for token in tree.tokens())]
    return [Span(s.node, before[s.start], before[s.end], s.parent) for s in tree.spans()]


def phrases(tree: Tree) -> Counter[Phrase]:
    """The labelled phrases that cover at least one word."""
    return Counter((s.node.label, s.start, s.end) for s in over_words(tree) if s.is_phrase)


@dataclass(frozen=True, repr=False)
class Diff(Displayed):
    """Two trees side by side. The phrases that only one of them has are boxed."""

    a: Tree
    b: Tree
    titles: tuple[str, str] = ("", "")

    def __repr__(self) -> str:
        return self.summary

    def picture(self, folded: Collection[str] = ()) -> Picture:
        """Both trees, under the summary."""
        return picture_of_trees([self.a, self.b], self.titles, self.boxed, self.summary, folded)

    @cached_property
    def _phrases(self) -> tuple[Counter[Phrase], Counter[Phrase]]:
        return phrases(self.a), phrases(self.b)

    @property
    def boxed(self) -> list[set[int]]:
        """For each tree, the pre-order positions of the phrases that the other lacks."""
        a, b = self._phrases
        return [_positions_of(a - b, self.a), _positions_of(b - a, self.b)]

    @property
    def widened(self) -> set[int]:
        """The positions in `b` of the smallest phrases around those of `a` that it lacks."""
        a, b = self._phrases
        spans = [(i, span) for i, span in enumerate(over_words(self.b)) if span.node.children]
        return {
            max(i for i, span in spans if span.start <= start and end <= span.end)
            for _, start, end in a - b
        }

    @property
    def change(self) -> float:
        """The share of all phrases that only one tree has, from 0 to 1."""
        a, b = self._phrases
        return ((a - b).total() + (b - a).total()) / max(1, a.total() + b.total())

    @property
    def summary(self) -> str:
        """The most informative change, as in "grandma: object of eat -> vocative"."""
        a, b = self._phrases
        if a == b:
            return "The phrases are the same."
        words = words_of(self.a)
        roles_a = _roles(self.a)
        roles_b = _roles(self.b)
        changes = []
        for start, end in roles_a.keys() | roles_b.keys():
            old = roles_a.get((start, end), _NO_PHRASE)
            new = roles_b.get((start, end), _NO_PHRASE)
            if old.name != new.name:
                priority = (
                    _VOCATIVE in (old, new),
                    old.interest + new.interest,
                    end - start,
                    -start,
                )
                changes.append((priority, words[start:end], f"{old.name} -> {new.name}"))
        if changes:
            _, phrase, change = max(changes)
            return f"{abridged(phrase)}: {change}"
        _, start, end = next(iter(a - b or b - a))
        return f"{abridged(words[start:end])}: other labels over the same words"


def diff(a: Tree, b: Tree, titles: tuple[str, str] = ("", "")) -> Diff:
    """Compare two trees that have the same words.

    Args:
        a: One tree.
        b: Another, whose marks may differ.
        titles: A heading for each.

    Returns:
        The two side by side, with a `summary` of the most informative change.
    """
    if not isinstance(a, Tree) or not isinstance(b, Tree):
        raise GrandmaError("diff compares two trees. Give it the results of parse.")
    require_same_words(words_of(a), words_of(b))
    return Diff(a, b, titles)


def require_same_words(a: list[str], b: list[str]) -> None:
    """Two texts can be compared phrase by phrase only if they differ in marks and case alone."""
    first = " ".join(a)
    second = " ".join(b)
    if first.lower() != second.lower():
        raise GrandmaError(
            f"{first[:60]!r} and {second[:60]!r} differ in their words. Change only the marks."
        )


def abridged(words: list[str]) -> str:
    """The words of a phrase, or only the first and the last if it is long."""
    return " ".join(words if len(words) < 7 else [words[0], "…", words[-1]])


def _positions_of(wanted: Counter[Phrase], tree: Tree) -> set[int]:
    positions = set()
    for position, (node, start, end, _) in enumerate(over_words(tree)):
        if node.children and wanted[node.label, start, end] > 0:
            wanted[node.label, start, end] -= 1
            positions.add(position)
    return positions


class _Role(NamedTuple):
    """What a node does in its sentence. A summary prefers changes of high `interest`."""

    interest: int
    name: str


_NO_PHRASE = _Role(0, "no phrase")
_VOCATIVE = _Role(4, "vocative")


def _roles(tree: Tree) -> dict[tuple[int, int], _Role]:
    """The role of each span of words: that of its highest node, or of one with a function tag."""
    roles: dict[tuple[int, int], _Role] = {}

    def visit(parent: Tree, start: int) -> None:
        for position, node in enumerate(parent.children):
            end = start + len(words_of(node))
            has_function_tag = node.label == "NP-VOC" or role_in(node.label)
            if start < end and ((start, end) not in roles or has_function_tag):
                roles[start, end] = _role(parent, position)
            visit(node, start)
            start = end

    visit(tree, 0)
    return roles


def _role(parent: Tree, position: int) -> _Role:
    node = parent.children[position]
    kind = node.label.split("-")[0]
    above = parent.label.split("-")[0]
    name = explain(node.label)
    whole = explain(parent.label).split(":")[0]
    if "VOC" in node.label:
        return _VOCATIVE
    if role := role_in(node.label):
        return _Role(3, f"{role} of {_head(parent)}" if role == "subject" else role)
    if node.word is not None:
        return _Role(1, f"{name} in the {whole}")
    if parent.label == ROOT:
        return _Role(2, "a sentence of its own" if len(parent.children) > 1 else f"one {name}")
    sisters = [child.label.split("-")[0] for child in parent.children]
    head = _head(parent)
    if sisters.count(kind) > 1 and kind == above and ("CC" in sisters or "CONJP" in sisters):
        return _Role(3, f"one of {sisters.count(kind)} joined {name}s")
    if kind == "NP" and above in ("VP", "PP"):
        return _Role(3, f"{'complement' if head.lower() in _LINKING else 'object'} of {head}")
    if kind == "NP" and above in ("S", "SQ", "SINV") and "VP" in sisters[position:]:
        return _Role(3, f"subject of {head}")
    if above == "NP" and position > 0 and head != _head(node):
        return _Role(3, f"{'apposition to' if kind == 'NP' else 'modifier of'} {head}")
    if kind in ("PP", "ADVP", "SBAR", "INTJ") and above in ("VP", "S"):
        return _Role(3, f"modifier of {head if above == 'VP' else 'the whole clause'}")
    return _Role(2, f"part of a larger {name}" if kind == above else f"{name} in the {whole}")


def _head(node: Tree) -> str:
    """A rough head word: a clause's verb, a noun phrase's last noun, or else the first word."""
    while children := [child for child in node.children if _has_words(child)]:
        if node.label.startswith("N"):
            nouns = [child for child in children if child.label.startswith(("NN", "PRP"))]
            node = nouns[-1] if nouns else children[0]
        else:
            verbs = (child for child in children if child.label.startswith("V"))
            node = next(verbs, children[0]) if node.label != "PP" else children[0]
    return node.word or ""


def _has_words(node: Tree) -> bool:
    if node.word is not None:
        return not is_mark(node.word)
    return any(map(_has_words, node.children))
