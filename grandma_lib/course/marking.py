"""`grandma mark`: from handed-in notebooks to a table of marks.

Only what the exercises need is run, in a kernel whose home, working folder and cache are temporary.
"""

import ast
import os
import re
import shutil
import site
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

from grandma_lib.batch.kernel import OwnKernel, stoppable
from grandma_lib.batch.notebooks import packaged, read_notebook, tagged
from grandma_lib.core.errors import GrandmaError, counted, shortened
from grandma_lib.core.files import existing_path
from grandma_lib.core.hub import MINILM, encoder_folder
from grandma_lib.core.progress import progress, tell
from grandma_lib.core.spreadsheets import write_csv
from grandma_lib.course.checking import NOT_TRIED, CheckResult
from grandma_lib.course.slicing import Step, statements_in, steps_for
from grandma_lib.course.submissions import Upload, handed_in

SECONDS_A_STEP = 60
_CHECK = re.compile(r'gl\.check\("([^"]+)", (\w+)\)')
_NEEDS_THE_PARSER = "own pair"
Exercises = dict[str, str]  # the name of each exercise's function
Cells = list[str]  # the code of one notebook


class KernelReply(NamedTuple):
    """What came of running some code."""

    value: str = ""  # as the kernel printed it
    error: str = ""  # a sentence for the notes
    is_stuck: bool = False  # whether the kernel can run nothing more


@dataclass
class Submission:
    """One student's copies of each lesson, and what the lecturer should know about them."""

    copies: dict[str, list[Cells]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)


def mark(folder: Path, out: Path) -> None:
    """Write a row for each student, with a point for each exercise that they answered correctly."""
    out = out.expanduser()
    if out.exists():
        raise GrandmaError(
            f"{str(out)!r} exists, and may hold your own marks. Choose another --out."
        )
    lessons = {name: _exercises_in(path) for name, path in packaged().items()}
    uploads = handed_in(existing_path(folder, "folder or zip of notebooks"), lessons)
    work = {student: _read(student, uploads[student], lessons) for student in sorted(uploads)}
    present = {name for submission in work.values() for name in submission.copies}
    lessons = {name: exercises for name, exercises in lessons.items() if name in present}
    if not lessons:
        raise GrandmaError(
            f"{str(folder)!r} holds no copy of a lesson. Give a folder or a zip of .ipynb files."
        )
    tell(f"Running the answers of {counted(len(work), 'student')}.")
    rows = []
    with tempfile.TemporaryDirectory() as models, progress(len(work), "students") as bar:
        if any(_NEEDS_THE_PARSER in exercises for exercises in lessons.values()):
            source = encoder_folder(MINILM)
            shutil.copytree(source, Path(models, "hub", *source.parts[-3:]))
        for student, submission in work.items():
            points: dict[str, int] = {}
            for name, exercises in lessons.items():
                points |= _mark_lesson(submission, name, exercises, models)
            total = sum(points.values())
            notes = " ".join(submission.notes)
            rows.append({"student": student, **points, "total": total, "notes": notes})
            bar.update()
    write_csv(pd.DataFrame(rows), out)
    with_notes = sum(bool(submission.notes) for submission in work.values())
    print(f"Wrote {out}: {counted(len(work), 'student')}, {with_notes} with notes to read.")


def _exercises_in(lesson: Path) -> Exercises:
    cells = tagged(read_notebook(lesson), "exercise")
    return dict(pair for cell in cells for pair in _CHECK.findall(cell.source))


def _read(student: str, uploads: list[Upload], lessons: dict[str, Exercises]) -> Submission:
    """Sort a student's notebooks into lessons, which are recognised by their exercises."""
    submission = Submission()
    aliases: dict[str, str] = {}
    for file, alias in uploads:
        try:
            cells = [cell.source for cell in read_notebook(file).cells if cell.cell_type == "code"]
        except GrandmaError:
            submission.notes.append(f"{file.name} is not a readable notebook.")
            continue
        code = "\n".join(cells)
        names = [name for name, exercises in lessons.items() if _mentions(code, exercises)]
        if not names:
            submission.notes.append(f"{file.name} holds none of the exercises.")
        for name in names:
            submission.copies[name].append(cells)
            if alias and aliases.setdefault(name, alias) != alias:
                raise GrandmaError(
                    f"The folder {student!r} holds {name} under two names, {aliases[name]!r} and "
                    f"{alias!r}. If it is a section of the class, mark it by itself. If it is one "
                    "student, keep only one of those copies."
                )
    return submission


