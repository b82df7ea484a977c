"""Run the notebooks with their defaults, and store their outputs and figures in the repository."""

import shutil
import sys
from pathlib import Path

import nbformat

from grandma_lib.batch.pages import without_widgets
from grandma_lib.cli import main
from publishing.cells import ROOT

OUT = ROOT / "out" / "publish"
_KEPT = ("tags", "slideshow", "jupyter")


def store(executed: Path) -> None:
    """Keep the outputs, but not what belongs to one run: its times, paths and progress."""
    notebook = without_widgets(nbformat.read(executed, as_version=4))
    target = ROOT / "notebooks" / executed.name
    source_metadata = nbformat.read(target, as_version=4).metadata
    notebook.metadata = source_metadata | {"language_info": notebook.metadata["language_info"]}
    for cell in notebook.cells:
        cell.metadata = {key: value for key in _KEPT if (value := cell.metadata.get(key))}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    text = nbformat.writes(nbformat.from_dict(notebook))
    if str(ROOT) in text or f"{Path.home()}/" in text:
        sys.exit(f"{executed.name} shows a path of this machine; it was not stored.")
    target.write_text(text + "\n", encoding="utf-8")


def publish(names: list[str]) -> None:
    """Run these notebooks or, with no names, all of them."""
    shutil.rmtree(OUT, ignore_errors=True)
    if status := main(["run", *names, "--out", str(OUT)]):
        sys.exit(status)
    for path in sorted(OUT.glob("*.ipynb")):
        store(path)
    for figure in sorted(OUT.glob("figures/*.png")):
        for file in (figure, OUT / "tables" / f"{figure.stem}.csv"):
            if file.exists():
                shutil.copyfile(file, ROOT / "figures" / file.name)
