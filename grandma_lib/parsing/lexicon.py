"""The word classes that the rules of `grammar.py` are written in, and which words can have them."""

import re

from grandma_lib.text.marks import is_mark, plain

MARK = "mark"
_WORD_CLASSES = {
    "noun": "NN NNS NNP NNPS FW ADD SYM GW XX $",
    "number": "CD LS",
    "pronoun": "PRP EX",
    "det": "DT PDT",
    "my": "PRP$ WP$",
    "possessive": "POS",
    "adj": "JJ JJR JJS AFX",
    "adv": "RB RBR RBS",
    "particle": "RP",
    "prep": "IN",
    "to": "TO",
    "and": "CC",
    "wh": "WDT WP WRB",
    "oh": "UH",
    "modal": "MD",
    "verb:finite": "VBD VBP VBZ",
    "verb:bare": "VB",
    "verb:ing": "VBG",
    "verb:en": "VBN",
}
_CLASS_OF = {tag: name for name, tags in _WORD_CLASSES.items() for tag in tags.split()}
_AUXILIARY = re.compile(r"be|am|is|are|was|were|been|being|'s|'re|'m|ha(ve|s|d|ving)|'ve|'d")
_SUBORDINATORS = frozenset("although if that though unless whereas whether while".split())
_TIME = re.compile(
    r"\w*days?|tomorrow|(to)?nights?|(morning|afternoon|evening|week|weekend|month|year|time)s?"
)

# Function words, by the tags that each can have. No other word is given their tags in a rival.
_FUNCTION_WORDS = {
    "PRP PRP$": "her his",
    "DT IN WDT": "that",
    "IN RP RB": "about across along around by down in off on out over through up",
    "IN RB": "above after before behind below inside outside since under",
    "IN VB VBP": "like",
    "TO IN": "to",
    "POS VBZ": "'s",
    "MD NN VB VBP": "can will",
}
_TAGS_OF = {word: tags.split() for tags, words in _FUNCTION_WORDS.items() for word in words.split()}

# The tags of content words, each with the spelling that a word needs in order to take it.
_UNINFLECTED = r".*(?<![^su]s)(?<!ous)(?<!...ing)(?<![^e]ed)"
_SPELLINGS = {
    "NN": r".*(?<![^su]s)(?<!ous)(?<!...ly)",
    "NNS": r".*[^su]s",
    "JJ": r".*(?<![^su]s)(?<!...ly)",
    "JJR": r".*er|more|less",
    "RB": r".*(ly|wards?)|back|early|fast|hard|home|late|long|right|still|well",
    "RBR": r".*er|more|less",
    "VB": _UNINFLECTED,
    "VBP": _UNINFLECTED,
    "VBZ": r".*[^su]s",
    "VBG": r".*ing",
    "VBD": r".*[^ao][dt]",
    "VBN": r".*[^ao][dtn]",
}

# Only some verbs take an adjective (seem tired), two objects (give her a book), an object and a
# description of it (call her a genius), or a bare verb (see her leave). Each is listed by its stem
# and its irregular forms.
_VERB_FRAMES = {
    "linking": """appear becam becom cam com fall feel fell felt get go gon got grew grow grown keep
        kept li look prov remain seem smell sound stand stay stood tast turn went""",
    "giving": """allow ask award bak bought bring brought build built buy call charg cook cost deni
        deny do did don draw drew fed feed fetch find found gav get giv given got grant hand leav
        left lend lent mad mail mak offer ow paid pass pay pour promis read sang sav sell send sent
        serv show shown sing sold taught teach tell threw throw told wish writ written wrot""",
    "calling": """appoint believ call consider declar deem drov driv elect find found get got hold
        held judg keep kept label leav left lik mad mak nam paint prefer prov render think thought
        turn want""",
    "seeing": "com feel felt go had has hav hear heard help let mad mak notic saw see seen watch",
}
_FRAMES = {
    frame: re.compile(rf"({'|'.join(stems.split())})(e?s|e|[a-z]?ed|[a-z]?ing)?")
    for frame, stems in _VERB_FRAMES.items()
}


def word_classes(tag: str, word: str) -> list[str]:
    """The classes that a word with this tag belongs to, starting with the most general."""
    lower = plain(word).lower()
    name = _CLASS_OF.get(tag, tag)
    if is_mark(word) and tag != "POS":
        return [MARK]
    if name == "det" and lower in ("a", "an", "the"):
        return ["article"]
    if name == "prep" and lower in _SUBORDINATORS:
        return ["subordinator"]
    if lower in ("not", "n't"):
        return ["not"]
    if name == "noun" and _TIME.fullmatch(lower):
        return [name, "time"]
    if not name.startswith("verb"):
        return [name]
    frames = [frame for frame, verbs in _FRAMES.items() if verbs.fullmatch(lower)]
    names = ["aux" if _AUXILIARY.fullmatch(lower) else "verb", *frames]
    modal = ["modal"] if lower in ("do", "does", "did") else []
    return [*modal, *(name.replace("verb", verb_class) for verb_class in names)]


def possible_tags(word: str, ranked: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """Filter the tagger's `ranked` tags and log-odds to those that a rival may give a word.

    The phrase around a function word settles its tag, so that tag costs nothing more.
    """
    lower = plain(word).lower()
    best = ranked[0][0]
    if lower in _TAGS_OF:
        return [(tag, 0.0) for tag, _ in ranked if tag in (best, *_TAGS_OF[lower])]
    is_content_word = best.startswith(("NN", "JJ", "RB", "VB")) and not _AUXILIARY.fullmatch(lower)
    if is_mark(word) or not is_content_word:
        return ranked[:1]
    fitting = {tag for tag, spelling in _SPELLINGS.items() if re.fullmatch(spelling, lower)}
    return [(tag, score) for tag, score in ranked if tag == best or tag in fitting]
