"""A stand-in for the hub or a provider, on a loopback port."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: object
    body: bytes


class Answer(NamedTuple):
    status: int = 200
    body: bytes = b""
    length: int | None = None  # What it claims.


class Loopback(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda request: Answer(404)
        self.gate = threading.Event()  # While it is clear, connections are accepted and never answered.
        self.gate.set()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        request = Request(self.path, self.headers, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.server.requests.append(request)
        self.server.gate.wait()
        answer = self.server.answer(request)
        with suppress(OSError):
            self.send_response(answer.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(answer.length or len(answer.body)))
            self.end_headers()
            self.wfile.write(answer.body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Loopback() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.gate.set()
            server.shutdown()
