"""The contexts in which each field is compared with the rest of the corpus.

A context is some columns of `Words`. Two words share it if they agree in all of them. A column may
be that of a word some `Words.steps` away, as in `head.next.tag`. `value` is the field itself,
`side` and `distance` say where the head is, and `tag` is `upos`, or else `xpos`.
"""

from typing import NamedTuple


class Contexts(NamedTuple):
    proposing: tuple[str, ...]
    """The values that are common in these are a word's candidates."""
    others: tuple[str, ...]

    @property
    def all(self) -> tuple[str, ...]:
        return self.proposing + self.others


PHRASES = (
    "word previous.word",
    "word next.word",
    "word previous.word next.word",
    "word head.word side",
)
"""Repeated phrases, which should be annotated alike (Boyd, Dickinson and Meurers 2008)."""

_OF_TAGS = (
    *PHRASES,
    "",
    "form",
    "word label",
    "word label head.tag side",
    "word dependents",
    "word previous.value",
    "word next.value",
    "word previous.value next.value",
    "lexeme label",
    "shape suffix2",
    "shape label previous.shape",
    "shape suffix2 label",
    "suffix4",
    "prefix",
    "label dependents",
    "label head.value side",
    "label head.word side",
    "label first.word",
    "previous.value next.value",
    "previous.value previous.previous.value",
    "previous.word shape",
    "next.word shape",
)
UPOS = Contexts(
    ("word", "shape suffix3", "label head.value side shape"),
    (*_OF_TAGS, "xpos", "xpos label", "xpos word", "feats", "feats word"),
)
USAGE = Contexts(UPOS.proposing, tuple(name for name in _OF_TAGS if "lexeme" not in name))
"""For `upos` again, without the columns that tend to be wrong along with it."""
XPOS = Contexts(
    ("word", "upos shape suffix2", "upos feats"),
    (*_OF_TAGS, "upos label", "upos word", "feats word"),
)

FEATURE = Contexts(
    ("word tag", "tag xpos", "tag suffix2"),
    (
        *PHRASES,
        "word",
        "word xpos",
        "word label",
        "word other_feats",
        "lexeme tag",
        "tag other_feats",
        "tag suffix3",
        "tag suffix4",
        "tag xpos label dependents",
        "tag xpos label head.tag head.value",
        "tag xpos first.word",
        "tag first.label first.value",
        "tag previous.tag previous.value",
        "tag next.tag next.value",
        "tag xpos previous.word",
        "tag xpos next.word",
    ),
)

LEMMA = Contexts(
    ("word", "tag feats suffix2", "tag shape"),
    (
        *PHRASES,
        "form",
        "form tag",
        "form tag xpos feats",
        "word tag",
        "word tag xpos feats",
        "word tag label",
        "tag xpos feats shape",
        "tag xpos feats shape suffix1",
        "tag xpos feats suffix3",
        "tag xpos feats suffix4",
    ),
)

LABEL = Contexts(
    ("word side", "tag head.tag side", "tag side dependents"),
    (
        *PHRASES,
        "",
        "word tag head.tag side",
        "word head.word distance",
        "word head.word previous.word next.word",
        "word dependents",
        "word head.label",
        "lexeme head.lexeme",
        "tag head.lexeme side",
        "tag head.lexeme side first.word",
        "tag xpos head.tag head.xpos distance",
        "tag feats head.tag side",
        "tag head.tag head.feats side",
        "tag head.tag head.label side",
        "tag head.tag side dependents",
        "tag head.tag side first.label",
        "tag head.tag side first.label first.word",
        "tag head.tag side last.label",
        "tag head.tag side sisters",
        "tag side left_sister.label right_sister.label",
        "tag side first.label left_sister.label",
        "tag side previous.word",
        "tag side next.word",
        "tag side previous.tag next.tag",
        "shape head.shape tag distance",
    ),
)
FUNCTION = Contexts(
    ("word side", "suffix3 head.tag side"),
    tuple(
        " ".join(column for column in name.split() if column not in ("tag", "xpos", "feats"))
        for name in LABEL.all
    ),
)
"""For the label again, without the word's own tags, which may be wrong along with it."""

HEAD = (
    "word head.word distance",
    "word head.word distance previous.word next.word",
    "word head.word distance head.previous.word head.next.word",
    "lexeme head.lexeme side",
    "label tag head.tag side",
    "label tag head.tag distance",
    "label tag head.tag gap",
    "label head.tag head.label side",
    "label head.label gap",
    "label head.tag side namesakes",
    "label head.tag side branching",
    "label head.lexeme side",
    "label head.lexeme side first.word",
    "label lexeme head.tag side",
    "label lexeme head.label gap",
    "label xpos head.xpos side",
    "label feats head.feats side",
    "label first.word head.tag gap",
    "label first.label head.label side",
    "label before.word head.tag gap",
    "label before.tag after.tag head.label gap",
    "label tag head.tag side head.previous.tag head.next.tag",
    "tag head.tag distance",
    "word head.tag distance",
)
"""Here `head` is a candidate, and what is counted is how often such a one is the head."""
