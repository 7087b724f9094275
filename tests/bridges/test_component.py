"""The spaCy component among other components, and in several processes."""

import subprocess
import sys

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span, SpanGroup, Token

import logicgraph as lg
from logicgraph.bridges.from_docs import sentences_in
from tests.support.paths import EXAMPLES

DELETE = "rule r: X[form=very] => delete X."
SIZE = 'rule s: X[form=big] => X.misc.Size = "L", add S[type=size] -[type=trigger]-> X.'
IN_PROCESSES = """
import spacy, sys
nlp = spacy.blank("en")
nlp.add_pipe("logicgraph", config={"rules": sys.argv[1]})
if sys.argv[2] == "called":
    nlp("An earlier call")
texts = [(f"a very big {n}", n) for n in range(6)]
for doc, n in nlp.pipe(texts, as_tuples=True, n_process=2, batch_size=2):
    print(doc.text, n, doc[1]._.misc, doc.spans["size"][0]._.edges[0].target)
"""


@pytest.fixture
def pipeline(save):
    def make(*rules):
        nlp = spacy.blank("en")
        for number, text in enumerate(rules):
            config = {"rules": str(save(f"{number}.lg", text))}
            nlp.add_pipe("logicgraph", str(number), config=config)
        return nlp

    return make


@pytest.fixture
def extensions():
    for kind in Doc, Span, Token:
        kind.set_extension("note", default=None)
    yield
    for kind in Doc, Span, Token:
        kind.remove_extension("note")


def in_processes(rules, state):
    command = [sys.executable, "-c", IN_PROCESSES, rules, state]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("state", ["called", "fresh"])
def test_it_runs_in_several_processes(save, state):
    expected = [f"a big {n} {n} {{'Size': 'L'}} big" for n in range(6)]
    rules = save("a.lg", DELETE + SIZE)
    assert in_processes(rules, state).stdout.splitlines() == expected


def test_an_error_in_a_worker_is_told(save):
    rules = save("a.lg", 'rule r: X[form=big] => X.misc.Size = "a|b".')
    assert "RewriteError" in in_processes(rules, "called").stderr


def test_contexts_stay_with_their_texts(pipeline):
    texts = [("a very big dog", 1), ("", 2), ("a dog", 3)]
    found = [(doc.text, n) for doc, n in pipeline(DELETE).pipe(texts, as_tuples=True)]
    assert found == [("a big dog", 1), ("", 2), ("a dog", 3)]


def test_a_new_doc_has_what_earlier_components_found(pipeline, extensions):
    nlp = pipeline(DELETE)
    doc = nlp.make_doc("A very big dog saw New York")
    doc.cats, doc.user_data["source"], doc._.note = {"pets": 0.5}, "web", [doc[5:7]]
    doc[1]._.note, doc[3]._.note, doc[1:4]._.note, doc[4].norm_ = "gone", doc[4], "phrase", "see"
    doc.ents = [Span(doc, 5, 7, "GPE", kb_id="Q60", span_id="nyc")]
    spans = [Span(doc, 1, 2, "ADV"), Span(doc, 0, 4, "NP")]
    doc.spans["sc"] = SpanGroup(doc, attrs={"scores": np.array([0.25, 0.75])}, spans=spans)
    doc.tensor = np.arange(7, dtype="f").reshape(7, 1)
    new = nlp(doc)
    assert new.text == "A big dog saw New York"
    assert (new.cats, new.user_data["source"], new[3].norm_) == ({"pets": 0.5}, "web", "see")
    assert (new._.note, new[1:3]._.note) == ([new[4:6]], "phrase")
    assert [token._.note and token._.note.i for token in new] == [None, None, 3, None, None, None]
    assert [(e.text, e.kb_id_, e.id_) for e in new.ents] == [("New York", "Q60", "nyc")]
    assert [(span.text, span.label_) for span in new.spans["sc"]] == [("A big dog", "NP")]
    assert new.spans["sc"].attrs["scores"].tolist() == [0.75]
    assert new.tensor.ravel().tolist() == [0, 2, 3, 4, 5, 6]


