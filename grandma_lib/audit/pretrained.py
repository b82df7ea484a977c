"""Models from the hub or from a folder, and transformers' pipelines. They load on first use."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.audit.adapter import Adapter
from grandma_lib.audit.answers import most_probable
from grandma_lib.audit.kinds import OneLabel, OneScore, SeveralLabels, Vector
from grandma_lib.core.cache import cached_each
from grandma_lib.core.devices import best_device
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.hub import (
    HEAD_FILES,
    MODULES,
    encoder_folder,
    from_pretrained,
    longest_input,
    quieten_transformers,
    sentence_encoder_folder,
)
from grandma_lib.core.settings import versions

_BATCH_CHARACTERS = 6000


def is_sentence_encoder(source: str) -> bool:
    """Whether a model is one of sentence-transformers', with no classifier on top."""
    if "Classification" in str(_read_config(encoder_folder(source)).get("architectures")):
        return False
    folder = sentence_encoder_folder(source)
    for head in HEAD_FILES:
        if (folder / head).is_file():
            raise GrandmaError(
                f"{source!r} is a classifier whose head, {head}, only its own library can open "
                "(SetFit or model2vec). Load it with that library, and give the loaded model or "
                "module:name. To audit its embeddings instead, give answers='vector'."
            )
    return (folder / MODULES).is_file()


def open_encoder(source: str) -> Vector:
    """A sentence encoder, with its own search. Any other model gives its mean last layer."""
    folder = sentence_encoder_folder(source)
    if not (folder / MODULES).is_file():
        from grandma_lib.learn.bert import frozen_features  # loads torch

        return Vector(source, partial(frozen_features, source))
    config = _read_config(folder, "config_sentence_transformers.json")
    saved_as = config.get("model_type")
    if saved_as not in (None, "SentenceTransformer"):  # it would be converted, and mean-pooled
        raise GrandmaError(
            f"{source!r} was saved as a {saved_as}, not as a SentenceTransformer. Load it with "
            "sentence-transformers, and give the loaded model or module:name."
        )

    @cache
    def load() -> Any:
        from sentence_transformers import SentenceTransformer

        from grandma_lib.parsing.inference import for_inference

        quieten_transformers()
        try:
            return for_inference(SentenceTransformer(str(folder), device=best_device()).float())
        except Exception as error:  # each of its modules raises its own
            raise GrandmaError(
                f"sentence-transformers cannot load {source!r} ({type(error).__name__}: "
                f"{str(error)[:200]}). Give a complete folder, or a function from texts to vectors."
            ) from None

    def encode(method: str, texts: list[str]) -> list[np.ndarray]:
        def compute(missing: list[str]) -> list[bytes]:
            rows = getattr(load(), method)(missing, show_progress_bar=False)
            return [row.tobytes() for row in rows]

        stored = _through_cache(source, "features", method, texts, compute)
        return [np.frombuffer(row, np.float32) for row in stored]

    def similarity(queries: np.ndarray, documents: np.ndarray) -> Any:
        return load().similarity(queries, documents)

    # The cosine is the audit's default, so with cached embeddings the model is never loaded.
    uses_cosine = config.get("similarity_fn_name") in (None, "cosine")
    return Vector(
        source,
        partial(encode, "encode"),
        encode_query=partial(encode, "encode_query"),
        encode_document=partial(encode, "encode_document"),
        similarity=None if uses_cosine else similarity,
    )


def open_classifier(source: str) -> Adapter:
    """The answers of a model's text classification pipeline."""
    config = _read_config(encoder_folder(source))
    outputs = len(config["id2label"]) if "id2label" in config else 2
    kind = _kind(config.get("problem_type"), outputs, source)

    @cache
    def load() -> Any:
        from transformers import pipeline

        from grandma_lib.parsing.inference import for_inference

        folder = encoder_folder(source)
        options = {"output_loading_info": True, "dtype": "float32"}  # rounding must flip nothing
        network, loading = from_pretrained("AutoModelForSequenceClassification", folder, **options)
        if loading["missing_keys"]:
            raise GrandmaError(
                f"{source!r} has no trained classifier on top, so its answers would be random. "
                "Give one that was fine-tuned for text classification, or answers='vector'."
            )
        tokenizer = from_pretrained("AutoTokenizer", folder)
        network = for_inference(network)
        return pipeline("text-classification", network, tokenizer=tokenizer, device=best_device())

    def scores(texts: list[str]) -> list[bytes]:
        return [json.dumps(row).encode() for row in _scores(load(), texts)]

    def ask(texts: list[str]) -> Any:
        rows = list(map(json.loads, _through_cache(source, "scores", "pipeline", texts, scores)))
        return _as_output(rows, texts, kind)

    def is_truncated(texts: list[str]) -> list[bytes]:
        return [b"%d" % _count_truncated(load(), [text]) for text in texts]

    def count_truncated(texts: list[str]) -> int:
        return sum(map(int, _through_cache(source, "tables", "too long", texts, is_truncated)))

    return kind(source, ask, count_truncated=count_truncated)


