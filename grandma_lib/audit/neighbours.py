"""A semantic search over the audited texts, in which a text never finds a copy of itself."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import regex
from scipy.sparse import issparse, vstack

from grandma_lib.audit.answers import NO_ANSWER
from grandma_lib.core.errors import GrandmaError

Similarity: TypeAlias = Callable[[Any, Any], Any]  # of queries and documents: [queries, documents]
Encoded: TypeAlias = tuple[list[str], Any]  # texts, and a matrix of their vectors
_NOT_WORDING = regex.compile(r"[\s\p{P}\p{Cf}]")
_TIE = 1e-6  # the rounding error of a similarity, relative to its size
_QUERIES_AT_ONCE = 512
_NO_NEIGHBOUR = -1


class NeighbourSearch:
    """Each text is a query, and the other original texts are the documents.

    Texts that differ only in spacing, letter case or punctuation are copies. The first of them
    is the document that stands for all.
    """

    def __init__(
        self,
        texts: list[str],
        queries: Sequence[Encoded],
        documents: Sequence[Encoded],
        similarity: Similarity | None,
    ) -> None:
        self._texts = pd.Index([text for batch, _ in queries for text in batch], dtype=object)
        first_copies: dict[str, str] = {}
        first_of = {text: first_copies.setdefault(_wording(text), text) for text in texts}
        if len(first_copies) < 3:
            raise GrandmaError(
                "An encoder is audited by each text's nearest neighbour, so give at least three "
                "texts whose words differ."
            )
        names = pd.Index(list(first_copies.values()), dtype=object)
        self._names = np.array([*names, NO_ANSWER], dtype=object)  # _NO_NEIGHBOUR picks the last
        self._own_document = names.get_indexer([first_of[text] for text in self._texts])
        self._similarity = similarity
        self._queries = _stack(queries)
        self._documents = _stack(documents)[self._texts.get_indexer(names)]
        if similarity is None:
            self._documents = _normalise(self._documents)
        self._neighbours = np.full(len(self._texts), _NO_NEIGHBOUR)
        for part in _chunks(len(self._texts)):
            self._neighbours[part] = self._nearest(self._queries[part], part)

    def neighbours_of(self, texts: Iterable[str]) -> np.ndarray:
        """The nearest neighbour of each of these original texts."""
        return self._names[self._neighbours[self._texts.get_indexer(texts)]]

    def compare(self, trials: pd.DataFrame, changed: Iterable[Encoded]) -> pd.DataFrame:
        """Trials with their neighbours `before` and `after`. The `swing` is a cosine distance."""
        originals = self._texts.get_indexer(trials["text"])
        after = np.full(len(trials), _NO_NEIGHBOUR)
        swing = np.zeros(len(trials))
        uses = trials.groupby("changed_text").indices  # many texts can be changed into the same one
        for batch, vectors in changed:
            vector_rows = np.repeat(np.arange(len(batch)), [len(uses[text]) for text in batch])
            trial_rows = np.concatenate([uses[text] for text in batch])
            for part in _chunks(len(trial_rows)):
                rows = trial_rows[part]
                queries = vectors[vector_rows[part]]
                after[rows] = self._nearest(queries, originals[rows])
                unchanged = self._queries[originals[rows]]
                cosines = (_normalise(queries) * _normalise(unchanged)).sum(1)
                swing[rows] = np.maximum(0, 1 - cosines)
        before = self.neighbours_of(trials["text"])
        return trials.assign(before=before, after=self._names[after], swing=swing)

    def _nearest(self, queries: Any, originals: np.ndarray) -> np.ndarray:
        """The best document for each query, which was made from the text at that position.

        The original text's neighbour wins a tie. If all documents tie, there is no neighbour.
        """
        scores = self._scores(queries)
        rows = np.arange(len(originals))
        own = self._own_document[originals]
        scores[rows, own] = np.inf
        lowest = scores.min(1)
        scores[rows, own] = -np.inf
        highest = scores.max(1)
        good_enough = highest - _TIE * np.abs(highest)
        earlier = self._neighbours[originals]
        stays = (earlier != _NO_NEIGHBOUR) & (scores[rows, earlier] >= good_enough)
        nearest = np.where(stays, earlier, scores.argmax(1))
        return np.where(lowest >= good_enough, _NO_NEIGHBOUR, nearest)

    def _scores(self, queries: Any) -> np.ndarray:
        if self._similarity is None:
            cosines = _normalise(queries) @ self._documents.T
            return cosines.toarray() if issparse(cosines) else cosines
        try:
            scores = np.asarray(self._similarity(queries, self._documents)).astype(float)
            if scores.shape == (queries.shape[0], self._documents.shape[0]):
                return scores
            problem = f"it returned the shape {list(scores.shape)}"
        except Exception as error:  # the user's own code may raise anything
            problem = f"{type(error).__name__}: {str(error)[:200]}"
        raise GrandmaError(
            f"The encoder's `similarity` gave no score for each query and document ({problem}). To "
            "compare by cosine instead, audit its `encode` with answers='vector'."
        )


def _wording(text: str) -> str:
    """What is left of a text without its spaces, letter case and punctuation."""
    return _NOT_WORDING.sub("", unicodedata.normalize("NFKC", text).casefold())


def _chunks(count: int) -> list[np.ndarray]:
    """The positions up to `count`, in parts whose similarities fit in memory."""
    return np.split(np.arange(count), range(_QUERIES_AT_ONCE, count, _QUERIES_AT_ONCE))


def _stack(batches: Sequence[Encoded]) -> Any:
    blocks = [vectors for _, vectors in batches]
    return vstack(blocks, "csr") if issparse(blocks[0]) else np.vstack(blocks)


def _normalise(vectors: Any) -> Any:
    """Each row at unit length, whether the matrix is dense or sparse. A zero row stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(1))
    scaled = vectors * (1 / np.where(lengths > 0, lengths, 1))[:, None]
    return scaled.tocsr() if issparse(scaled) else scaled
