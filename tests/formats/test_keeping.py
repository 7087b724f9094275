"""Some sentences of a corpus are written as they were, and still know where they are from."""

import random

import pytest

import logicgraph as lg
from logicgraph.formats.conllu import lines
from logicgraph.formats.roles import schemes
from tests.support.corpora import conllu

ENTITIES = "# global.Entity = GRP-etype\n"


def part(corpus, *numbers):
    return corpus[numbers]


def documents(corpus):
    return [sentence.document for sentence in corpus]


def sentence(name, comments=""):
    return comments + conllu(f"# sent_id = {name}\n1 {name} _ X _ _ 0 root")


@pytest.fixture(params=[100, 10**6])
def cut_anywhere(request, monkeypatch):
    monkeypatch.setattr(lines, "SHARD_BYTES", request.param)


@pytest.mark.usefixtures("cut_anywhere")
def test_no_comment_is_handed_on_and_documents_keep_their_names(save):
    rng = random.Random(0)
    openings = ["", "# newpar\n", "# newdoc\n", "# newdoc id = {}\n# meta::title = {}\n"]
    blocks = [sentence(f"s{n}", rng.choice(openings).format(f"d{n}", n)) for n in range(12)]
    corpus = lg.read(save("a.conllu", "".join(blocks)))
    names = documents(corpus)
    numbers = sorted(rng.sample(range(12), 5))
    kept = part(corpus, *numbers)
    assert kept.to_text() == "".join(blocks[n] for n in numbers)
    assert documents(kept) == [names[n] for n in numbers]
    assert documents(part(kept, 1, 4)) == [names[numbers[1]], names[numbers[4]]]


def test_documents_keep_their_names_through_a_discard():
    blocks = [sentence(f"s{n}", f"# newdoc id = d{n}\n" * (n % 3 == 0)) for n in range(6)]
    kept = part(lg.parse("".join(blocks)), 1, 2, 4)
    rules = lg.parse_rules("rule r: X[form=s1] => discard X.")
    assert documents(kept.rewrite(rules)) == ["d0", "d3"]


@pytest.mark.usefixtures("cut_anywhere")
def test_the_fields_of_mentions_are_declared_once(save):
    other = "# global.Entity = eid\n"
    blocks = [sentence("a", ENTITIES), *map(sentence, "bc"), sentence("d", other), sentence("e")]
    corpus = lg.read(save("a.conllu", "".join(blocks)))
    assert part(corpus, 1, 2, 4).to_text() == ENTITIES + blocks[1] + blocks[2] + other + blocks[4]
    assert part(corpus, 0, 2).to_text() == blocks[0] + blocks[2]


@pytest.mark.usefixtures("cut_anywhere")
def test_the_columns_are_named_once(save):
    header = "# global.columns = ID FORM X:NE\n"
    corpus = lg.read(save("a.conllup", header + "1\ta\t*\n\n1\tb\tPER\n\n1\tc\t*\n\n"))
    assert part(corpus, 1, 2).to_text() == header + "1\tb\tPER\n\n1\tc\t*\n\n"


@pytest.mark.parametrize("size", [130, 10**6])
def test_only_documents_with_a_sentence_begin_and_end(save, monkeypatch, size):
    monkeypatch.setattr(schemes, "SHARD_BYTES", size)

    def document(name, *words):
        rows = "".join(f"{name} 0 0 {word} NN (TOP*) - -\n\n" for word in words)
        return f"#begin document ({name}); part 000\n{rows}#end document\n"

    text = document("a", "x", "y") + document("b", "z") + document("c", "u", "v")
    corpus = lg.read(save("a.gold_conll", text))
    assert part(corpus, 1, 3).to_text() == document("a", "y") + document("c", "u")


def test_a_tree_that_is_left_out_takes_its_markup_along():
    corpus = lg.parse("(S (X a))\n<p>\n(S  (X b))\n\n(S (X c))\n</p>\n", "penn")
    assert part(corpus, 1).to_text() == "(S  (X b))\n\n"
    assert part(corpus, 0, 1, 2).to_text() == corpus.to_text()


def test_a_folder_gets_only_the_files_that_have_a_sentence(save, tmp_path):
    for name in "ab":
        save(f"in/{name}.txt", "Ada sang.")
        save(f"in/{name}.a1", "T1\tPerson 0 3\tAda\n")
        save(f"in/{name}.mrg", "(S (NNP Ada) (VBD sang) (. .))\n")
    part(lg.read(tmp_path / "in"), 1).write(tmp_path / "out")
    written = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert written == {path.name: path.read_text() for path in (tmp_path / "in").glob("b.*")}


@pytest.mark.parametrize("numbers", [(), (0,), (1,)])
def test_a_part_does_not_replace_its_source(save, tmp_path, numbers):
    paths = [save(f"in/{name}.conllu", sentence(name)) for name in "ab"]
    kept = part(lg.read(tmp_path / "in"), *numbers)
    for path in [*paths, *[tmp_path / "in"] * len(numbers)]:
        with pytest.raises(lg.FileError, match="would replace the corpus"):
            kept.write(path)
    assert [path.read_text() for path in paths] == [sentence("a"), sentence("b")]


@pytest.mark.parametrize(
    "name", ["masc/dev", "framenet-1.5/dev/NTI__NorthKorea_NuclearOverview.xml"]
)
def test_real_sentences_are_read_back(shared_data, tmp_path, name):
    corpus = lg.read(shared_data / name)
    part(corpus, 3, 4, 20).write(f"{tmp_path}/")
    assert [s.text for s in lg.read(tmp_path)] == [corpus[n].text for n in (3, 4, 20)]
