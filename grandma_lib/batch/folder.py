"""An output folder: moving a finished run into it, and moving earlier results out of the way.

Nothing in the folder moves until the new run has succeeded on the stage. We replace or delete only
what we wrote and nobody has changed. Anything else that is in the way is set aside in `_earlier`.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from grandma_lib.batch.index import INDEX
from grandma_lib.batch.old_records import remove_format_1_files
from grandma_lib.batch.record import RECORD_FILE, FolderRecord, read_record
from grandma_lib.batch.schedule import Work
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import EARLIER, set_aside, visible_files
from grandma_lib.show.ownership import is_ours, set_aside_edited

STAGE = ".unfinished"
_FAILED = "_failed"  # holds the notebook that failed last, with its traceback


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Keep other commands out of a folder while this one writes to it."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / ".lock", blocking=False):
            yield
    except Timeout:
        raise GrandmaError(
            f"Another run is writing to {str(out)!r}. Wait for it, or choose another --out."
        ) from None
    except OSError as error:
        raise GrandmaError(
            f"Cannot write to {str(out)!r}: {error}. Choose a writable folder with room to spare."
        ) from None


def relative_files(folder: Path) -> list[str]:
    """A folder's visible files, by the names that a record uses."""
    return [file.relative_to(folder).as_posix() for file in visible_files(folder)]


def has_no_results(out: Path) -> bool:
    """Whether a folder holds only what a failed or a killed run leaves."""
    return out.is_dir() and {path.name for path in out.iterdir()} <= {STAGE, _FAILED, EARLIER}


def superseded(old: FolderRecord, work: Work) -> set[str]:
    """The earlier notebooks that this run would replace or set aside."""
    redone = {planned.name for planned in work if planned.name in old.notebooks}
    return redone | _conflicts(old, work).keys()


def _conflicts(old: FolderRecord, work: Work) -> dict[str, str]:
    """The earlier notebooks that do not belong with this run, each with the reason."""
    reasons = {}
    for name, earlier in old.notebooks.items():
        for planned in work:
            if reason := planned.run.conflict_with(earlier, same_notebook=planned.name == name):
                reasons[name] = reason
    # A report has to leave together with the runs that it reports on.
    reports = [name for name, run in old.notebooks.items() if run.reads_runs]
    sources = [name for name in reasons if name not in reports]
    if sources:
        for name in reports:
            reasons.setdefault(name, reasons[sources[0]])
    return reasons


def files_in_the_way(out: Path, work: Work) -> list[str]:
    """The files that a run on the stage would replace or set aside, apart from the record."""
    old = read_record(out)
    leaving = [file for name in superseded(old, work) for file in old.notebooks[name].files]
    return sorted({*leaving, *relative_files(out / STAGE)} - {RECORD_FILE})


def move_in(out: Path, work: Work) -> None:
    """Move a prepared run into its folder. Moving needs no room, so a full disk cannot stop it."""
    old = read_record(out)
    stage = out / STAGE
    new_files = [name for name in relative_files(stage) if name != RECORD_FILE]
    in_the_way = files_in_the_way(out, work)

    if reasons := _conflicts(old, work):
        conflicting = FolderRecord({name: old.notebooks[name] for name in reasons})
        first_reason = next(iter(reasons.values()))
        aside = set_aside(out, list(conflicting.files), first_reason)
        conflicting.write(aside)
    set_aside_edited(out, in_the_way, old.files)
    for name in in_the_way:  # whatever is still there is ours
        (out / name).unlink(missing_ok=True)
    remove_format_1_files(out)

    for name in [*new_files, RECORD_FILE]:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(stage / name, out / name)
    shutil.rmtree(stage)
    _clear_failures(out)


def withdraw_all(out: Path, reason: str) -> None:
    """Set aside all of a folder's results, including the runs of its batch."""
    record = read_record(out)
    names = [RECORD_FILE, INDEX, *record.files]
    for member in record.members:
        files = [RECORD_FILE, INDEX, *read_record(out / member.folder).files]
        names += [f"{member.folder}/{file}" for file in files]
    aside = set_aside(out, names, reason)
    record.write(aside)
    remove_format_1_files(out)

    for member in record.members:
        _clear_failures(out / member.folder)
        for subfolder in ("tables", "figures", "."):
            with suppress(OSError):  # it is missing, or also holds a file of the user's
                (out / member.folder / subfolder).rmdir()


def withdraw_reports(out: Path) -> None:
    """Set aside the notebooks that report on a folder's batch, because that batch has changed."""
    record = read_record(out)
    if record.notebooks:
        aside = set_aside(out, list(record.files), "their batch has changed")
        FolderRecord(record.notebooks).write(aside)
        FolderRecord(batch=record.batch).write(out)


def keep_failed_notebook(out: Path, notebook: Path) -> Path:
    """Move a notebook that has failed to where the user can find it, and return its new path."""
    name = f"{_FAILED}/{notebook.name}"
    _clear_failures(out)
    set_aside_edited(out, [name], {})
    (out / _FAILED).mkdir(exist_ok=True)
    os.replace(notebook, out / name)
    return out / name


def _clear_failures(out: Path) -> None:
    for notebook in filter(is_ours, (out / _FAILED).glob("*.ipynb")):
        notebook.unlink()
    with suppress(OSError):  # it is missing, or also holds a file of the user's
        (out / _FAILED).rmdir()
