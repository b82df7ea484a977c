"""The first cell of every notebook: check its parameters, say its settings, keep its outputs."""

import base64
import random
import shlex
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from grandma_lib.core.cache import atomic_write
from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.core.files import bundled, visible_files
from grandma_lib.core.progress import is_interactive
from grandma_lib.core.settings import SETTING_NAMES, Settings, settings_for
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import load_audited, load_corpus, load_prose, load_texts
from grandma_lib.data.named import BUILT_IN, named_corpus
from grandma_lib.parsing import dependencies
from grandma_lib.parsing.parser import parse_all, require_its_language
from grandma_lib.runtime.output import Output
from grandma_lib.runtime.parameters import KNOWN, READING, checked, refuse_misspelt
from grandma_lib.show import page, theme
from grandma_lib.study.tables import load_runs, save_runs
from grandma_lib.trees.pictures import Displayed
from grandma_lib.trees.tree import Tree

_DECLARED = "_grandma_parameters"  # the notebook's variable that lists its parameters
_DEFAULT = "rt_sentences"
_SMOKE_AUDIT = 30  # texts


@dataclass
class Notebook:
    """A notebook's checked parameters, and what its cells need besides."""

    parameters: dict[str, Any]
    settings: Settings
    _output: Output
    _usual: dict[str, Any]

    @property
    def options(self) -> dict[str, Any]:
        """What to pass on to `sweep` and `train`. The corpus brings its sample and its language."""
        given = self.parameters | self._usual
        return {
            k: v for k, v in given.items() if k in SETTING_NAMES and k not in ("rows", "language")
        }

    def corpus(self, whole: bool = False) -> Corpus:
        """The corpus that the parameters name. `whole` does without the class profile's sample."""
        rows = None if whole and self._follows("class") else self.settings.rows
        corpus = load_corpus(self.parameters["corpus"], rows=rows, **self._reading)
        self._output.note_columns(corpus.columns)
        return corpus.splittable()

    def sources(self) -> Corpus:
        """The whole corpus, to compare its labels. Long text files are cut into paragraphs."""
        source = self.parameters["corpus"]
        corpus = self.prose() or load_corpus(source, **self._reading)
        self._output.note_columns(corpus.columns)
        return corpus

    def prose(self) -> Corpus | None:
        """The corpus's paragraphs if it consists of long text files, and otherwise None."""
        options = {name: self.parameters.get(name) for name in ("unit", "encoding", "language")}
        return load_prose(self.parameters["corpus"], **options)

    def trees(self, texts: list[str]) -> tuple[list[Tree] | None, str]:
        """The texts' trees or, if the parser does not know their language, None and the reason."""
        if reason := self._why_no_trees(texts, self.settings.language):
            return None, reason
        return parse_all(texts, parser=self.settings.parser, language=self.settings.language), ""

    def texts(self) -> list[str]:
        """A sample of the corpus's texts to parse, which need no labels."""
        source = self.parameters["corpus"]
        if prose := self.prose():
            texts = list(prose.frame["text"])
        else:
            column, encoding = self.parameters.get("text"), self.parameters.get("encoding")
            texts = load_texts(source, column, encoding=encoding)
        if reason := self._why_no_trees(texts, self.settings.language):
            display(page.say(f"This notebook uses {_DEFAULT} in place of your texts.", reason))
            source = f"{BUILT_IN}{_DEFAULT}"
            texts = load_texts(source)
        count = min(len(texts), self.settings.rows or len(texts))
        credit = [entry.credit] if (entry := named_corpus(source)) else []
        display(page.say(f"Using {count:,} of the {len(texts):,} texts, drawn at random.", *credit))
        chosen = random.Random(self.settings.seed).sample(range(len(texts)), count)
        return [texts[i] for i in sorted(chosen)]

    def audited(self) -> Corpus:
        """A sample of the corpus's texts, with whatever labels they have."""
        reading = {
            name: value for name, value in self._reading.items() if name not in ("split", "trees")
        }
        found = load_audited(
            self.parameters["corpus"],
            rows=_SMOKE_AUDIT if self._follows("smoke") else self.settings.rows,
            **reading,
        )
        self._output.note_columns(found.columns)
        return found

    def _follows(self, profile: str) -> bool:
        """Whether it is this profile, and not the user, that sets the size of the sample."""
        return self.settings.profile == profile and self.parameters.get("rows") is None

    @property
    def _reading(self) -> dict[str, Any]:
        return {name: self.parameters.get(name) for name in READING} | {"seed": self.settings.seed}

    def with_trees(self, corpus: Corpus) -> Corpus:
        """The corpus or, if the parser does not know its language, the default one, with a note."""
        if not (reason := self._why_no_trees(list(corpus.frame["text"]), corpus.language)):
            return corpus
        display(
            page.say(f"For the models with a tree, {_DEFAULT} stands in for your texts.", reason)
        )
        return load_corpus(f"{BUILT_IN}{_DEFAULT}", rows=len(corpus), seed=self.settings.seed)

    def models(self, default: list[str], corpus: Corpus) -> list[str]:
        """The models asked for. Any that can get no trees here is left out, with a note."""
        from grandma_lib.learn.models import model_named  # loads torch

        texts = list(corpus.frame["text"])
        no_phrases = self._why_no_trees(texts, corpus.language)
        no_arcs = self._why_no_trees(texts, corpus.language, dependencies.MODEL)
        no_arcs = no_arcs or ("" if dependencies.model_version() else dependencies.MISSING)
        reasons = {}
        for model in map(model_named, self.parameters.get("models") or default):
            reads_arcs = model.reads == "dependencies"
            reasons[model.name] = no_phrases if model.with_tree else no_arcs if reads_arcs else ""
        if all(reasons.values()):
            raise GrandmaError(next(iter(reasons.values())))
        for reason in dict.fromkeys(filter(None, reasons.values())):
            names = [name for name in reasons if reasons[name] == reason]
            display(page.say(f"Left out: {page.listed(names)}.", reason))
        return [name for name, reason in reasons.items() if not reason]

    def _why_no_trees(self, texts: list[str], language: str, parser: str | None = None) -> str:
        try:
            require_its_language(parser or self.settings.parser, language, texts)
        except GrandmaError as error:
            return str(error)
        return ""

    def command(self, notebook: str, **further: str) -> str:
        """The command that runs another notebook on the same rows, as one would type it."""
        names = ("corpus", *READING, "rows", "seed", "score", "margin")
        given = {name: self.parameters.get(name) for name in names}
        given = further | {name: value for name, value in given.items() if value is not None}
        pairs = (word for name, value in given.items() for word in ("-p", name, str(value)))
        return shlex.join(["grandma", "run", notebook, *pairs, "--out", "network"])

    def published(self, name: str) -> pd.DataFrame:
        """A table of results that travels with the package."""
        return pd.read_csv(bundled("figures") / f"{name}.csv")

    def runs(self) -> pd.DataFrame | None:
        """The user's runs: those that `runs` names or, if `corpus` is set, the output folder's."""
        if (given := self.parameters["runs"]) is not None:
            return load_runs(given)
        if self.parameters["corpus"] is None:
            return None
        if (out := self._output.folder) and visible_files(out, "*runs.csv"):
            return load_runs(out)
        raise GrandmaError(
            "This notebook trains nothing. Run 04_ablation first, or name your results with `runs`."
        )

    def show(self, name: str, item: Any, data: pd.DataFrame | None = None, title: str = "") -> None:
        """Show a table, a figure, a plot of seaborn's or a tree, and keep it under this name.

        `data` is the table behind a figure, which is kept too.
        """
        if isinstance(item, pd.DataFrame):
            self.keep(name, item, "csv", "tex")
            display(page.table(item, 2))
        elif isinstance(item, Displayed):
            self._write(f"figures/{name}.png", item.picture().file(".png"))
            display(item)
        elif isinstance(item, page.Shown):
            display(item)
        else:
            self._show_figure(
                name, item if isinstance(item, Figure) else theme.drawn(item), data, title
            )

    def _show_figure(
        self, name: str, figure: Figure, data: pd.DataFrame | None, title: str
    ) -> None:
        """As plain text, a figure is its title and its numbers."""
        if title:
            theme.add_title(figure, title)
        picture = theme.png(figure)
        self._write(f"figures/{name}.png", picture)
        words = " ".join(figure.get_suptitle().split()) or name
        numbers = ""
        if data is not None:
            self.keep(name, data)
            numbers = f"\n{page.table(data.head(200))}"
        shown = {"image/png": base64.b64encode(picture).decode(), "text/plain": words + numbers}
        size = {"width": round(figure.get_figwidth() * 105), "alt": words}
        display(shown, raw=True, metadata={"image/png": size})

    def keep(self, name: str, table: pd.DataFrame, *endings: str) -> None:
        """Write a table into the output folder, if there is one."""
        for ending in (endings or ["csv"]) if self._output.folder else []:
            with self._output.writing(f"tables/{name}.{ending}") as path:
                page.write_table(table, path)

    def keep_runs(self, name: str, runs: pd.DataFrame) -> None:
        """Keep a sweep's table and predictions. If a run failed, stop, so no figure hides a gap."""
        if self._output.folder:
            with self._output.writing(
                f"tables/{name}.csv", f"tables/{name}.predictions.parquet"
            ) as path:
                save_runs(runs, path)
        if len(errors := runs["error"].dropna()):
            raise GrandmaError(
                f"{len(errors)} of {len(runs)} runs failed, the first with {errors.iloc[0]} "
                "The others are in the cache; run again to repeat only these."
            )

    def _write(self, name: str, data: bytes) -> None:
        if self._output.folder:
            with self._output.writing(name) as path, atomic_write(path) as scratch:
                scratch.write_bytes(data)

    def agree(
        self, computed: Iterable[Any], expected: Iterable[Any], what: str, within: float = 1e-5
    ) -> page.Shown:
        """Whether a cell's results are the library's. Numbers may differ by the share `within`."""

        def same(a: Any, b: Any) -> bool:
            if isinstance(a, float | np.ndarray):
                return np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=within, atol=1e-5)
            return bool(a == b)

        computed, expected = list(computed), list(expected)
        if len(computed) != len(expected):
            return page.say(
                f"Our code gives {len(computed):,} {what}, and the library {len(expected):,}."
            )
        if wrong := [(a, b) for a, b in zip(computed, expected, strict=True) if not same(a, b)]:
            return page.say(
                f"Our code and the library differ on {len(wrong):,} of {len(computed):,} {what}.",
                f"In the first such case, our code gives {shortened(wrong[0][0], 300)}",
                f"The library gives {shortened(wrong[0][1], 300)}",
            )
        which = {1: "the", 2: "both"}.get(len(computed), f"all {len(computed):,}")
        return page.say(f"Our code and the library agree on {which} {what}.")


