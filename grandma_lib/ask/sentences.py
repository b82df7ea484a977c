"""The findings of `ask` in words. Each function returns a headline, and then its details."""

from typing import Any

import pandas as pd

from grandma_lib.ask.findings import RECOVERY, Findings
from grandma_lib.ask.usage import Giveaway
from grandma_lib.core.files import bundled
from grandma_lib.show.page import listed
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.stats.words import (
    MANY_COMPARISONS,
    excludes_zero,
    grounds,
    in_points,
    matters,
    meaning,
    points,
    reasons,
    scales,
    score_name,
)
from grandma_lib.text.marks import in_plural

# What each comparison about transcripts measures the gain of, and what that gain means.
_TRANSCRIPTS = {
    "transcript": (
        "marks at test time",
        "What a model that was trained with punctuation loses on transcripts",
    ),
    "mixed_transcript": (
        "…after mixed training",
        "What it still loses after mixed training, in which half of the texts are stripped",
    ),
    "mixed": ("marks throughout training", "What mixed training costs on punctuated text"),
    RECOVERY: ("recovered", "What mixed training wins back on transcripts"),
}
_CLASSES_IN_A_HEADLINE = 3
_CLASSES_LISTED = 5


def name_of(condition: str) -> str:
    """What a comparison measures the gain of. The figure and the text both call it this."""
    if condition in _TRANSCRIPTS:
        return _TRANSCRIPTS[condition][0]
    return "all marks" if condition == "stripped" else in_plural(condition.removeprefix("no_"))


def short_meaning(row: Any) -> str:
    """The verdict of a comparison, in few enough words to fit beside the figure."""
    is_too_little = Verdict(row.verdict).is_effect and row.within_margin
    return f"{row.verdict}, but too little" if is_too_little else meaning(row)


def overall(findings: Findings, source: str) -> list[str]:
    """Should the punctuation be kept, and what does stripping it cost?"""
    row = findings.row("stripped")
    size = f"{in_points(row.difference, row.low, row.high)} of {score_name(findings.results)}"
    if findings.already_stripped:
        details = [
            f"In {source}, {findings.usage.punctuated:.0%} of the texts contain a comma, a full "
            f"stop, a question mark or an exclamation mark. The marks that are left add {size}.",
            "This says nothing about what punctuation would add. If the texts were cleaned, ask "
            "again with the originals.",
        ]
    else:
        details = [f"On {source}, punctuation adds {size}: {meaning(row)}. {grounds(row)}".strip()]
    named = _classes_named(findings).head(_CLASSES_IN_A_HEADLINE)
    details += map(_about_class, named.itertuples())
    if findings.giveaway:
        details.append(_about_giveaway(findings.giveaway))
    opening = (
        "Why no verdict?" if Verdict(row.verdict).reason else "Why no verdict on some details?"
    )
    details += [*reasons(findings.results, opening), *scales(findings.results[:1])]
    return [" ".join([_advice(findings), *_reservations(findings)]), *details]


def figure_title(findings: Findings) -> str:
    """The figure's first line, in words."""
    row = findings.row("stripped")
    if findings.already_stripped:
        return "These texts have almost no punctuation left to remove"
    return f"Overall, punctuation adds {points(row.difference)}: {meaning(row)}"


def _advice(findings: Findings) -> str:
    row = findings.row("stripped")
    if findings.already_stripped:
        return "The punctuation is already gone from most of these texts, or was never there."
    if findings.helps("stripped"):
        return "Keep the punctuation."
    if len(findings.classes_helped):
        classes = _class_names(list(findings.classes_helped["label"]))
        if matters(row):
            return f"Stripping the punctuation is better overall, but worse for {classes}."
        return f"Keep the punctuation if you need to recognise {classes}."
    if matters(row):
        return "Strip the punctuation."
    if row.within_margin:
        return "Overall, keeping or stripping the punctuation makes no difference that matters."
    if row.verdict == Verdict.INCONCLUSIVE:
        return "These texts cannot settle whether punctuation matters overall."
    return "These texts give no overall verdict on punctuation."


def _reservations(findings: Findings) -> list[str]:
    """The findings further down that the advice alone would hide."""
    sentences = ["But one mark nearly gives the label away."] if findings.giveaway else []
    if findings.helps("stripped") or len(findings.classes_helped):
        return sentences
    if len(named := _classes_named(findings)):
        effect = "It hurts" if named["clear"].all() else "It may still help with"
        sentences.append(f"{effect} {_class_names(list(named['label']))}.")
    if kinds := findings.helpful_kinds:
        sentences.append(f"Removing only the {listed(list(map(in_plural, kinds)))} does harm.")
    if findings.helps("transcript"):
        sentences.append("A model that is trained with the marks needs them at test time too.")
    return sentences


