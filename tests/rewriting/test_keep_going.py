"""`--keep-going` leaves a sentence whose result is illegal as it was."""

import pytest

import logicgraph as lg
from logicgraph.cli import main
from tests.support.corpora import conllu

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.RefusalWarning")

TREES = "(S (A (X a)) (X b) (X c))\n(S (A (X a)) (X c))\n"
LOWER = "rule lower: S[S] -> A[A], E: S -> C[form=c] => delete E, add A -> C."
WORDS = conllu("1 go _ _ _ _ 0 root\n2 so _ _ _ _ 1 x\n3 far _ _ _ _ 2 x") + conllu(
    "1 go _ _ _ _ 0 root\n2 so _ _ _ _ 1 x"
)


@pytest.mark.filterwarnings("always::logicgraph.RefusalWarning")
def test_the_command_writes_the_rest_and_fails(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.mrg").write_text(TREES)
    (tmp_path / "r.lg").write_text(LOWER + "\nrule idle: X[form=a], X[form=c] => delete X.")
    with pytest.raises(SystemExit) as stop:
        main(["rewrite", "r.lg", "in.mrg", "--keep-going", "-o", "out.mrg"])
    assert stop.value.code == 1
    assert (tmp_path / "out.mrg").read_text() == "(S (A (X a)) (X b) (X c))\n(S (A (X a) (X c)))\n"
    first, reason, *_, sentence, last = capsys.readouterr().err.splitlines()
    assert (first, last) == ("lower: 1 applied", "sentences left as they were: 1")
    assert reason.startswith("r.lg:1:6: after rule lower, phrases cross")
    assert sentence.startswith('in sentence at in.mrg:1: "a b c"')


def test_the_legal_edits_of_a_refused_sentence_are_undone_and_not_counted():
    rules = lg.parse_rules("""
        rule shout: X[] => X.form = upper(X.form).
        rule cut: X[form=SO] => delete X.
        rule mark: X[form=GO] => X.lemma = go.
    """)
    result = lg.parse(WORDS).rewrite(rules, keep_going=True)
    assert result.to_text() == WORDS.split("\n\n")[0] + "\n\n" + conllu("1 GO go _ _ _ 0 root")
    assert [tally.applied for tally in result.tallies.values()] == [2, 1, 1]
    (refusal,) = result.refusals
    assert refusal.cause == "after rule cut, a word has no head"
    assert refusal.hint.endswith('at word 3 "far"')


def test_a_split_sentence_is_left_whole():
    rules = "rule cut: X[form=so] => split before X. rule r: X[form=far] => add N[] after X."
    result = lg.parse(WORDS).rewrite(lg.parse_rules(rules), keep_going=True)
    assert [shard.text(n) for shard in result.shards for n in range(3)] == ["go so far", "go", "so"]
    assert [refusal.cause for refusal in result.refusals] == ["after rule r, a word has no head"]


def test_a_repeat_that_does_not_end_spoils_only_its_sentence():
    rules = """repeat {
        rule there: X[form=far] => X.form = near.
        rule back: X[form=near] => X.form = far.
        rule r: X[form=so] => X.form = too.
    }"""
    result = lg.parse(WORDS).rewrite(lg.parse_rules(rules), keep_going=True)
    assert [shard.text(n) for shard in result.shards for n in range(2)] == ["go so far", "go too"]
    assert ["does not end" in refusal.cause for refusal in result.refusals] == [True]


def test_a_mistake_in_the_rules_still_stops_the_run():
    with pytest.raises(lg.RewriteError, match="E is an edge"):
        lg.parse(WORDS).rewrite(lg.parse_rules("rule r: E: _ -> _ => prune E."), keep_going=True)


def test_a_streamed_corpus_warns_of_its_refusals_when_it_is_written(tmp_path):
    (tmp_path / "in.mrg").write_text(TREES)
    corpus = lg.read(tmp_path / "in.mrg", stream=True)
    result = corpus.rewrite(lg.parse_rules(LOWER), keep_going=True)
    with pytest.warns(lg.RefusalWarning, match=r"as they were: 1, the first at .*in.mrg:1"):
        result.write(tmp_path / "out.mrg")
    assert len(result.refusals) == 1


def test_a_refused_sentence_does_not_keep_the_others_from_losing_their_deps():
    first = "1 go _ _ _ _ 0 root 0:root\n2 so _ _ _ _ 1 x 1:x"
    text = conllu(f"{first}\n3 far _ _ _ _ 2 x 2:x") + conllu(first)
    rules = "rule a: E: _ -[type=enhanced]-> _ => delete E. rule b: X[form=so] => delete X."
    result = lg.parse(text).rewrite(lg.parse_rules(rules), keep_going=True)
    assert len(result.refusals) == 1
    assert result.to_text().endswith(conllu("1 go _ _ _ _ 0 root"))
