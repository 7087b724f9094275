"""The shipped rule files."""

import random

import pytest
from udtools import Validator
from udtools.incident import Error

import logicgraph as lg
from logicgraph.api.checking import check
from tests.support.corpora import cases, conllu, sentence_of
from tests.support.paths import EXAMPLES

BASICS, CHECKS = lg.load_rules("ud/basics.lg"), lg.load_rules("ud/checks.lg")
CLEAR = "rule clear: E: _ -[type=enhanced]-> _ => delete E."
SENTENCES = {
    "crossed": """
        1 A _ _ _ _ 2 det
        2 man _ _ _ _ 3 nsubj
        3 came _ VERB _ _ 0 root
        4 who _ _ _ _ 5 nsubj
        5 sang _ VERB _ _ 2 acl:relcl
        6 . _ _ _ _ 3 punct
    """,
    "joined": """
        1 Ida _ _ _ _ 2 nsubj
        2 gave _ VERB _ _ 0 root
        3 us _ _ _ _ 2 iobj
        4 figs _ _ _ _ 2 obj
        5 was _ _ _ _ 6 aux:pass
        6 asked _ VERB _ _ 2 conj
        7 try _ VERB _ _ 6 xcomp
        8 resting _ VERB _ _ 7 xcomp
    """,
}


@pytest.mark.parametrize(
    ("sentence", "pattern", "expected"),
    [
        ("crossed", "parent(P, C), C[form=who]", "sang who"),
        ("crossed", "ancestor(A, D), D[form=who]", "man who, came who, sang who"),
        ("crossed", "covers(A, D), D[form=man]", "man man, came man"),
        ("crossed", "top(X)", "came"),
        ("crossed", "leaf(X)", "A, who, ."),
        ("crossed", "depth(X, N)", "A 2, man 1, came 0, who 3, sang 2, . 1"),
        ("crossed", "lowest_common_ancestor(L, X, Y), X[form=A], Y[form=who]", "man A who"),
        ("crossed", "lowest_common_ancestor(L, X, Y), X[form=A], Y[form=man]", "man A man"),
        ("crossed", "sibling(A, B)", "A sang, man ., sang A, . man"),
        ("joined", "later_sibling(A, B), A[form=us]", "us figs, us asked"),
        ("joined", "next_sibling(A, B)", "Ida us, us figs, figs asked, was try"),
        ("crossed", "first_child(P, C)", "man A, came man, sang who"),
        ("crossed", "last_child(P, C)", "man sang, came ., sang who"),
        ("crossed", "first_word(X, A), last_word(X, B), X[form=man]", "man A sang"),
        ("crossed", "crossing(E, F)", "acl:relcl punct"),
        ("crossed", "gap(E, W)", "acl:relcl came"),
        ("crossed", "nonprojective(E)", "acl:relcl"),
        ("crossed", "projective(E)", "det, nsubj, punct, nsubj"),
        ("joined", "subject(V, S)", "gave Ida, asked Ida"),
        ("joined", "object(V, O), indirect_object(V, I)", "gave figs us"),
        ("joined", "complement(V, C)", "asked try, try resting"),
        ("joined", "core_argument(V, A), V[form=asked]", "asked Ida, asked try"),
        ("joined", "controller(V, S)", "try Ida, resting Ida"),
        ("joined", "passive(V)", "asked"),
        ("joined", "clause(V)", "gave, asked, try, resting"),
        ("crossed", "clause_of(W, V), V[form=sang]", "who sang, sang sang"),
        ("crossed", "relative_clause(N, V)", "man sang"),
        ("joined", "conjunct(F, C)", "gave gave, gave asked"),
        ("joined", "coordinated(A, B)", "gave asked, asked gave"),
        ("joined", "function_word(W)", "was"),
    ],
)
def test_named_relations(sentence, pattern, expected):
    matches = lg.parse(conllu(SENTENCES[sentence])).query(pattern, BASICS)
    rows = matches.to_polars().select(matches.pattern.variables).rows()
    assert ", ".join(" ".join(map(str, row)) for row in rows) == expected


# The validator's tests, by the forbids that stand for them.
COVERED = {
    "no_sent_id": "missing-sent-id",
    "no_text": "missing-text",
    "unknown_upos": "unknown-upos",
    "malformed_feature": "invalid-feature",
    "unknown_relation": "invalid-deprel unknown-udeprel",
    "unknown_enhanced_relation": "invalid-edeprel unknown-eudeprel",
    "cycle": "non-tree head-self-loop",
    "two_roots": "multiple-roots",
    "root_mislabelled": "0-is-not-root",
    "root_below_word": "root-is-not-0",
    "enhanced_loop": "deps-self-loop",
    "enhanced_unreachable": "unconnected-egraph",
    **{
        f"{relation}_upos": f"rel-upos-{relation}"
        for relation in [
            "det",
            "nummod",
            "advmod",
            "expl",
            "aux",
            "cop",
            "case",
            "mark",
            "cc",
            "punct",
            "fixed",
        ]
    },
    "punct_relation": "upos-rel-punct",
    "two_subjects": "too-many-subjects",
    "two_objects": "too-many-objects",
    "obl_of_nominal": "obl-should-be-nmod",
    "head_not_first goeswith_gap": "goeswith-gap right-to-left-conj right-to-left-fixed "
    "right-to-left-flat right-to-left-goeswith right-to-left-appos",
    "nonprojective_punct": "punct-is-nonproj",
    "dependent_of_marker": "leaf-mark-case",
    "dependent_of_aux": "leaf-aux-cop",
    **{f"dependent_of_{relation}": f"leaf-{relation}" for relation in ("cc", "fixed", "punct")},
    "dependent_of_goeswith": "leaf-goeswith",
}


