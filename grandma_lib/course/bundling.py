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

# The cache's folders that students do not need. A model's links to its blobs are copied as files.
_LEFT_OUT = ("locks", ".locks", "blobs", "places")


def bundle(folder: Path, profile: str = "class") -> None:
    """Write `grandma-bundle` into a folder. An interrupted run resumes."""
    target = folder.expanduser().resolve() / BUNDLE
    if target.exists():
        raise GrandmaError(f"{str(target)!r} exists. Move it away, or choose another folder.")
    work = target.with_name(f".{BUNDLE}-unfinished")
    work.mkdir(parents=True, exist_ok=True)
    _run_in(work, "fetch")
    _run_in(work, "run", "--profile", profile)

    copy = work / BUNDLE
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(work / "cache", copy, ignore=shutil.ignore_patterns(*_LEFT_OUT))
    for path in [copy, *copy.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
    copy.rename(target)
    shutil.rmtree(work)
    size = sum(path.stat().st_size for path in target.rglob("*") if path.is_file())
    print(f"Wrote {target}: {size / 1e6:,.0f} MB. Students put it beside their notebooks.")


def _run_in(work: Path, *arguments: str) -> None:
    """Run a `grandma` command with the cache in this folder, and none of the user's settings."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GRANDMA_")}
    environment["GRANDMA_CACHE"] = str(work / "cache")
    # A run on a GPU has another key, and the students' laptops would never find it.
    environment["GRANDMA_DEVICE"] = "cpu"
    command = [sys.executable, "-m", "grandma_lib.cli", *arguments]
    if subprocess.run(command, cwd=work, env=environment, stdout=subprocess.DEVNULL).returncode:
        raise GrandmaError("The bundle was not made. Fix that, and run this again to resume.")
