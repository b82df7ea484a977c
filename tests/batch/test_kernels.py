"""Real kernels: two run at once, each keeps to its own files, and none outlives the command."""

import os
import re
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import nbformat
import psutil
import pytest
from papermill.iorw import local_file_io_cwd, papermill_io

from grandma_lib.batch.kernel import kernel_threads
from grandma_lib.batch.record import read_record
from grandma_lib.core.settings import SCHEDULER_VARIABLE
from tests.batch.support import contents, run, write_notebook
from tests.support import until

pytestmark = pytest.mark.slow

HELPERS = """
import os, pathlib, time
out = pathlib.Path(os.environ["GRANDMA_OUT"])
def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
"""


@pytest.fixture
def two_at_once(monkeypatch):
    monkeypatch.setattr("grandma_lib.batch.schedule.kernels_at_once", lambda _: 2)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_two_notebooks_overlap_and_keep_their_own_files_and_their_order(two_at_once, capfd):
    out = Path("$PATH {x}")
    # The first can finish only after the second has.
    first = f"wait_for(pathlib.Path({str(out)!r}, '.unfinished/b.csv').exists)"
    second = "assert os.environ['OMP_WAIT_POLICY'] == 'PASSIVE'"
    for name, code in {"a": first, "b": second}.items():
        code += f"\n(out / '{name}.csv').touch()\n'answer {name}'"
        write_notebook(name, HELPERS + code, queue=name)
    write_notebook("c", HELPERS + "sorted(file.name for file in out.glob('*.csv'))")

    assert run("a.ipynb", "b.ipynb", "c.ipynb", "--out", str(out)) == 0
    assert capfd.readouterr().out.splitlines() == ["'answer a'", "'answer b'", "['a.csv', 'b.csv']"]
    files = {name: set(one.files) for name, one in read_record(out).notebooks.items()}
    assert files["a"] == {"a.ipynb", "a.html", "a.csv"} and files["c"] == {"c.ipynb", "c.html"}
    assert nbformat.read(out / "a.ipynb", 4).metadata.papermill.input_path == "a.ipynb"
    assert "GRANDMA_OUT" not in os.environ


def test_overlapping_runs_do_not_tie_a_later_command_to_their_working_folder(monkeypatch):
    with kernel_threads(2), ExitStack() as first:
        first.enter_context(local_file_io_cwd())  # as `execute_notebook` does
        with local_file_io_cwd():
            first.close()  # the notebook that started first also finishes first
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")
    papermill_io.write("{}", "later.ipynb")
    assert os.listdir() == ["later.ipynb"]


def test_a_failure_stops_the_other_kernel(two_at_once, capfd):
    endless = "pathlib.Path('started').touch()\nwait_for(bool)"
    write_notebook("a", HELPERS + endless, queue="a")
    write_notebook("b", HELPERS + "wait_for(pathlib.Path('started').exists)\n1 / 0", queue="b")
    before = set(psutil.Process().children())
    assert run("a.ipynb", "b.ipynb") == 1
    *notes, message = capfd.readouterr().err.splitlines()
    assert notes == ["Running a", "Running b"] and "b failed with ZeroDivisionError" in message
    assert os.listdir("out/_failed") == ["b.ipynb"]
    started = set(psutil.Process().children()) - before
    assert not [one for one in started if "launcher.py" in " ".join(one.cmdline())]


def test_a_kernel_exits_quietly_and_leaves_no_progress_or_password_in_a_file(monkeypatch, capfd):
    code = f"""import asyncio, atexit, loky, os, pathlib, sys
from grandma_lib.core.progress import tell
tell(f"{{5 + 5}} of 60 runs done")
assert "al:" in os.environ[{SCHEDULER_VARIABLE!r}]
loky.get_reusable_executor(2).submit(int)
atexit.register(asyncio.get_running_loop().call_exception_handler, {{"message": "Still pending"}})
atexit.register(setattr, sys, "stderr", sys.__stderr__)  # as the kernel does when it closes
atexit.register(pathlib.Path("exited").touch)"""
    write_notebook("a", code, "scheduler = None")
    monkeypatch.setenv(SCHEDULER_VARIABLE, "")
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # which changes how a kernel handles its output
    assert run("a.ipynb", "-p", "scheduler", "tcp://al:s3cret@127.0.0.1:1") == 0
    assert Path("exited").exists()
    notes = capfd.readouterr().err
    assert "10 of 60 runs done" in notes and not re.search("Traceback|leaked|pending", notes)
    written = b"".join(contents("out").values())
    assert b"tcp://127.0.0.1:1" in written and b"s3cret" not in written
    assert b"10 of 60" not in written


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_sigterm_leaves_no_kernel_and_no_worker():
    code = """import loky
pool = loky.get_reusable_executor(2)
pool.submit(int).result()
pathlib.Path("started").touch()
pool.submit(time.sleep, 120).result()"""
    write_notebook("a", HELPERS + code)
    process = psutil.Popen([sys.executable, "-m", "grandma_lib.cli", "run", "a.ipynb"])
    try:
        until(Path("started").exists)
        family = process.children(recursive=True)
    finally:
        process.send_signal(signal.SIGTERM)
    assert process.wait() == 143 and len(family) >= 3
    until(lambda: all(map(is_gone, family)))
    assert not list(Path("out").glob("[!.]*"))
