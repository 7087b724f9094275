"""The workbench's web server."""

import socket
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from ipaddress import ip_address
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from logicgraph.errors import FileError, LogicGraphError
from logicgraph.files import is_stream
from logicgraph.formats.finding import corpus_files
from logicgraph.workbench.worker import Reply, Worker, refusal

PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
ACTIONS = ("about", "check", "matches", "count", "groups", "preview", "model", "uses")
EXPORTS = ("export_matches", "export_groups")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Server(ThreadingTCPServer):
    """The server of the page, which hands the page's requests to a `Worker`.

    It is no `HTTPServer`, since that asks the network for its own name.
    """

    allow_reuse_address = daemon_threads = True

    def __init__(
        self,
        corpora: list[str],
        rules: str | None = None,
        model: str | None = None,
        address: tuple[str, int] = ("127.0.0.1", 0),
        timeout: float = 30,
        force: bool = False,
        scope: str = "sentence",
    ) -> None:
        for stream in filter(is_stream, corpus_files(corpora)):
            raise FileError(f"{stream}: serve needs files that it can read again")
        self.host, self.worker = address[0], Worker((corpora, rules, model, force, scope), timeout)
        self.address_family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            super().__init__(address, _Handler)
        except OSError as error:
            cause = f"cannot listen at {self.host}, port {address[1]}: {error.strerror}"
            raise LogicGraphError(cause, hint="--port 0 takes any free port") from None

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.server_address[1]}/"

    @property
    def is_local(self) -> bool:
        return ip_address(str(self.server_address[0])).is_loopback

    def server_close(self) -> None:
        self.worker.stop()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def do_GET(self) -> None:
        try:
            reply = self._reply()
        except ValueError as error:
            reply = refusal(400, LogicGraphError(f"the request is malformed: {error}"))
        with suppress(ConnectionError):
            self.send_response(reply.status)
            of_body = {"Content-Type": reply.type, "Content-Length": str(len(reply.body))}
            for header in (HEADERS | of_body).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.body)

    def _reply(self) -> Reply:
        # Another site could point a name of its own at this machine, and so read the corpus.
        names = "localhost", "127.0.0.1", self.server.host.lower(), self.connection.getsockname()[0]
        if urlsplit(f"//{self.headers['Host']}").hostname not in names:
            return refusal(403, LogicGraphError(f"the workbench is at {self.server.url}"))
        url = urlsplit(self.path)
        if url.path in PAGE:
            name, kind = PAGE[url.path]
            content = files("logicgraph.workbench").joinpath("page", name).read_bytes()
            return Reply(200, f"{kind}; charset=utf-8", content)
        if (action := url.path.removeprefix("/api/")) not in ACTIONS + EXPORTS:
            return refusal(404, LogicGraphError("there is no such page"))
        if self.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            return refusal(403, LogicGraphError("other sites cannot ask the workbench"))
        return self.server.worker.ask(action, _fields(url.query), self.connection)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: errors are shown on the page."""


def _fields(query: str) -> dict[str, Any]:
    """The fields of a `Request` in a query string. A `value` begins with `=`, unless absent."""
    given = parse_qs(query, keep_blank_values=True)
    fields: dict[str, Any] = {n: given[n][0] for n in ("pattern", "rules", "name") if n in given}
    return fields | {
        "keys": tuple(given.get("key", ())),
        "values": tuple(value[1:] if value else None for value in given.get("value", ())),
        "show": tuple(given.get("show", ())),
        "page": max(0, int(given.get("page", ["1"])[0]) - 1),
    }
