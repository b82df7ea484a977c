"""The effect of each mark of one text, shaded or switched by hand."""

import re

import pandas as pd
import pytest

import grandma_lib as gl
from tests.audit.support import bang, shares


def test_blame_and_the_switches():
    text = "You <i>did</i>, this?!"
    blamed = gl.blame(shares, text)
    assert blamed.table["mark"].tolist() == [",", "?", "!"]
    assert blamed.table["effect"].tolist() == pytest.approx([0, 0, 0.7])
    assert "<i>" not in blamed._repr_html_() and gl.blame(bang, "none").table.empty
    widget = gl.switch_marks(bang, text)
    widget.switches.click(len(widget.switches.board.items) - 1)
    assert "flips from POSITIVE to NEGATIVE" in widget.answer.value
    assert "<i>" not in widget.answer.value
    widget = gl.switch_marks(lambda x: pd.DataFrame(shares(x), columns=["calm", "loud"]), text)
    for _ in range(2):
        widget.switches.click(len(widget.switches.board.items) - 1)
        assert re.findall("calm|loud", widget.answer.value.partition("<table")[2]) == [
            "calm",
            "loud",
        ]
    widget.text.value = " "
    assert "The model" not in widget.answer.value
    assert "? (+0.00)" in repr(blamed) and "(+0.70)</sub>" in blamed._repr_html_()
    with pytest.raises(gl.GrandmaError, match="over 1,000 marks"):
        gl.blame(bang, "a, " * 8000)
