"""The parser as a spaCy component, with the attributes that benepar's own component sets.

`nlp.add_pipe("grandma_parser")` gives `span._.parse_string`, `labels`, `children`, `parent` and
`constituents`, on the pipeline's own tokens and sentences.
"""

import numpy as np
from benepar.integrations.spacy_plugin import PartialConstituentData
from spacy.language import Language
from spacy.tokens import Doc

from grandma_lib.core.errors import GrandmaError
from grandma_lib.parsing.chart import label_chains
from grandma_lib.parsing.parser import get_parser


class ParserComponent:
    """Parses each sentence of a `Doc`. White-space tokens join the word before them."""

    def __init__(self, parser: str) -> None:
        self.parser = get_parser(parser)

    def __call__(self, doc: Doc) -> Doc:
        if not doc.has_annotation("SENT_START"):
            raise GrandmaError(
                "grandma_parser needs sentence boundaries. Add 'sentencizer' or 'parser' before it."
            )
        words = [[token for token in sentence if not token.is_space] for sentence in doc.sents]
        trees = self.parser.trees([[[token.text for token in row]] for row in words], known=True)
        chains: dict[tuple[str, ...], int] = {(): 0}
        data = PartialConstituentData()
        for sentence, row, tree in zip(doc.sents, words, trees, strict=True):
            edges = [sentence.start, *(token.i for token in row[1:]), sentence.end]
            spans: dict[tuple[int, int], tuple[str, ...]] = {(sentence.start, sentence.end): ()}
            spans |= {(token.i, token.i + 1): () for token in sentence}
            for (start, end), chain in label_chains(tree).items():
                spans[edges[start], edges[end]] = tuple(chain)
            for token, leaf in zip(row, tree.leaves(), strict=True):
                token.tag_ = leaf.label
            order = sorted(spans, key=lambda span: (span[0], -span[1]))
            data.starts.append(np.array([start for start, _ in order]))
            data.ends.append(np.array([end for _, end in order]))
            data.labels.append(np.array([chains.setdefault(spans[s], len(chains)) for s in order]))
        doc._._constituent_data = data.finalize(doc, list(chains))
        return doc


@Language.factory("grandma_parser", default_config={"model": "masc"})
def make_component(nlp: Language, name: str, model: str) -> ParserComponent:
    """spaCy's entry point."""
    return ParserComponent(model)
