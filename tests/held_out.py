"""The shop's last week, as a test of a model of the weeks before."""

import csv
import math
from collections import Counter, defaultdict

from conftest import ROOT

CATALOG = ROOT / "examples/shop/catalog.csv"

with open(ROOT / "examples/shop/log.csv", encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file))
EARLY = [row for row in ROWS if row["time"] < "2026-03-22"]


def ndcg(space):
    """NDCG@10 of the later clicks, by the cosine alone, since it is the vectors that shards train.

    The log is so small that the seed alone moves it by 0.015.
    """
    clicks = defaultdict(Counter)
    for row in ROWS[len(EARLY) :]:
        if row["doc"]:
            clicks[row["query"]][row["doc"]] += 1

    def dcg(gains):
        return sum(gain / math.log2(place + 2) for place, gain in enumerate(gains[:10]))

    total = 0
    for gains, hits in zip(clicks.values(), space.search(list(clicks), vectors_only=True), strict=True):
        total += gains.total() * dcg([gains[hit["key"]] for hit in hits]) / dcg(sorted(gains.values(), reverse=True))
    return total / sum(gains.total() for gains in clicks.values())
