"""An output folder. Nothing in it moves until a new run has succeeded out of sight, and we replace
or delete only what we wrote and nobody changed. Anything else in the way is set aside."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from grandma_lib.batch import kernel
from grandma_lib.batch.index import INDEX, write_pages
from grandma_lib.batch.notebooks import answer_of, is_as_written, read_notebook
from grandma_lib.batch.record import (
    COLUMNS_FILE,
    RECORD_FILE,
    Batch,
    Entry,
    Record,
    forget_old_records,
    read_record,
)
from grandma_lib.core.cache import sha256_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import EARLIER, require_closed, set_aside, visible_files
from grandma_lib.core.progress import tell
from grandma_lib.show.page import is_our_page

_STAGE = ".unfinished"
_FAILED = "_failed"  # holds the notebook that failed last, with its traceback
Work = list[tuple[Path, Entry]]  # each notebook, and what its run is to be
Entries = dict[str, Entry]  # by the notebook's name


@contextmanager
def occupied(out: Path) -> Iterator[None]:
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


def has_no_results(out: Path) -> bool:
    """Whether a folder holds only what a failed or a killed run leaves."""
    return out.is_dir() and {path.name for path in out.iterdir()} <= {_STAGE, _FAILED, EARLIER}


def is_complete(out: Path, work: Work) -> bool:
    """Whether a folder already holds this very run."""
    entries = read_record(out).notebooks
    return all(entry.is_done_by(entries.get(path.stem), out) for path, entry in work)


def prepare(
    out: Path, work: Work, old: Entries, batch: Batch | None = None, up: bool = False
) -> None:
    """Run the notebooks out of sight, resuming where a killed run stopped, and write their pages.

    Those of the `old` notebooks that agree with them stay. `up` links to the index of a batch.
    """
    for target in (out / path.name for path, _ in work):
        if target.exists() and not is_as_written(target):
            raise GrandmaError(
                f"{str(target)!r} was written or edited by you, and would be overwritten. "
                "Move it, or choose another --out."
            )
    leaving = _leaving(old, work)
    kept = {name: entry for name, entry in old.items() if name not in leaving}
    stage = out / _STAGE
    done = _resumed(stage, work)
    for name in (file for entry in kept.values() for file in entry.files):
        (stage / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # the user may have deleted one of their own results
            shutil.copy2(out / name, stage / name)
    for path, entry in work:
        if path.stem not in done:
            done[path.stem] = _run(path, entry, stage, out)
            Record(done).write(stage)
    record = Record(dict(sorted(deepcopy(kept | done).items())), batch)
    for name in write_pages(stage, record, up):
        record.notebooks[name].files[f"{name}.html"] = sha256_of(stage / f"{name}.html")
    for entry in kept.values():  # only their pages are new, for those link to their neighbours
        for name in entry.files.keys() - {f"{name}.html" for name in kept}:
            (stage / name).unlink(missing_ok=True)
    record.write(stage)


def require_movable(out: Path, work: Work) -> None:
    """Check that no file that `move_in` would move or replace is open in another program."""
    old = read_record(out).notebooks
    leaving = [file for name in _leaving(old, work) for file in old[name].files]
    require_closed(out, [*leaving, *_stamps(out / _STAGE)])


def move_in(out: Path, work: Work) -> None:
    """Move a prepared run into its folder. Moving needs no room, so a full disk cannot stop it."""
    require_movable(out, work)
    stage = out / _STAGE
    old = read_record(out)
    reasons = _displaced(old.notebooks, work)
    aside = [file for name in reasons for file in old.notebooks[name].files]
    new = [name for name in _stamps(stage) if name != RECORD_FILE]
    redone = [old.notebooks[path.stem] for path, _ in work if path.stem in old.notebooks]
    replaced = {*new, *(file for entry in redone for file in entry.files)} - set(aside)
    ours = [name for name in replaced if _is_ours(out, name, old)]
    if edited := sorted(name for name in replaced - set(ours) if (out / name).exists()):
        reasons = reasons | {"": f"{edited[0]} was written or edited by you"}
    if reasons:
        earlier = set_aside(out, aside + edited, next(iter(reasons.values())))
        if moved := {name: old.notebooks[name] for name in reasons if name in old.notebooks}:
            Record(moved).write(earlier)
    for name in ours:
        (out / name).unlink()
    forget_old_records(out)
    for name in [*new, RECORD_FILE]:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(stage / name, out / name)
    shutil.rmtree(stage)
    _clear_failures(out)


def withdraw(out: Path, reason: str, whole: bool) -> None:
    """Set aside a folder's notebooks and, if `whole`, its batch as well."""
    record = read_record(out)
    batch = record.batch if whole else None
    names = [file for entry in record.notebooks.values() for file in entry.files]
    for member in batch.members if batch else []:
        own = read_record(out / member.folder).notebooks.values()
        files = [RECORD_FILE, INDEX, *(file for entry in own for file in entry.files)]
        names += [f"{member.folder}/{file}" for file in files]
    if record.notebooks or batch:
        earlier = set_aside(out, [*names, *([INDEX] if whole else [])], reason)
        Record(record.notebooks, batch).write(earlier)
        Record(batch=None if whole else record.batch).write(out)
    for member in batch.members if batch else []:
        _clear_failures(out / member.folder)
        for part in ("tables", "figures", "."):
            with suppress(OSError):  # it holds something else as well
                (out / member.folder / part).rmdir()


