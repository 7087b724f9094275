"""Runs the manual: the blocks of each page in order, in a folder with a copy of examples/.

- In a `console` block, each `$` line is run, and must print just what is shown below it. `...`
  stands for any text, but one line at least must be shown whole. A command may fail only if its
  whole message is shown.
- `python` blocks share their names. One that starts with `>>>` is a doctest.
- `lg` blocks are compiled. One that starts with `% NAME.lg` is saved under that name.
- Blocks in other languages, such as `sh` and `py`, are not run.
- Each picture on a page is the file of that name which the page's commands draw.
"""

import doctest
import io
import re
import shlex
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from decimal import Decimal
from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph.cli import main
from tests.support.manual import PAGES, blocks, commands, prose

pytestmark = pytest.mark.usefixtures("beside_examples")

PICTURE = re.compile(r"!\[[^]]*\]\(([^)]+)\)")
DECIMAL = re.compile(r"(\d+\.\d+)")
SHELL_OPERATORS = {"|", "<", ">", ">>", "2>", "2>&1", "&&", "||", ";"}
PRINTS_LEARNED_SCORES = re.compile(r"logicgraph (learn|apply|inspect|eval|cross-validate) ")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    names = {}
    for language, code in blocks(page):
        if language == "console":
            check_console(code)
        elif language == "python":
            check_python(code, names)
        elif language == "lg":
            check_rules(code)
    for picture in map(Path, PICTURE.findall(prose(page))):
        assert content(page.parent / picture) == content(Path(picture.name)), f"draw {picture} anew"


def content(picture):
    """Of a chart only the texts, since the rest depends on the version of matplotlib."""
    svg = picture.read_text(encoding="utf-8")
    return re.findall(r">([^<>]*)</text>", svg) if 'id="axes_1"' in svg else svg


def check_python(code, names):
    if not code.startswith(">>>"):
        exec(code, names)
        return
    test = doctest.DocTestParser().get_doctest(code, names, "block", None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, clear_globs=False).failed
    names.update(test.globs)


def check_rules(code):
    lg.parse_rules(code)
    if name := re.match(r"% (\w+\.lg)\n", code):
        Path(name[1]).write_text(code, encoding="utf-8")


def check_console(code):
    assert code.startswith("$ "), f"a console block must begin with a command:\n{code}"
    for line, shown in commands(code):
        status, printed = run_command(line)
        report = f"\n$ {line}\n{printed}"
        if "..." in shown:
            whole_lines = [row for row in shown.splitlines() if row.strip() and "..." not in row]
            assert whole_lines, f"the page shows no whole line of{report}"
        if status != 0:
            assert shown.strip() and "..." not in shown, f"the page hides the failure of{report}"
        learned = bool(PRINTS_LEARNED_SCORES.match(line))
        assert agrees(shown, printed, learned), f"the page shows other output than{report}"


def run_command(line):
    """The exit status of a command line, and what it prints on both streams.

    `logicgraph` runs in this process, which saves a second a command, unless it needs a shell.
    """
    program, *arguments = shlex.split(line, comments=True)
    has_glob = any("*" in word and f" {word}" in line for word in arguments)  # not in quotes
    if program != "logicgraph" or has_glob or SHELL_OPERATORS.intersection(arguments):
        result = subprocess.run(
            line, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        return result.returncode, result.stdout
    both = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    with redirect_stdout(both), redirect_stderr(both), pytest.raises(SystemExit) as exit:
        main(arguments)
    return exit.value.code, both.buffer.getvalue().decode()


def agrees(shown, printed, learned):
    """Whether a page shows what was printed, apart from white space at the ends of lines.

    Machines round differently, so a `learned` score may be off by one in its last digit.
    """
    pattern = ""
    # A split at a group gives text, a number, text, a number, and so on.
    for place, part in enumerate(DECIMAL.split(trimmed(shown))):
        if learned and place % 2:
            pattern += or_its_neighbours(Decimal(part))
        else:
            pattern += re.escape(part).replace(re.escape("..."), ".*")
    return re.fullmatch(pattern, trimmed(printed), re.DOTALL) is not None


def trimmed(text):
    return "\n".join(row.rstrip() for row in text.rstrip().splitlines())


def or_its_neighbours(number):
    """A regular expression for 0.49, 0.50 or 0.51, given 0.50."""
    step = Decimal(10) ** number.as_tuple().exponent
    return "(?:{})".format("|".join(re.escape(str(number + n * step)) for n in (-1, 0, 1)))


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("$ echo one\n", "other output"),
        ("$ true\none\n", "other output"),
        ("$ echo one; echo two\none\n", "other output"),
        ("$ echo one >&2\n", "other output"),
        ("$ echo 0.51\n0.50\n", "other output"),
        ("$ logicgraph query 'V[lemma=give]' examples/train.conllu --count\n3\n", "other output"),
        ("$ echo one\n...\n", "no whole line"),
        ("$ echo one two\none ...\n", "no whole line"),
        ("$ false\n", "hides the failure"),
        ("$ echo one; echo two; false\none\n...\n", "hides the failure"),
        ("echo one\n", "must begin with a command"),
    ],
)
def test_a_wrong_console_block_is_refused(code, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_console(code)


@pytest.mark.parametrize(
    ("printed", "expected"),
    [("f1 92.50", True), ("f1 92.49", True), ("f1 92.52", False), ("f2 92.50", False)],
)
def test_a_learned_score_may_differ_in_its_last_digit(printed, expected):
    assert agrees("f1 92.50", printed, learned=True) is expected
