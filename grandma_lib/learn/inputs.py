"""What each model reads: tokens under a condition, turned into arrays. It never sees a label."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from grandma_lib.core.hub import pinned
from grandma_lib.core.settings import GIVEN, Settings
from grandma_lib.learn import bert
from grandma_lib.learn.batches import Inputs, SymbolTable
from grandma_lib.learn.models import Model
from grandma_lib.learn.vectors import vector_table, vectors_identity
from grandma_lib.parsing import dependencies
from grandma_lib.parsing.parser import get_parser
from grandma_lib.text.conditions import Condition
from grandma_lib.text.marks import is_mark, plain
from grandma_lib.text.scanner import Token
from grandma_lib.text.stripping import without_marks
from grandma_lib.text.tokens import as_written, sentences, tokenize
from grandma_lib.trees.tree import RESHAPES, Tree


@lru_cache(maxsize=1 << 17)
def symbol_of(token: str) -> str:
    """A token as the vocabulary spells it: lower case, with plain quotes."""
    return plain(token).lower()


def resources(model: Model, settings: Settings) -> dict[str, str]:
    """The vectors, parser and encoder that this model reads, each as `name@digest`.

    An encoder from the hub is `name@revision@digest`.
    """
    used = {}
    if model.uses_vectors:
        used["vectors"] = f"{Path(settings.vectors).name}@{vectors_identity(settings.vectors)}"
    if model.reads == "subwords":
        name = Path(pinned(settings.encoder)).name
        used["encoder"] = f"{name}@{bert.encoder_identity(settings.encoder)}"
    if model.with_tree and settings.parser != GIVEN:
        used["parser"] = f"{Path(settings.parser).name}@{get_parser(settings.parser).identity}"
    if model.reads == "dependencies":
        used["parser"] = f"{dependencies.MODEL}@{dependencies.model_version()}"
    return used


def tokenized(texts: Iterable[str], settings: Settings) -> list[list[Token]]:
    """Each text, as far as the models read it."""
    return [tokenize(t, settings.max_words, settings.token_rules, settings.language) for t in texts]


def prepare(
    texts: Sequence[list[Token]],
    model: Model,
    conditions: Sequence[Condition],
    settings: Settings,
    given: Sequence[Tree] = (),
) -> list[Inputs]:
    """The inputs of all the texts under each condition. They share one table of symbols.

    `given` holds each text's tree, if no parser is to make them.
    """
    table = SymbolTable()
    prepared = []
    for condition in conditions:
        inputs = Inputs(table)
        edited = [condition.edited(text) for text in texts]
        _add_texts(
            inputs, [without_marks(t, condition.text_drops) for t in edited], model, settings
        )
        if model.with_tree:
            _add_trees(inputs, _trees(edited, condition, settings, given), condition, settings)
        prepared.append(inputs)
    if model.uses_vectors:
        table.vectors, table.is_pretrained = vector_table(
            settings.vectors, table.symbols, table.tree_labels
        )
    return prepared


def _add_texts(inputs: Inputs, texts: list[list[Token]], model: Model, settings: Settings) -> None:
    if model.reads == "subwords":
        _add_subwords(inputs, texts, settings)
        return
    symbols = ([symbol_of(token.text) for token in text] for text in texts)
    inputs.sequences["text"] = [inputs.table.encode(text) for text in symbols]
    if model.reads == "dependencies":
        heads = dependencies.heads([sentences(text, settings.token_rules) for text in texts])
        inputs.sequences["heads"] = [np.array(row or [0]) for row in heads]


def _add_subwords(inputs: Inputs, texts: list[list[Token]], settings: Settings) -> None:
    if settings.spaced_tokens:
        written = [" ".join(token.text for token in text) for text in texts]
    else:
        written = list(map(as_written, texts))
    if settings.finetune:
        inputs.sequences["subwords"] = bert.subwords(settings.encoder, written)
    else:
        inputs.features = bert.frozen_features(settings.encoder, written)


def _trees(
    texts: list[list[Token]], condition: Condition, settings: Settings, given: Sequence[Tree]
) -> Iterator[Tree]:
    if settings.parser == GIVEN:
        return (_first_words(tree, settings.max_words) for tree in given)
    visible = (without_marks(text, condition.tree_drops) for text in texts)
    split = [sentences(text, settings.token_rules) for text in visible]
    return get_parser(settings.parser).cached_trees(split)


def _add_trees(
    inputs: Inputs, trees: Iterable[Tree], condition: Condition, settings: Settings
) -> None:
    table = inputs.table
    inputs.sequences["tree"] = []
    for tree in trees:
        # Labels are gathered before reshaping, so that a flat tree has as many weights.
        table.tree_labels.update(tree.traversal(settings.closing, lambda word: "<ROOT>"))
        reshaped = RESHAPES[condition.reshape](tree) if condition.reshape else tree
        inputs.sequences["tree"].append(
            table.encode(reshaped.traversal(settings.closing, symbol_of))
        )
        inputs.parents.append(np.array(reshaped.parents(settings.closing), dtype=np.int32))
    table.encode(sorted(table.tree_labels))


def _first_words(tree: Tree, limit: int | None) -> Tree:
    leaves = tree.leaves()
    words = [place for place, leaf in enumerate(leaves) if not is_mark(leaf.word or "")]
    if limit is None or len(words) <= limit:
        return tree
    beyond = set(map(id, leaves[words[limit] :]))
    return tree.without(lambda node: id(node) in beyond)
