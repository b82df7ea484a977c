"""The forest plot and the answer figure, drawn from the published runs."""

import pytest

import grandma_lib as gl
from grandma_lib.stats.words import signed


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
