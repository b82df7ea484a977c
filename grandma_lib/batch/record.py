"""The record of an output folder: what made each notebook's files, and whether two belong together.

Every folder has one, `run.json`. Format 1 kept a batch in `batch.json`, and what plain papermill
wrote in `settings.json`; those are still read. Format 2 lacks `reads_runs` and `default_parser`.
"""

import json
import os
import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from glob import glob
from pathlib import Path
from typing import Any

from grandma_lib.batch.notebooks import (
    declared_by_the_one_taking,
    digest_of,
    is_as_written,
    packaged,
    parameters_of,
    read_notebook,
)
from grandma_lib.core.cache import atomic_write, key_of, sha256_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import typed_path, visible_files
from grandma_lib.core.settings import ARITHMETIC, GIVEN, PARSERS, versions, without_password
from grandma_lib.data.named import CORPORA

RECORD_FILE = "run.json"
RECORD_FORMAT = 3
_NO_RECORD = '{"format": 1, "notebooks": {}}'
_OLD_FILES = ("batch.json", "settings.json")
OUT_VARIABLE = "GRANDMA_OUT"  # tells a kernel of `grandma run` where to write
COLUMNS_FILE = ".columns.json"  # in which such a kernel says which columns it read
PATH_PARAMETERS: list[str] = "corpus parser vectors encoder runs pairs items model examples".split()
NO_EFFECT = ("out", "workers", "scheduler")  # on any result
_OWN_NAMES = {
    "corpus": tuple(CORPORA),
    "parser": (*PARSERS, GIVEN),
    "vectors": ("glove", "minilm", "multilingual"),
}


@dataclass
class Entry:
    """One notebook's run. The fields from `columns` on are known only afterwards."""

    notebook: str  # a name of the package's, or a path; empty under plain papermill
    source: str  # a digest of its cells
    takes: list[str]
    parameters: dict[str, Any]
    sums: dict[str, str]  # the SHA-256 of each file that it reads
    versions: dict[str, str]
    working_folder: str
    default_corpus: Any = None  # as its parameters cell has it
    reads_runs: bool = False  # from its metadata: it reports on other notebooks' runs
    default_parser: str = "masc"  # from its metadata: what `parser = None` means in it
    columns: dict[str, str] = field(default_factory=dict)
    finished: str = ""
    seconds: float = 0.0
    files: dict[str, str] = field(default_factory=dict)  # the SHA-256 of each that it wrote

    @classmethod
    def planned(
        cls,
        notebook: str,
        source: str,
        defaults: dict[str, Any],
        values: dict[str, Any],
        declared: dict[str, Any] | None = None,
    ) -> "Entry":
        """The run of a notebook with those of these values that it takes.

        Plain papermill hides the notebook, and so what it has `declared`, from its own kernel.
        """
        if declared is None:
            declared = declared_by_the_one_taking(defaults)
        given = as_recorded({name: values[name] for name in values if name in defaults})
        defaults = as_recorded(defaults)
        inputs = [path for paths in _inputs(defaults | given).values() for path in paths]
        others = {"arithmetic": str(ARITHMETIC), "python": platform.python_version()}
        return cls(
            notebook=notebook,
            source=source,
            takes=list(defaults),
            parameters=given,
            sums={path: sha256_of(Path(path)) for path in inputs},
            versions=versions() | others,
            working_folder=os.getcwd(),
            default_corpus=defaults.get("corpus"),
            **declared,
        )

    def difference(self, earlier: "Entry", same_notebook: bool) -> str | None:
        """Why an earlier notebook's results may not stand beside, or give way to, this one's."""
        shared = [name for name in self.takes if name in earlier.takes and name not in NO_EFFECT]
        if not same_notebook and (self.reads_runs or earlier.reads_runs):
            report = self if self.reads_runs else earlier
            shared = [name for name in shared if name == "corpus" and report._value(name)]
        for name in shared:
            old = earlier._value(name)
            if identity_of(name, old) != identity_of(name, self._value(name)):
                return f"{name} was {'the default' if old is None else repr(old)}"
        files = {os.path.realpath(file): file for file in [*earlier.sums, *self.sums]}
        old_sums, new_sums = (
            {files[os.path.realpath(file)]: digest for file, digest in entry.sums.items()}
            for entry in (earlier, self)
        )
        for file in new_sums.keys() & old_sums.keys():
            if new_sums[file] != old_sums[file]:
                return f"{file} has changed"
        if self.versions != earlier.versions:
            return "the packages had other versions"
        if same_notebook and self.source != earlier.source:
            return "the notebook has been edited"
        if same_notebook and (odd := old_sums.keys() ^ new_sums.keys()):
            return f"{min(odd)} has come or gone"
        return None

    def is_done_by(self, earlier: "Entry | None", folder: Path) -> bool:
        """Whether an earlier run was certainly this very one, and its files are still there.

        No record covers what a user's own notebook or model may read, or what the hub now holds.
        """
        own = self.source not in (digest_of(read_notebook(path)) for path in packaged().values())
        outside = any(self.parameters.get(name) for name in ("model", "encoder", "encoders"))
        if own or outside or not earlier or self.difference(earlier, True):
            return False
        return all((folder / file).is_file() for file in earlier.files)

    def changed_input(self, now: "Entry") -> str | None:
        """A file that this run read, and that is no longer as it was."""
        today = dict(now.sums)
        for typed, paths in _inputs(now.parameters).items():  # format 1 had one digest for several
            today.setdefault(
                typed, key_of([(Path(p).parent.name, Path(p).name, now.sums[p]) for p in paths])
            )
        changed = [file for file in self.sums if today.get(file) != self.sums[file]]
        if all(len(digest) == 64 for digest in self.sums.values()):  # not of format 1
            changed += now.sums.keys() - self.sums.keys()
        return min(changed, default=None)

    def _value(self, name: str) -> Any:
        """None for a value that is the default anyway."""
        value = self.parameters.get(name, self.default_corpus if name == "corpus" else None)
        usual = {"profile": "class", "parser": self.default_parser}
        return None if value == usual.get(name) else value


