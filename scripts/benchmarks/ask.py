"""`grandma ask` beside a plain script that fits the same models, and then on 150,000 texts.

python scripts/benchmarks/ask.py CORPUS [LABEL] [--quick]

Start-up is included, and the cache starts empty. `--quick` leaves out the large file, which is made
by joining the start of one text to the end of another of its class.
"""

import argparse
import os
import tempfile
from pathlib import Path

import pandas as pd
from measuring import command

import grandma_lib as gl

LARGE = 150_000
PLAIN_SCRIPT = Path(__file__).with_name("plain_ask.py")


def of_size(frame: pd.DataFrame, rows: int) -> pd.DataFrame:
    """So many texts of the same length and classes, nearly all different."""
    sample = frame.sample(rows, replace=True, random_state=0).reset_index(drop=True)
    others = sample.groupby("label")["text"].transform(
        lambda own: own.sample(frac=1, random_state=1).to_numpy()
    )
    pairs = zip(sample["text"].str.split(), others.str.split(), strict=True)
    texts = [" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in pairs]
    return pd.DataFrame({"text": texts, "label": sample["label"]})


def measured(name: str, arguments: list[str], folder: str) -> float:
    """Run Python with these arguments, print what it took, and return its seconds."""
    before = os.times()
    seconds, memory = command(arguments, f"{folder}/cache")
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    print(f"{name}: {seconds:.1f} s ({cpu:.1f} s of CPU), {memory:.2f} GB", flush=True)
    return seconds


def time_ask(frame: pd.DataFrame, folder: str) -> float:
    """The seconds that `grandma ask` takes on these rows, saved as texts.csv in the folder."""
    frame.to_csv(f"{folder}/texts.csv", index=False)
    arguments = ["-m", "grandma_lib.cli", "ask", f"{folder}/texts.csv", "--out", f"{folder}/out"]
    arguments += ["--group", "group"] if "group" in frame else []
    return measured(f"grandma ask on {len(frame):,} texts", arguments, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("label", nargs="?")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    corpus = gl.load_corpus(options.corpus, label=options.label)

    with tempfile.TemporaryDirectory() as folder:
        ours = time_ask(corpus.frame.filter(["text", "label", "group"]), folder)
        runs = gl.load_runs(f"{folder}/out")
        script = [str(PLAIN_SCRIPT), f"{folder}/texts.csv", *runs["condition"].unique()]
        plain = measured(f"The plain script, with the same {len(runs)} models", script, folder)
        print(f"grandma ask takes {ours / plain:.2f} of the plain script's time.")
    if not options.quick:
        with tempfile.TemporaryDirectory() as folder:
            time_ask(of_size(corpus.frame, LARGE), folder)
