"""`grandma audit`."""

from pathlib import Path
from typing import Any

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.progress import tell
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import corpus_or_texts
from grandma_lib.show import auditing


def audit(
    model: str, file: str, out: Path, max_flips: str | None, labels: str | None, **reading: Any
) -> None:
    """Write the report and print its summary. Too many flips are an error, after the report."""
    limit = None if max_flips is None else _share(max_flips)
    notes: list[str] = []
    corpus = corpus_or_texts(file, notes, **reading)
    for note in notes + (corpus.notes if isinstance(corpus, Corpus) else []):
        tell(note)
    report = auditing.audit(model, corpus, labels=labels)
    report.notes += notes
    print(report)
    tell(f"Wrote {report.save(out)}")
    rate = report.table.set_index("change").at["stripped", "flip_rate"]
    if limit is not None and rate > limit:
        raise GrandmaError(f"Stripping flips {rate:.2%} of the answers; the limit is {limit:.2%}.")


def _share(typed: str) -> float:
    try:
        share = float(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise GrandmaError(f"--max-flips is {typed!r}; give a share such as 0.05, or 5%.")
    return share
