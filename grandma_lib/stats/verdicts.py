"""What may be concluded from a comparison, or the reason why nothing may be."""

from enum import StrEnum

ALPHA = 0.05


class Verdict(StrEnum):
    """Each value is the string that a table holds, so `Verdict(row.verdict)` reads one back."""

    HELPS = "helps"
    HURTS = "hurts"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"
    ONE_SPLIT = "no verdict (one split)"
    SAME_INPUT = "no verdict (same input)"
    NO_PREDICTIONS = "no verdict (a given split, and no predictions)"
    LEARNED_LITTLE = "no verdict (learned too little)"

    def __repr__(self) -> str:
        return repr(self.value)

    @classmethod
    def of(cls, difference: float, p_value: float, within_margin: bool) -> "Verdict":
        """The verdict on a difference that could be tested."""
        if p_value < ALPHA:
            return cls.HELPS if difference > 0 else cls.HURTS
        return cls.EQUIVALENT if within_margin else cls.INCONCLUSIVE

    @property
    def reason(self) -> str:
        """A sentence that says why the verdict is withheld. It is empty for any other verdict."""
        return _REASONS.get(self, "")

    @property
    def word(self) -> str:
        """The verdict without its reason."""
        return "no verdict" if self.reason else self.value

    @property
    def is_effect(self) -> bool:
        """Whether the difference is statistically significant."""
        return self in (Verdict.HELPS, Verdict.HURTS)

    @property
    def was_tested(self) -> bool:
        """Whether the comparison has a p-value."""
        return self not in (Verdict.ONE_SPLIT, Verdict.SAME_INPUT, Verdict.NO_PREDICTIONS)


_REASONS = {
    Verdict.ONE_SPLIT: "A single split cannot separate a real difference from random variation.",
    Verdict.SAME_INPUT: "Both sides were given exactly the same input, so nothing was tested.",
    Verdict.NO_PREDICTIONS: "A data set's own split needs the per-row interval, and the runs' "
    "predictions are not available to compute it.",
    Verdict.LEARNED_LITTLE: "The model does little better than always predicting the most common "
    "class. Such a model scores about the same on any input, so a small difference does not show "
    "that a change is harmless.",
}
