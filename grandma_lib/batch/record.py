"""An output folder's record, `run.json`: what made each file, and which runs belong together."""

import json
import os
import platform
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from grandma_lib.batch import old_records
from grandma_lib.batch.notebooks import packaged, read_notebook
from grandma_lib.batch.parameters import parameter_named
from grandma_lib.batch.values import as_recorded, canonical, input_files
from grandma_lib.core.cache import atomic_write, sha256_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.settings import ARITHMETIC, PARSERS, versions
from grandma_lib.data.named import CORPORA
from grandma_lib.show.ownership import digest_of_cells

RECORD_FILE = "run.json"
RECORD_FORMAT = 3
_MEANING_OF_NONE = {"profile": "class", "parser": "masc"}
_INSTALLED = {"corpus": [name for name in CORPORA if CORPORA[name].installed], "parser": PARSERS}


@dataclass
class NotebookRun:
    """One run of one notebook. The fields from `columns` on are filled in when it has finished."""

    notebook: str  # its name in the package, or its path; empty under plain papermill
    source: str  # a digest of its cells
    takes: list[str]  # the names of all its parameters
    parameters: dict[str, Any]  # the values that it was given
    sums: dict[str, str]  # the SHA-256 of each file that it reads
    versions: dict[str, str]
    working_folder: str
    default_corpus: Any = None  # as its parameters cell sets it
    reads_runs: bool = False  # it reports on other notebooks' runs
    default_parser: str = _MEANING_OF_NONE["parser"]  # as its parameters cell sets it
    columns: dict[str, str] = field(default_factory=dict)
    finished: str = ""
    seconds: float = 0.0
    files: dict[str, str] = field(default_factory=dict)  # the SHA-256 of each file that it wrote

    @classmethod
    def plan(
        cls,
        notebook: str,
        source: str,
        defaults: dict[str, Any],
        values: dict[str, Any],
        reads_runs: bool,
    ) -> "NotebookRun":
        """The run of a notebook that has these `defaults`, with those `values` that it takes."""
        given = as_recorded({name: values[name] for name in values if name in defaults})
        defaults = as_recorded(defaults)
        inputs = [file for files in input_files(defaults | given).values() for file in files]
        other_versions = {"arithmetic": str(ARITHMETIC), "python": platform.python_version()}
        return cls(
            notebook=notebook,
            source=source,
            takes=list(defaults),
            parameters=given,
            sums={file: sha256_of(Path(file)) for file in inputs},
            versions=versions() | other_versions,
            working_folder=os.getcwd(),
            default_corpus=defaults.get("corpus"),
            reads_runs=reads_runs,
            default_parser=defaults.get("parser") or _MEANING_OF_NONE["parser"],
        )

    def value_of(self, name: str) -> Any:
        """The value that a parameter had in this run."""
        value = self.parameters.get(name, self._default_of(name))
        return _MEANING_OF_NONE.get(name) if value is None else value

    def _default_of(self, name: str) -> Any:
        """We record the defaults of only those parameters on which our notebooks differ."""
        return {"corpus": self.default_corpus, "parser": self.default_parser}.get(name)

    def conflict_with(self, earlier: "NotebookRun", same_notebook: bool) -> str | None:
        """Why an earlier run's results may not stay beside this one's, or be replaced by them."""
        for name in self._parameters_that_must_agree(earlier, same_notebook):
            old = earlier.value_of(name)
            if canonical(name, old) != canonical(name, self.value_of(name)):
                return f"{name} was {'the default' if old is None else repr(old)}"
        old_sums = {os.path.realpath(file): digest for file, digest in earlier.sums.items()}
        for file, digest in self.sums.items():
            if old_sums.get(os.path.realpath(file), digest) != digest:
                return f"{file} has changed"
        if self.versions != earlier.versions:
            return "the packages had other versions"
        if not same_notebook:
            return None
        if self.source != earlier.source:
            return "the notebook has been edited"
        if added_or_removed := old_sums.keys() ^ set(map(os.path.realpath, self.sums)):
            return f"{min(added_or_removed)} has been added or removed"
        return None

    def _parameters_that_must_agree(self, other: "NotebookRun", same_notebook: bool) -> list[str]:
        names = [name for name in self.takes if name in other.takes]
        names = [name for name in names if parameter_named(name).affects_results]
        if same_notebook:
            return names
        for report in (self, other):
            if report.reads_runs:  # its own parameters only say how it presents the others' runs
                return ["corpus"] if "corpus" in names and report.value_of("corpus") else []
        # Our lessons do not all start from the same corpus and parser, yet they belong together.
        return [n for n in names if not (self._is_built_in(n) and other._is_built_in(n))]

    def _is_built_in(self, name: str) -> bool:
        """Whether a parameter was left at a default that is installed with the package."""
        value = self.value_of(name)
        return value == self._default_of(name) and value in _INSTALLED.get(name, ())

    def is_done_by(self, earlier: "NotebookRun | None", folder: Path) -> bool:
        """Whether an earlier run was certainly the same as this one, and still has its files.

        We cannot be certain with a user's own notebook or model, which may read anything.
        """
        if earlier is None or self.conflict_with(earlier, same_notebook=True):
            return False
        if any(parameter_named(name).is_external and self.value_of(name) for name in self.takes):
            return False
        our_sources = (digest_of_cells(read_notebook(path)) for path in packaged().values())
        has_its_files = all((folder / file).is_file() for file in earlier.files)
        return has_its_files and self.source in our_sources

    def changed_input(self, now: "NotebookRun") -> str | None:
        """An input file that has been changed, added or removed since this run."""
        is_format_1 = any(len(digest) != 64 for digest in self.sums.values())
        if is_format_1:
            sums = old_records.format_1_sums(now.parameters, now.sums)
            changed = [file for file, digest in self.sums.items() if sums.get(file) != digest]
        else:
            changed = [file for file, _ in self.sums.items() ^ now.sums.items()]
        return min(changed, default=None)


