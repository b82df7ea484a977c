"""The results of a batch's runs side by side: their comparisons, and their audits."""

from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from grandma_lib.batch.notebooks import answer_of, read_notebook
from grandma_lib.batch.record import BatchMember, BatchRecord
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import visible_files
from grandma_lib.core.settings import settings_for
from grandma_lib.show.page import say, table
from grandma_lib.show.theme import as_image
from grandma_lib.stats.contrasts import MARKS
from grandma_lib.stats.families import in_families
from grandma_lib.stats.plots import answer_figure
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.stats.words import in_points, in_words, meaning, verdict
from grandma_lib.study.tables import load_runs

_ASK_NOTEBOOK = "00_ask.ipynb"
_AUDIT_TABLE = "tables/07_audit.csv"


def side_by_side(out: Path, batch: BatchRecord) -> str:
    """HTML for the finished runs. Each keeps the verdicts that its own page gives."""
    finished = [member for member in batch.members if not member.failure]
    trained = [member for member in finished if visible_files(out / member.folder, "*runs.csv")]
    audited = [member for member in finished if (out / member.folder / _AUDIT_TABLE).is_file()]
    comparisons = _comparisons(out, batch, trained) if trained else ""
    audits = _audits(out, batch, audited) if audited else ""
    return "".join(_answer(out, member) for member in finished) + comparisons + audits


def _answer(out: Path, member: BatchMember) -> str:
    """A quick answer in full, since it may hold a warning that its overall verdict lacks."""
    notebook = out / member.folder / _ASK_NOTEBOOK
    if not notebook.is_file():
        return ""
    lines = answer_of(read_notebook(notebook)).splitlines()
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in lines)
    return f"<h2>{escape(str(member.value))}</h2>{paragraphs}"


def _comparisons(out: Path, batch: BatchRecord, members: list[BatchMember]) -> str:
    tables = []
    try:
        for member in members:
            given = batch.parameters | {batch.each: member.value}
            margin = settings_for(margin=given.get("margin")).margin
            runs = load_runs(out / member.folder).assign(corpus=member.folder)
            tables.append(in_families(runs, margin, given.get("score")))
    except GrandmaError as error:
        return say("The runs cannot be set side by side.", str(error)).html
    results = pd.concat(tables, ignore_index=True)
    drawable = (results["low"].notna() & (results["adding"] == MARKS)).any()
    picture = as_image(answer_figure(results, margin)) if drawable else ""
    return f"<h2>The results</h2>{picture}{table(in_words(results)).html}{verdict(results).html}"


def _audits(out: Path, batch: BatchRecord, members: list[BatchMember]) -> str:
    rows = []
    explanations = set()
    for member in members:
        try:
            changes = pd.read_csv(out / member.folder / _AUDIT_TABLE, index_col="change")
            stripped = changes.loc["stripped"]
            cells = _flips(stripped) | _accuracy(stripped)
        except (ValueError, KeyError, AttributeError):
            cells = {"Predictions that flip": f"{_AUDIT_TABLE} has been edited, and cannot be read"}
        if "Effect" in cells:
            explanations.add(Verdict(stripped.verdict).reason)
        rows.append({batch.each: str(member.value)} | cells)
    reasons = "".join(f"<p>Why no verdict? {text}</p>" for text in sorted(explanations) if text)
    return (
        "<h2>What stripping the punctuation does</h2><p>Flips are counted among the texts that "
        f"have marks. In brackets are 95% intervals.</p>{table(pd.DataFrame(rows)).html}{reasons}"
    )


def _flips(row: Any) -> dict[str, str]:
    if pd.isna(row.flip_rate):
        return {"Predictions that flip": "not measured"}
    rate = f"{row.flip_rate:.1%} ({row.flip_low:.1%} to {row.flip_high:.1%})"
    return {"Predictions that flip": f"{row.flips:,.0f} of {row.changed:,.0f}: {rate}"}


def _accuracy(row: Any) -> dict[str, str]:
    """Empty for an audit that had no labels to score against."""
    if "model_score" not in row:
        return {}
    return {
        "Score": row.score.replace("_", " "),
        "With marks": f"{row.model_score:.1%}",
        "Stripped": f"{row.model_score + row.difference:z.1%}",
        "Effect": f"{in_points(row.difference, row.low, row.high)}: {meaning(row)}",
    }
