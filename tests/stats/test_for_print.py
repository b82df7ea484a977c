"""The table of results and the figures, as a paper needs them."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import grandma_lib as gl
from tests.support import compiled, published_runs


def test_the_results_table_marks_a_cell_that_has_fewer_splits():
    runs = published_runs().query("corpus == 'SST' and model in ['bigru', 'bert']")
    assert "*" not in gl.results_table(runs).to_csv()
    uneven = runs.query("condition == 'kept' and (model == 'bigru' or split < 5)")
    cells = gl.results_table(uneven).set_index("model")["SST"]
    assert cells["bert"].endswith("*") and not cells["bigru"].endswith("*")
    assert cells["(splits of a cell with *)"] == "5"


def test_the_results_table_gives_each_interval_and_the_settings_that_differ(tmp_path):
    runs = published_runs().query("corpus in ['SST', 'RT critics']")
    runs = runs.query("model in ['bigru_attn', 'bert']")
    table = gl.results_table(runs)
    cells = table.set_index(["model", "condition"])
    row = gl.summary(runs).query("corpus == 'SST' and model == 'bert'").iloc[0]
    half_width = 100 * (row.high - row.accuracy)
    assert cells.loc["bert", "kept"].tolist() == ["not run", f"85.5 ± {half_width:.1f}"]
    assert cells.loc["(text_size)", ""].tolist() == ["64", "256"]
    assert "(seed)" not in set(table["model"])
    gl.export(table, tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv", keep_default_na=False).equals(table)
    gl.export(table, tmp_path / "table.tex")
    assert "Overfull" not in compiled(tmp_path, r"\input{table}")


@pytest.mark.parametrize("draw", [gl.answer_figure, gl.forest])
def test_a_figure_follows_the_users_style_and_fits_a_column(draw, tmp_path):
    runs = published_runs().query(
        "corpus in ['MELD', 'Rotten Tomatoes'] and not model.str.contains('bert')"
    )
    results = gl.contrasts(runs, method="corrected")
    with mpl.rc_context({"figure.figsize": (3.3, 3), "font.family": "serif", "axes.grid": True}):
        figure = draw(results)
        for ending, start in {"pdf": b"%PDF", "svg": b"<?xml", "png": b"\x89PNG"}.items():
            gl.export(figure, tmp_path / f"a.{ending}")
            assert (tmp_path / f"a.{ending}").read_bytes().startswith(start)
    texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
    assert {text.get_fontfamily()[0] for text in texts} == {"serif"}
    assert min(text.get_fontsize() for text in texts) >= 7
    assert figure.get_figwidth() == 3.3 and np.ptp(figure.get_tightbbox().intervalx) <= 3.3


def test_the_results_table_shows_a_setting_that_only_one_column_has_changed(reviews):
    runs = [gl.sweep(reviews, "majority", "kept", 2, workers=1, warmup_steps=n) for n in (0, 7)]
    table = gl.results_table(pd.concat(runs)).set_index("model").drop(columns="condition")
    assert table.loc["(warmup_steps)"].tolist() == ["0", "7"]
