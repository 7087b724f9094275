"""What the benchmarks share: their options, clocks and tables."""

import argparse
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Generic, TypeVar

Result = TypeVar("Result")

LOGICGRAPH = (sys.executable, "-m", "logicgraph")
QUERIES = {
    "Q1": "V[lemma=give] -[obj]-> O, V -[iobj]-> I",
    "Q2": "V[upos=VERB] -[nsubj]-> S[upos=NOUN]",
    "Q3": "V[upos=VERB] -[nsubj]-> S, not V -[obj]-> _",
    "Q4": "V[upos=VERB] -[xcomp]-> W -[obj]-> O, V -[nsubj]-> S, S << V",
    "Q5": "N[upos=NOUN] -[obl|nmod]-> M -[case]-> C[lemma=of]",
    "Q6": "V[upos=VERB] ->> N[lemma=not]",
    "Q7": "A[upos=ADJ] < N[upos=NOUN]",
}

# A child's peak memory starts from its parent's, so a small process stands between the two.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
seconds = time.perf_counter() - start
print("", seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, sep="\\n")
sys.exit(status)
"""
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Timing(Generic[Result]):
    result: Result
    first: float
    best: float
    """Seconds."""


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    megabytes: float
    """The peak of resident memory, in millions of bytes."""


def options(description: str | None, repeated: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds ud-ewt/train.conllu")
    if repeated:
        parser.add_argument("--runs", type=positive, default=5, help="keep the best of so many (5)")
    return parser


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def best_of(runs: int, work: Callable[[], Result]) -> Timing[Result]:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return Timing(result, seconds[0], min(seconds))


def process(runs: int, *command: str | Path, statuses: Sequence[int] = (0,)) -> Run:
    """A command from start to exit: its least time, and its greatest memory."""
    seconds, peaks = [], []
    for _ in range(runs):
        done = subprocess.run(
            [sys.executable, "-S", "-c", LAUNCHER, *command], capture_output=True, text=True
        )
        if done.returncode not in statuses:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        output, elapsed, peak = done.stdout.rstrip().rsplit("\n", 2)
        seconds.append(float(elapsed))
        peaks.append(int(peak) * MAXRSS_BYTES / 1e6)
    return Run(output.strip(), min(seconds), max(peaks))


def agreed(what: str, *answers: Result) -> Result:
    """Times compare only if the answers are the same."""
    if any(answer != answers[0] for answer in answers):
        sys.exit(f"{what}: the answers differ: {str(answers)[:200]}")
    return answers[0]


def duration(seconds: float) -> str:
    """A time with its unit, to three digits or so."""
    unit, scale = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.{sum(seconds * scale < limit for limit in (10, 100))}f} {unit}"


def hardware(*packages: str) -> str:
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpus.read_text() if cpus.exists() else "")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return ", ".join(
        [
            model[1] if model else platform.machine(),
            f"{os.cpu_count()} cores",
            f"{memory / 1e9:.0f} GB",
            platform.system(),
            f"Python {platform.python_version()}",
            *(f"{package} {version(package)}" for package in packages),
        ]
    )


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a table in Markdown."""
    print(f"\n{title}\n")
    for row in header, ["---", *["---:"] * (len(header) - 1)], *rows:
        print("|", " | ".join(str(cell).replace("|", "\\|") for cell in row), "|", flush=True)
