"""Read Penn-style bracketed trees, and say where the brackets fail."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from grandma_lib.core.errors import GrandmaError
from grandma_lib.text.marks import unescape
from grandma_lib.trees.tree import ROOT, Tree

MAX_DEPTH = 250
_WORD = r"[^\s()]+(?:\xa0[^\s()]+)*"  # SST joins "8 1/2" with a no-break space
# A whole leaf, an opening bracket with its label, a closing bracket, or a stray word.
_TOKENS = r"\(\s*([^\s()]+)\s+({word})\s*\)|\(\s*([^\s()]*)|(\))|({word})"
_TOKEN = re.compile(_TOKENS.format(word=_WORD))
# NLTK reads a bracket after a backslash as part of the word. Penn's own files have no such rule.
_NLTK_TOKEN = re.compile(_TOKENS.format(word=r"(?:\\[()]|[^\s()]|\xa0)++"))
# What treebanks write between their trees. A # that is a word has a closing bracket after it.
_REMARK = re.compile(
    r"""^[ \t]* (?:\#|%%|;;|//|\*x\*) (?!\S*\)) .*   # a comment line, or Penn's copyright line
    | (?<=\)) [ \t]+ \# .*                          # a comment after a tree
    | ^/~?\* (?s:.*?) \*~?/                         # a block comment of CorpusSearch
    | ^[ \t]* <(\w+)[^<>\n]*> (?!\s*\() [^<>\n]* </\1>   # as <DATE>1996</DATE>
    | ^[ \t]* (?:<[^<>\n]*>[ \t]*)++ (?![^\s(]*\)) # markup that starts a line, as <S ID=1>
    | (?<=\)) [ \t]* </\w+>                         # markup that follows a tree
    """,
    re.MULTILINE | re.VERBOSE,
)


def without_remarks(text: str) -> str:
    """Blank out a treebank's comments and markup. Every tree keeps its line and its column."""
    return _REMARK.sub(lambda remark: re.sub(r"[^\n]", " ", remark[0]), text)


@dataclass
class _OpenBracket:
    label: str
    position: int
    children: list[Tree] = field(default_factory=list)


def read_trees(text: str, first_line: int = 1) -> Iterator[Tree]:
    """Every tree in a text, such as a `.mrg` file. An unlabelled outer bracket becomes ROOT."""
    return (tree for tree, _, _ in locate_trees(text, first_line))


def locate_trees(text: str, first_line: int = 1) -> Iterator[tuple[Tree, int, int]]:
    """Every tree in a text, with the start and the end of its characters."""
    text = without_remarks(text)

    def failure(position: int, cause: str, remedy: str) -> GrandmaError:
        line = text.count("\n", 0, position) + first_line
        column = position - text.rfind("\n", 0, position)
        return GrandmaError(f"Line {line}, column {column}: {cause}. {remedy}.")

    tokens = _NLTK_TOKEN if _has_nltk_escapes(text) else _TOKEN
    stack: list[_OpenBracket] = []
    for token in tokens.finditer(text):
        tag, word, label, closing, stray = token.groups()
        start = token.start()
        if stray:
            remedy = "Write each word as (TAG word), and a bracket in a word as -LRB- or -RRB-"
            raise failure(start, f"{stray[:40]!r} has no tag of its own", remedy)
        if label is not None:
            if len(stack) == MAX_DEPTH:
                cause = f"the tree is more than {MAX_DEPTH} levels deep"
                raise failure(start, cause, "Look for unclosed brackets")
            if stack and not label:
                remedy = "Name the phrase, or close the tree before it"
                raise failure(start, "this '(' has no label", remedy)
            stack.append(_OpenBracket(label or ROOT, start))
            continue
        if not closing:
            node = Tree(tag, word=unescape(word))
        elif not stack:
            raise failure(start, "this ')' closes nothing", "Remove it")
        else:
            phrase = stack.pop()
            start = phrase.position
            if stack and not phrase.children:
                raise failure(start, f"({phrase.label}) is empty", "Give it a word")
            node = Tree(phrase.label, tuple(phrase.children))
        if stack:
            stack[-1].children.append(node)
        else:
            yield node, start, token.end()
    if stack:
        cause = f"'({stack[-1].label}' is never closed"
        raise failure(stack[-1].position, cause, f"Add {len(stack)} more ')'")


def _has_nltk_escapes(text: str) -> bool:
    """Whether some brackets follow a backslash, and the others balance without them."""
    opening = text.count("\\(")
    closing = text.count("\\)")
    return bool(opening or closing) and text.count("(") - opening == text.count(")") - closing


def indented(tree: Tree, depth: int = 0) -> str:
    """A tree's brackets as treebanks lay them out, with a line for each child of a large phrase."""
    if not any(child.children for child in tree.children):
        return str(tree)
    margin = "\n" + "  " * (depth + 1)
    inside = "".join(margin + indented(child, depth + 1) for child in tree.children)
    return f"({tree.label}{inside})"


def read_tree(text: str) -> Tree:
    """Read one tree from brackets.

    Args:
        text: Penn-style brackets, such as "(NP (DT the) (NN dog))".

    Returns:
        The tree. An error gives the line and column at which the brackets fail.
    """
    trees = list(read_trees(text))
    if len(trees) != 1:
        raise GrandmaError(f"Found {len(trees)} trees; write exactly one, as (ROOT (S ...)).")
    return trees[0]
