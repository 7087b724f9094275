"""Finding, opening and safely writing files."""

import os
import random
import threading
from pathlib import Path

import pytest

from logicgraph import files, formats
from logicgraph.errors import FileError
from tests.support.corpora import random_corpus, written

TEXT = random_corpus(random.Random(0), 40)


def write(path, text=TEXT):
    with files.writing(path) as stream:
        stream.write(text.encode())
    return path


def read(path):
    return written(*formats.read_files([str(path)]))


@pytest.mark.parametrize("suffix", files.COMPRESSION_SUFFIXES)
def test_compressed_files(tmp_path, suffix):
    path = write(tmp_path / f"a.conllu{suffix}")
    assert path.stat().st_size < len(TEXT) / 2
    assert read(path) == TEXT
    assert read(path.rename(tmp_path / "unnamed")) == TEXT


@pytest.mark.parametrize("suffix", files.COMPRESSION_SUFFIXES)
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-20],
        lambda data: data[:12] + bytes(40) + data[52:],
        lambda _: b"1\ta" * 9,
    ],
    ids=["truncated", "overwritten", "not compressed"],
)
def test_damaged_compressed_files(tmp_path, suffix, damage):
    path = write(tmp_path / f"a.conllu{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(FileError, match=f"a.conllu{suffix}: cannot be read: ."):
        read(path)


def test_a_named_pipe_is_read_and_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=write, args=[pipe], daemon=True).start()
    assert read(pipe) == TEXT
    assert pipe.is_fifo()


def test_folders_and_globs(save, tmp_path, monkeypatch):
    for name in "c/b.conllu", "c/a/z.CONLLU.gz", "c/notes.txt", "c/.git/x.conllu", "~[d].conllu":
        save(name, "")
    monkeypatch.chdir(tmp_path)
    assert formats.corpus_files(["c"]) == ["c/a/z.CONLLU.gz", "c/b.conllu"]
    assert formats.corpus_files(["*/*.conllu", "-"]) == ["c/b.conllu", "-"]
    assert formats.corpus_files(["~[d].conllu"]) == ["~[d].conllu"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("trian.conllu", "no such file\ndid you mean train.conllu?"),
        ("empty", "the folder holds no"),
        ("x" * 300, "no such file|cannot be read"),
    ],
)
def test_a_corpus_that_is_not_there(save, tmp_path, monkeypatch, name, message):
    save("train.conllu", "")
    save("empty/notes.txt", "")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileError, match=message):
        formats.corpus_files([name])


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, ValueError])
def test_output_appears_whole_or_not_at_all(save, tmp_path, interruption):
    old = save("old.conllu", "old")
    for path in old, tmp_path / "new.conllu.gz":
        with pytest.raises(interruption), files.writing(path) as stream:
            stream.write(b"half")
            raise interruption
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "old"


def test_replacing_keeps_the_mode_and_follows_a_link(save, tmp_path):
    target, link = save("target.conllu", "old"), tmp_path / "link.conllu"
    target.chmod(0o600)
    link.symlink_to(target)
    write(link, "new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_name_that_ends_in_a_slash_is_no_file(tmp_path):
    with pytest.raises(FileError, match="it names a folder"):
        write(f"{tmp_path}/new/")
    assert not list(tmp_path.iterdir())


def test_a_folder_is_replaced_whole(save, tmp_path):
    folder = save("model/old.txt", "old").parent
    with files.replacing(folder) as draft:
        draft.mkdir()
        (draft / "new.txt").touch()
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "new.txt"]


@pytest.mark.parametrize("name", ["missing/a.conllu", "folder", "folder/kept.txt/a", "x" * 300])
def test_a_place_that_cannot_be_written(save, tmp_path, name):
    kept = save("folder/kept.txt", "kept")
    with pytest.raises(FileError, match="cannot be written"):
        write(Path(tmp_path, name))
    assert sorted(tmp_path.rglob("*")) == [kept.parent, kept]
