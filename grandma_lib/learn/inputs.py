"""What each model reads: tokens under a condition, turned into arrays. No label comes near."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from grandma_lib.core.errors import choose
from grandma_lib.core.marks import plain
from grandma_lib.core.profiles import Settings
from grandma_lib.data.conditions import Condition
from grandma_lib.data.tokens import Token, sentences, without_marks
from grandma_lib.learn import bert
from grandma_lib.learn.vectors import vector_table, vectors_identity
from grandma_lib.parsing import dependencies
from grandma_lib.parsing.parser import get_parser
from grandma_lib.trees.reshape import flatten, shuffle
from grandma_lib.trees.tree import Tree

MODELS = [
    "bigru", "bigru_attn", "bert", "sedt_lstm", "bigru+tree", "bigru_attn+tree", "bert+tree",
]  # fmt: skip
BASELINES = ["majority", "tfidf", "bag_of_words"]
_RESHAPE = {None: lambda tree: tree, "prune": Tree.pruned, "flatten": flatten, "shuffle": shuffle}


@dataclass
class Inputs:
    """A row for each text in each of `sequences`, as places in `symbols`. Place 0 is padding."""

    symbols: list[str]
    labels: set[str]  # the symbols that are tree labels
    sequences: dict[str, list[np.ndarray]] = field(default_factory=dict)
    table: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))  # a vector a symbol
    pretrained: np.ndarray = field(default_factory=lambda: np.zeros(0))
    features: np.ndarray | None = None  # frozen BERT's


def split_name(model: str) -> tuple[str, bool]:
    """A model's text encoder, and whether it has a tree encoder."""
    choose("model", model, MODELS + BASELINES)
    return model.removesuffix("+tree"), model.endswith("+tree")


def symbol_of(token: str) -> str:
    """A token as the vocabulary spells it: lower case, with plain quotes."""
    return plain(token).lower()


def resources(model: str, settings: Settings) -> dict[str, str]:
    """The name and identity of each outside thing that this model's inputs depend on."""
    encoder, tree = split_name(model)
    found = {}
    if model in MODELS and model != "bert":
        found["vectors"] = f"{Path(settings.vectors).name}@{vectors_identity(settings.vectors)}"
    if encoder == "bert":
        identity = bert.encoder_identity(settings.encoder)
        found["encoder"] = f"{Path(settings.encoder).name}@{identity}"
    if tree:
        found["parser"] = f"{Path(settings.parser).name}@{get_parser(settings.parser).identity}"
    if encoder == "sedt_lstm":
        found["parser"] = f"{dependencies.MODEL}@{dependencies.model_version()}"
    return found


def prepare(
    texts: Sequence[list[Token]], model: str, conditions: Sequence[Condition], settings: Settings
) -> Inputs:
    """The inputs of all the texts under the first condition, then under the next."""
    encoder, with_tree = split_name(model)
    places: dict[str, int] = {"": 0}

    def numbered(symbols: Iterable[str]) -> np.ndarray:
        return np.array([places.setdefault(s, len(places)) for s in symbols] or [0], dtype=np.int32)

    inputs = Inputs([], set())
    seen = [without_marks(text, condition.text_drops) for condition in conditions for text in texts]
    if encoder == "bert":
        joined = [" ".join(token.text for token in text) for text in seen]
        if settings.finetune:
            inputs.sequences["subwords"] = bert.subwords(settings.encoder, joined)
        else:
            inputs.features = bert.frozen_features(settings.encoder, joined)
    else:
        inputs.sequences["text"] = [numbered(symbol_of(t.text) for t in text) for text in seen]
    if encoder == "sedt_lstm":
        heads = dependencies.heads([sentences(text) for text in seen])
        inputs.sequences["heads"] = [np.array(row or [0]) for row in heads]
    if with_tree:
        inputs.sequences["tree"] = []
        for condition in conditions:
            split = [sentences(without_marks(text, condition.tree_drops)) for text in texts]
            for tree in get_parser(settings.parser).cached_trees(split):
                # Labels are gathered before reshaping, so a flat tree has as many weights.
                inputs.labels.update(tree.traversal(settings.closing, lambda word: "<ROOT>"))
                reshaped = _RESHAPE[condition.reshape](tree)
                traversal = reshaped.traversal(settings.closing, symbol_of)
                inputs.sequences["tree"].append(numbered(traversal))
        numbered(sorted(inputs.labels))
    inputs.symbols = list(places)
    if model in MODELS and model != "bert":
        table = vector_table(settings.vectors, inputs.symbols, inputs.labels)
        inputs.table, inputs.pretrained = table
    return inputs
