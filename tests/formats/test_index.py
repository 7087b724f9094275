import gzip
import random
import shutil
import struct
from pathlib import Path

import polars as pl
import pytest

import logicgraph as lg
from logicgraph.formats.conllu import lines
from logicgraph.formats.index import file as index
from logicgraph.formats.index import records as index_records
from logicgraph.formats.pieces import Piece
from tests.support.corpora import facts
from tests.support.paths import ROOT

STORED = ROOT / "tests/indexes/format-1.lgi"
TREE = "(S (NP (NNS Owls)) (VP (VBP hoot)))\n"
TEXTS = {
    "trees.prop": "trees.mrg 0 1 gold hoot.01 ----- 0:1-ARG0 1:0-rel\n",
    "owls.spinal": "0\nroot 1\n#0 Owls\nspine: a_( XP NNS^ )\n"
    "#1 hoot\nspine: a_( S ( VP VBP^ ) )\natt #0, on 0, slot 0, order 0\n",
    "up.conllu": "1\tOwls\towl\tNOUN\t_\t_\t2\tnsubj\t_\t_\t_\tARG0\n"
    "2\thoot\thoot\tVERB\t_\t_\t0\troot\t_\t_\thoot.01\tV\n\n",
}
CORPORA = [
    "train.conllu",
    "train.mrg",
    "roles/dev.gold_conll",
    "roles/frames",
    "bio",
    "graphs.jsonl",
    *TEXTS,
]
PATTERNS = [
    "A -> B",
    "A[form=the|a] < B, L = upper(B.form)",
    'A[form=/^.o/], L = "{A.form}!", M = "new"',
    "A[type=word], N = count { A -> _ }, N > 1",
]


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch, save):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lines, "SHARD_BYTES", 9000)
    for name, text in {**TEXTS, "trees.mrg": TREE}.items():
        save(name, text)
    lg.read("dev.conllu").write("graphs.jsonl")


def contents(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in found}


@pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")
@pytest.mark.parametrize("corpus", CORPORA)
def test_an_index_answers_and_is_written_as_its_corpus(corpus, run, save):
    assert run("index", corpus, "-o", "x.lgi").status == 0
    indexed, original = lg.read("x.lgi"), lg.read(corpus)
    assert list(map(facts, indexed.pipeline.source.facts)) == list(map(facts, original.shards))
    for pattern in PATTERNS:
        assert indexed.query(pattern).to_polars().equals(original.query(pattern).to_polars())
    assert [m.meta for m in indexed.query("A[]")] == [m.meta for m in original.query("A[]")]
    for source, folder in (corpus, "a/"), ("x.lgi", "b/"):
        assert run("rewrite", save("none.lg", ""), source, "-o", folder).status == 0
    assert contents("a") == contents("b") != {}
    home = Path(corpus) if Path(corpus).is_dir() else Path(corpus).parent
    assert all((home / name).read_bytes() == data for name, data in contents("b").items())


def test_the_files_of_an_index_keep_their_names(run):
    lg.index(["dev.mrg", "train.mrg", "dev.conllu", "roles/dev.conllu"], "x")
    assert run("convert", "x", "--to", "jsonl", "-o", "out/").err.endswith("as dev.jsonl\n")
    lg.index(["dev.mrg", "train.mrg", "roles/dev.conllu"], "x")
    run("convert", "x", "--to", "jsonl", "-o", "out/")
    assert set(map(str, contents("out"))) == {"dev.jsonl", "train.jsonl", "roles/dev.jsonl"}


def test_an_index_is_a_corpus_beside_others_and_for_another_index():
    lg.index("train.conllu", "x.lgi")
    lg.index(["x.lgi", "dev.conllu"], "x.lgi")
    expected = lg.read("train.conllu", "dev.conllu", "dev.conllu").rewrite("agent.lg").to_text()
    assert lg.read("x.lgi", "dev.conllu").rewrite("agent.lg").to_text() == expected
    assert "0 of 75" in repr(lg.diff("x.lgi", ["train.conllu", "dev.conllu"]))


