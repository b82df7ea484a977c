"""Questions over many trees. In each table, `text` is the tree's place in the list."""

from collections.abc import Iterable, Sequence

import pandas as pd

from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.core.marks import KINDS, is_mark, kind_of
from grandma_lib.trees.diff import diff, over_words
from grandma_lib.trees.tree import Tree

_CONTEXT = 6


def search(trees: Iterable[Tree], pattern: str) -> pd.DataFrame:
    """Find nodes by their structure.

    Args:
        trees: The trees to search.
        pattern: A tgrep pattern, such as `NP < PP`: an NP with a child PP.

    Returns:
        A row for each match, in its context. `text` is its tree's place in the list.
    """
    from nltk import tgrep
    from nltk.tree import ParentedTree

    rows = []
    try:
        matches = tgrep.tgrep_compile(pattern)
        for number, tree in enumerate(trees):
            tokens = tree.tokens()
            parented = ParentedTree.convert(tree.to_nltk())
            for node, span in zip(parented.subtrees(), tree.spans(), strict=True):
                if matches(node) or (span.node.word and matches(span.node.word)):
                    rows.append((number, node.label(), *_context(tokens, span.start, span.end)))
    except Exception as error:  # pyparsing's, re's and tgrep's own, some only on first use
        raise GrandmaError(
            f"{shortened(pattern)} is not a tgrep pattern ({str(error)[-60:]}). Try NP < PP, or "
            '/^VB/ . RB; put a mark in quotes, as in NP . ",".'
        ) from None
    return pd.DataFrame(rows, columns=["text", "label", "before", "match", "after"])


def concordance(trees: Iterable[Tree], mark: str = ",") -> pd.DataFrame:
    """List every use of a mark.

    Args:
        trees: The trees to search.
        mark: A mark, or a kind of mark such as "dash".

    Returns:
        A row for each use, with the largest phrases that meet at it.
    """
    if mark not in KINDS and not is_mark(mark):
        raise GrandmaError(
            f"{shortened(mark)} is not a mark. Give one, or a kind: {', '.join(KINDS)}."
        )
    rows = []
    for number, tree in enumerate(trees):
        tokens = tree.tokens()
        spans = over_words(tree)
        phrases = [s for s in spans if s.parent and s.node.children and s.start < s.end]
        for place, leaf in enumerate(span for span in spans if span.node.word is not None):
            if mark in (tokens[place], kind_of(tokens[place])):
                closes = next((s.node.label for s in phrases if s.end == leaf.start), "")
                opens = next((s.node.label for s in phrases if s.start == leaf.start), "")
                within = [s.node.label for s in phrases if s.start < leaf.start < s.end]
                context = _context(tokens, place, place + 1)
                rows.append((number, *context, closes, opens, within[-1] if within else ""))
    columns = ["text", "before", "mark", "after", "closes", "opens", "separates parts of"]
    return pd.DataFrame(rows, columns=columns)


def most_changed(kept: Sequence[Tree], stripped: Sequence[Tree]) -> pd.DataFrame:
    """Rank texts by how much stripping changes their trees.

    Args:
        kept: The trees with marks.
        stripped: The trees of the same texts without.

    Returns:
        A row for each text, with the share of its phrases that `change`, largest first.
    """
    pairs = [diff(a, b) for a, b in zip(kept, stripped, strict=True)]
    rows = [(i, " ".join(d.a.tokens()), d.change, d.summary) for i, d in enumerate(pairs)]
    table = pd.DataFrame(rows, columns=["text", "tokens", "change", "what changed"])
    return table.sort_values("change", ascending=False, kind="stable", ignore_index=True)


def _context(tokens: list[str], start: int, end: int) -> list[str]:
    parts = tokens[max(0, start - _CONTEXT) : start], tokens[start:end], tokens[end:][:_CONTEXT]
    return [" ".join(part) for part in parts]
