"""A column of the user's own trees: each must fit its text, and none may give its class away."""

import re
from dataclasses import replace

import pandas as pd

from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.data.columns import cell_text
from grandma_lib.text.marks import plain, unescape
from grandma_lib.text.repair import repair
from grandma_lib.trees.brackets import read_tree
from grandma_lib.trees.tree import Tree
from grandma_lib.trees.treebank import ROOTS, without_traces

_BLANK = "X"
_LEAK = 0.8  # the roots' labels give the class away if they fix this share of a baseline's errors
_SPELLINGS = {"``": '"', "''": '"', "‘": "'", "—": "--", "–": "--", "\\": ""}


def erase_labels(tree: Tree) -> Tree:
    """The same shape, with one label for every node."""
    return replace(tree, label=_BLANK, children=tuple(map(erase_labels, tree.children)))


def validate_trees(cells: list[object], frame: pd.DataFrame, rows: pd.Index) -> list[str]:
    """Each cell's tree in brackets, without its traces. `rows` are their positions in the file."""
    trees = []
    for cell, text, row in zip(cells, frame["text"], rows, strict=True):
        where = f"Row {row + 1} (counting from 1, below the header)"
        try:
            tree = without_traces(read_tree(cell_text(cell)))
        except GrandmaError as error:
            raise GrandmaError(f"{where} has no valid tree. {error}") from None
        words = " ".join(tree.tokens())
        if _letters(words) != _letters(text):
            raise GrandmaError(
                f"{where}: the tree's words are {shortened(words)}, but the text is "
                f"{shortened(text)}. Give each text its own tree, with its marks."
            )
        trees.append(tree)
    _refuse_leaks(trees, list(frame["label"]))
    return list(map(str, trees))


def _letters(text: str) -> str:
    """Normalise what a treebank spells differently: spaces, capitals, quotes and brackets."""
    text = unescape(repair(text))
    for spelling, usual in _SPELLINGS.items():
        text = text.replace(spelling, usual)
    return re.sub(r"\s", "", plain(text).replace('"', "''")).casefold()


def _refuse_leaks(trees: list[Tree], labels: list[str]) -> None:
    remedy = (
        f"A model would read the answer from the tree. Give those nodes one label, as {_BLANK}."
    )
    roots = pd.Series(list(map(_root_label, trees)))
    table = pd.crosstab(roots, pd.Series(labels))
    table = table[table.sum(axis=1) > 1]
    baseline_errors = table.sum().sum() - table.sum().max()  # always predicting the largest class
    errors_given_root = (table.sum(axis=1) - table.max(axis=1)).sum()
    if baseline_errors and errors_given_root <= (1 - _LEAK) * baseline_errors:
        shown = shortened(list(table.index))
        raise GrandmaError(f"The trees' root labels, {shown}, give the class away. {remedy}")
    names = {span.node.label for tree in trees for span in tree.spans()}
    numbers = sorted(filter(str.isdecimal, names))
    if len(numbers) > 1:
        raise GrandmaError(
            f"The trees' nodes have the labels {shortened(numbers)}, as SST's sentiments. {remedy}"
        )


def _root_label(tree: Tree) -> str:
    """The label of the first node under any wrapping ROOT."""
    while tree.label in ROOTS and len(tree.children) == 1:
        tree = tree.children[0]
    return tree.label
