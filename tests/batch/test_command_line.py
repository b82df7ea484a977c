"""What the `grandma` command does about errors that are not the user's input."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_under_the_output_gives_one_message():
    Path("a.mrg").write_text("(S (NP (NN Grandma)) (VP (VBD ate)))")
    command = [sys.executable, "-m", "grandma_lib.cli", "score", "a.mrg", "a.mrg"]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "No space" in done.stderr and "Traceback" not in done.stderr