@dataclass
class Member:
    """One run of a batch. `failure` is empty once it has finished."""

    value: Any
    folder: str
    failure: str


@dataclass
class Batch:
    """The parameter that a batch varies, those that it holds fixed, and its runs."""

    each: str
    parameters: dict[str, Any]
    members: list[Member]


@dataclass
class Record:
    """A folder's notebooks, by their names, and the batch whose runs lie in folders below it."""

    notebooks: dict[str, Entry] = field(default_factory=dict)
    batch: Batch | None = None

    def write(self, folder: Path) -> None:
        """Write it into a folder, in the place of any older kind of record."""
        text = json.dumps({"format": RECORD_FORMAT} | asdict(self), indent=2, ensure_ascii=False)
        with atomic_write(folder / RECORD_FILE) as scratch:
            scratch.write_text(f"{text}\n", "utf-8", errors="backslashreplace")
        forget_old_records(folder)

    def has_unchanged(self, folder: Path, name: str) -> bool:
        """Whether we wrote this file of the folder, and nobody has changed it since."""
        sums = {entry.files.get(name) for entry in self.notebooks.values()}
        return (folder / name).is_file() and sha256_of(folder / name) in sums


def read_record(folder: Path) -> Record:
    """A folder's record, of any format so far. With none, it is made from the notebooks there."""
    path = folder / RECORD_FILE
    try:
        stored = json.loads(path.read_bytes() if path.is_file() else _NO_RECORD)
        newer = stored["format"] > RECORD_FORMAT
        record = Record() if newer else _parsed(stored, folder)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise GrandmaError(
            f"{str(path)!r} is damaged, or is no record of grandma's. "
            "Move it away, or choose another output folder."
        ) from None
    if newer:
        raise GrandmaError(f"{str(path)!r} has format {stored['format']}. Upgrade grandma.")
    if not path.is_file():
        record.notebooks |= _unrecorded(folder)
    return record


