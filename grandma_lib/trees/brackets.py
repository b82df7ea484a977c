"""Read Penn-style bracketed trees, and say where the brackets fail."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import decode, existing, read_bytes
from grandma_lib.core.marks import unescape
from grandma_lib.trees.tree import ROOT, Tree

MAX_DEPTH = 250
# A whole leaf, an opening bracket with its label, a closing bracket, or a stray word.
_WORD = r"[^\s()]+(?:\xa0[^\s()]+)*"  # SST joins "8 1/2" with a no-break space
_PIECE = re.compile(rf"\(\s*([^\s()]+)\s+({_WORD})\s*\)|\(\s*([^\s()]*)|(\))|({_WORD})")


@dataclass
class _Open:
    label: str
    position: int
    children: list[Tree] = field(default_factory=list)


def read_trees(text: str) -> Iterator[Tree]:
    """Every tree in a text, such as a `.mrg` file. An unlabelled outer bracket becomes ROOT."""
    stack: list[_Open] = []
    for piece in _PIECE.finditer(text):
        tag, word, label, closing, stray = piece.groups()
        if stray:
            remedy = "Write each word as (TAG word), and a bracket in a word as -LRB- or -RRB-"
            raise _failure(text, piece.start(), f"{stray[:40]!r} has no tag of its own", remedy)
        if label is not None:
            if len(stack) == MAX_DEPTH:
                cause = f"the tree is more than {MAX_DEPTH} levels deep"
                raise _failure(text, piece.start(), cause, "Look for unclosed brackets")
            if stack and not label:
                remedy = "Name the phrase, or close the tree before it"
                raise _failure(text, piece.start(), "this '(' has no label", remedy)
            stack.append(_Open(label or ROOT, piece.start()))
            continue
        if not closing:
            node = Tree(tag, word=unescape(word))
        elif not stack:
            raise _failure(text, piece.start(), "this ')' closes nothing", "Remove it")
        else:
            last = stack.pop()
            if stack and not last.children:
                raise _failure(text, last.position, f"({last.label}) is empty", "Give it a word")
            node = Tree(last.label, tuple(last.children))
        if stack:
            stack[-1].children.append(node)
        else:
            yield node
    if stack:
        cause = f"'({stack[-1].label}' is never closed"
        raise _failure(text, stack[-1].position, cause, f"Add {len(stack)} more ')'")


def read_tree(text: str) -> Tree:
    """The one tree in a text."""
    trees = list(read_trees(text))
    if len(trees) != 1:
        raise GrandmaError(f"Found {len(trees)} trees; write exactly one, as (ROOT (S ...)).")
    return trees[0]


def read_mrg(path: str | Path) -> list[Tree]:
    """The trees of a Penn Treebank `.mrg` file, as they stand there."""
    found = existing(path, "treebank file")
    text = decode(read_bytes(found), found.name, [])
    if not text.strip():
        raise GrandmaError(f"{found.name} is empty. Give a file of bracketed trees.")
    try:
        return list(read_trees(re.sub(r"(?m)^\*x\*.*", "", text)))  # Penn's copyright lines
    except GrandmaError as error:
        raise GrandmaError(f"{found.name}: {error}") from None


def _failure(text: str, position: int, cause: str, remedy: str) -> GrandmaError:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return GrandmaError(f"Line {line}, column {column}: {cause}. {remedy}.")
