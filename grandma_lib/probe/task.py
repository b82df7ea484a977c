"""A task that only punctuation can solve: is someone addressed, or is something done to them?"""

import random
from itertools import product

import pandas as pd

from grandma_lib.data.corpus import Corpus

# Twenty groups, model-written. Each has its own frame (an opener, a lead-in, a clause and an
# ending), three verbs and six people. A split holds whole groups out.
_FRAMES = """now|let's|before it rains|please; well|we should|while we can|okay
today|you can|if time allows|too; then|try to|until noon|though; so|I want to|when it is dark|really
next|it is time to|as we agreed|finally; tonight|we must|unless it snows|sadly
anyway|do not|after lunch|ever; tomorrow|I will|once it is light|hopefully
first|remember to|before supper|always; later|we need to|because it is late|obviously
still|they may|if things go well|perhaps; again|you ought to|since you are here|surely
soon|we plan to|after the show|maybe; meanwhile|I hope to|during the break|naturally
instead|you have to|by the weekend|apparently; afterwards|we could|on the way home|possibly
sometimes|I like to|when nobody looks|actually; besides|they refuse to|without a reason|frankly
otherwise|we might|in the morning|however"""
_VERBS = """eat call leave help pay follow hear paint watch fight visit drive move count wash ask
write study shoot know forget understand cook draw read teach answer attack phone hide dress shave
marry meet serve choose check stop lead guide kick push pull hunt race join text film sketch judge
cheat bite obey interrupt disturb trust warn train coach search""".split()
_PEOPLE = """grandma grandpa mom dad mother father doctor children kids boys girls friends
ladies gentlemen soldiers students people folks guys neighbours Anna Ben Carl Diana Emma Frank Grace
Henry Iris Jack Kate Leo Maria Nick Olivia Paul Rachel Sam Tina Victor Wendy Adam Betty Chris David
Ella Fred Gina Harry Ivan Julia Kevin Laura Martin Nora Oscar Peter Rita Simon Tom Alice Brian Clara
Daniel Eric Fiona George Helen Isaac Jane Karen Lucy Michael Nancy Owen Philip Robert Sarah Ted Vera
Walter Amy Bruce Carol Dennis Edward Felix Gloria Hannah Irene James Keith Linda Molly Neil Omar
Patrick Ruth Steve Tony Andrew Barbara Colin Donna Emily Gordon Hugo Joan Louis Megan Nathan Paula
Roger Susan Tim Alan Bella Craig Dora Ethan""".split()
# Both readings have the same words and the same marks. The comma that balances the vocative's
# stands before the verb in two shapes and after it in the third, so its position alone cannot
# give the answer away.
_SHAPES = [
    ("{0} {1} {verb}, {who}.", "{0}, {1} {verb} {who}."),
    ("{0} {1} {verb}, {who}, {3}.", "{0}, {1} {verb} {who}, {3}."),
    ("{1} {verb}, {who}, {2} {3}.", "{1} {verb} {who}, {2}, {3}."),
]


def addressee_task(pairs: int = 54) -> Corpus:
    """Make the task that only a comma can solve.

    Args:
        pairs: How many pairs of sentences each of the twenty groups gives, at most 54.

    Returns:
        A corpus whose classes are "addressed" and "object".
    """
    rows = []
    frames = _FRAMES.replace("\n", "; ").split("; ")
    for group, frame in enumerate(frames):
        verbs = _VERBS[group :: len(frames)]
        people = _PEOPLE[group :: len(frames)]
        options = list(product(_SHAPES, verbs, people))
        random.Random(f"0 {group}").shuffle(options)
        for shape, verb, who in options[:pairs]:
            for text, label in zip(shape, ("addressed", "object"), strict=True):
                rows.append((text.format(*frame.split("|"), verb=verb, who=who), label, str(group)))
    return Corpus("the addressee task", pd.DataFrame(rows, columns=["text", "label", "group"]))
