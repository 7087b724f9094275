"""Pictures of sentences, matches, merges and rules, as SVG and as text."""

import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

import logicgraph as lg
from logicgraph.language.sources import library_files
from logicgraph.view.pictures.figures import MAX_NODES, of_graph, of_rewrite
from logicgraph.view.pictures.svg import HIGHLIGHT, INK
from tests.support.corpora import conllu, random_corpus
from tests.support.paths import EXAMPLES, TESTS

MODEL = TESTS / "models" / "format-1"
SVG = "{http://www.w3.org/2000/svg}"
OTTERS = conllu("""
    # sent_id = s1
    1 Otters otter NOUN _ _ 2 nsubj 2:nsubj|4:nsubj
    2 swim swim VERB _ _ 0 root 0:root
    3 and and CCONJ _ _ 4 cc 4:cc
    4 dive dive VERB _ _ 2 conj 2:conj
""")
TRACE = "(S (NP-SBJ-1 (DT The) (NN net)) (VP (VBD was) (VP (VBN torn) (NP (-NONE- *-1)))))"


def sentence(*forms):
    rows = (f"{n}\t{form}\t_\t_\t_\t_\t{n - 1}\tx\t_\t_\n" for n, form in enumerate(forms, 1))
    return lg.parse("".join(rows) + "\n")


def boxes(pictures):
    """The text and the rectangle of each node and label."""
    groups = ElementTree.fromstring(pictures.to_svg()).iterfind(f".//{SVG}g[@class]")
    return [
        (" ".join(span.text or "" for span in g.iter(f"{SVG}tspan")), g.find(f"{SVG}rect").attrib)
        for g in groups
    ]


def texts(pictures):
    return [text for text, _ in boxes(pictures)]


def inked(pictures, style):
    spans = ElementTree.fromstring(pictures.to_svg()).iter(f"{SVG}tspan")
    return sorted(span.text for span in spans if span.get("fill") == INK[style])


def assert_legible(pictures):
    for figure in pictures.figures:
        found = boxes(lg.Pictures([figure], False))
        places = [(t, *(float(r[k]) for k in ("x", "y", "width", "height"))) for t, r in found]
        for (one, x, y, w, h), (other, a, b, c, d) in combinations(places, 2):
            overlap = min(x + w, a + c) - max(x, a), min(y + h, b + d) - max(y, b)
            assert min(overlap) <= 4, f"{one} covers {other} in {figure.title}"


def test_a_match_is_highlighted_with_its_unnamed_edge():
    pictures = lg.draw(lg.parse(OTTERS).query("V -[conj]-> W, L = W.lemma"))
    marked = {text for text, rect in boxes(pictures) if rect["fill"] == HIGHLIGHT}
    assert marked == {"swim VERB V", "dive VERB W", "conj"}
    assert "L = dive" in pictures.to_svg()


def test_enhanced_edges_are_drawn_where_they_say_more_or_are_matched():
    corpus = lg.parse(OTTERS)
    assert [texts(lg.draw(corpus)).count(label) for label in ("nsubj", "cc")] == [2, 1]
    assert texts(lg.draw(corpus.query("A -[cc, type=enhanced]-> B"))).count("cc") == 2


def test_a_tree_of_text_shows_traces_and_further_attributes():
    assert str(lg.draw(lg.parse(TRACE, "penn").query("T[type=empty]"), show="type")) == (
        "<text>:1\n"
        "S type=phrase\n"
        "├─ type=child NP-SBJ type=phrase\n"
        "│  ├─ type=child 1 The DT type=word\n"
        "│  └─ type=child 2 net NN type=word\n"
        "└─ type=child VP type=phrase\n"
        "   ├─ type=child 3 was VBD type=word\n"
        "   └─ type=child VP type=phrase\n"
        "      ├─ type=child 4 torn VBN type=word\n"
        "      └─ type=child NP type=phrase\n"
        "         └─ type=child * -NONE- type=empty [T]  antecedent type=antecedent → NP-SBJ 1-2\n"
    )


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("dev.conllu", {"nsubj", "obl:under"}),
        ("train.mrg", {"NP-SBJ", "antecedent", "* -NONE-"}),
        ("roles/dev.gold_conll", {"send.01", "ARG0", "VP"}),
        ("roles/frames/dev.xml", {"Sending", "Theme"}),
        ("bio/dev", {"Protein", "PO"}),
    ],
)
def test_every_layer_is_drawn_and_no_text_covers_another(path, expected):
    pictures = lg.draw(lg.read(EXAMPLES / path), limit=25)
    assert expected <= set(texts(pictures))
    assert_legible(pictures)


