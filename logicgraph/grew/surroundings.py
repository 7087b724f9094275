"""The rules before and after those of a grammar, for what Grew does as it reads and writes."""

from collections.abc import Iterable

from logicgraph.grew.features import FORMS, IN_MISC, Features, Test
from logicgraph.grew.writing import INDENT, brackets, either, filled, punctuated
from logicgraph.language.quoting import attribute

BEFORE = {
    "wordform": """\
% Grew gives each word a wordform, which is its form unless MISC has another.
rule read-wordform: W[!misc.wordform] => W.misc.wordform = W.form.""",
    "textform": """\
% Grew gives the form of a multiword token to its first word as a textform, and "_" to the others.
rule read-textform: W[] => W.misc.textform = W.form.
rule read-token: T[type=token] -[type=member]-> W => W.misc.textform = T.form.
rule read-token-rest: T -[type=member]-> V < W, T -[type=member]-> W => W.misc.textform = "_".""",
}
AFTER = {
    "wordform": """\
% A wordform is written only where it is not the form.
rule write-wordform: W[], W.misc.wordform = W.form => unset W.misc.wordform.""",
    "textform": """\
% The multiword tokens are made from the textforms.
textform_run(A, B) :- A[misc.textform!="_"] < B[misc.textform="_"].
textform_run(A, C) :- textform_run(A, B), B < C[misc.textform="_"].
textform_token(A, B) :- textform_run(A, B), not B < _[misc.textform="_"].
rule write-no-token:
    T[type=token],
    not { textform_token(A, B), T -[type=member]-> A, T -[type=member]-> B,
        count { T -[type=member]-> _ } = distance(A, B) + 1 }
 => delete T.
rule write-token:
    T[type=token] -[type=member]-> A, textform_token(A, _)
 => T.form = A.misc.textform.
rule write-new-token:
    textform_token(A, B), not _ -[type=member]-> A
 => wrap A to B in T[type=token, form="{A.misc.textform}"].
rule write-textform:
    W[misc.textform=*], optional { T[type=token] -[type=member]-> W }
 => unset W.misc.textform, try T.form = T.form.""",
}


def before(features: Features) -> list[list[str]]:
    """Paragraphs of rules that put the grammar's features where its rules look for them."""
    paragraphs = [BEFORE[name].split("\n") for name in FORMS if name in features.used]
    columns = ("FEATS", "MISC") if features.has_misc else ("MISC", "FEATS")
    moves = [
        (old, new)
        for name, new in sorted(features.used.items())
        if (old := features.elsewhere(name))
    ]
    if moves:
        actions = [
            action
            for old, new in ((attribute("X", name) for name in move) for move in moves)
            for action in (f"try {new} = {old}", f"unset {old}")
        ]
        comment = (
            f"% Grew also finds these features in {columns[0]}, and writes them to {columns[1]}."
        )
        paragraphs.append(
            [comment, *_rule("read-features", [], [old for old, _ in moves], actions)]
        )
    return paragraphs


def after(features: Features, on_root: Iterable[str]) -> list[list[str]]:
    """Paragraphs of rules that take away what Grew does not write."""
    paragraphs = []
    hidden = [a for name, a in features.used.items() if name[0] == "_" and IN_MISC not in name]
    for name, comment, items, attributes in (
        ("write-root", "The features of the root", ["type=root"], sorted(on_root)),
        ("write-features", "Features whose names begin with _", [], hidden),
    ):
        if attributes:
            actions = [f"unset {attribute('X', name)}" for name in attributes]
            paragraphs.append(
                [f"% {comment} are not written.", *_rule(name, items, attributes, actions)]
            )
    return paragraphs + [AFTER[name].split("\n") for name in FORMS if name in features.used]


def _rule(name: str, items: list[str], attributes: list[str], actions: list[str]) -> list[str]:
    """A rule for each node X that passes the tests of the items, and has one of the attributes."""
    options = [["X" + brackets([*items, Test(a, "present").item(a)])] for a in attributes]
    return [
        f"rule {name}:",
        *filled(either(options), INDENT, INDENT),
        *filled(punctuated(actions, "."), " => ", INDENT),
    ]
