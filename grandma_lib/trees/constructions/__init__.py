"""What each comma, semicolon, colon and dash is for. docs/constructions.md has the definitions."""

from functools import cache, partial

from grandma_lib.trees.constructions import breaks, commas
from grandma_lib.trees.constructions.junctions import Sentence
from grandma_lib.trees.patterns import Pattern, read_pattern
from grandma_lib.trees.tree import Tree

OTHER = "other"
RULES = {
    "comma": commas.RULES,
    "semicolon": breaks.RULES,
    "colon": breaks.RULES,
    "dash": breaks.RULES,
}

# The ready patterns for phrases. Each allows for function tags, as in NP-SBJ.
PHRASES = {
    "vocative": "/-VOC/",
    "apposition": '/^NP/ <1 /^NP/ <2 "," <3 /^NP/ !<5 /^NP/ !< CC !< CONJP',
    "list": '/^(NP|NML|VP|ADJP|UCP)/ < CC < ","',
    "relative": """@NP < (@SBAR < /^WH/);
        @SBAR !> @NP , "," <1 (@WHNP|@WHPP << i@/^(which|who|whom|whose)$/)""",
    "aside": "/^PRN/",
}
COMMA_PATTERNS = {
    "quotation_comma": "quotation",
    "vocative_comma": "vocative",
    "tag_comma": "tag question",
    "interjection_comma": "interjection",
    "repetition_comma": "repetition",
    "date_comma": "date or place",
    "serial_comma": "serial comma",
    "list_comma": "list",
    "joined_comma": "joined clauses",
    "pair_comma": "joined phrases",
    "splice_comma": "splice",
    "opening_comma": "opening phrase or clause",
    "relative_comma": "relative clause",
    "apposition_comma": "apposition",
    "aside_comma": "aside",
    "adverbial_comma": "closing clause",
    "closing_comma": "closing phrase",
    "complement_comma": "subject or complement",
    "other_comma": OTHER,
}


@cache
def ready_patterns() -> dict[str, Pattern]:
    """What `@name` stands for in a user's pattern. No two constructions share a comma."""
    patterns = {name: read_pattern(text, {}) for name, text in PHRASES.items()}
    for name, construction in COMMA_PATTERNS.items():
        patterns[name] = Pattern("chosen", partial(_commas_of, construction))
    return patterns


def constructions(tree: Tree) -> dict[int, str]:
    """The construction of each comma, semicolon, colon and dash, by its place in `Tree.spans`."""
    return {place: name for place, _, name in _classified(tree)}


def _commas_of(construction: str, tree: Tree) -> list[int]:
    marks = _classified(tree)
    return [place for place, kind, name in marks if kind == "comma" and name == construction]


def _classified(tree: Tree) -> list[tuple[int, str, str]]:
    """Each mark's place, kind and construction. A rule may use the answers for earlier marks."""
    sentence = Sentence(tree)
    found = []
    for junction in sentence.junctions(RULES):
        fitting = (name for name, rule in RULES[junction.kind] if rule(junction))
        name = next(fitting, OTHER)
        sentence.record(junction, name)
        found.append((junction.place, junction.kind, name))
    return found
