"""`nb`, the helper that a notebook's cells use. This half of it shows results and keeps them."""

import base64
import shlex
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from grandma_lib.batch.parameters import LOADER_PARAMETERS
from grandma_lib.core.cache import atomic_write
from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.runtime.inputs import NotebookInputs
from grandma_lib.show import page, theme
from grandma_lib.study.tables import save_runs
from grandma_lib.trees.pictures import Displayed

_PIXELS_AN_INCH = 105  # how large a figure is shown
_ROWS_AS_TEXT = 200  # how much of a figure's table goes into its plain text


class Notebook(NotebookInputs):
    """A notebook's parameters and inputs, and the means to show and keep its results."""

    def show(self, name: str, item: Any, data: pd.DataFrame | None = None, title: str = "") -> None:
        """Show a table, a figure, a seaborn plot or a tree, and keep it under this name.

        `data` is the table behind a figure, which is kept too.
        """
        if isinstance(item, pd.DataFrame):
            self.keep(name, item, "csv", "tex")
            display(page.table(item, 2))
        elif isinstance(item, Displayed):
            self._keep_picture(name, item.picture().file(".png"))
            display(item)
        elif isinstance(item, page.Shown):
            display(item)
        else:
            figure = item if isinstance(item, Figure) else theme.drawn(item)
            if title:
                theme.add_title(figure, title)
            self._show_figure(name, figure, data)

    def _show_figure(self, name: str, figure: Figure, data: pd.DataFrame | None) -> None:
        picture = theme.png(figure)
        self._keep_picture(name, picture)
        alt = " ".join(figure.get_suptitle().split()) or name
        text = alt  # as plain text, a figure is its title and its numbers
        if data is not None:
            self.keep(name, data)
            text += f"\n{page.table(data.head(_ROWS_AS_TEXT))}"
        output = {"image/png": base64.b64encode(picture).decode(), "text/plain": text}
        width = round(figure.get_figwidth() * _PIXELS_AN_INCH)
        display(output, raw=True, metadata={"image/png": {"width": width, "alt": alt}})

    def _keep_picture(self, name: str, png: bytes) -> None:
        if self._output:
            with self._output.writing(f"figures/{name}.png") as path, atomic_write(path) as scratch:
                scratch.write_bytes(png)

    def keep(self, name: str, table: pd.DataFrame, *endings: str) -> None:
        """Write a table into the output folder, if there is one. The default ending is csv."""
        if self._output:
            for ending in endings or ["csv"]:
                with self._output.writing(f"tables/{name}.{ending}") as path:
                    page.write_table(table, path)

    def keep_runs(self, name: str, runs: pd.DataFrame) -> None:
        """Keep a sweep's table and predictions. If a run failed, stop, so no figure hides a gap."""
        if self._output:
            files = (f"tables/{name}.csv", f"tables/{name}.predictions.parquet")
            with self._output.writing(*files) as path:
                save_runs(runs, path)
        errors = runs["error"].dropna()
        if not errors.empty:
            raise GrandmaError(
                f"{len(errors)} of {len(runs)} runs failed, the first with {errors.iloc[0]} "
                "The others are in the cache; run again to repeat only these."
            )

    def command(self, notebook: str, **further: str) -> str:
        """The command that runs another notebook on the same rows, as one would type it."""
        values = dict(further)
        for name in ("corpus", *LOADER_PARAMETERS, "rows", "seed", "score", "margin"):
            if self.parameters.get(name) is not None:
                values[name] = str(self.parameters[name])
        words = ["grandma", "run", notebook]
        for name, value in values.items():
            words += ["-p", name, value]
        return shlex.join([*words, "--out", "network"])

    def agree(
        self, computed: Iterable[Any], expected: Iterable[Any], what: str, within: float = 1e-5
    ) -> page.Shown:
        """Say whether a cell's results match the library's. `within` is a relative tolerance."""

        def same(a: Any, b: Any) -> bool:
            if isinstance(a, float | np.ndarray):
                return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=within, atol=1e-5)
            return bool(a == b)

        computed, expected = list(computed), list(expected)
        if len(computed) != len(expected):
            return page.say(
                f"Our code gives {len(computed):,} {what}, and the library {len(expected):,}."
            )
        if wrong := [(a, b) for a, b in zip(computed, expected, strict=True) if not same(a, b)]:
            return page.say(
                f"Our code and the library differ on {len(wrong):,} of {len(computed):,} {what}.",
                f"In the first such case, our code gives {shortened(wrong[0][0], 300)}",
                f"The library gives {shortened(wrong[0][1], 300)}",
            )
        which = {1: "the", 2: "both"}.get(len(computed), f"all {len(computed):,}")
        return page.say(f"Our code and the library agree on {which} {what}.")
