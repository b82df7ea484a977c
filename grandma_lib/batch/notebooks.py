"""Notebooks as files: finding them, and reading their cells, parameters and metadata."""

import ast
import os
import re
from pathlib import Path
from typing import Any

from grandma_lib.batch.parameters import parameter_named
from grandma_lib.core.errors import GrandmaError, choose
from grandma_lib.core.files import File, bundled, existing_path

OUT_VARIABLE = "GRANDMA_OUT"  # tells a notebook under `grandma run` where to write
COLUMNS_FILE = ".columns.json"  # where such a notebook notes which columns it read
_TEACHING_TAGS = frozenset(["lesson", "exercise", "solution", "open"])
_ASSIGNMENT = re.compile(r"(?m)^([^\W\d]\w*) *(?::[^=\n]+)?=(?!=) *(.*)")


def packaged() -> dict[str, Path]:
    """The package's own notebooks, by their names."""
    return {path.stem: path for path in sorted(bundled("notebooks").glob("*.ipynb"))}


def locate(name: str) -> Path:
    """Find one of the package's notebooks by its name, or any notebook by its path."""
    known = packaged()
    if name.endswith(".ipynb") or os.sep in name:
        return existing_path(name, "notebook", f", or use one of the names {', '.join(known)}")
    return known[choose("notebook", name, known)]


def read_notebook(file: Path | File) -> Any:
    """The notebook in a file."""
    import nbformat  # slow to import, and a running notebook seldom needs it

    try:
        data = file.read() if isinstance(file, File) else file.read_bytes()
        return nbformat.reads(data.decode("utf-8-sig"), as_version=4)
    except (OSError, ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError):
        raise GrandmaError(f"{file.name!r} is not a notebook. Give an .ipynb file.") from None


def tags_of(cell: Any) -> list[str]:
    """A cell's tags."""
    return cell.metadata.get("tags", [])


def tagged(notebook: Any, tag: str) -> list[Any]:
    """The cells that have this tag."""
    return [cell for cell in notebook.cells if tag in tags_of(cell)]


def metadata_of(notebook: Any) -> dict[str, Any]:
    """Our part of a notebook's metadata."""
    return notebook.metadata.get("grandma", {})


def answer_of(notebook: Any) -> str:
    """What an executed notebook's cells that are tagged `answer` show, as plain text."""
    outputs = [output for cell in tagged(notebook, "answer") for output in cell.outputs]
    texts = [output.get("data", {}).get("text/plain") for output in outputs]
    return "\n".join(text for text in texts if text)


def parameters_of(notebook: Any) -> dict[str, Any]:
    """The names that the parameters cell sets, with their values. A computed value reads as None.

    papermill's own reader would skip a line such as `mapping = "1=bad"`.
    """
    defaults: dict[str, Any] = {}
    for cell in tagged(notebook, "parameters"):
        for name, expression in _ASSIGNMENT.findall(cell.source):
            try:
                defaults[name] = ast.literal_eval(expression)
            except (ValueError, SyntaxError, TypeError):
                defaults[name] = None
    return defaults


def as_report(notebook: Any, parameters: dict[str, Any]) -> Any:
    """If a notebook is given the user's own material, remove the cells that only teach."""
    defaults = parameters_of(notebook)
    changed = [name for name in parameters if parameters[name] not in (None, defaults.get(name))]
    if any(parameter_named(name).makes_report for name in changed):
        notebook.cells = [c for c in notebook.cells if _TEACHING_TAGS.isdisjoint(tags_of(c))]
        notebook.metadata.setdefault("grandma", {})["is_report"] = True
    return notebook
