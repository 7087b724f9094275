import csv
import json
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

import logicgraph as lg
from logicgraph.engine.columnar.solver import Columnar
from logicgraph.workbench.requests import Request, Workbench
from logicgraph.workbench.server import Server
from tests.support.corpora import conllu
from tests.support.paths import EXAMPLES, TESTS

MODEL = TESTS / "models" / "format-1"
ODD_WORDS = ["<script>document.title=1</script>", "&", "=1+1", "مرحبا", "你好"]
ODD = "# sent_id = <img src=x>\n" + conllu(
    "\n".join(f"{n} {form} _ ODD _ _ {n - 1} <b>" for n, form in enumerate(ODD_WORDS, 1))
)
SLOW = "A[], B[], C[], N = count { D[], E[], F[], G[], H[], D << A, E << B, F << C, G << H }"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "odd.conllu").write_text(ODD, encoding="utf-8")
    (folder / "own.lg").write_text("odd(X) :- X[upos=ODD]. rule r: odd(X) => X.upos = x.")
    return [str(EXAMPLES / "train.conllu"), str(folder / "odd.conllu")], str(folder / "own.lg")


@pytest.fixture(scope="module")
def workbench(files):
    return Workbench(*files, str(MODEL))


@contextmanager
def serving(*arguments, **options):
    with Server(*arguments, **options) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def server(files):
    with serving(*files, str(MODEL)) as server:
        yield server


def get(url, path, headers=None, **fields):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
    connection.request("GET", f"{path}?{urlencode(fields, doseq=True)}", headers=headers or {})
    with connection.getresponse() as response:
        return response.status, response.read()


def test_pages_hold_each_match_once_across_files(workbench, files):
    pattern, titles = "X[upos=ADJ|ODD]", []
    for page in range(100):
        answer = workbench.matches(Request(pattern, page=page))
        titles += [card["title"] for card in answer["cards"]]
        if not answer["more"]:
            break
    assert titles == [match.sent_id for match in lg.read(files[0]).query(pattern)]
    assert len(titles) == workbench.count(Request(pattern))["matches"] > 10


def test_the_first_page_does_not_search_the_rest(workbench, monkeypatch):
    searched, answers = [], Columnar.answers
    monkeypatch.setattr(Columnar, "answers", lambda *given: searched.append(1) or answers(*given))
    assert len(workbench.matches(Request("X[]"))["cards"]) == 10
    assert len(searched) == 1
    workbench.count(Request("X[]"))
    assert len(searched) == 1 + 2


def test_a_group_has_as_many_matches_as_its_row_says(workbench):
    pattern, keys = "E: H -> D", ("E", "D.Number")
    rows = workbench.groups(Request(pattern, keys=keys))["rows"]
    assert any(None in row for row in rows)
    for *values, count in rows:
        assert workbench.count(Request(pattern, keys=keys, values=values))["matches"] == count


@pytest.mark.parametrize(
    "path",
    [
        "dev.conllu",
        "train.mrg",
        "roles/dev.conllu",
        "roles/dev.gold_conll",
        "roles/frames/dev.xml",
        "bio/dev",
    ],
)
def test_the_examples_suit_the_corpus(path):
    workbench = Workbench([str(EXAMPLES / path)], None, None)
    about = workbench.about(Request())
    requests = [Request(pattern, keys=tuple(keys)) for _, pattern, *keys in about["patterns"]]
    assert sum(bool(workbench.matches(request)["cards"]) for request in requests) >= 3
    assert all("rows" in workbench.groups(request) for request in requests if request.keys)
    assert len(workbench.preview(Request(rules=about["rule"]))["rules"]) == 1


def test_the_example_rule_keeps_a_derivation_legal(tmp_path):
    lg.read(EXAMPLES / "dev.mrg").rewrite("ltag/derive.lg").write(tmp_path / "dev.spinal")
    workbench = Workbench([str(tmp_path / "dev.spinal")], None, None)
    assert workbench.preview(Request(rules=workbench.about(Request())["rule"]))["sentences"] > 0


