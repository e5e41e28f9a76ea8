"""Measures `serve` on any model: its answers against the exact ones, and its rate and latency under wrk.

    python3 benches/serve.py MODEL QUERIES

QUERIES has one query a line; repeats are dropped.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote

from running import BINARY, serving

HERE = Path(__file__).resolve().parent
# Each route, and the command that gives its exact answers.
ROUTES = {
    "/v1/similar?vectors_only&q=": ["similar", "--vectors-only"],
    "/v1/search?vectors_only&q=": ["search", "--vectors-only"],
    "/v1/similar?q=": ["similar"],
    "/v1/search?q=": ["search"],
}


def get(address: str, path: str) -> Any:
    connection = HTTPConnection(address)
    connection.request("GET", path)
    return json.load(connection.getresponse())


def recall(address: str, route: str, model: str, queries: list[str]) -> float:
    """The share of the exact scan's ten results that the server gives too."""
    command = [BINARY, *ROUTES[route], model, "--exact", "--json", "--input", "-"]
    lines = subprocess.run(command, input="\n".join(queries), stdout=subprocess.PIPE, encoding="utf-8", check=True)
    found = wanted = 0
    for exact in map(json.loads, lines.stdout.rstrip("\n").split("\n")):
        served = {hit["key"] for hit in get(address, route + quote(exact["query"]))["results"]}
        found += sum(hit["key"] in served for hit in exact["results"])
        wanted += len(exact["results"])
    return found / wanted


def load(address: str, route: str, texts: list[str], args: argparse.Namespace) -> Any:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(quote(text) + "\n" for text in texts)
        file.flush()
        flags = ["-t1", f"-c{args.connections}", f"-d{args.seconds}s", "-s", str(HERE / "serve.lua")]
        command = ["wrk", *flags, f"http://{address}", "--", route, file.name]
        figures = json.loads(subprocess.check_output(command).splitlines()[-1])
    if figures["errors"]:
        raise SystemExit(f"{figures['errors']} requests to {route} failed")
    return figures


def measure(address: str, queries: list[str], args: argparse.Namespace) -> None:
    started = time.monotonic()
    while get(address, "/healthz")["neighbours"] == "indexing":
        time.sleep(0.2)
    info = get(address, "/v1/info")
    print(f"{info['items']}, {info['dim']} dimensions, {len(queries)} distinct texts, {os.cpu_count()} cores")
    print(f"Waited {time.monotonic() - started:.0f} s for the index: {info['index']}\n")
    routes = {"/healthz?": [""]} | {route: queries for route in ROUTES if "doc" in info["kinds"] or "similar" in route}
    routes["/v1/complete?q="] = [query[: 1 + at % 5] for at, query in enumerate(queries)]
    print("| Route | Recall@10 | Requests a second | Of /healthz | p50, ms | p99, ms |\n|---|---|---|---|---|---|")
    floor = None
    for route, texts in routes.items():
        share = f"{recall(address, route, args.model, texts[: args.samples]):.3f}" if route in ROUTES else ""
        figures = load(address, route, texts, args)
        floor = floor or figures["rate"]
        rates = f"{figures['rate']:,.0f} | {figures['rate'] / floor:.3f}"
        print(f"| `{route}` | {share} | {rates} | {figures['p50']:.1f} | {figures['p99']:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("queries", type=Path)
    parser.add_argument("--seconds", type=int, default=10, help="of load on each route (default: 10)")
    parser.add_argument("--connections", type=int, default=8, help="(default: 8)")
    parser.add_argument("--samples", type=int, default=1000, help="queries to measure recall on (default: 1000)")
    args = parser.parse_args()
    queries = sorted(set(filter(str.strip, args.queries.read_text(encoding="utf-8").splitlines())))
    random.Random(1).shuffle(queries)

    with serving(args.model) as address:
        measure(address, queries, args)


if __name__ == "__main__":
    main()
