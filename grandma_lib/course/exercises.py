"""The notebooks' exercises: their cases, and a hint for each likely mistake."""

import inspect
import re
import warnings
from typing import Any

import numpy as np

import grandma_lib as gl  # its names load on first use, so only exercises that parse load torch
from grandma_lib.core.errors import choose
from grandma_lib.course.checking import (
    RETURNS_NOTHING,
    Case,
    Checker,
    CheckResult,
    on_cases,
    on_value,
    run_checker,
)
from grandma_lib.trees.brackets import read_tree

_CATS = read_tree(
    "(S (NP (NNS Cats)) (VP (VBP chase) (NP (NNS mice)) (PP (IN at) (NP (NN night)))))"
)
_MAN = read_tree(
    "(S (NP (PRP I)) (VP (VBD saw) (NP (NP (DT a) (NN man)) (PP (IN with) (NP (NNS hats))))))"
)
_DIFFERENCES = np.array([0.01, 0.03, -0.01, 0.02])


def _survivor(text: str) -> str | None:
    for character, name in {"'": "an apostrophe", "-": "a hyphen", ".": "a stop"}.items():
        if character not in text.replace("’", "'"):
            return f"Your text needs {name}."
    if marks := [token for token in gl.tokens_of(text) if gl.is_mark(token)]:
        return f"Stripping removes {' '.join(marks)} from it. Put each inside a word or a number."
    return None


def _object_pattern(pattern: str) -> str | None:
    with warnings.catch_warnings(action="ignore"):
        hits = gl.search([_CATS, _MAN], pattern)
    matches = hits["match"].tolist()
    if matches == ["mice", "a man with hats"]:
        return None
    if "VP" in set(hits["label"]):
        return "That finds the verb phrase. The first label in a pattern is the node that is found."
    if "Cats" in matches:
        return "That finds subjects too. Say what the noun phrase's parent must be."
    if "night" in matches:
        return "That finds night too. `>>` means anywhere below; you want a child."
    return f"That finds {matches or 'nothing'}. `A > B` means that A is a child of B."


def _words(text: str) -> list[str]:
    return [token.lower() for token in gl.tokens_of(text) if not gl.is_mark(token)]


def _own_pair(pair: tuple[str, str]) -> str | None:
    if isinstance(pair, str) or len(pair) != 2:
        return "Return two strings, as in (first, second)."
    if _words(pair[0]) != _words(pair[1]):
        return "The two must have the same words in the same order. Change only the marks."
    if not gl.diff(gl.parse(pair[0]), gl.parse(pair[1])).change:
        return "The parser gives both the same phrases. Move a mark so that the words regroup."
    return None


def _loud(texts: list[str]) -> list[bool]:
    if isinstance(texts, str):
        raise TypeError("the model takes a list of texts, not one text")
    return ["!" in text for text in texts]


def _blind_spot(model: Any) -> str | None:
    texts = ["Well, is it good?", "It is good, yes!", "It is bad.", 'So: "why"; (no) - but... how?']
    if inspect.isfunction(model) and model(texts) is None:  # a stub raises here, not in the audit
        return RETURNS_NOTHING
    flips = gl.audit(model, texts).table
    flipping = set(flips["change"][flips["flips"] > 0])
    if "no_question" not in flipping:
        return "Its answer must change when the question mark is removed."
    others = {name for name in flipping if re.fullmatch(r"no_(?!question|last|tone).*", name)}
    return f"Its answer also changes under {min(others)}. Look for ? alone." if others else None


