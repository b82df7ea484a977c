"""The study's first plan. It is fixed here and in docs/study_plan.md, each arm before it runs.

python scripts/run_study.py DATA [BLOCK ...] [--models NAME ...] [--conditions NAME ...]

Each finished arm is written to figures/study/BLOCK_runs.csv, with its predictions beside it. An arm
that is there already, with today's run keys, is skipped, so the study resumes on any machine.
"""

import argparse
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from filelock import FileLock

import grandma_lib as gl
from grandma_lib.core.cache import entry_path, key_of
from grandma_lib.data.named import CORPORA
from grandma_lib.stats.arms import Arm
from grandma_lib.study.planning import Study

RESULTS = Path(__file__).resolve().parents[1] / "figures" / "study"
VECTORS = "glove/glove.6B.100d.top100k.txt.gz"
SPLITS = 10
SAMPLE = 20_000
CONTROLS = "text_only tree_only flat shuffled no_comma no_stop no_tone transcript".split()
# Every block read each text's first 128 words, as the tokenizer's first rules cut them.
READING: dict[str, Any] = {"max_words": 128, "token_rules": 1}
PAPER_SIZES: dict[str, Any] = {"dropout": 0.5, "epochs": 10}
NARROW: dict[str, Any] = {"text_size": 64, "tree_size": 32, "fusion_size": 128, "hidden_size": 32}


def both_ways(*models: str) -> list[Arm]:
    """Each model, kept and stripped."""
    return list(product(models, ["kept", "stripped"]))


TEXT_ONLY = both_ways("bag_of_words", "bigru_attn")
WITH_TREE = TEXT_ONLY + both_ways("bigru_attn+tree")
WITH_BERT = WITH_TREE + both_ways("bert", "bert+tree")
FLAT_BERT = ("bert+tree", "flat")  # added to the plan where the tree helps BERT; the docs say why
# These run wherever marks help `bigru_attn`: which kind, and through the text or the tree?
FOLLOW_UPS = [
    *product(["bigru_attn"], ["no_exclamation", "no_question", "no_comma"]),
    *product(["bigru_attn+tree"], ["kept", "text_only", "tree_only"]),
]


class Block(NamedTuple):
    """One corpus, under the name that its results carry, and its arms."""

    name: str
    load: Callable[[Path], gl.Corpus]
    arms: list[Arm]
    settings: dict[str, Any] = NARROW
    splits: int = SPLITS


def rows_of(source: str | Path, **options: Any) -> gl.Corpus:
    """A corpus whose rows are dealt at random. Only MELD keeps groups whole: its dialogues."""
    return gl.load_corpus(source, group="none", **options)


def sst(data: Path) -> gl.Corpus:
    """The sentences that are not neutral."""
    return rows_of(data / "sst", mapping="polarity")


def yelp_stars(data: Path) -> gl.Corpus:
    """One or two stars against four or five."""
    return rows_of(f"{data}/yelp/stars_*.csv.gz", label="label2", mapping="polarity")


BLOCKS = {
    "sst": Block(
        "SST",
        sst,
        [
            *WITH_BERT,
            *both_ways("bigru", "bigru+tree", "sedt_lstm"),
            ("bigru_attn+tree", "pruned"),
            FLAT_BERT,
        ],
        PAPER_SIZES,
    ),
    "sst_narrow": Block(
        "SST, narrow", sst, list(product(["bigru_attn+tree"], ["kept", *CONTROLS]))
    ),
    "rotten_tomatoes": Block(
        "Rotten Tomatoes",
        lambda data: rows_of(data / "rotten_tomatoes/rotten_tomatoes_reviews_sample.csv"),
        WITH_TREE,
    ),
    "critics": Block(
        "RT critics",
        lambda data: rows_of(
            data / "rotten_tomatoes/critics.csv.gz", mapping="fresh=fresh,rotten=rotten"
        ),
        WITH_TREE,
    ),
    "yelp": Block("Yelp stars", yelp_stars, TEXT_ONLY),
    "imdb": Block(
        "IMDB", lambda data: rows_of(data / "imdb/aclImdb.tar.gz", rows=SAMPLE), TEXT_ONLY
    ),
    "meld": Block(
        "MELD",
        lambda data: gl.load_corpus(data / "meld", label="Emotion", group="Dialogue_ID"),
        WITH_BERT + list(product(["bigru_attn"], ["transcript", "mixed", "mixed_transcript"])),
    ),
    "sarcasm": Block("Sarcasm", lambda data: rows_of(data / "sarcasm"), WITH_BERT),
    "goemotions": Block(
        "GoEmotions",
        lambda data: rows_of(
            data / "goemotions", rows=SAMPLE, mapping=CORPORA["goemotions"].mapping
        ),
        [*WITH_BERT, FLAT_BERT],
    ),
}


