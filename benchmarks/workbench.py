"""The workbench's first page of matches, beside Udapi's count of them, on UD English EWT."""

import gc
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from harness import (
    LOGICGRAPH,
    QUERIES,
    agreed,
    best_of,
    hardware,
    options,
    positive,
    print_table,
    process,
)
from peers import UDAPI, Inputs

PATTERN = QUERIES["Q2"]
# Resolves when the frame that shows the first page has been laid out and painted.
SEARCH = """pattern => new Promise(done => {
    const start = performance.now(), painted = () => done((performance.now() - start) / 1000);
    new MutationObserver((_, observer) => {
        if (!document.querySelector("#cards svg")) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(painted));
    }).observe(document.getElementById("cards"), { childList: true });
    document.getElementById("pattern").value = pattern;
    document.getElementById("form").requestSubmit();
})"""


def ask(url: str, action: str) -> dict:
    address = f"{url}api/{action}?{urlencode({'pattern': PATTERN})}"
    with build_opener(ProxyHandler({})).open(address) as response:
        return json.load(response)


def in_chromium(url: str, runs: int) -> float:
    from playwright.sync_api import sync_playwright

    seconds = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for _ in range(runs):
            page.goto(url, wait_until="networkidle")
            seconds.append(page.evaluate(SEARCH, PATTERN))
            page.wait_for_selector("#stop:disabled")
    return min(seconds)


def workbench(path: Path, runs: int, browser: bool) -> tuple[int, dict[str, float]]:
    start, command = time.perf_counter(), [*LOGICGRAPH, "serve", path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(word for word in server.stdout.readline().split() if "://" in word)
            ready = time.perf_counter() - start
            page = best_of(runs, lambda: ask(url, "matches"))
            count = best_of(runs, lambda: ask(url, "count")["matches"])
            seconds = {
                "the first page, from the server": page.best,
                "the same, as the first search": page.first,
                "the count, from the server": count.best,
                "starting the server, and the first page": ready + page.first,
            }
            if browser:
                seconds = {"the first page, painted in Chromium": in_chromium(url, runs), **seconds}
            return count.result, seconds
        finally:
            server.terminate()


def udapi_loaded(path: Path, runs: int) -> tuple[int, float]:
    from udapi import Document

    def count() -> int:
        nodes = document.nodes
        return sum(
            n.deprel == "nsubj" and n.upos == "NOUN" and n.parent.upos == "VERB" for n in nodes
        )

    gc.disable()
    document = Document(str(path))
    timing = best_of(runs, count)
    return timing.result, timing.best


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--copies", type=positive, default=5, help="of the training file (5)")
    parser.add_argument("--browser", action="store_true", help="with Playwright and Chromium too")
    arguments = parser.parse_args()
    train, runs = arguments.data / "ud-ewt" / "train.conllu", arguments.runs
    if not train.is_file():
        parser.error(f"{train} is not there")
    print(f"{hardware('logicgraph', 'numpy', 'polars', 'udapi')}. Best of {runs}.")
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(train, Path(folder), arguments.copies)
        matches, seconds = workbench(inputs.large, runs, arguments.browser)
        whole = process(runs, *UDAPI, "count", inputs.large)
        udapi_matches, loaded = udapi_loaded(inputs.large, runs)
    count = agreed("Q2", matches, udapi_matches, int(whole.output))
    seconds |= {"Udapi's count, from the file": whole.seconds, "Udapi's count, once loaded": loaded}
    rows = [
        [name, f"{1000 * took:.0f}", f"{whole.seconds / took:.1f}", f"{loaded / took:.1f}"]
        for name, took in seconds.items()
    ]
    header = ["", "milliseconds", "times as fast as Udapi from the file", "as Udapi once loaded"]
    print_table(f"`{PATTERN}` on {inputs.title} ({count:,} matches):", header, rows)


if __name__ == "__main__":
    main()