def verdicts(path):
    """Per covered test, the sentences that fail it: by the forbids, and by the validator."""
    state = Validator(lang="ud", level=3, output=None).validate_files([str(path)])
    incidents = [incident for incident in state.error_tracker if isinstance(incident, Error)]
    by_forbids = [(name, match.sent_id) for name, match in check(lg.read(path), CHECKS)]
    # The validator reports a nameless sentence under the name of the one before it.
    by_validator = [
        (i.testid, None if i.testid == "missing-sent-id" else i.sentid) for i in incidents
    ]
    return [
        {(key, name) for key in COVERED for test, name in found if test in tests(key).split()}
        for found, tests in ((by_forbids, str), (by_validator, COVERED.get))
    ]


def test_the_checks_agree_with_the_validator_on_its_test_cases(shared_data):
    folder, fired = shared_data / "conllu-test-cases", set()
    for path in sorted([*folder.glob("invalid-level[2-5]*/*"), *folder.glob("valid/*")]):
        try:
            by_forbids, by_validator = verdicts(path)
        except lg.CorpusError:
            assert path.parent.name == "invalid-level2"
            continue
        if path.name == "multiple-roots.conllu":  # it lacks a text, but the validator stops sooner
            by_validator.add(("no_text", "multiple-0"))
        assert by_forbids == by_validator, path.name
        fired |= {key for key, _ in by_forbids}
    assert len(fired) >= 25


def test_the_checks_agree_with_the_validator_on_damaged_trees(save):
    rng, damaged = random.Random(0), []
    labels = "advmod aux case cc conj cop det expl fixed goeswith mark nsubj nummod obj obl punct"
    sentences = (EXAMPLES / "train.conllu").read_text().strip().split("\n\n")
    for number, sentence in enumerate(sentences * 6):
        rows = [line.split("\t") for line in sentence.split("\n")]
        words = [[*row[:8], "_", "_"] for row in rows if row[0].isdigit()]
        for word in rng.sample(words, 2):
            word[7] = rng.choice(labels.split())
        rng.choice(words)[3] = rng.choice(["NOUN", "PROPN", "PRON", "PUNCT", "ADP"])
        text = " ".join(word[1] for word in words)
        damaged += [f"# sent_id = {number}", f"# text = {text}", *map("\t".join, words), ""]
    by_forbids, by_validator = verdicts(save("damaged.conllu", "\n".join(damaged) + "\n"))
    assert by_forbids == by_validator
    assert len({key for key, _ in by_forbids}) >= 20


def test_an_unparsed_sentence_without_comments_is_no_valid_ud():
    found = check(lg.parse(conllu("1 Hm hm INTJ")), CHECKS)
    assert [name for name, _ in found] == ["no_sent_id", "no_text", "no_head"]


def test_an_empty_node_has_no_place_in_the_tree():
    text = conllu("1 Hm hm INTJ _ _ 0 root 0:root\n1.1 is be AUX _ _ 1 cop 1:cop")
    assert check(lg.parse(text), CHECKS).counts()["empty_node_in_tree"] == 1


@pytest.mark.parametrize(
    "name", ["ud-ewt/dev", "ud-other/Swedish-Talbanken/dev", "ud-other/Lithuanian-ALKSNIS/dev"]
)
def test_the_checks_raise_no_false_alarm(shared_data, name):
    assert not check(lg.read(shared_data / f"{name}.conllu"), CHECKS)


@pytest.mark.parametrize("title", cases("enhancements.txt"))
def test_enhancing(title):
    expected = sentence_of(*cases("enhancements.txt")[title])
    basic = lg.parse(expected).rewrite(lg.parse_rules(CLEAR))
    assert basic.rewrite("ud/enhance.lg").to_text() == expected


@pytest.mark.parametrize(
    ("name", "least"), [("ud-ewt/dev", 99.1), ("ud-other/Swedish-Talbanken/dev", 96.3)]
)
def test_the_converter_scores_well_and_reads_no_answers(shared_data, name, least):
    gold = lg.read(shared_data / f"{name}.conllu")
    enhanced = gold.rewrite("ud/enhance.lg")
    assert lg.evaluate(gold, enhanced, task="ud-enhance")["elas"].f1 > least
    assert (
        enhanced.to_text() == gold.rewrite(lg.parse_rules(CLEAR)).rewrite("ud/enhance.lg").to_text()
    )
    assert not enhanced.query("W[], not _[type=root] -[type=enhanced]->> W")
