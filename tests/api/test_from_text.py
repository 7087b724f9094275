"""Models that are given only a parser's output, and find predicates and their roles."""

import re
import warnings
from functools import cache
from xml.etree import ElementTree

import pytest

import logicgraph as lg
from logicgraph.errors import AnnotationWarning, JoinWarning
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples" / "roles"
TRAIN, DEV = (EXAMPLES / f"{name}.gold_conll" for name in ("train", "dev"))
TRAIN_PARSES, DEV_PARSES = (EXAMPLES / f"{name}.conllu" for name in ("train", "dev"))
TRAIN_FRAMES, DEV_FRAMES = (EXAMPLES / "frames" / f"{name}.xml" for name in ("train", "dev"))
FINDER = """
    about predicate, role.
    import "roles/basics.lg".
    input {
        rule clear: P[type=predicate] => delete P.
        rule offer: W[xpos=/^VB/] => add P[type=predicate, lemma="{W.form}"] -[type=target]-> W.
    }
    rule sense trained: P[type=predicate] => P.SENSE = ?.
    rule subject: P -[type=target]-> V, A < V, A[type=word] => add P -[ARG0, type=role]-> A.
    rule drop: P[type=predicate, !SENSE] => delete P.
    metric senses(W, P.SENSE) :- P -[type=target]-> W.
    metric roles(W, A) :- P -[type=target]-> W, P -[type=role]-> A, W ?= A.
"""
pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.ConversionWarning")
FOUND = "P -[type=target]-> W"


@cache
def task_for(sense):
    return lg.parse_rules(FINDER.replace("SENSE", sense))


@cache
def finder(sense):
    gold = TRAIN if sense == "roleset" else TRAIN_FRAMES
    return lg.learn(gold, task_for(sense), input=TRAIN_PARSES)


@cache
def on_parses(sense):
    return finder(sense).apply(DEV_PARSES)


def predicates(corpus, sense="roleset"):
    return corpus.query(FOUND).group_by("W.form", f"P.{sense}", "P.lemma").rows()


def rewritten(corpus, rules):
    return corpus.rewrite(lg.parse_rules(rules))


@pytest.mark.parametrize("format", ["columns", "propbank", "framenet"])
def test_found_predicates_take_the_place_of_the_corpus_s_own(format, tmp_path):
    sense, dev = ("frame", DEV_FRAMES) if format == "framenet" else ("roleset", DEV)
    lg.read(dev).write(f"{tmp_path}/gold/", format)
    gold = lg.read(tmp_path / "gold")
    bare = rewritten(gold, "rule r: P[type=predicate] => delete P.")
    for name, corpus in ("seen", gold), ("blind", bare):
        finder(sense).apply(corpus, input=DEV_PARSES).write(f"{tmp_path}/{name}/")
    seen, blind = lg.read(tmp_path / "seen"), lg.read(tmp_path / "blind")
    assert predicates(seen, sense) == predicates(blind, sense) != []
    assert predicates(seen, sense) == predicates(on_parses(sense), sense)
    assert len(seen.query("E: _ -[type=role]-> _")) == len(seen.query(FOUND))


def test_a_sentence_without_a_parse_keeps_no_gold_predicate():
    gold, parses = lg.read(TRAIN), lg.read(TRAIN_PARSES)
    with pytest.warns(JoinWarning, match="no parse"):
        result = finder("roleset").apply(gold, input=parses[1:])
    assert predicates(gold[:1]) != predicates(result[:1]) == []


def test_a_predicate_lands_on_the_word_that_has_its_letters(save):
    words = ["They", "quickly", "-", "bought", "-", "sold", "it"]
    tags = ["VBD" if form in ("bought", "sold") else "X" for form in words]
    lines = [f"{n + 1}\t{words[n]}\t_\t_\t{tags[n]}\t_\t{n}\tdep\t_\t_\n" for n in range(7)]
    corpus = "d 0 0 They X (S* - -\nd 0 1 quickly-bought-sold X * - -\nd 0 2 it X *) - -\n"
    with warnings.catch_warnings(action="ignore"):
        result = finder("roleset").apply(
            save("a.gold_conll", corpus), input=save("a.conllu", "".join(lines) + "\n")
        )
    assert [row[:3:2] for row in predicates(result)] == [("quickly-bought-sold", "bought")]


