"""Each figure that a page quotes from a published table is that table's."""

import re

import nbformat
import pytest
from publishing import doc_tables
from publishing.cells import published

import grandma_lib as gl
from tests.support import ROOT

PAGES = {
    path.stem: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if "<!-- end" in text])
def test_a_pages_tables_are_the_published_ones(page):
    assert doc_tables.filled(PAGES[page]) == PAGES[page], "Run: python scripts/publish.py --tables"


def test_a_changed_figure_would_be_caught():
    changed = PAGES["models"].replace("| ours | 21223 | 9", "| ours | 21223 | 8")
    assert doc_tables.filled(changed) == PAGES["models"] != changed


def parser_quotes():
    lost = published("parser_marks").query("parser == 'base'").set_index("removed")["lost"]
    return [
        f"costs `base` {lost['comma']:.1f} points; no other kind costs "
        f"more than {lost.drop(['all marks', 'comma']).max() + 1e-9:.1f}"
    ]


def test_the_readmes_figures_are_the_published_ones():
    parser = published("parser_scores").query("parser == 'base'").set_index("measure")["score"]
    task = published("addressee_task").query("training_rows == training_rows.max()")
    kept = task.query("condition == 'kept' and model != 'bag_of_words'")["accuracy"]
    stripped = task.query("condition == 'stripped'")["accuracy"].item()
    choice = published("probe_choice").query("kind == 'all'")
    encoders = published("probe_encoders").query("kind == 'all' and design == 'paraphrase'")
    shares = [kept.min(), kept.max(), stripped, choice["share"].max(), encoders["share"].max()]
    marks = published("construction_scores").query("trees == 'gold'")
    named_correctly = marks.query("label == predicted")["marks"].sum() / marks["marks"].sum()
    shares += [choice["chance"].max(), named_correctly]
    findings = re.search("(?s)## What else we found(.*)## Documentation", PAGES["README"])[1]
    assert re.findall(r"\d+\.\d+|\d+%", findings) == [
        f"{parser['F1 with marks']:.1f}",
        f"{parser['F1 without marks']:.1f}",
        *(f"{share:.0%}" for share in shares),
    ]


def test_the_figures_in_the_answer_of_05_are_the_published_ones():
    task = published("addressee_task").query("training_rows == 972 and condition == 'kept'")
    learned = task.query("model not in ['bert', 'bag_of_words']")["accuracy"].min()
    encoders = published("probe_encoders").query("kind == 'all' and design == 'paraphrase'")
    cells = nbformat.read(ROOT / "notebooks/05_grandma.ipynb", 4).cells
    [answer] = [cell.source for cell in cells if cell.source.startswith("## The answer")]
    assert {f"{learned:.0%}", f"{encoders['share'].max():.0%}"} <= set(re.findall(r"\d+%", answer))


def probe_quotes():
    items, pairs = gl.load_items(), gl.load_pairs()
    return [
        f"{len(items)} items in {items['frame'].nunique()} frames",
        f"holds {len(pairs)} model-labelled pairs",
    ]


# A page, its quotes, and a stretch of it in which no other figure may stand.
@pytest.mark.parametrize(
    ("page", "quotes", "stretch"),
    [
        ("parser", parser_quotes, "## Scores(.*)## Long"),
        ("probe", probe_quotes, "## Evidence that people made(.*)"),
    ],
)
def test_the_figures_in_a_pages_prose_are_the_published_ones(page, quotes, stretch):
    text = " ".join(doc_tables.prose(PAGES[page]).split())
    for quote in quotes():
        assert quote in text
        text = text.replace(quote, "")
    assert (
        re.findall(r"\d+\.\d+|\d+%", re.sub(r"95%|arXiv \S+", "", re.search(stretch, text)[1]))
        == []
    )


def test_every_link_between_the_pages_leads_somewhere():
    for name, text in PAGES.items():
        folder = ROOT if name.isupper() else ROOT / "docs"
        for file, anchor in re.findall(
            r"\]\((?!https:)([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```|`[^`]*`", "", text)
        ):
            target = folder / (file or f"{name}.md")
            assert target.exists(), (name, file)
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
            slugs = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
            assert anchor in slugs, (name, file, anchor)
