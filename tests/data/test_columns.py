"""The rules that find the text, label and group columns, the header, and the rows to leave out."""

import json

import numpy as np
import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.data import sources
from grandma_lib.data.loading import load_audited
from tests.data.support import labelled

N = 240
ROW = np.arange(N)
TEXTS = [f"Well, this is what I thought of film number {i}, more or less." for i in ROW]
MOODS = ["good", "bad"] * (N // 2)
TITLES = [f"Film review {chr(97 + i % 26)}{i}" for i in ROW]


def read(**columns):
    return gl.load_corpus(pd.DataFrame(columns))


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return saved


@pytest.mark.parametrize("name", ["Comments", "What did you think?"])
@pytest.mark.parametrize(
    "other",
    [
        [f"Tue Feb {i % 28} 11:35:{i % 60} +0000 2015" for i in ROW],
        [f"Ann Marie Smith{i}" for i in ROW],
        [f"Town{i}, New York" for i in ROW],
    ],
)
def test_the_text_is_the_column_with_the_most_words(name, other):
    corpus = read(other=other, **{name: TEXTS}, sentiment=MOODS)
    assert list(corpus.frame["text"]) == TEXTS


@pytest.mark.parametrize(
    "columns", [{"Review": TITLES, "Summary": TEXTS}, {"before": TEXTS, "after": TEXTS}]
)
def test_an_unclear_text_column_is_a_question_with_examples(columns):
    with pytest.raises(gl.GrandmaError, match="text='") as refusal:
        read(**columns, label=MOODS)
    for name, cells in columns.items():
        assert all(shown in str(refusal.value) for shown in (name, cells[0][:30], cells[1][-9:]))


def test_a_column_called_text_needs_no_words():
    assert read(text=TITLES, body=TEXTS, label=MOODS).columns["text"] == "text"


@pytest.mark.parametrize(
    ("label", "classes", "rival"),
    [
        ("intent", 120, "channel"),
        ("intent", 150, "channel"),
        ("rating", 5, "verified"),
        ("target", 2, "keyword"),
        ("Sentiment", 3, "annotator"),
        ("label", 3, "sentiment"),
    ],
)
def test_the_label_is_the_familiar_column_of_classes(label, classes, rival):
    corpus = read(utterance=TEXTS, **{rival: MOODS, label: [f"c{i % classes}" for i in ROW]})
    assert (corpus.columns["label"], len(corpus.classes)) == (label, classes)


@pytest.mark.parametrize("rivals", [("gold", "predicted_label"), ("Emotion", "Sentiment")])
def test_two_columns_that_could_be_the_label_are_refused_unless_one_is_called_so(rivals):
    frame = labelled(*"ab" * 6).rename(columns={"label": rivals[0]})
    frame[rivals[1]] = list("bba") * 4
    with pytest.raises(gl.GrandmaError, match="could be '{}' or '{}'".format(*rivals)):
        gl.load_corpus(frame)
    assert gl.load_corpus(frame.rename(columns={rivals[0]: "Label"})).columns["label"] == "Label"


@pytest.mark.parametrize("name", ["likes", "fine_label", "rating", "product", "user_score"])
def test_a_column_that_predicts_the_label_is_no_group(name):
    corpus = read(text=TEXTS, label=MOODS, **{name: ROW % 40})
    assert "group" not in corpus.frame and "group" not in corpus.columns


@pytest.mark.parametrize("name", ["author", "user_id", "Dialogue_ID", "thread", "reviewerID"])
def test_a_column_of_authors_or_conversations_is_the_group(name):
    corpus = read(text=TEXTS, label=MOODS, **{name: ROW // 24})
    assert (corpus.columns["group"], corpus.frame["group"].nunique()) == (name, 10)
    for no_group in (ROW, ROW // 25):  # no value repeats; one covers over a tenth of the rows
        assert "group" not in read(text=TEXTS, label=MOODS, **{name: no_group}).frame


def test_of_two_possible_groups_the_coarser_is_taken_whatever_the_sample():
    frame = pd.DataFrame({"text": TEXTS, "label": MOODS, "user": ROW // 2, "thread": ROW // 4})
    assert gl.load_corpus(frame, rows=8).columns["group"] == "thread"
    assert "group" not in gl.load_corpus(frame, group="none").frame


def test_the_overview_names_the_columns_and_counts_the_rows_left_out():
    frame = pd.DataFrame({"Review": ["", *TEXTS[1:]], "stars": [*MOODS[3:], "", "", "good|bad"]})
    corpus = gl.load_corpus(frame)
    assert corpus.left_out == {"no text": 1, "no label": 2, "several labels": 1}
    assert all(fact in corpus.overview for fact in ("'Review'", "'stars'", "no group", "2 rows"))
    audited = load_audited(frame)
    assert (len(audited), audited.left_out) == (N - 1, {"no text": 1})
    assert audited.unlabelled == {"no label": 2, "several labels": 1}


def test_a_mistyped_label_is_left_out_before_splitting():
    corpus = read(text=TEXTS, label=["godo", *MOODS[1:]]).splittable()
    assert (len(corpus), corpus.classes, sum(corpus.left_out.values())) == (239, ["bad", "good"], 1)
    assert list(corpus.source_rows["source_row"]) == list(ROW[1:])


def test_only_accepted_labels_are_read_from_prodigy(saved):
    answers = ["accept", "reject", "ignore"] * (N // 3)
    records = [
        {"text": text, "label": label, "spans": [{"start": 0}], "answer": answer}
        for text, label, answer in zip(TEXTS, MOODS, answers, strict=True)
    ]
    path = saved("a.jsonl", "\n".join(map(json.dumps, records)))
    corpus = gl.load_corpus(path)
    assert (list(corpus.frame["text"]), sum(corpus.left_out.values())) == (TEXTS[::3], 160)
    assert gl.load_corpus(path, label="answer").classes == ["accept", "ignore", "reject"]
    assert gl.load_texts(path) == TEXTS


def test_label_studios_full_export_is_refused_with_one_that_loads(saved):
    full = [{"id": 1, "annotations": [{"result": []}], "data": {"text": TEXTS[0]}}]
    with pytest.raises(gl.GrandmaError, match="JSON-MIN"):
        gl.load_corpus(saved("full.json", json.dumps(full)))
    table = pd.DataFrame({"text": TEXTS, "id": ROW, "sentiment": MOODS, "annotator": ROW % 3})
    short = gl.load_corpus(saved("min.json", table.to_json(orient="records")))
    assert list(short.frame["label"]) == MOODS


def test_a_text_that_spills_into_unnamed_columns_is_joined_again(saved):
    lines = ["v1,v2,,,", *(f"{mood},Film {i} was fine,,," for i, mood in enumerate(MOODS))]
    lines[5] = "good,Call now, or later, please,"
    corpus = gl.load_corpus(saved("spam.csv", "\n".join(lines)))
    assert (len(corpus), corpus.frame["text"][4]) == (N, "Call now, or later, please")


@pytest.mark.parametrize("columns", [{"text": "Q1", "label": "Q2"}, {"text": 1, "label": 2}, {}])
def test_a_qualtrics_export_gives_its_data_rows(saved, columns):
    ids = [json.dumps({"ImportId": name}) for name in ("startDate", "QID1", "QID2")]
    rows = [["Start Date", "What did you think?", "Overall?"], ids]
    rows += [[f"2024-01-01 10:{i}", TEXTS[i], MOODS[i]] for i in ROW]
    content = pd.DataFrame(rows, columns=["StartDate", "Q1", "Q2"]).to_csv(index=False)
    corpus = gl.load_corpus(saved("survey.csv", content), **columns)
    assert (list(corpus.frame["text"]), corpus.classes) == (TEXTS, ["bad", "good"])


def test_a_qualtrics_workbook_has_no_row_of_ids_and_other_tables_may_have_a_start_date(saved):
    rows = [f'2024-01-01 10:{i},"{TEXTS[i]}",{MOODS[i]}' for i in ROW]
    for above in ("StartDate,Q1,Q2\nStart Date,What now?,Overall?", "Visits\nStart Date,Q1,Q2"):
        corpus = gl.load_corpus(saved("a.csv", "\n".join([above, *rows])), "Q1", "Q2")
        assert (list(corpus.frame["text"]), corpus.classes) == (TEXTS, ["bad", "good"])


@pytest.mark.parametrize("mark", [".", "?", ""])
@pytest.mark.parametrize("order", [["text", "label"], ["label", "text"]])
def test_a_first_row_with_a_rare_label_is_no_header(saved, mark, order):
    texts = [text[:-1] + mark for text in TEXTS]
    frame = pd.DataFrame({"text": texts, "label": ["mixed", *MOODS[1:]]})
    path = saved("bare.csv", frame[order].to_csv(index=False, header=False))
    assert list(gl.load_corpus(path).frame["text"]) == texts


@pytest.mark.parametrize(
    "header", ["Please describe your stay with us,Verdict", "My survey,2024\nAnswer,Category"]
)
def test_an_unfamiliar_header_is_still_a_header(saved, header):
    rows = [f'"{text}",{mood}' for text, mood in zip(TEXTS, MOODS, strict=True)]
    assert gl.load_texts(saved("a.csv", "\n".join([header, *rows]))) == TEXTS


@pytest.mark.parametrize("load", [gl.load_corpus, load_audited])
def test_a_csv_file_may_have_a_space_after_each_comma(saved, load):
    rows = [f'"{text}", {mood}' for text, mood in zip(TEXTS, MOODS, strict=True)]
    assert load(saved("a.csv", "\n".join(rows))).frame.to_dict("list") == {
        "text": TEXTS,
        "label": MOODS,
    }


def test_a_column_of_lists_is_not_the_text():
    corpus = read(words=[text.split() for text in TEXTS], remark=TEXTS, label=MOODS)
    assert corpus.columns["text"] == "remark"


@pytest.mark.parametrize("name", ["lines.txt", "lines.label", "lines.csv"])
@pytest.mark.parametrize("line", ["DESC:manner How did {}?", '"Sales" rose {}@positive'])
def test_lines_with_no_label_column_are_refused_with_that_cause(saved, name, line):
    lines = [line.format(f"it go{', then' * (i % 3)} in {i}") for i in ROW]
    path = saved(name, "\n".join(lines))
    with pytest.raises(gl.GrandmaError, match="No label column was found"):
        gl.load_corpus(path)
    assert gl.load_texts(path) == lines


@pytest.mark.parametrize("name", ["lines.txt", "lines.csv", "lines.en"])
def test_lines_with_a_comma_are_not_cut_at_it(saved, name):
    lines = [f"Let's {verb}, {who}!" for verb in ("eat", "go", "cook") for who in ("grandma", "Al")]
    path = saved(name, "\n".join(lines))
    assert gl.load_texts(path) == list(load_audited(path).frame["text"]) == lines


@pytest.mark.parametrize("around", ["# a comment\n{}\n", "<S ID=1>\n{}\n</S>\n"])
def test_a_treebank_with_remarks_gives_its_sentences(saved, around):
    path = saved("trees.txt", around.format("( (S (NN Dogs) (VB bark)))") * 2)
    assert gl.load_texts(path) == ["Dogs bark"] * 2


@pytest.mark.parametrize("load", [gl.load_corpus, gl.load_texts, load_audited])
def test_a_file_is_read_once(saved, monkeypatch, load):
    calls = []
    read_file = sources.read_file
    monkeypatch.setattr(sources, "read_file", lambda *a: calls.append(a) or read_file(*a))
    load(saved("a.csv", pd.DataFrame({"text": TEXTS, "label": MOODS}).to_csv()))
    assert len(calls) == 1
