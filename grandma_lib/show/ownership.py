"""Whether a file is ours to replace: we wrote it, and nobody has changed it since.

The evidence is always a checksum that was taken when the file was written. A page or a notebook
carries its own, which we call its seal. That of any other file is in a record or a report's page.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from grandma_lib.core.cache import key_of, sha256_of
from grandma_lib.core.files import set_aside


def is_ours(path: Path, checksum: str | None = None) -> bool:
    """Whether a file has an intact seal, or the SHA-256 that was recorded for it."""
    return path.is_file() and (sha256_of(path) == checksum or _has_intact_seal(path))


def set_aside_edited(folder: Path, names: Iterable[str], checksums: Mapping[str, str]) -> None:
    """Before these files are replaced or deleted, move away any of them that are not ours."""
    present = [name for name in names if (folder / name).exists()]
    edited = [name for name in present if not is_ours(folder / name, checksums.get(name))]
    if edited:
        set_aside(folder, edited, f"{edited[0]} was written or edited by you")


def seal_page(html: bytes) -> bytes:
    """The page with its SHA-256 in a comment at the end."""
    return html + f"<!-- {hashlib.sha256(html).hexdigest()} -->".encode()


def seal_notebook(notebook: Any) -> None:
    """Put the digest of a notebook's cells into its metadata."""
    notebook["metadata"].setdefault("grandma", {})["cells"] = digest_of_cells(notebook)


def digest_of_cells(notebook: Any) -> str:
    """A digest that changes when a cell is edited, but not when Jupyter merely saves the file."""
    return key_of(["".join(cell["source"]) for cell in notebook["cells"]])


def _has_intact_seal(path: Path) -> bool:
    if path.suffix == ".html":
        content = path.read_bytes()
        return content == seal_page(content.rpartition(b"<!--")[0])
    if path.suffix == ".ipynb":
        try:
            notebook = json.loads(path.read_bytes())
            return notebook["metadata"]["grandma"]["cells"] == digest_of_cells(notebook)
        except (OSError, ValueError, KeyError, TypeError):
            return False
    return False
