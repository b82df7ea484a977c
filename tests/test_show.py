import base64
import re

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.parsing import dependencies
from grandma_lib.show import figures, page
from grandma_lib.show.notebook import checked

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
    figure = figures.intervals(frame, "n", "text", RISKY[1], "axis", hue="label")
    assert figures.png(figure).startswith(b"\x89PNG")
    assert not any(label.get_parse_math() for label in figure.axes[0].get_yticklabels())
    page.write_table(frame, tmp_path / "t.csv")
    assert list(pd.read_csv(tmp_path / "t.csv")["text"]) == [*RISKY[:2], "'=1+1", "'@SUM(A1)", "-1"]
    page.write_table(frame, tmp_path / "t.tex")
    assert r"\$5 or \$6 \textbackslash{}frac\{" in (tmp_path / "t.tex").read_text()


def test_paths_mean_the_same_from_the_notebooks_folder(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "mine.csv").write_text("mine")
    for folder in (tmp_path, tmp_path / "notebooks"):
        monkeypatch.chdir(folder)
        assert (folder / checked({"corpus": "mine.csv"})["corpus"]).read_text() == "mine"


def test_switches_change_the_tree():
    explorer = gl.explore("Let's eat grandma!")
    assert "The phrases are the same" in explorer.picture.value
    explorer.switches.click(2)
    assert explorer.shown.summary == "grandma: object of eat -> vocative"
    assert (
        "<title>NP-VOC: vocative" in explorer.picture.value
        and "confidence" in explorer.picture.value
    )
    explorer.switches.click(3)
    explorer.switches.click(4)
    assert explorer.shown.b.tokens() == ["Let", "'s", "eat", "grandma"]


@pytest.mark.parametrize("text", ["A <b> & c.", "", "..."])
def test_every_view_and_export_keeps_text_as_text(text):
    explorer = gl.explore(text)
    for view in explorer.view.options:
        explorer.view.value = view
        html = re.sub(r"<p[^>]*><b>", "", explorer.picture.value)
        assert "<b>" not in html and " & " not in html and ">&<" not in html
        if "<" in text and (view != "Dependencies" or dependencies.model_version()):
            assert "&lt;b&gt;" in html
    explorer.export.click()
    svg, png, latex, penn = map(
        base64.b64decode, re.findall(r'base64,([^"]+)', explorer.links.value)
    )
    assert (svg[:4], png[:4], latex[:7]) == (b"<svg", b"\x89PNG", b"\\begin{")
    assert gl.read_tree(penn.decode()) == explorer.shown


def test_forcing_and_correcting_by_hand(monkeypatch):
    explorer = gl.explore("The dog saw the cat.")
    explorer.view.value = "Force a bracket"
    explorer.last.value, explorer.first.value = 2, 1
    assert re.search(r"forced: [1-9][\d.]* log-odds worse", explorer.picture.value)
    explorer.view.value = "Brackets"
    explorer.brackets.value = explorer.brackets.value.replace("VP", "MINE")
    assert ">MINE<" in explorer.picture.value
    explorer.brackets.value += ")"
    assert "closes nothing" in explorer.picture.value
    monkeypatch.setattr("grandma_lib.show.explorer.MAX_TOKENS", 3)
    explorer.text.value = "Too many words here."
    assert "5 tokens are too many" in explorer.picture.value and not explorer.brackets.value


def test_browsing_a_corpus(tmp_path):
    (tmp_path / "texts.txt").write_text("The dog barks.\nLet's eat, grandma!\n")
    explorer = gl.explore()
    browser = explorer.browser

    def press(button, query=""):
        browser.query.value = query
        browser.buttons[button].click()
        return browser.status.value + browser.results.value

    assert "No corpus is open" in press("Next")
    browser.path.value = str(tmp_path / "texts.txt")
    assert "2 texts" in press("Open") and explorer.text.value == "The dog barks."
    press("Next")
    assert explorer.text.value == "Let's eat, grandma!"
    assert "1 found" in press("Search (tgrep)", "NP-VOC")
    assert "not a tgrep pattern" in press("Search (tgrep)", "(")
    assert "NP-VOC" in press("Concordance", ",")
    assert "vocative -&gt; object of eat" in press("Most changed")


def test_a_forest_plot_cuts_only_an_outlying_interval_and_says_so():
    rows = [("a", 10, 0.01, -0.02, 0.04)] * 3 + [
        ("b", 3, 0.0, -0.6, 0.6),
        ("c", 1, 0.3, None, None),
    ]
    table = pd.DataFrame(rows, columns=["model", "splits", "difference", "low", "high"])
    table = table.assign(corpus="mine", adding="marks", verdict="inconclusive")

    def drawn(contrasts):
        figure = figures.forest(contrasts, 0.01, "Title")
        return figure.axes[0], [text.get_text() for text in figure.legends[0].get_texts()]

    axes, legend = drawn(table)
    assert 30 < axes.get_xlim()[1] < 60 and "high end is off the plot" in legend
    verdicts = [label.get_text() for label in axes.child_axes[0].get_yticklabels()]
    assert verdicts[2:] == ["inconclusive", "inconclusive (3 splits)", "inconclusive"]
    assert drawn(table[:3])[1] == ["too small to matter: ±1"]
