import pandas as pd
import pytest
import seaborn as sns
import seaborn.objects as so

import grandma_lib as gl
from grandma_lib.runtime.parameters import checked
from grandma_lib.show import page, theme
from grandma_lib.stats.words import signed

RISKY = ["<b>bold</b> & co", "$5 or $6 \\frac{", "=1+1", "@SUM(A1)", "-1"]


def test_text_stays_text_in_pages_figures_and_files(tmp_path):
    frame = pd.DataFrame({"text": RISKY, "label": RISKY[:1] * 2 + RISKY[1:2] * 3, "n": -0.5})
    shown = [
        page.table(frame),
        page.say(RISKY[0], RISKY[0]),
        page.shaded(RISKY, [1] * 5),
        gl.load_corpus(frame),
    ]
    for html in (item._repr_html_() for item in shown):
        assert "<b>bold" not in html and "&lt;b&gt;bold" in html and "mathjax_ignore" in html
    figure = theme.drawn(so.Plot(frame, x="n", y="text", color="label").add(so.Dot()))
    assert theme.png(figure).startswith(b"\x89PNG")
    assert not any(label.get_parse_math() for label in figure.axes[0].get_yticklabels())
    page.write_table(frame, tmp_path / "t.csv")
    assert list(pd.read_csv(tmp_path / "t.csv")["text"]) == [*RISKY[:2], "'=1+1", "'@SUM(A1)", "-1"]
    page.write_table(frame, tmp_path / "t.tex")
    assert r"\$5 or \$6 \textbackslash{}frac\{" in (tmp_path / "t.tex").read_text()


def test_a_legend_keeps_every_variable_that_a_plot_maps():
    frame = pd.DataFrame({"n": [1, 2], "model": ["gru", "bert"], "marks": ["kept", "stripped"]})
    plots = [
        so.Plot(frame, x="n", y="n", color="model", marker="marks").add(so.Dot()),
        sns.relplot(frame, x="n", y="n", hue="model", style="marks"),
    ]
    for plot in plots:
        [legend] = theme.drawn(plot).legends
        labels = [text.get_text() for text in legend.texts if text.get_text() not in frame]
        assert labels == ["gru", "bert", "kept", "stripped"]


def test_paths_mean_the_same_from_the_notebooks_folder(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "mine.csv").write_text("mine")
    for folder in (tmp_path, tmp_path / "notebooks"):
        monkeypatch.chdir(folder)
        assert (folder / checked({"corpus": "mine.csv"})["corpus"]).read_text() == "mine"


def test_a_forest_plot_shows_every_interval_whole_and_each_verdict():
    runs = gl.load_runs().query("corpus in ['MELD', 'SST, fine-tuned'] and model == 'bert+tree'")
    table = gl.contrasts(runs)
    axes = gl.forest(table).axes[0]
    assert axes.get_xlim()[1] > 100 * table["high"].max()
    verdicts = [label.get_text() for label in axes.child_axes[0].get_yticklabels()]
    assert verdicts == ["helps", "no verdict"]
    assert "MELD: bert+tree (63%; majority 47%)" in [text.get_text() for text in axes.texts]


def test_many_corpora_stand_under_their_headings_each_beside_its_own_gain():
    runs = gl.load_runs().query("corpus in ['SST', 'MELD', 'RT critics'] and model == 'bigru_attn'")
    table = gl.contrasts(runs, method="corrected")
    headings = {"SST": "Reviews", "MELD": "Emotions", "RT critics": "Reviews", "absent": "None"}
    axes = gl.answer_figure(table, headings=headings).axes[0]
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert labels == ["Reviews", "RT critics", "SST", "Emotions", "MELD"]
    beside = {labels[text.xy[1]]: text.get_text() for text in axes.texts}
    assert beside == {row.corpus: signed(row.difference) for row in table.itertuples()}
    with pytest.raises(gl.GrandmaError, match="none for 'MELD'"):
        gl.answer_figure(table, headings={"SST": "Reviews"})


def test_a_cell_may_hold_a_list():
    assert page.table(pd.DataFrame({"a": [[1, 2]]})).plain == "a\n[1, 2]"


def test_a_rounding_error_has_no_minus_sign():
    """The sign of a rounding error differs from one processor to another."""
    frame = pd.DataFrame({"difference": [3e-19, -3e-19, -0.0, -0.002]})
    assert page.table(frame).plain.split() == ["difference", "0.000", "0.000", "0.000", "-0.002"]
    assert signed(-3e-19) == signed(3e-19) == "+0.0"


def test_a_bound_just_below_zero_keeps_its_sign():
    assert (signed(-0.0003), signed(0.0003)) == ("−0.0", "+0.0")
