"""The pages of the manual, and the commands that they show."""

import re
from textwrap import dedent
from typing import NamedTuple

from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


class Block(NamedTuple):
    """A fenced block of a page."""

    language: str
    code: str


class Command(NamedTuple):
    """What follows a `$` in a `console` block, and the output that is shown below it."""

    line: str
    shown: str


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [Block(language, dedent(code)) for language, code in BLOCK.findall(text)]


def commands(code):
    return [Command(line.replace("\\\n", ""), shown) for line, shown in COMMAND.findall(code)]


def prose(page):
    """The text of a page without its fenced blocks."""
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def recipe(beginning):
    """The module in design.md whose docstring begins so."""
    modules = (code for _, code in blocks(ROOT / "docs/design.md"))
    return next(code for code in modules if code.startswith(f'"""{beginning}'))
