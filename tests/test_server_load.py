"""Clients that stall must not fill the server's memory or keep others out."""

import json
import resource
import socket
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from conftest import Shop
from serving import Server, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads the server's peak from /proc")
MIB = 1 << 20


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.run("train log.csv -o m.s2v --dim 256 --epochs 1")
    return shop.folder / "m.s2v"


@pytest.fixture
def server(model):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4096), most))
    with Server(model) as server:
        yield server


@pytest.fixture
def stall(server):
    """Opens connections that send these bytes and read nothing."""
    with ExitStack() as stack:

        def stall(count, sent):
            clients = [stack.enter_context(server.connect()) for _ in range(count)]
            for client in clients:
                # The server may have refused it already.
                with suppress(ConnectionError):
                    client.sendall(sent)
            return clients

        yield stall


def peak(server):
    return int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) << 10


def post(body):
    head = "POST /v1/embeddings HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length:"
    return f"{head} {len(body)}\r\n\r\n{body}".encode()


def status(client):
    return int(client.recv(12, socket.MSG_PEEK)[9:])


def assert_answers_at_once(server):
    """Well before any stalled connection's ten seconds are over."""
    started = time.monotonic()
    assert server.health()["status"] == "ok" and server.ask("/v1/search", q="tent")["results"]
    assert time.monotonic() - started < 5


def test_answers_that_nobody_reads_are_bounded_and_given_up(server, stall):
    before = peak(server)
    large = {"input": ["tent"] * 2048, "encoding_format": "base64"}
    clients = stall(80, post(json.dumps(large)))
    assert {status(client) for client in clients} == {200, 503}
    assert peak(server) < before + 160 * MIB
    assert_answers_at_once(server)
    wait_for(lambda: server.request("/v1/embeddings", large).status == 200, seconds=30)


def test_bodies_that_never_end_are_bounded(server, stall):
    before = peak(server)
    stall(150, post(" " * 2 * MIB)[:-1])
    assert_answers_at_once(server)
    assert server.ask("/v1/embeddings", {"input": "tent"})["data"]
    assert peak(server) < before + 160 * MIB


@pytest.mark.parametrize("sent", [b"", b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 60_000, post("{}")[:-1]], ids=len)
def test_more_stalled_connections_than_the_limit_keep_nobody_out(server, stall, sent):
    before = peak(server)
    clients = stall(1200, sent)
    assert_answers_at_once(server)
    assert peak(server) < before + 160 * MIB
    clients[0].settimeout(1)
    with suppress(ConnectionResetError):
        assert clients[0].recv(1) == b""


def test_a_low_limit_of_open_files_keeps_nobody_out(server, stall):
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (64, 64))
    stall(400, b"GET /he")
    assert_answers_at_once(server)
