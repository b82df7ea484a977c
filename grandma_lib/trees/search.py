"""Searches over many trees. In each table, `text` is the tree's index in the list."""

import difflib
import re
import warnings
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import pandas as pd

from grandma_lib.core.errors import GrandmaError, GrandmaWarning, shortened
from grandma_lib.core.spreadsheets import csv_text
from grandma_lib.text.marks import KINDS, is_mark, kind_of
from grandma_lib.trees.constructions import PHRASES, RULES, constructions, ready_patterns
from grandma_lib.trees.diff import diff, over_words
from grandma_lib.trees.glossary import ROLES
from grandma_lib.trees.matching import matching_positions
from grandma_lib.trees.patterns import read_pattern
from grandma_lib.trees.pictures import Picture, concatenate, picture_of_trees
from grandma_lib.trees.tree import SILENT, Tree, require_trees

Row = tuple[Any, ...]
_ASK_FOR_ROLES = "If they come from parse_all, give it roles=True."
_CONTEXT = 6  # tokens on each side of a match
_ROLE = re.compile(rf"(?:-|\b(?!PRP))(?:{'|'.join(ROLES)})\b")  # PRP alone is the pronoun's tag


class Location(NamedTuple):
    """A node, by its position in its tree's pre-order."""

    tree: Tree
    position: int


class Hits(pd.DataFrame):
    """A table whose rows remember their nodes, however it is filtered or sorted."""

    _metadata = ["locations_of"]
    locations_of: dict[Row, list[Location]]  # rows can be equal, as for an NP over an NP

    @property
    def _constructor(self) -> type["Hits"]:
        return Hits

    @classmethod
    def from_rows(cls, rows: list[tuple[Row, Location]], columns: list[str]) -> "Hits":
        """Make the table from pairs of a row and its node."""
        hits = cls([row for row, _ in rows], columns=columns)
        hits.locations_of = {}
        for row, location in rows:
            hits.locations_of.setdefault(row, []).append(location)
        return hits

    def locations(self) -> list[Location]:
        """The node of each row."""
        try:
            rows = list(self.itertuples(index=False, name=None))
            cycles = {row: cycle(self.locations_of[row]) for row in rows}
            return [next(cycles[row]) for row in rows]
        except (AttributeError, KeyError):
            raise GrandmaError(
                "These hits have lost their trees. Filter or sort them, but change no column."
            ) from None

    def picture(self) -> Picture:
        """Each row's tree, with the match boxed."""
        pictures = [
            picture_of_trees([tree], [f"text {number}"], [{position}])
            for (tree, position), number in zip(self.locations(), self["text"], strict=True)
        ]
        whole = concatenate(pictures)
        whole.texts[".csv"] = lambda: csv_text(self)
        return whole


def search(trees: Iterable[Tree], pattern: str) -> pd.DataFrame:
    """Find nodes by their structure.

    Args:
        trees: The trees to search.
        pattern: A tgrep pattern, such as `NP < PP`: an NP with a child PP. Or a ready one,
            such as `@vocative` for those phrases, or `@splice_comma` for those commas.

    Returns:
        A row for each match, in its context. `text` is its tree's index in the list.
    """
    trees = require_trees(trees, "search")
    hits = matches(trees, pattern)
    if hits.empty and (hint := hint_for(trees, pattern, _ASK_FOR_ROLES)):
        warnings.warn(hint, GrandmaWarning, stacklevel=2)
    return hits


def matches(trees: Sequence[Tree], pattern: str) -> Hits:
    """Like `search`, but with no warning if nothing is found."""
    compiled = read_pattern(pattern, ready_patterns())
    rows = []
    for number, tree in enumerate(trees):
        if positions := matching_positions(tree, compiled):
            tokens = tree.tokens()
            spans = tree.spans()
            for position in positions:
                node, start, end, _ = spans[position]
                row = (number, node.label, *_context(tokens, start, end))
                rows.append((row, Location(tree, position)))
    return Hits.from_rows(rows, ["text", "label", "before", "match", "after"])


def names_a_role(pattern: str) -> bool:
    """Whether a pattern can match only in trees that have function tags, as NP-SBJ."""
    return bool(_ROLE.search(pattern))


