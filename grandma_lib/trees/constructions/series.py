"""Marks between coordinated things: lists, serial commas, and pairs of clauses or phrases."""

from grandma_lib.trees.constructions.junctions import (
    ADJECTIVES,
    ADVERBS,
    CLAUSES,
    CONJUNCTIONS,
    NOUNS,
    TENSED,
    Junction,
    Part,
    Sentence,
    has_clause,
    head_of,
)

_ENDING_A_SERIES = frozenset("and or nor & and/or".split())
_COORDINATORS = _ENDING_A_SERIES | {"but"}
_BEFORE_CLAUSES = frozenset("so yet for".split())  # conjunctions only when a main clause follows
_CONTRASTS = ("not ", "rather than ", "as well as ", "yet ")


def is_serial_comma(mark: Junction) -> bool:
    """The mark comes before the last conjunction of a series of three or more."""
    if mark.word(0) not in _ENDING_A_SERIES or not mark.right or _conjunction_recurs(mark):
        return False
    sentence = mark.sentence
    if sentence.has(mark.at, "quote") and sentence.is_between_quotes(mark.run_before.start):
        return not _clause_follows(mark) or sentence.has(mark.at + 1, "quote")
    start = mark.before[0].start
    if start > mark.parent.start:
        if sentence.construction_at.get(start) == "list":
            return _clause_follows(mark) == has_clause(mark.before) or mark.parent.label == "UCP"
    elif _continues_outward(mark.parent):
        has_conjunction = sentence.words[start - 1] == mark.word(0)
        if sentence.construction_at.get(start - 1 if has_conjunction else start) == "list":
            return True
    return _ends_open_list(mark.left[-1], sentence) and not _clause_follows(mark)


def _conjunction_recurs(mark: Junction) -> bool:
    """The same conjunction follows the next comma too, as in "bread, and cheese, and ham"."""
    sentence = mark.sentence
    ends = [mark.after[-1].end]
    item = mark.after[-1]
    if item.label == mark.parent.label and item.children:  # the later items have a bracket
        ends.append(sentence.segments(item.children)[0][-1].end)
    outer = mark.parent.parent
    limit = outer.end if outer and outer.label == mark.parent.label else mark.parent.end
    return any(
        end < limit and sentence.has(end, "comma") and sentence.words[end] == mark.word(0)
        for end in ends
    )


def _continues_outward(part: Part) -> bool:
    """This phrase could hold the last items of a list that began in its parent."""
    outer = part.parent
    if outer is None or outer.start == part.start:
        return False
    return outer.label in (part.label, "UCP") or {part.label, outer.label} <= NOUNS


def _ends_open_list(part: Part, sentence: Sentence) -> bool:
    """This phrase holds the first items of a list, and no conjunction has ended them."""
    segments = sentence.segments(part.children)
    if len(segments) < 2 or sentence.construction_at.get(segments[-1][0].start) != "list":
        return False
    last = segments[-1]
    is_ended = any(child.label in CONJUNCTIONS for child in last[1:])
    modifies_noun = segments[-2][-1].label not in NOUNS and last[-1].label in NOUNS
    return not is_ended and not modifies_noun


def is_list(mark: Junction) -> bool:
    """The mark separates two items of a series, or two parallel phrases."""
    if not mark.right:
        return False
    if mark.word(0).rstrip(".") == "etc" or mark.sentence.is_between_quotes(mark.at):
        return True
    if mark.word(0) in _COORDINATORS:
        is_series = mark.word(0) in _ENDING_A_SERIES and _conjunction_recurs(mark)
        return is_series and not _clause_follows(mark)
    if mark.word(0) == "not" and mark.sentence.words[mark.left[-1].start] != "not":
        return False
    first = mark.left[-1]
    second = head_of(mark.after)
    if has_clause(mark.after) and mark.parent.label not in NOUNS:
        return first.is_main_clause and _is_series_of_clauses(mark)
    if mark.parent.label == "UCP" and _conjunction_follows(mark) and not first.is_main_clause:
        return True
    if _continues_list(mark):
        return True
    if mark.parent.label in NOUNS and _is_inside_noun_phrase(mark):
        return True
    if first.label in NOUNS and second.label in NOUNS:
        return _is_list_of_nouns(mark)
    if _is_verbless(mark) and {first.label, second.label} <= NOUNS | ADJECTIVES | {"FRAG"}:
        return mark.parent.label not in NOUNS or mark.parent.start == 0
    return _are_parallel(first, second, mark)


def _continues_list(mark: Junction) -> bool:
    """The previous comma of this phrase belongs to a list, whose conjunction is still to come."""
    start = mark.before[0].start
    is_in_list = start > mark.parent.start and mark.sentence.construction_at.get(start) == "list"
    is_item = mark.next in NOUNS | ADJECTIVES and mark.parent.label not in CLAUSES
    return is_in_list and is_item and _conjunction_follows(mark)


def _conjunction_follows(mark: Junction) -> bool:
    words = mark.sentence.words
    return any(words[part.start] in _ENDING_A_SERIES for part in mark.right[1:])


def _is_verbless(mark: Junction) -> bool:
    """The junction is at the top of a fragment, such as "Good product, great price"."""
    return mark.parent.is_top and not any(part.verb_tag for part in mark.parent.children)


def _is_series_of_clauses(mark: Junction) -> bool:
    """Only clauses follow, until "and" or "or" introduces the last of them."""
    sentence = mark.sentence
    for part in mark.right:
        if sentence.has(part.start, "semicolon", "colon", "dash", "stop"):
            return False
        if sentence.words[part.start] in _ENDING_A_SERIES:
            return _lacks_subject(mark.left[-1]) == _lacks_subject(mark.right[0])
        if not part.is_main_clause:
            return False
    return False


