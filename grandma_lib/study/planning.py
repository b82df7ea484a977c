"""From a corpus and its settings to the plan, the key and the inputs of each run."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache, cached_property
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from grandma_lib.core.cache import key_of
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.hub import pinned
from grandma_lib.core.settings import ARITHMETIC, GIVEN, PAPER_WORDS, Settings, settings_for
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.loading import Source, load_corpus
from grandma_lib.learn import bert
from grandma_lib.learn.inputs import prepare, resources, symbol_of, tokenized
from grandma_lib.learn.models import Model, model_named
from grandma_lib.parsing import dependencies
from grandma_lib.parsing.parser import require_its_language
from grandma_lib.study.execution import Job
from grandma_lib.study.predictions import keep_sources
from grandma_lib.study.records import WHOLE, Plan
from grandma_lib.study.splits import Split, groups_of, make_splits
from grandma_lib.text.conditions import Condition, condition_named
from grandma_lib.text.languages import ENGLISH, parse_language
from grandma_lib.text.marks import kind_of
from grandma_lib.text.scanner import Token
from grandma_lib.text.stripping import find_marks
from grandma_lib.text.tokens import as_written, tokenize
from grandma_lib.trees.brackets import read_tree
from grandma_lib.trees.tree import Tree

_NOT_COMPUTED_WITH = ("profile", "rows", "splits", "margin", "parser", "vectors", "encoder")


class Versions(NamedTuple):
    """The conditions that a run's rows come in. Training rows are shared among the first two."""

    trained: Condition
    mixed_in: Condition
    tested: Condition

    @property
    def distinct(self) -> tuple[Condition, ...]:
        """In the order that a job's inputs hold them."""
        return tuple(dict.fromkeys(self))


