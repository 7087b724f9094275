"""A plain query loads nothing that only other work needs."""

import subprocess
import sys

from tests.support.paths import EXAMPLES

LIBRARIES = ("pandas", "pyarrow", "matplotlib", "networkx", "penman", "spacy", "sklearn", "xopen")
MODULES = (
    "api.joining",
    "api.splitting",
    "api.writing",
    "bridges",
    "formats.keeping",
    "cli.learning",
)


def output_and_loaded(unwanted: set[str], *options: str) -> list[str]:
    """The lines that a query prints, and then the list of the unwanted modules that it loaded."""
    arguments = ["query", "V[upos=VERB] -[obj]-> O", str(EXAMPLES / "dev.conllu"), *options]
    code = (
        "import atexit, sys; from logicgraph.cli import main;"
        f"atexit.register(lambda: print(sorted(set(sys.modules) & {unwanted!r})));"
        f"main({arguments!r})"
    )
    return subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()


def test_a_plain_query_loads_no_optional_library():
    lines = output_and_loaded({*LIBRARIES, *(f"logicgraph.{name}" for name in MODULES)})
    assert (len(lines) > 1, lines[-1]) == (True, "[]")


def test_counting_does_not_load_polars():
    """If it does, some module must take `pl` from `logicgraph.lazy_polars`."""
    count, loaded = output_and_loaded({"polars"}, "--count")
    assert (int(count) > 0, loaded) == (True, "[]")