def from_pipeline(pipeline: Any) -> Adapter:
    """The answers that a user's own pipeline gives."""
    if pipeline.task not in ("text-classification", "sentiment-analysis"):
        raise GrandmaError(
            f"This pipeline's task is {pipeline.task!r}, not text classification. Wrap it in a "
            "function that returns an answer for each text."
        )
    config = pipeline.model.config
    kind = _kind(config.problem_type, config.num_labels, config.name_or_path)
    return kind(
        Path(pipeline.model.name_or_path).name or "pipeline",
        lambda texts: _as_output(_scores(pipeline, texts), texts, kind),
        count_truncated=partial(_count_truncated, pipeline),
    )


def _through_cache(
    source: str,
    kind: str,
    method: str,
    texts: list[str],
    compute: Callable[[list[str]], list[bytes]],
) -> list[bytes]:
    """A commit on the hub never changes, so its answers are cached. A folder's are not."""
    if Path(source).expanduser().is_dir():
        return compute(texts)
    return cached_each(kind, [source, method, versions()], texts, compute)


def _read_config(folder: Path, file: str = "config.json") -> dict[str, Any]:
    """One of a model's JSON files, if it has it: a static encoder has no config.json."""
    if not (folder / file).is_file():
        return {}
    try:
        return dict(json.loads((folder / file).read_bytes()))
    except (ValueError, TypeError):
        raise GrandmaError(f"{str(folder / file)!r} is damaged. Save the model again.") from None


def _kind(problem: str | None, outputs: int, name: str) -> type[Adapter]:
    if outputs == 1:
        return OneScore
    if problem == "regression":
        raise GrandmaError(
            f"{name!r} gives {outputs} scores for a text. Wrap it in a function that returns one "
            "of them, and give answers='score'."
        )
    return SeveralLabels if problem == "multi_label_classification" else OneLabel


def _as_output(rows: list[dict[str, float]], texts: list[str], kind: type[Adapter]) -> Any:
    table = pd.DataFrame(rows, pd.Index(texts, dtype=object))
    return most_probable(table) if kind is OneLabel else table  # whatever its scores sum to


def _scores(pipeline: Any, texts: list[str]) -> list[dict[str, float]]:
    """Each label's score, in the model's order. Of two outputs with one name, the higher counts."""
    tokenizer = pipeline.tokenizer
    config = pipeline.model.config
    # A decoder finds a text's end by its padding, and cannot read a text of no tokens.
    pads = tokenizer.pad_token is not None and config.pad_token_id == tokenizer.pad_token_id
    given = [
        text if text.strip() or tokenizer(text)["input_ids"] else tokenizer.eos_token
        for text in texts
    ]
    longest = _longest(pipeline)
    characters = min(max(map(len, texts)) + 1, 4 * longest)  # that it reads of the longest text
    batch_size = int(np.clip(_BATCH_CHARACTERS // characters, 1, 64))
    if not pads or config.model_type == "xlnet":  # a pipeline cannot unbatch XLNet's memories
        batch_size = 1
    options = {"truncation": True, "max_length": longest} | pipeline._preprocess_params
    rows = pipeline(given, batch_size=batch_size, top_k=None, **options)
    order = [config.id2label[i] for i in sorted(config.id2label)]
    return [
        {label: max(entry["score"] for entry in row if entry["label"] == label) for label in order}
        for row in rows
    ]


def _longest(pipeline: Any) -> int:
    own = pipeline._preprocess_params.get("max_length")
    return own or longest_input(pipeline.tokenizer, pipeline.model.config)


def _count_truncated(pipeline: Any, texts: list[str]) -> int:
    """How many of these texts are too long for a pipeline."""
    longest = _longest(pipeline)
    rows = pipeline.tokenizer(texts, truncation=True, max_length=longest + 1)["input_ids"]
    return sum(len(row) > longest for row in rows)
