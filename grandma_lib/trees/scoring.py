"""How well trees agree with gold trees, counted as EVALB does with Collins's settings."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, compress, zip_longest

import pandas as pd

from grandma_lib.core.errors import GrandmaError, GrandmaWarning, counted, shortened
from grandma_lib.text.marks import plain
from grandma_lib.trees.diff import Phrase
from grandma_lib.trees.tree import Tree, require_trees
from grandma_lib.trees.treebank import ROOTS, plain_label, without_traces

_IGNORED_TAGS = frozenset([",", ":", "``", "''", '"', "."])  # MASC tags most quotes "
_MAX_NAMED = 5  # how many of the trees that are left out a message names
COUNTS = ["gold", "predicted", "matched"]


@dataclass(frozen=True, repr=False)
class Score:
    """Labelled precision, recall and F1, each from 0 to 1.

    Attributes:
        counts: A row for each tree and label: its `gold`, `predicted` and `matched` phrases.
        trees: How many trees were compared.
        left_out: The indices of the trees whose words differ from those of their gold trees.
    """

    counts: pd.DataFrame
    trees: int
    left_out: tuple[int, ...] = ()

    def __repr__(self) -> str:
        rest = f", with {len(self.left_out):,} left out" if self.left_out else ""
        return (
            f"Precision {100 * self.precision:.2f}, recall {100 * self.recall:.2f}, "
            f"F1 {100 * self.f1:.2f}, on {counted(self.trees, 'tree')}{rest}"
        )

    @property
    def precision(self) -> float:
        """The share of the predicted phrases that are correct."""
        return float(self.counts["matched"].sum() / max(1, self.counts["predicted"].sum()))

    @property
    def recall(self) -> float:
        """The share of the gold phrases that were found."""
        return float(self.counts["matched"].sum() / max(1, self.counts["gold"].sum()))

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        gold, predicted, matched = self.counts[COUNTS].sum()
        return float(2 * matched / max(1, gold + predicted))

    @property
    def by_label(self) -> pd.DataFrame:
        """A row for each label, the commonest first."""
        table = _with_rates(self.counts.groupby("label")[COUNTS].sum())
        return table.sort_values("gold", ascending=False, kind="stable", ignore_index=True)

    @property
    def by_tree(self) -> pd.DataFrame:
        """A row for each tree, in order."""
        sums = self.counts.groupby("tree")[COUNTS].sum()
        every = pd.RangeIndex(self.trees + len(self.left_out), name="tree")
        return _with_rates(sums.reindex(every, fill_value=0))


def score_trees(gold: Iterable[Tree], predicted: Iterable[Tree]) -> Score:
    """Score trees against gold trees of the same words, by EVALB's conventions.

    A phrase is correct if its label, first word and last word all match. The root, traces, function
    tags and the marks tagged , : . `` '' and " do not count, and PRT counts as ADVP. A tree whose
    words differ from its gold tree's is left out, with a warning.

    Args:
        gold: The trees that are taken to be correct.
        predicted: A tree for each, in the same order. Marks that do not count may be missing.

    Returns:
        The `precision`, `recall` and `f1`, and the tables `by_label` and `by_tree`.
    """
    gold = require_trees(gold, "score_trees")
    predicted = require_trees(predicted, "score_trees")
    if len(gold) != len(predicted) or not gold:
        raise GrandmaError(
            f"There are {len(gold):,} gold trees and {len(predicted):,} predicted ones. "
            "Give one predicted tree for each gold tree, and at least one."
        )
    rows = []
    mismatches = {}
    for number, pair in enumerate(zip(gold, predicted, strict=True)):
        try:
            expected, actual = _phrases_of_pair(*pair, number)
        except GrandmaError as difference:
            mismatches[number] = str(difference)
            continue
        tallies = [
            Counter(label for label, _, _ in phrases.elements())
            for phrases in (expected, actual, expected & actual)
        ]
        for label in sorted(tallies[0] | tallies[1]):
            rows.append((number, label, *(tally[label] for tally in tallies)))
    first = " ".join(list(mismatches.values())[:_MAX_NAMED])
    if len(mismatches) > len(gold) / 2:
        raise GrandmaError(
            f"The words differ in {len(mismatches):,} of {counted(len(gold), 'tree')}. {first} "
            "Parse the gold trees' own tokens, in order; to score without marks, give pruned() "
            "trees."
        )
    if mismatches:
        note = f"Left out {counted(len(mismatches), 'tree')} whose words differ. {first}"
        warnings.warn(note, GrandmaWarning, stacklevel=2)
    counts = pd.DataFrame(rows, columns=["tree", "label", *COUNTS])
    return Score(counts, len(gold) - len(mismatches), tuple(mismatches))


def _phrases_of_pair(gold: Tree, predicted: Tree, number: int) -> list[Counter[Phrase]]:
    gold = without_traces(gold)
    predicted = without_traces(predicted)
    gold_tokens = [plain(token).lower() for token in gold.tokens()]
    predicted_tokens = [plain(token).lower() for token in predicted.tokens()]
    gold_mask = [leaf.label not in _IGNORED_TAGS for leaf in gold.leaves()]
    if gold_tokens == predicted_tokens:  # the gold tags decide, so a wrong tag shifts no phrase
        return [_phrases(gold, gold_mask), _phrases(predicted, gold_mask)]
    predicted_mask = [leaf.label not in _IGNORED_TAGS for leaf in predicted.leaves()]
    expected = list(compress(gold_tokens, gold_mask))
    actual = list(compress(predicted_tokens, predicted_mask))
    if expected != actual:
        at = next(i for i, (a, b) in enumerate(zip_longest(expected, actual)) if a != b)
        raise GrandmaError(
            f"Tree {number + 1} (counting from 1) has {shortened(' '.join(expected[at : at + 3]))} "
            f"from word {at + 1} in gold, but {shortened(' '.join(actual[at : at + 3]))} as "
            "predicted."
        )
    return [_phrases(gold, gold_mask), _phrases(predicted, predicted_mask)]


def _phrases(tree: Tree, mask: list[bool]) -> Counter[Phrase]:
    """The phrases that are scored, with their ends counted in the tokens that `mask` keeps."""
    before = [0, *accumulate(mask)]
    phrases: Counter[Phrase] = Counter()
    for node, start, end, _ in tree.spans():
        label = plain_label(node.label)
        if node.children and label not in ROOTS and before[start] < before[end]:
            phrases["ADVP" if label == "PRT" else label, before[start], before[end]] += 1
    return phrases


def _with_rates(sums: pd.DataFrame) -> pd.DataFrame:
    return sums.assign(
        precision=sums["matched"] / sums["predicted"],
        recall=sums["matched"] / sums["gold"],
        f1=2 * sums["matched"] / (sums["gold"] + sums["predicted"]),
    ).reset_index()
