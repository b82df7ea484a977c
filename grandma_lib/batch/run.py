"""`grandma run`, `ask` and `repeat`: from their arguments to the notebooks that are to run."""

import os
from collections.abc import Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

from grandma_lib.batch import folder
from grandma_lib.batch.each import BatchRunner
from grandma_lib.batch.index import INDEX, write_batch_index
from grandma_lib.batch.notebooks import locate, metadata_of, packaged, parameters_of, read_notebook
from grandma_lib.batch.record import FolderRecord, NotebookRun, read_record
from grandma_lib.batch.schedule import PlannedNotebook, Work
from grandma_lib.batch.staging import Stage
from grandma_lib.batch.values import canonical, parse_value, read_yaml
from grandma_lib.core.errors import GrandmaError, choose
from grandma_lib.core.files import FileInUse, existing_path, unpacking
from grandma_lib.core.progress import tell
from grandma_lib.core.settings import SCHEDULER_VARIABLE, SETTING_NAMES, settings_for
from grandma_lib.show.ownership import digest_of_cells

_ASK = "00_ask"
_WAITS = {
    "smoke": "about a minute",
    "class": "about three minutes the first time, and one after that",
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
    """Check everything that can be checked, and then run each notebook in a fresh kernel."""
    names = notebooks or list(packaged())
    paths = [locate(name) for name in names]
    if len({path.stem for path in paths}) < len(paths):
        raise GrandmaError("Two of the notebooks have one name. Run them with different --out.")
    if len(each) > 1 or (each and len(each[0]) < 2):
        raise GrandmaError(
            "Give --each once, with a name and its values: --each corpus a.csv b.csv"
        )
    varied, *choices = each[0] if each else [""]

    values: dict[str, Any] = {}
    for file in files:
        values |= read_yaml(file)
    values |= {name: parse_value(name, text) for name, text in parameters}
    if profile:
        values["profile"] = profile
    taken = sorted({name for path in paths for name in parameters_of(read_notebook(path))})
    for name in [*values, varied] if each else values:
        if name != "profile" or name == varied:  # any notebook may be run with a profile
            choose("parameter", name, taken)
        if name == "out":
            raise GrandmaError("The parameter `out` is for plain papermill. Here, use --out.")
    values.pop(varied, None)
    if isinstance(values.get("scheduler"), str):  # the parameter itself loses its password
        os.environ[SCHEDULER_VARIABLE] = values["scheduler"]
    work = _plan(names, values)

    out = out.expanduser()
    choices = [parse_value(varied, text) for text in choices]
    if not notebooks and not each:
        tell(f"On two cores, this takes {_WAITS[values.get('profile') or 'class']}.")
    with folder.locked(out):
        if each:
            runner = BatchRunner(out, varied, values)
            runner.run(choices, lambda choice: _plan(names, values | {varied: choice}))
        else:
            _run_once(out, work)


def _plan(names: list[str], values: dict[str, Any]) -> Work:
    """Check the settings, and plan a run of each notebook with the values that it takes."""
    settings_for(**{name: value for name, value in values.items() if name in SETTING_NAMES})
    return [plan_notebook(name, values) for name in names]


def plan_notebook(name: str, values: dict[str, Any]) -> PlannedNotebook:
    """Read a notebook, given by its name or its path, and take the checksums of its inputs."""
    path = locate(name)
    notebook = read_notebook(path)
    source = digest_of_cells(notebook)
    metadata = metadata_of(notebook)
    reads_runs = metadata.get("reads_runs", False)
    with unpacking(f"an input of {name}"):
        notebook_run = NotebookRun.plan(name, source, parameters_of(notebook), values, reads_runs)
    return PlannedNotebook(path.stem, notebook, notebook_run, metadata.get("queue"))


def _run_once(out: Path, work: Work) -> None:
    """A single run. A batch in its folder stays only if this run is a report on that batch."""
    old = read_record(out)
    replaces_batch = old.batch is not None and not _reports_on(out, work)
    try:
        Stage(out, work, FolderRecord() if replaces_batch else old).prepare()
    except GrandmaError:
        if old.notebooks or old.batch:
            tell(f"This run failed, so the results in {out} are those of an earlier one.")
        raise
    if replaces_batch:
        folder.withdraw_all(out, "a single run takes their place")
    folder.move_in(out, work)
    if old.batch and not replaces_batch:
        write_batch_index(out)
    tell(f"Wrote {out / INDEX}")


def _reports_on(out: Path, work: Work) -> bool:
    """Whether every notebook is given runs that lie inside this folder."""
    sources = [planned.run.value_of("runs") for planned in work]
    if not all(sources):
        return False
    return all(Path(str(source)).resolve().is_relative_to(out.resolve()) for source in sources)


def ask(file: str, out: Path, **given: str | None) -> None:
    """Run the notebook 00_ask on a file. If that fails, an earlier answer is set aside."""
    parameters = [[name, value] for name, value in given.items() if value is not None]
    out = out.expanduser()
    try:
        run([_ASK], None, [["corpus", file], *parameters], out)
    except FileInUse:
        raise  # the run itself has not failed, and nothing has moved
    except GrandmaError:
        if _ASK in read_record(out).notebooks:
            with folder.locked(out):
                folder.withdraw_all(out, "this question got no answer")
        raise


def repeat(source: Path, out: Path | None) -> None:
    """Repeat a run or a batch. Paths are read from where it was started, if that still exists."""
    source = existing_path(source, "output folder").resolve()
    target = out.expanduser().resolve() if out else source
    record = read_record(source)
    members = [member for member in record.members if not member.failure]
    records = [read_record(source / member.folder) for member in members] or [record]
    runs = [_repeatable_runs(one_record, source) for one_record in records]
    started_in = runs[0][0].working_folder

    with chdir(started_in if os.path.isdir(started_in) else "."):
        # Everything is planned first, so that a refusal comes before anything has run.
        works = [[_plan_again(earlier) for earlier in folder_runs] for folder_runs in runs]
        with folder.locked(target):
            if record.batch and members:
                values = [member.value for member in members]
                identity = partial(canonical, record.batch.each)  # a path has many spellings
                keys = [identity(value) for value in values]
                runner = BatchRunner(target, record.batch.each, record.batch.parameters)
                runner.run(values, lambda value: works[keys.index(identity(value))], again=True)
            else:
                _run_once(target, works[0])


def _repeatable_runs(record: FolderRecord, source: Path) -> list[NotebookRun]:
    if not record.notebooks:
        raise GrandmaError(
            f"{source.name!r} holds no finished run. Give a folder from `grandma run`."
        )
    runs = [earlier for earlier in record.notebooks.values() if earlier.notebook]
    if not runs:
        raise GrandmaError(
            f"{source.name!r} was written by plain papermill, which does not record which notebook "
            "it ran. Run your papermill command again; its parameters are in run.json. To get a "
            "folder that can be repeated, use `grandma run`."
        )
    return runs


def _plan_again(earlier: NotebookRun) -> PlannedNotebook:
    """Plan the same run again. A changed input is an error; other changes only get a note."""
    planned = plan_notebook(earlier.notebook, earlier.parameters)
    if file := earlier.changed_input(planned.run):
        raise GrandmaError(
            f"{file} has changed since the run of {planned.name}, or has been added or removed, so "
            "that run cannot be repeated. Put the file back as it was, or start a new run with "
            "`grandma run`."
        )
    changes = [
        f"{package} was {version}"
        for package, version in earlier.versions.items()
        if planned.run.versions.get(package) != version
    ]
    if planned.run.source != earlier.source:
        changes.append("the notebook has been edited")
    if changes:
        tell(f"{planned.name} may give other results now: {', '.join(changes)}.")
    return planned
