"""Commands give the same output on threads, on processes and on a cluster."""

import pickle
import resource
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph import files, parallel
from logicgraph.cli.console import Run
from logicgraph.formats import jsonl, pieces, spinal
from logicgraph.formats.conllu import lines
from logicgraph.formats.penn import documents
from logicgraph.formats.roles import schemes
from logicgraph.pipeline import remote, workers
from tests.support.paths import ROOT

TRAIN, MODEL = ROOT / "examples/train.conllu", ROOT / "tests/models/format-2"
AGENT = ROOT / "examples/agent.lg"
RULES = """
rule mark: X[upos=NOUN] => X.misc.Seen = yes.
rule never: X[upos=NUON] => X.misc.Seen = no.
"""
COMMANDS = {
    "lines": ["query", "V -[nsubj]-> S", TRAIN],
    "limit": ["query", "V -[nsubj]-> S", TRAIN, "--limit", "23"],
    "table": ["query", "V -[nsubj]-> S", TRAIN, "--format", "json", "--limit", "23"],
    "count": ["query", "V[upos=VREB|NOUN]", TRAIN, "--count"],
    "groups": ["query", "V[upos=VERB]", TRAIN, "--group-by", "V.lemma,V.lema"],
    "rewrite": ["rewrite", "mark.lg", TRAIN],
    "diff": ["rewrite", "mark.lg", TRAIN, "--diff"],
    "check": ["check", "forbid.lg", TRAIN, "--format", "tsv"],
    "apply": ["apply", "model", TRAIN],
    "record": ["apply", "model", TRAIN, "--record", "-", "-o", "out.conllu"],
    "documents": ["rewrite", "join.lg", *[TRAIN] * 2],
    "error": ["query", "V[upos=VERB]", TRAIN, "bad.conllu"],
}


@pytest.fixture(autouse=True)
def many_pieces(tmp_path, monkeypatch, save):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lines, "SHARD_BYTES", 6000)
    save("mark.lg", RULES)
    save("forbid.lg", "forbid noun: X[upos=NOUN].")
    save("join.lg", 'scope document. rule join: _[form="."] < W[upos=DET] => join before W.')
    save("bad.conllu", "1\tx\n")
    shutil.copytree(MODEL, "model")


@pytest.mark.parametrize("name", ["lines", "limit", "table", "count", "groups", "diff", "check"])
def test_output_does_not_depend_on_the_pieces(name, run, monkeypatch):
    in_pieces = run(*COMMANDS[name])
    monkeypatch.setattr(lines, "SHARD_BYTES", 10**6)
    assert in_pieces.out
    assert in_pieces == run(*COMMANDS[name])


@pytest.mark.parametrize("name", ["record", "documents", "error"])
def test_processes_give_what_threads_give(name, run, monkeypatch):
    expected, started, on_processes = run(*COMMANDS[name]), [], remote.on_processes
    monkeypatch.setattr(workers, "WORTH_PROCESSES", {"locked": 1, "unlocked": 1})
    monkeypatch.setattr(parallel, "CORES", parallel.THREADS + 1)
    monkeypatch.setattr(remote, "PROCESSES", 2)
    monkeypatch.setattr(remote, "on_processes", lambda *a: started.append(1) or on_processes(*a))
    assert expected.out
    assert run(*COMMANDS[name]) == expected
    assert started


def test_a_small_input_starts_no_process(run, monkeypatch):
    monkeypatch.delattr(remote, "on_processes")
    assert run(*COMMANDS["apply"]).status == 0


def test_a_limit_stops_the_reading(run, monkeypatch):
    cut, original = [], lines.after_empty_line
    monkeypatch.setattr(lines, "after_empty_line", lambda *a: cut.append(1) or original(*a))
    result = run("query", "V[]", *[TRAIN] * 20, "bad.conllu", "--count", "--limit", "3")
    assert (result.status, result.out) == (0, "3\n")
    assert len(cut) <= parallel.THREADS + 2


def test_errors_come_in_the_order_of_the_items():
    def items():
        yield from (1, 0)
        raise KeyError

    results = parallel.map_ahead(lambda n: 1 // n, items(), ahead=5)
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "logicgraph", "--help"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip().split(".")[0] for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & {"polars", "sklearn", "clingo", "numpy", "distributed"}


@pytest.mark.parametrize(
    "command",
    [
        ["index", TRAIN, "-o", "out.lgi"],
        ["rewrite", "mark.lg", TRAIN, "-o", "old.conllu"],
        ["rewrite", "mark.lg", "small.conllu", TRAIN, "-o", "out/"],
        ["rewrite", "mark.lg", TRAIN],
        ["query", "X[]", TRAIN, "-o", "out.txt"],
        ["apply", "model", TRAIN, "-o", "out.conllu", "--record", "edits.tsv"],
    ],
)
def test_a_full_disk_leaves_no_partial_output(command, run, save):
    old = save("old.conllu", "as it was")
    save("small.conllu", "1\tHush" + "\t_" * 8 + "\n\n")
    before, limits = set(Path().rglob("*")), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        result = run(*command)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result.status, result.out) == (1, "")
    assert "cannot be written: File too large" in result.err
    assert (set(Path().rglob("*")), old.read_text()) == (before, "as it was")


