"""The table of models. A model is a text encoder, which `+` may join to a tree encoder."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from grandma_lib.core.errors import GrandmaError, choose, require_name, shortened
from grandma_lib.core.settings import Settings
from grandma_lib.learn.baselines import BASELINES
from grandma_lib.learn.encoders import AttentiveBiGRU, BiGRU, HubEncoder, SedtLSTM, TraversalGRU

Encoder = Callable[[int, Settings], Any]


@dataclass(frozen=True)
class Model:
    """A name, and what it stands for."""

    name: str
    encoder: Encoder | None = None  # None for a baseline
    # Word vectors; those and each word's head; or the input of the hub's encoder.
    reads: Literal["words", "dependencies", "subwords"] = "words"
    tree_encoder: Encoder | None = None
    # The version of its "encoder" and of its "tree encoder", for each that a user added.
    own_versions: dict[str, str | int | None] = field(default_factory=dict, hash=False)

    @property
    def with_tree(self) -> bool:
        """Whether it reads constituency trees."""
        return self.tree_encoder is not None

    @property
    def uses_vectors(self) -> bool:
        """Whether it has a table of word vectors."""
        return self.encoder is not None and (self.reads != "subwords" or self.with_tree)


_ENTRIES = {
    model.name: model
    for model in [
        Model("bigru", BiGRU),
        Model("bigru_attn", AttentiveBiGRU),
        Model("bert", HubEncoder, reads="subwords"),
        Model("sedt_lstm", SedtLSTM, reads="dependencies"),
    ]
}
_TREE_ENCODERS = {"tree": Model("tree", tree_encoder=TraversalGRU)}  # what may follow a "+"


def neural_models() -> dict[str, Model]:
    """Every entry, and then each with each tree encoder. SEDT has its own tree."""
    joined = [
        replace(
            model,
            name=f"{model.name}+{tree.name}",
            tree_encoder=tree.tree_encoder,
            own_versions=model.own_versions | tree.own_versions,
        )
        for tree in _TREE_ENCODERS.values()
        for model in _ENTRIES.values()
        if model.reads != "dependencies"
    ]
    return _ENTRIES | {model.name: model for model in joined}


MODELS: list[str] = list(neural_models())  # the paper's seven


def add_model(name: str, encoder: Encoder, version: str | int | None = None) -> None:
    """Add a text encoder of your own, for `sweep` and `train`. Adding it again replaces it.

    Args:
        name: What to call it among `models`. With "+tree" after it, it is joined to the tree.
        encoder: An `nn.Module` class. It is built as `encoder(width, settings)`, where `width` is
            the length of a word vector, and sets `self.size`. Its `forward(words, lengths)` gets
            vectors [texts, tokens, width], zero past each text's length, and returns
            [texts, size], or that and attention weights [texts, tokens].
        version: Any name for this state of your code. Finished runs are reused under it, so change
            it whenever the code changes. With none, each sweep trains the model afresh.
    """
    require_name("model", name, [*MODELS, *BASELINES])
    _require_class(encoder)
    _ENTRIES[name] = Model(name, encoder, own_versions={"encoder": version})


def add_tree_encoder(name: str, encoder: Encoder, version: str | int | None = None) -> None:
    """Add a tree encoder of your own. Any text encoder joins it, as in "bigru_attn+NAME".

    Args:
        name: What to call it after the "+". Adding it again replaces it.
        encoder: An `nn.Module` class. It is built as `encoder(width, settings)`, and sets
            `self.size`. Its `forward(nodes, parents, lengths)` gets the vectors of each tree's
            labels, tags and words in pre-order, [texts, nodes, width], and each node's parent,
            [texts, nodes], with -1 for the root and for padding. It returns [texts, size].
        version: As for `add_model`.
    """
    require_name("tree encoder", name, {"tree"})
    _require_class(encoder)
    _TREE_ENCODERS[name] = Model(name, tree_encoder=encoder, own_versions={"tree encoder": version})


def _require_class(encoder: Encoder) -> None:
    if not callable(encoder) or hasattr(encoder, "_parameters"):
        raise GrandmaError(
            f"encoder is {shortened(encoder)}; give the class itself, so that each run can build "
            "a fresh one."
        )


def model_named(name: str) -> Model:
    """The neural model or the baseline with this name."""
    known = neural_models() | {baseline: Model(baseline) for baseline in BASELINES}
    return known[choose("model", name, known)]
