"""Runs the manual: the blocks of each page in order, in a folder with a copy of examples/.

- `python` blocks share their names. One that starts with `>>>` is a doctest.
- In `console` blocks, each `$ logicgraph` line is run. Output that is shown must match, where
  `...` is any text. A command may fail only if its whole message is shown.
- `lg` blocks are compiled. One that starts with `% NAME.lg` is saved under that name.
"""

import doctest
import io
import re
import shlex
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from textwrap import dedent

import pytest

import logicgraph as lg
from logicgraph.cli import main
from tests.support.paths import ROOT

BLOCK = re.compile(r"^ *```(python|console|lg)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (logicgraph (?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


pytestmark = pytest.mark.usefixtures("beside_examples")


def shell(command):
    return subprocess.run(
        command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


def logicgraph(command):
    """In this process, which saves a second a command, unless it needs a shell."""
    words = shlex.split(command.replace("\\\n", ""), comments=True)
    if {"|", ">", "<", "&&"} & set(words):
        return shell(command)
    both = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    with redirect_stdout(both), redirect_stderr(both), pytest.raises(SystemExit) as exit:
        main([path for word in words[1:] for path in expanded(word, command)])
    return subprocess.CompletedProcess(command, exit.value.code, both.buffer.getvalue().decode())


def expanded(word, command):
    is_glob = "*" in word and f" {word}" in command  # and so not in quotes
    return sorted(map(str, Path().glob(word))) if is_glob else [word]


def run_python(code, names):
    if not code.startswith(">>>"):
        exec(code, names)
        return
    test = doctest.DocTestParser().get_doctest(code, names, "block", None, 0)
    assert not doctest.DocTestRunner(optionflags=LENIENT).run(test, clear_globs=False).failed
    names.update(test.globs)


def run_console(code, _names):
    for command, shown in COMMAND.findall(code):
        result = logicgraph(command)
        report = f"$ {command}\n{result.stdout}"
        assert result.returncode == 0 or (shown.strip() and "..." not in shown), report
        if shown.strip():
            assert doctest.OutputChecker().check_output(shown, result.stdout, LENIENT), report


def run_lg(code, _names):
    lg.parse_rules(code)
    if name := re.match(r"% (\w+\.lg)\n", code):
        Path(name[1]).write_text(code, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    runners, names = {"python": run_python, "console": run_console, "lg": run_lg}, {}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        runners[language](dedent(code), names)
