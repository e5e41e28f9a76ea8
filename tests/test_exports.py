"""Exports, read by the libraries that users read them with."""

import json
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.models import KeyedVectors

QUERIES = ["red shoes", "red_shoes", "red%20shoes", "iphone 15", "雨衣 价格"]
DOCS = ["a b", "a\tb", "a\u00a0b", "a\u2028b", "a\nb", "a\0b", "100%"]


def load(shop, form, line):
    shop.run(f"export {line} --format {form} -o {form}")
    return KeyedVectors.load_word2vec_format(shop.folder / form, binary=form.endswith("binary"))


def embedded(shop, model, texts, kind="query"):
    lines = shop.run(f"embed {model} --kind {kind} --input - --json", "\n".join(texts)).splitlines()
    return np.array([json.loads(line)["vector"] for line in lines], dtype=np.float32)


def test_gensim_reads_awkward_keys_from_both_word2vec_files(shop):
    shop.write("odd.jsonl", [json.dumps({"query": query, "doc": doc}) for query in QUERIES for doc in DOCS])
    shop.run("train odd.jsonl -o odd.s2v --dim 8 --epochs 1 --min-users 1")
    text, binary = (load(shop, form, "odd.s2v --kind query,doc") for form in ("word2vec", "word2vec-binary"))

    assert text.index_to_key == binary.index_to_key
    assert np.array_equal(text.vectors, binary.vectors)
    keys = {unquote(key): key for key in text.index_to_key}
    assert sorted(keys) == sorted([f"q:{query}" for query in QUERIES] + [f"d:{doc}" for doc in DOCS])
    assert np.array_equal(text[[keys[f"q:{query}"] for query in QUERIES]], embedded(shop, "odd.s2v", QUERIES))


def test_gensim_finds_the_same_neighbours_among_bare_terms(shop):
    vectors = load(shop, "word2vec-binary", "joint.s2v --kind term")
    ours = shop.json("similar joint.s2v couch --kind term -k 5")["results"]
    theirs = vectors.most_similar("couch", topn=5)

    assert [unquote(key) for key, _ in theirs] == [hit["key"] for hit in ours]
    assert [score for _, score in theirs] == pytest.approx([hit["score"] for hit in ours], abs=1e-4)


def test_pyarrow_reads_every_item_and_the_summary(shop):
    summary = shop.json("export joint.s2v --format parquet -o vectors.parquet")
    file = pq.ParquetFile(shop.folder / "vectors.parquet")
    table, info = file.read(), shop.json("info joint.s2v")

    assert json.loads(file.metadata.metadata[b"session2vec"]) == summary
    assert table.schema.field("vector").type.value_type == pa.float32()
    assert table.num_rows == sum(info["items"].values())
    for kind in info["items"]:
        rows = [row for row in table.to_pylist() if row["type"] == kind]
        vectors = np.array([row["vector"] for row in rows], dtype=np.float32)
        assert np.array_equal(vectors, embedded(shop, "joint.s2v", [row["key"] for row in rows], kind))
        assert summary["normalised"] and np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)
        counts = [row["count"] for row in rows]
        assert counts == sorted(counts, reverse=True)
    titles = dict(zip(table["key"].to_pylist(), table["title"].to_pylist(), strict=True))
    assert (titles["A2"], titles["raincoat"]) == ("Packable rain jacket with hood", None)


def test_a_parquet_file_of_the_users_is_kept(shop):
    table = pa.table({"query": ["raincoat"]})
    pq.write_table(table, shop.folder / "log.parquet")
    with pytest.raises(AssertionError, match="so it is kept"):
        shop.run("export joint.s2v --format parquet -o log.parquet")
    assert pq.read_table(shop.folder / "log.parquet") == table
