"""The table of what a question has found: paged, filtered by construction, and saved."""

from collections.abc import Callable
from html import escape
from math import ceil

import pandas as pd

from grandma_lib.core.spreadsheets import csv_text
from grandma_lib.show.page import guarded, shown_as
from grandma_lib.show.widgets import Clickable, download_link, link, pager

_ROWS = 6
_LONGEST = 70  # characters of a cell
_SAVED_ONLY = ["paragraph", "row"]  # columns that there is no room to show


class HitList(Clickable):
    """`chosen` is called with the clicked row, as a table of one row.

    `rows` are those on view: all that were found, or those of one construction.
    """

    def __init__(self, chosen: Callable[[pd.DataFrame], None], again: Callable[[], None]) -> None:
        super().__init__(
            page=lambda page: self._turn(int(page)),
            hit=lambda place: self._choose(int(place)),
            only=self._filter,
            save=lambda _: self._offer_file(),
            again=lambda _: again(),
        )
        self._chosen = chosen
        self.show(pd.DataFrame(), "")

    def show(self, rows: pd.DataFrame, heading: str) -> None:
        """Replace the table. The heading is HTML."""
        self._found = rows
        self._heading = heading
        self._is_stale = False
        self._filter("")

    def set_stale(self, is_stale: bool) -> None:
        """Say whether a tree has been corrected since. Such rows are not offered for saving."""
        if is_stale != self._is_stale:
            self._is_stale = is_stale
            self._turn(self._page)

    def _filter(self, construction: str) -> None:
        self._construction = construction
        self.rows = self._found
        if construction and "construction" in self._found:
            self.rows = self._found[self._found["construction"] == construction]
        self._current = -1
        self._turn(0)

    def _choose(self, place: int) -> None:
        if place < len(self.rows):  # else the table was replaced while the click was on its way
            self._current = place
            self._turn(place // _ROWS)
            self._chosen(self.rows.iloc[[place]])

    def _offer_file(self) -> None:
        data = csv_text(self.rows).encode()
        self._turn(self._page, download_link("Download hits.csv", "hits.csv", data))

    def _turn(self, page: int, download: str = "") -> None:
        self._page = page
        self.value = guarded(lambda: self._html(download))

    def _html(self, download: str) -> str:
        last = download or (link("Save as a table", "save") if len(self.rows) else "")
        if self._is_stale:
            last = "The corrections have changed since this was found." + link("Ask again", "again")
        if self.rows.empty:
            return self._heading + last
        pages = ceil(len(self.rows) / _ROWS)
        turning = pager("Page", self._page, pages, "page") if pages > 1 else ""
        return f"{self._heading}{self._constructions()}{self._table()}{turning} {last}"

    def _constructions(self) -> str:
        """The count of each construction, as a link that shows only its rows."""
        counts = self._found.get("construction", pd.Series()).value_counts()
        counts = counts.drop("", errors="ignore")
        if counts.empty:
            return ""
        links = [link("all", "only", bool(self._construction))]
        for name, count in counts.items():
            links.append(link(f"{name} ({count:,})", f"only {name}", name != self._construction))
        return f'<p class="grandma-filters">Show: {"".join(links)}</p>'

    def _table(self) -> str:
        first = self._page * _ROWS
        shown = self.rows.iloc[first : first + _ROWS].drop(columns=_SAVED_ONLY, errors="ignore")
        names = list(shown.columns)
        head = "".join(f'<th class="grandma-{name}">{name}</th>' for name in names)
        lines = [f"<tr>{head}</tr>"]
        for place, (text, *others) in enumerate(shown.itertuples(index=False), first):
            cells = [f'<td><button class="grandma-link">{text}</button></td>']
            for name, value in zip(names[1:], others, strict=True):
                words = escape(shown_as(value, 0 if name == "F1" else 2, _LONGEST))
                cells.append(f'<td class="grandma-{name}">{words}</td>')
            look = ' class="grandma-chosen"' if place == self._current else ""
            lines.append(f'<tr data-click="hit {place}"{look}>{"".join(cells)}</tr>')
        return f'<table class="grandma-hits">{"".join(lines)}</table>'
