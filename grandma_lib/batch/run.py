"""`grandma run` and `grandma repeat`: from their arguments to the work that they are to do."""

import os
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import Any

from grandma_lib.batch import folder
from grandma_lib.batch.each import run_each
from grandma_lib.batch.index import INDEX, write_batch_index
from grandma_lib.batch.notebooks import (
    declared_by,
    digest_of,
    locate,
    packaged,
    parameters_of,
    read_notebook,
)
from grandma_lib.batch.parameters import meant, read_parameters
from grandma_lib.batch.record import Entry, read_record
from grandma_lib.core.errors import GrandmaError, choose
from grandma_lib.core.files import FileInUse, existing_path, unpacking
from grandma_lib.core.progress import tell
from grandma_lib.core.settings import SCHEDULER_VARIABLE, SETTING_NAMES, settings_for

_ASK = "00_ask"
_WAITS = {
    "smoke": "about two minutes",
    "class": "about five minutes the first time, and two after that",
    "paper": "many hours",
}


def run(
    notebooks: list[str],
    profile: str | None,
    parameters: list[list[str]],
    out: Path,
    files: Sequence[str] = (),
    each: Sequence[list[str]] = (),
) -> None:
    """Check everything that can be checked, then run each notebook in a fresh kernel."""
    paths = {name: locate(name) for name in notebooks or packaged()}
    if len({path.stem for path in paths.values()}) < len(notebooks):
        raise GrandmaError("Two of the notebooks have one name. Run them with different --out.")
    values: dict[str, Any] = {}
    for file in files:
        values |= read_parameters(file)
    values |= {name: meant(name, value) for name, value in parameters}
    values |= {"profile": profile} if profile else {}
    if len(each) > 1 or (each and len(each[0]) < 2):
        raise GrandmaError(
            "Give --each once, with a name and its values: --each corpus a.csv b.csv"
        )
    varied = each[0][0] if each else None
    taken = sorted({name for path in paths.values() for name in parameters_of(read_notebook(path))})
    for name in [*(values.keys() - {"profile"}), *filter(None, [varied])]:
        if choose("parameter", name, taken) == "out":
            raise GrandmaError("The parameter `out` is for plain papermill. Here, use --out.")
    values.pop(varied or "", None)
    if isinstance(values.get("scheduler"), str):  # the notebook gets it without its password
        os.environ[SCHEDULER_VARIABLE] = values["scheduler"]

    def work_for(given: dict[str, Any]) -> folder.Work:
        settings_for(**{name: given[name] for name in given if name in SETTING_NAMES})
        return [_planned(name, given) for name in paths]

    work = work_for(values)
    if not notebooks and not varied:
        tell(f"On two cores, this takes {_WAITS[values.get('profile') or 'class']}.")
    out = out.expanduser()
    choices = [meant(varied, value) for value in each[0][1:]] if varied else []
    with folder.occupied(out):
        if varied:
            run_each(out, varied, choices, values, lambda value: work_for(values | {varied: value}))
        else:
            _run_once(out, work)


def ask(file: str, out: Path, **given: str | None) -> None:
    """Run the notebook 00_ask on a file. It prints its answer. A failure leaves no old one."""
    parameters = [[name, value] for name, value in given.items() if value is not None]
    out = out.expanduser()
    try:
        run([_ASK], None, [["corpus", file], *parameters], out)
    except FileInUse:
        raise
    except GrandmaError:
        if _ASK in read_record(out).notebooks:
            with folder.occupied(out):
                folder.withdraw_superseded(out, None, "this question got no answer")
        raise


def _planned(name: str, values: dict[str, Any]) -> tuple[Path, Entry]:
    path = locate(name)
    notebook = read_notebook(path)
    with unpacking(f"an input of {name}"):
        defaults = parameters_of(notebook)
        return path, Entry.planned(
            name, digest_of(notebook), defaults, values, declared_by(notebook)
        )


def _run_once(out: Path, work: folder.Work) -> None:
    """One run. A batch in its folder stays only if this run is a report on that batch."""
    old = read_record(out)
    read = [entry.parameters.get("runs") for _, entry in work]
    reports = all(runs and Path(str(runs)).resolve().is_relative_to(out.resolve()) for runs in read)
    replaces_a_batch = old.batch is not None and not reports
    staying = {} if replaces_a_batch else old.notebooks
    try:
        folder.prepare(out, work, staying, old.batch if reports else None)
    except GrandmaError:
        if old.notebooks or old.batch:
            tell(f"This run failed, so the results in {out} are those of an earlier one.")
        raise
    if replaces_a_batch:
        folder.require_movable(out, work)
        folder.withdraw(out, "a single run takes their place", whole=True)
    folder.move_in(out, work)
    if old.batch and reports:
        write_batch_index(out)
    tell(f"Wrote {out / INDEX}")


def repeat(source: Path, out: Path | None) -> None:
    """Paths are read from where the run was started or, if that is gone, from here."""
    source = existing_path(source, "output folder").resolve()
    target = out.expanduser().resolve() if out else source
    record = read_record(source)
    members = [one for one in record.batch.members if not one.failure] if record.batch else []
    records = [read_record(source / member.folder) for member in members] or [record]
    runs = [[entry for entry in one.notebooks.values() if entry.notebook] for one in records]
    if record.notebooks and not all(runs):
        raise GrandmaError(
            f"{source.name!r} was written by plain papermill, which does not record which notebook "
            "it ran. Run your papermill command again; its parameters are in run.json. To get a "
            "folder that can be repeated, use `grandma run`."
        )
    if not all(runs):
        raise GrandmaError(
            f"{source.name!r} holds no finished run. Give a folder from `grandma run`."
        )
    started_in = runs[0][0].working_folder

    with chdir(started_in if os.path.isdir(started_in) else "."):
        works = [list(map(_as_before, entries)) for entries in runs]  # a refusal comes first
        values = [member.value for member in members]
        with folder.occupied(target):
            if (batch := record.batch) and members:
                run_each(
                    target,
                    batch.each,
                    values,
                    batch.parameters,
                    lambda value: works[values.index(value)],
                    again=True,
                )
            else:
                _run_once(target, works[0])


def _as_before(was: Entry) -> tuple[Path, Entry]:
    path, now = _planned(was.notebook, was.parameters)
    if file := was.changed_input(now):
        raise GrandmaError(
            f"{file} has changed since the run of {path.stem}, or has come or gone, so that cannot "
            "be repeated. Put the file back as it was, or start a new run with `grandma run`."
        )
    changed = [
        f"{name} was {old}" for name, old in was.versions.items() if now.versions.get(name) != old
    ]
    changed += ["the notebook has been edited"] if now.source != was.source else []
    if changed:
        tell(f"{path.stem} may give other results now: {', '.join(changed)}.")
    return path, now
