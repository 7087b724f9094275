"""The task that finds entities and their relations, and stand-off files that are made anew."""

import shutil

import pytest

import logicgraph as lg
from logicgraph.formats.standoff.making import unannotated
from tests.support.paths import ROOT

TRAIN, DEV = (ROOT / "examples" / "bio" / name for name in ("train", "dev"))
TASK = lg.parse_rules('import "tasks/relations-text.lg".')
TEXT = (DEV / "membranes.txt").read_text()


@pytest.fixture(scope="module")
def model():
    return lg.learn(TRAIN, TASK)


def files_of(corpus, folder):
    corpus.write(folder)
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_the_gold_entities_leave_no_trace_in_the_trees(model, tmp_path):
    folder = shutil.copytree(DEV, tmp_path / "gold")
    # The reader gives this entity, which is no constituent, a phrase of its own.
    stop = len(" ".join(TEXT.split()[:3]))
    start = TEXT.index(" ") + 1
    (folder / "membranes.ann").write_text(f"T1\tOdd {start} {stop}\t{TEXT[start:stop]}\n")
    phrases = "X[type=phrase]"
    result, of_parses = model.apply(folder), model.apply(DEV / "membranes.ptb")
    assert len(result.query(phrases)) == len(lg.read(DEV / "membranes.ptb").query(phrases))
    assert len(result.query(phrases)) != len(lg.read(folder).query(phrases))
    assert files_of(result, tmp_path / "a") == files_of(of_parses, tmp_path / "b")


def test_parses_without_their_text_get_one_and_are_scored_by_their_letters(model, tmp_path):
    parses = shutil.copy(DEV / "membranes.ptb", tmp_path)
    assert files_of(model.apply(parses), tmp_path / "out")["membranes.txt"] != TEXT
    scores = lg.evaluate(DEV, tmp_path / "out", TASK)
    assert [score.f1 for score in scores.values()] == [100, 100]


def test_an_entity_with_another_type_or_end_spoils_its_relations(tmp_path):
    def scores(name, entity):
        (folder := tmp_path / name).mkdir()
        (folder / "a.txt").write_text("big cats purr")
        (folder / "a.ptb").write_text("(S (NP (JJ big) (NNS cats)) (VBP purr))")
        (folder / "a.ann").write_text(f"T1\t{entity}\nT2\tB 9 13\tpurr\nR1\tR Arg1:T1 Arg2:T2\n")
        return [score.f1 for score in lg.evaluate(tmp_path / "gold", folder, TASK).values()]

    assert scores("gold", "A 0 8\tbig cats") == [100, 100]
    assert scores("type", "C 0 8\tbig cats") == scores("end", "A 4 8\tcats") == [50, 0]


def test_a_line_break_is_no_gap_in_an_entity(save):
    save("a.txt", "big\ncats purr")
    save("a.ptb", "(S (NP (JJ big) (NNS cats)) (VBP purr))")
    entities = save("a.ann", "T1\tA 0 3;4 8\tbig cats\nT2\tB 0 3;9 13\tbig purr\n")
    texts = lg.read(entities).query("A[type=entity]").to_polars("text(A)")["text(A)"]
    assert sorted(texts) == ["big cats", "big … purr"]


def test_documents_of_one_name_keep_their_subfolders_and_their_parses(model, tmp_path):
    texts = {"a": "LamB binds\n", "b": " OmpF  folds\n"}
    for folder, text in texts.items():
        (parses := tmp_path / "parses" / folder).mkdir(parents=True)
        (parses / "x.txt").write_text(text)
        (parses / "x.ptb").write_text("(S (NP (NN {})) (VP (VBZ {})))".format(*text.split()))
    model.apply(tmp_path / "parses").write(out := tmp_path / "out")
    assert {folder: (out / folder / "x.txt").read_text() for folder in texts} == texts
    backwards = [tmp_path / "parses" / folder / "x.ptb" for folder in "ba"]
    words = model.apply(out, input=backwards).query("W[type=word]")
    assert [match["W"]["form"] for match in words] == ["LamB", "binds", "OmpF", "folds"]
    with pytest.raises(lg.CorpusError, match="several parses with this document's name"):
        model.apply(shutil.copytree(out / "a", tmp_path / "c"), input=backwards)


def test_a_document_needs_a_parse_of_its_name(model):
    with pytest.raises(lg.CorpusError, match=r"membranes\.txt:1: the input has no parse of this"):
        model.apply(DEV, input=TRAIN / "porins.ptb")


def test_each_document_of_a_file_gets_files_of_its_own(save, tmp_path):
    sentence = "1\tOmpF\t_\t_\tNN\t_\t_\t_\t_\t_\n\n"
    text = f"# newdoc id = ../a\n{sentence}# newdoc\n{sentence}# newdoc\n{sentence}"
    documents = lg.Corpus(map(unannotated, lg.read(save("x.conllu", text)).shards))
    written = files_of(documents, tmp_path / "out")
    assert sorted(name for name in written if name.endswith(".txt")) == [
        "_._a.txt",
        "x-4.txt",
        "x-7.txt",
    ]


@pytest.mark.filterwarnings("ignore::logicgraph.AnnotationWarning")
def test_the_component_may_run_twice(model, tmp_path):
    spacy = pytest.importorskip("spacy")
    model.save(tmp_path / "model")
    nlp = spacy.blank("en")
    component = nlp.add_pipe("logicgraph", config={"model": str(tmp_path / "model")})

    def found(doc):
        return [(span.text, span.label_) for span in (*doc.ents, *doc.spans.get("entity", ()))]

    doc = component(lg.to_spacy(DEV / "membranes.ptb", nlp.vocab)[0])
    once, relations = found(doc), len(doc._.edges)
    assert once
    assert (found(component(doc)), len(doc._.edges)) == (once, relations)


def test_plain_rules_cannot_find_entities():
    with pytest.raises(lg.ModelError, match="would see the phrases"):
        lg.learn(TRAIN, TASK, preset="plain")
