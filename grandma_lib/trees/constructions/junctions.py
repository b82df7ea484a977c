"""A tree as the rules see it: phrases over words, with the marks in the gaps between the words.

Treebanks and parsers disagree on where to attach a mark, so the rules never look at that. They look
at the mark's *junction*: the lowest phrase that has words on both sides of it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from grandma_lib.text.marks import kind_of, plain
from grandma_lib.trees.tree import ROOT, SILENT, Tree
from grandma_lib.trees.treebank import UNSPOKEN, plain_label

TENSED = frozenset(["VBD", "VBZ", "VBP", "MD"])
CLAUSES = frozenset(["S", "SQ", "SBARQ", "SINV"])
NOUNS = frozenset(["NP", "NML", "NX", "NAC", "NN", "NNS", "NNP", "NNPS", "PRP", "CD", "QP"])
ADJECTIVES = frozenset(["ADJP", "JJ", "JJR", "JJS"])
ADVERBS = frozenset(["ADVP", "RB", "RBR"])
CONJUNCTIONS = frozenset(["CC", "CONJP"])
_SEPARATORS = frozenset("comma semicolon colon dash stop question exclamation ellipsis".split())


class MarkToken(NamedTuple):
    """A mark as it is written, with its position in `Tree.spans`."""

    position: int
    token: str
    tag: str
    kind: str


@dataclass(eq=False)
class Part:
    """A phrase or a tagged word, over the words `start:end`."""

    label: str  # without function tags
    start: int
    end: int = 0
    children: list[Part] = field(default_factory=list)
    parent: Part | None = None
    is_vocative: bool = False

    @cached_property
    def verb_tag(self) -> str:
        """The tag of the verb that heads a clause or a verb phrase, or "" if there is none."""
        if self.label.startswith("VB") or self.label in ("MD", "TO"):
            return self.label
        if self.label not in (*CLAUSES, "VP", "SBAR"):
            return ""
        own = (child for child in self.children if child.label not in (*CLAUSES, "SBAR"))
        inner = (child for child in self.children if child.label in CLAUSES)
        tags = (child.verb_tag for group in (own, inner) for child in group)
        return next(filter(None, tags), "")

    @property
    def is_top(self) -> bool:
        """Whether it is a whole sentence, or the root above the sentences."""
        return self.parent is None or self.parent.parent is None

    @property
    def is_predicate(self) -> bool:
        """Whether it is a tensed verb, or the phrase of one."""
        return self.label not in (*CLAUSES, "SBAR") and self.verb_tag in TENSED

    @property
    def is_imperative(self) -> bool:
        """Whether it is a verb phrase with a bare verb, as in a command."""
        return self.label == "VP" and self.verb_tag == "VB"

    @property
    def is_main_clause(self) -> bool:
        """Whether it could be a sentence: a statement, a question or a command."""
        if self.label in ("SQ", "SBARQ", "SINV"):
            return True
        if self.label in ("UCP", "FRAG", "S") and any(p.is_main_clause for p in self.children):
            return True
        return self.label == "S" and self.verb_tag in (*TENSED, "VB")


def has_clause(parts: Sequence[Part]) -> bool:
    """Whether some sister phrases include a main clause, or a subject with its predicate."""
    has_subject = False
    for part in parts:
        if part.is_main_clause or (has_subject and part.is_predicate):
            return True
        has_subject |= part.label in NOUNS
    return False


def head_of(segment: Sequence[Part]) -> Part:
    """The first of some phrases that is not an adverb, such as "left" in "then left"."""
    return next((part for part in segment if part.label not in ADVERBS), segment[0])


class Sentence:
    """The words of a tree, the marks before each, and the constructions found so far."""

    def __init__(self, tree: Tree) -> None:
        self.words: list[str] = []  # in lower case
        self.spellings: list[str] = []
        self.leaves: list[Part] = []
        self.gaps: dict[int, list[MarkToken]] = defaultdict(list)
        self.construction_at: dict[int, str] = {}  # by gap, for the marks classified so far
        self.opened: dict[int, set[tuple[str, str]]] = defaultdict(set)  # see `Junction.closes`
        self._nodes_seen = 0
        self.root = self._add(tree, None) or Part(ROOT, 0)

    def _add(self, node: Tree, parent: Part | None, is_spoken: bool = True) -> Part | None:
        position = self._nodes_seen
        self._nodes_seen += 1
        is_spoken = is_spoken and node.label not in UNSPOKEN
        part = Part(plain_label(node.label), len(self.words), parent=parent)
        part.is_vocative = "-VOC" in node.label
        if node.word is None:
            children = (self._add(child, part, is_spoken) for child in node.children)
            part.children = [child for child in children if child]
        elif kind := kind_of(node.word):
            if node.label != SILENT:
                self.gaps[part.start].append(MarkToken(position, node.word, node.label, kind))
        elif is_spoken:
            self.words.append(plain(node.word).lower())
            self.spellings.append(node.word)
            self.leaves.append(part)
        part.end = len(self.words)
        return part if part.start < part.end else None

    def junctions(self, kinds: Collection[str]) -> Iterator[Junction]:
        """The junction of each mark of these kinds, from left to right."""
        marks = [(at, mark) for at, gap in self.gaps.items() for mark in gap if mark.kind in kinds]
        return (Junction(self, at, mark) for at, mark in marks)

    def record(self, junction: Junction, construction: str) -> None:
        """Note a mark's construction, for the rules of the marks that follow."""
        self.construction_at[junction.at] = construction
        for part in (*junction.after[-1:], *junction.starting):
            self.opened[part.end].add((junction.kind, construction))

    def has(self, at: int, *kinds: str) -> bool:
        """Whether a mark of one of these kinds stands before the word `at`."""
        return any(mark.kind in kinds for mark in self.gaps.get(at, ()))

    def is_between_quotes(self, at: int) -> bool:
        """Whether one quotation ends and another begins before the word `at`, with a comma."""
        quotes = [plain(mark.token) for mark in self.gaps.get(at, ()) if mark.kind == "quote"]
        return self.has(at, "comma") and len(quotes) == 2 and quotes[0] == quotes[1]

    def is_break(self, at: int) -> bool:
        """Whether a separating mark, or an end of the text, stands before the word `at`."""
        marks = self.gaps.get(at, ())
        separated = any(mark.kind in _SEPARATORS and mark.tag != "HYPH" for mark in marks)
        return separated or not 0 < at < len(self.words)

    def segments(self, parts: Sequence[Part]) -> list[list[Part]]:
        """Sister phrases, cut wherever a separating mark stands between two."""
        segments: list[list[Part]] = []
        for part in parts:
            if not segments or self.is_break(part.start):
                segments.append([])
            segments[-1].append(part)
        return segments