class Study:
    """A corpus and its settings. Nothing is parsed unless a run is missing."""

    def __init__(self, corpus: Corpus | Source, profile: str, changes: dict[str, Any]) -> None:
        settings_for(profile, **changes)  # a mistake is better found before a long load
        self.corpus = corpus if isinstance(corpus, Corpus) else load_corpus(corpus).splittable()
        language = parse_language(changes.get("language") or self.corpus.language)
        self.settings = settings_for(profile, **changes | {"language": language})
        if changes.get("rows") is not None and self.settings.rows:
            self.corpus = self.corpus.sample(self.settings.rows, self.settings.seed)
        self.data_hash = self.corpus.data_hash
        self.sources = keep_sources(self.corpus.source_rows)
        self._occasion = uuid.uuid4().hex[:12]  # stands in for the version that a model lacks
        self._token_ids: dict[str, str] = {}  # each symbol's number, for the baselines
        self._texts_as_ids: dict[Condition, pa.Array] = {}
        self._edited: dict[Condition, list[list[str]]] = {}
        self._digests: dict[Condition, str] = {}

    @cached_property
    def tokens(self) -> list[list[Token]]:
        """Each text, cut to the words that the models read."""
        return tokenized(self.corpus.frame["text"], self.settings)

    @cached_property
    def _encoder(self) -> str:
        return pinned(self.settings.encoder)

    @cached_property
    def _bracketed(self) -> list[str]:
        if (trees := self.corpus.trees) is None:
            raise GrandmaError(
                f"parser is {GIVEN!r}, but {self.corpus.name!r} has no trees, or its texts have "
                "been changed since. Load it with `trees`, the column that holds them."
            )
        return trees

    @cached_property
    def _trees(self) -> list[Tree]:
        return list(map(read_tree, self._bracketed))

    def _reads_given_trees(self, model: Model) -> bool:
        return model.with_tree and self.settings.parser == GIVEN

    def _require_its_language(self, model: Model) -> None:
        if model.with_tree or model.reads == "dependencies":
            parser = self.settings.parser if model.with_tree else dependencies.MODEL
            require_its_language(parser, self.settings.language, list(self.corpus.frame["text"]))

    def settings_of(self, model: Model) -> Settings:
        """The settings, with a hub encoder named by its revision if this model reads one."""
        if model.reads != "subwords":
            return self.settings
        return replace(self.settings, encoder=self._encoder)

    def plans(self, name: str, condition: str, splits: Sequence[int], device: str) -> list[Plan]:
        """The runs of one model under one condition."""
        model = model_named(name)
        used = {k: v for k, v in asdict(self.settings).items() if k not in _NOT_COMPUTED_WITH}
        used["finetune"] &= model.reads == "subwords"
        used["arithmetic"] = ARITHMETIC
        if (used["max_words"], used["token_rules"]) == (PAPER_WORDS, 1):  # as in formats 1 and 2
            del used["max_words"], used["token_rules"]
        if used["language"] == ENGLISH:  # as before there were others
            del used["language"]
        for later in ("negative_slope", "warmup_steps"):  # at 0, as before they existed
            if not used[later]:
                del used[later]
        self._require_its_language(model)
        outside = resources(model, self.settings_of(model))
        if self._reads_given_trees(model):
            _require_no_parsing(condition, versions_of(model, condition))
            outside["parser"] = f"{GIVEN}@{key_of(self._bracketed)}"
        identities = list(map(self._identity, versions_of(model, condition)))
        version = None
        if own := list(model.own_versions.values()):
            version = (
                f"version {'+'.join(map(str, own))}"
                if all(own)
                else f"unversioned {self._occasion}"
            )
        edit = f"condition {key_of(identities)[:12]}" if condition_named(condition).edit else None
        device = device if model.encoder else "cpu"
        depends_on = [
            self.data_hash,
            name,
            version,
            identities,
            used,
            {kind: resource.split("@")[-1] for kind, resource in outside.items()},
            outside.get("encoder", "").split("@")[1:-1],  # the hub's revision
            device,
        ]
        grouped = "group" in self.corpus.frame
        first = Plan(
            corpus=self.corpus.name,
            model=name,
            condition=condition,
            split=0,
            profile=self.settings.profile,
            seed=self.settings.seed,
            finetune=used["finetune"],
            data_hash=self.data_hash,
            settings=json.dumps(used),
            device=device,
            run="",
            parser=outside.get("parser"),
            vectors=outside.get("vectors"),
            encoder=outside.get("encoder"),
            code="; ".join(filter(None, [version, edit])) or None,
            group=self.corpus.columns.get("group", "group") if grouped else None,
            given_split="split" in self.corpus.frame,
            sources=self.sources,
        )
        return [replace(first, split=split, run=key_of(depends_on, split)) for split in splits]

    def jobs(self, plans: Sequence[Plan], keep_models: bool) -> list[Job]:
        """What a worker needs for each plan. Split 0 keeps its small models anyway, for `train`."""
        splits = make_splits(self.corpus, max(p.split for p in plans) + 1, self.settings.seed)
        classes = self.corpus.classes
        labels = pd.Index(classes).get_indexer(self.corpus.frame["label"])
        has_tone = np.array([any(map(_is_tone, text)) for text in self.tokens])
        rows = (classes, labels, groups_of(self.corpus), has_tone)
        prepared = {}
        seen = {}
        jobs = []
        for plan in plans:
            model = model_named(plan.model)
            settings = self.settings_of(model)
            versions = versions_of(model, plan.condition)
            arm = (plan.model, versions.distinct)
            if arm not in prepared:
                prepared[arm] = self._inputs(model, versions)
            if (plan.model, versions) not in seen:
                seen[plan.model, versions] = self._read_by(model), self._digest(versions)
            split = self._among(versions, splits[plan.split], plan.split)
            keep = keep_models or (plan.split == 0 and not plan.finetune)
            inputs = prepared[arm]
            read, digest = seen[plan.model, versions]
            network = model if model.encoder else None
            jobs.append(Job(plan, network, settings, inputs, *rows, split, keep, read, digest))
        return jobs

    def _inputs(self, model: Model, versions: Versions) -> Any:
        if not model.encoder:
            return pa.concat_arrays([self._as_ids(one) for one in versions.distinct])
        trees = self._trees if self._reads_given_trees(model) else ()
        return prepare(self.tokens, model, versions.distinct, self.settings_of(model), trees)

    def _as_ids(self, condition: Condition) -> pa.Array:
        """What a baseline reads: each text's token ids, joined by spaces. An empty text is 0."""
        if condition not in self._texts_as_ids:
            known = self._token_ids

            @cache
            def id_of(token: str) -> str:
                return known.setdefault(symbol_of(token), str(len(known) + 1))

            texts = self._visible(condition, condition.text_drops)
            joined = [" ".join(map(id_of, text)) or "0" for text in texts]
            self._texts_as_ids[condition] = pa.array(joined)
        return self._texts_as_ids[condition]

    def _visible(self, condition: Condition, drops: tuple[str, ...]) -> list[list[str]]:
        """Each text's tokens under a condition, without the marks of these kinds."""
        editing = Condition(condition.meaning, edit=condition.edit, lowered=condition.lowered)
        if editing not in self._edited:
            texts = map(editing.edited, self.tokens)
            self._edited[editing] = [[token.text for token in text] for text in texts]
        texts_as_edited = self._edited[editing]
        if not drops:
            return texts_as_edited
        vocabulary = set().union(*texts_as_edited)
        dropped = {token for token in vocabulary if kind_of(token) in drops}
        return [list(filterfalse(dropped.__contains__, text)) for text in texts_as_edited]

    def require_marks(self) -> None:
        """Refuse to set kept against stripped where there is nothing to strip."""
        column = self.corpus.marked_column
        if column or not any(map(find_marks, self.corpus.frame["text"])):
            remedy = f"The column {column!r} has them: load the corpus with text={column!r}."
            raise GrandmaError(
                f"The texts of {self.corpus.name!r} hold {'few or ' if column else ''}no marks, so "
                f"kept and stripped would read the same. "
                f"{remedy if column else 'Give the texts as they were typed.'}"
            )

    def _read_by(self, model: Model) -> str:
        """How much of the texts a model reads."""
        cuts = []
        if limit := self.settings.max_words:
            reading = (limit + 1, self.settings.token_rules, self.settings.language)
            pairs = zip(self.corpus.frame["text"], self.tokens, strict=True)
            full = (pair for pair in pairs if len(pair[1]) >= limit)
            cut = sum(len(tokenize(text, *reading)) > len(read) for text, read in full)
            cuts.append((f"{limit:,} words", cut))
        if model.reads == "subwords":
            limit, cut = bert.cut_short(self._encoder, list(map(as_written, self.tokens)))
            cuts.append((f"{limit:,} subwords", cut))
        parts = [
            f"the first {what} ({cut:,} of the {len(self.corpus):,} texts have more)"
            for what, cut in cuts
            if cut
        ]
        return " and ".join(parts) or WHOLE

    def _digest(self, versions: Versions) -> str:
        """The same for two conditions only if they give a model the same tokens and trees."""
        for condition in set(versions) - self._digests.keys():
            drops = (condition.text_drops, condition.tree_drops)
            digest = hashlib.sha256(str(condition.reshape).encode())
            for in_text, in_tree in zip(
                *(self._visible(condition, one) for one in drops), strict=True
            ):
                for tokens in (in_text, in_tree):
                    digest.update(" ".join([*tokens, "\n"]).encode(errors="replace"))
            self._digests[condition] = digest.hexdigest()
        return key_of([self._digests[condition] for condition in versions])[:12]

    def _identity(self, condition: Condition) -> object:
        """A user's function is known by what it makes of this corpus, whatever it depends on."""
        edited = key_of(list(map(condition.edited, self.tokens))) if condition.edit else None
        edited = "lowered" if condition.lowered else edited
        return [condition.text_drops, condition.tree_drops, condition.reshape, edited]

    def _among(self, versions: Versions, split: Split, number: int) -> Split:
        """A split's rows, as places in inputs that hold the corpus once for each version."""
        trained, mixed_in, tested = (
            len(self.corpus) * versions.distinct.index(v) for v in versions
        )
        coins = np.random.default_rng([self.settings.seed, number, 1]).random(len(self.corpus))
        shifts = np.where(coins < 0.5, mixed_in, trained)
        train, validation, test = split
        return Split(train + shifts[train], validation + shifts[validation], test + tested)


def versions_of(model: Model, name: str) -> Versions:
    """What training and testing see. Conditions that a model cannot tell apart share their runs."""

    def seen(one: str) -> Condition:
        condition = condition_named(one)
        if condition.edit:
            return condition
        if not model.with_tree:
            return Condition("", condition.text_drops)
        return Condition("", condition.text_drops, condition.tree_drops, condition.reshape)

    def as_transcript(one: str | None) -> Condition:
        """A model that reads word vectors sees no capitals anyway."""
        return replace(seen(one), lowered=model.reads != "words") if one else seen(name)

    own = condition_named(name)
    return Versions(seen(name), as_transcript(own.mixed_with), as_transcript(own.tested_as))


def _require_no_parsing(name: str, versions: Versions) -> None:
    if any(condition.tree_drops or condition.edit for condition in versions):
        raise GrandmaError(
            f"The condition {name!r} parses each text again, which cannot be done with given "
            "trees. Use 'pruned', which cuts the marks out of them."
        )


def _is_tone(token: Token) -> bool:
    return kind_of(token.text) in ("exclamation", "question")
