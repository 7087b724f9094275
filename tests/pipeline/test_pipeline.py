"""Stages and their reports."""

import subprocess
import sys
from pathlib import Path

import pytest

import logicgraph as lg
from logicgraph.pipeline import Pipeline
from logicgraph.pipeline.sources import Generated
from logicgraph.pipeline.stage import Stage
from logicgraph.report import Report
from tests.support.commands import TRAIN
from tests.support.paths import TESTS

pytestmark = pytest.mark.usefixtures("among_examples_in_small_shards")


def measured(shard, report):
    report.count("words", len(shard.words))
    report.warn("{count} sentences, from {first}", shard.layout.place(0), shard.graph_count)
    report.add_detail(shard.graph_count)
    return shard.graph_count


@pytest.mark.parametrize("source", ["loaded", "streamed", "index"])
def test_every_source_gives_the_same_report(source):
    lg.index(TRAIN, "x.lgi")
    corpus = lg.read("x.lgi" if source == "index" else TRAIN, stream=source == "streamed")
    details, ended = [], []
    stage = Stage(measured, lambda: Report(on_detail=details.append), ended.append)
    with pytest.warns(lg.JoinWarning) as caught:
        counts = list(corpus.pipeline.then(stage))
    assert [str(warning.message) for warning in caught] == [f"60 sentences, from {TRAIN}:1"]
    assert len(counts) > 1
    assert details == counts
    assert [report.counts["words"] for report in ended] == [len(corpus.query("X[]"))]


@pytest.mark.parametrize(("is_streamed", "passes"), [(True, 2), (False, 1)])
def test_only_what_is_streamed_is_computed_anew(is_streamed, passes):
    started = []
    source = Generated(lambda: started.append(1) or [1, 2], is_streamed)
    result = Pipeline(source).view(str).settled()
    assert list(result) == list(result) == ["1", "2"]
    assert len(started) == passes


def test_a_script_without_a_main_guard_gets_processes(save):
    script = f"""
import logicgraph as lg
from logicgraph import parallel
from logicgraph.formats.conllu import lines
from logicgraph.pipeline import remote, workers

lines.SHARD_BYTES, workers.WORTH_PROCESSES["locked"], parallel.CORES = 8000, 1, 2
started = remote.on_processes
remote.on_processes = lambda *arguments: print("processes") or started(*arguments)
print("script")
model = lg.load_model({str(TESTS / "models/format-2")!r})
model.apply(lg.read({TRAIN!r}, stream=True)).write("out")
"""
    result = subprocess.run([sys.executable, save("a.py", script)], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "script\nprocesses\n", "")
    model = lg.load_model(TESTS / "models/format-2")
    assert Path("out").read_text() == model.apply(TRAIN).to_text()
