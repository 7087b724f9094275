"""Parts of labels, lists, comments and `default` in queries, and mistakes in their notation."""

import random
import re
import warnings

import pytest

import logicgraph as lg
from logicgraph.api.asp import to_asp
from tests.support.corpora import conllu, program, rewritten

TEXT = conllu("""
    # sent_id = a
    # genre = news
    1 who _ PRON _ PronType=Int,Rel 2 subj@pass
    2 is be AUX _ Mood=Ind|Number=Sing 0 root
    3 by _ ADP _ PronType=Relative 2 comp:obl@agent
    4 it it PRON _ PronType=Rel|N=4 3 comp:obj

    # sent_id = b
    1 Rel _ _ _ PronType=Rel 0 root
""")
ENGINES = ["columnar", "clingo", "pydatalog"]
FORMS = {
    "_ -[label.base=comp]-> X": "by it",
    "_ -[label.subtype=obl, label.deep=agent]-> X": "by",
    "_ -[label.deep=*, !label.subtype]-> X": "who",
    "_ -[label.base!=comp|root]-> X": "who",
    "E: _ -> X, E.label.deep = pass": "who",
    "E: _ -> X, F: X -> _, E.label.base = F.label.base": "by",
    "_[form=is] -[label.base=comp|subj, !label.deep]->> X": "",
    "_[form=is] -[label.base=comp]->> X": "by it",
    "X[PronType has Rel]": "who it Rel",
    "X[PronType has Int|Relative]": "who by",
    'X[], X.PronType has "Int"': "who",
    'X[], not X.PronType has "Rel"': "is by",
    'X[PronType has "{X.form}"]': "Rel",
    "X[meta.genre=news, upos=PRON]": "who it",
    "X[!meta.genre]": "Rel",
    "X[], X.meta.sent_id = b": "Rel",
    "X[], default(X.lemma, X.form) = /^b/": "is by",
    "X[], L = default(X.lemma, default(X.upos, none)), L = none": "Rel",
    "X[], not default(lower(X.lemma), by) = by": "is it",
    "X[], optional { X -> Y[lemma=it] }, default(Y.form, no) = it": "by",
    "X[], sum(default(Y.N, 1)) { X ->> Y } = 6": "is",
}
WHOLE_FIELDS = {'X[feats="Mood=Ind|Number=Sing"]': "is", "X[!misc, form=it]": "it"}


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_finds_the_same(engine):
    for pattern, forms in (FORMS | WHOLE_FIELDS).items():
        with warnings.catch_warnings(action="error"):
            found = [match["X"].form for match in lg.parse(TEXT).query(pattern, engine=engine)]
        assert found == forms.split(), pattern


@pytest.mark.filterwarnings("ignore:run this program")
def test_a_compiled_program_finds_as_many(save):
    no_rules = lg.parse_rules("")
    for pattern, forms in FORMS.items():
        table = lg.parse(TEXT).run_asp(save("a.lp", to_asp(no_rules, pattern)))
        assert len(table) == len(forms.split()), pattern
    with pytest.raises(lg.RuleError, match="feats as a whole has no equivalent"):
        to_asp(no_rules, "X[!feats]")


def test_grouping_by_derived_values():
    table = lg.parse(TEXT).query("E: _ -> X").group_by("E.label.base", "X.meta.genre")
    assert table.rows() == [("comp", "news", 2), ("subj", "news", 1)]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (
            "_ -[label.base=sbuj]-> X",
            "label.base=sbuj occurs nowhere in the corpus; did you mean subj",
        ),
        ("_ -[label.subtpe=obl]-> X", "the attribute label.subtpe occurs nowhere"),
        ("X[PronType has Itn]", "PronType has Itn occurs nowhere"),
        (
            "X[meta.gnere=news]",
            "the comment # gnere occurs nowhere in the corpus; did you mean # genre",
        ),
        ("X[meta.genre=nwes]", "meta.genre=nwes occurs nowhere in the corpus; did you mean news"),
    ],
)
def test_a_typo(pattern, message):
    with pytest.warns(lg.SpellingWarning, match=re.escape(message)) as caught:
        assert len(lg.parse(TEXT).query(pattern)) == 0
    assert len(caught) == 1


