"""What patterns match, and what mistakes are told."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import logicgraph as lg
from logicgraph.engine import limits
from logicgraph.engine.columnar import bindings, fixpoint
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.explaining.typos import TypoCheck
from logicgraph.language import quoting, syntax
from logicgraph.language.rules import rules_in
from tests.support.corpora import cases, conllu, program, read_shard, rewritten
from tests.support.queries import EWT_COUNTS, chain, queries, shown

OWLS = conllu("1 Owls owl NOUN _ Number=Plur 2 nsubj _ Gloss=x\n2 hoot hoot VERB _ _ 0 root")


def matches(corpus, pattern, rules=None):
    found = lg.parse(corpus).query(pattern, rules=rules)
    return [" ".join(map(shown, match.values())) for match in found]


@pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")
@pytest.mark.parametrize(("corpus", "rules", "pattern", "expected"), list(queries()))
def test_query(corpus, rules, pattern, expected):
    assert matches(corpus, pattern, lg.parse_rules(rules)) == expected.splitlines()


@pytest.mark.parametrize("title", cases("mistakes.txt"))
def test_mistake(title):
    rules, expected = cases("mistakes.txt")[title]
    message, _, hint = expected.partition("\n")
    with pytest.raises(lg.RuleError) as caught:
        program(rules)
    assert str(caught.value).startswith(f"test.lg:{message}")
    assert hint in caught.value.hint


def test_an_error_shows_its_line():
    with pytest.raises(lg.RuleError) as caught:
        program("p(X) :-\n\tX[], q(X).")
    assert str(caught.value).split("\n")[1:3] == ["    \tX[], q(X).", "    \t     ^"]


def test_nesting_has_a_limit():
    with pytest.raises(lg.RuleError, match="nested more than"):
        program("p :- " + "not { " * 2000 + "_[]" + " }" * 2000 + ".")


def test_parser_tables_are_kept_only_in_a_private_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    build, tables = syntax._parser.__wrapped__, tmp_path / "logicgraph" / "parser-tables"
    build()
    tables.write_bytes(tables.read_bytes()[:1000])
    assert build().parse("X[]", "query") == build().parse("X[]", "query")
    assert tables.stat().st_size > 1000
    tables.unlink()
    tables.parent.chmod(0o777)
    build()
    assert not tables.exists()


def test_numbered_captures():
    groups = ", ".join(f"G{n} = capture(X.form, /(.)(w)(x)?/, {n})" for n in range(3))
    assert matches(OWLS, f"X[], {groups}") == ["Owls Ow O w"]
    assert matches(OWLS, "X[], G = capture(X.form, /(.)(w)(x)?/, 3)") == []


def test_a_long_chain_of_predicates():
    chain = "".join(f"p{n + 1}(X) :- p{n}(X).\n" for n in range(250))
    assert matches(OWLS, "p250(X)", lg.parse_rules(f"p0(X) :- X[upos=VERB]. {chain}")) == ["hoot"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from('a"\\{}%./:*|,_ \t\nXé'), min_size=1))
def test_quoting_keeps_any_string(text):
    rules = f"rule r: X[{quoting.word(text)}] => {quoting.attribute('X', text)} = 1."
    (rule,) = program(rules).steps
    assert (rule.pattern.body[0].test.values, rule.actions[0].name) == ((text,), text)


RULES = (
    'lexicon bird(Lemma, Call) from "birds.tsv".\n% note\ncalls(X, C) :- X[],\n bird(X.lemma, C).\n'
)


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \t\n \n").rstrip(),
        lambda text: text.replace(" ", "\xa0"),
    ],
    ids=["clean", "Windows", "old Mac", "blanks", "no-break spaces"],
)
def test_rule_files_and_lexicons_as_people_save_them(save, saved):
    save("birds.tsv", saved("emu\tboom\nowl\thoot\n"))
    assert matches(OWLS, "calls(X, C)", save("a.lg", saved(RULES))) == ["Owls hoot"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("% a\np(é).".encode("latin-1"), "a.lg:2: the byte 0xe9 is not UTF-8"),
        ('import "bb.lg".', r"(?s)a.lg:1:8: bb.lg: cannot be read.*did you mean b.lg\?"),
        ('import "".', "a.lg:1:8: : cannot be read"),
        ('import "~nobody-at-all/a.lg".', "cannot be read"),
        (f'import "{"x" * 300}".', "cannot be read"),
        ('import "b.lg".', "a.lg:1:8: b.lg imports itself"),
        ('lexicon w(A, B) from "w.tsv".', "w.tsv:2: expected 2 filled columns"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistakes_across_files(save, content, message):
    save("b.lg", 'import "a.lg".')
    save("w.tsv", "a\tb\nc d\n")
    with pytest.raises(lg.LogicGraphError, match=message):
        lg.load_rules(save("a.lg", content))


def test_own_predicates_hide_imported_ones(save):
    save("lib/base.lg", "main(X) :- X[upos=VERB]. other(X) :- main(X).")
    save("lib/all.lg", 'import "base.lg".')
    rules = save("a.lg", 'import "lib/all.lg". main(X) :- X[upos=NOUN].')
    assert matches(OWLS, "main(X), other(Y)", rules) == ["Owls hoot"]


def test_a_private_import_is_not_passed_on(save):
    save("verbs.lg", "main(X) :- X[upos=VERB]. private(X) :- main(X). rules kept { }")
    save("task.lg", 'private import "verbs.lg". other(X) :- main(X). run kept.')
    save("nouns.lg", "main(X) :- X[upos=NOUN].")
    rules = save("a.lg", 'import "nouns.lg". import "task.lg".')
    assert matches(OWLS, "main(X), other(Y)", rules) == ["Owls hoot"]
    for use in "found(X) :- private(X).", "run kept.":
        with pytest.raises(lg.RuleError, match=r"unknown predicate private|no rules named kept"):
            lg.load_rules(save("b.lg", f'import "task.lg". {use}'))


def test_imported_rules_run_once_where_the_import_stands(save):
    rule = "rule {}: X[] => unset X.a. ".format
    save("base.lg", rule("base") + f"rules kept {{ {rule('kept')} }}")
    save("more.lg", 'import "base.lg". ' + rule("more"))
    path = save("a.lg", rule("first") + 'import "base.lg". import "more.lg". run kept. run kept.')
    names = [rule.name for rule in rules_in(lg.load_rules(path).program.steps)]
    assert names == ["first", "base", "more", "kept", "kept"]


def test_clause_order_does_not_matter(monkeypatch):
    built, construct = [], bindings.Bindings.__init__

    def counting(self, count, *rest):
        built.append(count)
        construct(self, count, *rest)

    monkeypatch.setattr(bindings.Bindings, "__init__", counting)
    pattern = "_ -> A, _ -> B, _ -> C, _ -> D, A < B, B < C, C < D"
    assert len(lg.parse(chain(120)).query(pattern)) == 116
    assert max(built) <= 121


@pytest.mark.parametrize("pattern", ["A << B", "A ->> B"])
def test_one_sentence_with_more_matches_than_a_batch(pattern, monkeypatch):
    monkeypatch.setattr(bindings, "BATCH_ROWS", 10)
    assert len(lg.parse(chain(20)).query(pattern)) == 190


def test_an_answer_that_is_too_large(monkeypatch):
    monkeypatch.setattr(bindings, "BATCH_ROWS", 100)
    monkeypatch.setattr(limits, "MAX_CELLS", 2000)
    with pytest.raises(lg.LimitError, match="the answer is too large"):
        len(lg.parse(chain(20)).query("A[], B[], C[]"))


def test_only_a_recursion_that_computes_is_cut_off(monkeypatch):
    monkeypatch.setattr(fixpoint, "SPARE_ROUNDS", 10)
    steps = "".join(f"next({n}, {n + 1})." for n in range(80))
    rules = program(f"{steps} at(0). at(B) :- at(A), next(A, B). up(0). up(N + 1) :- up(N).")
    solver = Columnar(read_shard(chain(20)))
    assert len(solver.answers(rules.query("at(N)"))) == 81
    with pytest.raises(lg.LimitError, match="up/1 keeps making new values"):
        solver.answers(rules.query("up(N)"))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("X[upos=VREB] => delete X", "upos=VREB occurs nowhere in the corpus; did you mean VERB?"),
        ("X[upos=NOUN|verb] => delete X", "did you mean VERB?"),
        ('X[], "VREB" = X.upos => delete X', "did you mean VERB?"),
        (
            "X[!Nubmer] => delete X",
            "attribute Nubmer occurs nowhere in the corpus; did you mean Nu",
        ),
        ("X[Gloss=x] => delete X", "did you mean misc.Gloss?"),
        ("X[] => X.Gloss = x", "did you mean misc.Gloss?"),
        ("X[] => add N[text=x] after X", "did you mean meta.text?"),
        ("X[text=x] => delete X", "did you mean meta.text?"),
        ("X[] => X.Gloss = X.misc.Gloss, X.text = X.meta.text", None),
        ("{ X[Gloss=/x/] } or { X[misc.Gloss=/x/] } => delete X", None),
        ("X[form=nowadays] => delete X", "form=nowadays occurs only with type=token"),
        ("X[], not X -[nsbuj:*]->> _ => delete X", "did you mean nsubj?"),
        ("X[] => X.a = X.lema", "did you mean lemma?"),
        ("X -> Y => move edges [nsbuj] of X to Y", "did you mean nsubj?"),
        ("X[], meta(X, genre, _) => delete X", "the comment # genre occurs nowhere"),
        ("X[upos=VERB] -> _[form=/z/] => delete X", None),
        ("X[] => X.Mark = a. rule s: X[Mark=a] => unset X.Mark", None),
        ("X[upos=ADV] => delete X", None),
    ],
)
def test_what_no_shard_has_gets_a_warning(rule, message):
    check = TypoCheck(rules=program(f"rule r: {rule}.").steps)
    for text in OWLS, conllu("# text = x\n1 Now now ADV\n2-3 nowadays\n2 nowa\n3 days"):
        check.see(read_shard(text))
    assert [message in str(warning) for warning in check.warnings()] == ([True] if message else [])


@pytest.fixture(scope="module")
def ewt(shared_data):
    return lg.parse((shared_data / "ud-ewt" / "train.conllu").read_text("utf-8"))


@pytest.mark.parametrize(("pattern", "count"), EWT_COUNTS.items())
def test_counts_on_ewt_that_other_tools_agree_on(ewt, pattern, count):
    assert len(ewt.query(pattern)) == count


def test_a_search_that_finds_nothing_for_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(bindings, "BATCH_ROWS", 100)
    monkeypatch.setattr("logicgraph.engine.limits.MAX_WORK", 10_000)
    corpus = lg.parse("".join(f"{n}\tw\t_\t_\t_\t_\t_\t_\t_\t_\n" for n in range(1, 8)))
    with pytest.raises(lg.LimitError, match="the search is too large"):
        corpus.query(", ".join(f"{name}[]" for name in "ABCDEFGH"))


def test_a_lexicon_may_have_the_quotes_of_a_spreadsheet(tmp_path):
    (tmp_path / "words.tsv").write_text('"sing"\t"a ""b"""\n"\tquote\n')
    (tmp_path / "words.lg").write_text('lexicon word(W, Note) from "words.tsv".')
    corpus = lg.parse("1\tw\t_\t_\t_\t_\t_\t_\t_\t_\n")
    matches = corpus.query("word(W, Note)", rules=tmp_path / "words.lg")
    assert {(m["W"], m["Note"]) for m in matches} == {("sing", 'a "b"'), ('"', "quote")}


@pytest.mark.parametrize(
    "name", ["once", "try", "if", "then", "else", "has", "split", "reverse", "default", "remove"]
)
def test_the_words_of_blocks_and_actions_are_names_too(name):
    rules = f"""rules {name} {{ rule {name}: X[form={name}], {name} => X.lemma = {name}. }}
                {name} :- {name}(a, b). {name}(a, b). run {name}."""
    assert rewritten(rules, conllu(f"1 {name}")) == conllu(f"1 {name} {name}")
