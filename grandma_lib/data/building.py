"""From a raw table to a corpus: choose its columns and its rows, and count what is left out."""

from collections import Counter

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data import columns, parts, texts
from grandma_lib.data.columns import Ambiguous, cells_at
from grandma_lib.data.corpus import UNLABELLED, Corpus, describe_rows, stratified_sample
from grandma_lib.data.formats import Request
from grandma_lib.data.given_trees import checked_trees
from grandma_lib.data.labels import classes_of
from grandma_lib.data.sources import Raw
from grandma_lib.text.languages import parse_language


def corpus_from(raw: Raw, request: Request, fixed_sample: int | None = None) -> Corpus:
    """The rows are chosen by their labels first, so that only a sample's texts are copied."""
    table = raw.table
    notes = request.notes
    places = _places(table, request)
    rows = np.flatnonzero(texts.has_text(table.iloc[:, places["text"]]))
    left_out = Counter({"no text": len(table) - len(rows)})
    if texts.is_row_of_totals(table, places["text"], rows[-1]):
        left_out["totals"] = 1
        rows = rows[:-1]

    unlabelled: Counter[str] = Counter()
    try:
        labels = _labels(raw, places, rows, request, unlabelled)
    except GrandmaError as error:
        asked_for = request.label is not None or request.mapping is not None
        if request.labels != "optional" or asked_for or isinstance(error, Ambiguous):
            raise
        notes.append(f"No labels were read, so accuracy is not measured. The reason: {error}")
        labels = pd.Categorical([UNLABELLED] * len(rows))
        unlabelled.clear()
    if request.labels == "required":
        left_out += unlabelled
        unlabelled.clear()
        rows = rows[labels != UNLABELLED]
        labels = labels[labels != UNLABELLED]
    notes += describe_rows("Left out", left_out) + describe_rows("Accuracy leaves out", unlabelled)
    if request.group is None and request.split is None and "label" in places:
        places |= columns.group_column(table, places.values(), rows)
    for size, seed in [(fixed_sample, 0), (request.rows, request.seed)]:
        if size is not None and size != "all":
            chosen = stratified_sample(labels, size, seed, notes)
            rows = rows[chosen]
            labels = labels[chosen]

    cells = {role: table.iloc[:, i].reset_index(drop=True) for role, i in places.items()}
    repaired = texts.repaired(cells_at(cells["text"], rows), notes)
    frame = pd.DataFrame({"text": repaired, "label": list(labels)})
    if "group" in cells:
        frame["group"] = parts.groups_of(cells["group"], raw.origins, notes).iloc[rows].tolist()
    if request.split is not None:
        frame["split"] = parts.parts_of(_sections(raw, places)[rows], notes)
    language = parse_language(request.language)
    notes += texts.cautions(frame, language)
    sources = frame[["text"]].assign(source_row=table.index[rows], **raw.files_of(rows))
    if "trees" in cells:
        trees = cells_at(cells["trees"], rows).tolist()
        found = request.found_trees
        sources["tree"] = trees if found else checked_trees(trees, frame, sources["source_row"])
    marked = texts.marked_column(table, places, frame["text"], guessed=request.text is None)
    if marked:
        notes.append(f"The texts have few marks or none, but those of the column {marked!r} have.")
    return Corpus(
        raw.name,
        frame,
        list(dict.fromkeys(notes)),
        columns={role: str(column.name) for role, column in cells.items()},
        sources=sources,
        marked_column=marked,
        language=language,
        left_out=dict(+left_out),
        unlabelled=dict(+unlabelled),
    )


def _places(table: pd.DataFrame, request: Request) -> dict[str, int]:
    """The place of the text column, and of each column that the user named."""
    named = {"text": request.text}
    if request.labels != "ignored":
        named["label"] = request.label
        named["group"] = None if request.group == "none" else request.group
        named["split"] = parts.part_column(table) if request.split == "given" else request.split
        named["trees"] = "tree" if request.found_trees else request.trees
    places = {}
    for role, name in named.items():
        if name is not None:
            places[role] = columns.find_column(table, role, name)
    if len(set(places.values())) < len(places):
        raise GrandmaError(f"{' and '.join(places)} must be different columns; name another.")
    return {"text": columns.find_column(table, "text", request.text, places.values())} | places


def _labels(
    raw: Raw, places: dict[str, int], rows: np.ndarray, request: Request, lost: Counter[str]
) -> pd.Categorical:
    """Each row's class, or else `UNLABELLED`. `lost` counts those, and `places` gets the column."""
    table = raw.table
    if request.labels == "ignored":
        return pd.Categorical([UNLABELLED] * len(rows))
    if request.labels == "sources" and request.mapping is None:
        return pd.Categorical(cells_at(table["label"], rows).tolist())
    place = columns.find_column(table, "label", request.label, places.values())
    cells = cells_at(table.iloc[:, place], rows)
    labels = classes_of(cells, _sections(raw, places)[rows], request.mapping, request.notes, lost)
    if "answer" in table and table.columns[place] != "answer":  # as Prodigy writes it
        rejected = cells_at(table["answer"], rows).isin(["reject", "ignore"]).to_numpy()
        lost["a rejected or ignored label"] += int((rejected & labels.notna()).sum())
        labels[rejected] = None
    if cause := columns.why_no_classes(labels.remove_unused_categories().value_counts()):
        remedy = "Name the right column with `label`, merge labels with `mapping`, or add rows."
        raise GrandmaError(" ".join([*describe_rows("Left out", lost), cause, remedy]))
    places["label"] = place
    return labels.add_categories(UNLABELLED).fillna(UNLABELLED)


def _sections(raw: Raw, places: dict[str, int]) -> pd.Categorical:
    """What says which part of the data set each row is in: a column, or else its file."""
    if "split" in places:
        return pd.Categorical(raw.table.iloc[:, places["split"]].astype(str))
    return raw.origins
