"""The Penn Treebank's labels and tags in plain words."""

_ENTRIES = """
ROOT the whole text; S clause; SBAR subordinate clause; SBARQ question with a wh-word;
SQ yes-or-no question; SINV clause with the verb before its subject; NP noun phrase;
NP-VOC vocative: the one being addressed; VP verb phrase; PP prepositional phrase;
ADJP adjective phrase; ADVP adverb phrase; CONJP conjunction of several words; FRAG fragment;
INTJ interjection; LST list marker; NAC modifier that is not a full phrase;
NML group of nouns inside a noun phrase; NX head of a complex noun phrase; PRN parenthetical;
PRT particle; QP quantity phrase; RRC reduced relative clause; UCP coordination of unlike phrases;
WHADJP wh-adjective phrase; WHADVP wh-adverb phrase; WHNP wh-noun phrase;
WHPP wh-prepositional phrase; X unclear structure; EDITED words that the speaker took back;
REF reference; META remark about the text; TTL title; CC conjunction; CD number; DT determiner;
EX existential there; FW foreign word; IN preposition or subordinator; JJ adjective;
JJR comparative adjective; JJS superlative adjective; LS list marker; MD modal verb; NN noun;
NNS plural noun; NNP name; NNPS plural name; PDT predeterminer; POS possessive ending;
PRP pronoun; PRP$ possessive pronoun; RB adverb; RBR comparative adverb; RBS superlative adverb;
RP particle; SYM symbol; TO infinitival to; UH interjection; VB plain verb; VBD past-tense verb;
VBG verb in -ing; VBN past participle; VBP present-tense verb; VBZ present-tense verb in -s;
WDT wh-determiner; WP wh-pronoun; WP$ possessive wh-pronoun; WRB wh-adverb; ADD web address;
AFX affix; GW part of a word; HYPH hyphen; NFP emoticon or decoration; XX untagged word;
$ currency sign; , comma or like mark; . mark that ends a sentence; : colon or dash;
`` opening quote; '' closing quote; " quote; -LRB- opening bracket; -RRB- closing bracket;
-NONE- silent element
"""
GLOSSARY = dict(entry.strip().split(" ", 1) for entry in _ENTRIES.split(";"))

# The function tags that the parser `base` gives, in addition to VOC.
ROLES = {
    "SBJ": "subject",
    "PRD": "predicate",
    "TMP": "adverbial of time",
    "LOC": "adverbial of place",
    "MNR": "adverbial of manner",
    "PRP": "adverbial of purpose",
}


def explain(label: str) -> str:
    """What a label means. Function tags and indices, as in NP-SBJ-1, are ignored."""
    return GLOSSARY.get(label) or GLOSSARY.get(label.split("-")[0]) or f"{label} (no Penn label)"


def role_in(label: str) -> str:
    """The roles that a label's function tags name, in words. Most labels have none."""
    return " and ".join(ROLES[tag] for tag in label.split("-")[1:] if tag in ROLES)
