"""Score a parser on MASC, on the minimal pairs and on garden paths. Writes parser_*.csv.

python scripts/parser/evaluate.py MASC --garden-paths FOLDER --out figures
"""

import argparse
from pathlib import Path

import masc
import numpy as np
import pandas as pd

from grandma_lib.core.marks import kind_of
from grandma_lib.parsing.parser import Parser, get_parser, parse_all
from grandma_lib.study.pairs import load_pairs, parser_on_pairs, words_in
from grandma_lib.trees.diff import phrases
from grandma_lib.trees.tree import Tree

KINDS = ["comma", "stop", "question", "exclamation", "colon", "semicolon", "dash", "quote"]
KINDS += ["ellipsis"]  # MASC leaves most brackets outside its trees, so they cannot be scored


def predict(parser: Parser, gold: list[Tree], known: bool = True) -> list[Tree]:
    """The parser's trees for the gold trees' own tokens."""
    return parser.trees([[tree.tokens()] for tree in gold], known)


def loss_by_mark(parser: Parser, gold: list[Tree], marked: list[Tree]) -> pd.DataFrame:
    """F1 lost over all sentences when one kind goes, with a paired bootstrap over sentences."""
    base = np.array(masc.tallies(gold, marked))
    rows = []
    draws = np.random.default_rng(0).integers(len(gold), size=(1000, len(gold)))
    for kind in ["all marks", *KINDS]:
        less = [tree.pruned() if kind == "all marks" else without(tree, kind) for tree in gold]
        changed = [i for i, tree in enumerate(less) if tree != gold[i]]
        counts = base.copy()
        subset = [less[i] for i in changed]
        counts[changed] = masc.tallies(subset, predict(parser, subset))
        sums = base[draws].sum(1), counts[draws].sum(1)
        losses = 100 * (sums[0][:, 0] / sums[0][:, 1] - sums[1][:, 0] / sums[1][:, 1])
        lost = masc.f1(base.tolist()) - masc.f1(counts.tolist())
        rows.append([kind, len(changed), lost, *np.quantile(losses, [0.025, 0.975])])
    table = pd.DataFrame(rows, columns=["removed", "sentences", "lost", "low", "high"])
    return table.sort_values("lost", ascending=False)


def without(tree: Tree, kind: str) -> Tree:
    """A tree less one kind of mark."""
    return tree.without(lambda node: kind_of(node.word or "") == kind)


def garden_paths(folder: Path, parser: str) -> list[tuple[str, int, float]]:
    """A sentence is right if its opening clause ends just before the main clause's subject."""
    rows = []
    for file in sorted(folder.glob("npz_*.csv")):
        regions = pd.read_csv(file, keep_default_na=False)
        for (_, condition), item in regions.groupby(["item_number", "condition_name"]):
            text = " ".join(item["content"].str.strip()) + " ."
            opening = " ".join(item.loc[item["region_number"] < 4, "content"])
            comma = "without" if condition.replace("-", "").endswith("nocomma") else "with"
            kind = "ambiguous" if condition.startswith(("ambig", "no-obj")) else "unambiguous"
            rows.append((text, len(words_in(opening)), comma, kind))
    table = pd.DataFrame(rows, columns=["text", "end", "comma", "kind"]).drop_duplicates("text")
    pairs = zip(parse_all(table["text"], parser=parser), table["end"], strict=True)
    table["right"] = [("SBAR", 0, end) in phrases(tree) for tree, end in pairs]
    return [
        (f"% of {kind} garden paths, {comma} the comma", len(part), 100 * part["right"].mean())
        for (comma, kind), part in table.groupby(["comma", "kind"])
    ]


def main(args: argparse.Namespace) -> None:
    """Print every score, and write the two tables."""
    parser = get_parser(args.parser)
    files = masc.read_part(args.masc, args.part)
    gold = masc.scored(files)
    passages = masc.passages(files)
    bare = [tree.pruned() for tree in gold]
    marked = predict(parser, gold)
    unmarked = predict(parser, bare)
    tallies = {
        "F1 with marks": masc.tallies(gold, marked),
        "F1 without marks": masc.tallies(bare, unmarked),
        "F1 on stripped passages": masc.tallies(passages, predict(parser, passages, known=False)),
        "vocative F1 with marks": masc.tallies(gold, marked, vocatives=True),
        "vocative F1 without marks": masc.tallies(bare, unmarked, vocatives=True),
    }
    rows = [(name, len(counts), masc.f1(counts)) for name, counts in tallies.items()]
    if args.part == "test":  # the pairs are a test too: nothing may be chosen on them
        for kind, part in parser_on_pairs(load_pairs(), args.parser).groupby("kind", sort=False):
            rows.append((f"% of pairs: {kind}", len(part), 100 * part["right"].mean()))
        rows += garden_paths(args.garden_paths, args.parser) if args.garden_paths else []
    scores = pd.DataFrame(rows, columns=["measure", "items", "score"]).round(2)
    print(scores.to_string(index=False), flush=True)
    if args.out:
        losses = loss_by_mark(parser, gold, marked).round(2)
        print(losses.to_string(index=False))
        scores.to_csv(args.out / "parser_scores.csv", index=False)
        losses.to_csv(args.out / "parser_marks.csv", index=False)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("masc", type=Path)
    options.add_argument("--part", choices=["dev", "test"], default="test")
    options.add_argument("--parser", default="masc")
    options.add_argument("--garden-paths", type=Path, help="Hu et al.'s npz_*.csv files")
    options.add_argument("--out", type=Path)
    main(options.parse_args())
