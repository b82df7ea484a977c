"""The rules for commas, in the order in which they are tried."""

import re
from collections.abc import Sequence

from grandma_lib.trees.constructions import series, speech
from grandma_lib.trees.constructions.junctions import (
    ADJECTIVES,
    ADVERBS,
    CLAUSES,
    CONJUNCTIONS,
    NOUNS,
    TENSED,
    Junction,
    Part,
    Rules,
    has_clause,
    head_of,
)

_COMMENT = re.compile(
    r"(you|ya) (know|see)|mind you|(i|we) (mean|think|guess|believe|suppose|hope|know|say|fear|"
    r"reckon|imagine|confess|admit|bet|dare say|(am|'m) (sure|afraid)|(assure|tell) you|"
    r"must (say|admit|confess))|it (seems|appears)|believe me|trust me"
)
_RELATIVE = re.compile(r"(((\S+ ){0,2}of|in|on|to|for|by|at|with|from) )?(which|whom|whose) |who ")
_SUBORDINATOR = re.compile(r"(as (soon|long|far|much) as|because|although|unless|until|till) ")
_DATE_WORD = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|"
    r"september|october|november|december|(jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tue|"
    r"wed|thu|fri|sat|sun)\.?"
)
_TIME_WORDS = frozenset(
    "time times day days week weeks month months year years night morning evening afternoon hour "
    "hours minute minutes moment today tonight tomorrow yesterday summer winter spring way".split()
)
_PLACE_PREPOSITIONS = frozenset("in at from to near of outside".split())
_RELATIVE_ADVERBS = frozenset("where whereby wherein".split())
_ADVERBIALS = ("PP", "SBAR", "PRN", "INTJ", "UCP", *ADVERBS)
_CLAUSE_LEVEL = (*CLAUSES, "FRAG", "UCP", "ROOT", "TOP")


def _is_date_or_place(mark: Junction) -> bool:
    if mark.closes("date or place") and mark.word_tag(-1) in ("NNP", "CD"):
        return mark.parent.label not in NOUNS or mark.word_tag(0) in ("NNP", "CD")
    if {mark.word_tag(-1), mark.word_tag(0)} - {"NNP", "NNPS", "CD"}:
        return False
    if any(_DATE_WORD.fullmatch(mark.word(offset)) for offset in (-1, -2)):
        follows_weekday = mark.word(-1).endswith("day") and not mark.word(0).endswith("day")
        return mark.word_tag(0) == "CD" or follows_weekday
    if mark.parent.label not in NOUNS or mark.word_tag(-1) == "CD":
        return False
    if any(part.label in CONJUNCTIONS for part in mark.parent.children):
        return False
    if re.fullmatch(r"[A-Z]{2}", mark.sentence.spellings[mark.at]):  # a state, as in Austin, TX
        return True
    start = mark.parent.start
    are_names = set(mark.tags(range(start, mark.parent.end))) <= {"NNP", "NNPS", "CD"}
    is_address = mark.sentence.leaves[start].label == "CD"
    is_place = mark.word(start - mark.at - 1) in _PLACE_PREPOSITIONS and len(mark.right) <= 2
    is_list = mark.word(mark.parent.end - mark.at) in ("and", "or")
    return are_names and mark.word_tag(0) != "CD" and (is_address or (is_place and not is_list))


def _is_in_reference(mark: Junction) -> bool:
    """The mark is inside a number or a citation, as in "Smith, 1990"."""
    if mark.word(-1).isdigit() and re.fullmatch(r"\d{3}", mark.word(0)):
        return len(mark.run_after) > 1
    is_cited = mark.word_tag(-1) == "NNP" or mark.word(-1) in ("al", "al.")
    if is_cited and re.fullmatch(r"(1[89]|20)\d\d[a-z]?", mark.word(0)):
        return len(mark.run_after) == 1 or mark.sentence.has(mark.at + 1, "bracket")
    return mark.word(0) in ("p.", "pp.", "et")


def _is_next_to_comment(mark: Junction) -> bool:
    """A comment such as "you know" stands by itself next to the mark."""
    if _COMMENT.fullmatch(mark.text(mark.run_after)):
        return not _is_opening(mark) or mark.next == "PRN"
    return bool(_COMMENT.fullmatch(mark.text(mark.run_before))) and mark.word_tag(0) != "CC"


