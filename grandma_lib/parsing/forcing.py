"""Constrained parsing: the best tree that has a bracket of the user's choosing."""

from dataclasses import dataclass
from pathlib import Path

from grandma_lib.core.errors import GrandmaError
from grandma_lib.parsing.chart import Bracket
from grandma_lib.parsing.parser import Parser, best_tree, get_parser, sentences_of
from grandma_lib.text.tokens import Sentences, tokenize
from grandma_lib.trees.diff import Diff
from grandma_lib.trees.pictures import Displayed, Picture
from grandma_lib.trees.tree import Tree


@dataclass(frozen=True, repr=False)
class Forced(Displayed):
    """`cost` is how far the forced tree's score falls below the best, in natural-log odds."""

    best: Tree
    forced: Tree
    cost: float

    @property
    def diff(self) -> Diff:
        """The two trees side by side."""
        return Diff(self.best, self.forced, ("best", f"forced: {self.cost:.1f} log-odds worse"))

    def picture(self) -> Picture:
        """What is displayed and exported."""
        return self.diff.picture()

    def __repr__(self) -> str:
        return f"{self.diff.summary} ({self.cost:.1f} log-odds worse)"


def force(text: str, words: str, label: str | None = None, parser: str | Path = "masc") -> Forced:
    """Find the best tree in which some words form a phrase.

    Args:
        text: The text to parse.
        words: The phrase, as it first occurs in the text.
        label: Its label, such as "NP". By default any will do, and "none" forbids the phrase.
        parser: As for `parse`.

    Returns:
        The `best` tree, the `forced` one, and its `cost` in log-odds.
    """
    split = sentences_of(text)
    phrase = [token.text for token in tokenize(words)]
    tokens = [token for sentence in split for token in sentence]
    starts = [i for i in range(len(tokens)) if phrase and tokens[i : i + len(phrase)] == phrase]
    if not starts:
        raise GrandmaError(
            f"{words!r} is not in the text. Copy whole words from it, marks and all."
        )
    bracket = Bracket(starts[0], starts[0] + len(phrase), label)
    return force_bracket(get_parser(parser), split, bracket)


def force_into(parser: Parser, tree: Tree, bracket: Bracket) -> Tree:
    """One sentence's tree, changed only as much as it takes to force a bracket into it."""
    tokens = tree.tokens()
    if len(parser.pieces(tokens, known=True)) > 1:
        raise GrandmaError("This sentence is too long for the parser. Edit it in Brackets.")
    [(_, chart)] = parser.charts([tokens])
    return chart.favouring(tree).best(len(tree.children) == 1, bracket)[0]


def force_bracket(parser: Parser, text: Sentences, bracket: Bracket, known: bool = False) -> Forced:
    """Both trees of the sentence that holds the bracket. Its ends count from the text's start."""
    start = bracket.start
    end = bracket.end
    for piece in (piece for sentence in text for piece in parser.pieces(sentence, known)):
        if 0 <= start < end <= len(piece):
            [(_, chart)] = parser.charts([piece])
            best, best_score = best_tree(chart, known)
            forced, score = chart.best(len(best.children) == 1, Bracket(start, end, bracket.label))
            return Forced(best, forced, max(0.0, best_score - score))
        start -= len(piece)
        end -= len(piece)
    raise GrandmaError("A bracket must start before it ends, within one sentence. Move an end.")
