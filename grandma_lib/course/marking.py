"""`grandma mark`: from handed-in notebooks to a table of marks.

Only what the exercises need is run, in a kernel whose home, working folder and cache are temporary.
"""

import os
import re
import shutil
import site
import subprocess
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

from grandma_lib.batch.kernel import OwnKernel, stoppable
from grandma_lib.batch.notebooks import packaged, read_notebook, tagged
from grandma_lib.core.errors import GrandmaError, counted, shortened
from grandma_lib.core.files import File, existing_path
from grandma_lib.core.hub import MINILM, encoder_folder
from grandma_lib.core.progress import progress, tell
from grandma_lib.core.spreadsheets import write_csv
from grandma_lib.course.slicing import Step, steps_of
from grandma_lib.course.submissions import handed_in

SECONDS_A_STEP = 60
_CHECK = re.compile(r'gl\.check\("([^"]+)", (\w+)\)')
_RIGHT = "Right."
_UNTRIED = "Not tried yet."
_NEEDS_THE_PARSER = "own pair"
Exercises = dict[str, str]  # each one's function


def mark(folder: Path, out: Path) -> None:
    """Write a row for each student, with a point for each exercise that they got right."""
    if (out := out.expanduser()).exists():
        raise GrandmaError(
            f"{str(out)!r} exists, and may hold your own marks. Choose another --out."
        )
    lessons = {name: _exercises_in(path) for name, path in packaged().items()}
    notes: dict[str, list[str]] = defaultdict(list)
    files = handed_in(existing_path(folder, "folder or zip of notebooks"), lessons)
    work = {student: _copies(own, lessons, notes[student]) for student, own in files.items()}
    set_work = {
        name: lessons[name] for name in lessons if any(name in one for one in work.values())
    }
    if not set_work:
        raise GrandmaError(
            f"{str(folder)!r} holds no copy of a lesson. Give a folder or a zip of .ipynb files."
        )
    tell(f"Running the answers of {counted(len(work), 'student')}.")
    rows = []
    with tempfile.TemporaryDirectory() as models, progress(len(work), "students") as bar:
        if any(_NEEDS_THE_PARSER in exercises for exercises in set_work.values()):
            source = encoder_folder(MINILM)
            shutil.copytree(source, Path(models, "hub", *source.parts[-3:]))
        for student, copies in sorted(work.items()):
            points: dict[str, int] = {}
            for name, exercises in set_work.items():
                points |= _points(name, exercises, copies.get(name, []), models, notes[student])
            total = sum(points.values())
            rows.append(
                {"student": student, **points, "total": total, "notes": " ".join(notes[student])}
            )
            bar.update()
    table = pd.DataFrame(rows)
    write_csv(table, out)
    print(
        f"Wrote {out}: {counted(len(table), 'student')}, {(table['notes'] != '').sum()} with notes "
        "to read."
    )


def _exercises_in(lesson: Path) -> Exercises:
    cells = tagged(read_notebook(lesson), "exercise")
    return dict(found for cell in cells for found in _CHECK.findall(cell.source))


def _copies(
    files: list[File], lessons: dict[str, Exercises], notes: list[str]
) -> dict[str, list[list[str]]]:
    """The code cells of each copy of each lesson. A lesson is known by its exercises."""
    copies = defaultdict(list)
    for file in files:
        try:
            cells = [cell.source for cell in read_notebook(file).cells if cell.cell_type == "code"]
        except GrandmaError:
            notes.append(f"{file.name} is not a readable notebook.")
            continue
        code = "\n".join(cells)
        found = [name for name, exercises in lessons.items() if _mentions(code, exercises)]
        if not found:
            notes.append(f"{file.name} holds none of the exercises.")
        for name in found:
            copies[name].append(cells)
    return copies


def _mentions(code: str, exercises: Exercises) -> bool:
    signs = [rf"\b{function}\b|check\(\W*{name}\W" for name, function in exercises.items()]
    return any(re.search(sign, code) for sign in signs)


def _points(
    lesson: str, exercises: Exercises, copies: list[list[str]], models: str, notes: list[str]
) -> dict[str, int]:
    """An exercise gets its point if any copy has it right. Each 0 leaves its cause in the notes."""
    if not copies:
        notes.append(f"No {lesson} was handed in.")
        return dict.fromkeys(exercises, 0)
    if len(copies) > 1:
        notes.append(f"There are {len(copies)} copies of {lesson}; the best answers were marked.")
    said: dict[str, list[str]] = {name: [] for name in exercises}
    faults: list[str] = []
    for cells in copies:
        broken: list[str] = []
        steps = steps_of(cells, exercises, broken)
        for name, function in exercises.items():
            said[name] += ["Its cell is not valid Python." for cell in broken if function in cell]
        while (stuck := stoppable(partial(_run, steps, models, said, faults))) is not None:
            del steps[stuck]
    for name, words in said.items():
        if _RIGHT not in words:
            cause = next(
                (one for one in words if one != _UNTRIED), _UNTRIED if words else "It is missing."
            )
            before = f" Before it, {faults[0]}" if faults and cause != _UNTRIED else ""
            notes.append(f"{name}: {cause}{before}")
    return {name: int(_RIGHT in words) for name, words in said.items()}


def _run(
    steps: list[Step], models: str, said: dict[str, list[str]], faults: list[str]
) -> int | None:
    """Run the steps in a fresh kernel. Returns the place of one that hung or killed it, if any."""
    client = NotebookClient(
        new_notebook(), kernel_manager_class=OwnKernel, timeout=SECONDS_A_STEP, allow_errors=True
    )
    client.shutdown_kernel = "immediate"
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        client.setup_kernel(cwd=home, env=_environment(home, models), stderr=subprocess.DEVNULL),
    ):
        for place, step in [*enumerate(steps)] * 2:  # twice, for cells may have run out of order
            if all(_RIGHT in words for words in said.values()):
                break
            if _RIGHT in said.get(step.exercise, []):
                continue
            checked = f"__import__('grandma_lib').check({step.exercise!r}, ({step.code}))"
            cell = new_code_cell(checked if step.exercise else step.code)
            client.nb.cells = [cell]
            stuck = ""
            try:
                client.execute_cell(cell, 0)
            except CellTimeoutError:
                stuck = f"It ran for over {SECONDS_A_STEP} seconds, as an endless loop would."
            except DeadKernelError:
                stuck = "It killed the kernel, as using all the memory would."
            result = stuck or _result(cell.outputs)
            if step.exercise:
                said[step.exercise].append(result)
            elif result.startswith("It "):
                faults.append(f"{shortened(step.code, 60)} failed. {result}")
            if stuck:
                return place
    return None


def _result(outputs: list[Any]) -> str:
    for output in outputs:
        if output.output_type == "error":
            return f"It raised {output.ename}: {output.evalue[:200]}."
        if output.output_type == "execute_result":
            return " ".join(output.data["text/plain"].split())[:400].removeprefix("Not yet. ")
    return ""


def _environment(home: str, models: str) -> dict[str, str]:
    ours = ("GRANDMA_", "HF_", "XDG_", "JUPYTER", "IPYTHON", "MPLCONFIG")
    others = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    folders = dict.fromkeys(
        ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP"], home
    )
    caches = {
        "GRANDMA_CACHE": f"{home}/cache",
        "GRANDMA_SHARED_CACHE": models,
        "HF_HUB_OFFLINE": "1",
    }
    return others | folders | caches | {"PYTHONUSERBASE": site.getuserbase()}
