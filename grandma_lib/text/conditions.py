"""The punctuation conditions: which marks each encoder sees, and what is done to the tree."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from grandma_lib.core.errors import GrandmaError, choose, require_name, shortened
from grandma_lib.text.marks import KINDS, is_mark, kind_of
from grandma_lib.text.scanner import Token
from grandma_lib.text.stripping import ALL_MARKS, without_marks
from grandma_lib.text.tokens import join, tokenize

Edit = Callable[[list[str]], Iterable[str]]


@dataclass(frozen=True)
class Condition:
    """One arm of the ablation. Call it on a text to see what the text encoder would read."""

    meaning: str
    text_drops: tuple[str, ...] = ()  # kinds of mark hidden from the text encoder
    tree_drops: tuple[str, ...] = ()  # kinds of mark hidden from the parser
    reshape: str | None = None  # done to the parsed tree: a key of `trees.tree.RESHAPES`
    tested_as: str | None = None  # the condition of the test rows, where it differs
    mixed_with: str | None = None  # the condition of a random half of the training rows
    edit: Edit | None = None  # a user's function, which is applied first
    lowered: bool = False  # a transcript has no capitals either

    def __call__(self, text: str) -> str:
        return join(without_marks(self.edited(tokenize(text)), self.text_drops))

    def edited(self, tokens: list[Token]) -> list[Token]:
        """The tokens after the user's function, spaced as far as possible as they were."""
        if self.lowered:
            return [Token(text.lower(), gap) for text, gap in tokens]
        if self.edit is None:
            return tokens
        texts = [token.text for token in tokens]
        try:
            result = self.edit(list(texts))
            if isinstance(result, str):
                raise TypeError("it returned one string")
            new = [part for token in result for part in str.split(token)]
        except Exception as error:  # the user's own code may raise anything
            raise GrandmaError(
                f"The condition {self.meaning!r} failed on {shortened(texts)} "
                f"({type(error).__name__}: {error}). It must turn a list of strings into another."
            ) from error
        return tokens if new == texts else _respaced(tokens, new)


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
    "mixed": Condition("trained with and without marks, tested with", mixed_with="stripped"),
    "mixed_transcript": Condition(
        "trained with and without marks, tested without",
        tested_as="stripped",
        mixed_with="stripped",
    ),
    "no_tone": _without("exclamation", "question"),
    **{f"no_{kind}": _without(kind) for kind in KINDS},
}
_BUILT_IN = frozenset(CONDITIONS)


def add_condition(name: str, edit: Edit) -> Condition:
    """Add a condition of your own, for `sweep` and `train`. Adding it again replaces it.

    Args:
        name: What to call it among `conditions`.
        edit: A function from a text's tokens, as a list of strings, to the tokens that the text
            encoder and the parser get. It may drop, replace or add any.

    Returns:
        The condition. Call it on a text to see what it does.
    """
    if not callable(edit):
        raise GrandmaError(f"edit is {shortened(edit)}; give a function from tokens to tokens.")
    CONDITIONS[require_name("condition", name, _BUILT_IN)] = Condition(name, edit=edit)
    return CONDITIONS[name]


def condition_named(name: str) -> Condition:
    """The condition with this name."""
    return CONDITIONS[choose("condition", name, CONDITIONS)]


def _respaced(old: list[Token], new: list[str]) -> list[Token]:
    """`new` as tokens. Those that were there keep their gaps, and a new mark follows its word."""
    tokens: list[Token] = []
    matcher = SequenceMatcher(None, [token.text for token in old], new)
    dropped = False
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        texts = new[new_start:new_end]
        if end - start == len(texts):
            gaps = [token.gap for token in old[start:end]]
        else:
            gaps = ["" if is_mark(text) else " " for text in texts]
        for text, gap in zip(texts, gaps, strict=True):
            would_fuse = dropped and not gap and not is_mark(text)
            tokens.append(Token(text, " " if would_fuse else gap))
            dropped = False
        dropped = change != "equal" and end - start != len(texts)
    if _has_stop(old) and not _has_stop(tokens):  # as in `no_stop`, paragraph breaks go too
        return without_marks(tokens, ["stop"])
    return tokens


def _has_stop(tokens: list[Token]) -> bool:
    return any(kind_of(token.text) == "stop" for token in tokens)
