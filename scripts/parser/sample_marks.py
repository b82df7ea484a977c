"""Draw the sample of marks on which the constructions are scored, and print it for labelling.

python scripts/parser/sample_marks.py MASC MCTB POSITIONS.csv

It prints sentences only: no tree, and no rule's answer.
"""

import argparse
from pathlib import Path

import masc
import pandas as pd

from grandma_lib.text.marks import kind_of
from grandma_lib.trees.tree import Tree
from grandma_lib.trees.treebank import as_parsed, read_mrg

SEED = 0
COMMAS_PER_TREEBANK = 105
OTHER_MARKS = {"semicolon": 30, "colon": 30, "dash": 30}  # from both treebanks together
Treebanks = dict[tuple[str, str], list[Tree]]  # by treebank and file


def read_treebanks(masc_source: Path, mctb_folder: Path) -> Treebanks:
    """All of MASC, and MCTB's reviews and dialogue."""
    files = masc.read_files(masc_source, parentheses=True)
    treebanks = {("MASC", name): trees for name, trees in files.items()}
    for name in ("review.cleaned.txt", "dialogue.cleaned.txt"):
        treebanks["MCTB", name] = [as_parsed(tree) for tree in read_mrg(mctb_folder / name)]
    return treebanks


def all_marks(treebanks: Treebanks) -> pd.DataFrame:
    """The position of every mark, counted from 0. Hyphens that MASC tags as such are left out."""
    rows = [
        (treebank, file, sentence, token, kind)
        for (treebank, file), trees in treebanks.items()
        for sentence, tree in enumerate(trees)
        for token, leaf in enumerate(tree.leaves())
        if (kind := kind_of(leaf.word or "")) and leaf.label != "HYPH"
    ]
    return pd.DataFrame(rows, columns=["treebank", "file", "sentence", "token", "mark"])


def draw(marks: pd.DataFrame) -> pd.DataFrame:
    """A simple random sample within each stratum."""
    commas = marks[marks["mark"] == "comma"].groupby("treebank")
    strata = [commas.sample(COMMAS_PER_TREEBANK, random_state=SEED)]
    for kind, size in OTHER_MARKS.items():
        strata.append(marks[marks["mark"] == kind].sample(size, random_state=SEED))
    return pd.concat(strata, ignore_index=True)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("masc", type=Path)
    options.add_argument("mctb", type=Path, help="the folder of Yang et al.'s *.cleaned.txt files")
    options.add_argument("positions", type=Path)
    args = options.parse_args()
    gold = read_treebanks(args.masc, args.mctb)
    sample = draw(all_marks(gold))
    sample.to_csv(args.positions, index=False)
    for row in sample.itertuples():
        tokens = gold[row.treebank, row.file][row.sentence].tokens()
        tokens[row.token] = f"⟦{tokens[row.token]}⟧"
        print(row.Index, *tokens)
