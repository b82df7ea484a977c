"""What `ask` found, in the order of a user's questions: as words, one figure, tables and a page."""

from dataclasses import dataclass
from datetime import datetime
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from grandma_lib import __version__
from grandma_lib.core.errors import counted
from grandma_lib.core.files import bundled
from grandma_lib.data.corpus import Corpus
from grandma_lib.show.page import Shown, listed, say, table, together
from grandma_lib.show.reports import write_report
from grandma_lib.show.theme import as_image
from grandma_lib.stats.contrasts import MAIN_MODEL, contrast
from grandma_lib.stats.intervals import ALPHA
from grandma_lib.stats.plots import forest
from grandma_lib.stats.words import grounds, in_points, meaning, reasons, scales, score_name
from grandma_lib.study.predictions import predictions
from grandma_lib.text.marks import in_plural, kind_of
from grandma_lib.text.tokens import tokens_of

MODEL = "bag_of_words"
TRANSCRIPTS = {
    "transcript": "tested on transcripts",
    "mixed_transcript": "…after mixed training",
    "mixed": "mixed training alone",
}
_ADVICE = {
    "helps": "Keep the punctuation.",
    "hurts": "Strip the punctuation.",
    "inconclusive": "These texts cannot settle whether punctuation matters.",
}
_EXAMPLES = 3
_CLASSES_NAMED = 5


