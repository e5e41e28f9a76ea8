#!/usr/bin/env python3
"""A year of nightly updates on a simulated shop: nightly.py [--nights N] [--searches N]

Products come and go, and each kind's favourite changes. Every 30 nights it prints the mean processor time and the peak
memory of an update, the sizes of the files, and how well the model ranks the next day's clicks (the mean
reciprocal rank in the first ten). Last, it trains on what the history holds, for the same figures of
one training.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from running import BINARY, Cost, measured, word

FIRST_DAYS = 30
RETAINED_DAYS = 90
KINDS = 150
PRODUCTS_A_KIND = 20
DAYS_A_PRODUCT = 10
Row = tuple[str, str, str, str]


def on_sale(kind: int, day: int) -> range:
    first = (day + kind) // DAYS_A_PRODUCT
    return range(first, first + PRODUCTS_A_KIND)


def title(kind: int, product: int) -> list[str]:
    return [word(1000 + (7 * kind + product) % 80), word(10_000 + 1000 * kind + product), word(kind)]


def traffic(day: int, searches: int) -> list[Row]:
    draw = random.Random(day)
    rows = []
    for number in range(searches):
        kind = int(KINDS * draw.random() ** 2)
        product = on_sale(kind, day)[-1 - int(PRODUCTS_A_KIND * draw.random() ** 3)]
        brand, name, thing = title(kind, product)
        query = draw.choice([thing, word(500 + kind), f"{brand} {thing}", f"{name} {thing}", name])
        if draw.random() < 0.1:
            slip = draw.randrange(len(query))
            query = query[:slip] + query[slip + 1 :]
        moment = datetime(2025, 1, 1) + timedelta(days=day, seconds=draw.randrange(86_400))
        rows.append((str(moment), f"u{day}x{number}", query, f"P{kind}x{product}"))
    return rows


def write_inputs(days: range, searches: int) -> list[str]:
    rows = [",".join(row) for day in days for row in traffic(day, searches)]
    Path("log.csv").write_text("\n".join(["time,user,query,doc", *rows]))
    listed = [f"P{kind}x{n},{' '.join(title(kind, n))}" for kind in range(KINDS) for n in on_sale(kind, days[-1])]
    Path("catalog.csv").write_text("\n".join(["doc,title", *listed]))
    return ["log.csv", "--catalog", "catalog.csv"]


def report(label: str, model: str, runs: list[Cost], tomorrow: list[Row]) -> None:
    Path("queries.txt").write_text("\n".join(row[2] for row in tomorrow))
    lines = subprocess.check_output([BINARY, "search", model, "--input", "queries.txt", "--json"]).splitlines()
    ranks = [[hit["key"] for hit in json.loads(line)["results"]] for line in lines]
    score = sum(1 / (1 + keys.index(row[3])) for row, keys in zip(tomorrow, ranks, strict=True) if row[3] in keys)
    seconds = sum(run.processor_seconds for run in runs) / len(runs)
    sizes = " ".join(f"{Path(name).stat().st_size / 2**20:7.1f}" for name in (model, f"{model}.history"))
    peak = max(run.peak_mib for run in runs)
    print(f"{label:>8} {seconds:7.2f} {peak:7.0f} {sizes} {score / len(tomorrow):7.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--searches", type=int, default=1000, help="each day")
    args = parser.parse_args()
    end = FIRST_DAYS + args.nights
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measured("train", *write_inputs(range(FIRST_DAYS), args.searches), "-o", "m")
        print("   night seconds  memory   model history     MRR")
        runs = []
        for night, day in enumerate(range(FIRST_DAYS, end), 1):
            runs.append(measured("update", "m", *write_inputs(range(day, day + 1), args.searches), "-o", "m"))
            if night % 30 == 0 or night == args.nights:
                report(str(night), "m", runs[-30:], traffic(day + 1, 5000))
        inputs = write_inputs(range(max(0, end - RETAINED_DAYS - 1), end), args.searches)
        report("trained", "whole", [measured("train", *inputs, "-o", "whole")], traffic(end, 5000))


if __name__ == "__main__":
    main()
