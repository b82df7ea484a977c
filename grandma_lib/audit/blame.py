"""Which mark of one text sways a model: shaded on the page, or switched by hand."""

from dataclasses import dataclass
from html import escape
from typing import Any

import ipywidgets as w
import pandas as pd

from grandma_lib.audit.adapter import Predictor
from grandma_lib.audit.models import predictor_for
from grandma_lib.core.errors import GrandmaError, require_text
from grandma_lib.show.page import Shown, aside, guarded, say, table
from grandma_lib.show.switches import Switchboard, Switches
from grandma_lib.show.widgets import Clickable, Live
from grandma_lib.text.marks import is_mark
from grandma_lib.text.scanner import Token
from grandma_lib.text.stripping import Mark, find_marks, without

_MOST_MARKS = 1000
_LONGEST = 50_000  # characters
_TYPED = "white-space:pre-wrap;line-height:2;font-size:1.15em"


@dataclass(repr=False)
class Blame:
    """A text with each mark's effect on a model.

    Attributes:
        text: The text as it was typed.
        label: The model's answer to it.
        table: A row for each mark, in order. `effect` is how much probability `label` loses when
            that mark alone is removed, and `without` is the answer then.
    """

    text: str
    label: str
    table: pd.DataFrame

    def __repr__(self) -> str:
        effects = (f"{row.mark} ({row.effect:+z.2f})" for row in self.table.itertuples())
        return (
            f"{self.label}: {self.text}\nEffects of its marks: {', '.join(effects) or 'no marks'}"
        )

    def _repr_html_(self) -> str:
        pieces = []
        done = 0
        for row in self.table.itertuples():
            colour = "0,114,178" if row.effect > 0 else "213,94,0"
            shade = 0.85 * min(1, abs(row.effect)) ** 0.5
            style = f"background:rgba({colour},{shade:.2f});padding:2px 5px;outline:1px solid #8886"
            pieces += [
                escape(self.text[done : row.start]),
                f'<span style="{style}" title="Without it: {escape(row.without)}">',
                f"{escape(self.text[row.start : row.end])}</span>",
                f'<sub style="margin:0 6px 0 3px">({row.effect:+z.2f})</sub>',
            ]
            done = row.end
        key = (
            f"The model says <b>{escape(self.label)}</b>. Each number is the probability that the "
            "mark adds to that answer: blue supports it, and orange speaks against it."
        )
        shaded = "".join([*pieces, escape(self.text[done:])])
        return Shown(f'<p style="{_TYPED}">{shaded}</p><p>{key}</p>', "")._repr_html_()


def blame(
    model: Any, text: str, *, answers: str | None = None, threshold: float | None = None
) -> Blame:
    """Remove each mark of a text in turn, and see how far a model's answer moves.

    Args:
        model: Any model that `audit` takes, except an encoder. One that gives only labels has
            effects of 0 or 1.
        text: One text, of at most 1,000 marks and 50,000 characters.
        answers: As for `audit`.
        threshold: As for `audit`.

    Returns:
        The text with its marks shaded, which displays itself. See its `table`.
    """
    marks = _marks_within_limit(text)
    variants = [without(text, [mark]) for mark in marks]
    predictions, shares = _ask(predictor_for(model, answers, threshold), [text, *variants])
    label = predictions[text]
    if label not in shares:  # a set of labels, of which the strongest is explained
        label = shares.loc[text].idxmax()
    rows = []
    for mark, variant in zip(marks, variants, strict=True):
        effect = shares.at[text, label] - shares.at[variant, label]
        rows.append((mark.text, effect, predictions[variant], mark.start, mark.end))
    columns = ["mark", "effect", "without", "start", "end"]
    return Blame(text, predictions[text], pd.DataFrame(rows, columns=columns))


def _marks_within_limit(text: str) -> list[Mark]:
    """The model is asked about the whole text once for each mark, so both have a limit."""
    marks = find_marks(require_text(text)[: _LONGEST + 1])
    if len(text) > _LONGEST or len(marks) > _MOST_MARKS:
        raise GrandmaError(
            f"This text has over {_MOST_MARKS:,} marks or {_LONGEST:,} characters, the limit. "
            "Give a part of it."
        )
    return marks


def _ask(model: Predictor, texts: list[str]) -> tuple[pd.Series, pd.DataFrame]:
    """Each text's answer, and the support for each label, in an order that no answer changes."""
    answers = model.answers(texts)
    return answers.in_words(), model.support(answers).rename(columns=str).sort_index(axis=1)


class Switchable(Live):
    """A text, a switch for each of its marks, and the model's answer to what is left."""

    what = "The row of switches"

    def __init__(self, adapter: Predictor, text: str) -> None:
        self._adapter = adapter
        self.text = w.Textarea(text, placeholder="Type a text", rows=2, layout={"width": "98%"})
        self.switches = Switches(self._draw, adds=False)
        self.answer = Clickable().add_class("grandma-answer")
        self.text.observe(lambda _: self._on_typing(), "value")
        super().__init__([self.text, self.switches, self.answer])
        self._on_typing()

    def still(self) -> str:
        """The text, and the model's answer."""
        return self.answer.value

    def _on_typing(self) -> None:
        """The model gets the text unrepaired, so the switches are the marks of `strip`."""
        text = self.text.value[: _LONGEST + 1]
        tokens = []
        done = 0
        for mark in find_marks(text):
            tokens += [*map(Token, text[done : mark.start].split()), Token(mark.text)]
            done = mark.end
        self.switches.board = Switchboard([*tokens, *map(Token, text[done:].split())])
        self.switches.draw()
        self._draw()

    def _draw(self) -> None:
        self.answer.value = guarded(self._answer_html)

    def _answer_html(self) -> str:
        typed = self.text.value
        if not typed.strip():
            return aside("Type a text to see the model's answer.")
        switches = (item for item in self.switches.board.items if is_mark(item.token.text))
        pairs = zip(_marks_within_limit(typed), switches, strict=False)
        switched = without(typed, [mark for mark, switch in pairs if not switch.on])
        predictions, shares = _ask(self._adapter, [typed, switched])
        sentence = f"The model says {predictions[switched]}."
        if predictions[typed] != predictions[switched]:
            sentence = f"The model flips from {predictions[typed]} to {predictions[switched]}."
        both = pd.DataFrame({"as typed": shares.loc[typed], "as switched": shares.loc[switched]})
        return (
            f'<p style="{_TYPED}">{escape(switched)}</p>'
            + say(sentence).html
            + table(both.reset_index(names="label"), 2).html
        )


def switch_marks(
    model: Any,
    text: str = "Oh, great. You did this?!",
    *,
    answers: str | None = None,
    threshold: float | None = None,
) -> Switchable:
    """Switch a text's marks off and on in JupyterLab, and watch a model's answer.

    Args:
        model: Any model that `blame` takes.
        text: The text to start with.
        answers: As for `audit`.
        threshold: As for `audit`.

    Returns:
        The widget.
    """
    return Switchable(predictor_for(model, answers, threshold), text)