@dataclass(repr=False)
class Answer:
    """What `ask` found. Each difference is the score with every mark, less that under a condition.

    Attributes:
        source: The name of the file.
        corpus: The rows that were used.
        runs: The table of runs, as from `sweep`.
        margin: The largest difference that does not matter.
        by_class: For each condition and class, the `difference` in recall, from `low` to `high`.
    """

    source: str
    corpus: Corpus
    runs: pd.DataFrame
    margin: float
    _results: pd.DataFrame
    by_class: pd.DataFrame

    @property
    def score(self) -> str:
        """The score that the differences are in."""
        return str(self._results["score"].iloc[0])

    @property
    def table(self) -> pd.DataFrame:
        """A row for each condition: its `difference`, from `low` to `high`, and its `verdict`."""
        columns = "condition difference low high verdict within_margin low_90 high_90 p_holm"
        return self._results[columns.split()]

    @property
    def summary(self) -> Shown:
        """Should I keep punctuation, and what does stripping cost?"""
        row = self._row("stripped")
        advice = _ADVICE.get(row.verdict, "These texts give no verdict on punctuation.")
        if row.within_margin:
            advice = "Keep the punctuation or strip it: it makes no difference that matters."
        size = in_points(row.difference, row.low, row.high)
        return say(
            advice,
            f"On {self.source}, in {score_name(self._results)}, it adds {size}: {meaning(row)}. "
            f"{grounds(row)}".strip(),
            *reasons(self._results[:1]),
            *scales(self._results[:1]),
        )

    @property
    def marks(self) -> Shown:
        """Which marks carry the gain?"""
        kinds = self._results[self._results["condition"].str.startswith("no_")]
        kinds = kinds.sort_values("difference", ascending=False)
        carriers = list(kinds.loc[kinds["verdict"] == "helps", "condition"])
        headline = "No single kind of mark clearly adds anything, while the others are in place."
        if carriers:
            headline = f"The gain comes from {listed(list(map(_in_words, carriers)))}."
        lines = [
            f"{_in_words(row.condition).capitalize()}: "
            f"{in_points(row.difference, row.low, row.high)}, {meaning(row)}."
            for row in kinds.itertuples()
        ]
        overlap = "One mark can stand in for another, so these need not add up to the whole."
        return together(say(headline, *lines, overlap), *map(self._examples, carriers[:1]))

    @property
    def classes(self) -> Shown:
        """Which classes suffer without the marks?"""
        rows = self.by_class[self.by_class["condition"] == "stripped"]
        sure = rows[rows["p_holm"] < ALPHA].sort_values("difference", ascending=False)
        losers = list(sure.loc[sure["difference"] > 0, "label"][:_CLASSES_NAMED])
        headline = "No class is clearly harder to recognise without the marks."
        if losers:
            headline = f"Without the marks, the model more often misses {listed(losers)}."
        shown = sure if len(sure) else rows.sort_values("difference", ascending=False)
        lines = [
            f"The marks change the share of {row.label} that is recognised by "
            f"{in_points(row.difference, row.low, row.high)}."
            for row in shown.head(_CLASSES_NAMED).itertuples()
        ]
        return together(say(headline, *lines), *(self._examples("stripped", x) for x in losers[:1]))

    @property
    def transcripts(self) -> Shown:
        """What happens if the model is given transcripts, and does mixed training win that back?"""
        loss = self._row("transcript")
        cost = self._row("mixed")
        mixed, plain = ({"condition": name} for name in ("mixed_transcript", "transcript"))
        back = contrast(self.runs, mixed, plain, self.margin, self.score)
        words = say(
            "A model that learned with marks, and is then given none, scores "
            f"{in_points(-loss.difference, -loss.high, -loss.low)}: {_as_a_loss(loss)}.",
            "Mixed training strips half of the training texts. On transcripts it wins back "
            f"{in_points(back.difference, back.low, back.high)}: {meaning(back)}.",
            "On typed text, mixed training changes the score by "
            f"{in_points(-cost.difference, -cost.high, -cost.low)}: {_as_a_loss(cost)}.",
        )
        return together(words, self._examples("transcript")) if loss.verdict == "helps" else words

    @property
    def reach(self) -> Shown:
        """How far can a model that counts speak for a neural network?"""
        tasks = pd.read_csv(bundled("figures") / "06_published_foretold.csv").query("new")
        gaps = tasks["quick"] - tasks["network"]
        unmoved = tasks.loc[tasks["quick_verdict"] == "equivalent", "network"]
        return say(
            f"On {(gaps.abs() <= 1).sum()} of {len(tasks)} tasks, this quick answer lay within one "
            "point of what the marks added to a small network.",
            f"They are the new tasks of our published study, in {tasks['language'].nunique()} "
            f"languages. It was never more than {-gaps.min():.1f} points too low, but up to "
            f"{gaps.max():.1f} too high. On the {len(unmoved)} where it found the marks too small "
            f"to matter, the network gained at most {unmoved.max():.1f}.",
            "A model that counts ignores the order of words. So it overrates a mark that the order "
            "can replace, as in an English question, and cannot see what a mark does by its place.",
        )

    @property
    def used(self) -> Shown:
        """What was this made from?"""
        corpus = self.corpus
        columns = [f"the {role} from {name!r}" for role, name in corpus.columns.items()]
        return say(
            f"{counted(len(corpus), 'row')} of {self.source}, in {len(corpus.classes)} classes.",
            *([f"We took {listed(columns)}."] if columns else []),
            *filter(None, [corpus.credit, *corpus.notes]),
            "A linear model over the counts of a text's words and marks was trained "
            f"{self.runs['split'].nunique()} times for each condition, and tested on other rows.",
            "A point is one more text right in a hundred. In brackets is each 95% interval: the "
            f"values that luck leaves possible. A gain below {100 * self.margin:g} is taken to be "
            "too small to matter.",
        )

    def figure(self) -> Figure:
        """What keeping every mark gains over each condition."""
        rows = self._results.assign(adding=self._results["condition"].map(_in_words))
        return forest(rows, self.margin, self.summary.plain.splitlines()[0].removesuffix("."))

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
            "Which marks carry the gain?": self.marks,
            "Which classes suffer?": self.classes,
            "What if the model is given transcripts?": self.transcripts,
            "Would a neural network agree?": self.reach,
        }
        rest = (f"<h2>{heading}</h2>{part._repr_html_()}" for heading, part in sections.items())
        return "".join([self.summary._repr_html_(), as_image(self.figure()), *rest])

    def _row(self, condition: str) -> Any:
        return self._results[self._results["condition"] == condition].iloc[0]

    def _examples(self, condition: str, label: str | None = None) -> Shown:
        """Texts that hold the marks in question, and that the model gets right only with them."""
        first = self.runs[self.runs["split"] == 0].set_index("condition", drop=False)
        kept, other = (predictions(first.loc[[name]]) for name in ("kept", condition))
        found = kept.assign(other=other["predicted"]).query("predicted == label and other != label")
        found = found if label is None else found[found["label"] == label]
        found = found.join(self.corpus.frame["text"], on="row").drop_duplicates("text")
        kinds = [set(map(kind_of, tokens_of(text, self.corpus.language))) for text in found["text"]]
        wanted = {condition.removeprefix("no_")} if condition.startswith("no_") else None
        found = found.loc[[bool(own & wanted if wanted else own - {None}) for own in kinds]]
        clearest = found.nlargest(_EXAMPLES, "confidence")[["text", "label", "other"]]
        return table(clearest.set_axis(["text", "with the marks", "without"], axis=1))


def _in_words(condition: str) -> str:
    if condition.startswith("no_"):
        return in_plural(condition.removeprefix("no_"))
    return TRANSCRIPTS.get(condition, "all marks")


def _as_a_loss(row: Any) -> str:
    """A verdict on keeping every mark, turned into one on the condition."""
    said = meaning(row)
    return said.replace("helps", "hurts") if "helps" in said else said.replace("hurts", "helps")
