"""Match a model's labels to a corpus's classes, one to one and only where that is unambiguous."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from grandma_lib.audit.answers import Answers
from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.data.corpus import Corpus
from grandma_lib.data.labels import as_pairs, canonical
from grandma_lib.data.loading import FLIPS_ALONE

Labels = Mapping[Any, Any] | Sequence[str] | str | None
_SHORT = {"pos": "positive", "neg": "negative", "neu": "neutral"}


class Matching(NamedTuple):
    """The name to use for each of a model's labels."""

    names: list[str]
    comparable: bool  # whether they are the corpus's classes, so that accuracy can be measured
    notes: list[str]


def match_labels(
    answers: Answers, labels: Labels, corpus: Corpus, allow_unmatched: bool
) -> Matching:
    """Rename a model's labels by the user's `labels`, and spell them as the corpus does."""
    own = list(answers.chosen)
    complete = answers.shares is not None  # otherwise the model may have labels that it never gave
    names = own if labels is None else _renamed(own, labels, complete)
    classes = corpus.classes
    if not classes:
        return Matching(list(map(str, names)), False, [])
    spellings = {_spelling(name): name for name in classes}

    def class_of(name: Any) -> str | None:
        if isinstance(name, int):  # only a position in a row of probabilities
            return None
        return name if name in classes else spellings.get(_spelling(name))

    found = list(map(class_of, names))
    matches = list(filter(None, found))
    only_in_model = [str(name) for name, match in zip(names, found, strict=True) if match is None]
    only_in_corpus = [name for name in classes if name not in matches]
    # LABEL_1 is the model's second class, which is the corpus's only if they have equally many.
    numbered = labels is None and all(_spelling(name).isdecimal() for name in names)
    miscounted = numbered and (only_in_model or (complete and only_in_corpus))
    merged = labels is None and len(set(matches)) < len(matches)
    if (only_in_model and only_in_corpus) or miscounted or merged:
        mismatch = _mismatch(own, corpus)
        if labels is not None:
            raise GrandmaError(mismatch)
        if not allow_unmatched:
            raise GrandmaError(f"{mismatch} {FLIPS_ALONE}")
        note = f"The labels do not match, so only flips are counted. {mismatch}"
        return Matching(list(map(str, names)), False, [note])

    notes = []
    if only_in_corpus:
        notes.append(_on_missing_classes(only_in_corpus, corpus, complete))
    if only_in_model:
        notes.append(
            f"The corpus has no class {_either(only_in_model)}, so that prediction is always wrong."
        )
    names = [match or str(name) for name, match in zip(names, found, strict=True)]
    return Matching(names, True, notes)


def _on_missing_classes(missing: list[str], corpus: Corpus, complete: bool) -> str:
    truth = corpus.frame["label"]
    lost = truth.isin(missing).sum()
    total = truth.isin(corpus.classes).sum()
    lacks = "has no label for" if complete else "never predicted"
    return (
        f"The model {lacks} the class {_either(missing)}, so {lost:,} of the {total:,} labelled "
        f"texts are always wrong, and its accuracy cannot exceed {1 - lost / total:.1%}."
    )


def _either(names: list[str]) -> str:
    """As in "'a' or 'b'". A long list is cut short."""
    quoted = list(map(shortened, names))
    if len(quoted) > 5:
        quoted[4:] = [f"{len(quoted) - 4:,} others"]
    return " or ".join(quoted)


def _renamed(own: list[Any], labels: Labels, ordered: bool) -> list[Any]:
    pairs = as_pairs(labels) if isinstance(labels, str) else labels
    if isinstance(pairs, list | tuple | np.ndarray):
        numbered = {_spelling(label) for label in own} <= set(map(str, range(len(pairs))))
        if ordered and len(pairs) == len(own):
            return list(map(str, pairs))
        pairs = dict(enumerate(pairs)) if numbered and not ordered else None
    if not isinstance(pairs, Mapping):
        raise GrandmaError(
            f"labels is {shortened(labels)}, and the model's are {own[:20]}. Give a dict from the "
            "model's labels to the corpus's, pairs such as 'LABEL_0=bad,LABEL_1=good', or a list "
            "with a name for each of its probabilities."
        )
    names = {_spelling(old): str(new) for old, new in pairs.items()}
    if not any(_spelling(label) in names for label in own):
        raise GrandmaError(f"labels names none of the model's labels, which are {own}.")
    return [names.get(_spelling(label), label) for label in own]


def _mismatch(own: list[Any], corpus: Corpus) -> str:
    column = f", from the column {corpus.columns['label']!r}," if "label" in corpus.columns else ""
    theirs = f"The model's labels are {own[:20]}"
    example = shortened(",".join(f"{label}=CLASS" for label in own[:3]))
    if all(isinstance(label, int) for label in own):
        theirs = f"The model's {len(own)} probabilities have no names"
        example = "a list of their classes, in the model's order"
    return (
        f"{theirs}, and the corpus's labels{column} are {corpus.classes[:20]}. To measure "
        f"accuracy, say which is which with `labels`, as in {example}."
    )


def _spelling(label: object) -> str:
    spelt = canonical(canonical(label).removeprefix("label_"))
    return _SHORT.get(spelt, spelt)
