"""A naive evaluator that tries every binding, and random patterns for it."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import count, product

from logicgraph.language import quoting
from tests.support.corpora import FORMS, LABELS, program

PREDICATES = program("""
    link(A, B) :- edge(E, A, B), attr(E, type, enhanced).
    left(A, B) :- { link(A, B) } or { left(A, C), link(C, B) }.
    both(A, B) :- link(A, B).
    both(A, C) :- both(A, B), both(B, C).
    odd(A, B)  :- { link(A, B) } or { even(A, C), link(C, B) }.
    even(A, B) :- odd(A, C), link(C, B).
    apart(A, B) :- node(A), node(B), not both(A, B).
""")
COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


class Graph:
    def __init__(self, nodes, edges):
        self.nodes, self.edges, self.places = nodes, edges, range(len(nodes))

    def pairs(self, type, passes=lambda label: True):
        return frozenset((a, b) for a, b, its, label in self.edges if its == type and passes(label))

    def predicate(self, name):
        links = self.pairs("enhanced")
        if name == "even":
            return closure(compose(links, links))
        if name == "apart":
            return set(product(self.places, repeat=2)) - closure(links)
        return closure(links)


def compose(first, second):
    return frozenset((a, d) for a, b in first for c, d in second if b == c)


@cache
def closure(pairs):
    more = pairs | compose(pairs, pairs)
    return pairs if more == pairs else closure(more)


@dataclass
class Atom:
    text: str
    names: tuple
    holds: Callable
    """Of a graph and a node for each name."""
    frees: bool = False
    """Whether it lets its nodes be other than words."""


@dataclass
class Body:
    atoms: list
    branches: list = field(default_factory=list)
    optional: "Body | None" = None
    counted: list = field(default_factory=list)
    """Bodies, each with the text around it and a test of its number of matches."""

    def text(self, rng):
        parts = [atom.text for atom in self.atoms]
        parts += [frame.format(body.text(rng)) for body, frame, _ in self.counted]
        if self.branches:
            parts.append(" or ".join(f"{{ {body.text(rng)} }}" for body in self.branches))
        if self.optional:
            parts.append(f"optional {{ {self.optional.text(rng)} }}")
        return ", ".join(rng.sample(parts, len(parts)))

    def freed(self):
        names = {name for atom in self.atoms if atom.frees for name in atom.names}
        return names.union(*(body.freed() for body in self.branches))


def solve(body, graph, given):
    """Every extension of the given binding. All named nodes in it are drawn, and so distinct."""
    for branch in body.branches or [Body([])]:
        atoms = body.atoms + branch.atoms
        for binding in extend(atoms, graph, given, body.freed()):
            if all(
                passes(len({frozenset(b.items()) for b in solve(inner, graph, named(binding))}))
                for inner, _, passes in body.counted + branch.counted
            ):
                more = list(solve(body.optional, graph, named(binding))) if body.optional else []
                yield from ({**binding, **extra} for extra in more or [{}])


def extend(atoms, graph, binding, freed):
    ready = [atom for atom in atoms if all(name in binding for name in atom.names)]
    if not all(atom.holds(graph, *map(binding.get, atom.names)) for atom in ready):
        return
    atoms = [atom for atom in atoms if atom not in ready]
    if not atoms:
        yield binding
        return
    name = next(name for name in atoms[0].names if name not in binding)
    for node in graph.places:
        if (name in freed or graph.nodes[node]["type"] == "word") and (
            name.startswith("_") or node not in named(binding).values()
        ):
            yield from extend(atoms, graph, {**binding, name: node}, freed)


def named(binding):
    return {name: node for name, node in binding.items() if not name.startswith("_")}


def shown(name):
    return "_" if name.startswith("_") else name


class Patterns:
    def __init__(self, rng):
        self.rng, self.numbers = rng, count()

    def fresh(self, prefix="N"):
        return f"{prefix}{next(self.numbers)}"

    def body(self, known, depth, new=None, exports=True):
        rng = self.rng
        new = [self.fresh() for _ in range(rng.randint(0, 1))] if new is None else new
        atoms, known = [], list(known)
        for name in new:
            atoms.append(self.drawing(name, known))
            known.append(name)
        for _ in range(rng.randint(not atoms, 1)):
            name = rng.choice(known)
            atoms.append(rng.choice([self.drawing, self.comparison, self.call])(name, known))
        body = Body(atoms)
        if depth and rng.random() < 0.5:
            frame, passes = rng.choice(
                [
                    ("not {{ {} }}", lambda n: n == 0),
                    ("not {{ {} }}", lambda n: n == 0),
                    ("count {{ {} }} = 1", lambda n: n == 1),
                    ("count {{ {} }} < 2", lambda n: n < 2),
                ]
            )
            inner = self.body(known, depth - 1, exports=frame.startswith("not"))
            body.counted.append((inner, frame, passes))
        if depth and exports and rng.random() < 0.4:
            choices = [[], [self.fresh()], [self.fresh()]]
            body.branches = [self.body(known, depth - 1, rng.choice(choices), False) for _ in "ab"]
        elif depth and exports and rng.random() < 0.4:
            body.optional = self.body(known, depth - 1, [self.fresh()])
        return body

    def drawing(self, name, known):
        ends = self.rng.sample([name, self.rng.choice([*known, *known, self.fresh("_")])], 2)
        return self.rng.choice([self.arrow, self.arrow, self.order, self.brackets])(name, *ends)

    def brackets(self, name, *_):
        form = self.rng.choice(FORMS)
        text, passes = self.rng.choice(
            [
                ("", lambda node: True),
                ("upos=V", lambda node: node.get("upos") == "V"),
                (f"form=a|{quoting.word(form)}", lambda node: node.get("form") in ("a", form)),
                ("N!=1", lambda node: node.get("N", "1") != "1"),
                ("N=*", lambda node: "N" in node),
                ("!lemma", lambda node: "lemma" not in node),
                ("!N, misc.B=1", lambda node: "N" not in node and "misc.B" in node),
                ("form=/[a-z]/", lambda node: re.search("[a-z]", node.get("form", ""))),
                ("type=empty|root", lambda node: node["type"] != "word"),
            ]
        )
        frees = "type" in text
        return Atom(f"{name}[{text}]", (name,), lambda g, n: passes(g.nodes[n]), frees=frees)

    def arrow(self, _, source, target):
        label, tip = self.rng.choice(LABELS), self.rng.choice(["->", "->", "->>"])
        text, type, passes = self.rng.choice(
            [
                ("", "dep", lambda _: True),
                (f"-[{label}]", "dep", lambda its: its == label),
                ("-[obj:*]", "dep", lambda its: its.startswith("obj")),
                ("-[type=enhanced]", "enhanced", lambda _: True),
                ("-[label!=conj, type=enhanced]", "enhanced", lambda its: its != "conj"),
            ]
        )

        def holds(graph, a, b):
            pairs = graph.pairs(type, passes)
            return (a, b) in (closure(pairs) if tip == "->>" else pairs) and (text or a)

        written = f"{shown(source)} {text}{tip} {shown(target)}"
        return Atom(written, (source, target), holds, frees=True)

    def order(self, _, first, second):
        sign = self.rng.choice(["<", "<<"])

        def holds(graph, a, b):
            between = [node["type"] for node in graph.nodes[a + 1 : b]]
            return a < b and (sign == "<<" or "word" not in between)

        return Atom(f"{shown(first)} {sign} {shown(second)}", (first, second), holds)

    def comparison(self, first, known):
        second, sign = self.rng.choice(known), self.rng.choice(list(COMPARISONS))
        one, other = self.rng.choices(["form", "N", "N"], k=2)

        def holds(graph, a, b):
            values = [graph.nodes[a].get(one), graph.nodes[b].get(other)]
            if sign in ("<", ">="):
                values = [int(value) if value and value.isdigit() else None for value in values]
            return None not in values and COMPARISONS[sign](*values)

        return Atom(f"{first}.{one} {sign} {second}.{other}", (first, second), holds)

    def call(self, first, known):
        name = self.rng.choice(["left", "both", "even", "apart"])
        second = self.rng.choice([*known, self.fresh("_")])
        return Atom(
            f"{name}({first}, {shown(second)})",
            (first, second),
            lambda graph, a, b: (a, b) in graph.predicate(name),
            frees=True,
        )
