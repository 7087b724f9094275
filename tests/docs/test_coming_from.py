"""The tables of docs/coming-from.md, against the tools that they translate."""

import json
import re
from collections import Counter

import pytest
from pytregex.tree import Tree
from pytregex.tregex import TregexPattern
from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc
from spacy.vocab import Vocab
from udapi.core.document import Document

import logicgraph as lg
from tests.support.corpora import conllu
from tests.support.paths import ROOT

PAGE = (ROOT / "docs" / "coming-from.md").read_text(encoding="utf-8")
LIBRARY = lg.load_rules("graph.lg")
MIRRORS = {".": ",", "..": ",,", "$": "$", "$+": "$-", "$++": "$--"}


def table(heading):
    """The first two cells of each row."""
    rows = PAGE.split(f"\n| {heading} |")[1].split("\n\n")[0].strip("\n").split("\n")[2:]
    cells = (re.findall(r"`(.*?)`", row.replace("\\|", "|"))[:2] for row in rows)
    return dict(cells)


@pytest.fixture(scope="module")
def sentences(shared_data):
    """Our corpus, and Docs that are made from the same lines without our reader."""
    blocks = (shared_data / "ud-ewt" / "dev.conllu").read_text("utf-8").split("\n\n")[:150]
    vocab, docs = Vocab(lex_attr_getters=LEX_ATTRS), []
    for block in blocks:
        rows = [line.split("\t") for line in block.split("\n") if re.match(r"\d+\t", line)]
        _, words, lemmas, pos, tags, morphs, heads, deps, *_ = map(list, zip(*rows, strict=True))
        heads = [int(head) - 1 if head != "0" else n for n, head in enumerate(heads)]
        given = {"lemmas": lemmas, "pos": pos, "tags": tags, "morphs": morphs, "deps": deps}
        docs.append(Doc(vocab, words, heads=heads, **given))
    return lg.parse("".join(f"# sent_id = {n}\n{b}\n\n" for n, b in enumerate(blocks))), docs


def spacy_matches(docs, pattern):
    matcher = DependencyMatcher(docs[0].vocab, validate=True)
    matcher.add("pattern", [pattern])
    return {(n, *tokens) for n, doc in enumerate(docs) for _, tokens in matcher(doc)}


def word_matches(corpus, pattern, names):
    found = corpus.query(pattern, LIBRARY).to_polars()
    rows = found.select("sent_id", *(f"{name}.id" for name in names)).rows()
    return {(int(n), *(int(id) - 1 for id in ids)) for n, *ids in rows}


def test_every_operator_of_spacy_is_listed():
    assert set(table("`REL_OP`")) == set(DependencyMatcher(Vocab())._ops)


@pytest.mark.parametrize(("operator", "ours"), table("`REL_OP`").items())
def test_spacy_operator(sentences, operator, ours):
    corpus, docs = sentences
    second = {"LEFT_ID": "A", "REL_OP": operator, "RIGHT_ID": "B", "RIGHT_ATTRS": {}}
    theirs = spacy_matches(docs, [{"RIGHT_ID": "A", "RIGHT_ATTRS": {}}, second])
    if operator.startswith("$"):
        theirs = {(n, a, b) for n, a, b in theirs if docs[n][a].head.i != a}
    assert theirs
    assert word_matches(corpus, ours, "AB") == theirs


@pytest.mark.parametrize(("attributes", "ours"), table("`RIGHT_ATTRS`").items())
def test_spacy_attributes(sentences, attributes, ours):
    corpus, docs = sentences
    theirs = spacy_matches(docs, [{"RIGHT_ID": "B", "RIGHT_ATTRS": json.loads(attributes)}])
    assert theirs
    assert word_matches(corpus, ours, "B") == theirs


