"""`text(X)`, `char_start(X)` and `char_end(X)`."""

import random

import pytest

import logicgraph as lg
from logicgraph.engine.registry import NAMES
from logicgraph.graph import yields

FRENCH = """\
# text = Il parle  du chat, non?
1 Il il PRON _ _ 2 nsubj _ _
2 parle parler VERB _ _ 0 root _ _
3-4 du _ _ _ _ _ _ _ _
3 de de ADP _ _ 5 case _ _
4 le le DET _ _ 5 det _ _
5 chat chat NOUN _ _ 2 obl _ Entity=(e1)|SpaceAfter=No
5.1 est être AUX _ _ _ _ 5:cop _
6 , , PUNCT _ _ 7 punct _ _
7 non non INTJ _ _ 2 discourse _ SpaceAfter=No
8 ? ? PUNCT _ _ 2 punct _ _
"""


def conllu(lines):
    rows = (
        line if line.startswith("#") else "\t".join(line.split()) for line in lines.splitlines()
    )
    return "\n".join(rows) + "\n\n"


def sentence(*words, text=None):
    """Each word is its form, its head and maybe its MISC."""
    cells = ([*word.split(), "_"] for word in words)
    lines = [f"{n} {c[0]} _ X _ _ {c[1]} dep _ {c[2]}" for n, c in enumerate(cells, 1)]
    return conllu("\n".join([f"# text = {text}"] * bool(text) + lines))


def quoted(corpus, pattern, engine=None):
    pattern = f"{pattern}, T = text(X), A = char_start(X), B = char_end(X)"
    return corpus.query(pattern, engine=engine).to_polars().select("T", "A", "B").rows()


@pytest.mark.parametrize("engine", NAMES)
def test_a_subtree_has_its_tokens_and_spaces(engine):
    assert quoted(lg.parse(conllu(FRENCH)), "X[upos=VERB|ADP|DET|NOUN|INTJ]", engine) == [
        ("Il parle  du chat, non?", 0, 23),
        ("de", 10, 12),
        ("le", 10, 12),
        ("du chat", 10, 17),
        (", non", 17, 22),
    ]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("X[type=token]", [("du", 10, 12)]),
        ("X[type=entity]", [("chat", 13, 17)]),
        ("X[type=empty]", []),
        ("X: _ -[obl]-> _", []),
        ("X[type=root]", [("Il parle  du chat, non?", 0, 23)]),
    ],
)
def test_other_objects(pattern, expected):
    assert quoted(lg.parse(conllu(FRENCH)), pattern) == expected


def test_a_token_that_is_cut_is_spelled_by_its_words():
    corpus = lg.parse(conllu(FRENCH.replace("5 case", "1 case")))
    texts = [row[0] for row in quoted(corpus, "X[upos=PRON|NOUN]")]
    assert texts == ["Il … de", "le chat"]


def test_words_that_spell_their_token_have_their_own_offsets():
    text = "1-2 don't _ _ _ _ _ _ _ _\n1 do _ X _ _ 3 a _ _\n"
    text += "2 n't _ X _ _ 3 a _ _\n3 go _ X _ _ 0 a _ _"
    assert quoted(lg.parse(conllu(text)), "X[]") == [
        ("do", 0, 2),
        ("n't", 2, 5),
        ("don't go", 0, 8),
    ]


def test_a_text_that_differs_gives_the_spaces_and_the_offsets():
    corpus = lg.parse(sentence('" 2', "Go 0", '" 2', "on 2", text="“Go” on!"))
    assert quoted(corpus, "X[form=Go|on]") == [('"Go" on', 0, 7), ("on", 5, 7)]


