"""A picture is what a notebook displays, and also the source of every exported file."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import Any

from grandma_lib.core.errors import GrandmaError, GrandmaWarning, choose
from grandma_lib.trees import latex
from grandma_lib.trees.drawing import Drawing, arrange, to_image, to_svg
from grandma_lib.trees.layout import Drawable, display_tree, panels

_MIN_SCALE = 0.7  # a wide drawing shrinks this far to fit its pane, and then scrolls


class Displayed:
    """A base class for objects that display their `picture` in a notebook, and can be exported."""

    __slots__ = ()

    def picture(self) -> "Picture":
        """What is displayed and exported."""
        raise NotImplementedError

    def _repr_svg_(self) -> str:
        return to_svg(self.picture().whole())

    def _repr_png_(self) -> Any:
        # JupyterLab hides the SVG of a notebook that it does not yet trust, and shows this.
        drawing = self.picture().whole()
        try:
            with warnings.catch_warnings(action="ignore", category=GrandmaWarning):
                return to_image(drawing, "png"), {"width": round(drawing.width)}
        except GrandmaError:
            return None  # too large


@dataclass(repr=False)
class Picture(Displayed):
    """Drawings with a caption. `texts` has a function for each text format, by file ending."""

    drawings: list[Drawing]
    caption: str = ""
    texts: dict[str, Callable[[], str]] = field(default_factory=dict)

    def __repr__(self) -> str:
        words = (t.text for drawing in self.drawings for t in drawing.texts if t.style == "word")
        return self.caption or f"A picture of: {' '.join(words)}"

    def picture(self) -> "Picture":
        """The picture itself."""
        return self

    @property
    def endings(self) -> list[str]:
        """The formats in which it can be written."""
        return [".svg", ".png", ".pdf", *self.texts]

    def whole(self) -> Drawing:
        """All of it as one drawing."""
        return arrange(self.drawings, self.caption)

    def file(self, ending: str) -> bytes:
        """The contents of a file with this ending."""
        if choose("file ending", ending, self.endings) == ".svg":
            return to_svg(self.whole()).encode()
        if ending not in self.texts:
            return to_image(self.whole(), ending.removeprefix("."))
        text = self.texts[ending]()
        if ending == ".tex":
            latex.warn_of_codes(text)
        return text.encode()


def picture_of_trees(
    trees: Sequence[Drawable],
    titles: Sequence[str] = (),
    boxed: Sequence[Collection[int]] = (),
    caption: str = "",
    folded: Collection[str] = (),
    numbered: bool = False,
) -> Picture:
    """Trees of the same words, with each word in the same column in all of them."""
    titles = titles or [""] * len(trees)
    pairs = zip(trees, boxed or [()] * len(trees), strict=True)
    roots = [display_tree(tree, positions, folded, numbered) for tree, positions in pairs]
    texts = {
        ".tex": lambda: latex.forests(roots, titles, numbered) + latex.heading(caption),
        ".mrg": lambda: "".join(f"{tree}\n" for tree in trees),
    }
    return Picture(panels(roots, titles), caption, texts)


def concatenate(pictures: Sequence[Picture]) -> Picture:
    """Several pictures as one, in the formats that all of them have."""
    if not pictures:
        raise GrandmaError("There is nothing to export: the list or table is empty.")

    def text(ending: str) -> str:
        return "".join(picture.texts[ending]() for picture in pictures)

    shared = [end for end in pictures[0].texts if all(end in picture.texts for picture in pictures)]
    drawings = [picture.whole() for picture in pictures]
    return Picture(drawings, texts={ending: partial(text, ending) for ending in shared})


def live(picture: Picture, above: str = "") -> str:
    """A picture for a widget: in the page's own colours, with its caption first."""
    boxes = []
    for drawing in picture.drawings:
        fit = f'style="max-width:100%;min-width:{_MIN_SCALE * drawing.width:.0f}px;height:auto"'
        svg = to_svg(drawing, live=True).replace("<svg ", f"<svg {fit} ", 1)
        boxes.append(f'<div class="grandma-scroll">{svg}</div>')
    caption = f'<p class="grandma-summary"><b>{escape(picture.caption)}</b></p>'
    heading = (caption if picture.caption else "") + above
    panels = f'<div class="grandma-panels">{"".join(boxes)}</div>'
    return f'<div class="grandma-tied">{heading}{panels}</div>'
