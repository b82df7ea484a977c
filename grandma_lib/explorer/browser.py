"""The explorer's corpus drawer: open a corpus, step through it, and ask questions of its trees."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape

import ipywidgets as w
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import typed_path
from grandma_lib.data.columns import UnclearColumn
from grandma_lib.explorer.corrections import Corrections
from grandma_lib.explorer.hits import HitList
from grandma_lib.explorer.jobs import Job, Steps
from grandma_lib.explorer.passage import Passage
from grandma_lib.explorer.shelf import Opened, Shelf
from grandma_lib.parsing.parser import Parser
from grandma_lib.show.page import guarded, say
from grandma_lib.show.widgets import Clickable, link, on_enter, reveal, row
from grandma_lib.text.marks import is_mark
from grandma_lib.trees.constructions import PHRASES
from grandma_lib.trees.search import Hits, concordance, hint_for, matches, names_a_role
from grandma_lib.trees.treebank import without_roles

Answer = Steps[tuple[pd.DataFrame, str]]  # the rows, and a sentence to stand above them
_MARKS = {"comma": "commas", "semicolon": "semicolons", "colon": "colons", "dash": "dashes"}


class CorpusBrowser(w.VBox):
    """Calls `opened` with each passage that the user picks, and the view that suits it, if any."""

    def __init__(
        self,
        corpus: Opened | None,
        parser: Parser,
        corrections: Corrections,
        opened: Callable[[Passage, str], None],
    ) -> None:
        self._parser = parser
        self._opened = opened
        self._source = corpus
        self._visited = False
        self._corrections = corrections
        self._job: Job[tuple[pd.DataFrame, str]] | None = None
        self._question: Callable[[], Answer] | None = None
        self._asked_with = ""  # the corrections when the last question was asked
        self._answered_with: str | None = None  # the same, once its answer is on view
        self.shelf = Shelf([], parser, corrections)
        self.path = w.Text(placeholder="a corpus's name, a file or a folder")
        self.column = w.Dropdown(description="Text column")
        self.number = w.BoundedIntText(layout={"width": "80px"}, tooltip="The text's number")
        self.status = Clickable()
        self.query = w.Text("NP < PP", placeholder="a tgrep pattern, or a mark")
        self.ready = Clickable(ready=self._search_ready, marks=self._list_ready)
        phrases = "".join(link(name, f"ready @{name}") for name in PHRASES)
        marks = "".join(link(name, f"marks {kind}") for kind, name in _MARKS.items())
        self.ready.value = f"Constructions of: {marks} &emsp; Phrases: {phrases}"
        self.results = HitList(self._open_row, self._ask_again).add_class("grandma-results")
        self.buttons: dict[str, w.Button] = {}
        self._bar = w.IntProgress()
        self._counter = Clickable()
        self.buttons["Stop"] = w.Button(description="Stop", layout={"width": "auto"})
        self.buttons["Stop"].on_click(lambda _: self._stop())
        self.progress = row(self.buttons["Stop"], self._bar, self._counter)
        reveal(self.progress, False)
        opening = [self.path, self._button("Open", self._open_path), self.column]
        back = self._button("Previous", lambda: self._step(-1))
        forth = self._button("Next", lambda: self._step(1))
        questions = {
            "Search (tgrep)": self._search,
            "Concordance": self._concordance,
            "Most changed": self._most_changed,
            "Worst first": self._worst_first,
        }
        asking = [self._asker(name, question) for name, question in questions.items()]
        on_enter(self.path, self.buttons["Open"].click)
        on_enter(self.query, self._entered)
        self.number.observe(lambda _: self._go(), "value")
        self.column.observe(lambda _: self._open_column(), "value")
        stepping = row(*opening, back, self.number, forth, self.status)
        super().__init__(
            [stepping, row(self.query, *asking), self.ready, self.progress, self.results]
        )
        self.status.value = self._shelve([] if corpus is None else corpus)

    def use(self, parser: Parser) -> None:
        """Go on with this parser. What the last one found is put away."""
        if parser != self._parser:
            self._put_away()
            self._parser = self.shelf.parser = parser

    def _button(self, name: str, action: Callable[[], str]) -> w.Button:
        self.buttons[name] = w.Button(description=name, layout={"width": "auto"})
        self.buttons[name].on_click(lambda _: setattr(self.status, "value", guarded(action)))
        return self.buttons[name]

    def _asker(self, name: str, question: Callable[[str], Answer]) -> w.Button:
        return self._button(name, lambda: self._ask(partial(question, self.query.value)))

    def _ask(self, question: Callable[[], Answer]) -> str:
        status = self._status()
        self._put_away()
        self._question = question
        self._corrections.refresh()
        self._asked_with = self._corrections.text
        self._job = Job(question(), self._advanced, self._answered, self._failed)
        self._job.start()
        return status

    def _ask_again(self) -> None:
        if self._question:
            self.status.value = guarded(partial(self._ask, self._question))

    def _stop(self) -> None:
        if self._job:
            self._job.stop()

    def _put_away(self) -> None:
        """End the question that is being answered, and clear the last answer."""
        self._stop()
        self._answered_with = None
        self.results.show(pd.DataFrame(), "")

    def _advanced(self, done: int) -> None:
        self._bar.max = len(self.shelf.items)
        self._bar.value = done
        self._counter.value = f"Working through {self.shelf.size}: {done:,} done."
        reveal(self.progress, True)

    def _answered(self, answer: tuple[pd.DataFrame, str]) -> None:
        rows, sentence = answer
        reveal(self.progress, False)
        self.results.show(rows, f"<p>{escape(sentence)}</p>")
        self._answered_with = self._asked_with
        self.note_corrections()

    def _failed(self, reason: str) -> None:
        reveal(self.progress, False)
        self.results.show(pd.DataFrame(), say(reason).html)

    def note_corrections(self) -> None:
        """Mark the answer on view as out of date if the corrections have changed under it."""
        self.results.set_stale(self._answered_with not in (None, self._corrections.text))

    def _status(self) -> str:
        """The corpus's size and, once a text is on view, where that comes from."""
        if not self.shelf.items:
            raise GrandmaError("No corpus is open. Type a name or a path, and press Open.")
        source = self.shelf.source_of(self.number.value) if self._visited else ""
        return escape(f"{self.shelf.size}. {source}")

    def _shelve(self, source: Opened, column: str | None = None) -> str:
        """Replace the corpus. If this one cannot be read, the old one stays open."""
        try:
            self.shelf = Shelf(source, self._parser, self._corrections, column)
        except UnclearColumn as unclear:
            self.shelf = Shelf([], self._parser, self._corrections)
            self.column.value = None
            self.column.options = unclear.columns
            column = ""
        self._source = source
        self._visited = False
        reveal(self.column, column is not None)
        reveal(self.buttons["Worst first"], bool(self.shelf.gold))
        self._put_away()
        self.number.value = 0
        self.number.max = max(0, len(self.shelf.items) - 1)
        if not self.shelf.items:
            return "" if column is None else "Choose the column that holds the texts."
        return escape(" ".join([f"{self.shelf.size}, counted from 0.", *self.shelf.notes]))

    def _open_path(self) -> str:
        status = self._shelve(typed_path(self.path.value))
        self._go()
        return status

    def _open_column(self) -> None:
        if self.column.value is not None and (source := self._source) is not None:
            self.status.value = guarded(lambda: self._shelve(source, self.column.value))
            self._go()

    def _step(self, by: int) -> str:
        self._status()  # which refuses if no corpus is open
        before = self.number.value
        self.number.value += by if self._visited else 0
        if self.number.value == before:
            self._go()
        return self._status()

    def _go(self) -> None:
        if self.shelf.items:
            self._visited = True
            self.status.value = guarded(self._status)
            self._opened(self._passage(self.number.value), "")

    def _passage(self, number: int) -> Passage:
        return Passage(self.shelf.items[number], self._parser, self._corrections)

    def _entered(self) -> None:
        typed = self.query.value.strip()
        is_a_mark = typed in _MARKS or (is_mark(typed) and len(set(typed)) == 1)
        self.buttons["Concordance" if is_a_mark else "Search (tgrep)"].click()

    def _search_ready(self, pattern: str) -> None:
        self.query.value = pattern
        self.buttons["Search (tgrep)"].click()

    def _list_ready(self, kind: str) -> None:
        self.query.value = kind
        self.buttons["Concordance"].click()

    def _search(self, pattern: str) -> Answer:
        roles = names_a_role(pattern)
        hits = yield from self.shelf.hits(lambda trees: matches(trees, pattern), roles)
        advice = "Click one." if len(hits) else self._hint(pattern, roles)
        return hits, f"{len(hits):,} found for {pattern.strip()} · {advice}".rstrip(" ·")

    def _hint(self, pattern: str, roles: bool) -> str:
        trees = self.shelf.all_trees(roles)
        labels = (span.node.label for tree in trees for span in tree.spans())
        if roles and not any(map(names_a_role, labels)):
            return "No label in these trees has a role such as -SBJ."
        return hint_for(trees, pattern)

    def _concordance(self, typed: str) -> Answer:
        mark = typed.strip()
        hits = yield from self.shelf.hits(lambda trees: concordance(trees, mark))
        return hits, f"{len(hits):,} found for {mark}"

    def _most_changed(self, _: str) -> Answer:
        return (yield from self.shelf.most_changed()), "The most changed by stripping."

    def _worst_first(self, _: str) -> Answer:
        rows, score = yield from self.shelf.worst_first()
        return rows, f"The parser against these trees. {score}."

    def _open_row(self, hit: pd.DataFrame) -> None:
        number = int(hit["text"].iloc[0])
        passage = self._passage(number)
        if isinstance(hit, Hits):
            tree, place = hit.spots()[0]
            passage.mark(tree, place)
            if not self.shelf.gold and tree != without_roles(tree):
                passage.use(replace(self._parser, roles=True))
        elif "change" in hit:
            passage.board.restart(on=False)
        self.number.value = number
        self._visited = True
        self.status.value = guarded(self._status)
        self._opened(passage, "Gold" if "F1" in hit else "Trees")
