"""A corpus is a sequence of sentences."""

import random

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.api import parts
from logicgraph.formats.conllu import lines
from tests.support.corpora import conllu, random_sentence
from tests.support.paths import EXAMPLES

DOCUMENTS = [f"d{number}" for number, size in enumerate([3, 1, 5, 2, 4, 3]) for _ in range(size)]
BLOCKS = [
    f"# newdoc id = {name}\n" * (name not in DOCUMENTS[:number])
    + random_sentence(random.Random(number), f"s{number}")
    for number, name in enumerate(DOCUMENTS)
]
BIRDS = conllu("""
    # sent_id = a
    # text = Small birds sing.
    1 Small small ADJ _ _ 2 amod 2:amod
    2 birds bird NOUN _ _ 3 nsubj 1:nsubj|3:nsubj
    3 sing sing VERB _ _ 0 root _ SpaceAfter=No
    4 . . PUNCT _ _ 3 punct
""")


def ids(corpus):
    return [sentence.sent_id for sentence in corpus]


def plain(count, name="s"):
    return "".join(conllu(f"# sent_id = {name}{n}\n1 x _ X _ _ 0 root") for n in range(count))


@pytest.fixture
def path(save, monkeypatch):
    monkeypatch.setattr(lines, "SHARD_BYTES", 2500)
    return save("a.conllu", "".join(BLOCKS))


@pytest.fixture(params=["loaded", "streamed", "indexed"])
def read(request, path):
    if request.param == "indexed":
        lg.index(path, path := path.with_suffix(".lgi"))
    return lambda **options: lg.read(path, stream=request.param == "streamed", **options)


def test_it_is_indexed_as_a_list_is(read):
    corpus, rng = read(), random.Random(0)
    ends = [None, *range(-20, 20)]
    for key in (slice(*rng.sample(ends, 2), step) for step in (3, -2)):
        assert corpus[key].to_text() == "".join(BLOCKS[key])
    assert [corpus[n].sent_id for n in (0, np.int64(11), -1)] == ["s0", "s11", "s17"]
    assert ids(corpus[[7, -1, 2, 2]]) == ["s7", "s17", "s2", "s2"]
    assert ids(corpus[np.arange(18) % 9 == 1]) == ["s1", "s10"]
    assert not corpus[[]]
    for key in 18, -19, [3, 18], [True]:
        with pytest.raises(IndexError):
            len(corpus[key])


@pytest.mark.parametrize("key", ["s1", 1.5, [1.5], None])
def test_only_whole_numbers_are_indexes(key):
    with pytest.raises(TypeError):
        lg.parse(BIRDS)[key]


def test_a_shuffle_keeps_texts_places_and_documents(path, monkeypatch):
    monkeypatch.setattr(parts, "MOST_STEPS_BACK", 2)
    monkeypatch.setattr(parts, "COPIED_AT_ONCE", 20)
    corpus, numbers = lg.read(path), random.Random(1).choices(range(18), k=30)
    shuffled = corpus[numbers]
    assert len(shuffled.shards) == 2
    assert shuffled.to_text() == "".join(BLOCKS[n] for n in numbers)
    expected = [(DOCUMENTS[n], corpus[n].place) for n in numbers]
    assert [(sentence.document, sentence.place) for sentence in shuffled] == expected


def test_a_slice_of_a_stream_reads_no_further_than_it_needs(path):
    path.write_text("".join(BLOCKS * 4) + "no CoNLL-U\n\n")
    corpus = lg.read(path, stream=True)
    assert (corpus[1].sent_id, ids(corpus[2:4]), bool(corpus)) == ("s1", ["s2", "s3"], True)
    with pytest.raises(lg.CorpusError):
        len(corpus[2:])


@pytest.mark.parametrize("read", ["loaded", "streamed"], indirect=True)
def test_parts_join_to_the_whole(read):
    corpus = read()
    whole = corpus[:4] + lg.parse("".join(BLOCKS[4:9])) + corpus[9:]
    assert whole.is_streamed == corpus.is_streamed
    assert whole.to_text() == "".join(BLOCKS)
    assert len((corpus + corpus).query("R[type=root]")) == 36


def test_a_sum_may_have_very_many_terms(path):
    one = lg.read(path, stream=True)
    assert sum([one] * 1200)[19].sent_id == "s1"


def test_a_join_is_written_by_file_and_replaces_none(save, tmp_path):
    paths = [save(f"{name}/{name}.conllu", plain(2, name)) for name in "ab"]
    both = lg.read(paths[0]) + lg.read(paths[1])[1:]
    both.write(f"{tmp_path}/out/")
    assert [ids(lg.read(tmp_path / "out" / p.name)) for p in paths] == [["a0", "a1"], ["b1"]]
    for corpus in both, lg.Corpus(list(both)), both.rewrite(EXAMPLES / "agent.lg"):
        for path in paths:
            with pytest.raises(lg.FileError, match="would replace the corpus"):
                corpus.write(path)


@pytest.mark.parametrize("read", ["streamed", "indexed"], indirect=True)
def test_a_filter_keeps_each_sentence_once(read):
    wanted = [block for block in BLOCKS if "\tV\t" in block]
    assert 0 < len(wanted) < len(BLOCKS)
    assert read().filter("_[upos=V, type=word|empty]").to_text() == "".join(wanted)


