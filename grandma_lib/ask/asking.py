"""`ask`: one sweep of the bag-of-words baseline, under each condition that a user asks about."""

from pathlib import Path

from grandma_lib.ask.answer import Answer
from grandma_lib.ask.findings import MODEL, TRANSCRIPTS, findings_from
from grandma_lib.ask.usage import usage_of
from grandma_lib.core.errors import GrandmaError, choose, whole_number
from grandma_lib.core.settings import settings_for
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import Source, load_corpus
from grandma_lib.study.records import SCORES
from grandma_lib.study.sweep import sweep
from grandma_lib.study.workers import start_workers

_MOST_CLASSES = 200  # each of about sixty models has a weight for every class and every word


def ask(
    corpus: Corpus | Source,
    *,
    score: str | None = None,
    margin: float = 0.01,
    splits: int = 5,
    seed: int = 0,
    workers: int | None = None,
) -> Answer:
    """Find out whether punctuation matters for your data. It needs no parser and no download.

    A bag-of-words model learns from every row and every word, with the marks and without.

    Args:
        corpus: A corpus, or what `load_corpus` takes.
        score: As for `contrasts`: by default accuracy, balanced where one class dominates.
        margin: The largest difference that does not matter: 0.01 is one point.
        splits: How many random splits to train and test on.
        seed: Another whole number gives other splits.
        workers: How many processes. By default, one for each core.

    Returns:
        A report, which displays itself. See its `table` and `by_class`.
    """
    margin = settings_for(margin=margin).margin
    choose("score", score or "accuracy", SCORES)
    splits = whole_number("splits", splits, least=2)
    loaded = (corpus if isinstance(corpus, Corpus) else load_corpus(corpus)).splittable()
    if len(loaded.classes) > _MOST_CLASSES:
        raise GrandmaError(
            f"{loaded.name!r} has {len(loaded.classes):,} classes, and the limit for `ask` is "
            f"{_MOST_CLASSES}. Choose a coarser column with `label`, or merge classes with "
            "`mapping`. `sweep` takes more classes, and trains only the models that you name."
        )
    start_workers(workers)
    usage = usage_of(loaded)
    conditions = ["stripped", *(f"no_{kind}" for kind in usage.common_kinds), *TRANSCRIPTS]
    runs = sweep(loaded, MODEL, ["kept", *conditions], splits, workers=workers, seed=seed)
    errors = runs["error"].dropna()
    if len(errors):
        raise GrandmaError(
            f"{len(errors)} of {len(runs)} runs failed, the first with {errors.iloc[0]}"
        )
    source = Path(corpus).name if isinstance(corpus, str | Path) else loaded.name
    return Answer(source, loaded, runs, findings_from(runs, loaded.classes, usage, margin, score))
