"""Ids stay unique across the shards of a corpus."""

import pytest

import logicgraph as lg
from tests.support.corpora import conllu

SPLIT = "rule r: X[form=so] => split before X."


def named(name, second="so"):
    return conllu(f"# sent_id = {name}\n1 go _ _ _ _ 0 root\n2 {second} _ _ _ _ 1 x")


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("rule", "repeated"), [(SPLIT, "s1b"), ("rule r: X[form=on] => X.meta.sent_id = s1.", "s1")]
)
def test_an_id_that_another_file_has_is_refused(save, tmp_path, rule, repeated, stream):
    paths = [save("a.conllu", named("s1")), save("b.conllu", named("s1b", "on"))]
    with pytest.raises(
        lg.RewriteError, match=f'rule r, two sentences have the sent_id "{repeated}"'
    ):
        lg.read(paths, stream=stream).rewrite(lg.parse_rules(rule)).write(tmp_path / "out.conllu")
    assert not (tmp_path / "out.conllu").exists()


def test_files_that_shared_their_ids_go_on_sharing_them(save):
    corpus = lg.read(save("a.conllu", named("s1")), save("b.conllu", named("s1")))
    result = corpus.rewrite(lg.parse_rules(SPLIT))
    assert [match.sent_id for match in result.query("X[]")] == ["s1a", "s1b", "s1a", "s1b"]
