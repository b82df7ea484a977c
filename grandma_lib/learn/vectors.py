"""Pretrained word vectors: derived from MiniLM, GloVe by name, or any text file of vectors."""

import re
import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from grandma_lib.core.cache import fingerprint
from grandma_lib.core.decoding import TextFile, text_file
from grandma_lib.core.downloads import DOWNLOADS, fetch
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import existing_path, members
from grandma_lib.core.hub import MINILM, MULTILINGUAL, encoder_folder

Lookup = Callable[[str], np.ndarray | None]
GLOVE_FILE = "glove.6B.100d.txt"
_MINILMS = {"minilm": MINILM, "multilingual": MULTILINGUAL}
_MINILM_SIZE = 100
_PIECES_AT_ONCE = 40_000  # the first so many, which are the most frequent, give the components
_SPREAD = 0.5  # about GloVe's standard deviation


def vectors_identity(name: str) -> str:
    """What the cache knows these vectors by."""
    if name == "glove":
        return str(DOWNLOADS[name].sha256)[:32]
    if name in _MINILMS:
        return fingerprint(encoder_folder(_MINILMS[name]) / "model.safetensors")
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
            table[i] = vector
            pretrained[i] = True
        elif symbol:
            table[i] = _random_vector(symbol, size)
    return table, pretrained


@lru_cache(maxsize=1000)
def _random_vector(symbol: str, size: int) -> np.ndarray:
    return np.random.default_rng(zlib.crc32(symbol.encode())).normal(0, _SPREAD / 2, size)


def _path(name: str) -> Path:
    return existing_path(name, "vector file", ", or use 'glove', 'minilm' or 'multilingual'")


@lru_cache(maxsize=2)
def _load(name: str, identity: str) -> tuple[Lookup, int]:
    if name in _MINILMS:
        return _from_minilm(_MINILMS[name]), _MINILM_SIZE
    vectors = read_vectors(fetch(DOWNLOADS[name]) if name == "glove" else _path(name))
    return vectors.get, len(next(iter(vectors.values())))


def read_vectors(path: Path) -> dict[str, np.ndarray]:
    """GloVe's or word2vec's text format, gzipped or not, or GloVe's zip, by lower-cased word."""
    if path.suffix.lower() != ".zip":
        return _vectors_in(text_file(path))
    with members(path) as files:
        wanted = [file for file in files if file.name == GLOVE_FILE or len(files) == 1]
        if not wanted:
            raise GrandmaError(f"{path.name} has no {GLOVE_FILE}. Unpack the file that you want.")
        return _vectors_in(TextFile(wanted[0].gunzipped()))


def _vectors_in(file: TextFile) -> dict[str, np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    size = 0
    promised = 0  # by a header
    count = 0
    for number, line in enumerate(file.lines(), 1):
        cells = list(filter(None, line.rstrip("\n").replace("\t", " ").split(" ")))  # not at U+00A0
        if not size and len(cells) == 2 and all(cell.isdecimal() for cell in cells):
            promised, size = map(int, cells)  # word2vec's header
        elif cells:
            word_is_a_space = line[0] in " \t" and _numbers(cells) is not None
            size = size or len(cells) - (0 if word_is_a_space else 1)
            vector = _numbers(cells[-size:])
            spelling = cells[:-size]
            has_a_word = bool(spelling) or word_is_a_space
            too_many = len(spelling) > 1 and re.fullmatch(r"-?\d+\.\d+", spelling[-1])
            if vector is None or len(vector) < size or too_many or not has_a_word:
                raise GrandmaError(
                    f"{file.name}, line {number}: {line[:40]!r} is not a word and {size} numbers. "
                    "Give a whole GloVe or word2vec text file."
                )
            count += 1
            word = " ".join(spelling)
            if word == word.lower() or word.lower() not in vectors:
                vectors[word.lower()] = vector
    if count < max(promised, 1):
        raise GrandmaError(f"{file.name} holds only {count:,} vectors. Get the whole file again.")
    return vectors


def _numbers(cells: list[str]) -> np.ndarray | None:
    try:
        vector = np.array(cells, dtype=np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None


def _from_minilm(model: str) -> Lookup:
    """The mean of a word's pieces in MiniLM's input table, on its first principal components."""
    from safetensors import safe_open
    from sklearn.decomposition import PCA
    from tokenizers import Tokenizer

    folder = encoder_folder(model)
    with safe_open(folder / "model.safetensors", "np") as file:
        table = file.get_tensor("embeddings.word_embeddings.weight")
    first, *rest = np.split(table, range(_PIECES_AT_ONCE, len(table), _PIECES_AT_ONCE))
    reducer = PCA(_MINILM_SIZE, svd_solver="covariance_eigh")
    reduced = reducer.fit_transform(first.astype(np.float64))
    pieces = np.vstack([reduced, *(reducer.transform(block.astype(np.float64)) for block in rest)])
    pieces = (pieces * _SPREAD / pieces.std()).round(4)  # the same digits on every machine
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    unknown = {tokenizer.token_to_id(piece) for piece in ("[UNK]", "<unk>", "▁")}

    @cache
    def lookup(word: str) -> np.ndarray | None:
        ids = [i for i in tokenizer.encode(word, add_special_tokens=False).ids if i not in unknown]
        return pieces[ids].mean(0) if ids else None

    return lookup
