"""The study's second plan. It stands with its predictions in docs/study_plan.md.

python scripts/second_study.py DATA [BLOCK ...] [--models NAME ...] [--conditions NAME ...]

It resumes as `run_study.py` does, from the files in figures/study/second/.
"""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from run_study import BLOCKS as FIRST
from run_study import NARROW, READING, RESULTS, VECTORS, Block, both_ways, command_line, run_arms

import grandma_lib as gl
from grandma_lib.core.hub import MINILM

FOLDER = RESULTS / "second"
WHOLE: dict[str, Any] = NARROW | {"max_words": "all", "token_rules": 2}
FINE_TUNED: dict[str, Any] = NARROW | {"encoder": MINILM, "finetune": True, "epochs": 3}
ENCODER_RATES = [2e-5, 5e-5, 1e-4]
KINDS = ["no_exclamation", "no_question", "no_comma", "no_stop"]
OTHER_MODELS = both_ways("bigru", "bigru+tree", "sedt_lstm", "bert", "bert+tree")


def new_task(name: str, file: str, label: str = "label", language: str = "en") -> Block:
    """One of the ten tasks. Only DailyDialog has groups: its dialogues."""
    group = "dialogue" if file.startswith("dailydialog") else "none"
    reading: dict[str, Any] = {"text": "text", "label": label, "group": group, "language": language}
    arms = [*both_ways("bag_of_words", "bigru_attn"), *(("bag_of_words", kind) for kind in KINDS)]
    return Block(
        name, lambda data: gl.load_corpus(data / f"second/{file}.csv.gz", **reading), arms, WHOLE
    )


def on_whole_texts(key: str) -> Block:
    """A block of the first plan, with a baseline that reads every word."""
    return Block(f"{FIRST[key].name}, whole", FIRST[key].load, both_ways("bag_of_words"), WHOLE)


# In the order in which they run.
BLOCKS = {
    "imdb_whole": on_whole_texts("imdb"),
    "yelp_whole": on_whole_texts("yelp"),
    "imdb_tree": FIRST["imdb"]._replace(arms=both_ways("bigru_attn+tree")),
    "yelp_tree": FIRST["yelp"]._replace(arms=both_ways("bigru_attn+tree")),
    "emotions": new_task("DailyDialog emotions", "dailydialog_en", "emotion"),
    **{
        f"acts_{code}": new_task(f"DailyDialog acts, {name}", f"dailydialog_{code}", "act", code)
        for code, name in {
            "en": "English",
            "de": "German",
            "it": "Italian",
            "zh": "Chinese",
        }.items()
    },
    "xed": new_task("XED", "xed_en"),
    "irony": new_task("Ironic tweets", "tweets_irony"),
    "offensive": new_task("Offensive tweets", "tweets_offensive"),
    "ag_news": new_task("AG News", "ag_news"),
    "takeaway": new_task("Takeaway reviews", "takeaway_zh", language="zh"),
    "fine_tuned": Block(
        "SST, MiniLM", FIRST["sst"].load, both_ways("bert", "bert+tree"), FINE_TUNED
    ),
    **{
        f"{key}_rest": FIRST[key]._replace(arms=OTHER_MODELS, splits=5)
        for key in ("rotten_tomatoes", "yelp", "imdb")
    },
}


def chosen_rate(data: Path) -> float:
    """The encoder's learning rate that does best on the first split's validation texts, kept."""
    path = FOLDER / "encoder_rates.csv"
    if not path.exists():
        corpus = BLOCKS["fine_tuned"].load(data)
        settings: dict[str, Any] = READING | FINE_TUNED | {"vectors": data / VECTORS}
        best = {}
        for rate in ENCODER_RATES:
            runs = gl.sweep(corpus, "bert", "kept", 1, "paper", encoder_lr=rate, **settings)
            best[rate] = gl.histories(runs)["validation_accuracy"].max()
        pd.Series(best, name="validation_accuracy").to_csv(path, index_label="encoder_lr")
    return float(pd.read_csv(path, index_col="encoder_lr")["validation_accuracy"].idxmax())


if __name__ == "__main__":
    args = command_line(__doc__, BLOCKS)
    FOLDER.mkdir(exist_ok=True)
    for key in args.blocks:
        block = BLOCKS[key]
        arms = list(filter(args.wanted, block.arms))
        if key == "fine_tuned" and arms:
            block = block._replace(settings=FINE_TUNED | {"encoder_lr": chosen_rate(args.data)})
        corpus = re.sub("_(whole|tree|rest)$", "", key)  # one file lists IMDB's sources only once
        run_arms(block, arms, FOLDER / f"{corpus}_runs.csv", args.data, args.workers)
