"""How `# text` and the marks of spacing follow a rewrite."""

import random
import re

import pytest

from logicgraph.errors import RewriteError
from tests.support.corpora import cases, conllu, rewritten
from tests.support.rewrites import check_rewrite

CASES = cases("spacing.txt")


@pytest.mark.parametrize("title", CASES)
def test_rewrite(title):
    check_rewrite(*CASES[title])


def sentence(cut):
    """CoNLL-U of a text in which `|` parts the tokens that no space does."""
    lines = [f"# text = {cut.replace('|', '')}"]
    for number, (form, gap) in enumerate(re.findall(r"([^|\s]+)([|\s]*)", cut), 1):
        lines.append(
            "\t".join([str(number), form, *"_" * 7, "SpaceAfter=No" * (gap == "|") or "_"])
        )
    return "\n".join(lines) + "\n\n"


def deleting(pattern):
    return f"W[form=/^({pattern})$/] => delete W"


def adding(form, side, anchor):
    return f'W[form="{anchor}"] => add N[form="{form}"] {side} W'


QUOTING = 'W[form=no] => add A[form="\\""] before W, add B[form="\\""] after W'


@pytest.mark.parametrize(
    ("before", "rule", "after"),
    [
        ("go (|home|)|.", deleting("[()]"), "go home|."),
        ("go (|home|)|.", deleting("[()]|home"), "go|."),
        ("go (|the way|) on", deleting("the"), "go (|way|) on"),
        ("go (|the way|) on", deleting("way"), "go (|the|) on"),
        ("go (|home|) on", deleting("[()]|home"), "go on"),
        ('said "|no|" .', deleting('"'), "said no ."),
        ('said "|the end|"|.', deleting("the"), 'said "|end|"|.'),
        ('said "|the end|" so', deleting("end"), 'said "|the|" so'),
        ('said|,|"|no|"', deleting(","), 'said "|no|"'),
        ("er sagt „|das Wort|“|.", deleting("Wort"), "er sagt „|das|“|."),
        ('no "|, he said', deleting(","), 'no " he said'),
        ("a|,|b", deleting(","), "a b"),
        ("a well|-|known b", deleting("well"), "a -|known b"),
        ("for $|5 more", deleting("5"), "for $ more"),
        ("go home|.", deleting(r"\."), "go home"),
        ("go home|.", deleting("home"), "go|."),
        ("d'|un ami", deleting("un"), "d'|ami"),
        ("de l'|ami", deleting("l'"), "de ami"),
        ("dit «\xa0non\xa0» ici", deleting("[«»]"), "dit non ici"),
        ("viens tu\xa0?", deleting("tu"), "viens\xa0?"),
        ("a  b c d", deleting("c"), "a  b d"),
        ("go|.", adding("now", "before", "."), "go now|."),
        ("go|.", adding("Now", "after", "."), "go|. Now"),
        ("go|.", adding("Now", "before", "go"), "Now go|."),
        ("(|go|)", adding("now", "before", "go"), "(|now go|)"),
        ("ex|-|cook", adding("head", "before", "cook"), "ex|-|head cook"),
        ("Well go", adding(",", "after", "Well"), "Well|, go"),
        ("Well go", adding(".", "after", "go"), "Well go|."),
        ("Well go .", adding(",", "after", "Well"), "Well , go ."),
        ("vas bien|?", adding("¿", "before", "vas"), "¿|vas bien|?"),
        ("a\xa0; b c|.", adding(";", "after", "b"), "a\xa0; b\xa0; c|."),
        ("a b|.", adding("-", "after", "a"), "a - b|."),
        ("say no|.", QUOTING, 'say "|no|"|.'),
        ("I go home|.", "W[form=home], V[form=I] => move W before V", "home I go|."),
        ("Well|, I go", 'W[form=","], V[form=I] => move W after V', "Well I|, go"),
        ("go now|.", "W[form=go], V[form=now] => move W after V", "now go|."),
        ("我|，|去|了|。", deleting("，"), "我|去|了|。"),
        ("我|去|。", adding("也", "after", "我"), "我|也|去|。"),
        ("我|去|。", adding("3", "after", "去"), "我|去|3|。"),
        ("用|New York|的|书", adding("好", "before", "书"), "用|New York|的|好|书"),
        ("我 去 。", adding("也", "after", "我"), "我 也 去 。"),
        (
            "I cannot|.",
            'W[form=cannot] => W.form = "can", add N[form="not"] after W',
            "I can|not|.",
        ),
        ("e|-|mail me", 'A[form=e] < H < B => A.form = "email", delete H, delete B', "email me"),
        ("a b|.", 'A[form=a] < B => A.form = "ab", delete B', "ab|."),
        ("$|5|.", "W[form=5] => add N[form=6] after W, delete W", "$|6|."),
    ],
)
def test_words_that_meet_are_spaced_sensibly(before, rule, after):
    assert rewritten(f"rule r: {rule}.", sentence(before)) == sentence(after)


