"""The commands that are a few lines around the library: parse, score, audit and fetch."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from grandma_lib.core import downloads
from grandma_lib.core.cache import cache_folder
from grandma_lib.core.decoding import TextFile, text_file
from grandma_lib.core.errors import GrandmaError, choose
from grandma_lib.core.files import File, existing_path
from grandma_lib.core.hub import BERT_BASE, MINILM, MULTILINGUAL, ROBERTA, SENTIMENT, keep_in_cache
from grandma_lib.core.progress import progress, tell
from grandma_lib.data.loading import load_audited
from grandma_lib.data.named import CORPORA
from grandma_lib.parsing.parser import get_parser, parse_like, require_its_language, sentences_of
from grandma_lib.trees.scoring import score_trees
from grandma_lib.trees.treebank import as_parsed, read_mrg

_LINES_AT_ONCE = 1000


def parse(
    file: str, strip: bool, tokens: bool, parser: str | None, roles: bool, encoding: str | None
) -> None:
    """Print a tree for each line, blank lines included, so that line numbers agree."""
    chosen = get_parser(parser, roles)
    line_number = 0

    with progress(None, "lines") as bar:
        for lines in _batches(file, encoding):
            texts = [sentences_of(line.split() if tokens else line, strip) for line in lines]
            require_its_language(chosen.path, texts=lines)
            for text, tree in zip(texts, chosen.trees(texts, known=tokens), strict=True):
                line_number += 1
                if note := chosen.note_on(text, known=tokens):
                    tell(f"Line {line_number}: {note}")
                print(tree, flush=True)
            bar.update(0 if sys.stdout.isatty() else len(lines))


def _batches(file: str, encoding: str | None) -> Iterator[list[str]]:
    if file == "-" and sys.stdin.isatty():  # someone is typing: answer each line
        yield from ([line] for line in sys.stdin)
        return
    if file == "-":
        text = TextFile(File.holding(sys.stdin.buffer.read(), "the input"), encoding)
    else:
        text = text_file(existing_path(file, "file"), encoding)
    if not text.encoding.startswith("utf"):
        tell(text.note)
    lines = text.lines()
    while batch := list(islice(lines, _LINES_AT_ONCE)):
        yield batch


def score(gold: str, predicted: str | None, strip: bool, parser: str, encoding: str | None) -> None:
    """Print the overall score, and then each label's."""
    # Leaving out a tree would put two files out of step, so then a malformed one is an error.
    gold_trees = read_mrg(gold, encoding=encoding, skip_malformed=predicted is None)
    if strip:
        gold_trees = [as_parsed(tree).pruned() for tree in gold_trees]
    elif predicted is None:
        gold_trees = [as_parsed(tree) for tree in gold_trees]
    if predicted is None:
        predicted_trees = parse_like(gold_trees, get_parser(parser))
    else:
        predicted_trees = read_mrg(predicted, encoding=encoding)
        if strip:
            predicted_trees = [as_parsed(tree).pruned() for tree in predicted_trees]
    result = score_trees(gold_trees, predicted_trees)
    print(f"{result}.\n")
    table = result.by_label
    table[["precision", "recall", "f1"]] *= 100
    print(table.to_string(index=False, float_format="{:.2f}".format, na_rep="-"))


def audit(
    model: str,
    file: str,
    out: Path,
    max_flips: str | None,
    labels: str | None,
    answers: str | None,
    threshold: float | None,
    rows: str | None,
    **loader_options: Any,
) -> None:
    """Write the report and print its summary. Too many flips are an error, after the report."""
    from grandma_lib.audit import report as auditing  # loads matplotlib
    from grandma_lib.audit.page import withdraw_audit

    limit = None if max_flips is None else _parse_share(max_flips)
    try:
        corpus = load_audited(file, rows=_parse_rows(rows), **loader_options)
        corpus = replace(corpus, name=Path(file).name)
        report = auditing.audit(model, corpus, labels=labels, answers=answers, threshold=threshold)
    except GrandmaError:
        withdraw_audit(out.expanduser())
        raise
    print(report)
    tell(f"Wrote {report.save(out)}")
    if limit is None:
        return
    if report.unmeasured:
        raise GrandmaError(f"--max-flips has nothing to check. {report.unmeasured}")
    rate = report.row("stripped").flip_rate
    if rate > limit:
        raise GrandmaError(f"Stripping flips {rate:.2%} of the answers; the limit is {limit:.2%}.")


def _parse_rows(typed: str | None) -> int | None:
    if typed is None or typed == "all":
        return None
    try:
        return int(typed)
    except ValueError:
        raise GrandmaError(f"--rows is {typed!r}; give a whole number, or all.") from None


def _parse_share(typed: str) -> float:
    try:
        share = float(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise GrandmaError(f"--max-flips is {typed!r}; give a share such as 0.05, or 5%.")
    return share


_ENCODERS = {
    "minilm": MINILM,
    "multilingual": MULTILINGUAL,
    "bert": BERT_BASE,
    "roberta": ROBERTA,
    "sentiment": SENTIMENT,
}
_CLASS = ["minilm", "roberta", "sentiment"]
_PROFILES = {"smoke": _CLASS, "class": _CLASS, "paper": [*_CLASS, "bert", "glove"]}


def fetch(names: list[str]) -> None:
    """Download these things, or all that a profile needs. The default corpus comes installed."""
    known = [*_PROFILES, *_ENCODERS, *downloads.DOWNLOADS, *CORPORA]
    wanted = []
    for name in names or ["class"]:
        if "/" not in name:  # a name with a slash is that of a model on the hub
            choose("download", name, known)
        wanted += _PROFILES.get(name, [name])
    for name in dict.fromkeys(wanted):
        if name in _ENCODERS or "/" in name:
            keep_in_cache(_ENCODERS.get(name, name))
        elif name in CORPORA:
            for download in CORPORA[name].downloads:
                downloads.fetch(download)
        else:
            downloads.fetch(downloads.DOWNLOADS[name])
        print(f"{name} is ready.")
    print(f"To work offline on another machine, copy this folder there: {cache_folder()}")
