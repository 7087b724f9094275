import ast
import gc
import gzip
import pkgutil
import sys
import warnings
import weakref
from pathlib import Path

import polars as pl
import pytest

import logicgraph as lg
from logicgraph.formats.conllu import lines
from tests.support.paths import EXAMPLES

TRAIN, DEV, AGENT = (EXAMPLES / name for name in ("train.conllu", "dev.conllu", "agent.lg"))
OWLS = """\
# sent_id = owls
# text = Owls hoot!
1	Owls	owl	NOUN	_	Number=Plur	2	nsubj	2:nsubj|2.1:nsubj	_
2	hoot	hoot	VERB	_	_	0	root	0:root	SpaceAfter=No
2.1	hunt	hunt	VERB	_	_	_	_	2:conj	_
3	!	!	PUNCT	_	_	2	punct	2:punct	_

1	Go	go	VERB	_	_	0	root	_	_
2	now	_	ADV	_	_	1	advmod	_	_

"""
CONLLX = "1\tGo\tgo\tV\tVB\t_\t0\tROOT\t0\tROOT\n2\tnow\t_\tR\tRB\ta|b\t1\tADV\t1\tADV\n\n"


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(lines, "SHARD_BYTES", 4000)


def test_type_checkers_see_the_same_names_that_are_exported():
    tree = ast.parse(Path(lg.__file__).read_text())
    aliases = [node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)]
    assert sorted(filter(None, aliases)) == dir(lg)
    assert [getattr(lg, name).__name__ for name in dir(lg)] == dir(lg)
    assert not hasattr(lg, "raed")


def test_no_module_would_hide_an_exported_name():
    assert not {module.name for module in pkgutil.iter_modules(lg.__path__)} & set(dir(lg))


def test_read_takes_strings_paths_folders_and_globs():
    assert len(lg.read(TRAIN, str(DEV))) == len(lg.read(EXAMPLES / "*.conllu")) == 75
    assert len(lg.read(EXAMPLES)) == len(lg.read(EXAMPLES / "**" / "*.conllu"))


@pytest.mark.parametrize(("name", "text"), [("a.conllu", OWLS), ("a.mrg", "(S (NN owls))")])
def test_other_xml_files_in_a_treebanks_folder_are_left_out(save, name, text):
    folder = save("stats.xml", "<?xml version='1.0'?><treebank/>").parent
    assert len(lg.read(save(name, text))) == len(lg.read(folder))


@pytest.mark.parametrize("paths", [[], ["absent.conllu"]])
def test_a_missing_corpus_is_an_error_at_once_even_if_streamed(paths):
    with pytest.raises(lg.FileError):
        lg.read(*paths, stream=True)


def test_a_streamed_corpus_is_read_on_each_pass_and_a_loaded_one_once(save):
    path = save("a.conllu", OWLS)
    loaded, streamed = lg.read(path), lg.read(path, stream=True)
    verbs = streamed.query("V[upos=VERB]")
    path.write_text(OWLS * 2)
    assert (len(loaded), len(streamed), len(streamed), len(verbs)) == (2, 4, 4, 4)


@pytest.mark.parametrize(("stream", "calls_at_first", "calls"), [(False, 1, 1), (True, 0, 2)])
def test_map_is_eager_if_loaded_and_lazy_if_streamed(stream, calls_at_first, calls):
    seen = []
    mapped = lg.read(DEV, stream=stream).map(lambda shard: seen.append(shard) or shard)
    assert len(seen) == calls_at_first
    assert (len(mapped), len(mapped), len(seen)) == (15, 15, calls)


def test_a_stream_frees_the_shards_that_have_passed(small_shards):
    gc.disable()
    try:
        shards = [weakref.ref(shard) for shard in lg.read(TRAIN, stream=True).shards]
        assert len(shards) > 4
        assert not any(shard() for shard in shards[:-2])
        shards.clear()
        noted = lg.read(TRAIN, stream=True).map(lambda s: shards.append(weakref.ref(s)) or s)
        assert (
            len(
                noted.rewrite(lg.parse_rules("rule r: X[upos=NOUN] => X.A = b.")).query(
                    "V -[nsubj]-> S, not V -[obj]-> _"
                )
            )
            > 0
        )
        assert not any(shard() for shard in shards[:-2])
    finally:
        gc.enable()


