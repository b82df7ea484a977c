"""A trained model as one safetensors file. Nothing in it is pickled."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import safetensors.torch
from torch import Tensor

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.settings import PAPER_WORDS, Settings
from grandma_lib.learn.batches import hashed
from grandma_lib.learn.trainer import Fit

MODEL_FORMAT = 4  # a setting that a file lacks has its default, so a new one needs no new format


def pack_model(
    fit: Fit,
    settings: Settings,
    condition: str,
    classes: list[str],
    run: dict[str, Any],
    behaviour: dict[str, Any],
) -> bytes:
    """The contents of a saved model. `behaviour` is what the user's own code gave in a trial."""
    description = {
        "format": MODEL_FORMAT,
        "model": fit.network.model.name,
        "condition": condition,
        "classes": classes,
        "settings": asdict(settings),
        "run": run,
        "behaviour": behaviour,
        "shape": fit.shape,
        "vocabulary": fit.vocabulary,
        "history": fit.history,
    }
    state = fit.network.state_dict()
    weights = {name: value.cpu().contiguous().clone() for name, value in state.items()}
    text = json.dumps(description)
    return safetensors.torch.save(weights, {"grandma": text, "sha256": _checksum(text, weights)})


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
