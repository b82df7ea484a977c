"""The figures' theme."""

import pandas as pd
import seaborn as sns
import seaborn.objects as so

from grandma_lib.show import theme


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
