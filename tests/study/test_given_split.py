import numpy as np
import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.study.splits import make_splits
from tests.support import meld_like

ROWS = pd.DataFrame({"text": [f"text number {i}" for i in range(60)], "label": list("ab") * 30})


@pytest.fixture
def folder(tmp_path):
    for name, text in meld_like().items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_splits_count_seeds_on_the_same_parts(folder):
    corpus = gl.load_corpus(folder, label="Emotion", split="given")
    runs = gl.sweep(corpus, "bigru", "kept", 3, "smoke", workers=1)
    assert set(zip(runs["n_train"], runs["n_test"], strict=True)) == {(120, 60)}
    said = gl.predictions(runs)
    assert set(corpus.frame["split"][said["row"]]) == {"test"}
    assert said.groupby("split")["confidence"].sum().nunique() == 3
    assert corpus.data_hash != gl.load_corpus(folder, label="Emotion").data_hash


@pytest.mark.parametrize(("column", "split"), [("fold", "fold"), ("Split", "given")])
def test_a_column_can_name_the_parts(column, split):
    frame = ROWS.assign(**{column: ["Train"] * 40 + ["validation "] * 8 + ["TEST"] * 12})
    [parts] = make_splits(gl.load_corpus(frame, split=split), 1, 0)
    assert [list(part) for part in parts] == [[*range(40)], [*range(40, 48)], [*range(48, 60)]]


def test_files_may_differ_in_their_names_and_in_the_order_of_their_columns(tmp_path):
    rows = ROWS.assign(part=ROWS.index % 40)
    rows[:40].to_csv(tmp_path / "train.csv", index=False)
    rows[40:48].to_csv(tmp_path / "dev_set.csv", index=False)
    rows[48:][["part", "label", "text"]].to_csv(tmp_path / "test.csv", index=False)
    [parts] = make_splits(gl.load_corpus(tmp_path, split="given"), 1, 0)
    assert list(map(len, parts)) == [40, 8, 12]


def test_with_no_dev_part_a_fixed_tenth_of_train_stands_in():
    corpus = gl.load_corpus(ROWS.assign(part=["train"] * 40 + ["test"] * 20), split="part")
    first, second = make_splits(corpus, 2, 0)
    assert list(map(len, first)) == [36, 4, 20] and max(first.validation) < 40
    assert all(map(np.array_equal, first, second))
    assert "no dev part" in " ".join(corpus.notes)


@pytest.mark.parametrize(
    ("parts", "message"),
    [(["train", "spare"], "'spare' is not"), (["train", "dev"], "no labelled test rows")],
)
def test_wrong_parts_are_named(parts, message):
    with pytest.raises(gl.GrandmaError, match=message):
        gl.load_corpus(ROWS.assign(part=np.repeat(parts, 30)), split="part")


def test_group_ids_that_start_again_are_kept_apart_and_shared_ones_are_not(folder):
    corpus = gl.load_corpus(folder, label="Emotion", group="Dialogue_ID")
    assert corpus.frame["group"].nunique() == 51 and "kept apart" in " ".join(corpus.notes)
    for path in folder.iterdir():
        table = pd.read_csv(path)
        table.assign(Speaker=table.index % 12).to_csv(path, index=False)
    corpus = gl.load_corpus(folder, label="Emotion", group="Speaker")
    assert corpus.frame["group"].nunique() == 12 and "one group" in " ".join(corpus.notes)


def test_a_stock_phrase_does_not_chain_the_dialogues():
    texts = [f"Line {i}" if i % 4 else "What?" for i in range(400)]
    frame = pd.DataFrame({"text": texts, "label": list("ab") * 200, "talk": np.arange(400) // 4})
    [split] = make_splits(gl.load_corpus(frame, group="talk"), 1, 0)
    assert list(map(len, split)) == [180, 20, 200]
    assert not set(frame["talk"][split.train]) & set(frame["talk"][split.test])
