"""Reading and writing CoNLL-U."""

import random

import pytest

import logicgraph as lg
from logicgraph import formats
from logicgraph.errors import CorpusError, LimitError
from logicgraph.formats import pieces
from logicgraph.formats.conllu import lines
from tests.support.corpora import (
    conllu,
    facts,
    random_corpus,
    read_shard,
    read_shards,
    rewritten,
    written,
)

CLEAN = conllu("""
    # newpar
    # sent_id = one
    # text = Wont thaw
    1-2 Wont _ _ _ Typo=Yes
    1 Wo will AUX _ _ 3 aux 3:aux
    2 nt not PART _ _ 3 advmod 3:advmod
    3 thaw thaw VERB VB _ 0 root 0:root Heard|Lang=en

    # sent_id = two
    0.1 fetch fetch VERB _ _ _ _ 0:root
    1 Tea tea NOUN _ _ 0 root 0.1:obj

    1 Snow
    2 é
""")
LAST_LINE = len(CLEAN.splitlines())


@pytest.fixture(params=[1, 7, 64, 150, lines.SHARD_BYTES])
def any_shard_size(request, monkeypatch):
    monkeypatch.setattr(lines, "SHARD_BYTES", request.param)


def all_facts(shards):
    return [graph for shard in shards for graph in facts(shard)]


def test_facts_of_a_word():
    line = "1 Evim ev NOUN n Case=Acc,Dat|Number[psor]=Sing|form=x 0 root 0:root Ok|A=1=2|A=3"
    ((nodes, edges),) = facts(read_shard(conllu(line)))
    word = {"type": "word", "form": "Evim", "lemma": "ev", "upos": "NOUN", "xpos": "n"}
    items = {"Case": "Acc,Dat", "Number[psor]": "Sing", "feats.form": "x"}
    assert nodes == [{"type": "root"}, {**word, **items, "misc.Ok": "", "misc.A": "1=2"}]
    assert edges == {(0, 1, "dep", "root"), (0, 1, "enhanced", "root")}


def test_an_underscore_is_absent_except_as_the_form_of_a_word():
    ((nodes, edges),) = facts(read_shard(conllu("1 _\n1.1 _")))
    assert nodes[1:] == [{"type": "word", "form": "_"}, {"type": "empty"}]
    assert not edges


def test_an_empty_node_before_the_first_word():
    nodes, edges = facts(read_shard(CLEAN))[1]
    assert [node["type"] for node in nodes] == ["root", "empty", "word"]
    assert (1, 2, "enhanced", "obj") in edges


def test_an_enhanced_label_with_several_colons():
    text = conllu("1 Живёт _ _ _ _ 0 root 0:root\n2 моря _ _ _ _ 1 obl 1:obl:у:gen")
    assert (1, 2, "enhanced", "obl:у:gen") in facts(read_shard(text))[0][1]


def test_comments_are_meta():
    meta = read_shard("# a b = c = d \n# a b = again\n#flag\n" + CLEAN).meta
    assert meta["sent_id"].to_list() == ["one", "two", None]
    assert (meta["a b"][0], meta["flag"][0]) == ("c = d", "")


def test_spaces_and_unusual_separators_are_part_of_a_value():
    text = "1\t10 000\u2028\x01\x0c\x85\t \t_\t_\t_\t_\t_\t_\t_\n\n"
    assert facts(read_shard(text))[0][0][1]["form"] == "10 000\u2028\x01\x0c\x85"
    assert written(read_shard(text)) == text


SAVED = {
    "clean": CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "byte order mark": "\ufeff" + CLEAN,
    "joined files with marks": "\ufeff" + CLEAN.replace("# sent_id = two", "\ufeff# sent_id = two"),
    "no final blank line": CLEAN[:-1],
    "no final line end": CLEAN[:-2],
    "several blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n"),
    "blank lines that hold spaces": CLEAN.replace("\n\n", "\n \t \n"),
    "all at once": "\ufeff \r\n" + CLEAN.replace("\n\n", "\n  \n\n").replace("\n", "\r\n").strip(),
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(way, any_shard_size):
    shards = read_shards(SAVED[way])
    assert written(*shards) == CLEAN
    assert all_facts(shards) == all_facts(read_shards(CLEAN))


