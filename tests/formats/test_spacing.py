"""How `# text` and the marks of spacing follow a rewrite."""

import re

import pytest

from tests.support.corpora import cases, rewritten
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
