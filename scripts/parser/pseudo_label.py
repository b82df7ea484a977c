"""Write a parser's most confident trees of raw text, for self-training with `train.py --also`.

python scripts/parser/pseudo_label.py CORPUS TREES --parser WEIGHTS
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.special import softmax

import grandma_lib as gl
from grandma_lib.parsing.chart import Chart
from grandma_lib.parsing.parser import Parser, get_parser, sentences_of
from grandma_lib.text.tokens import Sentences
from grandma_lib.trees.tree import Tree

LENGTHS = range(5, 36)


def expected_errors(chart: Chart) -> float:
    """How many spans the parser itself expects to have labelled wrongly."""
    return float(np.sum(1 - softmax(chart.scores, axis=1).max(1)))


def most_confident(parser: Parser, sentences: Sentences) -> list[Tree]:
    """The more confident half of the trees of each length, so that long ones are kept too."""
    by_length = defaultdict(list)
    for index, chart in parser.charts(sentences):
        by_length[len(chart.leaves)].append((expected_errors(chart), index, chart.best()[0]))
    kept = [entry for group in by_length.values() for entry in sorted(group)[: len(group) // 2]]
    return [tree for _, _, tree in sorted(kept, key=lambda entry: entry[1])]


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpus", help="what gl.load_texts takes")
    options.add_argument("trees", type=Path)
    options.add_argument("--parser", default="base")
    options.add_argument("--sentences", type=int, default=5000, help="how many to parse")
    args = options.parse_args()
    rng = random.Random(0)
    texts = gl.load_texts(args.corpus)
    drawn = rng.sample(texts, min(len(texts), 2 * args.sentences))
    one_each = (rng.choice(sentences_of(text) or [[]]) for text in drawn)
    sentences = [tokens for tokens in one_each if len(tokens) in LENGTHS][: args.sentences]
    trees = most_confident(get_parser(args.parser, roles=True), sentences)
    args.trees.write_text("".join(f"{tree}\n" for tree in trees), encoding="utf-8")
    print(f"Kept {len(trees):,} of {len(sentences):,} trees.")
