"""Gives memory that has been freed back to the system."""

import ctypes
import sys


def release_free_memory() -> None:
    """glibc keeps what arrays of middling size have used, and yet takes new pages for a large one,
    or for another thread. After a large table is built, that is hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
