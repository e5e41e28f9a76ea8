"""New models, the index, and stopping."""

import itertools
import json
import random
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from conftest import Shop
from serving import Server, keys, wait_for


@contextmanager
def traffic(ask):
    """Gathers the answers that two threads get meanwhile. Any failure of theirs is raised."""
    answers, is_over = [], threading.Event()

    def repeat():
        while not is_over.wait(0.005):
            answers.append(ask())

    with ThreadPoolExecutor() as pool:
        threads = [pool.submit(repeat) for _ in range(2)]
        try:
            wait_for(lambda: answers)
            yield answers
        finally:
            is_over.set()
        for thread in threads:
            thread.result()


def test_new_models_are_swapped_in_and_damaged_ones_are_not(shop):
    path, train = shop.folder / "joint.s2v", "train log.csv --catalog catalog.csv --dim 16 -o joint.s2v"
    first, first_answer = path.read_bytes(), shop.json("search joint.s2v tent")
    flipped = bytearray(first)
    flipped[len(first) // 2] ^= 1

    with Server(path) as server, traffic(lambda: server.ask("/v1/search", q="tent")) as answers:
        shop.run(train)
        second_answer = shop.json("search joint.s2v tent")
        assert second_answer != first_answer
        wait_for(lambda: answers[-1] == second_answer)

        # These write in place, as `cp` does.
        damages = [lambda: path.write_bytes(flipped), lambda: path.write_bytes(b""), path.unlink]
        for count, damage in enumerate(damages, 1):
            damage()
            wait_for(lambda count=count: f"reload_failures_total {count}\n" in server.request("/metrics").text)
            assert server.ask("/v1/search", q="tent") == second_answer
        assert server.health()["status"] == "stale" and "model_stale 1\n" in server.request("/metrics").text
        assert "Keeping the last good model" in server.log() and "damaged" in server.log()

        path.write_bytes(first)
        wait_for(lambda: answers[-1] == first_answer)
        assert server.health()["status"] == "ok" and "reloads_total 2\n" in server.request("/metrics").text
    assert all(answer in (first_answer, second_answer) for answer in answers)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_finishes_the_open_request(shop, stop):
    body = b'{"input":"tent"}'
    head = "POST /v1/embeddings HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue"
    with Server(shop.folder / "joint.s2v") as server, server.connect() as idle, server.connect() as busy:
        busy.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode())
        assert busy.recv(4096).startswith(b"HTTP/1.1 100")
        server.process.send_signal(stop)
        assert idle.recv(1) == b""
        busy.sendall(body)
        assert b'"embedding":[' in busy.makefile("rb").read()
        assert server.process.wait(5) == 0


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Two models with enough documents for an index, one of which has no vector, and some queries."""
    shop, rng = Shop(tmp_path_factory.mktemp("large")), random.Random(1)
    words = ["".join(letters) for letters in itertools.product("bdgkmp", "aeiou", "lnrt", "aiu")]
    titles = [f"n{number},{' '.join(rng.sample(words, 4))}" for number in range(20_500)]
    shop.write("catalog.csv", ["doc,title", "!,!", *titles])
    for number, model in enumerate(["joint", "cbow"], 1):
        flags = f"--catalog-is additions --dim 16 --epochs 1 --model {model}"
        shop.run(f"train log.csv --catalog catalog.csv {flags} -o {number}.s2v")
    shop.queries = [" ".join(rng.sample(words, 2)) for _ in range(50)]
    return shop


def wait_for_index(server):
    wait_for(lambda: server.health()["neighbours"] == "indexed")
    return server.log()


def test_a_large_model_is_served_through_indexes_from_the_first_request(large, tmp_path):
    path = tmp_path / "m.s2v"
    shutil.copy(large.folder / "1.s2v", path)
    printed = large.run("search 1.s2v --vectors-only --exact --json --input -", "\n".join(large.queries))
    exact = [json.loads(line) for line in printed.splitlines()]

    def found(server):
        served = [server.ask("/v1/search", q=query, vectors_only=1) for query in large.queries]
        return sum(hit in b["results"] for a, b in zip(served, exact, strict=True) for hit in a["results"])

    with Server(path, "--exact") as server:
        assert server.health()["neighbours"] == "exact" and found(server) == 500
    with Server(path) as server:
        assert server.health()["neighbours"] == "indexed" and "Building" not in server.log()
        assert list(server.ask("/v1/info")["index"]) == ["doc"] and found(server) >= 490
        assert "!" not in keys(server.ask("/v1/similar", q="n1", kind="doc", k=1000))

        # A paper's model is saved with no index, so it waits for one while the old model serves.
        old = server.health()["model"]
        with traffic(server.health) as healths:
            shutil.copy(large.folder / "2.s2v", path)
            wait_for(lambda: healths[-1]["model"] != old)
        assert {health["neighbours"] for health in healths} == {"indexed"} and "Building" in server.log()
        assert server.ask("/v1/info")["index"]["doc"]["recall"] > 0.95


def test_a_model_with_no_index_gets_one_in_memory(large, tmp_path):
    shutil.copy(large.folder / "2.s2v", tmp_path)
    with Server(tmp_path / "2.s2v") as server:
        assert "Building" in wait_for_index(server)
        server.process.terminate()
        assert server.process.wait(5) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["2.s2v"]