def _lacks_subject(clause: Part) -> bool:
    return not any(child.label in NOUNS for child in clause.children)


def _is_inside_noun_phrase(mark: Junction) -> bool:
    """The mark separates modifiers of a noun, or bare nouns."""
    first = mark.left[-1]
    if first.label in (*ADJECTIVES, "VBN", "VBG"):
        return mark.next not in ("PP", "SBAR", "PRN", "S", "VP")
    is_bare = first.label in ("NN", "NNS", "NML")
    return is_bare and mark.next in (*ADJECTIVES, "NN", "NNS", "NML", "NNP", "VBN", "VBG")


def _is_list_of_nouns(mark: Junction) -> bool:
    """Two noun phrases in a row are either items of a list or an apposition."""
    sentence = mark.sentence
    if any(part.is_predicate for part in mark.after) or mark.parent.label in CLAUSES - {"S"}:
        return False
    segments = sentence.segments(mark.parent.children)
    items = [segment for segment in segments if head_of(segment).label in NOUNS]
    is_phrase = mark.parent.label in (*NOUNS, "UCP", "FRAG")
    if _conjunction_follows(mark) and (is_phrase or not mark.parent.verb_tag):
        return True
    if len(items) > 2 and (is_phrase or _is_verbless(mark)):
        return True
    first = mark.left[-1]
    second = head_of(mark.after)
    inner = sentence.segments(second.children)
    if len(inner) > 1 and sentence.words[inner[-1][0].start] in _ENDING_A_SERIES:
        return len(inner) == 2 and mark.parent.label in NOUNS  # tea, [cake, and jam]
    are_alike = _noun_type(first, sentence) == _noun_type(second, sentence)
    end = mark.parent.end
    if sentence.has(end, "comma") and mark.word(end - mark.at) in _ENDING_A_SERIES:
        outer = Junction(sentence, end)
        if outer.parent.label in NOUNS:
            return are_alike  # [tea, cake], and jam
    if _is_verbless(mark):
        return _noun_type(first, sentence) == "bare"
    same_start = sentence.words[first.start] == mark.word(0) and mark.word(0) != "the"
    are_bare = are_alike and _noun_type(first, sentence) == "bare"
    return mark.parent.label in NOUNS and (are_bare or same_start)


def _noun_type(phrase: Part, sentence: Sentence) -> str:
    """How a noun phrase begins: with a name, a number, a determiner, or none of them."""
    tag = sentence.leaves[phrase.start].label
    if tag in ("NNP", "NNPS"):
        return "name"
    if tag in ("CD", "$"):
        return "number"
    return "determined" if tag in ("DT", "PRP$", "PRP") else "bare"


def _are_parallel(first: Part, second: Part, mark: Junction) -> bool:
    """Two phrases of one type that do the same job."""
    words = mark.sentence.words
    labels = {first.label, second.label}
    if labels <= ADJECTIVES | {"VBN"}:
        return True
    if first.verb_tag and labels <= {"VP", "VB", "VBD", "VBZ", "VBP", "VBG", "VBN"}:
        forms = {first.verb_tag, second.verb_tag}
        is_coordinated = mark.parent.label == "VP" and _conjunction_follows(mark)
        return len(forms) == 1 or forms <= TENSED or is_coordinated
    if first.label != second.label:
        return mark.parent.label == "ADJP" and _conjunction_follows(mark)
    if first.label == "S":
        return first.verb_tag == second.verb_tag and not first.is_main_clause
    if first.label == mark.parent.label and _conjunction_follows(mark):
        return True
    if first.label == mark.parent.label == "SBAR":
        return first.children[0].label[:2] == second.children[0].label[:2]
    return first.label in ("PP", "SBAR", *ADVERBS) and words[first.start] == words[second.start]


def joins_clauses(mark: Junction) -> bool:
    """A conjunction follows the mark, and a main clause follows the conjunction."""
    if mark.word(0) not in _BEFORE_CLAUSES:
        return mark.word(0) in _COORDINATORS and _clause_follows(mark)
    if not mark.right or (mark.word(0) == "so" and mark.word(1) in ("that", "as")):
        return False
    if mark.next == "SBAR":
        return mark.right[0].verb_tag in TENSED
    starts_phrase = any(part.label in ("PP", "ADJP") for part in mark.starting)
    ends_opening = all(part.label in ("PP", "SBAR", "INTJ", *ADVERBS) for part in mark.left)
    return not starts_phrase and not ends_opening and _clause_follows(mark)


def _clause_follows(mark: Junction) -> bool:
    """The conjunction introduces a main clause, perhaps after its own opening phrases."""
    conjunct: list[Part] = []
    for part in mark.right:
        if conjunct and part.label in CONJUNCTIONS:
            break
        conjunct.append(part)
    # Between two clauses a subject is proof enough, since taggers often miss a past tense.
    has_subject = any(part.label == "S" and not _lacks_subject(part) for part in conjunct)
    follows_clause = bool(mark.left) and mark.left[-1].is_main_clause
    return has_clause(conjunct) or (follows_clause and has_subject)


def joins_phrases(mark: Junction) -> bool:
    """Any other conjunction follows the mark, or a contrast such as "not"."""
    if not mark.right:
        return False
    if mark.word(0) in _COORDINATORS:
        return True
    if mark.next in CONJUNCTIONS:
        return mark.word(0) not in ("either", "neither", "both")
    is_contrast = f"{mark.text(mark.run_after)} ".startswith(_CONTRASTS)
    is_participle = mark.word_tag(1) == "VBG" or mark.word(1) in ("to", "only")
    return is_contrast and not is_participle and not has_clause(mark.after)
