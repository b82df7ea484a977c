"""Wrap any model in the adapter for its kind of answer. The audit and the probe both use this."""

import numbers
import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.audit import pretrained
from grandma_lib.audit.adapter import KINDS, Adapter, Predictor, call_model, plain_output
from grandma_lib.audit.answers import Answers
from grandma_lib.audit.importing import import_model
from grandma_lib.audit.kinds import OneLabel, OneScore, SeveralLabels, Vector
from grandma_lib.core.errors import GrandmaError, choose, shortened
from grandma_lib.core.hub import pinned

Kind = type[Adapter] | None  # None if the user did not set `answers`


def adapter_for(model: Any, answers: str | None = None, threshold: float | None = None) -> Adapter:
    """Wrap a function, an estimator, a pipeline, an encoder, a `Classifier`, or the name of one.

    `answers` is a key of `KINDS`. By default the kind of answer is read from the model.
    """
    kind = None if answers is None else KINDS[choose("answers", answers, KINDS)]
    if isinstance(threshold, bool) or not isinstance(threshold, numbers.Real | None):
        raise GrandmaError(f"threshold is {threshold!r}; give a number.")
    adapter = _adapt(model, kind, threshold)
    if answers not in (None, adapter.kind):
        raise GrandmaError(
            f"answers is {answers!r}, but {adapter.name} gives {adapter.kind!r}. Leave `answers` "
            "out, or wrap the model in a function."
        )
    if threshold is None:
        return adapter
    if not adapter.takes_threshold:
        options = [f"answers={name!r}" for name in KINDS if KINDS[name].takes_threshold]
        raise GrandmaError(
            f"threshold is {threshold}, but {adapter.name} gives {adapter.gives}. Leave it out, or "
            f"give {' or '.join(options)}."
        )
    return replace(adapter, threshold=threshold)


def predictor_for(
    model: Any, answers: str | None = None, threshold: float | None = None
) -> Predictor:
    """Like `adapter_for`, but refuses a model that has no answer for a single text."""
    adapter = adapter_for(model, answers, threshold)
    if not isinstance(adapter, Predictor):
        raise GrandmaError(
            f"{adapter.name} gives {adapter.gives}, and no prediction. Use `probe` or `audit`."
        )
    return adapter


def _adapt(model: Any, kind: Kind, threshold: float | None) -> Adapter:
    if isinstance(model, str | Path):
        return _by_name(str(model), kind, threshold)
    if _is_a(model, "grandma_lib.learn.classifier", "Classifier"):
        return _our_classifier(model, kind)
    if _is_a(model, "transformers.pipelines.base", "Pipeline"):
        return pretrained.from_pipeline(model)
    name = getattr(model, "__name__", type(model).__name__)
    # A model that can both predict and embed, as SetFit's can, is audited on its predictions.
    predicts = hasattr(model, "predict") or hasattr(model, "predict_proba")
    is_function_of_known_kind = kind is not None and callable(model)
    if kind is Vector or not (predicts or is_function_of_known_kind):
        if hasattr(model, "encode"):
            methods = ("encode_query", "encode_document", "similarity")
            search: dict[str, Any] = {method: getattr(model, method, None) for method in methods}
            return Vector(name, model.encode, **search)
        if hasattr(model, "transform"):
            return Vector(name, model.transform)
    if hasattr(model, "predict_proba") or (predicts and _is_estimator(model)):
        return _estimator(model, name, kind, threshold)
    if predicts or callable(model):
        return (kind or OneLabel)(name, getattr(model, "predict", model))
    raise GrandmaError(
        f"model is {shortened(model)}; give a function of a list of texts, a scikit-learn "
        "estimator, a transformers pipeline, a Classifier, or the name or path of one."
    )


def _is_a(model: object, module: str, name: str) -> bool:
    """`isinstance`, without loading torch for a model that does not need it."""
    return module in sys.modules and isinstance(model, getattr(sys.modules[module], name))


def _is_estimator(model: object) -> bool:
    return _is_a(model, "sklearn.base", "BaseEstimator")


def _our_classifier(model: Any, kind: Kind) -> Adapter:
    name = model.model if model.condition == "kept" else f"{model.model}, {model.condition}"
    if kind is Vector:
        return Vector(name, model.vectors)

    def probabilities(texts: list[str]) -> pd.DataFrame:
        return model.predict(texts).iloc[:, 2:].set_axis(model.classes, axis=1)

    return OneLabel(name, probabilities)


def _estimator(model: Any, name: str, kind: Kind, threshold: float | None) -> Adapter:
    """`predict` gives the answer, which need not be the class with the largest probability."""
    if not hasattr(model, "predict"):
        return (kind or OneLabel)(name, partial(_probabilities, model))
    sample = call_model(name, model.predict, ["a", "b c"])
    is_regressor = _is_estimator(model) and not hasattr(model, "classes_")
    predictor: Predictor = OneLabel(name, model.predict)
    if len(np.shape(sample)) == 2:
        predictor = SeveralLabels(name, model.predict)
    elif is_regressor and np.asarray(sample).dtype.kind == "f":
        predictor = OneScore(name, model.predict)
    if not hasattr(model, "predict_proba"):
        return predictor
    is_binary = isinstance(predictor, OneLabel) and len(getattr(model, "classes_", ())) == 2
    if kind is OneScore and is_binary:
        return OneScore(name, lambda texts: model.predict_proba(texts)[:, 1])
    if isinstance(predictor, SeveralLabels) and threshold is not None:
        return SeveralLabels(name, partial(_probabilities, model))

    def with_probabilities(texts: list[str]) -> Answers:
        chosen = predictor.read(plain_output(model.predict(texts)), texts).chosen
        shares = _probabilities(model, texts).set_axis(chosen.index)
        if not set(chosen) <= set(shares):  # the probabilities have no names
            return Answers(chosen, None)
        return Answers(chosen.reindex(columns=shares.columns, fill_value=False), shares)

    return replace(predictor, call=with_probabilities)


def _probabilities(model: Any, texts: list[str]) -> pd.DataFrame:
    shares = plain_output(model.predict_proba(texts))
    if isinstance(shares, list) and np.ndim(shares[0]) == 2:  # a table for each of several labels
        return pd.DataFrame(np.column_stack([table[:, -1] for table in shares]))
    has_several = hasattr(model, "predict") and np.ndim(model.predict(texts[:1])) == 2
    is_named = hasattr(model, "classes_") and not has_several
    return pd.DataFrame(shares, columns=list(map(str, model.classes_)) if is_named else None)


def _by_name(name: str, kind: Kind, threshold: float | None) -> Adapter:
    path = Path(name).expanduser()
    if path.suffix in (".joblib", ".pkl", ".pickle", ".py"):
        raise GrandmaError(
            f"{name!r} cannot be opened directly. Load the model in a module, and give module:name."
        )
    if path.is_file():
        from grandma_lib.learn.reopening import load_model  # loads torch

        return replace(_adapt(load_model(path), kind, threshold), name=path.name)
    module_and_name = re.fullmatch(r"(.+):(\w+)", name)
    if module_and_name and not path.is_dir():
        model = import_model(*module_and_name.groups())
        return replace(_adapt(model, kind, threshold), name=name)
    source = pinned(name)
    if kind is Vector or pretrained.is_sentence_encoder(source):
        adapter: Adapter = pretrained.open_encoder(source)
    else:
        adapter = pretrained.open_classifier(source)
    return replace(adapter, name=path.resolve().name) if path.is_dir() else adapter
