"""The tasks that find predicates, rolesets, targets and frames."""

from functools import cache

import pytest

import logicgraph as lg
from logicgraph.language.rules import trained_in
from logicgraph.rewriting.rewriter import Rewriter
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples" / "roles"
TRAIN_FRAMES, DEV_FRAMES = (EXAMPLES / "frames" / f"{name}.xml" for name in ("train", "dev"))
TRAIN_PARSES, DEV_PARSES = (EXAMPLES / f"{name}.conllu" for name in ("train", "dev"))
ANSWERS = ("lemma", "roleset", "frame", "sense")
TARGETS = "P -[type=target]-> W"
pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.ConversionWarning")


def clause(verb, roleset, particle="", noun="it", event="-"):
    """PropBank's columns for `We VERB NOUN PARTICLE`, without arguments."""
    rows = [
        ["We", "PRP", "(TOP(S(NP*)", "-", "*", "*"],
        [verb, "VBD", "(VP*", roleset, "(V*)", "*"],
        [noun, "NN", "(NP*)" if particle else "(NP*))))", event, "*", "(V*)"],
        *([[particle, "RP", "(PRT*))))", "-", "*", "*"]] if particle else []),
    ]
    lines = (
        ["doc", "0", str(n), *row[:3], row[3].split(".")[0], *row[3 : 5 + (event != "-")]]
        for n, row in enumerate(rows)
    )
    return "".join("\t".join(line) + "\n" for line in lines) + "\n"


@cache
def shipped(file):
    return lg.parse_rules(f'import "{file}.lg".')


def rewritten(corpus, rules):
    return corpus.rewrite(lg.parse_rules(rules))


@pytest.fixture(scope="module")
def finder():
    clauses = [
        *(clause(f"{verb}ed", f"{verb}.01") for verb in ("greet", "paint", "visit", "lift")),
        clause("sold", "sell.01"),
        clause("kept", "keep.01"),
        clause("took", "take.01"),
        clause("took", "take_off.03", "off"),
        clause("made", "make.01"),
        clause("made", "make.LV", noun="decision", event="decide.01"),
        clause("liked", "like.02", noun="sight", event="see.01"),
    ]
    return lg.learn(lg.parse("".join(clauses * 4), "columns"), shipped("predicates/rolesets"))


def test_rolesets_follow_from_training_and_from_spelling(finder):
    text = [
        clause("tweeted", "tweet.01"),
        clause("bought", "buy.01"),
        clause("took", "take.01", noun="sight", event="see.01"),
        clause("took", "take_off.03", "off"),
        clause("made", "make.LV", noun="decision", event="decide.01"),
    ]
    gold = lg.parse("".join(text), "columns")
    found = finder.apply(gold)
    assert lg.evaluate(gold, found, shipped("predicates/rolesets"))["rolesets"].f1 == 100
    assert (
        finder.apply(rewritten(gold, "rule r: P[type=predicate] => delete P.")).to_text()
        == found.to_text()
    )
    further = found.query("P -[type=cotarget]-> W").group_by("P.lemma", "W.form")
    assert further.select("P.lemma", "W.form").rows() == [("take", "off")]


@pytest.mark.parametrize(
    ("task", "file"), [("propbank-text", "dev.gold_conll"), ("framenet-text", "frames/dev.xml")]
)
def test_no_answer_is_left_when_the_trained_rules_begin(task, file):
    program, (gold,) = shipped(f"tasks/{task}").program, lg.read(EXAMPLES / file).shards
    assert not trained_in(program.inputs)
    shard = Rewriter(program).run(program.inputs, gold)
    assert set(shard.strings("type", shard.objects)) <= {"word", "phrase", "child"}
    assert not any(shard.strings(name, shard.objects).count() for name in ANSWERS)


def test_the_lexicon_gives_a_frame_that_training_lacks(tmp_path):
    task = tmp_path / "task.lg"
    task.write_text('import "tasks/framenet-frames.lg". import "predicates/lexicon.lg".')
    seen = lg.read(TRAIN_FRAMES).query(TARGETS).group_by("P.lemma", "P.frame")
    units = [*seen.select("P.lemma", "P.frame").rows(), ("the_(article).art", "Definiteness")]
    (tmp_path / "lexical-units.tsv").write_text("".join(f"{u}\t{f}\n" for u, f in units))
    given = rewritten(
        lg.read(DEV_FRAMES),
        """rule mislead: P[type=predicate] => P.frame = "Motion", P.lemma = "go.v".
        rule more: W[form=the|a] => add P[type=predicate, frame=Motion] -[type=target]-> W.""",
    )
    found = lg.learn(TRAIN_FRAMES, task, input=TRAIN_PARSES).apply(given, input=DEV_PARSES)
    articles = found.query(f"{TARGETS}, W[form=the|a]").group_by("W.form", "P.frame")
    assert dict(articles.select("W.form", "P.frame").rows()) == {
        "the": "Definiteness",
        "a": "Unknown",
    }
    assert lg.evaluate(DEV_FRAMES, found, shipped("tasks/framenet-text"))["frames"].recall == 100


@pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")
def test_a_role_does_not_begin_or_end_with_white_space():
    tags = ["SPACE", "DET", "NOUN", "SPACE", "VERB"]
    lines = (f"{n}\tw\t_\t{tag}\t_\t_\t{n % 5 and 5}\tdep\t_\t_\n" for n, tag in enumerate(tags, 1))
    rule = """rule r: V[upos=VERB], N[upos=NOUN] => add P[type=predicate] -[type=target]-> V,
        add P -[ARG0, type=role, start=0, end=4]-> N."""
    (shard,) = lg.parse("".join(lines)).rewrite(lg.parse_rules(rule), to="jsonl").shards
    program = shipped("predicates/spaces").program
    trimmed = lg.Corpus([Rewriter(program).run(program.outputs, shard)])
    assert trimmed.query("E: _ -[type=role, start=1, end=3]-> _").count() == 1


def test_only_annotated_sentences_and_frames_are_scored():
    task = shipped("tasks/framenet-text")
    system = lg.read(DEV_FRAMES)
    first = f'{TARGETS}, W.meta.sent_id = "{system[0].meta["sent_id"]}"'
    partial = rewritten(system, f"rule r: {first} => delete P.")
    scores = lg.evaluate(partial, system, task)
    assert {score.f1 for score in scores.values()} == {100}
    assert lg.evaluate(system, partial, task)["targets"].recall < 100

    unlabelled = rewritten(
        system,
        f'rule r: {first}, E: P -[type=role]-> _ => delete E, P.status = "UNANN".',
    )
    unlabelled_scores = lg.evaluate(unlabelled, system, task)
    assert unlabelled_scores["arguments"] == scores["arguments"]
    assert unlabelled_scores["frames"].gold > scores["frames"].gold
