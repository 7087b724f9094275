"""spaCy and NLTK."""

import sys

import pytest
import spacy
from nltk import Tree
from spacy.tokens import Doc

import logicgraph as lg
from tests.support.paths import EXAMPLES

NLP = spacy.blank("en")


def parsed():
    """Two sentences, with a line break as a token."""
    return Doc(
        NLP.vocab,
        words=["Ann", "Lee", "sang", ".", "\n", "Dogs", "bark"],
        spaces=[True, True, False, False, False, True, False],
        lemmas=["Ann", "Lee", "sing", ".", "\n", "dog", "bark"],
        pos=["PROPN", "PROPN", "VERB", "PUNCT", "SPACE", "NOUN", "VERB"],
        tags=["NNP", "NNP", "VBD", ".", "_SP", "NNS", "VBP"],
        morphs=["", "", "Tense=Past", "", "", "Number=Plur", ""],
        heads=[1, 2, 2, 2, 3, 6, 6],
        deps=["compound", "nsubj", "ROOT", "punct", "dep", "nsubj", "ROOT"],
        ents=["B-PERSON", "I-PERSON", "O", "O", "O", "O", "O"],
    )


def annotation(tokens):
    return [
        (t.text_with_ws, t.pos_, t.tag_, str(t.morph), t.head.i - t.i, t.dep_, t.ent_type_)
        for t in tokens
    ]


@pytest.fixture
def component(save):
    def component(rules):
        config = {"rules": str(save("rules.lg", rules))}
        return spacy.blank("en").add_pipe("logicgraph", config=config)

    return component


def test_a_doc_is_queried_by_sentence():
    matches = lg.from_spacy(parsed()).query("_ -[root]-> V -[nsubj]-> S")
    assert [(m.sent_id, m["V"].lemma, m["S"].Number, m["S"]["misc.NE"]) for m in matches] == [
        ("1-1", "sing", None, "I-PERSON"),
        ("1-2", "bark", "Plur", None),
    ]


def test_docs_come_back_through_a_file():
    docs = lg.to_spacy(lg.parse(lg.from_spacy([NLP(""), parsed()]).to_text()))
    assert annotation(t for doc in docs for t in doc)[:-1] == annotation(parsed())[:-1]


def test_a_treebank_comes_back_through_docs():
    corpus = lg.read(EXAMPLES / "dev.conllu")
    columns = "E", "D.lemma", "D.upos", "D.Number", "D.id", "H.id"
    ours, back = (
        some.query("E: H -[type=dep]-> D").to_polars(*columns[1:4]).select(columns)
        for some in (corpus, lg.from_spacy(lg.to_spacy(corpus)))
    )
    assert back.equals(ours)


def test_sentences_without_dependencies_become_docs_without_them():
    doc = lg.to_spacy(EXAMPLES / "dev.mrg")[0]
    assert (doc[1].text, doc[1].tag_, doc.has_annotation("DEP")) == ("sailor", "NN", False)


def test_a_tag_that_spacy_refuses_is_named_with_its_sentence():
    with pytest.raises(lg.CorpusError, match=r"<text>:1.*E1021"):
        lg.to_spacy(lg.parse("1\tgo\t_\tV\t_\t_\t0\troot\t_\t_\n"))


def test_the_component_changes_a_doc_in_place(component):
    rules = """
    rule a: E: V -[nsubj]-> S[Number=Plur]
     => E.label = subj, S.misc.NE = "B-ANIMAL", add V -[agent, type=enhanced]-> S.
    rule b: V[Tense=Past] => V.misc.Old = yes, unset V.Tense.
    """
    doc = parsed()
    assert component(rules)(doc) is doc
    assert (doc[5].dep_, doc[5]._.edges) == ("subj", [(1, "agent", "enhanced")])
    assert (doc[2]._.misc["Old"], str(doc[2].morph)) == ("yes", "")
    assert [entity.text for entity in doc.ents] == ["Ann Lee", "Dogs"]
    assert len(list(doc.sents)) == 2


def test_the_component_leaves_alone_what_no_rule_touches(component):
    docs = [parsed(), NLP(""), NLP("No  parse\there."), parsed()]
    before = [doc.to_json() for doc in docs]
    after = list(component("rule r: X[form=zebra] => X.lemma = x.").pipe(docs))
    assert [doc.to_json() for doc in after] == before