def _mentions(code: str, exercises: Exercises) -> bool:
    signs = [rf"\b{function}\b|check\(\W*{name}\W" for name, function in exercises.items()]
    return any(re.search(sign, code) for sign in signs)


def _mark_lesson(
    submission: Submission, lesson: str, exercises: Exercises, models: str
) -> dict[str, int]:
    """An exercise gets its point if it is correct in any copy. The notes explain each 0."""
    copies = submission.copies[lesson]
    notes = submission.notes
    if not copies:
        notes.append(f"No {lesson} was handed in.")
        return dict.fromkeys(exercises, 0)
    if len(copies) > 1:
        notes.append(f"There are {len(copies)} copies of {lesson}; the best answers were marked.")
    results: dict[str, list[CheckResult]] = {name: [] for name in exercises}
    errors: list[str] = []  # of statements that are not answers
    for cells in copies:
        statements = []
        for cell in cells:
            parsed = statements_in(cell)
            statements += parsed or []
            for name, function in exercises.items():
                if parsed is None and function in cell:
                    results[name].append(CheckResult(False, "Its cell is not valid Python."))
        steps = steps_for(statements, exercises)
        while (stuck := stoppable(partial(_run, steps, models, results, errors))) is not None:
            del steps[stuck]
    for name, attempts in results.items():
        if not any(attempts):
            notes.append(f"{name}: {_why_no_point(attempts, errors)}")
    return {name: int(any(attempts)) for name, attempts in results.items()}


def _why_no_point(attempts: list[CheckResult], errors: list[str]) -> str:
    hints = [" ".join(attempt.hint.split())[:400] for attempt in attempts if attempt.hint]
    if attempts and not hints:
        return NOT_TRIED
    reason = hints[0] if hints else "It is missing."
    return f"{reason} Before it, {errors[0]}" if errors else reason


def _run(
    steps: list[Step], models: str, results: dict[str, list[CheckResult]], errors: list[str]
) -> int | None:
    """Run the steps in a fresh kernel. Returns the index of one that hung or killed it, if any."""
    with _kernel(models) as execute:
        # Twice, because the student may have run the cells out of order.
        for index, step in list(enumerate(steps)) * 2:
            unsolved = [name for name, attempts in results.items() if not any(attempts)]
            if step.exercise in unsolved:
                check = f"__import__('grandma_lib').check({step.exercise!r}, ({step.code}))"
                reply = execute(f"{check}.__dict__")
                result = CheckResult(False, reply.error)
                if reply.value:
                    result = CheckResult(**ast.literal_eval(reply.value))
                results[step.exercise].append(result)
            elif unsolved and not step.exercise:
                reply = execute(step.code)
                if reply.error:
                    errors.append(f"{shortened(step.code, 60)} failed. {reply.error}")
            else:
                continue
            if reply.is_stuck:
                return index
    return None


@contextmanager
def _kernel(models: str) -> Iterator[Callable[[str], KernelReply]]:
    """A function that runs code in a fresh kernel, whose folders are all temporary."""
    client = NotebookClient(
        new_notebook(), kernel_manager_class=OwnKernel, timeout=SECONDS_A_STEP, allow_errors=True
    )
    client.shutdown_kernel = "immediate"
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        client.setup_kernel(cwd=home, env=_environment(home, models), stderr=subprocess.DEVNULL),
    ):
        yield partial(_execute, client)


def _execute(client: NotebookClient, code: str) -> KernelReply:
    client.nb.cells = [new_code_cell(code)]
    try:
        outputs = client.execute_cell(client.nb.cells[0], 0).outputs
    except CellTimeoutError:
        error = f"It ran for over {SECONDS_A_STEP} seconds, as an endless loop would."
        return KernelReply(error=error, is_stuck=True)
    except DeadKernelError:
        error = "It killed the kernel, as using all the memory would."
        return KernelReply(error=error, is_stuck=True)
    for output in outputs:
        if output.output_type == "error":
            return KernelReply(error=f"It raised {output.ename}: {output.evalue[:200]}.")
        if output.output_type == "execute_result":
            return KernelReply(output.data["text/plain"])
    return KernelReply()


def _environment(home: str, models: str) -> dict[str, str]:
    ours = ("GRANDMA_", "HF_", "XDG_", "JUPYTER", "IPYTHON", "MPLCONFIG")
    others = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    folders = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP"]
    return {
        **others,
        **dict.fromkeys(folders, home),
        "GRANDMA_CACHE": f"{home}/cache",
        "GRANDMA_SHARED_CACHE": models,
        "HF_HUB_OFFLINE": "1",
        "PYTHONUSERBASE": site.getuserbase(),
    }