def test_words_that_are_not_in_the_text_have_no_offsets():
    amr = lg.parse("# ::snt goats sleep\n(s / sleep-01 :ARG0 (g / goat))", "amr")
    nodes = '[{"id": 0, "label": "sleep-01"}, {"id": 1, "label": "goat"}]'
    rest = '"input": "sleep goats", "edges": [{"source": 0, "target": 1, "label": "ARG1"}]'
    mrp = lg.parse(f'{{"id": "1", "nodes": {nodes}, {rest}}}', "mrp")
    for corpus in amr, mrp, lg.parse(sentence("sleep-01 0", "goat 1", text="Zzz.")):
        found = corpus.query("X -> _").to_polars("text(X)", "char_start(X)")
        assert found.select("text(X)", "char_start(X)").rows() == [("sleep-01 goat", None)]


def test_a_rule_sees_the_edits_before_it():
    rules = lg.parse_rules("""
        rule rename: X[form=chat] => X.form = chien.
        rule respell: T[type=token] => T.form = "DU".
        rule drop: X[form=","] => delete X.
        rule note: X[upos=VERB] => X.misc.All = replace(text(X), / +/, "-").
    """)
    (match,) = lg.parse(conllu(FRENCH)).rewrite(rules).query("X[upos=VERB], T = X.misc.All")
    assert match["T"].startswith("Il-parle-DU-chien")


def test_one_by_one_sees_that_an_edit_changes_the_text():
    rules = lg.parse_rules("""one by one {
        rule note: X[!Seen], text(X) = "a c" => X.Seen = "Yes".
        rule rename: X[form=b] => X.form = c.
    }""")
    assert len(lg.parse(sentence("a 0", "b 1")).rewrite(rules).query("X[Seen=Yes]")) == 1


def test_a_phrase_is_without_its_traces():
    tree = lg.parse("(S (NP (-NONE- *)) (VP (VB go) (NP (-NONE- *T*)) (RB home)))", "penn")
    assert quoted(tree, "X[type=phrase]") == [("go home", 0, 7)] * 2


@pytest.mark.parametrize("engine", NAMES)
def test_a_role_has_its_own_words(engine):
    rows = ["Old JJ (S(NP* - - (ARG0*", "men NNS *) - - *)", "gave VBD (VP* give 01 (V*)"]
    rows += ["it PRP (NP* - - (ARG1*", "all DT * - - *)", "now RB *))) - - *"]
    lines = (f"d 0 {number} {row}\n" for number, row in enumerate(rows))
    corpus = lg.parse("".join(lines) + "\n", "columns")
    assert quoted(corpus, "X: _ -[type=role]-> _", engine) == [
        ("Old men", 0, 7),
        ("it all", 13, 19),
    ]
    assert quoted(corpus, "X[type=predicate]", engine) == [("gave", 8, 12)]


def test_offsets_need_no_walk_through_a_tree(monkeypatch):
    walked, walk = [], yields._walked
    monkeypatch.setattr(yields, "_walked", lambda *a: walked.extend(a[1][a[1] > 0]) or walk(*a))
    found = lg.parse(sentence("a 2", "b 0", "c 1")).query("X[form=a]")
    assert found.group_by("char_start(X)", "char_end(X)").rows() == [(0, 5, 1)] and not walked


def test_a_graph_with_a_cycle():
    edges = '{"source": "a", "target": "c"}, {"source": "c", "target": "a"}'
    line = f'{{"nodes": [{{"id": "a"}}, {{"id": "b"}}, {{"id": "c"}}], "edges": [{edges}]}}'
    assert [row[0] for row in quoted(lg.parse(line, "jsonl"), "X[]")] == ["a … c", "b", "a … c"]


@pytest.fixture
def standoff(tmp_path):
    folder = tmp_path / "brat"
    folder.mkdir()
    for name, lead in ("a", ""), ("b", "So.\n"):
        (folder / f"{name}.txt").write_text(f"{lead}Zoë  binds\nIL-2s.", encoding="utf-8")
    lines = ["T1\tP 4 7\tZoë", "T2\tB 9 14\tbinds", "T3\tP 15 19\tIL-2", "T4\tP 4 7;15 17\tZoë IL"]
    (folder / "b.ann").write_text("\n".join([*lines, "E1\tB:T2 Theme:T3\n"]), encoding="utf-8")
    (folder / "a.ann").write_text("")
    for name, lead in ("a", ""), ("b", "(S (RB So) (. .))\n"):
        tree = "(S (NN Zoë) (VP (VBZ binds) (NNS IL-2s)) (. .))"
        (folder / f"{name}.ptb").write_text(lead + tree, encoding="utf-8")
    return folder


