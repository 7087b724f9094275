"""The wheel, installed outside the checkout, queries, learns and serves."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.paths import ROOT

PACKAGES = {"logicgraph": "", "grammars": "grammars", "rules": "rules"}
CORPUS = ROOT / "examples" / "train.conllu"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """It is built from a copy, since a build leaves files behind and picks up stale ones."""
    source, wheels, site = map(tmp_path_factory.mktemp, ("source", "wheels", "site"))
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, source)
    pip, alone = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-index"]
    subprocess.run(
        [*pip, "wheel", *alone, "--no-build-isolation", "-w", wheels, source], check=True
    )
    install = [*pip, "install", *alone, "--no-compile", "--target", site, *wheels.iterdir()]
    subprocess.run(install, check=True)
    return site


@pytest.fixture
def start(site, tmp_path):
    """`-S` leaves out the hook of the editable install, which would fill any gap in the wheel."""
    path = os.pathsep.join([str(site), *map(sysconfig.get_path, ("purelib", "platlib"))])

    def start(*arguments):
        command = [sys.executable, "-S", site / "bin" / "logicgraph", *arguments]
        environment = os.environ | {"PYTHONPATH": path}
        return subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
        )

    return start


def test_it_holds_every_file(site):
    missing = [
        file
        for name, place in PACKAGES.items()
        for file in (ROOT / name).rglob("*.*")
        if "__pycache__" not in file.parts
        and not (site / "logicgraph" / place / file.relative_to(ROOT / name)).exists()
    ]
    assert not missing


def test_it_queries(start):
    process = start("query", "controller(V, S)", CORPUS, "--rules", "ud/basics.lg", "--count")
    assert process.communicate()[0] == "8\n"


def test_it_learns(start, tmp_path):
    process = start("learn", CORPUS, "--task", ROOT / "examples" / "sharing.lg", "-o", "model")
    process.communicate()
    assert process.returncode == 0
    assert (tmp_path / "model" / "weights.npz").is_file()


def test_it_serves(start):
    fetch = build_opener(ProxyHandler({})).open
    with start("serve", CORPUS, "--port", "0") as process:
        try:
            (url,) = (word for word in process.stdout.readline().split() if "://" in word)
            with fetch(url, timeout=60) as page:
                assert b"<html" in page.read()
            with fetch(f"{url}api/count?pattern=V[lemma%3Dgive]", timeout=60) as answer:
                assert json.load(answer)["matches"] == 2
        finally:
            process.terminate()


def test_python_works_in_the_clone(site):
    """There, `import logicgraph` finds the source, which has no rules/ or grammars/ inside it."""
    path = os.pathsep.join([str(site), *map(sysconfig.get_path, ("purelib", "platlib"))])
    code = (
        "import logicgraph as lg; "
        "print(len(lg.read('examples/train.conllu').query('controller(V, S)', 'ud/basics.lg')))"
    )
    command, environment = [sys.executable, "-S", "-c", code], os.environ | {"PYTHONPATH": path}
    assert subprocess.check_output(command, cwd=ROOT, env=environment, text=True) == "8\n"
