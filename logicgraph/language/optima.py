"""Predicates that keep only the least, or the greatest, value for each key.

    dist(B, min(D)) :- …                   dist(B, D) :- city(B), D = min(N) { step(B, N) }.

Inside a recursion the two mean the same. The aggregate is replaced by its body, and the engine
keeps the best row for each key as it goes. A predicate such as `step` has all its rows if someone
asks, so the recursion runs on a copy of it that keeps only the best.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from logicgraph.language import core
from logicgraph.language.core import (
    Aggregate,
    Atom,
    Body,
    Call,
    Compare,
    Optimum,
    Or,
    Predicate,
    Query,
    Variable,
)
from logicgraph.language.monotony import Flow
from logicgraph.language.sorts import signature
from logicgraph.language.strata import called
from logicgraph.language.syntax import Syntax

FUNCTIONS = ("min", "max")


def head_arguments(predicate: Predicate, head: Syntax) -> tuple[Syntax, ...]:
    """The arguments of a head. One like `min(D)` is `D`, and sets the predicate's `optimum`."""
    arguments = list(head.parts[1:])
    for place, argument in enumerate(arguments):
        if argument.kind == "call" and signature(argument) in (("min", 1), ("max", 1)):
            optimum = Optimum(argument.parts[0].text, place)
            if predicate.search:
                raise argument.error(f"{optimum.function} cannot stand in the head of a maybe")
            if predicate.optimum not in (None, optimum):
                raise argument.error(f"{predicate} can have one min or max, always in one place")
            predicate.optimum, arguments[place] = optimum, argument.parts[1]
    return tuple(arguments)


def settle_optima(predicates: Collection[Predicate]) -> list[Predicate]:
    """Rewrite the stratified predicates that use `min` or `max` so. Returns those that it adds."""
    added = []
    for stratum in dict.fromkeys(predicate.stratum for predicate in predicates):
        if any(other in stratum for p in stratum for c in p.clauses for other in called(c.body)):
            added += _Recursion(stratum).settle()
        elif stratum[0].optimum:
            added.append(_aggregate_candidates(stratum[0], stratum[0].optimum))
    return added


def _aggregate_candidates(predicate: Predicate, optimum: Optimum) -> Predicate:
    """Define a predicate that is not recursive by a plain aggregate, over a copy that has all."""
    candidates = replace(predicate, optimum=None)
    keys = [f"_{place}" for place in range(len(predicate.sorts))]
    best = keys.pop(optimum.place)

    def arguments(value: Variable) -> tuple[Variable, ...]:
        return (*keys[: optimum.place], value, *keys[optimum.place :])

    rival = Call(candidates, arguments("Value"))
    aggregate = Aggregate(
        ((rival,),), frozenset(keys), frozenset([best]), optimum.function, "Value", ("Value",)
    )
    each_key = Or(((Call(candidates, arguments("_any")),),), frozenset(), frozenset(keys))
    clause = Query((each_key, aggregate), arguments(best), predicate.sorts, predicate.syntax)
    predicate.facts, predicate.clauses, predicate.optimum = [], [clause], None
    return candidates


class _Recursion:
    """One recursive stratum. Its *costs* are the values that come from a `min` or a `max`."""

    def __init__(self, stratum: Sequence[Predicate]) -> None:
        self._stratum = stratum
        self._functions = {p.optimum.function for p in stratum if p.optimum}
        self._results: dict[Query, set[Variable]] = {}
        """For each clause, the results of the aggregates that have been replaced."""

    def settle(self) -> list[Predicate]:
        """Rewrite the stratum if it has costs, and return the copies that it then runs on."""
        clauses = {p: list(map(self._unnested, p.clauses)) for p in self._stratum}
        if not self._functions:
            return []
        function, *others = self._functions
        for member in self._stratum:
            head = member.syntax.parts[0]
            if others:
                raise head.error(f"the recursion of {member} mixes min and max")
            if member.search:
                raise head.error(f"a maybe cannot be recursive through {function}")
        places = self._places(function, clauses)
        copies = {
            member: replace(member)
            for member in places
            if not member.optimum and not any(self._results[c] for c in clauses[member])
        }
        for member in self._stratum:
            running = copies.get(member, member)
            running.optimum = Optimum(function, places[member]) if member in places else None
            flows = (Flow(function, places, c, self._results[c]) for c in clauses[member])
            running.clauses = [
                replace(flow.clause, body=_calling(flow.guarded, copies)) for flow in flows
            ]
        return list(copies.values())

    def _places(
        self, function: str, clauses: Mapping[Predicate, list[Query]]
    ) -> dict[Predicate, int]:
        """For each predicate that has a cost, its place among the arguments."""
        places = {p: p.optimum.place for p in self._stratum if p.optimum}
        known = -1
        while known < (known := len(places)):
            for member, clause in ((p, clause) for p in clauses for clause in clauses[p]):
                for place in Flow(function, places, clause, self._results[clause]).in_head:
                    if places.setdefault(member, place) != place:
                        raise clause.syntax.parts[0].error(
                            f"two arguments of {member} depend on the {function} of its recursion",
                            "keep one there, and compute the other in a predicate of its own",
                        )
        return places

    def _unnested(self, clause: Query) -> Query:
        results: set[Variable] = set()
        clause = replace(clause, body=tuple(self._unnested_atoms(clause.body, results)))
        self._results[clause] = results
        return clause

    def _unnested_atoms(self, body: Body, results: set[Variable]) -> Iterator[Atom]:
        """The atoms, where each recursive `min` or `max` gives all its numbers."""
        for atom in body:
            if isinstance(atom, Or):
                branches = (tuple(self._unnested_atoms(b, results)) for b in atom.bodies)
                yield replace(atom, bodies=tuple(branches))
            elif (
                isinstance(atom, Aggregate)
                and atom.function in FUNCTIONS
                and not core.gathering_of(atom)
                and any(other in self._stratum for other in called(atom.bodies[0]))
            ):
                (result,) = atom.gives
                self._functions.add(atom.function)
                results.add(result)
                number = Compare("=", result, atom.value, atom.gives)
                inner = (*self._unnested_atoms(atom.bodies[0], results), number)
                # An `or` of one branch keeps its names to itself, and may bind the key.
                yield Or((inner,), frozenset(), core.variables(atom))
            else:
                yield atom


def _calling(body: Body, copies: Mapping[Predicate, Predicate]) -> Body:
    """The body with calls of the copies in place of their originals."""

    def changed(atom: Atom) -> Atom:
        if isinstance(atom, Call):
            return replace(atom, predicate=copies.get(atom.predicate, atom.predicate))
        if isinstance(atom, core.Nested):
            return replace(atom, bodies=tuple(_calling(inner, copies) for inner in atom.bodies))
        return atom

    return tuple(map(changed, body))
