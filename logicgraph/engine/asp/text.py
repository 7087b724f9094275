"""Flat clauses in clingo's language."""

import re
from collections.abc import Callable, Iterable, Iterator

from logicgraph.engine.answers import GRAPH
from logicgraph.engine.flat.clauses import (
    Compute,
    Condition,
    Holds,
    Literal,
    Relation,
    Term,
    Test,
    Total,
    Unless,
)
from logicgraph.engine.flat.translation import FlatProgram
from logicgraph.language.core import Apply, Bound, Constant, Expression, Predicate, Variable
from logicgraph.language.externals import Callee


class AspWriter:
    """Writes a flat program as ASP. `constant` says how a value is written.

    clingo computes only with integers, so values come from `@value` and `@holds`.
    """

    def __init__(self, constant: Callable[[str | None], object]) -> None:
        self._constant = constant
        self.recursions: list[Predicate] = []
        """What the second argument of `@value` stands for."""
        self.callees: list[Callee] = []
        """The calls of the caller's functions, which only this process can make."""

    def program(self, flat: FlatProgram) -> Iterator[str]:
        """The rules of all relations. Those of a `maybe` define its candidates, `name'may`."""
        maybes = {
            relation: predicate
            for predicate, relation in flat.predicates.items()
            if predicate.search and not relation.table
        }
        for relation in flat.relations():
            if relation in maybes:
                yield from self._definition(relation, f"{relation.name}'may")
                yield from _choice(relation, maybes[relation].bounds)
            else:
                yield from self._definition(relation, relation.name)

    def _definition(self, relation: Relation, name: str) -> Iterator[str]:
        for fact in relation.facts:
            yield f"{self.atom(name, fact.terms)}."
        for clause in relation.clauses:
            head = self.atom(name, clause.head.terms)
            yield rule(head, *map(self.condition, clause.body))
        if relation.total:
            yield from self._total(relation.name, relation.total)

    def atom(self, name: str, terms: Iterable[Term]) -> str:
        return atom(name, *map(self.term, terms))

    def term(self, term: Term | Expression) -> str:
        match term:
            case Variable():
                return _variable(term)
            case Apply(function, arguments):
                self.callees += [function] if isinstance(function, Callee) else []
                return f'("{Callee.tag(function)}",{",".join(map(self.term, arguments))})'
        return str(self._constant(term.text if isinstance(term, Constant) else None))

    def condition(self, condition: Condition) -> str:
        match condition:
            case Literal(relation, terms, negated):
                return ("not " if negated else "") + self.atom(relation.name, terms)
            case Test(operator, left, right):
                return f"{self.term(left)} {operator} {self.term(right)}"
            case Holds(expression):
                return f"@holds({self.term(expression)}) = 1"
            case Unless(_, body):  # written so, the grounder decides it and can end a recursion
                return f"#count {{ 1 : {', '.join(map(self.condition, body))} }} = 0"
            case Compute(result, expression, recursion):
                arguments = [self.term(expression)]
                if recursion:
                    if recursion not in self.recursions:
                        self.recursions.append(recursion)
                    arguments.append(str(self.recursions.index(recursion)))
                return f"{self.term(result)} = {atom('@value', *arguments)}"

    def _total(self, name: str, total: Total) -> Iterator[str]:
        """The rules for a `count`, a `sum` or a `concat`."""
        keys = [f"K{place}" for place in range(len(total.keys.terms))]
        rest = [f"R{place}" for place in range(len(total.rows.terms) - len(keys))]
        each_key = atom(total.keys.relation.name, *keys)
        row = atom(total.rows.relation.name, *keys, *rest)
        if total.function == "count":
            count = f"N = #count {{ {','.join(rest) or 1} : {row} }}"
            yield rule(atom(name, *keys, "V"), each_key, count, 'V = @value(("integer",N))')
            return

        def part(suffix: str, *terms: str) -> str:
            return atom(f"{name}'{suffix}", *keys, *terms)

        if total.function == "concat":
            yield from self._concat(total, part, rest)
            yield rule(
                atom(name, *keys, "T"), part("upto", "P", "T"), f"not {part('place', '_', 'P')}"
            )
            return

        # A number need not be an integer, so the distinct ones are added up in turn: each
        # `number` occurs so many `times` and has a `place`, and `upto` is the sum before a place.
        number, zero = rest[-1], self._constant("0")
        times = f"N = #count {{ {','.join(rest)} : {row} }}"
        before = f"P = #count {{ W : {part('number', 'W')}, W < V }}"
        add = 'T = @value(("exact",("+",S,("*",V,("integer",N)))))'
        yield rule(part("number", number), row)
        yield rule(part("times", number, "N"), part("number", number), times)
        yield rule(part("place", "V", "P"), part("number", "V"), before)
        yield rule(part("upto", "0", str(zero)), each_key)
        upto = part("upto", "P", "S")
        following = part("place", "V", "P"), part("times", "V", "N")
        yield rule(part("upto", "P+1", "T"), upto, *following, add)
        last = f"not {part('place', '_', 'P')}"
        yield rule(atom(name, *keys, "T"), upto, last, f'T = @value(("+",S,{zero}))')

    def _concat(self, total: Total, part: Callable[..., str], rest: list[str]) -> Iterator[str]:
        """The rules that give each row's text a `place`, and join those `upto` each place."""
        keys = [f"K{place}" for place in range(len(total.keys.terms))]
        rivals = [f"{term}'" for term in rest]
        row, rival = (atom(total.rows.relation.name, *keys, *terms) for terms in (rest, rivals))
        this, other = ("(0," + ",".join([*t[: total.ordered], "0"]) + ")" for t in (rest, rivals))
        whole = f"(0,{','.join(rivals)}) < (0,{','.join(rest)})"
        earlier = (
            f"{other} < {this}",
            f'{other} = {this}, @holds(("before",{rivals[-1]},{rest[-1]})) = 1',
            f"{other} = {this}, {rivals[-1]} = {rest[-1]}, {whole}",
        )
        counted = "; ".join(f"{','.join(rivals)} : {rival}, {way}" for way in earlier)
        yield rule(part("place", rest[-1], "P"), row, f"P = #count {{ {counted} }}")
        yield rule(
            part("upto", "0", str(self._constant(""))), atom(total.keys.relation.name, *keys)
        )
        yield rule(part("upto", "1", "V"), part("place", "V", "0"))
        joined = f'T = @value(("concat",S,{self._constant(total.separator)},V))'
        following = part("upto", "P", "S"), "P > 0", part("place", "V", "P")
        yield rule(part("upto", "P+1", "T"), *following, joined)


