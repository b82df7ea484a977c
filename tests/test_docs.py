"""Each figure that a page quotes from a published table is that table's."""

import re

import doc_tables
import pytest
from conftest import ROOT
from page_tables.cells import published

import grandma_lib as gl

PAGES = {
    path.stem: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if "<!-- end" in text])
def test_a_pages_tables_are_the_published_ones(page):
    assert doc_tables.filled(PAGES[page]) == PAGES[page], "Run: python scripts/doc_tables.py"


def test_a_changed_figure_would_be_caught():
    changed = PAGES["models"].replace("| ours | 21223 | 9", "| ours | 21223 | 8")
    assert doc_tables.filled(changed) == PAGES["models"] != changed


def parser_quotes():
    lost = published("parser_marks").query("parser == 'base'").set_index("removed")["lost"]
    return [
        f"costs `base` {lost['comma']:.1f} points; no other kind costs "
        f"more than {lost.drop(['all marks', 'comma']).max() + 1e-9:.1f}"
    ]


def readme_quotes():
    score = published("parser_scores").query("parser == 'base'").set_index("measure")["score"]
    task = published("addressee_task").query("training_rows == training_rows.max()")
    kept = task.query("condition == 'kept' and model != 'bag_of_words'")["accuracy"]
    best = published("05_designs").query("design == 'paraphrase'").nlargest(1, "share").iloc[0]
    return [
        f"F1 {score['F1 with marks']:.1f} with them and {score['F1 without marks']:.1f} without",
        f"reach {kept.min():.0%} to {kept.max():.0%}, and a stripped one stays at "
        f"{task['accuracy'][task['condition'] == 'stripped'].item():.0%}",
        f"{best.model}, does so for {best.share:.0%}",
        f"chance is {best.chance:.0%}",
    ]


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
        ("README", readme_quotes, "## What else was found(.*)## Documentation"),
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
