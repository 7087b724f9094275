import json

import pytest

import logicgraph as lg
from logicgraph.errors import JoinWarning
from tests.support.corpora import conllu
from tests.support.paths import EXAMPLES

TASK = """
input { rule forget: W[upos=*] => unset W.upos. }
rule tag trained: W[] => W.upos = ?.
classifier tag: linear[cost=10].
metric tags(W, W.upos) :- W[].
"""


def document(number, header="# newdoc\n"):
    """Its tags occur nowhere else, so only a model that has seen it can get them right."""
    words = conllu(f"1 a{number} _ A{number}\n2 b{number} _ B{number}")
    return f"{header}# note = kept\n{words * 4}"


def validated(corpus, **options):
    output = lg.cross_validate(corpus, lg.parse_rules(TASK), folds=3, **options)
    return output, lg.evaluate(corpus, output, lg.parse_rules(TASK))["tags"]


@pytest.mark.parametrize("header", ["# newdoc\n", "# newdoc id = d\n"])
def test_no_model_sees_the_document_that_it_judges(header):
    output, score = validated(lg.parse("".join(document(number, header) for number in range(6))))
    assert (score.correct, score.system) == (0, 48)
    assert output.to_text().count(f"{header}# note = kept\n") == 6


def test_a_file_is_a_document(save):
    files = [save(f"{number}.conllu", document(number, "")) for number in range(4)]
    assert validated(lg.read(files))[1].correct == 0


def test_without_documents_it_goes_by_sentence_and_says_so():
    with pytest.warns(lg.AnnotationWarning, match="marks no documents"):
        _, score = validated(lg.parse(document(0, "") * 3))
    assert score.f1 == 100


def test_too_few_documents_are_an_error():
    with pytest.raises(lg.ModelError, match="3 folds need as many documents, and the corpus has 2"):
        validated(lg.parse(document(0) + document(1)))


@pytest.mark.filterwarnings("ignore::logicgraph.AnnotationWarning")
@pytest.mark.parametrize("preset", ["default", "plain"])
def test_each_sentence_is_as_its_own_model_gives_it(preset):
    sentences = (EXAMPLES / "train.conllu").read_text().strip().split("\n\n")[:30]
    halves = [lg.parse("\n\n".join(half) + "\n\n") for half in (sentences[:15], sentences[15:])]
    models = [lg.learn(half, "ud-enhance", preset=preset) for half in halves]
    wanted = "".join(models[1 - n].apply(halves[n]).to_text() for n in (0, 1))
    whole = lg.parse("".join(half.to_text() for half in halves))
    assert lg.cross_validate(whole, "ud-enhance", folds=2, preset=preset).to_text() == wanted


@pytest.mark.parametrize("preset", ["default", "plain"])
def test_an_input_is_split_with_the_gold(preset):
    text = "".join(document(0) for _ in range(3))
    source = lg.parse(text.replace("# note = kept", "# note = source"))
    output, score = validated(lg.parse(text), input=source, preset=preset)
    assert score.f1 == 100
    assert output.to_text() == source.to_text()


@pytest.mark.parametrize("count", [1, 4])
def test_an_input_of_another_length_is_refused_before_any_learning(count):
    begun = []
    with pytest.raises(lg.CorpusError, match="one ends after"):
        validated(
            lg.parse(document(0) * 3), input=lg.parse(document(0) * count), on_fold=begun.append
        )
    assert not begun


def test_the_command_prints_scores_and_writes_what_eval_compares(run, tmp_path):
    gold, scores = EXAMPLES / "bio" / "train", {}
    for task in "relations", "relations-pairs":
        result = run(
            "cross-validate", gold, "--task", task, "--folds", 2, "--json", "-o", tmp_path / task
        )
        scores[task] = json.loads(result.out)["relations"]["f1"]
    against = "--against", tmp_path / "relations-pairs"
    result = run("eval", gold, tmp_path / "relations", *against, "--task", "relations", "--json")
    row = json.loads(result.out)["relations"]
    assert (row["f1"], row["other_f1"]) == tuple(scores.values())


def test_the_command_does_not_write_over_the_gold(run, save):
    gold = save("gold.conllu", document(0) + document(1))
    status, _, message = run("cross-validate", gold, "--task", save("t.lg", TASK), "-o", gold)
    assert (status, gold.read_text()) == (1, document(0) + document(1))
    assert "would replace" in message


def test_the_result_is_not_written_over_the_gold(save):
    gold = save("gold.conllu", document(0) + document(1) + document(2))
    with pytest.raises(lg.FileError, match="would replace the corpus"):
        validated(gold)[0].write(gold)


@pytest.mark.parametrize("preset", ["default", "plain"])
def test_an_input_pairs_up_by_sent_id(preset):
    def sentence(document, number):
        return conllu(f"# sent_id = {document}{number}\n1 w{document} _ {document}\n2 the _ DET")

    names = [(document, number) for document in "ABC" for number in range(4)]
    gold = "".join("# newdoc\n" * (not n) + sentence(name, n) for name, n in names)
    shuffled = [("D", 0), *sorted(names[1:], key=lambda name: -name[1])]
    source = lg.parse("".join(sentence(*name) for name in shuffled))
    with pytest.warns(JoinWarning):
        output, _ = validated(lg.parse(gold), input=source, preset=preset)
    rows = [line.split("\t") for line in output.to_text().splitlines() if "\t" in line]
    assert [row[1] for row in rows[::2]] == [f"w{name}" for name, _ in shuffled]
    assert not [row for row in rows[::2] if row[1] == f"w{row[3]}"]
    assert {row[3] for row in rows[1::2]} == {"DET"}


@pytest.mark.filterwarnings("ignore::logicgraph.AnnotationWarning")
def test_plain_rules_give_the_roles_of_parses_back_to_the_gold():
    task = lg.parse_rules("""
        about role.
        input { rule forget: E: _ -[type=role]-> _ => delete E. }
        rule agent trained: P -[type=target]-> V, V -[nsubj]-> S => add P -[ARG0, type=role]-> S.
        at most one E per P: E: P -[type=role]-> _.
        metric roles(V, E.label, S) :- P -[type=target]-> V, E: P -[type=role]-> S.""")
    gold, parses = EXAMPLES / "roles/train.gold_conll", EXAMPLES / "roles/train.conllu"
    output = lg.cross_validate(gold, task, folds=2, input=parses, preset="plain")
    assert "\t(TOP(S(NP*\t" in output.to_text()  # the trees of the gold
    score = lg.evaluate(gold, output, "propbank")["arguments"]
    assert (score.correct, score.system) == (10, 20)
