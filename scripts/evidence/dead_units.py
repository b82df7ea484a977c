"""How close does training come to getting stuck? Count the last hidden layer's active units.

python scripts/evidence/dead_units.py IMDB [--runs 30] [--negative-slope X] [--hidden-size N]

It trains `sedt_lstm` at the class profile on 20,000 IMDB reviews, the hardest case that we know. A
unit is inactive if its input is negative for every validation text. With a plain ReLU it is then
dead, because no gradient passes it, and if a whole layer dies the network stays at chance.

Training keeps its best epoch, so a run that has learned after one epoch cannot end up stuck. Only
the other runs are trained to the end.
"""

import argparse
from dataclasses import replace

import numpy as np
import torch

import grandma_lib as gl
from grandma_lib.learn import trainer
from grandma_lib.learn.batches import Batcher
from grandma_lib.study.execution import Job
from grandma_lib.study.jobs import make_jobs
from grandma_lib.study.planning import Study

LEARNED = 0.65  # validation accuracy; chance is 0.5, with a standard error of 0.016


def trained(job: Job, epochs: int) -> trainer.Fit:
    """The network that a sweep has after at most this many epochs."""
    assert job.model
    train, validation, _ = job.split
    settings = replace(job.settings, epochs=epochs)
    [seed] = np.random.SeedSequence([settings.seed, job.plan.split]).generate_state(1)
    with trainer.repeatable(int(seed)):
        return trainer.fit(job.model, job.inputs(), job.targets.labels, train, validation, settings)


def active_units(fit: trainer.Fit, job: Job) -> int:
    """How many units of the last hidden layer are above zero for some validation text."""
    activations: list[torch.Tensor] = []
    last_activation = fit.network.classify[-2]
    last_activation.register_forward_hook(lambda layer, given, output: activations.append(output))
    trainer.probabilities(fit.network, Batcher(job.inputs(), fit.vocabulary), job.split.validation)
    return int((torch.cat(activations).amax(0) > 0).sum())


def best_accuracy(fit: trainer.Fit) -> float:
    """The validation accuracy of the epoch that training kept."""
    kept = int(fit.history[-1]["best_epoch"])
    return fit.history[kept - 1]["validation_accuracy"]


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("imdb", help="the archive of IMDB reviews")
    options.add_argument("--runs", type=int, default=30)
    options.add_argument("--hidden-size", type=int, help="by default, the class profile's")
    options.add_argument("--negative-slope", type=float, help="0 gives a plain ReLU")
    args = options.parse_args()

    corpus = gl.load_corpus(args.imdb, rows=20_000, group="none")
    changes = {"max_words": 128, "token_rules": 1}
    changes |= {"hidden_size": args.hidden_size, "negative_slope": args.negative_slope}
    study = Study(corpus, "class", changes)
    size = study.settings.hidden_size
    active = []
    stuck = 0
    for job in make_jobs(study, study.plans("sedt_lstm", "kept", range(args.runs), "cpu"), False):
        fit = trained(job, epochs=1)
        active.append(active_units(fit, job))
        line = f"split {job.plan.split}: {active[-1]} of {size} active, {best_accuracy(fit):.1%}"
        if best_accuracy(fit) < LEARNED:
            final = best_accuracy(trained(job, job.settings.epochs))
            stuck += final < LEARNED
            line += f" after one epoch and {final:.1%} in the end"
        print(line, flush=True)
    print(
        f"{stuck} of {args.runs} runs got stuck. After one epoch {1 - np.mean(active) / size:.0%} "
        f"of the units were inactive on average, and the fewest active were {min(active)}."
    )
