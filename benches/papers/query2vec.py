"""Query2Vec's Tables 2 and 3, and its Figure 3."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from lab import LARGE, SMALL, Lab, Row
from product import Argument
from public import read_table
from relations import Relations
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from web import Web
from web_files import WebFiles

MEDIUM = 60_000
MAP_POINTS = 1000
# The paper's rows, and then all four, and sessions that count double.
GRAMS = ["query", "skip", "session", "click", "click,skip", "click,session", "click,skip,session"]
GRAMS += ["click,skip,session,query", "click,session=2"]


def train(lab: Lab, grams: str, log: Path, text: Path, *flags: Argument) -> Path:
    """Every source gets word2vec's five epochs. SkipGram by itself reads no log, so it has no clicked titles."""
    inputs: list[Argument] = [] if grams == "skip" else [log]
    if "skip" in grams:
        inputs += ["--text", text]
    return lab.product.train("query2vec", *inputs, "--grams", grams, "--epochs", 5, *flags)


def analogies(lab: Lab) -> Iterator[Row]:
    cases: dict[str, tuple[Relations, list[str]]] = {
        "6,000 sessions": (lab.relations(MEDIUM // 10), []),
        "60,000": (lab.relations(MEDIUM), []),
        "300,000": (lab.relations(LARGE), []),
        "60,000, four times the news": (lab.relations(MEDIUM, more_news=4), []),
        "60,000, unrelated queries in a session": (lab.relations(MEDIUM, drift=1), []),
        "60,000, negatives not shared": (lab.relations(MEDIUM), ["--share-negatives", "1"]),
    }
    yield ["Simulated", *cases]
    coverage = [1.0] * len(cases)
    for grams in GRAMS:
        cells = []
        for at, (relations, flags) in enumerate(cases.values()):
            model = train(lab, grams, relations.log, relations.news, *flags)
            score = lab.product.json("eval", "analogy", model, "--questions", relations.questions)
            cells.append(", ".join(f"{section['right'] / section['cases']:.2f}" for section in score["sections"]))
            coverage[at] = min(coverage[at], score["covered"] / score["cases"])
        yield [f"`{grams}`", *cells]
    yield ["Least share covered", *coverage]


def real_analogies(lab: Lab) -> Iterator[Row]:
    yield ["Trained on", "Asked", "Questions", "Covered", "Accuracy"]
    for name, text, source, questions in [
        ("WikiText-2", "wiki-en", "Mikolov et al.", "en"),
        ("KLUE", "news-ko", "kor2vec's semantic set", "ko-semantic"),
        ("KLUE", "news-ko", "kor2vec's syntactic set", "ko-syntactic"),
    ]:
        model = of_text(lab, text)
        score = lab.product.json("eval", "analogy", model, "--questions", lab.public.file(f"analogies/{questions}.txt"))
        yield [name, source, score["cases"], score["covered"], score["accuracy"]]


def of_text(lab: Lab, name: str) -> Path:
    return lab.product.train("query2vec", "--text", lab.public.file(f"text/{name}.txt"))


def collections(lab: Lab) -> Iterator[Row]:
    yield ["Simulated, large, shared words", "Labels that clicks decide", "Labels that topics decide"]
    web = lab.web(LARGE, Web(has_topical_words=False))
    drifting = lab.web(LARGE, Web(has_topical_words=False, drift=1))
    cases: list[tuple[str, WebFiles, str, list[str], str]] = [
        ("QueryGram", web, "query", [], "c"),
        ("SkipGram", web, "skip", [], "c"),
        ("ClickGram", web, "click", [], "c"),
        ("ClickGram, the query's own vector", web, "click", [], "a"),
        ("SessionGram", web, "session", [], "c"),
        ("SessionGram, unrelated queries in a session", drifting, "session", [], "c"),
        ("The same, with QueryGram's window of 1", drifting, "session", ["--window", "1"], "c"),
    ]
    for name, files, grams, flags, variant in cases:
        model = train(lab, grams, files.log, files.page_text, *flags)
        command: list[Argument] = ["eval", "collections", model, "--log", files.log, "--variant", variant]
        scores = [lab.product.json(*command, "--labels", files.labels(by_clicks)) for by_clicks in (True, False)]
        parts = [(score, score["most_clicked"], score["rest"]) for score in scores]
        yield [name, *("{:.3f} ({:.3f}, {:.3f})".format(*(part["accuracy"] for part in three)) for three in parts)]
    yield ["Chance", *(score["chance"] for score in scores)]


def real_collections(lab: Lab) -> Iterator[Row]:
    yield ["Labels", "Model", "Accuracy", "Chance"]
    apps = lab.public.file("app-choice/labels.csv")
    for name, labels, trained, model in [
        ("UniMobile", apps, "QueryGram", lab.product.train("query2vec", apps, "--grams", "query")),
        ("UniMobile", apps, "SkipGram, on WikiText-2", of_text(lab, "wiki-en")),
        ("UniMobile", apps, "Our default", lab.product.train("joint", apps)),
        ("KLUE", lab.public.file("text/news-ko-labels.csv"), "SkipGram", of_text(lab, "news-ko")),
    ]:
        score = lab.product.json("eval", "collections", model, "--labels", labels)
        yield [name, trained, score["accuracy"], score["chance"]]


def query_map(lab: Lab) -> Iterator[Row]:
    yield ["Simulated, 20 topics", "Same topic", "Same collection"]
    web = lab.web(SMALL, Web(topics=20))
    labelled = read_table(web.labels(by_clicks=True))[:MAP_POINTS]
    queries = [row["query"] for row in labelled]
    colourings = [np.array([web.topic_of[query] for query in queries]), np.array([row["label"] for row in labelled])]
    for name, grams in [("QueryGram", "query"), ("ClickGram", "click")]:
        vectors = lab.product.directions(train(lab, grams, web.log, web.page_text), queries)
        points = TSNE(random_state=lab.seed).fit_transform(vectors)
        nearest = NearestNeighbors(n_neighbors=1).fit(points).kneighbors(return_distance=False)[:, 0]
        yield [name, *((colours == colours[nearest]).mean() for colours in colourings)]
    yield ["Chance", *((colours == colours[:, None]).mean() for colours in colourings)]
