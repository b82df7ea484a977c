"""Notebook 01 counts every row of a corpus with groups, and allows for the groups."""

import numpy as np
import pandas as pd
import pytest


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
