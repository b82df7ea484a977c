"""Time `grandma run`, first with an empty cache and then with a full one.

With --against, another release is measured in the same way, and the ratios are printed. The models
should already be in the hub's cache, or the first measurement includes their download.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measuring import command

CACHES = ("empty cache", "full cache")


def measure(python: str, arguments: list[str], folder: Path, out: str) -> dict[str, float]:
    """Each notebook's seconds, and the time and the memory of the whole command."""
    # `python -m` imports from the working folder first, so it must not start in a checkout.
    run = ["-m", "grandma_lib.cli", "run", *arguments, "--out", out]
    seconds, gigabytes = command(run, str(folder / "cache"), python, cwd=str(folder))
    notebooks = json.loads((folder / out / "run.json").read_bytes())["notebooks"]
    figures = {f"{name} (s)": notebook["seconds"] for name, notebook in notebooks.items()}
    return figures | {"wall time (s)": seconds, "peak memory (GB)": gigabytes}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="default: all")
    parser.add_argument("--profile", default="class")
    parser.add_argument("--against", metavar="PYTHON", help="another checkout's interpreter")
    options = parser.parse_args()
    arguments = [*options.notebooks, "--profile", options.profile]
    pythons = {"this": sys.executable}
    if options.against:
        pythons["other"] = os.path.abspath(options.against)

    with tempfile.TemporaryDirectory() as root:
        for cache in CACHES:
            columns = {}
            for release, python in pythons.items():
                folder = Path(root, release)
                folder.mkdir(exist_ok=True)
                columns[release] = measure(python, arguments, folder, cache)
            table = pd.DataFrame(columns)
            if options.against:
                table["ratio"] = table["this"] / table["other"]
            rows = table.to_string(float_format="{:.2f}".format, na_rep="-")
            print(f"\nThe {options.profile} profile, {cache}\n{rows}\n", flush=True)
