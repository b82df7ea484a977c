"""The rules for semicolons, colons and dashes, in the order in which they are tried."""

from grandma_lib.text.marks import ENDINGS
from grandma_lib.trees.constructions import series, speech
from grandma_lib.trees.constructions.junctions import (
    ADJECTIVES,
    CLAUSES,
    NOUNS,
    TENSED,
    Junction,
    Part,
    Rules,
    has_clause,
)

_HYPHENS = ("-", "‐", "‑")
_UNFINISHED = ("DT", "CC", "TO", "PRP$", "IN")  # a phrase seldom ends with one of these
_LONGEST_HEADING = 10  # words


def _is_hyphen_or_range(mark: Junction) -> bool:
    if mark.kind == "semicolon" or not mark.right:
        return False
    if mark.word(-1)[-1].isdigit() and mark.word(0).lstrip("$")[:1].isdigit():
        return mark.parent.label not in (*CLAUSES, "FRAG", "ROOT")
    dashes = [other for other in mark.sentence.gaps[mark.at] if other.kind == "dash"]
    if mark.token not in _HYPHENS or len(dashes) > 1 or speech.is_repetition(mark):
        return False
    joins_words = not mark.left[-1].children and not mark.right[0].children
    is_in_phrase = mark.parent.label in (*NOUNS, *ADJECTIVES, "VP", "ADVP")
    return mark.tag in ("HYPH", "SYM") or (joins_words and is_in_phrase)


def _is_item_marker(mark: Junction) -> bool:
    if mark.kind != "dash":
        return False
    if mark.at == 0 or mark.next == "REF":
        return True
    rest = range(mark.at, min(mark.at + _LONGEST_HEADING, len(mark.sentence.words)))
    is_signature = set(mark.tags(rest)) == {"NNP"}
    return is_signature and mark.sentence.has(mark.at, *ENDINGS)


def _is_quotation(mark: Junction) -> bool:
    has_quote = mark.sentence.has(mark.at, "quote")
    if mark.kind == "semicolon":
        return has_quote and speech.is_quotation(mark)
    if mark.kind == "dash":
        return speech.is_quotation(mark)
    if _is_heading(mark):
        return False
    return speech.follows_saying(mark) or (has_quote and not speech.closes_quote(mark))


def _is_heading(mark: Junction) -> bool:
    """No clause stands between the start, or the previous heading or item, and the mark."""
    if mark.kind == "semicolon" or mark.at == 0 or mark.parent.label == "VP":
        return False
    if mark.previous in ("LST", "REF"):
        return True
    label = range(mark.left[0].start if mark.left else 0, mark.at)
    if mark.kind == "colon":
        if not mark.sentence.has(mark.run_before.start, "comma"):
            label = mark.run_before
        has_verb = not {*TENSED, "VB"}.isdisjoint(mark.tags(label))
        is_one_word = len(label) == 1 and not speech.follows_saying(mark)
        return is_one_word or (not has_verb and len(label) <= 2 * _LONGEST_HEADING)
    starts_text = label.start == 0 or mark.sentence.has(label.start, "colon", "semicolon")
    is_label = len(mark.left) == 1 and mark.previous in ("NP", "NNP", "NN", "FRAG")
    if not starts_text or not is_label or len(label) > _LONGEST_HEADING:
        return False
    is_subject = any(part.is_predicate for part in mark.right) or mark.word_tag(-1) == "PRP"
    return mark.parent.is_top and not is_subject and TENSED.isdisjoint(mark.tags(label))


def _breaks_off(mark: Junction) -> bool:
    """The speech ends at this dash, or its last words are repeated."""
    if mark.kind != "dash":
        return False
    if not mark.right or mark.previous == "EDITED" or speech.is_repetition(mark):
        return True
    gap = mark.sentence.gaps[mark.at]
    is_last_in_quote = gap[0].position == mark.position and speech.closes_quote(mark)
    return is_last_in_quote or any(part.label == "EDITED" for part in mark.ending)


