"""Marks that belong to speech: quotations, forms of address, interjections and tag questions."""

import re

from grandma_lib.trees.constructions.junctions import (
    CLAUSES,
    CONJUNCTIONS,
    NOUNS,
    TENSED,
    Junction,
    MarkToken,
    has_clause,
)
from grandma_lib.trees.treebank import ROOTS

_SAYING = re.compile(
    r"sa(id|ys?|ying)|t(old|ells?|elling)|wr(ote|ites|iting)|th(ought|inks|inking)|began|"
    r"(repl|cr)(ie[ds]|ying)|(not|argu|observ|declar|continu|[ie]nquir|announc|conclud|stat|"
    r"mus|mumbl|resum|advis)(e[ds]|ing)|(ask|add|answer|explain|shout|yell|whisper|mutter|insist|"
    r"recall|warn|exclaim|remark|murmur|respond|suggest|repeat|scream|admitt?|wonder|sigh|"
    r"comment|interrupt|demand|retort|protest)(ed|s|ing)"
)
_TAG_QUESTION = re.compile(
    r"(is|are|was|were|am|ai|do|does|did|have|has|had|can|ca|could|will|wo|would|shall|sha|"
    r"should|must|wa|hai)( n't| not)? (i|you|he|she|it|we|they|there)( not)?"
)
_SIGN_OFF = re.compile(r"(\w+ )?(regards|wishes|sincerely|truly|cheers|yours)|best")
_TAG_WORDS = frozenset("right huh eh okay ok no yes yeah hey correct".split())
_INTERJECTIONS = frozenset(
    "oh o ah aw uh um er hmm wow yes no yeah yea yep yup nope nay okay ok well please thanks hi "
    "hello hey haha lol alas why gosh sorry".split()
)
_REACTIONS = frozenset("nice cool great awesome interesting sure true right good fine".split())
# MASC tags these adverbs as interjections.
_NOT_INTERJECTIONS = frozenset("now so anyway actually then also".split())
_ADDRESSES = frozenset(
    "sir,madam,ma'am,dude,guys,man,honey,dear,my dear,my friend,mate,folks,buddy".split(",")
)
_GREETINGS = frozenset("dear hi hello".split())
_LONGEST_SUBJECT = 5  # words, in a reporting clause


def is_quotation(mark: Junction) -> bool:
    """The mark stands between what was said and the clause that reports it."""
    closes, opens = _quotes_at(mark)
    if closes and opens:  # two quoted items of a list
        return False
    if closes:
        return _report_follows_quote(mark)
    if opens:
        return _speech_follows(mark)
    return _is_unquoted_report(mark)


def follows_saying(mark: Junction) -> bool:
    """A verb of saying is among the last few words."""
    return _has_saying_verb(mark, mark.run_before[-3:])


def closes_quote(mark: Junction) -> bool:
    """A closing quotation mark stands next to this mark."""
    return _quotes_at(mark)[0]


def _quotes_at(mark: Junction) -> tuple[bool, bool]:
    """Whether a quotation closes in the mark's gap, and whether one opens there."""
    if mark.sentence.is_between_quotes(mark.at):
        return True, True
    quotes = [other for other in mark.sentence.gaps[mark.at] if other.kind == "quote"]
    if not quotes:
        return False, False
    closes = quotes[-1].position < mark.position or _is_closing(quotes[-1], mark)
    return closes, not closes


def _is_closing(quote: MarkToken, mark: Junction) -> bool:
    """A straight quote has no direction, so the quotes before it in its sentence decide."""
    if quote.token in ("”", "’", "''", "»") or quote.tag == "''":
        return True
    if quote.token in ("“", "‘", "``", "`", "«") or quote.tag == "``":
        return False
    if not mark.right:
        return True
    if _resumes_speech(mark):
        return False
    if earlier := _earlier_quotes(mark, quote.token):
        return len(earlier) % 2 == 1
    return _starts_report(mark)  # the quotation may have opened in an earlier sentence


def _sentence_start(mark: Junction) -> int:
    if mark.parent.parent is None and mark.parent.label in ROOTS and mark.left:
        return mark.left[-1].start
    top = mark.parent
    while top.parent and top.parent.label not in ROOTS:
        top = top.parent
    return top.start


def _earlier_quotes(mark: Junction, token: str | None = None) -> list[int]:
    gaps = mark.sentence.gaps
    return [
        at
        for at in range(_sentence_start(mark), mark.at)
        for other in gaps.get(at, ())
        if other.kind == "quote" and token in (None, other.token)
    ]


def _has_saying_verb(mark: Junction, run: range) -> bool:
    return any(_SAYING.fullmatch(word) for word in mark.words(run))


def _starts_report(mark: Junction) -> bool:
    """The next words are like "she said" or "sighed Mary": a past-tense verb comes early."""
    start = mark.run_after[: _LONGEST_SUBJECT + 1]
    if mark.word_tag(0) in (*CONJUNCTIONS, "IN", "WDT", "WP", "WRB", "VBG"):
        return False
    starts_speech = mark.word_tag(0) != "NNP" and mark.word(0) != "i"
    if starts_speech and mark.sentence.spellings[mark.at][0].isupper():
        return False
    return _has_saying_verb(mark, start) or not {"VBD", "VBZ"}.isdisjoint(mark.tags(start))


def _report_follows_quote(mark: Junction) -> bool:
    if not mark.right or not _starts_report(mark):
        return False
    if _has_saying_verb(mark, mark.run_after[: _LONGEST_SUBJECT + 1]):
        return True
    # With any other verb, the quotation must be the whole of what precedes, and not a title.
    quotes = _earlier_quotes(mark)
    is_whole = not quotes or quotes[-1] <= mark.left[0].start
    return is_whole and (mark.previous not in NOUNS or mark.left[-1].is_vocative)


