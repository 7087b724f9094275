"""Groups predicates that depend on each other, and refuses recursion through negation."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from logicgraph.language.core import Body, Call, Compare, Nested, Or, Predicate, Query, atoms


def called(body: Body) -> Iterator[Predicate]:
    """The predicates that the body calls directly, in nested atoms too."""
    return (atom.predicate for atom in atoms(body) if isinstance(atom, Call))


def dependencies(body: Body, within_graph: bool = False) -> list[Predicate]:
    """Every predicate that the body calls, directly or not; if `within_graph`, not by an `all`."""
    found = dict.fromkeys(called(body))
    waiting = list(found)
    while waiting:
        predicate = waiting.pop()
        for clause in () if within_graph and predicate.gathering else predicate.clauses:
            new = [p for p in dict.fromkeys(called(clause.body)) if p not in found]
            found |= dict.fromkeys(new)
            waiting += new
    return list(found)


def choices(body: Body) -> list[Predicate]:
    """The `maybe`s on which the body depends."""
    return [predicate for predicate in dependencies(body) if predicate.search]


@lru_cache(maxsize=256)  # every search asks
def gathered(query: Query) -> tuple[Predicate, ...]:
    """The tables of `all` that must be there before a query can run in a shard."""
    found = dependencies(query.body, within_graph=True)
    if query.search and any(predicate.search for predicate in found):
        found += dependencies(query.search.body, within_graph=True)
    return tuple(predicate for predicate in dict.fromkeys(found) if predicate.gathering)


def looks_at_graph(body: Body) -> bool:
    """Whether the body may hold in one graph and not in another."""
    below = [p for p in dependencies(body, within_graph=True) if not p.gathering]
    bodies = [body, *(clause.body for predicate in below for clause in predicate.clauses)]
    return any(predicate.search for predicate in below) or any(
        not isinstance(atom, Call | Compare | Nested) for body in bodies for atom in atoms(body)
    )


def stratify(predicates: Collection[Predicate]) -> None:
    """Set each predicate's `stratum` and `in_graph`."""
    bodies = {p: tuple(atom for c in p.clauses for atom in c.body) for p in predicates}
    reaches = {predicate: set(dependencies(body)) for predicate, body in bodies.items()}
    for predicate, others in reaches.items():
        mutual = {other for other in others if predicate in reaches.get(other, ())}
        predicate.stratum = tuple(p for p in predicates if p in mutual) or (predicate,)
        predicate.in_graph = bool(predicate.search) or looks_at_graph(bodies[predicate])


def refuse_unstratified(predicates: Collection[Predicate]) -> None:
    """Refuse a predicate that must be complete before it can be computed."""
    for predicate in predicates:
        for clause in predicate.clauses:
            for other in _must_be_complete(clause.body):
                if other in predicate.stratum:
                    through = "itself" if other is predicate else f"itself, by way of {other},"
                    raise clause.syntax.parts[0].error(
                        f"unstratified negation: {predicate} depends on {through} "
                        "inside not, optional or an aggregate",
                        "only min and max, without all, can stand inside a recursion",
                    )


def _must_be_complete(body: Body) -> Iterator[Predicate]:
    """The predicates that the body calls inside `not`, `optional` or an aggregate."""
    for atom in body:
        if isinstance(atom, Or):
            for branch in atom.bodies:
                yield from _must_be_complete(branch)
        elif isinstance(atom, Nested):
            for predicate in called(atom.bodies[0]):
                yield from dependencies(predicate.clauses[0].body) if predicate.gathering else ()
                yield predicate
