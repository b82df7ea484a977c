import pytest

from grandma_lib.audit import page


@pytest.fixture
def no_figure(monkeypatch):
    """Drawing takes most of a page's time, so tests of its text leave the figure out."""
    monkeypatch.setattr(page, "draw", lambda result: "")
    monkeypatch.setattr(page, "as_image", str)
