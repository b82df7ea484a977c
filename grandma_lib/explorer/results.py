"""The table of a query's results, which can be paged, filtered by construction, and saved."""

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


class ResultTable(Clickable):
    """Calls `on_select` with the clicked row, as a table of one row.

    `rows` are those on view: all that were found, or those of one construction.
    """

    def __init__(
        self, on_select: Callable[[pd.DataFrame], None], rerun: Callable[[], None]
    ) -> None:
        super().__init__(
            page=lambda page: self._show_page(int(page)),
            hit=lambda position: self._select(int(position)),
            only=self._filter,
            save=lambda _: self._offer_file(),
            again=lambda _: rerun(),
        )
        self._on_select = on_select
        self.show(pd.DataFrame(), "")

    def show(self, rows: pd.DataFrame, heading: str) -> None:
        """Replace the table. The heading is HTML."""
        self._all_rows = rows
        self._heading = heading
        self._is_stale = False
        self._filter("")

    def set_stale(self, is_stale: bool) -> None:
        """Say whether a tree has been corrected since. Such rows are not offered for saving."""
        if is_stale != self._is_stale:
            self._is_stale = is_stale
            self._show_page(self._page)

    def _filter(self, construction: str) -> None:
        self._construction = construction
        self.rows = self._all_rows
        if construction and "construction" in self._all_rows:
            self.rows = self._all_rows[self._all_rows["construction"] == construction]
        self._selected = -1
        self._show_page(0)

    def _select(self, position: int) -> None:
        if position < len(self.rows):  # else the table was replaced while the click was on its way
            self._selected = position
            self._show_page(position // _ROWS)
            self._on_select(self.rows.iloc[[position]])

    def _offer_file(self) -> None:
        data = csv_text(self.rows).encode()
        self._show_page(self._page, download_link("Download hits.csv", "hits.csv", data))

    def _show_page(self, page: int, download: str = "") -> None:
        self._page = page
        self.value = guarded(lambda: self._html(download))

    def _html(self, download: str) -> str:
        footer = download or (link("Save as a table", "save") if len(self.rows) else "")
        if self._is_stale:
            footer = "The corrections have changed since this was found." + link(
                "Ask again", "again"
            )
        if self.rows.empty:
            return self._heading + footer
        links = pager("Page", self._page, ceil(len(self.rows) / _ROWS))
        return f"{self._heading}{self._constructions()}{self._table()}{links} {footer}"

    def _constructions(self) -> str:
        """The count of each construction, as a link that shows only its rows."""
        counts = self._all_rows.get("construction", pd.Series()).value_counts()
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
        for position, (text, *others) in enumerate(shown.itertuples(index=False), first):
            cells = [f'<td><button class="grandma-link">{text}</button></td>']
            for name, value in zip(names[1:], others, strict=True):
                words = escape(shown_as(value, 0 if name == "F1" else 2, _LONGEST))
                cells.append(f'<td class="grandma-{name}">{words}</td>')
            style = ' class="grandma-chosen"' if position == self._selected else ""
            lines.append(f'<tr data-click="hit {position}"{style}>{"".join(cells)}</tr>')
        return f'<table class="grandma-hits">{"".join(lines)}</table>'
