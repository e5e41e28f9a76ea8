"""A reverse proxy on loopback that puts a server under a path prefix, and can fail as proxies do."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PREFIX = "/tools/search"
ERROR_PAGE = b"<html><body><h1>Something went wrong</h1></body></html>"


class Proxy(ThreadingHTTPServer):
    """`fault` is None, "hang", "cut" or a status to answer with. It holds for paths that start with `failing`."""

    request_queue_size = 128

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.upstream = upstream
        self.url = f"http://127.0.0.1:{self.server_port}{PREFIX}"
        self.fault = None
        self.failing = "/v1/"
        self.is_hanging = threading.Event()
        self.is_closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.is_closed.set()
        self.shutdown()
        self.server_close()


class Forwarder(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy = self.server
        path = self.path.removeprefix(PREFIX)
        body = self.rfile.read(int(self.headers.get("content-length", 0))) or None
        fault = proxy.fault if path.startswith(proxy.failing) else None
        if path == self.path:
            self.answer(404, {}, b"")
        elif fault == "hang":
            proxy.is_hanging.set()
            proxy.is_closed.wait()
        elif isinstance(fault, int):
            self.answer(fault, {"content-type": "text/html"}, ERROR_PAGE)
        elif fault is None:
            response = proxy.upstream.request(path, body, authorization=self.headers.get("authorization", ""))
            self.answer(response.status, response.headers, response.text.encode())

    do_POST = do_GET

    def answer(self, status, headers, body):
        try:
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # The page has gone on to another query.