def _parsed(stored: dict[str, Any], folder: Path) -> Record:
    entries = {name: Entry(**fields) for name, fields in stored["notebooks"].items()}
    batch = stored.get("batch")
    if stored["format"] == 1:
        batch, settings = (_old(folder / name) for name in _OLD_FILES)
        for entry in entries.values():
            entry.files = dict.fromkeys(entry.files, "")
        if settings:
            files = [file for part in ("tables", "figures") for file in folder.glob(f"{part}/*")]
            given = settings["parameters"]
            entries["papermill"] = Entry(
                "", "", list(given), given, settings["sums"], settings["versions"], ""
            )
            entries["papermill"].files = {file.relative_to(folder).as_posix(): "" for file in files}
    if batch:
        batch = Batch(
            batch["each"], batch["parameters"], [Member(**one) for one in batch["members"]]
        )
    named = [file for entry in entries.values() for file in entry.files]
    named += [member.folder for member in batch.members] if batch else []
    for name in map(Path, named):
        if name.is_absolute() or ".." in name.parts or not name.parts:
            raise ValueError  # moving such a file would reach outside the folder
    return Record(entries, batch or None)


def forget_old_records(folder: Path) -> None:
    """Remove the records of format 1, once a new one holds what they said."""
    for name in _OLD_FILES:
        if _old(folder / name):
            (folder / name).unlink()


def _old(path: Path) -> dict[str, Any] | None:
    """A record of format 1, unless the user keeps another file under that common name."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["format"] == 1 and "parameters" in stored:
            return stored
    return None


def _unrecorded(folder: Path) -> dict[str, Entry]:
    entries = {}
    for path in filter(is_as_written, sorted(folder.glob("*.ipynb"))):
        files = [path, *folder.glob(f"{path.stem}.html")]
        if path.stem in packaged():  # their tables and figures start with their number
            for part in ("tables", "figures"):
                files += folder.glob(f"{part}/{path.stem[:2]}_*")
        notebook = read_notebook(path)
        defaults = parameters_of(notebook)
        given = dict(notebook.metadata.get("papermill", {}).get("parameters", {}))
        entries[path.stem] = Entry(
            path.stem, "", list(defaults), given, {}, {}, "", defaults.get("corpus")
        )
        entries[path.stem].files = {file.relative_to(folder).as_posix(): "" for file in files}
    return entries


def as_recorded(values: dict[str, Any]) -> dict[str, Any]:
    """Parameters as they will come back from a record, which holds no password."""
    plain = json.loads(json.dumps(values, default=str))
    if isinstance(plain.get("scheduler"), str):
        plain["scheduler"] = without_password(plain["scheduler"])
    return plain


def identity_of(name: str, value: Any) -> Any:
    """A parameter's value, in a form that is equal for all the spellings of one path."""
    if name not in PATH_PARAMETERS or not isinstance(value, str):
        return value
    if value in _OWN_NAMES.get(name, ()):
        return value
    return os.path.normcase(os.path.realpath(os.path.expanduser(typed_path(value))))


def _inputs(parameters: Mapping[str, Any]) -> dict[str, list[str]]:
    """The files behind each value that names a file, a folder or a pattern."""
    found = {}
    for name, value in parameters.items():
        for typed in value if isinstance(value, list) else [value]:
            if not isinstance(typed, str) or name in NO_EFFECT or typed in _OWN_NAMES.get(name, ()):
                continue
            path = os.path.expanduser(typed_path(typed))
            if os.path.isfile(path):
                found[typed] = [path]
            elif name in PATH_PARAMETERS and os.path.isdir(path):
                files = visible_files(Path(path), "*runs.csv" if name == "runs" else "*")
                found[typed] = list(map(str, files))
            elif name in PATH_PARAMETERS:
                found[typed] = list(filter(os.path.isfile, sorted(glob(path, recursive=True))))
    return found
