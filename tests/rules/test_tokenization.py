"""ud/spacing.lg and ud/contractions.lg."""

import re

import pytest

import logicgraph as lg
from tests.support.corpora import conllu

LEXICON = """
del * 1 de de ADP main _
del * 2 el el DET sister det
al * 1 a a ADP sister case
al * 2 el el DET main det
dámelo VERB 1 da dar VERB main _
dámelo VERB 2 me yo PRON dependent iobj
dámelo VERB 3 lo él PRON dependent obj
"""


def spaced(text):
    return lg.parse(text, "conllu").rewrite("ud/spacing.lg").to_text()


def test_the_marks_come_from_the_text_which_stays():
    comment = "# text = Can't  go, New York\xa0!\n"
    before = """1-2 Can't
                1 Ca _ _ _ _ _ _ _ SpaceAfter=No
                2 n't
                3 go
                4 , _ _ _ _ _ _ _ SpaceAfter=No
                5 New_York
                6 ! _ _ _ _ _ _ _ SpaceAfter=No"""
    after = """1-2 Can't
               1 Ca
               2 n't
               3 go _ _ _ _ _ _ _ SpaceAfter=No
               4 ,
               5 New_York
               6 ! _ _ _ _ _ _ _ SpaceAfter=No"""
    before, after = (comment + conllu(rows).replace("w_Y", "w Y") for rows in (before, after))
    assert spaced(before) == after


def test_a_text_that_the_words_do_not_spell_is_followed_as_far_as_they_do():
    before = conllu("# text = a,b-d.\n1 a\n2 ,\n3 c\n4 d\n5 .\n\n1 a\n2 .")
    assert spaced(before) == re.sub(r"(?m)_$", "SpaceAfter=No", before, count=2)


@pytest.mark.parametrize(
    ("text", "following", "marks"),
    [("我去。", "", 3), ("我去。", "# newpar\n", 2), ("我 去 。", "", 0)],
)
def test_no_space_follows_a_chinese_sentence_within_a_paragraph(text, following, marks):
    before = conllu(f"# text = {text}\n1 我\n2 去\n3 。\n\n{following}1 a")
    assert spaced(before) == re.sub(r"(?m)_$", "SpaceAfter=No", before, count=marks or -1)


@pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")
def test_later_rules_see_the_marks_and_may_edit_the_words():
    rules = lg.parse_rules('import "ud/spacing.lg". rule r: W[misc.SpaceAfter=No] => W.form = "x".')
    result = lg.parse(conllu("# text = a, b\n1 a\n2 ,\n3 b")).rewrite(rules)
    assert result.to_text() == conllu("# text = x, b\n1 x _ _ _ _ _ _ _ SpaceAfter=No\n2 ,\n3 b")


def test_what_the_text_shows_cannot_be_set():
    with pytest.raises(lg.RuleError, match=r"text\.after cannot be set"):
        lg.parse_rules('rule r: W[] => W.text.after = "".')


def test_a_sentence_of_ten_thousand_words():
    rows = (f"{number} {'w,'[number % 2 == 0]}" for number in range(1, 10_001))
    before = conllu("\n".join([f"# text = {'w, ' * 5000}".strip(), *rows]))
    assert spaced(before) == re.sub(r"(?m)(\tw\t.*)_$", r"\1SpaceAfter=No", before)


@pytest.mark.parametrize("name", ["ud-ewt/dev.conllu", "sud-fr-gsd/test.ud.conllu"])
def test_the_marks_of_a_treebank_are_restored(shared_data, name):
    def with_sorted_misc(text):
        lines = (line.rpartition("\t") for line in text.split("\n"))
        return [(start, sorted(misc.split("|"))) for start, _, misc in lines]

    text = (shared_data / name).read_text("utf-8")
    bare = re.sub(r"\|SpaceAfter=No|(?<=\t)SpaceAfter=No\|", "", text)
    bare = bare.replace("\tSpaceAfter=No", "\t_")
    # No text shows what follows the last word of a sentence.
    lost = [a for a, b in zip(*map(with_sorted_misc, (text, spaced(bare))), strict=True) if a != b]
    assert len(lost) == len(re.findall(r"[|\t]SpaceAfter=No.*\n\n", text))
    assert bare.count("SpaceAfter=No") < 100 < text.count("SpaceAfter=No")


@pytest.fixture
def split(save, tmp_path, monkeypatch):
    save("contractions.tsv", LEXICON.replace(" ", "\t"))
    monkeypatch.chdir(tmp_path)
    return lambda rows: lg.parse(conllu(rows), "conllu").rewrite("ud/contractions.lg").to_text()


def test_contractions_are_split_and_keep_their_capitals_and_the_text(split):
    before = """# text = Dámelo DEL río al, mar
                1 Dámelo _ VERB _ Mood=Imp 0 root
                2 DEL _ ADP _ _ 3 case
                3 río _ NOUN _ _ 1 obl
                4 al _ ADP _ _ 6 case _ SpaceAfter=No
                5 , _ PUNCT _ _ 6 punct
                6 mar _ NOUN _ _ 1 obl"""
    after = """# text = Dámelo DEL río al, mar
               1-3 Dámelo
               1 Da dar VERB _ Mood=Imp 0 root
               2 me yo PRON _ _ 1 iobj
               3 lo él PRON _ _ 1 obj
               4-5 DEL
               4 DE de ADP _ _ 6 case
               5 EL el DET _ _ 6 det
               6 río _ NOUN _ _ 1 obl
               7-8 al _ _ _ _ _ _ _ SpaceAfter=No
               7 a a ADP _ _ 10 case
               8 el el DET _ _ 10 det
               9 , _ PUNCT _ _ 10 punct
               10 mar _ NOUN _ _ 1 obl"""
    assert split(before) == conllu(after) == split(after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1 dámelo _ NOUN", "1 dámelo _ NOUN"),
        ("1 del", "1-2 del\n1 de de ADP\n2 el el DET"),
        ("1 del _ _ _ _ 0 root", "1-2 del\n1 de de ADP _ _ 0 root\n2 el el DET _ _ 1 det"),
        ("1 al _ _ _ _ 0 root", "1-2 al\n1 a a ADP _ _ 2 case\n2 el el DET _ _ 0 root"),
    ],
    ids=["another tag", "no tree", "the top word", "the top word keeps its label"],
)
def test_a_contraction_alone(split, before, after):
    assert split(before) == conllu(after)


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("DET sister", "DET Sister", "a_place_other_than"),
        ("del * 2", "del * 3", "not_numbered"),
        ("del * 2", "del * 1", "not_numbered"),
        ("del * 2", "del DET 2", "only_one_row_for_the_tag"),
        ("DET sister", "DET main", "exactly_one_main"),
    ],
)
def test_a_mistake_in_the_lexicon_is_named_with_its_contraction(split, save, right, wrong, cause):
    save("contractions.tsv", LEXICON.replace(right, wrong).replace(" ", "\t"))
    with pytest.raises(lg.LogicGraphError, match=f'(?s){cause}.*at word 2 "del"'):
        split("1 al\n2 del")
