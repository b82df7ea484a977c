"""A trained model: use it on new text, save it and load it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch

from grandma_lib.core import cache
from grandma_lib.core.cache import atomic_write
from grandma_lib.core.devices import training_device
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.settings import GIVEN, PROFILES, Settings
from grandma_lib.learn.batches import Batcher
from grandma_lib.learn.inputs import prepare, tokenized
from grandma_lib.learn.network import NetworkOutput
from grandma_lib.learn.saving import pack_model
from grandma_lib.learn.trainer import Fit, new_network, probabilities, repeatable
from grandma_lib.text.conditions import condition_named
from grandma_lib.text.scanner import Token
from grandma_lib.text.stripping import without_marks
from grandma_lib.trees.tree import ROOT, Tree

RESOURCES = ("vectors", "parser", "encoder")
_TRIAL = 'Well, "no": it isn\'t the 3 (or 4) good - or bad - films... Is it? Yes; go, Anna! Now.'


Texts = str | Tree | Iterable[str | Tree]


class Inspection(NamedTuple):
    """One text as a model read it, with the vectors and the probabilities that it computed."""

    tokens: list[str]
    vectors: dict[str, np.ndarray]  # "text" and, with a tree, "tree" and "fused"
    attention: np.ndarray | None
    probabilities: pd.Series


@dataclass(eq=False, repr=False)
class Classifier:
    """A trained model, from `train` or `load_model`. It applies its condition to every text.

    One that was trained on given trees takes a `Tree` wherever others take a text.

    Attributes:
        condition: The condition's name.
        classes: The labels that it can give.
        settings: What it was trained with.
        run: Its row of `sweep`: its scores, and where they came from.
    """

    fit: Fit
    settings: Settings
    condition: str
    classes: list[str]
    run: dict[str, Any]

    def __post_init__(self) -> None:
        self._condition = condition_named(self.condition)  # the name may later mean another

    def __repr__(self) -> str:
        score = f"test accuracy {self.run['accuracy']:.3f}" if self.run else "untrained"
        return f"{self.model} ({self.condition}), {score}"

    @property
    def model(self) -> str:
        """The model's name."""
        return self.fit.network.model.name

    @property
    def history(self) -> pd.DataFrame:
        """Losses and validation accuracy, with a row for each epoch."""
        return pd.DataFrame(self.fit.history)

    def predict(self, texts: Texts) -> pd.DataFrame:
        """Label new texts.

        Args:
            texts: One text, or a list of them.

        Returns:
            A row for each text: its predicted `label`, and the probability of each class.
        """
        texts = _as_list(texts)
        predicted = np.zeros((0, len(self.classes)))
        if texts:
            predicted = probabilities(self.fit.network, self._batcher(texts), np.arange(len(texts)))
        table = pd.DataFrame(
            {"text": _words(texts), "label": [self.classes[i] for i in predicted.argmax(1)]}
        )
        return table.join(pd.DataFrame(predicted, columns=[f"p({c})" for c in self.classes]))

    def read(self, texts: Texts) -> list[Inspection]:
        """The vectors behind each prediction.

        Args:
            texts: One text, or a list. They are encoded singly, so equal inputs give equal vectors.

        Returns:
            For each text: its tokens, vectors, attention weights and probabilities.
        """
        if not (texts := _as_list(texts)):
            return []
        batcher = self._batcher(texts)
        network = self.fit.network.eval()
        with torch.no_grad(), repeatable(0):  # on single rows, threads only wait for each other
            outputs = [network(batcher(np.array([i]))) for i in range(len(texts))]
        tokens = tokenized(_words(texts), self.settings)
        return [self._inspect(*pair) for pair in zip(tokens, outputs, strict=True)]

    def _inspect(self, text: list[Token], output: NetworkOutput) -> Inspection:
        visible = without_marks(self._condition.edited(text), self._condition.text_drops)
        vectors = {"text": output.text}
        if output.tree is not None:
            vectors |= {"tree": output.tree, "fused": output.fused}
        return Inspection(
            tokens=[token.text for token in visible],
            vectors={name: batch[0].cpu().numpy() for name, batch in vectors.items()},
            attention=None if output.attention is None else output.attention[0].cpu().numpy(),
            probabilities=pd.Series(output.logits[0].softmax(-1).tolist(), self.classes),
        )

    def vectors(self, texts: Texts) -> np.ndarray:
        """The vector that each text's prediction is made from. It is quicker than `read`.

        Args:
            texts: One text, or a list. Those that reach the network as one input get one vector.

        Returns:
            An array with a row for each text.
        """
        if not (texts := _as_list(texts)):
            return self.vectors(Tree(ROOT))[:0]
        batcher = self._batcher(texts)
        first_rows: dict[tuple[bytes, ...], int] = {}  # of each distinct input
        representatives = [
            first_rows.setdefault(batcher.inputs.row_bytes(row), row) for row in range(len(texts))
        ]
        network = self.fit.network.eval()
        vectors: dict[int, np.ndarray] = {}
        with torch.no_grad(), repeatable(0):
            for rows in batcher.buckets(np.array(list(first_rows.values())), 64):
                vectors.update(zip(rows, network(batcher(rows)).fused.cpu().numpy(), strict=True))
        return np.stack([vectors[row] for row in representatives])

    def inputs(self, texts: Texts) -> list[dict[str, torch.Tensor]]:
        """What the encoders are given.

        Args:
            texts: One text, or a list of them.

        Returns:
            For each text: the vectors of its tokens as `words` and, with a tree, those of the
            tree's traversal as `tree`. Each has the shape [tokens, width].
        """
        if not (texts := _as_list(texts)):
            return []
        batcher = self._batcher(texts)
        network = self.fit.network.eval()
        found = []
        for batch in (batcher(np.array([i])) for i in range(len(texts))):
            symbols = {"words": batch.text, "tree": batch.tree}
            found.append({k: network.embed(v)[0].detach().cpu() for k, v in symbols.items() if v})
        return found

    def weights(self) -> dict[str, torch.Tensor]:
        """A copy of the layers' weights, named as torch names those of a bidirectional GRU."""
        found = {}
        for name, weight in self.fit.network.state_dict().items():
            name = re.sub(r"^encoder\.|\.rightward|\.score", "", name)
            found[re.sub(r"\.leftward(.*)", r"\1_reverse", name)] = weight.cpu().clone()
        found.pop("embed.change.weight", None)  # `inputs` gives the word vectors
        return found

    def untrained(self) -> "Classifier":
        """The same architecture and pretrained inputs, with fresh random weights."""
        with repeatable(self.settings.seed):
            network = new_network(self.fit.network.model, self.fit.shape, self.settings)
        fit = self.fit._replace(network=network, history=[])
        return replace(self, fit=fit, run={})

    def save(self, path: str | Path) -> None:
        """Write one safetensors file, which holds no word of the training texts and no path.

        Vectors, parser and frozen encoder are named, not copied.

        Args:
            path: Where to write it.
        """
        names = {kind: getattr(self.settings, kind) for kind in RESOURCES}
        paths = {kind: name for kind, name in names.items() if os.path.isabs(name)}
        for kind, place in paths.items():
            with suppress(GrandmaError):  # `load_model` can then be told where it is
                cache.write("places", cache.key_of(kind, self.run.get(kind)), os.fsencode(place))
        file_names: dict[str, Any] = {kind: Path(place).name for kind, place in paths.items()}
        settings = replace(self.settings, **file_names)
        data = pack_model(
            self.fit, settings, self.condition, self.classes, self.run, behaviour_of(self)
        )
        with atomic_write(Path(path).expanduser()) as scratch:
            scratch.write_bytes(data)

    def _batcher(self, texts: list[str | Tree]) -> Batcher:
        model = self.fit.network.model
        trees = [text for text in texts if isinstance(text, Tree)]
        if model.with_tree and self.settings.parser == GIVEN and len(trees) < len(texts):
            raise GrandmaError(
                f"{self.model} was trained on given trees, so it has no parser. Give it a tree for "
                "each text, as from `read_tree`."
            )
        tokens = tokenized(_words(texts), self.settings)
        [inputs] = prepare(tokens, model, [self._condition], self.settings, trees)
        return Batcher(inputs, self.fit.vocabulary)