def test_standard_input_is_not_streamed_twice(save, monkeypatch):
    with save("a.conllu", OWLS).open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        corpus = lg.read("-", stream=True)
        assert len(corpus) == 2
        with pytest.raises(lg.FileError, match="only once"):
            len(corpus)


def test_a_match_has_nodes_edges_values_and_unbound_variables():
    pattern = "V[upos=VERB], L = V.lemma, optional { E: V -[nsubj]-> S }"
    owls, go = lg.parse(OWLS).query(pattern)
    assert (owls.sent_id, owls.text, owls.meta["text"]) == ("owls", "Owls hoot!", "Owls hoot!")
    assert (owls["V"].id, owls["V"]["misc.SpaceAfter"], owls["V"].Number) == ("2", "No", None)
    assert (owls["E"].label, owls["E"].source, owls["E"].target) == ("nsubj", owls["V"], owls["S"])
    assert owls["E"].attributes == {"label": "nsubj", "type": "dep"}
    assert (go.sent_id, go.text, go.meta, go.place.line) == (None, "Go now", {}, 8)
    assert (go["L"], go["E"], go["S"], list(go)) == ("go", None, None, ["V", "L", "E", "S"])
    with pytest.raises(KeyError):
        go["X"]


def test_two_queries_find_the_same_node():
    corpus = lg.parse(OWLS)
    (by_form,), (by_edge,) = corpus.query("X[form=Owls]"), corpus.query("_ -[nsubj]-> X")
    assert {by_form["X"]} == {by_edge["X"]}


def test_ids_of_the_root_and_of_empty_nodes():
    (match,) = lg.parse(OWLS).query("R -[root]-> _ -[type=enhanced]-> X[type=empty]")
    assert (match["R"].id, match["X"].id) == ("0", "2.1")


def test_to_polars():
    matches = lg.parse(OWLS).query("E: V -[nsubj|advmod]-> D")
    assert matches.to_polars("D.lemma", "D.id").to_dict(as_series=False) == {
        "sent_id": ["owls", None],
        "E": ["nsubj", "advmod"],
        "E.id": ["2->1", "1->2"],
        "V": ["hoot", "Go"],
        "V.id": ["2", "1"],
        "D": ["Owls", "now"],
        "D.id": ["1", "2"],
        "text": ["Owls hoot!", "Go now"],
        "file": ["<text>", "<text>"],
        "line": [1, 8],
        "D.lemma": ["owl", None],
    }


@pytest.mark.parametrize("text", ["", OWLS])
def test_no_matches_give_empty_tables_with_the_usual_columns(text):
    none, some = lg.parse(text).query("A -> B -> C"), lg.read(DEV).query("A -> B -> C")
    assert (len(none), list(none)) == (0, [])
    assert none.to_polars("A.lemma").schema == some.to_polars("A.lemma").schema
    assert none.group_by("A").schema == some.group_by("A").schema


def test_group_by_sorts_by_count_and_then_by_value():
    matches = lg.parse(OWLS).query("E: V -> D")
    assert matches.group_by("V").rows() == [("hoot", 2), ("Go", 1)]
    assert matches.group_by("D.lemma", "E", "E").rows() == [
        ("!", "punct", 1),
        ("owl", "nsubj", 1),
        (None, "advmod", 1),
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [([], "nothing to group"), (["lemma"], "did you mean V.lemma"), (["X.lemma"], "variable X")],
)
def test_bad_keys(keys, message):
    with pytest.raises(lg.RuleError, match=message):
        lg.parse(OWLS).query("V[]").group_by(*keys)


@pytest.mark.parametrize("pattern", ["E: H -> D", "D[upos=DET] << N, L = N.lemma", "H ->> D"])
def test_results_do_not_depend_on_sharding(pattern, monkeypatch):
    whole = lg.read(TRAIN).query(pattern)
    monkeypatch.setattr(lines, "SHARD_BYTES", 4000)
    streamed = lg.read(TRAIN, stream=True).query(pattern)
    table = whole.to_polars()
    assert streamed.to_polars().equals(table)
    assert streamed.head(100).to_polars().equals(table.head(100))
    assert streamed.group_by("D").equals(whole.group_by("D"))
    assert [(m.sent_id, m["D"].id) for m in streamed] == table.select("sent_id", "D.id").rows()
    assert table["line"].is_sorted()
    assert whole.group_by("D").select(pl.sum("count")).item() == len(whole) == len(table)


