"""The published study. Its plan is fixed here and in docs/study.md, before any run.

python scripts/run_study.py DATA [BLOCK ...]

Each finished arm is written to figures/study/BLOCK_runs.csv. An arm that is there already, with
today's run keys, is skipped, so the study resumes on any machine.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import grandma_lib as gl
from grandma_lib.core.devices import best_device
from grandma_lib.data.conditions import CONTROLS
from grandma_lib.data.corpus import Corpus
from grandma_lib.show.page import write_table
from grandma_lib.study.planning import Study

RESULTS = Path(__file__).resolve().parents[1] / "figures" / "study"
VECTORS = "glove/glove.6B.100d.top100k.txt.gz"
PAIR = ["bigru_attn", "bigru_attn+tree"]
ROWS = 2000
OTHERS = [model for model in gl.MODELS if model not in PAIR]


class Arm(NamedTuple):
    """One model under one condition."""

    model: str
    condition: str
    splits: int
    settings: dict[str, Any]


def arms(models: list[str], conditions: list[str], splits: int, **settings: Any) -> list[Arm]:
    """Every model under every condition."""
    return [Arm(*arm, splits, settings) for arm in product(models, conditions)]


BOTH = ["kept", "stripped"]
SMALLER = arms(PAIR, [*BOTH, "pruned"], 10) + arms(OTHERS, ["kept"], 3)
TUNED = {"finetune": True, "epochs": 2}
BLOCKS = {
    "sst": arms(PAIR, BOTH, 10)
    + arms(OTHERS, BOTH, 10)
    + arms(PAIR[1:], ["pruned", *CONTROLS], 10),
    "imdb": SMALLER,
    "critics": SMALLER,
    "yelp": SMALLER,
    "sst_finetuned": arms(["bert"], ["kept"], 1, **TUNED) + arms(["bert+tree"], BOTH, 1, **TUNED),
    "imdb_full": arms(PAIR, ["kept"], 1),
}


def corpus_of(block: str, data: Path) -> Corpus:
    """A block's corpus, under the name that its results carry."""
    if block.startswith("sst"):
        name = "SST" if block == "sst" else "SST, fine-tuned"
        return replace(gl.load_corpus(data / "sst", mapping="polarity"), name=name)
    if block.startswith("imdb"):
        rows, name = (ROWS, "IMDB sample") if block == "imdb" else (None, "IMDB")
        return replace(gl.load_corpus(data / "imdb/aclImdb.tar.gz", rows=rows), name=name)
    if block == "critics":
        path = data / "rotten_tomatoes/critics.csv.gz"
        mapping = "fresh=fresh,rotten=rotten"
        return replace(gl.load_corpus(path, rows=ROWS, mapping=mapping), name="RT critics")
    both = pd.concat(pd.read_csv(data / f"yelp/stars_{part}.csv.gz") for part in ("dev", "test"))
    stars = gl.load_corpus(both, label="label2", rows=ROWS, mapping="polarity")
    return replace(stars, name="Yelp stars")


def run_block(block: str, data: Path, workers: int | None) -> None:
    """Run the arms that the block's file lacks."""
    corpus = corpus_of(block, data)
    path = RESULTS / f"{block}_runs.csv"
    done = gl.load_runs(path) if path.exists() else None
    for model, condition, splits, settings in BLOCKS[block]:
        settings = settings | {"vectors": data / VECTORS}
        study = Study(corpus, "paper", settings)
        keys = {plan.run for plan in study.plans(model, condition, range(splits), best_device())}
        if done is not None:
            same = (done["model"] == model) & (done["condition"] == condition)
            if keys == set(done.loc[same & done["error"].isna(), "run"]):
                continue
            done = done[~same]
        runs = gl.sweep(corpus, model, condition, splits, "paper", workers=workers, **settings)
        done = pd.concat([done, runs], ignore_index=True)
        write_table(done, path)
        print(f"{block}: {model}, {condition}: {runs['accuracy'].mean():.4f}", flush=True)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="a folder laid out as docs/study.md says")
    options.add_argument("blocks", nargs="*", metavar="BLOCK", help=", ".join(BLOCKS))
    options.add_argument("--workers", type=int)
    args = options.parse_args()
    if unknown := set(args.blocks) - set(BLOCKS):
        options.error(f"unknown blocks {sorted(unknown)}; choose from {list(BLOCKS)}")
    for name in args.blocks or BLOCKS:
        run_block(name, args.data, args.workers)
