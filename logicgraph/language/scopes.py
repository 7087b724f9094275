"""Closes a lowered body: gives each variable its scope, and adds the implicit conditions.

These say that two named nodes differ, and that a node which no arrow touches is a word or a phrase.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from typing import Any

from logicgraph.language.core import (
    PRESENT,
    Aggregate,
    Atom,
    Body,
    Call,
    Compare,
    Distinct,
    Edge,
    Expression,
    Has,
    Nested,
    Node,
    Not,
    Optional,
    Or,
    Reach,
    ValueTest,
    Variable,
    Variables,
    variables,
    variables_in,
)
from logicgraph.language.syntax import Syntax

WORD_OR_PHRASE = ValueTest(("word", "phrase"))


@dataclass
class NestedDraft:
    """A nested atom before it is closed, while the scopes of its variables are not known."""

    kind: str
    """`negation`, `disjunction`, `optional`, or the name of an aggregate."""
    drafts: list["Draft"]
    syntax: Syntax
    result: Variable = ""
    value: Expression = ""
    is_corpus_wide: bool = False
    finish: Callable[[Nested], Nested] | None = None
    """What is left to do with the closed atom."""

    @property
    def exports(self) -> bool:
        """Whether the body around it sees the variables that it binds."""
        return self.kind in ("disjunction", "optional")

    def names(self) -> Variables:
        return variables_in(self.value).union(*(draft.names() for draft in self.drafts)) - {""}

    def visible(self) -> Variables:
        return Variables().union(*(draft.visible() for draft in self.drafts if self.exports))

    def always_binds(self) -> Variables:
        if self.kind == "disjunction":
            return Variables.intersection(*(draft.always_binds() for draft in self.drafts))
        return Variables([self.result] if self.result else [])


@dataclass
class Draft:
    """A body before it is closed: its atoms, and notes on how its variables were written."""

    atoms: list[Atom] = field(default_factory=list)
    parts: list[NestedDraft] = field(default_factory=list)
    drawn: set[Variable] = field(default_factory=set)
    """The named nodes that are written in graph notation."""
    floating: set[Variable] = field(default_factory=set)
    """The nodes in brackets or order tests."""
    untested: set[Variable] = field(default_factory=set)
    """The names that are written with empty brackets."""
    typed: set[Variable] = field(default_factory=set)
    """The objects whose `type` is tested."""
    connected: set[Variable] = field(default_factory=set)
    """The objects in arrows, plain atoms and calls."""
    anonymous: set[Variable] = field(default_factory=set)
    may_coincide: set[Variables] = field(default_factory=set)
    """The pairs that are written `A ?= B`."""

    @property
    def linked(self) -> set[Variable]:
        """The objects in arrows and calls, which may be any node. `attr` and `meta` only read."""
        links = (atom for atom in self.atoms if isinstance(atom, Edge | Node | Reach | Call))
        return set[Variable]().union(*map(variables, links))

    def names(self) -> Variables:
        """Every variable that occurs in the body, at any depth."""
        outermost = self.floating.union(*map(variables, self.atoms))
        return Variables(outermost).union(*(part.names() for part in self.parts))

    def visible(self) -> Variables:
        """The names that the body may bind."""
        return self.always_binds().union(*(part.visible() for part in self.parts))

    def always_binds(self) -> Variables:
        """The names that have a value in every answer of the body."""
        optional = Variables().union(
            *(part.visible() for part in self.parts if part.kind == "optional")
        )
        names = self.floating.union(*(part.always_binds() for part in self.parts))
        for atom in self.atoms:
            names |= atom.assignable - optional if isinstance(atom, Compare) else variables(atom)
        return Variables(names)

    def held_to_nodes(self) -> set[Variable]:
        """The names in brackets that `attr` or a call would else bind to edges too.

        A name with tests may be an edge if a call binds it, or its `type` is tested.
        """
        names = (self.floating & self.connected) - self.typed
        for atom in self.atoms:
            if isinstance(atom, Edge | Node | Reach):
                names -= variables(atom)
            elif isinstance(atom, Call):
                names -= variables(atom) - self.untested
        return names

    def with_branches(self, kind: str) -> set[Any]:
        """One of the sets above, with what any branch of a disjunction adds to it."""
        branches = [d for part in self.parts if part.kind == "disjunction" for d in part.drafts]
        return set(getattr(self, kind)).union(*(draft.with_branches(kind) for draft in branches))

    def drawn_if_bound(self, bound: Variables) -> set[Variable]:
        """`drawn`, and what a disjunction draws in every branch where it has a value."""
        names = set(self.drawn)
        for part in self.parts:
            if part.kind == "disjunction":
                given = (bound | self.always_binds()) - part.always_binds()
                plain = ((d.visible() | given) - d.drawn_if_bound(given) for d in part.drafts)
                names |= part.visible().difference(*plain)
        return names


@dataclass(frozen=True)
class Outside:
    """What the enclosing bodies have settled."""

    bound: Variables = frozenset()
    drawn: Variables = frozenset()
    connected: Variables = frozenset()
    may_coincide: frozenset[Variables] = frozenset()
    is_branch: bool = False
    counted: Variables = frozenset()
    """The `_`s by which an aggregate tells its matches apart."""


def close(draft: Draft, outside: Outside = Outside()) -> Body:
    """The body of a draft, with its implicit conditions and its nested atoms."""
    # What is firm has a value in every answer. The rest of the scope may be left unbound.
    firm = outside.bound | draft.always_binds()
    scope = firm | draft.visible()
    _refuse_rivals(draft, firm)
    drawn = Variables(draft.drawn_if_bound(outside.bound))
    connected = outside.connected | draft.with_branches("connected") | draft.with_branches("typed")
    may_coincide = outside.may_coincide | draft.with_branches("may_coincide")

    body = [
        replace(atom, assignable=atom.assignable & firm) if isinstance(atom, Compare) else atom
        for atom in draft.atoms
    ]
    for name in sorted(draft.floating - outside.bound - draft.connected):
        body.append(Node(name) if name in connected else Has(name, "type", WORD_OR_PHRASE))
    any_node = outside.connected | draft.with_branches("typed") | draft.with_branches("linked")
    for name in sorted(draft.held_to_nodes() - outside.bound):
        body.append(Node(name) if name in any_node else Has(name, "type", WORD_OR_PHRASE))
    for name in sorted((draft.floating & outside.bound).difference(*map(variables, body))):
        body.append(Has(name, "type", PRESENT))  # fails where an optional part left it unbound
    newly_drawn = drawn - outside.drawn if outside.is_branch else drawn - outside.bound
    pairs = {
        Variables(pair) for pair in [*combinations(drawn, 2), *product(newly_drawn, outside.drawn)]
    }
    body += [
        Distinct(*pair)
        for pair in sorted(map(sorted, pairs - may_coincide))
        if len(pair) == 2 and not outside.drawn.issuperset(pair)
    ]

    for part in draft.parts:
        inside = Outside(
            firm if part.exports else scope,
            (outside.drawn | drawn) & (firm if part.exports else scope),
            connected if part.kind == "disjunction" else Variables(),
            may_coincide | pairs,  # which are told apart here already
            part.exports,
            outside.counted,
        )
        supplied = part.always_binds() - outside.bound - draft.connected
        atom = _close_part(part, replace(inside, bound=inside.bound - supplied))
        body.append(part.finish(atom) if part.finish else atom)
    return tuple(body)


def _refuse_rivals(draft: Draft, firm: Variables) -> None:
    """Refuse a variable that two nested atoms may each bind, or leave unbound."""
    for first, second in combinations(draft.parts, 2):
        for name in sorted((first.visible() & second.visible()) - firm):
            raise second.syntax.error(
                f"{name} may be left unbound by two separate parts",
                "put one part inside the other, or use two names",
            )


def _close_part(part: NestedDraft, outside: Outside) -> Nested:
    """The nested atom, with the variables that it needs from outside and those that it gives."""
    if part.is_corpus_wide:  # its nodes are not those of this graph
        outside = Outside(outside.bound)
    if part.result:
        outside = replace(outside, counted=Variables(part.drafts[0].with_branches("anonymous")))
    bodies = tuple(close(draft, outside) for draft in part.drafts)
    used = variables_in(part.value).union(*(variables(atom) for body in bodies for atom in body))
    needs = used & outside.bound
    seen = Variables().union(*(draft.visible() for draft in part.drafts)) - needs
    named = Variables(name for name in seen if name in outside.counted or not name.startswith("_"))
    match part.kind:
        case "negation":
            return Not(bodies, needs, Variables())
        case "disjunction":
            return Or(bodies, needs, named)
        case "optional":
            return Optional(bodies, needs, named)
    result = Variables([part.result])
    return Aggregate(bodies, needs, result, part.kind, part.value, tuple(sorted(named)))