@pytest.mark.parametrize("read", ["indexed"], indirect=True)
def test_in_their_scope_documents_are_the_items(read):
    corpus = read(scope="document")
    assert [len(corpus), corpus[-2].document, corpus[1].sent_id] == [6, "d4", "s3"]
    assert corpus[1:3].to_text() == "".join(BLOCKS[3:9])
    assert [document.document for document in corpus[[3, 0]]] == ["d3", "d0"]
    assert corpus.filter("_[meta.sent_id=s10]").to_text() == "".join(BLOCKS[9:11])
    assert corpus[3].text == " ".join(sentence.text for sentence in read()[9:11])
    with pytest.raises(lg.LogicGraphError, match="cannot be joined"):
        corpus + read()


def test_rules_for_documents_keep_all_sentences_of_a_match(path):
    pattern = "A[type=root, meta.sent_id=s4], B[type=root, meta.sent_id=s7]"
    assert ids(lg.read(path).filter(pattern, lg.parse_rules("scope document."))) == ["s4", "s7"]


@pytest.mark.parametrize("read", ["streamed"], indirect=True)
def test_a_split_parts_no_document_however_the_corpus_is_read(read):
    expected = lg.parse("".join(BLOCKS)).split(0.6, 0.2, 0.2, seed=3)
    found = [list(part) for part in read().split(0.6, 0.2, 0.2, seed=3)]
    assert list(map(ids, found)) == list(map(ids, expected))
    names = [{sentence.document for sentence in part} for part in found]
    assert all(names)
    assert sorted(name for part in names for name in part) == sorted(set(DOCUMENTS))
    assert sum(map(len, found)) == len(BLOCKS)


def test_a_file_without_documents_is_split_by_sentence():
    corpus = lg.parse(plain(40))
    assert list(map(len, corpus.split(0.8, 0.1, 0.1))) == [32, 4, 4]
    assert list(map(len, corpus.split(0.5, 0, 0.5))) == [20, 0, 20]
    assert ids(corpus.split(0.5, 0.5, seed=1)[0]) != ids(corpus.split(0.5, 0.5, seed=2)[0])


def test_one_document_is_split_with_a_warning():
    with pytest.warns(lg.AnnotationWarning, match="one document"):
        assert list(map(len, lg.parse("# newdoc\n" + plain(4)).split(0.75, 0.25))) == [3, 1]


def test_files_and_nameless_documents_stay_whole(save, tmp_path):
    for name in "abcd":
        save(f"in/{name}.conllu", plain(3, name))
    nameless = lg.parse("".join("# newdoc\n" + plain(3, name) for name in "abcd"))
    for corpus in lg.read(tmp_path / "in"), nameless:
        for part in corpus.split(0.5, 0.5):
            assert (len(part), len({name[0] for name in ids(part)})) == (6, 2)


@pytest.mark.parametrize(
    ("shares", "cause"),
    [
        ((0.8,), "add up to 1"),
        ((80, 20), "add up to 1"),
        ((1.5, -0.5), "add up to 1"),
        ((0.5, 0.25, 0.25), "3 parts need as many documents, and the corpus has 2"),
    ],
)
def test_a_split_that_cannot_be_made(shares, cause):
    with pytest.raises(lg.LogicGraphError, match=cause):
        lg.parse("".join(BLOCKS[:4])).split(*shares)


def test_a_sentence_and_its_nodes():
    sentence = lg.parse(plain(1) + BIRDS)[1]
    small, birds, sing, stop = sentence
    assert (sentence.text, sentence.meta["sent_id"]) == ("Small birds sing.", "a")
    assert (sentence.place.line, sentence.to_text(), len(sentence)) == (4, BIRDS, 4)
    assert sentence.nodes == [sentence.root, *sentence.words]
    assert (sing.head, sing.children, small.children) == (sentence.root, [birds, stop], [])
    assert (birds.edge.label, birds.edge.source, sentence.root.head) == ("nsubj", sing, None)
    assert [(edge.source, edge.type) for edge in birds.incoming] == [
        (small, "enhanced"),
        (sing, "dep"),
        (sing, "enhanced"),
    ]
    assert [edge.target for edge in small.outgoing] == [birds]
    assert len(sentence.edges) == 7
    assert [match["X"] for match in sentence.query("X[upos=NOUN|X]")] == [birds]
    assert "Small" in sentence._repr_html_()


def test_the_root_of_a_phrase_tree():
    root = lg.parse("(S (NP (PRP we)) (VP (VBD left)))")[0].root
    assert [root.label, *(child.label for child in root.children)] == ["S", "NP", "VP"]


def test_the_root_of_a_semantic_graph_is_its_top():
    root = lg.parse("(b / boy :ARG0-of (s / sing-01))", "amr")[0].root
    assert (root.form, [edge.source.form for edge in root.incoming]) == ("boy", ["sing-01"])


def test_a_mention_keeps_its_attribute_head():
    text = conllu("# global.Entity = eid-etype-head\n1 we _ X _ _ 0 root _ Entity=(e1-person-1)")
    (match,) = lg.parse(text).query("M[type=entity]")
    assert match["M"].head == "1"


def test_sentences_stand_for_a_corpus_and_a_corpus_not_for_paths(tmp_path):
    corpus = lg.parse(plain(3))
    assert (corpus[1] in corpus, corpus.index(corpus[1:][1])) == (True, 2)
    assert ids(lg.Corpus(reversed(corpus))) == ["s2", "s1", "s0"]
    assert lg.diff(corpus[1], corpus[1:2]).counts == lg.diff(corpus[:1], corpus[:1]).counts
    with pytest.raises(TypeError, match="no corpus"):
        lg.index(corpus, tmp_path / "a.lgi")
