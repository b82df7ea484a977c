"""Score today's encoders on the probe's items. Writes figures/probe_encoders.csv."""

from pathlib import Path

import pandas as pd

import grandma_lib as gl
from grandma_lib.core.hub import BERT_BASE, MINILM

ENCODERS = [MINILM, "sentence-transformers/all-mpnet-base-v2", BERT_BASE, "FacebookAI/roberta-base"]

if __name__ == "__main__":
    scores = pd.concat(gl.probe_items(ENCODERS, by_kind=by_kind) for by_kind in (False, True))
    print(scores[scores["kind"] == "all"].round(3).to_string(index=False))
    scores.round(4).to_csv(Path(__file__).parents[2] / "figures/probe_encoders.csv", index=False)
