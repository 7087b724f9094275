"""Rules that would do something other than they say are refused, or do what they say."""

import json

import pytest

import logicgraph as lg
from logicgraph.language import mistakes, syntax
from logicgraph.language.program import compile_program
from tests.support.corpora import conllu, program, rewritten

ROWS = conllu("""
    1 She she PRON _ Case=Nom|Number=Sing 2 nsubj _ Gloss=her
    2 rows row VERB _ _ 0 root
    3 boats boat NOUN _ Number=Plur 2 obj
""")
ENGINES = ["columnar", "clingo", "pydatalog"]


def count(pattern, rules=None, **options):
    return len(lg.parse(ROWS).query(pattern, rules=rules, **options))


@pytest.mark.parametrize(
    "pattern",
    [
        "X[], X.upos = NOUN",
        "X[], upper(X.upos) = NOUN",
        "X[], attr(X, upos, V), V = NOUN",
        "X[], not NOUN = X.upos",
        "X[], NOUN = X.upos",
        "X[], NOUN = upper(X.upos)",
        "X[], attr(X, upos, NOUN)",
        "X -> Y, { NOUN = X.upos } or { NOUN = Y.upos }",
        "X -> Y, not X.upos = NOUN, not Y.upos = NOUN",
        "X -> Y, { X.upos = NOUN } or { Y.upos = NOUN }",
        "N = count { X[], X.upos = NOUN }",
    ],
)
def test_a_constant_without_quotes_is_no_variable(pattern):
    with pytest.raises(lg.RuleError, match=r'(?s)nothing else uses.*quote it: "NOUN"'):
        count(pattern)


@pytest.mark.parametrize("pattern", ["X[], Plur = X.Number", 'X[], attr(X, "Number", Plur)'])
def test_an_output_is_not_named_after_one_of_its_tags(pattern):
    with pytest.raises(lg.RuleError, match=r'(?s)also a value of Number.*quote it: "Plur"'):
        count(pattern)


def test_an_output_that_is_named_after_a_word_is_only_doubted():
    with pytest.warns(lg.SpellingWarning, match="She is a variable that nothing else uses"):
        assert count("X[], She = X.form") == 3


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("V[], L = V.lemma", 3),
        ("V[], VERB = V.lemma, POS = V.upos, Num = V.Number", 2),
        ("X[], X.Number = N, Y[], Y.Number = N, X ?= Y", 2),
        ("X[], X.upos = U, not { Y[], Y.upos = U }", 3),
        ("X[], { X.upos = U } or { X.lemma = U }, U = row", 1),
    ],
)
def test_a_variable_that_is_used_or_shown(pattern, expected):
    assert count(pattern) == expected


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("p(X) :- X[], X.upos = NOUN.", "NOUN is a variable that nothing else uses"),
        ("rule r: X[], NOUN = X.upos => delete X.", "NOUN is a variable that nothing else uses"),
        ("forbid f: X[], X.Number = Plur.", "Plur is a variable that nothing else uses"),
        ('rule r: V -> S, attr(S, K, W), K = "Case" => V.K = W.', "K is a variable, but"),
        ("rule r: V -> S, attr(S, K, _) => unset V.misc.K.", "K is a variable, but"),
        ("p(V) :- V -> S, attr(S, K, W), V.K = W.", "K is a variable, but"),
        ("p(V) :- V[!K] -> S, attr(S, K, _).", "K is a variable, but"),
        ("f(a, b). rule r: V[], f(K, W) => V.K = W.", "K is a variable, but"),
        ('rule r: X[], K = X.upos, K != "X" => X.K = "a".', "K is a variable, but"),
        ('rule r: X[], K = X.upos => X.misc.K = "a", X.xpos = K.', "K is a variable, but"),
        ('rule r: X[], attr(X, "upos", NOUN) => delete X.', "NOUN is a variable that nothing"),
        ('p(X) :- X[], not attr(X, "Number", Plur).', "Plur is a variable that nothing"),
        ("rule r: X[], NOUN = upper(X.upos) => delete X.", "NOUN is a variable that nothing"),
        ("tag(X, X.upos) :- X[]. p(X) :- tag(X, NOUN).", "NOUN is a variable that nothing"),
        ('p(replace(X.form, /(a)/, "$2")) :- X[].', r"has no group \$2"),
        ('p(replace(X.form, /a/, "US$D")) :- X[].', r"has no group \$D"),
        (r'p(replace(X.form, /(a)/, "\1")) :- X[].', r"a group is \$1"),
        ("maybe p(X) :- X[]. maximize 0.0004: p(X).", "at most 3 decimal places"),
        ("p(9007199254740993 + 1).", "exact only to 15 digits"),
    ],
)
def test_a_slip_is_refused_unless_a_model_was_stored_with_it(rules, message):
    with pytest.raises(lg.RuleError, match=message):
        program(rules)
    compile_program(syntax.Source("task.lg", rules), is_stored=True)


