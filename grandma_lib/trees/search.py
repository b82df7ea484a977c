"""Questions over many trees. In each table, `text` is the tree's place in the list."""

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
from grandma_lib.trees.matching import Matcher
from grandma_lib.trees.patterns import read_pattern
from grandma_lib.trees.pictures import Picture, joined, picture_of_trees
from grandma_lib.trees.tree import SILENT, Tree, require_trees

_CONTEXT = 6
_ROLE = re.compile(rf"(?:-|\b(?!PRP))(?:{'|'.join(ROLES)})\b")  # PRP alone is the pronoun's tag


class Spot(NamedTuple):
    """A node, by its place in its tree's pre-order."""

    tree: Tree
    place: int


class Hits(pd.DataFrame):
    """A table whose rows remember their nodes, however it is filtered or sorted."""

    _metadata = ["spot_of"]
    spot_of: dict[tuple[Any, ...], list[Spot]]  # rows can be alike, as for an NP over an NP

    @property
    def _constructor(self) -> type["Hits"]:
        return Hits

    @classmethod
    def of(cls, found: list[tuple[tuple[Any, ...], Spot]], columns: list[str]) -> "Hits":
        """From each row and its node."""
        hits = cls([row for row, _ in found], columns=columns)
        hits.spot_of = {}
        for row, spot in found:
            hits.spot_of.setdefault(row, []).append(spot)
        return hits

    def spots(self) -> list[Spot]:
        """The node of each row."""
        try:
            rows = list(self.itertuples(index=False, name=None))
            in_turn = {row: cycle(self.spot_of[row]) for row in rows}
            return [next(in_turn[row]) for row in rows]
        except (AttributeError, KeyError):
            raise GrandmaError(
                "These hits have lost their trees. Filter or sort them, but change no column."
            ) from None

    def picture(self) -> Picture:
        """Each row's tree, with the match boxed."""
        pictures = [
            picture_of_trees([tree], [f"text {number}"], [{place}])
            for (tree, place), number in zip(self.spots(), self["text"], strict=True)
        ]
        whole = joined(pictures)
        whole.texts[".csv"] = lambda: csv_text(self)
        return whole


def search(trees: Iterable[Tree], pattern: str) -> pd.DataFrame:
    """Find nodes by their structure.

    Args:
        trees: The trees to search.
        pattern: A tgrep pattern, such as `NP < PP`: an NP with a child PP. Or a ready one,
            such as `@vocative` for those phrases, or `@splice_comma` for those commas.

    Returns:
        A row for each match, in its context. `text` is its tree's place in the list.
    """
    trees = require_trees(trees, "search")
    hits = matches(trees, pattern)
    if hits.empty and (hint := hint_for(trees, pattern)):
        warnings.warn(hint, GrandmaWarning, stacklevel=2)
    return hits


def matches(trees: Sequence[Tree], pattern: str) -> Hits:
    """`search`, with no word on a pattern that finds nothing."""
    wanted = read_pattern(pattern, ready_patterns())
    found = []
    for number, tree in enumerate(trees):
        matcher = Matcher(tree)
        if places := matcher.places(matcher.nodes(wanted)):
            tokens = tree.tokens()
            spans = tree.spans()
            for place in places:
                node, start, end, _ = spans[place]
                row = (number, node.label, *_context(tokens, start, end))
                found.append((row, Spot(tree, place)))
    return Hits.of(found, ["text", "label", "before", "match", "after"])


def names_a_role(pattern: str) -> bool:
    """Whether a pattern can match only in trees that have function tags, as NP-SBJ."""
    return bool(_ROLE.search(pattern))


def hint_for(trees: Sequence[Tree], pattern: str) -> str:
    """Why a pattern may have found nothing: it names what is neither a label nor a word here."""
    labels = {span.node.label for tree in trees for span in tree.spans()}
    words = {token for tree in trees for token in tree.tokens()}
    if names_a_role(pattern) and not any(map(names_a_role, labels)):
        return "These trees have no roles. If they come from parse_all, give it roles=True."
    for name in re.findall(r'("[^"]*"|\w+) *(?:>(?!>)|\$)', pattern):
        if name.strip('"') in words - labels:
            return f"A word's parent is its tag, and it has no sisters. Start with (__ < {name})."
    bare = re.sub(r'/[^/]*/|"[^"]*"|[=@]\w+|i@', " ", pattern)
    for name in re.findall(r"[A-Za-z][\w$-]*", bare):
        if name in labels or name in words:
            continue
        said = f"No label or word here is {shortened(name)}."
        ready = [one for one in PHRASES if one.startswith(name.lower()[:3]) and len(name) > 2]
        if ready := difflib.get_close_matches(name.lower(), ready, n=1, cutoff=0.5):
            return f"{said} Try the ready pattern @{ready[0]}."
        if longer := sorted(label for label in labels if name.upper() in label.split("-")):
            return (
                f"{said} A name must match whole, as {longer[0]} would; or write /{name.upper()}/."
            )
        if spelt := sorted(word for word in words if word.lower() == name.lower()):
            return f"{said} Capitals count: try {spelt[0]}."
        if name.lower() == name:
            return f"{said} Labels are in capitals, such as NP."
    return ""


def concordance(trees: Iterable[Tree], mark: str = ",") -> pd.DataFrame:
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

    def is_wanted(token: str) -> bool:
        return kind_of(token) == mark if mark in KINDS else token == mark

    found = []
    for number, tree in enumerate(require_trees(trees, "concordance")):
        tokens = tree.tokens()
        if not any(map(is_wanted, tokens)):
            continue
        uses = constructions(tree) if (kind_of(mark) or mark) in RULES else {}
        spans = over_words(tree)
        phrases = [s for s in spans if s.parent and s.node.children and s.start < s.end]
        leaves = [(place, span) for place, span in enumerate(spans) if span.node.word is not None]
        for i, (place, leaf) in enumerate(leaves):
            if leaf.node.label != SILENT and is_wanted(tokens[i]):
                closes = next((s.node.label for s in phrases if s.end == leaf.start), "")
                opens = next((s.node.label for s in phrases if s.start == leaf.start), "")
                within = [s.node.label for s in phrases if s.start < leaf.start < s.end]
                context = _context(tokens, i, i + 1)
                parts_of = within[-1] if within else ""
                row = (number, *context, closes, opens, parts_of, uses.get(place, ""))
                found.append((row, Spot(tree, place)))
    columns = ["text", "before", "mark", "after", "closes", "opens", "separates parts of"]
    return Hits.of(found, [*columns, "construction"])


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
    parts = tokens[max(0, start - _CONTEXT) : start], tokens[start:end], tokens[end:][:_CONTEXT]
    return [" ".join(part) for part in parts]
