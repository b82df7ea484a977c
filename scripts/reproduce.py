"""Run the study again, and compare your results with the published ones.

It downloads and builds the data, trains into a new folder, and prints each published difference
beside yours. If it is interrupted, run the same command again and it resumes.
"""

import argparse
import sys
from pathlib import Path

import pandas as pd
from study_plans.blocks import BLOCKS, Block, both_ways
from study_plans.comparisons import differences, side_by_side, stored_runs
from study_plans.running import run_block, vectors_in

import grandma_lib as gl
from grandma_lib.core.errors import choose
from grandma_lib.learn.baselines import BASELINES

PUBLISHED = Path(__file__).resolve().parents[1] / "figures"
QUICK_ARMS = both_ways("bag_of_words")


def chosen_blocks(names: list[str], quick: bool) -> list[Block]:
    """The named blocks or, with no names, all of them. The quick tier keeps only its baseline."""
    blocks = [BLOCKS[choose("block", name, BLOCKS)] for name in names or BLOCKS]
    if not quick:
        return blocks
    if not names:  # a variant only repeats a corpus that another block covers
        blocks = [one for one in blocks if not one.variant]
    blocks = [one._replace(arms=QUICK_ARMS) for one in blocks if set(QUICK_ARMS) <= set(one.arms)]
    if not blocks:
        raise gl.GrandmaError(f"{', '.join(names)} has no counting baseline. Leave out --quick.")
    return blocks


def compared(out: Path) -> pd.DataFrame:
    """Every published difference that the runs in this folder repeat."""
    yours = stored_runs(out)
    arm = ["corpus", "model", "condition"]
    published = stored_runs(PUBLISHED).merge(yours[arm].drop_duplicates())
    return side_by_side(differences(published), differences(yours))


def report(table: pd.DataFrame) -> str:
    """The comparison in points, for the terminal."""
    shown = table.assign(agrees=table["agrees"].map({True: "yes", False: "NO"}))
    for column in ("published", "yours", "low", "high"):
        shown[column] = (100 * table[column]).map("{:+.2f}".format)
    return (
        f"\nDifferences in points, with your 95% interval:\n{shown.to_string(index=False)}\n\n"
        f"{table['agrees'].sum()} of {len(table)} published differences lie within your interval."
    )


def reproduce(blocks: list[Block], data: Path, out: Path) -> bool:
    """Run the blocks, write comparison.csv, and return whether every difference agrees."""
    if out.resolve().is_relative_to(PUBLISHED):
        raise gl.GrandmaError(f"--out is {out}, among the published results. Choose a new folder.")
    has_network = any(model not in BASELINES for block in blocks for model, _ in block.arms)
    if has_network and vectors_in(data) == "glove":
        print(
            "English networks will start from all of GloVe 6B (a download of 860 MB). The "
            "published runs used an extract of about 100,000 of its words, so expect small changes."
        )
    for block in blocks:
        run_block(block, data, out)
    table = compared(out)
    gl.export(table, out / "comparison.csv")
    if table.empty:
        print(f"The runs are in {out}. They do not complete any published comparison.")
    else:
        print(f"{report(table)} See {out / 'comparison.csv'}.")
    return bool(table["agrees"].all())


def main(arguments: list[str] | None = None) -> int:
    """The exit status is 1 after an error, or if a difference does not agree."""
    options = argparse.ArgumentParser(description=__doc__)
    add = options.add_argument
    add("blocks", nargs="*", metavar="BLOCK", help=f"all by default: {', '.join(BLOCKS)}")
    add("--quick", action="store_true", help="only the counting baseline, kept and stripped")
    add("--data", type=Path, default=Path("reproduction/data"), help="the folder of data sets")
    add("--out", type=Path, default=Path("reproduction"), help="the folder for your runs")
    args = options.parse_intermixed_args(arguments)
    try:
        blocks = chosen_blocks(args.blocks, args.quick)
        return 0 if reproduce(blocks, args.data.expanduser(), args.out.expanduser()) else 1
    except gl.GrandmaError as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
