"""The checkers of the notebooks' exercises. A wrong answer gets a hint, and never stops a run."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import softmax

from grandma_lib.core.errors import choose
from grandma_lib.data.conditions import strip
from grandma_lib.parsing.parser import parse
from grandma_lib.show.auditing import audit
from grandma_lib.show.page import Shown, say
from grandma_lib.study.statistics import compare
from grandma_lib.trees.brackets import read_tree
from grandma_lib.trees.diff import diff
from grandma_lib.trees.search import search

_TREE = "(S (NP (NNS Cats)) (VP (VBP chase) (NP (NNS mice)) (PP (IN at) (NP (NN night)))))"
_D = np.array([0.01, 0.03, -0.01, 0.02])


def _fools_the_plain_test(d: list[float]) -> bool:
    from scipy.stats import ttest_1samp

    return ttest_1samp(d, 0).pvalue < 0.05 <= compare(d, [0] * len(d), 45, 50).p_value


def _loud(texts: list[str]) -> list[bool]:
    return ["!" in text for text in texts]


def _depends_on_questions_alone(model: Any) -> bool:
    flips = audit(model, ["Well, is it good?", "It is good, yes!", "It is bad."]).table
    swayed = set(flips["change"][flips["flips"] > 0])
    return "no_question" in swayed and not swayed & {"no_comma", "no_stop", "no_exclamation"}


EXERCISES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "survivors": (
        lambda text: all(c in text for c in "'-.") and strip(text) == text,
        "Each of the three must belong to a word or a number. See what gl.strip removes.",
    ),
    "question rate": (
        lambda rate: np.isclose(rate(["Why?", "No.", "What?? Who?", "Yes"]), 0.5),
        "Count the texts that hold one, not the marks, and divide by the number of texts.",
    ),
    "objects": (
        lambda pattern: search([read_tree(_TREE)], pattern)["match"].tolist() == ["mice"],
        "The first label is the node that is found. `A > B` means that A is a child of B.",
    ),
    "traversal": (
        lambda symbols: list(symbols) == ["<S>", "<NP>", "<NNS>", "Dogs", "<VP>", "<VBP>", "bark"],
        "Write a node, then all of its first child, then all of the next. Labels go in <>.",
    ),
    "attention": (
        lambda f: np.allclose(f(np.array([1.0, 2.0, 9.0]), 2), [*softmax([1.0, 2.0]), 0]),
        "Padding gets exactly 0, and the weights of the real places add up to 1.",
    ),
    "majority": (
        lambda f: np.isclose(f(list("aab"), list("abbb")), 0.25),
        "Choose the class from the training labels alone, then score it on the test labels.",
    ),
    "standard error": (
        lambda f: np.isclose(f(_D, 45, 50), np.sqrt((1 / 4 + 50 / 45) * _D.var(ddof=1))),
        "Use the sample variance (ddof=1), and put the test size above the training size.",
    ),
    "false alarm": (
        _fools_the_plain_test,
        "Try differences whose mean is about as large as their standard deviation.",
    ),
    "own pair": (
        lambda pair: diff(parse(pair[0]), parse(pair[1])).change > 0,
        "Keep the words, and move or drop a mark so that the words group differently.",
    ),
    "win rate": (
        lambda f: np.isclose(f(np.array([3, 1, 2, 5]), np.array([1, 2, 2, 4])), 0.625),
        "A win counts 1, a tie one half and a loss 0. Take the mean.",
    ),
    "flip rate": (
        lambda f: (
            np.isclose(f(_loud, ["Go!", "Go.", "Go", "No, go!", "Why?"]), 0.5)
            and np.isclose(f(_loud, ["Go!", "Go"]), 1)
        ),
        "Count only the texts that stripping changes, and give the model a list, not one text.",
    ),
    "blind spot": (
        _depends_on_questions_alone,
        "Its answer must change when ? goes, and stay the same when any other mark goes.",
    ),
    "holm": (
        lambda p: np.allclose(p, [0.03, 0.06, 0.06]),
        "Multiply by 3, 2 and 1 from the smallest up; none may fall below the one before.",
    ),
    "more splits": (
        lambda r: np.isclose(r, np.sqrt((1 / 1000 + 50 / 45) / (1 / 10 + 50 / 45)), atol=0.005),
        "Only the 1/J in the formula changes. Do not forget the square root.",
    ),
}


def check(exercise: str, answer: Any) -> Shown:
    """Check an answer to an exercise.

    Args:
        exercise: The exercise's name, as its notebook gives it.
        answer: The answer. None is no attempt.

    Returns:
        A sentence to display, with a hint if the answer is wrong.
    """
    correct, hint = EXERCISES[choose("exercise", exercise, EXERCISES)]
    if answer is None:
        return say("Not tried yet.")
    try:
        return say("Right.") if correct(answer) else say("Not yet.", hint)
    except Exception as error:  # the student's own code may raise anything
        return say("Not yet.", f"Trying it raised {type(error).__name__}: {error}", hint)