def test_a_derivation_shows_spines_and_addresses():
    found = texts(lg.draw(lg.parse(TRACE, "penn").rewrite("ltag/derive.lg")))
    assert "The a_DT^" in found
    assert any(text.startswith("adj 0") for text in found)


def test_a_match_in_a_document_shows_its_sentence_alone():
    corpus = lg.read(EXAMPLES / "bio/dev")
    assert len(lg.draw(corpus).figures) > 1
    (figure,) = lg.draw(corpus.query("X[type=entity, form=LamB]"), limit=1).figures
    assert " ".join(form for form, _ in figure.words()).startswith("LamB is found")
    assert figure.title == "membranes, sentence 1"


def test_a_merge_tells_kept_from_removed_and_added():
    corpus = lg.parse(OTTERS)
    rules = 'rule r: W -[cc]-> C => delete C, W.upos = "X", add W -[advmod]-> N[form=too] after W.'
    pictures = lg.draw(lg.diff(corpus, corpus.rewrite(lg.parse_rules(rules))))
    assert inked(pictures, "removed") == ["VERB", "and", "cc", "cc"]
    assert inked(pictures, "added") == ["X", "advmod", "advmod", "too"]


def test_a_rule_has_two_sides():
    rule = """rule r: E: V[upos=VERB] -[obl]-> N, not V -[obj]-> _
              => delete E, add V -[obj]-> N, move N after V."""
    assert str(lg.draw(lg.parse_rules(rule))) == (
        "rule r: left side\nnot { V -[obj]-> _ }\nV upos=VERB\n└─ [-obl-] E N\n\n"
        "rule r: right side\nmove N after V\nV upos=VERB\n└─ {+obj+} N\n"
    )


def test_every_rule_of_the_library_is_drawn(save, tmp_path, monkeypatch):
    save("contractions.tsv", "")
    monkeypatch.chdir(tmp_path)
    names = [name for name in library_files() if name.startswith(("ud/", "penn/", "ltag/b"))]
    drawn = [lg.draw(lg.load_rules(name), limit=None) for name in names]
    assert sum(len(pictures.figures) for pictures in drawn) > 40
    for pictures in drawn:
        assert_legible(pictures)
        assert str(pictures).count("left side") * 2 == len(pictures.figures)


def test_markup_and_control_characters_stay_text():
    forms = ["<script>", "&", "=1+1", "]]>", '"', "مرحبا", "你好"]
    corpus = sentence(*forms, "a\x1b[2J\uffff")
    assert [text for text in texts(lg.draw(corpus)) if text in forms] == forms
    assert "<script>" not in corpus._repr_html_()
    assert "\x1b" not in str(lg.draw(corpus))


def test_arabic_runs_from_the_right_and_chinese_gets_room():
    def rects(*forms):
        found = dict(boxes(lg.draw(sentence(*forms))))
        return [{key: float(found[form][key]) for key in ("x", "width")} for form in forms]

    assert [rect["x"] for rect in rects("جاء", "الولد", "2")] == sorted(
        (rect["x"] for rect in rects("جاء", "الولد", "2")), reverse=True
    )
    first, second = rects("中华人民共和国", "b")
    assert first["width"] >= 7 * 14 and first["x"] < second["x"]


def test_a_huge_sentence_is_refused_and_a_long_one_is_not():
    assert len(texts(lg.draw(sentence(*["w"] * (MAX_NODES - 1))))) == 2 * MAX_NODES - 1
    huge = sentence(*["w"] * 2000)
    for render in str, lg.Pictures.to_svg:
        with pytest.raises(lg.LimitError, match="too large to draw: 2,001 nodes"):
            render(lg.draw(huge))
    assert "too large to draw" in huge._repr_html_()


@pytest.mark.parametrize("seed", range(5))
def test_random_graphs_and_their_merges_are_legible(seed):
    one, other = (lg.parse(random_corpus(random.Random(seed + n))) for n in (0, 100))
    assert_legible(lg.draw(one.query("E: A -[type=enhanced]-> B")))
    (before,), (after,) = one.shards, other.shards
    assert_legible(lg.Pictures([of_rewrite(before, after, g) for g in range(4)], False))