def withdraw_superseded(out: Path, work: Work | None, reason: str) -> None:
    """After a failure, set aside results that the run would have replaced, lest they pass for its.

    Their pages link to each other, so they go together. With no `work`, they always go.
    """
    old = read_record(out).notebooks
    if old and (work is None or _leaving(old, work)):
        withdraw(out, reason, whole=True)
        (out / RECORD_FILE).unlink()


def _is_ours(out: Path, name: str, record: Record) -> bool:
    path = out / name
    if path.is_file() and (
        is_our_page(path) if name == INDEX else name.endswith(".ipynb") and is_as_written(path)
    ):
        return True
    return record.has_unchanged(out, name)


def _leaving(old: Entries, work: Work) -> set[str]:
    """The earlier notebooks that this run would replace or set aside."""
    return {*_displaced(old, work), *(path.stem for path, _ in work if path.stem in old)}


def _displaced(old: Entries, work: Work) -> dict[str, str]:
    """The earlier notebooks that do not belong with this run, each with the reason."""
    reasons = {}
    for name, earlier in old.items():
        for path, entry in work:
            if reason := entry.difference(earlier, same_notebook=path.stem == name):
                reasons[name] = reason
    trained = [reason for name, reason in reasons.items() if not old[name].reads_runs]
    return {name: trained[0] for name in old if old[name].reads_runs and trained} | reasons


def _resumed(stage: Path, work: Work) -> Entries:
    """The notebooks that an interrupted run had finished. All else that it left is removed."""
    earlier = read_record(stage).notebooks if (stage / RECORD_FILE).exists() else {}
    done: Entries = {}
    for place, (path, entry) in enumerate(work):
        its_sources_changed = entry.reads_runs and len(done) < max(1, place)
        if entry.is_done_by(earlier.get(path.stem), stage) and not its_sources_changed:
            done[path.stem] = earlier[path.stem]
            tell(f"{path.stem} was finished before.")
    wanted = {stage / file for entry in done.values() for file in entry.files}
    for file in set(filter(Path.is_file, stage.rglob("*"))) - wanted:
        file.unlink()
    Record(done).write(stage)
    return done


def _run(path: Path, entry: Entry, stage: Path, out: Path) -> Entry:
    started = time.monotonic()
    tell(f"Running {path.stem}")
    before = _stamps(stage)
    (stage / COLUMNS_FILE).write_text("{}")
    if error := kernel.execute(path, entry.parameters, stage / path.name):
        _clear_failures(out)
        where = out / _FAILED / path.name
        if where.exists():
            set_aside(out, [f"{_FAILED}/{path.name}"], "you edited it")
        where.parent.mkdir(exist_ok=True)
        os.replace(stage / path.name, where)
        kind, message = error
        if kind == "GrandmaError":
            raise GrandmaError(f"{path.stem}: {message}")
        raise GrandmaError(
            f"{path.stem} failed with {kind}: {message}. The traceback is in {where}."
        )
    seconds = time.monotonic() - started
    tell(f"Finished {path.stem} in {seconds:.0f} s")
    if answer := answer_of(read_notebook(stage / path.name)):
        print(answer, flush=True)
    written = [file for file, stamp in _stamps(stage).items() if before.get(file) != stamp]
    return replace(
        entry,
        columns=json.loads((stage / COLUMNS_FILE).read_bytes()),
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=round(seconds, 1),
        files={file: sha256_of(stage / file) for file in written},
    )


def _stamps(folder: Path) -> dict[str, int]:
    return {
        file.relative_to(folder).as_posix(): file.stat().st_mtime_ns
        for file in visible_files(folder)
    }


def _clear_failures(out: Path) -> None:
    for notebook in filter(is_as_written, (out / _FAILED).glob("*.ipynb")):
        notebook.unlink()
    with suppress(OSError):  # there is none, or it holds a file of the user's
        (out / _FAILED).rmdir()
