"""Where a notebook's tables and figures are written, if anywhere."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grandma_lib.batch.record import COLUMNS_FILE, OUT_VARIABLE, Entry, Record, read_record
from grandma_lib.core.cache import key_of, sha256_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import set_aside


class Output:
    """The folder that `grandma run` gives, which keeps the record itself; or else `out`.

    Plain papermill does not say which notebook this is, so there it is known by its parameters.
    """

    def __init__(self, parameters: dict[str, Any]) -> None:
        given = os.environ.get(OUT_VARIABLE) or parameters.get("out")
        self.folder = None if given is None else Path(str(given)).expanduser()
        self._entry: Entry | None = None
        self._name = f"papermill {key_of(sorted(parameters))[:8]}"
        if self.folder and not os.environ.get(OUT_VARIABLE):
            self._entry = Entry.planned("", "", parameters, parameters)
            self._claim(self.folder, self._entry)

    def _claim(self, out: Path, entry: Entry) -> None:
        record = read_record(out)
        if record.batch or any(one.notebook for one in record.notebooks.values()):
            raise GrandmaError(
                f"out is {str(out)!r}, which `grandma run` has filled. Choose another."
            )
        for name, earlier in record.notebooks.items():
            has_results = any((out / file).exists() for file in earlier.files)
            if has_results and (reason := entry.difference(earlier, name == self._name)):
                raise GrandmaError(
                    f"out is {str(out)!r}, which holds results from when {reason}. Choose another "
                    "folder, or empty this one."
                )
        entry.files = record.notebooks.get(self._name, entry).files

    @contextmanager
    def writing(self, *names: str) -> Iterator[Path]:
        """The path of the first of these files. One that the user has edited is set aside."""
        out = self.folder
        assert out
        if self._entry:
            record = read_record(out)
            if edited := [
                n for n in names if (out / n).exists() and not record.has_unchanged(out, n)
            ]:
                set_aside(out, edited, f"{edited[0]} was written or edited by you")
        yield out / names[0]
        if self._entry:
            self._entry.files |= {n: sha256_of(out / n) for n in names if (out / n).exists()}
            self._save(out, self._entry)

    def note_columns(self, columns: dict[str, str]) -> None:
        """Add to the record which columns of the corpus were read."""
        if self._entry:
            self._entry.columns = columns
        elif self.folder:
            (self.folder / COLUMNS_FILE).write_text(json.dumps(columns))

    def _save(self, out: Path, entry: Entry) -> None:
        Record(read_record(out).notebooks | {self._name: entry}).write(out)
