"""A document that is cut into several pieces behaves as one that is not."""

import random

import polars as pl
import pytest

import logicgraph as lg
from logicgraph.api.indexing import index
from logicgraph.formats.amr import reader as amr
from logicgraph.formats.conllu import lines
from logicgraph.formats.roles import schemes

NEXT = "scope document. next(A, B) :- A[upos=X], B[upos=X], B.sentence = A.sentence + 1."
LINE = "1\t{}\t_\tX\t_\t_\t0\troot\t_\t{}\n\n"
FILES = {
    "a.amr": ('# ::snt :-(\n(a / b :c ")" :d (e / f)) (g / h)\n\n' * 6, [*range(1, 13)]),
    "2005.conll": ("x NN (S*) -\n\n" * 12, [*range(1, 13)]),
    "propbank.gold_conll": (
        "".join(f"{name} {n} 0 x NN (TOP*) - -\n\n" for name in "ab" for n in range(6)),
        [*range(1, 7)] * 2,
    ),
    "2012.gold_conll": (
        "".join(f"a {part} 0 x NN (TOP*) - - - - * (1)\n\n" * 6 for part in "01"),
        [*range(1, 7)] * 2,
    ),
    "without-chains.gold_conll": (
        "".join(f"a {part} 0 x NN (TOP*) - - - - * -\n\n" * 6 for part in "01"),
        [*range(1, 7)] * 2,
    ),
}


def text_of(newdoc, header="", misc="_"):
    """Three documents, whose sentences are a1 to a6, b1 and so on."""
    return "".join(
        (newdoc.format(name) + header) * (n == 1) + LINE.format(f"{name}{n}", misc)
        for name in "abc"
        for n in range(1, 7)
    )


@pytest.mark.parametrize("size", [30, 70, 250])
@pytest.mark.parametrize("name", FILES)
def test_sentences_are_numbered_through_the_pieces(save, tmp_path, monkeypatch, name, size):
    for module in amr, schemes:
        monkeypatch.setattr(module, "SHARD_BYTES", size)
    text, numbers = FILES[name]
    corpus = lg.read(path := save(name, text))
    index(path, tmp_path / "index.lgx")
    assert len(corpus.shards) > (len(text) > 2 * size)
    for each in corpus, lg.read(tmp_path / "index.lgx"):
        table = each.query("X[form=x|b|h]").to_polars("X.sentence")
        assert table["X.sentence"].to_list() == numbers


@pytest.mark.filterwarnings("ignore:sentences that now stand under")
@pytest.mark.parametrize("newdoc", ["# newdoc id = {}\n", "# newdoc\n"])
def test_a_loaded_corpus_is_seen_by_document_after_any_step(save, monkeypatch, newdoc):
    path, rules = save("a.conllu", text_of(newdoc)), lg.parse_rules(NEXT)
    whole = lg.read(path)
    monkeypatch.setattr(lines, "SHARD_BYTES", 100)
    cut = lg.read(path)
    discard = lg.parse_rules("rule d: W[form=b1|b2|b3] => discard W.")
    mark = lg.parse_rules(NEXT + " rule m: next(A, B) => B.lemma = A.form.")
    steps = (
        lambda corpus: corpus[1:16],
        lambda corpus: corpus.filter("_[form=/[2356]/]"),
        lambda corpus: corpus[[0, 1, 10, 11, 16]],
        lambda corpus: corpus[[1, 2, 3, 4, 6, 7, 8, 9, 10, 17]],
        lambda corpus: corpus.filter("_[form=a1|a2|a3|b4|b5|c6]"),
        lambda corpus: corpus[:4] + corpus[4:],
        lambda corpus: corpus.rewrite(discard, to="jsonl"),
    )
    assert len(cut.shards) > 3
    for step in steps:
        found = [
            step(c).query("next(A, B)", rules).to_polars("B.meta.document") for c in (cut, whole)
        ]
        assert found[0].rows() == found[1].rows() != []
        assert step(cut).rewrite(mark).to_text() == step(whole).rewrite(mark).to_text()


@pytest.mark.parametrize(("size", "format"), [(100, "conllu"), (10**6, "jsonl")])
@pytest.mark.parametrize("newdoc", ["# newdoc id = {}\n", "# newdoc\n"])
def test_a_part_with_chains_keeps_its_documents(save, monkeypatch, newdoc, size, format):
    monkeypatch.setattr(lines, "SHARD_BYTES", size)
    corpus = lg.read(save("a.conllu", text_of(newdoc, "# global.Entity = GRP\n", "Entity=(1)")))
    for numbers in [0, 1, 7, 8, 9, 15], sorted(random.Random(0).sample(range(18), 8)):
        read = lg.parse(corpus[numbers].to_text(format), scope="document")
        letters = [{word.form[0] for word in document} for document in read]
        assert letters == [{"abc"[n]} for n in sorted({number // 6 for number in numbers})]


def test_the_number_of_a_sentence_is_an_integer():
    matches = lg.parse(text_of(""), scope="document").query("A[form=a1] << B[form=a3]")
    table = matches.to_polars("B.sentence", "B.sentence - A.sentence")[:, -2:]
    assert (table.dtypes, table.rows()) == ([pl.Int64] * 2, [(3, 2)])


def test_text_under_that_name_is_not_lost():
    matches = lg.parse('{"nodes": [{"id": 1, "form": "a", "sentence": "one"}], "edges": []}').query(
        "node(X)"
    )
    with pytest.raises(lg.CorpusError, match='sentence is "one"'):
        matches.to_polars("X.sentence")
    assert matches.to_polars('default(X.sentence, "")').row(0)[-1] == "one"
    edges = lg.parse("source,target,sentence\na,b,A met B\n").query("E: A -> B")
    assert [match["E"]["column.sentence"] for match in edges] == ["A met B"]
