"""Trains on a Spark DataFrame, and embeds a column of one. Every executor needs this package installed."""

from __future__ import annotations

import csv
import functools
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow
import pyarrow.parquet
from pyspark import RDD, Broadcast, StorageLevel
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.types import ArrayType, FloatType, StructField, StructType

from . import _native
from ._commands import Path, Scratch, Source, at_least_one, scratch, tell
from .errors import DataError, UsageError
from .space import Space, load

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .options import Kind, Training, Variant

# The default model is tuned on a sample of about this many rows.
SAMPLE_ROWS = 200_000
# How many results one task adds up.
FAN_IN = 8


def train(
    log: DataFrame,
    *,
    catalog: DataFrame | Source | None = None,
    output: Path | None = None,
    partitions: int | None = None,
    rounds: int = 16,
    quiet: bool = False,
    **options: Unpack[Training],
) -> Space:
    """Learns the default model or s2v+ from a flat table of searches, and returns it on the driver.

    The log is shuffled by user into `partitions`, by default one for each of the cluster's cores. In each of `rounds`
    every partition trains on its own rows, and the changes are merged. The rest is as in `session2vec.train`.
    """
    context = log.sparkSession.sparkContext
    count, rounds = (
        at_least_one("partitions", context.defaultParallelism if partitions is None else partitions),
        at_least_one("rounds", rounds),
    )
    with scratch() as files, ExitStack() as cleanup:
        flags = files.flags({"catalog": catalog.toArrow() if isinstance(catalog, DataFrame) else catalog, **options})
        rows, has_ids = _with_keys(log, _native.Shards(flags, False), files)
        driver, tasks = _native.Shards(flags, has_ids), _Tasks(flags, has_ids)
        shards = _as_files(rows, count).persist(StorageLevel.DISK_ONLY)
        cleanup.callback(shards.unpersist)
        if shards.isEmpty():
            raise DataError("the log has no searches")

        spans = [span for _, span in tasks.map(shards, lambda task, logs, _: task.times(logs)).collect() if span]
        times = (min(first for first, _ in spans), max(last for _, last in spans)) if spans else None
        tally = _added(tasks.map(shards, lambda task, logs, _: task.count(logs, times)), _native.add_tallies)
        plan, tables, audit = driver.start(tally)
        tell(audit, quiet)

        shared_plan = context.broadcast(plan)
        cleanup.callback(shared_plan.destroy)
        if options.get("model", "joint") == "joint":
            sample = _as_files(
                rows.where(functions.pmod(functions.hash(_KEY), functions.lit(rows.count() or 1)) < SAMPLE_ROWS), 1
            )
            [(_, tuning)] = tasks.map(sample, functools.partial(_tune, shared_plan)).collect()
            plan = _native.with_tuning(plan, tuning)
            shared_plan = context.broadcast(plan)
            cleanup.callback(shared_plan.destroy)

        for number in range(rounds):
            shared_tables = context.broadcast(tables)
            try:
                learn = functools.partial(_learn, shared_plan, shared_tables, (count, number, rounds))
                changes = _added(tasks.map(shards, learn), _native.add_changes)
            finally:
                shared_tables.destroy()
            tables, loss = _native.apply(tables, changes)
            moved = f"{len(tables):,} bytes to each executor, {len(changes):,} of merged changes"
            tell(f"Round {number + 1}/{rounds}  loss {loss:.4f}  {moved}\n", quiet)

        path = output or files.path("model.s2v")
        tell(driver.finish(tally, plan, tables, path), quiet)
        return load(path)


