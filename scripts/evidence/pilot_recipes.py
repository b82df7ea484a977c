"""The plain and the steady recipe, with marks kept, on text that the study does not use.

python scripts/evidence/pilot_recipes.py DATA --out figures/recipes.csv

DATA is as for the study, with rotten_tomatoes/reviews_480k_head_damaged.csv.gz: the first rows of
the paper's Rotten Tomatoes file.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import pandas as pd

import grandma_lib as gl

sys.path.append(str(Path(__file__).parents[1]))
from study_plans.blocks import NARROW  # noqa: E402
from study_plans.corpora import load  # noqa: E402
from study_plans.running import vectors_in  # noqa: E402


def short_texts(data: Path) -> gl.Corpus:
    """As many Rotten Tomatoes quotes as SST has sentences."""
    path = data / "rotten_tomatoes/reviews_480k_head_damaged.csv.gz"
    return gl.load_corpus(path, mapping="0=r,2=f", rows=9613)


def long_texts(data: Path) -> gl.Corpus:
    """2,000 of the IMDB reviews that the study's sample leaves out."""
    frame = load("imdb_all", data).frame
    unused = ~frame["text"].isin(set(load("imdb", data).frame["text"]))
    return gl.Corpus("IMDB", frame[unused].reset_index(drop=True)).sample(2000)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--out", type=Path, required=True)
    options.add_argument("--workers", type=int)
    args = options.parse_args()
    tables = []
    for name, corpus, models, splits in [
        ("9,613 quotes", short_texts(args.data), ["bigru_attn"], 3),
        ("2,000 IMDB reviews", long_texts(args.data), ["bigru", "bigru+tree"], 2),
    ]:
        for recipe in ("plain", "steady"):
            settings: dict[str, Any] = NARROW | {"recipe": recipe, "vectors": vectors_in(args.data)}
            runs = gl.sweep(
                corpus, models, "kept", splits, "paper", workers=args.workers, **settings
            )
            tables.append(runs.assign(corpus=name, recipe=recipe))
    columns = ["corpus", "model", "recipe", "split", "accuracy", "best_epoch"]
    pd.concat(tables)[columns].round(4).to_csv(args.out, index=False)