def _opens_relative(mark: Junction) -> bool:
    if not mark.right or mark.next in ("SBARQ", "SQ"):
        return False
    if _RELATIVE.match(f"{mark.text(mark.run_after)} "):
        return not mark.sentence.has(mark.run_after.stop, "question") or mark.parent.label in NOUNS
    if mark.next != "SBAR":
        return False
    first = mark.right[0].children[0]
    if mark.parent.label in NOUNS:
        return first.label.startswith("WH") or mark.word(0) == "that"
    if mark.word(0) == "that":
        return first.label == "WHNP"
    return mark.word(0) in _RELATIVE_ADVERBS and mark.parent.label == "VP"


def _opens_apposition(mark: Junction) -> bool:
    phrases = [part for part in mark.after if part.label not in ADVERBS]
    if not phrases or phrases[0].label not in NOUNS or has_clause(mark.after):
        return False
    if mark.parent.label in NOUNS:
        return mark.previous not in CONJUNCTIONS
    if _is_time(phrases[0], mark) or not any(part.label == "NP" for part in mark.ending):
        return False
    if mark.parent.label in ("VP", "PP"):
        return not _lacks_complement(mark)
    is_subject = mark.previous == "NP" and not _is_time(mark.left[-1], mark)
    return len(phrases) == 1 and (is_subject or any(part.is_predicate for part in mark.left))


def _is_time(phrase: Part, mark: Junction) -> bool:
    """A noun phrase that serves as an adverb, such as "last week"."""
    has_modifier = phrase.children and phrase.children[0].label == "NP"
    end = phrase.children[0].end if has_modifier else phrase.end
    return phrase.label == "NP" and mark.sentence.words[end - 1] in _TIME_WORDS


def _current_clause(mark: Junction) -> list[Part]:
    """The sisters on the left, back to the end of the previous clause."""
    parts: list[Part] = []
    for part in reversed(mark.left):
        if parts and (part.is_main_clause or part.is_predicate or part.label in CONJUNCTIONS):
            is_boundary = mark.sentence.construction_at.get(parts[0].start) != "aside"
            if is_boundary or part.label in CONJUNCTIONS:
                break
        parts.insert(0, part)
        if mark.sentence.has(part.start, "semicolon", "colon"):
            break
    return parts


def _starts_clause(parts: Sequence[Part]) -> bool:
    """These sisters begin with a whole clause, perhaps after opening phrases."""
    for number, part in enumerate(parts):
        if part.is_main_clause or part.is_imperative:
            return True
        if part.label in CONJUNCTIONS and number > 0:
            return False
        if part.is_predicate:
            has_subject = any(p.label in (*NOUNS, "S", "SBAR") for p in parts[:number])
            is_inverted = any(p.label == "NP" for p in parts[number + 1 : number + 3])
            return has_subject or is_inverted
    return False


def _is_opening(mark: Junction) -> bool:
    """Nothing on the left is the subject or the verb of the clause that follows."""
    if mark.parent.label not in (*_CLAUSE_LEVEL, "SBAR") or not mark.right:
        return False
    parts = _current_clause(mark)
    if mark.parent.label == "SBAR":
        parts = [part for part in parts if part.start > mark.parent.start]
    if not parts or any(part.is_predicate for part in parts):
        return False
    if any(part.label == "VP" for part in parts[1:]):
        return False
    if any(part.is_main_clause and not _is_conditional(part, mark) for part in parts):
        return False
    if mark.next.startswith("WH") or _starts_clause(mark.right):
        is_question = any(part.label.startswith("WH") for part in parts)
        return not is_question and not _is_subject_before(mark, parts)
    if any(part.label in NOUNS or part.label in ADJECTIVES for part in parts):
        return False
    if mark.closes("aside"):
        return False
    is_adverbial = all(part.label in (*_ADVERBIALS, "CC") for part in parts)
    return is_adverbial and mark.parent.label != "SBAR" and mark.next not in ("PP", *ADVERBS)


