"""Reading and writing brackets."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.errors import CorpusError, FileError, LimitError, RewriteError
from logicgraph.formats import penn
from logicgraph.formats.penn import documents
from logicgraph.formats.pieces import Text
from logicgraph.graph.applying import apply
from logicgraph.graph.edits import AddEdges, Batch, Delete
from tests.support.corpora import cases, conllu, facts

CASES = cases("trees.txt")
TWO = (
    "( (S (NP (NNS owls))\n     (VP (VBP hoot))))\n\n( (S (NP (NN tea))\n     (VP (VBZ cools))))\n"
)


def parse(text):
    return lg.parse(text, "penn")


def shard_of(text):
    data = text.encode() if isinstance(text, str) else text
    return penn.read_trees([penn.document(Text("test.mrg", data))])


def all_facts(corpus):
    return [graph for shard in corpus.shards for graph in facts(shard)]


def links(text):
    """Like `*T*>WHNP` for each edge that is not a child's."""
    matches = parse(text).query("A -[type=antecedent|gapping]-> B")
    return [">".join(m[n].label or m[n].form for n in "AB") for m in matches]


def test_the_facts_of_a_tree():
    ((nodes, edges),) = facts(shard_of("( (S (NP-SBJ-1 (-LRB- -LRB-)) (VP (-NONE- *-1))) )"))
    assert nodes == [
        {"type": "phrase", "label": "S"},
        {"type": "phrase", "label": "NP-SBJ"},
        {"type": "word", "form": "(", "xpos": "-LRB-"},
        {"type": "phrase", "label": "VP"},
        {"type": "empty", "form": "*", "xpos": "-NONE-"},
    ]
    children = {(*ends, "child", None) for ends in [(0, 1), (1, 2), (0, 3), (3, 4)]}
    assert edges == {*children, (4, 1, "antecedent", None)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(S (A-1 (X a)) (B (-NONE- *T*-1)) (C (-NONE- *-1)))", ["*T*>A", "*>A"]),
        ("(S (B-1 (-NONE- *T*)) (A-1 (X a)) (C-1 (-NONE- *)))", ["*T*>A", "*>A"]),
        ("(S (A-2 (X a)) (B-1 (-NONE- *T*-2)) (C (-NONE- *-1)))", ["*T*>A", "*>B"]),
        ("(S (A-1 (-NONE- *0*)) (B-1 (-NONE- *T*)))", ["*T*>A"]),
        ("(S (A-1 (X a)) (-NONE- *-1) (B-1 (X b)) (-NONE- *T*-1))", ["*>A", "*T*>B"]),
        ("(S (-NONE- *RNR*-4) (NNS-4 bells))", ["*RNR*>bells"]),
        ("(S (A-TTL-3-FRM (X a)) (-NONE- *-3))", ["*>A-TTL-FRM"]),
        ("(S (A=1 (X a)) (B=1 (X b)) (C=1 (X c)))", ["B>A", "C>A"]),
        ("(S (A-1 (X a)) (B=1-2 (X b)) (-NONE- *-2))", ["B>A", "*>B"]),
        ("(S (A-1 (X a)) (B-1 (X b)) (-NONE- *-2)) (S (C-2 (X c)))", []),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_what_indices_link(text, expected):
    assert links(text) == expected


def test_what_merely_looks_like_an_index_is_kept():
    ((nodes, _),) = facts(shard_of("(S (VB-S---3P--1 IL-2) (-NONE- 0) ($-LRB- -LSB-))"))
    leaves = [(node["xpos"], node["form"]) for node in nodes[1:]]
    assert leaves == [("VB-S---3P--1", "IL-2"), ("-NONE-", "0"), ("$(", "-LSB-")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("( (INTJ (UH Ah)) (S (NP (PRP we)) (VP (VBD won))) )\n", ["Ah we won"]),
        ("((S (NN a)))(NN b) ( NP\n(NN\nc\n)\n)\n", ["a", "b", "c"]),
        ("(S (NN a) ( (S (NN b))))\n", ["a b"]),
        ("(S (CD 1\xa0000)\n\t\xa0(NN x^\u2009g))\n", ["1\xa0000 x^\u2009g"]),
        ("*x* Copyright (C) *x*\n*x**x*\n\n( (S (NN a)))\n", ["a"]),
    ],
)
def test_the_ways_to_write_trees(text, words):
    shard = shard_of(text)
    assert [shard.text(graph) for graph in range(shard.graph_count)] == words
    assert penn.write(shard).decode() == text
    changed = parse(text).rewrite(lg.parse_rules('rule r: W[type=word] => W.xpos = "N".'))
    assert all_facts(parse(changed.to_text())) == all_facts(changed)


