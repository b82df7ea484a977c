"""Score the rules for constructions. Writes construction_scores.csv and construction_coverage.csv.

python scripts/parser/score_constructions.py MASC MCTB --novels FOLDER --out figures

The 300 marks of model_labelled_marks.csv are a test set: never change a rule to suit them.
"""

import argparse
from pathlib import Path

import pandas as pd
from sample_marks import Treebanks, read_treebanks

import grandma_lib as gl
from grandma_lib.core.settings import PARSERS
from grandma_lib.parsing.parser import get_parser, parse_like
from grandma_lib.trees.constructions import OTHER, constructions
from grandma_lib.trees.tree import Tree

LABELS = Path(__file__).with_name("model_labelled_marks.csv")
MASC_FICTION = (
    "Nathans_Bylichka The_Black_Willow cable_spool_fort captured_moments easy_money "
    "hotel-california lw1"
).split()
PARAGRAPHS = 200  # of each novel


def construction_at(tree: Tree, token: int) -> str:
    """The construction of the mark that is a tree's token of this number."""
    leaves = [place for place, span in enumerate(tree.spans()) if span.node.word is not None]
    return constructions(tree)[leaves[token]]


def predictions(treebanks: Treebanks) -> pd.DataFrame:
    """The rules' answer for each labelled mark.

    The parsers were trained on MASC, so only MCTB's marks are also read off their trees.
    """
    marks = pd.read_csv(LABELS)
    marks["tree"] = [treebanks[row.treebank, row.file][row.sentence] for row in marks.itertuples()]
    unseen = marks[marks["treebank"] == "MCTB"]
    parts = [marks.assign(trees="gold")]
    for parser in PARSERS:
        parsed = parse_like(list(unseen["tree"]), get_parser(parser))
        parts.append(unseen.assign(trees=parser, tree=parsed))
    table = pd.concat(parts, ignore_index=True)
    table["predicted"] = list(map(construction_at, table["tree"], table["token"]))
    return table.drop(columns="tree")


def confusions(table: pd.DataFrame) -> pd.DataFrame:
    """How many marks have each pair of a label and a prediction."""
    keys = ["trees", "treebank", "mark", "label", "predicted"]
    return table.groupby(keys).size().reset_index(name="marks")


def unnamed(source: str, trees_by: str, trees: list[Tree]) -> dict[str, object]:
    """How many commas get no name, and how many get the commonest one."""
    counts = gl.concordance(trees, "comma")["construction"].value_counts()
    named = counts.drop(OTHER, errors="ignore")
    return {
        "source": source,
        "trees": trees_by,
        "commas": counts.sum(),
        "unnamed": counts.get(OTHER, 0),
        "commonest": named.idxmax(),
        "commonest_count": named.max(),
    }


def coverage(treebanks: Treebanks, novels: Path) -> pd.DataFrame:
    """The unnamed commas of fiction, reviews and dialogue."""
    fiction = [tree for name in MASC_FICTION for tree in treebanks["MASC", f"{name}.mrg"]]
    rows = [
        unnamed("MASC fiction", "gold", fiction),
        unnamed("MCTB reviews", "gold", treebanks["MCTB", "review.cleaned.txt"]),
        unnamed("MCTB dialogue", "gold", treebanks["MCTB", "dialogue.cleaned.txt"]),
    ]
    paragraphs = gl.load_corpus(novels, unit="paragraph").frame
    for novel, rest in paragraphs.groupby("label"):
        sample = rest["text"].sample(PARAGRAPHS, random_state=0)
        rows.append(unnamed(str(novel), "masc", gl.parse_all(sample, parser="masc")))
    return pd.DataFrame(rows)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("masc", type=Path)
    options.add_argument("mctb", type=Path, help="the folder of Yang et al.'s *.cleaned.txt files")
    options.add_argument("--novels", type=Path, required=True, help="a folder of .txt files")
    options.add_argument("--out", type=Path, required=True)
    args = options.parse_args()
    gold = read_treebanks(args.masc, args.mctb)
    confusions(predictions(gold)).to_csv(args.out / "construction_scores.csv", index=False)
    coverage(gold, args.novels).to_csv(args.out / "construction_coverage.csv", index=False)
