"""The one result behind `ask`: its headline, its figure and its tables all come from here."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.ask.usage import UNPUNCTUATED, Giveaway, Usage
from grandma_lib.core.errors import GrandmaError
from grandma_lib.stats.arms import Arms, studies
from grandma_lib.stats.contrasts import COLUMNS, adjusted, compared
from grandma_lib.stats.intervals import Cells, holm, judge, per_row
from grandma_lib.stats.verdicts import ALPHA, Verdict
from grandma_lib.stats.words import matters

MODEL = "bag_of_words"
TRANSCRIPTS = ["transcript", "mixed_transcript", "mixed"]
RECOVERY = "recovery"  # names the comparison of mixed_transcript with transcript


@dataclass(frozen=True)
class Findings:
    """All the comparisons, each judged once.

    Attributes:
        results: A table of contrasts, in which `condition` names each comparison.
        by_class: For each condition and class, the recall with every mark minus that without.
        usage: How the texts use their marks.
        margin: The largest difference that does not matter.
    """

    results: pd.DataFrame
    by_class: pd.DataFrame
    usage: Usage
    margin: float

    def row(self, condition: str) -> Any:
        """One comparison."""
        return self.results[self.results["condition"] == condition].iloc[0]

    def helps(self, condition: str) -> bool:
        """Whether keeping every mark beats this condition, by enough to matter."""
        row = self.row(condition)
        return matters(row) and row.verdict == Verdict.HELPS

    @property
    def helpful_kinds(self) -> list[str]:
        """The kinds of mark that help even while all the others are kept, the best first."""
        kinds = [kind for kind in self.usage.common_kinds if self.helps(f"no_{kind}")]
        return sorted(kinds, key=lambda kind: -self.row(f"no_{kind}").difference)

    @property
    def classes(self) -> pd.DataFrame:
        """What stripping does to each class, the largest loss first. `clear` means significant."""
        rows = self.by_class[self.by_class["condition"] == "stripped"]
        rows = rows.assign(clear=rows["p_holm"] < ALPHA)
        return rows.sort_values("difference", ascending=False, kind="stable")

    @property
    def classes_helped(self) -> pd.DataFrame:
        """The classes that clearly lose recall without the marks, by more than the margin."""
        return self.classes.query(f"clear and difference > {self.margin}")

    @property
    def already_stripped(self) -> bool:
        """Whether the marks seem to make no difference merely because so few are left."""
        has_effect = matters(self.row("stripped")) or len(self.classes_helped) > 0
        return self.usage.punctuated < UNPUNCTUATED and not has_effect

    @property
    def giveaway(self) -> Giveaway | None:
        """A mark that nearly separates the classes, if there is a gain that it could explain."""
        return self.usage.giveaway if self.helps("stripped") or len(self.classes_helped) else None


def findings_from(
    runs: pd.DataFrame, classes: list[str], usage: Usage, margin: float, score: str | None
) -> Findings:
    """Judge the main question alone, and all the other comparisons as one Holm family."""
    [(title, study)] = studies(runs)
    arms = Arms(study, score)
    conditions = [name for name in runs["condition"].unique() if name != "kept"]
    questions = {name: {"kept": 1, name: -1} for name in conditions}
    # Here `kept` has no weight. It only shows whether the model can learn the task at all.
    questions[RECOVERY] = {"mixed_transcript": 1, "transcript": -1, "kept": 0}
    rows = []
    for name, signs in questions.items():
        weights = {(MODEL, condition): sign for condition, sign in signs.items()}
        row = compared(arms, weights, margin, None)
        assert row  # every arm has every split
        rows.append(row | {"corpus": title, "model": MODEL, "adding": name, "condition": name})
    table = pd.DataFrame(rows, columns=[*COLUMNS, "condition"])
    is_main = table["condition"] == "stripped"
    results = pd.concat([adjusted(table[is_main]), adjusted(table[~is_main])])
    gains = [_recall_gains(arms, name, classes) for name in conditions]
    return Findings(results, pd.concat(gains, ignore_index=True), usage, margin)


def _recall_gains(arms: Arms, condition: str, classes: list[str]) -> pd.DataFrame:
    """For each tested class: the recall with every mark, minus that under the condition."""
    cells = arms.cells({(MODEL, "kept"): 1, (MODEL, condition): -1})
    if cells is None:
        raise GrandmaError("The cache could not keep the runs' predictions. Free some space.")
    rows = []
    for label in filter(arms.classes.__contains__, classes):  # a given test part may lack a class
        in_class = cells.stratum == arms.classes[label]
        class_cells = Cells(*(part[in_class] for part in cells))
        as_one_stratum = class_cells._replace(stratum=np.zeros_like(class_cells.stratum))
        gain = judge(per_row(as_one_stratum), 0).clipped()
        rows.append((condition, label, gain.difference, gain.low, gain.high, gain.p_value))
    table = pd.DataFrame(rows, columns="condition label difference low high p_value".split())
    table["p_holm"] = holm(list(table.pop("p_value")))
    return table
