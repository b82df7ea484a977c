"""Models from the hub or from a folder, and transformers' pipelines. They load on first use."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.audit.answers import most_probable
from grandma_lib.core.cache import cached_each
from grandma_lib.core.devices import best_device
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.hub import (
    MODULES,
    encoder_folder,
    from_pretrained,
    longest_input,
    sentence_encoder_folder,
)
from grandma_lib.core.settings import versions

_BATCH_CHARACTERS = 6000
Ask = Callable[[list[str]], Any]


def is_sentence_encoder(source: str) -> bool:
    """Whether a model is one of sentence-transformers', with no classifier on top."""
    if "Classification" in str(_config(source).get("architectures")):
        return False
    return (sentence_encoder_folder(source) / MODULES).is_file()


def encoder_of(source: str) -> Ask:
    """A sentence encoder's own vectors; of any other model, the mean of its last layer."""
    folder = sentence_encoder_folder(source)
    if not (folder / MODULES).is_file():
        from grandma_lib.learn.bert import frozen_features  # loads torch

        return partial(frozen_features, source)

    @cache
    def loaded() -> Any:
        from sentence_transformers import SentenceTransformer

        from_pretrained("AutoConfig", encoder_folder(source))  # quietens transformers
        try:
            return SentenceTransformer(str(folder), device=best_device()).float()
        except Exception as error:  # each of its modules has its own
            raise GrandmaError(
                f"sentence-transformers cannot load {source!r} ({type(error).__name__}: "
                f"{str(error)[:200]}). Give a whole folder, or a function from texts to vectors."
            ) from None

    def encode(texts: list[str]) -> list[bytes]:
        return [row.tobytes() for row in loaded().encode(texts, show_progress_bar=False)]

    return lambda texts: [
        np.frombuffer(row, np.float32) for row in _kept(source, "features", texts, encode)
    ]


def classifier_of(source: str) -> tuple[Ask, Callable[[list[str]], int]]:
    """The answers of a model's pipeline, and how many of some texts it cuts."""

    @cache
    def loaded() -> Any:
        from transformers import pipeline

        folder = encoder_folder(source)
        options = {"output_loading_info": True, "dtype": "float32"}  # rounding must flip nothing
        network, loading = from_pretrained("AutoModelForSequenceClassification", folder, **options)
        if loading["missing_keys"]:
            raise GrandmaError(
                f"{source!r} has no trained classifier on top, so its answers would be random. "
                "Give one that was fine-tuned for text classification, or answers='vector'."
            )
        tokenizer = from_pretrained("AutoTokenizer", folder)
        return pipeline("text-classification", network, tokenizer=tokenizer, device=best_device())

    def scores(texts: list[str]) -> list[bytes]:
        return [json.dumps(row).encode() for row in _scores(loaded(), texts)]

    def ask(texts: list[str]) -> Any:
        rows = list(map(json.loads, _kept(source, "scores", texts, scores)))
        return _read(rows, texts, kind_of_model(source))

    def too_long(texts: list[str]) -> int:
        cut = _kept(
            source, "tables", texts, lambda new: [b"%d" % cut_by(loaded(), [x]) for x in new]
        )
        return sum(map(int, cut))

    return ask, too_long


def _kept(
    source: str, kind: str, texts: list[str], compute: Callable[[list[str]], list[bytes]]
) -> list[bytes]:
    """A commit on the hub never changes, so its answers are cached. A folder may."""
    if Path(source).expanduser().is_dir():
        return compute(texts)
    return cached_each(kind, [source, versions()], texts, compute)


def kind_of_model(source: str) -> str:
    """What a model answers, by its configuration."""
    config = _config(source)
    return _kind(config.get("problem_type"), len(config.get("id2label", "01")), source)


def kind_of_pipeline(pipeline: Any) -> str:
    """The same, of a pipeline's model."""
    if pipeline.task not in ("text-classification", "sentiment-analysis"):
        raise GrandmaError(
            f"This pipeline's task is {pipeline.task!r}, not text classification. Wrap it in a "
            "function that returns an answer for each text."
        )
    config = pipeline.model.config
    return _kind(config.problem_type, config.num_labels, config.name_or_path)


def _config(source: str) -> dict[str, Any]:
    try:
        return dict(json.loads((encoder_folder(source) / "config.json").read_bytes()))
    except (json.JSONDecodeError, TypeError):
        raise GrandmaError(
            f"The config.json of {source!r} is damaged. Save the model again."
        ) from None


def _kind(problem: str | None, outputs: int, name: str) -> str:
    if outputs == 1:
        return "score"
    if problem == "regression":
        raise GrandmaError(
            f"{name!r} gives {outputs} scores for a text. Wrap it in a function that returns one "
            "of them, and give answers='score'."
        )
    return "classes" if problem == "multi_label_classification" else "class"


def pipeline_answers(pipeline: Any, texts: list[str]) -> Any:
    """What the pipeline itself would answer."""
    return _read(_scores(pipeline, texts), texts, kind_of_pipeline(pipeline))


def _read(rows: list[dict[str, float]], texts: list[str], kind: str) -> Any:
    table = pd.DataFrame(rows, pd.Index(texts, dtype=object))
    return most_probable(table) if kind == "class" else table  # whatever its scores sum to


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
    size = _BATCH_CHARACTERS // min(max(map(len, texts)) + 1, 4 * longest)
    options = {"truncation": True, "max_length": longest} | pipeline._preprocess_params
    rows = pipeline(given, batch_size=min(max(size, 1), 64) if pads else 1, top_k=None, **options)
    order = [config.id2label[i] for i in sorted(config.id2label)]
    return [
        {label: max(one["score"] for one in row if one["label"] == label) for label in order}
        for row in rows
    ]


def _longest(pipeline: Any) -> int:
    own = pipeline._preprocess_params.get("max_length")
    return own or longest_input(pipeline.tokenizer, pipeline.model.config)


def cut_by(pipeline: Any, texts: list[str]) -> int:
    """How many of these texts are too long for a pipeline."""
    longest = _longest(pipeline)
    rows = pipeline.tokenizer(texts, truncation=True, max_length=longest + 1)["input_ids"]
    return sum(len(row) > longest for row in rows)
