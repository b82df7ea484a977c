"""Read a pattern in the language tgrep. `matching.py` finds what it describes.

NLTK has a tgrep too, but its words have no parent and no neighbours, so it miscounts marks.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import regex

from grandma_lib.core.errors import GrandmaError, choose, shortened
from grandma_lib.trees.relations import relation
from grandma_lib.trees.treebank import without_features

LONGEST_PATTERN = 5000  # characters
_DEEPEST = 50  # brackets
_PIECE = regex.compile(
    r"""(?:\s+\#.*|\s)* (?:
      (?P<place> N\( [\d,\s]* \) )
    | (?P<quoted> (?:i@)? "(?:\\.|[^"\\])*" )
    | (?P<expression> (?:i@)? /(?:\\.|[^/\\])*/ )
    | (?P<relation> [$%,.<>] [$%,.<>\d':+=\#-]* (?<![=]) )
    | (?P<definition> @\s+\w+ )
    | (?P<macro> @[\w-]+ )
    | (?P<name> =\w+ )
    | (?P<link> ~\w+ )
    | (?P<sign> [][()!&|;:'] )
    | (?P<bare> [^][\s;:.,&|<>()$!@%'^="/] [^][\s;:.,&|<>()$!@%'^=]* (?:(?<=PRP|WP)\$)? )
    | (?P<end> $ )
    | (?P<stray> . ) )""",
    regex.VERBOSE,
)
_FROM_TREGEX = {"$+": "$.", "$-": "$,", "$++": "$..", "$--": "$,,", "<<-": "<<'", ">>-": ">>'"}
_EXAMPLES = 'Try NP < PP, or /^VB/ . RB; put a mark in quotes, as in NP . ",".'


@dataclass(frozen=True, eq=False)
class Pattern:
    """Something that is true or false of a node.

    | `kind`        | True of a node that                                        |
    | label         | has a label or word which the function `value` accepts     |
    | place         | is reached from the root by the child numbers in `value`   |
    | relation      | stands in the relation `value` to a node that fits the part |
    | all, any, not | fits all, any or none of the `parts`                       |
    | bind, same    | takes the name `value`; is the node of that name           |
    | alike         | has the same label or word as the node named `value`       |
    | chosen        | is at one of the places in `Tree.spans` that `value(tree)` gives |
    | at            | whatever it is, if the node named `value` fits the part    |
    """

    kind: str
    value: Any = None
    parts: tuple["Pattern", ...] = ()

    @cached_property
    def has_names(self) -> bool:
        """Whether it gives a node a name, or uses one."""
        if self.kind in ("bind", "same", "alike", "at"):
            return True
        return any(part.has_names for part in self.parts)


def combined(kind: str, parts: list[Pattern]) -> Pattern:
    """All or any of some patterns."""
    return parts[0] if len(parts) == 1 else Pattern(kind, parts=tuple(parts))


def read_pattern(text: str, macros: Mapping[str, Pattern]) -> Pattern:
    """A pattern, in which `@name` may stand for one of the `macros`."""
    if not isinstance(text, str) or not text.strip():
        raise GrandmaError(f"The pattern is {shortened(text)}, which is empty. {_EXAMPLES}")
    if len(text) > LONGEST_PATTERN:
        raise GrandmaError(f"The pattern has {len(text):,} characters; use {LONGEST_PATTERN:,}.")
    return _Reader(text, macros).whole()


class _Reader:
    """Each method reads one kind of part, and calls the methods for the parts inside it."""

    def __init__(self, text: str, macros: Mapping[str, Pattern]) -> None:
        self._text = text
        self._macros = dict(macros)
        self._pieces = [(str(m.lastgroup), m[str(m.lastgroup)]) for m in _PIECE.finditer(text)]
        self._pieces.reverse()  # the next piece is the last of the list
        self._names: set[str] = set()
        self._depth = 0

    def whole(self) -> Pattern:
        """Definitions and patterns, with `;` between them."""
        found = []
        while not self._is("end"):
            name = self._take("definition")[1:].strip()
            parts = [self._expression()]
            while self._take(":"):
                parts.append(Pattern("at", self._known_name(), (self._alternatives(),)))
            if name:
                self._macros[name] = combined("all", parts)
            else:
                found.append(combined("all", parts))
            if not self._take(";") and not self._is("end"):
                raise self._unexpected("a relation such as <")
        if not found:
            raise self._unexpected("a label or a word")
        return combined("any", found)

    def _expression(self) -> Pattern:
        node = self._node()
        return combined("all", [node, self._alternatives()]) if self._is_relation() else node

    def _alternatives(self) -> Pattern:
        """Relations: `&`, which may be left out, binds more tightly than `|`."""
        groups = [[self._relation()]]
        while self._is_relation() or self._is("&", "|"):
            if self._take("|"):
                groups.append([])
            self._take("&")
            groups[-1].append(self._relation())
        return combined("any", [combined("all", group) for group in groups])

    def _relation(self) -> Pattern:
        if self._take("!"):
            return Pattern("not", parts=(self._inside(self._relation),))
        if self._take("["):
            return self._inside(self._alternatives, "]")
        if not (spelt := self._take("relation")):
            raise self._unexpected("a relation such as <")
        try:
            relation(spelt)
        except KeyError:
            raise self._no_relation(spelt) from None
        return Pattern("relation", spelt, (self._node(),))

    def _node(self) -> Pattern:
        self._take("'")  # tgrep's mark for what to print
        if self._take("("):
            return self._inside(self._expression, ")")
        if self._take("!"):
            return Pattern("not", parts=(self._inside(self._node),))
        any_tags = self._is_category()  # as in Tregex, the @ of @NP|PP holds for both
        choices = [self._choice(any_tags)]
        given = []
        while True:
            if name := self._take("name")[1:]:
                self._names.add(name)
                given.append(Pattern("bind", name))
            if not self._is("|") or self._is_relation(1):
                return combined("all", [combined("any", choices), *given])
            self._take("|")
            choices.append(self._choice(any_tags))

    def _is_category(self) -> bool:
        """Whether the next piece is a label with any function tags, as @NP, and not a macro."""
        name = self._pieces[-1][1][1:]
        return self._is("macro") and name.isupper() and name not in self._macros

    def _choice(self, any_tags: bool) -> Pattern:
        if self._is("name"):
            return Pattern("same", self._known_name())
        if self._is("link"):
            return Pattern("alike", self._known_name("link"))
        if self._is_category():
            return self._category(self._take("macro")[1:])
        if place := self._take("place"):
            return Pattern("place", [int(number) for number in regex.findall(r"\d+", place)])
        if name := self._take("macro")[1:]:
            return self._macros[choose("ready pattern", name, self._macros)]
        if not (spelt := self._take("bare", "quoted", "expression")):
            raise self._unexpected("a label or a word")
        if spelt == "_ROOT_":  # Tregex's name for the top node
            return Pattern("place", [])
        flags = "(?i)" if spelt.startswith("i@") else ""
        spelt = spelt.removeprefix("i@")
        if spelt.startswith("/") or spelt in ("*", "__"):
            return Pattern("label", self._searching(flags + spelt[1:-1]))
        word = regex.sub(r'\\(["\\])', r"\1", spelt[1:-1]) if spelt[0] == '"' else spelt
        if any_tags:
            return self._category(word, flags)
        return Pattern("label", self._searching(rf"{flags}^{regex.escape(word)}\Z"))

    def _category(self, label: str, flags: str = "") -> Pattern:
        return Pattern("label", self._searching(f"{flags}^{regex.escape(label)}([-=]|$)"))

    def _searching(self, expression: str) -> Callable[[str], bool]:
        try:
            compiled = regex.compile(expression)
        except regex.error as error:
            raise self._failure(f"in the regular expression /{expression[:60]}/, {error}") from None

        @cache
        def fits(name: str) -> bool:
            try:
                spellings = {name, without_features(name)}
                return any(compiled.search(spelling, timeout=1) for spelling in spellings)
            except TimeoutError:
                raise GrandmaError(
                    f"The regular expression /{expression[:60]}/ takes over a second on "
                    f"{shortened(name)}. Simplify it: a repeat inside a repeat is the usual cause."
                ) from None

        return fits

    def _inside(self, read: Callable[[], Pattern], closing: str = "") -> Pattern:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise self._failure(f"it nests more than {_DEEPEST} levels deep")
        found = read()
        if closing and not self._take(closing):
            raise self._unexpected(f"a closing {closing}")
        self._depth -= 1
        return found

    def _known_name(self, kind: str = "name") -> str:
        if not (spelt := self._take(kind)):
            raise self._unexpected("a name such as =n")
        if (name := spelt[1:]) not in self._names:
            raise self._failure(f"no node before {spelt} has that name, as NP={name} would")
        return name

    def _is(self, *kinds: str, ahead: int = 0) -> bool:
        """Whether the next piece is of one of these kinds. A sign is a kind of its own."""
        kind, spelt = self._pieces[max(0, len(self._pieces) - 1 - ahead)]
        return (spelt if kind == "sign" else kind) in kinds

    def _is_relation(self, ahead: int = 0) -> bool:
        return self._is("relation", "!", "[", ahead=ahead)

    def _take(self, *kinds: str) -> str:
        return self._pieces.pop()[1] if self._is(*kinds) else ""

    def _unexpected(self, wanted: str) -> GrandmaError:
        spelt = self._pieces[-1][1]
        if spelt in ('"', "/"):
            return self._failure(f"a {spelt} is never closed")
        found = f"it has {shortened(spelt)}" if spelt else "it ends"
        return self._failure(f"{found} where {wanted} should be")

    def _no_relation(self, spelt: str) -> GrandmaError:
        if spelt in _FROM_TREGEX:
            return self._failure(f"{spelt} is Tregex's", f"Write {_FROM_TREGEX[spelt]} for it.")
        if "#" in spelt:
            remedy = f"Name the head's label, as in NP {spelt.replace('#', '')} /^NN/."
            return self._failure(f"Tregex's {spelt} needs heads, which are not marked", remedy)
        return self._failure(f"there is no relation {spelt}")

    def _failure(self, cause: str, remedy: str = _EXAMPLES) -> GrandmaError:
        return GrandmaError(f"{shortened(self._text)} is not a tgrep pattern: {cause}. {remedy}")
