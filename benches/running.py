"""What the benchmarks share: invented words, and ways to run the program."""

import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[1]
BINARY = os.path.abspath(os.environ.get("SESSION2VEC", ROOT / "target/release/session2vec"))


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_mib: float


def word(number: int) -> str:
    draw = random.Random(number)
    return "".join(draw.choice("bdfgklmnprstvz") + draw.choice("aeiou") for _ in range(3))


def measured(*arguments: str) -> Cost:
    """Runs the program to its end. Its peak memory is at least that of this process when it starts."""
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        run = subprocess.Popen([BINARY, *arguments], stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            raise SystemExit(errors.read())
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


@contextmanager
def serving(model: str) -> Iterator[str]:
    """The address of a server of `model`, on loopback."""
    command = [BINARY, "serve", model, "--listen", "127.0.0.1:0"]
    environment = {name: value for name, value in os.environ.items() if name != "SESSION2VEC_TOKEN"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as server:
        try:
            words = server.stdout.readline().split() if server.stdout else []
            if not words:
                raise SystemExit("the server did not start")
            yield urlsplit(words[-1]).netloc
        finally:
            server.terminate()
