"""What notebook 01 finds in corpora with known marks and groups."""

import warnings

import numpy as np
import pandas as pd
import pytest


def saved(path, texts, labels, **columns):
    pd.DataFrame({"text": texts, "label": labels, **columns}).to_csv(path, index=False)
    return {"corpus": str(path), "rows": "all"}


def test_it_finds_a_real_clue_and_draws_any_class(run_notebook, tmp_path):
    texts = [f"text {i}{'!' * (i % 10 == 0)}{',' * (i % 6 < 2)}" for i in range(400)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        given = saved(tmp_path / "a.csv", texts, ["好", "$5 or $6 \\frac{"] * 200)
        variables, said = run_notebook("01_data", **given)
    assert variables["clues"] == ["exclamation"] and "20.0%" in said
    assert not [one for one in caught if "missing from font" in str(one.message)]


@pytest.mark.slow
def test_it_rarely_takes_chance_for_a_clue(run_notebook, tmp_path):
    generator = np.random.default_rng(0)
    held = generator.random((200, 8)) < np.geomspace(0.9, 0.005, 8)
    texts = [f"text {i} {' '.join(np.array(list(',.!?;:(—'))[row])}" for i, row in enumerate(held)]
    labels = ["a"] * 97 + ["b"] * 97 + ["small"] * 6
    variables, _ = run_notebook("01_data", **saved(tmp_path / "a.csv", texts, labels))
    trials = [variables["gaps"](generator.permutation(labels)).max() for _ in range(400)]
    assert np.mean(trials > variables["cutoff"]) < 0.08


def test_texts_with_no_marks_lose_nothing(run_notebook, tmp_path):
    texts = [f"plain text {i}" for i in range(40)]
    variables, said = run_notebook("01_data", **saved(tmp_path / "a.csv", texts, ["a", "b"] * 20))
    assert "0.0 marks" in said and variables["clues"] == []


def test_shares_count_every_row_and_intervals_count_the_groups(run_notebook, tmp_path):
    author, line = np.divmod(np.arange(400), 20)
    label = np.where(author < 10, "a", "b")
    exclaims = np.isin(author, [0, 1, 2, 3, 4, 5, 10, 11, 12, 13])  # a habit of whole authors
    asks = (label == "a") & (line > 0)  # a real clue, which no author's first line shows
    texts = [f"text {i}{'!' * int(exclaims[i])}{' so?' * int(asks[i])}" for i in range(400)]
    pd.DataFrame({"text": texts, "label": label, "author": author}).to_csv(tmp_path / "a.csv")
    variables, _ = run_notebook("01_data", corpus=str(tmp_path / "a.csv"), rows="all")
    rates = variables["rates"].set_index(["mark", "label"])
    assert rates.loc[("question", "a"), "share"] == pytest.approx(0.95)
    habit = rates.loc[("exclamation", "a")]
    assert list(habit[["share", "texts", "effective_texts"]]) == pytest.approx([0.6, 200, 10])
    assert list(habit[["low", "high"]]) == pytest.approx([0.313, 0.832], abs=0.001)  # 6 of 10
    assert variables["clues"] == ["question"]
