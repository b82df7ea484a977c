"""Match a model's labels to a corpus's classes, where that is plain."""

from collections.abc import Mapping, Sequence
from typing import Any

from grandma_lib.core.errors import GrandmaError, shortened
from grandma_lib.data.labels import as_pairs, canonical

Labels = Mapping[Any, Any] | Sequence[str] | str | None


class LabelMismatch(GrandmaError):
    """The model and the corpus name their classes differently."""


def renamed(own: list[Any], labels: Labels) -> list[Any]:
    """A model's labels under the names that the user gave them."""
    if labels is None:
        return own
    pairs = as_pairs(labels) if isinstance(labels, str) else labels
    if isinstance(pairs, list | tuple):
        numbered = {_spelling(label) for label in own} <= set(map(str, range(len(pairs))))
        pairs = dict(enumerate(pairs) if numbered else zip(own, pairs, strict=False))
    if not isinstance(pairs, Mapping):
        raise GrandmaError(
            f"labels is {shortened(labels)}; give a dict from the model's labels to the corpus's, "
            "or pairs such as 'LABEL_0=bad,LABEL_1=good'."
        )
    names = {_spelling(old): str(new) for old, new in pairs.items()}
    if not any(_spelling(label) in names for label in own):
        raise GrandmaError(f"labels names none of the model's labels, which are {own}.")
    return [names.get(_spelling(label), label) for label in own]


def matched(own: list[Any], classes: list[str], notes: list[str]) -> list[str]:
    """A model's labels as the corpus spells them. One that the corpus lacks stays as it is."""
    found = [_class_for(label, classes) for label in own]
    if own == list(range(len(classes))) and not all(found):
        notes.append(f"The model's probabilities were taken to be in the order {classes}.")
        return classes
    strangers = [str(label) for label, name in zip(own, found, strict=True) if name is None]
    if strangers and set(classes) - set(found):
        example = ",".join(f"{label}=CLASS" for label in own[:2])
        raise LabelMismatch(
            f"The model's labels are {own[:20]}, and the corpus's are {classes[:20]}. Say which is "
            f"which with `labels`, as in {shortened(example)}, or give the texts with no labels."
        )
    if strangers:
        notes.append(f"The corpus has no class {strangers}, so that answer counts as wrong.")
    return [name or str(label) for label, name in zip(own, found, strict=True)]


def _spelling(label: object) -> str:
    return canonical(canonical(label).removeprefix("label_"))


def _class_for(label: object, classes: list[str]) -> str | None:
    """The class with the same spelling, or the only one that is short for it, or long for it."""
    spelt = _spelling(label)
    same = [name for name in classes if _spelling(name) == spelt]
    alike = [name for name in classes if _is_short_for(*sorted([_spelling(name), spelt], key=len))]
    return same[0] if same else alike[0] if len(alike) == 1 else None


def _is_short_for(short: str, long: str) -> bool:
    return len(short) >= 3 and long.isalpha() and long.startswith(short)
