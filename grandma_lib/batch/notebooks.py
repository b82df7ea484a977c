"""Notebooks as files: finding them, reading them, and what their parameters cell sets."""

import ast
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from grandma_lib.core.cache import key_of
from grandma_lib.core.errors import GrandmaError, choose
from grandma_lib.core.files import File, bundled, existing_path

_OWN_MATERIAL = ("corpus", "model", "runs")  # the parameters that turn a lesson into a report
_TEACHING = frozenset(["lesson", "exercise", "solution", "open"])  # tags


def packaged() -> dict[str, Path]:
    """The package's own notebooks."""
    return {path.stem: path for path in sorted(bundled("notebooks").glob("*.ipynb"))}


def locate(name: str) -> Path:
    """A notebook of the package's by its name, or any by its path."""
    known = packaged()
    if name.endswith(".ipynb") or os.sep in name:
        return existing_path(name, "notebook", f", or use one of the names {', '.join(known)}")
    return known[choose("notebook", name, known)]


def read_notebook(file: Path | File) -> Any:
    """The notebook in a file."""
    import nbformat  # takes a second, which a running notebook need not spend

    try:
        data = file.read() if isinstance(file, File) else file.read_bytes()
        return nbformat.reads(data.decode("utf-8-sig"), as_version=4)
    except (OSError, ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError):
        raise GrandmaError(f"{file.name!r} is not a notebook. Give an .ipynb file.") from None


def tagged(notebook: Any, tag: str) -> list[Any]:
    """Its cells that have this tag."""
    return [cell for cell in notebook["cells"] if tag in cell["metadata"].get("tags", [])]


def answer_of(notebook: Any) -> str:
    """What an executed notebook's cells that are tagged `answer` show, as plain text."""
    outputs = [output for cell in tagged(notebook, "answer") for output in cell.outputs]
    return "\n".join(filter(None, (one.get("data", {}).get("text/plain") for one in outputs)))


def parameters_of(notebook: Any) -> dict[str, Any]:
    """The names that its parameters cell sets, each with its value if that is a plain one.

    papermill's own reader skips a line such as `mapping = "1=bad"`.
    """
    found: dict[str, Any] = {}
    for cell in tagged(notebook, "parameters"):
        source = "".join(cell["source"])  # in a file, it is a list of lines
        for name, value in re.findall(r"(?m)^([^\W\d]\w*) *(?::[^=\n]+)?=(?!=) *(.*)", source):
            found[name] = None
            with suppress(ValueError, SyntaxError, TypeError):
                found[name] = ast.literal_eval(value)
    return found


def declared_by(notebook: Any) -> dict[str, Any]:
    """What its metadata says about it, under `grandma`. These are fields of a record's `Entry`."""
    declared = notebook["metadata"].get("grandma", {})
    return {name: declared[name] for name in ("reads_runs", "default_parser") if name in declared}


def declared_by_the_one_taking(names: Iterable[str]) -> dict[str, Any]:
    """`declared_by` the packaged notebook that has exactly these parameters, if there is one."""
    for path in packaged().values():
        notebook = json.loads(path.read_bytes())  # importing nbformat would take a second
        if set(parameters_of(notebook)) == set(names):
            return declared_by(notebook)
    return {}


def as_report(notebook: Any, parameters: dict[str, Any]) -> Any:
    """The notebook without the cells that only teach, if it is given the user's own material."""
    defaults = parameters_of(notebook)
    if all(parameters.get(name) in (None, defaults.get(name)) for name in _OWN_MATERIAL):
        return notebook
    notebook.cells = [
        cell for cell in notebook.cells if _TEACHING.isdisjoint(cell.metadata.get("tags", []))
    ]
    notebook.metadata.setdefault("grandma", {})["is_report"] = True
    return notebook


def digest_of(notebook: Any) -> str:
    """Changes when someone edits a cell."""
    return key_of([cell.source for cell in notebook.cells])


def is_as_written(path: Path) -> bool:
    """Whether `grandma run` wrote this notebook, and nobody has changed a cell since."""
    try:
        notebook = read_notebook(path)
    except GrandmaError:
        return False
    return notebook.metadata.get("grandma", {}).get("cells") == digest_of(notebook)
