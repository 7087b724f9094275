"""Where nodes and edges stand to each other. For edges, the orders of their ends are listed."""

from collections.abc import Callable, Iterable, Sequence
from itertools import permutations

from logicgraph.grew.scopes import Scope
from logicgraph.grew.writing import either
from logicgraph.language.syntax import Syntax

MIRRORED = {">": "<", ">>": "<<"}


def precedence(clause: Syntax) -> tuple[Syntax, Syntax] | None:
    """The earlier and the later name of a clause such as `X < Y`."""
    match clause:
        case Syntax("relation", [Syntax("ID") as left, sign, Syntax("values", [right])]):
            if "." not in left.text + right.text and sign.text in ("<", "<<", *MIRRORED):
                return (right, left) if sign.text in MIRRORED else (left, right)
    return None


def positions(
    clause: Syntax, right: Syntax, scope: Scope, mention: Callable[[str], str]
) -> list[str]:
    """The conditions for a clause on two names. `mention` writes a node and its tests."""
    left, sign, _ = clause.parts
    operator = MIRRORED.get(sign.text, sign.text)
    left, right = (right, left) if sign.text in MIRRORED else (left, right)
    first, second = (scope.edges.get(side.text) for side in (left, right))
    if first and second and operator in ("<<", "><", "<>"):
        ends = first.source, first.target, second.source, second.target
        return _orders(o for o in permutations(dict.fromkeys(ends)) if _lie(o, ends) == operator)
    if second and not first and operator == "<<":
        order = second.source, scope.node(left), second.target
        return _orders([order, order[::-1]] if len(set(order)) == 3 else [])
    if first or second or operator not in ("<", "<<") or right.kind != "ID":
        raise clause.error(f"{sign.text} cannot stand between {left.text} and {right.text}")
    return [f" {operator} ".join(mention(scope.node(side)) for side in (left, right))]


def _lie(order: Sequence[str], ends: Sequence[str]) -> str:
    """How an edge lies to another if their ends are in this order: apart, under it, or across."""
    (start, end), (other_start, other_end) = (
        sorted(map(order.index, pair)) for pair in (ends[:2], ends[2:])
    )
    if end <= other_start or other_end <= start:
        return "<>"
    if other_start <= start and end <= other_end:
        return "<<"
    return ">>" if start <= other_start and other_end <= end else "><"


def _orders(orders: Iterable[Sequence[str]]) -> list[str]:
    return either([[" << ".join(order)] for order in orders])
