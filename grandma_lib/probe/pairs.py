"""Minimal pairs: reading a file of them, and scoring the parser on them."""

import re
from pathlib import Path

import pandas as pd

from grandma_lib.core.decoding import TextFile, text_file
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import File, existing_path
from grandma_lib.data.columns import need_columns
from grandma_lib.data.tables import fixed_table
from grandma_lib.parsing.parser import parse_all
from grandma_lib.text.marks import is_mark
from grandma_lib.text.tokens import tokenize
from grandma_lib.trees.diff import phrases, words_of
from grandma_lib.trees.tree import Tree

PAIRS = Path(__file__).with_name("pairs.tsv")
_REQUIRED = ["kind", "a", "b"]
_OPTIONAL = ["same", "reading_a", "reading_b", "expect_a", "expect_b"]


def words_in(text: str) -> list[str]:
    """The tokens of a text that are not marks."""
    return [token.text for token in tokenize(text) if not is_mark(token.text)]


def require_minimal_pair(a: str, b: str, file: str) -> None:
    """Refuse two sentences unless they differ in their marks, and in nothing else."""
    if a == b or not words_in(a) or words_in(a) != words_in(b):
        raise GrandmaError(
            f"{file}: {a!r} and {b!r} must have the same words, letter case and apostrophes "
            "included, and different marks. Change only the marks."
        )


def load_pairs(path: str | Path | None = None, *, encoding: str | None = None) -> pd.DataFrame:
    """Read minimal pairs: sentences with the same words and different marks.

    Args:
        path: A table with the columns `kind`, `a` and `b`. By default, the package's own
            model-labelled pairs.
        encoding: How the file's bytes are read. By default it is detected.

    Returns:
        A row for each pair.
    """
    path = PAIRS if path is None else existing_path(path, "file of pairs")
    table = commented_table(path, encoding, _REQUIRED, _OPTIONAL)
    pairs = table.reindex(columns=_REQUIRED + _OPTIONAL, fill_value="")
    for row in pairs.itertuples():
        require_minimal_pair(row.a, row.b, path.name)
        if row.same:
            require_minimal_pair(row.a, row.same, path.name)
        for expected in filter(None, (row.expect_a, row.expect_b)):
            inside = " ".join(words_in(expected.partition(": ")[2]))
            if not inside or f" {inside} " not in f" {' '.join(words_in(row.a))} ":
                raise GrandmaError(
                    f"{path.name}: write {expected!r} as 'LABEL: words of the pair'."
                )
    return pairs


def commented_table(
    path: Path, encoding: str | None, required: list[str], optional: list[str]
) -> pd.DataFrame:
    """A table with these columns. It skips comments, which start with "# "."""
    text = re.sub(r"(?m)^# .*", "", text_file(path, encoding).read())
    uncommented = TextFile(File.holding(text.encode(), path.name), "utf-8")
    table = fixed_table(uncommented, required + optional, "pairs")
    need_columns(table, required, path.name, f"Give it the columns {', '.join(required)}.")
    return table


def has_phrase(tree: Tree, expected: str) -> bool:
    """Whether a tree has a phrase written as "NP-VOC: grandma", or "NP|NML: ice cream"."""
    label, _, text = expected.partition(": ")
    words = words_of(tree)
    wanted = words_in(text)
    return any(
        name in label.split("|") and words[start:end] == wanted
        for name, start, end in phrases(tree)
    )


def parse_pairs(pairs: pd.DataFrame, parser: str | Path = "masc") -> pd.DataFrame:
    """Score a parser on minimal pairs.

    Args:
        pairs: A table from `load_pairs`.
        parser: As for `parse`.

    Returns:
        The pairs that expect a phrase. A pair is `right` if each tree has its own phrase, and
        lacks the other's.
    """
    pairs = pairs[(pairs["expect_a"] != "") | (pairs["expect_b"] != "")]
    sides = {}
    for own, other in ("ab", "ba"):
        trees = parse_all(pairs[own], parser=parser)
        rows = zip(trees, pairs[f"expect_{own}"], pairs[f"expect_{other}"], strict=True)
        sides[f"right_{own}"] = [
            (not wanted or has_phrase(tree, wanted)) and not has_phrase(tree, unwanted)
            for tree, wanted, unwanted in rows
        ]
    pairs = pairs.assign(**sides)
    return pairs.assign(right=pairs["right_a"] & pairs["right_b"])
