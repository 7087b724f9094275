"""Where the tests find their files."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
TESTS = ROOT / "tests"
SHARED_DATA = ROOT.parent / "shared" / "data"
