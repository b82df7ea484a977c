"""What `ask` found, in the order of a user's questions: as words, one figure, tables and a page."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from grandma_lib import __version__
from grandma_lib.ask import sentences
from grandma_lib.ask.findings import RECOVERY, Findings
from grandma_lib.core.errors import counted
from grandma_lib.data.corpus import Corpus
from grandma_lib.show.page import Shown, paragraph, say, table, together
from grandma_lib.show.reports import write_report
from grandma_lib.show.theme import as_image
from grandma_lib.stats.contrasts import MAIN_MODEL
from grandma_lib.stats.plots import draw_forest
from grandma_lib.study.predictions import predictions
from grandma_lib.text.stripping import find_marks

_EXAMPLES = 3
_NETWORK_CHECK = f'gl.verdict(gl.contrasts(gl.sweep(corpus, "{MAIN_MODEL}")))'


@dataclass(repr=False)
class Answer:
    """What `ask` found. Each difference is the score with every mark minus that under a condition.

    Attributes:
        source: The name of the file.
        corpus: The rows that were used.
        runs: The table of runs, as from `sweep`.
    """

    source: str
    corpus: Corpus
    runs: pd.DataFrame
    _findings: Findings

    @property
    def score(self) -> str:
        """The score that the differences are in."""
        return str(self._findings.row("stripped").score)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each condition: its `difference`, from `low` to `high`, and its `verdict`."""
        columns = "condition difference low high verdict within_margin low_90 high_90 p_holm"
        return self._against_kept[columns.split()]

    @property
    def by_class(self) -> pd.DataFrame:
        """For each condition and class, the `difference` in recall, from `low` to `high`."""
        return self._findings.by_class

    @property
    def summary(self) -> Shown:
        """Which columns were read, should I keep the punctuation, and what does stripping cost?"""
        answer = say(*sentences.overall(self._findings, self.source))
        return together(paragraph(self.corpus.overview), answer)

    @property
    def marks(self) -> Shown:
        """Which marks carry the gain?"""
        best = self._findings.helpful_kinds[:1]
        examples = [self._examples(f"no_{kind}", kind=kind) for kind in best]
        return together(say(*sentences.by_kind(self._findings)), *examples)

    @property
    def classes(self) -> Shown:
        """Which classes suffer without the marks?"""
        worst = self._findings.classes_helped["label"].head(1)
        examples = [self._examples("stripped", label=label) for label in worst]
        return together(say(*sentences.by_class(self._findings)), *examples)

    @property
    def transcripts(self) -> Shown:
        """What happens if the model is given transcripts, and does mixed training win that back?"""
        examples = [self._examples("transcript")] if self._findings.helps("transcript") else []
        return together(say(*sentences.on_transcripts(self._findings)), *examples)

    @property
    def against_a_network(self) -> Shown:
        """How well does a bag-of-words model predict what a neural network gains?"""
        return say(*sentences.against_a_network())

    @property
    def used(self) -> Shown:
        """What was this made from?"""
        corpus = self.corpus
        margin = 100 * self._findings.margin
        return say(
            f"{counted(len(corpus), 'row')} of {self.source}, in {len(corpus.classes)} classes.",
            *filter(None, [corpus.credit, *corpus.notes]),
            "The model is a logistic regression over the counts of a text's words and marks. We "
            f"trained it {self.runs['split'].nunique()} times for each condition, and always "
            "tested it on rows that it had not seen.",
            "Differences are in percentage points, with 95% confidence intervals in brackets. The "
            f"margin, in points, is {margin:g}. A smaller gain is too small to matter.",
            "The question about all marks is tested by itself. The other comparisons are tested "
            "together, with Holm's correction, so each of them needs stronger evidence.",
        )

    def figure(self) -> Figure:
        """What keeping every mark gains over each condition."""
        rows = self._against_kept
        rows = rows.assign(adding=rows["condition"].map(sentences.name_of))
        verdicts = list(map(sentences.short_meaning, rows.itertuples()))
        title = sentences.figure_title(self._findings)
        return draw_forest(rows, self._findings.margin, title, verdicts)

    def details(self, command: str = _NETWORK_CHECK) -> Shown:
        """Everything below the summary and the figure. `command` repeats the test on a network."""
        check = say("To check with a neural network, run this slower command.", command)
        return together(
            _section("Does any one kind of mark matter?", self.marks),
            _section("Which classes suffer?", self.classes),
            _section("What if the model is given transcripts?", self.transcripts),
            _section("Would a neural network agree?", together(self.against_a_network, check)),
            _section("What was used", self.used),
        )

    def save(self, folder: str | Path) -> Path:
        """Write `ask.html`, and its tables as CSV. A file of yours in their way is set aside.

        Args:
            folder: Where to write them.

        Returns:
            The path of the page.
        """
        stamp = f"Made on {datetime.now().astimezone():%Y-%m-%d}, by grandma {__version__}."
        body = self._repr_html_() + paragraph(stamp).html
        tables: dict = {"ask_conditions.csv": self.table, "ask_classes.csv": self.by_class}
        title = f"Does punctuation matter for {self.source}?"
        return write_report(Path(folder).expanduser() / "ask.html", title, body, tables)

    def __repr__(self) -> str:
        return self.summary.plain

    def _repr_html_(self) -> str:
        return self.summary._repr_html_() + as_image(self.figure()) + self.details()._repr_html_()

    @property
    def _against_kept(self) -> pd.DataFrame:
        results = self._findings.results
        return results[results["condition"] != RECOVERY]

    def _examples(self, condition: str, kind: str | None = None, label: str | None = None) -> Shown:
        """Texts with the marks in question, which the model classifies correctly only with them."""
        first_split = self.runs[self.runs["split"] == 0].set_index("condition", drop=False)
        rows = predictions(first_split.loc[["kept"]])
        rows["without"] = predictions(first_split.loc[[condition]])["predicted"]
        rows = rows[(rows["predicted"] == rows["label"]) & (rows["without"] != rows["label"])]
        if label is not None:
            rows = rows[rows["label"] == label]
        rows = rows.join(self.corpus.frame["text"].reset_index(drop=True), on="row")
        rows = rows.drop_duplicates("text")
        rows = rows.sort_values("confidence", ascending=False, kind="stable")
        examples = []
        for row in rows.itertuples():
            marks = find_marks(row.text, self.corpus.language)
            if any(kind in (None, mark.kind) for mark in marks):
                examples.append((row.text, row.label, row.without))
            if len(examples) == _EXAMPLES:
                break
        return table(pd.DataFrame(examples, columns=["text", "with the marks", "without"]))


def _section(heading: str, body: Shown) -> Shown:
    return together(Shown(f"<h2>{heading}</h2>", heading), body)
