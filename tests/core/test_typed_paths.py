"""Paths that are typed into a notebook."""

from grandma_lib.runtime.parameters import checked


def test_paths_mean_the_same_from_the_notebooks_folder(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "mine.csv").write_text("mine")
    for folder in (tmp_path, tmp_path / "notebooks"):
        monkeypatch.chdir(folder)
        assert (folder / checked({"corpus": "mine.csv"})["corpus"]).read_text() == "mine"
