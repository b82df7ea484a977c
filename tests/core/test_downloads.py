"""A download is kept whole and checked, or not at all."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

import grandma_lib as gl
from grandma_lib.core.downloads import Download, fetch

CONTENT = b"text,label\nA fine film,good\n"


@pytest.fixture
def served(server, empty_cache, monkeypatch):
    """A file on a local server, and its `Download`. There is no pause before a retry."""
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    address, folder = server
    (folder / "a.csv").write_bytes(CONTENT)
    return folder / "a.csv", Download(f"{address}/a.csv", hashlib.sha256(CONTENT).hexdigest())


@pytest.mark.parametrize("damaged", [CONTENT[:10], b"<html>Oops</html>"])
def test_a_bad_download_leaves_nothing(served, empty_cache, damaged):
    file, download = served
    file.write_bytes(damaged)
    with pytest.raises(gl.GrandmaError, match="is not a.csv"):
        fetch(download)
    assert not list(empty_cache.glob("downloads/*"))


def test_a_damaged_stored_download_is_replaced(served):
    _, download = served
    fetch(download).write_bytes(b"half")
    assert fetch(download).read_bytes() == CONTENT


def test_a_failed_download_gives_its_status_and_advice_that_works(served, empty_cache):
    file, download = served
    file.unlink()
    with pytest.raises(gl.GrandmaError, match="a.csv.*status 404.*put it into") as refusal:
        fetch(download)
    assert not list(empty_cache.glob("downloads/*"))
    assert repr(str(empty_cache / "downloads")) in str(refusal.value)
    (empty_cache / "downloads/a.csv").write_bytes(CONTENT)
    assert fetch(download) == empty_cache / "downloads/a.csv"


def test_two_fetches_at_once_download_a_file_once(served, monkeypatch):
    _, download = served
    requests = []
    second_request = threading.Event()
    respond = SimpleHTTPRequestHandler.do_GET

    def respond_slowly(handler):
        requests.append(handler.path)
        if len(requests) > 1:
            second_request.set()
        second_request.wait(0.5)
        respond(handler)

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", respond_slowly)
    with ThreadPoolExecutor(2) as threads:
        paths = list(threads.map(fetch, [download, download]))
    assert [path.read_bytes() for path in paths] == [CONTENT] * 2 and requests == ["/a.csv"]


def test_a_download_that_meets_one_503_is_tried_again(served, monkeypatch):
    _, download = served
    responses = [lambda handler: handler.send_error(503), SimpleHTTPRequestHandler.do_GET]
    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", lambda self: responses.pop(0)(self))
    assert fetch(download).read_bytes() == CONTENT and not responses