def start(namespace: dict[str, Any], **usual: Any) -> Notebook:
    """Check a notebook's parameters and show its settings, in the cell after the parameters.

    It also sets the look of the figures.

    Args:
        namespace: The notebook's `globals()`.
        **usual: This notebook's own sizes for the class profile, such as `rows=500`.

    Returns:
        A helper that loads the corpus, and shows and keeps figures and tables.
    """
    parameters = checked({name: namespace[name] for name in _parameter_names(namespace)})
    given = {k: v for k, v in parameters.items() if k in SETTING_NAMES and v is not None}
    is_class = given.get("profile", "class") == "class"
    usual = {name: value for name, value in usual.items() if is_class and name not in given}
    settings = settings_for(**usual, **given)
    output = Output(parameters)
    mpl.rcParams.update(theme.style())
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="seaborn")
    warnings.filterwarnings("ignore", "The figure layout has changed", module="seaborn")
    namespace.update(parameters)
    display(_described(settings, parameters))
    return Notebook(parameters, settings, output, usual)


def _parameter_names(namespace: dict[str, Any]) -> list[str]:
    """The notebook's parameters: those of its first run, and any setting that was added since.

    By a second run, later cells may have given a name such as `runs` to one of their results.
    """
    if _DECLARED not in namespace:
        declared = [name for name in namespace if name in KNOWN]
        if get_ipython() and not is_interactive():
            refuse_misspelt(namespace, declared)
        namespace[_DECLARED] = declared
    return [name for name in namespace if name in namespace[_DECLARED] or name in SETTING_NAMES]


def _described(settings: Settings, parameters: dict[str, Any]) -> page.Shown:
    shown = [name for name in SETTING_NAMES[1:] if name in parameters]
    details = [", ".join(f"{name} = {getattr(settings, name)}" for name in shown)]
    if "parser" in shown:  # a notebook that trains nothing departs only in its parser
        departures = settings.departures()[0 if "epochs" in shown else -1 :]
        details.append(f"Unlike the paper: {'; '.join(departures)}.")
    details[0] = details[0].replace("= None", "= all")
    return page.folded(f"Settings: profile = {settings.profile}", *details)
