"""The base classes of every kind of model: how it is called, and what an audit gets from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from grandma_lib.audit.answers import Answers, as_row, concatenate
from grandma_lib.audit.flips import with_noise_control
from grandma_lib.audit.labels import Labels, Matching
from grandma_lib.core.errors import GrandmaError, counted, require_text, shortened
from grandma_lib.core.progress import progress

Call: TypeAlias = Callable[[list[str]], Any]
MatchLabels: TypeAlias = Callable[[Answers], Matching]
KINDS: dict[str, type["Adapter"]] = {}  # each subclass that sets `kind` adds itself
_BATCH = 256  # texts in one call of the model


@dataclass
class Measurement:
    """A model's answers to an audit's texts.

    Attributes:
        trials: A row for each changed text, with the answer `before` and `after` the change, and
            the `swing` between them.
        predictions: The answer for each original text, if it can be compared with its label.
        notes: What a reader of the report should know about them.
        unmeasured: Why no answer could have flipped, if that is so.
        columns: Further columns for the report's table, each with a value for every change.
    """

    trials: pd.DataFrame
    predictions: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)
    unmeasured: str = ""
    columns: dict[str, pd.Series] = field(default_factory=dict)


@dataclass
class Adapter(ABC):
    """A model as a function of a list of texts. Each kind of answer is a subclass, in `kinds`."""

    kind: ClassVar[str]  # the value of `answers` that selects this class
    gives: ClassVar[str]  # completes "The model gives ..."
    flips_when: ClassVar[str]  # completes "A text flips if ..."
    answer_noun: ClassVar[str] = "prediction"  # what the report calls one answer
    takes_threshold: ClassVar[bool] = False

    name: str
    call: Call
    threshold: float = 0.5
    count_truncated: Callable[[list[str]], int] = lambda texts: 0

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    @abstractmethod
    def measure(self, texts: list[str], trials: pd.DataFrame, match: MatchLabels) -> Measurement:
        """Ask the model about the original texts, and about the changed text of each trial."""

    def why_no_accuracy(self, labels: Labels) -> str:
        """Why this model has no accuracy on labelled texts. Empty if it has one."""
        return f"Accuracy is not measured, because the model gives {self.gives}."

    @classmethod
    def describe_change(cls, row: Any) -> dict[str, str]:
        """What else the report says about a row of its table, by heading."""
        return {}

    def batches(self, texts: Iterable[str], call: Call) -> Iterator[tuple[list[str], Any]]:
        """The distinct texts in batches of similar length, each with what `call` returned."""
        distinct = sorted(dict.fromkeys(map(require_text, texts)), key=len)
        with progress(len(distinct), "asking the model") as bar:
            for start in range(0, len(distinct), _BATCH):
                batch = distinct[start : start + _BATCH]
                yield batch, call_model(self.name, call, batch)
                bar.update(len(batch))


class Predictor(Adapter):
    """A model that answers each text by itself. A text flips if its answer changes."""

    @abstractmethod
    def parse(self, output: Any, texts: pd.Index) -> Answers:
        """The answers in an output that has one entry for each text. Any other is refused."""

    def swing(self, differences: np.ndarray) -> np.ndarray:
        """How far each answer moved, from the absolute change in each of its numbers."""
        return differences.max(1, initial=0)

    def support(self, answers: Answers) -> pd.DataFrame:
        """How strongly the model supports each label for each text."""
        return answers.chosen.astype(float) if answers.shares is None else answers.shares

    def annotate(self, measurement: Measurement, answers: Answers) -> None:
        """Add to a measurement whatever is particular to this kind of answer."""

    def answers(self, texts: Iterable[str]) -> Answers:
        """The model's answer for each distinct text."""
        batches = self.batches(texts, self.call)
        return concatenate([self.read(output, batch) for batch, output in batches])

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

    def as_table(self, output: Any, texts: pd.Index) -> pd.DataFrame:
        """Labels, rows of numbers or transformers' dicts, as a table with no missing value."""
        try:
            is_table = isinstance(output, pd.DataFrame)
            table = output if is_table else pd.DataFrame(list(map(as_row, output)))
        except (TypeError, ValueError, LookupError):
            table = pd.DataFrame()
        if table.empty:
            raise self.unreadable(output)
        missing = (table.isna() | table.isin([np.inf, -np.inf])).any(axis=1).to_numpy()
        if missing.any():
            raise GrandmaError(
                f"The model {self.name} gave NaN or no answer for {shortened(texts[missing][0])}. "
                "Make it answer for every text."
            )
        names = [column if isinstance(column, int) else str(column) for column in table]
        return table.set_axis(texts).set_axis(names, axis=1)

    def as_numbers(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table of the model's output, which must hold only numbers."""
        try:
            return table.astype(float)
        except (TypeError, ValueError):
            raise self.unreadable(table.iloc[0].tolist()) from None

    def require_probabilities(self, shares: pd.DataFrame) -> None:
        """Refuse numbers outside 0 to 1."""
        if (shares < -1e-6).any(axis=None) or (shares > 1 + 1e-6).any(axis=None):
            raise GrandmaError(
                f"The model {self.name} gave numbers outside 0 to 1. If they are logits, apply a "
                "softmax or a sigmoid; if they are an embedding, give answers='vector'."
            )

    def unreadable(self, output: Any) -> GrandmaError:
        """The error for an output that could be read in two ways, or in none."""
        return GrandmaError(
            f"The model {self.name} gave {shortened(output)}. Return labels or rows of "
            "probabilities, and not pairs of a label and its confidence. For any other output, "
            "set `answers`."
        )

    def measure(self, texts: list[str], trials: pd.DataFrame, match: MatchLabels) -> Measurement:
        answers = self.answers(texts)
        if answers.shares is not None:  # all labels are known, so refuse a mismatch early
            match(answers)
        unasked = trials["changed_text"][~trials["changed_text"].isin(answers.chosen.index)]
        if len(unasked):
            answers = concatenate([answers, self.answers(unasked)])
        matching = match(answers)
        before = answers.in_words(matching.names)

        def compare(trials: pd.DataFrame, later: Answers) -> pd.DataFrame:
            after = later.in_words(matching.names)
            return trials.assign(
                before=before.loc[trials["text"]].to_numpy(),
                after=after.loc[trials["changed_text"]].to_numpy(),
                swing=self._swings(trials, answers, later),
            )

        trials = with_noise_control(
            compare(trials, answers),
            texts,
            lambda repeats: compare(repeats, self.answers(repeats["text"])),
        )
        predictions = before.loc[texts].to_numpy() if matching.comparable else None
        measurement = Measurement(trials, predictions, matching.notes)
        self.annotate(measurement, answers)
        return measurement

    def _swings(self, trials: pd.DataFrame, first: Answers, later: Answers) -> Any:
        if first.shares is None or later.shares is None:
            return np.nan
        before = first.shares.loc[trials["text"]]
        after = later.shares.loc[trials["changed_text"]]
        after = after.reindex(columns=before.columns, fill_value=0)
        return self.swing(np.abs(before.to_numpy() - after.to_numpy()))


def call_model(name: str, call: Call, texts: list[str]) -> Any:
    """What a model returns for some texts. If it raises, the error names the text at fault."""
    try:
        return plain_output(call(list(texts)))
    except GrandmaError:
        raise
    except Exception as error:  # the user's own model may raise anything
        failing = _bisect(call, texts, type(error))
        where = counted(len(texts), "text")
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        if len(failing) > 1:
            raise GrandmaError(
                f"The model {name} failed on {where} ({cause}), although it works on smaller "
                f"batches of them. Make it accept a list of up to {_BATCH} texts."
            ) from error
        raise GrandmaError(
            f"The model {name} failed on {where} ({cause}), and it fails on the text "
            f"{shortened(failing[0], 200)} alone. It must take a list of texts and return an "
            "answer for each, even for a text that a change has left empty."
        ) from error


def _bisect(call: Call, texts: list[str], error_type: type[Exception]) -> list[str]:
    """Halve a failing batch for as long as one of its halves raises the same type of error."""
    if len(texts) == 1:
        return texts
    middle = len(texts) // 2
    for half in (texts[:middle], texts[middle:]):
        try:
            plain_output(call(list(half)))
        except Exception as error:
            if isinstance(error, error_type):
                return _bisect(call, half, error_type)
    return texts


def plain_output(output: Any) -> Any:
    """A model's output as a list, an array or a table, and never as a tensor or a generator."""
    if hasattr(output, "detach"):  # a tensor
        return output.to_dense().tolist()
    if isinstance(output, Answers | pd.DataFrame | np.ndarray | str | Mapping) or issparse(output):
        return output
    return [row.tolist() if hasattr(row, "detach") else row for row in output]
