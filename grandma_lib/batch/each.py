"""`grandma run --each`: a batch, with one run in its own folder for each value of a parameter."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path, PurePath
from typing import Any

import regex

from grandma_lib.batch import folder
from grandma_lib.batch.index import INDEX, write_batch_index
from grandma_lib.batch.parameters import ValueKind, parameter_named
from grandma_lib.batch.record import (
    RECORD_FILE,
    BatchMember,
    BatchRecord,
    FolderRecord,
    read_record,
)
from grandma_lib.batch.schedule import Work
from grandma_lib.batch.staging import Stage
from grandma_lib.batch.values import as_recorded, canonical
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import FileInUse
from grandma_lib.core.progress import tell

_UNFINISHED = "It has not finished. Run the same command again to resume."


class BatchRunner:
    """Runs a batch into a folder.

    If the folder holds a batch that differs only in its values, the new runs are added to it. Any
    other results stay untouched until the first new run has succeeded, and are then set aside.
    """

    def __init__(self, out: Path, name: str, fixed: dict[str, Any]) -> None:
        self._out = out
        self._name = name
        self._batch = BatchRecord(name, as_recorded(fixed), [])
        earlier = read_record(out)
        self._old_folders = {member.folder for member in earlier.members}
        if earlier.batch and _settings_of(earlier.batch) == _settings_of(self._batch):
            self._batch.members = earlier.members
            self._holds_other_results = False
        else:
            self._holds_other_results = bool(earlier.batch or earlier.notebooks)

    def run(self, values: list[Any], work_for: Callable[[Any], Work], again: bool = False) -> None:
        """Run each value, even after a failure. Those that are done are skipped, unless `again`."""
        for member in self._enrol(values):
            work = None
            try:
                work = work_for(member.value)
                self._run_member(member, work, again)
                member.failure = ""
            except FileInUse:
                raise  # the run itself has not failed, and nothing has moved
            except GrandmaError as error:
                member.failure = str(error)
                tell(f"{self._title(member)} failed; going on with the rest.")
                self._withdraw_member(member, work)
        self._save()

        if self._holds_other_results:
            tell("The folder's earlier results stay.")
        else:
            tell(f"Wrote {self._out / INDEX}")
        members = self._batch.members
        if failures := [f"\n  {self._title(m)}: {m.failure}" for m in members if m.failure]:
            raise GrandmaError(f"{len(failures)} of {len(members)} runs failed.{''.join(failures)}")

    def _enrol(self, values: list[Any]) -> list[BatchMember]:
        """Give each value a member of the batch, and return these members."""
        name = self._name
        values = [as_recorded({name: value})[name] for value in values]
        identity = partial(canonical, name)  # one path may be written in several ways
        wanted = [identity(value) for value in values]
        # An earlier member that is not asked for again stays only if it has results.
        members = [
            member
            for member in self._batch.members
            if identity(member.value) in wanted or read_record(self._out / member.folder).notebooks
        ]
        occupied = {path.name for path in self._out.iterdir() if not folder.has_no_results(path)}
        occupied -= self._old_folders
        for value in values:
            if identity(value) not in [identity(member.value) for member in members]:
                others = [other for other in values if identity(other) != identity(value)]
                taken = occupied | {member.folder for member in members}
                title = _folder_for(name, value, others, taken)
                members.append(BatchMember(value, title, _UNFINISHED))
        self._batch.members = members
        return [member for member in members if identity(member.value) in wanted]

    def _run_member(self, member: BatchMember, work: Work, again: bool) -> None:
        own = self._out / member.folder
        old = FolderRecord() if self._holds_other_results else read_record(own)
        is_done = all(new.run.is_done_by(old.notebooks.get(new.name), own) for new in work)
        if is_done and not again:
            tell(f"{self._title(member)} is already done.")
            return
        tell(f"Starting {self._title(member)}")
        self._save()
        Stage(own, work, old).prepare(is_batch_member=True)
        if self._holds_other_results:
            folder.withdraw_all(self._out, "this batch takes their place")
            self._holds_other_results = False
        else:
            folder.withdraw_reports(self._out)
        folder.move_in(own, work)

    def _withdraw_member(self, member: BatchMember, work: Work | None) -> None:
        """After a failure, set aside the results that the run would have replaced."""
        own = self._out / member.folder
        if self._holds_other_results or not read_record(own).notebooks:
            return
        try:
            if work is None or folder.superseded(read_record(own), work):
                folder.withdraw_all(own, "running them again has failed")
            folder.withdraw_reports(self._out)
        finally:
            self._save()

    def _save(self) -> None:
        """Bring the batch's record and its index up to date, once the folder is this batch's."""
        if not self._holds_other_results:
            FolderRecord(read_record(self._out).notebooks, self._batch).write(self._out)
            write_batch_index(self._out)

    def _title(self, member: BatchMember) -> str:
        return f"{self._name} = {member.value}"


def _settings_of(batch: BatchRecord) -> tuple[str, dict[str, Any]]:
    """Everything that decides a batch's results, apart from its values."""
    names = [name for name in batch.parameters if parameter_named(name).affects_results]
    return batch.each, {name: canonical(name, batch.parameters[name]) for name in names}


def _folder_for(name: str, value: Any, others: list[Any], taken: set[str]) -> str:
    """A name for a member's folder that tells it from the other values, and is not taken."""
    unavailable = {title.casefold() for title in [*taken, INDEX, RECORD_FILE]}
    for depth in range(len(PurePath(str(value)).parts) + 1):
        title = _folder_name(name, value, depth)
        rivals = {_folder_name(name, other, depth).casefold() for other in others}
        if title.casefold() not in rivals | unavailable:
            return title
    numbered = (f"{_folder_name(name, value, 0)}-{number}" for number in count(1))
    return next(title for title in numbered if title.casefold() not in unavailable)


def _folder_name(name: str, value: Any, depth: int) -> str:
    """A path goes by its file and `depth` of its folders, and any other value by its parameter."""
    takes_paths = parameter_named(name).kind is ValueKind.PATH
    if takes_paths and isinstance(value, str) and PurePath(value).name:
        *folders, file = PurePath(value).parts
        nearest = folders[-depth:] if depth else []
        words = "-".join([*nearest, file.split(".")[0]])
    else:
        words = f"{name}-{value}".lower()
    # Unlike `re`, `regex` counts the vowel signs of Indian scripts as part of a word.
    slug = regex.sub(r"[^\w.+-]+", "-", words).strip("._-")
    return slug[:80].strip("._-") or "run"
