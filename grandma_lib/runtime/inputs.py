"""The half of `nb` that loads what a notebook's parameters name: its corpus, models and runs."""

import random
from dataclasses import dataclass
from typing import Any

import pandas as pd
from IPython.display import display

from grandma_lib.batch.parameters import AUDIT_LOADER_PARAMETERS, LOADER_PARAMETERS
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import bundled, visible_files
from grandma_lib.core.settings import Settings
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import load_audited, load_corpus, load_prose, load_texts
from grandma_lib.data.named import BUILT_IN, named_corpus
from grandma_lib.parsing import dependencies
from grandma_lib.parsing.parser import parse_all, require_its_language
from grandma_lib.runtime.output import OutputFolder
from grandma_lib.show.page import listed, say
from grandma_lib.study.tables import load_runs
from grandma_lib.trees.tree import Tree

_FALLBACK = "rt_sentences"  # stands in for a corpus that cannot be parsed
_SMOKE_AUDIT_ROWS = 30


@dataclass
class NotebookInputs:
    """A notebook's validated parameters, and the data that they name."""

    parameters: dict[str, Any]
    settings: Settings
    options: dict[str, Any]  # the keywords to pass on to `sweep` and `train`
    _output: OutputFolder | None

    def corpus(self, whole: bool = False) -> Corpus:
        """The corpus that the parameters name. With `whole`, the class profile takes no sample."""
        rows = None if whole and self._rows_are_set_by("class") else self.settings.rows
        options = self._loader_options(LOADER_PARAMETERS)
        corpus = load_corpus(self.parameters["corpus"], rows=rows, **options)
        self._note_columns(corpus)
        return corpus.splittable()

    def sources(self) -> Corpus:
        """The whole corpus, to compare its labels. Long text files are cut into paragraphs."""
        options = self._loader_options(LOADER_PARAMETERS)
        corpus = self.prose() or load_corpus(self.parameters["corpus"], **options)
        self._note_columns(corpus)
        return corpus

    def audited(self) -> Corpus:
        """A sample of the corpus's texts, with whatever labels they have."""
        rows = _SMOKE_AUDIT_ROWS if self._rows_are_set_by("smoke") else self.settings.rows
        options = self._loader_options(AUDIT_LOADER_PARAMETERS)
        corpus = load_audited(self.parameters["corpus"], rows=rows, **options)
        self._note_columns(corpus)
        return corpus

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

    def _loader_options(self, names: list[str]) -> dict[str, Any]:
        return {name: self.parameters.get(name) for name in names} | {"seed": self.settings.seed}

    def _note_columns(self, corpus: Corpus) -> None:
        if self._output:
            self._output.note_columns(corpus.columns)

    def _why_no_trees(self, texts: list[str], language: str, parser: str | None = None) -> str:
        """Why the parser cannot read these texts. It is empty if it can."""
        try:
            require_its_language(parser or self.settings.parser, language, texts)
        except GrandmaError as error:
            return str(error)
        return ""
