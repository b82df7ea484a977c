"""A corpus's sample, its notes and its overview."""

import pandas as pd

import grandma_lib as gl
from tests.data.support import labelled


def test_rows_is_a_stratified_seeded_sample():
    frame = labelled(*["a"] * 900, *["b"] * 300)
    first, again, other = (gl.load_corpus(frame, rows=100, seed=seed) for seed in (0, 0, 1))
    assert len(first) == 100
    assert abs((first.frame["label"] == "b").sum() - 25) <= 2
    assert first.data_hash == again.data_hash != other.data_hash
    assert "100 of the 1,200" in " ".join(first.notes)
    assert first.data_hash == gl.load_corpus(frame).sample(100).data_hash


def test_notes_warn():
    texts = ["das ist wirklich kein guter Film gewesen, " * 8, "cafÃ© olé", "cafÃ© olé", "sehr gut"]
    notes = " ".join(gl.load_corpus(pd.DataFrame({"text": texts, "label": [0, 0, 1, 1]})).notes)
    assert all(word in notes for word in ("repeat", "tiny", "wrongly decoded", "not to be English"))
    [note] = gl.load_corpus().notes
    assert note.startswith("Repaired 54 texts")


def test_rows_that_are_left_out_are_reported_once():
    corpus = gl.load_corpus(labelled(*"ab" * 10, "", "", "c")).splittable()
    assert corpus.left_out == {"no label": 2, "a label that no other row has": 1}
    assert not any("Left out" in note for note in corpus.notes)
    assert corpus._repr_html_().count("Left out") == 2
