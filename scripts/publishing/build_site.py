"""Write the stored notebooks as linked HTML pages.

python scripts/publishing/build_site.py FOLDER [--student]
"""

import argparse
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from grandma_lib.batch.pages import write_page
from grandma_lib.core.files import bundled
from grandma_lib.course.handout import without_solutions

OPENING = """# Does punctuation matter to a program that reads?

The paper [*Let's Eat Grandma*](https://arxiv.org/abs/2101.03029) claims that a program labels
texts better if it keeps their punctuation, and also reads a tree of each sentence's grammar.
These notebooks test that claim. They need some Python, and no linguistics or statistics."""


RUNNING = """## To run them yourself

These pages show the notebooks with their results. To do the exercises, ask your lecturer for the
course's handout. Its README installs *Grandma*, the Python package behind the notebooks, and opens
them in JupyterLab, a program in which you can change their code and run it."""


def the_answer(study: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    """The study's written answer, and its main figure, whose code a page hides."""
    figure = next(cell for cell in study.cells if '"06_published_answer"' in cell.source)
    answer = next(cell for cell in study.cells if cell.source.startswith("## The answer"))
    return [answer, figure]


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("--student", action="store_true", help="leave the solutions out")
    args = options.parse_args()
    folder = args.folder
    paths = sorted(bundled("notebooks").glob("*.ipynb"))
    notebooks = {path.stem: nbformat.read(path, as_version=4) for path in paths}
    contents = ["## The notebooks\n"]
    for name, notebook in notebooks.items():
        notebook = without_solutions(notebook) if args.student else notebook
        write_page(notebook, folder / f"{name}.html", list(notebooks))
        title = notebook.cells[0].source.splitlines()[0].removeprefix("# ")
        contents.append(f"- [{title}]({name}.ipynb)")
    answer = the_answer(notebooks["06_study"])
    cells = [new_markdown_cell(OPENING), *answer, new_markdown_cell("\n".join(contents))]
    cells += [new_markdown_cell(RUNNING)] if args.student else []
    write_page(new_notebook(cells=cells), folder / "index.html", list(notebooks))
    print(f"Open {folder / 'index.html'}")
