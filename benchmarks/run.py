"""Installs logicgraph and its peers into an environment of their own, and runs peers.py there.

Other arguments go to peers.py, so DATA is the folder that holds ud-ewt/ and craft/.
"""

import argparse
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
REQUIREMENTS = PROJECT / "benchmarks" / "rivals" / "requirements.txt"


def install(environment: Path, python: str) -> None:
    """Once, and again when the requirements change."""
    wanted = REQUIREMENTS.read_bytes() + (PROJECT / "pyproject.toml").read_bytes() + bytes(PROJECT)
    receipt = environment / "installed"
    if not receipt.is_file() or receipt.read_bytes() != wanted:
        print(f"installing into {environment}", file=sys.stderr)
        subprocess.run([python, "-m", "venv", environment], check=True)
        pip = environment / "bin" / "python", "-m", "pip", "install", "--quiet"
        subprocess.run([*pip, "--editable", PROJECT, "--requirement", REQUIREMENTS], check=True)
        receipt.write_bytes(wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", metavar="DATA")
    parser.add_argument("--environment", type=Path, default=PROJECT / "build" / "peers")
    parser.add_argument("--python", default="python3.12", help="treesearch needs 3.12")
    arguments, others = parser.parse_known_args()
    try:
        install(arguments.environment, arguments.python)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"the peers cannot be installed: {error}\nname a Python 3.12 with --python")
    python, script = arguments.environment / "bin" / "python", PROJECT / "benchmarks" / "peers.py"
    # pip compiles the peers, but not a project that it installs in place.
    subprocess.run([python, "-m", "compileall", "-q", PROJECT / "logicgraph"], check=True)
    sys.exit(subprocess.call([python, script, arguments.data, *others]))


if __name__ == "__main__":
    main()
