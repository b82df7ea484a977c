"""The quick answer, on texts in which `!` alone tells joy from calm."""

import html
import os
import random
import re
import shlex
from dataclasses import replace

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.stats.words import MANY_COMPARISONS, points
from tests.support import dead_links, grandma


def texts(rows=600, loud=True):
    draw = random.Random(0)
    ends = {"joy": "!" if loud else ".", "calm": ".", "<b>anger": " awful."}
    labels = draw.choices(list(ends if loud else ["calm", "<b>anger"]), k=rows)
    lines = [
        f"Well, <i>dish {i} is{' here' * draw.randint(0, 3)}{ends[x]}" for i, x in enumerate(labels)
    ]
    return pd.DataFrame({"text": lines, "label": labels})


@pytest.fixture(scope="module")
def report(own_cache):
    return gl.ask(texts(), workers=1)


def headline(shown):
    return re.search("<b>(.*?)</b>", shown.html)[1]


def news(rows, draw):
    """Two classes that their words tell apart, with commas and stops that tell nothing."""
    labels = draw.choices(["sport", "business"], k=rows)
    words = "the a new old big local first last long short early late".split()
    lines = [f"{' '.join(draw.choices(words, k=6))}, {label} today." for label in labels]
    return pd.DataFrame({"text": lines, "label": labels})


def test_it_says_how_well_it_predicted_a_network_on_new_tasks(report):
    assert re.findall(r"\d+", headline(report.against_a_network)) == ["8", "10"]
    assert "0.2" in report.against_a_network.plain and "5.1" in report.against_a_network.plain


def test_the_answer_starts_with_the_columns_and_the_rows_left_out():
    frame = texts(200).set_axis(["review", "mood"], axis=1)
    frame.loc[0, "mood"] = "jyo"
    report = gl.ask(frame, splits=2, workers=1)
    first_line = repr(report).splitlines()[0]
    assert all(part in first_line for part in ("'review'", "'mood'", "no group", "1 row"))
    page = report._repr_html_()
    assert page.index("mood") < page.index("<b>") and page.count("Left out 1 row") == 1
    assert len(report.corpus) == 199
    assert report.by_class[["low", "high"]].abs().max().max() <= 1


def test_the_text_the_figure_and_the_table_give_one_sign_and_one_verdict(report):
    axes = report.figure().axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    words = [label.get_text() for label in axes.child_axes[0].get_yticklabels()]
    assert list(axes.lines[-3].get_xdata()) == pytest.approx(list(100 * report.table["difference"]))
    lines = f"{report.marks}\n{report.transcripts}".lower().splitlines()
    for row, name, word in list(zip(report.table.itertuples(), names, words, strict=True))[1:]:
        [line] = [line for line in lines if line.startswith(f"{name}: ") or f"“{name}”" in line]
        assert f": {points(row.difference)} (" in line and f"), {word}" in line
        assert word.startswith("helps") == (row.verdict == "helps")


def test_an_interval_that_excludes_zero_with_no_effect_gets_its_reason(report):
    results = report._findings.results.copy()
    doubtful = {"low": 0.001, "high": 0.05, "verdict": "inconclusive", "within_margin": False}
    results.loc[results["condition"] == "mixed", list(doubtful)] = list(doubtful.values())
    changed = replace(report, _findings=replace(report._findings, results=results))
    assert MANY_COMPARISONS in changed.transcripts.plain
    assert MANY_COMPARISONS not in report.transcripts.plain


@pytest.mark.parametrize(("leftover", "every"), [(" ”", 12), (" — so", 2)])
def test_texts_that_were_already_cleaned_are_called_so(leftover, every):
    frame = news(1500, random.Random(0))
    frame["text"] = frame["text"].str.replace("[,.]", "", regex=True)
    frame.loc[::every, "text"] += leftover
    report = gl.ask(frame, workers=1)
    assert report.table["verdict"][0] == "equivalent"
    assert "already gone" in headline(report.summary)
    assert "matter" not in report.summary.plain + report.figure().get_suptitle()


def test_a_small_class_that_needs_the_marks_is_named_in_the_headline():
    frame = news(3000, random.Random(0))
    frame.loc[:39, "label"] = "question"
    frame.loc[:39, "text"] = frame["text"].str.replace(".", "?")
    report = gl.ask(frame, margin=0.03, workers=1)
    assert report.table["within_margin"][0]
    assert report.by_class.query("condition == 'stripped'")["difference"].max() > 0.9
    assert "question" in headline(report.summary) and "no difference" not in repr(report)


