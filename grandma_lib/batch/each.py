"""`grandma run --each`: a run for each value of a parameter, each in its own folder."""

from collections.abc import Callable
from itertools import count
from pathlib import Path, PurePath
from typing import Any

import regex

from grandma_lib.batch import folder
from grandma_lib.batch.index import INDEX, write_batch_index
from grandma_lib.batch.record import (
    NO_EFFECT,
    PATH_PARAMETERS,
    RECORD_FILE,
    Batch,
    Member,
    Record,
    as_recorded,
    identity_of,
    read_record,
)
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import FileInUse
from grandma_lib.core.progress import tell

_UNFINISHED = "It has not finished. Run the same command again to resume."


def run_each(
    out: Path,
    name: str,
    values: list[Any],
    fixed: dict[str, Any],
    work_for: Callable[[Any], folder.Work],
    again: bool = False,
) -> None:
    """A failure does not stop the rest. Unless `again`, a finished member is left as it is.

    The finished members of an earlier batch stay in the report, if only their values differ.
    Anything else that the folder held gives way once the first member has succeeded.
    """
    earlier = read_record(out)
    batch = Batch(name, as_recorded(fixed), [])
    grows = earlier.batch is not None and _settled(earlier.batch) == _settled(batch)
    in_the_way = not grows and bool(earlier.batch or earlier.notebooks)
    old_members = earlier.batch.members if earlier.batch else []
    known = [member.value for member in old_members] if grows else []
    values = _spelt_once(name, [as_recorded({name: value})[name] for value in values], known)
    if grows:
        has_results = [one for one in old_members if read_record(out / one.folder).notebooks]
        batch.members = [one for one in old_members if one.value in values or one in has_results]
    reusable = {member.folder for member in old_members}
    occupied = [
        path.name
        for path in out.iterdir()
        if not folder.has_no_results(path) and path.name not in reusable
    ]
    for value in values:
        if value not in [member.value for member in batch.members]:
            taken = [*(member.folder for member in batch.members), *occupied]
            batch.members.append(
                Member(value, _folder_for(name, value, values, taken), _UNFINISHED)
            )

    def save() -> None:
        if not in_the_way:
            Record(read_record(out).notebooks, batch).write(out)
            write_batch_index(out)

    for member in [member for member in batch.members if member.value in values]:
        own = out / member.folder
        work = None
        try:
            work = work_for(member.value)
            if not (again or in_the_way) and folder.is_complete(own, work):
                tell(f"{name} = {member.value} is already done.")
            else:
                tell(f"Starting {name} = {member.value}")
                save()
                folder.prepare(own, work, {} if in_the_way else read_record(own).notebooks, up=True)
                folder.require_movable(own, work)
                reason = "this batch takes their place" if in_the_way else "their batch has changed"
                folder.withdraw(out, reason, whole=in_the_way)
                in_the_way = False
                folder.move_in(own, work)
            member.failure = ""
        except FileInUse:
            raise  # the run itself has not failed, and nothing has moved
        except GrandmaError as error:
            member.failure = str(error)
            tell(f"{name} = {member.value} failed; going on with the rest.")
            if not in_the_way and read_record(own).notebooks:
                try:
                    folder.withdraw_superseded(own, work, "running them again has failed")
                    folder.withdraw(out, "their batch has changed", whole=False)
                finally:
                    save()
    save()
    tell("The folder's earlier results stay." if in_the_way else f"Wrote {out / INDEX}")
    if failed := [f"{name} = {one.value}: {one.failure}" for one in batch.members if one.failure]:
        raise GrandmaError(
            "\n  ".join([f"{len(failed)} of {len(batch.members)} runs failed.", *failed])
        )


def _settled(batch: Batch) -> tuple[str, dict[str, Any]]:
    """What decides a batch's results."""
    given = batch.parameters
    return batch.each, {key: identity_of(key, given[key]) for key in given if key not in NO_EFFECT}


def _spelt_once(name: str, values: list[Any], known: list[Any]) -> list[Any]:
    """The distinct values. Of several spellings of one path, a `known` one or the first is kept."""
    spellings: dict[str, Any] = {}
    for value in [*known, *values]:
        spellings.setdefault(repr(identity_of(name, value)), value)
    wanted = dict.fromkeys(repr(identity_of(name, value)) for value in values)
    return [spellings[identity] for identity in wanted]


def _plain(words: str) -> str:
    """Unlike `re`, `regex` takes a vowel sign of an Indian script for part of a word."""
    return regex.sub(r"[^\w.+-]+", "-", words).strip("._-")[:80].strip("._-") or "run"


def _folder_for(name: str, value: Any, values: list[Any], taken: list[str]) -> str:
    """A file goes by its name, with as many of its folders as it takes to tell it from the rest."""

    def title(one: Any, depth: int) -> str:
        if name not in PATH_PARAMETERS or not isinstance(one, str) or not PurePath(one).name:
            return _plain(f"{name}-{one}").lower()
        *folders, file = PurePath(one).parts
        return _plain("-".join([*folders[max(0, len(folders) - depth) :], file.split(".")[0]]))

    used = {folder.casefold() for folder in [*taken, INDEX, RECORD_FILE]}
    for depth in range(len(PurePath(str(value)).parts) + 1):
        rivals = {title(other, depth).casefold() for other in values if other != value}
        if title(value, depth).casefold() not in rivals | used:
            return title(value, depth)
    numbered = (f"{title(value, 0)}-{n}" for n in count(1))
    return next(one for one in numbered if one.casefold() not in used)