def _is_subject_before(mark: Junction, parts: Sequence[Part]) -> bool:
    """The subject is on the left, and what looks like one on the right is an insertion."""
    has_noun = any(part.label == "NP" and not _is_time(part, mark) for part in parts)
    has_predicate = any(part.is_predicate for part in mark.right[len(mark.after) :])
    return has_noun and has_predicate and not any(part.label == "NP" for part in mark.right)


def _is_conditional(clause: Part, mark: Junction) -> bool:
    """A condition with no "if", as in "Were I you"."""
    first = mark.sentence.words[clause.start]
    return clause.label in ("SINV", "SQ") and first in ("had", "were", "should")


def _is_splice(mark: Junction) -> bool:
    if (
        mark.parent.label == "VP"
    ):  # a parser may attach the second clause under the first one's verb
        is_statement = mark.next in CLAUSES and has_clause(mark.after)
        return (is_statement or mark.has_bare_clause) and not _lacks_complement(mark)
    if mark.parent.label not in _CLAUSE_LEVEL or not mark.right or mark.next == "PRN":
        return False
    parts = _current_clause(mark)
    last = mark.left[-1]
    if _is_conditional(last, mark) or (mark.next == "VP" and mark.closes("apposition")):
        return False
    if has_clause(parts) or last.is_predicate or last.is_imperative:
        return _starts_clause(mark.right) or mark.has_bare_clause or _fragment_follows(mark)
    if len(mark.before) < len(parts) and mark.previous != "NP":
        return False
    if mark.right[0].is_predicate:  # as in "Great product, works well"
        is_short_opener = last.start == 0 and len(mark.run_before) < 5
        is_verdict = is_short_opener and mark.word_tag(-mark.at) == "JJ"
        is_fragment = mark.previous in ADJECTIVES or mark.parent.label == "FRAG"
        return is_fragment or (is_verdict and mark.word_tag(0) != "VBP")
    if not _starts_clause(mark.after) and not _starts_clause(mark.right[:1]):
        return False
    return _fragment_precedes(mark)


def _fragment_follows(mark: Junction) -> bool:
    """After a clause, the next phrase stands for another whole clause."""
    part = mark.right[0]
    if part.label in ("FRAG", "UCP"):
        return part.children[0].label not in ("PP", "SBAR", "ADVP", "S")
    return part.is_predicate or (mark.previous in CLAUSES and part.label in ("NP", "ADJP"))


def _fragment_precedes(mark: Junction) -> bool:
    """Before a clause, the last phrase stands for another whole clause."""
    part = mark.left[-1]
    if part.label in ("FRAG", "UCP"):
        return part.children[0].label not in ("PP", "SBAR")
    if part.label == "S":
        return not part.verb_tag and part.children[0].label != "ADJP"
    if part.label in ADJECTIVES:
        return mark.next in CLAUSES
    return part.label == "NP" and not _is_time(part, mark)


def _opens_aside(mark: Junction) -> bool:
    """A second comma closes what follows this one, and the clause then goes on."""
    if not mark.after:
        return False
    end = mark.after[-1].end
    if mark.next == "PRN":
        return True
    if not mark.sentence.has(end, "comma") or has_clause(mark.after):
        return False
    if mark.after[0].is_predicate:
        return False
    closer = Junction(mark.sentence, end)
    if not closer.right:
        return False
    if _lacks_complement(mark) or mark.word_tag(-1) in ("CC", "IN", "WDT", "WP", "WRB", "TO"):
        return closer.parent is mark.parent
    if closer.word_tag(0) == "CC":
        return False
    if closer.parent.label in _CLAUSE_LEVEL:
        later = closer.sentence.segments(closer.right)
        goes_on = any(segment[0].label == "VP" or segment[0].is_predicate for segment in later)
        if goes_on and not has_clause(closer.left):
            return True
        is_opening = closer.parent is not mark.parent and _is_opening(closer)
        return is_opening and closer.previous != "SBAR"
    is_short = end - mark.at <= 3 and mark.next in ("PP", *ADVERBS)
    return closer.parent is mark.parent and (is_short or mark.parent.label in NOUNS)


