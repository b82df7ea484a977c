"""From a run's plan to its job: the split, and the inputs that its model reads."""

import hashlib
from collections.abc import Sequence
from functools import cache, partial
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.core.cache import key_of
from grandma_lib.learn import bert
from grandma_lib.learn.baselines import TokenIds
from grandma_lib.learn.inputs import prepare, symbol_of
from grandma_lib.learn.models import Model, model_named
from grandma_lib.study.execution import Job, Targets
from grandma_lib.study.planning import RunConditions, Study, run_conditions
from grandma_lib.study.records import WHOLE, Plan
from grandma_lib.study.splits import groups_of, make_splits
from grandma_lib.text.conditions import Condition
from grandma_lib.text.marks import kind_of
from grandma_lib.text.tokens import as_written, tokenize
from grandma_lib.trees.brackets import read_tree


def make_jobs(study: Study, plans: Sequence[Plan], keep_models: bool) -> list[Job]:
    """What a worker needs for each plan. This is where the texts are tokenised and parsed.

    The runs of an arm differ only in their split, so they share their inputs.
    """
    splits = make_splits(study.corpus, max(plan.split for plan in plans) + 1, study.settings.seed)
    targets = _targets(study)
    texts = _Texts(study)
    inputs_of = cache(texts.inputs)
    extent_of = cache(partial(_extent_read, study))
    jobs = []
    for plan in plans:
        model = model_named(plan.model)
        conditions = run_conditions(model, plan.condition)
        distinct = tuple(dict.fromkeys(conditions))
        inputs = inputs_of(model, distinct)
        # The first split's network is cached, unless it is huge, since `train` may ask for it.
        is_worth_keeping = bool(model.encoder) and plan.split == 0 and not plan.finetune
        jobs.append(
            Job(
                plan=plan,
                model=model if model.encoder else None,
                settings=study.settings_of(model),
                split=splits[plan.split],
                targets=targets,
                train_inputs=inputs[conditions.train],
                mixed_in_inputs=inputs[conditions.mixed_in],
                test_inputs=inputs[conditions.test],
                keep_model=keep_models or is_worth_keeping,
                extent_read=extent_of(model),
                inputs_digest=texts.digest(conditions),
            )
        )
    return jobs


def _targets(study: Study) -> Targets:
    classes = study.corpus.classes
    tones = ("exclamation", "question")
    has_tone = [any(kind_of(token.text) in tones for token in text) for text in study.tokens]
    return Targets(
        classes=classes,
        labels=pd.Index(classes).get_indexer(study.corpus.frame["label"]),
        groups=groups_of(study.corpus),
        has_tone=np.array(has_tone),
    )


class _Texts:
    """A study's texts under each condition. Whatever several arms share is computed once."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._edited: dict[tuple[object, bool], list[list[str]]] = {}
        self._token_ids: dict[Condition, TokenIds] = {}
        self._vocabulary: dict[str, int] = {}  # of the baselines
        self._digests: dict[Condition, str] = {}

    def inputs(self, model: Model, conditions: tuple[Condition, ...]) -> dict[Condition, Any]:
        """A network's `Inputs`, or a baseline's `TokenIds`, under each of these conditions."""
        study = self.study
        if not model.encoder:
            return {condition: self._for_a_baseline(condition) for condition in conditions}
        trees = []
        if study.reads_given_trees(model):
            trees = [read_tree(brackets) for brackets in study.corpus.trees or []]
        prepared = prepare(study.tokens, model, conditions, study.settings_of(model), trees)
        return dict(zip(conditions, prepared, strict=True))

    def _for_a_baseline(self, condition: Condition) -> TokenIds:
        @cache
        def id_of(token: str) -> int:
            return self._vocabulary.setdefault(symbol_of(token), len(self._vocabulary) + 1)

        if condition not in self._token_ids:
            texts = self._tokens(condition, condition.text_drops)
            self._token_ids[condition] = TokenIds.of([list(map(id_of, text)) for text in texts])
        return self._token_ids[condition]

    def _tokens(self, condition: Condition, drops: tuple[str, ...]) -> list[list[str]]:
        """Each text's tokens under a condition, without the marks of these kinds."""
        edit = (condition.edit, condition.lowered)
        if edit not in self._edited:
            edited = map(condition.edited, self.study.tokens)
            self._edited[edit] = [[token.text for token in text] for text in edited]
        texts = self._edited[edit]
        if not drops:
            return texts
        dropped = {token for token in set().union(*texts) if kind_of(token) in drops}
        return [list(filterfalse(dropped.__contains__, text)) for text in texts]

    def digest(self, conditions: RunConditions) -> str:
        """The same for two runs only if their models are given the same tokens and trees."""
        for condition in set(conditions) - self._digests.keys():
            digest = hashlib.sha256(str(condition.reshape).encode())
            for_the_text = self._tokens(condition, condition.text_drops)
            for_the_tree = self._tokens(condition, condition.tree_drops)
            for both in zip(for_the_text, for_the_tree, strict=True):
                for tokens in both:
                    digest.update(" ".join([*tokens, "\n"]).encode(errors="replace"))
            self._digests[condition] = digest.hexdigest()
        return key_of([self._digests[condition] for condition in conditions])[:12]


def _extent_read(study: Study, model: Model) -> str:
    """A phrase that says how much of the texts a model reads."""
    truncated = {}  # each limit, and how many texts exceed it
    if words := study.settings.max_words:
        truncated[f"{words:,} words"] = _count_longer(study, words)
    if model.reads == "subwords":
        written = [as_written(text) for text in study.tokens]
        longest, count = bert.count_truncated(study.settings_of(model).encoder, written)
        truncated[f"{longest:,} subwords"] = count
    parts = [
        f"the first {limit} ({count:,} of the {len(study.corpus):,} texts have more)"
        for limit, count in truncated.items()
        if count
    ]
    return " and ".join(parts) or WHOLE


def _count_longer(study: Study, words: int) -> int:
    settings = study.settings
    count = 0
    for text, tokens in zip(study.corpus.frame["text"], study.tokens, strict=True):
        if len(tokens) >= words:
            one_more = tokenize(text, words + 1, settings.token_rules, settings.language)
            count += len(one_more) > len(tokens)
    return count
