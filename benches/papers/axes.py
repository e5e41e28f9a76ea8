"""session2vec's Table 1 and Figure 3: what the axes of the space mean, and whether terms and queries share them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from lab import LARGE, SMALL, Lab, Row
from product import Vectors
from web import Web
from web_files import WebFiles

SALIENT = 5
RANDOM_ROTATIONS = 20
KINDS = ("term", "query", "site")
TWINS = 100
FITTED_TWINS = 2000


def dimensions(lab: Lab) -> Iterator[Row]:
    yield ["Simulated", "As trained", "One topic in all three", "Rotated at random", "Rotated by varimax"]
    broad = lab.web(SMALL, Web(topics=20))
    cases: list[tuple[str, WebFiles, list[str], str]] = [
        ("200 topics", lab.web(SMALL), [], ""),
        ("200 topics, large log", lab.web(LARGE), [], ""),
        ("5 topics", lab.web(SMALL, Web(topics=5)), [], ""),
        ("20 topics", broad, [], ""),
        ("20 topics, word2vec's start", broad, [], "word2vec-start"),
        ("20 topics, no phrases", broad, [], "no-phrases"),
        ("20 topics, rate 0.1", broad, ["--learning-rate", "0.1"], ""),
    ]
    for name, web, flags, ablation in cases:
        model = lab.product.train("s2v+", *web.inputs, *flags, ablation=ablation)
        info = lab.product.json("info", model, "--dimensions")
        topics = [[shared_topic(dimension[kind], web) for dimension in info["dimensions"]] for kind in KINDS]
        agreed = sum(None not in found and len(set(found)) == 1 for found in zip(*topics, strict=True))

        # The items that `info --dimensions` chooses from.
        frequent = [lab.product.frequent(model, kind, max(info["items"][kind] // 10, 50), 100) for kind in KINDS]
        noise = np.random.default_rng(lab.seed).normal(size=(RANDOM_ROTATIONS, info["dim"], info["dim"]))
        rotations = [nearest_rotation(matrix) for matrix in noise]
        trained = [sum(topic is not None for topic in of_kind) for of_kind in topics]
        at_random = [fmean(readable(items, rows @ turn, web) for turn in rotations) for items, rows in frequent]
        by_varimax = [readable(items, rows @ varimax(rows), web) for items, rows in frequent]
        yield [name, listed(trained), agreed, listed(at_random), listed(by_varimax)]


def listed(counts: Sequence[float]) -> str:
    return ", ".join(f"{count:.0f}" for count in counts)


def shared_topic(items: Sequence[str], web: WebFiles) -> int | None:
    """The topic of all but one of the items. A phrase has that of its first word."""
    topics = Counter(web.topic_of.get(item, web.topic_of.get(item.split()[0])) for item in items)
    return next((topic for topic, count in topics.items() if count >= SALIENT - 1), None)


def readable(items: Sequence[str], vectors: Vectors, web: WebFiles) -> int:
    """How many axes have a topic."""
    salient = np.argsort(-vectors, axis=0)[:SALIENT].T
    return sum(shared_topic([items[at] for at in axis], web) is not None for axis in salient)


def varimax(vectors: Vectors) -> Vectors:
    """Kaiser's rotation, which puts each vector's length on few axes. It knows no topics, and changes no cosine."""
    rotation: Vectors = np.eye(vectors.shape[1])
    for _ in range(100):
        turned = vectors @ rotation
        rotation = nearest_rotation(vectors.T @ (turned * (turned**2 - (turned**2).mean(axis=0))))
    # Table 1 lists the positive end of each axis.
    rotation *= np.sign(((vectors @ rotation) ** 3).sum(axis=0))
    return rotation


def nearest_rotation(matrix: Vectors) -> Vectors:
    left, _, right = np.linalg.svd(matrix)
    rotation: Vectors = left @ right
    return rotation


def twin_cosines(lab: Lab, model: Path) -> tuple[Vectors, Vectors]:
    """Each frequent query's own vector with the sum of its terms': as they are, and once the sums are rotated.

    The rotation is the one that best fits the next most frequent queries (orthogonal Procrustes).
    """
    most = TWINS + FITTED_TWINS
    queries, _ = lab.product.frequent(model, "query", most)
    own, summed = (lab.product.directions(model, queries[:most], "--variant", variant) for variant in "ac")
    rotated = summed @ nearest_rotation(summed[TWINS:].T @ own[TWINS:])
    return (own * summed).sum(axis=1)[:TWINS], (own * rotated).sum(axis=1)[:TWINS]


def twins(lab: Lab) -> Iterator[Row]:
    yield ["", "Mean", "Highest", "Mean, once rotated"]
    logs = {
        "Best Buy, last 3,000 clicks": lab.public.latest("xbox-shop", 3000),
        "Best Buy": lab.public.inputs("xbox-shop"),
        "Simulated, small": lab.web(SMALL).inputs,
        "Simulated, large": lab.web(LARGE).inputs,
    }
    for name, inputs in logs.items():
        cosines, rotated = twin_cosines(lab, lab.product.train("s2v+", *inputs))
        yield [name, cosines.mean(), cosines.max(), rotated.mean()]
