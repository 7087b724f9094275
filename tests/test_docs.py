"""Runs the manual: the blocks of each page in order, in a folder with a copy of examples/.

- `python` blocks share their names. One that starts with `>>>` is a doctest.
- In `console` blocks, each `$ logicgraph` line is run. Output that is shown must match, where
  `...` is any text. A command may fail only if its whole message is shown.
- `lg` blocks are compiled. One that starts with `% NAME.lg` is saved under that name.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import logicgraph as lg

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^ *```(python|console|lg)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (logicgraph (?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


@pytest.fixture(autouse=True)
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def shell(command):
    return subprocess.run(
        command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


def run_python(code, names):
    if not code.startswith(">>>"):
        exec(code, names)
        return
    test = doctest.DocTestParser().get_doctest(code, names, "block", None, 0)
    assert not doctest.DocTestRunner(optionflags=LENIENT).run(test, clear_globs=False).failed
    names.update(test.globs)


def run_console(code, _names):
    for command, shown in COMMAND.findall(code):
        result = shell(command)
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


def test_demo():
    result = shell("sh examples/demo.sh")
    assert result.returncode == 0, result.stdout
    assert "warning" not in result.stdout
    assert lg.load_rules("build/demo/enhancer/rules.lg").by_name()


@pytest.mark.parametrize("name", ["train", "dev"])
def test_example_corpus_is_valid_ud(name):
    result = shell(f"udvalidate --lang en --level 3 examples/{name}.conllu")
    assert result.returncode == 0, result.stdout


def test_example_rules_give_each_word_its_depth():
    corpus = lg.read("examples/dev.conllu").rewrite("examples/depth.lg")
    right = corpus.query("X[], X.misc.Depth = count { A ->> X }")
    assert len(right) == len(corpus.query("X[]"))
