"""The corpus that is open in the explorer, and the queries that can be run on it.

Each query is a generator. It works through the corpus in chunks, yields the number of texts that
it has done after each, and returns its rows and a heading for them.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from grandma_lib.core.errors import GrandmaError, GrandmaWarning, counted
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import Source, load_prose, load_texts
from grandma_lib.data.named import named_corpus
from grandma_lib.explorer.background import Steps
from grandma_lib.explorer.corrections import Corrections
from grandma_lib.parsing.parser import Parser, require_its_language, sentences_of
from grandma_lib.trees.scoring import Score, score_trees
from grandma_lib.trees.search import (
    Hits,
    concordance,
    hint_for,
    matches,
    most_changed,
    names_a_role,
)
from grandma_lib.trees.tree import Tree
from grandma_lib.trees.treebank import as_parsed, is_treebank, trees_by_file, without_roles

CorpusSource: TypeAlias = Corpus | Source | Sequence[str] | Sequence[Tree]
Query = Steps[tuple[pd.DataFrame, str]]
_CHUNK_CHARACTERS = 12_000  # a few seconds' parsing, yet enough to fill the parser's batches


class OpenCorpus:
    """`items` are texts or, from a treebank, gold trees. Texts are parsed only when needed.

    `sources` has a row for each item, which says where it comes from, if that is known.
    """

    def __init__(
        self,
        source: CorpusSource,
        parser: Parser,
        corrections: Corrections,
        column: str | None = None,
    ) -> None:
        self.parser = parser
        self.corrections = corrections
        self._parsed: dict[tuple[Parser, range], list[Tree]] = {}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", GrandmaWarning)
            self.items, self.sources = _read(source, column, corrections.path)
        self.notes = [
            str(warning.message) for warning in caught if warning.category is GrandmaWarning
        ]
        self.gold = [item for item in self.items if isinstance(item, Tree)]

    @property
    def size(self) -> str:
        """The corpus's size as a phrase, such as "2,000 paragraphs"."""
        unit = "paragraph" if "paragraph" in self.sources else "text"
        return counted(len(self.items), "gold tree" if self.gold else unit)

    def source_of(self, number: int) -> str:
        """Where a text comes from, as in "From austen.txt, paragraph 12", or "" if unknown."""
        if "source" not in self.sources:
            return ""
        row = self.sources.iloc[number]
        positions = [f", {name} {position}" for name, position in row.drop("source").items()]
        return f"From {row['source']}{''.join(positions)}"

    def search(self, pattern: str) -> Query:
        """The nodes that match a pattern."""
        roles = names_a_role(pattern)
        hits = yield from self._hits(lambda trees: matches(trees, pattern), roles)
        advice = "Click one."
        if hits.empty:
            trees = [tree for chunk in self._chunks() for tree in self._trees(chunk, roles)]
            advice = hint_for(trees, pattern)
        return hits, f"{len(hits):,} found for {pattern} · {advice}".rstrip(" ·")

    def concordance(self, mark: str) -> Query:
        """Every use of a mark."""
        hits = yield from self._hits(lambda trees: concordance(trees, mark))
        return hits, f"{len(hits):,} found for {mark}"

    def _hits(self, find: Callable[[list[Tree]], Hits], roles: bool = False) -> Steps[Hits]:
        columns = find([]).columns  # this also reports a bad pattern before anything is parsed
        sources = self.sources.to_numpy().tolist()
        rows = []
        for chunk in self._chunks():
            hits = find(self._trees(chunk, roles))
            own_rows = hits.itertuples(index=False, name=None)
            for (text, *cells), location in zip(own_rows, hits.locations(), strict=True):
                number = chunk[text]
                rows.append(((number, *sources[number], *cells), location))
            yield chunk.stop
        return Hits.from_rows(rows, ["text", *self.sources.columns, *columns[1:]])

    def most_changed(self) -> Query:
        """The texts whose trees change most when they are stripped."""
        tables = []
        for chunk in self._chunks():
            kept = self._parse(chunk, self.parser) if self.gold else self._trees(chunk)
            stripped = self._parse(chunk, self.parser, strip=True)
            if not self.gold:
                stripped = [without_roles(self.corrections.apply(tree)) for tree in stripped]
            table = most_changed(kept, stripped)
            tables.append(table.assign(text=table["text"] + chunk.start))
            yield chunk.stop
        table = self._with_sources(pd.concat(tables))
        table = table.sort_values(["change", "text"], ascending=[False, True], ignore_index=True)
        return table, "The texts whose trees change most without punctuation."

    def worst_first(self) -> Query:
        """The treebank's sentences from the lowest F1 up, and the parser's score on them all."""
        if not self.gold:
            raise GrandmaError("This corpus has no gold trees. Open a .mrg file or folder.")
        counts = []
        for chunk in self._chunks():
            score = score_trees(map(as_parsed, self._trees(chunk)), self._parse(chunk, self.parser))
            counts.append(score.counts.assign(tree=score.counts["tree"] + chunk.start))
            yield chunk.stop
        score = Score(pd.concat(counts), len(self.gold))
        rows = score.by_tree
        table = pd.DataFrame(
            {
                "text": rows["tree"],
                "tokens": [" ".join(as_parsed(tree).tokens()) for tree in self.gold],
                "F1": 100 * rows["f1"],
                "errors": rows["gold"] + rows["predicted"] - 2 * rows["matched"],
            }
        )
        table = self._with_sources(table.dropna())
        table = table.sort_values(["F1", "errors"], ascending=[True, False])
        return table, f"The parser's score on these trees: {score}."

    def _trees(self, chunk: range, roles: bool = False) -> list[Tree]:
        """The trees to search: the treebank's or else the parser's, with the user's corrections."""
        if self.gold:
            return [self.corrections.apply_to_gold(self.gold[number]) for number in chunk]
        if roles and not self.parser.knows_roles:
            raise GrandmaError("This parser gives no roles. Choose the parser base.")
        parser = replace(self.parser, roles=roles)
        if (parser, chunk) not in self._parsed:
            self._parsed[parser, chunk] = self._parse(chunk, parser)
        trees = []
        for parsed in self._parsed[parser, chunk]:
            tree = self.corrections.apply(parsed)
            trees.append(tree if roles or tree is parsed else without_roles(tree))
        return trees

    def _chunks(self) -> Iterator[range]:
        start = 0
        size = 0
        for end, item in enumerate(self.items, 1):
            size += len(_text_of(item))
            if size >= _CHUNK_CHARACTERS or end == len(self.items):
                yield range(start, end)
                start = end
                size = 0

    def _parse(self, chunk: range, parser: Parser, strip: bool = False) -> list[Tree]:
        if chunk.start == 0:  # the language is that of the whole corpus, and not of each chunk
            require_its_language(parser.path, texts=list(map(_text_of, self.items)))
        if not self.gold:
            texts = [sentences_of(str(self.items[number]), strip) for number in chunk]
            return list(parser.through_cache(texts))
        gold = (as_parsed(self.gold[number]) for number in chunk)
        tokens = [[(tree.pruned() if strip else tree).tokens()] for tree in gold]
        return list(parser.through_cache(tokens, known=True))

    def _with_sources(self, table: pd.DataFrame) -> pd.DataFrame:
        joined = table.join(self.sources, on="text")
        return joined[["text", *self.sources.columns, *table.columns[1:]]]


