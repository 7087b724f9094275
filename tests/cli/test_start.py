"""A plain query loads nothing that only other work needs."""

import subprocess
import sys

from tests.support.paths import EXAMPLES

LIBRARIES = ("pandas", "pyarrow", "matplotlib", "networkx", "penman", "spacy", "sklearn")
MODULES = ("api.joining", "api.splitting", "api.writing", "bridges", "formats.keeping")


def test_a_plain_query_loads_no_optional_library():
    unwanted = {*LIBRARIES, *(f"logicgraph.{name}" for name in MODULES)}
    code = (
        "import atexit, sys; from logicgraph.cli import main;"
        f"atexit.register(lambda: print(sorted(set(sys.modules) & {unwanted!r})));"
        f"main(['query', 'V -[obj]-> O', {str(EXAMPLES / 'dev.conllu')!r}])"
    )
    lines = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert (len(lines) > 1, lines[-1]) == (True, "[]")
