import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.paths import EXAMPLES


@pytest.fixture
def beside_examples(tmp_path, monkeypatch):
    """Works in a folder that holds a copy of examples/, with this environment's programs."""
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
