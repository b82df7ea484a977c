"""Output folders that earlier releases wrote. Their records are brought to today's layout.

Format 2 only lacks two fields, which have defaults. Format 1 had no checksums for the files that a
run wrote. It kept a batch in `batch.json`, and plain papermill's record in `settings.json`. The
first release kept no record at all.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from grandma_lib.batch.notebooks import packaged, parameters_of, read_notebook
from grandma_lib.batch.values import input_files
from grandma_lib.core.cache import key_of
from grandma_lib.show.ownership import is_ours

_BATCH_FILE = "batch.json"
_PAPERMILL_FILE = "settings.json"
_UNKNOWN: dict[str, Any] = {
    "notebook": "",
    "source": "",
    "sums": {},
    "versions": {},
    "working_folder": "",
}


def upgrade_format_1(notebooks: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The whole record of a folder of format 1, given the notebooks that its `run.json` lists."""
    for run in notebooks.values():
        run["files"] = dict.fromkeys(run.get("files", []), "")
    if settings := _read_format_1(folder / _PAPERMILL_FILE):
        files = [*folder.glob("tables/*"), *folder.glob("figures/*")]
        notebooks["papermill"] = _UNKNOWN | {
            "takes": list(settings["parameters"]),
            "parameters": settings["parameters"],
            "sums": settings["sums"],
            "versions": settings["versions"],
            "files": _without_checksums(files, folder),
        }
    return {"notebooks": notebooks, "batch": _read_format_1(folder / _BATCH_FILE)}


def unrecorded_notebooks(folder: Path) -> dict[str, Any]:
    """What can be told from the executed notebooks in a folder that has no record."""
    notebooks = {}
    for path in filter(is_ours, sorted(folder.glob("*.ipynb"))):
        files = [path, *folder.glob(f"{path.stem}.html")]
        if path.stem in packaged():  # its tables and figures start with its number
            number = path.stem[:2]
            files += [*folder.glob(f"tables/{number}_*"), *folder.glob(f"figures/{number}_*")]
        notebook = read_notebook(path)
        defaults = parameters_of(notebook)
        notebooks[path.stem] = _UNKNOWN | {
            "notebook": path.stem,
            "takes": list(defaults),
            "parameters": dict(notebook.metadata.get("papermill", {}).get("parameters", {})),
            "default_corpus": defaults.get("corpus"),
            "files": _without_checksums(files, folder),
        }
    return notebooks


def format_1_sums(parameters: dict[str, Any], sums: dict[str, str]) -> dict[str, str]:
    """The inputs' checksums in format 1, which had a single digest for a folder or a pattern."""
    digests = {}
    for value, files in input_files(parameters).items():
        listing = [(Path(file).parent.name, Path(file).name, sums[file]) for file in files]
        digests[value] = key_of(listing)
    return digests | sums


def remove_format_1_files(folder: Path) -> None:
    """Delete the records of format 1, once a new record holds what they said."""
    for name in (_BATCH_FILE, _PAPERMILL_FILE):
        if _read_format_1(folder / name):
            (folder / name).unlink()


def _read_format_1(path: Path) -> dict[str, Any] | None:
    """None if there is no such record. A file with such a common name may be the user's own."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["format"] == 1 and "parameters" in stored:
            return stored
    return None


def _without_checksums(files: Iterable[Path], folder: Path) -> dict[str, str]:
    return {file.relative_to(folder).as_posix(): "" for file in files}
