"""Anyone's classifier behind one interface: texts in, labels or probabilities out."""

import importlib
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.core.devices import best_device
from grandma_lib.core.errors import GrandmaError, counted, shortened
from grandma_lib.core.hub import encoder_folder, from_pretrained
from grandma_lib.core.progress import progress

_BATCH = 256  # texts in one call of the model
_PIPELINE_BATCH_CHARACTERS = 6000


@dataclass
class Scorer:
    """A model as a function of a list of texts."""

    name: str
    answer: Callable[[list[str]], Any]
    too_long: Callable[[list[str]], int] = lambda texts: 0  # how many of them it cuts

    def score(self, texts: Sequence[str]) -> pd.DataFrame:
        """A row for each distinct text, indexed by it, and a column for each label.

        The cells are probabilities or, from a model that gives only labels, True and False.
        """
        distinct = sorted(dict.fromkeys(texts), key=len)  # like lengths need little padding
        parts = []
        with progress(len(distinct), "scoring") as bar:
            for start in range(0, len(distinct), _BATCH):
                batch = distinct[start : start + _BATCH]
                parts.append(self._batch(batch))
                bar.update(len(batch))
        labels = list(dict.fromkeys(label for part in parts for label in part))
        filled = [
            part.reindex(columns=labels, fill_value=part.dtypes.iloc[0].type(0)) for part in parts
        ]
        return pd.concat(filled).set_axis(pd.Index(distinct, dtype=object))

    def _batch(self, texts: list[str]) -> pd.DataFrame:
        try:
            answers = self.answer(list(texts))
            answers = answers.tolist() if hasattr(answers, "detach") else answers
            if not isinstance(answers, pd.DataFrame | str | Mapping):
                answers = list(answers)
        except GrandmaError:
            raise
        except Exception as error:  # the user's own model may raise anything
            raise GrandmaError(
                f"The model {self.name} failed on {counted(len(texts), 'text')}, starting with "
                f"{shortened(texts[0])} ({type(error).__name__}: {str(error)[:200]}). It must take "
                "a list of texts, empty ones too, and return an answer for each."
            ) from error
        count = 1 if isinstance(answers, str | Mapping) else len(answers)
        if count != len(texts):
            raise GrandmaError(
                f"The model {self.name} gave {counted(count, 'answer')} for "
                f"{counted(len(texts), 'text')}. It must return one for each, in their order."
            )
        table = _as_table([answers] if isinstance(answers, str | Mapping) else answers, self.name)
        if len(bad := np.flatnonzero(~np.isfinite(table.to_numpy(dtype=float)).all(1))):
            raise GrandmaError(
                f"The model {self.name} gave NaN or no answer for {shortened(texts[bad[0]])}. Make "
                "it give a label, or a probability for each label, for every text."
            )
        return table


def _as_table(answers: Any, name: str) -> pd.DataFrame:
    """Labels, rows of probabilities, or transformers' dicts, as a column for each label."""
    try:
        if not isinstance(answers, pd.DataFrame):
            answers = list(map(_plain_answer, answers))
        table = pd.DataFrame(answers).reset_index(drop=True)
        single = table.iloc[:, 0]
        shares = table.astype(float) if table.shape[1] > 1 else None
    except (TypeError, ValueError, LookupError):
        raise GrandmaError(
            f"The model {name} gave {shortened(answers)}. Return labels, or rows of probabilities."
        ) from None
    if shares is not None:
        if (shares < -1e-6).any(axis=None) or (shares > 1 + 1e-6).any(axis=None):
            raise GrandmaError(
                f"The model {name} gave numbers outside 0 to 1, as logits are. Return "
                "probabilities: apply a softmax."
            )
        return shares.rename(columns=_column_name)
    if single.isna().any():
        return pd.DataFrame({"": single.isna().map({True: np.nan, False: 0.0})})
    if pd.api.types.is_float_dtype(single) and (single % 1).any():
        raise GrandmaError(
            f"The model {name} gave one number for each text, such as {single.iloc[0]:.3g}. "
            "Return labels, or a probability for each class, as in [1 - p, p]."
        )
    return pd.get_dummies(single.map(str))


def _column_name(column: object) -> object:
    """A place in a row of probabilities stays a number, so that it can be told from a name."""
    return column if isinstance(column, int) else str(column)


def _plain_answer(answer: Any) -> Any:
    if isinstance(answer, Mapping) and "label" in answer:
        return answer["label"]
    if isinstance(answer, list) and answer and isinstance(answer[0], Mapping):
        return {one["label"]: one["score"] for one in answer} if answer[1:] else answer[0]["label"]
    return answer


