"""A small grammar of English in Penn's labels, to separate rival readings from broken trees.

The parser scores each phrase by itself, so most of its runners-up are not trees of English: a
verb phrase has no verb, or a subject has lost its bracket. These rules say which children a phrase
can have, and which of them is its head. They never decide the parser's best tree.
"""

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import regex

from grandma_lib.parsing.lexicon import MARK

# In a rule, {FORM} stands for each form of a verb in turn, and the other names for these lists.
_FORMS = ("finite", "bare", "ing", "en")
_SHORTHAND = {
    "AND": "(and|CONJP)",
    "ADV": "(not|ADVP)",
    "NP": "(NP|NP:pronoun)",
    "DETERMINERS": "((adv|not)? det? (article|det|my|NP:possessive))?",
    "PREMODIFIER": "(adj|noun|number|verb:ing|verb:en|ADJP|NML|QP|UCP)",
    "POSTMODIFIER": "(PP|SBAR|SBAR:plain|VP:ing|VP:en|S:to|ADJP|RRC)",
    "ADVERBIAL": "(ADVP|PP|SBAR|NP:time|S:to|S:ing|S:en|S:adjective)",
    "CLAUSE": "(S:finite|S:imperative|SQ|SBARQ|SINV)",
    "SUBJECT": "(NP|NP:pronoun|S:ing|S:to|SBAR)",
    "OPENING": "(and|ADVP|PP|SBAR|NP:time|S:to|S:ing|S:en|S:adjective)",
    "OBJECT": "PRT? ((NP|NP:pronoun) PRT?)?",
    "CLAUSE_AS_OBJECT": "(S:finite|S:for|SQ|SBARQ)",
    "WH": "(WHNP|WHADVP|WHADJP|WHPP)",
}
# A label and its kind, and then its children as a regular expression. The head is in [ ].
# In a coordination that is the conjunction, so that "old (men and women)" has its own meaning.
_RULES = """
NP:pronoun -> det? [pronoun] det?
NP -> adv? [det|number|QP]
NP -> (article|my) adv? [adj|ADJP]
NP -> {DETERMINERS} {PREMODIFIER}* [noun|number|NML] number?
NP -> {DETERMINERS} (adj|ADJP)+ and {PREMODIFIER}+ [noun]
NP -> {DETERMINERS} {PREMODIFIER}* noun [and] noun
NP -> [NP] ({POSTMODIFIER}|ADVP) {POSTMODIFIER}*
NP -> {AND}? {NP}+ [{AND}] {ADV}? {NP}
NP:time -> {DETERMINERS} (adj|number|time)* [time]
NP:possessive -> {DETERMINERS} {PREMODIFIER}* [noun|NML|NP] possessive
NP-VOC -> my? {PREMODIFIER}* [noun]
NML -> {PREMODIFIER}* {PREMODIFIER} [noun] number?
NML -> (noun|NML)+ [and] (noun|NML)
QP -> (adv|prep|adj|noun|number|to)+ [number]
VP:{FORM} -> {ADV}* aux:{FORM} {ADV}* [VP:ing|VP:en]
VP:finite -> {ADV}* modal {ADV}* [VP:bare]
VP:to -> {ADV}* to {ADV}* [VP:bare]
VP:to -> VP:to+ [{AND}] VP:to
VP:{FORM} -> {ADV}* [verb:{FORM}] {OBJECT} {ADVERBIAL}* SBAR:plain? {ADVERBIAL}*
VP:{FORM} -> {ADV}* [verb:{FORM}] (PRT|PP|ADVP)* {CLAUSE_AS_OBJECT} {ADVERBIAL}*
VP:{FORM} -> {ADV}* [linking:{FORM}] PRT? (ADJP|UCP|VP:en) {ADVERBIAL}*
VP:{FORM} -> {ADV}* [giving:{FORM}] {NP} PRT? NP {ADVERBIAL}*
VP:{FORM} -> {ADV}* [calling:{FORM}] S:small {ADVERBIAL}*
VP:{FORM} -> {ADV}* [seeing:{FORM}] (S:bare|S:imperative) {ADVERBIAL}*
VP:{FORM} -> {ADV}* [aux:{FORM}] {ADV}* ({NP}|ADJP|UCP|SBAR:plain|{ADVERBIAL}) {ADVERBIAL}*
VP:{FORM} -> {AND}? (VP:{FORM}|verb:{FORM})+ [{AND}] {ADV}? VP:{FORM} {ADVERBIAL}*
VP:{FORM} -> verb:{FORM}+ [and] verb:{FORM} {OBJECT} {ADVERBIAL}*
S:finite -> {OPENING}* {CLAUSE}? {SUBJECT} {ADV}* [VP:finite] {ADVERBIAL}*
S:bare -> {NP} {ADV}* [VP:bare]
S:gap -> {ADV}* [VP:finite]
S:imperative -> {OPENING}* [VP:bare] {ADVERBIAL}*
S:to -> {ADV}* [VP:to]
S:for -> {NP} {ADV}* [VP:to|VP:ing|VP:en]
S:ing -> {ADV}* [VP:ing]
S:en -> {ADV}* [VP:en]
S:small -> {NP} [NP|ADJP]
S:adjective -> [ADJP]
S:finite -> {OPENING}* {CLAUSE}+ [{AND}] {ADV}? {CLAUSE} {ADVERBIAL}*
SBAR -> {ADV}? (prep|subordinator)+ [S:finite|S:for|S:to|S:ing|S:en]
SBAR -> {WH} [S:finite|S:gap|S:to]
SBAR:plain -> [S:finite]
SBAR -> SBAR+ [{AND}] SBAR
SQ -> {OPENING}* (aux:finite|modal) not? {NP} {ADV}* [VP:bare|VP:ing|VP:en] {ADVERBIAL}*
SQ -> {OPENING}* [aux:finite] not? {NP} {ADV}* (NP|ADJP)? {ADVERBIAL}*
SBARQ -> {OPENING}* {WH} [SQ]
SINV -> ({CLAUSE}|{ADVERBIAL}|ADJP)* [VP:finite] {NP} {ADVERBIAL}*
PP -> (adv|{ADV})? prep? [prep|to] ({NP}|S:ing|S:for|SBAR|PP|ADVP)
PP -> PP+ [{AND}] PP
ADJP -> (adv|{ADV})* [adj|verb:en|verb:ing] (PP|S:to|SBAR|SBAR:plain)*
ADJP -> (adj|noun|NP|NML) [adj|verb:en]
ADJP -> [ADJP] (PP|S:to|SBAR)+
ADJP -> adv* (adj|ADJP)+ [{AND}] (adj|ADJP)
ADVP -> (adv|not|NP)? [adv] PP?
ADVP -> (adv|ADVP)+ [{AND}] (adv|ADVP)
ADVP -> [ADVP] (PP|SBAR)
PRT -> [particle]
INTJ -> [oh] oh*
WHNP -> [wh]
WHNP -> (wh|my|WHADJP) {PREMODIFIER}* [noun]
WHADVP -> [wh] adv?
WHPP -> [prep|to] WHNP
"""
SENTENCES = frozenset(["S:finite", "S:imperative", "SQ", "SBARQ", "SINV", "NP"])
_INSERTED = frozenset(["INTJ", "PRN", "NP-VOC", "EDITED"])  # these stand outside the rules
_LISTED = frozenset(["NP", "VP", "S", "PP", "ADJP", "SBAR"])  # these can be joined by marks alone