@pytest.mark.parametrize("end", ["", "\n"], ids=["a line", "a sentence"])
@pytest.mark.parametrize(
    "suffix", ["conllu", "conllx", "mrg", "gold_conll", "spinal", "jsonl", "xml", "prop", "ann"]
)
def test_what_never_ends_is_refused(suffix, end, save, monkeypatch):
    for module in lines, documents, schemes, spinal, jsonl:
        monkeypatch.setattr(module, "SHARD_BYTES", 100)
    monkeypatch.setattr(pieces, "MAX_SENTENCE_BYTES", 1000)
    monkeypatch.setattr(documents, "MAX_TREE_BYTES", 1000)
    monkeypatch.setattr(files, "MAX_DOCUMENT_BYTES", 1000)
    save("long.txt", "word")
    save("long.tree", "(S (N word))")
    path = save(f"long.{suffix}", ("(word" + end * (suffix != "jsonl")) * 1000)
    with pytest.raises(lg.LimitError, match=rf"long\.{suffix}"):
        lg.read(path)


@pytest.mark.parametrize("size", [1, 10, 60])
def test_derivations_are_cut_between_sentences(size, save, monkeypatch):
    sentence = "{}\r\nroot 0\r\n#0 Hush\r\nspine: a_( S ( VP VB^ ) )\r\n\r\n"
    path = save("some.spinal", text := "".join(map(sentence.format, range(9))))
    whole = lg.read(path).query("X[]").to_polars()
    monkeypatch.setattr(spinal, "SHARD_BYTES", size)
    cut = lg.read(path)
    assert len(cut.shards) > 2
    assert (cut.to_text(), cut.query("X[]").to_polars().rows()) == (text, whole.rows())


@contextmanager
def dask(role, *arguments, folder):
    """The folder is empty, so that no file of the client's is found by a relative name."""
    command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0", *map(str, arguments)]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    yield from started_cluster(tmp_path_factory.mktemp("cluster"))


@pytest.fixture
def doomed_cluster(tmp_path_factory):
    """For a test that kills a part of it."""
    yield from started_cluster(tmp_path_factory.mktemp("cluster"))


def started_cluster(folder):
    distributed = pytest.importorskip("distributed")
    shared = "--scheduler-file", folder / "scheduler.json"
    with ExitStack() as stack:
        scheduler = stack.enter_context(dask("scheduler", "--port", 0, *shared, folder=folder))
        options = *shared, "--nthreads", 1, "--no-nanny", "--local-directory", folder
        processes = [stack.enter_context(dask("worker", *options, folder=folder)) for _ in "ab"]
        with distributed.Client(scheduler_file=str(shared[1]), timeout=100) as client:
            client.wait_for_workers(2, timeout=100)
            address = client.scheduler.address
        yield address, processes, scheduler


@pytest.mark.parametrize("name", COMMANDS)
def test_a_cluster_gives_what_this_machine_gives(name, cluster, run):
    assert run(*COMMANDS[name], "--cluster", cluster[0]) == run(*COMMANDS[name])


def test_the_api_works_on_a_cluster(cluster, monkeypatch):
    used, on_cluster = [], remote.on_cluster
    monkeypatch.setattr(remote, "on_cluster", lambda *a: used.append(a[0]) or on_cluster(*a))
    there, here = (lg.read(TRAIN, cluster=c).rewrite(AGENT) for c in (cluster[0], None))
    assert (there.to_text(), there.tallies, used) == (here.to_text(), here.tallies, [cluster[0]])


def test_a_cluster_makes_and_reads_the_same_index(cluster, run):
    run("index", TRAIN, "-o", "here.lgi")
    lg.index(TRAIN, "there.lgi", cluster=cluster[0])
    assert Path("here.lgi").read_bytes() == Path("there.lgi").read_bytes()
    for name in "lines", "rewrite":
        on_index = [*COMMANDS[name][:2], "there.lgi", "--cluster", cluster[0]]
        assert run(*on_index) == run(*COMMANDS[name])


def test_a_worker_may_be_killed_in_mid_run(doomed_cluster, run, monkeypatch):
    (address, processes, _), command = doomed_cluster, ["rewrite", "mark.lg", *[TRAIN] * 8]
    expected, finished = run(*command), []

    def kill_a_worker(*_):
        finished.append(1)
        if len(finished) == 5:
            processes[0].kill()

    monkeypatch.setattr(Run, "count", kill_a_worker)
    assert run(*command, "--cluster", address) == expected
    assert len(finished) > 20
    assert processes[0].wait() == -9


def test_a_lost_scheduler_is_an_error(doomed_cluster, run, monkeypatch):
    address, _, scheduler = doomed_cluster
    monkeypatch.setattr(Run, "count", lambda *_: (scheduler.kill(), scheduler.wait()))
    result = run("rewrite", "mark.lg", *[TRAIN] * 8, "--cluster", address)
    assert result == (1, "", f"{address}: the connection to the scheduler is lost\n")


def test_an_unreachable_scheduler_is_an_error(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        result = run("rewrite", "mark.lg", TRAIN, "-o", "out.conllu", "--cluster", address)
    assert result.status == 1
    assert result.err.startswith(f"{address}: no Dask scheduler can be reached")
    assert not Path("out.conllu").exists()


def test_a_cluster_needs_its_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "logicgraph[cluster]" in run(*COMMANDS["count"], "--cluster", "tcp://127.0.0.1:1").err


def test_a_worker_of_another_version_is_refused():
    with pytest.raises(lg.ClusterError, match=r"this is logicgraph 0\.0\.0, but a worker has"):
        remote._run(pickle.dumps(("0.0.0", b"")), b"")
