"""Control characters in a corpus, or in a file's name, do not reach the terminal."""

import os
import subprocess
import warnings
from contextlib import suppress
from unittest.mock import Mock

import pytest

import logicgraph as lg
from logicgraph.cli.console import Run
from tests.support.commands import COLOUR, PROGRAM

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


def on_terminal(*arguments):
    ours, theirs = os.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm"}
    with subprocess.Popen([*PROGRAM, *arguments], stdout=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as screen:
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode()


@pytest.mark.parametrize(
    "command",
    [
        ["query", "W[]", "--format", "tsv"],
        ["check", "ud/checks.lg", "--format", "json"],
        ["convert", "--to", "conllu"],
    ],
)
def test_data_on_a_terminal(command, save):
    assert is_clean(on_terminal(*command, save(NAME, SENTENCE.replace("\tw", "\tw\x1b[31m"))))


def test_a_terminal_still_gets_colours(save):
    shown = on_terminal("query", "W[]", save(NAME, SENTENCE))
    assert COLOUR.search(shown)
    assert is_clean(COLOUR.sub("", shown))
