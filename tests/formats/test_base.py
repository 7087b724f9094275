"""A new format is a module and a row in the table, which this adds to a copy of the package."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import logicgraph
from logicgraph.files import shipped_folder
from tests.support.manual import recipe

MODULE = recipe("Tagged text")
ROW = """Format("tagged", "tagged", (".tagged",), beginning=rb"[^\\s/]+/[A-Z]+\\s"),"""
TEXT = "Birds/NNS sing/VBP\nHush/VB !/.\n"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """A folder with a copy of the package that has the format."""
    folder = tmp_path_factory.mktemp("package")
    shutil.copytree(Path(logicgraph.__file__).parent, folder / "logicgraph")
    shutil.copytree(shipped_folder("grammars"), folder / "grammars")
    (folder / "logicgraph/formats/tagged.py").write_text(MODULE, encoding="utf-8")
    table = folder / "logicgraph/formats/__init__.py"
    source = table.read_text(encoding="utf-8")
    table.write_text(source.replace('Format("asp"', ROW + 'Format("asp"'), encoding="utf-8")
    return folder


@pytest.fixture
def command(package, tmp_path, save):
    """Runs the copy's command line beside a corpus `c`, and gives all that it prints."""
    save("c/a.tagged", TEXT)
    save("c/more/b.tagged", "Bees/NNS hum/VBP\n")
    program = (
        f"import sys; sys.path.insert(0, {str(package)!r}); import logicgraph.cli as c; c.main()"
    )

    def command(*arguments, stdin=""):
        line = [sys.executable, "-c", program, *arguments]
        done = subprocess.run(line, cwd=tmp_path, input=stdin, text=True, capture_output=True)
        return done.stdout + done.stderr

    return command


def test_it_is_found_in_a_folder_and_indexed(command):
    command("index", "c", "-o", "c.lgi")
    assert command("query", "W[xpos=NNS]", "c.lgi", "--count") == "2\n"


def test_it_is_recognised_without_a_suffix_and_converted(command):
    converted = command("convert", "-", "--to", "penn", stdin=TEXT)
    assert converted == "( (NNS Birds) (VBP sing) )\n( (VB Hush) (. !) )\n"
    assert command("convert", "-", "--to", "tagged", stdin=converted) == TEXT


def test_a_folder_is_rewritten_file_by_file(command, save, tmp_path):
    save("r.lg", "rule r: W[xpos=VBP] => W.form = upper(W.form).")
    command("rewrite", "r.lg", "c", "-o", "out/")
    assert (tmp_path / "out/a.tagged").read_text() == TEXT.replace("sing", "SING")
    assert (tmp_path / "out/more/b.tagged").read_text() == "Bees/NNS HUM/VBP\n"


def test_a_result_that_it_cannot_hold_is_refused(command, save):
    save("r.lg", 'rule r: W[xpos=VB] => W.xpos = "A/B".')
    message = command("rewrite", "r.lg", "c/a.tagged")
    assert "no form or xpos that fits in form/xpos" in message
    assert "a.tagged:2" in message


@pytest.mark.parametrize(
    ("rule", "cause"),
    [("W[] => W.lemma = x", "no place for this lemma"), ("A < B => add A -[x]-> B", "types word")],
)
def test_an_edit_that_it_would_lose_is_refused(command, save, rule, cause):
    assert cause in command("rewrite", save("r.lg", f"rule r: {rule}."), "c/a.tagged")


def test_the_help_names_it(command):
    assert "tagged" in command("convert", "--help")
