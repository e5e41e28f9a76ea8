"""The Python package, beside the command line and the server."""

import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pandas
import polars
import pyarrow.csv
import pyarrow.parquet
import pytest
import session2vec
from serving import Server

TEXTS = ["wellies", "couch", "sofq", "zzqx", "🙂"]


@pytest.fixture
def space(shop, monkeypatch):
    monkeypatch.chdir(shop.folder)
    return session2vec.load("joint.s2v")


def test_a_correction_is_a_text_or_none(space):
    assert space.correct("rain jaket") == "rain jacket"
    assert space.correct(["sofa", "kettel"]) == [None, "kettle"]


def test_python_the_command_and_http_give_the_same_answers(shop, space):
    session2vec.train("log.csv", catalog="catalog.csv", quiet=True).save("again.s2v")
    assert (shop.folder / "again.s2v").read_bytes() == (shop.folder / "joint.s2v").read_bytes()
    questions = [
        ("search", {}),
        ("search", {"k": 3, "after": "kettle", "clicked": "E1", "explain": True}),
        ("search", {"vectors_only": True}),
        ("search", {"filter": "collection=home", "offset": 1, "show": "site"}),
        ("similar", {}),
        ("similar", {"kind": "term", "to": "site"}),
        ("complete", {"after": "kettle"}),
        ("related", {"k": 3, "after": "kettle"}),
        ("classify", {"k": 2}),
    ]
    with Server(shop.folder / "joint.s2v") as server:
        for command, options in questions:
            flags = [
                f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
                for name, value in options.items()
            ]
            texts = ["co", *TEXTS]
            answers = getattr(space, command)(texts, **options)
            assert any(answers)
            for text, answer in zip(texts, answers, strict=True):
                assert answer == getattr(space, command)(text, **options)
                assert (
                    answer
                    == shop.json(f"{command} joint.s2v {text} {' '.join(flags).replace('--k=', '-k')}")["results"]
                )
                sent = {name: "true" if value is True else value for name, value in options.items()}
                assert answer == server.ask(f"/v1/{command}", q=text, **sent)["results"]
        served = server.ask("/v1/embeddings", {"model": "joint", "input": TEXTS[:3]})["data"]
    vectors = space.embed(TEXTS)
    assert (vectors.dtype, vectors.shape) == (np.float32, (5, 256)) and np.isnan(vectors[3:]).all()
    for text, vector, from_http in zip(TEXTS, vectors, served, strict=False):
        for other in (shop.json(f"embed joint.s2v {text}")["vector"], from_http["embedding"], space.embed(text)):
            assert np.array_equal(vector, np.float32(other))
    assert space.analogy("sofa", "couch", "torch") == shop.json("analogy joint.s2v sofa couch torch")["results"]
    assert space.info() == shop.json("info joint.s2v")


@pytest.mark.parametrize(
    "read",
    [
        pandas.read_csv,
        lambda path: pandas.read_csv(path, index_col=0, parse_dates=path == "log.csv"),
        lambda path: polars.read_csv(path, try_parse_dates=True),
        pyarrow.csv.read_csv,
    ],
)
def test_a_table_gives_the_model_that_its_file_does(space, read, capsys):
    trained = session2vec.train(read("log.csv"), catalog=read("catalog.csv"))
    assert "4,649 rows read" in capsys.readouterr().err
    assert trained.search(TEXTS, explain=True) == space.search(TEXTS, explain=True)


def test_columns_of_any_kind_are_texts_and_missing_ones_are_unknown(space):
    expected = space.embed(["sofa", ""])
    for column in (
        pandas.Series(["sofa", None]),
        polars.Series(["sofa", None]),
        pyarrow.array(["sofa", None]),
        np.array(["sofa", ""]),
    ):
        assert np.array_equal(space.embed(column), expected, equal_nan=True)
    assert space.embed([]).shape == (0, 256) and space.search([]) == []
    assert len(space.classify(["sofa"] * 2500)) == 2500


