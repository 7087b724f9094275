"""A shuffled corpus is a copy, and yet is checked, edited and written as its files were."""

import pytest

import logicgraph as lg
from logicgraph.api import parts
from tests.support.corpora import conllu

ORDER = [2, 0, 3, 1, 0]
BLOCKS = {
    "amr": "# ::id {0} ::date today\n(x9 / {0}\n  :polarity -)\n\n",
    "mrp": '{{"id": "{0}", "flavor": 1, "nodes": [{{"id": 7, "label": "{0}"}}]}}\n',
    "penn": "(S\n    (X {0}))\n",
    "columns": "#begin document ({0}); part 000\nd  4 0 {0} NN (TOP*) - -\n\n#end document\n",
}


@pytest.fixture(autouse=True)
def always_copied(monkeypatch):
    monkeypatch.setattr(parts, "MOST_STEPS_BACK", 0)


def sentences(*forms):
    return "".join(conllu(f"1 {form} _ X _ _ 0 root") for form in forms)


@pytest.mark.parametrize("format", BLOCKS)
def test_a_shuffle_is_written_as_it_was_read(format):
    blocks = list(map(BLOCKS[format].format, "abcd"))
    shuffled = lg.parse("".join(blocks), format)[ORDER]
    assert len(shuffled.shards) == 1
    assert shuffled.to_text() == "".join(blocks[n] for n in ORDER)


def test_nodes_keep_their_ids():
    assert lg.parse("".join(map(BLOCKS["amr"].format, "abcd")), "amr")[ORDER][0].root.id == "x9"


def test_a_header_comes_first_and_once():
    blocks = [f"#{n}\n1\tx\tx\tX\t+\t-\t_\n\n" for n in range(4)]
    shuffled = lg.parse("#SDP 2015\n" + "".join(blocks), "sdp")[ORDER][[1, 0, 4]]
    assert shuffled.to_text() == "#SDP 2015\n" + blocks[0] + blocks[2] + blocks[0]


def test_a_shuffle_is_rewritten_in_its_text():
    block = BLOCKS["penn"].format
    rules = lg.parse_rules("rule r: X[form=a] => X.form = z. rule d: X[form=d] => discard X.")
    result = lg.parse("".join(map(block, "abcd")))[ORDER].rewrite(rules)
    assert result.to_text() == "".join(map(block, "czbz"))
    assert result.tallies["r"].applied == 2


@pytest.mark.parametrize("scope", ["", "scope document."])
def test_a_rewrite_of_a_shuffle_is_checked(scope):
    rules = lg.parse_rules(scope + "rule r: X[form=b] => add X -[loop]-> X.")
    with pytest.raises(lg.RewriteError):
        lg.parse(sentences(*"abcd"))[ORDER].rewrite(rules)


def test_what_is_written_from_its_facts_says_so():
    shuffled = lg.parse("".join(map(BLOCKS["penn"].format, "abcd")))[ORDER]
    result = shuffled.rewrite(lg.parse_rules("scope document. rule r: X[form=b] => X.form = z."))
    with pytest.warns(lg.ConversionWarning, match="5 line layouts"):
        assert "(S (X z))" in result.to_text()


def test_a_shuffle_goes_back_to_its_files_in_a_folder(save, tmp_path):
    paths = [save(f"in/{forms}.conllu", sentences(*forms)) for forms in ("ab", "cd")]
    lg.read(paths)[ORDER].write(f"{tmp_path}/out/")
    written = [(tmp_path / "out" / path.name).read_text() for path in paths]
    assert written == [sentences(*"aba"), sentences(*"cd")]


@pytest.mark.parametrize("steps", [0, 50])
@pytest.mark.filterwarnings("ignore::logicgraph.JoinWarning")
def test_documents_of_a_folder_are_shuffled_but_not_repeated(save, tmp_path, monkeypatch, steps):
    monkeypatch.setattr(parts, "MOST_STEPS_BACK", steps)
    for name in "ab":
        save(f"in/{name}.txt", f"{name} sang.")
        save(f"in/{name}.ann", f"T1\tPerson 0 1\t{name}\n")
    corpus = lg.read(tmp_path / "in")
    corpus[[1, 0]].write(tmp_path / "out")
    assert (tmp_path / "out/b.ann").read_text() == "T1\tPerson 0 1\tb\n"
    with pytest.raises(lg.FileError, match="once and in order"):
        corpus[[1, 1]].write(tmp_path / "twice")
