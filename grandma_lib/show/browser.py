"""The explorer's corpus panel: step through texts, and ask questions of all their trees."""

from collections.abc import Callable, Sequence
from pathlib import Path

import ipywidgets as w
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import Source, load_texts
from grandma_lib.parsing.parser import parse_all
from grandma_lib.show.page import guarded, say, table
from grandma_lib.trees.search import concordance, most_changed, search
from grandma_lib.trees.tree import Tree

_ROWS_SHOWN = 50


class CorpusBrowser(w.VBox):
    """Queries and their results. `stepper`, placed apart, calls `chosen` with each text."""

    def __init__(
        self,
        corpus: Corpus | Source | Sequence[str] | None,
        parser: str | Path,
        chosen: Callable[[str], None],
    ) -> None:
        self._parser = parser
        self._chosen = chosen
        self._trees = dict[bool, list[Tree]]()
        self.texts: list[str] = []
        if isinstance(corpus, str | Path | pd.DataFrame):
            self.texts = load_texts(corpus)
        elif corpus is not None:
            self.texts = list(
                map(str, corpus.frame["text"] if isinstance(corpus, Corpus) else corpus)
            )
        self.path = w.Text(description="Corpus", placeholder="a name, a file or a folder")
        self.number = w.BoundedIntText(description="Text", layout={"width": "170px"})
        self.query = w.Text("NP < PP", description="Query", placeholder="a pattern or a mark")
        self.results = w.HTML(layout={"max_height": "400px", "overflow": "auto"})
        self.status = w.HTML()
        self.buttons = dict[str, w.Button]()
        moves = {
            "Open": self._open,
            "Previous": lambda: self._step(-1),
            "Next": lambda: self._step(1),
        }
        questions = {
            "Search (tgrep)": lambda: _found(search(self._parsed(), self.query.value)),
            "Concordance": lambda: _found(concordance(self._parsed(), self.query.value.strip())),
            "Most changed": lambda: _found(most_changed(self._parsed(), self._parsed(strip=True))),
        }
        opener, back, forth = (self._button(*move, self.status) for move in moves.items())
        askers = [self._button(*question, self.results) for question in questions.items()]
        self.number.max = max(0, len(self.texts) - 1)
        self.number.observe(lambda _: self._chosen(self.texts[self.number.value]), "value")
        wrapping = {"flex_flow": "row wrap"}
        steps = [self.path, opener, self.number, back, forth, self.status]
        self.stepper = w.HBox(steps, layout=wrapping)
        asking = w.HBox([self.query, *askers], layout=wrapping)
        super().__init__([asking, self.results.add_class("grandma-view")])
        self._visited = False

    def _button(self, name: str, action: Callable[[], str], place: w.HTML) -> w.Button:
        self.buttons[name] = button = w.Button(description=name, layout={"width": "auto"})
        button.on_click(lambda _: setattr(place, "value", guarded(action)))
        return button

    def _open(self) -> str:
        self.texts = load_texts(self.path.value.strip())
        self._trees = {}
        self._visited = False
        self.number.value = 0
        self.number.max = len(self.texts) - 1
        return self._step(0)

    def _step(self, by: int) -> str:
        if not self.texts:
            raise GrandmaError("No corpus is open. Type a name or a path, and press Open.")
        self.number.value += by if self._visited or self.number.value else 0
        self._visited = True
        self._chosen(self.texts[self.number.value])
        return f"of {len(self.texts):,} texts, counted from 0"

    def _parsed(self, strip: bool = False) -> list[Tree]:
        if not self.texts:
            self._step(0)
        if strip not in self._trees:
            self.results.value = say(f"Parsing {len(self.texts):,} texts…").html
            self._trees[strip] = parse_all(self.texts, strip, self._parser)
        return self._trees[strip]


def _found(rows: pd.DataFrame) -> str:
    count = f"{len(rows):,} found"
    if len(rows) > _ROWS_SHOWN:
        count += f"; the first {_ROWS_SHOWN}"
    return (
        say(f"{count}. Put a number into Text to see it.").html + table(rows[:_ROWS_SHOWN], 2).html
    )