def test_options_and_odd_names_reach_training_as_they_are(shop, space):
    log = pandas.read_csv("log.csv").rename(columns={"query": "-what"})
    log.to_csv("--log.csv", index=False)
    trained = session2vec.train(
        [log[:99], "--log.csv"], columns={"query": "-what"}, model="s2v+", dim=8, epochs=1, output="-m.s2v", quiet=True
    )
    assert (trained.info()["model"], trained.embed("sofa").shape) == ("s2v+", (8,))
    assert session2vec.load(shop.folder / "-m.s2v").info() == trained.info()


def test_evaluation_exports_synonyms_updates_and_comparison(shop, space):
    judged = pandas.DataFrame({"query": "couch", "doc": ["E1", "C1"], "grade": [2, 0]})
    judged.to_csv("judged.csv", index=False)
    assert space.evaluate("ranking", judged, bm25=True) == shop.json(
        "eval ranking joint.s2v --judged judged.csv --bm25"
    )
    assert space.synonyms("rules.txt") == shop.json("synonyms joint.s2v -o rules.txt")["results"] != []
    assert space.export("vectors.parquet", "parquet", kind=["doc", "site"])["kinds"]["doc"]["count"] == 60
    exported = pyarrow.parquet.read_table("vectors.parquet").to_pylist()[0]
    assert np.array_equal(np.float32(exported["vector"]), space.embed(exported["key"], kind="doc"))

    grown, report = session2vec.update(space, catalog=polars.DataFrame({"doc": ["Z1"], "title": ["Soprano ukulele"]}))
    assert (grown.search("ukulele")[0]["key"], report["added"]["doc"], space.search("ukulele")) == ("Z1", 1, [])
    figures = session2vec.compare(pandas.read_csv("log.csv")[:1500], catalog="catalog.csv", output="report.html")
    assert len(figures["trained"]) == 6 and (shop.folder / "report.html").exists()


def test_judgments_are_those_of_the_command(shop, space):
    summary = session2vec.judgments(pandas.read_csv("log.csv"), "own.json", to="opensearch", min_users=5, quiet=True)
    assert summary == shop.json("judgments log.csv --to opensearch --min-users 5 -o other.json")
    assert summary["judgments"] > 50
    assert (shop.folder / "own.json").read_bytes() == (shop.folder / "other.json").read_bytes()


def test_rerank_gives_what_the_server_does(shop, space):
    documents = ["Dome tent", "E1", {"id": "A2"}, {"id": "new", "title": "Leather", "text": "sofa"}]
    ranked = space.rerank("couch", documents, top_n=3, after="kettle")
    with Server(shop.folder / "joint.s2v") as server:
        body = {"query": "couch", "documents": documents, "top_n": 3, "after": ["kettle"]}
        assert ranked == server.ask("/v2/rerank", body)["results"]
    assert [place["index"] for place in ranked[:2]] == [1, 3] and len(ranked) == 3


def test_s2v_searches_and_reranks_by_its_probabilities(shop, space):
    model = session2vec.train("log.csv", catalog="catalog.csv", model="s2v", threads=1, quiet=True)
    model.save("s2v.s2v")
    hits = model.search("tent", k=100)
    assert hits[0]["key"] in ("C1", "C2") and hits[0]["score"] < 0
    best, middling, worst = hits[0], hits[10], hits[-1]
    documents = [worst["key"], "A new sofa", middling["key"], best["key"]]
    ranked = model.rerank("tent", documents, order_weight=0)
    assert [place["index"] for place in ranked] == [3, 2, 0, 1]
    shares = [1, np.exp(middling["score"] - best["score"])]
    assert [place["relevance_score"] for place in ranked[:2]] == pytest.approx(shares, rel=0.05)
    with Server(shop.folder / "s2v.s2v") as server:
        assert server.ask("/v1/search", q="tent", k=100)["results"] == hits
        body = {"query": "tent", "documents": documents, "order_weight": 0}
        assert server.ask("/v2/rerank", body)["results"] == ranked


