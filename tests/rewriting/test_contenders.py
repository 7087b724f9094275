"""The winners among many matches that each move many edges."""

import random

import pytest

from logicgraph.engine.columnar.solver import Columnar
from logicgraph.rewriting import contenders
from logicgraph.rewriting.conflicts import claims_of
from logicgraph.rewriting.steps import StepRunner, find_occurrences
from tests.support.corpora import conllu, facts, program, random_sentence, read_shard

ACTIONS = [
    "reverse E taking []",
    "reverse E taking [obj] except C",
    "reverse E",
    "move outgoing of H to D",
    "move edges of H to C",
    "move incoming of D to C",
    "move outgoing [obj|conj] of H to C except D",
    "attach C to D",
    "attach E to C",
    "add C -[obj]-> D",
    "delete C",
    "C.N = D.form",
    "add D.form to H.N",
    "add H -[x]-> N[form=n] after H",
]


@pytest.mark.parametrize(
    ("actions", "winners"),
    [
        ("reverse E taking []", 1),
        ("reverse E taking [upos=N], E.label = y", 1),
        ("move edges of H to D", 1),
        ("move outgoing of H to D, move incoming of H to D, delete H", 1),
        ("move outgoing of H to G, G.lemma = H.form, delete H", 500),
    ],
)
def test_a_head_with_many_matches_takes_few_edits(actions, winners, monkeypatch):
    words = "".join(f"{number} d _ N _ _ 2 x\n" for number in range(3, 503))
    shard = read_shard(conllu(f"1 g _ V _ _ 0 root\n2 h _ V _ _ 1 y\n{words}"))
    (rule,) = program(f"rule r: G -> H, E: H -[x]-> D => {actions}.").steps
    sizes = []

    def measured_claims(batch):
        sizes.append(sum(len(edit.objects) for edit in batch.edits))
        return claims_of(batch)

    monkeypatch.setattr(contenders, "claims_of", measured_claims)
    won, _ = contenders.winning(find_occurrences(rule, Columnar(shard))[0])
    assert won.matches["D"].tolist() == shard.words[2 : 2 + winners].tolist()
    assert max(sizes) < 1000


@pytest.mark.parametrize("seed", range(20))
def test_the_result_is_that_of_all_matches(seed, monkeypatch):
    rng = random.Random(seed)
    shard = read_shard("".join(random_sentence(rng, most_words=9) for _ in range(8)))
    actions = ", ".join(rng.sample(ACTIONS, rng.randint(1, 3)))
    rules = program(f"rule r: E: H[type=word] -[type=*]-> D, H -> C => {actions}.")

    def outcome():
        runner = StepRunner(rules)
        return facts(runner.run(rules.steps, shard)), runner.tallies

    expected = outcome()
    monkeypatch.setattr(contenders, "MANY_MATCHES", 0)
    monkeypatch.setattr(contenders, "SAMPLE_SIZE", rng.randint(1, 2))
    assert outcome() == expected, actions