def scorer_for(model: Any) -> Scorer:
    """A function, an estimator, a pipeline, a `Classifier`, or the name or path of one."""
    if isinstance(model, Scorer):
        return model
    if isinstance(model, str | Path):
        scorer = scorer_for(_named(str(model)))
        scorer.name = Path(model).name if os.path.exists(model) else str(model)
        return scorer
    if _is_a(model, "grandma_lib.learn.classifier", "Classifier"):
        return Scorer(f"{model.model} ({model.condition})", lambda x: _own_answers(model, x))
    if _is_a(model, "transformers.pipelines.base", "Pipeline"):
        return _from_pipeline(model)
    name = getattr(model, "__name__", type(model).__name__)
    if hasattr(model, "predict_proba"):
        return Scorer(name, lambda texts: _estimator_answers(model, texts))
    if hasattr(model, "predict") or callable(model):
        return Scorer(name, getattr(model, "predict", model))
    raise GrandmaError(
        f"model is {shortened(model)}; give a function of a list of texts, a scikit-learn "
        "estimator, a transformers pipeline, a Classifier, or the name or path of one."
    )


def _is_a(model: object, module: str, name: str) -> bool:
    """`isinstance`, without loading torch for a model that has no need of it."""
    return module in sys.modules and isinstance(model, getattr(sys.modules[module], name))


def _own_answers(model: Any, texts: list[str]) -> pd.DataFrame:
    return model.predict(texts).iloc[:, 2:].set_axis(model.classes, axis=1)


def _estimator_answers(model: Any, texts: list[str]) -> pd.DataFrame:
    shares = pd.DataFrame(model.predict_proba(texts))
    return (
        shares.set_axis(list(map(str, model.classes_)), axis=1)
        if hasattr(model, "classes_")
        else shares
    )


def _named(name: str) -> Any:
    path = Path(name).expanduser()
    if path.suffix in (".joblib", ".pkl", ".pickle", ".py"):
        raise GrandmaError(
            f"{name!r} is not opened as it is. Load it in a module, and give module:name."
        )
    if path.is_file():
        from grandma_lib.learn.classifier import load_model

        return load_model(path)
    if not path.is_dir() and (parts := re.fullmatch(r"(.+):(\w+)", name)):
        return _imported(*parts.groups())
    from transformers import pipeline

    folder = encoder_folder(name)
    network, loading = from_pretrained(
        "AutoModelForSequenceClassification", folder, output_loading_info=True
    )
    if loading["missing_keys"]:
        raise GrandmaError(
            f"{name!r} has no trained classifier on top, so its answers would be random. Give a "
            "model that was fine-tuned for text classification."
        )
    tokenizer = from_pretrained("AutoTokenizer", folder)
    return pipeline("text-classification", network, tokenizer=tokenizer, device=best_device())


def _imported(module: str, name: str) -> Any:
    """`name` from a module in the working folder, from `folder/module.py`, or from a package."""
    path = Path(module.removesuffix(".py"))
    sys.path.insert(0, str(path.parent.resolve()))
    try:
        return getattr(importlib.import_module(path.name), name)
    except Exception as error:  # importing runs the user's own code
        raise GrandmaError(
            f"Could not get {name!r} from the module {module!r} ({type(error).__name__}: {error}). "
            "Write module:function, for a module in the working folder."
        ) from error


def _from_pipeline(pipeline: Any) -> Scorer:
    name = Path(pipeline.model.name_or_path).name or "pipeline"
    if pipeline.task not in ("text-classification", "sentiment-analysis"):
        raise GrandmaError(
            f"This pipeline's task is {pipeline.task!r}, not text classification. Wrap it in a "
            "function that returns a label for each text."
        )
    tokenizer = pipeline.tokenizer
    positions = getattr(pipeline.model.config, "max_position_embeddings", 512)
    longest = (
        tokenizer.model_max_length if tokenizer.model_max_length <= positions else positions - 2
    )

    def answer(texts: list[str]) -> Any:
        size = _PIPELINE_BATCH_CHARACTERS // min(len(texts[-1]) + 1, 4 * longest)
        size = min(max(size, 1), 64) if tokenizer.pad_token else 1
        return pipeline(texts, batch_size=size, top_k=None, truncation=True, max_length=longest)

    def too_long(texts: list[str]) -> int:
        rows = tokenizer(texts, truncation=True, max_length=longest + 1)["input_ids"]
        return sum(len(row) > longest for row in rows)

    return Scorer(name, answer, too_long)