def test_an_empty_corpus_is_served(save):
    workbench = Workbench([str(save("empty.conllu", ""))], None, None)
    assert workbench.about(Request())["sentences"] == 0
    assert workbench.matches(Request("X[]")) == {"cards": [], "more": False}


@pytest.mark.parametrize(
    "action", ["X.lemma = z", "move X before H", "delete X", "X.form = X.form"]
)
def test_a_preview_counts_the_sentences_that_change(workbench, files, action):
    rules, corpus = f"rule r: H -[punct]-> X, H -[obj]-> _ => {action}.", lg.read(files[0])
    differing = lg.diff(corpus, corpus.rewrite(lg.parse_rules(rules))).counts["differing"]
    before = workbench.export_matches(Request("X[]", keys=("X.lemma",)))
    assert workbench.preview(Request(rules=rules))["sentences"] == differing
    assert workbench.export_matches(Request("X[]", keys=("X.lemma",))) == before


@pytest.mark.parametrize(
    ("action", "note"),
    [("split before X", "split into"), ("discard X", "discarded"), ("X.meta.a = b", "# a = b")],
)
def test_a_preview_tells_what_becomes_of_a_whole_sentence(workbench, action, note):
    pattern = "_ -[obj]-> X[upos=NOUN]"
    preview = workbench.preview(Request(rules=f"rule r: {pattern} => {action}."))
    assert preview["sentences"] == workbench.count(Request(pattern))["sentences"] > 0
    assert all(card["notes"][0].startswith(note) for card in preview["cards"])


def test_a_preview_has_the_sentences_in_which_only_a_token_changes(workbench):
    preview = workbench.preview(Request(rules="rule r: T[type=token] => T.misc.Seen = yes."))
    assert preview["sentences"] == workbench.count(Request("T[type=token]"))["sentences"] > 0
    assert all(card["notes"] == ["a multiword token has changed"] for card in preview["cards"])


def test_only_the_library_and_the_named_rule_file_are_read(workbench, save, monkeypatch):
    secret = save("secret.lg", "secret(a).")
    save("ud/basics.lg", "not a rule file")
    monkeypatch.chdir(secret.parent)
    for name in secret, "secret.lg", "~/secret.lg", "ud/../ud/basics.lg":
        for text in f'import "{name}".', f'lexicon w(A) from "{name}".':
            with pytest.raises(lg.RuleError, match="only files of the shipped library"):
                workbench.check(Request(rules=text))
    assert workbench.count(Request("odd(X)", 'import "ud/basics.lg".'))["matches"] == 5


def test_each_rule_of_a_model_is_shown_where_it_applies(workbench):
    edits = lg.load_model(MODEL).edits(EXAMPLES / "train.conllu")
    for name in "add_4", "set_5":
        titles = [card["title"] for card in workbench.uses(Request(name=name))["cards"]]
        assert titles == edits.filter(rule=name)["sentence"].to_list()[:10] != []
    with pytest.raises(lg.ModelError, match="no trained rule named"):
        workbench.uses(Request(name="other"))


def test_the_server_answers_only_its_own_page_on_loopback(server):
    assert server.server_address[0] == "127.0.0.1"
    assert get(server.url, "/", {"Host": "localhost:9000"})[0] == 200
    for path in "/", "/api/about":
        assert get(server.url, path, {"Host": "other.example"})[0] == 403
    assert get(server.url, "/api/about", {"Sec-Fetch-Site": "cross-site"})[0] == 403
    for path in "/../figures.py", "/page/../svg.py", "/api/_compiled", "/api/__init__":
        assert get(server.url, path)[0] == 404
    assert get(server.url, "/api/matches", pattern="X[]", page="x")[0] == 400
    assert get(server.url, "/api/groups", pattern="X[]", key="Y.form")[0] == 400


