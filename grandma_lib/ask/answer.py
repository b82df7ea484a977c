"""What `ask` found, in the order of a user's questions: as words, one figure, tables and a page."""

from dataclasses import dataclass
from datetime import datetime
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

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
from grandma_lib.stats.words import meaning
from grandma_lib.study.predictions import predictions
from grandma_lib.text.stripping import find_marks

_EXAMPLES = 3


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
    _found: Findings

    @property
    def margin(self) -> float:
        """The largest difference that does not matter."""
        return self._found.margin

    @property
    def score(self) -> str:
        """The score that the differences are in."""
        return str(self._found.row("stripped").score)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each condition: its `difference`, from `low` to `high`, and its `verdict`."""
        columns = "condition difference low high verdict within_margin low_90 high_90 p_holm"
        return self._against_kept[columns.split()]

    @property
    def by_class(self) -> pd.DataFrame:
        """For each condition and class, the `difference` in recall, from `low` to `high`."""
        return self._found.by_class

    @property
    def summary(self) -> Shown:
        """Which columns were read, should I keep the punctuation, and what does stripping cost?"""
        answer = say(*sentences.overall(self._found, self.source))
        return together(paragraph(self.corpus.overview), answer)

    @property
    def marks(self) -> Shown:
        """Which marks carry the gain?"""
        best = self._found.helpful_kinds[:1]
        examples = [self._examples(f"no_{kind}", kind=kind) for kind in best]
        return together(say(*sentences.by_kind(self._found)), *examples)

    @property
    def classes(self) -> Shown:
        """Which classes suffer without the marks?"""
        worst = self._found.classes_helped["label"].head(1)
        examples = [self._examples("stripped", label=label) for label in worst]
        return together(say(*sentences.by_class(self._found)), *examples)

    @property
    def transcripts(self) -> Shown:
        """What happens if the model is given transcripts, and does mixed training win that back?"""
        examples = [self._examples("transcript")] if self._found.helps("transcript") else []
        return together(say(*sentences.on_transcripts(self._found)), *examples)

    @property
    def reach(self) -> Shown:
        """How well does a bag-of-words model predict what a neural network gains?"""
        return say(*sentences.against_a_network())

    @property
    def used(self) -> Shown:
        """What was this made from?"""
        corpus = self.corpus
        notes = [note for note in corpus.notes if note not in corpus.overview]
        return say(
            f"{counted(len(corpus), 'row')} of {self.source}, in {len(corpus.classes)} classes.",
            *filter(None, [corpus.credit, *notes]),
            "The model is a logistic regression over the counts of a text's words and marks. We "
            f"trained it {self.runs['split'].nunique()} times for each condition, and always "
            "tested it on rows that it had not seen.",
            "Differences are in percentage points, with 95% confidence intervals in brackets. The "
            f"margin, in points, is {100 * self.margin:g}. A smaller gain is too small to matter.",
            "The question about all marks is tested by itself. The other comparisons are tested "
            "together, with Holm's correction, so each of them needs stronger evidence.",
        )

    def figure(self) -> Figure:
        """What keeping every mark gains over each condition."""
        rows = self._against_kept
        rows = rows.assign(adding=rows["condition"].map(sentences.name_of))
        words = [
            meaning(row).replace("too little to matter", "too little") for row in rows.itertuples()
        ]
        return draw_forest(rows, self.margin, sentences.figure_title(self._found), words)

    def save(self, folder: str | Path) -> Path:
        """Write `ask.html`, and its tables as CSV. A file of yours in their way is set aside.

        Args:
            folder: Where to write them.

        Returns:
            The path of the page.
        """
        check = f'gl.verdict(gl.contrasts(gl.sweep(corpus, "{MAIN_MODEL}")))'
        body = (
            f"{self._repr_html_()}<p>To check with a network: <code>{escape(check)}</code></p>"
            f"<h2>What was used</h2>{self.used.html}"
            f"<p>Made on {datetime.now().astimezone():%Y-%m-%d}, by grandma {__version__}.</p>"
        )
        tables: Any = {"ask_conditions.csv": self.table, "ask_classes.csv": self.by_class}
        title = f"Does punctuation matter for {self.source}?"
        return write_report(Path(folder).expanduser() / "ask.html", title, body, tables)

    def __repr__(self) -> str:
        return self.summary.plain

    def _repr_html_(self) -> str:
        sections = {
            "Does any one kind of mark matter?": self.marks,
            "Which classes suffer?": self.classes,
            "What if the model is given transcripts?": self.transcripts,
            "Would a neural network agree?": self.reach,
        }
        rest = (f"<h2>{heading}</h2>{part._repr_html_()}" for heading, part in sections.items())
        return "".join([self.summary._repr_html_(), as_image(self.figure()), *rest])

    @property
    def _against_kept(self) -> pd.DataFrame:
        results = self._found.results
        return results[results["condition"] != RECOVERY]

    def _examples(self, condition: str, kind: str | None = None, label: str | None = None) -> Shown:
        """Texts that hold the marks in question, and that the model gets right only with them."""
        first = self.runs[self.runs["split"] == 0].set_index("condition", drop=False)
        kept, other = (predictions(first.loc[[name]]) for name in ("kept", condition))
        found = kept.assign(other=other["predicted"]).query("predicted == label and other != label")
        found = found if label is None else found[found["label"] == label]
        texts = self.corpus.frame["text"].reset_index(drop=True)
        found = found.join(texts, on="row").drop_duplicates("text")
        found = found.sort_values("confidence", ascending=False, kind="stable")

        def has_the_mark(row: Any) -> bool:
            marks = find_marks(row.text, self.corpus.language)
            return any(kind in (None, mark.kind) for mark in marks)

        candidates = found[["text", "label", "other"]].itertuples(index=False)
        clearest = list(islice(filter(has_the_mark, candidates), _EXAMPLES))
        return table(pd.DataFrame(clearest, columns=["text", "with the marks", "without"]))
