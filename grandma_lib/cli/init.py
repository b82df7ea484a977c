"""`grandma init`."""

from pathlib import Path

from grandma_lib.core.cache import replacing
from grandma_lib.core.files import bundled


def init(folder: Path) -> None:
    """Copy the notebooks into a folder. One that is already there is never touched."""
    for notebook in sorted(bundled("notebooks").glob("*.ipynb")):
        target = folder.expanduser() / notebook.name
        if target.exists() or target.is_symlink():
            print(f"Kept your {target}")
            continue
        with replacing(target) as scratch:
            scratch.write_bytes(notebook.read_bytes())
        print(f"Wrote {target}")
