"""The API writes what the commands write."""

import random
from pathlib import Path

import pytest

import logicgraph as lg
from tests.support.commands import AGENT, DEV, TRAIN

pytestmark = pytest.mark.usefixtures("among_examples_in_small_shards")


def contents(path):
    files = [file for file in [Path(path), *Path(path).rglob("*")] if file.is_file()]
    return {str(file.relative_to(path)): file.read_bytes() for file in files}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("command", "write"),
    [
        (["rewrite", AGENT, "--to", "conllx"], lambda c: c.rewrite(AGENT, to="conllx").write("b")),
        (["rewrite", AGENT, "--to", "asp"], lambda c: c.rewrite(AGENT, to="asp").write("b")),
        (["convert", "--to", "jsonl"], lambda c: c.write("b", "jsonl")),
        (["query", "V -> O", "--limit", 70], lambda c: c.query("V -> O").write("b", limit=70)),
        (
            ["query", "V -> O", "--group-by", "V", "--format", "json"],
            lambda c: c.query("V -> O").write("b", "json", group_by="V"),
        ),
    ],
)
def test_a_file(command, write, stream, run):
    assert run(*command, TRAIN, DEV, "-o", "a").status == 0
    write(lg.read(TRAIN, DEV, stream=stream))
    assert Path("a").read_bytes() == Path("b").read_bytes() != b""


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_folder_gets_each_file_back_under_its_name(seed, stream, save):
    rng = random.Random(seed)
    for number in range(12):
        name = f"in/{rng.choice(['', 'x/', 'x/y/'])}{number}.mrg"
        save(name, "".join(f"(S (NN w{number}{n}))\n" for n in range(rng.randrange(3))))
    lg.read("in", stream=stream).write("out/")
    assert contents("out") == contents("in")


def test_documents_keep_the_one_subfolder_that_they_are_in():
    Path("only").mkdir()
    Path("bio/dev").rename("only/dev")
    lg.read("only").write("out")
    assert contents("out") == contents("only")


def test_a_name_cannot_lead_out_of_the_folder(monkeypatch):
    monkeypatch.chdir("roles")
    lg.read(".", f"../{TRAIN.replace('conllu', 'mrg')}").write("out/")
    assert "train.mrg" in contents("out")


def test_a_string_has_no_name_for_a_folder():
    with pytest.raises(lg.FileError, match="not read from files"):
        lg.parse(Path(DEV).read_text()).write("out/")
    assert not Path("out").exists()


def test_the_diff_of_a_rewrite_is_given_anew_on_each_pass(run):
    stretches = []
    rules = lg.parse_rules("rule r: V[upos=VERB] => add N[type=empty] after V.")
    rewritten = lg.read(TRAIN, stream=True).rewrite(rules, on_diff=stretches.append)
    len(rewritten)
    first = stretches.copy()
    len(rewritten)
    assert len(first) > 1
    assert first[0].startswith(f"--- {TRAIN}\n")
    assert stretches == first * 2


def test_the_suffix_chooses_the_format_of_results():
    matches = lg.read(DEV).query("V[lemma=draw]")
    assert matches.write("a.tsv") == matches.write("a.txt") == 1
    assert Path("a.tsv").read_text().startswith("sent_id\tV\t")
    assert Path("a.txt").read_text().startswith("dev-13  The map")
    with pytest.raises(lg.FileError, match="did you mean json"):
        matches.write("a", "jsn")
