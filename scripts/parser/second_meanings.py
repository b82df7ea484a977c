"""Count the textbook ambiguities that have both their meanings among the first three readings.

    python scripts/parser/second_meanings.py [FILE]

Each row of the file is one meaning of a sentence, with the phrases that a tree must have, or must
not have, to express it. `|` separates alternatives. The twenty sentences of ambiguities.csv are a
test set: develop the ranking on other sentences.
"""

import sys
from pathlib import Path

import pandas as pd

import grandma_lib as gl
from grandma_lib.trees.diff import phrases, words_of

READINGS = 3


def expresses(tree: gl.Tree, conditions: str) -> bool:
    """Whether a tree meets conditions such as "NP: the man; not PP: up the street"."""
    words = words_of(tree)
    present = {(label, " ".join(words[start:end])) for label, start, end in phrases(tree)}
    for condition in conditions.split("; "):
        labels, texts = condition.removeprefix("not ").split(": ")
        wanted = {(label, text) for label in labels.split("|") for text in texts.split("|")}
        if bool(wanted & present) == condition.startswith("not "):
            return False
    return True


def rank_of(conditions: str, trees: list[gl.Tree]) -> int | None:
    """The rank, from 1, of the first tree that expresses a meaning."""
    return next((rank for rank, tree in enumerate(trees, 1) if expresses(tree, conditions)), None)


def main(path: Path) -> None:
    """Print the rank of each meaning, and the count for each parser."""
    meanings = pd.read_csv(path)
    for parser in ("base", "masc"):
        solved = 0
        for sentence, rows in meanings.groupby("sentence", sort=False):
            trees = [reading.tree for reading in gl.readings(str(sentence), READINGS, parser)]
            ranks = [rank_of(conditions, trees) for conditions in rows["phrases"]]
            solved += all(ranks)
            print(f"{parser}  {' '.join(str(rank or '-') for rank in ranks)}  {sentence}")
        print(f"{parser}: {solved} of {meanings['sentence'].nunique()}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("ambiguities.csv"))
