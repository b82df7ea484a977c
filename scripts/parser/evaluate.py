"""Score a parser on gold trees, minimal pairs and garden paths. Its rows go into parser_*.csv.

python scripts/parser/evaluate.py MASC --parser base --mctb FOLDER \\
    --garden-paths FOLDER --out figures
"""

import argparse
from dataclasses import replace
from pathlib import Path

import augment
import masc
import pandas as pd
from reliance import losses

from grandma_lib.parsing.parser import Parser, get_parser, parse_all, parse_like
from grandma_lib.probe.pairs import load_pairs, parse_pairs, words_in
from grandma_lib.trees.diff import phrases
from grandma_lib.trees.glossary import ROLES
from grandma_lib.trees.scoring import score_trees
from grandma_lib.trees.search import concordance
from grandma_lib.trees.tree import Tree
from grandma_lib.trees.treebank import as_parsed, read_mrg

DOMAINS = ["review", "dialogue"]
Row = tuple[str, int, float]


def relabel_vocatives(node: Tree) -> Tree:
    """Scoring drops function tags, so a vocative needs a label of its own to be counted."""
    label = "VOC" if node.label == "NP-VOC" else node.label
    return replace(node, label=label, children=tuple(map(relabel_vocatives, node.children)))


def without_nml(node: Tree) -> Tree:
    """A tree in which each NML is replaced by its children, as in the older Penn style."""
    children: list[Tree] = []
    for child in map(without_nml, node.children):
        children += child.children if child.label == "NML" else [child]
    return replace(node, children=tuple(children))


def on_masc(parser: Parser, files: list[list[Tree]]) -> list[Row]:
    """F1 on sentences, on their vocatives, and on passages whose sentences must be found."""
    rows = []
    sentences = masc.scored(files)
    for side, gold in (("with", sentences), ("without", [tree.pruned() for tree in sentences])):
        predicted = parse_like(gold, parser)
        rows.append((f"F1 {side} marks", len(gold), 100 * score_trees(gold, predicted).f1))
        named = score_trees(map(relabel_vocatives, gold), map(relabel_vocatives, predicted))
        vocative = named.by_label.set_index("label").at["VOC", "f1"]
        rows.append((f"vocative F1 {side} marks", len(gold), 100 * vocative))
    lower = list(map(augment.in_lower_case, sentences))
    rows.append(
        ("F1 in lower case", len(lower), 100 * score_trees(lower, parse_like(lower, parser)).f1)
    )
    passages = masc.passages(files)
    actual = parser.cached_trees([[tree.tokens()] for tree in passages])
    return [
        *rows,
        ("F1 on stripped passages", len(passages), 100 * score_trees(passages, actual).f1),
    ]


def on_roles(parser: Parser, gold: list[Tree]) -> list[Row]:
    """A role is correct if it is given to the same words. The items are the gold tree's roles."""

    def roles_in(trees: list[Tree]) -> set[tuple[str, int, int, int]]:
        return {
            (tag, number, start, end)
            for number, tree in enumerate(trees)
            for label, start, end in phrases(tree)
            for tag in label.split("-")[1:]
        }

    expected = roles_in(gold)
    actual = roles_in(parse_like(gold, replace(parser, roles=True)))
    rows = []
    for tag, name in [*ROLES.items(), ("VOC", "vocative"), ("", "all")]:
        a, b = ({role for role in side if tag in ("", role[0])} for side in (expected, actual))
        rows.append((f"role F1: {name}", len(a), 200 * len(a & b) / (len(a) + len(b))))
    return rows


def on_commas(parser: Parser, source: str, gold: list[Tree]) -> list[Row]:
    """How often the parser's tree gives a comma the construction that the gold tree gives it."""
    expected, actual = (concordance(t)["construction"] for t in (gold, parse_like(gold, parser)))
    groups = [*(expected == actual).groupby(expected), ("all", expected == actual)]
    return [
        (f"% of {source} commas: {name}", len(same), 100 * same.mean()) for name, same in groups
    ]