def _is_aside(mark: Junction) -> bool:
    if mark.kind != "dash" or not mark.after:
        return False
    if _closes_aside(mark):
        return True
    end = _next_dash(mark)
    if end is None:
        return False
    closer = Junction(mark.sentence, end)
    if mark.next == "PRN" and mark.right[0].end == end:
        return True
    if closer.parent.start >= mark.at or closer.parent.parent is None:
        return False  # the second dash is inside the phrase that the first one introduces
    is_new_clause = has_clause(closer.left) and has_clause(closer.right)
    if is_new_clause:
        return closer.parent is not mark.parent and closer.word_tag(0) == "CC"
    is_unfinished = not has_clause(mark.left) and mark.parent.label not in ("FRAG", "UCP")
    return closer.parent is not mark.parent or is_unfinished


def _closes_aside(mark: Junction) -> bool:
    """An odd number of dashes in this sentence belong to asides, so one of these is still open."""
    sentence = mark.sentence
    count = 0
    for at in reversed(range(mark.at)):
        if sentence.has(at, "dash") and sentence.construction_at.get(at) == "aside":
            count += 1
        if sentence.has(at, "stop", "semicolon"):
            break
    return count % 2 == 1


def _next_dash(mark: Junction) -> int | None:
    """The gap of the next dash in this sentence."""
    sentence = mark.sentence
    for at in range(mark.at + 1, len(sentence.words)):
        if any(other.kind == "dash" and other.tag != "HYPH" for other in sentence.gaps.get(at, ())):
            return at
        if sentence.has(at, "stop", "semicolon"):
            return None
    return None


def _leaves_phrase_unfinished(mark: Junction) -> bool:
    if mark.kind != "dash" or mark.word_tag(-1) not in _UNFINISHED:
        return False
    is_pronoun = mark.word(-1) in ("this", "that", "all", "these", "both")
    ends_phrase = any(p.label in ("VP", "PP") and p.children[1:] for p in mark.ending[-3:])
    return not is_pronoun and not ends_phrase


def _is_list(mark: Junction) -> bool:
    """A semicolon stands between two phrases, of which neither is a main clause."""
    if mark.kind != "semicolon" or not mark.right:
        return False
    if mark.parent.label in CLAUSES and (has_clause(mark.left) or has_clause(mark.right)):
        return False
    sentence = mark.sentence
    semicolons = sum(sentence.has(part.start, "semicolon") for part in mark.parent.children[1:])
    if mark.word_tag(0) == "CC":
        return semicolons > 1 and not has_clause(mark.after)
    are_alike = mark.previous == mark.next or semicolons > 1
    is_verbless = not any(part.verb_tag for part in mark.left) or mark.parent.label in NOUNS
    return (are_alike or is_verbless) and not has_clause(mark.before) and not has_clause(mark.after)


def _links_clauses(mark: Junction) -> bool:
    following: list[Part] = []
    for part in mark.right:
        if following and mark.sentence.has(part.start, "semicolon", "colon"):
            break
        following.append(part)
    if has_clause(following):
        return True
    is_command = bool(following) and following[0].is_imperative
    return mark.has_bare_clause or (is_command and mark.parent.label in CLAUSES)


def _is_elaboration(mark: Junction) -> bool:
    if not mark.right:
        return mark.kind == "colon" and mark.at > 0
    return not mark.right[0].is_predicate or has_clause(mark.left) or mark.parent.label == "VP"


RULES: Rules = [
    ("hyphen or range", _is_hyphen_or_range),
    ("other", lambda mark: mark.parent.label == "EQUA"),  # MASC's label for formulas and code
    ("item marker", _is_item_marker),
    ("quotation", _is_quotation),
    ("vocative", lambda mark: mark.kind != "semicolon" and speech.follows_address(mark)),
    ("interruption", _breaks_off),
    ("aside", _is_aside),
    ("heading", _is_heading),
    ("interruption", _leaves_phrase_unfinished),
    ("list", _is_list),
    ("joined clauses", series.joins_clauses),
    ("joined phrases", series.joins_phrases),
    ("linked clauses", _links_clauses),
    ("elaboration", _is_elaboration),
]
