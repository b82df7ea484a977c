"""Users' text and numbers in pages, figures and files."""

import pandas as pd
import seaborn.objects as so

import grandma_lib as gl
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


def test_a_cell_may_hold_a_list():
    assert page.table(pd.DataFrame({"a": [[1, 2]]})).plain == "a\n[1, 2]"


def test_a_rounding_error_has_no_minus_sign():
    """The sign of a rounding error differs from one processor to another."""
    frame = pd.DataFrame({"difference": [3e-19, -3e-19, -0.0, -0.002]})
    assert page.table(frame).plain.split() == ["difference", "0.000", "0.000", "0.000", "-0.002"]
    assert signed(-3e-19) == signed(3e-19) == "+0.0"


def test_a_bound_just_below_zero_keeps_its_sign():
    assert (signed(-0.0003), signed(0.0003)) == ("−0.0", "+0.0")