def stored_runs(key: str) -> pd.DataFrame | None:
    """What a block has published so far."""
    path = RESULTS / f"{key}_runs.csv"
    return gl.load_runs(path) if path.exists() else None


def planned_arms(key: str) -> Iterator[Arm]:
    """A block's arms and then, if its published runs call for them, the follow-ups."""
    yield from BLOCKS[key].arms
    runs = stored_runs(key)
    if runs is not None and ("bigru_attn", "stripped") in BLOCKS[key].arms:
        marks = gl.contrasts(runs[runs["model"] == "bigru_attn"])
        if (marks["verdict"] == "helps").any():
            yield from (arm for arm in FOLLOW_UPS if arm not in BLOCKS[key].arms)


def run_arms(
    block: Block, arms: Iterable[Arm], path: Path, data: Path, workers: int | None
) -> None:
    """Run those of these arms that the file lacks, and add each to it as it finishes."""
    corpus = replace(block.load(data), name=block.name)
    vectors = {"vectors": data / VECTORS} if corpus.language == "en" else {}
    settings: dict[str, Any] = READING | vectors | block.settings
    study = Study(corpus, "paper", settings)
    for model, condition in arms:
        if path.exists():
            stored = gl.load_runs(path)
            finished = stored[_of_arm(stored, model, condition) & stored["error"].isna()]
            if len(finished):
                device = finished["device"].iloc[0]
                plans = study.plans(model, condition, range(block.splits), device)
                if {plan.run for plan in plans} == set(finished["run"]):
                    continue
        runs = gl.sweep(
            corpus, model, condition, block.splits, "paper", workers=workers, **settings
        )
        _add_arm(runs, path)
        print(f"{block.name}: {model}, {condition}: {runs['accuracy'].mean():.4f}", flush=True)


def _of_arm(runs: pd.DataFrame, model: str, condition: str) -> pd.Series:
    return (runs["model"] == model) & (runs["condition"] == condition)


def _add_arm(runs: pd.DataFrame, path: Path) -> None:
    """Read the file only now, for another process may have added an arm while this one ran."""
    with FileLock(entry_path("locks", key_of(str(path)))):
        if path.exists():
            stored = gl.load_runs(path)
            replaced = _of_arm(stored, runs["model"].iloc[0], runs["condition"].iloc[0])
            runs = pd.concat([stored[~replaced], runs])
        gl.save_runs(runs, path, confidence=False)


def command_line(about: str, blocks: Collection[str]) -> argparse.Namespace:
    """The folder of data, the blocks, and `wanted`, which says whether an arm is asked for."""
    options = argparse.ArgumentParser(description=about)
    options.add_argument("data", type=Path, help="a folder laid out as docs/study_plan.md says")
    options.add_argument("blocks", nargs="*", metavar="BLOCK", help=", ".join(blocks))
    options.add_argument("--models", nargs="+", help="only these models' arms")
    options.add_argument("--conditions", nargs="+", help="only these conditions' arms")
    options.add_argument("--workers", type=int)
    args = options.parse_args()
    if unknown := set(args.blocks) - set(blocks):
        options.error(f"unknown blocks {sorted(unknown)}; choose from {list(blocks)}")
    args.blocks = args.blocks or list(blocks)
    args.wanted = lambda arm: arm[0] in (args.models or arm) and arm[1] in (args.conditions or arm)
    return args


if __name__ == "__main__":
    args = command_line(__doc__, BLOCKS)
    for key in args.blocks:
        arms = filter(args.wanted, planned_arms(key))
        run_arms(BLOCKS[key], arms, RESULTS / f"{key}_runs.csv", args.data, args.workers)
