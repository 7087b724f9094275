"""The parts of peers.py on corpora of ten and a hundred million words."""

import re
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from harness import LOGICGRAPH, QUERIES, Run, agreed, duration, print_table
from inputs import Inputs

AGENT = Path(__file__).resolve().parent.parent / "examples" / "agent.lg"
SAMPLE_SECONDS = 0.05
MAX_MEGABYTES, MAX_GROWTH = 1000, 11


@cache
def watched(*command: str | Path) -> Run:
    """One run, with all that it prints, and the peak memory of all its processes together."""
    import psutil

    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as top:
        while top.poll() is None:
            with suppress(psutil.NoSuchProcess):
                processes = top, *top.children(recursive=True)
                peak = max(peak, sum(process.memory_info().rss for process in processes))
            time.sleep(SAMPLE_SECONDS)
        seconds, output = time.perf_counter() - start, top.stdout.read()
    if top.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{output}")
    return Run(output, seconds, peak / 1e6)


def ten(inputs: Inputs, _runs: int) -> None:
    _measure(inputs, [1, 10])


def hundred(inputs: Inputs, _runs: int) -> None:
    _measure(inputs, [10, 100])


def _measure(inputs: Inputs, sizes: list[int]) -> None:
    commands = {
        "Q2": ("query", "--count", QUERIES["Q2"]),
        "R1, to a .zst file": ("rewrite", "-o", inputs.folder / "large.conllu.zst", AGENT),
    }
    rows = []
    for work, command in commands.items():
        corpora = (inputs.repeated(inputs.without_agents, size) for size in sizes)
        runs = [watched(*LOGICGRAPH, *command, corpus) for corpus in corpora]
        counts = [int(re.findall(r"\d[\d,]*", run.output)[0].replace(",", "")) for run in runs]
        agreed(work, *(count / size for count, size in zip(counts, sizes, strict=True)))
        for size, run, count in zip(sizes, runs, counts, strict=True):
            growth = run.seconds / runs[0].seconds
            met = "yes" if growth <= MAX_GROWTH and run.megabytes < MAX_MEGABYTES else "no"
            figures = duration(run.seconds), f"{growth:.1f}", f"{run.megabytes:.0f}"
            rows.append([work, f"{size * inputs.words:,}", f"{count:,}", *figures, met])
    title = f"Ten times the words, in at most {MAX_GROWTH} times the time and {MAX_MEGABYTES:,} MB:"
    print_table(title, ["work", "words", "answer", "time", "ratio", "peak MB", "met"], rows)
