"""Docs as documents: their entities and spans go in, and what rules add comes back."""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span, SpanGroup

import logicgraph as lg
from logicgraph.bridges import from_docs
from tests.support.paths import EXAMPLES

TEXT = "Acme Corp grew. It bought Bolt."
EVENTS = """
rule buy: I[form=It] < V[form=bought], A[ORG, type=entity], A.sentence = V.sentence - 1,
    V < W, B[ORG] -[type=mention]-> W
 => add E[type=event, label=Purchase, tense=past] -[type=trigger]-> V,
    add E -[Buyer, type=argument]-> A, add E -[Goods, type=argument]-> B,
    add A -[Owns, type=relation, since=now]-> B, A.role = buyer.
rule it: I[form=It], C[form=Corp] => add I -[same, type=anaphor]-> C.
"""
EDGES = [
    ("Acme Corp", "Owns", "relation", "Bolt", {"since": "now"}),
    ("It", "same", "anaphor", "Corp", {}),
    ("bought", "Buyer", "argument", "Acme Corp", {}),
    ("bought", "Goods", "argument", "Bolt", {}),
    ("bought", None, "trigger", "bought", {}),
]


@pytest.fixture(scope="module")
def tokenizer():
    """It takes longer to make than a test takes to run."""
    return spacy.blank("en").tokenizer


@pytest.fixture
def pipeline(save, tokenizer):
    def make(*rules, **config):
        nlp = spacy.Language(tokenizer.vocab, create_tokenizer=lambda _: tokenizer)
        nlp.add_pipe("sentencizer")
        patterns = [{"label": "ORG", "pattern": name, "id": name} for name in ("Acme Corp", "Bolt")]
        nlp.add_pipe("entity_ruler").add_patterns(patterns)
        for number, text in enumerate(rules):
            path = str(save(f"{number}.lg", text))
            nlp.add_pipe("logicgraph", str(number), config={"rules": path, **config})
        return nlp

    return make


def edges(doc):
    return sorted(((s.text, *names, t.text, more) for s, *names, t, more in doc._.edges), key=str)


def spans(group):
    return [(span.text, span.label_) for span in group]


def test_each_doc_text_or_file_is_a_document(pipeline, save, monkeypatch):
    monkeypatch.setattr(from_docs, "SHARD_SENTENCES", 1)
    nlp, texts = pipeline(), [TEXT, "Bolt fell.\n\nAcme Corp rose."]
    files = [save(f"{number}.txt", text) for number, text in enumerate(texts, 1)]
    pattern = "A[type=entity], B[type=entity], A.sentence < B.sentence"
    for make in (
        lambda **scope: lg.from_spacy(nlp.pipe(texts), **scope),
        lambda **scope: lg.parse_text(texts, nlp, **scope),
        lambda **scope: lg.parse_files(*files, pipeline=nlp, **scope),
    ):
        corpus = make(scope="document")
        assert [document.document for document in corpus] == ["1", "2"]
        assert [match["A"].form for match in corpus.query(pattern)] == ["Acme Corp", "Bolt"]
        assert len(make().query(pattern, lg.parse_rules("scope document."))) == 2


def test_a_parsed_sentence_has_its_place_in_the_text_file(pipeline, save, tmp_path):
    first, second = (
        save("a.txt", "Bolt\nfell. Go.\nStop.\n\n\nBolt rose."),
        save("b.txt", "\nBolt."),
    )
    corpus = lg.parse_files(first, second, pipeline=pipeline())
    assert [sentence.place.line for sentence in corpus] == [1, 2, 3, 6, 2]
    counts = corpus.query("X[type=entity]").group_by("file").rows()
    assert counts == [(str(first), 2), (str(second), 1)]
    corpus.write(f"{tmp_path}/out/")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.conllu", "b.conllu"]
    with pytest.raises(lg.FileError, match="would replace the text"):
        lg.parse_files(first, pipeline=pipeline()).write(first)


def test_an_entity_across_sentences_comes_back_whole(pipeline):
    doc = pipeline()(TEXT)
    doc.ents = [Span(doc, 2, 5, "X")]
    (again,) = lg.to_spacy(lg.from_spacy(doc, scope="document"))
    assert spans(again.ents) == [("grew. It", "X")]


def test_a_very_long_text_keeps_its_name_in_every_shard(pipeline, monkeypatch):
    monkeypatch.setattr(from_docs, "SHARD_SENTENCES", 1)
    corpus = lg.parse_text("Go.\n\n" * 12, pipeline())
    assert (len(corpus.shards), corpus[11].document) == (2, "1")


def test_what_parse_writes_has_the_entities_and_spans(pipeline):
    doc = pipeline()(TEXT)
    doc.spans["a b"] = [Span(doc, 0, 3, "S"), Span(doc, 1, 3, "x,y|z")]
    back = lg.parse(lg.from_spacy(doc).to_text(), scope="document")
    (again,) = lg.to_spacy(back)
    assert (again.text, spans(again.ents)) == (TEXT, spans(doc.ents))
    assert spans(again.spans["a b"]) == spans(doc.spans["a b"])


@pytest.mark.parametrize("way", ["component", "to_spacy"])
def test_what_rules_add_comes_back_and_is_saved(pipeline, way):
    if way == "to_spacy":
        rules = lg.parse_rules("scope document." + EVENTS)
        (made,) = lg.to_spacy(lg.parse_text(TEXT, pipeline()).rewrite(rules))
    else:
        made = pipeline("scope document." + EVENTS)(TEXT)
    (saved,) = DocBin().from_bytes(DocBin(docs=[made]).to_bytes()).get_docs(made.vocab)
    for doc in made, saved, Doc(made.vocab).from_bytes(made.to_bytes()):
        (event,), (acme, bolt) = doc.spans["event"], doc.ents
        assert (doc.text, edges(doc)) == (TEXT, EDGES)
        assert (event.label_, event._.attributes["tense"]) == ("Purchase", "past")
        assert {edge.label: edge.target for edge in event._.edges} == {
            None: doc[5],
            "Buyer": acme,
            "Goods": bolt,
        }
        assert (acme._.attributes["role"], acme._.edges[0].target) == ("buyer", bolt)
    assert made[1]._.edges == [(3, "same", "anaphor")]