def hint_for(trees: Sequence[Tree], pattern: str, if_no_roles: str = "") -> str:
    """A likely reason why a pattern found nothing, or "" if there is none."""
    labels = {span.node.label for tree in trees for span in tree.spans()}
    words = {token for tree in trees for token in tree.tokens()}
    if names_a_role(pattern) and not any(map(names_a_role, labels)):
        return f"No label in these trees has a role such as -SBJ. {if_no_roles}".strip()
    for name in re.findall(r'("[^"]*"|\w+) *(?:>(?!>)|\$)', pattern):
        if name.strip('"') in words - labels:
            return f"A word's parent is its tag, and it has no sisters. Start with (__ < {name})."
    bare = re.sub(r'/[^/]*/|"[^"]*"|[=@]\w+|i@', " ", pattern)
    for name in re.findall(r"[A-Za-z][\w$-]*", bare):
        if name in labels or name in words:
            continue
        problem = f"No label or word here is {shortened(name)}."
        similar = [ready for ready in PHRASES if ready[:3] == name.lower()[:3]]
        if ready := difflib.get_close_matches(name.lower(), similar, n=1, cutoff=0.5):
            return f"{problem} Try the ready pattern @{ready[0]}."
        if longer := sorted(label for label in labels if name.upper() in label.split("-")):
            remedy = f"as {longer[0]} would; or write /{name.upper()}/"
            return f"{problem} A name must match whole, {remedy}."
        if variants := sorted(word for word in words if word.lower() == name.lower()):
            return f"{problem} Capitals count: try {variants[0]}."
        if name.lower() == name:
            return f"{problem} Labels are in capitals, such as NP."
    return ""


def concordance(trees: Iterable[Tree], mark: str = ",") -> Hits:
    """List every use of a mark.

    Args:
        trees: The trees to search.
        mark: A mark, or a kind of mark such as "dash".

    Returns:
        A row for each use, with the largest phrases that meet at it. For a comma, semicolon, colon
        or dash, `construction` says what it is for, such as "list" or "splice".
    """
    if mark not in KINDS and not is_mark(mark):
        raise GrandmaError(
            f"{shortened(mark)} is not a mark. Give one, or a kind: {', '.join(KINDS)}."
        )

    def is_match(token: str) -> bool:
        return kind_of(token) == mark if mark in KINDS else token == mark

    rows = []
    for number, tree in enumerate(require_trees(trees, "concordance")):
        tokens = tree.tokens()
        if not any(map(is_match, tokens)):
            continue
        uses = constructions(tree) if (kind_of(mark) or mark) in RULES else {}
        spans = over_words(tree)
        phrases = [s for s in spans if s.is_phrase]
        leaves = [(i, span) for i, span in enumerate(spans) if span.node.word is not None]
        for i, (position, leaf) in enumerate(leaves):
            if leaf.node.label != SILENT and is_match(tokens[i]):
                closes = next((s.node.label for s in phrases if s.end == leaf.start), "")
                opens = next((s.node.label for s in phrases if s.start == leaf.start), "")
                within = [s.node.label for s in phrases if s.start < leaf.start < s.end]
                context = _context(tokens, i, i + 1)
                parts_of = within[-1] if within else ""
                row = (number, *context, closes, opens, parts_of, uses.get(position, ""))
                rows.append((row, Location(tree, position)))
    columns = ["text", "before", "mark", "after", "closes", "opens", "separates parts of"]
    return Hits.from_rows(rows, [*columns, "construction"])


def most_changed(kept: Sequence[Tree], stripped: Sequence[Tree]) -> pd.DataFrame:
    """Rank texts by how much stripping changes their trees.

    Args:
        kept: The trees with marks.
        stripped: The trees of the same texts without.

    Returns:
        A row for each text, with the share of its phrases that `change`, largest first.
    """
    kept = require_trees(kept, "most_changed")
    stripped = require_trees(stripped, "most_changed")
    if len(kept) != len(stripped):
        raise GrandmaError(
            f"There are {len(kept):,} trees with marks and {len(stripped):,} without. Give both "
            "trees of each text, in the same order."
        )
    pairs = [diff(a, b) for a, b in zip(kept, stripped, strict=True)]
    rows = [(i, " ".join(d.a.tokens()), d.change, d.summary) for i, d in enumerate(pairs)]
    table = pd.DataFrame(rows, columns=["text", "tokens", "change", "what changed"])
    return table.sort_values("change", ascending=False, kind="stable", ignore_index=True)


def _context(tokens: list[str], start: int, end: int) -> list[str]:
    before = tokens[max(0, start - _CONTEXT) : start]
    after = tokens[end : end + _CONTEXT]
    return [" ".join(part) for part in (before, tokens[start:end], after)]