def test_a_query_reads_only_its_columns_and_builds_no_table_of_strings(monkeypatch):
    lg.index("train.conllu", "x.lgi")
    read, original = set(), index_records.Record._stream
    monkeypatch.setattr(index_records.Record, "_stream", lambda r, n: read.add(n) or original(r, n))
    monkeypatch.delattr(Piece, "shard")
    matches = lg.read("x.lgi").query("V[upos=VERB] -[nsubj]-> S[upos=NOUN]")
    assert len(matches) > 0
    assert {name.split(":")[1] for name in read if ":" in name} == {"type", "upos", "label"}
    assert not any(answers.shard.symbols._is_built for answers in matches.answers)


def test_the_warnings_of_the_reader_are_kept(run):
    Path("bio/dev/membranes.ptb").unlink()
    warning = run("index", "bio", "-o", "x.lgi").err
    assert "no parse beside them" in warning
    assert run("query", "A[]", "x.lgi", "--count") == run("query", "A[]", "bio", "--count")


def test_every_column_is_an_arrow_stream():
    numbers, strings = pl.Series([3, 1, 2], dtype=pl.UInt8), pl.Series(["é", "", "owl"])
    record = index_records.Record("x", index_records.record({}, {"n": numbers, "s": strings}))
    assert record.series("n").to_list() == record.numbers("n").tolist() == [3, 1, 2]
    offsets, data = record.buffers("s")
    assert (offsets.tolist(), bytes(data)) == ([0, 2, 2, 5], "éowl".encode())


@pytest.mark.parametrize("version", range(1, index.VERSION + 1))
def test_an_index_of_each_format_opens(version, run):
    stored = STORED.with_name(f"format-{version}.lgi")
    assert run("query", "V -> S[form=Owls]", stored, "--count") == (0, "2\n", "")
    assert lg.read(stored).query("V[lemma=hoot]").to_polars()["file"].to_list() == ["up.conllu"]
    assert run("rewrite", "agent.lg", stored, "-o", "out/").status == 0
    assert contents("out") == {
        Path("up.conllu"): TEXTS["up.conllu"].encode(),
        Path("trees.mrg"): TREE.encode(),
    }


def test_an_empty_corpus_has_an_empty_index(save):
    lg.index(save("empty.conllu", ""), "x.lgi")
    assert (len(lg.read("x.lgi")), lg.read("x.lgi").to_text()) == (0, "")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[: len(data) // 2], "half written"),
        (lambda data: data[:10], "half written"),
        (lambda data: b"", "does not begin as an index"),
        (lambda data: data + data, "damaged"),
        (gzip.compress, "compressed"),
        (lambda data: data[:8] + struct.pack("<Q", index.VERSION + 1) + data[16:], "is newer"),
    ],
)
def test_a_bad_index_says_so(change, message, run, save):
    result = run("query", "A[]", save("x.lgi", change(STORED.read_bytes())))
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_a_changed_byte_never_changes_an_answer(save):
    def answer(path):
        corpus = lg.read(path)
        return list(map(facts, corpus.pipeline.source.facts)), corpus.to_text("jsonl")

    expected, rng, refused = answer(STORED), random.Random(0), 0
    for number in range(60):
        data = bytearray(STORED.read_bytes())
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        try:
            assert answer(save(f"{number}.lgi", bytes(data))) == expected
        except lg.FileError as error:
            refused += "the index is damaged" in str(error)
    assert refused > 20


@pytest.mark.parametrize("output", ["dev.conllu", "new.mrg", "x.lgi.gz", "agent.lg", "-", "bio"])
def test_an_index_replaces_nothing_but_an_index(output, run):
    before = contents(".")
    result = run("index", "dev.conllu", "-o", output)
    assert (result.status, contents(".")) == (1, before)
    assert "corpus.lgi" in result.err


@pytest.mark.parametrize(("name", "output"), [("x.lgi", "x.lgi"), ("x", "x"), ("x", "new.lgi")])
def test_text_is_not_written_under_the_name_of_an_index(run, name, output):
    lg.index("dev.conllu", name)
    before = Path(name).read_bytes()
    result = run("rewrite", "agent.lg", name, "-o", output)
    assert result.status == 1
    assert "names an index" in result.err
    assert Path(name).read_bytes() == before
    assert not Path("new.lgi").exists()