def test_later_rules_see_and_edit_what_earlier_ones_added(pipeline):
    second = """
    rule a: E[type=event] -[Goods, type=argument]-> _ => E.label = "Deal".
    rule b: E: _ -[type=anaphor]-> _ => delete E.
    rule c: W[form=Acme|grew] => delete W.
    """
    doc = pipeline(EVENTS, second, scope="document")(TEXT)
    assert (doc.text, spans(doc.spans["event"])) == ("Corp. It bought Bolt.", [("bought", "Deal")])
    assert [edge[3] for edge in edges(doc)] == ["Bolt", "Corp", "Bolt", "bought"]
    assert doc[0]._.edges == []
    assert len(lg.from_spacy(doc, scope="document").query("X[type=entity|event]")) == 3


def test_edges_follow_a_doc_that_is_retokenized(pipeline):
    doc = pipeline(EVENTS, scope="document")(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert ("It", "same", "anaphor", "Acme Corp", {}) in edges(doc)
    assert len(lg.from_spacy(doc, scope="document").query("_ -[type=argument]-> A")) == 2


def test_rules_edit_entities_and_span_groups(pipeline):
    nlp = pipeline("""
        rule a: X[type=entity, group=sc, label=gone] => delete X.
        rule b: V[form=grew] => wrap V in X[type=entity, label=ACT].
        rule c: V[form=bought] < W => wrap V to W in X[type=entity, label=VP].
        rule d: V[form=It] => wrap V in X[type=entity, label=NP, group=sc].
    """)
    doc = nlp.make_doc(TEXT)
    given = [Span(doc, 0, 1, "gone"), Span(doc, 2, 6, "across", kb_id="Q1")]
    doc.spans["sc"] = SpanGroup(doc, attrs={"scores": [0.5, 0.25]}, spans=given)
    doc = nlp(doc)
    assert spans(doc.ents) == [("Acme Corp", "ORG"), ("grew", "ACT"), ("Bolt", "ORG")]
    assert spans(doc.spans["entity"]) == [("bought Bolt", "VP")]
    assert spans(doc.spans["sc"]) == [("grew. It bought", "across"), ("It", "NP")]
    assert (doc.spans["sc"][0].kb_id_, doc.spans["sc"].attrs["scores"][0]) == ("Q1", 0.25)
    assert (doc.ents[0].id_, set(doc.spans)) == ("Acme Corp", {"sc", "entity"})


def test_the_component_joins_sentences(pipeline):
    nlp = pipeline("scope document. rule j: W[form=It] => join before W.")
    docs = list(nlp.pipe([TEXT, "It fell. Bolt rose."]))
    assert [len(list(doc.sents)) for doc in docs] == [1, 2]
    assert (docs[0].text, len(docs[0].ents)) == (TEXT, 2)


def test_brat_comes_to_spacy_and_one_rule_file_serves_both():
    corpus = lg.read(EXAMPLES / "bio/dev")
    docs = lg.to_spacy(corpus)
    pattern = "P[Protein] -[type=constituent]-> _, R: P -[type=relation]-> O -[type=mention]-> W"
    ours, back = (
        sorted(some.query(pattern).to_polars().select("P", "R", "O", "W").rows())
        for some in (corpus, lg.from_spacy(docs, scope="document"))
    )
    assert ours == back != []
    assert sum(len(doc.ents) for doc in docs) == len(corpus.query("X[type=entity]"))


def test_what_is_added_is_in_the_diff_and_what_is_left_out_is_told(pipeline):
    parsed = lg.parse_text(TEXT, pipeline(), scope="document")
    result = parsed.rewrite(lg.parse_rules(EVENTS), on_diff=(diff := []).append)
    assert "label=Purchase" in "".join(diff)
    with pytest.warns(lg.ConversionWarning, match="event"):
        assert result.to_text() == parsed.to_text()
    with pytest.warns(lg.ConversionWarning, match="edges between sentences.*: 3"):
        lg.to_spacy(lg.parse(result.to_text("jsonl")))


@pytest.mark.parametrize(
    ("action", "cause"),
    [("add A -[x, type=enhanced]-> B", "another sentence"), ("wrap A in P[NP]", "phrase")],
)
def test_what_a_doc_cannot_hold_is_refused(pipeline, action, cause):
    nlp = pipeline(f"rule r: A[form=grew], B[form=It] => {action}.", scope="document")
    with pytest.raises(lg.RewriteError, match=cause):
        nlp(TEXT)


def test_texts_are_no_docs():
    with pytest.raises(TypeError, match="parse_text takes texts"):
        lg.from_spacy(["It rained."])


def test_every_doc_has_the_group_of_a_type(tmp_path: Path) -> None:
    (rules := tmp_path / "events.lg").write_text(
        "rule e: V[form=won] => add E[type=event, label=Win], add E -[type=trigger]-> V."
    )
    nlp, texts = spacy.blank("en"), ["We won", "We slept"]
    made = lg.to_spacy(lg.from_spacy(list(nlp.pipe(texts))).rewrite(rules, to="jsonl"))
    nlp.add_pipe("logicgraph", config={"rules": str(rules)})
    for docs in made, map(nlp, texts):
        assert [[span.text for span in doc.spans["event"]] for doc in docs] == [["won"], []]
