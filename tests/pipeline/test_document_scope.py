"""Documents as graphs: where they begin, what a match sees, and that no cut divides one."""

import random
from collections import defaultdict

import pytest

import logicgraph as lg
from logicgraph.formats import jsonl, pieces
from logicgraph.formats.conllu import lines
from logicgraph.formats.penn import documents as penn
from logicgraph.formats.roles import schemes
from tests.support.editing import valid_treebank

SIZES = (3, 1, 4)
PAIRS = "A[xpos=N] << B[xpos=N], M = A.sentence, N = B.sentence"
IN_DOCUMENTS = lg.parse_rules("scope document.")
CONLLU = "".join(
    f"{'' if n else '# newdoc' + ' id = d' * (size > 1) + chr(10)}# sent_id = {size}-{n + 1}\n"
    "1\towls\t_\t_\tN\t_\t2\tnsubj\t_\t_\n2\thoot\t_\t_\tV\t_\t0\troot\t_\t_\n\n"
    for size in SIZES
    for n in range(size)
)
NAMED = "".join(
    f"# document = d{size}\n" * (n % 3 == 0) + "1\towls\t_\t_\tN\t_\t0\troot\t_\t_\n\n"
    for size in SIZES
    for n in range(size)
)
COLUMNS = "".join(
    f"#begin document (d); part {part}\n"
    + f"d {part} 0 owls N (TOP(NP*)) - - - - * -\n\n" * size
    + "#end document\n"
    for part, size in enumerate(SIZES)
)
FILES = {
    "a.conllu": (CONLLU, SIZES),
    "a.gold_conll": (COLUMNS, SIZES),
    "a.jsonl": (CONLLU, SIZES),
    "named.conllu": (NAMED, SIZES),
    "named.jsonl": (NAMED, SIZES),
    "a.mrg": ("( (S (N owls) (V hoot)))\n" * 9, (9,)),
}


@pytest.fixture
def tiny_pieces(monkeypatch):
    for module in lines, jsonl, penn, schemes:
        monkeypatch.setattr(module, "SHARD_BYTES", 70)


@pytest.mark.parametrize("name", FILES)
def test_no_document_depends_on_the_cuts(name, save, tiny_pieces):
    text, sizes = FILES[name]
    text = lg.parse(text).to_text("jsonl") if name.endswith("jsonl") else text
    path = save(name, text)
    lg.index(path, index := path.with_suffix(".lgi"))
    expected = [(m + 1, n + 1) for size in sizes for m in range(size) for n in range(m + 1, size)]
    assert len(list(lg.read(path).shards)) > 1
    for corpus, rules in (
        (lg.read(path, scope="document"), None),
        (lg.read(path, stream=True), IN_DOCUMENTS),
        (lg.read(path), IN_DOCUMENTS),
        (lg.read(index), IN_DOCUMENTS),
        (lg.read(index, stream=True, scope="document"), None),
    ):
        assert [(int(m["M"]), int(m["N"])) for m in corpus.query(PAIRS, rules)] == expected
    for source in path, index:
        numbers = [int(match["A"].sentence) for match in lg.read(source).query("A[xpos=N]")]
        assert numbers == [n + 1 for size in sizes for n in range(size)]
    rule = lg.parse_rules("scope document. rule r: A[xpos=N] << B[xpos=N] => B.form = bats.")
    assert lg.read(index).rewrite(rule).to_text().replace("bats", "owls").count("owls") == sum(
        sizes
    )
    assert lg.read(path).rewrite(rule).to_text().count("bats") == sum(sizes) - len(sizes)


def test_the_sentences_of_sdp_are_numbered_across_pieces(save):
    sentence = "#1\n1\t" + "o" * 50_000 + "\to\tN\t+\t-\t_\n\n"
    corpus = lg.read(save("a.sdp", "#SDP 2015\n" + sentence * 150))
    assert len(list(corpus.shards)) > 1
    assert [int(match["X"].sentence) for match in corpus.query("X[]")] == [*range(1, 151)]


