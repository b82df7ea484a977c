"""From a corpus and its settings to the plan of each run, which includes its key in the cache."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from grandma_lib.core.cache import key_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.hub import pinned
from grandma_lib.core.progress import tell
from grandma_lib.core.settings import GIVEN, Settings, settings_for
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import Source, load_corpus
from grandma_lib.learn.inputs import resources, tokenized
from grandma_lib.learn.models import Model, model_named
from grandma_lib.parsing import dependencies
from grandma_lib.parsing.parser import require_its_language
from grandma_lib.study.predictions import keep_sources
from grandma_lib.study.records import OwnCode, Plan
from grandma_lib.text.conditions import Condition, condition_named
from grandma_lib.text.languages import parse_language
from grandma_lib.text.scanner import Token
from grandma_lib.text.stripping import find_marks


class RunConditions(NamedTuple):
    """The conditions under which a run reads its rows. In most runs, all three are the same."""

    train: Condition
    mixed_in: Condition  # replaces `train` in a random half of the training and validation rows
    test: Condition


def run_conditions(model: Model, name: str) -> RunConditions:
    """What the condition with this name means for a model."""
    condition = condition_named(name)
    train = _as_seen_by(model, condition)

    def transcript(other: str | None) -> Condition:
        """Rows that come under another condition are a transcript, so they lose their capitals."""
        if other is None:
            return train
        sees_capitals = model.reads != "words"
        return replace(_as_seen_by(model, condition_named(other)), lowered=sees_capitals)

    return RunConditions(train, transcript(condition.mixed_with), transcript(condition.tested_as))


def _as_seen_by(model: Model, condition: Condition) -> Condition:
    """Only what affects this model, so that conditions it cannot tell apart share their runs."""
    if condition.edit:
        return condition
    if not model.with_tree:
        return Condition("", condition.text_drops)
    return Condition("", condition.text_drops, condition.tree_drops, condition.reshape)


class Study:
    """A corpus and its settings. Planning a run parses nothing and loads no model."""

    def __init__(self, corpus: Corpus | Source, profile: str, changes: dict[str, Any]) -> None:
        settings_for(profile, **changes)  # a mistake is better found before a long load
        if not isinstance(corpus, Corpus):
            corpus = load_corpus(corpus).splittable()
            tell(" ".join([corpus.overview, *corpus.notes]))
        language = parse_language(changes.get("language") or corpus.language)
        self.settings = settings_for(profile, **changes | {"language": language})
        if changes.get("rows") is not None and self.settings.rows:
            corpus = corpus.sample(self.settings.rows, self.settings.seed)
        self.corpus = corpus
        self._data_hash = corpus.data_hash
        self._sources = keep_sources(corpus.source_rows)
        self._sweep_id = uuid.uuid4().hex[:12]

    def require_marks(self) -> None:
        """Refuse to compare kept with stripped where there is nothing to strip."""
        if column := self.corpus.marked_column:
            cause = "few or no marks"
            remedy = f"The column {column!r} has them: load the corpus with text={column!r}."
        elif not any(map(find_marks, self.corpus.frame["text"])):
            cause = "no marks"
            remedy = "Give the texts as they were typed."
        else:
            return
        raise GrandmaError(
            f"The texts of {self.corpus.name!r} hold {cause}, so kept and stripped would read the "
            f"same. {remedy}"
        )

    def plans(self, name: str, condition: str, splits: Sequence[int], device: str) -> list[Plan]:
        """The runs of one model under one condition."""
        model = model_named(name)
        conditions = run_conditions(model, condition)
        self._require_trees(model, condition, conditions)
        if not model.encoder:
            device = "cpu"
        settings = self.settings.recorded()
        if model.reads != "subwords":
            settings["finetune"] = False
        used = resources(model, self.settings_of(model))
        if self.reads_given_trees(model):
            used["parser"] = f"{GIVEN}@{key_of(self.corpus.trees)}"
        identities = [self._identity(one) for one in conditions]
        code = OwnCode(model=self._version_of(model))
        if conditions.train.edit:
            code = code._replace(condition=key_of(identities)[:12])

        depends_on = [
            self._data_hash,
            name,
            code.model,
            identities,
            settings,
            {kind: resource.split("@")[-1] for kind, resource in used.items()},  # their digests
            used.get("encoder", "").split("@")[1:-1],  # the hub's revision
            device,
        ]
        has_groups = "group" in self.corpus.frame
        return [
            Plan(
                corpus=self.corpus.name,
                model=name,
                condition=condition,
                split=split,
                profile=self.settings.profile,
                seed=self.settings.seed,
                finetune=settings["finetune"],
                data_hash=self._data_hash,
                settings=json.dumps(settings),
                device=device,
                run=key_of(depends_on, split),
                code=code.to_cell(),
                group=self.corpus.columns.get("group", "group") if has_groups else None,
                given_split="split" in self.corpus.frame,
                sources=self._sources,
                **used,  # type: ignore[arg-type]
            )
            for split in splits
        ]

    def _require_trees(self, model: Model, name: str, conditions: RunConditions) -> None:
        """Refuse a run whose model could not get the trees that it reads."""
        if model.with_tree or model.reads == "dependencies":
            parser = self.settings.parser if model.with_tree else dependencies.MODEL
            require_its_language(parser, self.settings.language, list(self.corpus.frame["text"]))
        if not self.reads_given_trees(model):
            return
        if any(condition.tree_drops or condition.edit for condition in conditions):
            raise GrandmaError(
                f"The condition {name!r} parses each text again, which cannot be done with given "
                "trees. Use 'pruned', which cuts the marks out of them."
            )
        if self.corpus.trees is None:
            raise GrandmaError(
                f"parser is {GIVEN!r}, but {self.corpus.name!r} has no trees, or its texts have "
                "been changed since. Load it with `trees`, the column that holds them."
            )

    def reads_given_trees(self, model: Model) -> bool:
        """Whether this model reads the corpus's own trees, and not a parser's."""
        return model.with_tree and self.settings.parser == GIVEN

    def settings_of(self, model: Model) -> Settings:
        """The settings, with a hub encoder named by its revision if this model reads one."""
        if model.reads != "subwords":
            return self.settings
        return replace(self.settings, encoder=self._pinned_encoder)

    @cached_property
    def _pinned_encoder(self) -> str:
        return pinned(self.settings.encoder)

    def _identity(self, condition: Condition) -> object:
        """What a key says of a condition. A user's function is identified by its output."""
        edit = None
        if condition.lowered:
            edit = "lowered"
        elif condition.edit:
            edit = key_of([condition.edited(text) for text in self.tokens])
        return [condition.text_drops, condition.tree_drops, condition.reshape, edit]

    @cached_property
    def tokens(self) -> list[list[Token]]:
        """Each text, cut to the words that the models read."""
        return tokenized(self.corpus.frame["text"], self.settings)

    def _version_of(self, model: Model) -> str | None:
        """The version of a user's model. If they gave none, it is new in every sweep."""
        versions = list(model.own_versions.values())
        if not versions:
            return None
        if None not in versions and "" not in versions:
            return f"version {'+'.join(map(str, versions))}"
        return f"unversioned {self._sweep_id}"
