"""The quick answer, on texts in which `!` alone tells joy from calm."""

import os
import random
import re
import shlex

import pandas as pd
import pytest
from conftest import dead_links, grandma

import grandma_lib as gl
from grandma_lib.batch.parameters import meant


def texts(rows=600, loud=True):
    draw = random.Random(0)
    ends = {"joy": "!" if loud else ".", "calm": ".", "<b>anger": " awful."}
    labels = draw.choices(list(ends if loud else ["calm", "<b>anger"]), k=rows)
    said = [
        f"Well, <i>dish {i} is{' here' * draw.randint(0, 3)}{ends[x]}" for i, x in enumerate(labels)
    ]
    return pd.DataFrame({"text": said, "label": labels})


@pytest.fixture(scope="module")
def report(own_cache):
    return gl.ask(texts(), workers=1)


def test_it_says_how_well_it_has_foretold_a_network_on_tasks_that_it_had_not_met(report):
    said = " ".join(report.reach.plain.split())
    assert "On 8 of 10 tasks" in said and "0.2 points too low, but up to 5.1 too high" in said


def test_it_names_the_mark_and_the_class_and_shows_the_users_texts(report):
    table = report.table.set_index("condition")
    assert report.score == "accuracy" and repr(report).startswith("Keep the punctuation.")
    assert 0.25 < table["low"]["stripped"] < table["difference"]["stripped"] < 0.4
    assert table["verdict"][["no_comma", "transcript"]].tolist() == ["equivalent", "helps"]
    assert "no_question" not in table.index
    by_class = report.by_class.set_index(["condition", "label"])["difference"]["stripped"]
    assert by_class["<b>anger"] == 0 and by_class["joy"] + by_class["calm"] == pytest.approx(
        1, abs=0.1
    )
    assert "more often misses" in repr(report.classes) and "dish" in repr(report.classes)
    assert re.search(r"given none, scores −\d.*hurts", repr(report.transcripts))


def test_one_mark_that_carries_the_gain_is_named():
    frame = texts()
    frame["text"] = frame["text"].str.removesuffix(".")
    said = repr(gl.ask(frame, workers=1).marks)
    assert said.startswith("The gain comes from exclamation marks.") and "! | joy | calm" in said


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
    assert page.index("Keep the punctuation") < page.index("<img") < page.index("Which marks")
    assert pd.read_csv(tmp_path / "ask_conditions.csv")["condition"][0] == "stripped"


@pytest.mark.slow
def test_the_command_prints_the_answer_with_no_download_and_its_page_is_a_report(tmp_path):
    texts().rename(columns={"label": "my mood"}).to_csv(tmp_path / "my file.csv", index=False)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "GRANDMA_CACHE": "cache"}
    done = grandma(
        "ask", "my file.csv", "--label", "my mood", cwd=tmp_path, env=os.environ | offline
    )
    assert done.returncode == 0 and done.stdout.startswith("Keep the punctuation."), done.stderr
    page = (tmp_path / "out/00_ask.html").read_text("utf-8").partition("</head>")[2]
    assert not [word for word in ("Exercise", "MELD", "gl.", "<i>") if word in page]
    assert "my file.csv" in page and dead_links(tmp_path / "out") == []
    command = re.search(r"grandma run 04[^<]*", page)[0].replace("&#x27;", "'")
    words = shlex.split(command)
    given = {
        name: meant(name, value) for name, value in zip(words[4:-2:3], words[5::3], strict=True)
    }
    assert given == {
        "rows": "all",
        "models": "bigru_attn",
        "corpus": "my file.csv",
        "label": "my mood",
    }
