import gc
import shutil
from typing import NamedTuple

import pytest

from logicgraph.cli import main
from logicgraph.formats.conllu import lines
from tests.support.paths import EXAMPLES, SHARED_DATA


def pytest_collection_finish():
    """Spares the collector the modules and the thousands of tests, which live to the end."""
    gc.freeze()
    gc.set_threshold(50_000)


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capfd):
    """Runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        return Result(exit.value.code, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real corpora, which is not part of the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real corpora are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file in a temporary folder, and returns its path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def among_examples_in_small_shards(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lines, "SHARD_BYTES", 8000)
    monkeypatch.setenv("TERM", "xterm")
    for name in "NO_COLOR", "FORCE_COLOR":
        monkeypatch.delenv(name, raising=False)