@pytest.mark.parametrize("title", CASES)
def test_rewriting(title):
    before, rules, after = CASES[title]
    if after.startswith("error: "):
        with pytest.raises(RewriteError, match=re.escape(after.removeprefix("error: "))):
            parse(before).rewrite(lg.parse_rules(rules))
    else:
        result = parse(before).rewrite(lg.parse_rules(rules))
        assert result.to_text() == after + "\n"
        assert all_facts(parse(after)) == all_facts(result)


@pytest.mark.parametrize(
    "text",
    [
        TWO.replace("\n", "\r\n"),
        TWO.replace("\n", "\r"),
        "\ufeff" + TWO.replace("\n\n", "\n\ufeff"),
        TWO.rstrip(),
        "\n\n" + TWO.replace("\n\n", "\n\n\n\n"),
        TWO.replace("\n\n", "\n \t\n"),
    ],
)
def test_files_as_people_save_them(text):
    assert facts(shard_of(text)) == facts(shard_of(TWO))
    assert parse(text).to_text().strip() == text.replace("\ufeff", "").strip()


def test_a_changed_tree_keeps_the_line_ends_and_tabs_of_its_file():
    text = "( (S-TPC (NP (NN tea))\r\n\t (VP (VBZ cools))))\r\n"
    changed = parse(text).rewrite(lg.parse_rules('rule r: W[form=tea] => W.form = "ink".'))
    assert changed.to_text() == text.replace("tea", "ink")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TWO.replace("hoot)", "hoot"), ":1:1: tree 1: this bracket is never closed"),
        (TWO.replace("cools)", "cools"), ":4:1: tree 2: this bracket is never closed"),
        (TWO.replace("hoot)", "hoot").replace("tea", "tea)"), ":1:1: tree 1: this bracket is"),
        ("(S (N a))\n(S (N b)\n(S (N c))\n", ":2:1: tree 2: this bracket is never closed"),
        (TWO.replace("tea", "tea))"), ":5:22: tree 2: a closing bracket too many"),
        ("(S (N a)) (S (N b)))", ":1:20: tree 2: a closing bracket too many"),
        (")", ":1:1: a closing bracket too many"),
        ("(S (N é)) b", ":1:11: tree 1: this text stands outside the brackets"),
        ("(())\n(S (N a) ())", ":2:10: tree 2: this bracket holds neither"),
        ("(S (N a) (N b) (VP (NP)))", ":1:20: tree 1: this bracket holds neither"),
        ("(S (NP))", ":1:4: tree 1: this bracket holds neither"),
        ("trees\n(S (N a))", ":1:1: this text stands outside the brackets"),
        (b"(S (N a))\n(S (N caf\xe9))", ":2:10: the byte 0xe9 is not UTF-8"),
    ],
)
def test_mistakes(run, save, text, message):
    good, bad = save("a.mrg", TWO), save("b.mrg", text)
    result = run("query", "A[NP]", good, bad, "--count")
    assert (result.status, result.out) == (1, "")
    assert f"{bad}{message}" in result.err


@pytest.mark.parametrize("seed", range(3))
def test_damaged_text_is_refused_or_loses_no_word(seed):
    rng = random.Random(seed)
    for _ in range(150):
        tokens = re.findall(r"[()]|[^\s()]+|\s+", TWO)
        for _ in range(rng.randint(1, 3)):
            tokens[rng.randrange(len(tokens))] = rng.choice(["", "(", ")", " w ", "\n"])
        text = "".join(tokens)
        try:
            shard = shard_of(text)
        except CorpusError as error:
            place = error.place
            assert text.split("\n")[place.line - 1][place.column - 1].strip()
        else:
            atoms = [v for nodes, _ in facts(shard) for n in nodes for v in n.values()]
            assert len(atoms) - len(shard.nodes) == len(re.findall(r"[^\s()]+", text))