def _text_of(item: str | Tree) -> str:
    return item if isinstance(item, str) else " ".join(item.tokens())


def _read(
    source: CorpusSource, column: str | None, corrections: Path | None
) -> tuple[Sequence[str | Tree], pd.DataFrame]:
    """A corpus's items and their sources. Corrections that lie in its folder are left out."""
    if isinstance(source, str | Path) and not named_corpus(source):
        if is_treebank(source, ignored=corrections):
            files = trees_by_file(source, skip_malformed=True, ignored=corrections)
            gold = [tree for trees in files.values() for tree in trees]
            names = [name for name, trees in files.items() for _ in trees]
            return gold, pd.DataFrame({"source": names})
        prose = load_prose(source) if column is None else None
        if prose is not None:
            source = prose
    if isinstance(source, Corpus):
        return list(source.frame["text"]), _sources_in(source)
    if isinstance(source, str | Path | pd.DataFrame):
        items: list = load_texts(source, column)
    else:
        items = list(source)
    if not all(isinstance(item, Tree) for item in items):
        items = list(map(str, items))
    return items, pd.DataFrame(index=range(len(items)))


def _sources_in(corpus: Corpus) -> pd.DataFrame:
    """Each text's file, and the number of its paragraph or its row in that file."""
    rows = corpus.source_rows
    if rows is None:
        return pd.DataFrame(index=range(len(corpus)))
    files = list(rows.get("source_file", [corpus.name] * len(corpus)))
    is_prose = all(".txt" in file.lower() for file in set(files)) and rows["source_row"].any()
    return pd.DataFrame(
        {"source": files, "paragraph" if is_prose else "row": list(rows["source_row"])}
    )
