"""Pairing two corpora, and scoring one against the other as UD's own scorer does."""

import io
import random
import re

import numpy as np
import pytest
from udtools import udeval

import logicgraph as lg
from logicgraph.compare.pairing import paired
from logicgraph.formats.conllu import lines
from logicgraph.graph.slicing import Part, assemble
from logicgraph.graph.symbols import Symbols
from tests.support.corpora import conllu, facts, random_corpus, read_shard

LABELS = ["nsubj", "nsubj:pass", "obl", "obl:in", "obl:in:gen", "conj:and", "ref"]


def by_logicgraph(gold, system):
    scores = lg.evaluate(lg.parse(gold), lg.parse(system), "ud-enhance")
    return {name: (score.correct, score.system, score.gold) for name, score in scores.items()}


def official(gold, system):
    scores = udeval.evaluate(*map(loaded, (gold, system)))
    return {
        name.lower(): (scores[name].correct, scores[name].system_total, scores[name].gold_total)
        for name in ("ELAS", "EULAS")
    }


def loaded(text):
    return udeval.load_conllu(io.StringIO(text), "", {})


def sentences(path):
    return [block + "\n\n" for block in path.read_text(encoding="utf-8").strip().split("\n\n")]


def damaged(sentence, rng):
    """A sentence with empty nodes dropped and added, and with its enhanced edges changed."""
    rows = [line.split("\t") for line in sentence.strip().split("\n") if line[0] != "#"]
    if rng.random() < 0.5:
        rows = [row for row in rows if "." not in row[0]]
    if rng.random() < 0.3 and not any(row[0].startswith("0.") for row in rows):
        rows.insert(0, ["0.1", *"_" * 9])
    nodes = [row for row in rows if "-" not in row[0]]
    heads = ["0", *(row[0] for row in nodes)]
    for row in nodes:
        edges = dict(item.split(":", 1) for item in row[8].split("|") if item != "_")
        edges = {head: edges[head] for head in edges if head in heads and rng.random() > 0.1}
        while rng.random() < 0.25:
            edges[rng.choice(rng.choice([heads, list(edges) or heads]))] = rng.choice(LABELS)
        row[8] = "|".join(map(":".join, edges.items())) or "_"
    return "\n".join(map("\t".join, rows)) + "\n\n"


def chain(text):
    """A sentence in which each word depends on the one before it, in both graphs."""
    rows = [f"{n + 1} {form} _ _ _ _ {n} dep {n}:dep" for n, form in enumerate(text.split())]
    return conllu("\n".join(rows))


def chains(*texts):
    return "".join(map(chain, texts))


@pytest.mark.parametrize("seed", range(3))
def test_scores_agree_with_udtools_on_damaged_graphs(shared_data, monkeypatch, seed):
    monkeypatch.setattr(lines, "SHARD_BYTES", 100_000)
    rng, everything = random.Random(seed), sentences(shared_data / "ud-ewt" / "dev.conllu")
    gapped = [sentence for sentence in everything if re.search(r"(?m)^\d+\.\d", sentence)]
    assert gapped
    gold = rng.sample(everything, 300) + gapped
    pair = "".join(gold), "".join(damaged(sentence, rng) for sentence in gold)
    scores = by_logicgraph(*pair)
    assert scores == official(*pair)
    assert scores["elas"][0] < scores["eulas"][0] < scores["eulas"][2]


@pytest.fixture(scope="module")
def czech(shared_data):
    """A gold file, and a parser's output with its own words and sentences."""
    gold, parsed = sorted((shared_data / "conllu-test-cases" / "eval").iterdir())
    return sentences(gold), sentences(parsed)


def letters(sentence):
    return "".join(loaded(sentence).characters)


def test_scores_agree_with_udtools_where_tokens_differ(czech):
    basic = re.compile(r"(?m)^(\d+\t(?:[^\t]*\t){5}([^\t]*)\t([^\t]*)\t)_")
    parsed = {letters(sentence): basic.sub(r"\1\2:\3", sentence) for sentence in czech[1]}
    pairs = [(gold, parsed[key]) for gold in czech[0] if (key := letters(gold)) in parsed]
    gold, system = map("".join, zip(*pairs, strict=True))
    assert len(pairs) > 950
    assert len(loaded(gold).words) != len(loaded(system).words)
    assert by_logicgraph(gold, system) == official(gold, system)