def test_small_files_share_a_shard_and_a_large_one_is_cut(save, monkeypatch):
    paths = [save("a.mrg", TWO), save("empty.mrg", ""), save("b.tree", TWO * 20)]
    whole = lg.read(*paths)
    assert len(whole.shards) == 1
    monkeypatch.setattr(documents, "SHARD_BYTES", 100)
    cut = lg.read(*paths)
    assert len(cut.shards) > 5
    for corpus in whole, cut:
        last = list(corpus.query("A[S]"))[-1]
        assert (last.meta, last.place.line) == ({"document": "b", "tree": "40"}, 99)
        assert corpus.to_text() == TWO * 21
    with pytest.raises(CorpusError, match=r":102:23: tree 41: a closing bracket too many"):
        lg.read(save("c.mrg", TWO * 20 + TWO.replace("hoot", "hoot)") + TWO * 20))
    monkeypatch.setattr(documents, "MAX_TREE_BYTES", 300)
    with pytest.raises(LimitError, match="tree 3 does not end"):
        lg.read(save("d.mrg", TWO + "(" + TWO * 20))


def test_a_tree_5000_deep():
    text = "(S " * 5000 + "(NN core)" + ")" * 5000 + "\n"
    assert len(parse(text).query("A[S] ->> W[form=core]")) == 5000
    changed = parse(text).rewrite(lg.parse_rules('rule r: W[form=core] => W.form = "pip".'))
    assert changed.to_text() == text.replace("core", "pip")


def test_a_given_style_counts_only_where_the_corpus_shows_none():
    bare = "(S (NP-SBJ (NN tea)) (NP (-NONE- *)))\n"
    rules = lg.parse_rules("rule r: A[NP-SBJ], T[type=empty] => add T -[type=antecedent]-> A.")
    on_phrase = penn.style(shard_of("(S (NP-1 (NN ink)) (NP-1 (-NONE- *)))"))
    assert (on_phrase, penn.style(shard_of(bare))) == ({"traces": "phrase"}, {})

    def written(text):
        corpus = parse(text).map(lambda shard: penn.with_style(shard, on_phrase))
        return corpus.rewrite(rules).to_text()

    assert written(bare).endswith("(NP-1 (-NONE- *)))\n")
    assert written("(S (NP-1 (NN ink)) (-NONE- *-1))\n" + bare).endswith("(NP (-NONE- *-1)))\n")


def random_tree(rng, depth=3):
    def index(sign):
        return rng.choice(["", "", f"{sign}{rng.randint(1, 3)}"])

    if not depth or rng.random() < 0.25:
        return rng.choice([f"(N{index('-')} w)", *[f"(-NONE- *{index('-')})"] * 2])
    children = " ".join(random_tree(rng, depth - 1) for _ in range(rng.choice([1, 1, 2, 3])))
    return f"(P{index('-')}{index('=')} {children})"


def relinked(shard, rng):
    """Some links are cut, and others made between any nodes that may have one."""
    batch = Batch(shard)
    cut = np.array(
        [e for e in shard.adjacency(("antecedent", "gapping")).edges if rng.random() < 0.3]
    )
    batch.edits.append(Delete(batch.new_bundles(len(cut)), cut))
    phrases = shard.nodes[shard.has_type(shard.nodes, "phrase")]
    for type, kind in ("antecedent", "empty"), ("gapping", "phrase"):
        nodes = shard.nodes[shard.has_type(shard.nodes, kind)]
        pairs = [
            (node, rng.choice(others))
            for node in nodes[shard.adjacency((type,)).outgoing.degree(nodes) == 0]
            if len(
                others := phrases[(shard.graph[phrases] == shard.graph[node]) & (phrases != node)]
            )
            and rng.random() < 0.4
        ]
        count, types = len(pairs), np.full(len(pairs), shard.symbols.add(type))
        new = batch.new_bundles(count), batch.new_objects(count)
        batch.edits.append(AddEdges(*new, *np.array(pairs).T, types, 0 * types))
    return apply(batch).shard


