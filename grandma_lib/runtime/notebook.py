"""`nb`, the helper that a notebook's cells use. It loads their data, and keeps their results."""

import base64
import random
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from grandma_lib.batch.loader_options import AUDIT_LOADER_PARAMETERS, LOADER_PARAMETERS
from grandma_lib.core.cache import atomic_write
from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.core.files import bundled, visible_files
from grandma_lib.core.settings import Settings
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import load_audited, load_corpus, load_prose, load_texts
from grandma_lib.data.named import BUILT_IN, named_corpus
from grandma_lib.parsing import dependencies
from grandma_lib.parsing.parser import parse_all, require_its_language
from grandma_lib.runtime.output import OutputFolder
from grandma_lib.show import theme
from grandma_lib.show.page import Shown, listed, say, table, write_table
from grandma_lib.study.tables import load_runs, save_runs
from grandma_lib.trees.pictures import Displayed
from grandma_lib.trees.tree import Tree

_FALLBACK = "rt_sentences"  # stands in for a corpus that cannot be parsed
_SMOKE_AUDIT_ROWS = 30
_PIXELS_AN_INCH = 105  # how large a figure is shown
_ROWS_AS_TEXT = 200  # how much of a figure's table goes into its plain text


@dataclass
class Notebook:
    """A notebook's validated parameters, the data that they name, and a place for its results."""

    parameters: dict[str, Any]
    settings: Settings
    options: dict[str, Any]  # the keywords to pass on to `sweep` and `train`
    _output: OutputFolder | None

    def corpus(self, whole: bool = False) -> Corpus:
        """The corpus that the parameters name. With `whole`, the class profile takes no sample."""
        rows = None if whole and self._rows_are_set_by("class") else self.settings.rows
        return self._load(load_corpus, LOADER_PARAMETERS, rows).splittable()

    def sources(self) -> Corpus:
        """The whole corpus, to compare its labels. Long text files are cut into paragraphs."""
        return self.prose() or self._load(load_corpus, LOADER_PARAMETERS, rows=None)

    def audited(self) -> Corpus:
        """A sample of the corpus's texts, with whatever labels they have."""
        rows = _SMOKE_AUDIT_ROWS if self._rows_are_set_by("smoke") else self.settings.rows
        return self._load(load_audited, AUDIT_LOADER_PARAMETERS, rows)

    def prose(self) -> Corpus | None:
        """The corpus's paragraphs if it consists of long text files, and otherwise None."""
        options = {name: self.parameters.get(name) for name in ("unit", "encoding", "language")}
        return load_prose(self.parameters["corpus"], **options)

    def texts(self) -> list[str]:
        """A sample of the corpus's texts to parse, which need no labels."""
        source = self.parameters["corpus"]
        if prose := self.prose():
            texts = list(prose.frame["text"])
        else:
            column = self.parameters.get("text")
            texts = load_texts(source, column, encoding=self.parameters.get("encoding"))
        if reason := self._why_no_trees(texts, self.settings.language):
            display(say(f"This notebook uses {_FALLBACK} in place of your texts.", reason))
            source = f"{BUILT_IN}{_FALLBACK}"
            texts = load_texts(source)

        count = min(len(texts), self.settings.rows or len(texts))
        named = named_corpus(source)
        credits = [named.credit] if named else []
        display(say(f"Using {count:,} of the {len(texts):,} texts, drawn at random.", *credits))
        chosen = random.Random(self.settings.seed).sample(range(len(texts)), count)
        return [texts[i] for i in sorted(chosen)]

    def trees(self, texts: list[str]) -> tuple[list[Tree] | None, str]:
        """The texts' trees or, if the parser does not know their language, None and the reason."""
        if reason := self._why_no_trees(texts, self.settings.language):
            return None, reason
        return parse_all(texts, parser=self.settings.parser, language=self.settings.language), ""

    def with_trees(self, corpus: Corpus) -> Corpus:
        """The corpus or, if the parser does not know its language, the default one, with a note."""
        reason = self._why_no_trees(list(corpus.frame["text"]), corpus.language)
        if not reason:
            return corpus
        display(say(f"For the models with a tree, {_FALLBACK} stands in for your texts.", reason))
        return load_corpus(f"{BUILT_IN}{_FALLBACK}", rows=len(corpus), seed=self.settings.seed)

    def models(self, default: list[str], corpus: Corpus) -> list[str]:
        """The models asked for. One that cannot get its trees is left out, with a note."""
        from grandma_lib.learn.models import model_named  # loads torch

        texts = list(corpus.frame["text"])
        why_no_phrases = self._why_no_trees(texts, corpus.language)
        why_no_arcs = self._why_no_trees(texts, corpus.language, dependencies.MODEL)
        if not why_no_arcs and not dependencies.model_version():
            why_no_arcs = dependencies.MISSING

        usable = []
        left_out: dict[str, list[str]] = {}  # by the reason
        for model in map(model_named, self.parameters.get("models") or default):
            if model.with_tree and why_no_phrases:
                left_out.setdefault(why_no_phrases, []).append(model.name)
            elif model.reads == "dependencies" and why_no_arcs:
                left_out.setdefault(why_no_arcs, []).append(model.name)
            else:
                usable.append(model.name)
        for reason, names in left_out.items():
            if not usable:
                raise GrandmaError(reason)
            display(say(f"Left out: {listed(names)}.", reason))
        return usable

    def published(self, name: str) -> pd.DataFrame:
        """One of the tables of results that come with the package."""
        return pd.read_csv(bundled("figures") / f"{name}.csv")

    def runs(self) -> pd.DataFrame | None:
        """The user's runs: those that `runs` names or, if `corpus` is set, the output folder's."""
        if self.parameters["runs"] is not None:
            return load_runs(self.parameters["runs"])
        if self.parameters["corpus"] is None:
            return None
        if self._output and visible_files(self._output.path, "*runs.csv"):
            return load_runs(self._output.path)
        raise GrandmaError(
            "This notebook trains nothing. Run 04_ablation first, or name your results with `runs`."
        )

    def _rows_are_set_by(self, profile: str) -> bool:
        """Whether it is this profile, and not the user, that sets the size of the sample."""
        return self.settings.profile == profile and self.parameters.get("rows") is None

    def _load(self, loader: Callable[..., Corpus], names: list[str], rows: int | None) -> Corpus:
        """Load the corpus with the parameters of these names, and note its columns."""
        options = {name: self.parameters.get(name) for name in names}
        corpus = loader(self.parameters["corpus"], rows=rows, seed=self.settings.seed, **options)
        if self._output:
            self._output.note_columns(corpus.columns)
        return corpus

    def _why_no_trees(self, texts: list[str], language: str, parser: str | None = None) -> str:
        """Why the parser cannot read these texts. It is empty if it can."""
        try:
            require_its_language(parser or self.settings.parser, language, texts)
        except GrandmaError as error:
            return str(error)
        return ""

    def show(self, name: str, item: Any, data: pd.DataFrame | None = None, title: str = "") -> None:
        """Show a table, a figure, a seaborn plot or a tree, and keep it under this name.

        `data` is the table behind a figure, which is kept too.
        """
        if isinstance(item, pd.DataFrame):
            self.keep(name, item, "csv", "tex")
            display(table(item, 2))
        elif isinstance(item, Displayed):
            self._keep_picture(name, item.picture().file(".png"))
            display(item)
        elif isinstance(item, Shown):
            display(item)
        else:
            figure = item if isinstance(item, Figure) else theme.drawn(item)
            if title:
                theme.add_title(figure, title)
            self._show_figure(name, figure, data)

    def _show_figure(self, name: str, figure: Figure, data: pd.DataFrame | None) -> None:
        picture = theme.png(figure)
        self._keep_picture(name, picture)
        alt = " ".join(figure.get_suptitle().split()) or name
        text = alt  # as plain text, a figure is its title and its numbers
        if data is not None:
            self.keep(name, data)
            text += f"\n{table(data.head(_ROWS_AS_TEXT))}"
        output = {"image/png": base64.b64encode(picture).decode(), "text/plain": text}
        width = round(figure.get_figwidth() * _PIXELS_AN_INCH)
        display(output, raw=True, metadata={"image/png": {"width": width, "alt": alt}})

    def _keep_picture(self, name: str, png: bytes) -> None:
        if self._output:
            with self._output.writing(f"figures/{name}.png") as path, atomic_write(path) as scratch:
                scratch.write_bytes(png)

    def keep(self, name: str, frame: pd.DataFrame, *endings: str) -> None:
        """Write a table into the output folder, if there is one. The default ending is csv."""
        if self._output:
            for ending in endings or ["csv"]:
                with self._output.writing(f"tables/{name}.{ending}") as path:
                    write_table(frame, path)

    def keep_runs(self, name: str, runs: pd.DataFrame) -> None:
        """Keep a sweep's table and predictions. If a run failed, stop, so no figure hides a gap."""
        if self._output:
            files = (f"tables/{name}.csv", f"tables/{name}.predictions.parquet")
            with self._output.writing(*files) as path:
                save_runs(runs, path)
        errors = runs["error"].dropna()
        if not errors.empty:
            raise GrandmaError(
                f"{len(errors)} of {len(runs)} runs failed, the first with {errors.iloc[0]} "
                "The others are in the cache; run again to repeat only these."
            )

    def command(self, notebook: str, **further: str) -> str:
        """The command that runs another notebook on the same rows, as one would type it."""
        values = dict(further)
        for name in ("corpus", *LOADER_PARAMETERS, "rows", "seed", "score", "margin"):
            if self.parameters.get(name) is not None:
                values[name] = str(self.parameters[name])
        words = ["grandma", "run", notebook]
        for name, value in values.items():
            words += ["-p", name, value]
        return shlex.join([*words, "--out", "network"])

    def agree(
        self, computed: Iterable[Any], expected: Iterable[Any], what: str, within: float = 1e-5
    ) -> Shown:
        """Say whether a cell's results match the library's. `within` is a relative tolerance."""

        def same(a: Any, b: Any) -> bool:
            if isinstance(a, float | np.ndarray):
                return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=within, atol=1e-5)
            return bool(a == b)

        computed, expected = list(computed), list(expected)
        if len(computed) != len(expected):
            return say(
                f"Our code gives {len(computed):,} {what}, and the library {len(expected):,}."
            )
        if wrong := [(a, b) for a, b in zip(computed, expected, strict=True) if not same(a, b)]:
            return say(
                f"Our code and the library differ on {len(wrong):,} of {len(computed):,} {what}.",
                f"In the first such case, our code gives {shortened(wrong[0][0], 300)}",
                f"The library gives {shortened(wrong[0][1], 300)}",
            )
        which = {1: "the", 2: "both"}.get(len(computed), f"all {len(computed):,}")
        return say(f"Our code and the library agree on {which} {what}.")