def test_patterns_are_compiled_once_per_rule_file():
    nouns, verbs = (lg.parse_rules(f"p(X) :- X[upos={tag}].") for tag in ("NOUN", "VERB"))
    corpus, pattern = lg.parse(OWLS), lg.parse_pattern("p(X)", nouns)
    assert corpus.query("p(X)", nouns).pattern is pattern
    assert (len(corpus.query(pattern)), len(corpus.query(pattern, verbs))) == (1, 2)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "use",
    [
        lambda corpus: len(corpus.query("V[upos=VREB]")),
        lambda corpus: corpus.query("V[]").group_by("V.lema"),
        lambda corpus: corpus.query("V[]").to_polars("V.lema"),
        lambda corpus: len(corpus.rewrite(lg.parse_rules("rule r: V[upos=VREB] => V.A = b."))),
    ],
)
def test_a_misspelling_is_one_warning_at_the_callers_line(use, stream, small_shards):
    with pytest.warns(lg.SpellingWarning, match="did you mean (VERB|lemma)") as caught:
        use(lg.read(DEV, stream=stream))
    assert [warning.filename for warning in caught] == [__file__]


def test_a_value_that_only_a_late_shard_has_is_no_misspelling(small_shards):
    with warnings.catch_warnings(action="error"):
        assert len(lg.read(TRAIN).query("X[lemma=narrow]")) == 1


@pytest.mark.parametrize("stream", [False, True])
def test_rewrite_leaves_the_corpus_alone_and_tallies_one_pass(stream, small_shards):
    corpus = lg.read(TRAIN, stream=stream)
    result = corpus.rewrite(AGENT)
    assert (len(result), result.to_text().count("\tobl:agent")) == (60, 4)
    assert result.tallies["agent"].applied == 4
    assert corpus.to_text() == TRAIN.read_text()


def test_rules_of_one_name_in_two_files_are_tallied_apart(save):
    save("other.lg", "rule mark: X[upos=VERB] => X.A = b.")
    rules = save("own.lg", 'import "other.lg". rule mark: X[upos=NOUN] => X.A = b.')
    assert [tally.applied for tally in lg.parse(OWLS).rewrite(rules).tallies.values()] == [2, 1]


@pytest.mark.parametrize("suffix", [".conllx", ".conll", ".txt"])
@pytest.mark.parametrize("text", [CONLLX, OWLS])
def test_a_suffix_drops_nothing(text, suffix, save, tmp_path):
    lg.read(save(f"in{suffix}", text)).write(tmp_path / f"out{suffix}")
    assert (tmp_path / f"out{suffix}").read_text() == text


def test_a_named_format_and_compression(tmp_path):
    lg.parse(OWLS).write(tmp_path / "out.gz", "conllx")
    text = gzip.decompress((tmp_path / "out.gz").read_bytes()).decode()
    assert text == lg.parse(OWLS).to_text("conllx")
    assert text.startswith("1\tOwls\towl\tNOUN\t_\tNumber=Plur\t2\tnsubj\t_\t_\n")


def test_a_failed_write_leaves_the_file_that_it_was_to_replace(save, tmp_path, small_shards):
    text = TRAIN.read_text() + "1\tbroken\n"
    path = save("a.conllu", text)
    with pytest.raises(lg.CorpusError):
        lg.read(path, stream=True).rewrite(AGENT).write(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == (text, [path])


def test_the_text_of_rules_is_not_taken_for_a_path() -> None:
    corpus = lg.parse("1\tHush\t_\tX\t_\t_\t0\troot\t_\t_\n\n")
    with pytest.raises(lg.FileError, match="parse_rules"):
        corpus.rewrite('rule f: W[] => W.misc.A = "b". ' * 20)
    with pytest.raises(lg.FileError, match="parse_rules"):
        corpus.query("p(X)", "p(X) :- X[].")
