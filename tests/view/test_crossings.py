"""An edge between sentences is stored as two loops, which people are not shown."""

import pytest

import logicgraph as lg
from logicgraph.workbench.preview import Preview
from tests.support.corpora import conllu

LINK = "rule link: A[form=Foxes] << B[form=they] => add A -[same, type=coref]-> B."
ADDED = [["added: Foxes -[same]-> they in s2"], ["added: Foxes in s1 -[same]-> they"]]


@pytest.fixture(scope="module")
def versions():
    words = enumerate(["Foxes", "they"], 1)
    text = "".join(conllu(f"# sent_id = s{n}\n1 {form} _ X _ _ 0 root") for n, form in words)
    before = lg.parse(lg.parse(text).to_text("jsonl"), scope="document")
    return before, before.rewrite(lg.parse_rules(LINK))


def test_pictures_of_changes_tell_it_in_a_note(versions):
    preview = Preview(*(corpus.shards[0] for corpus in versions))
    of_diff = [figure for (figure,) in lg.diff(*versions)._figures()]
    for figures in of_diff, [preview.figure(0), preview.figure(1)]:
        assert [figure.notes for figure in figures] == ADDED
        assert all(len(set(i.ends)) != 1 for figure in figures for i in figure.items.values())


def test_a_conversion_counts_it_once(versions):
    with pytest.warns(lg.ConversionWarning, match="left out 1 cross-sentence edge$"):
        versions[1].to_text("conllu")
