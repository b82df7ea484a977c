"""With nothing but defaults, a verdict rests on what the models saw and learned."""

import random

import pandas as pd
import pytest

import grandma_lib as gl
from tests.support import corpus_of

WORDS = "the film was long and we left early because nobody could hear any of it".split()


def words(draw, count):
    return " ".join(draw.choices(WORDS, k=count))


def marks_add(corpus, model="bag_of_words", **settings):
    results = gl.contrasts(gl.sweep(corpus, model, workers=1, **settings))
    return results.iloc[0], repr(gl.verdict(results))


def test_the_last_mark_of_a_long_review_is_read_and_a_cut_is_said():
    draw = random.Random(0)
    texts = [f"So, {words(draw, draw.randint(135, 220))}{'?.'[i % 2]}" for i in range(600)]
    corpus = corpus_of(texts, list("ab") * 300)
    row, said = marks_add(corpus)
    assert row.verdict == "helps" and row.difference > 0.4 and "rests on" not in said
    row, said = marks_add(corpus, max_words=128)
    assert row.verdict.startswith("no verdict")
    assert "rests on the first 128 words (600 of the 600 texts have more)" in said


@pytest.mark.slow
def test_an_encoder_that_must_cut_says_so():
    texts = [f"So, {'word ' * 600 * (i < 2)}{i}{'?.'[i % 2]}" for i in range(40)]
    _, said = marks_add(corpus_of(texts, list("ab") * 20), "bert", profile="smoke")
    assert "subwords (2 of the 40 texts have more)" in said


def test_arms_with_the_same_input_get_no_verdict():
    raw = [f"Well, dish {i} is {'good!' if i % 2 else 'bad.'}" for i in range(100)]
    cleaned = corpus_of(list(map(gl.strip, raw)), list("ab") * 50, raw_text=raw)
    with pytest.raises(gl.GrandmaError, match="text='raw_text'"):
        gl.sweep(cleaned, "bag_of_words")
    runs = gl.sweep(
        corpus_of(raw, list("ab") * 50), "bag_of_words", ["kept", "no_colon"], workers=1
    )
    assert gl.contrasts(runs, 0.2, controls=True)["verdict"].tolist() == ["no verdict (same input)"]


def test_an_authors_habits_do_not_count_as_a_gain():
    draw = random.Random(0)
    marks = [a + b for a in ",;:!?(" for b in "¶†‡※⁂…—"][:40]
    users = [(f"u{i}", habit, draw.choice("ab")) for i, habit in enumerate(marks)]
    rows = [(f"{words(draw, 8)} {habit}", label, user) for user, habit, label in users * 25]
    frame = pd.DataFrame(rows, columns=["text", "label", "user_id"])
    grouped = gl.load_corpus(frame)
    row, said = marks_add(grouped)
    assert grouped.columns["group"] == "user_id" and "the same user_id" in said
    assert row.verdict != "helps" == marks_add(gl.load_corpus(frame, group="none"))[0].verdict


def test_where_one_class_dominates_balanced_accuracy_leads_and_a_weak_model_clears_nothing():
    draw = random.Random(0)
    labels = draw.choices("abcdefg", [85, *[2.5] * 6], k=2000)
    texts = [f"{words(draw, 8)}, {'wow' * (x == 'b' and draw.random() < 0.5)}." for x in labels]
    row, said = marks_add(corpus_of(texts, labels))
    assert row.score == "balanced_accuracy" and row.verdict == "no verdict (learned too little)"
    assert "14.3%" in said and "too small to matter" not in said


def test_marks_gain_nothing_merely_by_cutting_chinese_into_clauses():
    draw = random.Random(0)
    clauses = ["".join(draw.choices("我们今天去看电影吃饭", k=5)) for _ in range(400)]
    texts = [f"{clause}，{'好坏'[i % 2]}极了。" for i, clause in enumerate(clauses)]
    row, _ = marks_add(corpus_of(texts, list("ab") * 200))
    assert row.model_score == 1 and row.difference == 0


def test_two_kept_models_get_the_call_that_compares_them(reviews):
    runs = gl.sweep(reviews, ["tfidf", "bag_of_words"], "kept", 2, workers=1)
    with pytest.raises(gl.GrandmaError, match=r"gl.contrast\(runs, {'model': 'tfidf'"):
        gl.contrasts(runs)


def test_figures_and_the_probe_call_each_model_by_its_name(reviews):
    figure = gl.answer_figure(gl.contrasts(gl.sweep(reviews, "tfidf", splits=2, workers=1)))
    legend = [text.get_text() for text in figure.legends[0].get_texts()]
    assert "tfidf" in legend and "neural" not in str(legend)
    model = gl.train(reviews, "bigru", "no_comma", profile="smoke")
    assert set(gl.probe_items(model, gl.load_items()[:4])["model"]) == {"bigru, no_comma"}
    assert model.vectors("Great film!").shape == (1, 16) and len(model.read("Great film!")) == 1
    assert model.vectors([]).shape == (0, 16) and model.read([]) == []
