"""Results put into words. Every sentence here is computed from the table that it is given."""

from typing import Any

import pandas as pd

from grandma_lib.data.corpus import Corpus
from grandma_lib.show.page import Shown, in_points, say
from grandma_lib.study import designs, questions
from grandma_lib.study.contrasts import MARKS, THESIS, TREE
from grandma_lib.study.details import predictions

_SPELT_OUT = 8  # of more comparisons than this, the inconclusive and equivalent are summed up
_MEANING = {
    "helps": "it helps",
    "hurts": "it hurts",
    "equivalent": "any effect is too small to matter",
    "inconclusive": "inconclusive",
}
_QUESTIONS = {
    MARKS: "Punctuation",
    TREE: "The tree",
    THESIS: "Giving the tree punctuation, which is the paper's thesis,",
}
_ANSWERS = {
    "it helps": "helps on",
    "it helps, but too little to matter": "helps, but too little to matter, on",
    "it hurts": "hurts on",
    "it hurts, but too little to matter": "hurts, but too little to matter, on",
    "any effect is too small to matter": "makes no difference that matters on",
    "inconclusive": "has no verdict yet on",
}


def _meaning(row: Any) -> str:
    small = row.verdict in ("helps", "hurts") and getattr(row, "within_margin", False)
    return _MEANING[row.verdict] + (", but too little to matter" if small else "")


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def verdict(contrasts: pd.DataFrame) -> Shown:
    """A table of contrasts in words, with the size of effect that each could have found."""
    if contrasts.empty:
        return say("These runs allow no comparison. Run `kept` and `stripped` on the same splits.")
    counts = ", ".join(f"{n} {name}" for name, n in contrasts["verdict"].value_counts().items())
    found = contrasts["verdict"].isin(["helps", "hurts"])
    spelt = found | (contrasts["splits"] < 2) | (len(contrasts) <= _SPELT_OUT)
    lines = []
    for row in contrasts[spelt].itertuples():
        where = f"{row.corpus}, " if contrasts["corpus"].nunique() > 1 else ""
        which = f"{where}{row.model}, adding {row.adding}"
        if row.splits < 2:
            lines.append(
                f"{which}: {100 * row.difference:+.1f} points. One split gives no verdict."
            )
            continue
        line = f"{which}: {in_points(row.difference, row.low, row.high)}; {_meaning(row)}."
        if pd.notna(row.detectable):
            line += f" Detectable: {100 * row.detectable:.1f} points."
        lines.append(line)
    for corpus, rows in contrasts[~spelt].groupby("corpus", sort=False):
        gain = 100 * rows["difference"]
        reach = 100 * rows["detectable"]
        lines.append(
            f"{corpus}: in the {len(rows)} comparisons with no detected effect, gains run from "
            f"{gain.min():+.1f} to {gain.max():+.1f} points. Detectable: {reach.min():.1f} to "
            f"{reach.max():.1f} points."
        )
    return say(f"{'An' if found.any() else 'No'} effect was detected. Verdicts: {counts}.", *lines)


def the_answer(contrasts: pd.DataFrame) -> Shown:
    """The primary comparisons of a table from `in_families`, a sentence for each question."""
    primary = contrasts[(contrasts["family"] == "primary") & (contrasts["splits"] > 1)]
    if primary.empty:
        return verdict(contrasts)
    sentences = []
    for question, subject in _QUESTIONS.items():
        places: dict[str, list[str]] = {answer: [] for answer in _ANSWERS.values()}
        for row in primary[primary["adding"] == question].itertuples():
            size = in_points(row.difference, row.low, row.high)
            places[_ANSWERS[_meaning(row)]].append(f"{row.corpus}, at {size}")
        clauses = [f"{answer} {_listed(where)}" for answer, where in places.items() if where]
        if clauses:
            sentences.append(f"{subject} {'. It '.join(clauses)}.")
    return say(*sentences)


def changed_predictions(runs: pd.DataFrame, corpus: Corpus, model: str) -> pd.DataFrame:
    """The test texts of split 0 that a model labels differently when kept and when stripped."""
    arms = predictions(runs[(runs["model"] == model) & (runs["split"] == 0)])
    said = arms.pivot(index=["row", "label"], columns="condition", values="predicted").reset_index()
    said = said[["row", "label", "kept", "stripped"]]
    said = said[said["kept"] != said["stripped"]]
    return said.assign(text=corpus.frame["text"].to_numpy()[said["row"]]).drop(columns="row")


def the_remedy(remedy: pd.DataFrame) -> Shown:
    """One corpus's rows of `questions.remedy`, in words."""
    rows = remedy.set_index("accuracy")
    sizes = {name: in_points(r.difference, r.low, r.high) for name, r in rows.iterrows()}
    share = rows["difference"][questions.WON_BACK] / rows["difference"][questions.LOSS]
    return say(
        f"On {rows['corpus'].iloc[0]}, mixed training wins back {share:.0%} of the loss.",
        f"With ordinary training, typed text beats transcripts by {sizes[questions.LOSS]}.",
        f"Mixed training changes its accuracy on transcripts by {sizes[questions.WON_BACK]}.",
        f"On typed text, ordinary training beats mixed training by {sizes[questions.PRICE]}.",
    )


def who_saves_grandma(scores: pd.DataFrame) -> Shown:
    """A table from `probe_items`, in words."""
    lines = []
    for design, rows in scores.groupby("design", sort=False):
        above = [f"{r.model} ({r.share:.0%})" for r in rows.itertuples() if r.low > r.chance]
        below = (rows["high"] < rows["chance"]).sum()
        lines.append(
            f"{design.capitalize()}: {len(above)} of the {len(rows)} models beat chance, and "
            f"{below} fell below it. Above: {_listed(above or ['none'])}."
        )
    best = scores[scores["design"] == designs.PARAPHRASE].nlargest(1, "share").iloc[0]
    how_often = "More often than not" if best.low > 0.5 else "Not reliably"
    headline = (
        f"Can they save grandma? {how_often}. The best, {best.model}, puts both readings beside "
        f"their own paraphrases for {best.share:.0%} of the items; chance is {best.chance:.0%}."
    )
    return say(headline, *lines)
