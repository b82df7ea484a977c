"""The forced-choice probe: ask a model which of two paraphrases says what a sentence means."""

import random
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError, counted, shortened
from grandma_lib.probe.designs import CHANCE, COLUMNS, PARAPHRASE, items_to_score, score_rows

Question: TypeAlias = tuple[str, str, str]  # a sentence, a first paraphrase and a second
Choose: TypeAlias = Callable[[list[Question]], Iterable[Any]]
FORCED_CHOICE = "forced choice"


def probe_choice(
    choose: Choose, items: pd.DataFrame | None = None, by_kind: bool = False
) -> pd.DataFrame:
    """Score a model on choosing the paraphrase that matches a sentence's punctuation.

    Both sentences of an item are asked about with the paraphrases in one order, and again in
    the other. Each order earns half a point if both of its answers are right. Random guessing
    therefore scores 25%. A model that ignores the marks, or always picks the first, scores 0.

    Args:
        choose: A function that takes a list of (sentence, first paraphrase, second paraphrase),
            and returns for each 0 to choose the first or 1 to choose the second.
        items: A table from `load_items`. By default, the package's own.
        by_kind: Whether to score each kind of item separately.

    Returns:
        A table with the columns of `probe_items`, whose `design` is "forced choice".
    """
    if not callable(choose):
        raise GrandmaError(
            f"choose is {shortened(choose)}; give a function that takes a list of (sentence, first "
            "paraphrase, second paraphrase) and returns 0 or 1 for each."
        )
    items = items_to_score(items, ["a", "b", "paraphrase_a", "paraphrase_b"])
    questions = []
    for item in items.itertuples():
        for order in (item.paraphrase_a, item.paraphrase_b), (item.paraphrase_b, item.paraphrase_a):
            questions += [(item.a, *order), (item.b, *order)]
    name = getattr(choose, "__name__", type(choose).__name__)
    choices = _choices(choose, name, questions).reshape(len(items), 2, 2)  # [item, order, sentence]
    both_correct = (choices == [[0, 1], [1, 0]]).all(axis=2)
    scored = items.assign(**{FORCED_CHOICE: both_correct.mean(axis=1)})
    rows = score_rows(name, scored, {FORCED_CHOICE: CHANCE[PARAPHRASE]}, by_kind)
    return pd.DataFrame(rows, columns=COLUMNS)


def _choices(choose: Choose, name: str, questions: list[Question]) -> np.ndarray:
    """Each distinct question is asked once, shuffled so that its position gives nothing away."""
    asked = list(dict.fromkeys(questions))
    random.Random(0).shuffle(asked)
    returned = choose(list(asked))
    if hasattr(returned, "tolist"):  # an array or a tensor
        returned = returned.tolist()
    choices = list(returned) if isinstance(returned, Iterable) else [returned]
    if len(choices) != len(asked):
        raise GrandmaError(
            f"{name} returned {counted(len(choices), 'answer')} for "
            f"{counted(len(asked), 'question')}. It must return one for each, in the same order."
        )
    choice_for = dict(zip(asked, choices, strict=True))
    for question, choice in choice_for.items():
        if np.ndim(choice) or choice not in (0, 1):
            raise GrandmaError(
                f"{name} returned {shortened(choice)} for the sentence {shortened(question[0])}. "
                "Return 0 to choose the first paraphrase, or 1 to choose the second."
            )
    return np.array([int(choice_for[question]) for question in questions])