def test_annotation_follows_a_word_that_is_respelt_past_a_new_one(pipeline, extensions):
    nlp = pipeline("rule r: X[form=u] => X.form = you, add N[form=dear] before X.")
    doc = Doc(nlp.vocab, ["Hi", ".", "See", "u"], sent_starts=[True, False, True, False])
    doc[3]._.note, doc.tensor = "short", np.ones((4, 1), "f")
    new = nlp(doc)
    assert [sentence.text for sentence in new.sents] == ["Hi .", "See dear you"]
    assert [token._.note for token in new] == [None, None, None, None, "short"]
    assert new.tensor.ravel().tolist() == [1, 1, 1, 0, 1]


def test_an_entity_keeps_its_link_when_another_is_added(pipeline):
    nlp = pipeline('rule r: X[form=Rex] => X.misc.NE = "B-DOG".')
    doc = nlp.make_doc("Rex saw Paris")
    doc.ents = [Span(doc, 2, 3, "GPE", kb_id="Q90")]
    assert [(e.label_, e.kb_id_) for e in nlp(doc).ents] == [("DOG", ""), ("GPE", "Q90")]


def test_an_entity_may_cross_the_end_of_a_sentence(pipeline):
    nlp = pipeline(DELETE)
    given = {"sent_starts": [True, False, True], "ents": ["O", "B-ORG", "I-ORG"]}
    doc = nlp(Doc(nlp.vocab, ["very", "Yahoo!", "News"], **given))
    assert [entity.text for entity in doc.ents] == ["Yahoo! News"]


def test_a_misc_that_is_not_ours_is_refused(pipeline):
    nlp = pipeline(DELETE)
    doc = nlp.make_doc("a dog")
    doc[1]._.misc = "furry"
    with pytest.raises(lg.CorpusError, match='"dog" must be a dict'):
        nlp(doc)


def test_a_second_component_sees_and_keeps_the_results_of_the_first(pipeline):
    nlp = pipeline(
        "rule a: A[form=a], D[form=dog] => D.misc.Kind = pet, add D -[det, type=enhanced]-> A.",
        DELETE,
        "rule c: D[misc.Kind=pet] -[det, type=enhanced]-> A => A.misc.Seen = yes.",
    )
    doc = nlp("a very big dog")
    assert [token._.misc for token in doc] == [{"Seen": "yes"}, {}, {"Kind": "pet"}]
    assert doc[0]._.edges == [(2, "det", "enhanced")]


def test_misc_and_enhanced_edges_come_back_from_docs():
    text = "1\tWe\t_\t_\t_\t_\t2\tnsubj\t2:nsubj\tA=b\n2\tgo\t_\t_\t_\t_\t0\troot\t0:root\t_\n\n"
    assert lg.from_spacy(lg.to_spacy(lg.parse(text))).to_text().endswith(text)


