"""--memory against the peak resident size of the real process."""

import random
import re
import subprocess
import sys

import pytest
from conftest import BINARY, Shop

MIB = 1 << 20
LETTERS = str.maketrans("0123456789", "bcdfghklmn")
# A process starts with the peak of the one that it was forked from, so a small one stands between.
MEASURE = """import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss << (0 if sys.platform == "darwin" else 10))
sys.exit(code)"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A simulated log with a long tail of words."""
    shop, rng = Shop(tmp_path_factory.mktemp("memory")), random.Random(1)

    def word():
        return f"{int(200_000 ** rng.random()):04}".translate(LETTERS)

    def row(number):
        query = f"{word()} {word()}" if number % 3 == 0 else word()
        return f"u{number // 3},{query},{query.replace(' ', '-')},{query} {word()} {word()}"

    shop.write("tail.csv", ["user,query,doc,title", *map(row, range(24_000))])
    return shop


def train(shop, flags):
    """The exit code, the peak in bytes, and the messages."""
    command = [sys.executable, "-S", "-c", MEASURE, BINARY, "train", "-o", "m.s2v", "--threads", "2", *flags.split()]
    done = subprocess.run(command, cwd=shop.folder, capture_output=True, encoding="utf-8")
    return done.returncode, int(done.stdout), done.stderr


@pytest.mark.parametrize(
    ("model", "dim", "limit"),
    [("s2v", 1024, 192), ("s2v+", 1024, 256), ("query2vec", 2048, 256), ("cbow", 2048, 256), ("plsa", 2048, 256)],
)
def test_the_rarest_items_lose_their_vectors_and_are_counted(shop, model, dim, limit):
    flags = f"tail.csv --model {model} --dim {dim} --epochs 1 --session-cosine off"
    code, peak, said = train(shop, f"{flags} --memory {limit}MiB")
    assert code == 0 and peak <= limit * MIB, (peak / MIB, said)
    info = shop.json("info m.s2v")
    assert info["cut_to_fit"] and info["min_count"] > 1 and "(to fit --memory)" in said
    assert all(f"{count:,} " in said for count in info["too_rare"].values() if count)
    assert sum(info["too_rare"].values()) > 5000


def test_the_default_model_fits_and_a_rare_word_is_still_found(shop):
    shop.write("words.csv", ["doc,title", *(f"D{n},common {str(n).translate(LETTERS)}" for n in range(10_000, 80_000))])
    code, peak, said = train(shop, "--catalog words.csv --dim 512 --epochs 1 --memory 256MiB")
    assert code == 0 and peak <= 256 * MIB and "(to fit --memory)" in said, (peak / MIB, said)
    assert shop.json(f"search m.s2v {'15000'.translate(LETTERS)}")["results"][0]["key"] == "D15000"


def test_a_log_of_ten_times_the_memory_spills(shop):
    rows = "".join(f"u{n},query {n % 50},D{n % 70},{'title ' * 160}\n" for n in range(1000))
    with open(shop.folder / "long.csv", "w") as log:
        log.write("user,query,doc,title\n")
        for part in range(1060):
            log.write(rows.replace("\nu", f"\nu{part}-"))
    assert (shop.folder / "long.csv").stat().st_size > 10 * 96 * MIB
    code, peak, said = train(shop, "long.csv --model s2v --dim 16 --epochs 1 --session-cosine off --memory 96MiB")
    (shop.folder / "long.csv").unlink()
    assert code == 0 and peak <= 96 * MIB and "1,060,000 rows read" in said, (peak / MIB, said)


@pytest.mark.parametrize("limit", [16, 70, 80, 100])
def test_what_cannot_fit_is_refused_before_training_with_an_estimate_that_does(shop, limit):
    (shop.folder / "m.s2v").unlink(missing_ok=True)
    code, peak, said = train(shop, f"tail.csv --epochs 1 --dim 64 --memory {limit}MiB")
    assert code == 1 and "Epoch" not in said and peak <= max(limit, 32) * MIB, (peak / MIB, said)
    assert not (shop.folder / "m.s2v").exists()
    estimate = re.search(r"needs about ([\d.]+) (\w+) of memory", said)
    assert train(shop, f"tail.csv --epochs 1 --dim 64 --memory {estimate[1]}{estimate[2]}")[0] == 0


def test_a_size_needs_its_unit(shop):
    code, _, said = train(shop, "tail.csv --memory 8")
    assert code == 2 and "8GiB" in said
