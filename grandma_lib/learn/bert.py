"""The pretrained encoder in the BERT slot, and its frozen features."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from grandma_lib.core.cache import cached_each, fingerprint, key_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.hub import encoder_folder


def encoder_identity(name: str) -> str:
    """What the cache knows an encoder by: its weights, configuration and tokenizer."""
    files = sorted(encoder_folder(name).iterdir())
    names = ("config.json", "tokenizer.json", "tokenizer_config.json")  # all that the hub gives us
    whole = not any(file.name == "tokenizer.json" for file in files)
    kept = [f for f in files if whole or f.suffix in (".safetensors", ".bin") or f.name in names]
    return key_of(list(map(fingerprint, kept)))


def _load(loader: str, name: str) -> Any:
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()  # BERT's unused pretraining heads are no news
    folder = encoder_folder(name)
    try:
        return getattr(transformers, loader).from_pretrained(folder)
    except Exception as error:  # transformers, safetensors and json each have their own
        raise GrandmaError(
            f"The encoder {name!r} cannot be loaded ({type(error).__name__}: {str(error)[:100]}). "
            "Give a BERT-style model from the hub, or a whole folder from save_pretrained()."
        ) from None


def load_encoder(name: str) -> Any:
    """A fresh copy of the encoder, without the pooler that we never use."""
    encoder = _load("AutoModel", name).float()
    encoder.pooler = None
    return encoder


@lru_cache(maxsize=1)
def _tokenizer(name: str, identity: str) -> Any:
    return _load("AutoTokenizer", name)


@lru_cache(maxsize=1)
def _frozen(name: str, identity: str) -> Any:
    from grandma_lib.parsing.hardware import best_device

    return load_encoder(name).eval().to(best_device())


def subwords(name: str, texts: Sequence[str]) -> list[np.ndarray]:
    """The encoder's own token ids for each text."""
    encoded = _tokenizer(name, encoder_identity(name))(list(texts), truncation=True, max_length=512)
    return [np.array(ids) for ids in encoded["input_ids"]]


def frozen_features(name: str, texts: Sequence[str]) -> np.ndarray:
    """The mean of the last layer for each text, computed once and cached."""
    identity = encoder_identity(name)

    def compute(missing: list[str]) -> list[bytes]:
        import torch

        from grandma_lib.learn.batches import padded
        from grandma_lib.learn.encoders import mean_state
        from grandma_lib.parsing.hardware import batches_of

        encoder, rows = _frozen(name, identity), subwords(name, missing)
        found: dict[int, np.ndarray] = {}
        for batch in batches_of(list(map(len, rows))):
            ids, lengths = padded([rows[i] for i in batch])
            with torch.no_grad():
                means = mean_state(encoder, ids.to(encoder.device), lengths.to(encoder.device))
            found |= dict(zip(batch, means.cpu().numpy(), strict=True))
        return [found[i].tobytes() for i in range(len(rows))]

    stored = cached_each("features", identity, texts, compute)
    return np.stack([np.frombuffer(row, dtype=np.float32) for row in stored])