def _as_list(texts: Texts) -> list[str | Tree]:
    return [texts] if isinstance(texts, str | Tree) else list(texts)


def _words(texts: list[str | Tree]) -> list[str]:
    return [" ".join(text.tokens()) if isinstance(text, Tree) else text for text in texts]


def absolute_resources(settings: Settings) -> dict[str, str]:
    """The vectors, parser and encoder, named so that they are found from any working folder."""
    found = {}
    for kind in RESOURCES:
        name = getattr(settings, kind)
        path = os.path.expanduser(name)
        built_in = {GIVEN, "multilingual", *(getattr(one, kind) for one in PROFILES.values())}
        is_a_file = name not in built_in and os.path.exists(path)
        found[kind] = os.path.realpath(path) if is_a_file else name
    return found


def behaviour_of(model: Classifier) -> dict[str, Any]:
    """The output of the user's own code on a fixed input. Code that is random is left out."""
    network = model.fit.network.eval()

    def try_once() -> dict[str, Any]:
        found: dict[str, Any] = {}
        if model._condition.edit:
            found["condition"] = cache.key_of(model._condition(_TRIAL))
        words = torch.arange(2 * 7 * model.fit.shape.vector).sin().view(2, 7, -1)
        words[1, 4:] = 0
        lengths = torch.tensor([7, 4])
        parents = torch.tensor([[-1, 0, 1, 2, 0, 4, 5], [-1, 0, 1, 2, -1, -1, -1]])
        for part in network.model.own_versions:
            encoder = network.encoder if part == "encoder" else network.tree_rnn
            given = (words, lengths) if part == "encoder" else (words, parents, lengths)
            with torch.no_grad():
                output = encoder(*(tensor.to(training_device()) for tensor in given))
            found[part] = (output[0] if isinstance(output, tuple) else output).flatten().tolist()
        return found

    again = try_once()
    return {part: result for part, result in try_once().items() if result == again[part]}
