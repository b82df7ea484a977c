"""How a change of punctuation moves the odds of each phrase."""

import numpy as np
import pytest

import grandma_lib as gl


def test_odds_show_what_a_mark_moves():
    a = "The panda eats shoots and leaves."
    b = "The panda eats, shoots and leaves."
    odds = gl.odds(a, b)
    top = odds.table.iloc[0]
    assert (top.label, top.words, top.start, top.end) == ("NP", "shoots and leaves", 3, 6)
    assert top.before > 0.9 > 0.1 > top.after and odds.noticed and "falls" in odds.summary
    assert top.gain == pytest.approx(np.log(top.after / (1 - top.after) * (1 / top.before - 1)))
    assert gl.odds(b, a).table["gain"][0] == pytest.approx(-top.gain)
    assert "hardly notices" in gl.odds(a, a).summary and not gl.odds("", "").noticed
    with pytest.raises(gl.GrandmaError, match="differ in their words"):
        gl.odds(a, "The panda eats.")