def test_the_component_makes_a_new_doc_if_the_words_change(component):
    doc = component("rule r: _ -[compound]-> X => delete X.")(parsed())
    assert doc.text == "Lee sang.\nDogs bark"
    assert [entity.text for entity in doc.ents] == ["Lee"]
    assert doc[0]._.misc == {"NE": "I-PERSON"}


def test_the_component_applies_a_model_also_in_a_saved_pipeline(tmp_path):
    nlp = spacy.blank("en")
    task = lg.parse_rules("""
        input { rule clear: X[Case=*] => unset X.Case. }
        rule case trained: X[upos=PRON] => X.Case = ?.
        metric case(X, X.Case) :- X[].""")
    lg.learn(EXAMPLES / "train.conllu", task).save(tmp_path / "model")
    nlp.add_pipe("logicgraph", config={"model": str(tmp_path / "model")})
    nlp.to_disk(tmp_path / "pipeline")
    nlp = spacy.load(tmp_path / "pipeline")
    given = {"pos": ["PRON", "VERB"], "heads": [1, 1], "deps": ["nsubj", "ROOT"]}
    assert nlp(Doc(nlp.vocab, ["She", "left"], **given))[0].morph.get("Case") == ["Nom"]


def test_the_component_needs_rules_or_a_model():
    with pytest.raises(lg.LogicGraphError, match='"rules" or "model"'):
        spacy.blank("en").add_pipe("logicgraph")


def test_raw_text_on_the_command_line(run, save):
    text = save("a.txt", "\ufeffIt rained\r\nall day. We left\r\n \r\n# A title")

    def texts(*options):
        out = run("parse", text, "--spacy", "blank:en", *options).out
        return [line[9:] for line in out.splitlines() if line.startswith("# text")]

    assert texts() == ["It rained all day.", "We left", "# A title"]
    assert texts("--lines") == ["It rained", "all day.", "We left", "# A title"]
    assert "would replace the text" in run("parse", text, "--spacy", "blank:en", "-o", text).err
    missing = run("parse", text, "--spacy", "no_such_pipeline")
    assert (missing.status, "cannot load the pipeline" in missing.err) == (1, True)


def test_a_trained_pipeline(save):
    nlp = pytest.importorskip("en_core_web_sm").load()
    text = "The letter was written by a sailor.  Nobody read it.\n"
    matches = lg.parse_text(text, "en_core_web_sm").query("V -[agent]-> _ -[pobj]-> A")
    assert [(match["V"].lemma, match["A"].form) for match in matches] == [("write", "sailor")]
    before = annotation(nlp(text))
    rules = save("r.lg", "rule r: _ -[agent]-> _ -[pobj]-> A => A.misc.Role = agent.")
    nlp.add_pipe("logicgraph", config={"rules": str(rules)})
    doc = nlp(text)
    assert annotation(doc) == before
    assert [token.text for token in doc if "Role" in token._.misc] == ["sailor"]


def test_trees_go_to_nltk_and_back():
    corpus = lg.read(EXAMPLES / "dev.mrg")
    trees = lg.to_nltk(corpus)
    assert trees[0].label() == "S"
    assert lg.to_nltk(lg.from_nltk(trees)) == trees
    traces = "T -[type=antecedent]-> A"
    assert len(lg.from_nltk(trees).query(traces)) == len(corpus.query(traces)) > 0


def test_trees_of_chunkers_and_grammars():
    tree = Tree("S", [Tree("NP", [("(", "("), ("10\xa0km", "CD")]), "in", Tree("N", ["all"])])
    assert [m["W"].form for m in lg.from_nltk(tree).query("W[type=word]")][:2] == ["(", "10\xa0km"]
    assert lg.to_nltk(lg.from_nltk(tree))[0].pos()[1:3] == [("10\xa0km", "CD"), ("in", "X")]
    with pytest.raises(lg.CorpusError, match="white space"):
        lg.from_nltk(Tree("NNP", ["New York"]))


@pytest.mark.parametrize(("library", "call"), [("spacy", lg.to_spacy), ("nltk", lg.to_nltk)])
def test_a_missing_library_says_how_to_get_it(monkeypatch, library, call):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(lg.LogicGraphError, match=f"pip install {library}"):
        call(EXAMPLES / "dev.mrg")
