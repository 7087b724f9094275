"""The mentions of CorefUD and CoNLL-2012, as queries see them and as rewrites leave them."""

import random

import pytest
from udtools import Validator
from udtools.incident import Error

import logicgraph as lg
from logicgraph.formats.conllu import lines
from tests.support.corpora import cases, conllu

pytestmark = pytest.mark.filterwarnings(
    "ignore::logicgraph.SpellingWarning", "ignore::logicgraph.AnnotationWarning"
)

CASES = cases("mentions.txt")
NAMES_MENTIONS = "rule idle: M[type=entity, entity=nothing] => delete M.\n"
COLUMNS = """\
#begin document (a); part 000
a 0 0 The  DT  (TOP(S(NP* - - - - (ORG* (1|(2
a 0 1 Acme NNP *          - - - - *)    2)
a 0 2 cat  NN  *)         - - - - *     1)
a 0 3 ran  VBD (VP*)))    - - - - *     -

#end document
"""


def corpus_text(short, declaration="eid-etype-head"):
    """CoNLL-U from lines of FORM, HEAD and MISC."""
    rows, number = [f"# global.Entity = {declaration}"], 0
    for line in short.split("\n"):
        number = number + 1 if line else 0
        form, head, misc, *_ = [*line.split(), "_", "_", "_"]
        label = "root" if head == "0" else "dep"
        rows.append(f"{number} {form} _ _ _ _ {head} {label} _ {misc}" if line else "")
    return conllu("\n".join(rows))


def rewritten(corpus, rules):
    return corpus.rewrite(lg.parse_rules(rules))


def mentions(corpus):
    """The chain and the forms of each mention."""
    found = {}
    for match in corpus.query("M[type=entity, entity=*] -[type=mention]-> W"):
        found.setdefault(match["M"], []).append(match["W"].form)
    return sorted((mention.entity, " ".join(forms)) for mention, forms in found.items())


def coreference_errors(path):
    state = Validator(lang="en", level=2, check_coref=True, output=None).validate_files([str(path)])
    errors = (incident for incident in state.error_tracker if isinstance(incident, Error))
    return [error.testid for error in errors if error.testclass.name == "COREF"]


@pytest.mark.parametrize("named", ["", NAMES_MENTIONS], ids=["folded", "unfolded"])
@pytest.mark.parametrize("title", CASES)
def test_case(title, named):
    rules, given, expected = CASES[title]
    declaration = "eid-etype-head"
    if given.startswith("#"):
        declaration, given = given.removeprefix("# ").split("\n", 1)
    corpus = lg.parse(corpus_text(given, declaration))
    if expected.startswith("!"):
        with pytest.raises(lg.RewriteError, match="(?s)" + expected[2:].replace(" .* ", ".*")):
            rewritten(corpus, named + rules)
    elif named and "never matched" in title:
        with pytest.raises(lg.CorpusError, match=r'1: .* do not match .*\(e1-person-1 at "Bo"'):
            rewritten(corpus, named + rules)
    else:
        assert rewritten(corpus, named + rules).to_text() == corpus_text(expected, declaration)


def test_parts_and_empty_nodes_are_members():
    corpus = lg.parse(
        conllu("""
        # global.Entity = eid-etype-head
        1 a _ _ _ _ 3 dep _ Entity=(e1[1/2]-animal-3
        1.1 b _ _ _ _ _ _ _ Entity=(e2-person-1)e1[1/2])
        2 c _ _ _ _ 3 dep
        3 d _ _ _ _ 0 root _ Entity=(e1[2/2]-animal-3)
        """)
    )
    assert mentions(corpus) == [("e1", "a b d"), ("e2", "b")]
    result = rewritten(corpus, "rule r: E[type=empty] => delete E.")
    assert mentions(result) == [("e1", "a d")]
    assert [match["M"].head for match in result.query("M[type=entity]")] == ["2"]


def test_other_things_in_entity_are_no_mentions():
    corpus = lg.parse(corpus_text("oh 2\nBo 0 Entity=B-PER"))
    assert mentions(corpus) == []
    result = rewritten(corpus, "rule r: W[form=oh] => delete W.")
    assert result.to_text() == corpus_text("Bo 0 Entity=B-PER")


def test_the_first_mention_brings_its_declaration():
    corpus = lg.parse(conllu("# newdoc\n# sent_id = 1\n1 Bo _ _ _ _ 0 root"))
    rule = "rule r: W[form=Bo] => wrap W in M[type=entity, entity=e1, etype=person]."
    assert rewritten(corpus, rule).to_text() == conllu("""
        # newdoc
        # global.Entity = eid-etype-head-other
        # sent_id = 1
        1 Bo _ _ _ _ 0 root _ Entity=(e1-person-1)
    """)


def test_a_chain_belongs_to_its_document(save, monkeypatch):
    monkeypatch.setattr(lines, "SHARD_BYTES", 400)
    short = "see 0\n{} 1 Entity=(1-place-new)\n\ndoor 0 Bridge=1<2|Entity=(2-object-old)"
    header, body = corpus_text(short, "GRP-etype-infstat").split("\n", 1)
    documents = (f"# newdoc\n{body.format(form)}" for form in ["it", "Rome"] * 5)
    corpus = lg.read(save("a.conllu", f"{header}\n{''.join(documents)}"))
    assert len(corpus.shards) > 2
    assert len(corpus.query("M[type=entity, infstat=old]")) == 10
    result = rewritten(corpus, "rule r: W[form=it] => delete W.")
    assert len(result.query("M -[1, type=bridge]-> M")) == 5