def _opens_early_aside(mark: Junction) -> bool:
    """An aside just after the word that introduces a clause, as in "who, by then, had left"."""
    if mark.previous not in (*CONJUNCTIONS, "IN", "TO") and not mark.previous.startswith("WH"):
        return False
    return any(
        mark.sentence.has(part.end, "comma") and not part.is_main_clause
        for part in mark.starting
        if part.label in (*_ADVERBIALS, "S", "ADJP")
    )


def _closes_aside(mark: Junction) -> bool:
    is_parenthetical = mark.previous == "PRN" and not mark.sentence.has(mark.at, "bracket")
    return is_parenthetical or mark.closes("aside")


def _lacks_complement(mark: Junction) -> bool:
    """The verb on the left still waits for its object or complement."""
    if mark.parent.label != "VP" or not mark.left:
        return False
    if mark.left[0].label == "VP" and len(mark.left[0].children) > 1:
        return False
    has_complement = any(p.label in ("S", "SBAR", "NP", "ADJP", "VP", "PP") for p in mark.left[1:])
    complements = ("NP", "ADJP", "VP", "SBAR", "SQ", "SBARQ")
    comes_later = any(
        part.is_main_clause or (part.label in complements and not _is_adverbial_clause(part, mark))
        for part in mark.right
    )
    return comes_later and not has_complement


def _is_adverbial_clause(part: Part, mark: Junction) -> bool:
    if part.label != "SBAR" or part.children[0].label in (*CLAUSES, "WHNP"):
        return False
    return mark.sentence.words[part.start] not in ("that", "how", "why")


def _is_closing_clause(mark: Junction) -> bool:
    if _SUBORDINATOR.match(mark.text(mark.run_after)):
        return not TENSED.isdisjoint(mark.tags(mark.run_after))
    if not mark.after:
        return False
    clause = head_of(mark.after)
    if clause.label != "SBAR" or clause.verb_tag not in TENSED:
        return False
    earlier = mark.sentence.words[mark.parent.start : mark.at]
    is_result = mark.word(0) == "that" and ("so" in earlier or "such" in earlier)
    return is_result or _is_adverbial_clause(clause, mark)


def _is_closing_phrase(mark: Junction) -> bool:
    if not mark.right or mark.previous in CONJUNCTIONS or has_clause(mark.after):
        return False
    phrase = mark.right[0]
    if any(part.is_predicate for part in mark.after):
        return False
    if phrase.label in ("FRAG", "UCP"):
        phrase = phrase.children[0]
    if phrase.label in ("S", "VP", "SBAR"):
        return phrase.verb_tag not in (*TENSED, "VB")
    if phrase.label in ADJECTIVES:
        return not _lacks_complement(mark)
    return phrase.label in ("PP", "IN", "RRC", "VBG", *ADVERBS) or _is_time(phrase, mark)


def _splits_verb(mark: Junction) -> bool:
    """The mark separates a verb from its subject, object or complement."""
    if mark.parent.label in _CLAUSE_LEVEL:
        return bool(mark.after) and head_of(mark.after).is_predicate and not has_clause(mark.left)
    return mark.parent.label == "VP" and (mark.next == "SBAR" or _lacks_complement(mark))


RULES: Rules = [
    ("quotation", speech.is_quotation),
    ("vocative", speech.is_vocative),
    ("tag question", speech.is_tag_question),
    ("interjection", speech.is_interjection),
    ("repetition", speech.is_repetition),
    ("date or place", _is_date_or_place),
    ("other", _is_in_reference),
    ("other", speech.is_sign_off),
    ("aside", _is_next_to_comment),
    ("serial comma", series.is_serial_comma),
    ("list", series.is_list),
    ("joined clauses", series.joins_clauses),
    ("joined phrases", series.joins_phrases),
    ("relative clause", _opens_relative),
    ("apposition", _opens_apposition),
    ("aside", _opens_early_aside),
    ("splice", _is_splice),
    ("opening phrase or clause", _is_opening),
    ("aside", _opens_aside),
    ("relative clause", lambda mark: mark.closes("relative clause")),
    ("apposition", lambda mark: mark.closes("apposition")),
    ("aside", _closes_aside),
    ("closing clause", _is_closing_clause),
    ("closing phrase", _is_closing_phrase),
    ("subject or complement", _splits_verb),
]
