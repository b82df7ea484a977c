"""What differs between two trees of the same words, whatever their marks."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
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
    return [span._replace(start=before[span.start], end=before[span.end]) for span in tree.spans()]


def phrases(tree: Tree) -> Counter[Phrase]:
    """The labelled phrases that cover at least one word."""
    spans = (s for s in over_words(tree) if s.parent and s.node.children and s.start < s.end)
    return Counter((span.node.label, span.start, span.end) for span in spans)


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

    @property
    def boxed(self) -> list[set[int]]:
        """For each tree, the places in its pre-order of the phrases that the other lacks."""
        found = []
        for tree, other in ((self.a, self.b), (self.b, self.a)):
            extra = phrases(tree) - phrases(other)
            places = set()
            for place, (node, start, end, _) in enumerate(over_words(tree)):
                if node.children and extra[node.label, start, end] > 0:
                    extra[node.label, start, end] -= 1
                    places.add(place)
            found.append(places)
        return found

    @property
    def widened(self) -> set[int]:
        """The places in `b` of the smallest phrases around those of `a` that it lacks."""
        spans = [(place, s) for place, s in enumerate(over_words(self.b)) if s.node.children]
        return {
            next(place for place, s in reversed(spans) if s.start <= start and end <= s.end)
            for _, start, end in phrases(self.a) - phrases(self.b)
        }

    @property
    def change(self) -> float:
        """The share of all phrases that only one tree has, from 0 to 1."""
        a = phrases(self.a)
        b = phrases(self.b)
        return ((a - b).total() + (b - a).total()) / max(1, a.total() + b.total())

    @property
    def summary(self) -> str:
        """The most telling change, as in "grandma: object of eat -> vocative"."""
        if not self.change:
            return "The phrases are the same."
        a = _roles(self.a)
        b = _roles(self.b)
        words = words_of(self.a)
        only = phrases(self.a) - phrases(self.b) or phrases(self.b) - phrases(self.a)
        absent = (0, "no phrase")

        def interest(span: tuple[int, int]) -> tuple[int, ...]:
            ranks = a.get(span, absent)[0], b.get(span, absent)[0]
            return max(ranks) == 4, sum(ranks), span[1] - span[0], -span[0]

        moved = [s for s in a.keys() | b.keys() if a.get(s, absent)[1] != b.get(s, absent)[1]]
        start, end = max(moved, key=interest) if moved else next(iter(only))[1:]
        text = abridged(words[start:end])
        if not moved:
            return f"{text}: other labels over the same words"
        return f"{text}: {a.get((start, end), absent)[1]} -> {b.get((start, end), absent)[1]}"


def diff(a: Tree, b: Tree, titles: tuple[str, str] = ("", "")) -> Diff:
    """Compare two trees that have the same words.

    Args:
        a: One tree.
        b: Another, whose marks may differ.
        titles: A heading for each.

    Returns:
        The two side by side, with a `summary` of the most telling change.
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
    """Some words or, of many, the first and the last."""
    return " ".join(words if len(words) < 7 else [words[0], "…", words[-1]])


class _Family(NamedTuple):
    """What the children of one node have in common. It is worked out once for all of them."""

    parent: Tree
    head: str
    kinds: Counter[str]  # the children's labels, without function tags
    last_verb_phrase: int  # its place among them, or -1

    @classmethod
    def of(cls, parent: Tree) -> "_Family":
        kinds = [child.label.split("-")[0] for child in parent.children]
        last = max((place for place, kind in enumerate(kinds) if kind == "VP"), default=-1)
        return cls(parent, _head(parent), Counter(kinds), last)


def _roles(tree: Tree) -> dict[tuple[int, int], tuple[int, str]]:
    """For each run of words that is a node: its highest node's role, and how telling it is."""
    found: dict[tuple[int, int], tuple[int, str]] = {}
    families: dict[int, _Family] = {}
    children_seen: Counter[int] = Counter()
    for node, start, end, parent in over_words(tree):
        if parent is None:
            continue
        place = children_seen[id(parent)] % len(parent.children)
        children_seen[id(parent)] += 1
        if not place:
            families[id(parent)] = _Family.of(parent)
        has_role = node.label == "NP-VOC" or role_in(node.label)
        if start < end and ((start, end) not in found or has_role):
            found[start, end] = _role(node, place, families[id(parent)])
    return found


def _role(node: Tree, place: int, family: _Family) -> tuple[int, str]:
    parent, head, kinds, last_verb_phrase = family
    kind = node.label.split("-")[0]
    above = parent.label.split("-")[0]
    name = explain(node.label)
    whole = explain(parent.label).split(":")[0]
    if "VOC" in node.label:
        return 4, "vocative"
    if role := role_in(node.label):
        return 3, f"{role} of {head}" if role == "subject" else role
    if node.word is not None:
        return 1, f"{name} in the {whole}"
    if parent.label == ROOT:
        return 2, "a sentence of its own" if kinds.total() > 1 else f"one {name}"
    if kinds[kind] > 1 and kind == above and (kinds["CC"] or kinds["CONJP"]):
        return 3, f"one of {kinds[kind]} joined {name}s"
    if kind == "NP" and above in ("VP", "PP"):
        return 3, f"{'complement' if head.lower() in _LINKING else 'object'} of {head}"
    if kind == "NP" and above in ("S", "SQ", "SINV") and place < last_verb_phrase:
        return 3, f"subject of {head}"
    if above == "NP" and place and head != _head(node):
        return 3, f"{'apposition to' if kind == 'NP' else 'modifier of'} {head}"
    if kind in ("PP", "ADVP", "SBAR", "INTJ") and above in ("VP", "S"):
        return 3, f"modifier of {head if above == 'VP' else 'the whole clause'}"
    return 2, f"part of a larger {name}" if kind == above else f"{name} in the {whole}"


def _head(node: Tree) -> str:
    """A rough head word: a clause's verb, a noun phrase's last noun, or else the first word."""
    while children := [child for child in node.children if words_of(child)]:
        if node.label.startswith("N"):
            nouns = [child for child in children if child.label.startswith(("NN", "PRP"))]
            node = nouns[-1] if nouns else children[0]
        else:
            verbs = (child for child in children if child.label.startswith("V"))
            node = next(verbs, children[0]) if node.label != "PP" else children[0]
    return node.word or ""
