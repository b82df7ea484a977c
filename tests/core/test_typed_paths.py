"""Paths that are typed into a notebook."""

from grandma_lib.batch.values import validate_value


def test_paths_mean_the_same_from_the_notebooks_folder(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "mine.csv").write_text("mine")
    for folder in (tmp_path, tmp_path / "notebooks"):
        monkeypatch.chdir(folder)
        assert (folder / validate_value("corpus", "mine.csv")).read_text() == "mine"
