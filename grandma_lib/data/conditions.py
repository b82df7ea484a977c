"""The punctuation conditions: which marks each encoder sees, and what is done to the tree."""

from dataclasses import dataclass

from grandma_lib.core.errors import choose
from grandma_lib.core.marks import KINDS
from grandma_lib.data.tokens import join, tokenize, without_marks

ALL_MARKS = tuple(KINDS)


@dataclass(frozen=True)
class Condition:
    """One arm of the ablation."""

    meaning: str
    text_drops: tuple[str, ...] = ()  # kinds of mark hidden from the text encoder
    tree_drops: tuple[str, ...] = ()  # kinds of mark hidden from the parser
    reshape: str | None = None  # done to the parsed tree: "prune", "flatten" or "shuffle"
    tested_as: str | None = None  # the condition of the test rows, where it differs


def _without(*kinds: str) -> Condition:
    return Condition(f"every mark but {' and '.join(kinds)}", kinds, kinds)


CONDITIONS = {
    "kept": Condition("marks in the text and in the tree"),
    "stripped": Condition("no marks, and no sentence breaks", ALL_MARKS, ALL_MARKS),
    "pruned": Condition("parsed with marks, which are then removed", ALL_MARKS, (), "prune"),
    "text_only": Condition("marks in the text, and a stripped tree", (), ALL_MARKS),
    "tree_only": Condition("marks in the tree, and a stripped text", ALL_MARKS, ()),
    "flat": Condition("marks kept, and a tree with no phrases", reshape="flatten"),
    "shuffled": Condition("marks kept, and phrases placed at random", reshape="shuffle"),
    "transcript": Condition("trained with marks, tested without", tested_as="stripped"),
    "no_tone": _without("exclamation", "question"),
    **{f"no_{kind}": _without(kind) for kind in KINDS},
}
CONTROLS = "text_only tree_only flat shuffled no_comma no_stop no_tone transcript".split()


def condition_named(name: str) -> Condition:
    """The condition with this name."""
    return CONDITIONS[choose("condition", name, CONDITIONS)]


def strip(text: str) -> str:
    """A text without its marks: "Let's eat, grandma!" becomes "Let's eat grandma"."""
    return join(without_marks(tokenize(text), ALL_MARKS))
