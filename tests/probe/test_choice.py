"""How the forced-choice probe scores functions whose behaviour is known."""

import random

import nbformat
import numpy as np
import pandas as pd
import pytest
from publishing.cells import published, shares

import grandma_lib as gl
from tests.support import ROOT

ITEMS = gl.load_items()
MEANINGS = dict(zip(ITEMS["a"], ITEMS["paraphrase_a"], strict=True))
MEANINGS |= dict(zip(ITEMS["b"], ITEMS["paraphrase_b"], strict=True))


def knows(questions):
    return [int(MEANINGS[sentence] == second) for sentence, _, second in questions]


def share(choose):
    return gl.probe_choice(choose, ITEMS)["share"].item()


def test_a_function_that_knows_the_meanings_gets_every_item():
    table = gl.probe_choice(knows)
    assert list(table) == list(gl.probe_items(lambda x: np.ones((len(x), 2)), ITEMS[:1]))
    row = table.iloc[0]
    assert (row["model"], row["items"], row["share"], row["chance"]) == ("knows", 192, 1, 0.25)
    assert share(lambda questions: np.array(knows(questions), dtype=bool)) == 1
    assert share(lambda questions: [1 - choice for choice in knows(questions)]) == 0


def test_each_question_is_asked_once_in_each_order():
    asked = []
    gl.probe_choice(lambda questions: asked.extend(questions) or knows(questions))
    assert len(asked) == len(set(asked)) == 4 * len(ITEMS)
    assert {(sentence, second, first) for sentence, first, second in asked} == set(asked)


def test_a_function_that_ignores_the_marks_or_goes_by_position_gets_nothing():
    assert share(lambda questions: [0] * len(questions)) == 0
    assert share(lambda questions: [first < second for _, first, second in questions]) == 0


def test_each_order_is_worth_half_an_item():
    def knows_in_one_order(questions):
        pairs = zip(questions, knows(questions), strict=True)
        return [choice if first < second else 0 for (_, first, second), choice in pairs]

    assert share(knows_in_one_order) == 0.5


@pytest.mark.parametrize("keeps_its_guess", [False, True])
def test_guessing_scores_chance_whether_or_not_the_guess_depends_on_the_order(keeps_its_guess):
    def guesser(seed):
        def guess(sentence, first, second):
            if keeps_its_guess:
                return (random.Random(f"{seed}{sentence}").random() < 0.5) == (first < second)
            return random.Random(f"{seed}{sentence}{first}").random() < 0.5

        return lambda questions: [guess(*question) for question in questions]

    assert np.mean([share(guesser(seed)) for seed in range(20)]) == pytest.approx(0.25, abs=0.02)


def test_scores_by_kind_and_on_a_users_own_items():
    negations = {*ITEMS.query("kind == 'negation'")[["a", "b"]].to_numpy().ravel()}

    def knows_negation(questions):
        pairs = zip(questions, knows(questions), strict=True)
        return [choice if question[0] in negations else 0 for question, choice in pairs]

    table = gl.probe_choice(knows_negation, by_kind=True)
    assert table["share"].tolist() == (table["kind"] == "negation").tolist()
    own = pd.concat([ITEMS[:2]] * 2).assign(frame=[1, 1, 2, 2])
    assert gl.probe_choice(knows, own)[["items", "frames", "share"]].iloc[0].tolist() == [4, 2, 1]


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        (lambda questions: [0], "1 answer for 768 questions"),
        (lambda questions: None, "1 answer for 768 questions"),
        (lambda questions: ["A"] * len(questions), "returned 'A'"),
        (lambda questions: [2] * len(questions), "returned 2"),
        (lambda questions: [0.7] * len(questions), "returned 0.7"),
        (lambda questions: np.eye(2)[knows(questions)], r"returned \["),
        ("google/flan-t5-base", "give a function"),
    ],
)
def test_anything_but_a_zero_or_one_for_each_question_is_refused(choose, message):
    with pytest.raises(gl.GrandmaError, match=message):
        gl.probe_choice(choose, ITEMS)


def test_the_manuals_table_is_the_published_one():
    page = (ROOT / "docs/probe.md").read_text("utf-8")
    table = published("probe_choice")
    assert " | ".join(table["model"].unique()) in page
    assert set(table["kind"]) == {"all", *ITEMS["kind"]}
    for kind, rows in table.groupby("kind"):
        assert " | ".join([kind, str(rows["items"].iloc[0]), *shares(rows)]) in page


def test_the_notebook_quotes_the_published_scores():
    cells = nbformat.read(ROOT / "notebooks/05_grandma.ipynb", 4).cells
    prose = [cell.source for cell in cells if cell.cell_type == "markdown"]
    [answer] = [text for text in prose if text.startswith("## The answer")]
    [kinds] = [text for text in prose if text.startswith("## Going further")]
    table = published("probe_choice")
    assert all(f" {score:.0%}" in answer for score in table.query("kind == 'all'")["share"])
    nli = table.query("model == 'bart-large-mnli'").set_index("kind")["share"]
    assert f" {nli['restrictive or not']:.0%}" in kinds and nli["question or statement"] == 1
