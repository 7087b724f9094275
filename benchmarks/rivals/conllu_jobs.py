"""Prints the number of sentences in a file, and the seconds that `conllu.parse` took."""

import os
import sys
import time
from pathlib import Path

import conllu

text = Path(sys.argv[1]).read_text(encoding="utf-8")
start = time.perf_counter()
sentences = conllu.parse(text)
print(len(sentences), time.perf_counter() - start, flush=True)
os._exit(0)