@dataclass
class BatchMember:
    """One run of a batch, which has a folder of its own."""

    value: Any
    folder: str
    failure: str  # empty once it has finished


@dataclass
class BatchRecord:
    """The parameter that a batch varies, those that it holds fixed, and its runs."""

    each: str
    parameters: dict[str, Any]
    members: list[BatchMember]


@dataclass
class FolderRecord:
    """A folder's notebooks, by their names, and the batch whose runs lie in folders below it."""

    notebooks: dict[str, NotebookRun] = field(default_factory=dict)
    batch: BatchRecord | None = None

    @property
    def files(self) -> dict[str, str]:
        """The SHA-256 of each file that its notebooks wrote."""
        runs = self.notebooks.values()
        return {file: digest for run in runs for file, digest in run.files.items()}

    @property
    def members(self) -> list[BatchMember]:
        """The runs of its batch, if it has one."""
        return self.batch.members if self.batch else []

    def write(self, folder: Path) -> None:
        """Write the record into a folder, in place of any older kind of record."""
        text = json.dumps({"format": RECORD_FORMAT} | asdict(self), indent=2, ensure_ascii=False)
        with atomic_write(folder / RECORD_FILE) as scratch:
            scratch.write_text(f"{text}\n", "utf-8", errors="backslashreplace")
        old_records.remove_format_1_files(folder)


def read_record(folder: Path) -> FolderRecord:
    """A folder's record, whichever release wrote it. It is empty if the folder has no results."""
    path = folder / RECORD_FILE
    try:
        if path.is_file():
            stored = json.loads(path.read_bytes())
        else:
            stored = {"format": 1, "notebooks": old_records.unrecorded_notebooks(folder)}
        if stored["format"] == 1:
            return _parse(old_records.upgrade_format_1(stored["notebooks"], folder))
        if stored["format"] <= RECORD_FORMAT:
            return _parse(stored)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise GrandmaError(
            f"{str(path)!r} is damaged, or grandma did not write it. "
            "Move it away, or choose another output folder."
        ) from None
    raise GrandmaError(f"{str(path)!r} has format {stored['format']}. Upgrade grandma.")


def _parse(stored: dict[str, Any]) -> FolderRecord:
    record = FolderRecord({name: NotebookRun(**run) for name, run in stored["notebooks"].items()})
    if batch := stored.get("batch"):
        members = [BatchMember(**member) for member in batch["members"]]
        record.batch = BatchRecord(batch["each"], batch["parameters"], members)
    for name in [*record.files, *(member.folder for member in record.members)]:
        path = Path(name)
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise ValueError(f"{name} is outside the folder, so we must never move it.")
    return record
