"""What notebook 01 finds in corpora with known marks and groups."""

import warnings

import numpy as np
import pytest

from tests.notebooks.support import write_corpus


@pytest.fixture
def run_01(run_notebook, tmp_path):
    def run_01(texts, labels, **columns):
        corpus = write_corpus(tmp_path / "a.csv", texts, labels, **columns)
        return run_notebook("01_data", corpus=corpus, rows="all")

    return run_01


def test_it_finds_a_real_clue_and_draws_any_class(run_01):
    texts = [f"text {i}{'!' * (i % 10 == 0)}{',' * (i % 6 < 2)}" for i in range(400)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        variables, shown = run_01(texts, ["好", "$5 or $6 \\frac{"] * 200)
    assert variables["clues"] == ["exclamation"] and "20.0%" in shown
    assert not [warning for warning in caught if "missing from font" in str(warning.message)]


@pytest.mark.slow
def test_it_rarely_takes_chance_for_a_clue(run_01):
    generator = np.random.default_rng(0)
    has_mark = generator.random((200, 8)) < np.geomspace(0.9, 0.005, 8)
    marks = np.array(list(",.!?;:(—"))
    texts = [f"text {i} {' '.join(marks[row])}" for i, row in enumerate(has_mark)]
    labels = ["a"] * 97 + ["b"] * 97 + ["small"] * 6
    variables, _ = run_01(texts, labels)
    trials = [variables["gaps"](generator.permutation(labels)).max() for _ in range(400)]
    assert np.mean(trials > variables["cutoff"]) < 0.08


def test_texts_with_no_marks_lose_nothing(run_01):
    texts = [f"plain text {i}" for i in range(40)]
    variables, shown = run_01(texts, ["a", "b"] * 20)
    assert "0.0 marks" in shown and variables["clues"] == []


def test_shares_count_every_row_and_intervals_count_the_groups(run_01):
    author, line = np.divmod(np.arange(400), 20)
    label = np.where(author < 10, "a", "b")
    exclaims = np.isin(author, [0, 1, 2, 3, 4, 5, 10, 11, 12, 13])  # a habit of whole authors
    asks = (label == "a") & (line > 0)  # a real clue, which no author's first line shows
    texts = [f"text {i}{'!' * int(exclaims[i])}{' so?' * int(asks[i])}" for i in range(400)]
    variables, _ = run_01(texts, label, author=author)
    rates = variables["rates"].set_index(["mark", "label"])
    assert rates.loc[("question", "a"), "share"] == pytest.approx(0.95)
    habit = rates.loc[("exclamation", "a")]
    assert list(habit[["share", "texts", "effective_texts"]]) == pytest.approx([0.6, 200, 10])
    assert list(habit[["low", "high"]]) == pytest.approx([0.313, 0.832], abs=0.001)  # 6 of 10
    assert variables["clues"] == ["question"]
