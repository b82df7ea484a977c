"""What each comma, semicolon, colon and dash is for. docs/constructions.md has the definitions."""

from functools import cache, lru_cache, partial

from grandma_lib.text.marks import kind_of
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


@lru_cache(maxsize=2048)  # a report asks about the same trees for each kind of mark
def constructions(tree: Tree) -> dict[int, str]:
    """The construction of each comma, semicolon, colon and dash, by position in `Tree.spans`."""
    sentence = Sentence(tree)
    names = {}
    for mark in sentence.junctions(RULES):
        matching = (name for name, rule in RULES[mark.kind] if rule(mark))
        names[mark.position] = next(matching, OTHER)
        sentence.record(mark, names[mark.position])  # the rules for later marks look at this
    return names


def _commas_of(construction: str, tree: Tree) -> list[int]:
    spans = tree.spans()
    positions = (position for position, name in constructions(tree).items() if name == construction)
    return [position for position in positions if kind_of(spans[position].node.word) == "comma"]
