"""Cut a book or an essay, saved as plain text, into its paragraphs."""

import re

_BOOK_START = re.compile(r"^[* ]*START OF (THE|THIS) PROJECT GUTENBERG[^*]*\*+", re.I | re.M)
_BOOK_END = re.compile(r"^[* ]*END OF (THE |THIS )?PROJECT GUTENBERG", re.I | re.M)
_PRODUCERS = re.compile(r"\A\s*(Produced|E-?text prepared|Transcribed) (by|from) .*(\n.*\S.*)*")
_BLANK_LINE = re.compile(r"\n\s*\n")
_BREAK_IN_SENTENCE = re.compile(r"[\w,;] *\n(?=[^\W\dA-Z])")
_SENTENCE_END = re.compile(r"[.!?…]\W{0,3}\Z")
_INDENTED_LINE = re.compile(r"\n(?=[ \t])")
# Italics open a word (_any_body) or close one (gentle_men_). In snake_case_names they do neither.
_ITALICS = re.compile(r"(?<!\w)_([^\s_][^_]*)_(?!_)|(?<!_)_([^_]*[^\s_])_(?!\w)")


def texts_in(document: str) -> list[str]:
    """A text for each paragraph or, if there is no blank line, for each line, exactly as typed."""
    blocks = _BLANK_LINE.split(document.strip())
    return blocks if len(blocks) > 1 else document.split("\n")


def paragraphs_in(document: str) -> list[str]:
    """Each paragraph on one line, without Project Gutenberg's additions or _italics_ underscores.

    A paragraph with no word, such as a row of asterisks between two scenes, is left out.
    """
    body = _without_gutenberg(document.replace("\xa0", " ")).strip()
    if _BLANK_LINE.search(body) or not _is_hard_wrapped(body):
        blocks = texts_in(body)
    else:
        blocks = _INDENTED_LINE.split(body)
    joined = (" ".join(block.split()) for block in blocks)
    return [_ITALICS.sub(r"\1\2", text) for text in joined if re.search(r"[^\W_]", text)]


def _without_gutenberg(document: str) -> str:
    """The book itself, without the header, the producers' credit and the licence."""
    if start := _BOOK_START.search(document):
        document = _PRODUCERS.sub("", document[start.end() :])
    if end := _BOOK_END.search(document):
        document = document[: end.start()]
    return document


def _is_hard_wrapped(body: str) -> bool:
    """Whether most lines break off in the middle of a sentence, and the last line ends one."""
    breaks_in_sentences = len(_BREAK_IN_SENTENCE.findall(body))
    return breaks_in_sentences > body.count("\n") / 2 and bool(_SENTENCE_END.search(body))
