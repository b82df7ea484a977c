"""The trees that a user has corrected, and the Penn file that keeps them.

A correction belongs to its words and marks, and replaces the tree wherever exactly those stand as
a sentence. The file is the only copy: it is read again whenever it has changed, and a write
touches only the trees that it is about.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from grandma_lib.core.cache import atomic_write
from grandma_lib.core.decoding import TextFile
from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.core.files import File
from grandma_lib.trees.brackets import read_trees, without_remarks
from grandma_lib.trees.tree import ROOT, Tree
from grandma_lib.trees.treebank import ROOTS, as_said, without_roles

Tokens = tuple[str, ...]
_WAIT_SECONDS = 10  # for another explorer to finish its write


class _Entry(NamedTuple):
    """A tree, and the characters `start:end` that it takes in the file."""

    tree: Tree
    tokens: Tokens
    start: int
    end: int


class Corrections:
    """`trees` holds them by their tokens, and `text` is what the file holds.

    With no `path`, they last as long as the explorer.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = None if path is None else Path(path).expanduser().resolve()
        self.discarded: dict[Tokens, Tree] = {}  # undone or replaced since the explorer opened
        self._take("")
        self.refresh()

    def refresh(self) -> None:
        """Take in whatever another explorer or an editor has done to the file."""
        if self.path is None:
            return
        try:
            text = TextFile(File.at(self.path)).read() if self.path.exists() else ""
            if text != self.text:
                self._take(text)
        except (GrandmaError, OSError) as error:
            raise GrandmaError(
                f"The corrections in {str(self.path)!r} cannot be read. {error} The file has been "
                "left as it is: fix it in a text editor, or give another as `corrections`."
            ) from None

    def of_gold(self, gold: Tree) -> Tree:
        """A treebank's tree, or the correction of it."""
        return self.trees.get(tokens_of(gold), gold) if self.trees else gold

    def applied(self, parsed: Tree) -> Tree:
        """A text's tree, with the corrections in place of the parser's sentences."""
        if not self.trees:
            return parsed
        tokens = tuple(parsed.tokens())
        edges = edges_of(parsed)
        tops: list[Tree] = []
        first = 0
        while first < len(parsed.children):
            # A correction may have joined several sentences, so the longest that fits is taken.
            for last in range(len(parsed.children), first, -1):
                fits = edges[last] - edges[first] in self._lengths
                if fits and (found := self.trees.get(tokens[edges[first] : edges[last]])):
                    theirs = Tree(ROOT, parsed.children[first:last])
                    tops += _with_roles_of(theirs, rooted(as_said(found))).children
                    first = last
                    break
            else:
                tops.append(parsed.children[first])
                first += 1
        return replace(parsed, children=tuple(tops))

    def correct(self, parsed: Tree, shown: Tree, new: Tree, continued: bool = False) -> None:
        """Keep each sentence of `new` that differs from the tree that the user was `shown`.

        An edit that is `continued`, key by key, does not count its last state as discarded.
        """
        new = rooted(new)
        _require_same_tokens(shown.tokens(), new.tokens())
        parts = aligned(parsed, shown, new)
        with self._locked():
            _require_up_to_date(self.applied(parsed), shown)
            changes = {tokens_of(after): after for _, before, after in parts if before != after}
            self._save(changes, continued)

    def correct_gold(self, gold: Tree, shown: Tree, new: Tree, continued: bool = False) -> None:
        """Keep a new tree for a treebank's sentence. Its traces may change."""
        _require_same_tokens(tokens_of(shown), tokens_of(new))
        with self._locked():
            _require_up_to_date(self.of_gold(gold), shown)
            if rooted(new) != rooted(shown):
                self._save({tokens_of(gold): rooted(new)}, continued)

    def undo(self, tokens: Tokens) -> None:
        """Go back to the parser's tree, or to the treebank's."""
        with self._locked():
            self._save({tokens: None})

    def restore(self, tokens: Tokens) -> None:
        """Bring back a correction that was undone or replaced."""
        with self._locked():
            if earlier := self.discarded.get(tokens):
                self._save({tokens: earlier})
                if self.discarded[tokens] is earlier:  # it took the place of no other
                    del self.discarded[tokens]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Read the file, and let no other explorer write to it until the block ends."""
        if self.path is None:
            yield
            return
        try:
            with FileLock(self.path.with_name(f".{self.path.name}.lock"), _WAIT_SECONDS):
                self.refresh()
                yield
        except Timeout:
            raise GrandmaError(
                f"Another explorer is writing {self.path.name}. Try again."
            ) from None
        except OSError as error:
            raise GrandmaError(
                f"Cannot write {str(self.path)!r}: {error.strerror or error}. Make the file and "
                "its folder writable, and try again."
            ) from None

    def _save(self, changes: Mapping[Tokens, Tree | None], continued: bool = False) -> None:
        """Replace, add or remove some trees. Comments and the other trees stay as they are."""
        text = self.text
        unplaced = dict(changes)
        for entry in reversed(self._entries):
            if entry.tokens in changes:
                tree = unplaced.pop(entry.tokens, None)
                rest = text[entry.end :]
                text = text[: entry.start] + (f"{tree}{rest}" if tree else rest.removeprefix("\n"))
        for tree in filter(None, unplaced.values()):
            text += "\n" if text and not text.endswith("\n") else ""
            text += f"{tree}\n"
        if text == self.text:
            return
        if self.path:
            _write(self.path, text)
        if not continued:
            self.discarded |= {key: tree for key, tree in self.trees.items() if key in changes}
        self._take(text)

    def _take(self, text: str) -> None:
        trees = [rooted(tree) for tree in read_trees(text)]
        spans = zip(trees, _spans_of_trees(text), strict=True)
        self._entries = [_Entry(tree, tokens_of(tree), *span) for tree, span in spans]
        self.trees = {entry.tokens: entry.tree for entry in self._entries if entry.tokens}
        self._lengths = set(map(len, self.trees))
        self.text = text


def tokens_of(tree: Tree) -> Tokens:
    """The words and marks by which a correction is found. Traces are not among them."""
    return tuple(as_said(tree).tokens())


def rooted(tree: Tree) -> Tree:
    """The same sentences under ROOT, whatever their root was called and even if they had none."""
    return Tree(ROOT, tree.children if tree.label in ROOTS else (tree,))


def part_of(tree: Tree, start: int, end: int) -> Tree:
    """The root's children that start among the tokens `start:end`."""
    tops = zip(tree.children, edges_of(tree), strict=False)
    return Tree(ROOT, tuple(top for top, edge in tops if start <= edge < end))


