"""The bounds of a `maybe`, and the `forbid`s that constrain one."""

from collections.abc import Iterator, Sequence

from logicgraph.language.core import Bound, ChoiceProblem
from logicgraph.language.rules import Named
from logicgraph.language.strata import choices
from logicgraph.language.syntax import Syntax

LARGEST_BOUND = 1_000_000


def bounds(syntax: Syntax, arguments: Sequence[Syntax]) -> Iterator[Bound]:
    """The bounds of a `maybe`, such as `at most one per X`. `arguments` are those of its head."""
    names = [argument.text if argument.kind == "VARIABLE" else "" for argument in arguments]
    for how, amount, key in (bound.parts for bound in syntax.parts):
        text = "1" if amount.kind == "ONE" else amount.text
        if "." in text or float(text) > LARGEST_BOUND:
            raise amount.error(f"expected a whole number up to {LARGEST_BOUND:,}")
        for name in key.parts:
            if name.text not in names:
                raise name.error(f"{name.text} is not an argument of the head")
        yield Bound(
            0 if how.kind == "MOST" else int(text),
            None if how.kind == "LEAST" else int(text),
            tuple(names.index(name.text) for name in key.parts),
        )


def gather_constraints(forbids: list[Named], search: ChoiceProblem) -> list[Named]:
    """Move the forbids that depend on a choice into the search, and return the others."""
    constraining = [forbid for forbid in forbids if search.choices and choices(forbid.query.body)]
    search.constraints += [forbid.query for forbid in constraining]
    return [forbid for forbid in forbids if forbid not in constraining]
