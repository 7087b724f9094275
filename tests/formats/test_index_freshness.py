"""An index notices that the files which it was made from have changed."""

import os
import shutil
from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph.formats.index import freshness
from tests.support.commands import AGENT, DEV, snapshot
from tests.support.paths import TESTS

pytestmark = pytest.mark.usefixtures("among_examples_in_small_shards")
without_warning = pytest.mark.filterwarnings("error::logicgraph.StaleIndexWarning")
TREE = "(S (NP (NNS Owls)) (VP (VBP hoot)))\n"


def edit(path, old="goat", new="gnat"):
    """As quietly as can be: the size and the time of modification stay."""
    before, text = Path(path).stat(), Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "command",
    [
        ["query", "X[]", "old.lgi", "--count"],
        ["rewrite", AGENT, "old.lgi", "-o", "./"],
        ["index", "old.lgi", "-o", "new.lgi"],
        ["why", "X[]", "old.lgi"],
        ["eval", DEV, "old.lgi", "--task", "convert"],
    ],
    ids=lambda command: command[0],
)
def test_a_stale_index_is_refused_unless_forced(command, run):
    lg.index(DEV, "old.lgi")
    edit(DEV, "Definite=Def", "Definite=Ind")
    before = snapshot()
    status, out, err = run(*command)
    assert (status, out, snapshot()) == (1, "", before)
    assert f"old.lgi: the index is out of date: {Path(DEV).resolve()} has changed since" in err
    status, _, err = run(*command, "--force")
    assert (status, err.count("warning: old.lgi: the index is out of date")) == (0, 1)


def test_each_pass_of_a_stream_looks_anew():
    lg.index(DEV, "old.lgi")
    streamed = lg.read("old.lgi", stream=True)
    assert len(streamed) == 15
    edit(DEV)
    for use in streamed.to_text, lambda: lg.read("old.lgi"):
        with pytest.raises(lg.FileError, match="out of date"):
            use()


def test_a_file_beside_a_document_counts():
    lg.index("bio/dev", "old.lgi")
    edit("bio/dev/membranes.ptb", "NN", "NX")
    with pytest.raises(lg.FileError, match=r"membranes\.ptb has changed"):
        lg.read("old.lgi")


@without_warning
def test_a_source_may_be_touched_or_removed():
    lg.index(DEV, "old.lgi")
    for change in Path(DEV).touch, Path(DEV).unlink:
        change()
        assert len(lg.read("old.lgi")) == 15


def test_an_unchanged_source_is_not_read(monkeypatch):
    lg.index(DEV, "old.lgi")
    monkeypatch.delattr(freshness, "_digest")
    assert len(lg.read("old.lgi")) == 15


@pytest.mark.parametrize("moved", ["project", "project/old.lgi"])
@without_warning
def test_sources_are_found_after_a_move(moved, save):
    save("project/a.mrg", TREE)
    lg.index("project/a.mrg", "project/old.lgi")
    shutil.move(moved, "bio")
    (index,), (source,) = Path().rglob("old.lgi"), Path().rglob("a.mrg")
    assert len(lg.read(index)) == 1
    edit(source, "Owls", "Bats")
    with pytest.raises(lg.FileError, match="out of date"):
        lg.read(index)


def test_an_index_of_a_stale_index_is_stale():
    lg.index(DEV, "old.lgi")
    edit(DEV)
    with pytest.warns(lg.StaleIndexWarning):
        lg.index("old.lgi", "new.lgi", force=True)
    with pytest.raises(lg.FileError, match="out of date"):
        lg.read("new.lgi")


@without_warning
@pytest.mark.parametrize("corpus", ["trees", "trees/**/*.mrg", "inner.lgi"])
def test_a_file_that_is_added_gets_a_warning(corpus, save):
    save("trees/a.mrg", TREE)
    lg.index("trees", "inner.lgi")
    lg.index(corpus, "trees/all.lgi")
    save("trees/notes.md", "")
    assert len(lg.read("trees/all.lgi")) == 1
    save("trees/more/b.mrg", TREE)
    with pytest.warns(lg.StaleIndexWarning, match=r"b\.mrg has been added"):
        lg.read("trees/all.lgi")


@without_warning
def test_a_parse_that_is_put_beside_a_document_gets_a_warning(save):
    parse = Path("bio/dev/membranes.ptb").rename("parse")
    with pytest.warns(lg.JoinWarning):
        lg.index("bio/dev/membranes.ann", "old.lgi")
    save("bio/dev/other.ptb", TREE)
    lg.read("old.lgi")
    parse.rename("bio/dev/membranes.ptb")
    with pytest.warns(lg.StaleIndexWarning, match=r"membranes\.ptb has been added"):
        lg.read("old.lgi")


def test_a_source_is_safe_though_a_copy_lies_beside_the_index():
    lg.index(DEV, "old.lgi")
    shutil.copy(DEV, "bio")
    shutil.move("old.lgi", "bio")
    edit(DEV)
    with pytest.warns(lg.StaleIndexWarning):
        corpus = lg.read("bio/old.lgi")
    with pytest.raises(lg.FileError, match="has changed since it was read"):
        corpus.write("./")


@pytest.mark.parametrize("version", [1, 2])
@without_warning
def test_a_stored_index_is_compared_with_the_files_beside_it(version, save):
    shutil.copy(TESTS / f"indexes/format-{version}.lgi", "old.lgi")
    save("trees.mrg", TREE)
    assert len(lg.read("old.lgi").query("V -> S[form=Owls]")) == 2
    edit("trees.mrg", "Owls", "Bats")
    # Format 1 cannot be sure that the file is its own, and so must open without force.
    with pytest.warns(lg.StaleIndexWarning, match=r"trees\.mrg has changed"):
        corpus = lg.read("old.lgi", force=version > 1)
    with pytest.raises(lg.FileError, match="has changed since it was read"):
        corpus.write("./")
    assert "Bats" in Path("trees.mrg").read_text()