def _classes_named(findings: Findings) -> pd.DataFrame:
    """The classes whose result differs from the overall one, and so belong in the headline."""
    if findings.helps("stripped"):
        return findings.classes[:0]
    if len(findings.classes_helped) or matters(findings.row("stripped")):
        return findings.classes_helped
    hurt = findings.classes.query(f"clear and difference < -{findings.margin}")
    if len(hurt):
        return hurt[::-1]
    # These would count as helped, but for the number of classes tested.
    return findings.classes.query(f"not clear and low > 0 and difference > {findings.margin}")


def _class_names(labels: list[str]) -> str:
    names = [f"“{label}”" for label in labels[:_CLASSES_IN_A_HEADLINE]]
    if further := len(labels) - len(names):
        names.append(f"{further} more")
    return f"the {'class' if len(labels) == 1 else 'classes'} {listed(names)}"


def _about_class(row: Any) -> str:
    size = in_points(row.difference, row.low, row.high)
    sentence = f"Punctuation adds {size} to the recall of “{row.label}”."
    return f"{sentence} {MANY_COMPARISONS}" if excludes_zero(row) and not row.clear else sentence


def _about_giveaway(giveaway: Giveaway) -> str:
    kind, at_end = giveaway.habit
    marks = in_plural(kind) if kind else "punctuation"
    return (
        f"In {_class_names(giveaway.classes)}, {giveaway.share:.0%} of the texts "
        f"{'end with' if at_end else 'contain'} {marks}, against {giveaway.share_of_others:.0%} of "
        "the other texts. If that is because the classes come from different sources or were "
        "cleaned differently, the gain will not carry over to new texts."
    )


def by_kind(findings: Findings) -> list[str]:
    """Which kinds of mark carry the gain?"""
    headline = "No single kind of mark gives a clear gain that matters while the others are kept."
    if kinds := findings.helpful_kinds:
        headline = f"{listed(list(map(in_plural, kinds))).capitalize()} clearly help."
    rows = [findings.row(f"no_{kind}") for kind in findings.usage.common_kinds]
    rows.sort(key=lambda row: -row.difference)
    overlap = "One mark can stand in for another, so these gains need not add up to the total."
    return [headline, *(_line(row, findings.margin) for row in rows), overlap]


def by_class(findings: Findings) -> list[str]:
    """Which classes suffer without the marks?"""
    headline = "No class clearly loses more than the margin without the marks."
    if labels := list(findings.classes_helped["label"]):
        headline = f"Without the marks, the model more often misses {_class_names(labels)}."
    clear = findings.classes.query("clear")
    shown = (clear if len(clear) else findings.classes).head(_CLASSES_LISTED)
    recall = "A class's recall is the share of its texts that the model recognises."
    return [headline, *map(_about_class, shown.itertuples()), recall]


def on_transcripts(findings: Findings) -> list[str]:
    """What happens if the model is given transcripts, and does mixed training help with that?"""
    row = findings.row("transcript")
    if matters(row):
        outcome = "worse" if findings.helps("transcript") else "better"
        headline = f"A model that is trained with punctuation does {outcome} on transcripts."
    elif row.within_margin:
        headline = "A model that is trained on these texts does about as well on transcripts."
    else:
        headline = "These texts cannot settle how a model would do on transcripts."
    lines = [
        _line(findings.row(condition), findings.margin, f"{explanation} (“{name}”)")
        for condition, (name, explanation) in _TRANSCRIPTS.items()
    ]
    return [headline, *lines]


def _line(row: Any, margin: float, subject: str = "") -> str:
    """One comparison. Where its interval seems to contradict its verdict, the reason follows."""
    size = in_points(row.difference, row.low, row.high)
    sentences = [f"{subject or name_of(row.condition).capitalize()}: {size}, {meaning(row)}."]
    if row.within_margin and max(-row.low, row.high) > margin:
        sentences.append(grounds(row))
    if excludes_zero(row) and not Verdict(row.verdict).is_effect:
        sentences.append(MANY_COMPARISONS)
    return " ".join(sentences)


def against_a_network() -> list[str]:
    """How well did this model predict a neural network's gain in the published study?"""
    tasks = pd.read_csv(bundled("figures") / "quick_answers.csv").query("new")
    gaps = tasks["quick"] - tasks["network"]
    no_gain = tasks.loc[tasks["quick_verdict"] == Verdict.EQUIVALENT, "network"]
    return [
        f"On {(gaps.abs() <= 1).sum()} of {len(tasks)} tasks, this quick method and a small neural "
        "network agreed to within one point on what punctuation adds.",
        f"These tasks are part of our study, and cover {tasks['language'].nunique()} "
        f"languages. The quick answer was never more than {-gaps.min():.1f} points too low, but up "
        f"to {gaps.max():.1f} too high. On the {len(no_gain)} tasks where it found the gain too "
        f"small to matter, the network gained at most {no_gain.max():.1f}.",
        "A bag-of-words model ignores word order. So it overrates the English question mark, "
        "which a network can do without, and it cannot see what a mark does by its position.",
    ]