def aligned(*trees: Tree) -> list[list[Tree]]:
    """Trees of the same tokens, side by side, cut wherever all of them end a sentence."""
    cuts = sorted(set.intersection(*(set(edges_of(tree)) for tree in trees)))
    return [[part_of(tree, *span) for tree in trees] for span in pairwise(cuts)]


def edges_of(tree: Tree) -> list[int]:
    """The token at which each of the root's children starts, and the one at which the last ends."""
    return list(accumulate((len(top.leaves()) for top in tree.children), initial=0))


def _with_roles_of(parsed: Tree, corrected: Tree) -> Tree:
    """A correction that names no roles takes the parser's, for the phrases that both have."""
    plain = without_roles(parsed)
    if plain == parsed or corrected != without_roles(corrected):
        return corrected
    pairs = zip(plain.spans(), parsed.spans(), strict=True)
    labels = {(bare.node.label, bare.start, bare.end): full.node.label for bare, full in pairs}

    def relabelled(node: Tree, start: int) -> Tree:
        edges = [start + edge for edge in edges_of(node)]
        label = labels.pop((node.label, start, edges[-1]), node.label)
        children = tuple(map(relabelled, node.children, edges))
        return replace(node, label=label, children=children)

    return relabelled(corrected, 0)


def _require_same_tokens(before: Sequence[str], after: Sequence[str]) -> None:
    for place, (old, new) in enumerate(zip_longest(before, after), 1):
        if old != new:
            theirs, yours = ("missing" if one is None else shortened(one) for one in (old, new))
            raise GrandmaError(
                f"This edit changes the words, so it was not saved: token {place} is {theirs} in "
                f"the sentence, but {yours} in your tree. Change only brackets, labels and tags."
            )


def _require_up_to_date(now: Tree, shown: Tree) -> None:
    if now != shown:
        raise GrandmaError(
            "Your tree was not saved, because this sentence has just been corrected in another "
            "explorer or in the file. Look at that tree, and then make your correction again."
        )


def _spans_of_trees(text: str) -> Iterator[tuple[int, int]]:
    """Where each tree starts and ends in a text whose brackets balance."""
    depth = 0
    start = 0
    blanked = without_remarks(text)
    # NLTK's way of writing a bracket in a word, which `read_trees` also accepts
    brackets = r"[()]" if blanked.count("(") == blanked.count(")") else r"(?<!\\)[()]"
    for bracket in re.finditer(brackets, blanked):
        start = start if depth else bracket.start()
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            yield start, bracket.end()


def _write(path: Path, text: str) -> None:
    """Replace the file at one stroke, once its new contents are on the disk."""
    if path.exists():
        path.open("ab").close()  # renaming over a read-only file would succeed, and this does not
    with atomic_write(path) as scratch:
        with scratch.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
