"""Makes the tables of docs/papers.md, which says how to run it and what data it takes.

Each is printed as Markdown. With --page, it also replaces the table under its <!-- NAME --> in that file. With --data,
the papers' pictures of Best Buy's log are drawn in WORK/report.html.
"""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

import axes
import departures
import judged
import query2vec
from lab import Experiment, Lab, Row
from product import Failure, Product
from public import Public

EXPERIMENTS: dict[str, Experiment] = {
    "dimensions": axes.dimensions,
    "twins": axes.twins,
    "similarity": judged.similarity,
    "real-similarity": judged.real_similarity,
    "frequency": judged.frequency,
    "ranking": judged.ranking,
    "real-ranking": judged.real_ranking,
    "sites": judged.sites,
    "site-titles": judged.site_titles,
    "departures": departures.departures,
    "analogies": query2vec.analogies,
    "real-analogies": query2vec.real_analogies,
    "collections": query2vec.collections,
    "real-collections": query2vec.real_collections,
    "map": query2vec.query_map,
}
PICTURES = "pictures"


def cell(value: str | int | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else value or ""


def markdown(rows: list[Row]) -> str:
    lines = [f"| {' | '.join(map(cell, row))} |\n" for row in rows]
    return "".join([lines[0], "|---" * len(rows[0]) + "|\n", *lines[1:]])


def replace_table(page: Path, name: str, table: str) -> None:
    text = page.read_text(encoding="utf-8")
    text, found = re.subn(rf"(<!-- {name} -->\n\n)(\|.*\n)*", lambda old: old[1] + table, text)
    if not found:
        raise Failure(f"{page} has no line <!-- {name} --> with an empty line after it")
    page.write_text(text, encoding="utf-8")


def make(name: str, lab: Lab, page: Path | None) -> None:
    if name == PICTURES:
        lab.product.run("compare", *lab.public.inputs("xbox-shop"), "--threads", 1, "-o", lab.folder / "report.html")
        return
    table = markdown(list(EXPERIMENTS[name](lab)))
    print(f"<!-- {name} -->\n\n{table}", flush=True)
    if page:
        replace_table(page, name, table)


def main() -> None:
    known = [*EXPERIMENTS, PICTURES]
    parser = argparse.ArgumentParser(prog="benches/papers", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"what to make [default: all]: {', '.join(known)}")
    parser.add_argument("--data", type=Path, help="the folder of public data")
    parser.add_argument("--page", type=Path, help="a Markdown file to write the tables into")
    parser.add_argument("--binary", type=Path, default=Path("target/release/session2vec"))
    parser.add_argument("--work", type=Path, default=Path("target/papers"), help="where logs and models are kept")
    parser.add_argument("--seed", type=int, default=1, help="of the simulated data")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the length of each simulated log")
    args = parser.parse_args()
    if unknown := set(args.names) - set(known):
        parser.error(f"there is no {min(unknown)}; choose from {', '.join(known)}")
    if not args.binary.is_file():
        parser.error(f"there is no {args.binary}; build it, or give --binary")

    args.work.mkdir(parents=True, exist_ok=True)
    product = Product(args.binary.resolve(), args.work)
    lab = Lab(product, Public(args.data, args.work), args.work, args.seed, args.scale)
    failures = []
    for name in args.names or known:
        try:
            make(name, lab, args.page)
        except (Failure, OSError) as failure:
            failures.append(f"{name} was not made: {failure}")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
