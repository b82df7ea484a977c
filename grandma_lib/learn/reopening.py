"""Open a saved model, find what it was trained with, and refuse it if that has changed."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from grandma_lib.core import cache
from grandma_lib.core.devices import training_device
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import File, existing_path
from grandma_lib.core.hub import pinned
from grandma_lib.core.settings import PROFILES, Settings
from grandma_lib.learn.classifier import RESOURCES, Classifier, absolute_resources, behaviour_of
from grandma_lib.learn.inputs import resources
from grandma_lib.learn.models import neural_models
from grandma_lib.learn.network import Network, Shape
from grandma_lib.learn.saving import unpack_model
from grandma_lib.learn.trainer import Fit, repeatable
from grandma_lib.text.conditions import CONDITIONS


def load_model(
    path: str | Path,
    vectors: str | None = None,
    parser: str | None = None,
    encoder: str | None = None,
) -> Classifier:
    """Open a saved model. One with your own encoder or condition needs those added first.

    Args:
        path: A file from `Classifier.save`.
        vectors: Where its word vectors are now, if they have moved.
        parser: Where its parser is now.
        encoder: Where its hub encoder is now.

    Returns:
        The model. It is refused if anything that it was trained with has changed.
    """
    found = existing_path(path, "saved model")
    moved = {"vectors": vectors, "parser": parser, "encoder": encoder}
    description, weights = unpack_model(File.at(found).read(), found.name)
    for kind in RESOURCES:
        name = str(moved[kind] or _where_now(description, kind, found.parent))
        reads_from_the_hub = kind == "encoder" and kind in description["run"]
        description["settings"][kind] = pinned(name) if reads_from_the_hub else name
    description["settings"] |= absolute_resources(Settings(**description["settings"]))
    model = build_classifier(description, weights, found.name)
    _require_unchanged(model, description["behaviour"], found.name)
    return model


def build_classifier(
    description: dict[str, Any], weights: dict[str, Tensor], file: str
) -> Classifier:
    """The model that `unpack_model` describes."""
    model = description["model"]
    condition = description["condition"]
    if model not in neural_models():
        raise GrandmaError(
            f"{file!r} holds your own model {model!r}, and no code is saved with it. "
            "Define its classes, and call `add_model` or `add_tree_encoder` first."
        )
    if condition not in CONDITIONS:
        raise GrandmaError(
            f"{file!r} was trained under your own condition {condition!r}, and no code is saved "
            "with it. Call `add_condition` first."
        )
    settings = Settings(**description["settings"])
    shape = Shape(*description["shape"])
    with repeatable(0):
        network = Network(neural_models()[model], shape, settings).to(training_device())
    try:
        network.load_state_dict(weights)
    except RuntimeError:
        raise GrandmaError(
            f"The weights in {file!r} do not fit the model {model!r} as it is now. Give "
            "the encoder that it was trained with."
        ) from None
    fit = Fit(network, shape, description["vocabulary"], description["history"])
    return Classifier(fit, settings, condition, description["classes"], description["run"])


def _where_now(description: dict[str, Any], kind: str, beside: Path) -> str:
    """A saved model holds no paths, so look where the resource last was, and beside the file."""
    name = description["settings"][kind]
    if any(name == getattr(profile, kind) for profile in PROFILES.values()):
        return name
    remembered = os.fsdecode(
        cache.read("places", cache.key_of(kind, description["run"].get(kind))) or b""
    )
    return next(filter(os.path.exists, [remembered, str(beside / name)]), name)


def _require_unchanged(model: Classifier, behaviour: dict[str, Any], file: str) -> None:
    for kind, now in resources(model.fit.network.model, model.settings).items():
        then = model.run.get(kind, now)
        # Each is `name@digest`, and a hub's encoder is `name@commit@digest`: either may match.
        if not set(now.split("@")[1:]) & set(then.split("@")[1:]):
            raise GrandmaError(
                f"{file!r} was trained with the {kind} {then}, and would now get {now}, so its "
                f"answers would change. Say where the first is with `{kind}`, or train it again."
            )
    today = behaviour_of(model)
    for part, result in behaviour.items():
        if not _alike(today.get(part), result):
            raise GrandmaError(
                f"Your {part} is not as it was when {file!r} was saved, so the model's answers "
                "would change. Add the code that it was trained with, or train it again."
            )


def _alike(a: Any, b: Any) -> bool:
    """Two digests, or two lists of numbers from machines that may round differently."""
    if isinstance(a, list) and np.shape(a) == np.shape(b):
        return np.allclose(a, b, atol=1e-4)
    return bool(a == b)
