"""session2vec's Tables 2 to 6: judged queries, documents and sites."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lab import LARGE, SMALL, Lab, Row
from product import Argument
from web import Web
from web_files import WebFiles

# As many as the TREC log has.
TINY = 133


def p_at_1(baseline: Any) -> str:
    """Of the paired t-test at depth 1."""
    p = baseline["t_tests"][0]["p"]
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def depths(score: Any) -> str:
    return f"{score['ndcg@1']:.3f}, {score['ndcg@5']:.3f}"


def similarity(lab: Lab) -> Iterator[Row]:
    yield ["Simulated", "Lists", "CBOW", "PLSA", "s2v", "s2v+ A", "s2v+ B", "s2v+ C"]
    systems = [("cbow", "c"), ("plsa", "c"), ("s2v", "a"), ("s2v+", "a"), ("s2v+", "b"), ("s2v+", "c")]
    cases = [
        ("Large", lab.web(LARGE), True, True),
        ("Large, random candidates", lab.web(LARGE), True, False),
        ("Large, shared words", lab.web(LARGE, Web(has_topical_words=False)), True, True),
        ("Large, 1,000 topics", lab.web(LARGE, Web(topics=1000)), True, True),
        ("Small", lab.web(SMALL), True, True),
        ("Unobserved, large", lab.web(LARGE), False, True),
        ("Unobserved, large, 1,000 topics", lab.web(LARGE, Web(topics=1000)), False, True),
    ]
    for name, web, observed, alike in cases:
        judged = web.judged_queries(observed, alike)
        scores: list[Any] = [
            lab.product.score("similarity", lab.product.train(model, *web.inputs), judged, "--variant", variant)
            if observed or variant == "c"
            else {}
            for model, variant in systems
        ]
        yield [name, scores[0]["cases"], *(score.get("ndcg@1") for score in scores)]


def real_similarity(lab: Lab) -> Iterator[Row]:
    yield ["KUAKE", "CBOW", "PLSA", "s2v+ C", "p, C against CBOW", "BM25", "Our default"]
    product = lab.product
    judged = lab.public.file("medical-zh/judged-queries.csv")
    for name, inputs in [("All titles", lab.public.inputs), ("Clicked titles only", lab.public.clicked_only)]:
        cbow, plsa, plus, joint = (product.train(it, *inputs("medical-zh")) for it in ("cbow", "plsa", "s2v+", "joint"))
        own = product.score("similarity", plus, judged, "--against", cbow, "--bm25")
        of_plsa, of_joint = (product.score("similarity", model, judged)["ndcg@1"] for model in (plsa, joint))
        against = own["against"]
        yield [name, against["ndcg@1"], of_plsa, own["ndcg@1"], p_at_1(against), own["bm25"]["ndcg@1"], of_joint]


def frequency(lab: Lab) -> Iterator[Row]:
    yield ["Simulated, large", "A, A′", "B, B′", "C, C′", "D, D′", "E, E′"]
    for name, web in [("", lab.web(LARGE)), (", with nicknames", lab.web(LARGE, Web(nicknames=0.2)))]:
        model = lab.product.train("s2v+", *web.inputs)
        judged = web.judged_queries(observed=True, alike=True)
        for variant in "abc":
            grid = lab.product.score("similarity", model, judged, "--variant", variant, "--log", web.log)["grid"]
            diagonal = [row[at] for at, row in enumerate(grid)]
            yield [f"s2v+ {variant.upper()}{name}", *(cell["ndcg@1"] for cell in diagonal)]
        yield ["Lists", *(cell["cases"] for cell in diagonal)]


RANKERS = ["Lists", "BM25", "PLSA", "CBOW", "s2v+ C", "p, C against BM25"]


def rankers(lab: Lab, inputs: Sequence[Argument], judged: Path) -> Row:
    plsa, cbow, plus = (lab.product.train(model, *inputs) for model in ("plsa", "cbow", "s2v+"))
    own = lab.product.score("ranking", plus, judged, "--bm25")
    scores = [own["bm25"], *(lab.product.score("ranking", model, judged) for model in (plsa, cbow)), own]
    return [own["cases"], *map(depths, scores), p_at_1(own["bm25"])]


def ranking(lab: Lab) -> Iterator[Row]:
    yield ["Simulated", *RANKERS]
    cases = [
        ("Large", lab.web(LARGE), True, None),
        ("Large, random candidates", lab.web(LARGE), False, None),
        ("Large, queries with no synonym", lab.web(LARGE), True, False),
        ("Large, shared words", lab.web(LARGE, Web(has_topical_words=False)), True, None),
        ("Small", lab.web(SMALL), True, None),
        ("3,000 sessions", lab.web(3000), True, None),
        (f"{TINY} sessions", lab.web(TINY), True, None),
    ]
    for name, web, retrieved, synonyms in cases:
        yield [name, *rankers(lab, web.inputs, web.judged_docs(retrieved, synonyms))]


def real_ranking(lab: Lab) -> Iterator[Row]:
    yield ["", *RANKERS, "Stemmed BM25", "Our default"]
    clicks = lab.public.held_out_clicks("xbox-shop")
    cases = [
        ("TREC", *lab.public.trec()),
        ("Best Buy, last 300 clicks", lab.public.latest("xbox-shop", 300), clicks),
        ("Best Buy, last 3,000 clicks", lab.public.latest("xbox-shop", 3000), clicks),
        ("Best Buy", lab.public.inputs("xbox-shop"), clicks),
    ]
    for name, inputs, judged in cases:
        default = lab.product.score("ranking", lab.product.train("joint", *inputs), judged, "--bm25")
        yield [name, *rankers(lab, inputs, judged), depths(default["stemmed_bm25"]), depths(default)]


def sites(lab: Lab) -> Iterator[Row]:
    yield ["Simulated", "Lists", "PLSA", "CBOW", "s2v S", "s2v+ S", "s2v+ T"]
    large = lab.web(LARGE)
    cases: list[tuple[str, WebFiles, bool, list[str]]] = [
        ("Large", large, True, []),
        ("Large, no home pages", large, False, []),
        ("Large, one epoch of s2v at 0.025", large, True, ["--epochs", "1"]),
        ("Large, one epoch of s2v at 0.1", large, True, ["--epochs", "1", "--learning-rate", "0.1"]),
        ("Small", lab.web(SMALL), True, []),
    ]
    for name, web, home_pages, flags in cases:
        judged = web.judged_sites(home_pages)
        plsa, cbow = (lab.product.train(model, *web.inputs) for model in ("plsa", "cbow"))
        plain, plus = (lab.product.train(model, *web.inputs, *flags) for model in ("s2v", "s2v+"))
        systems = [(plsa, "c"), (cbow, "c"), (plain, "a"), (plus, "a"), (plus, "c")]
        scores = [lab.product.score("sites", model, judged, "--variant", variant) for model, variant in systems]
        yield [name, scores[0]["cases"], *(score["ndcg@1"] for score in scores)]


def site_titles(lab: Lab) -> Iterator[Row]:
    yield ["A topic's sites have", "Irrelevant words", "CBOW", "s2v+ T"]
    web = lab.web(LARGE)
    models = [lab.product.train(model, *web.inputs) for model in ("cbow", "s2v+")]
    for name, names_topic in [("Different words for it", False), ("The same word", True)]:
        for irrelevant in (5, 1):
            judged = web.judged_titles(irrelevant, names_topic)
            yield [name, irrelevant, *(lab.product.score("similarity", model, judged)["ndcg@1"] for model in models)]