def test_what_a_rule_writes_by_another_name_is_no_typo():
    rules = lg.parse_rules("""
        rule a: E: _ -> X => E.label.deep = x, add "Neg" to X.PronType, X.meta.seen = yes.
        rule b: _ -[subj@x]-> X[PronType has Neg, meta.seen=yes] => X.feats = "Case=Nom".
        rule c: X[Case=Nom] => try X.misc.Idiom = X.Idiom, unset X.misc, X.lemma = found.
    """)
    with warnings.catch_warnings(action="error"):
        assert "1\twho\tfound" in lg.parse(TEXT).rewrite(rules).to_text()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("rule r: X[a has /b/] => delete X.", "has takes plain values"),
        ("rule r: X[] => add a to X.feats.", "feats is no list of values"),
        ("rule r: E: _ -> X => reverse E except X.", "except needs a taking"),
        ("rule r: A -> B => move edges of A to B except C.", "unsafe variable C"),
        ("rule r: E: A -> B => add E: B -> A.", "a new edge needs a new name"),
        ("rule r: A[] => add N[form=a], copy feats of N to A.", "N is added by this rule"),
        ("rule r trained: E: _ -> _ => reverse E.", "a trained rule can only"),
        ("rule r trained: E: _ -> _ => E.label.base = ?.", "a trained rule can only"),
        ("once { rule r trained: X[] => delete X. }", "a trained rule cannot stand in once"),
    ],
)
def test_a_mistake(rules, message):
    with pytest.raises(lg.RuleError, match=message):
        program(rules)


def test_the_new_keywords_are_still_names():
    rules = """
        once. one :- once. has(has). default(try, attach). taking(except, split).
        rule reverse: X[has=has], one, has(has), default(try, A), taking(except, S)
         => X.discard = A, X.feats2 = S, X.remove = has, X.lemma = once.
    """
    result = rewritten(rules, conllu("1 a _ _ _ has=has"))
    assert result == conllu("1 a once _ _ discard=attach|feats2=split|has=has|remove=has")


@pytest.mark.parametrize("seed", range(5))
def test_a_label_is_rebuilt_from_its_parts(seed):
    rng = random.Random(seed)
    labels = [
        rng.choice("ab") + rng.choice(["", ":c", ":c:d"]) + rng.choice(["", "@e", "@e:f"])
        for _ in range(30)
    ]
    text = conllu("\n".join(f"{n + 1} w _ _ _ _ {n} {label}" for n, label in enumerate(labels)))
    parts = rng.sample(["base", "subtype", "deep"], 3)
    actions = ", ".join(f"try E.label.{part} = E.label.{part}" for part in parts)
    assert rewritten(f"rule r: E: _ -[label=*]-> _ => E.label = z, {actions}.", text) == text


@pytest.mark.parametrize("seed", range(5))
def test_reversals_keep_a_tree_and_undo_each_other(seed):
    rng = random.Random(seed)
    rows = [f"{n} w _ _ _ _ {rng.randrange(1, n)} {rng.choice('xy')}" for n in range(2, 30)]
    text = conllu("\n".join(["1 w _ _ _ _ 0 root", *rows]))
    there = "rule there: E: _ -[x]-> _ => reverse E, E.label = turned."
    back = "one by one { rule back: E: _ -[turned]-> _ => reverse E, E.label = x. }"
    assert rewritten(there, text) != text
    assert rewritten(there + back, text) == text
    assert rewritten(there.replace("reverse E", "reverse E taking [y]"), text).count("\t0\t") == 1


@pytest.mark.filterwarnings("ignore:run this program")
@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("T[type=token] -[type=member]-> W", 2),
        ("T[type=token], position(T) = 2, end(T) = 3", 1),
        ("A[], T[type=token], A < T", 1),
        ("node(X), position(X) >= 0", 4),
        ("X[meta.document=d]", 3),
    ],
)
def test_a_compiled_program_gets_the_layers_that_it_names(pattern, count, save):
    corpus = lg.parse(conllu("# newdoc id = d\n1 a\n2-3 bc\n2 b\n3 c"))
    table = corpus.run_asp(save("a.lp", to_asp(lg.parse_rules(""), pattern)))
    assert len(table) == len(corpus.query(pattern)) == count
