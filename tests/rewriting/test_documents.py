"""Rules in the scope of documents: edits across sentences, and joins."""

import json
import random
import warnings

import pytest

import logicgraph as lg
from tests.support.editing import random_rules, valid_treebank, validator_errors

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.errors.AnnotationWarning")


def conllu(text):
    """CoNLL-U from lines whose cells are parted by spaces, and that end with the last needed."""
    lines = (line.strip() for line in text.strip().split("\n"))
    rows = (
        line if line[:1] in "#" else "\t".join((line.split() + ["_"] * 10)[:10]) for line in lines
    )
    return "\n".join(rows) + "\n\n"


STORY = conllu("""
    # newdoc id = fox
    # global.Entity = eid-etype-head
    # sent_id = s1
    # text = Foxes hunt,
    # text_de = Füchse jagen,
    1 Foxes fox NOUN _ _ 2 nsubj 2:nsubj Entity=(e1-animal-1)
    2 hunt hunt VERB _ _ 0 root 0:root SpaceAfter=No
    3 , , PUNCT _ _ 2 punct 2:punct

    # sent_id = s2
    # text = they don't
    # text_de = sie nicht
    1 they they PRON _ _ 2 nsubj 2:nsubj|3.1:nsubj Entity=(e2-animal-1)
    2-3 don't
    2 do do AUX _ _ 0 root 0:root
    3 n't not PART _ _ 2 advmod 2:advmod
    3.1 do do VERB _ _ _ _ 2:xcomp CopyOf=2

    # newdoc id = owl
    # sent_id = s3
    # text = Hoot
    1 Hoot hoot VERB _ _ 0 root 0:root
""")
SCOPES, SEEDS = ("sentence", "document"), 3
JOIN = "rule join: W[form=they] => join before W"
LINK = "rule link: A[form=Foxes] << B[form=they] => add A -[same, type=coref]-> B."


def rewritten(text, rules, format=None, **options):
    rules = lg.parse_rules(f"scope document.\n{rules}")
    return lg.parse(text, format).rewrite(rules, **options).to_text()


def test_all_follows_a_join():
    assert rewritten(STORY, f"{JOIN}.") == conllu("""
        # newdoc id = fox
        # global.Entity = eid-etype-head
        # sent_id = s1
        # text = Foxes hunt, they don't
        # text_de = Füchse jagen, sie nicht
        1 Foxes fox NOUN _ _ 2 nsubj 2:nsubj Entity=(e1-animal-1)
        2 hunt hunt VERB _ _ 0 root 0:root SpaceAfter=No
        3 , , PUNCT _ _ 2 punct 2:punct
        4 they they PRON _ _ 5 nsubj 5:nsubj|6.1:nsubj Entity=(e2-animal-1)
        5-6 don't
        5 do do AUX _ _ 2 parataxis 2:parataxis
        6 n't not PART _ _ 5 advmod 5:advmod
        6.1 do do VERB _ _ _ _ 5:xcomp CopyOf=5

        # newdoc id = owl
        # sent_id = s3
        # text = Hoot
        1 Hoot hoot VERB _ _ 0 root 0:root
    """)


@pytest.mark.parametrize(
    ("rules", "hunt", "do"),
    [
        (f"{JOIN}. rule c: E: _ -[parataxis]-> _ => E.label = conj.", "0:root", "2:conj"),
        (
            "rule j: V[form=hunt], E: _ -[root]-> W[upos=AUX]"
            " => attach W to V, E.label = conj, join before W.",
            "0:root",
            "2:conj",
        ),
        (
            "rule j: E: _ -[root]-> V[form=hunt], W[upos=AUX]"
            " => join before W, attach V to W, E.label = advcl.",
            "5:advcl",
            "0:root",
        ),
    ],
)
def test_rules_say_how_the_trees_are_joined(rules, hunt, do):
    rows = [line.split("\t") for line in rewritten(STORY, rules).split("\n")]
    heads = {row[0]: (":".join(row[6:8]), row[8]) for row in rows[:16] if len(row) > 1}
    assert (heads["2"], heads["5"]) == ((hunt, hunt), (do, do))


def test_no_join_leaves_a_document():
    assert rewritten(STORY, "rule j: W[form=Hoot|Foxes] => join before W.") == STORY


def test_a_join_needs_the_scope():
    with pytest.raises(lg.RuleError, match="1:6: rule join joins sentences, and so needs the sc"):
        lg.parse(STORY).rewrite(lg.parse_rules(f"{JOIN}."))


def test_punctuation_is_no_root_and_comments_that_differ_are_counted():
    text = conllu("""
        # sent_id = a
        # speaker = Al
        # text = "
        1 " " PUNCT _ _ 0 root _ SpaceAfter=No

        # newpar
        # sent_id = b
        # speaker = Bo
        # mood = glad
        # text = Hi
        1 Hi hi INTJ _ _ 0 root

        1 Yes yes INTJ _ _ 0 root
    """)
    with pytest.warns(lg.AnnotationWarning, match="joined to another: 2, the first at <text>:6"):
        result = rewritten(text, "rule j: W[form=Hi] => join before W.")
    assert result == conllu("""
        # sent_id = a
        # speaker = Al
        # text = "Hi
        # mood = glad
        1 " " PUNCT _ _ 2 punct _ SpaceAfter=No
        2 Hi hi INTJ _ _ 0 root

        1 Yes yes INTJ _ _ 0 root
    """)


