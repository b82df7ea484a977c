import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.show.page import write_table
from tests.support import ROOT

STORED = ROOT / "tests/stored/format_1_runs.csv"


def test_runs_are_read_as_pandas_reads_them():
    plain = pd.read_csv(STORED, float_precision="round_trip")
    pd.testing.assert_frame_equal(gl.load_runs(STORED), plain, check_exact=True)


def test_runs_survive_a_spreadsheet(tmp_path):
    runs = pd.concat([gl.load_runs(STORED)] * 15, ignore_index=True)
    runs = runs.assign(corpus="NA", split=range(30))
    saved = runs.rename(columns=str.upper).to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "runs.csv").write_text(f"My runs\n\n{saved};;;\n", "utf-16")
    pd.testing.assert_frame_equal(gl.load_runs(tmp_path), runs)
    (tmp_path / "runs.csv").write_text(runs.to_csv(index=False, sep="\t"))
    pd.testing.assert_frame_equal(gl.load_runs(tmp_path), runs)


def test_a_failed_run_and_a_name_like_a_formula_come_back(tmp_path):
    runs = gl.load_runs(STORED).assign(corpus="=mine", error=["Out of memory", None])
    runs.loc[0, ["accuracy", "macro_f1", "n_train", "n_test"]] = None
    write_table(runs, tmp_path / "runs.csv")
    again = gl.load_runs(tmp_path)
    assert list(again["corpus"]) == ["=mine"] * 2 and again["error"][0] == "Out of memory"
    assert gl.summary(again)["accuracy"].tolist() == [runs["accuracy"][1]]


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("accuracy", "#DIV/0!"),
        ("accuracy", "82"),
        ("accuracy", ""),
        ("settings", "[]"),
        ("split", "one"),
        ("finetune", "perhaps"),
        ("model", ""),
    ],
)
def test_a_spoilt_cell_is_named(tmp_path, column, cell):
    runs = gl.load_runs(STORED).astype(object)
    runs.loc[1, column] = cell
    runs.to_csv(tmp_path / "runs.csv", index=False)
    with pytest.raises(gl.GrandmaError, match=f"run 2: .* cannot be its {column}"):
        gl.load_runs(tmp_path)


def test_format_1_runs_still_open_and_a_later_format_is_refused(tmp_path):
    runs = gl.load_runs(STORED)
    assert gl.summary(runs)["splits"].tolist() == [2]
    write_table(runs.assign(format=99), tmp_path / "runs.csv")
    with pytest.raises(gl.GrandmaError, match="format 99"):
        gl.load_runs(tmp_path / "runs.csv")


def test_a_row_of_totals_is_not_taken_for_a_later_format(tmp_path):
    runs = gl.load_runs(STORED)
    totals = runs[["seconds", "format"]].sum().astype(int).to_frame().T.assign(corpus="Total")
    write_table(pd.concat([runs, totals]), tmp_path / "runs.csv")
    with pytest.raises(gl.GrandmaError, match=r"run 3: .* remove the row if it is no run"):
        gl.load_runs(tmp_path)


def test_a_users_own_columns_keep_their_kind(tmp_path):
    runs = gl.load_runs(STORED).assign(cost=[1.5, None], remark=["first", "2"], job=["007", "8"])
    write_table(runs, tmp_path / "runs.csv")
    pd.testing.assert_frame_equal(gl.load_runs(tmp_path), runs)


def test_a_column_given_twice_and_an_empty_file_are_refused(tmp_path):
    write_table(gl.load_runs(STORED).assign(Accuracy=0.5), tmp_path / "runs.csv")
    with pytest.raises(gl.GrandmaError, match="several columns named 'accuracy'"):
        gl.load_runs(tmp_path)
    (tmp_path / "runs.csv").write_text("\n")
    with pytest.raises(gl.GrandmaError, match="is empty.* each of the runs"):
        gl.load_runs(tmp_path)
    write_table(gl.load_runs(STORED).head(0), tmp_path / "runs.csv")
    with pytest.raises(gl.GrandmaError, match="holds no runs"):
        gl.load_runs(tmp_path)


@pytest.mark.parametrize("cut", [2, 3])
def test_a_table_that_lacks_its_last_bytes_is_refused(tmp_path, cut):
    runs = gl.load_runs(STORED)
    gl.save_runs(runs, tmp_path / "runs.csv")
    earlier = runs.assign(balanced_accuracy=0.5).to_csv(index=False).encode()  # as format 2 ends
    for whole in ((tmp_path / "runs.csv").read_bytes(), earlier):
        (tmp_path / "runs.csv").write_bytes(whole[:-cut])
        with pytest.raises(gl.GrandmaError, match="cannot be its run|cut short"):
            gl.load_runs(tmp_path)