@pytest.mark.parametrize("classes", ["ab", "abcd"])
def test_a_source_that_has_lost_its_final_stop_is_noticed(classes):
    frame = news(400, random.Random(0))
    frame["text"] = "It was so. " + frame["text"]
    frame["label"] = list(classes) * (400 // len(classes))
    second_source = frame["label"].isin(["b", "d"])
    frame.loc[second_source, "text"] = frame["text"].str.removesuffix(".")
    report = gl.ask(frame, splits=2, workers=1)
    giveaway = report._findings.giveaway
    assert giveaway.habit == ("stop", True) and {giveaway.share, giveaway.share_of_others} == {0, 1}
    assert "gives the label away" in headline(report.summary)


def test_a_model_that_learns_nothing_is_explained_once():
    frame = news(300, random.Random(0))
    frame["label"] = random.Random(1).choices("ab", k=300)
    report = gl.ask(frame, splits=2, workers=1)
    assert set(report.table["verdict"]) == {Verdict.LEARNED_LITTLE}
    page = html.unescape(report._repr_html_())
    assert page.count(Verdict.LEARNED_LITTLE.reason) == 1 and "epochs" not in page


def test_too_many_classes_are_refused_before_any_training(empty_cache):
    frame = news(1005, random.Random(0)).assign(label=[f"class {i % 201}" for i in range(1005)])
    with pytest.raises(gl.GrandmaError, match="201 classes.* 200"):
        gl.ask(frame)
    assert not list(empty_cache.glob("runs/*"))


def test_it_names_the_mark_and_the_class_and_shows_the_users_texts(report):
    table = report.table.set_index("condition")
    assert report.score == "accuracy" and headline(report.summary).startswith("Keep")
    assert 0.25 < table["low"]["stripped"] < table["difference"]["stripped"] < 0.4
    assert table["verdict"][["no_comma", "transcript"]].tolist() == ["equivalent", "helps"]
    assert "no_question" not in table.index
    by_class = report.by_class.set_index(["condition", "label"])["difference"]["stripped"]
    assert by_class["<b>anger"] == 0 and by_class["joy"] + by_class["calm"] == pytest.approx(
        1, abs=0.1
    )
    assert "more often misses" in repr(report.classes) and "dish" in repr(report.classes)
    assert "worse" in headline(report.transcripts)


def test_one_mark_that_carries_the_gain_is_named():
    frame = texts()
    frame["text"] = frame["text"].str.removesuffix(".")
    marks = repr(gl.ask(frame, workers=1).marks)
    assert marks.startswith("Exclamation marks") and "! | joy | calm" in marks


def test_where_marks_do_nothing_it_says_so_and_a_dominant_class_changes_the_score():
    frame = texts(1500, loud=False)
    rare = frame[(frame["label"] == "calm") | (frame.index % 4 == 0)]
    report = gl.ask(rare, workers=1)
    assert report.score == "balanced_accuracy" and "no difference that matters" in repr(report)
    assert repr(report.marks).startswith("No single") and repr(report.classes).startswith(
        "No class"
    )


def test_the_saved_page_keeps_text_as_text_and_holds_no_result_of_ours(report, tmp_path):
    page = report.save(tmp_path).read_text("utf-8")
    assert page.count("<img") == 1 and "600 rows" in page and "MELD" not in page
    assert "&lt;i&gt;dish" in page and "<i>" not in page and "<b>anger" not in page
    assert page.index("Keep the punctuation") < page.index("<img") < page.index("<h2>")
    assert report.details().html in page
    assert pd.read_csv(tmp_path / "ask_conditions.csv")["condition"][0] == "stripped"


@pytest.mark.slow
def test_the_command_prints_the_answer_with_no_download_and_its_page_is_a_report(tmp_path):
    texts(200).rename(columns={"label": "my mood"}).to_csv(tmp_path / "my file.csv", index=False)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "GRANDMA_CACHE": "cache"}
    done = grandma(
        "ask", "my file.csv", "--label", "my mood", cwd=tmp_path, env=os.environ | offline
    )
    assert done.returncode == 0 and "Keep the punctuation." in done.stdout, done.stderr
    assert "'my mood'" in done.stdout.splitlines()[0]
    page = (tmp_path / "out/00_ask.html").read_text("utf-8").partition("</head>")[2]
    assert not [word for word in ("Exercise", "MELD", "gl.", "<i>") if word in page]
    assert "my file.csv" in page and dead_links(tmp_path / "out") == []
    command = re.search(r"grandma run 04[^<]*", page)[0].replace("&#x27;", "'")
    words = shlex.split(command)
    given = dict(zip(words[4:-2:3], words[5::3], strict=True))
    assert given == {
        "rows": "all",
        "models": "bigru_attn",
        "corpus": "my file.csv",
        "label": "my mood",
    }
