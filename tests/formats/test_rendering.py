"""A shard as bytes: whole, or apart by the files that it was read from."""

import json

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.formats import FORMATS, cut_files
from logicgraph.formats.finding import corpus_files
from logicgraph.formats.rendering import Renderer, converted
from logicgraph.graph.slicing import combine, select
from logicgraph.graph.symbols import Symbols
from logicgraph.language.program import compile_program
from logicgraph.language.syntax import Source
from logicgraph.rewriting.rewriter import Rewriter
from tests.support.corpora import conllu
from tests.support.paths import EXAMPLES

CONLLU = conllu("# sent_id = 1\n1 Go go VERB _ _ 0 root")
CONLLX = conllu("1 Go go VERB _ _ 0 root")
UP = conllu("1 Go go VERB _ _ 0 root _ _ go.01 V")
TREE = "( (S (VB Go)) )\n"
PACKED = {"penn": "dev.mrg", "jsonl": "dev.mrg", "columns": "roles/dev.gold_conll"}
SHOUT = "rule shout: W[type=word, xpos=NN] => W.form = upper(W.form)."


def read(*paths):
    return list(lg.read(*paths).shards)


def rewritten(rules, shard):
    return Rewriter(compile_program(Source("test.lg", rules))).rewrite(shard)


def by_source(shards, name):
    renderer = Renderer(name, by_source=True)
    return [(file.source, file.data) for shard in shards for file in renderer(shard).files]


@pytest.mark.parametrize("rules", ["", SHOUT], ids=["as read", "edited"])
@pytest.mark.parametrize("target", [None, "conllu", "conllx", "penn", "jsonl", "columns", "asp"])
@pytest.mark.parametrize("name", PACKED)
def test_each_packed_file_is_written_as_if_it_were_alone(name, target, rules, save):
    (whole,) = read(EXAMPLES / PACKED[name])
    paths = []
    for number, graphs in enumerate([[0, 1, 2], [3], [4, 5]]):
        (file,) = Renderer(name)(select(whole, np.array(graphs))).files
        header = b"#begin document\n" * (name == "columns")
        paths.append(save(f"{number}{FORMATS[name].suffixes[0]}", header + file.data))
    (packed,) = read(*paths)
    alone = [Renderer(target)(rewritten(rules, *read(path))).files[0].data for path in paths]
    expected = list(zip(map(str, paths), alone, strict=True))
    assert by_source([rewritten(rules, packed)], target) == expected


def test_comments_keep_the_order_of_their_own_file(save):
    def line(*names):
        return json.dumps({"graph": dict.fromkeys(names, "x"), "nodes": [{"form": "Go"}]})

    shards = read(save("a.jsonl", line("sent_id")), save("b.jsonl", line("newdoc", "sent_id")))
    first, second = (data.decode().splitlines()[:2] for _, data in by_source(shards, "conllu"))
    assert (first, second) == (["# sent_id = x", "# text = Go"], ["# newdoc = x", "# sent_id = x"])


def test_items_of_misc_keep_the_order_of_their_own_file(save):
    paths = [
        save(f"{items}.jsonl", json.dumps({"nodes": [{f"misc.{item}": "x" for item in items}]}))
        for items in ("BA", "AB")
    ]
    cells = [data.split()[-1] for _, data in by_source(read(*paths), "conllu")]
    assert cells == [b"B=x|A=x", b"A=x|B=x"]


def test_pointer_files_are_named_after_each_file_of_a_shard(save):
    line = json.dumps({"nodes": [{"form": "Go", "xpos": "VB"}]})
    (shard,) = read(save("a.jsonl", line), save("b.jsonl", line))
    endings = [file.name[-5:] for file in Renderer("propbank")(shard).files]
    assert endings == [".prop", ".prop", "a.mrg", "b.mrg"]


def test_a_file_of_trees_takes_no_style_from_its_neighbour(save):
    paths = [
        save("a.mrg", "(S (NP-1 (N it)) (NP-1 (-NONE- *)))\n"),
        save("b.mrg", "(S (NP (N it)) (NP (-NONE- *)))\n"),
    ]
    rules = """rule link: E[type=empty], P[label=NP], P -> W[type=word],
        not E -[type=antecedent]-> P => add E -[type=antecedent]-> P."""
    shard = rewritten(rules, *read(*paths))
    assert Renderer(None)(shard).files[0].data.endswith(b"(NP-1 (-NONE- *)))\n")
    assert by_source([shard], None)[1][1] == b"(S (NP-1 (N it)) (NP (-NONE- *-1)))\n"


def test_a_combined_shard_has_a_file_for_each_run(save):
    a, b = str(save("a.conllu", CONLLU)), str(save("b.conllu", CONLLU * 2))
    shard = combine(read(a, b, a), Symbols())
    found = [(source, data.count(b"# sent_id")) for source, data in by_source([shard], None)]
    assert found == [(a, 1), (b, 2), (a, 1)]
    assert [file.source for file in Renderer(None)(shard).files] == [""]
    assert [file.source for file in Renderer(None)(select(shard, np.array([1]))).files] == [b]


@pytest.mark.parametrize(
    ("name", "text", "asked", "output", "expected"),
    [
        ("a.conllu", CONLLU, None, "a.conllu", True),
        ("a.conllu", CONLLU, None, "a.conllx", True),
        ("a.conllu", CONLLU, "conllx", "", False),
        ("a.conllx", CONLLX, "conllx", "", True),
        ("a.conllx", CONLLX, "conllu", "", False),
        ("a.conll", CONLLU, "conllx", "", False),
        ("a.conllu", UP, None, "a.conllu", True),
        ("a.conllu", UP, "conllu", "", False),
        ("a.mrg", TREE, "penn", "", True),
        ("a.mrg", TREE, None, "a.conllu", False),
    ],
)
def test_whether_the_bytes_are_as_read(name, text, asked, output, expected, save):
    assert Renderer(asked, output)(*read(save(name, text))).is_as_read == expected


def test_a_converted_shard_is_not_as_read(save):
    assert not Renderer(None)(converted(*read(save("a.mrg", TREE)), "jsonl")).is_as_read


def test_a_folder_format_names_its_files_and_their_sources(tmp_path):
    lg.read(EXAMPLES / "roles/dev.gold_conll").write(tmp_path, "propbank")
    paths = corpus_files([str(tmp_path)])
    files = [file for shard in read(*paths) for file in Renderer(None)(shard).files]
    on_disk = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert {file.name: file.data for file in files} == on_disk
    assert all(file.source == str((tmp_path / file.name).with_suffix(".mrg")) for file in files)
    assert {text.path for piece in cut_files(paths) for text in piece.texts} == {
        str(tmp_path / name) for name in on_disk
    }


def test_a_piece_names_every_file_that_was_read_for_it(save):
    paths = [save("a.txt", "Go"), save("a.ann", ""), save("a.mrg", TREE), save("tools.conf", "")]
    (piece,) = cut_files([str(paths[1])])
    assert piece.paths == list(map(str, paths))
