"""What every kind of model has in common: how it is called, and what an audit gets from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from grandma_lib.audit.answers import Answers
from grandma_lib.audit.labels import Labels, Matching
from grandma_lib.core.errors import GrandmaError, counted, require_text, shortened
from grandma_lib.core.progress import progress

Call: TypeAlias = Callable[[list[str]], Any]
Matcher: TypeAlias = Callable[[Answers], Matching]
_BATCH = 256  # texts in one call of the model


@dataclass
class Outcome:
    """What a model made of an audit's texts.

    Attributes:
        trials: A row for each changed text, with the answer `before` and `after` the change, and
            the `swing` between them.
        predictions: The answer for each original text.
        comparable: Whether those answers can be compared with the corpus's labels.
        notes: What a reader of the report should know about them.
        unmeasured: Why no answer could have flipped, if that is so.
        columns: Further columns for the report's table, each with a value for every change.
    """

    trials: pd.DataFrame
    predictions: np.ndarray
    comparable: bool = False
    notes: list[str] = field(default_factory=list)
    unmeasured: str = ""
    columns: dict[str, pd.Series] = field(default_factory=dict)


@dataclass
class Adapter(ABC):
    """A model as a function of a list of texts. Each kind of answer is a subclass, in `kinds`."""

    kind: ClassVar[str]  # the value of `answers` that selects this class
    gives: ClassVar[str]  # completes "The model gives ..."
    flips_when: ClassVar[str]  # completes "A text flips if ..."
    answer: ClassVar[str] = "prediction"  # what the report calls one answer
    takes_threshold: ClassVar[bool] = False

    name: str
    call: Call
    threshold: float | None = None
    too_long: Callable[[list[str]], int] = lambda texts: 0  # how many of them it truncates

    @abstractmethod
    def compare(self, texts: list[str], trials: pd.DataFrame, match: Matcher) -> Outcome:
        """Ask the model about the original texts, and about the changed text of each trial."""

    def why_no_accuracy(self, labels: Labels) -> str:
        """Why this model has no accuracy on labelled texts. Empty if it has one."""
        return f"Accuracy is not measured, because the model gives {self.gives}."

    @classmethod
    def describe_change(cls, row: Any) -> dict[str, str]:
        """What else the report says about a row of its table, by heading."""
        return {}

    def batches(
        self, texts: Iterable[str], call: Call | None = None
    ) -> Iterator[tuple[list[str], Any]]:
        """The distinct texts in batches of similar length, each with what the model returned."""
        distinct = sorted(dict.fromkeys(map(require_text, texts)), key=len)
        with progress(len(distinct), "asking the model") as bar:
            for start in range(0, len(distinct), _BATCH):
                batch = distinct[start : start + _BATCH]
                yield batch, call_model(self.name, call or self.call, batch)
                bar.update(len(batch))


def call_model(name: str, call: Call, texts: list[str]) -> Any:
    """What a model returns for some texts. If it raises, the error names the text at fault."""
    try:
        return plain_output(call(list(texts)))
    except GrandmaError:
        raise
    except Exception as error:  # the user's own model may raise anything
        failing = _narrowed(call, texts, type(error))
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


def _narrowed(call: Call, texts: list[str], kind: type[Exception]) -> list[str]:
    """Halve a failing batch for as long as one of its halves raises the same kind of error."""
    middle = len(texts) // 2
    for half in (texts[:middle], texts[middle:]) if middle else ():
        try:
            plain_output(call(list(half)))
        except Exception as error:
            if isinstance(error, kind):
                return _narrowed(call, half, kind)
    return texts


def plain_output(output: Any) -> Any:
    """A model's output as a list, an array or a table, and never as a tensor or a generator."""
    if hasattr(output, "detach"):  # a tensor
        return output.to_dense().tolist()
    if isinstance(output, Answers | pd.DataFrame | np.ndarray | str | Mapping) or issparse(output):
        return output
    return [one.tolist() if hasattr(one, "detach") else one for one in output]
