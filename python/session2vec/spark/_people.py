"""Gives all of one person's rows one key, by the reader's rules, so that no two partitions count the same person."""

from __future__ import annotations

import functools

from pyspark.sql import Column, DataFrame, functions

from .. import _native

KEY = "session2vec_key"
_SHARED = "session2vec_shared"
_PERSON = "session2vec_person"
IDS_AN_ALIAS, ONLY_VISITOR_ROWS = _native.id_limits()
# A number or an address, which strangers may share.
_SHARED_BY_CHANCE = r"^([0-9]+|([0-9]{1,3}\.){3}[0-9]{1,3}|[0-9a-f]*:[0-9a-f:.]*:[0-9a-f.]*)$"


def named(name: str) -> Column:
    return functions.col("`" + name.replace("`", "``") + "`")


def as_id(name: str) -> Column:
    text = functions.regexp_replace(functions.lower(named(name).cast("string")), r'^[\s="]+|(\.0)?[\s"]*$', "")
    return functions.when(~text.isin("", *_native.unknown_ids()), text)


def with_person(rows: DataFrame, id_columns: list[str]) -> tuple[DataFrame, bool]:
    """`rows` with `KEY`, which is null where there is no id, and whether any has one. The best id comes first."""
    usable = []
    for name in id_columns:
        ids = rows.select(as_id(name).alias(KEY)).dropna()
        if (
            len(ids.distinct().take(2)) > 1
            or 0 < len(ids.where(ids[KEY] != "0").take(ONLY_VISITOR_ROWS + 1)) <= ONLY_VISITOR_ROWS
        ):
            usable.append(name)
        else:
            rows = rows.withColumn(name, functions.lit(None).cast("string"))
    if not usable:
        return rows.withColumn(KEY, functions.lit(None).cast("string")), False
    best = [as_id(name) for name in usable]
    # The user id 0 gives way to another id.
    rows = rows.withColumn(KEY, functions.coalesce(functions.when(best[0] != "0", best[0]), *best[1:], best[0]))
    return (_joined(rows, usable) if len(usable) > 1 else rows), True


def _joined(rows: DataFrame, id_columns: list[str]) -> DataFrame:
    """Gives one key to the ids that share a client or session id (an alias)."""
    alias, key = functions.col("alias"), functions.col(KEY)
    links = functools.reduce(DataFrame.union, (rows.select(as_id(name).alias("alias"), KEY) for name in id_columns[1:]))
    links = links.dropna().distinct()
    aliases = links.groupBy("alias").agg(
        functions.count(KEY).alias("keys"),
        functions.count(functions.when(key != alias, key)).alias("owners"),
        functions.min(KEY).alias("other"),
    )
    aliases = aliases.where("keys > 1").localCheckpoint()
    is_shared = functions.col("owners") > functions.when(alias.rlike(_SHARED_BY_CHANCE), 1).otherwise(IDS_AN_ALIAS)

    # A row with only an id that several people use may be any of them, and so loses it.
    shared = aliases.where(is_shared & functions.expr("keys > owners")).select(
        alias.alias(KEY), functions.lit(True).alias(_SHARED)
    )
    rows = rows.join(shared, KEY, "left")
    is_own = functions.col(_SHARED).isNull()
    rows = rows.withColumns({name: functions.when(is_own, named(name)) for name in [KEY, *id_columns]}).drop(_SHARED)

    people = _components(links.join(aliases.where(~is_shared), "alias").select(KEY, "other"))
    return rows.join(people, KEY, "left").withColumn(KEY, functions.coalesce(_PERSON, KEY)).drop(_PERSON)


def _components(edges: DataFrame) -> DataFrame:
    """Each key of `edges` with the least that it is connected to."""
    edges = edges.union(edges.select("other", KEY)).localCheckpoint()
    least = edges.select(KEY, functions.col(KEY).alias("least")).distinct()
    while True:
        offered = edges.join(least.withColumnRenamed(KEY, "other"), "other").select(KEY, "least")
        lower = offered.union(least).groupBy(KEY).agg(functions.min("least").alias("least")).localCheckpoint()
        if lower.subtract(least).isEmpty():
            return lower.withColumnRenamed("least", _PERSON)
        least = lower
