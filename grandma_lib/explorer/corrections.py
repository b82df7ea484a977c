"""The trees that a user has corrected, and the Penn file that keeps them.

A correction belongs to its words and marks, and replaces the tree wherever exactly those form
a sentence. The file is the only copy: it is read again whenever it has changed, and a write
leaves all the other trees and the comments as they are.
"""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, pairwise, zip_longest
from pathlib import Path

from filelock import FileLock, Timeout

from grandma_lib.core.cache import atomic_write
from grandma_lib.core.decoding import TextFile
from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.core.files import File
from grandma_lib.trees.brackets import locate_trees, read_trees
from grandma_lib.trees.tree import ROOT, Tree
from grandma_lib.trees.treebank import under_root, without_roles, without_traces

Tokens = tuple[str, ...]
_WAIT_SECONDS = 10  # for another explorer to finish its write


class Corrections:
    """`trees` holds them by their tokens, and `text` is what the file holds.

    With no `path`, they last as long as the explorer.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = None if path is None else Path(path).expanduser().resolve()
        self.discarded: dict[Tokens, Tree] = {}  # undone or replaced since the explorer opened
        self._load("")
        self.refresh()

    def refresh(self) -> None:
        """Read the file again, in case another explorer or an editor has changed it."""
        if self.path is None:
            return
        try:
            text = TextFile(File.at(self.path)).read() if self.path.exists() else ""
            if text != self.text:
                self._load(text)
        except (GrandmaError, OSError) as error:
            raise GrandmaError(
                f"The corrections in {str(self.path)!r} cannot be read. {error} The file has been "
                "left as it is: fix it in a text editor, or give another as `corrections`."
            ) from None

    def apply_to_gold(self, gold: Tree) -> Tree:
        """A treebank's tree, or the correction of it."""
        return self.trees.get(tokens_of(gold), gold) if self.trees else gold

    def apply(self, parsed: Tree) -> Tree:
        """A text's tree, with the corrections in place of the parser's sentences."""
        if not self.trees:
            return parsed
        tokens = tuple(parsed.tokens())
        edges = sentence_edges(parsed)
        tops: list[Tree] = []
        first = 0
        while first < len(parsed.children):
            # A correction may have joined several sentences, so the longest that fits is taken.
            for last in range(len(parsed.children), first, -1):
                if edges[last] - edges[first] not in self._lengths:
                    continue
                if correction := self.trees.get(tokens[edges[first] : edges[last]]):
                    original = Tree(ROOT, parsed.children[first:last])
                    tops += _with_roles_of(original, without_traces(correction)).children
                    first = last
                    break
            else:
                tops.append(parsed.children[first])
                first += 1
        return replace(parsed, children=tuple(tops))

    def correct(self, parsed: Tree, shown: Tree, new: Tree, continued: bool = False) -> None:
        """Save each sentence of `new` that differs from the tree that the user was `shown`.

        If the edit is `continued` from the last keystroke, the tree that it replaces is not kept
        for restoring.
        """
        new = under_root(new)
        _require_same_tokens(shown.tokens(), new.tokens())
        parts = align_sentences(parsed, shown, new)
        with self._locked():
            _require_up_to_date(self.apply(parsed), shown)
            changes = {tokens_of(after): after for _, before, after in parts if before != after}
            self._save(changes, continued)

    def correct_gold(self, gold: Tree, shown: Tree, new: Tree, continued: bool = False) -> None:
        """Save a new tree for a treebank's sentence. Its traces may change."""
        _require_same_tokens(tokens_of(shown), tokens_of(new))
        with self._locked():
            _require_up_to_date(self.apply_to_gold(gold), shown)
            if under_root(new) != under_root(shown):
                self._save({tokens_of(gold): under_root(new)}, continued)

    def undo(self, tokens: Tokens) -> None:
        """Go back to the parser's tree, or to the treebank's."""
        with self._locked():
            self._save({tokens: None})

    def restore(self, tokens: Tokens) -> None:
        """Bring back a correction that was undone or replaced."""
        with self._locked():
            if earlier := self.discarded.get(tokens):
                self._save({tokens: earlier})
                if self.discarded[tokens] is earlier:  # it replaced no other correction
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
        pending = dict(changes)
        for old, start, end in reversed(list(locate_trees(text))):
            if tokens_of(old) in changes:
                tree = pending.pop(tokens_of(old), None)
                before = text[:start]
                after = text[end:]
                text = f"{before}{tree}{after}" if tree else before + after.removeprefix("\n")
        for tree in filter(None, pending.values()):
            if text and not text.endswith("\n"):
                text += "\n"
            text += f"{tree}\n"
        if text == self.text:
            return
        if self.path:
            _write(self.path, text)
        if not continued:
            self.discarded |= {key: tree for key, tree in self.trees.items() if key in changes}
        self._load(text)

    def _load(self, text: str) -> None:
        self.trees = {tokens_of(tree): under_root(tree) for tree in read_trees(text)}
        self.trees.pop((), None)  # a tree with no words corrects nothing
        self._lengths = set(map(len, self.trees))
        self.text = text


