"""A mirror on loopback, which serves `https://HOST/PATH` from memory and can be told to misbehave."""

import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = {}
        """Content by address."""
        self.faults = defaultdict(list)
        """For an address, the functions that answer its next requests in place of its content."""
        self.requests = []
        """The address and headers of each."""

    @property
    def base(self):
        return f"http://127.0.0.1:{self.server_port}/public"

    @property
    def asked(self):
        return [address for address, _ in self.requests]

    @contextmanager
    def serving(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield self
        finally:
            self.shutdown()
            self.server_close()

    def handle_error(self, request, client_address):
        """A client that gives up on a large file is no fault."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = "https://" + self.path.removeprefix("/public/")
        self.server.requests.append((address, dict(self.headers)))
        content = self.server.files.get(address)
        if faults := self.server.faults[address]:
            faults.pop(0)(self, content)
        else:
            self.answer(404 if content is None else 200, content or b"")

    def answer(self, status, content=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(content)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def answering(status, content=b"", **headers):
    return lambda handler, _: handler.answer(status, content, **headers)


def cut(handler, content):
    handler.answer(200, content[: len(content) // 2], Content_Length=len(content))


def cut_without_length(handler, content):
    handler.answer(200, content[: len(content) // 2], Content_Length=None)
