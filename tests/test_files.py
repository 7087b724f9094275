"""Finding and opening files."""

import os
import random
import threading

import pytest

import logicgraph as lg
from logicgraph import files
from logicgraph.errors import FileError
from logicgraph.formats.finding import corpus_files
from tests.support.corpora import random_corpus, written

TEXT = random_corpus(random.Random(0), 40)


def write(path, text=TEXT):
    with lg.transaction() as output:
        output.write(path, text)
    return path


def read(path):
    return written(*lg.read(path).shards)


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
    assert corpus_files(["c"]) == ["c/a/z.CONLLU.gz", "c/b.conllu"]
    assert corpus_files(["*/*.conllu", "-"]) == ["c/b.conllu", "-"]
    assert corpus_files(["~[d].conllu"]) == ["~[d].conllu"]


def test_linked_subfolders_are_searched_once(save, tmp_path, monkeypatch):
    for name in "c/v2/a.conllu", "elsewhere/b.conllu":
        save(name, "")
    monkeypatch.chdir(tmp_path)
    for link, target in ("c/latest", "v2"), ("c/more", "../elsewhere"), ("c/v2/up", ".."):
        os.symlink(target, link)  # noqa: PTH211
    assert corpus_files(["c"]) == ["c/more/b.conllu", "c/v2/a.conllu"]


def test_no_corpus_file_of_a_folder_is_left_out_silently(save, tmp_path, monkeypatch):
    for name in "c/a.conllu", "c/b.mrg", "c/c.mrg", "c/d.jsonl", "t/a.mrg":
        save(name, "")
    for folder in "ct":
        save(f"{folder}/stats.xml", '<?xml version="1.0"?>\n<!-- lexUnit -->\n<treebank>')
        save(f"{folder}/text.xml", '<?xml version="1.0"?>\n<fullTextAnnotation>')
    monkeypatch.chdir(tmp_path)
    with pytest.warns(lg.JoinWarning) as caught:
        assert corpus_files(["c", "t"]) == ["c/a.conllu", "t/a.mrg", "t/text.xml"]
    assert [str(warning.message).split(" its ")[-1] for warning in caught] == [
        "penn files are left out: 2, the first being c/b.mrg",
        "jsonl files are left out: 1, the first being c/d.jsonl",
        "framenet files are left out: 1, the first being c/text.xml",
    ]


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
        corpus_files([name])