def embed(
    space: Space,
    table: DataFrame,
    column: str,
    *,
    output: str = "vector",
    kind: Kind = "query",
    variant: Variant | None = None,
) -> DataFrame:
    """`table` with the vector of each text of `column` in a new column, which is null where the model knows nothing."""
    if output in table.columns or column not in table.columns:
        raise UsageError(f"the table must have a column {column!r} and none called {output!r}; it has {table.columns}")
    space.embed("", kind=kind, variant=variant)  # A wrong call fails here, not in every task.
    shared, place = table.sparkSession.sparkContext.broadcast(space), table.columns.index(column)

    def add_vectors(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in batches:
            rows = shared.value.embed(batch.column(place).cast(pyarrow.string()), kind=kind, variant=variant)
            starts = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
            yield batch.append_column(
                "vector", pyarrow.ListArray.from_arrays(starts, rows.ravel(), mask=pyarrow.array(np.isnan(rows[:, 0])))
            )

    numbered = _numbered(table)
    schema = StructType([*numbered.schema, StructField("vector", ArrayType(FloatType()))])
    return numbered.mapInArrow(add_vectors, schema).toDF(*table.columns, output)


def _numbered(table: DataFrame) -> DataFrame:
    """`mapInArrow` takes a dot in a column's name for a path into a struct."""
    return table.toDF(*(f"column{place}" for place in range(len(table.columns))))


@dataclass(frozen=True)
class _Tasks:
    """What an executor needs to know of a run."""

    flags: list[str]
    has_ids: bool

    def map(self, shards: RDD[bytes], work: Callable[[_native.Shards, list[str], int], Any]) -> RDD[tuple[int, Any]]:
        """Each partition's number, with what `work` makes of its files."""

        def task(number: int, parts: Iterable[bytes]) -> Iterator[tuple[int, Any]]:
            with scratch() as files:
                logs: list[str] = []
                for part in parts:
                    logs.append(files.path(f"part-{len(logs):08}.parquet"))
                    with open(logs[-1], "wb") as file:
                        file.write(part)
                yield number, work(_native.Shards(self.flags, self.has_ids), logs, number)

        return shards.mapPartitionsWithIndex(task)


def _tune(plan: Broadcast[bytes], task: _native.Shards, logs: list[str], _: int) -> bytes:
    return task.tune(plan.value, logs)


def _learn(
    plan: Broadcast[bytes],
    tables: Broadcast[bytes],
    turn: tuple[int, int, int],
    task: _native.Shards,
    logs: list[str],
    shard: int,
) -> bytes:
    return task.learn(plan.value, tables.value, logs, (shard, *turn))


def _added(results: RDD[tuple[int, bytes]], add: Callable[[bytes, bytes], bytes]) -> bytes:
    """Adds up the partitions' results in a tree. `treeReduce` would add them as they come, and so round differently."""

    def in_order(numbered: Iterable[tuple[int, bytes]]) -> bytes:
        return functools.reduce(add, (result for _, result in sorted(numbered)))

    while (count := results.getNumPartitions()) > FAN_IN:
        results = results.groupBy(lambda result: result[0] // FAN_IN, -(-count // FAN_IN), int).mapValues(in_order)
    return in_order(results.collect())


_KEY, _ORDER = "session2vec_key", "session2vec_order"


def _with_keys(log: DataFrame, reader: _native.Shards, files: Scratch) -> tuple[DataFrame, bool]:
    """The columns that are read, with each row's person and place, and whether there are ids to tell people by."""
    with open(files.path("columns.csv"), "w", encoding="utf-8", newline="") as header:
        csv.writer(header).writerow(log.columns)
    names = dict(reader.columns(header.name))

    def named(name: str) -> Column:
        return log["`" + name.replace("`", "``") + "`"]

    def as_id(name: str) -> Column:
        text = functions.regexp_replace(functions.lower(named(name).cast("string")), r'^[\s="]+|(\.0)?[\s"]*$', "")
        return functions.when(~text.isin("", *_native.unknown_ids()), text)

    # A column with one id says nothing, and the reader passes over it too.
    ids = [as_id(names[role]) for role in ("user", "client", "session") if role in names]
    ids = [column for column in ids if len(log.select(column.alias(_KEY)).dropna().distinct().take(2)) > 1]
    key = functions.coalesce(*ids) if ids else functions.lower(functions.trim(named(names["query"]).cast("string")))
    columns = map(named, dict.fromkeys(names.values()))
    return log.select(*columns, key.alias(_KEY), functions.monotonically_increasing_id().alias(_ORDER)), bool(ids)


def _as_files(rows: DataFrame, partitions: int) -> RDD[bytes]:
    """Each partition as Parquet files. A person's rows keep their order, which is all that a log without times has."""

    names = rows.drop(_KEY, _ORDER).columns

    def pack(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in batches:
            file = pyarrow.BufferOutputStream()
            pyarrow.parquet.write_table(pyarrow.Table.from_batches([batch]).rename_columns(names), file)
            yield pyarrow.record_batch({"file": [file.getvalue().to_pybytes()]})

    shuffled = rows.repartition(partitions, _KEY).sortWithinPartitions(_ORDER).drop(_KEY, _ORDER)
    return _numbered(shuffled).mapInArrow(pack, "file binary").rdd.map(lambda row: bytes(row.file))
