"""The probe's items, and three tests of an encoder's embeddings on them. See docs/probe.md."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import existing_path
from grandma_lib.data.columns import need_columns
from grandma_lib.probe.moves import Embedder, as_list, distance, encoder_for
from grandma_lib.probe.pairs import commented_table, require_minimal_pair
from grandma_lib.stats.intervals import clustered_mean, share_interval
from grandma_lib.text.marks import is_mark
from grandma_lib.text.tokens import tokens_of

ITEMS = Path(__file__).with_name("items.tsv")
SENTENCES = ["a", "b", "harmless_a", "harmless_b", "paraphrase_a", "paraphrase_b"]
SAME_EDIT = "same edit"
PARAPHRASE = "paraphrase"
LEANING = "leaning"
CHANCE = {SAME_EDIT: 0.5, PARAPHRASE: 0.25, LEANING: 0.5}
COLUMNS = ["model", "design", "kind", "items", "frames", "share", "low", "high", "chance"]
_TIE = 1e-12


def load_items(path: str | Path | None = None, *, encoding: str | None = None) -> pd.DataFrame:
    """Read the items of the probe.

    Args:
        path: A table with the columns `kind`, `frame`, `a`, `b`, `harmless_a`, `harmless_b`,
            `paraphrase_a` and `paraphrase_b`. By default, the package's own model-labelled items.
        encoding: How the file's bytes are read. By default it is detected.

    Returns:
        A row for each item.
    """
    path = ITEMS if path is None else existing_path(path, "file of items")
    items = commented_table(path, encoding, ["kind", "frame", *SENTENCES], [])
    for row in items.itertuples():
        if not all(getattr(row, column) for column in ["frame", *SENTENCES]):
            raise GrandmaError(f"{path.name}: the item {row.a!r} has an empty cell. Fill it in.")
        require_minimal_pair(row.a, row.b, path.name)
        require_minimal_pair(row.harmless_a, row.harmless_b, path.name)
        if _edits_between(row.a, row.b) != _edits_between(row.harmless_a, row.harmless_b):
            raise GrandmaError(
                f"{path.name}: the pairs of {row.a!r} and of {row.harmless_a!r} change different "
                "marks. Make the same edit in both."
            )
    return items


def _edits_between(a: str, b: str) -> list[tuple[list[str], list[str]]]:
    """At each place where two texts differ, the marks that are removed and those added."""
    first, second = tokens_of(a), tokens_of(b)
    steps = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    return [
        (list(filter(is_mark, first[i:j])), list(filter(is_mark, second[k:m])))
        for change, i, j, k, m in steps
        if change != "equal"
    ]


def probe_items(
    models: Embedder | Sequence[Embedder], items: pd.DataFrame | None = None, by_kind: bool = False
) -> pd.DataFrame:
    """Score models on whether they notice a mark because it changes the meaning.

    Args:
        models: One model or a list, as for `probe`.
        items: A table from `load_items`. By default, the package's own.
        by_kind: Whether to score each kind of item separately.

    Returns:
        A row for each model and design: the `share` of items that it gets right, a 95% interval
        from resampling whole frames, and what `chance` would get.
    """
    items = items_to_score(items, SENTENCES)
    encoders = list(map(encoder_for, as_list(models)))
    rows = []
    for encoder in encoders:
        vectors = encoder.vectors(items[SENTENCES].to_numpy().ravel().tolist())
        by_item = vectors.reshape(len(items), len(SENTENCES), -1)
        scored = pd.DataFrame([_score_item(*sentences) for sentences in by_item]).join(items)
        rows += score_rows(encoder.name, scored, CHANCE, by_kind)
    return pd.DataFrame(rows, columns=COLUMNS)


def items_to_score(items: pd.DataFrame | None, sentences: list[str]) -> pd.DataFrame:
    """The given items, which must have these columns of sentences, or else the package's own."""
    if items is None:
        return load_items()
    need_columns(items, ["kind", "frame", *sentences], "items", "Give a table from `load_items`.")
    if items.empty:
        raise GrandmaError("items has no rows, so there is nothing to score. Give at least one.")
    return items.astype({"kind": str, "frame": str}).reset_index(drop=True)


def score_rows(
    model: str, scored: pd.DataFrame, chances: dict[str, float], by_kind: bool
) -> list[list[object]]:
    """One model's rows of the result. `scored` is the items, with a column for each design."""
    groups = scored.groupby("kind", sort=False) if by_kind else [("all", scored)]
    return [
        [model, design, kind, *_share(group, design), chance]
        for kind, group in groups
        for design, chance in chances.items()
    ]


def _score_item(*vectors: np.ndarray) -> dict[str, float]:
    a, b, harmless_a, harmless_b, paraphrase_a, paraphrase_b = vectors
    # How much nearer each reading lies to its own paraphrase than to the other's.
    lead_a = distance(a, paraphrase_b) - distance(a, paraphrase_a)
    lead_b = distance(b, paraphrase_a) - distance(b, paraphrase_b)
    return {
        SAME_EDIT: _points(distance(a, b) - distance(harmless_a, harmless_b)),
        PARAPHRASE: float(lead_a > _TIE and lead_b > _TIE),
        LEANING: _points(lead_a + lead_b),
    }


def _points(lead: float) -> float:
    return 0.5 if abs(lead) <= _TIE else float(lead > 0)


def _share(scored: pd.DataFrame, design: str) -> tuple[int, int, float, float, float]:
    frames = scored["kind"] + " " + scored["frame"]
    share, low, high = clustered_mean(scored[design], frames)
    if scored[design].nunique() == 1 and share != 0.5:  # all right or all wrong: no draw differs
        low, high = map(float, share_interval(share, frames.nunique()))
    return len(scored), frames.nunique(), share, low, high
