import gc
import gzip
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.engine.sampling import Choice
from logicgraph.formats.conllu import lines
from logicgraph.graph.shard import Shard
from tests.support.commands import AGENT, DEV, TRAIN, snapshot

pytestmark = pytest.mark.usefixtures("among_examples_in_small_shards")

OBJECTS = "V -[obj]-> O"


def chosen(choice, sizes):
    """The numbers of the matches that a choice takes from shards that have so many."""
    shards = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    taken = choice.taken(shards, len, lambda numbers, places: numbers[places], np.take)
    return [number for numbers in taken for number in numbers.tolist()]


def blocks(path, names):
    """The sentences of a CoNLL-U file that have these ids."""
    sentences = Path(path).read_text().split("\n\n")
    return "".join(f"{s}\n\n" for s in sentences if any(f"sent_id = {n}\n" in s for n in names))


def test_a_draw_is_even_and_does_not_depend_on_the_cuts():
    random, counts, twice = np.random.default_rng(0), Counter(), Counter()
    for seed in range(300):
        choice = Choice().sampled(3, seed)
        drawn = chosen(choice, random.multinomial(12, [0.2] * 5))
        assert drawn == chosen(choice, [12]) == sorted(set(drawn))
        counts.update(drawn)
        twice.update(chosen(Choice().sampled(3, seed).sampled(1, seed), [4]))
    assert (counts.total(), len(counts), len(twice)) == (900, 12, 4)
    assert all(50 < count < 100 for count in [*counts.values(), *twice.values()])


def test_heads_and_samples_combine():
    sample = chosen(Choice().sampled(6, 1), [10, 30])
    assert chosen(Choice().sampled(6, 1).head(2), [10, 30]) == sample[:2]
    assert chosen(Choice().head(12).sampled(6, 1), [10, 30]) == chosen(Choice().sampled(6, 1), [12])
    assert set(sample) < set(chosen(Choice().sampled(9, 1), [40]))
    assert chosen(Choice().sampled(6, 1), [0, 2]) == [0, 1]
    assert chosen(Choice().sampled(0, 1), [5]) == []
    assert Choice().sampled(6, 1).among(40).tolist() == sample


def test_a_sample_is_the_same_however_the_corpus_is_read(monkeypatch):
    every = lg.read(TRAIN).query(OBJECTS).to_polars("V << O")
    expected = every[chosen(Choice().sampled(7, 5), [len(every)])]
    lg.index(TRAIN, "train.lgi")
    searches = [
        lg.read(TRAIN).query(OBJECTS, engine="clingo"),
        lg.read(TRAIN, stream=True).query(OBJECTS),
        lg.read("train.lgi").query(OBJECTS),
    ]
    monkeypatch.setattr(lines, "SHARD_BYTES", 14_000)
    for sample in (matches.sample(7, seed=5) for matches in searches):
        assert sample.to_polars("V << O").equals(expected)
        assert [(m.sent_id, m["O"].id) for m in sample] == expected["sent_id", "O.id"].rows()
        assert sample.sentences().to_text() == blocks(TRAIN, expected["sent_id"])
        assert (len(sample), sample.count(3)) == (7, 3)
    assert dict(sample.group_by("V").rows()) == Counter(expected["V"])
    assert sample.concordance().to_polars()["keyword"].to_list() == expected["V"].to_list()


def test_a_seed_draws_the_same_in_every_version():
    assert chosen(Choice().sampled(3, 0), [100]) == [41, 46, 65]


def test_a_sample_of_a_pipe_is_written_as_a_corpus(run, monkeypatch):
    names = lg.read(TRAIN).query(OBJECTS).sample(4, seed=2).to_polars()["sent_id"]
    with Path(TRAIN).open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        result = run("query", OBJECTS, "-", "--sample", 4, "--seed", 2, "--format", "conllu")
    assert result == (0, blocks(TRAIN, names), "")


def test_a_draw_holds_no_shards(monkeypatch):
    def alive():
        gc.collect()
        return len({id(thing.symbols) for thing in gc.get_objects() if type(thing) is Shard})

    monkeypatch.setattr(lines, "SHARD_BYTES", 5000)
    before = alive()
    sample = lg.read(TRAIN, stream=True).rewrite(AGENT).query("X[]").sample(100)
    waiting = sample.tables(), iter(sample)
    assert all(len(next(results)) for results in waiting)
    assert alive() - before <= 4


def test_the_sentences_that_match_are_written_once_each(run):
    names = lg.read(TRAIN).query("X[lemma=bell], Y[]").to_polars()["sent_id"]
    assert run("query", "X[lemma=bell], Y[]", TRAIN, "-o", "goats.conllu.gz").status == 0
    assert gzip.decompress(Path("goats.conllu.gz").read_bytes()).decode() == blocks(TRAIN, names)
    assert lg.read(TRAIN).query("X[lemma=bell], Y[]").write("out/", limit=9) == 9
    assert Path("out", TRAIN).read_text() == blocks(TRAIN, names[:9])
    assert run("query", "X[lemma=goat, upos=VERB]", TRAIN, "--format", "conllu") == (
        0,
        "",
        "no matches\n",
    )


@pytest.mark.parametrize(
    "corpus",
    ["dev.mrg", "family.jsonl", "roles/dev.gold_conll", "roles/frames/dev.xml", "bio/dev"],
)
def test_a_sample_of_everything_is_the_corpus(corpus):
    def written(folder):
        return {file.name: file.read_bytes() for file in Path(folder).iterdir()}

    lg.read(corpus).write("whole/")
    lg.read(corpus, stream=True).query("node(X)").sample(10**6).write("part/")
    assert written("part") == written("whole")


def test_tokens_that_a_pattern_names_are_written_as_they_were():
    lg.index(TRAIN, "train.lgi")
    matches = lg.read("train.lgi").query("T[type=token]")
    assert matches.sentences().to_text() == blocks(TRAIN, matches.to_polars()["sent_id"]) != ""


def test_a_match_across_sentences_gives_them_all():
    corpus = lg.read(DEV, scope="document")
    matches = corpus.query('A[meta.sent_id="dev-1"], B[meta.sent_id="dev-3"]').head(1)
    assert matches.sentences().to_text() == blocks(DEV, ["dev-1", "dev-3"])


@pytest.mark.parametrize("output", [DEV, "./"])
def test_sentences_do_not_replace_their_corpus(output, run):
    before = snapshot()
    status, _, err = run("query", OBJECTS, DEV, "-o", output)
    assert (status, "would replace the corpus" in err, snapshot()) == (1, True, before)


def test_a_negative_size_is_refused():
    with pytest.raises(lg.LimitError, match="cannot be negative"):
        lg.read(DEV).query(OBJECTS).sample(-1)
