"""Windows will not move, replace or delete a file that Excel has open. The lock here is a mock."""

import os
from pathlib import Path

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.show.reports import write_report
from tests.batch.support import contents, write_notebook

WRITER = """
import os, pathlib
for name in "abc":
    pathlib.Path(os.environ["GRANDMA_OUT"], f"{name}.csv").write_text(f"{corpus} {epochs}")
"""


def lock(patch, locked):
    def refusing(operation):
        def guarded(*paths, **options):
            if any(Path(path).resolve() == locked.resolve() for path in paths):
                raise PermissionError(13, "The file is being used by another process")
            return operation(*paths, **options)

        return guarded

    for name in ("replace", "rename", "unlink"):
        patch.setattr(os, name, refusing(getattr(os, name)))


@pytest.mark.parametrize("how", ["-p", "--each"])
def test_a_locked_table_stops_a_run_before_anything_moves(
    without_kernels, monkeypatch, capsys, how
):
    write_notebook("a", WRITER)
    command = ["run", "a.ipynb", how, "corpus", "x"]
    assert main(command) == 0
    [table] = Path("out").rglob("b.csv")
    before = contents(Path("out"))

    with monkeypatch.context() as patch:
        lock(patch, table)
        for again in (["repeat", "out"], [*command, "-p", "epochs", "2"]):
            assert main(again) == 1
            message = capsys.readouterr().err.splitlines()[-1]
            assert "b.csv" in message and "Close the file" in message
            assert contents(Path("out")) == before
    assert main([*command, "-p", "epochs", "2"]) == 0
    assert table.read_text() == "x 2"


def test_a_locked_table_stops_a_report_or_an_export_before_anything_changes(tmp_path, monkeypatch):
    def save(value):
        table = pd.DataFrame({"value": [value]})
        write_report(tmp_path / "page.html", "Title", "", {"a.csv": table, "b.csv": table})

    save(1)
    before = contents(tmp_path)
    lock(monkeypatch, tmp_path / "b.csv")
    with pytest.raises(gl.GrandmaError, match="b.csv.*Close the file"):
        save(2)
    with pytest.raises(gl.GrandmaError, match="b.csv.*Close the file"):
        gl.export(pd.DataFrame({"value": [2]}), tmp_path / "b.csv")
    assert contents(tmp_path) == before
