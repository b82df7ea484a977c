"""One training loop for all seven models."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.profiles import Settings
from grandma_lib.learn.batches import Batch, Batcher
from grandma_lib.learn.inputs import Inputs
from grandma_lib.learn.network import Network, Shape
from grandma_lib.parsing.hardware import best_device


class Fit(NamedTuple):
    """A network at its best epoch, and how it got there."""

    network: Network
    shape: Shape
    vocabulary: list[str]
    history: list[dict[str, float]]


@contextmanager
def repeatable(seed: int, all_threads: bool = False) -> Iterator[None]:
    """Seed torch and use one thread, whose sums do not depend on the number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(threads if all_threads else 1)
    try:
        with torch.random.fork_rng(), torch.backends.cudnn.flags(enabled=True, deterministic=True):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def untrained(
    model: str, inputs: Inputs, train: np.ndarray, classes: int, settings: Settings
) -> Fit:
    """A new network. Its vocabulary is the tree labels and the symbols of the training rows."""
    used = [
        inputs.sequences[k][i] for k in ("text", "tree") if k in inputs.sequences for i in train
    ]
    places = np.unique(np.concatenate(used)) if used else np.zeros(0, dtype=int)
    if settings.freeze_vectors and used:
        places = places[~inputs.pretrained[places]]
    vocabulary = sorted({"", *inputs.labels, *(inputs.symbols[i] for i in places)})
    feature = 0 if inputs.features is None else inputs.features.shape[1]
    shape = Shape(classes, len(vocabulary), inputs.table.shape[1], feature)
    return Fit(Network(model, shape, settings).to(best_device()), shape, vocabulary, [])


def optimisers_for(network: Network, settings: Settings) -> list[torch.optim.Optimizer]:
    """Adam. Word vectors get its sparse form, which touches only the words in the batch."""
    groups: dict[str, list[Tensor]] = {"embed": [], "bert": [], "rest": []}
    for name, weight in network.named_parameters():
        groups.get(name.split(".")[0], groups["rest"]).append(weight)
    dense: list[dict[str, Any]] = [
        {"params": groups["rest"]},
        {"params": groups["bert"], "lr": settings.encoder_lr},
    ]
    sparse = [torch.optim.SparseAdam(groups["embed"], settings.lr)] if groups["embed"] else []
    return [torch.optim.Adam(dense, settings.lr, fused=True), *sparse]


def train_epoch(
    network: Network, optimisers: list[torch.optim.Optimizer], steps: Iterable[tuple[Batch, Tensor]]
) -> float:
    """One pass over batches and their labels. Returns the mean loss."""
    network.train()
    dense = [weight for group in optimisers[0].param_groups for weight in group["params"]]
    losses = []
    for batch, labels in steps:
        loss = cross_entropy(network(batch).logits, labels)
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(dense, 5.0)
        for optimiser in optimisers:
            optimiser.step()
        losses.append(loss.item())
    if not np.isfinite(losses).all():
        raise GrandmaError("Training diverged: the loss is not a number. Try a smaller lr.")
    return float(np.mean(losses))


@torch.no_grad()
def probabilities(network: Network, batcher: Batcher, rows: np.ndarray) -> np.ndarray:
    """[rows, classes], in the order of `rows`."""
    network.eval()
    found: dict[int, np.ndarray] = {}
    for bucket in batcher.buckets(rows, 64):
        shares = network(batcher(bucket)).logits.softmax(-1).cpu().numpy()
        found.update(zip(bucket.tolist(), shares, strict=True))
    return np.stack([found[row] for row in rows.tolist()])


def fit(
    model: str,
    inputs: Inputs,
    labels: np.ndarray,
    train: np.ndarray,
    validation: np.ndarray,
    settings: Settings,
) -> Fit:
    """Train on `train`, and keep the epoch that is most accurate on `validation`."""
    made = untrained(model, inputs, train, int(labels.max()) + 1, settings)
    network, batcher = made.network, Batcher(inputs, made.vocabulary)
    optimisers, targets = optimisers_for(network, settings), torch.tensor(labels).to(best_device())
    generator = np.random.default_rng(torch.initial_seed())
    best, best_epoch, best_weights = (-1.0, 0.0), 0, {}
    for epoch in range(1, settings.epochs + 1):
        buckets = batcher.buckets(train, settings.batch_size, generator)
        loss = train_epoch(network, optimisers, ((batcher(b), targets[b]) for b in buckets))
        shares, truth = probabilities(network, batcher, validation), labels[validation]
        accuracy = float((shares.argmax(1) == truth).mean())
        surprise = float(-np.log(shares[np.arange(len(truth)), truth] + 1e-9).mean())
        if (accuracy, -surprise) > best:
            best, best_epoch = (accuracy, -surprise), epoch
            best_weights = {name: value.clone() for name, value in network.state_dict().items()}
        made.history.append({
            "epoch": epoch, "best_epoch": best_epoch, "training_loss": loss,
            "validation_loss": surprise, "validation_accuracy": accuracy,
        })  # fmt: skip
        if epoch - best_epoch >= settings.patience:
            break
    network.load_state_dict(best_weights)
    return made
