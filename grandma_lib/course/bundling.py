"""`grandma bundle`: the course's models and finished runs, as one folder that anyone may read.

It is made in a cache of its own, so it can hold nothing of the lecturer's other work.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from grandma_lib.core.cache import BUNDLE
from grandma_lib.core.errors import GrandmaError

_OF_NO_USE = ("locks", ".locks", "blobs", "places")  # a snapshot's links are copied as files


def bundle(folder: Path, profile: str = "class") -> None:
    """Write `grandma-bundle` into a folder. An interrupted run resumes."""
    target = folder.expanduser().resolve() / BUNDLE
    if target.exists():
        raise GrandmaError(f"{str(target)!r} exists. Move it away, or choose another folder.")
    work = target.with_name(f".{BUNDLE}-unfinished")
    work.mkdir(parents=True, exist_ok=True)
    others = {name: value for name, value in os.environ.items() if not name.startswith("GRANDMA_")}
    # A run on a GPU has another key, and the students' laptops would never find it.
    environment = others | {"GRANDMA_CACHE": str(work / "cache"), "GRANDMA_DEVICE": "cpu"}
    for arguments in (["fetch"], ["run", "--profile", profile]):
        command = [sys.executable, "-m", "grandma_lib.cli", *arguments]
        if subprocess.run(command, cwd=work, env=environment, stdout=subprocess.DEVNULL).returncode:
            raise GrandmaError("The bundle was not made. Fix that, and run this again to resume.")
    shutil.rmtree(work / BUNDLE, ignore_errors=True)
    made = shutil.copytree(
        work / "cache", work / BUNDLE, ignore=shutil.ignore_patterns(*_OF_NO_USE)
    )
    size = 0
    for path in [made, *made.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
        size += path.stat().st_size if path.is_file() else 0
    made.rename(target)
    shutil.rmtree(work)
    print(f"Wrote {target}: {size / 1e6:,.0f} MB. Students put it beside their notebooks.")
