"""How the cells of a label column become classes, and which rows are left out."""

import pytest

import grandma_lib as gl
from tests.data.support import labelled


def test_numbers_as_spreadsheets_spell_them():
    corpus = gl.load_corpus(labelled("5", "5,0", "5.00E+00", "1.5", "1,5", "#DIV/0!"))
    assert list(corpus.frame["label"]) == ["5", "5", "5", "1.5", "1.5"]


@pytest.mark.parametrize("null", [r"\N", "NULL", "#N/A", "<NA>"])
def test_a_null_is_no_class(null):
    assert gl.load_corpus(labelled("a", "b", "a", "b", null, null)).classes == ["a", "b"]


@pytest.mark.parametrize(
    ("single", "several"),
    [
        (["2", "3", "4"], ["2,3,4", "3,4"]),
        (["1", "2"], ["1 2", "2 1"]),
        (["joy", "fear"], ["joy|fear", "fear; joy"]),
        ([[2], [3]], [[2, 3], [3, 2]]),
        (["1", "5"], [[1, 5], [2, 5]]),
        (["joy", "fear"], ["joy|fear", "joy|love"]),
        (["billing", "returns"], ["billing#delivery", "login#returns"]),
        (["a", '{"choices": ["b"]}'], ['{"choices": ["a", "b"]}', {"choices": ["c", "d"]}]),
        (["['a']", "['b, c']"], ["['c', 'd']", "['a' 'b']"]),
    ],
)
def test_rows_with_several_labels_are_left_out_and_counted(single, several):
    corpus = gl.load_corpus(labelled(*single * 3, *several))
    assert (len(corpus), len(corpus.classes)) == (3 * len(single), len(single))
    assert corpus.left_out == {"several labels": 2}


def test_decimal_commas_and_phrases_are_single_labels():
    halves = ["1", "1,5", "2", "2,5", "4,5", "5"]
    assert gl.load_corpus(labelled(*halves * 2)).classes == [x.replace(",", ".") for x in halves]
    assert len(gl.load_corpus(labelled(*["Yes, very", "No, sorry"] * 2)).classes) == 2
    assert len(gl.load_corpus(labelled(*["a", "b", "a,b"] * 2), mapping={"a": 0, "a,b": 1})) == 4


def test_a_class_of_one_row_loads_and_a_sweep_gives_the_number_needed():
    corpus = gl.load_corpus(labelled(*"ab" * 10, "c"))
    assert any("'c' is tiny (1 row)" in note for note in corpus.notes)
    with pytest.raises(gl.GrandmaError, match="'c' is too small.*needs at least 2"):
        gl.sweep(corpus, "majority", "kept")


@pytest.mark.parametrize("points", [range(5), range(1, 6), [f"{n}.0 stars" for n in range(1, 6)]])
def test_five_points_become_two_classes(points):
    corpus = gl.load_corpus(labelled(*points), mapping="polarity")
    assert list(corpus.frame["label"]) == ["negative"] * 2 + ["positive"] * 2
    assert corpus.left_out == {"a label outside the mapping": 1}


@pytest.mark.parametrize(
    ("labels", "unclear"),
    [
        (["-", "good", "bad"] * 4, "-"),
        (["3.1", "3.10", "3.2"] * 4, "3.10"),
        (["NA", "EU", "APAC"] * 4, "NA"),
        (["1,5", "1", "2", "5"] * 4, "1,5"),
    ],
)
def test_a_label_with_two_readings_is_refused_until_mapping_says_which(labels, unclear):
    frame = labelled(*labels)
    with pytest.raises(gl.GrandmaError, match=f"'{unclear}'.*`mapping`"):
        gl.load_corpus(frame)
    names = {label: f"class {i}" for i, label in enumerate(dict.fromkeys(map(str, labels)))}
    kept = gl.load_corpus(frame, mapping=names)
    assert list(kept.frame["label"]) == [names[str(label)] for label in labels]
    del names[unclear]
    assert len(gl.load_corpus(frame, mapping=names)) == sum(str(x) != unclear for x in labels)


def test_minus_one_is_a_class_unless_it_fills_a_test_file(tmp_path):
    assert gl.load_corpus(labelled(*[-1, 0, 1] * 20)).classes == ["-1", "0", "1"]
    assert len(gl.load_corpus(labelled(*[-1, *[0, 1] * 10] * 4))) == 84
    assert gl.load_corpus(labelled(*[-1, 1] * 2)).classes == ["-1", "1"]
    assert len(gl.load_corpus(labelled(*range(-2, 3), *range(-2, 3))).classes) == 5
    labelled(*[0, 1] * 5).to_csv(tmp_path / "train.csv", index=False)
    labelled(*[-1] * 10).to_csv(tmp_path / "test.csv", index=False)
    hidden = gl.load_corpus(tmp_path)
    assert hidden.classes == ["0", "1"] and sum(hidden.left_out.values()) == 10


def test_a_set_of_intents_is_read():
    frame = labelled(*[f"intent {i // 4}" for i in range(600)]).rename(columns={"label": "intent"})
    assert len(gl.load_corpus(frame).classes) == 150
