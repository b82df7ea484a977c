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

    names: dict[Any, str]
    comparable: bool  # whether they are the corpus's classes, so that accuracy can be measured
    notes: list[str]


def match_labels(
    answers: Answers, labels: Labels, corpus: Corpus | None, allow_unmatched: bool
) -> Matching:
    """Rename a model's labels by the user's `labels`, and spell them as the corpus does.

    With no corpus, they are only renamed.
    """
    own = list(answers.chosen)
    complete = answers.shares is not None  # otherwise the model may have labels that it never gave
    renamed = own if labels is None else _rename(own, labels, complete)
    names = dict(zip(own, map(str, renamed), strict=True))
    if corpus is None:
        return Matching(names, False, [])

    classes = corpus.classes
    spellings = {_spelling(name): name for name in classes}
    matches = {}
    for label, name in zip(own, renamed, strict=True):
        is_position = isinstance(name, int)  # in a row of probabilities, so it names no class
        if name in classes:
            matches[label] = name
        elif _spelling(name) in spellings and not is_position:
            matches[label] = spellings[_spelling(name)]
    only_in_model = [names[label] for label in own if label not in matches]
    only_in_corpus = [name for name in classes if name not in matches.values()]
    # LABEL_1 is the model's second class, which is the corpus's only if they have equally many.
    numbered = labels is None and all(_spelling(label).isdecimal() for label in own)
    miscounted = numbered and (only_in_model or (complete and only_in_corpus))
    merged = labels is None and len(set(matches.values())) < len(matches)
    if (only_in_model and only_in_corpus) or miscounted or merged:
        mismatch = _mismatch(own, corpus)
        if labels is not None:
            raise GrandmaError(mismatch)
        if not allow_unmatched:
            raise GrandmaError(f"{mismatch} {FLIPS_ALONE}")
        note = f"The labels do not match, so only flips are counted. {mismatch}"
        return Matching(names, False, [note])

    notes = []
    if only_in_corpus:
        notes.append(_on_missing_classes(only_in_corpus, corpus, complete))
    if only_in_model:
        notes.append(
            f"The corpus has no class {_either(only_in_model)}, so that prediction is always wrong."
        )
    return Matching(names | matches, True, notes)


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


def _rename(own: list[Any], labels: Labels, complete: bool) -> list[Any]:
    """A list of names follows the order of the probabilities, or else the labels 0, 1 and so on."""
    pairs = as_pairs(labels) if isinstance(labels, str) else labels
    if isinstance(pairs, list | tuple | np.ndarray):
        if complete and len(pairs) == len(own):
            return list(map(str, pairs))
        positions = {str(position) for position in range(len(pairs))}
        if not complete and all(_spelling(label) in positions for label in own):
            pairs = dict(enumerate(pairs))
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
    """The form in which labels are compared: `LABEL_1` is `1`, and `POS` is `positive`."""
    spelling = canonical(canonical(label).removeprefix("label_"))
    return _SHORT.get(spelling, spelling)
