"""A model that gives each text an answer of its own: a label, several labels or a score."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from grandma_lib.audit.adapter import Adapter, Matcher, Outcome
from grandma_lib.audit.answers import Answers, concatenate
from grandma_lib.audit.flips import with_noise_control
from grandma_lib.core.errors import GrandmaError, counted

_THRESHOLD = 0.5


class Predictor(Adapter):
    """A text flips if its answer changes. A subclass says how to `parse` the model's output."""

    @abstractmethod
    def parse(self, output: Any, texts: pd.Index) -> Answers:
        """The answers in an output that has one entry for each text. Any other is refused."""

    def swing(self, differences: np.ndarray) -> np.ndarray:
        """How far each answer moved, from the absolute change in each of its numbers."""
        return differences.max(1, initial=0)

    def support(self, answers: Answers) -> pd.DataFrame:
        """How strongly the model supports each label for each text."""
        return answers.chosen.astype(float) if answers.shares is None else answers.shares

    def review(self, outcome: Outcome, answers: Answers) -> Outcome:
        """Add to an outcome whatever is particular to this kind of answer."""
        return outcome

    @property
    def cutoff(self) -> float:
        """The user's threshold, or else the default."""
        return _THRESHOLD if self.threshold is None else self.threshold

    def answers(self, texts: Iterable[str]) -> Answers:
        """The model's answer for each distinct text."""
        return concatenate([self.read(output, batch) for batch, output in self.batches(texts)])

    def read(self, output: Any, texts: list[str]) -> Answers:
        """The answers in what the model returned for one batch."""
        if isinstance(output, Answers):
            return output
        if isinstance(output, str | Mapping):
            output = [output]
        if issparse(output):
            output = output.toarray()
        if len(output) != len(texts):
            raise GrandmaError(
                f"The model {self.name} gave {counted(len(output), 'answer')} for "
                f"{counted(len(texts), 'text')}. It must return one for each, in the same order."
            )
        return self.parse(output, pd.Index(texts, dtype=object))

    def compare(self, texts: list[str], trials: pd.DataFrame, match: Matcher) -> Outcome:
        answers = self.answers(texts)
        if answers.shares is not None:  # all labels are known, so refuse a mismatch early
            match(answers)
        new = trials["changed_text"][~trials["changed_text"].isin(answers.chosen.index)]
        if len(new):
            answers = concatenate([answers, self.answers(new)])
        matching = match(answers)
        names = dict(zip(answers.chosen, matching.names, strict=True))

        def in_words(some: Answers, wanted: Iterable[str]) -> np.ndarray:
            words = some.in_words([names.get(label, str(label)) for label in some.chosen])
            return words.loc[wanted].to_numpy()

        def answered(trials: pd.DataFrame, later: Answers) -> pd.DataFrame:
            return trials.assign(
                before=in_words(answers, trials["text"]),
                after=in_words(later, trials["changed_text"]),
                swing=self._swings(trials, answers, later),
            )

        trials = with_noise_control(
            answered(trials, answers),
            texts,
            lambda repeats: answered(repeats, self.answers(repeats["text"])),
        )
        outcome = Outcome(trials, in_words(answers, texts), matching.comparable, matching.notes)
        return self.review(outcome, answers)

    def _swings(self, trials: pd.DataFrame, first: Answers, later: Answers) -> Any:
        if first.shares is None or later.shares is None:
            return np.nan
        before = first.shares.loc[trials["text"]]
        after = later.shares.loc[trials["changed_text"]]
        after = after.reindex(columns=before.columns, fill_value=0)
        return self.swing(np.abs(before.to_numpy() - after.to_numpy()))