def test_sessions_are_those_of_the_command(shop, space, capsys):
    sessions, audit = session2vec.sessions(pandas.read_csv("log.csv"), session_gap="1m")
    assert sessions == [json.loads(line) for line in shop.run("sessions log.csv --session-gap 1m --json").splitlines()]
    assert (audit["counts"]["rows_read"], audit["counts"]["sessions"]) == (4649, len(sessions))
    assert "4,649 rows read" in capsys.readouterr().err


def test_keys_list_what_a_model_holds(space):
    assert space.keys("doc") == sorted(pandas.read_csv("catalog.csv")["doc"])
    assert "couch" in space.keys() and len(space.keys()) == space.info()["items"]["query"]


def test_an_id_may_be_a_number(space):
    log = pandas.read_csv("log.csv")
    catalog = pandas.read_csv("catalog.csv")
    numbers = {doc: number for number, doc in enumerate(catalog["doc"], 100)}
    catalog["doc"] = catalog["doc"].map(numbers)
    log["doc"] = log["doc"].map(numbers).astype("Int64")
    log["user"] = log["user"].str.removeprefix("u")
    space = session2vec.train(log, catalog=catalog, user_profiles=True, dim=16, epochs=2, quiet=True)
    user = log["user"].mode()[0]
    for number, text in [
        (space.similar(100, kind="doc"), space.similar("100", kind="doc")),
        (space.search("rain", clicked=[np.int64(110), 120]), space.search("rain", clicked=["110", "120"])),
        (space.search("rain", user=int(user)), space.search("rain", user=user)),
        (space.analogy(100, 101, 102, kind="doc"), space.analogy("100", "101", "102", kind="doc")),
        (space.rerank("rain", [130, {"id": 101}]), space.rerank("rain", ["130", {"id": "101"}])),
    ]:
        assert number == text != space.search("rain") and text
    expected = space.embed(["100", ""], kind="doc")
    for column in (pandas.Series([100, None]), pandas.Series([100, None], dtype="Int64"), pyarrow.array([100, None])):
        assert np.array_equal(space.embed(column, kind="doc"), expected, equal_nan=True)


@pytest.mark.parametrize("model", ["joint", "cbow"])
def test_a_large_model_has_an_index_or_gets_one_when_asked(tmp_path, capsys, model):
    words = np.random.default_rng(1).choice([f"{a}{b}o" for a in "bcdfghjklm" for b in "aeiou"], (20_001, 4))
    catalog = pandas.DataFrame({"doc": range(len(words)), "title": [" ".join(title) for title in words]})
    path = tmp_path / "large.s2v"
    session2vec.train(catalog=catalog, output=path, model=model, dim=8, epochs=1, quiet=True)
    spaces = [session2vec.load(path, exact=True), session2vec.load(path, index=True)]
    assert ("Building an index" in capsys.readouterr().err) == (model != "joint")
    best = [[hits[0]["score"] for hits in space.similar(range(100), kind="doc")] for space in spaces]
    assert np.isclose(*best).mean() > 0.97