@pytest.mark.parametrize(
    "action", ["move N first in S", "excise N", "wrap N in M[X]", "prune N", "copy N last in S"]
)
def test_the_sides_of_a_rewrite_are_the_graphs_before_and_after(action):
    corpus = lg.read(EXAMPLES / "dev.mrg")
    rules = lg.parse_rules(f"rule r: S[S] -> _[VP] -> N[NP] => {action}.")
    shards = [*corpus.shards, *corpus.rewrite(rules).shards]
    merge = of_rewrite(*shards, 0)
    assert_legible(lg.Pictures([merge], False))
    for side, shard in zip(merge.sides("before", "after"), shards, strict=True):
        drawn = (lg.Pictures([figure], False) for figure in (side, of_graph(shard, 0)))
        assert texts(next(drawn)) == texts(next(drawn))


def test_things_show_themselves_in_notebooks():
    corpus, rules = lg.read(EXAMPLES / "dev.conllu"), lg.load_rules(EXAMPLES / "depth.lg")
    matches, merges = corpus.query("V -[obj]-> O"), lg.diff(corpus, corpus.rewrite(rules))
    for shown in corpus, matches, next(iter(matches)), rules, merges, lg.load_model(MODEL):
        assert 1 <= shown._repr_html_().count("<svg") <= 10
    assert lg.read(EXAMPLES / "dev.conllu", stream=True)._repr_html_() is None


def test_the_command_draws_each_kind_of_subject(run, save, tmp_path):
    corpus, other = save("a.conllu", OTTERS), save("b.conllu", OTTERS.replace("\tcc", "\tmark"))
    assert "nsubj 1 Otters NOUN [S]" in run("draw", corpus, "--pattern", "_ -[nsubj]-> S").out
    assert "[-cc-] {+mark+}" in run("draw", corpus, "--against", other).out
    assert "rule agent: left side" in run("draw", EXAMPLES / "agent.lg").out
    assert run("draw", MODEL, "--limit", 1).err == "these are the first 1; --limit draws more\n"
    assert run("draw", corpus, "--show", "lemma", "-o", tmp_path / "a.svg").status == 0
    assert "lemma=otter" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


def test_the_command_refuses_what_it_cannot_do(run, save, tmp_path):
    corpus = save("a.conllu", OTTERS)
    assert "would replace the corpus" in run("draw", corpus, "-o", corpus).err
    assert run("draw", corpus, "-o", tmp_path / "a.png").status == 2
    assert run("draw", corpus, "--pattern", "X[]", "--against", corpus).status == 2
    assert run("draw", EXAMPLES / "agent.lg", corpus).status == 2
    assert corpus.read_text() == OTTERS


def test_an_edge_between_sentences_is_told_and_not_drawn_as_loops():
    text = "".join(f"# sent_id = {w}\n1\t{w}\t_\t_\t_\t_\t0\troot\t_\t_\n\n" for w in "ab")
    rules = lg.parse_rules("rule r: A[form=a], B[form=b] => add A -[next, type=link]-> B.")
    corpus = lg.parse(text, scope="document").rewrite(rules, to="jsonl")
    for subject in corpus, corpus[0], lg.parse(corpus.to_text(), "jsonl"):
        picture = str(lg.draw(subject))
        assert "a in a -[next]-> b" in picture
        assert "crossing" not in picture


def test_a_diff_tells_an_edge_between_sentences_in_words(run, tmp_path):
    text = "".join(f"# sent_id = {w}\n1\t{w}\t_\t_\t_\t_\t0\troot\t_\t_\n\n" for w in "ab")
    for label in "next", "same":
        rules = lg.parse_rules(f"rule r: A[form=a], B[form=b] => add A -[{label}, type=link]-> B.")
        linked = lg.parse(text, scope="document").rewrite(rules, to="jsonl")
        linked.write(tmp_path / f"{label}.jsonl")
    shown = run("diff", tmp_path / "next.jsonl", tmp_path / "same.jsonl").out
    assert "[-a in a -[next]-> b-]{+a in a -[same]-> b+}" in shown
