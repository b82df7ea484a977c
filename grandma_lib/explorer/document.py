"""The text that is open in the explorer: its switches, its trees, and the page that is on view."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from grandma_lib.core.errors import GrandmaError
from grandma_lib.explorer.corrections import Corrections, sentences_between, tokens_of
from grandma_lib.parsing.parser import Parser
from grandma_lib.show.switches import Switchboard
from grandma_lib.text.scanner import Token
from grandma_lib.text.tokens import Sentences, sentences, tokenize
from grandma_lib.trees.diff import words_of
from grandma_lib.trees.tree import ROOT, Tree
from grandma_lib.trees.treebank import plain_label

MAX_TOKENS = 3000
_SHOWN_WHOLE = 14  # words; a longer text is shown a sentence at a time


class Version(NamedTuple):
    """A page's tree and tokens, either as typed or as switched."""

    tree: Tree  # with the user's corrections
    original: Tree  # as the parser or the treebank gave it
    sentences: Sentences
    offset: int = 0  # how many tokens of the text come before the page

    @property
    def is_corrected(self) -> bool:
        """Whether the user has changed the tree."""
        return self.tree != self.original


class Page(NamedTuple):
    """One sentence of a text, or several if a switch has joined them."""

    words: range
    typed: Version
    edited: Version
    gold: Version | None = None  # only for a sentence of a treebank

    @property
    def is_switched(self) -> bool:
        """Whether a mark has been switched here."""
        return self.typed.sentences != self.edited.sentences

    @property
    def current(self) -> Version:
        """The version that the user sees and corrects. A gold tree fits only its own marks."""
        return self.gold if self.gold and not self.is_switched else self.edited


class Document:
    """One text. If it is given as a tree, it keeps that tree's tokens and is one sentence."""

    def __init__(
        self, source: str | Tree, parser: Parser, corrections: Corrections, is_gold: bool = True
    ) -> None:
        self.parser = parser
        self.corrections = corrections
        self.known = isinstance(source, Tree)  # whether the text is known to be one sentence
        self.gold = source if isinstance(source, Tree) and is_gold else None
        if isinstance(source, Tree):
            tokens = [Token(token) for token in tokens_of(source)]
            self.text = " ".join(token.text for token in tokens)
        else:
            tokens = tokenize(source)
            self.text = source
        self.board = Switchboard(tokens)
        self.word = 0  # the page that holds this word is on view
        self.folded: set[str] = set()
        self._hit: tuple[str, int, int] | None = None  # a label, over some of the typed tokens
        self._trees: dict[tuple[str, ...], Tree] = {}  # by each sentence's tokens

    def correct(self, page: Page, new: Tree, continued: bool = False) -> None:
        """Save a new tree in place of the page's current one."""
        version = page.current
        save = self.corrections.correct_gold if version is page.gold else self.corrections.correct
        save(version.original, version.tree, new, continued)

    def retyped(self, text: str) -> "Document":
        """A document for the edited text. It keeps the switches, and shows the first change."""
        new = Document(text, self.parser, self.corrections)
        pairs = zip(new.board.typed, self.board.typed, strict=False)
        unchanged = list(takewhile(lambda pair: pair[0] == pair[1], pairs))
        new.word = new.board.word_at(len(unchanged))
        if len(new.board.typed) <= MAX_TOKENS:
            new.board.adopt(self.board)
        if not self.known:
            remaining = set(map(tuple, sentences(new.board.typed)))
            new._trees = {key: tree for key, tree in self._trees.items() if key in remaining}
        return new

    def use(self, parser: Parser) -> None:
        """Change the parser, and keep the switches."""
        if parser != self.parser:
            self.parser = parser
            self._trees.clear()

    def highlight(self, tree: Tree, position: int) -> None:
        """Bring a hit into view: the node at this position in the pre-order of this text's tree."""
        node, start, end, _ = tree.spans()[position]
        self._hit = (plain_label(node.label), start, end)
        self.word = self.board.word_at(start)

    def highlighted(self, version: Version) -> set[int]:
        """The position of the hit in a page's tree, if it is there."""
        for position, (node, start, end, _) in enumerate(version.tree.spans()):
            if (plain_label(node.label), version.offset + start, version.offset + end) == self._hit:
                return {position}
        return set()

    def pages(self) -> list[Page]:
        """The text, cut wherever a sentence ends both as typed and as switched."""
        count = len(self.board.typed)
        if count > MAX_TOKENS:
            raise GrandmaError(f"{count:,} tokens are too many; paste up to {MAX_TOKENS:,}.")
        self.corrections.refresh()
        typed = self._parse(self.board.typed)
        edited = self._parse(self.board.edited)
        total = len(words_of(typed.tree))
        if self.known or total <= _SHOWN_WHOLE:
            gold = None
            if self.gold:
                corrected = self.corrections.apply_to_gold(self.gold)
                gold = Version(corrected, self.gold, typed.sentences)
            return [Page(range(max(1, total)), typed, edited, gold)]
        trees = (typed.tree, typed.original, edited.tree, edited.original)
        shared = set.intersection(*(set(_word_ends(tree)) for tree in trees))
        cuts = sorted(shared | {0})
        pages = zip(pairwise(cuts), _split(typed, cuts), _split(edited, cuts), strict=True)
        return [Page(range(*words), a, b) for words, a, b in pages]

    def _parse(self, tokens: Sequence[Token]) -> Version:
        split = [[token.text for token in tokens]] if self.known else sentences(tokens)
        if missing := [sentence for sentence in split if tuple(sentence) not in self._trees]:
            parsed = self.parser.trees([[sentence] for sentence in missing], self.known)
            self._trees |= zip(map(tuple, missing), parsed, strict=True)
        tops = (top for sentence in split for top in self._trees[tuple(sentence)].children)
        whole = Tree(ROOT, tuple(tops))
        return Version(self.corrections.apply(whole), whole, split)


def _word_ends(tree: Tree) -> list[int]:
    """How many words there are up to the end of each of the root's children."""
    return list(accumulate(len(words_of(top)) for top in tree.children))


def _split(whole: Version, cuts: list[int]) -> list[Version]:
    """Split a text into pages. The `cuts` are counted in words."""
    tops = list(zip(whole.original.children, _word_ends(whole.original), strict=True))
    starts = list(accumulate(map(len, whole.sentences), initial=0))
    versions = []
    offset = 0
    for first, last in pairwise(cuts):
        original = Tree(ROOT, tuple(top for top, end in tops if first < max(1, end) <= last))
        stop = offset + len(original.leaves())
        tree = sentences_between(whole.tree, offset, stop)
        parts = (
            sentence[max(0, offset - start) : max(0, stop - start)]
            for sentence, start in zip(whole.sentences, starts, strict=False)
        )
        versions.append(Version(tree, original, [part for part in parts if part], offset))
        offset = stop
    return versions
