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
from grandma_lib.learn.saving import Trained
from grandma_lib.learn.trainer import new_network, probabilities, repeatable
from grandma_lib.text.conditions import condition_named
from grandma_lib.text.stripping import without_marks
from grandma_lib.trees.tree import ROOT, Tree

RESOURCES = ("vectors", "parser", "encoder")
_TRIAL = 'Well, "no": it isn\'t the 3 (or 4) good - or bad - films... Is it? Yes; go, Anna! Now.'


Texts = str | Tree | Iterable[str | Tree]


class Inspection(NamedTuple):
    """What a model made of one text."""

    tokens: list[str]
    vectors: dict[str, np.ndarray]  # "text" and, with a tree, "tree" and "fused"
    attention: np.ndarray | None
    probabilities: pd.Series


@dataclass(eq=False, repr=False)
class Classifier(Trained):
    """A trained model, from `train` or `load_model`. It applies its condition to every text.

    One that was trained on given trees takes a `Tree` wherever others take a text.

    Attributes:
        model: The model's name.
        condition: The condition's name.
        classes: The labels that it can give.
        settings: What it was trained with.
        run: Its row of `sweep`: its scores, and where they came from.
    """

    def __post_init__(self) -> None:
        self._condition = condition_named(self.condition)  # the name may later mean another

    def __repr__(self) -> str:
        score = f"test accuracy {self.run['accuracy']:.3f}" if self.run else "untrained"
        return f"{self.model} ({self.condition}), {score}"

    @property
    def history(self) -> pd.DataFrame:
        """Losses and validation accuracy, a row an epoch."""
        return pd.DataFrame(self.fit.history)

    def predict(self, texts: Texts) -> pd.DataFrame:
        """Label new texts.

        Args:
            texts: One text, or a list of them.

        Returns:
            A row for each text: its predicted `label`, and the probability of each class.
        """
        texts = _listed(texts)
        shares = np.zeros((0, len(self.classes)))
        if texts:
            shares = probabilities(self.fit.network, self._batcher(texts), np.arange(len(texts)))
        table = pd.DataFrame(
            {"text": _words(texts), "label": [self.classes[i] for i in shares.argmax(1)]}
        )
        return table.join(pd.DataFrame(shares, columns=[f"p({c})" for c in self.classes]))

    def read(self, texts: Texts) -> list[Inspection]:
        """The vectors behind each prediction.

        Args:
            texts: One text, or a list. They are encoded singly, so equal inputs give equal vectors.

        Returns:
            For each text: its tokens, vectors, attention weights and probabilities.
        """
        if not (texts := _listed(texts)):
            return []
        batcher = self._batcher(texts)
        network = self.fit.network.eval()
        with torch.no_grad(), repeatable(0):  # on single rows, threads only wait for each other
            outputs = [network(batcher(np.array([i]))) for i in range(len(texts))]
        found = []
        for text, output in zip(tokenized(_words(texts), self.settings), outputs, strict=True):
            row = {k: v[0].cpu().numpy() for k, v in output._asdict().items() if v is not None}
            names = ["text", "tree", "fused"] if "tree" in row else ["text"]
            edited = self._condition.edited(text)
            tokens = [token.text for token in without_marks(edited, self._condition.text_drops)]
            shares = pd.Series(output.logits[0].softmax(-1).tolist(), self.classes)
            found.append(
                Inspection(tokens, {n: row[n] for n in names}, row.get("attention"), shares)
            )
        return found

    def vectors(self, texts: Texts) -> np.ndarray:
        """The vector that each text's prediction is made from. It is quicker than `read`.

        Args:
            texts: One text, or a list. Those that reach the network as one input get one vector.

        Returns:
            An array with a row for each text.
        """
        if not (texts := _listed(texts)):
            return self.vectors(Tree(ROOT))[:0]
        batcher = self._batcher(texts)
        inputs = batcher.inputs
        parts: list[Any] = [
            *inputs.sequences.values(),
            *([inputs.parents] if inputs.parents else []),
            *([] if inputs.features is None else [inputs.features]),
        ]
        firsts: dict[tuple[bytes, ...], int] = {}
        alike = [
            firsts.setdefault(tuple(p[i].tobytes() for p in parts), i) for i in range(len(texts))
        ]
        network = self.fit.network.eval()
        found: dict[int, np.ndarray] = {}
        with torch.no_grad(), repeatable(0):
            for rows in batcher.buckets(np.array(list(firsts.values())), 64):
                found.update(zip(rows, network(batcher(rows)).fused.cpu().numpy(), strict=True))
        return np.stack([found[i] for i in alike])

    def inputs(self, texts: Texts) -> list[dict[str, torch.Tensor]]:
        """What the encoders are given.

        Args:
            texts: One text, or a list of them.

        Returns:
            For each text: the vectors of its tokens as `words` and, with a tree, those of the
            tree's traversal as `tree`. Each has the shape [tokens, width].
        """
        if not (texts := _listed(texts)):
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
        settings = replace(self.settings, **{k: Path(place).name for k, place in paths.items()})  # type: ignore[arg-type]
        shared = replace(self, settings=settings, behaviour=behaviour_of(self))
        with atomic_write(Path(path).expanduser()) as scratch:
            scratch.write_bytes(shared.to_bytes())

    def _batcher(self, texts: list[str | Tree]) -> Batcher:
        model = self.fit.network.model
        trees = [text for text in texts if isinstance(text, Tree)]
        if model.with_tree and self.settings.parser == GIVEN and len(trees) < len(texts):
            raise GrandmaError(
                f"{self.model} was trained on given trees, so it has no parser. Give it a tree for "
                "each text, as from `read_tree`."
            )
        tokens = tokenized(_words(texts), self.settings)
        inputs = prepare(tokens, model, [self._condition], self.settings, trees)
        return Batcher(inputs, self.fit.vocabulary)


def _listed(texts: Texts) -> list[str | Tree]:
    return [texts] if isinstance(texts, str | Tree) else list(texts)


def _words(texts: list[str | Tree]) -> list[str]:
    return [" ".join(text.tokens()) if isinstance(text, Tree) else text for text in texts]


def absolute_resources(settings: Settings) -> dict[str, str]:
    """The vectors, parser and encoder, named so that they are found from any working folder."""
    found = {}
    for kind in RESOURCES:
        name = getattr(settings, kind)
        path = os.path.expanduser(name)
        built_in = name in (
            GIVEN,
            "multilingual",
            *(getattr(profile, kind) for profile in PROFILES.values()),
        )
        found[kind] = os.path.realpath(path) if os.path.exists(path) and not built_in else name
    return found


def behaviour_of(model: Classifier) -> dict[str, Any]:
    """What the user's own code makes of a fixed input. Code that draws at random is left out."""
    network = model.fit.network.eval()

    def tried() -> dict[str, Any]:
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
                said = encoder(*(tensor.to(training_device()) for tensor in given))
            found[part] = (said[0] if isinstance(said, tuple) else said).flatten().tolist()
        return found

    again = tried()
    return {part: result for part, result in tried().items() if result == again[part]}
