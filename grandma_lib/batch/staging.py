"""Run notebooks into the stage: a hidden folder, where a run waits until it has succeeded.

Each kernel writes into a folder of its own, so we know which files are whose. When it has finished,
its files join the others on the stage. A run that was interrupted resumes from what is there.
"""

import json
import os
import shutil
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tqdm import tqdm

from grandma_lib.batch import folder, kernel, schedule
from grandma_lib.batch.index import provenance, write_run_index
from grandma_lib.batch.notebooks import COLUMNS_FILE, answer_of, read_notebook
from grandma_lib.batch.pages import write_page
from grandma_lib.batch.record import RECORD_FILE, FolderRecord, NotebookRun, read_record
from grandma_lib.batch.schedule import PlannedNotebook, Work
from grandma_lib.core.cache import sha256_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import require_closed
from grandma_lib.core.progress import tell
from grandma_lib.show.ownership import is_ours

_RUNNING = ".running"  # on the stage; holds the kernels' own folders


class Stage:
    """One run on its way into an output folder.

    The `old` results in that folder are to stay, as far as they agree with the new ones. Nothing
    visible changes there, except that a notebook which fails is kept for the user to read.
    """

    def __init__(self, out: Path, work: Work, old: FolderRecord) -> None:
        self.out = out
        self.path = out / folder.STAGE
        self.work = work
        self.batch = old.batch
        leaving = folder.superseded(old, work)
        self.kept = {name: run for name, run in old.notebooks.items() if name not in leaving}
        self.finished: dict[str, NotebookRun] = {}
        # The pages link to each other, so the notebooks that are kept get new pages too.
        still_there = [name for name in self.kept if (out / f"{name}.ipynb").exists()]
        self.pages = sorted([*still_there, *(planned.name for planned in work)])
        self._unwritten = set(self.pages)
        self._unanswered = [planned.name for planned in work]

    def prepare(self, is_batch_member: bool = False) -> None:
        """Leave on the stage all that `move_in` needs, and check that nothing will stop it."""
        for planned in self.work:
            target = self.out / f"{planned.name}.ipynb"
            if target.exists() and not is_ours(target):
                raise GrandmaError(
                    f"{str(target)!r} was written or edited by you, and would be overwritten. "
                    "Move it, or choose another --out."
                )
        self._resume()
        self._run_notebooks()
        record = FolderRecord(dict(sorted((self.kept | self.finished).items())), self.batch)
        for name in self.pages:
            page = f"{name}.html"
            record.notebooks[name].files[page] = sha256_of(self.path / page)
        if not record.batch:
            write_run_index(self.path, record, is_batch_member)
        record.write(self.path)
        require_closed(self.out, [RECORD_FILE, *folder.files_in_the_way(self.out, self.work)])

    def _resume(self) -> None:
        """Take over the notebooks that an interrupted run had finished, and delete all the rest."""
        earlier = read_record(self.path).notebooks if (self.path / RECORD_FILE).exists() else {}
        for position, planned in enumerate(self.work):
            # A report is current only if it follows notebooks, and none of those will run again.
            has_same_sources = position > 0 and len(self.finished) == position
            if planned.run.reads_runs and not has_same_sources:
                continue
            if planned.run.is_done_by(earlier.get(planned.name), self.path):
                self.finished[planned.name] = earlier[planned.name]
                tell(f"{planned.name} was finished before.")
        record = FolderRecord(self.finished)
        wanted = {self.path / file for file in record.files}
        for file in list(self.path.rglob("*")):
            if file.is_file() and file not in wanted:
                file.unlink()
        record.write(self.path)
        self._print_answers()

    def _run_notebooks(self) -> None:
        """Run the remaining notebooks, and write all the pages. A failure stops the rest."""
        slots = schedule.kernels_at_once(self.work)
        order = schedule.longest_queue_first(self.work) if slots > 1 else self.work
        waiting = [planned for planned in order if planned.name not in self.finished]
        running: dict[Future[Any], PlannedNotebook] = {}
        with kernel.kernel_threads(slots) as threads:
            while waiting or running:
                ready = [planned for planned in waiting if self._is_ready(planned)]
                for planned in ready[: slots - len(running)]:
                    waiting.remove(planned)
                    with tqdm.external_write_mode():  # another notebook may be showing a bar
                        tell(f"Running {planned.name}")
                    running[threads.submit(self._execute, planned, slots > 1)] = planned
                self._write_pages()  # while the kernels work
                for future in wait(running, kernel.POLL_SECONDS, FIRST_COMPLETED).done:
                    self._finish(running.pop(future), *future.result())
        self._write_pages()

    def _is_ready(self, planned: PlannedNotebook) -> bool:
        prerequisites = schedule.prerequisites(planned, self.work)
        return all(other.name in self.finished for other in prerequisites)

    def _execute(self, planned: PlannedNotebook, shares_cores: bool) -> tuple[Any, dict[str, str]]:
        """Run a notebook in its own folder. Returns it, and the checksums of what it wrote.

        The folder starts with copies of the results that are kept, and of its prerequisites'.
        """
        own = self.path / _RUNNING / planned.name
        own.mkdir(parents=True, exist_ok=True)
        (own / COLUMNS_FILE).write_text("{}")
        sources = dict.fromkeys(FolderRecord(self.kept).files, self.out)
        for other in schedule.prerequisites(planned, self.work):
            sources |= dict.fromkeys(self.finished[other.name].files, self.path)
        for name, source in sources.items():
            if (source / name).is_file():  # the user may have deleted an earlier result
                (own / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / name, own / name)
        copies = _checksums(own)
        target = own / f"{planned.name}.ipynb"
        executed = kernel.execute(planned.notebook, planned.run.parameters, target, shares_cores)
        written = {file: sha for file, sha in _checksums(own).items() if sha != copies.get(file)}
        return executed, written

    def _finish(self, planned: PlannedNotebook, executed: Any, written: dict[str, str]) -> None:
        """Move the files that a kernel wrote onto the stage, and record its run."""
        name = planned.name
        own = self.path / _RUNNING / name
        if error := kernel.first_error(executed):
            where = folder.keep_failed_notebook(self.out, own / f"{name}.ipynb")
            if error["ename"] == "GrandmaError":
                raise GrandmaError(f"{name}: {error['evalue']}")
            cause = f"{error['ename']}: {error['evalue']}"
            raise GrandmaError(f"{name} failed with {cause}. The traceback is in {where}.")

        for file in written:
            (self.path / file).parent.mkdir(parents=True, exist_ok=True)
            os.replace(own / file, self.path / file)
        seconds = executed.metadata.papermill.duration
        self.finished[name] = replace(
            planned.run,
            columns=json.loads((own / COLUMNS_FILE).read_bytes()),
            finished=datetime.now(UTC).isoformat(timespec="seconds"),
            seconds=round(seconds, 1),
            files=written,
        )
        FolderRecord(self.finished).write(self.path)
        shutil.rmtree(own)
        with tqdm.external_write_mode():
            tell(f"Finished {name} in {seconds:.0f} s")
            self._print_answers()

    def _print_answers(self) -> None:
        """Print the answers in the order of the notebooks, as far as those have finished."""
        while self._unanswered and self._unanswered[0] in self.finished:
            name = self._unanswered.pop(0)
            if answer := answer_of(read_notebook(self.path / f"{name}.ipynb")):
                print(answer, flush=True)

    def _write_pages(self) -> None:
        """Write each page that is still to do, if its notebook has been executed."""
        runs = self.kept | self.finished
        for name in sorted(self._unwritten & runs.keys()):
            source = self.out if name in self.kept else self.path
            notebook = read_notebook(source / f"{name}.ipynb")
            footer = f"<h2>What made this page</h2>{provenance(runs[name])}"
            write_page(notebook, self.path / f"{name}.html", self.pages, footer)
            self._unwritten.remove(name)


def _checksums(path: Path) -> dict[str, str]:
    return {name: sha256_of(path / name) for name in folder.relative_files(path)}
