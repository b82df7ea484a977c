"""Notebook 06 shows stored comparisons only if they are the ones that were asked for."""

import pandas as pd
import pytest

import grandma_lib as gl
from tests.support import ROOT


@pytest.mark.parametrize("change", [{"margin": 0.05}, {"score": "macro_f1"}])
def test_another_margin_or_score_gives_new_comparisons(change, run_notebook, monkeypatch):
    runs = gl.load_runs(ROOT / "figures/study/yelp_runs.csv")
    monkeypatch.setattr(gl, "load_runs", lambda: runs)  # the whole study would be slow
    variables, _ = run_notebook("06_study", "uses_defaults = ", **change)
    pd.testing.assert_frame_equal(variables["results"], gl.in_families(runs, **change))
