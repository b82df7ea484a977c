"""`grandma init`: the notebooks for users to keep, with or without the solutions."""

from pathlib import Path
from typing import Any

import nbformat

from grandma_lib.batch.notebooks import packaged, read_notebook, tagged
from grandma_lib.core.cache import atomic_write
from grandma_lib.core.errors import GrandmaError
from grandma_lib.course.wheel import WHEEL_NAME, wheel_with


def init(folder: Path, student: bool = False) -> None:
    """Copy the notebooks into a folder. Students also get the package and its instructions.

    A file that is already there is never touched.
    """
    folder = folder.expanduser()
    files = {}
    for source in packaged().values():
        existing = folder / source.name
        if student and existing.is_file() and tagged(read_notebook(existing), "solution"):
            raise GrandmaError(
                f"{str(folder)!r} already holds {source.name} with its solutions, and no notebook "
                "is ever overwritten. Choose a new folder for the student edition."
            )
        files[source.name] = _student_edition(source) if student else source.read_bytes()
    if student:
        instructions = Path(__file__).with_name("handout.md").read_text("utf-8")
        tested_versions = Path(__file__).with_name("constraints.txt")
        files |= {
            WHEEL_NAME: wheel_with(files),
            tested_versions.name: tested_versions.read_bytes(),
            "README.md": instructions.replace("{wheel}", WHEEL_NAME).encode(),
        }
    for name, data in files.items():
        target = folder / name
        if target.exists() or target.is_symlink():
            print(f"Kept your {target}")
            continue
        with atomic_write(target) as scratch:
            scratch.write_bytes(data)
        print(f"Wrote {target}")


def without_solutions(notebook: Any) -> Any:
    """Remove the cells that hold a notebook's solutions, and return the notebook."""
    notebook.cells = [cell for cell in notebook.cells if cell not in tagged(notebook, "solution")]
    return notebook


def _student_edition(path: Path) -> bytes:
    """Without the solutions, and without the outputs, which would give every prediction away."""
    notebook = without_solutions(read_notebook(path))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
    return f"{nbformat.writes(notebook)}\n".encode()
