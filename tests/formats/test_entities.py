"""The entities and spans in MISC are nodes for the patterns and rules that ask for them."""

import pytest

import logicgraph as lg
from tests.support.corpora import conllu

TEXT = conllu("""
    1 New _ X _ _ 2 compound _ NE=B-GPE|Spans=sc:1:NP,sc:2:A%20B
    2 York _ X _ _ 4 nmod _ NE=I-GPE|SpaceAfter=No|Spans=sc:1:NP
    3 's _ X _ _ 2 case _ Spans=sc:1:NP
    4 Ann _ X _ _ 5 nsubj _ NE=B-PERSON
    5 sang _ X _ _ 0 root
""")
GPE, PERSON = ("GPE", None, "New York"), ("PERSON", None, "Ann")
NP, AB = ("NP", "sc", "New York's"), ("A B", "sc", "New")


def entities(corpus):
    return [(m["X"].label, m["X"].group, m["X"].form) for m in corpus.query("X[type=entity]")]


def rewritten(rules, text=TEXT, **options):
    return lg.parse(text).rewrite(lg.parse_rules(rules), **options)


@pytest.mark.parametrize("engine", ["columnar", "clingo"])
def test_they_have_the_edges_of_brat(engine):
    pattern = "X[GPE] -[type=constituent]-> H, X -[type=mention]-> W"
    found = lg.parse(TEXT).query(pattern, engine=engine)
    assert [(m["H"].form, m["W"].form) for m in found] == [("York", "New")]


def test_only_a_pattern_that_names_them_meets_them(save, tmp_path):
    lg.index(save("a.conllu", TEXT), tmp_path / "a.lgi")
    for corpus in lg.parse(TEXT), lg.read(tmp_path / "a.lgi"):
        assert entities(corpus) == [GPE, NP, AB, PERSON]
        assert len(corpus.query("node(N)")) == 6


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("X[type=entity, label=GPE] => X.label = loc", [("loc", *GPE[1:]), NP, AB, PERSON]),
        ("X[type=entity, label=NP|PERSON] => delete X", [GPE, AB]),
        ("X[type=entity, label=NP] => X.group = x", [GPE, AB, ("NP", "x", NP[2]), PERSON]),
        (
            "V[form=sang] => wrap V in X[type=entity, label=ACT]",
            [GPE, NP, AB, PERSON, ("ACT", None, "sang")],
        ),
        (
            "A[form=Ann] < V => wrap A to V in X[type=entity, label=S]",
            [GPE, NP, AB, PERSON, ("S", "entity", "Ann sang")],
        ),
        (
            '_["A B", type=entity] -[type=mention]-> W => delete W',
            [("GPE", None, "York"), ("NP", "sc", "York's"), PERSON],
        ),
    ],
)
def test_what_rules_do_to_them_is_written(rule, expected):
    result = rewritten(f"rule r: {rule}.")
    assert entities(result) == entities(lg.parse(result.to_text())) == expected


def test_tags_that_no_rule_changes_stay_as_they_are():
    text = TEXT.replace("B-GPE", "I-GPE")
    result = rewritten("rule r: X[type=entity, label=PERSON] => X.label = per.", text)
    assert result.to_text() == text.replace("B-PERSON", "B-per")


@pytest.mark.parametrize(
    ("action", "pattern"),
    [
        ("A.role = singer", "A[type=entity, role=singer]"),
        ("add A -[Home, type=relation]-> B", "A -[Home, type=relation]-> B"),
    ],
)
def test_more_than_tags_can_say_needs_json(action, pattern):
    rules = f"rule r: A[PERSON, type=entity], B[GPE, type=entity] => {action}."
    with pytest.raises(lg.RewriteError, match="add --to jsonl"):
        rewritten(rules)
    back = lg.parse(rewritten(rules, to="jsonl").to_text())
    assert sorted(entities(back), key=str) == sorted([GPE, NP, AB, PERSON], key=str)
    assert len(back.query(pattern)) == 1


def test_beside_coreference_the_entities_are_its_mentions():
    text = TEXT.replace("NE=B-PERSON", "Entity=(e1-person-1)|NE=B-PERSON")
    assert [match["X"].entity for match in lg.parse(text).query("X[type=entity]")] == ["e1"]
