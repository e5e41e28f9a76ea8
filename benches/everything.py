#!/usr/bin/env python3
"""Times every command, and every question through each interface, on a small and a large simulated shop.

    python3 benches/everything.py

It builds the release first, and prints tables in Markdown. It needs NumPy.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from running import ROOT, measured, serving

SIZES = {"small": (2000, 20_000), "large": (200_000, 500_000)}
JOBS = [
    "sessions log.csv",
    "train log.csv --catalog catalog.csv -o m.s2v",
    "update m.s2v night.csv -o next.s2v",
    "forget next.s2v --query nothing",
    "insights log.csv --catalog catalog.csv -o insights.html",
    "judgments log.csv -o judgments.csv",
    "compare log.csv --catalog catalog.csv -o report.html",
    "synonyms m.s2v -o synonyms.txt",
    "export m.s2v --format opensearch-ranking -o ranking",
    "export m.s2v --format parquet -o vectors.parquet",
    "info m.s2v --verify",
]
# Each question, with the options that it needs.
QUESTIONS: dict[str, dict[str, str]] = {
    "search": {},
    "similar": {},
    "boost": {"engine": "opensearch"},
    "related": {},
    "embed": {},
    "correct": {},
    "complete": {},
}
STARTS = 11
IN_PYTHON = """
import json, sys, time, session2vec
ask = getattr(session2vec.load("m.s2v"), sys.argv[1])
texts, options = open("texts.txt").read().splitlines(), json.loads(sys.argv[2])
for half in texts[: len(texts) // 2], texts[len(texts) // 2 :]:
    started = time.perf_counter()
    for text in half:
        ask(text, **options)
print(len(half) / (time.perf_counter() - started))
"""


def build(folder: Path) -> tuple[str, dict[str, str]]:
    """Builds all that is timed, and gives the Rust benchmark and an environment that has the Python package."""
    command = ["cargo", "build", "--release", "--workspace", "--lib", "--bins", "--bench", "questions"]
    lines = subprocess.check_output([*command, "--message-format", "json-render-diagnostics"], cwd=ROOT).splitlines()
    built = {one["target"]["name"]: one for one in map(json.loads, lines) if one["reason"] == "compiler-artifact"}
    package = shutil.copytree(
        ROOT / "python/session2vec", folder / "session2vec", ignore=shutil.ignore_patterns("*.so")
    )
    shutil.copy(built["_native"]["filenames"][0], package / "_native.abi3.so")
    return built["questions"]["executable"], os.environ | {"PYTHONPATH": str(folder)}


def rate(ask: Callable[[str], object], texts: list[str]) -> float:
    """Calls a second on the later half of `texts`, after the earlier half."""
    for half in texts[: len(texts) // 2], texts[len(texts) // 2 :]:
        started = time.perf_counter()
        for text in half:
            ask(text)
    return len(half) / (time.perf_counter() - started)


def over_http(address: str, question: str, texts: list[str]) -> float:
    connection = HTTPConnection(address)

    def ask(text: str) -> None:
        if question == "embed":
            body = json.dumps({"input": text})
            connection.request("POST", "/v1/embeddings", body, {"Content-Type": "application/json"})
        else:
            connection.request("GET", f"/v1/{question}?{urlencode({'q': text, **QUESTIONS[question]})}")
        response = connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise SystemExit(f"{question}: {answer!r}")

    return rate(ask, texts)


def time_jobs() -> None:
    print("| Command | Seconds | Peak MiB |\n|---|---|---|")
    for job in JOBS:
        cost = measured(*job.split())
        name = " ".join(job.split()[:1] + job.split()[2:4] * job.startswith("export"))
        print(f"| `{name}` | {cost.seconds:.2f} | {cost.peak_mib:,.0f} |", flush=True)


def time_questions(bench: str, environment: dict[str, str]) -> None:
    queries = Path("queries.txt").read_text().splitlines()
    lines = subprocess.check_output([bench, "m.s2v", "queries.txt"]).splitlines()
    in_rust = {figures["question"]: figures for figures in map(json.loads, lines)}
    print(
        "\n| Question | Rust | Its p99, ms | Python | HTTP | A batch | One process, ms | Its MiB |\n" + "|---" * 8 + "|"
    )
    started = time.perf_counter()
    with serving("m.s2v") as address:
        start_up = time.perf_counter() - started
        for question, options in QUESTIONS.items():
            texts = (
                [text[: 1 + at % len(text)] for at, text in enumerate(queries)] if question == "complete" else queries
            )
            Path("texts.txt").write_text("\n".join(texts) + "\n")
            flags = [question, "m.s2v", "--json", *(f"--{name}={value}" for name, value in options.items())]
            alone = [measured(*flags, "--", text) for text in texts[:STARTS]]
            python = [sys.executable, "-c", IN_PYTHON, question, json.dumps(options)]
            figures = [
                f"{in_rust[question]['rate']:,.0f}",
                f"{in_rust[question]['p99_ms']:.2f}",
                f"{float(subprocess.check_output(python, env=environment)):,.0f}",
                f"{over_http(address, question, texts):,.0f}",
                f"{len(texts) / measured(*flags, '--input', 'texts.txt').seconds:,.0f}",
                f"{1000 * statistics.median(cost.seconds for cost in alone):.0f}",
                f"{max(cost.peak_mib for cost in alone):,.0f}",
            ]
            print(f"| `{question}` | {' | '.join(figures)} |", flush=True)
    print(f"\nThe model is {Path('m.s2v').stat().st_size / 2**20:,.0f} MiB, and `serve` starts in {start_up:.2f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", choices=SIZES, action="append", help="(default: both)")
    sizes = parser.parse_args().size or list(SIZES)
    with tempfile.TemporaryDirectory() as scratch:
        bench, environment = build(Path(scratch))
        for size in sizes:
            products, searches = SIZES[size]
            os.chdir(tempfile.mkdtemp(dir=scratch))
            subprocess.run([sys.executable, ROOT / "benches/shop.py", str(products), str(searches)], check=True)
            print(f"\n### {products:,} products and {searches:,} searches\n")
            time_jobs()
            time_questions(bench, environment)


if __name__ == "__main__":
    main()
