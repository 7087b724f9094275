"""Outputs appear whole and together, or not at all."""

import gzip
import os
import random
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

import logicgraph as lg
from tests.support.commands import AGENT, DEV, PROGRAM, snapshot

pytestmark = pytest.mark.usefixtures("among_examples_in_small_shards")


def write(path, text="new"):
    with lg.transaction() as output:
        output.write(path, text)


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, ValueError])
@pytest.mark.parametrize("path", [AGENT, "new.conllu.gz", "-"])
def test_half_a_file_never_appears(path, interruption, capfd):
    before = snapshot()
    with pytest.raises(interruption), lg.transaction() as output, output.open(path) as stream:
        stream.write(b"half")
        raise interruption
    assert (snapshot(), capfd.readouterr().out) == (before, "")


def test_files_appear_only_at_the_end_of_the_outermost_block():
    corpus = lg.read(DEV)
    with lg.transaction():
        corpus.write("a.conllu")
        corpus.write("out/")
        assert not Path("a.conllu").exists()
    assert Path("a.conllu").read_bytes() == Path("out", DEV).read_bytes() == Path(DEV).read_bytes()


def test_an_error_that_is_caught_drops_only_its_own_file(save):
    save("bad.conllu", "1\tbroken\n")
    before = snapshot()
    with lg.transaction() as output:
        with pytest.raises(lg.CorpusError):
            lg.read(DEV, "bad.conllu", stream=True).write("out/")
        with pytest.raises(ValueError, match="half"), output.open(AGENT):
            raise ValueError("half")
        output.write("good", "good")
    assert snapshot() == before | {Path("good"): b"good"}


def test_replacing_keeps_the_mode_and_follows_a_link(save):
    target, link = save("target", "old"), Path("link")
    target.chmod(0o600)
    link.symlink_to(target)
    with lg.transaction() as output, output.open(link) as stream:
        assert [draft.stat().st_mode & 0o777 for draft in Path().glob(".*.new")] == [0o600]
        stream.write(b"new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("name", ["missing/a", "bio", f"{DEV}/a", "x" * 300, "new/", ""])
def test_a_place_that_cannot_be_written(name):
    before = snapshot()
    with pytest.raises(lg.FileError, match="cannot be written"):
        write(name)
    assert snapshot() == before


def test_nothing_is_written_once_the_block_has_ended():
    before = snapshot()
    with lg.transaction() as output:
        pass
    with pytest.raises(lg.FileError, match="has ended"):
        output.write("late", "text")
    assert snapshot() == before


@pytest.mark.parametrize("name", ["link.gz", "a.GZ"])
def test_the_name_decides_on_compression(name):
    Path("link.gz").symlink_to("blob")
    write(name)
    assert gzip.decompress(Path(name).read_bytes()) == b"new"


def test_the_longest_name_can_be_written():
    write("x" * 255)
    assert Path("x" * 255).read_text() == "new"


def test_a_draft_is_synced_through_a_handle_that_writes(monkeypatch):
    """Windows refuses any other."""
    fcntl, modes = pytest.importorskip("fcntl"), []
    monkeypatch.setattr(os, "fsync", lambda fd: modes.append(fcntl.fcntl(fd, fcntl.F_GETFL)))
    write("a.gz")
    assert [mode & os.O_ACCMODE for mode in modes] == [os.O_WRONLY]


def test_another_thread_can_write():
    thread = threading.Thread(target=write, args=["a"])
    thread.start()
    thread.join()
    assert Path("a").read_text() == "new"


@pytest.mark.parametrize("seed", range(6))
def test_a_failure_while_files_are_put_in_place_takes_all_back(seed, save, monkeypatch):
    def refuse(*_):
        raise OSError("not on this file system")

    def replace(source, target):
        calls.append(source)
        if len(calls) == failing:
            rng.choice([refuse, lambda: signal.raise_signal(signal.SIGINT)])()
        return original(source, target)

    rng, names = random.Random(seed), [f"{n % 3}/{n}" for n in range(9)]
    for name in rng.sample(names, 4):
        save(name, name)
    before, calls, failing, original = snapshot(), [], rng.randint(1, 9), Path.replace
    monkeypatch.setattr(Path, "replace", replace)
    if seed % 2:
        monkeypatch.setattr(os, "link", refuse)
    with pytest.raises((KeyboardInterrupt, lg.FileError)), lg.transaction() as output:
        output.remove(AGENT)
        for name in names:
            output.make_folder(Path(name).parent)
            output.write(name, "new")
    assert snapshot() == before


def test_ctrl_c_amid_300_files_leaves_them_all_as_they_were(run, save, monkeypatch):
    def replace(source, target):
        if target.name == "150.mrg" and source.suffix == ".new":
            signal.raise_signal(signal.SIGINT)
        return original(source, target)

    for number in range(300):
        save(f"c/{number:03}.mrg", "(S (NN owls))\n")
    save("r.lg", "rule r: X[form=owls] => X.form = bats.")
    before, original = snapshot(), Path.replace
    monkeypatch.setattr(Path, "replace", replace)
    assert (run("rewrite", "r.lg", "c", "-o", "c/").status, snapshot()) == (130, before)


SCRIPT = f"import logicgraph as lg; lg.read('-', stream=True).write({DEV!r})"


@pytest.mark.parametrize(
    ("number", "command"),
    [
        (signal.SIGINT, [*PROGRAM, "rewrite", AGENT, "-", "-o", DEV]),
        (signal.SIGTERM, [*PROGRAM, "rewrite", AGENT, "-", "-o", DEV]),
        (signal.SIGHUP, [*PROGRAM, "rewrite", AGENT, "-", "-o", DEV]),
        (signal.SIGHUP, [PROGRAM[0], "-c", SCRIPT]),
    ],
)
def test_an_interrupted_run_leaves_no_draft(number, command):
    before = snapshot()
    assert (interrupted(command, number, signal.SIG_DFL), snapshot()) == (128 + number, before)


def test_a_run_under_nohup_goes_on():
    assert interrupted([PROGRAM[0], "-c", SCRIPT], signal.SIGHUP, signal.SIG_IGN) == 0
    assert len(lg.read(DEV)) == 1


def interrupted(command, number, disposition):
    """The status of a command that gets a signal once it has a draft, and then a sentence."""
    before, previous = snapshot(), signal.signal(number, disposition)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        signal.signal(number, previous)
        while process.poll() is None and snapshot() == before:
            time.sleep(0.02)
        process.send_signal(number)
        _, err = process.communicate(b"1\tHush" + b"\t_" * 8 + b"\n\n", timeout=60)
    assert not err.strip()
    return process.returncode


@pytest.mark.parametrize(
    ("command", "output", "redirection"),
    [
        ("convert dev.conllu --to conllu", "/dev/stdout", ">>"),
        ("query 'X[]' dev.conllu", "/dev/stderr", "2>>"),
        ("query 'X[]' dev.conllu --count", "/dev/fd/3", "3>>"),
    ],
)
def test_a_log_is_added_to(command, output, redirection, save):
    log, line = save("log", "earlier\n"), f"{' '.join(PROGRAM)} {command}"
    subprocess.run(f"{line} -o {output} {redirection} log", shell=True, check=True)
    assert log.read_bytes() == b"earlier\n" + subprocess.check_output(line, shell=True)