def _choice(relation: Relation, bounds: Iterable[Bound]) -> Iterator[str]:
    """The choice rule of a `maybe`, and a constraint for each of its bounds."""
    terms = columns(relation.arity - 1)
    chosen, candidate = relation.name, f"{relation.name}'may"
    yield rule(f"{{ {atom(chosen, 'G', *terms)} }}", atom(candidate, "G", *terms))
    for bound in bounds:
        key = [term if place in bound.key else "_" for place, term in enumerate(terms)]
        most = "" if bound.most is None else f" {bound.most}"
        within = f"{bound.least} {{ {atom(chosen, 'G', *terms)} }}{most}"
        yield rule("", atom(candidate, "G", *key), f"not {within}")


def atom(name: str, *terms: str) -> str:
    return f"{name}({','.join(terms)})" if terms else name


def rule(head: str, *body: str) -> str:
    """A rule, a fact or, with an empty head, a constraint.

    >>> rule(atom("p", "X"), "q(X)", "not r"), rule("p"), rule("", "p")
    ('p(X) :- q(X), not r.', 'p.', ':- p.')
    """
    return f"{head} :- {', '.join(body)}.".lstrip() if body else f"{head}."


def columns(count: int) -> list[str]:
    """Variables for the columns that follow the graph."""
    return [f"X{place}" for place in range(count)]


def _variable(name: Variable) -> str:
    """A variable as clingo accepts it. A changed name has a prime, as none of the user's does.

    >>> print(_variable("Verb"), _variable("_1"), _variable("Né"))
    Verb V1' N'e9'
    """
    if name == GRAPH:
        return "G'"
    name = f"V{name[1:]}'" if name.startswith("_") else name
    return re.sub(r"[^A-Za-z0-9_']", lambda letter: f"'{ord(letter[0]):x}'", name)
