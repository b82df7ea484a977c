"""`grandma doctor`: whether an installation works, and what to do if it does not."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from grandma_lib.core import cache
from grandma_lib.core.errors import GrandmaError

_PACKAGES = "torch spacy transformers benepar sklearn seaborn anywidget jupyterlab".split()
_REINSTALL = "Delete the folder .venv, and follow the README's steps again."


def doctor() -> None:
    """Try each thing that the notebooks need, and stop at the first that fails."""
    for what, check in _CHECKS.items():
        try:
            detail = check()
        except GrandmaError as error:  # it brings its own remedy
            raise GrandmaError(f"{what}: {error}") from None
        except Exception as error:  # a broken installation may raise anything
            raise GrandmaError(f"{what}: {type(error).__name__}: {error}. {_REINSTALL}") from None
        print(f"{what}: fine. {detail}".strip(), flush=True)
    print("Everything works. Start JupyterLab, and open 01_data.ipynb.")


def _packages() -> str:
    for name in _PACKAGES:
        import_module(name)
    return ""


def _cache() -> str:
    cache.require_writable()
    if shared := cache.cache_folders()[1:]:
        return f"Finished runs are read from {shared[0]}."
    return f"There is no {cache.BUNDLE} here, so some cells will take a minute the first time."


def _texts() -> str:
    from grandma_lib.data.loading import load_corpus

    return repr(load_corpus())


def _models() -> str:
    from grandma_lib.core.hub import MINILM, SENTIMENT, encoder_folder
    from grandma_lib.parsing.parser import parse

    encoder_folder(MINILM)
    encoder_folder(SENTIMENT)
    if "NP-VOC" not in str(parse("Let's eat, grandma!", parser="base")):
        raise ValueError("the parser gave a wrong tree")
    return ""


def _jupyter() -> str:
    from jupyter_core.paths import jupyter_path
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell, new_notebook

    for name in ("anywidget", "@jupyter-widgets/jupyterlab-manager"):
        if not any(Path(folder, name).is_dir() for folder in jupyter_path("labextensions")):
            raise FileNotFoundError(f"JupyterLab lacks its extension {name}")
    notebook = new_notebook(cells=[new_code_cell("import sys; print(sys.prefix)")])
    NotebookClient(notebook, kernel_name="python3").execute(stderr=subprocess.DEVNULL)
    if (prefix := notebook.cells[0].outputs[0].text.strip()) != sys.prefix:
        raise GrandmaError(
            f"Its kernel python3 is another Python, in {prefix}. Run: {sys.executable} -m "
            "ipykernel install --sys-prefix"
        )
    return ""


_CHECKS = {
    "The packages": _packages,
    "The cache": _cache,
    "The texts": _texts,
    "The models": _models,
    "JupyterLab": _jupyter,
}
