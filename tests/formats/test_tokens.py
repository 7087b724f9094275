"""Multiword tokens as nodes, and how they follow their words."""

import pytest

from tests.support.corpora import cases
from tests.support.rewrites import check_rewrite

CASES = cases("tokens.txt")


@pytest.mark.parametrize("title", CASES)
def test_rewrite(title):
    check_rewrite(*CASES[title])
