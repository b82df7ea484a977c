"""What an audit's summary, figure and page say."""

import re

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.stats.words import MANY_COMPARISONS
from tests.audit.support import CORPUS, TEXTS, bang


def test_the_page_shows_each_flipped_text_once_and_no_empty_list(tmp_path, no_figure):
    page = gl.audit(bang, TEXTS[:20] * 2).save(tmp_path).read_text("utf-8")
    examples = re.findall("<li>(.*?)<br>", page.partition("<ol>")[2])
    originals = [re.sub("<ins>.*?</ins>|</?del>", "", example) for example in examples]
    flipped = gl.audit(bang, TEXTS[:20]).flips["text"]
    assert sorted(originals) == sorted(set(flipped)) and len(flipped) > len(originals)
    page = gl.audit(lambda texts: ["a"] * len(texts), TEXTS).save(tmp_path).read_text("utf-8")
    assert "0 of 0" not in page and "<ol>" not in page


def test_the_headline_the_figure_and_the_table_give_one_result(tmp_path):
    report = gl.audit(bang, CORPUS)
    title = " ".join(report.figure().get_suptitle().split())
    assert "100 of 200" in title and repr(report).startswith(title)
    html = report._repr_html_()
    assert "data:image/png" in html and html in report.save(tmp_path).read_text("utf-8")
    row = report.row("stripped")
    assert (row.flips, row.changed, row.score, row.model_score) == (100, 200, "accuracy", 1)
    assert report.table[["low", "high"]].abs().max(axis=None) <= 1


def test_a_headline_of_no_flips_names_the_change_that_has_some():
    report = gl.audit(lambda texts: [" ," in text for text in texts], TEXTS)
    assert re.search("0 of 200.*space before marks.*200 of 200", repr(report).splitlines()[0])


def test_a_missing_verdict_is_explained_once(no_figure):
    report = gl.audit(lambda texts: ["positive"] * len(texts), CORPUS)
    assert (report.table["verdict"] == Verdict.LEARNED_LITTLE).sum() > 3
    assert report._repr_html_().count(Verdict.LEARNED_LITTLE.reason) == 1


@pytest.mark.slow
def test_the_notebook_counts_flips_when_the_labels_are_not_the_models(run_notebook, tmp_path):
    CORPUS.frame.assign(label=["web", "app"] * 100).to_csv(tmp_path / "a.csv", index=False)
    variables, _ = run_notebook(
        "07_audit", until="report = ", model=bang, corpus=str(tmp_path / "a.csv"), rows="all"
    )
    assert (variables["report"].row("stripped").flips, variables["report"].accuracy) == (100, None)


def test_the_summary_names_the_change_that_leads_the_figure():
    texts = [f"Well, line {i}{'?' if i < 5 else ''}" for i in range(95)]

    def model(texts):
        return ["?" in text or bool(re.search(r",.* [1-6]0", text)) for text in texts]

    report = gl.audit(model, texts)
    names = [label.get_text() for label in report.figure().axes[0].get_yticklabels()]
    assert names[0] == "question marks removed\n5 of 5" and "5 of 5 texts" in repr(report)
    assert len(names) <= 9 and "_" not in "".join(names)
    assert report.figure().axes[0].get_xlim()[1] < 1  # five texts do not set the scale

    bare = gl.audit(lambda x: [text.endswith(".") for text in x], ["go home", "stay here"])
    assert bare.table["flip_rate"].isna()[0] and "closing stop added" in repr(bare)


def test_a_sure_but_tiny_loss_is_too_little_to_matter_and_an_open_one_has_its_reason():
    def cost(size, every, margin):
        texts = [f"{'bad' if i % 2 else 'good'} {i}{'!.'[i % every > 0]}" for i in range(size)]
        labels = ["up", "down"] * (size // 2)
        corpus = gl.Corpus("mine", pd.DataFrame({"text": texts, "label": labels}))

        def model(texts):
            numbers = [int(re.search(r"\d+", text)[0]) for text in texts]
            pairs = zip(numbers, texts, strict=True)
            return [
                "down" if i % 2 or (i % every == 0 and "!" not in x) else "up" for i, x in pairs
            ]

        return repr(gl.audit(model, corpus, margin=margin))

    assert "hurts, but too little to matter" in cost(600, 30, 0.1)
    assert f"inconclusive. {MANY_COMPARISONS}" in cost(100, 14, 0.01)