def _speech_follows(mark: Junction) -> bool:
    """A quotation opens at the mark, which follows its reporting clause."""
    follows_verb = mark.parent.label == "VP" and mark.previous in TENSED
    if follows_verb or _SAYING.fullmatch(mark.word(-1)) or _resumes_speech(mark):
        return True
    if mark.next in (*CLAUSES, "FRAG", "INTJ", "SBAR", "UCP"):
        if mark.parent.label == "VP" or has_clause(mark.left):
            return True
    return mark.next not in NOUNS and _has_saying_verb(mark, mark.run_before)


def _resumes_speech(mark: Junction) -> bool:
    """The last quotation mark came with a comma that ended the first half of the speech."""
    quotes = _earlier_quotes(mark)
    return bool(quotes) and mark.sentence.construction_at.get(quotes[-1]) == "quotation"


def _is_unquoted_report(mark: Junction) -> bool:
    if not mark.right or mark.word_tag(0) in CONJUNCTIONS or is_tag_question(mark):
        return False
    if mark.kind == "comma" and _is_bare_report(mark, mark.run_after):
        is_last = mark.run_after.stop >= mark.parent.end
        if mark.sentence.has(mark.run_after.stop, "colon"):
            return False  # its speech is still to come
        return is_last or mark.next == "PRN" or has_clause(mark.left) or mark.previous in NOUNS
    if mark.closes("quotation") and _is_bare_report(mark, mark.run_before):
        return not mark.sentence.has(mark.run_before.start, "quote")
    reporting = re.sub(r"( to)? (me|him|her|us|them|\w+self)$", "", mark.text(mark.run_before))
    *earlier, verb = reporting.split()
    if not _SAYING.fullmatch(verb) or not {"as", "to"}.isdisjoint(earlier[-2:]):
        return False
    is_speech = mark.next in ("FRAG", "INTJ") or has_clause(mark.after) or mark.has_bare_clause
    return mark.parent.label == "VP" and is_speech


def _is_bare_report(mark: Junction, run: range) -> bool:
    """Just a subject and a verb of saying, in either order."""
    words = mark.words(run)
    tags = mark.tags(run)
    if not 2 <= len(words) <= _LONGEST_SUBJECT + 1:
        return False
    for verb, subject in ((-1, tags[:-1]), (0, tags[1:])):
        is_noun_phrase = all(tag in (*NOUNS, "DT", "JJ", "PRP$") for tag in subject)
        if is_noun_phrase and tags[verb] in TENSED and _SAYING.fullmatch(words[verb]):
            return words[verb] != "say"
    return False


def is_vocative(mark: Junction) -> bool:
    """The mark is next to a form of address. Without the tag VOC, only the commonest are known."""
    if any(part.is_vocative for part in (*mark.ending, *mark.starting)):
        return True
    if mark.parent.label in NOUNS:
        return False
    return any(mark.text(run) in _ADDRESSES for run in (mark.run_before, mark.run_after))


def follows_address(mark: Junction) -> bool:
    """The text so far is a greeting or a form of address."""
    words = mark.words(mark.run_before)
    if not words or not TENSED.isdisjoint(mark.tags(mark.run_before)):
        return False
    is_address = any(part.is_vocative for part in mark.ending)
    return mark.run_before.start == 0 and (is_address or words[0] in _GREETINGS)


def is_sign_off(mark: Junction) -> bool:
    """The mark follows the closing words of a letter."""
    is_whole_line = mark.run_before.start == 0 and not has_clause(mark.right)
    return is_whole_line and bool(_SIGN_OFF.fullmatch(mark.text(mark.run_before)))


def is_tag_question(mark: Junction) -> bool:
    """An auxiliary and a pronoun, or a word such as "right?", follow a statement."""
    words = mark.text(mark.run_after)
    if words in _TAG_WORDS:
        return mark.sentence.has(mark.run_after.stop, "question") and len(mark.run_before) > 1
    return bool(_TAG_QUESTION.fullmatch(words)) and not _are_interjections(mark, mark.run_before)


def is_interjection(mark: Junction) -> bool:
    """An interjection stands by itself on one side of the mark."""
    if mark.previous == "INTJ" and mark.word(-1) not in _NOT_INTERJECTIONS:
        return True
    is_reaction = mark.at == 1 and mark.word(-1) in _REACTIONS and has_clause(mark.right)
    if is_reaction or _are_interjections(mark, mark.run_before):
        return True
    if [part.label for part in mark.after] == ["INTJ"]:
        return mark.word(0) not in _NOT_INTERJECTIONS
    return _are_interjections(mark, mark.run_after)


def _are_interjections(mark: Junction, run: range) -> bool:
    words = mark.words(run)
    if not words or words[-1] in _NOT_INTERJECTIONS:
        return False
    tagged = zip(words, mark.tags(run), strict=True)
    return words == ["thank", "you"] or all(
        tag == "UH" or word in _INTERJECTIONS for word, tag in tagged
    )


def is_repetition(mark: Junction) -> bool:
    """The words just before the mark are repeated after it, as in "long, very long"."""
    if not mark.left:
        return False
    following = mark.sentence.words[mark.at : mark.at + len(mark.run_before)]
    last_phrase = mark.sentence.words[mark.left[-1].start : mark.at]
    for repeated in (last_phrase, mark.words(mark.run_before)):
        if repeated == following[: len(repeated)]:
            return True
    *intensifiers, _ = mark.tags(mark.run_after)
    is_stressed = set(intensifiers) == {"RB"} and mark.word(len(intensifiers)) == mark.word(-1)
    return is_stressed or mark.previous == "EDITED"
