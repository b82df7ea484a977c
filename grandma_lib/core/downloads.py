"""Files that are fetched once into the cache, and checked."""

import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

from grandma_lib.core.cache import cache_folders, locked, private_folder, sha256_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.progress import progress, tell

_RETRIES = 2


class Download(NamedTuple):
    """An address and its file's SHA-256. A zip with none is checked by its own checksums."""

    url: str
    sha256: str | None


# The named corpora have their addresses in `data/named.py`.
DOWNLOADS = {
    "glove": Download(
        "https://nlp.stanford.edu/data/glove.6B.zip",
        "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
    ),
    "benepar_en3": Download(
        "https://github.com/nikitakit/self-attentive-parser/releases/download/models/"
        "benepar_en3.zip",
        None,
    ),
}


def fetch(download: Download, unzip: bool = False, folder: Path | None = None) -> Path:
    """The downloaded file or, with `unzip`, the folder that it was unpacked into.

    It is kept in `folder`, which is the cache's by default. pooch keeps a file whole and checked or
    not at all, tries again, and replaces a bad copy. If another process is fetching the same file,
    this one waits for it.
    """
    import pooch

    url, sha256 = download
    name = url.rsplit("/", 1)[1]
    wanted = f"{name}.unzip" if unzip else name
    for shared in (root / "downloads" for root in cache_folders()[1:]):
        if (shared / wanted).exists() and sha256 in (None, sha256_of(shared / name)):
            return shared / wanted
    folder = folder or private_folder("downloads")

    def transfer(url: str, scratch: str, _: object) -> None:
        tell(f"Downloading {url}")
        with progress(1, name, unit="B", unit_scale=True) as bar:
            shown = False if bar.disable else bar
            pooch.HTTPDownloader(progressbar=shown, chunk_size=1 << 16)(url, scratch, None)
        if sha256 is None:
            _check_zip(scratch)

    pooch.get_logger().setLevel("WARNING")
    store = pooch.Pooch(folder, "", {name: sha256}, {name: url}, retry_if_failed=_RETRIES)
    remedy = f"download it yourself and put it into {str(folder)!r}"
    try:
        with locked(name):
            store.fetch(name, pooch.Unzip() if unzip else None, transfer)
    except (ValueError, zipfile.BadZipFile, zlib.error):
        raise GrandmaError(
            f"What {url} sent is not {name}: it fails its check, as an error page or "
            f"half a file would. Nothing was kept. Try again, or {remedy}."
        ) from None
    except OSError as error:  # the errors of requests are OSErrors too
        response = getattr(error, "response", None)
        cause = type(error).__name__ if response is None else f"status {response.status_code}"
        raise GrandmaError(
            f"Could not download {name} from {url} ({cause}). Check the network, or {remedy}."
        ) from None
    return folder / wanted


def _check_zip(path: str) -> None:
    with zipfile.ZipFile(path) as archive:
        if archive.testzip() is not None:
            raise zipfile.BadZipFile(path)
