"""Users' characters in matplotlib's pictures and in LaTeX, neither of which can print them all."""

import re
import unicodedata
import warnings
from functools import cache
from typing import Any

from grandma_lib.core.errors import GrandmaWarning

_DEFAULT_FONT = "DejaVu Sans"  # it comes with matplotlib
_ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "−": "$-$",
}
_LIGATURE = re.compile(r"(?<=([-,'<>]))(?=\1)")  # where TeX would join two marks into another
# What pdfLaTeX prints with no package: these signs, and the Latin letters with these accents.
_SIGNS = "“”‘’–—…¡¿£€§°×ßæÆøØœŒłŁ\xa0"
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")


@cache
def _family_with(character: str) -> str | None:
    from matplotlib import font_manager

    if character.isascii():
        return _DEFAULT_FONT
    upright = (font for font in font_manager.fontManager.ttflist if font.style == "normal")
    for font in sorted(upright, key=lambda font: (font.name != _DEFAULT_FONT, font.name)):
        only_boxes = font.name.startswith("Last Resort")
        if not only_boxes and font_manager.get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return None


def _code_point(character: str) -> str:
    """A character's number in Unicode, as in U+2B50."""
    return f"U+{ord(character):04X}"


def legible(text: str, stand_in: str | None = None) -> str:
    """A text in which each character that no font has is `stand_in`, or else its code."""
    lacking = [character for character in text if _family_with(character) is None]
    for character in dict.fromkeys(lacking):
        shown = stand_in or f"[{_code_point(character)}]"
        text = text.replace(character, shown)
        note = f"No font that matplotlib can use has {character}, so it is drawn as {shown}."
        warnings.warn(f"{note} Install one, or export a tree as SVG.", GrandmaWarning, stacklevel=2)
    return text


def choose_fonts(figure: Any) -> None:
    """Give each text of a figure the installed fonts that it needs."""
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        families = {_family_with(character) for character in text.get_text()}
        needed = {family for family in families if family and family != _DEFAULT_FONT}
        if needed:
            text.set_fontfamily([_DEFAULT_FONT, *sorted(needed)])
            text.set_fontweight("normal")  # a font's bold face often has fewer characters


def latex_text(text: str) -> str:
    """Text that LaTeX will print as it is."""
    parts = _LIGATURE.split(unicodedata.normalize("NFC", text))[::2]
    return r"\kern0pt{}".join("".join(map(_latex_character, part)) for part in parts)


def _latex_character(character: str) -> str:
    accented = character < "\u0180" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", character))
    if character.isascii() or character in _SIGNS or character in _ESCAPES or accented:
        return _ESCAPES.get(character, character)
    # XeLaTeX and LuaLaTeX print the character if their font has it. Otherwise we print its code.
    code = f"{{[{_code_point(character)}]}}"
    if_in_font = rf"\iffontchar\font{ord(character)} {character}\else{code}\fi"
    return rf"\ifdefined\Umathchar{if_in_font}\else{code}\fi{{}}"