def test_a_parser_that_splits_sentences_is_told_where(czech):
    first = next(
        n for n, (a, b) in enumerate(zip(*czech, strict=False)) if letters(a) != letters(b)
    )
    with pytest.raises(lg.CorpusError, match=f"sentences number {first + 1} differ"):
        by_logicgraph(*map("".join, czech))


@pytest.mark.parametrize(
    ("gold", "system"),
    [("e-mail - box", "e - mail - box"), ("ha ha ha !", "haha ha !"), ("a b", "ab")],
)
def test_a_repeated_word_is_the_one_at_the_same_letter(gold, system):
    assert by_logicgraph(chain(gold), chain(system)) == official(chain(gold), chain(system))
    assert by_logicgraph(chain(system), chain(gold)) == official(chain(system), chain(gold))


def test_edges_that_differ_only_in_subtype_count_once_in_eulas():
    """udtools counts each pair of them, which can give more than 100%."""
    text = conllu("1 go _ _ _ _ 0 root 0:root\n2 there _ _ _ _ 1 obl 1:obl:from|1:obl:to")
    assert official(text, text) == {"elas": (3, 3, 3), "eulas": (5, 3, 3)}
    assert by_logicgraph(text, text) == {"elas": (3, 3, 3), "eulas": (2, 2, 2)}


def cut(text, rng):
    """Shards of random sizes, each with its own symbols."""
    whole = read_shard(text)
    cuts = sorted(rng.sample(range(1, whole.graph_count), rng.randrange(whole.graph_count)))
    parts = np.split(np.arange(whole.graph_count), cuts)
    return [assemble([Part(whole, graphs)], Symbols()) for graphs in parts]


@pytest.mark.parametrize("seed", range(7))
def test_pairs_do_not_depend_on_where_shards_are_cut(seed):
    rng = random.Random(seed)
    text = random_corpus(rng, 8)
    pairs = list(paired(cut(text, rng), cut(text, rng)))
    assert all(left.symbols is right.symbols for left, right in pairs)
    assert all(facts(left) == facts(right) for left, right in pairs)
    assert [graph for _, right in pairs for graph in facts(right)] == facts(read_shard(text))
    assert [name for _, right in pairs for name in right.meta["sent_id"]] == [
        f"s{number}" for number in range(8)
    ]


STORY = ["Owls hunt", "Mice hide in the long grass , quietly", "Dawn comes", "Everybody sleeps"]
SPLIT = [STORY[0], "Mice hide in the long grass ,", "quietly", *STORY[2:]]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("left", "right", "told"),
    [
        (STORY, [STORY[0], *STORY[2:]], ["number 2 differ", ':4: "Mice hide', ':4: "Dawn comes"']),
        (STORY, STORY[::-1], ["number 1 differ", '"Owls hunt"', '"Everybody sleeps"']),
        (STORY, SPLIT, ["number 2 differ", 'grass , quietly"', 'grass ,"']),
        (STORY[:2], SPLIT[:3], ["number 2 differ", 'grass , quietly"', 'grass ,"']),
        (STORY, STORY[:2], ["ends after 2 sentences", ':13: "Dawn comes"']),
        (STORY, ["Owl hunts", *STORY[1:3], "Fin"], ["number 4 differ", '"Fin"']),
    ],
    ids=["missing", "reordered", "split", "split at the end", "shorter", "after a mere typo"],
)
def test_corpora_that_do_not_pair_up_show_the_first_pair_that_differs(left, right, told, seed):
    rng = random.Random(seed)
    for one, other in (left, right), (right, left):
        with pytest.raises(lg.CorpusError, match="do not pair up") as error:
            list(paired(cut(chains(*one), rng), cut(chains(*other), rng)))
        assert [part for part in told if part not in str(error.value)] == []


def test_an_empty_corpus_pairs_only_with_another():
    assert by_logicgraph("", "") == {"elas": (0, 0, 0), "eulas": (0, 0, 0)}
    for pair in ("", chain("Hush")), (chain("Hush"), ""):
        with pytest.raises(lg.CorpusError, match=r'ends after 0 sentences\n.*"Hush"'):
            by_logicgraph(*pair)