EDITS = [
    deleting("[(),]"),
    deleting("ab|我"),
    adding(",", "after", "ab"),
    adding("new", "before", "."),
    'W[form=cd] => W.form = "c", add N[form=d] after W',
    "A[form=ab] < B => move A after B",
    'W[form="-"] => W.misc.SpaceAfter = "No"',
    'W[form=","] => unset W.misc.SpaceAfter',
    'A[form=cd] < B[form=ab] => wrap A to B in T[type=token, form="cab"]',
    'W[form="("] => split before W',
]


@pytest.mark.parametrize("seed", range(6))
def test_text_and_marks_agree_after_any_edit(seed):
    rng = random.Random(seed)
    tokens = ["ab", "cd", "我", *'(),."-']
    cuts = [[rng.choice(tokens) + rng.choice(" |") for _ in range(n % 9)] for n in range(60)]
    text = "".join(sentence("".join(cut) + "end") for cut in cuts)
    rules = "".join(f"rule r{n}: {edit}.\n" for n, edit in enumerate(rng.sample(EDITS[:8], 2)))
    result = rewritten(f"{rules} rule last: {EDITS[8 + seed % 2]}.", text)
    assert result != text
    for block in result.split("\n\n")[:-1]:
        comment, *lines = block.split("\n")
        surface = re.sub(r"(?m)^(\d+-\d+\t.*)\n.*\t_\n.*\t_$", r"\1", "\n".join(lines))
        rows = (line.split("\t") for line in surface.split("\n"))
        spelt = "".join(row[1] + ("" if row[9] == "SpaceAfter=No" else " ") for row in rows)
        assert comment == f"# text = {spelt.rstrip()}"


def test_a_long_text_that_does_not_match_keeps_its_differences():
    words = [f"w{number}" for number in range(600)]
    lines = [f"{number} {word}" for number, word in enumerate(words, 1)]
    text = " ".join(word.replace("w", "vv") if "7" in word else word for word in words)
    result = rewritten(
        f"rule r: {deleting('w5|w555')}.", conllu("\n".join([f"# text = {text}", *lines]))
    )
    assert result.split("\n")[0] == "# text = " + re.sub(r"\bw(5|555) ", "", text)


def test_deleting_the_commas_of_ewt_glues_no_words_together(shared_data):
    text = (shared_data / "ud-ewt" / "dev.conllu").read_text("utf-8")
    rule = 'rule r: _ -> W[form=","], not W -> _ => delete W.'
    old, new = (re.findall(r"(?m)^# text = (.*)", t) for t in (text, rewritten(rule, text)))
    changed = [(was, now) for was, now in zip(old, new, strict=True) if was != now]
    assert len(changed) == 506
    assert all(re.findall(r"\w+", was) == re.findall(r"\w+", now) for was, now in changed)


@pytest.mark.parametrize(
    ("actions", "word"),
    [
        ('W.meta.text = "Go, sat on"', 'word 3 "sit"'),
        ('W.meta.text = "Go, s it on"', 'word 3 "sit"'),
        ('W.meta.text = "Go, sit"', 'word 4 "on"'),
        ('W.meta.text = "Go, sit on it"', 'word 4 "on"'),
        ('W.meta.text = ""', 'word 1 "Go"'),
        ('W.meta.text = "Go , sit on", W.form = "sat"', 'word 3 "sit"'),
        ('W.meta.text = "Go , sit on", W.misc.SpaceAfter = "No"', 'word 3 "sit"'),
        ('W.meta.text = "Go , sit on", split before W', 'word 2 ","'),
    ],
)
def test_a_text_that_no_longer_fits_is_refused_with_the_word(actions, word):
    with pytest.raises(RewriteError, match=f"(?s)the comment text does not fit.*at {word}"):
        rewritten(f"rule r: W[form=sit] => {actions}.", sentence("a b") + sentence("Go|, sit on"))


@pytest.mark.parametrize("old", ["# text = other\n", ""])
def test_a_text_that_did_not_fit_may_become_anything(old):
    result = rewritten('rule r: W[] => W.meta.text = "else".', conllu(f"{old}1 go"))
    assert result == conllu("# text = else\n1 go")


def test_a_text_may_be_set_along_with_the_words():
    rule = 'rule r: W[form=né] => W.form = "born", W.meta.text = "é born, ô".'
    assert rewritten(rule, sentence("é né , ô")) == sentence("é born|, ô")
