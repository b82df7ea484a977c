"""A trained model as one safetensors file. Nothing in it is pickled."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import safetensors.torch
from torch import Tensor

from grandma_lib.core.devices import training_device
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.settings import PAPER_WORDS, Settings
from grandma_lib.learn.batches import hashed
from grandma_lib.learn.models import neural_models
from grandma_lib.learn.network import Network, Shape
from grandma_lib.learn.trainer import Fit, repeatable

MODEL_FORMAT = 4  # a setting that a file lacks has its default, so a new one needs no new format


@dataclass(eq=False, repr=False)
class Trained:
    """All that a saved model holds. `run` is its row in the table of runs."""

    model: str
    condition: str
    classes: list[str]
    settings: Settings
    fit: Fit
    run: dict[str, Any]
    behaviour: dict[str, Any] = field(default_factory=dict)  # of the user's own code, when saved

    def to_bytes(self) -> bytes:
        """The contents of a saved model."""
        description = {
            "format": MODEL_FORMAT,
            "model": self.model,
            "condition": self.condition,
            "classes": self.classes,
            "settings": asdict(self.settings),
            "run": self.run,
            "behaviour": self.behaviour,
            "shape": self.fit.shape,
            "vocabulary": self.fit.vocabulary,
            "history": self.fit.history,
        }
        state = self.fit.network.state_dict()
        weights = {name: value.cpu().contiguous().clone() for name, value in state.items()}
        text = json.dumps(description)
        return safetensors.torch.save(
            weights, {"grandma": text, "sha256": _checksum(text, weights)}
        )


def build_model(description: dict[str, Any], weights: dict[str, Tensor], name: str) -> Trained:
    """The model that `unpack_model` describes."""
    model = description["model"]
    if model not in neural_models():
        raise GrandmaError(
            f"{name!r} holds your own model {model!r}, and no code is saved with it. "
            "Define its classes, and call `add_model` or `add_tree_encoder` first."
        )
    settings = Settings(**description["settings"])
    shape = Shape(*description["shape"])
    with repeatable(0):
        network = Network(neural_models()[model], shape, settings)
    try:
        network.load_state_dict(weights)
    except RuntimeError:
        raise GrandmaError(
            f"The weights in {name!r} do not fit the model {model!r} as it is now. Give "
            "the encoder that it was trained with."
        ) from None
    fit = Fit(
        network.to(training_device()), shape, description["vocabulary"], description["history"]
    )
    return Trained(
        model,
        description["condition"],
        description["classes"],
        settings,
        fit,
        description["run"],
        description["behaviour"],
    )


def unpack_model(data: bytes, name: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The description and the weights in the contents of a saved file, in today's format."""
    try:
        weights = safetensors.torch.load(data)
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        metadata = header["__metadata__"]
        description = json.loads(metadata["grandma"])
        version = description["format"]
    except (safetensors.SafetensorError, KeyError, ValueError):
        raise GrandmaError(f"{name!r} is not a whole saved model. Save it again.") from None
    if version not in range(1, MODEL_FORMAT + 1):
        raise GrandmaError(
            f"{name!r} has model format {version}, and this release reads formats up to "
            f"{MODEL_FORMAT}. Upgrade grandma."
        )
    if version == 1 and "sha256" not in metadata:
        is_intact = all(weight.isfinite().all() for weight in weights.values())
    else:
        is_intact = metadata.get("sha256") == _checksum(metadata["grandma"], weights)
    if not is_intact:
        raise GrandmaError(f"{name!r} is damaged: it fails its checksum. Copy it or save it again.")
    if version == 1:
        description, weights = _from_format_1(description, weights)
    if version <= 2:
        description = _from_format_2(description)
    return description, weights


def _checksum(description: str, weights: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256(description.encode())
    for name, weight in sorted(weights.items()):
        digest.update(f"{name} {weight.dtype} {list(weight.shape)}".encode())
        digest.update(weight.numpy().tobytes())
    return digest.hexdigest()


def _from_format_1(
    description: dict[str, Any], weights: dict[str, Tensor]
) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """There the text encoder's layers stood in the network itself, and BERT read spaced tokens."""
    renamed = {}
    for name, weight in weights.items():
        name = re.sub(r"^bert\.", "pretrained.", name)
        renamed[re.sub(r"^(?=text_rnn|attend|paths|pretrained)", "encoder.", name)] = weight
    settings = description["settings"] | {"spaced_tokens": True, "recipe": "plain"}
    return description | {"settings": settings}, renamed


def _from_format_2(description: dict[str, Any]) -> dict[str, Any]:
    """There the vocabulary was spelt out, and a model read 128 words, by the first token rules."""
    return description | {
        "settings": description["settings"] | {"max_words": PAPER_WORDS, "token_rules": 1},
        "vocabulary": list(map(hashed, description["vocabulary"])),
        "behaviour": {},
    }
