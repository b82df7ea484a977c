"""How often few splits give a false positive between two networks that are equally good.

python scripts/evidence/few_splits.py --out figures/few_splits.csv

One model is trained many times on each of a few splits, from other random starts. A trial sets
some of those runs against others on the same splits, so any difference that it finds is false.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import grandma_lib as gl
from grandma_lib.learn import trainer
from grandma_lib.learn.batches import Batcher
from grandma_lib.stats.intervals import ALPHA, Cells, judge, per_row
from grandma_lib.study.jobs import make_jobs
from grandma_lib.study.planning import Study

SPLITS = 8
STARTS = 6  # on each split
TRIALS = 2000


def correct_predictions(corpus: gl.Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Whether each prediction is correct, [splits, starts, rows], and the rows tested."""
    study = Study(corpus, "class", {"negative_slope": 0, "warmup_steps": 0})  # as published
    correct = []
    tested = []
    for job in make_jobs(study, study.plans("bigru_attn", "kept", range(SPLITS), "cpu"), False):
        assert job.model
        train, validation, test = job.split
        for start in range(STARTS):
            with trainer.repeatable(STARTS * job.plan.split + start):
                fit = trainer.fit(
                    job.model, job.inputs(), job.targets.labels, train, validation, job.settings
                )
                shares = trainer.probabilities(
                    fit.network, Batcher(job.inputs(), fit.vocabulary), test
                )
            correct.append(shares.argmax(1) == job.targets.labels[test])
        tested.append(test)
    return np.array(correct, dtype=float).reshape(SPLITS, STARTS, -1), np.array(tested)


def false_alarms(correct: np.ndarray, tested: np.ndarray, splits: int) -> dict[str, float]:
    """The share of trials whose 95% interval misses zero, and its mean half-width."""
    generator = np.random.default_rng(0)
    found = []
    for _ in range(TRIALS):
        chosen = generator.choice(SPLITS, splits, replace=False)
        pairs = [correct[split, generator.choice(STARTS, 2, replace=False)] for split in chosen]
        values = np.concatenate([first - second for first, second in pairs])
        runs = np.repeat(np.arange(splits), tested.shape[1])
        found.append(
            judge(per_row(Cells(values, runs, tested[chosen].ravel(), np.zeros_like(runs))), 0)
        )
    return {
        "splits": splits,
        "false_alarms": float(np.mean([one.p_value < ALPHA for one in found])),
        "half_width": float(np.mean([one.high - one.difference for one in found])),
        "spread_of_runs": float(correct.mean(2).std(1, ddof=1).mean()),
    }


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--out", type=Path, required=True)
    answers = correct_predictions(gl.load_corpus(rows=1000))
    table = pd.DataFrame(false_alarms(*answers, splits) for splits in (2, 3, 4, 5))
    print(table.round(4).to_string(index=False))
    table.round(4).to_csv(options.parse_args().out, index=False)
