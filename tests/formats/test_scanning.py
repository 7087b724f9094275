import random

import pytest

from logicgraph.formats import scanning


@pytest.mark.parametrize("word", [b"aba", b"abca", b"aabbab", b"abababa", b"abcabcabca"])
def test_a_word_is_found_wherever_it_stands(word, monkeypatch):
    monkeypatch.setattr(scanning, "TAIL_BYTES", 16)
    rng = random.Random(word)
    for _ in range(200):
        data = b"".join(rng.choices([word, word[1:], word[:-1], b"a", b"b"], k=rng.randint(0, 12)))
        expected = [start for start in range(len(data)) if data.startswith(word, start)]
        assert list(scanning.places(data, word)) == expected[::-1]
        assert scanning.contains(data, word) == bool(expected)