@pytest.mark.parametrize("engine", ["columnar", "clingo", "pydatalog"])
def test_a_node_keeps_its_sentence_while_order_runs_on(engine):
    pattern = (
        "A[form=hoot] < B, meta(B, sent_id, S), T = A.meta.sent_id, P = position(B),"
        " A << C[form=hoot], D = distance(A, C), D < 3"
    )
    table = lg.parse(CONLLU, scope="document").query(pattern, engine=engine).to_polars()
    assert len(table) == 5
    assert table.select("sent_id", "T", "S", "P", "D", "A.id", "B.id", "line", "text").row(1) == (
        *("3-2", "3-2", "3-3", 1, 2, "2", "1", 6),
        "owls hoot owls hoot",
    )


def test_a_match_is_shown_with_only_its_sentences(run, save):
    pattern = "A[form=hoot, sentence=1] << B[form=owls, sentence=4]"
    result = run("query", pattern, save("a.conllu", CONLLU), "--scope", "document")
    assert result.out == "4-1  owls [A hoot] [B owls] hoot\n"
    result = run("why", pattern, save("a.conllu", CONLLU), "--scope=document", "--sentence=4-4")
    assert result.out.startswith("4-1  owls hoot owls hoot\nmatch: A=hoot/2, B=owls/1\n")
    rules = save("a.lg", f"scope document. forbid far: {pattern}.")
    assert run("check", rules, save("a.conllu", CONLLU)).out.endswith("[A hoot] [B owls] hoot\n")


@pytest.mark.parametrize(
    "pattern",
    [
        "H -> A, H -> B, A << B, D = distance(A, B), P = position(B), S = H.meta.sent_id",
        "H ->> A, not { H -> B, B < A }, N = count { H -> _ }, E = end(A), S = A.sentence",
        "M[type=entity] -[type=mention]-> W, optional { W -[type=enhanced]-> X }",
        "T[type=token] -[type=member]-> W, start(T) = 0, G = T.text.after",
    ],
)
def test_a_pattern_within_a_sentence_has_the_same_matches_in_both_scopes(pattern):
    text = valid_treebank(random.Random(pattern), 60)
    one, other = (
        lg.parse(text, scope=s).query(pattern).to_polars() for s in ("sentence", "document")
    )
    assert len(one)
    assert one.equals(other)


@pytest.mark.parametrize("size", [40, 10**6])
def test_a_document_past_the_limit_is_refused(size, save, monkeypatch):
    monkeypatch.setattr(lines, "SHARD_BYTES", size)
    monkeypatch.setattr(pieces, "MAX_DOCUMENT_BYTES", 270)
    with pytest.raises(lg.LimitError, match=r"a.conllu:19: this document is longer.*\n.*# newdoc"):
        lg.read(save("a.conllu", CONLLU + CONLLU.replace("newdoc", "x")), scope="document")


def test_a_document_with_coreference_is_not_cut_in_either_scope(save, monkeypatch):
    text = CONLLU.replace("nsubj\t_\t_", "nsubj\t_\tEntity=(e1)").replace(
        "\t_\n", "\tEntity=(e2)\n"
    )
    monkeypatch.setattr(lines, "SHARD_BYTES", 150)
    assert [shard.graph_count for shard in lg.read(save("a.conllu", text)).shards][-1] >= 4


def test_an_unknown_scope_is_refused():
    with pytest.raises(lg.RuleError, match=r"unknown scope documents(.|\n)*did you mean document"):
        lg.parse_rules("scope documents.")


def test_the_chains_of_gum(shared_data):
    corpus = lg.read(shared_data / "formats" / "corefud", scope="document")
    words = corpus.query("M[type=entity] -[type=mention]-> W")
    columns = "M.meta.document", "M.entity", "W.sentence"
    chains = defaultdict(lambda: defaultdict(list))
    table = words.to_polars(*columns).select(*columns, "M.id", "W.id")
    for *chain, sentence, mention, word in table.rows():
        chains[*chain][sentence, mention].append((int(sentence), float(word)))
    ordered = nearest = 0
    for mentions in chains.values():
        spans = [(min(places), max(places)) for places in mentions.values()]
        for _, end in spans:
            later = [span for span in spans if end < span[0]]
            ordered += len(later)
            first_end = min((span[1] for span in later), default=end)
            nearest += sum(start <= first_end for start, _ in later)
    earlier = "A[type=entity] << B[type=entity], A.entity = B.entity"
    none_between = "not { A << C[type=entity], C << B, C.entity = A.entity }"
    assert len(corpus.query(earlier)) == ordered
    assert len(corpus.query(f"{earlier}, {none_between}")) == nearest
