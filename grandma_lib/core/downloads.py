"""The files that can be asked for by name, and how they are fetched."""

import zipfile
from pathlib import Path
from typing import NamedTuple

from grandma_lib.core.cache import cache_folder
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.progress import tell, watched


class Download(NamedTuple):
    """An address, and the SHA-256 of what it should give, where that is known."""

    url: str
    sha256: str | None


DOWNLOADS = {
    "sst": Download(
        "https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip",
        "5c613a4f673fc74097d523a2c83f38e0cc462984d847b82c7aaf36b01cbbbfcc",
    ),
    "imdb": Download(
        "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz",
        "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe",
    ),
    "yelp": Download(
        "https://s3.amazonaws.com/fast-ai-nlp/yelp_review_polarity_csv.tgz",
        "528f22e286cad085948acbc3bea7e58188416546b0e364d0ae4ca0ce666abe35",
    ),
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


def fetch(name: str) -> Path:
    """The file behind a name in DOWNLOADS. It is cached whole and checked, or not at all."""
    import pooch

    url, sha256 = DOWNLOADS[name]
    path = cache_folder() / "downloads" / url.rsplit("/", 1)[1]
    if path.is_file():
        if _sound(path, sha256):
            return path
        tell(f"The stored {path.name} is damaged; downloading it again.")
    else:
        tell(f"Downloading {url}")

    def download(url: str, scratch: str, _: object) -> None:
        pooch.HTTPDownloader(progressbar=watched(), chunk_size=1 << 16)(url, scratch, None)
        if not _sound(Path(scratch), sha256):
            raise GrandmaError(
                f"What {url} sent is not {path.name}: it fails its check, as an error page or "
                "half a file would. Nothing was kept. Try again, or give a path to your own copy."
            )

    pooch.get_logger().setLevel("WARNING")
    try:
        path.unlink(missing_ok=True)
        pooch.retrieve(url, None, path.name, path.parent, downloader=download)
    except OSError as error:  # the errors of requests are OSErrors too
        raise GrandmaError(
            f"Could not download {path.name} from {url} ({type(error).__name__}). Check the "
            "network and the cache folder, or download it yourself and give its path."
        ) from None
    return path


def _sound(path: Path, sha256: str | None) -> bool:
    from pooch import file_hash

    return file_hash(str(path)) == sha256 if sha256 else zipfile.is_zipfile(path)
