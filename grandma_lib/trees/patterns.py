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

_MAX_LENGTH = 5000  # characters
_MAX_NESTING = 50  # brackets
_TOKEN = regex.compile(
    r"""(?:\s+\#.*|\s)* (?:
      (?P<path> N\( [\d,\s]* \) )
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

    kind           It is true of a node that
    label          has a label or a word that the function `value` accepts
    path           is reached from the root by the child numbers in `value`
    relation       has the relation `value` to a node that matches the part
    all, any, not  matches all, any or none of the `parts`
    bind           is any node, and gives it the name `value`
    same           is the node named `value`
    alike          has the same label or word as the node named `value`
    at             is any node, provided that the node named `value` matches the part
    chosen         is at one of the positions in `Tree.spans` that `value(tree)` returns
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


def _combine(kind: str, parts: list[Pattern]) -> Pattern:
    return parts[0] if len(parts) == 1 else Pattern(kind, parts=tuple(parts))


def read_pattern(text: str, macros: Mapping[str, Pattern]) -> Pattern:
    """A pattern, in which `@name` may stand for one of the `macros`."""
    if not isinstance(text, str) or not text.strip():
        raise GrandmaError(f"The pattern is {shortened(text)}, which is empty. {_EXAMPLES}")
    if len(text) > _MAX_LENGTH:
        raise GrandmaError(f"The pattern has {len(text):,} characters; use {_MAX_LENGTH:,}.")
    return _PatternParser(text, macros).parse()


class _PatternParser:
    """A recursive-descent parser, with a method for each part of the syntax."""

    def __init__(self, text: str, macros: Mapping[str, Pattern]) -> None:
        self._text = text
        self._macros = dict(macros)
        self._tokens = [(str(m.lastgroup), m[str(m.lastgroup)]) for m in _TOKEN.finditer(text)]
        self._tokens.reverse()  # the next token is the last of the list
        self._names: set[str] = set()
        self._depth = 0

    def parse(self) -> Pattern:
        """Definitions and patterns, with `;` between them."""
        patterns = []
        while not self._is("end"):
            name = self._take("definition")[1:].strip()
            parts = [self._expression()]
            while self._take(":"):
                parts.append(Pattern("at", self._bound_name(), (self._alternatives(),)))
            if name:
                self._macros[name] = _combine("all", parts)
            else:
                patterns.append(_combine("all", parts))
            if not self._take(";") and not self._is("end"):
                raise self._unexpected("a relation such as <")
        if not patterns:
            raise self._unexpected("a label or a word")
        return _combine("any", patterns)

    def _expression(self) -> Pattern:
        node = self._node()
        return _combine("all", [node, self._alternatives()]) if self._is_relation() else node

    def _alternatives(self) -> Pattern:
        """Relations: `&`, which may be left out, binds more tightly than `|`."""
        groups = [[self._relation()]]
        while self._is_relation() or self._is("&", "|"):
            if self._take("|"):
                groups.append([])
            self._take("&")
            groups[-1].append(self._relation())
        return _combine("any", [_combine("all", group) for group in groups])

    def _relation(self) -> Pattern:
        if self._take("!"):
            return Pattern("not", parts=(self._nested(self._relation),))
        if self._take("["):
            return self._nested(self._alternatives, "]")
        token = self._take("relation")
        if not token:
            raise self._unexpected("a relation such as <")
        try:
            relation(token)
        except KeyError:
            raise self._unknown_relation(token) from None
        return Pattern("relation", token, (self._node(),))

    def _node(self) -> Pattern:
        self._take("'")  # tgrep's mark for what to print
        if self._take("("):
            return self._nested(self._expression, ")")
        if self._take("!"):
            return Pattern("not", parts=(self._nested(self._node),))
        any_tags = self._is_category()  # as in Tregex, the @ of @NP|PP holds for both
        choices = [self._choice(any_tags)]
        bindings = []
        while True:
            if name := self._take("name")[1:]:
                self._names.add(name)
                bindings.append(Pattern("bind", name))
            if not self._is("|") or self._is_relation(1):
                return _combine("all", [_combine("any", choices), *bindings])
            self._take("|")
            choices.append(self._choice(any_tags))

    def _is_category(self) -> bool:
        """Whether the next token is a label with any function tags, as @NP, and not a macro."""
        name = self._tokens[-1][1][1:]
        return self._is("macro") and name.isupper() and name not in self._macros

    def _choice(self, any_tags: bool) -> Pattern:
        if self._is("name"):
            return Pattern("same", self._bound_name())
        if self._is("link"):
            return Pattern("alike", self._bound_name("link"))
        if self._is_category():
            return self._category(self._take("macro")[1:])
        if path := self._take("path"):
            return Pattern("path", [int(number) for number in regex.findall(r"\d+", path)])
        if name := self._take("macro")[1:]:
            return self._macros[choose("ready pattern", name, self._macros)]
        token = self._take("bare", "quoted", "expression")
        if not token:
            raise self._unexpected("a label or a word")
        if token == "_ROOT_":  # Tregex's name for the top node
            return Pattern("path", [])
        flags = "(?i)" if token.startswith("i@") else ""
        token = token.removeprefix("i@")
        if token.startswith("/") or token in ("*", "__"):
            return Pattern("label", self._name_test(flags + token[1:-1]))
        word = regex.sub(r'\\(["\\])', r"\1", token[1:-1]) if token[0] == '"' else token
        if any_tags:
            return self._category(word, flags)
        return Pattern("label", self._name_test(rf"{flags}^{regex.escape(word)}\Z"))

    def _category(self, label: str, flags: str = "") -> Pattern:
        return Pattern("label", self._name_test(f"{flags}^{regex.escape(label)}([-=]|$)"))

    def _name_test(self, expression: str) -> Callable[[str], bool]:
        try:
            compiled = regex.compile(expression)
        except regex.error as error:
            raise self._failure(f"in the regular expression /{expression[:60]}/, {error}") from None

        @cache
        def matches(name: str) -> bool:
            try:
                spellings = {name, without_features(name)}
                return any(compiled.search(spelling, timeout=1) for spelling in spellings)
            except TimeoutError:
                raise GrandmaError(
                    f"The regular expression /{expression[:60]}/ takes over a second on "
                    f"{shortened(name)}. Simplify it: a repeat inside a repeat is the usual cause."
                ) from None

        return matches

    def _nested(self, read: Callable[[], Pattern], closing: str = "") -> Pattern:
        self._depth += 1
        if self._depth > _MAX_NESTING:
            raise self._failure(f"it nests more than {_MAX_NESTING} levels deep")
        pattern = read()
        if closing and not self._take(closing):
            raise self._unexpected(f"a closing {closing}")
        self._depth -= 1
        return pattern

    def _bound_name(self, kind: str = "name") -> str:
        token = self._take(kind)
        if not token:
            raise self._unexpected("a name such as =n")
        name = token[1:]
        if name not in self._names:
            raise self._failure(f"no node before {token} has that name, as NP={name} would")
        return name

    def _is(self, *kinds: str, ahead: int = 0) -> bool:
        """Whether the next token is of one of these kinds. A sign is a kind of its own."""
        kind, token = self._tokens[max(0, len(self._tokens) - 1 - ahead)]
        return (token if kind == "sign" else kind) in kinds

    def _is_relation(self, ahead: int = 0) -> bool:
        return self._is("relation", "!", "[", ahead=ahead)

    def _take(self, *kinds: str) -> str:
        return self._tokens.pop()[1] if self._is(*kinds) else ""

    def _unexpected(self, expected: str) -> GrandmaError:
        token = self._tokens[-1][1]
        if token in ('"', "/"):
            return self._failure(f"a {token} is never closed")
        actual = f"it has {shortened(token)}" if token else "it ends"
        return self._failure(f"{actual} where {expected} should be")

    def _unknown_relation(self, token: str) -> GrandmaError:
        if token in _FROM_TREGEX:
            return self._failure(f"{token} is Tregex's", f"Write {_FROM_TREGEX[token]} for it.")
        if "#" in token:
            remedy = f"Name the head's label, as in NP {token.replace('#', '')} /^NN/."
            return self._failure(f"Tregex's {token} needs heads, which are not marked", remedy)
        return self._failure(f"there is no relation {token}")

    def _failure(self, cause: str, remedy: str = _EXAMPLES) -> GrandmaError:
        return GrandmaError(f"{shortened(self._text)} is not a tgrep pattern: {cause}. {remedy}")
