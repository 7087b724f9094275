"""`rewrite` says what is wrong with a first argument that is no rule file."""

import pytest

from logicgraph.cli import main


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["a.grs", "a.conllu"], "translate a.grs"), (["a.conllu", "r.lg"], "rule file comes first")],
)
def test_a_likely_slip_is_named(arguments, message, capsys):
    with pytest.raises(SystemExit):
        main(["rewrite", *arguments])
    assert message in capsys.readouterr().err
