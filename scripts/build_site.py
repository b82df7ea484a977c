"""Write the stored notebooks as linked HTML pages: python scripts/build_site.py FOLDER"""

import sys
from pathlib import Path

import nbformat

from grandma_lib.cli.pages import write_page
from grandma_lib.core.files import bundled

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    paths = sorted(bundled("notebooks").glob("*.ipynb"))
    names = [path.stem for path in paths]
    contents = ["# Does punctuation matter?\n"]
    for path in paths:
        notebook = nbformat.read(path, as_version=4)
        write_page(notebook, folder / f"{path.stem}.html", names)
        title = notebook.cells[0].source.splitlines()[0].split(". ", 1)[1]
        contents.append(f"1. [{title}]({path.name})")
    index = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("\n".join(contents))])
    write_page(index, folder / "index.html", names)
    print(f"Open {folder / 'index.html'}")
