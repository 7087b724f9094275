"""Corpora that are out of step pair up by `sent_id`."""

import random
import warnings

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.compare.pairing import paired
from logicgraph.compare.positions import paired_by_position
from logicgraph.formats.conllu import lines
from tests.compare.test_eval import chain, cut
from tests.support.corpora import facts, random_corpus, read_shard

STORY = {
    "a": "Owls hunt",
    "b": "Mice hide in the long grass",
    "c": "Dawn comes",
    "d": "Everybody sleeps",
}


def named(*sentences):
    """A corpus of (id, text), or of ids of the story."""
    pairs = ((item, STORY[item]) if isinstance(item, str) else item for item in sentences)
    return "".join(f"# sent_id = {name}\n" * bool(name) + chain(text) for name, text in pairs)


@pytest.fixture(params=[1, 100_000], ids=["a shard a sentence", "one shard"])
def pairs_of(request, monkeypatch):
    """The ids of the pairs of two corpora, and the warnings."""
    monkeypatch.setattr(lines, "SHARD_BYTES", request.param)

    def pairs_of(left, right):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            pairs = list(paired(lg.parse(left).shards, lg.parse(right).shards))
        ids = [
            one + other
            for sides in pairs
            for one, other in zip(*(side.meta["sent_id"] for side in sides), strict=True)
        ]
        return ids, [str(warning.message) for warning in caught]

    return pairs_of


def test_another_order_needs_no_warning(pairs_of):
    assert pairs_of(named(*"abcd"), named(*"dacb")) == (["aa", "bb", "cc", "dd"], [])


@pytest.mark.parametrize("sample", ["ab", "db", "cd"])
def test_a_sample_pairs_with_the_whole(pairs_of, sample):
    ids, (told,) = pairs_of(named(*"abcd"), named(*sample))
    assert ids == [name * 2 for name in sorted(sample)]
    assert "the second corpus lacks their sent_id: 2, the first being" in told


def test_what_each_side_lacks_is_counted(pairs_of):
    ids, told = pairs_of(named(*"abc"), named(*"bd"))
    assert ids == ["bb"]
    assert "second corpus lacks their sent_id: 2, the first being the sentence a at" in told[0]
    assert "first corpus lacks their sent_id: 1, the first being the sentence d at" in told[1]


def test_changed_words_are_counted(pairs_of):
    new = named(("a", "Owls hunted"), "d", ("c", "Twelve big frogs"), "b")
    ids, told = pairs_of(named(*"abcd"), new)
    unlike, changed = sorted(told)
    assert ids == ["aa", "bb", "dd"]
    assert "aligned as far as they agree: 1, the first being the sentence a" in changed
    assert "has other words on each side: 1, the first being the sentence c" in unlike


def test_a_replaced_sentence_is_left_out_of_corpora_in_one_order(pairs_of):
    ids, (told,) = pairs_of(named(*"abcd"), named("a", ("b", "Quick , run"), "c", "d"))
    assert ids == ["aa", "cc", "dd"]
    assert "left out" in told


def test_similar_sentences_are_not_taken_for_each_other(pairs_of):
    one, other = ("x", "The owl hunts mice"), ("y", "The owl hunts voles")
    assert pairs_of(named(one, other), named(other, one)) == (["xx", "yy"], [])


def test_equal_sentences_go_by_their_ids():
    one = "# sent_id = x\n" + chain("Thanks again").replace("dep", "obj")
    other = "# sent_id = y\n" + chain("Thanks again")
    assert lg.diff(lg.parse(one + other), lg.parse(other + one)).counts["differing"] == 0


@pytest.mark.parametrize("ids", ["wxyz", "bcde", "dcba"])
def test_renumbered_sentences_pair_by_position(pairs_of, ids):
    renumbered = named(*zip(ids, STORY.values(), strict=True))
    assert pairs_of(named(*"abcd"), renumbered) == (list(map(str.__add__, "abcd", ids)), [])


