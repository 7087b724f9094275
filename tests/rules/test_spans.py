"""Roles for which a parser's phrase tree has no phrase."""

import pytest

import logicgraph as lg
from tests.support.paths import ROOT

TRAIN, DEV = (ROOT / "examples" / "roles" / f"{name}.gold_conll" for name in ("train", "dev"))
MISPARSING = """
rule put_low: V[VP] -> O[NP], V -> P[PP], O < P => move P last in O.
rule flatten: _[S] -> X[NP] -> _[xpos=DT] => excise X.
"""


def misparsed(path):
    return lg.read(path).rewrite(lg.parse_rules(MISPARSING))


def roles(corpus):
    found = corpus.query("P -[type=target]-> W, E: P -[type=role]-> _")
    return set(found.group_by("text(W)", "E.label", "text(E)").rows())


@pytest.fixture(scope="module")
def labelled():
    return lg.learn(misparsed(TRAIN), "propbank").apply(misparsed(DEV))


def test_roles_have_their_own_words_whatever_the_parse(labelled):
    assert roles(labelled) == roles(lg.read(DEV))


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        ("E.end > end(A)", {"The miller", "The tower"}),
        ("_[NP] -> A[PP]", {"from a farmer", "to the baker"}),
    ],
    ids=["several constituents", "a modifier that is too low"],
)
def test_a_role_need_be_no_candidate_of_pruning(labelled, pattern, texts):
    found = labelled.query(f"E: _ -[type=role]-> A, {pattern}")
    assert set(found.group_by("text(E)")["text(E)"]) == texts


def test_such_roles_are_written_as_pointers(labelled, tmp_path):
    labelled.write(tmp_path, "propbank")
    assert roles(lg.read(tmp_path)) == roles(labelled)


@pytest.mark.parametrize(
    ("end", "left"), [(3, [("ARG0", 1, 3), ("ARG1", 3, 4)]), (4, [("ARG0", 1, 4)])]
)
def test_a_role_gives_way_to_one_that_grows_into_it(end, left):
    rules = f"""
        import "roles/spans.lg".
        rule roles:
            W[form=Take], B[NP] -> A[NP]
         => add P[type=predicate, lemma=take, roleset="take.01"], add P -[type=target]-> W,
            add P -[ARG0, type=role, start=1, end={end}]-> A,
            add P -[ARG1, type=role, start=2, end=4]-> B.
        run mark_roles. run settle_spans. run unmark_roles.
    """
    words = "Take VB (TOP(VP*", "his PRP$ (NP(NP*)", "old JJ *", "mill NN *)))"
    text = "".join(f"d 0 {n} {word} - -\n" for n, word in enumerate(words))
    corpus = lg.parse(text, "columns").rewrite(lg.parse_rules(rules))
    assert len(corpus.query("E: _ -[type=role]-> _")) == len(left)
    for label, start, stop in left:
        assert len(corpus.query(f"_ -[{label}, type=role, start={start}, end={stop}]-> _")) == 1
