"""Q2 for spaCy's DependencyMatcher."""

from collections.abc import Iterable

from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

VOCAB = Vocab()
SUBJECT = {"DEP": "nsubj", "POS": "NOUN"}
Q2 = [
    {"RIGHT_ID": "V", "RIGHT_ATTRS": {"POS": "VERB"}},
    {"LEFT_ID": "V", "REL_OP": ">", "RIGHT_ID": "S", "RIGHT_ATTRS": SUBJECT},
]
MATCHER = DependencyMatcher(VOCAB)
MATCHER.add("Q2", [Q2])


def read(sentences: Iterable[str]) -> Doc:
    return Doc.from_docs(list(map(_doc, sentences)))


def _doc(sentence: str) -> Doc:
    lines = (line.split("\t") for line in sentence.split("\n"))
    rows = [cells for cells in lines if cells[0].isdigit()]
    _, words, _, tags, _, _, heads, labels, _, _ = map(list, zip(*rows, strict=True))
    heads = [int(head) - 1 if head != "0" else place for place, head in enumerate(heads)]
    return Doc(VOCAB, words, pos=tags, heads=heads, deps=labels)


def count(doc: Doc) -> int:
    return len(MATCHER(doc))
