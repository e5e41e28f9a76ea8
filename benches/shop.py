"""Writes a simulated shop into the current folder: shop.py PRODUCTS SEARCHES

It has catalog.csv, log.csv, a further hundredth of the log as night.csv, and distinct queries.txt of the same kind.
"""

import csv
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from running import word

DAYS = 50
QUERIES = 4000
Title = list[str]


def skewed(draw: random.Random, count: int) -> int:
    """A number under `count`, by Zipf's law."""
    return int((count + 1) ** draw.random()) - 1


def titles(draw: random.Random, products: int) -> list[Title]:
    """Each has a brand, a model, some words that suit its kind, a size, and its kind."""
    kinds = max(20, products // 100)
    words = [word(number) for number in range(20_000 + kinds)]
    models = words[5000:20_000]

    def title() -> Title:
        kind = skewed(draw, kinds) if draw.random() < 0.3 else draw.randrange(kinds)
        own = [words[(7 * kind + skewed(draw, 60)) % 3000] for _ in range(draw.randint(1, 5))]
        brand = words[3000 + (13 * kind + skewed(draw, 12)) % 2000]
        return [brand, draw.choice(models), *own, f"{draw.randint(1, 60)}cm", words[20_000 + kind]]

    return [title() for _ in range(products)]


def query(draw: random.Random, title: Title) -> str:
    text = " ".join([*draw.sample(title[:-1], draw.choice([0, 1, 1, 2, 2, 3])), title[-1]])
    slip = draw.randrange(len(text))
    return text[:slip] + text[slip + 1 :] if draw.random() < 0.08 else text


def rows(draw: random.Random, catalog: list[Title], searches: int, first_day: int, days: float) -> Iterator[list[str]]:
    while searches > 0:
        moment = datetime(2026, 1, 1) + timedelta(days=first_day + days * draw.random())
        user = f"u{draw.getrandbits(40)}"
        product = skewed(draw, len(catalog)) if draw.random() < 0.7 else draw.randrange(len(catalog))
        for left in reversed(range(draw.choice([1, 1, 2, 3]))):
            moment += timedelta(seconds=draw.randint(10, 90))
            is_clicked = left == 0 and draw.random() < 0.8
            yield [f"{moment:%F %T}", user, query(draw, catalog[product]), f"P{product}" * is_clicked]
            searches -= 1


def main() -> None:
    products, searches = map(int, sys.argv[1:])
    draw = random.Random(1)
    catalog = titles(draw, products)
    listed = ([f"P{n}", " ".join(title), title[0], str(draw.randint(1, 500))] for n, title in enumerate(catalog))
    columns = ["time", "user", "query", "doc"]
    for name, header, body in [
        ("catalog.csv", ["doc", "title", "brand", "price"], listed),
        ("log.csv", columns, rows(draw, catalog, searches, 0, DAYS)),
        ("night.csv", columns, rows(draw, catalog, searches // 100, DAYS, 0.5)),
    ]:
        with open(name, "w", newline="") as file:
            csv.writer(file).writerow(header)
            csv.writer(file).writerows(body)
    asked = dict.fromkeys(row[2] for row in rows(draw, catalog, 3 * QUERIES, 0, 1))
    Path("queries.txt").write_text("\n".join(list(asked)[:QUERIES]) + "\n")


if __name__ == "__main__":
    main()