def test_each_fault_has_its_exception(space):
    for kind, cause, call in [
        (FileNotFoundError, "missing.s2v", lambda: session2vec.load("missing.s2v")),
        (FileNotFoundError, "missing.csv", lambda: session2vec.train("missing.csv", model="s2v")),
        (FileNotFoundError, "nowhere", lambda: space.save("nowhere/m.s2v")),
        (session2vec.ModelError, "not a session2vec model", lambda: session2vec.load("log.csv")),
        (session2vec.UsageError, "is not a model", lambda: space.save("log.csv")),
        (session2vec.UsageError, "--epochs", lambda: session2vec.train("log.csv", epochs=0)),
        (session2vec.UsageError, "--epoch", lambda: session2vec.train("log.csv", epoch=2)),
        (session2vec.UsageError, "one of query, doc", lambda: space.similar("sofa", kind="docs")),
        (session2vec.UsageError, "k must be", lambda: space.search("sofa", k=0)),
        (session2vec.DataError, "query", lambda: session2vec.train(pandas.DataFrame({"a": [1], "b": [2]}))),
        (session2vec.DataError, "no user vectors", lambda: space.embed("u1", kind="user")),
        (session2vec.MemoryLimitError, "needs about", lambda: session2vec.train("log.csv", memory="1MiB")),
        (FileNotFoundError, "missing.csv", lambda: session2vec.sessions("missing.csv")),
        (session2vec.UsageError, "epochs: invalid digit", lambda: session2vec.train("log.csv", epochs=1.5)),
        (session2vec.UsageError, "more than once", lambda: session2vec.train("log.csv", dim=[8, 16])),
        (session2vec.UsageError, "--session-cosine", lambda: session2vec.sessions("log.csv", catalog="catalog.csv")),
        (session2vec.UsageError, "no task", lambda: space.evaluate("rank", "log.csv")),
        (session2vec.UsageError, "top_n must be", lambda: space.rerank("sofa", ["E1"], top_n=0)),
        (session2vec.UsageError, "needs an id", lambda: space.rerank("sofa", [{"name": "Sofa"}])),
        (session2vec.UsageError, "256 KiB", lambda: space.search("a" * 300_000)),
        (session2vec.UsageError, "256 KiB", lambda: space.complete("a", after="a" * 300_000)),
        (session2vec.UsageError, "256 KiB", lambda: space.rerank("sofa", ["a" * 300_000])),
        (session2vec.UsageError, "256 KiB", lambda: space.analogy("a", "b", "c" * 300_000)),
        (TypeError, "not int", lambda: session2vec.train(7)),
        (TypeError, "afer", lambda: space.search("sofa", afer="tent")),
        (TypeError, "int", lambda: space.embed([7])),
    ]:
        with pytest.raises(kind, match=cause):
            call()


def test_other_threads_run_during_training_and_ctrl_c_stops_it(shop, space):
    def interrupt():
        while not (shop.folder / ".endless.s2v.partial").exists():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    before, handler = set(shop.folder.iterdir()), signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        session2vec.train("log.csv", model="s2v+", epochs=100_000, output="endless.s2v", quiet=True)
    signal.signal(signal.SIGINT, handler)
    assert set(shop.folder.iterdir()) == before


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_model_can_be_sent_to_worker_processes(shop, space, method):
    expected = space.search(TEXTS)
    # A thread that keeps asking does the work itself, and a forked process inherits that thread.
    assert [space.search(text) for text in TEXTS * 20] == expected * 20
    (shop.folder / "joint.s2v").unlink()
    assert pickle.loads(pickle.dumps(space)).search(TEXTS) == expected
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(space.search, TEXTS).get(timeout=120) == expected


def test_a_model_in_memory_keeps_its_history_through_updates_and_saving(shop, monkeypatch):
    private = shop.folder / "private"
    private.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(private))
    space = session2vec.train(shop.folder / "log.csv", dim=8, epochs=1, quiet=True)
    for user in (7, 8, 9):
        assert "qzjxwv" not in space.keys()
        night = pandas.DataFrame({"time": [f"2026-04-0{user} 10:01:02"], "user": [user], "query": ["qzjxwv"]})
        space, report = session2vec.update(space, night, quiet=True)
    assert report["has_history"] and "qzjxwv" in space.keys()

    path = shop.folder / "saved.s2v"
    space.save(path)
    del space
    assert not list(private.iterdir())
    session2vec.update(path, night.assign(query="sofa"), output=path, quiet=True)
    assert session2vec.rollback(path).info()["updates"] == 3
    space, report = session2vec.forget(path, user=8, quiet=True)
    assert report["erased_rows"] == 1 and "qzjxwv" not in space.keys()


def test_the_package_has_the_command_too(shop):
    def run(*words):
        return subprocess.run(
            [sys.executable, "-m", "session2vec", *words], cwd=shop.folder, capture_output=True, text=True
        )

    assert run("search", "joint.s2v", "sofa").stdout == shop.run("search joint.s2v sofa")
    assert run("--version").stdout.split() == ["session2vec", session2vec.__version__]
    assert (run("info", "log.csv").returncode, run("info").returncode) == (1, 2)
