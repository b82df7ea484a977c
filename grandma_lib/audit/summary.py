"""An audit's findings in words."""

from typing import Any

from grandma_lib.audit.changes import CONTROL, UNCHANGED, describe
from grandma_lib.audit.result import AuditResult
from grandma_lib.core.errors import counted, shortened
from grandma_lib.show.page import Shown, paragraph, say, together
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.stats.words import grounds, in_points, meaning

_ADVICE = {
    Verdict.LEARNED_LITTLE: "Check that the labels are matched correctly and that the model suits "
    "these texts, or audit more of them. The flip rates do not depend on the labels.",
    Verdict.SAME_INPUT: "That happens when a change alters none of the labelled texts.",
}


def headline(result: AuditResult) -> str:
    """The main finding, which is also the title of the figure."""
    if result.unmeasured:
        return result.unmeasured
    stripped = result.row("stripped")
    answers = counted(stripped.changed, result.kind.answer_noun)
    sentence = f"Removing punctuation changed {stripped.flips:,} of {answers}"
    if noise := result.row(UNCHANGED):
        return f"{sentence}, but simply asking again changed {_count(noise)}."
    others = result.other_changes()
    if not stripped.flips and len(others):
        other = next(others.itertuples())
        return f"{sentence}, but “{describe(other.change)}” changed {_count(other)}."
    return f"{sentence} ({stripped.flip_rate:.1%})."


def summarise(result: AuditResult) -> Shown:
    """What was read, the headline, and the details."""
    details = []
    stripped = result.row("stripped")
    if stripped:
        details += _on_stripping(result, stripped)
    for other in result.other_changes()[:1].itertuples():
        details.append(
            f"Among the other changes, the strongest evidence is for “{describe(other.change)}” "
            f"({other.change}), which flipped {other.flips:,} of {counted(other.changed, 'text')}."
        )
    if stripped and result.by_class is not None:
        details += _on_accuracy(result, stripped)
    details += [*_on_missing_verdicts(result), *result.notes]
    if "@" in result.model:
        details.append(f"The model's exact version is {result.model}.")
    findings = say(headline(result), *details)
    if not result.overview:
        return findings
    return together(paragraph(result.overview), findings)


def _on_stripping(result: AuditResult, stripped: Any) -> list[str]:
    lines = [
        f"On the {counted(stripped.changed, 'text')} with any punctuation, the flip rate of "
        f"{result.name} is {_rate(stripped)}."
    ]
    if noise := result.row(UNCHANGED):
        lines.append(
            "The model is not deterministic: asked twice about the same text, it flips "
            f"{_rate(noise)}. {_against(stripped, noise)} Turn off the model's dropout or "
            "sampling, and audit it again."
        )
    if control := result.row(CONTROL):
        lines.append(
            f"For comparison, deleting one random word flips {_rate(control)}. "
            f"{_against(stripped, control)}"
        )
    for heading, value in result.kind.describe_change(stripped).items():
        lines.append(f"{heading} without punctuation: {value}.")
    return lines


def _against(row: Any, control: Any) -> str:
    if row.flip_low > control.flip_high:
        return "Removing punctuation clearly has a larger effect."
    if row.flip_high < control.flip_low:
        return "Removing punctuation clearly has a smaller effect."
    return "The two intervals overlap, so neither effect is clearly the larger."


def _on_accuracy(result: AuditResult, stripped: Any) -> list[str]:
    # The nudge rounds both halves upward, so that 87.75 to 89.25 reads as a change of 1.5.
    before = stripped.model_score + 1e-9
    after = getattr(stripped, stripped.score) + 1e-9
    change = in_points(stripped.difference, stripped.low, stripped.high)
    lines = [
        f"Without punctuation, {stripped.score.replace('_', ' ')} goes from {before:.1%} to "
        f"{after:.1%}, a change of {change}: {meaning(stripped)}. {grounds(stripped)}".strip(),
        f"Always predicting the most common class would score {result.majority:.1%}.",
    ]
    assert result.by_class is not None
    losses = result.by_class.query("change == 'stripped' and high < 0")
    for worst in losses.nsmallest(1, "high").itertuples():
        lines.append(
            f"The clearest loss is for the class {shortened(worst.label)}, whose recall changes by "
            f"{in_points(worst.difference, worst.low, worst.high)}."
        )
    return lines


def _on_missing_verdicts(result: AuditResult) -> list[str]:
    """Each reason for "no verdict" is given once, however many changes it applies to."""
    rated = result.table[result.table["flip_rate"].notna()]
    verdicts = set(rated["verdict"]) if "verdict" in rated else set()
    return [
        f"Why some changes get no verdict on accuracy: {verdict.reason} {advice}"
        for verdict, advice in _ADVICE.items()
        if verdict in verdicts
    ]


def _count(row: Any) -> str:
    return f"{row.flips:,} of {row.changed:,}"


def _rate(row: Any) -> str:
    interval = f"{row.flip_low:.1%} to {row.flip_high:.1%}"
    return f"{row.flip_rate:.1%} (95% confidence interval {interval})"
