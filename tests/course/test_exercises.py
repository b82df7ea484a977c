"""The exercises' checkers."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import grandma_lib as gl
from tests.course.support import CHECK, NOTEBOOKS, PAIRS, code_of, tagged

[FLIPPED] = [c.source for c in NOTEBOOKS["07_audit"].cells if c.source.startswith("def flipped")]


def defined(name, code):
    namespace = {"gl": gl, "np": np}
    exec(FLIPPED.split("\n\n\n")[0], namespace)
    exec(code, namespace)
    return namespace[re.search(CHECK, PAIRS[name][0].source)[2]]


@pytest.mark.parametrize("name", PAIRS)
def test_a_stub_is_untried_and_its_solution_is_right(name):
    stub, solution = PAIRS[name]
    assert tagged(solution, "solution") and solution.source.endswith("</details>")
    untried = gl.check(name, defined(name, stub.source))
    right = gl.check(name, defined(name, code_of(solution)))
    assert (repr(untried), bool(untried)) == ("Not tried yet.", False)
    assert (repr(right), bool(right)) == ("Right.", True)
    assert defined(name, stub.source).__doc__
    for wrong in (object(), lambda *_: 0.123, lambda *_: None, lambda *_: 1 / 0):
        assert not gl.check(name, wrong) and repr(gl.check(name, wrong)).startswith("Not yet.")


@pytest.mark.parametrize(
    ("name", "answer", "hint"),
    [
        ("question rate", lambda x: sum(t.count("?") for t in x) / len(x), "not the marks"),
        ("question rate", lambda x: sum(t.endswith("?") for t in x) / len(x), "anywhere"),
        ("question rate", lambda x: 0.4, "Count the texts"),
        ("survivors", lambda: "It's well-made.", "removes ."),
        ("objects", lambda: "NP >> VP", "want a child"),
        ("objects", lambda: "VP < NP", "first label"),
        ("count phrases", lambda n, x: sum(c.label == x for c in n.children), "each child"),
        ("attention", lambda s, n: softmax(s), "still gets weight"),
        ("attention", lambda s, n: softmax(s) * (np.arange(len(s)) < n), "before you divide"),
        ("attention", lambda s, n: softmax(s * (np.arange(len(s)) < n)), "exp(0)"),
        ("majority", lambda a, b: b.count(a[0]) / len(b), "not the first"),
        ("majority", lambda a, b: max(map(a.count, a)) / len(a), "on the training labels"),
        ("standard error", lambda d, a, b: (1 / len(d) + b / a) * d.var(ddof=1), "square root"),
        ("standard error", lambda d, a, b: ((1 / len(d) + b / a) * d.var()) ** 0.5, "ddof=1"),
        ("standard error", lambda d, a, b: ((1 / 4 + a / b) * d.var(ddof=1)) ** 0.5, "upside down"),
        ("standard error", lambda d, a, b: d.std(ddof=1) / len(d) ** 0.5, "the plain"),
        (
            "standard error",
            lambda d, a, b: ((1 / 4 + b / a) * d.std(ddof=1)) ** 0.5,
            "variance, not",
        ),
        ("win rate", lambda a, b: (a > b).mean(), "not nothing"),
        ("own pair", lambda: ("The dog barks.", "The dog barks!"), "same phrases"),
        ("own pair", lambda: ("The dog barks.", "A dog barks."), "same words"),
        ("own pair", lambda: print("We ate.", "We, ate."), "`return`, not `print`"),
        ("attention", lambda s, n: softmax(s), "[0.125, 0.375, 0.5]"),
        ("any false alarm", lambda n: 0.05 * n, "do not add up"),
        ("flip rate", lambda ask, x: [ask(t) for t in x], "a list of texts"),
        (
            "blind spot",
            lambda x: [[c for c in t if c in "?,"] != [] for t in x],
            "Look for ? alone",
        ),
    ],
)
def test_a_likely_mistake_gets_its_own_hint(name, answer, hint):
    outcome = gl.check(name, answer)
    assert not outcome and hint in repr(outcome)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("question rate", lambda texts: pd.Series(texts).str.contains(r"\?").mean()),
        ("objects", lambda: "/^NP$/ [ > VP ]"),
        ("attention", lambda s, n: (*softmax(s[:n]), *[0] * (len(s) - n))),
        ("count phrases", lambda node, x: sum(span.node.label == x for span in node.spans())),
        ("survivors", "It's a well-made 3.5"),
        ("own pair", ("We ate. Anna Lee left.", "We ate Anna. Lee left.")),
    ],
)
def test_another_right_method_is_right(name, answer):
    assert gl.check(name, answer)