@pytest.mark.parametrize(
    "rest",
    [
        "Number = S.Number => V.Number = Number",
        'Number = "Sing" => V.Number = Number, unset S.Number',
        'Number = S.Number, Number != "Plur" => V.Number = "Sing"',
        'attr(S, "Number", Number), Number != "Plur" => V.Number = "Sing"',
    ],
)
def test_a_variable_may_have_the_name_of_its_attribute(rest):
    rule = f"rule r: V -[nsubj]-> S, {rest}."
    assert "VERB\t_\tNumber=Sing" in rewritten(rule, ROWS)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("new", "expected"),
    [('"$1ies"', "cities"), ('"$10_$$1"', "cit0_$1"), ('"${{1}}x$"', "citx$"), ("X.lemma", "ci$5")],
)
def test_a_replacement_loses_no_text(engine, new, expected):
    pattern = f"X[], New = replace(X.form, /(t)y$/, {new})"
    (match,) = lg.parse(conllu("1 city $5")).query(pattern, engine=engine)
    assert match["New"] == expected


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        ('X.UPOS = "PROPN"', "write upos"),
        ("X.Lemma = a", "write lemma"),
        ("X.DEPREL = obj", "set the label of the edge"),
        ("X.MISC.Gloss = a", "write misc.Gloss"),
        ("unset X.feats.Case", "write Case"),
        ('X.SpaceAfter = "No", unset X.SpaceAfter', "write misc.SpaceAfter"),
        ("add X -[dep]-> N[form=a, SpacesBefore=a] after X", "write misc.SpacesBefore"),
        ("unset X.FEATS", "write feats"),
        ("unset X.head", "delete the edge"),
        ("add X -[dep]-> N[FORM=a] after X", "write form"),
    ],
)
def test_a_column_is_no_feature(action, advice):
    with pytest.raises(lg.RewriteError, match=f"is not an attribute: {advice}"):
        rewritten(f"rule r: X[form=She] => {action}.", ROWS)


def test_names_that_only_look_like_columns():
    rules = "rule a: X[form=rows] => X.Form = a, X.head = b. rule b: X[] => unset X.head."
    assert "VERB\t_\tForm=a\t" in rewritten(rules, ROWS)


def test_unsetting_what_nothing_has_gets_a_warning():
    with pytest.warns(lg.SpellingWarning, match=r"did you mean misc\.Gloss"):
        lg.parse(ROWS).rewrite(lg.parse_rules("rule r: X[] => unset X.Gloss.")).to_text()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("W[], attr(W, type, V)", 3),
        ("W[], attr(W, K, root)", 0),
        ("W[type=*], attr(W, type, root)", 1),
        ("W[], attr(W, type, V), { W -[root]-> _ } or { W -[obj]-> _ }", 2),
        ("W[], attr(W, K, obj)", 0),
        ("W[], typed(W)", 4),
        ("W[type=dep], attr(W, label, V)", 3),
        ("W[obj], typed(W)", 1),
    ],
)
def test_brackets_bind_nodes(engine, pattern, expected):
    rules = lg.parse_rules("typed(X) :- attr(X, type, _).")
    assert count(pattern, rules, engine=engine) == expected


@pytest.mark.parametrize(
    "table",
    [
        "boat,water\ncart,land\n",
        '\ufeff"boat";"water";\r\n"cart, old";land;\r\n;;\r\n',
        '"a ""b"", c",x\nboat, water',
    ],
)
def test_a_lexicon_from_a_spreadsheet(save, table):
    save("words.csv", table)
    rules = save("a.lg", 'lexicon craft(Lemma, On) from "words.csv".')
    assert count("X[], craft(X.lemma, water)", rules) == 1
    with pytest.raises(lg.RuleError, match=r"words\.csv:1: expected 1 column, but (commas|semi)"):
        lg.load_rules(save("b.lg", 'lexicon craft(Lemma) from "words.csv".'))


def test_a_word_may_hold_a_comma(save):
    save("words.txt", ",\n1,000\nwell, well\nboat\n")
    assert count("w(W)", save("a.lg", 'lexicon w(W) from "words.txt".')) == 4