@pytest.mark.parametrize("text", ["", "\n", "\ufeff", " \r\n\r\n"])
def test_an_empty_file_has_no_sentences(text):
    assert read_shards(text) == []


@pytest.mark.parametrize("seed", range(5))
def test_random_corpora_are_written_back(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(lines, "SHARD_BYTES", rng.randint(1, 1500))
    monkeypatch.setattr(lines, "BLOCK_BYTES", 37)
    text = random_corpus(rng, 12)
    assert written(*read_shards(text)) == text


MISTAKES = [
    ("1 a _ _ _ _ 0 root _ _\n", 1, "expected 10 columns, found 1"),
    ("1\ta\t_\t_\t_\t_\t0\troot\t_\n", 1, "expected 10 columns, found 9"),
    (conllu("1 a").replace("a\t_", "a\t"), 1, "LEMMA is empty; an absent value is written _"),
    (conllu("1 a _ _ _ _ 2 obj"), 1, 'HEAD "2" is no word of this sentence'),
    (conllu("1 a _ _ _ _ {0} obj"), 1, 'HEAD "{0}" is no word of this sentence'),
    (conllu("1 a _ _ _ _ 1.1 obj\n1.1 b"), 1, 'HEAD "1.1" is no word of this sentence'),
    (conllu("1 a _ _ _ _ 99999999999 obj"), 1, 'HEAD "99999999999" is no word of this sentence'),
    (conllu("1 a _ _ _ _ 0 x 1.1:obj"), 1, 'DEPS "1.1:obj" names no node of this sentence'),
    (conllu("1 a _ _ _ _ 0 x 0:x|"), 1, 'DEPS "0:x|" is not like 2:obj|4.1:nsubj'),
    (conllu("1 a _ _ _ _ 0 x 0"), 1, 'DEPS "0" is not like 2:obj|4.1:nsubj'),
    (conllu("one a"), 1, 'ID "one" is not like 7, 7.1 or 7-8'),
    (conllu("0 a"), 1, "ID 0 is out of sequence: word 1 should come next"),
    (conllu("1 a\n3 b"), 2, "ID 3 is out of sequence: word 2 should come next"),
    (conllu("1 a\n2 b\n2 c"), 3, "ID 2 occurs twice in the sentence"),
    (conllu("1 a\n2 b\n1.1 c"), 3, "ID 1.1 is out of sequence: an empty node here is 2.1"),
    (conllu("1 a\n1.1 b\n1.3 c"), 3, "ID 1.3 is out of sequence: an empty node here is 1.2"),
    (conllu("1 a\n1-2 ab\n2 b"), 2, "ID 1-2 is out of sequence: word 2 should come next"),
    (conllu("1-1 a\n1 a"), 1, "the range 1-1 does not end after it starts"),
    (conllu("1-2 a\n1 a"), 1, "the range 1-2 goes past the last word of the sentence"),
    (conllu("1-2 a\n0.1 e\n1 a\n2 b"), 1, "the range 1-2 does not stand directly before its first"),
    (conllu("1-2 a\n1 a\n2-3 b\n2 b\n3 c"), 3, "the range 2-3 overlaps the one before"),
    (conllu("0.1 a"), 1, "the sentence has no words"),
    (conllu("# alone"), 1, "no words follow this comment"),
    (conllu("1 a\n# next\n1 b"), 2, "a comment stands among the words of a sentence"),
    (conllu("# global.columns = ID LEMMA FORM\n1 a"), 2, "expected 3 columns, found 10"),
    (conllu("# global.columns = ID FORM FORM\n1 a"), 1, "global.columns must name each column"),
]


@pytest.mark.parametrize(("text", "line", "cause"), MISTAKES)
@pytest.mark.parametrize("shard_bytes", [40, 10_000])
def test_a_mistake_has_file_line_text_and_cause(text, line, cause, shard_bytes, monkeypatch):
    monkeypatch.setattr(lines, "SHARD_BYTES", shard_bytes)
    with pytest.raises(CorpusError) as caught:
        read_shards((CLEAN + text).replace("\n", "\r\n"), "bad.conllu")
    place = caught.value.place
    assert (place.path, place.line) == ("bad.conllu", LAST_LINE + line)
    assert place.text == text.split("\n")[line - 1]
    assert caught.value.cause.startswith(cause)


@pytest.mark.parametrize(
    ("text", "hint"),
    [("1 a _ _ _ _ 0 root _ _\n", "tabs, not spaces"), (conllu("1 a\n2 b\n1 c"), "an empty line")],
)
def test_hints(text, hint):
    with pytest.raises(CorpusError, match=hint):
        read_shards(text)


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", LAST_LINE - 1), ("utf-16", 1)])
def test_bytes_that_are_not_utf8(encoding, line, any_shard_size):
    with pytest.raises(CorpusError, match=rf"test.conllu:{line}:\d+: the byte 0x.. is not UTF-8"):
        read_shards(CLEAN.encode(encoding))


def test_a_sentence_that_never_ends(monkeypatch):
    monkeypatch.setattr(lines, "SHARD_BYTES", 10)
    monkeypatch.setattr(pieces, "MAX_SENTENCE_BYTES", 100)
    with pytest.raises(LimitError, match="no empty line ends this sentence"):
        read_shards("text\n" * 100)


def test_extra_columns_are_kept():
    header = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC ROLE SENSE\n"
    text = header + conllu("1 Go go VERB _ _ 0 root _ _ V go.01")
    result = rewritten("rule r: X[] => X.misc.A = b.", text)
    assert result == text.replace("_\tV\t", "A=b\tV\t")


def test_conllx_keeps_its_projective_heads():
    text = conllu("1 Ice _ N N sg|nom 2 SBJ 2 SBJ\n2 melts _ V V _ 0 ROOT 0 ROOT")
    shard = read_shard(text, "old.conllx")
    nodes, edges = facts(shard)[0]
    assert nodes[1]["sg"] == ""
    assert (2, 1, "projective", None) in edges
    assert formats.FORMATS["conllx"].codec.dialects["conllx"](shard).decode() == text


def test_projective_heads_become_items_in_conllu(save, tmp_path):
    old = lg.read(save("a.conllx", conllu("1 Ice _ N N _ 2 SBJ 2 SBJ\n2 melts _ V V _ 0 ROOT 0 _")))
    old.write(tmp_path / "a.conllu")
    new = conllu("1 Ice _ N N _ 2 SBJ _ PHEAD=2|PDEPREL=SBJ\n2 melts _ V V _ 0 ROOT _ PHEAD=0")
    assert lg.read(tmp_path / "a.conllu").to_text() == old.to_text("conllu") == new


def test_writing_conllx_keeps_only_the_words():
    text = formats.FORMATS["conllx"].codec.dialects["conllx"](read_shard(CLEAN)).decode()
    assert text.startswith(
        conllu("1 Wo will AUX _ _ 3 aux\n2 nt not PART _ _ 3 advmod\n3 thaw thaw VERB VB _ 0 root")
        + conllu("1 Tea tea NOUN _ _ 0 root")
    )


def test_real_corpora_are_written_back_byte_for_byte(shared_data):
    paths = [path for path in shared_data.rglob("*.conllu") if "invalid" not in path.parent.name]
    paths += (p for p in shared_data.glob("formats/conll*/*") if p.name != "SOURCE.txt")
    paths += shared_data.glob("conllu-test-cases/invalid-level[34]*/*.conllu")
    assert len(paths) > 20
    for path in paths:
        same = lg.read(path).to_text().encode() == path.read_bytes()
        assert same, path


def test_real_conllx_files_keep_every_line_that_is_not_blank(shared_data):
    paths = sorted(shared_data.rglob("*.conllx"))[::10]
    assert paths
    for path in paths:
        expected = [line if line.strip() else "" for line in path.read_text("utf-8").split("\n")]
        assert written(*lg.read(path).shards).split("\n") == expected


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("duplicate-id", 5, "occurs twice"),
        ("empty-head", 4, "HEAD is empty"),
        ("invalid-range", 5, "does not end after it starts"),
        ("misindexed-empty-node", 5, "an empty node here is 1.1"),
        ("misplaced-empty-node", 7, "an empty node here is 2.1"),
        ("misplaced-empty-node-2", 6, "directly before its first word"),
        ("overlapping-range", 7, "overlaps"),
    ],
)
def test_causes_for_the_files_of_the_ud_validator(shared_data, name, line, cause):
    path = shared_data / "conllu-test-cases" / "invalid-level1" / f"{name}.conllu"
    with pytest.raises(CorpusError, match=cause) as caught:
        lg.read(path)
    assert caught.value.place.line == line
