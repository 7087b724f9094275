"""Groups predicates that depend on each other, and refuses recursion through negation."""

from collections.abc import Collection, Iterator

from logicgraph.language.core import Body, Call, Compare, Nested, Or, Predicate, atoms


def called(body: Body) -> Iterator[Predicate]:
    """The predicates that the body calls directly, in nested atoms too."""
    return (atom.predicate for atom in atoms(body) if isinstance(atom, Call))


def dependencies(body: Body) -> list[Predicate]:
    """Every predicate that the body calls, directly or not."""
    found = dict.fromkeys(called(body))
    waiting = list(found)
    while waiting:
        for clause in waiting.pop().clauses:
            new = [p for p in dict.fromkeys(called(clause.body)) if p not in found]
            found |= dict.fromkeys(new)
            waiting += new
    return list(found)


def choices(body: Body) -> list[Predicate]:
    """The `maybe`s on which the body depends."""
    return [predicate for predicate in dependencies(body) if predicate.search]


def stratify(predicates: Collection[Predicate]) -> None:
    """Set each predicate's `stratum` and `in_graph`, and refuse recursion through negation."""
    below = {p: dependencies(tuple(atom for c in p.clauses for atom in c.body)) for p in predicates}
    reaches = {predicate: set(others) for predicate, others in below.items()}
    for predicate, others in below.items():
        mutual = {other for other in others if predicate in reaches.get(other, ())}
        predicate.stratum = tuple(p for p in predicates if p in mutual) or (predicate,)
        predicate.in_graph = any(member.search for member in [predicate, *others]) or any(
            not isinstance(atom, Call | Compare | Nested)
            for member in [predicate, *others]
            for clause in member.clauses
            for atom in atoms(clause.body)
        )
        for clause in predicate.clauses:
            for other in _must_be_complete(clause.body):
                if other in mutual:
                    through = "itself" if other is predicate else f"itself, by way of {other},"
                    raise clause.syntax.parts[0].error(
                        f"unstratified negation: {predicate} depends on {through} "
                        "inside not, optional or an aggregate"
                    )


def _must_be_complete(body: Body) -> Iterator[Predicate]:
    """The predicates that the body calls inside `not`, `optional` or an aggregate."""
    for atom in body:
        if isinstance(atom, Nested):
            for inner in atom.bodies:
                yield from _must_be_complete(inner) if isinstance(atom, Or) else called(inner)