@pytest.mark.parametrize("style", [{"traces": "leaf"}, {"traces": "phrase"}, None])
@pytest.mark.parametrize("seed", range(4))
def test_what_is_written_reads_back_as_the_same_facts(seed, style):
    rng = random.Random(seed)
    text = "\n".join(random_tree(rng) for _ in range(150))
    shard = relinked(shard_of(text), rng)
    if style:  # in files without any indices
        bare = shard_of(re.sub(r"[-=][0-9]", "", text))
        cut = replace(shard, attributes={**shard.attributes, "stray_index": bare.column("none")})
        shard = penn.with_style(replace(cut, layout=bare.layout), style)

    def linked_facts(shard):
        """An index that linked nothing may since have been put to use."""
        return [
            ([{k: v for k, v in node.items() if k != "stray_index"} for node in nodes], edges)
            for nodes, edges in facts(shard)
        ]

    assert linked_facts(shard_of(penn.write(shard))) == linked_facts(shard)


def test_brackets_as_words_survive_the_trip_from_conllu_and_back():
    text = conllu("1 ( ( PUNCT -LRB- _ 2 punct\n2 ;-) ;-) SYM _ _ 0 root\n3 f(x) _ _ $( _ 2 dep")
    brackets = lg.parse(text).to_text("penn")
    assert brackets == "( (-LRB- -LRB-) (SYM ;--RRB-) ($-LRB- f-LRB-x-RRB-) )\n"
    back = lg.parse(parse(brackets).to_text("conllu"))
    assert [match["W"].form for match in back.query("W[]")] == ["(", ";-)", "f(x)"]


def test_a_conversion_refuses_what_it_would_spoil():
    with pytest.raises(FileError, match=r"holds a space.* at <text>:1"):
        lg.parse("1\t10 000\t_\t_\t_\t_\t_\t_\t_\t_\n").to_text("penn")


def test_dependencies_made_from_trees_read_back_the_same(run, save):
    trees = save("a.mrg", "(S (NP-SBJ-1 (NN tea)) (VP (VBN spilt) (NP (-NONE- *-1))))\n" + TWO)
    assert (
        run("rewrite", "penn/dependencies.lg", trees, "-o", trees.with_name("a.conllu")).status == 0
    )
    written = lg.read(trees.with_name("a.conllu"))
    assert all_facts(written) == all_facts(
        lg.read(trees).rewrite(lg.load_rules("penn/dependencies.lg"))
    )
    assert len(written.query('_ -["S|NP-SBJ", type=enhanced]-> X')) == 1


def test_asp_facts_give_the_spans_of_phrases():
    lines = parse("(S (NP (DT the) (NNS owls)) (VBP hoot))").to_text("asp").splitlines()
    assert {"span(0,0,3).", "span(1,0,2).", "span(4,2,3).", "last_descendant(1,3)."} <= set(lines)


@pytest.mark.parametrize("folder", ["craft", "masc", "bionlp-bb-2013", "bionlp-ge-2011"])
def test_real_files_are_written_back_byte_for_byte(shared_data, folder):
    paths = sorted((shared_data / folder).rglob("*"))
    paths = [
        p for p in paths if p.suffix in (".mrg", ".tree", ".ptb") and "malformed" not in p.name
    ]
    assert lg.read(*paths).to_text().encode() == b"".join(path.read_bytes() for path in paths)


@pytest.mark.parametrize("files", ["craft/dev/1719*", "masc/dev/*.mrg", "masc/train/VOL15_3.mrg"])
def test_real_trees_that_are_all_made_anew_keep_their_facts(shared_data, files):
    rules = lg.parse_rules('rule r: W[type=word] => W.form = "{W.form}x".')
    changed = lg.read(shared_data / files).rewrite(rules)
    assert all_facts(parse(changed.to_text())) == all_facts(changed)


def test_a_real_malformed_file(shared_data):
    with pytest.raises(CorpusError, match=r"mrg:297:12: tree 13: a closing bracket too many"):
        lg.read(shared_data / "masc/trees-only/ch5.malformed.mrg")


def test_the_reference_counts_on_craft(shared_data):
    corpus = lg.read(shared_data / "craft/train")
    assert len(corpus.query("A[NP] -> B[PP]")) == 17022
    assert len(corpus.query("V[VP] ->> N[NP], not N -> _[xpos=DT]")) == 182077