def test_given_targets_keep_their_annotation_sets_and_get_new_frames():
    task = """
        about predicate.
        input { rule clear: P[type=predicate] => unset P.frame. }
        rule frame trained: P[type=predicate] => P.frame = ?.
        metric frames(W, P.frame) :- P -[type=target]-> W.
    """
    model = lg.learn(TRAIN_FRAMES, lg.parse_rules(task), input=TRAIN_PARSES)
    wrong = rewritten(lg.read(DEV_FRAMES), "rule r: P[type=predicate] => P.frame = wrong.")
    result = model.apply(wrong, input=DEV_PARSES)
    assert "wrong" not in result.to_text()
    elements = "E: _ -[type=role]-> _"
    assert len(result.query(elements)) == len(wrong.query(elements)) > 0


@pytest.mark.parametrize(
    ("sense", "name", "options", "format"),
    [
        ("roleset", "out", (), "columns"),
        ("roleset", "out.conllu", (), "up"),
        ("roleset", "out", ("--to", "jsonl"), "jsonl"),
        ("frame", "out", (), "framenet"),
    ],
)
def test_parses_alone_give_a_format_that_holds_the_roles(
    run, tmp_path, sense, name, options, format
):
    finder(sense).save(tmp_path / "model")
    assert run("apply", tmp_path / "model", DEV_PARSES, "-o", tmp_path / name, *options).status == 0
    written = lg.read(tmp_path / name)
    assert [shard.layout.format for shard in written.shards] == [format]
    assert len(written.query("E: _ -[type=role]-> _")) == len(written.query(FOUND)) == 9


def test_a_format_without_predicates_is_refused(tmp_path):
    found = on_parses("frame")
    with pytest.raises(lg.FileError, match="conllu can hold no predicate that the model has found"):
        found.write(tmp_path / "out.conllu")
    rewritten(found, "rule r: _ -[type=target]-> W => W.misc.Target = yes.").to_text("conllu")


def test_frames_are_found_on_the_trees_of_a_corpus_with_rolesets():
    parses = lg.parse(on_parses("roleset").to_text("up"))
    assert finder("frame").apply(parses).to_text().count("frameName=") == 9


def test_the_stretches_of_a_file_become_one_document(tmp_path):
    parses = lg.read(DEV_PARSES)
    whole, in_two = on_parses("frame"), finder("frame").apply(parses[:2] + parses[2:])
    in_two.write(tmp_path / "out")
    assert in_two.to_text() == whole.to_text() == (tmp_path / "out" / "dev.xml").read_text()


def test_any_word_can_stand_in_a_full_text(save):
    forms = ["<a&b>", "New York", "sent", "\x01"]
    lines = [f"{n + 1}\t{form}\t_\t_\tVBD\t_\t{n}\tdep\t_\t_\n" for n, form in enumerate(forms)]
    with warnings.catch_warnings(action="ignore"):
        result = finder("frame").apply(
            save("a.conllu", '# sent_id = "1"\n' + "".join(lines) + "\n")
        )
        with pytest.raises(lg.LogicGraphError, match="a lemma holds a control character"):
            result.to_text()
        (shard,) = lg.parse(
            rewritten(result, "rule r: P[type=predicate] => unset P.lemma.").to_text()
        ).shards
    assert (shard.text(0), shard.comment("sent_id")[0]) == ("<a&b> New_York sent _", '"1"')


def test_a_result_is_scored_on_the_words_of_the_gold(save):
    gold = "d 0 0 Jo-Ann NNP (S* - - (ARG0*)\nd 0 1 re-sent VBD *) send send.01 (V*)\n"
    rows = [("Jo", "- - (ARG0*"), ("-", "- - *"), ("Ann", "- - *)"), ("re-", "- - *")]
    rows.append(("sent", "send send.01 (V*)"))
    system = "".join(f"x 7 {n} {form} X * {rest}\n" for n, (form, rest) in enumerate(rows))
    files = save("gold.gold_conll", gold), save("system.gold_conll", system)
    assert [score.f1 for score in lg.evaluate(*files, task_for("roleset")).values()] == [100, 100]