@pytest.mark.parametrize(
    ("right", "told"),
    [
        (named("d", "b", "d"), r"the sentence at <text>:\d+ repeats d"),
        (named("d", ("", "Dawn comes")), "the sentence at <text>:5 has none"),
        (named(("", "Dawn comes")), "the sentence at <text>:1 has none"),
        (named(("w", STORY["b"]), ("x", STORY["a"])), "do not name the same sentences"),
        (named(*zip("abc", list(STORY.values())[1:], strict=True)), "do not name the same"),
    ],
    ids=["repeated", "missing", "all missing", "unrelated", "renumbered after a deletion"],
)
def test_ids_that_cannot_pair_say_why(pairs_of, right, told):
    with pytest.raises(lg.CorpusError, match=f"(?s)do not pair up.*by sent_id: .*{told}"):
        pairs_of(named(*"abcd"), right)


def test_parses_must_stay_in_step():
    with pytest.raises(lg.CorpusError, match="do not pair up"):
        list(paired_by_position(*(lg.parse(named(*ids)).shards for ids in ("abc", "ab"))))


@pytest.mark.filterwarnings("ignore::logicgraph.JoinWarning")
@pytest.mark.parametrize("seed", range(7))
def test_any_sample_in_any_order_finds_its_sentences(seed):
    rng = random.Random(seed)
    text = random_corpus(rng, 9)
    sentences = [f"{sentence}\n\n" for sentence in text.strip().split("\n\n")]
    sample = rng.sample(range(9), rng.randint(2, 9))
    pairs = list(paired(cut(text, rng), cut("".join(sentences[n] for n in sample), rng)))
    expected = facts(read_shard("".join(sentences[n] for n in sorted(sample))))
    for side in zip(*pairs, strict=True):
        assert [graph for shard in side for graph in facts(shard)] == expected
        ids = np.concatenate([shard.meta["sent_id"] for shard in side]).tolist()
        assert ids == [f"s{n}" for n in sorted(sample)]


def test_scores_and_significance_do_not_depend_on_the_order():
    gold, system = named(*"abcd"), named(*"abcd").replace("1\tdep", "1\tobj", 2)
    shuffled = "".join(f"{sentence}\n\n" for sentence in system.strip().split("\n\n")[::-1])
    tables = [
        lg.score_table(lg.parse(gold), lg.parse(text), "convert", against=lg.parse(system))
        for text in (system, shuffled)
    ]
    assert tables[0].equals(tables[1])
    assert tables[1]["correct"].to_list() == [10, 12]


@pytest.mark.parametrize("shard_bytes", [1, 100_000])
@pytest.mark.parametrize(
    ("system", "words"),
    [(named(*"ab"), 8), (named(*"da"), 4), (named("a", ("b", "Quick , run"), "c", "d"), 6)],
    ids=["cut short", "a sample", "a replaced sentence"],
)
def test_gold_sentences_that_the_system_lacks_are_missed(monkeypatch, shard_bytes, system, words):
    monkeypatch.setattr(lines, "SHARD_BYTES", shard_bytes)
    sides = lg.parse(named(*"abcd")), lg.parse(system)
    with pytest.warns(lg.JoinWarning, match="count as missed"):
        score = lg.evaluate(*sides, "convert")["las"]
    with pytest.warns(lg.JoinWarning, match="count as missed"):
        table = lg.score_table(*sides, "convert", by_label=True).filter(metric="las")
    assert (score.correct, score.system, score.gold) == (words, words, 12)
    assert table.select("correct", "system", "gold").row(0) == (words, words, 12)
    assert table["gold"][1:].sum() == 12


def test_a_sample_of_the_gold_scores_only_its_own_sentences():
    with pytest.warns(lg.JoinWarning, match="are left out, as the gold lacks"):
        score = lg.evaluate(lg.parse(named(*"da")), lg.parse(named(*"abcd")), "convert")["las"]
    assert (score.correct, score.system, score.gold) == (4, 4, 4)


def test_two_releases_of_a_treebank(shared_data):
    old, new = (shared_data / name / "dev.conllu" for name in ("ewt-2.10", "ud-ewt"))
    with pytest.warns(lg.JoinWarning, match="the system lacks their sent_id: 2,"):
        score = lg.evaluate(new, old, "revise")["words"]
    assert score.system - score.correct == 3894
