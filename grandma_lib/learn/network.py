"""All seven models are one network: a text encoder, perhaps a tree encoder, and a classifier."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from grandma_lib.core.profiles import Settings
from grandma_lib.learn.batches import Batch
from grandma_lib.learn.bert import load_encoder
from grandma_lib.learn.encoders import (
    Attention,
    Bidirectional,
    DependencyPaths,
    Embedding,
    mean_state,
)
from grandma_lib.learn.inputs import split_name


class Shape(NamedTuple):
    """The sizes that come from the data."""

    classes: int
    vocabulary: int
    vector: int
    feature: int


class Output(NamedTuple):
    """Class scores, and the vectors behind them. With no tree, `fused` is the text's vector."""

    logits: Tensor
    text: Tensor
    tree: Tensor | None
    fused: Tensor
    attention: Tensor | None


class Network(nn.Module):
    """The model of this name, untrained."""

    def __init__(self, model: str, shape: Shape, settings: Settings) -> None:
        super().__init__()
        self.kind, self.with_tree = split_name(model)
        self.finetune = self.kind == "bert" and settings.finetune
        size, inputs = 2 * settings.text_size, shape.vector
        if model != "bert":
            self.embed = Embedding(shape.vocabulary, shape.vector, settings.dropout)
        if self.finetune:
            self.bert = load_encoder(settings.encoder)
            size = self.bert.config.hidden_size
        elif self.kind == "bert":
            size = shape.feature
        elif self.kind == "sedt_lstm":
            self.paths = DependencyPaths(inputs, settings.tree_size)
            self.text_rnn = Bidirectional(nn.LSTM, inputs + settings.tree_size, settings.text_size)
        else:
            self.text_rnn = Bidirectional(nn.GRU, inputs, settings.text_size)
        if self.kind == "bigru_attn":
            self.attend = Attention(size)
        if self.with_tree:
            self.tree_rnn = Bidirectional(nn.GRU, inputs, settings.tree_size)
            self.fuse = nn.Linear(size + 2 * settings.tree_size, settings.fusion_size)
            size = settings.fusion_size
        self.classify = nn.Sequential(
            nn.Dropout(settings.dropout),
            nn.Linear(size, settings.fusion_size),
            nn.ReLU(),
            nn.Linear(settings.fusion_size, settings.hidden_size),
            nn.ReLU(),
            nn.Linear(settings.hidden_size, shape.classes),
        )

    def read_text(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        """The text's vector, and the attention weights if the model has any."""
        if self.kind == "bert":
            return mean_state(self.bert, *batch.subwords) if self.finetune else batch.features, None
        words, lengths = self.embed(batch.text), batch.text.lengths
        if self.kind == "sedt_lstm":
            words = self.paths(words, batch.heads, lengths)
        if self.kind == "bigru_attn":
            return self.attend(self.text_rnn.states(words, lengths), lengths)
        return self.text_rnn.last(words, lengths), None

    def read_tree(self, batch: Batch) -> Tensor:
        """The two last states of a BiGRU over the tree's traversal."""
        return self.tree_rnn.last(self.embed(batch.tree), batch.tree.lengths)

    def forward(self, batch: Batch) -> Output:
        text, attention = self.read_text(batch)
        tree = self.read_tree(batch) if self.with_tree else None
        fused = text if tree is None else self.fuse(torch.cat([text, tree], -1))
        return Output(self.classify(fused), text, tree, fused, attention)