@pytest.mark.parametrize("name", ["a.jsonl", "a.conllu"])
@pytest.mark.filterwarnings("ignore::logicgraph.ConversionWarning")
def test_mentions_survive_a_conversion(save, tmp_path, name):
    lg.read(save("a.gold_conll", COLUMNS * 2)).write(tmp_path / name)
    result = rewritten(lg.read(tmp_path / name), "rule r: W[form=The] => delete W.")
    assert mentions(result) == [("1", "Acme cat")] * 2 + [("2", "Acme")] * 2


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("W[form=The] => delete W", "(1|(2) 1) -"),
        ("W[form=cat] => delete W", "(2 2) -"),
        ("W[form=Acme] => add N[form=big, xpos=JJ] before W", "(1|(2 - 2) 1) -"),
        ("A[form=The], B[form=Acme] => move A after B", "(1|(2 2) 1) -"),
        ("M[type=entity, entity=2] => delete M", "(1 - 1) -"),
        ("W[form=ran] => wrap W in M[type=entity, entity=3]", "(1|(2 2) 1) (3)"),
    ],
)
def test_the_last_column_of_conll_2012_follows(rule, expected):
    text = rewritten(lg.parse(COLUMNS, "columns"), f"rule r: {rule}.").to_text()
    rows = [line.split() for line in text.splitlines() if line.startswith("a")]
    assert " ".join(row[-1] for row in rows) == expected


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("E: _[entity=1] -[type=mention]-> _[form=Acme] => delete E", "a mention has a gap"),
        ("W[form=The], C[form=cat] => move W after C", "two mentions have one span"),
    ],
)
def test_what_conll_2012_cannot_hold(rule, message):
    with pytest.raises(lg.RewriteError, match=message):
        rewritten(lg.parse(COLUMNS, "columns"), f"rule r: {rule}.")


def test_the_counts_of_gum(shared_data):
    corpus = lg.read(shared_data / "formats/corefud/en_gum-ud-dev.conllu")
    found = corpus.query("M[type=entity], D = M.meta.document")
    links = (len(corpus.query(f"L: M -[type={t}]-> M")) for t in ("bridge", "split_antecedent"))
    chains = {(match["D"], match["M"].entity) for match in found}
    assert [len(found), len(chains), *links] == [2892, 1474, 71, 13]


@pytest.mark.parametrize(("name", "counts"), [("ectb_1019", [85, 15]), ("ch_0009", [340, 73])])
def test_the_counts_of_ontonotes(shared_data, name, counts):
    corpus = lg.read(shared_data / f"formats/ontonotes/{name}.gold_skel")
    found = corpus.query("M[type=entity, entity=*], P = M.meta.part")
    assert [len(found), len({(match["P"], match["M"].entity) for match in found})] == counts


def random_document(rng, sentences=25):
    """Words of distinct forms and random tags, with nested mentions of distinct chains."""
    blocks = []
    for sentence in range(sentences):
        count = rng.randint(2, 9)
        cells, spans = [[] for _ in range(count)], {(0, count - 1)}
        for _ in range(3):
            first, last = sorted(rng.choices(range(count), k=2))
            if not any(a < first <= b < last or first < a <= last < b for a, b in spans):
                spans.add((first, last))
        for chain, (first, last) in enumerate(sorted(spans, key=lambda span: span[0] - span[1])):
            name, is_short = f"e{sentence}x{chain}", first == last
            text = f"({name}-person-{rng.randint(1, last - first + 1)}" + ")" * is_short
            has_closers = cells[first] and not cells[first][0].startswith("(")
            cells[first].insert(0 if has_closers else len(cells[first]), text)
            cells[last][:0] = [] if is_short else [f"{name})"]
        rows = [f"# sent_id = s{sentence}"]
        for word, cell in enumerate(cells, 1):
            tag, tree = (rng.choice("ABCD"), f"{rng.randrange(1, word)} dep") if word > 1 else ROOT
            misc = f"Entity={''.join(cell)}" if cell else "_"
            rows.append(f"{word} w{sentence}x{word} _ X {tag} _ {tree} _ {misc}")
        blocks.append("\n".join(rows))
    return conllu("# global.Entity = eid-etype-head\n" + "\n\n".join(blocks))


ROOT = "R", "0 root"
ACTIONS = [
    "excise W",
    "prune W",
    "move W before H",
    "move W after H",
    "add H -[dep]-> N[form=new] before W",
    "copy W as N after W, N.form = new, add H -[dep]-> N",
    "split before W",
]


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_keep_mentions_valid_and_on_their_words(seed, save):
    rng = random.Random(seed)
    corpus = lg.parse(random_document(rng))
    chosen = zip("ABC", rng.sample(ACTIONS, 3), strict=True)
    rules = "\n".join(f"rule {t.lower()}: H -> W[xpos={t}] => {action}." for t, action in chosen)
    result = rewritten(corpus, rules)
    assert result.to_text() == rewritten(corpus, NAMES_MENTIONS + rules).to_text()
    assert coreference_errors(save("a.conllu", result.to_text())) == []
    left, was = {match["W"].form for match in result.query("W[]")}, dict(mentions(corpus))
    for chain, forms in mentions(result):
        now, then = set(forms.split()) - {"new"}, set(was[chain].split()) & left
        assert now <= then if "split" in rules else now == then


def test_a_declaration_may_only_grow_while_there_are_mentions():
    corpus = lg.parse(corpus_text("Bo 0 Entity=(e1-person-1)", "eid-etype-head"))
    rule = 'rule r: W[] => W.meta."global.Entity" = "{}".'
    assert "= eid-etype-head-x" in rewritten(corpus, rule.format("eid-etype-head-x")).to_text()
    for rules in rule.format("eid-head"), 'rule r: W[] => unset W.meta."global.Entity".':
        with pytest.raises(lg.RewriteError, match="no longer names the fields"):
            rewritten(corpus, rules)