def test_a_split_and_a_join_give_the_file_back():
    text = conllu("""
        # newpar
        # sent_id = s1
        # parallel_id = fables/7
        # text = Stop;go on
        # text_de = Halt; weiter
        1 Stop stop VERB _ _ 0 root 0:root SpaceAfter=No
        2 ; ; PUNCT _ _ 1 punct 1:punct SpaceAfter=No
        3 go go VERB _ _ 1 parataxis 1:parataxis
        4 on on ADV _ _ 1 parataxis 1:parataxis
    """)
    split, join = "rule s: W[form=go|on] => split before W.", "rule j: W[] => join before W."
    parts = rewritten(text, split)
    assert "s1c" in parts
    assert rewritten(parts, join) == rewritten(text, split + join) == text
    assert "sent_id = s1a\n" in rewritten(parts, "rule j: W[form=go] => join before W.")


def test_expressions_are_numbered_on():
    text = "# global.columns = ID FORM PARSEME:MWE\n" + "1\tgive\t1:VPC\n2\tup\t1\n\n" * 2
    result = rewritten(text, "rule j: W[] => join before W.")
    assert result.endswith("1\tgive\t1:VPC\n2\tup\t1\n3\tgive\t2:VPC\n4\tup\t2\n\n")


def test_trees_are_joined_under_one_top_bracket():
    tree = "( (S (NP-1 (N {})) (VP (V ran) (NP (-NONE- *-1)))))\n"
    text = rewritten(tree.format("Al") + tree.format("Bo"), "rule j: W[] => join before W.", "penn")
    found = lg.parse(text, "penn").query("_[type=empty] -[type=antecedent]-> _ -> W")
    assert [(match["W"].form, match["W"].id) for match in found] == [("Al", "1"), ("Bo", "3")]
    bare = rewritten("(S (N a))\n(S (N b))\n", "rule j: W[] => join before W.", "penn")
    assert bare.replace(" ", "") == "((S(Na))(S(Nb)))\n"
    mixed = rewritten("(S (N a))\n(TOP (N b))\n", "rule j: W[] => join before W.", "penn")
    assert mixed == "(TOP (S (N a)) (N b))\n"


def test_roles_get_a_column_for_each_predicate_of_the_whole():
    text = "".join(
        f"1\t{noun}\t_\t_\t_\t_\t2\tnsubj\t_\t_\t_\tARG0\n2\tran\t_\t_\t_\t_\t0\troot\t_\t_\trun.01\tV\n\n"
        for noun in ("Al", "Bo")
    )
    lines = rewritten(text, "rule j: W[] => join before W.", "up").strip().split("\n")
    cells = [" ".join(line.split("\t")[10:]) for line in lines]
    assert cells == ["_ ARG0 _", "run.01 V _", "_ _ ARG0", "run.01 _ V"]


def test_json_lines_are_joined_with_their_tokens():
    joined = rewritten(lg.parse(STORY).to_text("jsonl"), f"{JOIN}.")
    assert lg.parse(joined).to_text("conllu") == rewritten(STORY, f"{JOIN}.")


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (
            "add A -[same, type=enhanced]-> B",
            "an edge same leads from one sentence to another, which conllu cannot hold(.|\n)*"
            'in sentence s2.*\nat the edge to word 1 "they" from word 1 "Foxes" of sentence s1',
        ),
        ("attach B to A", "an edge nsubj leads from one sentence to another"),
        ("move B after A", "cannot move B into another sentence"),
        ("wrap A to B in M[type=entity, entity=e7]", "a mention has words in two sentences"),
    ],
)
def test_what_the_format_cannot_hold_is_refused(actions, message):
    rules = f"rule x: W[] => W.Seen = yes. rule r: A[form=Foxes], B[form=they] => {actions}."
    with pytest.raises(lg.RewriteError, match=f"rule r.*{message}"):
        rewritten(STORY, rules)


def test_keep_going_leaves_only_the_refused_sentence():
    with pytest.warns(lg.RefusalWarning, match="left as they were: 1, the first at <text>:10"):
        result = rewritten(
            STORY, f"{LINK} rule up: V[upos=VERB|AUX] => V.lemma = x.", keep_going=True
        )
    assert [match["V"].form for match in lg.parse(result).query("V[lemma=x]")] == ["hunt", "Hoot"]


