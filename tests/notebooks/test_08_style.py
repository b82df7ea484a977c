"""The notebook 08_style, which compares sources by their marks and constructions."""

import numpy as np
import pandas as pd
import pytest

import grandma_lib as gl

FORMAL = "It rained on day {0}; we didn't go out. When it stopped,\nwe walked home."
CHATTY = "It rained on day {0}, we stayed in. Well, it was fun!"


def table_of(tmp_path, sources):
    rows = [(text, label) for label, texts in sources.items() for text in texts]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(tmp_path / "a.csv", index=False)
    return str(tmp_path / "a.csv")


def test_a_folder_of_long_files_is_compared_by_mark_and_construction(run_notebook, tmp_path):
    (tmp_path / "books").mkdir()
    for name, paragraph in {"formal": FORMAL, "chatty": CHATTY}.items():
        text = "\n\n".join(map(paragraph.format, range(60)))
        (tmp_path / "books" / f"{name}.txt").write_text(text)
    out = tmp_path / "out"
    variables, _ = run_notebook("08_style", corpus=str(tmp_path / "books"), out=str(out))

    usage = pd.read_csv(out / "tables/08_usage.csv")
    assert list(usage) == "label mark construction count per_1000_words low high".split()
    totals = usage.groupby(["label", "mark"])["count"].sum()
    assert totals["formal"].to_dict() == {
        "comma": 60,
        "exclamation": 0,
        "semicolon": 60,
        "stop": 120,
    }
    assert totals["chatty"].to_dict() == {
        "comma": 120,
        "exclamation": 60,
        "semicolon": 0,
        "stop": 60,
    }
    marks = pd.read_csv(out / "tables/08_marks.csv").set_index(["label", "mark"])
    assert marks["count"].to_dict() == totals.to_dict()

    usage = usage.set_index(["label", "mark", "construction"])
    linked = usage.loc["formal", "semicolon", "linked clauses"]
    assert linked["per_1000_words"] == pytest.approx(1000 / 15)  # "didn't" is one of 15 words
    assert linked["low"] < linked["per_1000_words"] < linked["high"]
    never = usage.loc["chatty", "semicolon", "linked clauses"]
    assert never["low"] == 0 < never["high"]

    most = variables["significant"].set_index(["mark", "construction"])["most"]
    assert (most["semicolon", "all"], most["comma", "splice"]) == ("formal", "chatty")
    examples = pd.read_csv(out / "tables/08_examples.csv")
    splices = examples[examples["difference"] == "comma (splice)"]
    assert len(splices) and splices["example"].str.contains("[,] we stayed", regex=False).all()
    assert {"08_marks.png", "08_usage.png"} <= {path.name for path in out.glob("figures/*")}


def test_intervals_cover_the_rate_when_marks_cluster_in_paragraphs(run_notebook, tmp_path):
    corpus = table_of(tmp_path, {name: [f"{name} {i}." for i in range(9)] for name in "ab"})
    variables, _ = run_notebook("08_style", until="def rates_of", corpus=corpus)
    generator = np.random.default_rng(0)
    words = pd.Series(generator.integers(10, 120, 300))
    habit = generator.gamma(0.5, 2, (300, 2000))  # a mean of 1, and very uneven
    counts = pd.DataFrame(generator.poisson(0.03 * words.to_numpy()[:, None] * habit))
    rates = variables["rates_of"](counts, words)
    assert 0.93 < ((rates["low"] < 30) & (rates["high"] > 30)).mean() < 0.97


def test_many_alike_sources_share_the_sample_and_show_no_difference(run_notebook, tmp_path):
    generator = np.random.default_rng(0)
    sources = {
        f"_${k} or $6": [f"Note {k} {i}{generator.choice(list('.!?'))}" for i in range(20 + k)]
        for k in range(25)
    }
    variables, _ = run_notebook(
        "08_style", until="significant = ", corpus=table_of(tmp_path, sources)
    )
    drawn = variables["paragraphs"]["label"].value_counts()
    assert set(drawn.index) == set(list(sources)[5:]) and set(drawn) == {10}
    assert variables["significant"].empty


def test_another_language_is_compared_by_its_marks_alone(run_notebook, tmp_path):
    texts = {"a": "Es regnet am Tag {}; wir bleiben.", "b": "Es regnet am Tag {}, wir bleiben."}
    sources = {label: list(map(text.format, range(40))) for label, text in texts.items()}
    variables, shown = run_notebook("08_style", corpus=table_of(tmp_path, sources), language="de")
    assert set(variables["usage"]["construction"]) == {"all"} and "English" in shown
    assert set(variables["significant"]["mark"]) == {"comma", "semicolon"}


def test_texts_with_no_marks_give_an_empty_table(run_notebook, tmp_path):
    corpus = table_of(tmp_path, {name: [f"text {name} {i}" for i in range(9)] for name in "ab"})
    run_notebook("08_style", corpus=corpus, out=str(tmp_path / "out"))
    assert pd.read_csv(tmp_path / "out/tables/08_usage.csv").empty


def test_one_source_is_refused(run_notebook, tmp_path):
    (tmp_path / "book.txt").write_text("\n\n".join(map(FORMAL.format, range(60))))
    with pytest.raises(gl.GrandmaError, match="two sources"):
        run_notebook("08_style", corpus=str(tmp_path / "book.txt"))