@pytest.mark.parametrize(
    ("table", "value"),
    [("boat;1,5\n", "1,5"), ("boat;a,b\ncart;c\n", "a,b"), ("boat,a;b\ncart,c\n", "a;b")],
)
def test_a_cell_may_hold_the_other_separator(save, table, value):
    save("words.csv", table)
    assert count(f'w(boat, "{value}")', save("a.lg", 'lexicon w(W, V) from "words.csv".')) == 1


def test_a_table_with_a_short_row_is_no_list_of_words(save):
    save("words.tsv", "boat,NOUN\ndog,NOUN\ncat\n")
    with pytest.raises(lg.RuleError, match="expected 1 column, but commas"):
        lg.load_rules(save("a.lg", 'lexicon w(W) from "words.tsv".'))


@pytest.mark.parametrize("words", ["&amp;\n&lt;\n", ";-P\n;D\n"])
def test_a_word_may_hold_a_semicolon(save, words):
    save("words.tsv", words)
    assert count("w(W)", save("a.lg", 'lexicon w(W) from "words.tsv".')) == 2


def test_weights_that_add_up_to_too_much():
    rules = lg.parse_rules("maybe p(X) :- X[]. maximize 800000: p(X), Y[].")
    with pytest.raises(lg.LimitError, match="add up to more than 2,147,483"):
        count("p(X)", rules)


@pytest.mark.parametrize(
    ("top", "more", "expected"), [("word", [], 6), ("root", [(0, 3)], 6), ("root", [], 3)]
)
def test_only_a_tree_is_held_to_one_head(top, more, expected):
    nodes = [{"id": 0, "type": top}, {"id": 1}, {"id": 2}, {"id": 3}]
    edges = [{"source": a, "target": b} for a, b in [(0, 1), (1, 2), (2, 3), *more]]
    graph = lg.parse(json.dumps({"nodes": nodes, "edges": edges}), "jsonl")
    closed = graph.rewrite(lg.parse_rules("rule r: A -[type=dep]->> B => add A -[reach]-> B."))
    assert len(closed.query("A -[reach]-> B")) == expected


def test_no_message_shows_a_token_of_the_parser():
    for terminal in syntax._parser().terminals:
        if not terminal.name.startswith("__IGNORE"):
            cause, _ = mistakes.explain("", "x", 1, [syntax._display_name(terminal.name), "$END"])
            assert cause == cause.lower()


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [
        ("V >> O", "A ->> B"),
        ("V[] > O[]", "A -> B"),
        ("subject(V, S)", "ud/basics.lg.*--rules"),
    ],
)
def test_hints_for_the_habits_of_other_tools(pattern, hint):
    with pytest.raises(lg.RuleError, match=hint):
        count(pattern)


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [("X[deprel=obl]", r"_ -\[obl\]-> X"), ("V[VERB]", r"\[upos=VERB\]")],
)
def test_hints_for_tests_that_nothing_passes(pattern, hint):
    with pytest.warns(lg.SpellingWarning, match=hint):
        assert count(pattern) == 0


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ("rule r: S[form=She], O[form=boats] => add S -[dep]-> O.", 'word 3 "boats"'),
        ("rule r: O[form=boats] => add N[form=old] before O.", 'the new word "old"'),
        ('rule r: X[form=She] => X.A = "1". forbid f: X[A=1], L = X.lemma.', 'word 1 "She"'),
    ],
)
def test_an_illegal_result_names_the_word(rules, named):
    with pytest.raises(lg.RewriteError) as caught:
        rewritten(rules, ROWS)
    assert caught.value.hint.endswith(f"\nat {named}")


@pytest.mark.parametrize("engine", ENGINES)
def test_reading_a_comment_binds_no_root(engine):
    corpus = lg.parse(f"# sent_id = a\n{ROWS}")
    assert len(corpus.query("X[], meta(X, sent_id, S)", engine=engine)) == 3


@pytest.mark.parametrize(("name", "meant"), [("pos", "[ux]pos"), ("lema", "lemma")])
def test_setting_a_misspelt_column_gets_a_warning(name, meant):
    with pytest.warns(lg.SpellingWarning, match=f"attribute {name} occurs .* mean {meant}"):
        lg.parse(ROWS).rewrite(lg.parse_rules(f"rule r: X[] => X.{name} = a.")).to_text()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rules",
    ["X.xpos = a", "X.sense = a", "X.misc.lema = a", "X.pos = a. rule s: X[] => unset X.pos"],
)
def test_setting_a_new_attribute_gets_no_warning(rules):
    result = lg.parse(ROWS).rewrite(lg.parse_rules(f"rule r: X[] => {rules}."))
    assert result.to_text().count("\n") == 4
