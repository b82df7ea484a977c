"""Where a notebook's tables and figures are written, if anywhere."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grandma_lib.batch.notebooks import COLUMNS_FILE, OUT_VARIABLE
from grandma_lib.batch.record import NotebookRun, read_record
from grandma_lib.core.cache import key_of, sha256_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.show.ownership import set_aside_edited


class OutputFolder:
    """The folder that `grandma run` gives a kernel. The command keeps its record."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def writing(self, *names: str) -> Iterator[Path]:
        """A block in which these files are written. It gives the path of the first."""
        yield self.path / names[0]

    def note_columns(self, columns: dict[str, str]) -> None:
        """Note for the record which columns of the corpus were read."""
        (self.path / COLUMNS_FILE).write_text(json.dumps(columns))


class PapermillFolder(OutputFolder):
    """The folder that the parameter `out` names. Here the kernel has to keep the record itself.

    Plain papermill shows a kernel neither its notebook's name nor its metadata. So we identify the
    notebook by the names of its parameters, and treat it as a report if one of them is `runs`.
    """

    def __init__(self, path: Path, parameters: dict[str, Any]) -> None:
        super().__init__(path)
        self._name = f"papermill {key_of(sorted(parameters))[:8]}"
        self._run = NotebookRun.plan("", "", parameters, parameters, "runs" in parameters)
        record = read_record(path)
        if record.batch or any(run.notebook for run in record.notebooks.values()):
            raise GrandmaError(
                f"out is {str(path)!r}, which `grandma run` has filled. Choose another."
            )
        for name, earlier in record.notebooks.items():
            conflict = self._run.conflict_with(earlier, same_notebook=name == self._name)
            if conflict and any((path / file).exists() for file in earlier.files):
                raise GrandmaError(
                    f"out is {str(path)!r}, which holds results from when {conflict}. Choose "
                    "another folder, or empty this one."
                )
        if self._name in record.notebooks:
            self._run.files = record.notebooks[self._name].files

    @contextmanager
    def writing(self, *names: str) -> Iterator[Path]:
        set_aside_edited(self.path, names, read_record(self.path).files)
        yield self.path / names[0]
        for name in names:
            if (self.path / name).exists():
                self._run.files[name] = sha256_of(self.path / name)
        record = read_record(self.path)
        record.notebooks[self._name] = self._run
        record.write(self.path)

    def note_columns(self, columns: dict[str, str]) -> None:
        self._run.columns = columns


def output_folder(parameters: dict[str, Any]) -> OutputFolder | None:
    """The folder for this notebook's results. In JupyterLab there is usually none."""
    if path := os.environ.get(OUT_VARIABLE):
        return OutputFolder(Path(path))
    if parameters.get("out") is not None:
        return PapermillFolder(Path(str(parameters["out"])).expanduser(), parameters)
    return None
