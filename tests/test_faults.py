"""Signals, full disks and rival runs: each leaves a whole model, and the old one if it fails."""

import os
import resource
import signal
import subprocess
import time

import pytest
import session2vec
from conftest import BINARY, ROOT

INPUTS = {"log.csv", "catalog.csv", "joint.s2v", "joint.s2v.history"}
ENDLESS = "train log.csv --catalog catalog.csv -o joint.s2v --dim 16 --epochs 100000"


@pytest.fixture
def start(shop):
    """Starts a command in the shop's folder, which also gets its temporary files."""
    runs = []

    def start(line, **options):
        environment = {**os.environ, "TMPDIR": str(shop.folder)}
        command = [BINARY, *line.split()]
        runs.append(subprocess.Popen(command, cwd=shop.folder, env=environment, stderr=-1, text=True, **options))
        return runs[-1]

    yield start
    for run in runs:
        run.kill()
        run.communicate()


def names(shop):
    return {path.name for path in shop.folder.iterdir()}


def model(shop):
    return (shop.folder / "joint.s2v").read_bytes()


def wait_until(run, is_ready):
    while not is_ready():
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.001)


def wait_for_training(run):
    assert any(line.startswith("Epoch") for line in run.stderr)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_run_and_leaves_nothing_behind(shop, start, sent):
    old, run = model(shop), start(f"{ENDLESS} --model s2v+")
    wait_for_training(run)
    assert names(shop) > INPUTS
    run.send_signal(sent)
    assert run.wait(timeout=30) == -sent
    assert (names(shop), model(shop)) == (INPUTS, old)


def test_a_second_run_on_one_path_is_refused_while_the_first_lives(shop, start):
    old, first = model(shop), start(f"{ENDLESS} --model s2v+")
    wait_for_training(first)
    for line in ("train log.csv -o joint.s2v", "update joint.s2v log.csv -o ./joint.s2v"):
        second = start(line)
        assert "another run is writing it" in second.stderr.read() and second.wait() == 1
    assert first.poll() is None and model(shop) == old
    first.kill()
    first.wait()
    shop.run("train log.csv -o joint.s2v --dim 8")
    assert names(shop) == INPUTS


def test_a_kill_during_a_save_keeps_the_old_model(shop, start):
    shop.write("large.csv", ["doc,title", *(f"D{n},w{n % 97} v{n % 89}" for n in range(60_000))])
    old, partial = model(shop), shop.folder / ".joint.s2v.partial"
    run = start("train --catalog large.csv -o joint.s2v --model cbow --epochs 1 --dim 1024")
    wait_until(run, lambda: partial.exists() and partial.stat().st_size > 1 << 20)
    run.kill()
    assert run.wait() == -signal.SIGKILL and model(shop) == old
    shop.run("train log.csv -o joint.s2v --dim 8")
    assert names(shop) == INPUTS | {"large.csv"}


def test_a_killed_run_goes_on_and_ends_as_an_unbroken_one(shop, start):
    line = "train log.csv --catalog catalog.csv --dim 16 --epochs 150 --checkpoint-every 0s -o"
    run = start(f"{line} joint.s2v")
    wait_until(run, (shop.folder / "joint.s2v.checkpoint").exists)
    run.kill()
    assert run.wait() == -signal.SIGKILL
    assert "Going on from joint.s2v.checkpoint" in start(f"{line} joint.s2v").stderr.read()
    assert names(shop) == INPUTS
    shop.run(f"{line} whole.s2v")
    assert model(shop) == (shop.folder / "whole.s2v").read_bytes()


@pytest.mark.parametrize("kibibytes", [0, 100, 400, 900])
@pytest.mark.parametrize(
    "line",
    [
        "train log.csv --catalog catalog.csv --epochs 1",
        "train log.csv --model s2v+ --dim 512 --epochs 2",
        "update joint.s2v day.csv",
    ],
)
def test_a_disk_that_fills_at_any_stage_is_an_error_and_keeps_the_old_model(shop, start, line, kibibytes):
    shop.write("day.csv", ["query,doc", "sofa,E1"])
    old, limit = model(shop), (kibibytes << 10,) * 2
    run = start(f"{line} -o joint.s2v", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    said = run.stderr.read()
    assert run.wait() == 1 and "error: cannot " in said and "too large" in said, said
    assert (names(shop), model(shop)) == (INPUTS | {"day.csv"}, old)


def test_a_file_that_makes_its_reader_panic_is_a_plain_error(tmp_path, capfd):
    sound = (ROOT / "crates/logs/tests/reading/fixtures/log-snappy.parquet").read_bytes()
    path = tmp_path / "log.parquet"
    for at in range(4, len(sound)):
        path.write_bytes(sound[:at] + b"\0" + sound[at + 1 :])
        said = subprocess.run([BINARY, "sessions", path], capture_output=True, encoding="utf-8").stderr
        assert "panicked" not in said
        if "it is damaged, or has a column" in said:
            break
    with pytest.raises(session2vec.DataError, match="it is damaged, or has a column"):
        session2vec.train(path)
    assert "panicked" not in capfd.readouterr().err


def test_python_refuses_a_text_over_the_limit(shop):
    space = session2vec.load(shop.folder / "joint.s2v")
    longest = "tent ".ljust(256 << 10, "y")
    assert space.search(longest)
    for ask in (
        space.search,
        space.similar,
        space.complete,
        space.correct,
        space.related,
        space.embed,
        lambda text: space.search("a", after=[text]),
    ):
        with pytest.raises(session2vec.UsageError, match="limit of 256 KiB"):
            ask(longest + "y")