def test_the_other_kind_of_parse_is_refused(save, tmp_path):
    trees = lg.read(save("a.mrg", lg.read(DEV).to_text("penn")), stream=True)
    with pytest.raises(lg.ModelError, match="dependency trees, and the corpus has phrase trees"):
        finder("roleset").apply(trees).write(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_docs_are_taken_as_a_corpus():
    docs = lg.to_spacy(DEV_PARSES, pytest.importorskip("spacy").blank("en").vocab)
    model = finder("roleset")
    assert predicates(model.apply(iter(docs))) == predicates(model.apply(lg.from_spacy(docs)))
    assert predicates(model.apply(docs[0])) == [("sent", "send.01", "sent", 1)]


def test_predicates_come_into_docs(tmp_path):
    spacy = pytest.importorskip("spacy")
    finder("roleset").save(tmp_path / "model")
    nlp = spacy.blank("en")
    nlp.add_pipe("logicgraph", config={"model": str(tmp_path / "model")})
    doc = nlp(lg.to_spacy(DEV_PARSES, nlp.vocab)[0])
    (predicate,) = doc.spans["predicate"]
    assert (predicate.text, predicate._.attributes["roleset"]) == ("sent", "send.01")
    assert [edge.target.text for edge in predicate._.edges if edge.type == "role"] == ["miller"]


def test_a_sentence_that_the_metric_does_not_score_is_not_learned_from():
    text = FINDER.replace("SENSE", "frame").replace(
        "]-> W.\n    metric", "]-> W, SCORED.\n    metric"
    )
    task = lg.parse_rules(text.replace("SCORED", "W.gold.layers has predicate"))
    whole = lg.read(TRAIN_FRAMES)
    gold = rewritten(whole[:1], "rule r: P[type=predicate] => delete P.") + whole[1:]
    with pytest.warns(AnnotationWarning, match="1 sentences lack the annotation and are left out"):
        lg.learn(gold, task, input=TRAIN_PARSES)


@pytest.mark.parametrize(("output", "format"), [("empty.xml", None), ("./", "framenet")])
def test_a_full_text_without_sentences_is_still_xml(save, tmp_path, output, format):
    result = finder("frame").apply(save("empty.conllu", ""))
    result.write(f"{tmp_path}/{output}", format)
    text = (tmp_path / "empty.xml").read_text()
    assert ElementTree.fromstring(text).tag.endswith("fullTextAnnotation")
    assert text == result.to_text("framenet")
    assert len(lg.read(tmp_path / "empty.xml")) == 0


@pytest.mark.parametrize("is_new", [True, False])
def test_new_annotation_sets_are_numbered_and_marked_as_automatic(is_new):
    found = on_parses("frame") if is_new else finder("frame").apply(DEV_FRAMES, input=DEV_PARSES)
    text = found.to_text()
    sets = ElementTree.fromstring(text).findall(".//{*}annotationSet[@frameName]")
    assert {frame.get("status") for frame in sets} == {"AUTO_APP"}
    assert len({int(frame.get("ID")) for frame in sets}) == len(sets) == 9
    assert not re.search(r"\n\s*\n", text)


def test_a_predicate_is_shown_by_its_words(run):
    table = run("query", "P[type=predicate]", DEV, "--format", "tsv").out
    header, first, *_ = (line.split("\t") for line in table.splitlines())
    assert first[header.index("P")] == "sent"


def test_the_ends_of_a_role_slice_its_sentence():
    vocab = pytest.importorskip("spacy").blank("en").vocab
    rule = "rule r: E: _ -[type=role]-> _ => E.start = 0, E.end = 2."
    (doc,) = lg.to_spacy(rewritten(on_parses("roleset")[:1], rule), vocab)
    (ends,) = (edge.attributes for edge in doc._.edges if edge.type == "role")
    assert doc[ends["start"] : ends["end"]].text == "The miller"
