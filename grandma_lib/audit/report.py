"""Run an audit, and return its report."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from grandma_lib.audit.accuracy import add_accuracy
from grandma_lib.audit.changes import Changes, make_trials
from grandma_lib.audit.figure import draw
from grandma_lib.audit.flips import flipped, flips_by_change
from grandma_lib.audit.labels import Labels, match_labels
from grandma_lib.audit.models import adapter_for
from grandma_lib.audit.page import report_html, write_audit
from grandma_lib.audit.result import AuditResult
from grandma_lib.audit.summary import summarise
from grandma_lib.core.errors import GrandmaError, counted, require_text, shortened
from grandma_lib.core.settings import settings_for
from grandma_lib.data.corpus import UNLABELLED, Corpus
from grandma_lib.data.loading import load_audited
from grandma_lib.show.page import Shown
from grandma_lib.text.languages import parse_language

_NO_MARKS = "None of the texts has a mark to remove, so stripping was not tested."


class Report(AuditResult):
    """An audit's result, which can be displayed, drawn and saved."""

    @property
    def summary(self) -> Shown:
        """The findings in plain words."""
        return summarise(self)

    def figure(self) -> Figure:
        """How often each change flips the answer and, with labels, what it does to accuracy."""
        return draw(self)

    def save(self, folder: str | Path) -> Path:
        """Write `audit.html`, and its tables as CSV. A file of yours in their way is set aside.

        Args:
            folder: Where to write them.

        Returns:
            The path of the page.
        """
        return write_audit(self, Path(folder).expanduser())

    def __repr__(self) -> str:
        return self.summary.plain

    def _repr_html_(self) -> str:
        return report_html(self)


def audit(
    model: Any,
    corpus: Corpus | pd.DataFrame | Sequence[str] | str | Path,
    *,
    labels: Labels = None,
    margin: float = 0.01,
    answers: str | None = None,
    threshold: float | None = None,
    changes: Changes | None = None,
    language: str | None = None,
    allow_unmatched: bool = False,
) -> Report:
    """Find out whether a model's answers depend on punctuation. Nothing is trained.

    Args:
        model: A function of a list of texts; a scikit-learn estimator that takes texts; a
            transformers pipeline or a sentence encoder, or its hub name or folder; or a
            `Classifier`, or its file.
        corpus: A corpus, or the name or path of one; or a list of texts with no labels.
        labels: The corpus's name for each of the model's labels, where the two differ: a dict,
            pairs such as "LABEL_0=bad,LABEL_1=good", or a list in the order of its probabilities.
        margin: The largest change in accuracy that does not matter: 0.01 is one point.
        answers: What the model gives for a text, such as a "class", several "classes", a "score"
            or a "vector". By default it is read from the model, and a function gives a class.
        threshold: The cutoff for a score, or for each of several labels. By default, 0.5.
        changes: More changes to try, as a dict from names to functions of a text.
        language: The texts' code, such as "de". By default the corpus's, or else English.
        allow_unmatched: If the model's labels do not match the corpus's, count only the flips
            instead of raising an error.

    Returns:
        A report, which displays itself. See its `table` and `flips`.
    """
    margin = settings_for(margin=margin).margin
    corpus = _as_corpus(corpus, language)
    texts = list(map(require_text, corpus.frame["text"]))
    if not texts:
        raise GrandmaError("There are no texts to audit. Give a corpus, or a list of texts.")
    changes = changes or {}
    trials = make_trials(texts, changes, parse_language(language or corpus.language))
    adapter = adapter_for(model, answers, threshold)

    notes = []
    scored = corpus if corpus.classes else None
    if corpus.classes and (reason := adapter.why_no_accuracy(labels)):
        notes.append(reason)
        scored = None
    match = partial(match_labels, labels=labels, corpus=scored, allow_unmatched=allow_unmatched)
    measurement = adapter.measure(texts, trials, match)
    notes += measurement.notes
    if truncated := adapter.count_truncated(texts):
        notes.append(
            f"The model reads only the beginning of {counted(truncated, 'long text')}. Removing "
            "marks lets it see a few more of the words, which can also cause a flip."
        )
    notes += corpus.notes

    table = flips_by_change(measurement.trials, changes, measured=not measurement.unmeasured)
    has_marks = table.at["stripped", "changed"] > 0
    report = Report(
        model=adapter.name,
        kind=type(adapter),
        corpus=corpus.name,
        overview=corpus.overview if corpus.columns or corpus.left_out else "",
        texts=len(texts),
        table=table.assign(**measurement.columns).reset_index(),
        flips=_list_flips(measurement.trials, corpus),
        notes=notes,
        unmeasured=measurement.unmeasured if has_marks else _NO_MARKS,
    )
    if measurement.predictions is not None:
        add_accuracy(report, measurement, corpus, margin)
    return report


def _as_corpus(corpus: Any, language: str | None) -> Corpus:
    if isinstance(corpus, Corpus):
        return corpus
    if isinstance(corpus, pd.DataFrame):
        return load_audited(corpus, language=language)
    if isinstance(corpus, str | Path):
        return replace(load_audited(corpus, language=language), name=Path(corpus).name)
    if not isinstance(corpus, Iterable):
        raise GrandmaError(f"corpus is {shortened(corpus)}; give a corpus, or a list of texts.")
    texts = list(corpus)
    if texts and all(isinstance(x, str | Path) and os.path.isfile(x) for x in texts):
        return load_audited(texts, language=language)
    frame = pd.DataFrame({"text": pd.Series(texts, dtype=object), "label": UNLABELLED})
    return Corpus("a list of texts", frame)


def _list_flips(trials: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    flips = trials[flipped(trials)]
    # With no probabilities to go by, the shortest text shows a flip most clearly.
    flips = flips.iloc[np.lexsort([flips["text"].map(len), -flips["swing"].fillna(0)])]
    if corpus.classes:
        flips = flips.assign(label=corpus.frame["label"].to_numpy(dtype=object)[flips["row"]])
    flips = flips[[*flips.columns.drop("row"), "row"]].reset_index(drop=True)
    return flips if corpus.source_rows is None else flips.join(corpus.source_rows, on="row")
