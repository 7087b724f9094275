"""Control characters in a corpus, or in a file's name, do not reach the terminal."""

import warnings
from unittest.mock import Mock

import pytest

import logicgraph as lg
from logicgraph.cli.console import Run

ESCAPE = "\x1b[2J\x9b\x07"
NAME = f"a{ESCAPE}.conllu"
SENTENCE = f"# sent_id = s{ESCAPE}\n1\tw{ESCAPE}\t_\tNOUN\x07\t_\t_\t0\troot\t_\t_\n\n"


def is_clean(text):
    return "\ufffd" in text and not {"\x1b", "\x9b", "\x07"} & set(text)


def test_errors_and_warnings(run, save):
    path = save(NAME, SENTENCE)
    assert is_clean(run("query", "W[upos=NOUN]", path).err)
    assert is_clean(run("query", "W[]", f"{path}.missing").err)
    with warnings.catch_warnings(record=True, action="always") as given:
        lg.read(path).query("W[upos=NOUN]")
    assert is_clean(str(given[0].message))
    with pytest.raises(lg.CorpusError) as error:
        lg.read(save(NAME, f"1{ESCAPE}\tw\n"))
    assert is_clean(str(error.value))


def test_progress():
    Run("searching", Mock(), status := Mock()).count(1, NAME)
    assert is_clean(str(status.update.call_args.args[0]))
