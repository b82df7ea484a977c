"""How much F1 a parser loses, on each kind of phrase, when one kind of mark is removed."""

import numpy as np
import pandas as pd

from grandma_lib.parsing.parser import Parser, parse_like
from grandma_lib.text.marks import is_mark, kind_of
from grandma_lib.trees.scoring import Score, score_trees
from grandma_lib.trees.tree import Tree

# MASC leaves most brackets outside its trees, so they cannot be scored.
KINDS = ["comma", "stop", "question", "exclamation", "colon", "semicolon", "dash", "quote"]
KINDS += ["ellipsis"]
PHRASES = ["S", "SBAR", "NP", "VP", "PP", "ADJP", "ADVP", "PRN", "INTJ", "SQ"]
DRAWS = 1000


def without(tree: Tree, kind: str) -> Tree:
    """A tree without one kind of mark, or without "all marks"."""
    if kind == "all marks":
        return tree.without(lambda node: is_mark(node.word or ""))
    return tree.without(lambda node: kind_of(node.word or "") == kind)


def over_words(parser: Parser, gold: list[Tree]) -> Score:
    """No mark counts in this score, so it means the same whichever marks the parser saw."""
    return score_trees(map(Tree.pruned, gold), map(Tree.pruned, parse_like(gold, parser)))


def resampled_f1(score: Score, phrase: str, draws: np.ndarray) -> np.ndarray:
    """F1 for each row of `draws`, which says how often each sentence is counted."""
    counts = score.counts if phrase == "all" else score.counts[score.counts["label"] == phrase]
    weights = draws[:, counts["tree"]]
    return 200 * (weights @ counts["matched"]) / (weights @ (counts["gold"] + counts["predicted"]))


def losses(parser: Parser, gold: list[Tree]) -> pd.DataFrame:
    """Points lost over all sentences, with a paired bootstrap over sentences."""
    chances = np.full(len(gold), 1 / len(gold))
    resamples = np.random.default_rng(0).multinomial(len(gold), chances, DRAWS)
    draws = np.vstack([np.ones(len(gold)), resamples])  # first the corpus as it is
    base = over_words(parser, gold)
    sizes = base.by_label.set_index("label")["gold"].to_dict() | {"all": base.counts["gold"].sum()}
    rows = []
    for kind in ["all marks", *KINDS]:
        reduced = [without(tree, kind) for tree in gold]
        touched = sum(a != b for a, b in zip(reduced, gold, strict=True))
        score = over_words(parser, reduced)
        for phrase in ["all", *PHRASES]:
            lost = resampled_f1(base, phrase, draws) - resampled_f1(score, phrase, draws)
            interval = np.quantile(lost[1:], [0.025, 0.975])
            rows.append([kind, touched, phrase, sizes[phrase], lost[0], *interval])
    columns = ["removed", "sentences", "phrase", "phrases", "lost", "low", "high"]
    return pd.DataFrame(rows, columns=columns).sort_values("lost", ascending=False)