def lines(*rows):
    return "".join(f"{id}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for id, form, misc in rows)


@pytest.mark.parametrize(
    ("token", "first", "second", "expected"),
    [("don't", "do", "n't", "don't!"), ("du", "de", "le", "du!")],
)
def test_the_words_of_a_multiword_token_are_spaced_as_it_is(token, first, second, expected):
    rows = ("1-2", token, "SpaceAfter=No"), (1, first, "_"), (2, second, "_"), (3, "!", "_")
    assert lg.to_spacy(lg.parse(lines(*rows)))[0].text == expected


DU = lines((1, "x", "_"), ("2-3", "du", "_"), (2, "de", "_"), (3, "le", "_"), (4, "pain", "_"))


def test_words_share_the_letters_of_their_token_and_come_back():
    [doc] = lg.to_spacy(lg.parse(DU))
    assert [(t.text, t.norm_, t._.word) for t in doc[1:3]] == [
        ("d", "de", (0, "de")),
        ("u", "le", (1, "le")),
    ]
    restored = Doc(doc.vocab).from_bytes(doc.to_bytes())
    assert lg.from_spacy(restored).to_text().endswith(f"# text = x du pain\n{DU}\n")


@pytest.mark.parametrize(
    ("rule", "text", "norms"),
    [
        ("X[form=le] => X.lemma = le", "x du pain", "x de le pain"),
        ("X[form=x] => delete X", "du pain", "de le pain"),
        ("T[type=token] => delete T", "x de le pain", "x de le pain"),
    ],
)
def test_the_component_sees_the_words_of_a_token(pipeline, rule, text, norms):
    nlp = pipeline(f"rule r: {rule}.")
    doc = nlp(lg.to_spacy(lg.parse(DU), nlp.vocab)[0])
    assert (doc.text, [token.norm_ for token in doc]) == (text, norms.split())
    assert ("lemma" in rule) == (doc[2].lemma_ == "le")


def test_without_other_signs_the_text_tells_the_spaces():
    words = lines((1, "I", "_"), (2, "do", "_"), (3, "n't", "_"))
    assert lg.to_spacy(lg.parse(f"# text = I don't\n{words}"))[0].text == "I don't"


@pytest.mark.parametrize("first", [lines(("1-2", "à", "_")), "# text = other\n"])
def test_a_text_that_the_words_cannot_spell_is_told(first):
    with pytest.warns(lg.ConversionWarning, match="their Doc has another: 1, the first at <text>"):
        [doc] = lg.to_spacy(lg.parse(first + lines((1, "a", "_"), (2, "a", "_"))))
    assert doc.text == "a a"


def test_each_doc_of_a_french_treebank_has_its_text(shared_data):
    corpus = lg.read(shared_data / "sud-fr-gsd/test.ud.conllu")
    docs = lg.to_spacy(corpus)
    assert [doc.text for doc in docs] == corpus.shards[0].meta["text"].to_list()
    back = lg.from_spacy(docs)
    for pattern in "X[]", "X[type=token]":
        assert back.query(pattern).group_by("X").equals(corpus.query(pattern).group_by("X"))


@pytest.mark.parametrize("parse", [{}, {"heads": [0, 0, 0], "deps": ["ROOT", "dep", "dep"]}])
def test_rules_split_and_discard_sentences(pipeline, parse):
    nlp = pipeline("rule s: X[form=cut] => split before X. rule d: X[form=drop] => discard X.")
    texts = "a cut b", "drop it all", "c d e", "f cut drop", "drop cut g"
    docs = nlp.pipe(Doc(nlp.vocab, text.split(), **parse) for text in texts)
    found = [[sentence.text for sentence in sentences_in(doc)] for doc in docs]
    assert found == [["a", "cut b"], [], ["c d e"], ["f"], ["cut g"]]
    assert nlp("drop").text == ""


@pytest.mark.parametrize("format", ["conllu", "jsonl"])
def test_each_doc_has_the_text_of_its_sentence(format):
    corpus = lg.read(EXAMPLES / "train.conllu")
    docs = lg.to_spacy(lg.parse(corpus.to_text(format), format))
    texts = [text for shard in corpus.shards for text in shard.meta["text"]]
    assert [doc.text for doc in docs] == texts


def test_punctuation_keeps_its_side_when_a_word_goes(pipeline):
    texts = ["a very, good", "a (very big) dog", 'a "big very" dog', "a very (big)", "a very."]
    expected = ["a, good", "a (big) dog", 'a "big" dog', "a (big)", "a."]
    assert [doc.text for doc in pipeline(DELETE).pipe(texts)] == expected
    assert pipeline('rule r: X[form=","] => delete X.')("good, old").text == "good old"


def test_a_text_or_a_sentence_may_lose_all_its_words(pipeline):
    nlp = pipeline(DELETE)
    found = nlp.pipe([("a dog", 1), ("very", 2), ("a very big dog", 3)], as_tuples=True)
    assert [(doc.text, n) for doc, n in found] == [("a dog", 1), ("", 2), ("a big dog", 3)]
    assert nlp("very").text == ""
    doc = Doc(nlp.vocab, ["Hi", "very", "Bye"], heads=[0, 1, 2], deps=["ROOT"] * 3)
    assert [sentence.text for sentence in nlp(doc).sents] == ["Hi", "Bye"]
