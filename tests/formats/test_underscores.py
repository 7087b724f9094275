"""A cell that is set to `_` is as absent in memory as in the file."""

import pytest

import logicgraph as lg
from logicgraph.formats.conllu.underscores import followed
from tests.support.corpora import conllu

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")

TEXT = conllu("1 owls owl NOUN NNS _ 0 root")


@pytest.mark.parametrize(("name", "left"), [("lemma", 0), ("xpos", 0), ("form", 1)])
def test_an_underscore_unsets_any_cell_but_the_form(name, left):
    before = lg.parse(TEXT)
    after = before.rewrite(lg.parse_rules(f'rule r: X[] => X.{name} = "_".'))
    result = lg.Corpus(map(followed, before.shards, after.shards))
    for corpus in result, lg.parse(result.to_text()):
        assert len(corpus.query(f"X[{name}=*]")) == left
