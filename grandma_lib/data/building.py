"""From a raw table to a corpus: choose its columns and its rows, and count what is left out."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data import columns, parts, texts
from grandma_lib.data.columns import AmbiguousLabels, cells_at
from grandma_lib.data.corpus import UNLABELLED, Corpus, describe_rows, stratified_sample
from grandma_lib.data.formats import LoadRequest
from grandma_lib.data.given_trees import validate_trees
from grandma_lib.data.labels import parse_labels
from grandma_lib.data.sources import RawTable
from grandma_lib.text.languages import parse_language


class _RowLabels(NamedTuple):
    classes: pd.Categorical  # each row's class, or `UNLABELLED`
    missing: Counter[str]  # how many rows have no class, for each reason
    column: int | None = None


def build_corpus(raw: RawTable, request: LoadRequest, fixed_sample: int | None = None) -> Corpus:
    """The rows are chosen by their labels first, so that only a sample's texts are repaired."""
    table = raw.table
    notes = request.notes
    positions = _named_columns(table, request)

    rows = texts.rows_with_text(table.iloc[:, positions["text"]])
    left_out = Counter({"no text": len(table) - len(rows)})
    if texts.is_row_of_totals(table, positions["text"], rows[-1]):
        left_out["totals"] = 1
        rows = rows[:-1]

    labels, unlabelled, label_column = _find_labels(raw, positions, rows, request)
    if request.labels == "required":
        left_out += unlabelled
        unlabelled = Counter()
        rows = rows[labels != UNLABELLED]
        labels = labels[labels != UNLABELLED]
    if label_column is not None:
        positions["label"] = label_column
        if request.group is None and request.split is None:
            group_column = columns.find_group_column(table, positions.values(), rows)
            if group_column is not None:
                positions["group"] = group_column

    for size, seed in [(fixed_sample, 0), (request.rows, request.seed)]:
        if size is not None and size != "all":
            chosen = stratified_sample(labels, size, seed, notes)
            rows = rows[chosen]
            labels = labels[chosen]

    cells = {role: table.iloc[:, i].reset_index(drop=True) for role, i in positions.items()}
    repaired = texts.repair_column(cells_at(cells["text"], rows), notes)
    frame = pd.DataFrame({"text": repaired, "label": list(labels)})
    if "group" in cells:
        frame["group"] = parts.groups_of(cells["group"], raw.origins, notes).iloc[rows].tolist()
    if request.split is not None:
        frame["split"] = parts.parts_of(_sections(raw, positions)[rows], notes)

    sources = frame[["text"]].assign(source_row=table.index[rows])
    if raw.files is not None:
        sources["source_file"] = list(raw.files[rows])
    if "trees" in cells:
        trees = cells_at(cells["trees"], rows).tolist()
        if not request.is_sst:
            trees = validate_trees(trees, frame, table.index[rows])
        sources["tree"] = trees

    language = parse_language(request.language)
    notes += texts.cautions(frame, language)
    marked = texts.find_marked_column(table, positions, frame["text"], request.text is not None)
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
        left_out={reason: count for reason, count in left_out.items() if count},
        unlabelled={reason: count for reason, count in unlabelled.items() if count},
    )


def _named_columns(table: pd.DataFrame, request: LoadRequest) -> dict[str, int]:
    """The position of the text column, and of each column that the user named."""
    names = {"text": request.text}
    if request.labels != "ignored":
        names["label"] = request.label
        names["group"] = None if request.group == "none" else request.group
        names["split"] = parts.part_column(table) if request.split == "given" else request.split
        names["trees"] = "tree" if request.is_sst else request.trees
    positions = {}
    for role, name in names.items():
        if name is not None:
            positions[role] = columns.find_column(table, role, name)
    if len(set(positions.values())) < len(positions):
        raise GrandmaError(f"{' and '.join(positions)} must be different columns; name another.")
    text = columns.find_column(table, "text", request.text, positions.values())
    return {"text": text} | positions


def _find_labels(
    raw: RawTable, positions: dict[str, int], rows: np.ndarray, request: LoadRequest
) -> _RowLabels:
    """The rows' labels. Where they are optional, a table without classes gets only a note."""
    if request.labels == "sources" and request.mapping is None:
        return _RowLabels(pd.Categorical(cells_at(raw.table["label"], rows).tolist()), Counter())
    if request.labels != "ignored":
        try:
            return _read_label_column(raw, positions, rows, request)
        except GrandmaError as error:
            asked_for = request.label is not None or request.mapping is not None
            if request.labels != "optional" or asked_for or isinstance(error, AmbiguousLabels):
                raise
            request.notes.append(
                f"No labels were read, so accuracy is not measured. The reason: {error}"
            )
    return _RowLabels(pd.Categorical([UNLABELLED] * len(rows)), Counter())


def _read_label_column(
    raw: RawTable, positions: dict[str, int], rows: np.ndarray, request: LoadRequest
) -> _RowLabels:
    table = raw.table
    column = columns.find_column(table, "label", request.label, positions.values())
    cells = cells_at(table.iloc[:, column], rows)
    sections = _sections(raw, positions)[rows]
    labels, missing = parse_labels(cells, sections, request.mapping, request.notes)
    if "answer" in table and table.columns[column] != "answer":  # as Prodigy writes it
        rejected = cells_at(table["answer"], rows).isin(["reject", "ignore"]).to_numpy()
        missing["a rejected or ignored label"] += int((rejected & labels.notna()).sum())
        labels[rejected] = None
    if cause := columns.why_no_classes(labels.remove_unused_categories().value_counts()):
        remedy = "Name the right column with `label`, merge labels with `mapping`, or add rows."
        raise GrandmaError(" ".join([*describe_rows("Left out", missing), cause, remedy]))
    return _RowLabels(labels.add_categories(UNLABELLED).fillna(UNLABELLED), missing, column)


def _sections(raw: RawTable, positions: dict[str, int]) -> pd.Categorical:
    """What tells each row's part of the data set: its cell in the split column, or its file."""
    if "split" in positions:
        return pd.Categorical(raw.table.iloc[:, positions["split"]].astype(str))
    return raw.origins
