"""Pretrained word vectors: derived from MiniLM, GloVe by name, or any text file of vectors."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from grandma_lib.core.cache import fingerprint
from grandma_lib.core.downloads import DOWNLOADS, fetch
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import decode, existing, members, read_bytes
from grandma_lib.core.hub import MINILM, encoder_folder

Lookup = Callable[[str], np.ndarray | None]
GLOVE_FILE = "glove.6B.100d.txt"
_MINILM_SIZE = 100
_SPREAD = 0.5  # about GloVe's standard deviation


def vectors_identity(name: str) -> str:
    """What the cache knows these vectors by."""
    if name == "glove":
        return str(DOWNLOADS[name].sha256)[:32]
    if name == "minilm":
        return fingerprint(encoder_folder(MINILM) / "model.safetensors")
    return fingerprint(_path(name))


def vector_table(
    name: str, symbols: Sequence[str], labels: set[str]
) -> tuple[np.ndarray, np.ndarray]:
    """A vector for each symbol, and whether it is pretrained.

    Tree labels, and words with no pretrained vector, get a random one seeded by their spelling.
    """
    lookup, size = _load(name, vectors_identity(name))
    table = np.zeros((len(symbols), size), dtype=np.float32)
    pretrained = np.zeros(len(symbols), dtype=bool)
    for i, symbol in enumerate(symbols):
        if symbol not in labels and symbol and (vector := lookup(symbol)) is not None:
            table[i], pretrained[i] = vector, True
        elif symbol:
            generator = np.random.default_rng(zlib.crc32(symbol.encode()))
            table[i] = generator.normal(0, _SPREAD / 2, size)
    return table, pretrained


def _path(name: str) -> Path:
    return existing(name, "vector file", ", or use 'glove' or 'minilm'")


@lru_cache(maxsize=2)
def _load(name: str, identity: str) -> tuple[Lookup, int]:
    if name == "minilm":
        return _from_minilm(), _MINILM_SIZE
    vectors = read_vectors(fetch(name) if name == "glove" else _path(name))
    return vectors.get, len(next(iter(vectors.values())))


def read_vectors(path: Path) -> dict[str, np.ndarray]:
    """GloVe's or word2vec's text format, gzipped or not, or GloVe's zip, by lower-cased word."""
    if path.suffix.lower() == ".zip":
        data = b"".join(data for _, data in members(path, lambda inner: inner.name == GLOVE_FILE))
    else:
        data = read_bytes(path)
    vectors: dict[str, np.ndarray] = {}
    size, promised, count = 0, 0, 0
    for number, line in enumerate(decode(data, path.name, []).split("\n"), 1):
        cells = [cell for cell in line.replace("\t", " ").split(" ") if cell]  # not at U+00A0
        if not size and len(cells) == 2 and all(cell.isdecimal() for cell in cells):
            promised, size = map(int, cells)  # word2vec's header
        elif cells:
            size = size or len(cells) - 1
            try:
                vector = np.array(cells[-size:], dtype=np.float32)
                sound = len(cells) > size and bool(np.isfinite(vector).all())
                sound = sound and not (len(cells) > size + 1 and "." in cells[1].strip("."))
            except ValueError:
                sound = False
            if not sound:
                raise GrandmaError(
                    f"{path.name}, line {number}: {line[:40]!r} is not a word and {size} numbers. "
                    "Give a whole GloVe or word2vec text file."
                )
            word, count = " ".join(cells[:-size]), count + 1
            if word == word.lower() or word.lower() not in vectors:
                vectors[word.lower()] = vector
    if count < max(promised, 1):
        raise GrandmaError(f"{path.name} holds only {count:,} vectors. Get the whole file again.")
    return vectors


def _from_minilm() -> Lookup:
    """The mean of a word's pieces in MiniLM's input table, on its first principal components."""
    from safetensors import safe_open
    from sklearn.decomposition import PCA
    from tokenizers import Tokenizer

    folder = encoder_folder(MINILM)
    with safe_open(folder / "model.safetensors", "np") as file:
        pieces = file.get_tensor("embeddings.word_embeddings.weight").astype(np.float64)
    pieces = PCA(_MINILM_SIZE, svd_solver="covariance_eigh").fit_transform(pieces)
    pieces = (pieces * _SPREAD / pieces.std()).round(4)  # the same digits on every machine
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    unknown = tokenizer.token_to_id("[UNK]")

    @cache
    def lookup(word: str) -> np.ndarray | None:
        ids = [i for i in tokenizer.encode(word, add_special_tokens=False).ids if i != unknown]
        return pieces[ids].mean(0) if ids else None

    return lookup
