"""Load a corpus, or just its texts, from a name, from paths or from a DataFrame."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from grandma_lib.core.downloads import fetch
from grandma_lib.core.errors import GrandmaError, choose, shortened, whole_number
from grandma_lib.data import parts, texts
from grandma_lib.data.columns import (
    Ambiguous,
    Column,
    cells_at,
    find_column,
    marked_texts,
    named_column,
    share_with_marks,
)
from grandma_lib.data.corpus import UNLABELLED, Corpus, stratified_sample
from grandma_lib.data.formats import Request
from grandma_lib.data.given_trees import checked_trees
from grandma_lib.data.labels import LabelMap, check_classes, classes_of
from grandma_lib.data.named import BUILT_IN, CORPORA, NamedCorpus, named_corpus
from grandma_lib.data.sources import (
    NAMES_ARE_NO_LABELS,
    Raw,
    holds_long_prose,
    paths_of,
    read_paths,
)
from grandma_lib.text.languages import checked

Source: TypeAlias = str | Path | Sequence[str | Path] | pd.DataFrame
FLIPS_ALONE = "To count flips alone, give the texts of `load_texts`, or --no-labels."
_CLEANED = 0.2  # of the texts: careless cleaning may leave a mark, such as a curly quote, in these


def load_corpus(
    source: Source = "rt_sentences",
    text: Column = None,
    label: Column = None,
    rows: int | Literal["all"] | None = None,
    *,
    group: Column = None,
    mapping: LabelMap = None,
    seed: int = 0,
    split: Column = None,
    encoding: str | None = None,
    trees: Column = None,
    language: str | None = None,
    unit: str | None = None,
) -> Corpus:
    """Read a labelled corpus.

    Args:
        source: A name such as "meld"; a file, a folder or an archive; a pattern such as
            "data/*.csv"; a list of files; or a DataFrame.
        text: The column of texts, by name or numbered from 0. By default it is guessed.
        label: The column of labels, likewise.
        rows: The size of a stratified sample to take. By default, every row.
        group: A column whose values must not straddle a split, such as the author. By default,
            a column of repeating values that foretell the label. "none" deals rows at random.
        mapping: Renames, merges and drops labels: a dict, pairs such as "1=bad,5=good", or
            "polarity", which turns five points into two classes.
        seed: The seed of the sample.
        split: "given" keeps the data set's own train, dev and test files; or name the column
            that says which part each row is in. By default, rows are dealt at random.
        encoding: How the file's bytes are read, such as "mac-roman". By default it is detected.
        trees: A column of bracketed trees, which a sweep reads with parser="given". SST's files
            bring their own.
        language: The texts' code, such as "de". By default, English.
        unit: "paragraph" cuts .txt files into paragraphs, labelled by their subfolder or file.

    Returns:
        The corpus. Its `notes` say what was left out, repaired or guessed.
    """
    asked = {"group": group, "label": label, "text": text, "split": split, "trees": trees}
    request = Request(encoding=encoding, language=checked(language), unit=unit)
    return _load(source, asked, mapping, rows, seed, request)


def _load(
    source: Source,
    asked: dict[str, Column],
    mapping: LabelMap,
    rows: Any,
    seed: int,
    request: Request,
) -> Corpus:
    entry = named_corpus(source) or NamedCorpus(credit="", group=None)
    usual = {"group": entry.group, "label": entry.label, "text": entry.text}
    columns = {role: usual.get(role) if name is None else name for role, name in asked.items()}
    request = replace(request, text=columns["text"], label=columns["label"])
    sizes = [(entry.rows, 0), (None if rows == "all" else rows, seed)]
    try:
        raw = _read(source, request)
        corpus = _corpus(
            raw, columns, entry.mapping if mapping is None else mapping, sizes, request
        )
    except GrandmaError as error:
        hints = [note for note in request.notes if note.startswith(NAMES_ARE_NO_LABELS)]
        raise GrandmaError(" ".join([str(error), *hints])) from None
    return replace(corpus, credit=entry.credit, language=request.language)


def load_texts(
    source: Source = "rt_sentences",
    text: Column = None,
    *,
    encoding: str | None = None,
    unit: str | None = None,
) -> list[str]:
    """Read the texts of any corpus, labelled or not.

    Args:
        source: What `load_corpus` takes; or a plain text file, or a folder of them. A text file
            holds a text in each paragraph, or in each line if it has no blank line.
        text: The column of texts, by name or numbered from 0. By default it is guessed.
        encoding: How the file's bytes are read. By default it is detected.
        unit: "paragraph" cuts .txt files into paragraphs, as `load_corpus` does.

    Returns:
        The texts, in their order.
    """
    if unit is not None:
        return list(_paragraphs(source, Request(encoding=encoding, unit=unit)).frame["text"])
    try:  # a .txt file or a folder may be a labelled corpus, whose labels are not part of the text
        raw = _read_labelled(source, text, encoding)
    except GrandmaError:
        raw = _read(source, Request(text, encoding=encoding, labelled=False))
    place = find_column(raw.table, "text", text)
    column = raw.table.iloc[:, place].reset_index(drop=True)
    found = texts.repaired(column[texts.has_text(column)], [])
    if not found:
        raise GrandmaError(f"{raw.name!r} holds no text. Give a file with a text on each line.")
    return found


def load_prose(
    source: Source,
    *,
    unit: str | None = None,
    encoding: str | None = None,
    language: str | None = None,
) -> Corpus | None:
    """The paragraphs of long text files, labelled by their source, even if there is only one.

    Any other source gives None, unless `unit` asks for paragraphs.
    """
    request = Request(encoding=encoding, language=checked(language), unit=unit or "paragraph")
    if unit is None:
        if isinstance(source, pd.DataFrame) or named_corpus(source):
            return None
        if not holds_long_prose(paths_of(source, ""), request):
            return None
    return _paragraphs(source, request)


def _paragraphs(source: Source, request: Request) -> Corpus:
    raw = _read(source, request)
    found = texts.repaired(raw.table["text"], request.notes)
    frame = pd.DataFrame({"text": found, "label": [x.casefold() for x in raw.table["label"]]})
    files = list(map(str, raw.documents))
    sources = frame[["text"]].assign(source_row=raw.table.index, source_file=files)
    return Corpus(raw.name, frame, request.notes, sources=sources, language=request.language)


def _read_labelled(source: Source, text: Column, encoding: str | None) -> Raw:
    """A table that plainly has texts and classes; else an error that says why not.

    Which column holds the classes, and what each label means, may still be open.
    """
    raw = _read(source, Request(text, encoding=encoding, prose_first=True))
    place = find_column(raw.table, "text", text)
    if not named_corpus(source):
        with suppress(Ambiguous):
            labels = raw.table.iloc[:, find_column(raw.table, "label", None, [place])]
            check_classes(classes_of(labels.reset_index(drop=True), raw.origins, None, []))
    return raw


def load_audited(
    source: Source,
    text: Column = None,
    label: Column = None,
    rows: int | Literal["all"] | None = None,
    *,
    group: Column = None,
    mapping: LabelMap = None,
    seed: int = 0,
    encoding: str | None = None,
    language: str | None = None,
    no_labels: bool = False,
    unit: str | None = None,
) -> Corpus:
    """Every text of a source, with its label or else `UNLABELLED`. See `load_corpus`."""
    notes = []
    language = checked(language)
    if unit is not None:
        return load_corpus(source, rows=rows, mapping=mapping, seed=seed, unit=unit)
    if not no_labels:
        try:
            if (label, mapping, group) == (None, None, None):
                _read_labelled(source, text, encoding)
        except GrandmaError as error:
            notes.append(f"No labels were read, so accuracy is not measured. The reason: {error}")
        else:
            asked = {"group": group, "label": label, "text": text, "split": None}
            request = Request(
                encoding=encoding, language=language, keeps_unlabelled=not named_corpus(source)
            )
            try:
                return _load(source, asked, mapping, rows, seed, request)
            except Ambiguous as error:
                raise Ambiguous(f"{error} {FLIPS_ALONE}") from None
    frame = pd.DataFrame({"text": load_texts(source, text, encoding=encoding), "label": UNLABELLED})
    name = Path(source).name if isinstance(source, str | Path) else "the texts"
    found = Corpus(name, frame, notes, language=language)
    return found if rows in (None, "all") else found.sample(int(whole_number("rows", rows)), seed)


def _read(source: Source, request: Request) -> Raw:
    if request.unit is not None:
        choose("unit", request.unit, ["paragraph"])
    if isinstance(source, pd.DataFrame):
        return Raw.of_one("dataframe", source.reset_index(drop=True))
    if entry := named_corpus(source):
        name = str(source).removeprefix(BUILT_IN)
        if entry.installed:
            return Raw.of_one(name, entry.installed().reset_index(drop=True))
        return read_paths(list(map(fetch, entry.downloads)), request)._replace(name=name)
    listed: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not listed or not all(isinstance(one, str | Path) for one in listed):
        raise GrandmaError(
            f"corpus is {shortened(source)}; give a name, a path, a list of paths or a DataFrame."
        )
    return read_paths(paths_of(listed, f", or use one of the names {', '.join(CORPORA)}"), request)


def _corpus(
    raw: Raw,
    asked: dict[str, Column],
    mapping: LabelMap,
    samples: list[tuple[int | None, int]],
    request: Request,
) -> Corpus:
    """Its rows are chosen by their labels, so that only a sample's texts are copied."""
    notes = request.notes
    places = _places(raw.table, asked | {"trees": "tree"} if request.found_trees else asked, notes)
    columns = {role: raw.table.iloc[:, i].reset_index(drop=True) for role, i in places.items()}
    rows = np.flatnonzero(texts.has_text(columns["text"]))
    if empty := len(raw.table) - len(rows):
        notes.append(f"Left out {empty:,} rows with no text.")
    if len(rows) and texts.is_row_of_totals(columns["text"], columns["label"], rows[-1]):
        notes.append("Left out the last row, which holds totals.")
        rows = rows[:-1]
    sections = pd.Categorical(columns["split"].astype(str)) if "split" in columns else raw.origins
    told = len(notes)
    labels = classes_of(cells_at(columns["label"], rows), sections[rows], mapping, notes)
    check_classes(labels.dropna())
    if request.keeps_unlabelled and labels.isna().any():
        labels = labels.add_categories(UNLABELLED).fillna(UNLABELLED)
        notes[told:] = [note.replace("Left out", "Accuracy leaves out") for note in notes[told:]]
    rows = rows[labels.notna()]
    labels = labels.dropna()
    sampling: list[str] = []
    for size, seed in samples:
        if size is not None:
            chosen = stratified_sample(labels, size, seed, sampling)
            rows = rows[chosen]
            labels = labels[chosen]

    origins = pd.Series(raw.origins)
    frame = {"text": texts.repaired(cells_at(columns["text"], rows), notes), "label": list(labels)}
    free = raw.table.iloc[:, [i for i in range(raw.table.shape[1]) if i not in places.values()]]
    if asked["group"] is None and asked["split"] is None and free.shape[1]:
        distinct = ~pd.Series(frame["text"]).duplicated().to_numpy()  # copies stay together anyway
        place = parts.telling_column(free.iloc[rows[distinct]], labels.codes[distinct])
        if place is not None:
            columns["group"] = free.iloc[:, place].reset_index(drop=True)
            notes.append(
                f"The values of {str(free.columns[place])!r} repeat and foretell the label, so it "
                "was taken as the group: rows that share a value stay on one side of each split. "
                'group="none" deals the rows at random.'
            )
    if "group" in columns:
        frame["group"] = parts.groups_of(columns["group"], origins, notes).iloc[rows].tolist()
    if "split" in columns:
        frame["split"] = parts.parts_of_cells(cells_at(columns["split"], rows)).tolist()
    elif asked["split"] == "given":
        frame["split"] = parts.parts_of_files(origins.iloc[rows]).tolist()
    table = pd.DataFrame(frame)
    if "split" in table:
        notes.append(parts.describe_parts(table))
    notes += texts.cautions(table, request.language) + sampling
    sources = table[["text"]].assign(source_row=raw.table.index[rows])
    if files := raw.files_of(rows):
        sources["source_file"] = files
    if "trees" in columns:
        cells = cells_at(columns["trees"], rows)
        places_in_file = list(sources["source_row"])
        if request.found_trees:
            sources["tree"] = cells.tolist()
        else:
            sources["tree"] = checked_trees(cells, frame["text"], frame["label"], places_in_file)
    names = {role: str(column.name) for role, column in columns.items()}
    marked = _marked_column(free, frame["text"], guessed=asked["text"] is None)
    if marked:
        notes.append(f"The texts have few marks or none, but those of the column {marked!r} have.")
    notes = list(dict.fromkeys(notes))
    return Corpus(raw.name, table, notes, columns=names, sources=sources, marked_column=marked)


def _marked_column(free: pd.DataFrame, chosen: list[str], guessed: bool) -> str | None:
    """Another column of texts, if it has marks and the chosen ones seem cleaned of theirs."""
    if not free.shape[1] or share_with_marks(chosen) > (_CLEANED if guessed else 0):
        return None
    shares = marked_texts(free)
    return next((str(free.columns[i]) for i, share in shares.items() if share > 0.5), None)


def _places(table: pd.DataFrame, asked: dict[str, Column], notes: list[str]) -> dict[str, int]:
    """The column for each role: the one named or, for the text and the label, the one guessed."""
    named = asked | {"split": parts.part_column(table)} if asked["split"] == "given" else asked
    named = named | {"group": None} if asked["group"] == "none" else named
    places = {}
    for role, name in named.items():
        if name is not None:
            places[role] = named_column(table, role, name)
    if len(set(places.values())) < len(places):
        raise GrandmaError(f"{' and '.join(places)} must be different columns; name another.")
    for role in ("text", "label"):
        places[role] = find_column(table, role, named[role], list(places.values()))
    if table.shape[1] > 2:
        chosen = (f"{role} from {str(table.columns[i])!r}" for role, i in places.items())
        notes.append(f"Took {', '.join(chosen)}.")
    return places
