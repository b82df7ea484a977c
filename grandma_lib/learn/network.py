"""Every neural model is one network: a text encoder, perhaps a tree encoder, and a classifier."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.settings import Settings
from grandma_lib.learn.batches import Batch
from grandma_lib.learn.layers import Embedding
from grandma_lib.learn.models import Model


class Shape(NamedTuple):
    """The sizes that come from the data."""

    classes: int
    vocabulary: int
    vector: int
    feature: int


class NetworkOutput(NamedTuple):
    """Class scores, and the vectors behind them. With no tree, `fused` is the text's vector."""

    logits: Tensor
    text: Tensor
    tree: Tensor | None
    fused: Tensor
    attention: Tensor | None


class Network(nn.Module):
    """A model, untrained."""

    def __init__(self, model: Model, shape: Shape, settings: Settings) -> None:
        super().__init__()
        self.model = model
        if model.uses_vectors:
            self.embed = Embedding(shape.vocabulary, shape.vector, settings.dropout)
        assert model.encoder
        self.encoder = _checked(model.encoder(shape.feature or shape.vector, settings), model)
        size = self.encoder.size
        if model.tree_encoder:
            self.tree_rnn = _checked(model.tree_encoder(shape.vector, settings), model)
            self.fuse = nn.Linear(size + self.tree_rnn.size, settings.fusion_size)
            size = settings.fusion_size
        self.classify = nn.Sequential(
            nn.Dropout(settings.dropout),
            nn.Linear(size, settings.fusion_size),
            nn.LeakyReLU(settings.negative_slope),
            nn.Linear(settings.fusion_size, settings.hidden_size),
            nn.LeakyReLU(settings.negative_slope),
            nn.Linear(settings.hidden_size, shape.classes),
        )

    def read_text(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        """The text's vector, and the attention weights if the encoder gives any."""
        words = (self.embed(batch.text), batch.text.lengths) if batch.text else ()
        found = self.encoder(*words, *batch.further)
        vectors, attention = found if isinstance(found, tuple) else (found, None)
        return self._one_for_each_text(vectors, self.encoder), attention

    def read_tree(self, batch: Batch) -> Tensor:
        """The tree's vector."""
        assert batch.tree
        vectors = self.tree_rnn(self.embed(batch.tree), batch.parents, batch.tree.lengths)
        return self._one_for_each_text(vectors, self.tree_rnn)

    def _one_for_each_text(self, vectors: Any, encoder: Any) -> Tensor:
        shape = list(getattr(vectors, "shape", ()))
        if shape[1:] != [encoder.size]:
            raise GrandmaError(
                f"{type(encoder).__name__}, in {self.model.name!r}, returned the shape {shape}. "
                f"Return one vector for each text: [texts, {encoder.size}]."
            )
        return vectors

    def forward(self, batch: Batch) -> NetworkOutput:
        text, attention = self.read_text(batch)
        tree = self.read_tree(batch) if self.model.with_tree else None
        fused = text if tree is None else self.fuse(torch.cat([text, tree], -1))
        return NetworkOutput(self.classify(fused), text, tree, fused, attention)


def _checked(encoder: Any, model: Model) -> Any:
    if not isinstance(encoder, nn.Module) or not isinstance(getattr(encoder, "size", None), int):
        raise GrandmaError(
            f"Each encoder of {model.name!r} must be an nn.Module that sets `self.size`, the "
            "length of the vector that it returns."
        )
    return encoder
