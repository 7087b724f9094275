"""Closes a lowered body: which names are whose, and the conditions that go without saying."""

from dataclasses import dataclass, field, replace
from itertools import combinations, product
from typing import Any

from logicgraph.language.core import (
    PRESENT,
    Aggregate,
    Atom,
    Body,
    Compare,
    Distinct,
    Expression,
    Has,
    Node,
    Not,
    Optional,
    Or,
    ValueTest,
    Variable,
    variables,
    variables_in,
)
from logicgraph.language.syntax import Syntax

Names = frozenset[Variable]
WORD_OR_PHRASE = ValueTest(("word", "phrase"))


@dataclass
class Part:
    """A nested atom whose variables are not yet sorted out."""

    kind: str
    """`negation`, `disjunction`, `optional`, or the name of an aggregate."""
    drafts: list["Draft"]
    syntax: Syntax
    result: Variable = ""
    value: Expression = ""

    @property
    def exports(self) -> bool:
        return self.kind in ("disjunction", "optional")

    def names(self) -> Names:
        return variables_in(self.value).union(*(draft.names() for draft in self.drafts)) - {""}

    def visible(self) -> Names:
        return Names().union(*(draft.visible() for draft in self.drafts if self.exports))

    def always_binds(self) -> Names:
        if self.kind == "disjunction":
            return Names.intersection(*(draft.always_binds() for draft in self.drafts))
        return Names([self.result] if self.result else [])


@dataclass
class Draft:
    atoms: list[Atom] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    drawn: set[Variable] = field(default_factory=set)
    """The named nodes that are written in graph notation."""
    floating: set[Variable] = field(default_factory=set)
    """The nodes in brackets or order tests."""
    typed: set[Variable] = field(default_factory=set)
    connected: set[Variable] = field(default_factory=set)
    """The objects in arrows, plain atoms and calls."""
    anonymous: set[Variable] = field(default_factory=set)
    may_coincide: set[Names] = field(default_factory=set)

    def names(self) -> Names:
        own = self.floating.union(*map(variables, self.atoms))
        return Names(own).union(*(part.names() for part in self.parts))

    def visible(self) -> Names:
        """The names that the body may bind."""
        return self.always_binds().union(*(part.visible() for part in self.parts))

    def always_binds(self) -> Names:
        optional = Names().union(
            *(part.visible() for part in self.parts if part.kind == "optional")
        )
        names = self.floating.union(*(part.always_binds() for part in self.parts))
        for atom in self.atoms:
            names |= atom.assignable - optional if isinstance(atom, Compare) else variables(atom)
        return Names(names)

    def with_branches(self, kind: str) -> set[Any]:
        """One of the sets above, with what any branch of a disjunction adds to it."""
        branches = [d for part in self.parts if part.kind == "disjunction" for d in part.drafts]
        return set(getattr(self, kind)).union(*(draft.with_branches(kind) for draft in branches))

    def drawn_if_bound(self, bound: Names) -> set[Variable]:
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

    bound: Names = frozenset()
    drawn: Names = frozenset()
    connected: Names = frozenset()
    may_coincide: frozenset[Names] = frozenset()
    is_branch: bool = False
    counted: Names = frozenset()
    """The `_`s by which an aggregate tells its matches apart."""


def close(draft: Draft, outside: Outside = Outside()) -> Body:
    firm = outside.bound | draft.always_binds()
    scope = firm | draft.visible()
    _refuse_rivals(draft, firm)
    drawn = Names(draft.drawn_if_bound(outside.bound))
    connected = outside.connected | draft.with_branches("connected") | draft.with_branches("typed")
    may_coincide = outside.may_coincide | draft.with_branches("may_coincide")

    body = [
        replace(atom, assignable=atom.assignable & firm) if isinstance(atom, Compare) else atom
        for atom in draft.atoms
    ]
    for name in sorted(draft.floating - outside.bound - draft.connected):
        body.append(Node(name) if name in connected else Has(name, "type", WORD_OR_PHRASE))
    for name in sorted((draft.floating & outside.bound).difference(*map(variables, body))):
        body.append(Has(name, "type", PRESENT))  # fails where an optional part left it unbound
    own = drawn - outside.drawn if outside.is_branch else drawn - outside.bound
    pairs = {Names(pair) for pair in [*combinations(drawn, 2), *product(own, outside.drawn)]}
    body += [
        Distinct(*pair)
        for pair in sorted(map(sorted, pairs - may_coincide))
        if len(pair) == 2 and not outside.drawn.issuperset(pair)
    ]

    for part in draft.parts:
        inside = Outside(
            firm if part.exports else scope,
            (outside.drawn | drawn) & (firm if part.exports else scope),
            connected if part.kind == "disjunction" else Names(),
            may_coincide | pairs,  # which are told apart here already
            part.exports,
            outside.counted,
        )
        supplied = part.always_binds() - outside.bound - draft.connected
        body.append(_close_part(part, replace(inside, bound=inside.bound - supplied)))
    return tuple(body)


def _refuse_rivals(draft: Draft, firm: Names) -> None:
    for first, second in combinations(draft.parts, 2):
        for name in sorted((first.visible() & second.visible()) - firm):
            raise second.syntax.error(
                f"{name} may be left unbound by two separate parts",
                "put one part inside the other, or use two names",
            )


def _close_part(part: Part, outside: Outside) -> Atom:
    if part.result:
        outside = replace(outside, counted=Names(part.drafts[0].with_branches("anonymous")))
    bodies = tuple(close(draft, outside) for draft in part.drafts)
    used = variables_in(part.value).union(*(variables(atom) for body in bodies for atom in body))
    needs = used & outside.bound
    seen = Names().union(*(draft.visible() for draft in part.drafts)) - needs
    named = Names(name for name in seen if name in outside.counted or not name.startswith("_"))
    match part.kind:
        case "negation":
            return Not(bodies, needs, Names())
        case "disjunction":
            return Or(bodies, needs, named)
        case "optional":
            return Optional(bodies, needs, named)
    result = Names([part.result])
    return Aggregate(bodies, needs, result, part.kind, part.value, tuple(sorted(named)))