class Analysis(NamedTuple):
    """A phrase's `category`, such as "VP:finite", and the index of its head among its children."""

    category: str
    head: int


def label_of(category: str) -> str:
    """VP for VP:finite."""
    return category.partition(":")[0]


@lru_cache(maxsize=1 << 16)
def analyse(label: str, children: tuple[str, ...]) -> Analysis | None:
    """How children of these categories make a phrase with this label, or None if they cannot."""
    positions = []
    for position, child in enumerate(children):
        if child not in _INSERTED and child != MARK:
            positions.append(position)
        elif child != MARK and not _is_set_off(label, children, position):
            return None
    sequence = "".join(f"<{children[position]}>" for position in positions)
    for category, rule in _COMPILED.get(label, []):
        if match := rule.fullmatch(sequence):
            children_before_head = sequence.count("<", 0, match.start("head"))
            return Analysis(category, positions[children_before_head])
    is_list = len(positions) > 1 and all(
        children[position - 1] == MARK for position in positions[1:]
    )
    if is_list and label in _LISTED and all(label_of(children[at]) == label for at in positions):
        return Analysis(children[positions[0]].removesuffix(":pronoun"), positions[0])
    return None


@lru_cache(maxsize=1 << 16)
def can_begin(children: tuple[str, ...]) -> bool:
    """Whether any phrase can have children that start with these."""
    categories = [child for child in children if child not in _INSERTED and child != MARK]
    if len({label_of(child) for child in categories}) == 1 and label_of(categories[0]) in _LISTED:
        return True
    return bool(_ANY_RULE.fullmatch("".join(f"<{child}>" for child in categories), partial=True))


def _is_set_off(label: str, children: tuple[str, ...], position: int) -> bool:
    """A vocative or an aside stands at the edge of a clause, or has a mark next to it."""
    is_first = set(children[:position]) <= {MARK}
    is_last = set(children[position + 1 :]) <= {MARK}
    if children[position] in ("PRN", "EDITED") or (label.startswith("S") and (is_first or is_last)):
        return True
    follows_a_mark = not is_first and children[position - 1] == MARK
    return follows_a_mark or (not is_last and children[position + 1] == MARK)


def _compile_rules() -> dict[str, list[tuple[str, re.Pattern[str]]]]:
    rules: dict[str, list[tuple[str, re.Pattern[str]]]] = {}
    for line in _RULES.strip().splitlines():
        for form in _FORMS if "{FORM}" in line else [""]:
            category, children = line.format(FORM=form, **_SHORTHAND).split(" -> ")
            pattern = re.sub(r"[\w:]+", r"(?:<\g<0>>)", children).replace(" ", "")
            pattern = pattern.replace("[", "(?P<head>").replace("]", ")")
            rules.setdefault(label_of(category), []).append((category, re.compile(pattern)))
    return rules


_COMPILED = _compile_rules()
# Unlike `re`, `regex` can tell whether a text is the start of a match.
_ANY_RULE = regex.compile("|".join(rule.pattern for _, rule in chain(*_COMPILED.values())))