@pytest.fixture(scope="module")
def forest(shared_data):
    """Our corpus and pytregex's trees. On each side, the brackets are numbered in preorder."""
    strip = lg.parse_rules('import "penn/strip.lg". run strip.')
    files = sorted(shared_data.glob("masc/dev/*.mrg"))[:3]
    bare = lg.to_nltk(lg.read(files).rewrite(strip))[:40]
    assert len(bare) == 40
    trees = list(Tree.fromstring("\n".join(tree.pformat(margin=10**6) for tree in bare)))
    brackets = [node for tree in trees for node in tree.preorder_iter() if node.children]
    return lg.from_nltk(bare), trees, {id(node): n for n, node in enumerate(brackets)}


def node_matches(corpus, pattern, names):
    numbers = {node: n for n, node in enumerate(corpus.shards[0].nodes.tolist())}
    return {
        tuple(numbers[m[name]._number] for name in names) for m in corpus.query(pattern, LIBRARY)
    }


def tregex_counts(forest, operator):
    """How many partners each node has. Tregex's node for a word, below its tag, is left out."""
    _, trees, numbers = forest
    found = TregexPattern(f"__ {operator} (__ <, __)").findall(trees)
    return Counter(numbers[id(node)] for node in found if node.children)


@pytest.mark.parametrize(("theirs", "ours"), table("in Tregex").items())
def test_tregex_operator_and_its_mirror_image(forest, theirs, ours):
    operator = theirs.split()[1]
    found = node_matches(forest[0], ours, "AB")
    assert found
    assert Counter(a for a, _ in found) == tregex_counts(forest, operator)
    mirror = MIRRORS.get(operator, operator.replace("<", ">"))
    assert Counter(b for _, b in found) == tregex_counts(forest, mirror)


@pytest.mark.parametrize(("theirs", "ours"), table("a pattern in Tregex").items())
def test_tregex_pattern(forest, theirs, ours):
    corpus, trees, numbers = forest
    found = {(numbers[id(node)],) for node in TregexPattern(theirs).findall(trees)}
    assert found
    assert node_matches(corpus, ours, "A") == found


@pytest.mark.parametrize("ours", [*table("in Semgrex").values(), *table("in Grew").values()])
def test_translation_is_a_pattern(ours):
    assert lg.parse_pattern(ours, LIBRARY).variables


@pytest.mark.parametrize(("theirs", "ours"), table("in Udapi").items())
def test_udapi(theirs, ours):
    text = conllu("""
        # sent_id = 1
        1 cats cat NOUN _ Number=Plur 3 nsubj
        2 very very ADV _ _ 4 advmod
        3 sleep sleep VERB _ Mood=Ind 0 root
        4 days day X _ Number=Plur 3 obl:tmod
        5 here here ADV _ Deixis=Prox 3 advmod
    """)
    document = Document()
    document.from_conllu_string(text)
    *_, node, other = document.bundles[0].get_tree().descendants
    exec(theirs, {"node": node, "other": other})
    pattern = "E: _ -> X[form=days], Y[form=here]" + ", X < N, N ?= Y" * ("wrap" in ours)
    result = lg.parse(text).rewrite(lg.parse_rules(f"rule r: {pattern} => {ours}.")).to_text()
    assert word_lines(result) == word_lines(document.to_conllu_string()) != word_lines(text)


def word_lines(text):
    return [line for line in text.split("\n") if line[:1].isdigit()]


def test_depedit():
    text = """
        1 we _ PRON _ _ 2 nsubj
        2 eat _ VERB _ _ 0 root
        3 only _ ADV _ _ 4 advmod
        4 pears _ NOUN _ _ 2 dobj
        5 ? _ PUNCT _ _ 2 punct"""
    expected = """
        # s_type = q
        1 we _ PRON _ Case=Nom 2 nsubj
        2 eat _ VERB _ _ 0 root
        3 only _ ADV _ _ 2 advmod
        4 pears pear NOUN _ _ 2 obj
        5 ? _ PUNCT _ _ 2 punct"""
    rules = lg.parse_rules("\n".join(table("in DepEdit").values()))
    assert lg.parse(conllu(text)).rewrite(rules).to_text() == conllu(expected)