def test_a_slow_query_is_stopped_and_the_next_one_answered(save):
    words = "".join(f"{n}\tw\t_\t_\t_\t_\t{n - 1}\tx\t_\t_\n" for n in range(1, 13)) + "\n"
    with serving([str(save("long.conllu", words * 200))], timeout=0.2) as server:
        busy = server.worker._process
        status, body = get(server.url, "/api/count", pattern=SLOW)
        assert (status, json.loads(body)["cause"]) == (
            503,
            "the query was stopped after 0.2 seconds",
        )
        assert not busy.is_alive()
        server.worker._timeout = 60
        assert json.loads(get(server.url, "/api/count", pattern="X[]")[1])["matches"] == 2400


def test_the_command_serves_until_it_is_stopped():
    command = [sys.executable, "-m", "logicgraph", "serve", EXAMPLES / "dev.mrg", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            url = process.stdout.readline().decode().split()[4]
            assert json.loads(get(url, "/api/about")[1])["sentences"] == 12
        finally:
            process.terminate()
        assert process.communicate() == (b"", b"")


def test_the_command_tells_why_it_cannot_start(run, save, server):
    assert "bad.conllu:1" in run("serve", save("bad.conllu", "1\tword\n"), "--port", 0).err
    assert "needs files" in run("serve", "-").err
    taken = run("serve", EXAMPLES / "dev.mrg", "--port", server.server_address[1])
    assert taken.status == 1 and "cannot listen" in taken.err


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.startswith((server.url, "blob:")) or faults.append(r.url))
    page.goto(server.url)
    page.wait_for_selector("#examples button")
    yield page
    page.close()
    assert not faults


def status(page):
    page.wait_for_selector("#stop:disabled")
    return page.inner_text("#status")


def test_a_search_is_grouped_paged_and_restored_by_its_link(page):
    page.click("text=Words with a tag")
    assert status(page).endswith("sentences")
    first = page.inner_text("#cards")
    page.click("#next")
    assert status(page) and page.inner_text("#cards") != first
    count = page.inner_text("td.number")
    page.click("td button")
    assert status(page).startswith(f"{count} matches")
    seen = page.inner_text("main")
    page.reload()
    page.wait_for_selector("td button[aria-pressed=true]")
    assert status(page) and page.inner_text("main") == seen


def test_a_mistake_is_underlined_as_it_is_typed(page):
    page.fill("#pattern", 'X[form="😀"],\n  od(X)')
    assert page.inner_text(".editor mark") == "od"
    assert "did you mean odd/1" in page.inner_text("#pattern-error")


def test_odd_words_are_text_in_the_page_and_in_exports(page):
    page.fill("#key1", "X.form")
    page.fill("#pattern", "odd(X)")
    page.press("#pattern", "Enter")
    assert status(page) == "5 matches in 1 sentence"
    assert page.locator(".sentence mark").all_text_contents() == ODD_WORDS
    assert set(page.locator("td button").all_text_contents()) == set(ODD_WORDS)
    assert set(ODD_WORDS) <= set(page.locator("svg tspan").all_text_contents())
    assert page.locator("main script, main img, main b").count() == 0
    for button in "#export-matches", "#export-groups":
        with page.expect_download() as download:
            page.click(button)
        text = download.value.path().read_text(encoding="utf-8")
        assert text.startswith("\ufeff")
        rows = csv.DictReader(text[1:].splitlines(), delimiter="\t")
        assert {row["X.form"] for row in rows} == {"'=1+1", *ODD_WORDS} - {"=1+1"}


def test_rules_are_previewed_and_a_model_is_browsed(page):
    page.click("[data-tab=rewrite]")
    page.fill("#rules", "rule r: X[form=你好] => X.upos = new.")
    page.click("#run")
    assert status(page) == "1 sentence would change"
    page.check("#apart")
    status(page)
    before, after = page.locator("#cards svg").all_text_contents()
    assert before.count("new") < after.count("new")
    page.click("[data-tab=model]")
    page.click("#trained >> text=set_5")
    assert status(page).startswith("set_5 applies")
    assert page.locator("#cards .changed").count() > 0
