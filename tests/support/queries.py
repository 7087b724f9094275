"""Queries with known answers, and random programs."""

import clingo
import pytest

from logicgraph.engine.registry import engine_named
from logicgraph.language.printing import constant
from tests.support.corpora import FORMS, cases, conllu


def queries():
    corpus = None
    for title, parts in cases("queries.txt").items():
        if title.startswith("corpus"):
            corpus = conllu(*parts)
        else:
            *rules, pattern, expected = parts
            yield pytest.param(corpus, "".join(rules), pattern, expected, id=title)


def shown(value):
    if value is None or isinstance(value, str):
        return value or "?"
    return value.form or value.label or value.type


def chain(length):
    return conllu("\n".join(f"{n} w{n} _ _ _ _ {n - 1} dep" for n in range(1, length + 1)))


EWT_COUNTS = {
    "V[lemma=give] -[obj]-> O, V -[iobj]-> I": 155,
    "V[upos=VERB] -[nsubj]-> S[upos=NOUN]": 2435,
    "V[upos=VERB] -[nsubj]-> S, not V -[obj]-> _": 6440,
    "V[upos=VERB] -[xcomp]-> W -[obj]-> O, V -[nsubj]-> S, S << V": 721,
    "N[upos=NOUN] -[obl|nmod]-> M -[case]-> C[lemma=of]": 2543,
    "V[upos=VERB] ->> N[lemma=not]": 2589,
    "A[upos=ADJ] < N[upos=NOUN]": 6804,
}


def rows(engine, shard, query):
    answers = engine_named(engine)(shard).answers(query)
    return sorted(zip(*(column.tolist() for column in answers.table()), strict=True))


def random_program(rng):
    """Clauses as heads with lists of conditions. Those of one level may call each other."""
    levels = {f"p{number}": number // 2 for number in range(4)}
    clauses = [(f"odd({constant(form)})", []) for form in rng.sample(FORMS, 3)]

    def link(a, b, level):
        callable = [name for name, its in levels.items() if its <= level]
        ways = [f"{a} -> {b}", f"{a} -[type=enhanced]-> {b}", f"{a} < {b}", f"{a} ->> {b}"]
        return rng.choice(ways + [f"{name}({a}, {b}, _)" for name in callable] * 2)

    def test(level):
        below, form = level - 1, constant(rng.choice(FORMS))
        odd = f"{link('X', 'Y', below)}, odd(Y.form)"
        function = rng.choice(["sum", "min", "max"])
        return rng.choice(
            [
                f"not {link('B', 'A', below)}",
                f"not {{ {link('A', 'X', below)}, not {{ {odd} }} }}",
                "not { A.form = B.lemma }",
                f"not V = {form}",
                "not { X[], X.form = V, not odd(V) }",
                f"{{ odd(V) }} or {{ {link('B', '_', level)} }}",
                f"count {{ {link('A', 'X', below)}, X.form != V }} < 2",
                f"{function}(X.N / 4) {{ {link('B', 'X', below)} }} < 1",
                "length(V) <= distance(A, B)",
                f"V != {form}",
            ]
        )

    for name, level in levels.items():
        value = rng.choice(["A.form", "lower(B.lemma)", '"{A.upos}{B.N}"', "position(B)"])
        clauses.append((f"{name}(A, B, V)", [link("A", "B", level - 1), f"V = {value}"]))
        other = rng.choice([p for p, its in levels.items() if its <= level])
        tests = [test(level) for _ in range(rng.randint(0, 2))]
        clauses.append((f"{name}(A, B, V)", [f"{other}(A, C, V)", link("C", "B", level), *tests]))
    return clauses


def shuffled(rng, clauses):
    return "\n".join(
        f"{head} :- {', '.join(rng.sample(body, len(body)))}." if body else f"{head}."
        for head, body in rng.sample(clauses, len(clauses))
    )


def model(text):
    """By clingo alone."""
    control = clingo.Control(["--warn=none"])
    control.add(text)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return [list(found.symbols(shown=True)) for found in models][-1]
