"""Undoes our departures from the session2vec paper one at a time."""

from __future__ import annotations

from collections.abc import Iterator

from axes import twin_cosines
from lab import SMALL, Lab, Row

CHANGES: list[tuple[str, list[str], str]] = [
    ("As built", [], ""),
    ("word2vec's start", [], "word2vec-start"),
    ("No mined phrases", [], "no-phrases"),
    ("Min-count 2", ["--min-count", "2"], ""),
    ("Min-count 2, no shared rows", ["--min-count", "2"], "no-shared-rows"),
    ("One epoch", ["--epochs", "1"], ""),
    ("Rate 0.1", ["--learning-rate", "0.1"], ""),
    ("No cosine rule", ["--session-cosine", "off"], ""),
    ("No session vectors", [], "no-session-vectors"),
]


def departures(lab: Lab) -> Iterator[Row]:
    real = ["Best Buy: Figure 3, mean", "highest", "Ranking, C", "Ranking, A"]
    yield ["", *real, "Simulated: Figure 3, mean", "Table 5, C", "Table 6, S"]
    product = lab.product
    web = lab.web(SMALL)
    clicks = lab.public.held_out_clicks("xbox-shop")
    docs = web.judged_docs(retrieved=True)
    sites = web.judged_sites(home_pages=True)
    for name, flags, ablation in CHANGES:
        shop = product.train("s2v+", *lab.public.inputs("xbox-shop"), *flags, ablation=ablation)
        simulated = product.train("s2v+", *web.inputs, *flags, ablation=ablation)
        cosines, _ = twin_cosines(lab, shop)
        yield [
            name,
            cosines.mean(),
            cosines.max(),
            *(product.score("ranking", shop, clicks, "--variant", variant)["ndcg@5"] for variant in "ca"),
            twin_cosines(lab, simulated)[0].mean(),
            product.score("ranking", simulated, docs)["ndcg@1"],
            product.score("sites", simulated, sites)["ndcg@1"],
        ]
