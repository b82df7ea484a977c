"""The explorer's corpus drawer: open a corpus, step through it, and run queries on its trees."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape

import ipywidgets as w
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import typed_path
from grandma_lib.data.columns import UnclearColumn
from grandma_lib.explorer.background import Steps, run_in_background
from grandma_lib.explorer.corrections import Corrections
from grandma_lib.explorer.document import Document
from grandma_lib.explorer.open_corpus import CorpusSource, OpenCorpus, Query
from grandma_lib.explorer.results import ResultTable
from grandma_lib.parsing.parser import Parser
from grandma_lib.show.page import guarded, say
from grandma_lib.show.widgets import Clickable, link, on_enter, reveal, row
from grandma_lib.text.marks import is_mark
from grandma_lib.trees.constructions import PHRASES
from grandma_lib.trees.search import Hits
from grandma_lib.trees.treebank import without_roles

_MARKS = {"comma": "commas", "semicolon": "semicolons", "colon": "colons", "dash": "dashes"}


class CorpusBrowser(w.VBox):
    """Calls `on_open` with each document that the user picks, and the view for it or ""."""

    def __init__(
        self,
        corpus: CorpusSource,
        parser: Parser,
        corrections: Corrections,
        on_open: Callable[[Document, str], None],
    ) -> None:
        self._on_open = on_open
        self._source = corpus
        self._shows_a_text = False
        self._corrections = corrections
        self._task: Steps[None] | None = None
        self._last_query: Callable[[], Query] | None = None
        self._corrections_of_results: str | None = None  # the corrections behind those on view
        self.corpus = OpenCorpus([], parser, corrections)
        self.path = w.Text(placeholder="a corpus's name, a file or a folder")
        self.column = w.Dropdown(description="Text column")
        self.number = w.BoundedIntText(layout={"width": "80px"}, tooltip="The text's number")
        self.status = Clickable()
        self.query = w.Text("NP < PP", placeholder="a tgrep pattern, or a mark")
        self.ready = Clickable(query=self._run_ready)
        phrases = "".join(link(name, f"query @{name}") for name in PHRASES)
        marks = "".join(link(name, f"query {kind}") for kind, name in _MARKS.items())
        self.ready.value = f"Constructions of: {marks} &emsp; Phrases: {phrases}"
        self.results = ResultTable(self._open_row, self._rerun).add_class("grandma-results")
        self.buttons: dict[str, w.Button] = {}
        self._bar = w.IntProgress()
        self._counter = Clickable()
        self.buttons["Stop"] = w.Button(description="Stop", layout={"width": "auto"})
        self.buttons["Stop"].on_click(lambda _: self._stop())
        self.progress = row(self.buttons["Stop"], self._bar, self._counter)
        reveal(self.progress, False)
        opening = [self.path, self._button("Open", self._open_path), self.column]
        back = self._button("Previous", lambda: self._step(-1))
        forward = self._button("Next", lambda: self._step(1))
        query_buttons = [
            self._query_button("Search (tgrep)", lambda pattern: self.corpus.search(pattern)),
            self._query_button("Concordance", lambda mark: self.corpus.concordance(mark)),
            self._query_button("Most changed", lambda _: self.corpus.most_changed()),
            self._query_button("Worst first", lambda _: self.corpus.worst_first()),
        ]
        on_enter(self.path, self.buttons["Open"].click)
        on_enter(self.query, self._submit)
        self.number.observe(lambda _: self._show_text(), "value")
        self.column.observe(lambda _: self._open_column(), "value")
        stepping = row(*opening, back, self.number, forward, self.status)
        super().__init__(
            [stepping, row(self.query, *query_buttons), self.ready, self.progress, self.results]
        )
        self.status.value = self._load(corpus)

    def use(self, parser: Parser) -> None:
        """Change the parser, and clear the results of the previous one."""
        if parser != self.corpus.parser:
            self._clear_results()
            self.corpus.parser = parser

    def _button(self, name: str, action: Callable[[], str]) -> w.Button:
        self.buttons[name] = w.Button(description=name, layout={"width": "auto"})
        self.buttons[name].on_click(lambda _: setattr(self.status, "value", guarded(action)))
        return self.buttons[name]

    def _query_button(self, name: str, query: Callable[[str], Query]) -> w.Button:
        return self._button(name, lambda: self._run(partial(query, self.query.value.strip())))

    def _run(self, query: Callable[[], Query]) -> str:
        status = self._status()
        self._clear_results()
        self._last_query = query
        self._corrections.refresh()
        self._task = self._work_on(query())
        run_in_background(self._task, self._show_progress)
        return status

    def _work_on(self, query: Query) -> Steps[None]:
        """Take a query's steps, and then show its results or the reason why it ended."""
        corrections = self._corrections.text
        try:
            self._show_progress(0)
            rows, heading = yield from query
        except (GeneratorExit, KeyboardInterrupt):
            self._show_failure("Stopped. The next search will reuse the trees parsed so far.")
        except GrandmaError as error:
            self._show_failure(str(error))
        except Exception as error:  # in the background, the traceback goes only to the log
            self._show_failure(f"The work failed with {type(error).__name__}: {error}")
            raise
        else:
            self.results.show(rows, f"<p>{escape(heading)}</p>")
            self._corrections_of_results = corrections
            self.check_staleness()
        finally:
            reveal(self.progress, False)

    def _rerun(self) -> None:
        if self._last_query:
            self.status.value = guarded(partial(self._run, self._last_query))

    def _stop(self) -> None:
        if self._task:
            self._task.close()

    def _clear_results(self) -> None:
        self._stop()
        self._corrections_of_results = None
        self.results.show(pd.DataFrame(), "")

    def _show_progress(self, done: int) -> None:
        self._bar.max = len(self.corpus.items)
        self._bar.value = done
        self._counter.value = f"Working through {self.corpus.size}: {done:,} done."
        reveal(self.progress, True)

    def _show_failure(self, reason: str) -> None:
        self.results.show(pd.DataFrame(), say(reason).html)

    def check_staleness(self) -> None:
        """Mark the results as out of date if the corrections have changed since the query began."""
        self.results.set_stale(self._corrections_of_results not in (None, self._corrections.text))

    def _status(self) -> str:
        """The corpus's size and, once a text is on view, where that comes from."""
        if not self.corpus.items:
            raise GrandmaError("No corpus is open. Type a name or a path, and press Open.")
        source = self.corpus.source_of(self.number.value) if self._shows_a_text else ""
        return escape(f"{self.corpus.size}. {source}")

    def _load(self, source: CorpusSource, column: str | None = None) -> str:
        """Replace the corpus. If this one cannot be read, the old one stays open."""
        try:
            self.corpus = OpenCorpus(source, self.corpus.parser, self._corrections, column)
        except UnclearColumn as unclear:
            self.corpus = OpenCorpus([], self.corpus.parser, self._corrections)
            self.column.value = None
            self.column.options = unclear.columns
            column = ""  # no column is chosen yet, but the menu must be shown
        self._source = source
        self._shows_a_text = False
        reveal(self.column, column is not None)
        reveal(self.buttons["Worst first"], bool(self.corpus.gold))
        self._clear_results()
        self.number.value = 0
        self.number.max = max(0, len(self.corpus.items) - 1)
        if not self.corpus.items:
            return "" if column is None else "Choose the column that holds the texts."
        return escape(" ".join([f"{self.corpus.size}, counted from 0.", *self.corpus.notes]))

    def _open_path(self) -> str:
        status = self._load(typed_path(self.path.value))
        self._show_text()
        return status

    def _open_column(self) -> None:
        if self.column.value is not None:
            self.status.value = guarded(lambda: self._load(self._source, self.column.value))
            self._show_text()

    def _step(self, by: int) -> str:
        self._status()  # raises an error if no corpus is open
        before = self.number.value
        if self._shows_a_text:
            self.number.value += by
        if self.number.value == before:
            self._show_text()
        return self._status()

    def _show_text(self, document: Document | None = None, view: str = "") -> None:
        if self.corpus.items:
            self._shows_a_text = True
            self.status.value = guarded(self._status)
            self._on_open(document or self._document(self.number.value), view)

    def _document(self, number: int) -> Document:
        return Document(self.corpus.items[number], self.corpus.parser, self._corrections)

    def _submit(self) -> None:
        typed = self.query.value.strip()
        is_a_mark = typed in _MARKS or (is_mark(typed) and len(set(typed)) == 1)
        self.buttons["Concordance" if is_a_mark else "Search (tgrep)"].click()

    def _run_ready(self, query: str) -> None:
        self.query.value = query
        self._submit()

    def _open_row(self, hit: pd.DataFrame) -> None:
        number = int(hit["text"].iloc[0])
        document = self._document(number)
        if isinstance(hit, Hits):
            tree, position = hit.locations()[0]
            document.highlight(tree, position)
            if not self.corpus.gold and tree != without_roles(tree):
                document.use(replace(self.corpus.parser, roles=True))
        elif "change" in hit:
            document.board.restart(on=False)
        self.number.value = number
        self._show_text(document, "Gold" if "F1" in hit else "Trees")
