"""The figures of `eval` against trec_eval's, SciPy's and scikit-learn's."""

import csv
import json
import random
from collections import Counter

import ir_measures
import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import LinearSVC

DEPTHS = (1, 3, 5)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def trec_eval(shop, run):
    """For each depth, each topic's NDCG."""
    qrels = list(ir_measures.read_trec_qrels(str(shop.folder / "qrels.txt")))
    ranking = list(ir_measures.read_trec_run(str(shop.folder / run)))
    measures = [ir_measures.nDCG(gains={-2: 0, 0: 0, 1: 1, 2: 3, 3: 7}) @ depth for depth in DEPTHS]
    scores = [sorted(ir_measures.pytrec_eval.iter_calc([measure], qrels, ranking)) for measure in measures]
    return [[score.value for score in topics] for topics in scores]


@pytest.fixture
def judged_shop(shop):
    """Random grades. Unknown documents and the unknown query tie, since none of them has a vector."""
    rng = random.Random(1)
    queries = [*rng.sample(sorted({row["query"] for row in rows(shop.folder / "log.csv")}), 40), "zzqx"]
    known = [row["doc"] for row in rows(shop.folder / "catalog.csv")]
    shop.write("topics.txt", (f"t{number}\t{query}" for number, query in enumerate(queries)))
    qrels = []
    for number in range(len(queries)):
        docs = rng.sample(known, 3) + rng.sample(["X9", "X10", "x1", "Y2", "Z"], number % 5)
        grades = [3, *rng.choices([-2, 0, 0, 1, 2], k=len(docs) - 1)]
        rng.shuffle(grades)
        qrels += [f"t{number} 0 {doc} {grade}" for doc, grade in zip(docs, grades, strict=True)]
    shop.write("qrels.txt", qrels)
    shop.run("train log.csv --catalog catalog.csv -o s2v.s2v --model s2v+ --threads 1")
    return shop


def test_ndcg_and_the_t_test_agree_with_trec_eval_and_scipy(judged_shop):
    judged = "--judged qrels.txt --topics topics.txt"
    ours = judged_shop.json(f"eval ranking joint.s2v {judged} --run a.txt --against s2v.s2v")
    judged_shop.run(f"eval ranking s2v.s2v {judged} --run b.txt")
    assert ours["cases"] == 41
    assert ours["without_vector"] > 50

    both = zip(trec_eval(judged_shop, "a.txt"), trec_eval(judged_shop, "b.txt"), strict=True)
    for depth, (first, second), test in zip(DEPTHS, both, ours["against"]["t_tests"], strict=True):
        assert ours[f"ndcg@{depth}"] == pytest.approx(np.mean(first))
        assert ours["against"][f"ndcg@{depth}"] == pytest.approx(np.mean(second))
        expected = ttest_rel(first, second)
        assert (test["t"], test["p"]) == pytest.approx((expected.statistic, expected.pvalue))


def test_the_svm_agrees_with_scikit_learn(shop):
    # A third of the labels are wrong, so that the planes, and not only the clusters, decide the figure.
    rng = random.Random(1)
    words = [(row["title"].lower().split(), row["collection"]) for row in rows(shop.folder / "catalog.csv")]
    labels = {}
    for title, collection in rng.choices(words, k=1500):
        query = " ".join(rng.choices(title, k=2))
        labels[query] = collection if rng.random() > 1 / 3 else rng.choice(words)[1]
    queries = sorted(labels)
    shop.write("labels.csv", ["query,label", *(f"{query},{labels[query]}" for query in queries)])
    ours = shop.json("eval collections joint.s2v --labels labels.csv")

    answers = shop.run("embed joint.s2v --input - --json", "".join(f"{query}\n" for query in queries)).splitlines()
    vectors = np.array([json.loads(answer)["vector"] or [0.0] * 256 for answer in answers])
    truth = np.array([labels[query] for query in queries])
    folds = PredefinedSplit(np.arange(len(queries)) % 5)
    accuracy = np.mean(cross_val_predict(LinearSVC(), vectors, truth, cv=folds) == truth)
    assert ours["cases"] == len(queries)
    assert ours["accuracy"] == pytest.approx(accuracy, abs=0.01)
    assert ours["chance"] == pytest.approx(max(Counter(truth).values()) / len(truth))
    assert ours["chance"] + 0.2 < accuracy < 0.9
