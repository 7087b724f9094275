"""The last line of a learned rule file, which shows whether a person has edited the file."""

import hashlib
from functools import lru_cache

SEAL = "% Once you edit this file, `learn` will not write over it. Checksum: "


def sealed(text: str) -> str:
    return f"{text}{SEAL}{hashlib.sha256(text.encode()).hexdigest()[:16]}\n"


@lru_cache(maxsize=8)
def is_sealed(text: str) -> bool:
    """Whether a text is just as it was when it was sealed.

    >>> is_sealed(sealed("a.\\n")), is_sealed(sealed("a.\\n") + "b.\\n"), is_sealed("a.\\n")
    (True, False, False)
    """
    return SEAL in text and sealed(text.rpartition(SEAL)[0]) == text
