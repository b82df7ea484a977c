"""One training loop for every neural model."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from grandma_lib.core.devices import training_device
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.settings import Settings
from grandma_lib.learn import steady
from grandma_lib.learn.batches import Batch, Batcher, Inputs, hashed
from grandma_lib.learn.models import Model
from grandma_lib.learn.network import Network, Shape


class Fit(NamedTuple):
    """A network at its best epoch, and how it got there."""

    network: Network
    shape: Shape
    vocabulary: list[str]  # each symbol is `hashed`
    history: list[dict[str, float]]


def fit(
    model: Model,
    inputs: Inputs,
    labels: np.ndarray,
    train: np.ndarray,
    validation: np.ndarray,
    settings: Settings,
) -> Fit:
    """Train on `train`, and keep the epoch that does best on `validation`."""
    result = untrained(model, inputs, train, int(labels.max()) + 1, settings)
    network = result.network
    batcher = Batcher(inputs, result.vocabulary)
    optimisers = optimisers_for(network, settings)
    targets = torch.tensor(labels, device=batcher.device)
    generator = np.random.default_rng(torch.initial_seed())
    is_steady = settings.recipe == "steady"
    min_steps = steady.MIN_STEPS if is_steady else 0
    steps_per_epoch = math.ceil(len(train) / settings.batch_size)
    average = steady.Average(network, steps_per_epoch) if is_steady else None
    evaluated = average.network if average else network
    best_epoch = 0
    best_score: tuple[float, ...] = (-np.inf,)
    best_weights = {}
    for epoch in range(1, settings.epochs + 1):
        buckets = batcher.buckets(train, settings.batch_size, generator)
        steps = ((batcher(bucket), targets[bucket]) for bucket in buckets)
        training_loss = train_epoch(network, optimisers, steps, average)
        accuracy, loss, brier = _scores(
            probabilities(evaluated, batcher, validation), labels[validation]
        )
        score = (-brier,) if is_steady else (accuracy, -loss)
        best_is_too_early = best_epoch * steps_per_epoch < settings.warmup_steps
        if score > best_score or best_is_too_early:
            best_epoch = epoch
            best_score = score
            best_weights = {name: value.clone() for name, value in evaluated.state_dict().items()}
        result.history.append(
            {
                "epoch": epoch,
                "best_epoch": best_epoch,
                "training_loss": training_loss,
                "validation_loss": loss,
                "validation_accuracy": accuracy,
            }
        )
        has_stalled = epoch - best_epoch >= settings.patience
        if has_stalled and epoch * steps_per_epoch >= min_steps:
            break
    network.load_state_dict(best_weights)
    return result


def untrained(
    model: Model, inputs: Inputs, train: np.ndarray, classes: int, settings: Settings
) -> Fit:
    """A new network. Its vocabulary is the tree labels and the symbols of the training rows."""
    table = inputs.table
    rows = [
        inputs.sequences[name][i]
        for name in {"text", "tree"} & set(inputs.sequences)
        for i in train
    ]
    seen = set(np.concatenate(rows).tolist()) if rows else set()
    if settings.freeze_vectors:
        seen = {index for index in seen if not table.is_pretrained[index]}
    symbols = table.symbols
    vocabulary = sorted({"", *table.tree_labels, *(symbols[index] for index in seen)})
    feature = 0 if inputs.features is None else inputs.features.shape[1]
    shape = Shape(classes, len(vocabulary), table.vectors.shape[1], feature)
    return Fit(new_network(model, shape, settings), shape, list(map(hashed, vocabulary)), [])


def new_network(model: Model, shape: Shape, settings: Settings) -> Network:
    """A network as training starts it."""
    network = Network(model, shape, settings)
    if settings.recipe == "steady":
        steady.set_starting_weights(network)
    return network.to(training_device())


def optimisers_for(network: Network, settings: Settings) -> list[torch.optim.Optimizer]:
    """Adam. Word vectors get its sparse form, which touches only the words in the batch."""
    vectors = []
    pretrained = []
    rest = []
    for name, weight in network.named_parameters():
        if name.startswith("embed."):
            vectors.append(weight)
        elif name.startswith("encoder.pretrained."):
            pretrained.append(weight)
        else:
            rest.append(weight)
    layer_lr = steady.layer_lr(settings.lr) if settings.recipe == "steady" else settings.lr
    dense: list[dict[str, Any]] = [
        {"params": rest, "lr": layer_lr},
        {"params": pretrained, "lr": settings.encoder_lr},
    ]
    sparse = [torch.optim.SparseAdam(vectors, settings.lr)] if vectors else []
    return [torch.optim.Adam(dense, settings.lr, fused=True), *sparse]


def train_epoch(
    network: Network,
    optimisers: list[torch.optim.Optimizer],
    steps: Iterable[tuple[Batch, Tensor]],
    average: steady.Average | None = None,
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
        if average:
            average.step()
        losses.append(loss.item())
    if not np.isfinite(losses).all():
        raise GrandmaError("Training diverged: the loss is not a number. Try a smaller lr.")
    return float(np.mean(losses))


@torch.no_grad()
def probabilities(network: Network, batcher: Batcher, rows: np.ndarray) -> np.ndarray:
    """[rows, classes], in the order of `rows`."""
    network.eval()
    by_row: dict[int, np.ndarray] = {}
    for bucket in batcher.buckets(rows, 64):
        predicted = network(batcher(bucket)).logits.softmax(-1).cpu().numpy()
        by_row.update(zip(bucket.tolist(), predicted, strict=True))
    return np.stack([by_row[row] for row in rows.tolist()])


def _scores(predicted: np.ndarray, labels: np.ndarray) -> tuple[float, float, float]:
    """The accuracy, the cross-entropy loss and the Brier score of some probabilities."""
    accuracy = (predicted.argmax(1) == labels).mean()
    loss = -np.log(predicted[np.arange(len(labels)), labels] + 1e-9).mean()
    one_hot = np.eye(predicted.shape[1])[labels]
    brier = np.square(predicted - one_hot).sum(1).mean()
    return float(accuracy), float(loss), float(brier)


@contextmanager
def repeatable(seed: int, all_threads: bool = False) -> Iterator[None]:
    """Seed torch, and use one thread, whose sums do not depend on the number of cores.

    A GPU is held to full precision: TF32 would give other results under the same key.
    Numbers below 1e-38 become zero: gradients fade that far along a long tree, and an Intel
    processor is then eight times slower.
    """
    threads = torch.get_num_threads()
    backends: Any = torch.backends
    products = [backends.cuda.matmul, backends.mkldnn.matmul, backends.cudnn.rnn]
    low_precision = [
        (one, one.fp32_precision) for one in products if one.fp32_precision in ("tf32", "bf16")
    ]
    deterministic = backends.cudnn.deterministic
    torch.set_num_threads(threads if all_threads else 1)
    torch.set_flush_denormal(True)
    backends.cudnn.deterministic = True
    for backend, _ in low_precision:
        backend.fp32_precision = "ieee"
    own_gpu = [torch.cuda.current_device()] if training_device() == "cuda" else []
    try:
        with torch.random.fork_rng(own_gpu):
            # Seeding every kind of device takes milliseconds, which a widget cannot spare.
            (torch.manual_seed if own_gpu else torch.default_generator.manual_seed)(seed)
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
        backends.cudnn.deterministic = deterministic
        for backend, precision in low_precision:
            backend.fp32_precision = precision
