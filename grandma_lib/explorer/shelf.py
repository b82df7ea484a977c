"""The corpus that is open in the explorer, and the questions that can be asked of it.

A question goes through the corpus a part at a time, and yields how many texts it has done.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from grandma_lib.core.errors import GrandmaError, GrandmaWarning, counted
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import Source, load_prose, load_texts
from grandma_lib.data.named import named_corpus
from grandma_lib.explorer.corrections import Corrections
from grandma_lib.explorer.jobs import Steps
from grandma_lib.parsing.parser import Parser, require_its_language, sentences_of
from grandma_lib.trees.scoring import score_trees
from grandma_lib.trees.search import Hits, most_changed
from grandma_lib.trees.tree import Tree
from grandma_lib.trees.treebank import as_parsed, is_treebank, trees_by_file, without_roles

T = TypeVar("T")
Opened: TypeAlias = Corpus | Source | Sequence[str] | Sequence[Tree]
_PART_CHARACTERS = 12_000  # a few seconds' parsing, yet enough to fill the parser's batches
_LANGUAGE_SAMPLE = 300  # texts


class Shelf:
    """`items` are texts or, from a treebank, gold trees. Texts are parsed when first asked of.

    `sources` has a row for each item, with whatever columns say where it comes from.
    """

    def __init__(
        self, source: Opened, parser: Parser, corrections: Corrections, column: str | None = None
    ) -> None:
        self.parser = parser
        self.corrections = corrections
        self._parsed: dict[tuple[Parser, range], list[Tree]] = {}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", GrandmaWarning)
            self.items, self.sources = _read(source, column, corrections.path)
        self.notes = [str(one.message) for one in caught if one.category is GrandmaWarning]
        self.gold = [item for item in self.items if isinstance(item, Tree)]

    @property
    def size(self) -> str:
        """As in "2,000 paragraphs"."""
        unit = "paragraph" if "paragraph" in self.sources else "text"
        return counted(len(self.items), "gold tree" if self.gold else unit)

    def source_of(self, number: int) -> str:
        """As in "From austen.txt, paragraph 12"; or nothing, if that is not known."""
        if "source" not in self.sources:
            return ""
        row = self.sources.iloc[number]
        places = [f", {name} {place}" for name, place in row.drop("source").items()]
        return f"From {row['source']}{''.join(places)}"

    def hits(self, find: Callable[[list[Tree]], pd.DataFrame], roles: bool = False) -> Steps[Hits]:
        """What a search or a concordance finds in the whole corpus."""
        names = list(find([]).columns)  # a mistake in the question need not wait for the parser
        sources = self.sources.to_numpy().tolist()

        def found_in(part: range) -> list:
            hits = find(self.trees(part, roles))
            assert isinstance(hits, Hits)
            rows = hits.itertuples(index=False, name=None)
            placed = ((part[text], *sources[part[text]], *rest) for text, *rest in rows)
            return list(zip(placed, hits.spots(), strict=True))

        parts = yield from self._each_part(found_in)
        found = [hit for part in parts for hit in part]
        return Hits.of(found, ["text", *self.sources.columns, *names[1:]])

    def most_changed(self) -> Steps[pd.DataFrame]:
        """The texts whose trees change most when they are stripped."""

        def changes_in(part: range) -> pd.DataFrame:
            kept = self._parse(part, self.parser) if self.gold else self.trees(part)
            stripped = self._parse(part, self.parser, strip=True)
            if not self.gold:
                stripped = [without_roles(self.corrections.applied(tree)) for tree in stripped]
            table = most_changed(kept, stripped)
            return table.assign(text=table["text"] + part.start)

        table = self._with_sources(pd.concat((yield from self._each_part(changes_in))))
        return table.sort_values(["change", "text"], ascending=[False, True], ignore_index=True)

    def worst_first(self) -> Steps[tuple[pd.DataFrame, str]]:
        """The treebank's sentences from the lowest F1 up, and the parser's score on them all."""
        if not self.gold:
            raise GrandmaError("This corpus has no gold trees. Open a .mrg file or folder.")

        def score_of(part: range) -> Any:
            score = score_trees(map(as_parsed, self.trees(part)), self._parse(part, self.parser))
            numbers = score.counts["tree"] + part.start
            return replace(score, counts=score.counts.assign(tree=numbers))

        scores = yield from self._each_part(score_of)
        counts = pd.concat([score.counts for score in scores])
        score = replace(scores[0], counts=counts, trees=len(self.gold))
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
        return table.sort_values(["F1", "errors"], ascending=[True, False]), str(score)

    def trees(self, part: range, roles: bool = False) -> list[Tree]:
        """What is searched: the treebank's own trees or else the parser's, as corrected."""
        if self.gold:
            return [self.corrections.of_gold(self.gold[number]) for number in part]
        if roles and not self.parser.knows_roles:
            raise GrandmaError("This parser gives no roles. Choose the parser base.")
        trees = []
        for parsed in self._kept(part, replace(self.parser, roles=roles)):
            tree = self.corrections.applied(parsed)
            trees.append(tree if roles or tree is parsed else without_roles(tree))
        return trees

    def all_trees(self, roles: bool) -> list[Tree]:
        """The `trees` of the whole corpus."""
        return [tree for part in self._parts() for tree in self.trees(part, roles)]

    def _each_part(self, work: Callable[[range], T]) -> Steps[list[T]]:
        results = []
        for part in self._parts():
            results.append(work(part))
            yield part.stop
        return results

    def _parts(self) -> Iterator[range]:
        start = 0
        size = 0
        for end, item in enumerate(self.items, 1):
            size += len(_text_of(item))
            if size >= _PART_CHARACTERS or end == len(self.items):
                yield range(start, end)
                start = end
                size = 0

    def _kept(self, part: range, parser: Parser) -> list[Tree]:
        if (parser, part) not in self._parsed:
            self._parsed[parser, part] = self._parse(part, parser)
        return self._parsed[parser, part]

    def _parse(self, part: range, parser: Parser, strip: bool = False) -> list[Tree]:
        if part.start == 0:  # the language is that of the whole corpus, and not of each part
            sample = self.items[:: len(self.items) // _LANGUAGE_SAMPLE + 1]
            require_its_language(parser.path, texts=list(map(_text_of, sample)))
        if not self.gold:
            texts = [sentences_of(str(self.items[number]), strip) for number in part]
            return list(parser.through_cache(texts))
        said = (as_parsed(self.gold[number]) for number in part)
        tokens = [[(tree.pruned() if strip else tree).tokens()] for tree in said]
        return list(parser.through_cache(tokens, known=True))

    def _with_sources(self, table: pd.DataFrame) -> pd.DataFrame:
        named = table.join(self.sources, on="text")
        return named[["text", *self.sources.columns, *table.columns[1:]]]


def _text_of(item: str | Tree) -> str:
    return item if isinstance(item, str) else " ".join(item.tokens())


def _read(
    source: Opened, column: str | None, corrections: Path | None
) -> tuple[Sequence[str | Tree], pd.DataFrame]:
    """A corpus's items and their sources. Corrections that lie in its folder are no part of it."""
    if isinstance(source, str | Path) and not named_corpus(source):
        if is_treebank(source, ignored=corrections):
            files = trees_by_file(source, skip_malformed=True, ignored=corrections)
            gold = [tree for trees in files.values() for tree in trees]
            names = [name for name, trees in files.items() for _ in trees]
            return gold, pd.DataFrame({"source": names})
        if column is None and (prose := load_prose(source)) is not None:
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
    """Each text's file, and its place there: that of a paragraph, or that of a table's row."""
    if (rows := corpus.source_rows) is None:
        return pd.DataFrame(index=range(len(corpus)))
    files = list(rows.get("source_file", [corpus.name] * len(corpus)))
    is_prose = all(".txt" in file.lower() for file in set(files)) and rows["source_row"].any()
    return pd.DataFrame(
        {"source": files, "paragraph" if is_prose else "row": list(rows["source_row"])}
    )
