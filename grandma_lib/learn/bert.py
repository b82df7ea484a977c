"""The pretrained encoder in the BERT slot, and its frozen features."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from grandma_lib.core.cache import cached_each, fingerprint, key_of
from grandma_lib.core.devices import batches_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.hub import (
    VOCABULARY_FILES,
    encoder_folder,
    from_pretrained,
    holds,
    longest_input,
)
from grandma_lib.learn.batches import padded
from grandma_lib.learn.layers import length_mask
from grandma_lib.parsing.inference import for_inference

MAX_SUBWORDS = 512


def encoder_identity(name: str) -> str:
    """What the cache knows an encoder by: its weights, configuration and tokenizer."""
    files = sorted(filter(lambda file: file.is_file(), encoder_folder(name).iterdir()))
    names = ("config.json", "tokenizer.json", "tokenizer_config.json")
    if any(file.name == "tokenizer.json" for file in files):  # the rest then change nothing
        files = [f for f in files if f.suffix in (".safetensors", ".bin") or f.name in names]
    return key_of(list(map(fingerprint, files)))


def load_encoder(name: str) -> Any:
    """A fresh copy of the encoder, without the decoder or the pooler that we never use."""
    model = from_pretrained("AutoModel", encoder_folder(name)).float()
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model
    encoder.pooler = None
    return encoder


def mean_state(encoder: Any, ids: Tensor, lengths: Tensor) -> Tensor:
    """The mean of an encoder's last layer over each row's own subwords."""
    real = length_mask(lengths, ids.shape[1])
    states = encoder(input_ids=ids, attention_mask=real.long()).last_hidden_state
    return (states * real[:, :, None]).sum(1) / lengths[:, None]


@lru_cache(maxsize=1)
def _tokenizer(name: str, identity: str) -> Any:
    folder = encoder_folder(name)
    if not holds(folder, VOCABULARY_FILES):  # transformers would make one that knows no word
        raise GrandmaError(f"{name!r} has no tokenizer. Save one there with save_pretrained().")
    tokenizer = from_pretrained("AutoTokenizer", folder)
    longest = longest_input(tokenizer, from_pretrained("AutoConfig", folder))
    tokenizer.model_max_length = min(longest, MAX_SUBWORDS)
    return tokenizer


@lru_cache(maxsize=1)
def _frozen(name: str, identity: str) -> Any:
    return for_inference(load_encoder(name))


def subwords(name: str, texts: Sequence[str]) -> list[np.ndarray]:
    """The encoder's own token ids for each text."""
    tokenizer = _tokenizer(name, encoder_identity(name))
    rows = tokenizer(list(texts), truncation=True)["input_ids"]
    return [np.array(ids or [tokenizer.eos_token_id]) for ids in rows]  # GPT-2 adds none itself


def count_truncated(name: str, texts: Sequence[str]) -> tuple[int, int]:
    """How many subwords the encoder reads, and how many of these texts have more."""
    tokenizer = _tokenizer(name, encoder_identity(name))
    longest = tokenizer.model_max_length
    rows = tokenizer(list(texts), truncation=True, max_length=longest + 1)["input_ids"]
    return longest, sum(len(row) > longest for row in rows)


def frozen_features(name: str, texts: Sequence[str]) -> np.ndarray:
    """The mean of the last layer for each text, computed once and cached."""
    identity = encoder_identity(name)

    def compute(missing: list[str]) -> list[bytes]:
        encoder = _frozen(name, identity)
        rows = subwords(name, missing)
        found: dict[int, np.ndarray] = {}
        for batch in batches_of(list(map(len, rows))):
            ids, lengths = padded([rows[i] for i in batch])
            with torch.no_grad():
                means = mean_state(encoder, ids.to(encoder.device), lengths.to(encoder.device))
            found |= dict(zip(batch, means.cpu().numpy(), strict=True))
        return [found[i].tobytes() for i in range(len(rows))]

    stored = cached_each("features", identity, texts, compute)
    return np.stack([np.frombuffer(row, dtype=np.float32) for row in stored])
