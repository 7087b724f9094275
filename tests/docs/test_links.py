"""The pages lead somewhere: their links resolve, and their lists are complete."""

import re
from collections import Counter

import pytest

from logicgraph.cli import COMMANDS
from logicgraph.formats import FORMATS
from tests.support.manual import PAGES, prose
from tests.support.paths import ROOT

OTHER_PAGES = [ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md", ROOT / "examples/README.md"]
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
CODE = re.compile(r"`[^`]*`")
RELATIVE_LINK = re.compile(r"\]\((?!https?:)([^)\s]+)\)")


def anchors(page):
    """The anchors that GitHub gives the headings of a page. It numbers those that repeat."""
    names = Counter(
        re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        for heading in HEADING.findall(prose(page))
    )
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_links(page):
    links = RELATIVE_LINK.findall(CODE.sub("", prose(page)))
    return [link for link in links if not resolves(link, page)]


@pytest.mark.parametrize("page", PAGES + OTHER_PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert broken_links(page) == []


def test_broken_links_are_found(save):
    save("other.md", "# Liu's `table` 5.3\n## Limits\n## Limits\n```sh\n# comment\n```\n")
    good = ["other.md", "other.md#lius-table-53", "other.md#limits-1", "#top", "https://a.example"]
    broken = ["gone.md", "other.md#limits-2", "other.md#comment", "#limits"]
    links = " ".join(f"[`text`]({link})" for link in good + broken)
    assert broken_links(save("page.md", f"# Top\n`p[a](X)` {links}\n")) == broken


def test_the_readme_lists_every_page():
    readme = prose(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"/{page.name})" not in readme] == []


def test_every_command_is_listed():
    page = prose(ROOT / "docs/commands.md")
    assert [name for name in COMMANDS if f"[`{name} " not in page] == []


def test_every_format_is_listed():
    page = prose(ROOT / "docs/formats.md")
    assert [name for name in FORMATS if f"\n| `{name}` |" not in page] == []
