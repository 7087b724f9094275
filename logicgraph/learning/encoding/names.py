"""The kinds of feature: how each is named, and how it is put into words.

A model stores its features by name, so a template here is part of the format of models. One
template both writes a name and reads it back.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from string import Formatter

from logicgraph.graph.arrays import Ids
from logicgraph.learning.encoding.blocks import NamePart

FIELDS = {
    "attribute": r"(?P<attribute>[^=]+)",
    "value": r"(?P<value>.*)",
    "other": r"(?P<other>.*)",
    "edge": r"(?P<type>\S+) (?P<label>\S*)",
    "direction": r"(?P<side>left|right)ward",
    "side": r"(?P<side>left|right)",
    "end": r"(?P<end>first|last)",
    "phrase": r"(?P<phrase>\S+)",
    "times": r"(?P<times>\d)",
    "steps": r"(?P<steps>.*?)[ _]*",
    "other_steps": r"(?P<other_steps>.*?)[ _]*",
}
"""What each field of a template can hold. A wording may use the named groups."""


@dataclass(frozen=True)
class FeatureKind:
    """A family of features. In the wording, x and y are the objects that have the feature.

    >>> kind = FeatureKind("next {attribute}={value}", "the word after {x} has {value}")
    >>> kind.parts(attribute="upos", value="NOUN")
    ['next ', 'upos', '=', 'NOUN']
    >>> kind.fields("next upos=NOUN")
    {'attribute': 'upos', 'value': 'NOUN'}
    """

    template: str
    wording: str

    def parts(self, **fields: NamePart | list[NamePart]) -> list[NamePart]:
        """The parts of a name, for `FeatureBlock.add`."""
        parts: list[NamePart] = []
        for text, field, _, _ in Formatter().parse(self.template):
            if text:
                parts.append(text)
            if field:
                given = fields[field]
                parts += given if isinstance(given, list) else [given]
        return parts

    def fields(self, name: str) -> dict[str, str] | None:
        """What `parts` was given to make a name, or None if the name is of another kind."""
        pieces = Formatter().parse(self.template)
        pattern = "".join(re.escape(text) + (FIELDS[f] if f else "") for text, f, _, _ in pieces)
        found = re.fullmatch(pattern, name, re.DOTALL)
        return found.groupdict() if found else None


RULE_SLOT = "rule"
"""The slot whose features belong to an occurrence as a whole."""
ALWAYS = "always"
"""The feature that every occurrence has. Its weight is the bias."""
WRITES = FeatureKind("writes {value}", "{x} writes {value}")

OF_ONE = (
    OUTGOING_TOWARDS := FeatureKind(
        "->{edge} {direction}", "{x} has the {type} edge {label} to the {side}"
    ),
    INCOMING_FROM := FeatureKind(
        "<-{edge} {direction}", "{x} has the {type} edge {label} from the {side}"
    ),
    TARGET_HAS := FeatureKind(
        "->{edge} {attribute}={value}",
        "{x} has the {type} edge {label} to a node with {attribute}={value}",
    ),
    SOURCE_HAS := FeatureKind(
        "<-{edge} {attribute}={value}",
        "{x} has the {type} edge {label} from a node with {attribute}={value}",
    ),
    OUTGOING := FeatureKind("->{edge}", "{x} has the outgoing {type} edge {label}"),
    INCOMING := FeatureKind("<-{edge}", "{x} has the incoming {type} edge {label}"),
    PREVIOUS_HAS := FeatureKind(
        "previous {attribute}={value}", "the word before {x} has {attribute}={value}"
    ),
    NEXT_HAS := FeatureKind(
        "next {attribute}={value}", "the word after {x} has {attribute}={value}"
    ),
    END_HAS := FeatureKind(
        "{end} {attribute}={value}", "the {end} word of {x} has {attribute}={value}"
    ),
    SISTER_HAS := FeatureKind(
        "{side} sister {attribute}={value}", "the {side} sister of {x} has {attribute}={value}"
    ),
    NO_SISTER := FeatureKind("no {side} sister", "{x} has no {side} sister"),
    HAS := FeatureKind("{attribute}={value}", "{x} has {attribute}={value}"),
)
"""The features of a node or an edge. A name is of the first kind that fits it."""

OF_TWO = (
    ORDER := FeatureKind("{direction}", "{y} is {side} of {x}"),
    DISTANCE := FeatureKind("{direction} by {value}", "{y} is {side} of {x}, at distance {value}"),
    EDGE_TO := FeatureKind("->{edge}", "{x} has the {type} edge {label} to {y}"),
    EDGE_FROM := FeatureKind("<-{edge}", "{y} has the {type} edge {label} to {x}"),
    BETWEEN_FROM_FIRST := FeatureKind(
        "between first {edge}", "{x} has the {type} edge {label} to a word between it and {y}"
    ),
    BETWEEN_FROM_SECOND := FeatureKind(
        "between second {edge}", "{y} has the {type} edge {label} to a word between it and {x}"
    ),
    BETWEEN_FROM_OUTSIDE := FeatureKind(
        "between outside {edge}", "the {type} edge {label} enters the stretch between {x} and {y}"
    ),
    BEYOND_FROM_FIRST := FeatureKind(
        "beyond first {edge}", "{x} has the {type} edge {label} to a word beyond {y}"
    ),
    BEYOND_FROM_SECOND := FeatureKind(
        "beyond second {edge}", "{y} has the {type} edge {label} to a word beyond {x}"
    ),
    PATH_TOP := FeatureKind(
        "way turns at {value}", "the lowest phrase over {x} and {y} is {value}"
    ),
    PATH_FROM_FIRST := FeatureKind(
        "way from first passes {phrase} {times}",
        "the way up from {x} to {y} passes {phrase} {times} or more times",
    ),
    PATH_FROM_SECOND := FeatureKind(
        "way from second passes {phrase} {times}",
        "the way up from {y} to {x} passes {phrase} {times} or more times",
    ),
    PATH := FeatureKind(
        "way {phrase} : {steps} : {other_steps}",
        "{x} and {y} hang from {phrase} by [{steps}] and [{other_steps}]",
    ),
    SAME := FeatureKind("same {attribute}", "{x} and {y} have the same {attribute}"),
    BOTH_HAVE := FeatureKind(
        "{attribute}={value} and {other}",
        "{x} has {attribute}={value} and {y} has {attribute}={other}",
    ),
)
"""The features of a pair of nodes. A name is of the first kind that fits it."""

INVERSE = "inverse "
"""Marks a declared feature that holds of a pair in the other order."""
QUANTITY = re.compile(
    r"(?:number|dimension (?P<dimension>\d+) of (?P<width>\d+)) (?P<name>.*)", re.S
)
"""The name of a declared feature that is a number, or one dimension of a vector."""
AND = " and "
"""Stands between two variables in the name of their slot."""


def declared_parts(name: str, values: Sequence[Ids], inverse: bool = False) -> list[NamePart]:
    """The parts of the name of a feature that a task declares."""
    parts: list[NamePart] = [INVERSE + name if inverse else name]
    for column in values:
        parts += ["=", column]
    return parts


def quantity_prefixes(width: int) -> list[str]:
    """How the names of a number, or of the dimensions of a vector, begin."""
    return ["number "] if width == 1 else [f"dimension {n} of {width} " for n in range(width)]


def is_declared(name: str, declared: Collection[str]) -> bool:
    """Whether a stored feature is one of those that the task declares under these names."""
    name = quantity["name"] if (quantity := QUANTITY.fullmatch(name)) else name
    return name.removeprefix(INVERSE).partition("=")[0] in declared


def in_words(
    slot: str,
    name: str,
    declared: Collection[str] = (),
    shown: Callable[[str], str] | None = None,
) -> str:
    """A stored feature in words. `declared` has the names of the task's own features, and `shown`
    gives what stands for a variable, or for the rule. With `shown`, which is for one occurrence,
    all the dimensions of a vector have the same words, so that what they add can be summed.

    >>> in_words("H and D", "leftward by 2")
    'D is left of H, at distance 2'
    >>> in_words("H and D", "inverse path=obj", declared=["path"])
    'path(D, H, obj)'
    >>> in_words("D", "dimension 7 of 50 meaning", declared=["meaning"])
    'dimension 7 of the vector meaning(D)'
    """
    owners = [(shown or _as_in_the_rule)(owner) for owner in slot.split(AND)]
    if (slot, name) == (RULE_SLOT, ALWAYS):
        return f"{owners[0]} as such"
    if is_declared(name, declared) and (quantity := QUANTITY.fullmatch(name)):
        words = in_words(slot, quantity["name"], declared, shown)
        if not quantity["width"]:
            return f"the number {words}"
        return f"dimension {quantity['dimension']} of " * (not shown) + f"the vector {words}"
    if is_declared(name, declared):
        head, *values = name.removeprefix(INVERSE).split("=", 1)
        owners = owners[::-1] if name.startswith(INVERSE) else owners
        return f"{head}({', '.join([*owners, *values])})"
    kinds = (WRITES,) if slot == RULE_SLOT else OF_TWO if len(owners) == 2 else OF_ONE
    for kind in kinds:
        if (fields := kind.fields(name)) is not None:
            return kind.wording.format(**fields, x=owners[0], y=owners[-1])
    return f"{slot}: {name}"


def _as_in_the_rule(owner: str) -> str:
    return "the rule" if owner == RULE_SLOT else owner


_VARIANTS = (
    (re.compile(r"\b(the|outgoing|incoming) \S+ edge "), r"\1 edge "),
    (re.compile(r"\b(has|with|same) \S+ label\b"), r"\1 label"),
    (re.compile(r"\b(has|with|same) form\b"), r"\1 lemma"),
)


def gist(words: str) -> str:
    """A feature's words, less what tells it from its copy in another layer, or for the lemma.

    >>> gist("H has the before edge obj to D") == gist("H has the dep edge obj to D")
    True
    >>> gist("D has form=of") == gist("D has lemma=of") != gist("D has lemma=in")
    True
    """
    for variant, plain in _VARIANTS:
        words = variant.sub(plain, words)
    return words
