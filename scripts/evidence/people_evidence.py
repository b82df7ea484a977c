"""Two tests on sentences that people made. Writes garden_paths.csv and exclamations.csv.

python scripts/evidence/people_evidence.py GARDEN_PATHS VADER_TWEETS --out figures

GARDEN_PATHS holds the npz_*.csv files of Hu et al. (2020). VADER_TWEETS is tweets_GroundTruth.txt
of Hutto and Gilbert (2014). Only scores are written, and none of their rows.
"""

import argparse
import csv
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

import grandma_lib as gl
from grandma_lib.audit.models import predictor_for
from grandma_lib.core.hub import SENTIMENT, encoder_folder, from_pretrained
from grandma_lib.stats.intervals import clustered_mean, share_interval

GPT2 = "openai-community/gpt2"
STEPS = [".", "!", "!!", "!!!"]
FELT = 0.5  # a tweet that people rate nearer to zero than this has no feeling to strengthen


def surprisal(model: Any, tokenizer: Any, before: str, words: str) -> float:
    """How unexpected these words are after that text, in bits."""
    context = [tokenizer.bos_token_id, *tokenizer(before).input_ids]
    ids = torch.tensor([context + tokenizer(f" {words}").input_ids])
    with torch.no_grad():
        logits = model(ids).logits[0, len(context) - 1 : -1]
    nats = torch.nn.functional.cross_entropy(logits, ids[0, len(context) :], reduction="sum")
    return float(nats / np.log(2))


def garden_paths(folder: Path) -> pd.DataFrame:
    """How far the comma lowers GPT-2's surprisal at the main verb, where a misreading breaks."""
    model = from_pretrained("AutoModelForCausalLM", encoder_folder(GPT2))
    tokenizer = from_pretrained("AutoTokenizer", encoder_folder(GPT2))
    rows = []
    for file in sorted(folder.glob("npz_*.csv")):
        regions = pd.read_csv(file, keep_default_na=False)
        for (number, condition), item in regions.groupby(["item_number", "condition_name"]):
            verb = list(item["region_name"]).index("Verb", 3)
            before = " ".join(" ".join(item["content"][:verb]).split()).replace(" ,", ",")
            rows.append(
                {
                    "suite": file.stem,
                    "item": number,
                    "misleads": condition.startswith(("ambig", "no-obj")),
                    "comma": not condition.replace("-", "").endswith("nocomma"),
                    "bits": surprisal(model, tokenizer, before, item["content"].iloc[verb].strip()),
                }
            )
    bits = pd.DataFrame(rows).set_index(["suite", "item", "misleads", "comma"])["bits"].unstack()
    saved = (bits[False] - bits[True]).unstack()
    found = {
        "garden path": saved[True],
        "control": saved[False],
        "garden path minus control": saved[True] - saved[False],
    }
    items = saved.index.get_level_values("item")  # the four suites vary the same items
    return pd.DataFrame(
        [
            (name, len(gain), *clustered_mean(gain, items), (gain > 0).mean())
            for name, gain in found.items()
        ],
        columns=["sentences", "pairs", "bits", "low", "high", "share_lower"],
    )


def ladders(path: Path) -> pd.DataFrame:
    """Neighbouring tweets that differ only in having . ! !! and !!!, with a `ladder` number."""
    columns = ["id", "rating", "text"]
    tweets = pd.read_csv(path, sep="\t", names=columns, quoting=csv.QUOTE_NONE)
    words = tweets["text"].map(gl.strip).tolist()
    longest = [max(map(len, re.findall("!*", text))) for text in tweets["text"]]
    found = [
        tweets[i : i + 4].assign(ladder=i, step=STEPS)
        for i in range(len(tweets) - 3)
        if longest[i : i + 4] == [0, 1, 2, 3] and len(set(words[i : i + 4])) == 1
    ]
    return pd.concat(found)


def exclamations(path: Path) -> pd.DataFrame:
    """How often each further ! makes a tweet's feeling stronger, for people and for a model."""
    tweets = ladders(path)
    feeling = tweets.groupby("ladder")["rating"].transform("mean")
    tweets = tweets[feeling.abs() >= FELT].assign(sign=np.sign(feeling))
    scored = predictor_for(SENTIMENT).answers(tweets["text"]).shares
    assert scored is not None
    shares = scored.loc[tweets["text"]]
    log_odds = np.log(shares["POSITIVE"] / shares["NEGATIVE"]).to_numpy()
    rows = []
    for judge, ratings in {"people": tweets["rating"], "model": log_odds}.items():
        strength = tweets.assign(strength=ratings * tweets["sign"])
        wide = strength.pivot(index=["sign", "ladder"], columns="step", values="strength")
        for name, part in {"positive": wide.loc[1], "negative": wide.loc[-1]}.items():
            for weaker, stronger in zip(STEPS, STEPS[1:], strict=False):
                wins = (np.sign(part[stronger] - part[weaker]) + 1) / 2
                step = f"from {weaker} to {stronger}"
                rows.append(
                    (
                        judge,
                        name,
                        step,
                        len(part),
                        wins.mean(),
                        *map(float, share_interval(wins.mean(), len(part))),
                    )
                )
    return pd.DataFrame(rows, columns="judge feeling step tweets share low high".split())


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("garden_paths", type=Path)
    options.add_argument("tweets", type=Path)
    options.add_argument("--out", type=Path, required=True)
    args = options.parse_args()
    for name, table in {
        "exclamations": exclamations(args.tweets),
        "garden_paths": garden_paths(args.garden_paths),
    }.items():
        print(table.round(3).to_string(index=False))
        table.round(4).to_csv(args.out / f"{name}.csv", index=False)
