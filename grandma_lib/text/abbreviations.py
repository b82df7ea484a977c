"""Whether the dot after a word belongs to that word, or is a stop that ends the sentence."""

import regex

# Something always follows these, so their dot ends no sentence.
_LEADING = frozenset(
    """mr mrs ms messrs mme mlle dr prof rev fr sgt cpl lt capt maj cmdr adm gov supt insp mt
    vs v e.g i.e cf viz approx esp incl a.k.a p.s""".split()
)
# Titles that are ordinary words too, unless they have a capital and a name follows.
_TITLES = frozenset("Gen Col Sen Rep Hon Pres Det".split())
_BEFORE_A_NUMBER = frozenset("nos vol vols p pp ch ep pt rm ste ext tel est ca c eq rs".split())
# These are ordinary words too, so they need a capital or a word such as "my" before them.
_WORDS_BEFORE_A_NUMBER = frozenset("no fig figs chap op apt sec art".split())
_DETERMINERS = frozenset("the a my our your his her its their at in see room table".split())
_AFTER_A_NUMBER = frozenset("in min mins sec secs gal mi mo mos pt pts pc pcs doz am pm".split())
# These may stand anywhere, the end of a sentence included.
_SHORT = frozenset(
    """etc oz lb lbs ft yd yds sq fl hr hrs yr yrs wk wks tsp tbsp qt pkg st jr sr inc ltd corp
    bros dept govt univ assn ave blvd rd hwy misc avg appt mgr asst excl ibid esq ph.d
    feb apr aug sep sept oct nov dec tue tues thu thur thurs fri""".split()
)
_SHORT_WITH_A_CAPITAL = frozenset(
    """Jan Mar Jun Jul Mon Wed Sat Co Ala Ariz Calif Colo Conn Fla Ga Kan Ky Md Mich Minn Mont Neb
    Nev Okla Pa Tenn Va Vt Wis Wyo""".split()
)
# After these, a capital letter is a grade or a name for a thing, and no initial.
_BEFORE_A_LETTER = frozenset(
    """a an the plan vitamin grade rated rating rate type option size side part class gate row
    letter exhibit point team group section solid straight gets earns deserves""".split()
)
# With a capital, these words open a sentence far more often than they go on with a name.
OPENERS = frozenset(
    """a about after again all also although always an and another any anyway as at avoid awful bad
    be because before best both but by can could definitely did do does during each even every
    everyone everything excellent finally for from get go good had has have he her here highly his
    how however i if in instead is it its just let like love loved many maybe more most much my
    never nice no nobody not nothing now of oh on once one only or other our overall perhaps please
    really she should since so some someone something sometimes still such terrible thank thanks
    that the their then there these they this those though to too try unfortunately very was we
    well were what when where which while who why with would wow yes yet you your""".split()
)
_DOTTED = regex.compile(r"(?:[a-z]\.)+[a-z]")
_NEXT_WORD = regex.compile(r"""[)\]"”’']*(?:[^\S\n]*\n)?[^\S\n]*[(\["“‘']*(\p{L}+|\S|)""")


def owns_dot(before: str, word: str, after: str) -> bool:
    """Whether a word owns its dot, judging by the token `before` it and the text `after` it."""
    following = _NEXT_WORD.match(after)[1]
    if not following or after.startswith("."):  # the end of a paragraph, or an ellipsis
        return False
    lowered = word.lower()
    names_a_thing = word.istitle() or before.lower() in _DETERMINERS
    numbered = lowered in _BEFORE_A_NUMBER or (lowered in _WORDS_BEFORE_A_NUMBER and names_a_thing)
    if numbered and regex.match(r" ?#?[A-Z]{0,3}\d", after):
        return True
    if len(word) == 1 and word.isupper():
        return _is_initial(before, word, following, after)
    if lowered in _LEADING:
        return lowered != "dr" or not (following.istitle() and following.lower() in OPENERS)
    if word in _TITLES:
        return following.istitle() and following.lower() not in OPENERS
    if lowered in _AFTER_A_NUMBER:
        return before[-1:].isdigit() and (following.islower() or following in ",;")
    is_listed = lowered in _SHORT or word in _SHORT_WITH_A_CAPITAL or (before, word) == ("et", "al")
    if is_listed or _DOTTED.fullmatch(lowered):
        return not _opens_a_sentence(word, following)
    return False


def _is_initial(before: str, letter: str, following: str, after: str) -> bool:
    if regex.match(r" ?[A-Z]\.", after) or following == ",":  # J. K. Rowling
        return True
    if letter == "I" or before.lower() in _BEFORE_A_LETTER or before[-1:].isdigit():
        return False
    return after.startswith(" ") and following.isalnum() and following.lower() not in OPENERS


def _opens_a_sentence(abbreviation: str, following: str) -> bool:
    is_weekday = regex.fullmatch(r"(?!To|Yester)\w+day", following)  # 5 p.m. Monday
    if is_weekday or not following[0].isupper():
        return False
    names_follow = abbreviation not in ("etc", "al", "a.m", "p.m")  # U.S. Navy; 12 oz. Coke
    return following.lower() in OPENERS or not names_follow