EXERCISES: dict[str, Checker] = {
    "question rate": on_cases(
        "Count the texts that hold a question mark, and divide by the number of texts.",
        Case(
            (["Why?", "No.", "What?? Who?", "Yes", "Fine"],),
            0.4,
            {
                0.8: "Count the texts that hold one, not the marks themselves.",
                2: "That is the count. Divide it by the number of texts.",
                40: "Give a share from 0 to 1, not a percentage.",
            },
        ),
        Case((["Why? No.", "Yes."],), 0.5, {0: "A question mark may stand anywhere in a text."}),
        Case((["a", "b", "c"],), 0),
    ),
    "survivors": on_value(_survivor),
    "objects": on_value(_object_pattern),
    "count phrases": on_cases(
        "Count 1 if the node itself has the label, and add the counts of all its children.",
        Case(
            (_CATS, "NP"),
            3,
            {
                1: "That looks only at the top's own children. Call your function on each child.",
                0: "Add up what your function returns for the children.",
            },
        ),
        Case((_MAN, "NP"), 4, {2: "Go on below a match: a phrase can hold more of its kind."}),
        Case((_MAN, "S"), 1, {0: "The node at the top counts too."}),
        Case((_MAN, "ADJP"), 0),
    ),
    "attention": on_cases(
        "Padding gets exactly 0, and the weights of the real tokens add up to 1.",
        Case(
            (np.log([1.0, 3.0, 4.0]), 2),
            [0.25, 0.75, 0],
            {
                (0.125, 0.375, 0.5): "The padding still gets weight. Set it to 0.",
                (0.125, 0.375, 0): "Zero the padding before you divide, so the rest sums to 1.",
                (0.25, 0.75): "Return a weight for every position, with 0 for the padding.",
                (0.2, 0.6, 0.2): "A score of 0 still gets weight, as exp(0) is 1. Zero the weight.",
                (0, 1, 0): "Take np.exp of the scores before you divide.",
            },
        ),
        Case((np.array([-2.0, -2.0, 5.0, 7.0]), 1), [1, 0, 0, 0]),
        Case((np.zeros(4), 4), [0.25] * 4),
    ),
    "majority": on_cases(
        "Choose the commonest training label, and return the share of test labels that equal it.",
        Case(
            (list("abbbc"), list("aaaaabbccc")),
            0.2,
            {
                0.5: "Take the commonest training label: not the first, and not the test's.",
                0.3: "That is the last label. Count the training labels, and take the commonest.",
                0.6: "That is the accuracy on the training labels. Score it on the test labels.",
                "b": "That is the class. Now return the share of the test labels that equal it.",
                2: "That is the count. Divide it by the number of test labels.",
            },
        ),
        Case((list("ccab"), list("cccb")), 0.75),
        Case((list("baa"), list("bb")), 0),
    ),
    "standard error": on_cases(
        "Follow the formula: 1/J plus n_test/n_train, times the variance, and then the root.",
        Case(
            (_DIFFERENCES, 45, 50),
            0.019925,
            {
                0.000397: "That is the square of the answer. Take the square root.",
                0.017255: "Use the sample variance, which divides by J - 1: d.var(ddof=1).",
                0.018314: "The sizes are upside down: the test size goes above the training size.",
                0.008539: "That is the plain standard error. Add n_test / n_train to 1 / J.",
                0.152464: "The formula takes the variance, not the standard deviation.",
            },
        ),
        Case((np.array([0.0, 2.0]), 10, 15), 2),
    ),
    "verdict": on_cases(
        "First ask whether the interval misses zero, and only then whether it fits in the margin.",
        Case((2, 4, 1), "helps", {"hurts": "An interval above zero is a gain."}),
        Case((-4, -2, 1), "hurts", {"helps": "An interval below zero is a loss."}),
        Case((-0.5, 0.8, 1), "equivalent", {"inconclusive": "All of it lies inside the margin."}),
        Case((-0.5, 3, 1), "inconclusive", {"equivalent": "Both ends must lie inside the margin."}),
        Case(
            (-3, 0.5, 1), "inconclusive", {"equivalent": "The low end must lie above -margin too."}
        ),
        Case((0.2, 0.6, 1), "helps", {"equivalent": "Ask first whether the interval misses zero."}),
        Case((-2, 2, 3), "equivalent", {"inconclusive": "Use the margin that you are given."}),
    ),
    "win rate": on_cases(
        "A win counts 1, a tie one half and a loss 0. Take the mean.",
        Case(
            (np.array([3, 1, 2, 5]), np.array([1, 2, 2, 4])),
            0.625,
            {
                0.5: "A tie counts one half, not nothing.",
                0.75: "A tie counts one half, not a whole win.",
                0.375: "The model wins when the change of meaning moves it further.",
                2.5: "That is the sum. Divide it by the number of items.",
            },
        ),
        Case((np.zeros(3), np.zeros(3)), 0.5),
        Case((np.array([0.1, 0.2]), np.array([0.3, 0.4])), 0),
    ),
    "own pair": on_value(_own_pair),
    "points added": on_cases(
        "Subtract the accuracy of stripped from that of kept, and multiply by 100.",
        Case(
            (list("aabbb"), list("aabba"), list("bbbab")),
            40,
            {
                0.4: "That is a share. A point is one text in a hundred, so multiply by 100.",
                -40: "Subtract the other way round: kept minus stripped.",
                80: "That is not yet the gain. Subtract the texts that stripped gets right.",
                60: "Marks also turn some right answers wrong. Subtract those.",
                2: "That is a count of texts. Turn it into points.",
            },
        ),
        Case((list("ab"), list("bb"), list("ab")), -50, {50: "A loss is negative."}),
    ),
    "any false alarm": on_cases(
        "First find the probability of no false positive at all. For one test, it is 0.95.",
        Case(
            (10,),
            0.401263,
            {
                0.5: "Probabilities do not add up like that: 30 tests would give 1.5.",
                0.598737: "That is the probability of no false positive. Subtract it from 1.",
                40.1263: "Give a probability from 0 to 1, not a percentage.",
            },
        ),
        Case((1,), 0.05),
        Case((60,), 0.95393),
    ),
    "flip rate": on_cases(
        "Ask the model before and after stripping, about the texts that stripping changes.",
        Case(
            (_loud, ["Go!", "Go.", "Go", "No, go!", "Why?", "So, no"]),
            0.4,
            {
                1 / 3: "Divide by the texts that stripping changes, not by all of them.",
                0.6: "That is the share that keeps its answer.",
                2: "That is the count of flips. Divide it by the texts that stripping changes.",
            },
        ),
        Case((_loud, ["Go!", "Go"]), 1),
    ),
    "blind spot": _blind_spot,
}


def check(exercise: str, answer: Any) -> CheckResult:
    """Check an answer to an exercise.

    Args:
        exercise: The exercise's name, as its notebook gives it.
        answer: Your function. None, or one that raises NotImplementedError, is no attempt.

    Returns:
        A sentence to display, with a hint if the answer is wrong. It is true only if it is right.
    """
    return run_checker(EXERCISES[choose("exercise", exercise, EXERCISES)], answer)
