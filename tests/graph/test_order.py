"""Entities, mentions and events stand where their words do."""

import json
import random
from itertools import permutations

import pytest

import logicgraph as lg
from logicgraph.engine.columnar import planner

ENGINES = "columnar", "clingo", "pydatalog"
FORMS = "Ann", "Lee", "said", "so"


def conllu(*cells):
    lines = enumerate(zip(FORMS, cells, strict=True), 1)
    return "".join(f"{n}\t{form}" + "\t_" * 7 + f"\t{cell}\n" for n, (form, cell) in lines) + "\n"


def conll2012(*cells):
    lines = enumerate(zip(FORMS, ("(TOP*", "*", "*", "*)"), cells, strict=True))
    text = "".join(f"d 0 {n} {form} X {bit} - - - - {cell}\n" for n, (form, bit, cell) in lines)
    return f"#begin document (d); part 000\n{text}\n#end document\n"


FILES = {
    "names.conllu": conllu("NE=B-PERSON", "NE=I-PERSON", "_", "_"),
    "chains.conllu": conllu("Entity=(e1-person-1", "Entity=e1)", "_", "_"),
    "names.gold_conll": conll2012("(PERSON* -", "*) -", "* -", "* -"),
    "chains.gold_conll": conll2012("* (1", "* 1)", "* -", "* -"),
    "brat.ann": "T1\tPERSON 0 7\tAnn Lee\n",
}


@pytest.mark.parametrize("name", FILES)
def test_an_entity_spans_its_words(save, name):
    save("brat.txt", " ".join(FORMS))
    save("brat.ptb", "( (X Ann) (X Lee) (X said) (X so) )")
    pattern = "X[type=entity] < V[type=word], S = start(X), E = end(X), D = distance(X, V)"
    (match,) = lg.read(save(name, FILES[name])).query(pattern)
    assert (match["V"].form, *(int(match[name]) for name in "SED")) == ("said", 0, 2, 2)


def test_a_rule_sees_the_words_that_an_earlier_one_gave_an_entity():
    rules = lg.parse_rules("""repeat {
        rule grow: X[type=entity] < W[form=said|so] => add X -[type=mention]-> W.
    }""")
    grown = lg.parse(FILES["names.conllu"]).rewrite(rules)
    assert [match["X"].form for match in grown.query("X[type=entity]")] == ["Ann Lee said so"]


def random_graph(rng):
    """A graph with nested and crossing entities, and the first and last word of each node."""
    spans = {f"w{n}": (n, n) for n in range(8)}
    nodes, edges = [{"id": name} for name in spans], []
    for name in "abcde":
        words = rng.sample(range(8), 2) if rng.random() < 0.4 else [rng.randrange(8)]
        spans[name] = min(words), max(words)
        nodes.append({"id": name, "type": "entity"})
        edges += [{"source": name, "target": f"w{word}", "type": "mention"} for word in words]
    for name, trigger in ("u", rng.choice("abcde")), ("v", f"w{rng.randrange(8)}"):
        spans[name] = spans[trigger]
        nodes.append({"id": name, "type": "event"})
        edges.append({"source": name, "target": trigger, "type": "trigger"})
    return lg.parse(json.dumps({"nodes": nodes, "edges": edges}), "jsonl"), spans


def pairs(corpus, pattern, **options):
    return {(match["A"].form, match["B"].form) for match in corpus.query(pattern, **options)}


@pytest.mark.parametrize("engine", ENGINES)
def test_order_is_that_of_the_first_and_last_words(engine):
    corpus, spans = random_graph(random.Random(engine))
    gaps = {(a, b): spans[b][0] - spans[a][1] for a, b in permutations(spans, 2)}
    adjacent = {pair for pair, gap in gaps.items() if gap == 1}
    both = "A[type=*], B[type=*], node(A), node(B)"
    assert pairs(corpus, "A[type=*] < B[type=*]", engine=engine) == adjacent
    assert pairs(corpus, f"{both}, end(A) = start(B)", engine=engine) == adjacent
    assert pairs(corpus, "A[type=*] << B[type=*]", engine=engine) == {
        pair for pair, gap in gaps.items() if gap > 0
    }


@pytest.mark.parametrize("long", [0, 10**9])
def test_the_nearest_entity_is_found_with_and_without_lookups(long, monkeypatch):
    monkeypatch.setattr(planner, "LONG", long)
    planner.planner_of.cache_clear()
    for seed in range(6):
        corpus, spans = random_graph(random.Random(seed))
        before = {(a, b) for a, b in permutations(spans, 2) if spans[a][1] < spans[b][0]}
        nearest = {
            (a, b) for a, b in before if not any({(a, c), (c, b)} <= before for c in "abcde")
        }
        for first, second, firsts, seconds in (
            ("entity", "event", "abcde", "uv"),
            ("event", "entity", "uv", "abcde"),
        ):
            pattern = f"A[type={first}] << B[type={second}], not {{ A << C[type=entity], C << B }}"
            assert pairs(corpus, pattern) == {
                (a, b) for a, b in nearest if a in firsts and b in seconds
            }
    planner.planner_of.cache_clear()
