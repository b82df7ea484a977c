"""Load a corpus, or just its texts, from a name, from paths or from a DataFrame."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pandas as pd

from grandma_lib.core.downloads import fetch
from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.building import build_corpus
from grandma_lib.data.columns import AmbiguousLabels, Column
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.formats import LoadRequest
from grandma_lib.data.labels import LabelMap
from grandma_lib.data.named import BUILT_IN, named_corpus
from grandma_lib.data.sources import RawTable, holds_long_prose, paths_of, read_paths

Source: TypeAlias = str | Path | Sequence[str | Path] | pd.DataFrame
FLIPS_ALONE = "To count flips alone, give the texts of `load_texts`, or --no-labels."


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
        text: The column of texts, by name or numbered from 0. By default, the one called `text`
            or the one that clearly has the most words.
        label: The column of labels. By default, the one called `label` or the only likely one.
        rows: The size of a stratified sample to take. By default, every row.
        group: A column whose rows must stay on one side of a split. By default, one with a name
            such as `author` or `dialogue`. "none" splits the rows at random.
        mapping: Renames, merges and drops labels: a dict, pairs such as "1=bad,5=good", or
            "polarity", which turns five points into two classes.
        seed: The seed of the sample.
        split: "given" keeps the data set's own train, dev and test files; or name the column
            that says which part each row is in. By default, rows are split at random.
        encoding: How the file's bytes are read, such as "mac-roman". By default it is detected.
        trees: A column of bracketed trees, which a sweep reads with parser="given". SST's files
            bring their own.
        language: The texts' code, such as "de". By default, English.
        unit: "paragraph" cuts text files into paragraphs, labelled by their subfolder or file.

    Returns:
        The corpus. Its `overview` and `notes` say what was read, left out or repaired.
    """
    request = LoadRequest(
        text, label, group, split, trees, mapping, rows, seed, encoding, language, unit
    )
    return _load(source, request)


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
        text: The column of texts, as for `load_corpus`. Name it to read a .txt file as a table.
        encoding: How the file's bytes are read. By default it is detected.
        unit: "paragraph" cuts text files into paragraphs, as `load_corpus` does.

    Returns:
        The texts, in their order.
    """
    request = LoadRequest(text, encoding=encoding, unit=unit, labels="ignored")
    return list(_load(source, request).frame["text"])


def load_audited(source: Source, no_labels: bool = False, **options: Any) -> Corpus:
    """Like `load_corpus`, but rows with no usable label are kept, as `UNLABELLED`."""
    try:
        return _load(source, LoadRequest(**options, labels="ignored" if no_labels else "optional"))
    except AmbiguousLabels as error:
        raise AmbiguousLabels(f"{error} {FLIPS_ALONE}") from None


def load_prose(source: Source, *, unit: str | None = None, **options: Any) -> Corpus | None:
    """The paragraphs of long text files, labelled by their source, even if there is only one.

    Any other source gives None, unless `unit` asks for paragraphs.
    """
    if unit is None and (isinstance(source, pd.DataFrame) or named_corpus(source)):
        return None
    if unit is None and not holds_long_prose(paths_of(source)):
        return None
    return _load(source, LoadRequest(**options, unit=unit or "paragraph", labels="sources"))


def _load(source: Source, request: LoadRequest) -> Corpus:
    """The one loader behind all the functions above. It reads the source into a table once."""
    entry = named_corpus(source)
    if request.unit and (entry or isinstance(source, pd.DataFrame)):
        raise GrandmaError("unit='paragraph' cuts text files, and this is a table. Leave it out.")
    if isinstance(source, pd.DataFrame):
        return build_corpus(RawTable.single("dataframe", source.reset_index(drop=True)), request)
    if entry is None:
        return build_corpus(read_paths(paths_of(source), request), request)
    for option in ("text", "label", "group", "mapping"):
        if getattr(request, option) is None:
            setattr(request, option, getattr(entry, option))
    if request.labels == "optional":
        request.labels = "required"  # rows that a named corpus leaves out are not part of it
    name = str(source).removeprefix(BUILT_IN)
    if entry.installed:
        raw = RawTable.single(name, entry.installed())
    else:
        raw = read_paths(list(map(fetch, entry.downloads)), request)._replace(name=name)
    fixed_sample = entry.rows if request.labels == "required" else None
    return replace(build_corpus(raw, request, fixed_sample), credit=entry.credit)
