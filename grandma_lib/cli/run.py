"""`grandma run`: papermill, with its pitfalls closed."""

import ast
import logging
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from grandma_lib.cli.pages import digest_of, write_page
from grandma_lib.core.cache import replacing
from grandma_lib.core.errors import GrandmaError, choose
from grandma_lib.core.files import bundled, existing
from grandma_lib.core.profiles import SETTING_NAMES, assigned_names, settings_for
from grandma_lib.core.progress import tell, watched

_VERBATIM = (
    "corpus text label group split encoding parser vectors encoder runs sentence model".split()
)


class OwnKernel(AsyncKernelManager):
    """This very Python, whichever kernel a notebook names, on sockets that cannot clash."""

    def __init__(self, **options: Any) -> None:
        if os.name == "posix":
            self._sockets = tempfile.TemporaryDirectory(dir="/tmp")  # their paths must be short
            options |= {"transport": "ipc", "ip": f"{self._sockets.name}/kernel"}
        super().__init__(**options)

    @property
    def kernel_spec(self) -> KernelSpec:
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        command.append("--log-level=CRITICAL")  # else it may log the signal that shuts it down
        return KernelSpec(argv=command, language="python", display_name="Python 3")


def run(notebooks: list[str], profile: str | None, parameters: list[list[str]], out: Path) -> None:
    """Check everything that can be checked, then run each notebook in a fresh kernel."""
    packaged = {path.stem: path for path in sorted(bundled("notebooks").glob("*.ipynb"))}
    paths = [_locate(name, packaged) for name in notebooks] or list(packaged.values())
    if len({path.stem for path in paths}) < len(paths):
        raise GrandmaError("Two of the notebooks have one name. Run them with different --out.")
    values = {name: _meant(name, value) for name, value in parameters}
    values |= {"profile": profile} if profile else {}
    taken = {path: _parameters_of(path) for path in paths}
    for name in values.keys() - {"profile"}:
        choose("parameter", name, sorted({name for names in taken.values() for name in names}))
    settings_for(**{name: value for name, value in values.items() if name in SETTING_NAMES})
    out = out.expanduser()
    for path in paths:
        _check_target(out / path.name)

    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    os.environ["GRANDMA_OUT"] = str(out.resolve())
    for path in paths:
        started = time.monotonic()
        tell(f"Running {path.stem}")
        given = {name: value for name, value in values.items() if name in taken[path]}
        _execute(path, given, out / path.name, [path.stem for path in paths])
        tell(f"Wrote {out / path.stem}.html in {time.monotonic() - started:.0f} s")


def _locate(name: str, packaged: dict[str, Path]) -> Path:
    if name.endswith(".ipynb") or os.sep in name:
        return existing(name, "notebook", f", or use one of the names {', '.join(packaged)}")
    return packaged[choose("notebook", name, packaged)]


def _meant(name: str, value: str) -> Any:
    """`false`, `1e-4` and `[1, 2]` as what they spell. Names and paths stay text."""
    if name in _VERBATIM:
        return value
    try:
        return ast.literal_eval(
            value.title() if value.lower() in ("true", "false", "none") else value
        )
    except (ValueError, SyntaxError):
        return value


def _read(path: Path) -> Any:
    try:
        return nbformat.read(path, as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError):
        raise GrandmaError(f"{str(path)!r} is not a notebook. Give an .ipynb file.") from None


def _parameters_of(path: Path) -> list[str]:
    cells = [cell for cell in _read(path).cells if "parameters" in cell.metadata.get("tags", [])]
    return [name for cell in cells for name in assigned_names(cell.source)]


def _check_target(target: Path) -> None:
    """Only a notebook that this command wrote, and nobody has changed since, may be replaced."""
    if target.exists():
        notebook = _read(target)
        if notebook.metadata.get("grandma", {}).get("cells") != digest_of(notebook):
            raise GrandmaError(
                f"{str(target)!r} was written or edited by you, and would be overwritten. "
                "Move it, or choose another --out."
            )


def _execute(path: Path, parameters: dict[str, Any], target: Path, all_names: list[str]) -> None:
    with replacing(target) as scratch:
        template = str(scratch).replace("{", "{{").replace("}", "}}")  # papermill formats paths
        try:
            papermill.execute_notebook(
                _read(path),
                template,
                parameters,
                kernel_name="python3",
                language="python",
                kernel_manager_class=OwnKernel,
                progress_bar=watched(),
                request_save_on_cell_execute=False,
                stderr_file=sys.stderr,
            )
        except papermill.PapermillExecutionError:
            pass  # found below, together with the errors that papermill misses
        except RuntimeError as error:
            raise GrandmaError(f"{path.stem}: {error}. Is memory short? Try fewer rows.") from None
        notebook = _read(scratch)
        notebook.metadata["grandma"] = {"cells": digest_of(notebook)}
        nbformat.write(notebook, scratch)
    write_page(notebook, target.with_suffix(".html"), all_names)

    widgets = notebook.metadata.get("widgets", {}).get(
        "application/vnd.jupyter.widget-state+json", {}
    )
    holders = [*notebook.cells, *(model["state"] for model in widgets.get("state", {}).values())]
    for output in (output for holder in holders for output in holder.get("outputs", [])):
        if output.get("output_type") == "error":
            if output["ename"] == "GrandmaError":
                raise GrandmaError(f"{path.stem}: {output['evalue']}")
            raise GrandmaError(
                f"{path.stem} failed with {output['ename']}: {output['evalue']}. "
                f"The traceback is in {target}."
            )