@pytest.mark.parametrize("is_indexed", [False, True])
def test_stand_off_has_its_own_text(standoff, tmp_path, is_indexed):
    if is_indexed:
        lg.index(standoff, standoff := tmp_path / "brat.lgi")
    corpus = lg.read(standoff)
    assert quoted(corpus, "X[VP]") == [("binds\nIL-2s", 5, 16), ("binds\nIL-2s", 9, 20)]
    assert quoted(corpus, "X[type=event]") == [("binds", 9, 14)]
    assert quoted(corpus, "X[type=entity, id=T3|T4]") == [("Zoë … IL", 4, 17), ("IL-2", 15, 19)]
    assert len(lg.why(corpus, 'X[VP], text(X) = "binds\\nIL-2s"')) == 2


@pytest.mark.parametrize("stream", [False, True])
def test_an_index_has_its_multiword_tokens(tmp_path, stream):
    (tmp_path / "fr.conllu").write_text(conllu(FRENCH), encoding="utf-8")
    lg.index(tmp_path / "fr.conllu", tmp_path / "fr.lgi")
    found = lg.read(tmp_path / "fr.lgi", stream=stream).query("X[upos=NOUN]")
    assert found.group_by("text(X)").rows() == [("du chat", 1)]


def test_predicates_may_be_called_text_and_log():
    rules = lg.parse_rules("text(X, X.form) :- X[upos=NOUN]. text(X) :- X[]. log(1).")
    pattern = "text(X), text(X, F), log(N), T = text(X), L = log(N) + exp(0) + sqrt(6.25)"
    found = lg.parse(conllu(FRENCH)).query(pattern, rules).to_polars()
    assert found.select("F", "T", "L").rows() == [("chat", "du chat", 3.5)]


def test_each_subtree_of_a_treebank_is_where_its_offsets_say(shared_data):
    corpus = lg.read(shared_data / "ud-ewt" / "dev.conllu")
    found = corpus.query("X[upos=VERB], T = text(X), A = char_start(X), B = char_end(X)")
    rows = found.to_polars().select("text", "A", "B", "T").rows()
    assert len(rows) == len(corpus.query("X[upos=VERB]"))
    assert all((text[start:end] == words) != (" … " in words) for text, start, end, words in rows)


@pytest.mark.parametrize("seed", range(2))
def test_random_trees_agree_with_a_loop(seed):
    chance, sentences, expected = random.Random(seed), [], []
    for _ in range(30):
        order = chance.sample(range(size := chance.randint(1, 8)), size)
        heads = {word: chance.choice(order[:n]) if n else -1 for n, word in enumerate(order)}
        forms = chance.choices(["a", "éé", "日本語", "."], k=size)
        gaps = chance.choices(["", " "], k=size)
        marks = ["_" if gap else "SpaceAfter=No" for gap in gaps]
        pieces = [form + gap for form, gap in zip(forms, gaps, strict=True)]
        words = (f"{forms[n]} {heads[n] + 1} {marks[n]}" for n in range(size))
        sentences.append(sentence(*words, text="".join(pieces).strip() if seed % 2 else None))
        for top in range(size):
            below = [top]
            for word in order:
                below += [word] * (heads[word] in below)
            below.sort()
            text = "".join(pieces[n] if n + 1 in below else f"{forms[n]} … " for n in below)
            start, end = (len("".join(pieces[:n])) for n in (below[0], below[-1]))
            expected.append((text.removesuffix(" … "), start, end + len(forms[below[-1]])))
    assert quoted(lg.parse("".join(sentences)), "X[]") == expected