def on_other_marks(parser: Parser, gold: list[Tree]) -> list[Row]:
    """As `on_commas`, for semicolons, colons and dashes. Hyphens would be too easy to count."""
    predicted = parse_like(gold, parser)
    rows = []
    for kind in ("semicolon", "colon", "dash"):
        expected, actual = (concordance(trees, kind)["construction"] for trees in (gold, predicted))
        same = (expected == actual)[expected != "hyphen or range"]
        rows.append((f"% of MASC marks: {kind}", len(same), 100 * same.mean()))
    return rows


def on_domain(parser: Parser, domain: str, sentences: list[Tree]) -> list[Row]:
    """F1 on one of MCTB's files, which have no NML: as the parser's trees are, and without it."""
    rows = []
    for side, gold in (("with", sentences), ("without", [tree.pruned() for tree in sentences])):
        predicted = parse_like(gold, parser)
        for which, trees in (("", predicted), (", NML removed", map(without_nml, predicted))):
            f1 = 100 * score_trees(gold, trees).f1
            rows.append((f"{domain} F1 {side} marks{which}", len(gold), f1))
    return rows


def garden_paths(folder: Path, parser: str) -> list[Row]:
    """A sentence is correct if its opening clause ends just before the main clause's subject."""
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
    table["correct"] = [("SBAR", 0, end) in phrases(tree) for tree, end in pairs]
    return [
        (f"% of {kind} garden paths, {comma} the comma", len(part), 100 * part["correct"].mean())
        for (comma, kind), part in table.groupby(["comma", "kind"])
    ]


def main(args: argparse.Namespace) -> None:
    """Print every score, and write the tables."""
    parser = get_parser(args.parser)
    files = masc.read_part(args.masc, args.part)
    rows = on_masc(parser, files)
    gold = masc.scored(files)
    rows += on_commas(parser, "MASC", gold)
    rows += on_other_marks(parser, gold)
    if parser.knows_roles:
        rows += on_roles(parser, masc.scored(masc.read_part(args.masc, args.part, roles=True)))
    for domain in DOMAINS if args.mctb and args.part == "test" else []:
        trees = list(map(as_parsed, read_mrg(args.mctb / f"{domain}.cleaned.txt")))
        rows += [*on_domain(parser, domain, trees), on_commas(parser, domain, trees)[-1]]
        gold += trees
    if args.part == "test":  # the pairs are a test too: nothing may be chosen on them
        for kind, part in parse_pairs(load_pairs(), args.parser).groupby("kind", sort=False):
            rows.append((f"% of pairs: {kind}", len(part), 100 * part["right"].mean()))
        rows += garden_paths(args.garden_paths, args.parser) if args.garden_paths else []
    scores = pd.DataFrame(rows, columns=["measure", "items", "score"]).round(2)
    print(scores.to_string(index=False), flush=True)
    if args.out:
        lost = losses(parser, gold).round(2)
        print(lost[lost["phrase"] == "all"].to_string(index=False))
        overall = lost[lost["phrase"] == "all"].drop(columns=["phrase", "phrases"])
        for name, table in {"scores": scores, "phrases": lost, "marks": overall}.items():
            store(table, Path(args.parser).stem, args.out / f"parser_{name}.csv")


def store(table: pd.DataFrame, parser: str, path: Path) -> None:
    """Put one parser's rows into a file, beside those of the others."""
    table = table.assign(parser=parser)[["parser", *table.columns]]
    others = [pd.read_csv(path).query("parser != @parser")] if path.exists() else []
    pd.concat([*others, table]).to_csv(path, index=False)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("masc", type=Path)
    options.add_argument("--part", choices=["dev", "test"], default="test")
    options.add_argument("--parser", default="masc")
    options.add_argument("--mctb", type=Path, help="Yang et al.'s *.cleaned.txt files")
    options.add_argument("--garden-paths", type=Path, help="Hu et al.'s npz_*.csv files")
    options.add_argument("--out", type=Path)
    main(options.parse_args())
