"""Starts the real server on a free port of loopback, and asks it questions."""

import json
import os
import socket
import subprocess
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from conftest import BINARY

TOKEN = "a-token-for-the-tests"


def environment(**more):
    return {name: value for name, value in os.environ.items() if name != "SESSION2VEC_TOKEN"} | more


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def keys(answer):
    return [hit["key"] for hit in answer["results"]]


class Server:
    def __init__(self, model, *flags, **variables):
        self.log_file = tempfile.NamedTemporaryFile()
        command = [BINARY, "serve", model, "--listen", "127.0.0.1:0", *flags]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=self.log_file, text=True, env=environment(**variables)
        )
        line = self.process.stdout.readline()
        assert line, self.log()
        self.url = line.split()[-1].rstrip("/")
        self.port = urlsplit(self.url).port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        self.log_file.close()

    def log(self):
        return Path(self.log_file.name).read_text(encoding="utf-8")

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)

    def request(self, path, body=None, method=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        headers = {
            name.replace("_", "-"): value for name, value in ({"content_type": "application/json"} | headers).items()
        }
        sent = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method or ("GET" if body is None else "POST"), path, sent, headers)
        response = connection.getresponse()
        text = response.read().decode()
        connection.close()
        is_json = response.headers["content-type"] == "application/json"
        return SimpleNamespace(
            status=response.status, headers=response.headers, text=text, json=json.loads(text) if is_json else None
        )

    def ask(self, path, body=None, **parameters):
        """The JSON of a request that must succeed."""
        response = self.request(f"{path}?{urlencode(parameters, doseq=True)}", body)
        assert response.status == 200, response.text
        return response.json

    def health(self):
        return self.ask("/healthz")