def tokens_of(tree: Tree) -> Tokens:
    """The words and marks by which a correction is found. Traces are not among them."""
    return tuple(without_traces(tree).tokens())


def sentences_between(tree: Tree, start: int, end: int) -> Tree:
    """The root's children that start among the tokens `start:end`."""
    tops = zip(tree.children, sentence_edges(tree), strict=False)
    return Tree(ROOT, tuple(top for top, edge in tops if start <= edge < end))


def align_sentences(*trees: Tree) -> list[list[Tree]]:
    """Trees of the same tokens, side by side, cut wherever all of them end a sentence."""
    cuts = sorted(set.intersection(*(set(sentence_edges(tree)) for tree in trees)))
    return [[sentences_between(tree, *span) for tree in trees] for span in pairwise(cuts)]


def sentence_edges(tree: Tree) -> list[int]:
    """The token at which each of the root's children starts, and the one at which the last ends."""
    return list(accumulate((len(top.leaves()) for top in tree.children), initial=0))


def _with_roles_of(parsed: Tree, corrected: Tree) -> Tree:
    """A correction that names no roles takes the parser's, for the phrases that both have."""
    plain = without_roles(parsed)
    if plain == parsed or corrected != without_roles(corrected):
        return corrected
    pairs = zip(plain.spans(), parsed.spans(), strict=True)
    labels = {(bare.node.label, bare.start, bare.end): full.node.label for bare, full in pairs}

    def relabel(node: Tree, start: int) -> Tree:
        edges = [start + edge for edge in sentence_edges(node)]
        label = labels.pop((node.label, start, edges[-1]), node.label)
        children = tuple(map(relabel, node.children, edges))
        return replace(node, label=label, children=children)

    return relabel(corrected, 0)


def _require_same_tokens(before: Sequence[str], after: Sequence[str]) -> None:
    for position, (old, new) in enumerate(zip_longest(before, after), 1):
        if old != new:
            theirs = "missing" if old is None else shortened(old)
            yours = "missing" if new is None else shortened(new)
            raise GrandmaError(
                f"This edit changes the words, so it was not saved: token {position} is {theirs} "
                f"in the sentence, but {yours} in your tree. Change only brackets, labels and tags."
            )


def _require_up_to_date(now: Tree, shown: Tree) -> None:
    if now != shown:
        raise GrandmaError(
            "Your tree was not saved, because this sentence has just been corrected in another "
            "explorer or in the file. Look at that tree, and then make your correction again."
        )


def _write(path: Path, text: str) -> None:
    """Replace the file in one step, once its new contents are on the disk."""
    if path.exists():
        path.open("ab").close()  # renaming over a read-only file would succeed, and this does not
    with atomic_write(path) as scratch:
        with scratch.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