@pytest.mark.parametrize("engine", ["columnar", "clingo"])
def test_json_lines_holds_an_edge_across_sentences(engine):
    plain, text = lg.parse(STORY).to_text("jsonl"), rewritten(STORY, LINK, to="jsonl")
    assert text.split("\n")[2] == plain.split("\n")[2]
    for graph in map(json.loads, text.splitlines()):
        ids = {node["id"] for node in graph["nodes"]}
        assert all({edge["source"], edge["target"]} <= ids for edge in graph["edges"])
    with warnings.catch_warnings(action="error"):
        (match,) = lg.parse(text, scope="document").query(
            "A -[same, type=coref]-> B", engine=engine
        )
    assert (match["A"].form, match["B"].form, match["B"]["meta.sent_id"]) == ("Foxes", "they", "s2")
    assert rewritten(text, LINK) == text
    edited = rewritten(text, "rule r: W[form=Hoot] => W.lemma = x.")
    assert edited.split("\n")[:2] == text.split("\n")[:2]
    for rules in "rule r: E: _ -[type=coref]-> _ => delete E.", f"{JOIN}.":
        assert "crossing" not in rewritten(text, rules)


def test_mentions_are_linked_across_sentences():
    pair = "A[type=entity, entity=e1], B[type=entity, entity=e2]"
    merged = rewritten(STORY, f"rule r: {pair} => B.entity = A.entity.")
    assert merged == STORY.replace("(e2", "(e1")
    linked = rewritten(STORY, f"rule r: {pair} => add B -[type=bridge]-> A.")
    assert linked == STORY.replace("(e2-animal-1)", "(e2-animal-1)|Bridge=e1<e2")


def test_a_new_word_goes_to_the_sentence_of_its_head():
    rule = "rule r: A[form=Foxes], B[form=do] => add B -[dep]-> N[form=so]."
    assert "# text = they don't so\n" in rewritten(STORY, rule)


def test_a_repeat_goes_on_through_the_document():
    text = "".join(f"# sent_id = {n}\n1\tw" + "\t_" * 8 + "\n\n" for n in range(40))
    result = rewritten(
        text.replace("= 0\n", "= 0\n# by = Al\n"),
        "repeat { rule on: A < B[!meta.by] => B.meta.by = A.meta.by. }",
    )
    assert result.count("# by = Al") == 40
    endless = "repeat { rule a: W[] => W.meta.by = a. rule b: W[] => W.meta.by = b. }"
    with pytest.raises(lg.RewriteError, match=r"does not end.*\n.*\n.*\nin the document that beg"):
        rewritten(text, endless)


@pytest.mark.parametrize(
    ("steps", "marked"),
    [
        ("once { MARK }", "ac"),
        ("try { MARK once { rule b: W[form=b] => W.xpos = x. } }", "ab"),
        ("if { once { rule b: W[form=b] => W.xpos = x. } } then { MARK }", "ab"),
    ],
)
def test_a_block_decides_for_a_document(steps, marked):
    text = "".join("# newdoc\n" * (w in "ac") + f"1\t{w}" + "\t_" * 8 + "\n\n" for w in "abcd")
    rules = steps.replace("MARK", "rule mark: W[] => W.lemma = m.")
    result = lg.parse(text, scope="document").rewrite(lg.parse_rules(rules))
    assert "".join(match["W"].form for match in result.query("W[lemma=m]")) == marked


def test_the_library_still_works_sentence_by_sentence():
    rules = 'import "ud/checks.lg". import "ud/enhance.lg".'
    by_sentence = lg.parse(STORY).rewrite(lg.parse_rules(rules)).to_text()
    assert rewritten(STORY, rules) == by_sentence
    counts = (lg.check(lg.parse(STORY, scope=s), "ud/checks.lg").counts() for s in SCOPES)
    assert next(counts) == next(counts)


def outcome(text, rules, scope):
    with warnings.catch_warnings(action="ignore"):
        return lg.parse(text, scope=scope).rewrite(rules, keep_going=True).to_text()


def within_sentences(rng):
    """Random rules whose patterns cannot cross, and that take no single match of a graph."""
    while "once" in (rules := random_rules(rng)) or any(
        loose in rules for loose in ("R[type=root]", "X[type=empty], W[]")
    ):
        pass
    for pair in "X < W", "W < X":
        rules = rules.replace(pair, f"{pair}, X.sentence = W.sentence")
    return rules


@pytest.mark.parametrize("seed", range(SEEDS))
def test_rules_within_a_sentence_give_the_same_bytes_in_both_scopes(seed):
    rng = random.Random(seed)
    text, rules = valid_treebank(rng, 6), within_sentences(rng)
    assert outcome(text, lg.parse_rules(rules), "document") == outcome(
        text, lg.parse_rules(rules), "sentence"
    ), rules


@pytest.mark.parametrize("seed", range(SEEDS))
def test_joins_among_other_rules_leave_a_treebank_valid(seed):
    rng = random.Random(seed)
    text, rules = valid_treebank(rng, 6), random_rules(rng).split("\n")
    rules.insert(rng.randint(0, len(rules)), "rule j: W[upos=NOUN|VERB] => join before W.")
    result = outcome(text, lg.parse_rules("\n".join(rules)), "document")
    assert not result or not validator_errors(result), rules