class Junction:
    """A mark and its surroundings.

    Attributes:
        at: The number of words before the mark.
        parent: The lowest phrase that has words on both sides of it.
        left, right: The children of `parent` on each side. Both are empty at an end of the text.
    """

    def __init__(self, sentence: Sentence, at: int, mark: MarkToken | None = None) -> None:
        self.sentence = sentence
        self.at = at
        self.position, self.token, self.tag, self.kind = mark or (-1, "", "", "")
        self.parent = sentence.root
        self.left: list[Part] = []
        self.right: list[Part] = []
        if 0 < at < len(sentence.words):
            part = sentence.leaves[at]
            while part.parent and part.parent.start == at:
                part = part.parent
            self.parent = part.parent or part
            split = self.parent.children.index(part)
            self.left = self.parent.children[:split]
            self.right = self.parent.children[split:]

    @cached_property
    def before(self) -> list[Part]:
        """The part of `left` since the previous mark among them."""
        return self.sentence.segments(self.left)[-1] if self.left else []

    @cached_property
    def after(self) -> list[Part]:
        """The part of `right` up to the next mark among them."""
        return self.sentence.segments(self.right)[0] if self.right else []

    @cached_property
    def run_before(self) -> range:
        """The words since the previous separating mark, whatever the tree says."""
        starts = (at for at in reversed(range(self.at)) if self.sentence.is_break(at))
        return range(next(starts, 0), self.at)

    @cached_property
    def run_after(self) -> range:
        """The words up to the next separating mark, whatever the tree says."""
        last = len(self.sentence.words)
        ends = (at for at in range(self.at + 1, last) if self.sentence.is_break(at))
        return range(self.at, next(ends, last))

    @cached_property
    def ending(self) -> list[Part]:
        """The phrases that end at the mark, the largest first."""
        part = self.sentence.leaves[self.at - 1] if self.at else None
        phrases = []
        while part and part.end == self.at:
            phrases.append(part)
            part = part.parent
        return phrases[::-1]

    @cached_property
    def starting(self) -> list[Part]:
        """The phrases that start at the mark, the largest first."""
        phrases = self.right[:1]
        while phrases and phrases[-1].children:
            phrases.append(phrases[-1].children[0])
        return phrases

    @property
    def previous(self) -> str:
        """The label of the sister on the left, or ""."""
        return self.left[-1].label if self.left else ""

    @property
    def next(self) -> str:
        """The label of the sister on the right, or ""."""
        return self.right[0].label if self.right else ""

    @property
    def has_bare_clause(self) -> bool:
        """Whether a subordinate clause follows that has no word such as "that" to introduce it."""
        return self.next == "SBAR" and self.right[0].children[0].is_main_clause

    def word(self, offset: int) -> str:
        """The word after the mark for 0, the word before it for -1, and so on; or ""."""
        at = self.at + offset
        return self.sentence.words[at] if 0 <= at < len(self.sentence.words) else ""

    def word_tag(self, offset: int) -> str:
        """The tag of `word(offset)`."""
        return self.sentence.leaves[self.at + offset].label if self.word(offset) else ""

    def words(self, run: range) -> list[str]:
        """Some of the words."""
        return self.sentence.words[run.start : run.stop]

    def text(self, run: range) -> str:
        """Some of the words, with spaces between them."""
        return " ".join(self.words(run))

    def tags(self, run: range) -> list[str]:
        """The tags of some of the words."""
        return [leaf.label for leaf in self.sentence.leaves[run.start : run.stop]]

    def closes(self, construction: str) -> bool:
        """Whether an earlier mark of this kind and construction began a phrase that ends here."""
        return (self.kind, construction) in self.sentence.opened.get(self.at, ())


Rules = list[tuple[str, Callable[[Junction], bool]]]  # a mark gets the first name whose rule holds
