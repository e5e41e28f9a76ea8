"""Parquet as pyarrow writes it gives what the same rows give as JSON."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import Shop

CLICK = pa.struct([("tags", pa.list_(pa.list_(pa.int64()))), ("doc", pa.string()), ("rank", pa.int32())])
SCHEMA = pa.schema(
    [
        ("search", pa.struct([("filters", pa.list_(pa.string())), ("query", pa.string())])),
        ("ids", pa.map_(pa.string(), pa.string())),
        ("clicks", pa.list_(CLICK)),
        ("time", pa.int64()),
    ]
)


def random_rows():
    """Every level may be null or empty, so that a value left over from an earlier row would show."""
    rng = random.Random(1)

    def maybe(value):
        return None if rng.random() < 0.15 else value

    def some(make):
        return maybe([maybe(make()) for _ in range(rng.randrange(4))])

    def click():
        return {"tags": some(lambda: some(lambda: 7)), "doc": f"D{rng.randrange(99)}", "rank": maybe(rng.randint(1, 9))}

    def row(number):
        ids = {key: maybe(f"{key}{number}") for key in rng.sample(["user", "session", "other"], rng.randrange(3))}
        return {
            "search": maybe({"filters": some(lambda: "new"), "query": maybe(f"hat {number}")}),
            "ids": maybe(ids),
            "clicks": maybe([click() for _ in range(rng.randrange(4))]),
            "time": 1_772_618_401 + number,
        }

    return [row(number) for number in range(3000)]


@pytest.mark.parametrize("texts", [None, "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_nested_rows_are_put_together_as_they_were_written(tmp_path, version, texts):
    shop, rows = Shop(tmp_path), random_rows()
    shop.write("log.jsonl", map(json.dumps, rows))
    layout = {"data_page_version": version, "data_page_size": 500, "write_batch_size": 50, "row_group_size": 1100}
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), tmp_path / "log.parquet", **layout)
    if texts:
        columns = pq.read_metadata(tmp_path / "log.parquet").schema
        encodings = {column.path: texts for column in columns if column.physical_type == "BYTE_ARRAY"}
        layout |= {"use_dictionary": False, "column_encoding": encodings}
        pq.write_table(pa.Table.from_pylist(rows, SCHEMA), tmp_path / "log.parquet", **layout)
    expected = shop.run("sessions log.jsonl --json")
    assert expected.count("\n") > 2000 and shop.run("sessions log.parquet --json") == expected
