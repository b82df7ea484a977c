"""The installed package as a wheel, so that a student needs neither a clone nor a release."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from grandma_lib import __version__
from grandma_lib.core.files import bundled

WHEEL_NAME = f"grandma-{__version__}-py3-none-any.whl"
_DIST_INFO = f"grandma-{__version__}.dist-info"
_WHEEL = "Wheel-Version: 1.0\nGenerator: grandma\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_PACKAGE = Path(__file__).parents[1]


def wheel_with(notebooks: Mapping[str, bytes]) -> bytes:
    """A wheel that holds these notebooks, by their file names, instead of our own."""
    files = {f"grandma_lib/notebooks/{name}": data for name, data in notebooks.items()}
    for path in _PACKAGE.rglob("*"):
        inside = path.relative_to(_PACKAGE)
        if path.is_file() and not {"__pycache__", "notebooks", "figures"} & set(inside.parts):
            files[f"grandma_lib/{inside.as_posix()}"] = path.read_bytes()
    figures = bundled("figures")
    for path in [*figures.rglob("*.csv"), *figures.rglob("*.parquet")]:
        files[f"grandma_lib/figures/{path.relative_to(figures).as_posix()}"] = path.read_bytes()
    files |= {f"{_DIST_INFO}/{name}": text.encode() for name, text in _metadata_files().items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{_DIST_INFO}/RECORD"] = "".join([*record, f"{_DIST_INFO}/RECORD,,\n"]).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def _metadata_files() -> dict[str, str]:
    """The files that describe a package to pip, rebuilt from this installation's metadata."""
    installed = metadata.distribution("grandma")
    fields = ["Metadata-Version: 2.1", "Name: grandma", f"Version: {__version__}"]
    for name in ("Summary", "Requires-Python", "Provides-Extra", "Requires-Dist"):
        fields += [f"{name}: {value}" for value in installed.metadata.get_all(name, [])]
    return {
        "METADATA": "\n".join([*fields, ""]),
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "WHEEL": _WHEEL,
    }


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
