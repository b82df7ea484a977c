"""A trained model: use it on new text, save it and load it."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import safetensors.torch
import torch

from grandma_lib.core.cache import replacing
from grandma_lib.core.errors import GrandmaError, GrandmaWarning
from grandma_lib.core.files import existing, unpacking
from grandma_lib.core.profiles import MAX_WORDS, Settings
from grandma_lib.data.conditions import condition_named
from grandma_lib.data.tokens import tokenize, without_marks
from grandma_lib.learn.batches import Batcher
from grandma_lib.learn.inputs import prepare, resources
from grandma_lib.learn.network import Network, Shape
from grandma_lib.learn.trainer import Fit, probabilities, repeatable
from grandma_lib.parsing.hardware import best_device

MODEL_FORMAT = 1


class Reading(NamedTuple):
    """What a model made of one text."""

    tokens: list[str]
    vectors: dict[str, np.ndarray]  # "text" and, with a tree, "tree" and "fused"
    attention: np.ndarray | None
    probabilities: pd.Series


@dataclass(eq=False, repr=False)
class Classifier:
    """One of the seven models. It applies its own condition to every text that it is given."""

    model: str
    condition: str
    classes: list[str]
    settings: Settings
    fit: Fit
    run: dict[str, Any]  # its row of `sweep`: scores, and where they came from

    def __repr__(self) -> str:
        score = f"test accuracy {self.run['accuracy']:.3f}" if self.run else "untrained"
        return f"{self.model} ({self.condition}), {score}"

    @property
    def history(self) -> pd.DataFrame:
        """Losses and validation accuracy, a row an epoch."""
        return pd.DataFrame(self.fit.history)

    def predict(self, texts: str | Sequence[str]) -> pd.DataFrame:
        """Each text, its predicted label, and the probability of each class."""
        texts = [texts] if isinstance(texts, str) else list(texts)
        shares = np.zeros((0, len(self.classes)))
        if texts:
            shares = probabilities(self.fit.network, self._batcher(texts), np.arange(len(texts)))
        table = pd.DataFrame({"text": texts, "label": [self.classes[i] for i in shares.argmax(1)]})
        return table.join(pd.DataFrame(shares, columns=[f"p({c})" for c in self.classes]))

    @torch.no_grad()
    def read(self, texts: Sequence[str]) -> list[Reading]:
        """The vectors behind each prediction. Texts are encoded singly, so equal inputs tie."""
        batcher, drops = self._batcher(texts), condition_named(self.condition).text_drops
        network, found = self.fit.network.eval(), []
        with repeatable(0):  # one thread: on single rows, several only wait for each other
            outputs = [network(batcher(np.array([i]))) for i in range(len(texts))]
        for text, output in zip(texts, outputs, strict=True):
            row = {k: v[0].cpu().numpy() for k, v in output._asdict().items() if v is not None}
            names = ["text", "tree", "fused"] if "tree" in row else ["text"]
            tokens = [token.text for token in without_marks(tokenize(text, MAX_WORDS), drops)]
            shares = pd.Series(output.logits[0].softmax(-1).tolist(), self.classes)
            found.append(Reading(tokens, {n: row[n] for n in names}, row.get("attention"), shares))
        return found

    def untrained(self) -> "Classifier":
        """The same architecture and pretrained inputs, with fresh random weights."""
        with repeatable(self.settings.seed):
            network = Network(self.model, self.fit.shape, self.settings).to(best_device())
        return replace(self, fit=self.fit._replace(network=network, history=[]), run={})

    def save(self, path: str | Path) -> None:
        """Write one safetensors file. Vectors, parser and frozen encoder are named, not copied."""
        with replacing(Path(path).expanduser()) as scratch:
            scratch.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """The contents of a saved model."""
        about = {
            "format": MODEL_FORMAT, "model": self.model, "condition": self.condition,
            "classes": self.classes, "settings": asdict(self.settings), "run": self.run,
            "shape": self.fit.shape, "vocabulary": self.fit.vocabulary, "history": self.fit.history,
        }  # fmt: skip
        weights = {k: v.cpu().clone() for k, v in self.fit.network.state_dict().items()}
        return safetensors.torch.save(weights, {"grandma": json.dumps(about)})

    def _batcher(self, texts: Sequence[str]) -> Batcher:
        tokens = [tokenize(text, MAX_WORDS) for text in texts]
        inputs = prepare(tokens, self.model, [condition_named(self.condition)], self.settings)
        return Batcher(inputs, self.fit.vocabulary)


def from_bytes(data: bytes, name: str, **moved: str) -> Classifier:
    """The model in the contents of a saved file. `moved` gives new places for its resources."""
    try:
        weights = safetensors.torch.load(data)
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        about = json.loads(header["__metadata__"]["grandma"])
    except (safetensors.SafetensorError, KeyError, ValueError):
        raise GrandmaError(f"{name!r} is not a whole saved model. Save it again.") from None
    if about["format"] != MODEL_FORMAT:
        raise GrandmaError(
            f"{name!r} has model format {about['format']}, and this release reads format "
            f"{MODEL_FORMAT}. Upgrade grandma."
        )
    settings, shape = Settings(**about["settings"] | moved), Shape(*about["shape"])
    with repeatable(0):
        network = Network(about["model"], shape, settings)
    network.load_state_dict(weights)
    fit = Fit(network.to(best_device()), shape, about["vocabulary"], about["history"])
    return Classifier(
        about["model"], about["condition"], about["classes"], settings, fit, about["run"]
    )


def load_model(
    path: str | Path,
    vectors: str | None = None,
    parser: str | None = None,
    encoder: str | None = None,
) -> Classifier:
    """Open a saved model. Name its vectors, parser or encoder again if they have moved."""
    found = existing(path, "saved model")
    moved = {"vectors": vectors, "parser": parser, "encoder": encoder}
    with unpacking(found.name):
        data = found.read_bytes()
    model = from_bytes(data, found.name, **{k: str(v) for k, v in moved.items() if v})
    for kind, now in resources(model.model, model.settings).items():
        then = model.run.get(kind, now)
        if now.split("@")[-1] != then.split("@")[-1]:
            message = f"This model was trained with the {kind} {then}, and now has {now}."
            warnings.warn(f"{message} Its predictions may differ.", GrandmaWarning, stacklevel=2)
    return model
